module {
  func.func @from_constant_elements() -> tensor<3xindex> {
    %cst = arith.constant dense<[1, 2, 1]> : tensor<3xindex>
    return %cst : tensor<3xindex>
  }
  func.func @reshape_of_data() -> tensor<2x2xi32> {
    %cst = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
    return %cst : tensor<2x2xi32>
  }
  func.func @extract_of_data() -> i32 {
    %c3_i32 = arith.constant 3 : i32
    return %c3_i32 : i32
  }
  func.func @extract_of_data_at_unknown_index(%arg0: index) -> i32 {
    %cst = arith.constant dense<[1, 2]> : tensor<2xi32>
    %extracted = tensor.extract %cst[%arg0] : tensor<2xi32>
    return %extracted : i32
  }
  func.func @slice_of_data() -> tensor<2xi32> {
    %cst = arith.constant dense<[4, 6]> : tensor<2xi32>
    return %cst : tensor<2xi32>
  }
  func.func @transpose_of_data() -> tensor<3x2xf32> {
    %cst = arith.constant dense<[[1.000000e+00, 4.000000e+00], [2.000000e+00, 5.000000e+00], [3.000000e+00, 6.000000e+00]]> : tensor<3x2xf32>
    return %cst : tensor<3x2xf32>
  }
  func.func @broadcast_of_data() -> tensor<3x2xf32> {
    %cst = arith.constant dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
    %0 = tensor.empty() : tensor<3x2xf32>
    %broadcasted = linalg.broadcast ins(%cst : tensor<2xf32>) outs(%0 : tensor<3x2xf32>) dimensions = [0] 
    return %broadcasted : tensor<3x2xf32>
  }
  func.func @insert_into_data() -> tensor<3xi32> {
    %cst = arith.constant dense<[1, 7, 3]> : tensor<3xi32>
    return %cst : tensor<3xi32>
  }
  func.func @elements_of_sparse(%arg0: index) -> (f32, f32, i32) {
    %c1 = arith.constant 1 : index
    %cst = arith.constant -1.000000e+00 : f32
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant dense<[[0, 0], [0, 7]]> : tensor<2x2xi32>
    %extracted = tensor.extract %cst_1[%c1, %arg0] : tensor<2x2xi32>
    return %cst, %cst_0, %extracted : f32, f32, i32
  }
  func.func @extract_of_stored(%arg0: index) -> (i8, i8) {
    %c1 = arith.constant 1 : index
    %c-56_i8 = arith.constant -56 : i8
    %cst = arith.constant dense<"0x969798999A9B9C9D9E9FA0A1A2A3A4A5A6A7A8A9AAABACADAEAFB0B1B2B3B4B5B6B7B8B9BABBBCBDBEBFC0C1C2C3C4C5C6C7C8C9CACBCCCDCECFD0D1D2D3D4D5D6D7D8D9DADBDCDDDEDFE0E1E2E3E4E5E6E7E8E9EAEBECEDEEEFF0F1F2F3F4F5F6F7F8F9FAFBFCFDFE"> : tensor<3x5x7xi8>
    %extracted = tensor.extract %cst[%c1, %arg0, %c1] : tensor<3x5x7xi8>
    return %c-56_i8, %extracted : i8, i8
  }
}

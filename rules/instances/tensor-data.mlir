func.func @from_constant_elements() -> tensor<3xindex> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.from_elements %c1, %c2, %c1 : tensor<3xindex>
  return %0 : tensor<3xindex>
}

func.func @reshape_of_data() -> tensor<2x2xi32> {
  %0 = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  return %1 : tensor<2x2xi32>
}

func.func @extract_of_data() -> i32 {
  %0 = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %1 = tensor.extract %0[%c1, %c0] : tensor<2x2xi32>
  return %1 : i32
}

func.func @extract_of_data_at_unknown_index(%i: index) -> i32 {
  %0 = arith.constant dense<[1, 2]> : tensor<2xi32>
  %1 = tensor.extract %0[%i] : tensor<2xi32>
  return %1 : i32
}

func.func @slice_of_data() -> tensor<2xi32> {
  %0 = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %1 = tensor.extract_slice %0[1, 0] [1, 2] [1, 2] : tensor<2x3xi32> to tensor<2xi32>
  return %1 : tensor<2xi32>
}

func.func @transpose_of_data() -> tensor<3x2xf32> {
  %0 = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %1 = tensor.empty() : tensor<3x2xf32>
  %2 = linalg.transpose ins(%0 : tensor<2x3xf32>) outs(%1 : tensor<3x2xf32>) permutation = [1, 0]
  return %2 : tensor<3x2xf32>
}

func.func @broadcast_of_data() -> tensor<3x2xf32> {
  %0 = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %1 = tensor.empty() : tensor<3x2xf32>
  %2 = linalg.broadcast ins(%0 : tensor<2xf32>) outs(%1 : tensor<3x2xf32>) dimensions = [0]
  return %2 : tensor<3x2xf32>
}

func.func @insert_into_data() -> tensor<3xi32> {
  %0 = arith.constant 7 : i32
  %1 = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %c1 = arith.constant 1 : index
  %2 = tensor.insert %0 into %1[%c1] : tensor<3xi32>
  return %2 : tensor<3xi32>
}

func.func @elements_of_sparse(%i: index) -> (f32, f32, i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %matrix = arith.constant sparse<[[0, 1], [1, 2]], [3.5, -1.0]> : tensor<2x3xf32>
  %single = arith.constant sparse<[[1, 1]], [7]> : tensor<2x2xi32>
  %0 = tensor.extract %matrix[%c1, %c2] : tensor<2x3xf32>
  %1 = tensor.extract %matrix[%c1, %c1] : tensor<2x3xf32>
  %2 = tensor.extract %single[%c1, %i] : tensor<2x2xi32>
  return %0, %1, %2 : f32, f32, i32
}

func.func @extract_of_stored(%i: index) -> (i8, i8) {
  %0 = arith.constant dense<"0x969798999A9B9C9D9E9FA0A1A2A3A4A5A6A7A8A9AAABACADAEAFB0B1B2B3B4B5B6B7B8B9BABBBCBDBEBFC0C1C2C3C4C5C6C7C8C9CACBCCCDCECFD0D1D2D3D4D5D6D7D8D9DADBDCDDDEDFE0E1E2E3E4E5E6E7E8E9EAEBECEDEEEFF0F1F2F3F4F5F6F7F8F9FAFBFCFDFE"> : tensor<3x5x7xi8>
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %1 = tensor.extract %0[%c1, %c2, %c1] : tensor<3x5x7xi8>
  %2 = tensor.extract %0[%c1, %i, %c1] : tensor<3x5x7xi8>
  return %1, %2 : i8, i8
}

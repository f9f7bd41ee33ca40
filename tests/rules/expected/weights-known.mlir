module {
  func.func @known_kernels() -> tensor<3xf32> {
    %cst = arith.constant dense<[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00], [5.000000e+00, 7.000000e+00]]> : tensor<3x2xf32>
    %cst_0 = arith.constant dense<0.000000e+00> : tensor<3xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%cst : tensor<3x2xf32>) outs(%cst_0 : tensor<3xf32>) {
    ^bb0(%in: f32, %out: f32):
      %1 = linalg.index 1 : index
      %2 = arith.index_cast %1 : index to i32
      %3 = arith.sitofp %2 : i32 to f32
      %4 = math.fma %in, %3, %out : f32
      linalg.yield %4 : f32
    } -> tensor<3xf32>
    return %0 : tensor<3xf32>
  }
  func.func @known_moves() -> (tensor<2x2xi32>, tensor<7xi32>, tensor<4xi32>, tensor<4xf32>, tensor<2xi32>, tensor<4xi32>) {
    %c1_i32 = arith.constant 1 : i32
    %cst = arith.constant dense<[1, 2, 3, 5]> : tensor<4xi32>
    %cst_0 = arith.constant dense<1> : tensor<2xi32>
    %cst_1 = arith.constant dense<[2, 3]> : tensor<2xi32>
    %inserted_slice = tensor.insert_slice %cst_1 into %cst[0] [2] [1] : tensor<2xi32> into tensor<4xi32>
    %padded = tensor.pad %cst low[1] high[2] {
    ^bb0(%arg0: index):
      tensor.yield %c1_i32 : i32
    } : tensor<4xi32> to tensor<7xi32>
    %concat = tensor.concat dim(0) %cst_0, %cst_1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
    %0 = tensor.bitcast %inserted_slice : tensor<4xi32> to tensor<4xf32>
    %cst_2 = arith.constant dense<[[1, 2], [3, 5]]> : tensor<2x2xi32>
    return %cst_2, %padded, %concat, %0, %cst_0, %concat : tensor<2x2xi32>, tensor<7xi32>, tensor<4xi32>, tensor<4xf32>, tensor<2xi32>, tensor<4xi32>
  }
}

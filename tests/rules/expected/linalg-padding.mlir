module {
  func.func @padded_matmul(%arg0: tensor<2x3xf32>, %arg1: tensor<3x2xf32>, %arg2: tensor<4x4xf32>) -> tensor<2x2xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %padded = tensor.pad %arg0 low[0, 0] high[2, 1] {
    ^bb0(%arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<2x3xf32> to tensor<4x4xf32>
    %padded_0 = tensor.pad %arg1 low[0, 0] high[1, 2] {
    ^bb0(%arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<3x2xf32> to tensor<4x4xf32>
    %0 = linalg.matmul ins(%padded, %padded_0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg2 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %extracted_slice = tensor.extract_slice %0[0, 0] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32>
    return %extracted_slice : tensor<2x2xf32>
  }
  func.func @padded_transposed_batch(%arg0: tensor<2x3x2xi8>, %arg1: tensor<2x3x3xi8>, %arg2: tensor<2x3x4xi32>) -> tensor<2x2x3xi32> {
    %extracted_slice = tensor.extract_slice %arg2[0, 0, 0] [2, 2, 3] [1, 1, 1] : tensor<2x3x4xi32> to tensor<2x2x3xi32>
    %0 = linalg.contract indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>] ins(%arg0, %arg1 : tensor<2x3x2xi8>, tensor<2x3x3xi8>) outs(%extracted_slice : tensor<2x2x3xi32>) -> tensor<2x2x3xi32>
    return %0 : tensor<2x2x3xi32>
  }
  func.func @two_padded_sums(%arg0: tensor<2x3x2xf32>, %arg1: tensor<3x2xf32>, %arg2: tensor<2xf32>) -> tensor<2xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %padded = tensor.pad %arg0 low[0, 0, 0] high[0, 0, 2] {
    ^bb0(%arg3: index, %arg4: index, %arg5: index):
      tensor.yield %cst : f32
    } : tensor<2x3x2xf32> to tensor<2x3x4xf32>
    %padded_0 = tensor.pad %arg1 low[0, 0] high[0, 2] {
    ^bb0(%arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<3x2xf32> to tensor<3x4xf32>
    %0 = linalg.contract indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>] ins(%padded, %padded_0 : tensor<2x3x4xf32>, tensor<3x4xf32>) outs(%arg2 : tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}

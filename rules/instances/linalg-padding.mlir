func.func @padded_matmul(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>, %c: tensor<4x4xf32>) -> tensor<2x2xf32> {
  %zero = arith.constant 0.0 : f32
  %pa = tensor.pad %a low[0, 0] high[2, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<2x3xf32> to tensor<4x4xf32>
  %pb = tensor.pad %b low[0, 0] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<3x2xf32> to tensor<4x4xf32>
  %p = linalg.matmul ins(%pa, %pb : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  %r = tensor.extract_slice %p[0, 0] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

func.func @chain_from_the_left(%a: tensor<3x2xf32>, %b: tensor<2x4xf32>, %c: tensor<4x1xf32>) -> tensor<3x1xf32> {
  %wide = arith.constant dense<0.0> : tensor<3x4xf32>
  %thin = arith.constant dense<0.0> : tensor<3x1xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<3x2xf32>, tensor<2x4xf32>) outs(%wide : tensor<3x4xf32>) -> tensor<3x4xf32>
  %r = linalg.matmul ins(%ab, %c : tensor<3x4xf32>, tensor<4x1xf32>) outs(%thin : tensor<3x1xf32>) -> tensor<3x1xf32>
  return %r : tensor<3x1xf32>
}

// Square factors fit in any order, so only their values tell a wrong one.
func.func @chain_from_the_right(%a: tensor<2x2xf64>, %b: tensor<2x2xf64>, %c: tensor<2x2xf64>) -> tensor<2x2xf64> {
  %zero = arith.constant dense<0.0> : tensor<2x2xf64>
  %bc = linalg.matmul ins(%b, %c : tensor<2x2xf64>, tensor<2x2xf64>) outs(%zero : tensor<2x2xf64>) -> tensor<2x2xf64>
  %r = linalg.matmul ins(%a, %bc : tensor<2x2xf64>, tensor<2x2xf64>) outs(%zero : tensor<2x2xf64>) -> tensor<2x2xf64>
  return %r : tensor<2x2xf64>
}

module {
  func.func @chain_from_the_left(%arg0: tensor<3x2xf32>, %arg1: tensor<2x4xf32>, %arg2: tensor<4x1xf32>) -> tensor<3x1xf32> {
    %cst = arith.constant dense<0.000000e+00> : tensor<3x4xf32>
    %cst_0 = arith.constant dense<0.000000e+00> : tensor<3x1xf32>
    %0 = linalg.matmul ins(%arg0, %arg1 : tensor<3x2xf32>, tensor<2x4xf32>) outs(%cst : tensor<3x4xf32>) -> tensor<3x4xf32>
    %1 = linalg.matmul ins(%0, %arg2 : tensor<3x4xf32>, tensor<4x1xf32>) outs(%cst_0 : tensor<3x1xf32>) -> tensor<3x1xf32>
    return %1 : tensor<3x1xf32>
  }
  func.func @chain_from_the_right(%arg0: tensor<2x2xf64>, %arg1: tensor<2x2xf64>, %arg2: tensor<2x2xf64>) -> tensor<2x2xf64> {
    %cst = arith.constant dense<0.000000e+00> : tensor<2x2xf64>
    %0 = linalg.matmul ins(%arg1, %arg2 : tensor<2x2xf64>, tensor<2x2xf64>) outs(%cst : tensor<2x2xf64>) -> tensor<2x2xf64>
    %1 = linalg.matmul ins(%arg0, %0 : tensor<2x2xf64>, tensor<2x2xf64>) outs(%cst : tensor<2x2xf64>) -> tensor<2x2xf64>
    return %1 : tensor<2x2xf64>
  }
}

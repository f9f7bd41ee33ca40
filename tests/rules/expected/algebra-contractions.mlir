module {
  func.func @chain(%arg0: tensor<3x2xi32>, %arg1: tensor<2x4xi32>, %arg2: tensor<4x1xi32>) -> tensor<3x1xi32> {
    %cst = arith.constant dense<0> : tensor<3x4xi32>
    %cst_0 = arith.constant dense<0> : tensor<3x1xi32>
    %0 = linalg.matmul ins(%arg0, %arg1 : tensor<3x2xi32>, tensor<2x4xi32>) outs(%cst : tensor<3x4xi32>) -> tensor<3x4xi32>
    %1 = linalg.matmul ins(%0, %arg2 : tensor<3x4xi32>, tensor<4x1xi32>) outs(%cst_0 : tensor<3x1xi32>) -> tensor<3x1xi32>
    return %1 : tensor<3x1xi32>
  }
  func.func @square_chain(%arg0: tensor<2x2xi32>, %arg1: tensor<2x2xi32>, %arg2: tensor<2x2xi32>) -> tensor<2x2xi32> {
    %cst = arith.constant dense<0> : tensor<2x2xi32>
    %0 = linalg.matmul ins(%arg1, %arg2 : tensor<2x2xi32>, tensor<2x2xi32>) outs(%cst : tensor<2x2xi32>) -> tensor<2x2xi32>
    %1 = linalg.matmul ins(%arg0, %0 : tensor<2x2xi32>, tensor<2x2xi32>) outs(%cst : tensor<2x2xi32>) -> tensor<2x2xi32>
    return %1 : tensor<2x2xi32>
  }
  func.func @sum_of_a_projection(%arg0: tensor<3x2xi32>, %arg1: tensor<2x2xi32>, %arg2: tensor<3x2xi32>) -> tensor<2xi32> {
    %cst = arith.constant dense<0> : tensor<2xi32>
    %0 = linalg.matmul ins(%arg0, %arg1 : tensor<3x2xi32>, tensor<2x2xi32>) outs(%arg2 : tensor<3x2xi32>) -> tensor<3x2xi32>
    %reduced = linalg.reduce { arith.addi {overflowFlags = #arith.overflow<none>} } ins(%0 : tensor<3x2xi32>) outs(%cst : tensor<2xi32>) dimensions = [0] 
    return %reduced : tensor<2xi32>
  }
  func.func @two_products_of_one_operand(%arg0: tensor<2x2xi32>, %arg1: tensor<2x2xi32>, %arg2: tensor<2x2xi32>, %arg3: tensor<2x2xi32>) -> tensor<2x2xi32> {
    %cst = arith.constant dense<0> : tensor<2x2xi32>
    %0 = linalg.matmul ins(%arg0, %arg1 : tensor<2x2xi32>, tensor<2x2xi32>) outs(%arg3 : tensor<2x2xi32>) -> tensor<2x2xi32>
    %1 = linalg.matmul ins(%arg0, %arg2 : tensor<2x2xi32>, tensor<2x2xi32>) outs(%cst : tensor<2x2xi32>) -> tensor<2x2xi32>
    %2 = arith.addi %0, %1 : tensor<2x2xi32>
    return %2 : tensor<2x2xi32>
  }
  func.func @layers_in_a_row(%arg0: tensor<2x2xi32>) -> tensor<2x2xi32> {
    %cst = arith.constant dense<[[1, 2], [3, -1]]> : tensor<2x2xi32>
    %cst_0 = arith.constant dense<[[2, 0], [1, 5]]> : tensor<2x2xi32>
    %cst_1 = arith.constant dense<[[1, 4], [0, 2]]> : tensor<2x2xi32>
    %cst_2 = arith.constant dense<[[7, 1], [-2, 3]]> : tensor<2x2xi32>
    %0 = linalg.matmul ins(%arg0, %cst : tensor<2x2xi32>, tensor<2x2xi32>) outs(%cst_1 : tensor<2x2xi32>) -> tensor<2x2xi32>
    %1 = linalg.matmul ins(%0, %cst_0 : tensor<2x2xi32>, tensor<2x2xi32>) outs(%cst_2 : tensor<2x2xi32>) -> tensor<2x2xi32>
    return %1 : tensor<2x2xi32>
  }
  func.func @siblings(%arg0: tensor<3x2xf32>, %arg1: tensor<2x2xf32>, %arg2: tensor<2x4xf32>) -> (tensor<3x2xf32>, tensor<3x4xf32>) {
    %cst = arith.constant dense<0.000000e+00> : tensor<3x2xf32>
    %cst_0 = arith.constant dense<0.000000e+00> : tensor<3x4xf32>
    %0 = linalg.matmul ins(%arg0, %arg1 : tensor<3x2xf32>, tensor<2x2xf32>) outs(%cst : tensor<3x2xf32>) -> tensor<3x2xf32>
    %1 = linalg.matmul ins(%arg0, %arg2 : tensor<3x2xf32>, tensor<2x4xf32>) outs(%cst_0 : tensor<3x4xf32>) -> tensor<3x4xf32>
    return %0, %1 : tensor<3x2xf32>, tensor<3x4xf32>
  }
  func.func @polynomial(%arg0: f64, %arg1: f64, %arg2: f64) -> f64 {
    %0 = arith.mulf %arg0, %arg1 : f64
    %1 = arith.addf %arg2, %0 : f64
    %2 = arith.mulf %arg0, %1 : f64
    return %2 : f64
  }
}

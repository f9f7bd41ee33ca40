func.func @chain(%a: tensor<3x2xi32>, %b: tensor<2x4xi32>, %c: tensor<4x1xi32>) -> tensor<3x1xi32> {
  %wide = arith.constant dense<0> : tensor<3x4xi32>
  %thin = arith.constant dense<0> : tensor<3x1xi32>
  %ab = linalg.matmul ins(%a, %b : tensor<3x2xi32>, tensor<2x4xi32>) outs(%wide : tensor<3x4xi32>) -> tensor<3x4xi32>
  %r = linalg.matmul ins(%ab, %c : tensor<3x4xi32>, tensor<4x1xi32>) outs(%thin : tensor<3x1xi32>) -> tensor<3x1xi32>
  return %r : tensor<3x1xi32>
}

// Square factors fit in any order, so only their values tell a wrong one.
func.func @square_chain(%a: tensor<2x2xi32>, %b: tensor<2x2xi32>, %c: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %zero = arith.constant dense<0> : tensor<2x2xi32>
  %bc = linalg.matmul ins(%b, %c : tensor<2x2xi32>, tensor<2x2xi32>) outs(%zero : tensor<2x2xi32>) -> tensor<2x2xi32>
  %r = linalg.matmul ins(%a, %bc : tensor<2x2xi32>, tensor<2x2xi32>) outs(%zero : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @sum_of_a_projection(%x: tensor<3x2xi32>, %w: tensor<2x2xi32>, %bias: tensor<3x2xi32>) -> tensor<2xi32> {
  %zero = arith.constant dense<0> : tensor<2xi32>
  %y = linalg.matmul ins(%x, %w : tensor<3x2xi32>, tensor<2x2xi32>) outs(%bias : tensor<3x2xi32>) -> tensor<3x2xi32>
  %r = linalg.reduce { arith.addi } ins(%y : tensor<3x2xi32>) outs(%zero : tensor<2xi32>) dimensions = [0]
  return %r : tensor<2xi32>
}

func.func @two_products_of_one_operand(%x: tensor<2x2xi32>, %a: tensor<2x2xi32>, %b: tensor<2x2xi32>, %c: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %zero = arith.constant dense<0> : tensor<2x2xi32>
  %xa = linalg.matmul ins(%x, %a : tensor<2x2xi32>, tensor<2x2xi32>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  %xb = linalg.matmul ins(%x, %b : tensor<2x2xi32>, tensor<2x2xi32>) outs(%zero : tensor<2x2xi32>) -> tensor<2x2xi32>
  %r = arith.addi %xa, %xb : tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @layers_in_a_row(%x: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %v = arith.constant dense<[[1, 2], [3, -1]]> : tensor<2x2xi32>
  %w = arith.constant dense<[[2, 0], [1, 5]]> : tensor<2x2xi32>
  %b = arith.constant dense<[[1, 4], [0, 2]]> : tensor<2x2xi32>
  %c = arith.constant dense<[[7, 1], [-2, 3]]> : tensor<2x2xi32>
  %y = linalg.matmul ins(%x, %v : tensor<2x2xi32>, tensor<2x2xi32>) outs(%b : tensor<2x2xi32>) -> tensor<2x2xi32>
  %r = linalg.matmul ins(%y, %w : tensor<2x2xi32>, tensor<2x2xi32>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @siblings(%x: tensor<3x2xf32>, %a: tensor<2x2xf32>, %b: tensor<2x4xf32>) -> (tensor<3x2xf32>, tensor<3x4xf32>) {
  %wide = arith.constant dense<0.0> : tensor<3x2xf32>
  %thin = arith.constant dense<0.0> : tensor<3x4xf32>
  %u = linalg.matmul ins(%x, %a : tensor<3x2xf32>, tensor<2x2xf32>) outs(%wide : tensor<3x2xf32>) -> tensor<3x2xf32>
  %v = linalg.matmul ins(%x, %b : tensor<3x2xf32>, tensor<2x4xf32>) outs(%thin : tensor<3x4xf32>) -> tensor<3x4xf32>
  return %u, %v : tensor<3x2xf32>, tensor<3x4xf32>
}

func.func @polynomial(%x: f64, %a: f64, %b: f64) -> f64 {
  %square = arith.mulf %x, %x fastmath<fast> : f64
  %first = arith.mulf %a, %square fastmath<fast> : f64
  %second = arith.mulf %b, %x fastmath<fast> : f64
  %r = arith.addf %first, %second fastmath<fast> : f64
  return %r : f64
}

func.func @row_of_a_product(%a: tensor<3x2xi32>, %b: tensor<2x4xi32>, %c: tensor<3x4xi32>) -> tensor<1x2xi32> {
  %y = linalg.matmul ins(%a, %b : tensor<3x2xi32>, tensor<2x4xi32>) outs(%c : tensor<3x4xi32>) -> tensor<3x4xi32>
  %r = tensor.extract_slice %y[2, 1] [1, 2] [1, 2] : tensor<3x4xi32> to tensor<1x2xi32>
  return %r : tensor<1x2xi32>
}

func.func @slice_of_elementwise_ops(%a: tensor<5xi32>, %b: tensor<5xi32>, %c: tensor<5xi1>) -> tensor<2xi32> {
  %size = math.absi %a : tensor<5xi32>
  %less = arith.subi %size, %b : tensor<5xi32>
  %y = arith.select %c, %less, %a : tensor<5xi1>, tensor<5xi32>
  %r = tensor.extract_slice %y[1] [2] [2] : tensor<5xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @slice_of_a_convolution(%x: tensor<7xi32>, %w: tensor<3xi32>, %c: tensor<5xi32>) -> tensor<2xi32> {
  %y = linalg.conv_1d ins(%x, %w : tensor<7xi32>, tensor<3xi32>) outs(%c : tensor<5xi32>) -> tensor<5xi32>
  %r = tensor.extract_slice %y[2] [2] [1] : tensor<5xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @slice_through_reshapes(%x: tensor<3x4xi32>, %row: tensor<1x4xi32>) -> tensor<1x2x2xi32> {
  %empty = tensor.empty() : tensor<3x4xi32>
  %sum = linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%row, %x : tensor<1x4xi32>, tensor<3x4xi32>) outs(%empty : tensor<3x4xi32>) {
  ^bb0(%a: i32, %b: i32, %out: i32):
    %c = arith.subi %a, %b : i32
    linalg.yield %c : i32
  } -> tensor<3x4xi32>
  %y = tensor.expand_shape %sum [[0], [1, 2]] output_shape [3, 2, 2] : tensor<3x4xi32> into tensor<3x2x2xi32>
  %r = tensor.extract_slice %y[1, 0, 0] [1, 2, 2] [1, 1, 1] : tensor<3x2x2xi32> to tensor<1x2x2xi32>
  return %r : tensor<1x2x2xi32>
}

func.func @product_of_a_broadcast(%row: tensor<2xi32>, %b: tensor<2x4xi32>) -> tensor<3x4xi32> {
  %empty = tensor.empty() : tensor<3x2xi32>
  %a = linalg.broadcast ins(%row : tensor<2xi32>) outs(%empty : tensor<3x2xi32>) dimensions = [0]
  %zero = arith.constant dense<0> : tensor<3x4xi32>
  %r = linalg.matmul ins(%a, %b : tensor<3x2xi32>, tensor<2x4xi32>) outs(%zero : tensor<3x4xi32>) -> tensor<3x4xi32>
  return %r : tensor<3x4xi32>
}

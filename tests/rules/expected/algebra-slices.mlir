module {
  func.func @row_of_a_product(%arg0: tensor<3x2xi32>, %arg1: tensor<2x4xi32>, %arg2: tensor<3x4xi32>) -> tensor<1x2xi32> {
    %0 = linalg.matmul ins(%arg0, %arg1 : tensor<3x2xi32>, tensor<2x4xi32>) outs(%arg2 : tensor<3x4xi32>) -> tensor<3x4xi32>
    %extracted_slice = tensor.extract_slice %0[2, 1] [1, 2] [1, 2] : tensor<3x4xi32> to tensor<1x2xi32>
    return %extracted_slice : tensor<1x2xi32>
  }
  func.func @slice_of_elementwise_ops(%arg0: tensor<5xi32>, %arg1: tensor<5xi32>, %arg2: tensor<5xi1>) -> tensor<2xi32> {
    %0 = math.absi %arg0 : tensor<5xi32>
    %1 = arith.subi %0, %arg1 : tensor<5xi32>
    %2 = arith.select %arg2, %1, %arg0 : tensor<5xi1>, tensor<5xi32>
    %extracted_slice = tensor.extract_slice %2[1] [2] [2] : tensor<5xi32> to tensor<2xi32>
    return %extracted_slice : tensor<2xi32>
  }
  func.func @slice_of_a_convolution(%arg0: tensor<7xi32>, %arg1: tensor<3xi32>, %arg2: tensor<5xi32>) -> tensor<2xi32> {
    %0 = linalg.conv_1d ins(%arg0, %arg1 : tensor<7xi32>, tensor<3xi32>) outs(%arg2 : tensor<5xi32>) -> tensor<5xi32>
    %extracted_slice = tensor.extract_slice %0[2] [2] [1] : tensor<5xi32> to tensor<2xi32>
    return %extracted_slice : tensor<2xi32>
  }
  func.func @slice_through_reshapes(%arg0: tensor<3x4xi32>, %arg1: tensor<1x4xi32>) -> tensor<1x2x2xi32> {
    %0 = tensor.empty() : tensor<3x4xi32>
    %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg1, %arg0 : tensor<1x4xi32>, tensor<3x4xi32>) outs(%0 : tensor<3x4xi32>) {
    ^bb0(%in: i32, %in_0: i32, %out: i32):
      %2 = arith.subi %in, %in_0 : i32
      linalg.yield %2 : i32
    } -> tensor<3x4xi32>
    %expanded = tensor.expand_shape %1 [[0], [1, 2]] output_shape [3, 2, 2] : tensor<3x4xi32> into tensor<3x2x2xi32>
    %extracted_slice = tensor.extract_slice %expanded[1, 0, 0] [1, 2, 2] [1, 1, 1] : tensor<3x2x2xi32> to tensor<1x2x2xi32>
    return %extracted_slice : tensor<1x2x2xi32>
  }
  func.func @product_of_a_broadcast(%arg0: tensor<2xi32>, %arg1: tensor<2x4xi32>) -> tensor<3x4xi32> {
    %cst = arith.constant dense<0> : tensor<3x4xi32>
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<2xi32>, tensor<2x4xi32>) outs(%cst : tensor<3x4xi32>) {
    ^bb0(%in: i32, %in_0: i32, %out: i32):
      %1 = arith.muli %in, %in_0 : i32
      %2 = arith.addi %out, %1 : i32
      linalg.yield %2 : i32
    } -> tensor<3x4xi32>
    return %0 : tensor<3x4xi32>
  }
}

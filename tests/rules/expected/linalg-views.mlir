module {
  func.func @transposed_twice(%arg0: tensor<2x?xf32>, %arg1: tensor<?x2xf32>, %arg2: tensor<2x?xf32>) -> tensor<2x?xf32> {
    return %arg0 : tensor<2x?xf32>
  }
  func.func @rotated_twice(%arg0: tensor<2x3x4xi32>, %arg1: tensor<3x4x2xi32>, %arg2: tensor<3x2x4xi32>) -> tensor<3x2x4xi32> {
    %transposed = linalg.transpose ins(%arg0 : tensor<2x3x4xi32>) outs(%arg2 : tensor<3x2x4xi32>) permutation = [1, 0, 2] 
    return %transposed : tensor<3x2x4xi32>
  }
  func.func @copy_over_a_fill(%arg0: tensor<4xf32>, %arg1: f32, %arg2: tensor<4xf32>) -> tensor<4xf32> {
    return %arg0 : tensor<4xf32>
  }
  func.func @cast_of_parallel_kernel(%arg0: tensor<?xf32>) -> tensor<2xf32> {
    %0 = tensor.empty() : tensor<2xf32>
    %1 = linalg.exp ins(%arg0 : tensor<?xf32>) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
    return %1 : tensor<2xf32>
  }
}

func.func @transposed_twice(%x: tensor<2x?xf32>, %a: tensor<?x2xf32>, %b: tensor<2x?xf32>) -> tensor<2x?xf32> {
  %0 = linalg.transpose ins(%x : tensor<2x?xf32>) outs(%a : tensor<?x2xf32>) permutation = [1, 0]
  %1 = linalg.transpose ins(%0 : tensor<?x2xf32>) outs(%b : tensor<2x?xf32>) permutation = [1, 0]
  return %1 : tensor<2x?xf32>
}

func.func @rotated_twice(%x: tensor<2x3x4xi32>, %a: tensor<3x4x2xi32>, %b: tensor<3x2x4xi32>) -> tensor<3x2x4xi32> {
  %0 = linalg.transpose ins(%x : tensor<2x3x4xi32>) outs(%a : tensor<3x4x2xi32>) permutation = [1, 2, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x4x2xi32>) outs(%b : tensor<3x2x4xi32>) permutation = [0, 2, 1]
  return %1 : tensor<3x2x4xi32>
}

func.func @copy_over_a_fill(%x: tensor<4xf32>, %f: f32, %d: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.fill ins(%f : f32) outs(%d : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.copy ins(%x : tensor<4xf32>) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @cast_of_parallel_kernel(%x: tensor<?xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %d = tensor.empty(%n) : tensor<?xf32>
  %y = linalg.exp ins(%x : tensor<?xf32>) outs(%d : tensor<?xf32>) -> tensor<?xf32>
  %b = tensor.cast %y : tensor<?xf32> to tensor<2xf32>
  return %b : tensor<2xf32>
}

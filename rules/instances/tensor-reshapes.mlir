func.func @collapse_of_collapse(%x: tensor<?x?x2x?xf32>) -> tensor<?x?xf32> {
  %0 = tensor.collapse_shape %x [[0, 1], [2], [3]] : tensor<?x?x2x?xf32> into tensor<?x2x?xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2]] : tensor<?x2x?xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

func.func @expand_of_expand(%i: index, %x: tensor<?xf32>) -> tensor<?x2x2xf32> {
  %0 = tensor.expand_shape %x [[0, 1]] output_shape [%i, 4] : tensor<?xf32> into tensor<?x4xf32>
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [%i, 2, 2] : tensor<?x4xf32> into tensor<?x2x2xf32>
  return %1 : tensor<?x2x2xf32>
}

func.func @collapse_undoes_expand(%x: tensor<?xf32>, %i: index, %j: index) -> tensor<?xf32> {
  %0 = tensor.expand_shape %x [[0, 1]] output_shape [%i, %j] : tensor<?xf32> into tensor<?x?xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func @expand_undoes_collapse(%x: tensor<2x?xf32>, %i: index) -> tensor<2x?xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<2x?xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, %i] : tensor<?xf32> into tensor<2x?xf32>
  return %1 : tensor<2x?xf32>
}

func.func @expand_to_unknown_split(%x: tensor<?x?xf32>, %i: index, %j: index) -> tensor<?x?xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%i, %j] : tensor<?xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

func.func @expand_to_another_split(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

func.func @partial_collapse_of_expand(%x: tensor<8xf32>) -> tensor<4x2xf32> {
  %0 = tensor.expand_shape %x [[0, 1, 2]] output_shape [2, 2, 2] : tensor<8xf32> into tensor<2x2x2xf32>
  %1 = tensor.collapse_shape %0 [[0, 1], [2]] : tensor<2x2x2xf32> into tensor<4x2xf32>
  return %1 : tensor<4x2xf32>
}

func.func @partial_expand_of_collapse(%x: tensor<?x2x3xf32>, %i: index) -> tensor<?x3xf32> {
  %0 = tensor.collapse_shape %x [[0, 1, 2]] : tensor<?x2x3xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%i, 3] : tensor<?xf32> into tensor<?x3xf32>
  return %1 : tensor<?x3xf32>
}

func.func @through_rank_0(%x: tensor<1x1xf32>) -> tensor<1xf32> {
  %0 = tensor.collapse_shape %x [] : tensor<1x1xf32> into tensor<f32>
  %1 = tensor.expand_shape %0 [] output_shape [1] : tensor<f32> into tensor<1xf32>
  return %1 : tensor<1xf32>
}

func.func @reshape_to_own_sizes(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %x, %c0 : tensor<?x?xf32>
  %c1 = arith.constant 1 : index
  %1 = tensor.dim %x, %c1 : tensor<?x?xf32>
  %2 = tensor.from_elements %0, %1 : tensor<2xindex>
  %3 = tensor.reshape %x(%2) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}

func.func @reshape_to_swapped_sizes(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %x, %c1 : tensor<?x?xf32>
  %c0 = arith.constant 0 : index
  %1 = tensor.dim %x, %c0 : tensor<?x?xf32>
  %2 = tensor.from_elements %0, %1 : tensor<2xindex>
  %3 = tensor.reshape %x(%2) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}

func.func @reshape_of_reshape(%x: tensor<2x3xf32>, %i: index, %j: index) -> tensor<?x?xf32> {
  %0 = arith.constant dense<[3, 2]> : tensor<2xindex>
  %1 = tensor.reshape %x(%0) : (tensor<2x3xf32>, tensor<2xindex>) -> tensor<3x2xf32>
  %2 = tensor.from_elements %i, %j : tensor<2xindex>
  %3 = tensor.reshape %1(%2) : (tensor<3x2xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}

func.func @reshape_that_collapses(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %0 = arith.constant dense<6> : tensor<1xindex>
  %1 = tensor.reshape %x(%0) : (tensor<2x3xf32>, tensor<1xindex>) -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

func.func @reshape_of_from_elements(%f: f32, %g: f32) -> tensor<2x1xf32> {
  %0 = tensor.from_elements %f, %g : tensor<2xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, 1] : tensor<2xf32> into tensor<2x1xf32>
  return %1 : tensor<2x1xf32>
}

func.func @expand_to_same_type(%x: tensor<5xf32>) -> tensor<5xf32> {
  %0 = tensor.expand_shape %x [[0]] output_shape [5] : tensor<5xf32> into tensor<5xf32>
  return %0 : tensor<5xf32>
}

func.func @constant_sizes_of_a_dynamic_expansion(%x: tensor<?xf32>) -> tensor<?x2xf32> {
  %c3 = arith.constant 3 : index
  %a = tensor.expand_shape %x [[0, 1]] output_shape [%c3, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %a : tensor<?x2xf32>
}

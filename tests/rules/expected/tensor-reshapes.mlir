module {
  func.func @collapse_of_collapse(%arg0: tensor<?x?x2x?xf32>) -> tensor<?x?xf32> {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2, 3]] : tensor<?x?x2x?xf32> into tensor<?x?xf32>
    return %collapsed : tensor<?x?xf32>
  }
  func.func @expand_of_expand(%arg0: index, %arg1: tensor<?xf32>) -> tensor<?x2x2xf32> {
    %expanded = tensor.expand_shape %arg1 [[0, 1, 2]] output_shape [%arg0, 2, 2] : tensor<?xf32> into tensor<?x2x2xf32>
    return %expanded : tensor<?x2x2xf32>
  }
  func.func @collapse_undoes_expand(%arg0: tensor<?xf32>, %arg1: index, %arg2: index) -> tensor<?xf32> {
    return %arg0 : tensor<?xf32>
  }
  func.func @expand_undoes_collapse(%arg0: tensor<2x?xf32>, %arg1: index) -> tensor<2x?xf32> {
    return %arg0 : tensor<2x?xf32>
  }
  func.func @expand_to_unknown_split(%arg0: tensor<?x?xf32>, %arg1: index, %arg2: index) -> tensor<?x?xf32> {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
    %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%arg1, %arg2] : tensor<?xf32> into tensor<?x?xf32>
    return %expanded : tensor<?x?xf32>
  }
  func.func @expand_to_another_split(%arg0: tensor<2x3xf32>) -> tensor<3x2xf32> {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
    %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
    return %expanded : tensor<3x2xf32>
  }
  func.func @partial_collapse_of_expand(%arg0: tensor<8xf32>) -> tensor<4x2xf32> {
    %expanded = tensor.expand_shape %arg0 [[0, 1]] output_shape [4, 2] : tensor<8xf32> into tensor<4x2xf32>
    return %expanded : tensor<4x2xf32>
  }
  func.func @partial_expand_of_collapse(%arg0: tensor<?x2x3xf32>, %arg1: index) -> tensor<?x3xf32> {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<?x2x3xf32> into tensor<?x3xf32>
    return %collapsed : tensor<?x3xf32>
  }
  func.func @through_rank_0(%arg0: tensor<1x1xf32>) -> tensor<1xf32> {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<1x1xf32> into tensor<1xf32>
    return %collapsed : tensor<1xf32>
  }
  func.func @reshape_to_own_sizes(%arg0: tensor<?x?xf32>) -> tensor<?x?xf32> {
    return %arg0 : tensor<?x?xf32>
  }
  func.func @reshape_to_swapped_sizes(%arg0: tensor<?x?xf32>) -> tensor<?x?xf32> {
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %dim = tensor.dim %arg0, %c1 : tensor<?x?xf32>
    %dim_0 = tensor.dim %arg0, %c0 : tensor<?x?xf32>
    %from_elements = tensor.from_elements %dim, %dim_0 : tensor<2xindex>
    %reshape = tensor.reshape %arg0(%from_elements) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
    return %reshape : tensor<?x?xf32>
  }
  func.func @reshape_of_reshape(%arg0: tensor<2x3xf32>, %arg1: index, %arg2: index) -> tensor<?x?xf32> {
    %from_elements = tensor.from_elements %arg1, %arg2 : tensor<2xindex>
    %reshape = tensor.reshape %arg0(%from_elements) : (tensor<2x3xf32>, tensor<2xindex>) -> tensor<?x?xf32>
    return %reshape : tensor<?x?xf32>
  }
  func.func @reshape_that_collapses(%arg0: tensor<2x3xf32>) -> tensor<6xf32> {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
    return %collapsed : tensor<6xf32>
  }
  func.func @reshape_of_from_elements(%arg0: f32, %arg1: f32) -> tensor<2x1xf32> {
    %from_elements = tensor.from_elements %arg0, %arg1 : tensor<2x1xf32>
    return %from_elements : tensor<2x1xf32>
  }
  func.func @expand_to_same_type(%arg0: tensor<5xf32>) -> tensor<5xf32> {
    return %arg0 : tensor<5xf32>
  }
  func.func @constant_sizes_of_a_dynamic_expansion(%arg0: tensor<?xf32>) -> tensor<?x2xf32> {
    %expanded = tensor.expand_shape %arg0 [[0, 1]] output_shape [3, 2] : tensor<?xf32> into tensor<?x2xf32>
    return %expanded : tensor<?x2xf32>
  }
}

module {
  func.func @unpack_of_pack(%arg0: tensor<5x4xf32>, %arg1: f32) -> tensor<5x4xf32> {
    return %arg0 : tensor<5x4xf32>
  }
  func.func @unpack_in_another_order(%arg0: tensor<4x4xf32>) -> tensor<4x4xf32> {
    %0 = tensor.empty() : tensor<2x2x2x2xf32>
    %pack = linalg.pack %arg0 inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %0 : tensor<4x4xf32> -> tensor<2x2x2x2xf32>
    %1 = tensor.empty() : tensor<4x4xf32>
    %unpack = linalg.unpack %pack inner_dims_pos = [1, 0] inner_tiles = [2, 2] into %1 : tensor<2x2x2x2xf32> -> tensor<4x4xf32>
    return %unpack : tensor<4x4xf32>
  }
  func.func @shorter_unpack_of_pack(%arg0: tensor<6xf32>) -> tensor<5xf32> {
    %extracted_slice = tensor.extract_slice %arg0[0] [5] [1] : tensor<6xf32> to tensor<5xf32>
    return %extracted_slice : tensor<5xf32>
  }
  func.func @pack_of_unpack(%arg0: tensor<2x3xf32>, %arg1: f32) -> tensor<2x3xf32> {
    return %arg0 : tensor<2x3xf32>
  }
  func.func @padded_pack_of_unpack(%arg0: tensor<2x3xf32>, %arg1: f32) -> tensor<2x3xf32> {
    %0 = tensor.empty() : tensor<5xf32>
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<5xf32>
    %1 = tensor.empty() : tensor<2x3xf32>
    %pack = linalg.pack %unpack padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [3] into %1 : tensor<5xf32> -> tensor<2x3xf32>
    return %pack : tensor<2x3xf32>
  }
  func.func @pack_of_splat(%arg0: f32) -> tensor<2x3xf32> {
    %splat = tensor.splat %arg0 : tensor<2x3xf32>
    return %splat : tensor<2x3xf32>
  }
  func.func @pack_with_another_padding(%arg0: f32, %arg1: tensor<2x3xf32>, %arg2: f32) -> tensor<2x3xf32> {
    %splat = tensor.splat %arg0 : tensor<5xf32>
    %pack = linalg.pack %splat padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [3] into %arg1 : tensor<5xf32> -> tensor<2x3xf32>
    return %pack : tensor<2x3xf32>
  }
  func.func @unpack_of_constant(%arg0: tensor<5xf32>) -> tensor<5xf32> {
    %cst = arith.constant dense<1.000000e+00> : tensor<5xf32>
    return %cst : tensor<5xf32>
  }
  func.func @pack_of_empty(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
    return %arg0 : tensor<2x3xf32>
  }
  func.func @unpack_of_empty(%arg0: tensor<6xf32>) -> tensor<6xf32> {
    return %arg0 : tensor<6xf32>
  }
  func.func @unpack_over_fill(%arg0: tensor<2x3xf32>, %arg1: f32, %arg2: tensor<6xf32>) -> tensor<6xf32> {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
    return %collapsed : tensor<6xf32>
  }
  func.func @slice_of_unpack(%arg0: tensor<2x3xf32>) -> tensor<4xf32> {
    %0 = tensor.empty() : tensor<4xf32>
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<4xf32>
    return %unpack : tensor<4xf32>
  }
  func.func @slice_that_drops_a_tile(%arg0: tensor<2x3xf32>) -> tensor<3xf32> {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
    %extracted_slice = tensor.extract_slice %collapsed[0] [3] [1] : tensor<6xf32> to tensor<3xf32>
    return %extracted_slice : tensor<3xf32>
  }
  func.func @slice_of_unpack_beside_a_late_size(%arg0: tensor<2x3xf32>, %arg1: tensor<?xf32>, %arg2: index) -> (tensor<4xf32>, tensor<?xf32>) {
    %0 = tensor.empty() : tensor<4xf32>
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<4xf32>
    %extracted_slice = tensor.extract_slice %arg1[%arg2] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %cast = tensor.cast %extracted_slice : tensor<4xf32> to tensor<?xf32>
    return %unpack, %cast : tensor<4xf32>, tensor<?xf32>
  }
  func.func @dynamic_pack_of_fill(%arg0: tensor<?xf32>, %arg1: tensor<?x2xf32>, %arg2: f32) -> tensor<?x2xf32> {
    %0 = linalg.fill ins(%arg2 : f32) outs(%arg1 : tensor<?x2xf32>) -> tensor<?x2xf32>
    return %0 : tensor<?x2xf32>
  }
  func.func @dynamic_unpack_of_fill(%arg0: tensor<?x2xf32>, %arg1: tensor<?xf32>, %arg2: f32) -> tensor<?xf32> {
    %0 = linalg.fill ins(%arg2 : f32) outs(%arg1 : tensor<?xf32>) -> tensor<?xf32>
    return %0 : tensor<?xf32>
  }
  func.func @cast_of_pack(%arg0: tensor<6xf32>, %arg1: index) -> tensor<3x2xf32> {
    %expanded = tensor.expand_shape %arg0 [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
    return %expanded : tensor<3x2xf32>
  }
  func.func @cast_of_unpack(%arg0: tensor<3x2xf32>, %arg1: index) -> tensor<5xf32> {
    %0 = tensor.empty() : tensor<5xf32>
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<3x2xf32> -> tensor<5xf32>
    return %unpack : tensor<5xf32>
  }
  func.func @tagged_pack_takes_static_operands(%arg0: tensor<6xf32>, %arg1: tensor<3x2xf32>) -> tensor<3x2xf32> {
    %pack = linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %arg1 {mark} : tensor<6xf32> -> tensor<3x2xf32>
    return %pack : tensor<3x2xf32>
  }
  func.func @pack_takes_pad(%arg0: tensor<5x4xf32>, %arg1: f32) -> tensor<2x2x3x2xf32> {
    %0 = tensor.empty() : tensor<2x2x3x2xf32>
    %pack = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %0 : tensor<5x4xf32> -> tensor<2x2x3x2xf32>
    return %pack : tensor<2x2x3x2xf32>
  }
  func.func @padded_pack_takes_pad(%arg0: tensor<4x2xf32>, %arg1: f32, %arg2: f32) -> tensor<2x2x3xf32> {
    %0 = tensor.empty() : tensor<2x2x3xf32>
    %pack = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<4x2xf32> -> tensor<2x2x3xf32>
    return %pack : tensor<2x2x3xf32>
  }
  func.func @pad_before_the_tiles(%arg0: tensor<5x2xf32>, %arg1: f32) -> tensor<2x2x3xf32> {
    %padded = tensor.pad %arg0 low[1, 0] high[0, 0] {
    ^bb0(%arg2: index, %arg3: index):
      tensor.yield %arg1 : f32
    } : tensor<5x2xf32> to tensor<6x2xf32>
    %0 = tensor.empty() : tensor<2x2x3xf32>
    %pack = linalg.pack %padded inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<6x2xf32> -> tensor<2x2x3xf32>
    return %pack : tensor<2x2x3xf32>
  }
  func.func @pack_of_transpose(%arg0: tensor<3x4x5xf32>, %arg1: f32) -> tensor<2x2x3x3x2xf32> {
    %0 = tensor.empty() : tensor<2x2x3x3x2xf32>
    %pack = linalg.pack %arg0 padding_value(%arg1 : f32) outer_dims_perm = [2, 1, 0] inner_dims_pos = [2, 1] inner_tiles = [3, 2] into %0 : tensor<3x4x5xf32> -> tensor<2x2x3x3x2xf32>
    return %pack : tensor<2x2x3x3x2xf32>
  }
  func.func @transpose_of_pack(%arg0: tensor<4x6x5xf32>) -> tensor<2x5x2x3x2xf32> {
    %0 = tensor.empty() : tensor<2x5x2x3x2xf32>
    %pack = linalg.pack %arg0 outer_dims_perm = [1, 2, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %0 : tensor<4x6x5xf32> -> tensor<2x5x2x3x2xf32>
    return %pack : tensor<2x5x2x3x2xf32>
  }
  func.func @transpose_of_tiles_and_rows(%arg0: tensor<4x6xf32>) -> tensor<2x2x2x3xf32> {
    %0 = tensor.empty() : tensor<2x2x2x3xf32>
    %pack = linalg.pack %arg0 inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %0 : tensor<4x6xf32> -> tensor<2x2x2x3xf32>
    %transposed = linalg.transpose ins(%pack : tensor<2x2x2x3xf32>) outs(%0 : tensor<2x2x2x3xf32>) permutation = [2, 0, 1, 3] 
    return %transposed : tensor<2x2x2x3xf32>
  }
  func.func @unpack_of_transpose(%arg0: tensor<2x5x2x3x2xf32>) -> tensor<4x5x5xf32> {
    %0 = tensor.empty() : tensor<4x5x5xf32>
    %unpack = linalg.unpack %arg0 outer_dims_perm = [1, 2, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %0 : tensor<2x5x2x3x2xf32> -> tensor<4x5x5xf32>
    return %unpack : tensor<4x5x5xf32>
  }
  func.func @transpose_of_unpack(%arg0: tensor<2x2x5x2x3xf32>) -> tensor<6x5x3xf32> {
    %0 = tensor.empty() : tensor<6x5x3xf32>
    %unpack = linalg.unpack %arg0 outer_dims_perm = [2, 0, 1] inner_dims_pos = [2, 0] inner_tiles = [2, 3] into %0 : tensor<2x2x5x2x3xf32> -> tensor<6x5x3xf32>
    return %unpack : tensor<6x5x3xf32>
  }
  func.func @repack_in_another_order(%arg0: tensor<2x3x3x2xf32>) -> tensor<3x2x2x3xf32> {
    %0 = tensor.empty() : tensor<3x2x2x3xf32>
    %transposed = linalg.transpose ins(%arg0 : tensor<2x3x3x2xf32>) outs(%0 : tensor<3x2x2x3xf32>) permutation = [1, 0, 3, 2] 
    return %transposed : tensor<3x2x2x3xf32>
  }
  func.func @repack_with_other_tiles(%arg0: tensor<2x4x3xf32>) -> tensor<3x2x2x2xf32> {
    %0 = tensor.empty() : tensor<6x4xf32>
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x4x3xf32> -> tensor<6x4xf32>
    %1 = tensor.empty() : tensor<3x2x2x2xf32>
    %pack = linalg.pack %unpack inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %1 : tensor<6x4xf32> -> tensor<3x2x2x2xf32>
    return %pack : tensor<3x2x2x2xf32>
  }
  func.func @pack_is_reshape(%arg0: tensor<3x4xf32>) -> tensor<3x2x2xf32> {
    %expanded = tensor.expand_shape %arg0 [[0], [1, 2]] output_shape [3, 2, 2] : tensor<3x4xf32> into tensor<3x2x2xf32>
    return %expanded : tensor<3x2x2xf32>
  }
  func.func @unpack_is_reshape(%arg0: tensor<1x1x3x4xf32>) -> tensor<3x4xf32> {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1, 2], [3]] : tensor<1x1x3x4xf32> into tensor<3x4xf32>
    return %collapsed : tensor<3x4xf32>
  }
}

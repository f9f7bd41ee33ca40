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
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [3] into %arg2 : tensor<2x3xf32> -> tensor<6xf32>
    return %unpack : tensor<6xf32>
  }
  func.func @slice_of_unpack(%arg0: tensor<2x3xf32>) -> tensor<4xf32> {
    %0 = tensor.empty() : tensor<4xf32>
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<4xf32>
    return %unpack : tensor<4xf32>
  }
  func.func @slice_that_drops_a_tile(%arg0: tensor<2x3xf32>) -> tensor<3xf32> {
    %0 = tensor.empty() : tensor<6xf32>
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<6xf32>
    %extracted_slice = tensor.extract_slice %unpack[0] [3] [1] : tensor<6xf32> to tensor<3xf32>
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
    %0 = tensor.empty() : tensor<3x2xf32>
    %pack = linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<6xf32> -> tensor<3x2xf32>
    return %pack : tensor<3x2xf32>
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
}

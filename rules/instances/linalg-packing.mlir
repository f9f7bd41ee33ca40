func.func @unpack_of_pack(%x: tensor<5x4xf32>, %f: f32) -> tensor<5x4xf32> {
  %0 = tensor.empty() : tensor<2x3x2x2xf32>
  %1 = linalg.pack %x padding_value(%f : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %0 : tensor<5x4xf32> -> tensor<2x3x2x2xf32>
  %2 = tensor.empty() : tensor<5x4xf32>
  %3 = linalg.unpack %1 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %2 : tensor<2x3x2x2xf32> -> tensor<5x4xf32>
  return %3 : tensor<5x4xf32>
}

func.func @unpack_in_another_order(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = tensor.empty() : tensor<2x2x2x2xf32>
  %1 = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %0 : tensor<4x4xf32> -> tensor<2x2x2x2xf32>
  %2 = tensor.empty() : tensor<4x4xf32>
  %3 = linalg.unpack %1 inner_dims_pos = [1, 0] inner_tiles = [2, 2] into %2 : tensor<2x2x2x2xf32> -> tensor<4x4xf32>
  return %3 : tensor<4x4xf32>
}

func.func @shorter_unpack_of_pack(%x: tensor<6xf32>) -> tensor<5xf32> {
  %0 = tensor.empty() : tensor<2x3xf32>
  %1 = linalg.pack %x inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<6xf32> -> tensor<2x3xf32>
  %2 = tensor.empty() : tensor<5xf32>
  %3 = linalg.unpack %1 inner_dims_pos = [0] inner_tiles = [3] into %2 : tensor<2x3xf32> -> tensor<5xf32>
  return %3 : tensor<5xf32>
}

func.func @pack_of_unpack(%x: tensor<2x3xf32>, %f: f32) -> tensor<2x3xf32> {
  %0 = tensor.empty() : tensor<6xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<6xf32>
  %2 = tensor.empty() : tensor<2x3xf32>
  %3 = linalg.pack %1 padding_value(%f : f32) inner_dims_pos = [0] inner_tiles = [3] into %2 : tensor<6xf32> -> tensor<2x3xf32>
  return %3 : tensor<2x3xf32>
}

func.func @padded_pack_of_unpack(%x: tensor<2x3xf32>, %f: f32) -> tensor<2x3xf32> {
  %0 = tensor.empty() : tensor<5xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<5xf32>
  %2 = tensor.empty() : tensor<2x3xf32>
  %3 = linalg.pack %1 padding_value(%f : f32) inner_dims_pos = [0] inner_tiles = [3] into %2 : tensor<5xf32> -> tensor<2x3xf32>
  return %3 : tensor<2x3xf32>
}

func.func @pack_of_splat(%f: f32) -> tensor<2x3xf32> {
  %0 = tensor.splat %f : tensor<5xf32>
  %1 = tensor.empty() : tensor<2x3xf32>
  %2 = linalg.pack %0 padding_value(%f : f32) inner_dims_pos = [0] inner_tiles = [3] into %1 : tensor<5xf32> -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

func.func @pack_with_another_padding(%f: f32, %d: tensor<2x3xf32>, %g: f32) -> tensor<2x3xf32> {
  %0 = tensor.splat %f : tensor<5xf32>
  %1 = linalg.pack %0 padding_value(%g : f32) inner_dims_pos = [0] inner_tiles = [3] into %d : tensor<5xf32> -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

func.func @unpack_of_constant(%d: tensor<5xf32>) -> tensor<5xf32> {
  %0 = arith.constant dense<1.0> : tensor<2x3xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [3] into %d : tensor<2x3xf32> -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

func.func @pack_of_empty(%d: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.empty() : tensor<6xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [3] into %d : tensor<6xf32> -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

func.func @unpack_of_empty(%d: tensor<6xf32>) -> tensor<6xf32> {
  %0 = tensor.empty() : tensor<2x3xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [3] into %d : tensor<2x3xf32> -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

func.func @unpack_over_fill(%x: tensor<2x3xf32>, %f: f32, %d: tensor<6xf32>) -> tensor<6xf32> {
  %0 = linalg.fill ins(%f : f32) outs(%d : tensor<6xf32>) -> tensor<6xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

func.func @slice_of_unpack(%x: tensor<2x3xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<6xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<6xf32>
  %2 = tensor.extract_slice %1[0] [4] [1] : tensor<6xf32> to tensor<4xf32>
  return %2 : tensor<4xf32>
}

func.func @slice_that_drops_a_tile(%x: tensor<2x3xf32>) -> tensor<3xf32> {
  %0 = tensor.empty() : tensor<6xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<6xf32>
  %2 = tensor.extract_slice %1[0] [3] [1] : tensor<6xf32> to tensor<3xf32>
  return %2 : tensor<3xf32>
}

// The size that becomes 4 must not make the other tensors of size 4 look dynamic.
func.func @slice_of_unpack_beside_a_late_size(%x: tensor<2x3xf32>, %y: tensor<?xf32>, %p: index) -> (tensor<4xf32>, tensor<?xf32>) {
  %0 = tensor.empty() : tensor<6xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x3xf32> -> tensor<6xf32>
  %2 = tensor.extract_slice %1[0] [4] [1] : tensor<6xf32> to tensor<4xf32>
  %c2 = arith.constant 2 : index
  %n = arith.addi %c2, %c2 : index
  %3 = tensor.extract_slice %y[%p] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  return %2, %3 : tensor<4xf32>, tensor<?xf32>
}

func.func @dynamic_pack_of_fill(%e: tensor<?xf32>, %d: tensor<?x2xf32>, %c: f32) -> tensor<?x2xf32> {
  %a = linalg.fill ins(%c : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  %b = linalg.pack %a padding_value(%c : f32) inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<?xf32> -> tensor<?x2xf32>
  return %b : tensor<?x2xf32>
}

func.func @dynamic_unpack_of_fill(%e: tensor<?x2xf32>, %d: tensor<?xf32>, %c: f32) -> tensor<?xf32> {
  %a = linalg.fill ins(%c : f32) outs(%e : tensor<?x2xf32>) -> tensor<?x2xf32>
  %b = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<?x2xf32> -> tensor<?xf32>
  return %b : tensor<?xf32>
}

func.func @cast_of_pack(%x: tensor<6xf32>, %n: index) -> tensor<3x2xf32> {
  %d = tensor.empty(%n) : tensor<?x2xf32>
  %a = linalg.pack %x inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<6xf32> -> tensor<?x2xf32>
  %b = tensor.cast %a : tensor<?x2xf32> to tensor<3x2xf32>
  return %b : tensor<3x2xf32>
}

func.func @cast_of_unpack(%x: tensor<3x2xf32>, %n: index) -> tensor<5xf32> {
  %d = tensor.empty(%n) : tensor<?xf32>
  %a = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<3x2xf32> -> tensor<?xf32>
  %b = tensor.cast %a : tensor<?xf32> to tensor<5xf32>
  return %b : tensor<5xf32>
}

func.func @tagged_pack_takes_static_operands(%x: tensor<6xf32>, %d: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %c2 = arith.constant 2 : index
  %e = tensor.cast %d : tensor<3x2xf32> to tensor<3x?xf32>
  %a = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%c2] into %e {mark} : tensor<6xf32> -> tensor<3x?xf32>
  %b = tensor.cast %a : tensor<3x?xf32> to tensor<3x2xf32>
  return %b : tensor<3x2xf32>
}

func.func @pack_takes_pad(%x: tensor<5x4xf32>, %c: f32) -> tensor<2x2x3x2xf32> {
  %0 = tensor.pad %x low[0, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %c : f32
  } : tensor<5x4xf32> to tensor<6x4xf32>
  %1 = tensor.empty() : tensor<2x2x3x2xf32>
  %2 = linalg.pack %0 inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %1 : tensor<6x4xf32> -> tensor<2x2x3x2xf32>
  return %2 : tensor<2x2x3x2xf32>
}

func.func @padded_pack_takes_pad(%x: tensor<4x2xf32>, %c: f32, %other: f32) -> tensor<2x2x3xf32> {
  %0 = tensor.pad %x low[0, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %c : f32
  } : tensor<4x2xf32> to tensor<5x2xf32>
  %1 = tensor.empty() : tensor<2x2x3xf32>
  %2 = linalg.pack %0 padding_value(%c : f32) inner_dims_pos = [0] inner_tiles = [3] into %1 : tensor<5x2xf32> -> tensor<2x2x3xf32>
  return %2 : tensor<2x2x3xf32>
}

func.func @pad_before_the_tiles(%x: tensor<5x2xf32>, %c: f32) -> tensor<2x2x3xf32> {
  %0 = tensor.pad %x low[1, 0] high[0, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %c : f32
  } : tensor<5x2xf32> to tensor<6x2xf32>
  %1 = tensor.empty() : tensor<2x2x3xf32>
  %2 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [3] into %1 : tensor<6x2xf32> -> tensor<2x2x3xf32>
  return %2 : tensor<2x2x3xf32>
}

func.func @pack_of_transpose(%x: tensor<3x4x5xf32>, %c: f32) -> tensor<2x2x3x3x2xf32> {
  %0 = tensor.empty() : tensor<4x5x3xf32>
  %1 = linalg.transpose ins(%x : tensor<3x4x5xf32>) outs(%0 : tensor<4x5x3xf32>) permutation = [1, 2, 0]
  %2 = tensor.empty() : tensor<2x2x3x3x2xf32>
  %3 = linalg.pack %1 padding_value(%c : f32) outer_dims_perm = [1, 0, 2] inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %2 : tensor<4x5x3xf32> -> tensor<2x2x3x3x2xf32>
  return %3 : tensor<2x2x3x3x2xf32>
}

func.func @transpose_of_pack(%x: tensor<4x6x5xf32>) -> tensor<2x5x2x3x2xf32> {
  %0 = tensor.empty() : tensor<2x2x5x2x3xf32>
  %1 = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %0 : tensor<4x6x5xf32> -> tensor<2x2x5x2x3xf32>
  %2 = tensor.empty() : tensor<2x5x2x3x2xf32>
  %3 = linalg.transpose ins(%1 : tensor<2x2x5x2x3xf32>) outs(%2 : tensor<2x5x2x3x2xf32>) permutation = [1, 2, 0, 4, 3]
  return %3 : tensor<2x5x2x3x2xf32>
}

func.func @transpose_of_tiles_and_rows(%x: tensor<4x6xf32>) -> tensor<2x2x2x3xf32> {
  %0 = tensor.empty() : tensor<2x2x2x3xf32>
  %1 = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %0 : tensor<4x6xf32> -> tensor<2x2x2x3xf32>
  %2 = tensor.empty() : tensor<2x2x2x3xf32>
  %3 = linalg.transpose ins(%1 : tensor<2x2x2x3xf32>) outs(%2 : tensor<2x2x2x3xf32>) permutation = [2, 0, 1, 3]
  return %3 : tensor<2x2x2x3xf32>
}

func.func @unpack_of_transpose(%x: tensor<2x5x2x3x2xf32>) -> tensor<4x5x5xf32> {
  %0 = tensor.empty() : tensor<2x2x5x2x3xf32>
  %1 = linalg.transpose ins(%x : tensor<2x5x2x3x2xf32>) outs(%0 : tensor<2x2x5x2x3xf32>) permutation = [2, 0, 1, 4, 3]
  %2 = tensor.empty() : tensor<4x5x5xf32>
  %3 = linalg.unpack %1 inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %2 : tensor<2x2x5x2x3xf32> -> tensor<4x5x5xf32>
  return %3 : tensor<4x5x5xf32>
}

func.func @transpose_of_unpack(%x: tensor<2x2x5x2x3xf32>) -> tensor<6x5x3xf32> {
  %0 = tensor.empty() : tensor<3x6x5xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %0 : tensor<2x2x5x2x3xf32> -> tensor<3x6x5xf32>
  %2 = tensor.empty() : tensor<6x5x3xf32>
  %3 = linalg.transpose ins(%1 : tensor<3x6x5xf32>) outs(%2 : tensor<6x5x3xf32>) permutation = [1, 2, 0]
  return %3 : tensor<6x5x3xf32>
}

func.func @repack_in_another_order(%x: tensor<2x3x3x2xf32>) -> tensor<3x2x2x3xf32> {
  %0 = tensor.empty() : tensor<6x6xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %0 : tensor<2x3x3x2xf32> -> tensor<6x6xf32>
  %2 = tensor.empty() : tensor<3x2x2x3xf32>
  %3 = linalg.pack %1 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 3] into %2 : tensor<6x6xf32> -> tensor<3x2x2x3xf32>
  return %3 : tensor<3x2x2x3xf32>
}

func.func @repack_with_other_tiles(%x: tensor<2x4x3xf32>) -> tensor<3x2x2x2xf32> {
  %0 = tensor.empty() : tensor<6x4xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x4x3xf32> -> tensor<6x4xf32>
  %2 = tensor.empty() : tensor<3x2x2x2xf32>
  %3 = linalg.pack %1 inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %2 : tensor<6x4xf32> -> tensor<3x2x2x2xf32>
  return %3 : tensor<3x2x2x2xf32>
}

func.func @pack_is_reshape(%x: tensor<3x4xf32>) -> tensor<3x2x2xf32> {
  %0 = tensor.empty() : tensor<3x2x2xf32>
  %1 = linalg.pack %x inner_dims_pos = [1] inner_tiles = [2] into %0 : tensor<3x4xf32> -> tensor<3x2x2xf32>
  return %1 : tensor<3x2x2xf32>
}

func.func @unpack_is_reshape(%x: tensor<1x1x3x4xf32>) -> tensor<3x4xf32> {
  %0 = tensor.empty() : tensor<3x4xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0, 1] inner_tiles = [3, 4] into %0 : tensor<1x1x3x4xf32> -> tensor<3x4xf32>
  return %1 : tensor<3x4xf32>
}

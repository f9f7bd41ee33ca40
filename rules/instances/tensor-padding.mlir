func.func @pad_by_nothing(%x: tensor<?x2xf32>, %f: f32) -> tensor<?x2xf32> {
  %0 = tensor.pad %x low[0, 0] high[0, 0] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %f : f32
  } : tensor<?x2xf32> to tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

func.func @nofold_pad_by_nothing(%x: tensor<2xf32>, %f: f32) -> tensor<2xf32> {
  %0 = tensor.pad %x nofold low[0] high[0] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<2xf32> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func @pad_to_same_type(%x: tensor<3xf32>, %i: index, %f: f32) -> tensor<3xf32> {
  %c1 = arith.constant 1 : index
  %0 = arith.andi %i, %c1 : index
  %1 = tensor.pad %x low[%0] high[0] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<3xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

func.func @pad_of_nothing(%x: tensor<0xf32>, %f: f32) -> tensor<3xf32> {
  %0 = tensor.pad %x low[1] high[2] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<0xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}

func.func @pad_of_pad(%f: f32, %x: tensor<2x?xf32>) -> tensor<6x?xf32> {
  %0 = tensor.pad %x low[1, 0] high[0, 2] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %f : f32
  } : tensor<2x?xf32> to tensor<3x?xf32>
  %1 = tensor.pad %0 low[1, 1] high[2, 0] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %f : f32
  } : tensor<3x?xf32> to tensor<6x?xf32>
  return %1 : tensor<6x?xf32>
}

func.func @pad_of_pad_with_another_value(%x: tensor<2xf32>, %f: f32, %g: f32) -> tensor<6xf32> {
  %0 = tensor.pad %x low[1] high[0] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<2xf32> to tensor<3xf32>
  %1 = tensor.pad %0 low[1] high[2] {
  ^bb0(%p0: index):
    tensor.yield %g : f32
  } : tensor<3xf32> to tensor<6xf32>
  return %1 : tensor<6xf32>
}

func.func @slice_undoes_pad(%x: tensor<4xf32>, %f: f32) -> tensor<4xf32> {
  %0 = tensor.pad %x low[2] high[1] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<4xf32> to tensor<7xf32>
  %1 = tensor.extract_slice %0[2] [4] [1] : tensor<7xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @slice_inside_pad(%x: tensor<4xf32>, %f: f32) -> tensor<2xf32> {
  %0 = tensor.pad %x low[2] high[1] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<4xf32> to tensor<7xf32>
  %1 = tensor.extract_slice %0[3] [2] [1] : tensor<7xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @slice_across_padding(%x: tensor<4xf32>, %f: f32) -> tensor<2xf32> {
  %0 = tensor.pad %x low[2] high[1] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<4xf32> to tensor<7xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<7xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @pad_into_fill(%f: f32, %x: tensor<2xf32>) -> tensor<8xf32> {
  %0 = tensor.pad %x low[1] high[1] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<2xf32> to tensor<4xf32>
  %1 = tensor.splat %f : tensor<8xf32>
  %2 = tensor.insert_slice %0 into %1[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %2 : tensor<8xf32>
}

func.func @pad_into_another_fill(%x: tensor<2xf32>, %f: f32, %g: f32, %i: index) -> tensor<8xf32> {
  %0 = tensor.pad %x low[1] high[1] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<2xf32> to tensor<4xf32>
  %1 = tensor.splat %g : tensor<8xf32>
  %2 = tensor.insert_slice %0 into %1[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %2 : tensor<8xf32>
}

func.func @pad_beside_insert_into_fill(%f: f32, %x: tensor<2xf32>) -> tensor<8xf32> {
  %0 = tensor.pad %x low[1] high[1] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<2xf32> to tensor<4xf32>
  %1 = tensor.splat %f : tensor<8xf32>
  %2 = tensor.insert_slice %x into %1[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %3 = tensor.insert_slice %0 into %2[3] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %3 : tensor<8xf32>
}

func.func @pads_of_different_dimensions(%f: f32, %x: tensor<8x8xf32>, %i: index, %j: index) -> tensor<4x3xf32> {
  %0 = tensor.extract_slice %x[2, 0] [%i, 8] [1, 1] : tensor<8x8xf32> to tensor<?x8xf32>
  %1 = tensor.pad %0 low[0, 0] high[%j, 0] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %f : f32
  } : tensor<?x8xf32> to tensor<4x8xf32>
  %2 = tensor.extract_slice %1[0, 1] [4, 2] [1, 1] : tensor<4x8xf32> to tensor<4x2xf32>
  %3 = tensor.pad %2 nofold low[0, 0] high[0, 1] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %f : f32
  } : tensor<4x2xf32> to tensor<4x3xf32>
  return %3 : tensor<4x3xf32>
}

func.func @window_of_pad(%x: tensor<3x5x4xf32>, %c: f32) -> tensor<5x3xf32> {
  %p = tensor.pad %x low[0, 2, 1] high[0, 1, 2] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %c : f32
  } : tensor<3x5x4xf32> to tensor<3x8x7xf32>
  %r = tensor.extract_slice %p[1, 1, 3] [1, 5, 3] [1, 1, 1] : tensor<3x8x7xf32> to tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}

func.func @bias_and_residual(%x: tensor<2x2x3x2xf32>, %bias: tensor<4xf32>, %y: tensor<6x4xf32>) -> tensor<2x2x3x2xf32> {
  %0 = tensor.empty() : tensor<6x4xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %0 : tensor<2x2x3x2xf32> -> tensor<6x4xf32>
  %2 = tensor.empty() : tensor<6x4xf32>
  %3 = linalg.broadcast ins(%bias : tensor<4xf32>) outs(%2 : tensor<6x4xf32>) dimensions = [0]
  %4 = tensor.empty() : tensor<6x4xf32>
  %5 = linalg.add ins(%1, %3 : tensor<6x4xf32>, tensor<6x4xf32>) outs(%4 : tensor<6x4xf32>) -> tensor<6x4xf32>
  %6 = tensor.empty() : tensor<6x4xf32>
  %7 = linalg.abs ins(%5 : tensor<6x4xf32>) outs(%6 : tensor<6x4xf32>) -> tensor<6x4xf32>
  %8 = tensor.empty() : tensor<6x4xf32>
  %9 = linalg.mul ins(%7, %y : tensor<6x4xf32>, tensor<6x4xf32>) outs(%8 : tensor<6x4xf32>) -> tensor<6x4xf32>
  %10 = tensor.empty() : tensor<2x2x3x2xf32>
  %11 = linalg.pack %9 inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %10 : tensor<6x4xf32> -> tensor<2x2x3x2xf32>
  return %11 : tensor<2x2x3x2xf32>
}

func.func @select_by_row(%x: tensor<2x3x2xf32>, %y: tensor<2x3x2xf32>, %row: tensor<3xf32>) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = tensor.empty() : tensor<4x3xf32>
  %3 = linalg.unpack %y inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %4 = tensor.empty() : tensor<4x3xf32>
  %5 = linalg.broadcast ins(%row : tensor<3xf32>) outs(%4 : tensor<4x3xf32>) dimensions = [0]
  %6 = arith.cmpf olt, %1, %5 : tensor<4x3xf32>
  %7 = arith.select %6, %1, %3 : tensor<4x3xi1>, tensor<4x3xf32>
  %8 = tensor.empty() : tensor<2x3x2xf32>
  %9 = linalg.pack %7 inner_dims_pos = [0] inner_tiles = [2] into %8 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %9 : tensor<2x3x2xf32>
}

func.func @padding_is_not_computed(%x: tensor<2x2x3xf32>, %c: f32) -> tensor<2x2x3xf32> {
  %0 = tensor.empty() : tensor<5x2xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x2x3xf32> -> tensor<5x2xf32>
  %2 = tensor.empty() : tensor<5x2xf32>
  %3 = linalg.exp ins(%1 : tensor<5x2xf32>) outs(%2 : tensor<5x2xf32>) -> tensor<5x2xf32>
  %4 = tensor.empty() : tensor<2x2x3xf32>
  %5 = linalg.pack %3 padding_value(%c : f32) inner_dims_pos = [0] inner_tiles = [3] into %4 : tensor<5x2xf32> -> tensor<2x2x3xf32>
  return %5 : tensor<2x2x3xf32>
}

func.func @pad_by_whole_tiles(%x: tensor<3x2x2xf32>, %c: f32) -> tensor<6x3x2xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %x outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<3x2x2xf32> -> tensor<4x3xf32>
  %2 = tensor.pad %1 low[2, 1] high[0, 2] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %c : f32
  } : tensor<4x3xf32> to tensor<6x6xf32>
  %3 = tensor.empty() : tensor<6x3x2xf32>
  %4 = linalg.pack %2 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %3 : tensor<6x6xf32> -> tensor<6x3x2xf32>
  return %4 : tensor<6x3x2xf32>
}

func.func @blocked_pool(%x: tensor<1x2x3x3x2xf32>, %c: f32, %init: tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32> {
  %0 = tensor.empty() : tensor<1x3x3x4xf32>
  %1 = linalg.unpack %x outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [2] into %0 : tensor<1x2x3x3x2xf32> -> tensor<1x3x3x4xf32>
  %2 = tensor.pad %1 low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %c : f32
  } : tensor<1x3x3x4xf32> to tensor<1x5x5x4xf32>
  %3 = tensor.empty() : tensor<3x3xf32>
  %4 = tensor.empty() : tensor<1x2x2x4xf32>
  %5 = linalg.unpack %init outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [2] into %4 : tensor<1x2x2x2x2xf32> -> tensor<1x2x2x4xf32>
  %6 = linalg.pooling_nhwc_sum {strides = dense<2> : tensor<2xi64>} ins(%2, %3 : tensor<1x5x5x4xf32>, tensor<3x3xf32>) outs(%5 : tensor<1x2x2x4xf32>) -> tensor<1x2x2x4xf32>
  %7 = tensor.empty() : tensor<1x2x2x2x2xf32>
  %8 = linalg.pack %6 outer_dims_perm = [0, 3, 1, 2] inner_dims_pos = [3] inner_tiles = [2] into %7 : tensor<1x2x2x4xf32> -> tensor<1x2x2x2x2xf32>
  return %8 : tensor<1x2x2x2x2xf32>
}

func.func @unpack_once(%x: tensor<2x3x2xf32>, %y: tensor<2x3x2xf32>) -> tensor<4x3xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = tensor.empty() : tensor<4x3xf32>
  %3 = linalg.abs ins(%1 : tensor<4x3xf32>) outs(%2 : tensor<4x3xf32>) -> tensor<4x3xf32>
  %4 = tensor.empty() : tensor<4x3xf32>
  %5 = linalg.unpack %y inner_dims_pos = [0] inner_tiles = [2] into %4 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %6 = tensor.empty() : tensor<4x3xf32>
  %7 = linalg.sub ins(%3, %5 : tensor<4x3xf32>, tensor<4x3xf32>) outs(%6 : tensor<4x3xf32>) -> tensor<4x3xf32>
  return %7 : tensor<4x3xf32>
}

func.func @blocked_operands_of_a_reduction(%x: tensor<2x3x2xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = linalg.reduce ins(%1 : tensor<4x3xf32>) outs(%init : tensor<4xf32>) dimensions = [1] (%a: f32, %acc: f32) {
    %larger = arith.maximumf %a, %acc : f32
    %sum = arith.addf %larger, %a : f32
    linalg.yield %sum : f32
  }
  return %2 : tensor<4xf32>
}

func.func @tiles_of_a_broadcast_in_another_order(%x: tensor<3x3xf32>) -> tensor<3x1x3x2xf32> {
  %0 = tensor.empty() : tensor<3x3x2xf32>
  %1 = linalg.broadcast ins(%x : tensor<3x3xf32>) outs(%0 : tensor<3x3x2xf32>) dimensions = [2]
  %2 = tensor.empty() : tensor<3x1x3x2xf32>
  %3 = linalg.pack %1 outer_dims_perm = [1, 2, 0] inner_dims_pos = [2] inner_tiles = [2] into %2 : tensor<3x3x2xf32> -> tensor<3x1x3x2xf32>
  return %3 : tensor<3x1x3x2xf32>
}

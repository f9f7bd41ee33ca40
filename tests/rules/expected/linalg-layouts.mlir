module {
  func.func @bias_and_residual(%arg0: tensor<2x2x3x2xf32>, %arg1: tensor<4xf32>, %arg2: tensor<6x4xf32>) -> tensor<2x2x3x2xf32> {
    %0 = tensor.empty() : tensor<2x2x3x2xf32>
    %pack = linalg.pack %arg2 inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %0 : tensor<6x4xf32> -> tensor<2x2x3x2xf32>
    %expanded = tensor.expand_shape %arg1 [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
    %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%pack, %arg0, %expanded : tensor<2x2x3x2xf32>, tensor<2x2x3x2xf32>, tensor<2x2xf32>) outs(%0 : tensor<2x2x3x2xf32>) {
    ^bb0(%in: f32, %in_0: f32, %in_1: f32, %out: f32):
      %2 = arith.addf %in_0, %in_1 : f32
      %3 = math.absf %2 : f32
      %4 = arith.mulf %in, %3 : f32
      linalg.yield %4 : f32
    } -> tensor<2x2x3x2xf32>
    return %1 : tensor<2x2x3x2xf32>
  }
  func.func @select_by_row(%arg0: tensor<2x3x2xf32>, %arg1: tensor<2x3x2xf32>, %arg2: tensor<3xf32>) -> tensor<2x3x2xf32> {
    %0 = tensor.empty() : tensor<2x3x2xf32>
    %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg2, %arg0, %arg1 : tensor<3xf32>, tensor<2x3x2xf32>, tensor<2x3x2xf32>) outs(%0 : tensor<2x3x2xf32>) {
    ^bb0(%in: f32, %in_0: f32, %in_1: f32, %out: f32):
      %2 = arith.cmpf ogt, %in, %in_0 : f32
      %3 = arith.select %2, %in_0, %in_1 : f32
      linalg.yield %3 : f32
    } -> tensor<2x3x2xf32>
    return %1 : tensor<2x3x2xf32>
  }
  func.func @padding_is_not_computed(%arg0: tensor<2x2x3xf32>, %arg1: f32) -> tensor<2x2x3xf32> {
    %0 = tensor.empty() : tensor<5x2xf32>
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [3] into %0 : tensor<2x2x3xf32> -> tensor<5x2xf32>
    %1 = linalg.exp ins(%unpack : tensor<5x2xf32>) outs(%0 : tensor<5x2xf32>) -> tensor<5x2xf32>
    %2 = tensor.empty() : tensor<2x2x3xf32>
    %pack = linalg.pack %1 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [3] into %2 : tensor<5x2xf32> -> tensor<2x2x3xf32>
    return %pack : tensor<2x2x3xf32>
  }
  func.func @pad_by_whole_tiles(%arg0: tensor<3x2x2xf32>, %arg1: f32) -> tensor<6x3x2xf32> {
    %padded = tensor.pad %arg0 low[1, 1, 0] high[2, 0, 0] {
    ^bb0(%arg2: index, %arg3: index, %arg4: index):
      tensor.yield %arg1 : f32
    } : tensor<3x2x2xf32> to tensor<6x3x2xf32>
    return %padded : tensor<6x3x2xf32>
  }
  func.func @blocked_pool(%arg0: tensor<1x2x3x3x2xf32>, %arg1: f32, %arg2: tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32> {
    %padded = tensor.pad %arg0 low[0, 0, 1, 1, 0] high[0, 0, 1, 1, 0] {
    ^bb0(%arg3: index, %arg4: index, %arg5: index, %arg6: index, %arg7: index):
      tensor.yield %arg1 : f32
    } : tensor<1x2x3x3x2xf32> to tensor<1x2x5x5x2xf32>
    %0 = tensor.empty() : tensor<3x3xf32>
    %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2 * 2 + d4, d3 * 2 + d5, d6)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2, d3, d6)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "parallel"]} ins(%padded, %0 : tensor<1x2x5x5x2xf32>, tensor<3x3xf32>) outs(%arg2 : tensor<1x2x2x2x2xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %2 = arith.addf %out, %in : f32
      linalg.yield %2 : f32
    } -> tensor<1x2x2x2x2xf32>
    return %1 : tensor<1x2x2x2x2xf32>
  }
  func.func @unpack_once(%arg0: tensor<2x3x2xf32>, %arg1: tensor<2x3x2xf32>) -> tensor<4x3xf32> {
    %0 = tensor.empty() : tensor<4x3xf32>
    %1 = tensor.empty() : tensor<2x3x2xf32>
    %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %arg1 : tensor<2x3x2xf32>, tensor<2x3x2xf32>) outs(%1 : tensor<2x3x2xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %3 = math.absf %in : f32
      %4 = arith.subf %3, %in_0 : f32
      linalg.yield %4 : f32
    } -> tensor<2x3x2xf32>
    %unpack = linalg.unpack %2 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
    return %unpack : tensor<4x3xf32>
  }
  func.func @blocked_operands_of_a_reduction(%arg0: tensor<2x3x2xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
    %0 = tensor.empty() : tensor<4x3xf32>
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
    %reduced = linalg.reduce ins(%unpack : tensor<4x3xf32>) outs(%arg1 : tensor<4xf32>) dimensions = [1] 
      (%in: f32, %init: f32) {
        %1 = arith.maximumf %in, %init : f32
        %2 = arith.addf %1, %in : f32
        linalg.yield %2 : f32
      }
    return %reduced : tensor<4xf32>
  }
  func.func @tiles_of_a_broadcast_in_another_order(%arg0: tensor<3x3xf32>) -> tensor<3x1x3x2xf32> {
    %0 = tensor.empty() : tensor<3x1x3x2xf32>
    %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d0)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<3x3xf32>) outs(%0 : tensor<3x1x3x2xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x1x3x2xf32>
    return %1 : tensor<3x1x3x2xf32>
  }
}

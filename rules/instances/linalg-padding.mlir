func.func @padded_matmul(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>, %c: tensor<4x4xf32>) -> tensor<2x2xf32> {
  %zero = arith.constant 0.0 : f32
  %pa = tensor.pad %a low[0, 0] high[2, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<2x3xf32> to tensor<4x4xf32>
  %pb = tensor.pad %b low[0, 0] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<3x2xf32> to tensor<4x4xf32>
  %p = linalg.matmul ins(%pa, %pb : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  %r = tensor.extract_slice %p[0, 0] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

func.func @padded_transposed_batch(%a: tensor<2x3x2xi8>, %b: tensor<2x3x3xi8>, %c: tensor<2x3x4xi32>) -> tensor<2x2x3xi32> {
  %zero = arith.constant 0 : i8
  %pa = tensor.pad %a low[0, 0, 0] high[0, 1, 1] {
  ^bb0(%n: index, %i: index, %j: index):
    tensor.yield %zero : i8
  } : tensor<2x3x2xi8> to tensor<2x4x3xi8>
  %pb = tensor.pad %b low[0, 0, 0] high[0, 1, 1] {
  ^bb0(%n: index, %i: index, %j: index):
    tensor.yield %zero : i8
  } : tensor<2x3x3xi8> to tensor<2x4x4xi8>
  %p = linalg.contract
    indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
    ins(%pa, %pb : tensor<2x4x3xi8>, tensor<2x4x4xi8>) outs(%c : tensor<2x3x4xi32>) -> tensor<2x3x4xi32>
  %r = tensor.extract_slice %p[0, 0, 0] [2, 2, 3] [1, 1, 1] : tensor<2x3x4xi32> to tensor<2x2x3xi32>
  return %r : tensor<2x2x3xi32>
}

func.func @two_padded_sums(%a: tensor<2x3x2xf32>, %b: tensor<3x2xf32>, %c: tensor<2xf32>) -> tensor<2xf32> {
  %zero = arith.constant 0.0 : f32
  %pa = tensor.pad %a low[0, 0, 0] high[0, 0, 2] {
  ^bb0(%n: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<2x3x2xf32> to tensor<2x3x4xf32>
  %pb = tensor.pad %b low[0, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<3x2xf32> to tensor<3x4xf32>
  %p = linalg.contract
    indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>]
    ins(%pa, %pb : tensor<2x3x4xf32>, tensor<3x4xf32>) outs(%c : tensor<2xf32>) -> tensor<2xf32>
  return %p : tensor<2xf32>
}

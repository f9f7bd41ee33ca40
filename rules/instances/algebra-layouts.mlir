func.func @transpose_of_a_pad(%x: tensor<1x2x3xi32>, %fill: i32) -> tensor<4x2x5xi32> {
  %padded = tensor.pad %x low[1, 0, 2] high[0, 2, 0] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %fill : i32
  } : tensor<1x2x3xi32> to tensor<2x4x5xi32>
  %empty = tensor.empty() : tensor<4x2x5xi32>
  %r = linalg.transpose ins(%padded : tensor<2x4x5xi32>) outs(%empty : tensor<4x2x5xi32>) permutation = [1, 0, 2]
  return %r : tensor<4x2x5xi32>
}

// MLIR takes strided<[1]> for the identity layout, and wants none on its expansion.
func.func @main(%x: tensor<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %s = tensor.extract_slice %x[0] [4] [1] : tensor<?xf32> to tensor<4xf32>
  %e = tensor.expand_shape %s [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  %r = tensor.extract %e[%c0, %c0] : tensor<2x2xf32>
  return %r : f32
}

// The place of the assembled tensor must not be derived from itself.
func.func @main(%arg0: tensor<1x6xf64>, %arg1: tensor<f64>) -> tensor<f64> {
  %0 = tensor.empty() : tensor<1x6xf64>
  %inserted_slice = tensor.insert_slice %arg0 into %0[0, 0] [1, 6] [2, 1] : tensor<1x6xf64> into tensor<1x6xf64>
  %inserted_slice_0 = tensor.insert_slice %inserted_slice into %inserted_slice[0, 0] [1, 6] [2, 1] : tensor<1x6xf64> into tensor<1x6xf64>
  %reduced = linalg.reduce { arith.maximumf } ins(%inserted_slice_0 : tensor<1x6xf64>) outs(%arg1 : tensor<f64>) dimensions = [0, 1]
  return %reduced : tensor<f64>
}

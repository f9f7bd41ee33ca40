module {
  func.func @main(%arg0: tensor<f64>, %arg1: tensor<?x4xf64>) -> tensor<1x2xf64> {
    %c0 = arith.constant 0 : index
    %extracted_slice = tensor.extract_slice %arg1[%c0, 2] [1, 2] [1, 0] : tensor<?x4xf64> to tensor<1x2xf64>
    %c0_0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %inserted_slice = tensor.insert_slice %arg0 into %extracted_slice[%c0_0, %c1] [1, 1] [2, 2] : tensor<f64> into tensor<1x2xf64>
    return %inserted_slice : tensor<1x2xf64>
  }
}

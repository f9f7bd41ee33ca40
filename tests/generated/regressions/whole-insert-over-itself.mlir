// An insertion that equals an earlier one must not be rebuilt over it for ever.
module {
  func.func @main(%arg0: tensor<2x1xf16>, %arg1: tensor<2x1xf16>, %arg2: tensor<1x1xf16>) -> tensor<2x1xf16> {
    %inserted_slice = tensor.insert_slice %arg1 into %arg0[0, 0] [2, 1] [1, 1] : tensor<2x1xf16> into tensor<2x1xf16>
    %inserted_slice_0 = tensor.insert_slice %arg2 into %inserted_slice[0, 0] [1, 1] [2, 1] : tensor<1x1xf16> into tensor<2x1xf16>
    %inserted_slice_1 = tensor.insert_slice %inserted_slice into %inserted_slice_0[0, 0] [2, 1] [1, 1] : tensor<2x1xf16> into tensor<2x1xf16>
    return %inserted_slice_1 : tensor<2x1xf16>
  }
}

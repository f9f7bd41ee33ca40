func.func @main(%v1: tensor<4x4x4xbf16>, %v2: tensor<3x4x4xbf16>) -> (bf16, tensor<3x4x4xbf16>) {
  %v3 = tensor.insert_slice %v2 into %v1[1, 0, 0] [3, 4, 4] [0, 1, 1] : tensor<3x4x4xbf16> into tensor<4x4x4xbf16>
  %v4 = arith.subf %v3, %v1 : tensor<4x4x4xbf16>
  %v5 = tensor.extract_slice %v4[1, 0, 0] [3, 4, 4] [0, 1, 1] : tensor<4x4x4xbf16> to tensor<3x4x4xbf16>
  %v6 = arith.maxnumf %v5, %v5 : tensor<3x4x4xbf16>
  %v7 = tensor.concat dim(2) %v5, %v6 : (tensor<3x4x4xbf16>, tensor<3x4x4xbf16>) -> tensor<3x4x8xbf16>
  %v8 = arith.constant 4 : index
  %v9 = arith.constant 3 : index
  %v10 = arith.remui %v8, %v9 : index
  %v11 = arith.constant 0 : index
  %v12 = arith.constant 1 : index
  %v13 = tensor.extract %v7[%v10, %v11, %v12] : tensor<3x4x8xbf16>
  return %v13, %v5 : bf16, tensor<3x4x4xbf16>
}

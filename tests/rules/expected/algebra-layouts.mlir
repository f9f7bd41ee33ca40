module {
  func.func @transpose_of_a_pad(%arg0: tensor<1x2x3xi32>, %arg1: i32) -> tensor<4x2x5xi32> {
    %padded = tensor.pad %arg0 low[1, 0, 2] high[0, 2, 0] {
    ^bb0(%arg2: index, %arg3: index, %arg4: index):
      tensor.yield %arg1 : i32
    } : tensor<1x2x3xi32> to tensor<2x4x5xi32>
    %0 = tensor.empty() : tensor<4x2x5xi32>
    %transposed = linalg.transpose ins(%padded : tensor<2x4x5xi32>) outs(%0 : tensor<4x2x5xi32>) permutation = [1, 0, 2] 
    return %transposed : tensor<4x2x5xi32>
  }
}

// A recurrent layer reads one weight transposed in each step. Storing the transpose pays only if the steps share it.
func.func @main(%h0: tensor<2x512xf32>, %w: tensor<512x512xf32>) -> (tensor<2x512xf32>) {
  %zero = arith.constant 0.0 : f32
  %empty_512x512 = tensor.empty() : tensor<512x512xf32>
  %wt = linalg.transpose ins(%w : tensor<512x512xf32>) outs(%empty_512x512 : tensor<512x512xf32>) permutation = [1, 0]
  %empty_2x512 = tensor.empty() : tensor<2x512xf32>
  %zeros_2x512 = linalg.fill ins(%zero : f32) outs(%empty_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %m1 = linalg.matmul ins(%h0, %wt : tensor<2x512xf32>, tensor<512x512xf32>) outs(%zeros_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %h1 = linalg.abs ins(%m1 : tensor<2x512xf32>) outs(%empty_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %m2 = linalg.matmul ins(%h1, %wt : tensor<2x512xf32>, tensor<512x512xf32>) outs(%zeros_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %h2 = linalg.abs ins(%m2 : tensor<2x512xf32>) outs(%empty_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %m3 = linalg.matmul ins(%h2, %wt : tensor<2x512xf32>, tensor<512x512xf32>) outs(%zeros_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %h3 = linalg.abs ins(%m3 : tensor<2x512xf32>) outs(%empty_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %m4 = linalg.matmul ins(%h3, %wt : tensor<2x512xf32>, tensor<512x512xf32>) outs(%zeros_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %h4 = linalg.abs ins(%m4 : tensor<2x512xf32>) outs(%empty_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %m5 = linalg.matmul ins(%h4, %wt : tensor<2x512xf32>, tensor<512x512xf32>) outs(%zeros_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %h5 = linalg.abs ins(%m5 : tensor<2x512xf32>) outs(%empty_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %m6 = linalg.matmul ins(%h5, %wt : tensor<2x512xf32>, tensor<512x512xf32>) outs(%zeros_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %h6 = linalg.abs ins(%m6 : tensor<2x512xf32>) outs(%empty_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %m7 = linalg.matmul ins(%h6, %wt : tensor<2x512xf32>, tensor<512x512xf32>) outs(%zeros_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %h7 = linalg.abs ins(%m7 : tensor<2x512xf32>) outs(%empty_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %m8 = linalg.matmul ins(%h7, %wt : tensor<2x512xf32>, tensor<512x512xf32>) outs(%zeros_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  %h8 = linalg.abs ins(%m8 : tensor<2x512xf32>) outs(%empty_2x512 : tensor<2x512xf32>) -> tensor<2x512xf32>
  return %h8 : tensor<2x512xf32>
}

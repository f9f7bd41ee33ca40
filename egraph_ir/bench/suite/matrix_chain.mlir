// A chain of integer products, for which the three costs choose different associations and loop orders.
func.func @main(%a: tensor<512x32xi32>, %b: tensor<32x768xi32>, %c: tensor<768x768xi32>, %d: tensor<768x48xi32>, %e: tensor<48x256xi32>) -> (tensor<512x256xi32>) {
  %zero = arith.constant 0 : i32
  %empty_512x768 = tensor.empty() : tensor<512x768xi32>
  %zeros_512x768 = linalg.fill ins(%zero : i32) outs(%empty_512x768 : tensor<512x768xi32>) -> tensor<512x768xi32>
  %ab = linalg.matmul ins(%a, %b : tensor<512x32xi32>, tensor<32x768xi32>) outs(%zeros_512x768 : tensor<512x768xi32>) -> tensor<512x768xi32>
  %abc = linalg.matmul ins(%ab, %c : tensor<512x768xi32>, tensor<768x768xi32>) outs(%zeros_512x768 : tensor<512x768xi32>) -> tensor<512x768xi32>
  %empty_512x48 = tensor.empty() : tensor<512x48xi32>
  %zeros_512x48 = linalg.fill ins(%zero : i32) outs(%empty_512x48 : tensor<512x48xi32>) -> tensor<512x48xi32>
  %abcd = linalg.matmul ins(%abc, %d : tensor<512x768xi32>, tensor<768x48xi32>) outs(%zeros_512x48 : tensor<512x48xi32>) -> tensor<512x48xi32>
  %empty_512x256 = tensor.empty() : tensor<512x256xi32>
  %zeros_512x256 = linalg.fill ins(%zero : i32) outs(%empty_512x256 : tensor<512x256xi32>) -> tensor<512x256xi32>
  %abcde = linalg.matmul ins(%abcd, %e : tensor<512x48xi32>, tensor<48x256xi32>) outs(%zeros_512x256 : tensor<512x256xi32>) -> tensor<512x256xi32>
  return %abcde : tensor<512x256xi32>
}

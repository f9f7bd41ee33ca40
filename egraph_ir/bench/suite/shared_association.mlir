// Four heads compute (q w) keys. Taking w keys first costs one head more than it saves, and pays if all share it.
func.func @main(%q0: tensor<96x512xi32>, %q1: tensor<96x512xi32>, %q2: tensor<96x512xi32>, %q3: tensor<96x512xi32>, %w: tensor<512x512xi32>, %keys: tensor<512x128xi32>) -> (tensor<96x128xi32>, tensor<96x128xi32>, tensor<96x128xi32>, tensor<96x128xi32>) {
  %zero = arith.constant 0 : i32
  %empty_96x512 = tensor.empty() : tensor<96x512xi32>
  %zeros_96x512 = linalg.fill ins(%zero : i32) outs(%empty_96x512 : tensor<96x512xi32>) -> tensor<96x512xi32>
  %p0 = linalg.matmul ins(%q0, %w : tensor<96x512xi32>, tensor<512x512xi32>) outs(%zeros_96x512 : tensor<96x512xi32>) -> tensor<96x512xi32>
  %empty_96x128 = tensor.empty() : tensor<96x128xi32>
  %zeros_96x128 = linalg.fill ins(%zero : i32) outs(%empty_96x128 : tensor<96x128xi32>) -> tensor<96x128xi32>
  %scores0 = linalg.matmul ins(%p0, %keys : tensor<96x512xi32>, tensor<512x128xi32>) outs(%zeros_96x128 : tensor<96x128xi32>) -> tensor<96x128xi32>
  %p1 = linalg.matmul ins(%q1, %w : tensor<96x512xi32>, tensor<512x512xi32>) outs(%zeros_96x512 : tensor<96x512xi32>) -> tensor<96x512xi32>
  %scores1 = linalg.matmul ins(%p1, %keys : tensor<96x512xi32>, tensor<512x128xi32>) outs(%zeros_96x128 : tensor<96x128xi32>) -> tensor<96x128xi32>
  %p2 = linalg.matmul ins(%q2, %w : tensor<96x512xi32>, tensor<512x512xi32>) outs(%zeros_96x512 : tensor<96x512xi32>) -> tensor<96x512xi32>
  %scores2 = linalg.matmul ins(%p2, %keys : tensor<96x512xi32>, tensor<512x128xi32>) outs(%zeros_96x128 : tensor<96x128xi32>) -> tensor<96x128xi32>
  %p3 = linalg.matmul ins(%q3, %w : tensor<96x512xi32>, tensor<512x512xi32>) outs(%zeros_96x512 : tensor<96x512xi32>) -> tensor<96x512xi32>
  %scores3 = linalg.matmul ins(%p3, %keys : tensor<96x512xi32>, tensor<512x128xi32>) outs(%zeros_96x128 : tensor<96x128xi32>) -> tensor<96x128xi32>
  return %scores0, %scores1, %scores2, %scores3 : tensor<96x128xi32>, tensor<96x128xi32>, tensor<96x128xi32>, tensor<96x128xi32>
}

// ((a b) c) d takes 182,400 multiplications, and a (b (c d)) takes 4,200.
func.func @chain(%a: tensor<60x20xi64>, %b: tensor<20x50xi64>, %c: tensor<50x40xi64>, %d: tensor<40x1xi64>) -> tensor<60x1xi64> {
  %zero = arith.constant 0 : i64
  %ab_empty = tensor.empty() : tensor<60x50xi64>
  %ab_zeros = linalg.fill ins(%zero : i64) outs(%ab_empty : tensor<60x50xi64>) -> tensor<60x50xi64>
  %ab = linalg.matmul ins(%a, %b : tensor<60x20xi64>, tensor<20x50xi64>) outs(%ab_zeros : tensor<60x50xi64>) -> tensor<60x50xi64>
  %abc_empty = tensor.empty() : tensor<60x40xi64>
  %abc_zeros = linalg.fill ins(%zero : i64) outs(%abc_empty : tensor<60x40xi64>) -> tensor<60x40xi64>
  %abc = linalg.matmul ins(%ab, %c : tensor<60x50xi64>, tensor<50x40xi64>) outs(%abc_zeros : tensor<60x40xi64>) -> tensor<60x40xi64>
  %abcd_empty = tensor.empty() : tensor<60x1xi64>
  %abcd_zeros = linalg.fill ins(%zero : i64) outs(%abcd_empty : tensor<60x1xi64>) -> tensor<60x1xi64>
  %abcd = linalg.matmul ins(%abc, %d : tensor<60x40xi64>, tensor<40x1xi64>) outs(%abcd_zeros : tensor<60x1xi64>) -> tensor<60x1xi64>
  return %abcd : tensor<60x1xi64>
}

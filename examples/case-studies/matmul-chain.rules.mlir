// (x y) z = x (y z), for integer matrices of any sizes.
func.func @associate_before(%x: tensor<?x?xi64>, %y: tensor<?x?xi64>, %z: tensor<?x?xi64>) -> tensor<?x?xi64> {
  %zero = arith.constant 0 : i64
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : tensor<?x?xi64>
  %k = tensor.dim %y, %c1 : tensor<?x?xi64>
  %n = tensor.dim %z, %c1 : tensor<?x?xi64>
  %xy_empty = tensor.empty(%m, %k) : tensor<?x?xi64>
  %xy_zeros = linalg.fill ins(%zero : i64) outs(%xy_empty : tensor<?x?xi64>) -> tensor<?x?xi64>
  %xy = linalg.matmul ins(%x, %y : tensor<?x?xi64>, tensor<?x?xi64>) outs(%xy_zeros : tensor<?x?xi64>) -> tensor<?x?xi64>
  %r_empty = tensor.empty(%m, %n) : tensor<?x?xi64>
  %r_zeros = linalg.fill ins(%zero : i64) outs(%r_empty : tensor<?x?xi64>) -> tensor<?x?xi64>
  %r = linalg.matmul ins(%xy, %z : tensor<?x?xi64>, tensor<?x?xi64>) outs(%r_zeros : tensor<?x?xi64>) -> tensor<?x?xi64>
  return %r : tensor<?x?xi64>
}
func.func @associate_after(%x: tensor<?x?xi64>, %y: tensor<?x?xi64>, %z: tensor<?x?xi64>) -> tensor<?x?xi64> {
  %zero = arith.constant 0 : i64
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : tensor<?x?xi64>
  %j = tensor.dim %y, %c0 : tensor<?x?xi64>
  %n = tensor.dim %z, %c1 : tensor<?x?xi64>
  %yz_empty = tensor.empty(%j, %n) : tensor<?x?xi64>
  %yz_zeros = linalg.fill ins(%zero : i64) outs(%yz_empty : tensor<?x?xi64>) -> tensor<?x?xi64>
  %yz = linalg.matmul ins(%y, %z : tensor<?x?xi64>, tensor<?x?xi64>) outs(%yz_zeros : tensor<?x?xi64>) -> tensor<?x?xi64>
  %r_empty = tensor.empty(%m, %n) : tensor<?x?xi64>
  %r_zeros = linalg.fill ins(%zero : i64) outs(%r_empty : tensor<?x?xi64>) -> tensor<?x?xi64>
  %r = linalg.matmul ins(%x, %yz : tensor<?x?xi64>, tensor<?x?xi64>) outs(%r_zeros : tensor<?x?xi64>) -> tensor<?x?xi64>
  return %r : tensor<?x?xi64>
}

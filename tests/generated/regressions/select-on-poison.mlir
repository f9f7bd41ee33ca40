// The condition is poison for most %n, which must not become a branch on it.
func.func @main(%x: tensor<3xi32>, %y: tensor<3xi32>, %n: i8) -> tensor<3xi32> {
  %c1 = arith.constant 1 : i8
  %shifted = arith.shli %c1, %n : i8
  %small = arith.cmpi ult, %shifted, %n : i8
  %r = arith.select %small, %x, %y : tensor<3xi32>
  return %r : tensor<3xi32>
}

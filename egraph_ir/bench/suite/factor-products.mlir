// Three products share a factor. No pattern of the canonicalizer looks at both operands of a sum.
func.func @main(%scale: i32, %a: i32, %b: i32, %c: i32) -> i32 {
  %0 = arith.muli %scale, %a : i32
  %1 = arith.muli %b, %scale : i32
  %2 = arith.muli %scale, %c : i32
  %3 = arith.addi %0, %1 : i32
  %4 = arith.subi %3, %2 : i32
  return %4 : i32
}

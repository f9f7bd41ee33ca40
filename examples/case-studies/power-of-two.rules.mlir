// x / c = x >> log2(c), where c is a power of two: at any width, for scalars and tensors alike.
func.func @shift_before(%x: i32, %c: i32) -> i32 attributes {egraph_ir.generic} {
  %r = arith.divui %x, %c : i32
  return %r : i32
}
func.func @shift_when(%x: i32, %c: i32) -> i1 {
  %one = arith.constant 1 : i32
  %bits = math.ctpop %c : i32
  %r = arith.cmpi eq, %bits, %one : i32
  return %r : i1
}
func.func @shift_after(%x: i32, %c: i32) -> i32 {
  %n = math.cttz %c : i32
  %r = arith.shrui %x, %n : i32
  return %r : i32
}

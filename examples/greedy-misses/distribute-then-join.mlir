// ((x * 4 + 1) * 3) + 2. Multiplying out the middle saves nothing, but then the constants meet.
func.func @main(%x: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %0 = arith.muli %x, %c4 : i32
  %1 = arith.addi %0, %c1 : i32
  %2 = arith.muli %1, %c3 : i32
  %3 = arith.addi %2, %c2 : i32
  return %3 : i32
}

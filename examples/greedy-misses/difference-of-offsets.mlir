// The distance between two rows. Factoring leaves (row + 1) - row, which is 1.
func.func @main(%base: i64, %row: i64, %stride: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  %next = arith.addi %row, %c1 : i64
  %0 = arith.muli %row, %stride : i64
  %1 = arith.muli %next, %stride : i64
  %here = arith.addi %base, %0 : i64
  %there = arith.addi %base, %1 : i64
  %distance = arith.subi %there, %here : i64
  return %distance : i64
}

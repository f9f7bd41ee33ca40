// Here the opposite of factoring pays, because both products are needed anyway.
func.func @main(%row: i64, %height: i64, %stride: i64) -> (i64, i64, i64) {
  %start = arith.muli %row, %stride : i64
  %length = arith.muli %height, %stride : i64
  %last = arith.addi %row, %height : i64
  %end = arith.muli %last, %stride : i64
  return %start, %length, %end : i64, i64, i64
}

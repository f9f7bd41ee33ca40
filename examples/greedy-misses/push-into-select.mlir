// Moving the sum and the compare into both arms of the select doubles them, and then every arm folds.
func.func @main(%wide: i1) -> i1 {
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %c12 = arith.constant 12 : i32
  %payload = arith.select %wide, %c8, %c4 : i32
  %total = arith.addi %payload, %c4 : i32
  %is_long = arith.cmpi eq, %total, %c12 : i32
  return %is_long : i1
}

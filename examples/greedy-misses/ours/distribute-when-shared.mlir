module {
  func.func @main(%arg0: i64, %arg1: i64, %arg2: i64) -> (i64, i64, i64) {
    %0 = arith.muli %arg0, %arg2 : i64
    %1 = arith.muli %arg1, %arg2 : i64
    %2 = arith.addi %0, %1 : i64
    return %0, %1, %2 : i64, i64, i64
  }
}

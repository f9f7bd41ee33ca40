module {
  func.func @main(%arg0: i64, %arg1: i64, %arg2: i64) -> (i64, i64, i64) {
    %0 = arith.muli %arg0, %arg2 : i64
    %1 = arith.muli %arg1, %arg2 : i64
    %2 = arith.addi %arg0, %arg1 : i64
    %3 = arith.muli %2, %arg2 : i64
    return %0, %1, %3 : i64, i64, i64
  }
}


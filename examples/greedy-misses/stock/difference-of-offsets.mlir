module {
  func.func @main(%arg0: i64, %arg1: i64, %arg2: i64) -> i64 {
    %c1_i64 = arith.constant 1 : i64
    %0 = arith.addi %arg1, %c1_i64 : i64
    %1 = arith.muli %arg1, %arg2 : i64
    %2 = arith.muli %0, %arg2 : i64
    %3 = arith.addi %arg0, %1 : i64
    %4 = arith.addi %arg0, %2 : i64
    %5 = arith.subi %4, %3 : i64
    return %5 : i64
  }
}


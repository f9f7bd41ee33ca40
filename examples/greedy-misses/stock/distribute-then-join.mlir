module {
  func.func @main(%arg0: i32) -> i32 {
    %c1_i32 = arith.constant 1 : i32
    %c2_i32 = arith.constant 2 : i32
    %c3_i32 = arith.constant 3 : i32
    %c4_i32 = arith.constant 4 : i32
    %0 = arith.muli %arg0, %c4_i32 : i32
    %1 = arith.addi %0, %c1_i32 : i32
    %2 = arith.muli %1, %c3_i32 : i32
    %3 = arith.addi %2, %c2_i32 : i32
    return %3 : i32
  }
}


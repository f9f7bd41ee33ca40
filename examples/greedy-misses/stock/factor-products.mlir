module {
  func.func @main(%arg0: i32, %arg1: i32, %arg2: i32, %arg3: i32) -> i32 {
    %0 = arith.muli %arg0, %arg1 : i32
    %1 = arith.muli %arg2, %arg0 : i32
    %2 = arith.muli %arg0, %arg3 : i32
    %3 = arith.addi %0, %1 : i32
    %4 = arith.subi %3, %2 : i32
    return %4 : i32
  }
}


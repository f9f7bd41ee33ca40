module {
  func.func @main(%arg0: i32, %arg1: i32, %arg2: i32, %arg3: i32) -> i32 {
    %0 = arith.addi %arg1, %arg2 : i32
    %1 = arith.subi %0, %arg3 : i32
    %2 = arith.muli %arg0, %1 : i32
    return %2 : i32
  }
}

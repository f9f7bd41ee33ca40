module {
  func.func @main(%arg0: i1) -> i1 {
    %c4_i32 = arith.constant 4 : i32
    %c8_i32 = arith.constant 8 : i32
    %c12_i32 = arith.constant 12 : i32
    %0 = arith.select %arg0, %c8_i32, %c4_i32 : i32
    %1 = arith.addi %0, %c4_i32 : i32
    %2 = arith.cmpi eq, %1, %c12_i32 : i32
    return %2 : i1
  }
}


module {
  func.func @same_operands(%arg0: i8, %arg1: i8) -> i8 {
    %0 = arith.xori %arg0, %arg1 : i8
    return %0 : i8
  }
  func.func @the_wrong_way_round(%arg0: i8, %arg1: i8) -> i8 {
    %0 = arith.ori %arg0, %arg1 : i8
    %1 = arith.andi %arg0, %arg1 : i8
    %2 = arith.subi %1, %0 : i8
    return %2 : i8
  }
  func.func @or_of_xor(%arg0: i8, %arg1: i8) -> i8 {
    %0 = arith.ori %arg0, %arg1 : i8
    return %0 : i8
  }
  func.func @negated_difference(%arg0: i8, %arg1: i8) -> i8 {
    %0 = arith.subi %arg1, %arg0 : i8
    return %0 : i8
  }
  func.func @telescope(%arg0: i8, %arg1: i8, %arg2: i8) -> i8 {
    %0 = arith.subi %arg0, %arg1 : i8
    return %0 : i8
  }
}

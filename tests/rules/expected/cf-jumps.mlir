module {
  func.func @constant_jumps(%arg0: i32, %arg1: i32) -> i32 {
    %0 = arith.muli %arg1, %arg1 : i32
    return %0 : i32
  }
  func.func @forwarding_to_one_block(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
    %0 = arith.select %arg0, %arg1, %arg2 : i32
    %1 = arith.muli %0, %arg2 : i32
    return %1 : i32
  }
  func.func @negated_and_returning(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
    cf.cond_br %arg0, ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    %0 = arith.subi %arg1, %arg2 : i32
    return %0 : i32
  ^bb2:  // pred: ^bb0
    %1 = arith.muli %arg1, %arg2 : i32
    return %1 : i32
  }
  func.func @identical_blocks(%arg0: i1, %arg1: i1) -> i1 {
    cf.assert %arg1, "fails"
    return %arg1 : i1
  }
  func.func @argument_that_only_goes_round(%arg0: index, %arg1: index) -> index {
    %c2 = arith.constant 2 : index
    cf.br ^bb1(%arg1 : index)
  ^bb1(%0: index):  // 2 preds: ^bb0, ^bb2
    %1 = arith.cmpi slt, %0, %arg0 : index
    cf.cond_br %1, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    %2 = arith.addi %0, %c2 : index
    cf.br ^bb1(%2 : index)
  ^bb3:  // pred: ^bb1
    return %0 : index
  }
  func.func @switch_after_switch(%arg0: i8, %arg1: i32, %arg2: i32) -> i32 {
    cf.switch %arg0 : i8, [
      default: ^bb1,
      1: ^bb2,
      2: ^bb3(%arg2 : i32)
    ]
  ^bb1:  // pred: ^bb0
    %0 = arith.subi %arg1, %arg2 : i32
    cf.switch %arg0 : i8, [
      default: ^bb3(%0 : i32),
      4: ^bb3(%arg1 : i32)
    ]
  ^bb2:  // pred: ^bb0
    %1 = arith.muli %arg1, %arg2 : i32
    return %1 : i32
  ^bb3(%2: i32):  // 3 preds: ^bb0, ^bb1, ^bb1
    return %2 : i32
  }
  func.func @switch_after_two_cases_stays(%arg0: i8, %arg1: i32, %arg2: i32) -> i32 {
    cf.switch %arg0 : i8, [
      default: ^bb2(%arg2 : i32),
      1: ^bb1,
      2: ^bb1
    ]
  ^bb1:  // 2 preds: ^bb0, ^bb0
    %0 = arith.muli %arg1, %arg2 : i32
    cf.switch %arg0 : i8, [
      default: ^bb2(%arg1 : i32),
      1: ^bb2(%0 : i32)
    ]
  ^bb2(%1: i32):  // 3 preds: ^bb0, ^bb1, ^bb1
    return %1 : i32
  }
  func.func @region_of_several_blocks(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
    cf.cond_br %arg0, ^bb1, ^bb2(%arg2 : i32)
  ^bb1:  // pred: ^bb0
    %0 = arith.muli %arg1, %arg2 : i32
    cf.br ^bb2(%0 : i32)
  ^bb2(%1: i32):  // 2 preds: ^bb0, ^bb1
    %2 = arith.subi %1, %arg1 : i32
    return %2 : i32
  }
  func.func @switch_with_no_case(%arg0: i8, %arg1: i32) -> i32 {
    return %arg1 : i32
  }
  func.func @a_square_has_the_parity_of_its_root(%arg0: i32) -> i32 {
    %0 = arith.muli %arg0, %arg0 : i32
    return %0 : i32
  }
}

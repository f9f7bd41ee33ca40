func.func @same_operands(%x: i8, %y: i8) -> i8 {
  %either = arith.ori %x, %y : i8
  %both = arith.andi %y, %x : i8
  %one = arith.subi %either, %both : i8
  return %one : i8
}

func.func @the_wrong_way_round(%x: i8, %y: i8) -> i8 {
  %either = arith.ori %x, %y : i8
  %both = arith.andi %x, %y : i8
  %r = arith.subi %both, %either : i8
  return %r : i8
}

func.func @or_of_xor(%x: i8, %y: i8) -> i8 {
  %one = arith.xori %x, %y : i8
  %r = arith.ori %y, %one : i8
  return %r : i8
}

func.func @negated_difference(%x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %difference = arith.subi %x, %y overflow<nsw> : i8
  %r = arith.subi %zero, %difference : i8
  return %r : i8
}

func.func @telescope(%x: i8, %y: i8, %z: i8) -> i8 {
  %first = arith.subi %x, %z : i8
  %second = arith.subi %z, %y : i8
  %r = arith.addi %second, %first : i8
  return %r : i8
}

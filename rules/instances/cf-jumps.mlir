func.func @constant_jumps(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  %flag = arith.constant -1 : i8
  cf.cond_br %false, ^end(%x : i32), ^next(%y : i32)
^next(%a: i32):
  cf.switch %flag : i8, [default: ^end(%x : i32), 1: ^end(%a : i32), 255: ^square]
^square:
  %s = arith.muli %a, %a : i32
  cf.br ^end(%s : i32)
^end(%r: i32):
  return %r : i32
}

func.func @forwarding_to_one_block(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left(%x : i32), ^right
^left(%a: i32):
  cf.br ^end(%a, %y : i32, i32)
^right:
  cf.br ^end(%y, %y : i32, i32)
^end(%p: i32, %q: i32):
  %r = arith.muli %p, %q : i32
  return %r : i32
}

func.func @negated_and_returning(%c: i1, %x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  cf.cond_br %not, ^left, ^right
^left:
  %a = arith.muli %x, %y : i32
  cf.br ^end(%a : i32)
^right:
  %b = arith.subi %x, %y : i32
  cf.br ^end(%b : i32)
^end(%r: i32):
  return %r : i32
}

func.func @identical_blocks(%c: i1, %d: i1) -> i1 {
  cf.cond_br %c, ^left, ^right
^left:
  cf.assert %d, "fails"
  return %d : i1
^right:
  cf.assert %d, "fails"
  return %d : i1
}

func.func @argument_that_only_goes_round(%n: index, %x: index) -> index {
  cf.br ^head(%x, %n : index, index)
^head(%i: index, %limit: index):
  %more = arith.cmpi slt, %i, %limit : index
  cf.cond_br %more, ^body, ^end
^body:
  %c2 = arith.constant 2 : index
  %next = arith.addi %i, %c2 : index
  cf.br ^head(%next, %limit : index, index)
^end:
  return %i : index
}

func.func @switch_after_switch(%flag: i8, %x: i32, %y: i32) -> i32 {
  cf.switch %flag : i8, [default: ^other, 1: ^one, 2: ^end(%y : i32)]
^one:
  %a = arith.muli %x, %y : i32
  cf.switch %flag : i8, [default: ^end(%x : i32), 1: ^end(%a : i32)]
^other:
  %b = arith.subi %x, %y : i32
  cf.switch %flag : i8, [default: ^end(%b : i32), 2: ^end(%x : i32), 3: ^end(%b : i32), 4: ^end(%x : i32)]
^end(%r: i32):
  return %r : i32
}

func.func @switch_after_two_cases_stays(%flag: i8, %x: i32, %y: i32) -> i32 {
  cf.switch %flag : i8, [default: ^end(%y : i32), 1: ^both, 2: ^both]
^both:
  %a = arith.muli %x, %y : i32
  cf.switch %flag : i8, [default: ^end(%x : i32), 1: ^end(%a : i32)]
^end(%r: i32):
  return %r : i32
}

func.func @region_of_several_blocks(%c: i1, %x: i32, %y: i32) -> i32 {
  %r = scf.execute_region -> i32 {
    cf.cond_br %c, ^left, ^right
  ^left:
    %a = arith.muli %x, %y : i32
    scf.yield %a : i32
  ^right:
    scf.yield %y : i32
  }
  %s = arith.subi %r, %x : i32
  return %s : i32
}

func.func @switch_with_no_case(%flag: i8, %x: i32) -> i32 {
  cf.switch %flag : i8, [default: ^end(%x : i32)]
^end(%r: i32):
  return %r : i32
}

func.func @a_square_has_the_parity_of_its_root(%x: i32) -> i32 {
  %square = arith.muli %x, %x : i32
  %difference = arith.subi %square, %x : i32
  %odd = arith.trunci %difference : i32 to i1
  cf.cond_br %odd, ^never, ^end
^never:
  ub.unreachable
^end:
  return %square : i32
}

func.func @constant_conditions(%x: i32) -> (i32, i32) {
  %true = arith.constant true
  %false = arith.constant false
  %c2 = arith.constant 2 : index
  cf.assert %true, "holds"
  %a = scf.if %true -> i1 { scf.yield %false : i1 } else { scf.yield %true : i1 }
  %b = scf.if %a -> i1 { scf.yield %true : i1 } else { scf.yield %false : i1 }
  %w = scf.while (%p = %x) : (i32) -> i32 {
    %q = arith.muli %p, %p : i32
    scf.condition(%b) %q : i32
  } do {
  ^bb0(%p: i32):
    scf.yield %p : i32
  }
  %s = scf.index_switch %c2 -> i32
  case 1 { scf.yield %x : i32 }
  case 2 { scf.yield %w : i32 }
  default { scf.yield %x : i32 }
  %e = scf.execute_region -> i32 {
    %q = arith.addi %s, %x : i32
    scf.yield %q : i32
  }
  return %s, %e : i32, i32
}

func.func @negated_to_select(%c: i1, %x: f32, %y: f32) -> f32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r = scf.if %not -> f32 { scf.yield %x : f32 } else { scf.yield %y : f32 }
  return %r : f32
}

func.func @guarded_division_stays(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c = arith.cmpi ne, %y, %c0 : i32
  %r = scf.if %c -> i32 {
    %q = arith.divui %x, %y : i32
    scf.yield %q : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

func.func @adjacent(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  %true = arith.constant true
  %a = scf.if %c -> i32 {
    %p = arith.muli %x, %y : i32
    scf.yield %p : i32
  } else {
    scf.yield %y : i32
  }
  %not = arith.xori %c, %true : i1
  %b = scf.if %not -> i32 {
    %p = arith.subi %x, %a : i32
    scf.yield %p : i32
  } else {
    %p = arith.andi %a, %x : i32
    scf.yield %p : i32
  }
  return %a, %b : i32, i32
}

func.func @nested(%c: i1, %d: i1, %e: i1, %f: i1) -> i1 {
  scf.if %c {
    scf.if %d {
      scf.if %e {
        cf.assert %f, "fails"
      }
    }
  } else {
  }
  return %f : i1
}

func.func @nested_on_possible_poison_stays(%c: i1, %x: i8, %f: i1) -> i1 {
  %sum = arith.muli %x, %x overflow<nsw> : i8
  %d = arith.cmpi eq, %sum, %x : i8
  scf.if %c {
    scf.if %d {
      cf.assert %f, "fails"
    }
  }
  return %f : i1
}

func.func @equal_branches_and_asserts(%c: i1, %d: i1) -> i1 {
  scf.if %c { cf.assert %d, "first" } else { cf.assert %d, "first" }
  cf.assert %d, "second"
  return %d : i1
}

func.func @assert_after_guarded_assert_stays(%c: i1, %d: i1) -> i1 {
  scf.if %c { cf.assert %d, "first" }
  cf.assert %d, "second"
  return %d : i1
}

func.func @equal_loops(%n: index, %x: index) -> (index, index, index, index) {
  %c1 = arith.constant 1 : index
  %a = scf.for %i = %c1 to %n step %c1 iter_args(%p = %x) -> index {
    %q = arith.subi %p, %i : index
    scf.yield %q : index
  }
  %same = scf.for %i = %c1 to %n step %c1 iter_args(%p = %x) -> index {
    %q = arith.subi %p, %i : index
    scf.yield %q : index
  }
  %other = scf.for %i = %c1 to %n step %c1 iter_args(%p = %x) -> index {
    %q = arith.subi %i, %p : index
    scf.yield %q : index
  }
  %tagged = scf.for %i = %c1 to %n step %c1 iter_args(%p = %x) -> index {
    %q = arith.subi %p, %i : index
    scf.yield %q : index
  } {keep}
  return %a, %same, %other, %tagged : index, index, index, index
}

func.func @equal_loads_around_a_store_stay(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  %cell = memref.alloca() : memref<i32>
  memref.store %x, %cell[] : memref<i32>
  %a = scf.if %c -> i32 {
    %v = memref.load %cell[] : memref<i32>
    scf.yield %v : i32
  } else {
    scf.yield %x : i32
  }
  memref.store %y, %cell[] : memref<i32>
  %b = scf.if %c -> i32 {
    %v = memref.load %cell[] : memref<i32>
    scf.yield %v : i32
  } else {
    scf.yield %x : i32
  }
  return %a, %b : i32, i32
}

func.func @affine_operands(%n: index, %x: index) -> index {
  %c2 = arith.constant 2 : index
  %hi = affine.apply affine_map<()[s0, s1] -> (s0 * 2 + s1)>()[%n, %c2]
  %r = affine.for %i = %c2 to %hi iter_args(%a = %x) -> index {
    %j = affine.apply affine_map<(d0) -> (d0 mod 3)>(%i)
    %b = affine.if affine_set<(d0)[s0] : (d0 - 1 == 0, s0 - d0 - 4 >= 0)>(%j)[%hi] -> index {
      %p = arith.muli %a, %i : index
      affine.yield %p : index
    } else {
      affine.yield %a : index
    }
    affine.yield %b : index
  }
  return %r : index
}

func.func @affine_condition_by_range(%x: index) -> index {
  %r = affine.for %i = 0 to 4 iter_args(%a = %x) -> index {
    %b = affine.if affine_set<(d0) : (d0 >= 0, 3 - d0 >= 0)>(%i) -> index {
      %p = arith.xori %a, %i : index
      affine.yield %p : index
    } else {
      affine.yield %a : index
    }
    affine.yield %b : index
  }
  return %r : index
}

func.func @condition_computed_again(%x: i32, %y: i32) -> i32 {
  %c = arith.cmpi slt, %x, %y : i32
  %r = scf.if %c -> i32 {
    %again = arith.cmpi slt, %x, %y : i32
    cf.assert %again, "holds"
    %p = arith.muli %x, %y : i32
    scf.yield %p : i32
  } else {
    scf.yield %y : i32
  }
  return %r : i32
}

func.func @flag_beside_an_effect(%c: i1, %d: i1) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.if %c -> i32 {
    cf.assert %d, "fails"
    scf.yield %c1 : i32
  } else {
    scf.yield %c0 : i32
  }
  return %r : i32
}

func.func @untaken_constant_stays_apart() -> (i32, i32) {
  %false = arith.constant false
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %r = scf.if %false -> i32 { scf.yield %c3 : i32 } else { scf.yield %c5 : i32 }
  return %r, %c3 : i32, i32
}

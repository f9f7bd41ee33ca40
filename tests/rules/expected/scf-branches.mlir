module {
  func.func @constant_conditions(%arg0: i32) -> (i32, i32) {
    %0 = arith.muli %arg0, %arg0 : i32
    %1 = arith.addi %0, %arg0 : i32
    return %0, %1 : i32, i32
  }
  func.func @negated_to_select(%arg0: i1, %arg1: f32, %arg2: f32) -> f32 {
    %0 = arith.select %arg0, %arg2, %arg1 : f32
    return %0 : f32
  }
  func.func @guarded_division_stays(%arg0: i32, %arg1: i32) -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %0 = arith.cmpi ne, %arg1, %c0_i32 : i32
    %1 = scf.if %0 -> (i32) {
      %2 = arith.divui %arg0, %arg1 : i32
      scf.yield %2 : i32
    } else {
      scf.yield %arg0 : i32
    }
    return %1 : i32
  }
  func.func @adjacent(%arg0: i1, %arg1: i32, %arg2: i32) -> (i32, i32) {
    %0:2 = scf.if %arg0 -> (i32, i32) {
      %1 = arith.muli %arg1, %arg2 : i32
      %2 = arith.andi %1, %arg1 : i32
      scf.yield %1, %2 : i32, i32
    } else {
      %1 = arith.subi %arg1, %arg2 : i32
      scf.yield %arg2, %1 : i32, i32
    }
    return %0#0, %0#1 : i32, i32
  }
  func.func @nested(%arg0: i1, %arg1: i1, %arg2: i1, %arg3: i1) -> i1 {
    %0 = arith.andi %arg1, %arg2 : i1
    %1 = arith.andi %arg0, %0 : i1
    scf.if %1 {
      cf.assert %arg3, "fails"
    }
    return %arg3 : i1
  }
  func.func @nested_on_possible_poison_stays(%arg0: i1, %arg1: i8, %arg2: i1) -> i1 {
    %0 = arith.muli %arg1, %arg1 overflow<nsw> : i8
    %1 = arith.cmpi eq, %0, %arg1 : i8
    scf.if %arg0 {
      scf.if %1 {
        cf.assert %arg2, "fails"
      }
    }
    return %arg2 : i1
  }
  func.func @equal_branches_and_asserts(%arg0: i1, %arg1: i1) -> i1 {
    cf.assert %arg1, "first"
    return %arg1 : i1
  }
  func.func @assert_after_guarded_assert_stays(%arg0: i1, %arg1: i1) -> i1 {
    scf.if %arg0 {
      cf.assert %arg1, "first"
    }
    cf.assert %arg1, "second"
    return %arg1 : i1
  }
  func.func @equal_loops(%arg0: index, %arg1: index) -> (index, index, index, index) {
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg2 = %c1 to %arg0 step %c1 iter_args(%arg3 = %arg1) -> (index) {
      %3 = arith.subi %arg3, %arg2 : index
      scf.yield %3 : index
    }
    %1 = scf.for %arg2 = %c1 to %arg0 step %c1 iter_args(%arg3 = %arg1) -> (index) {
      %3 = arith.subi %arg2, %arg3 : index
      scf.yield %3 : index
    }
    %2 = scf.for %arg2 = %c1 to %arg0 step %c1 iter_args(%arg3 = %arg1) -> (index) {
      %3 = arith.subi %arg3, %arg2 : index
      scf.yield %3 : index
    } {keep}
    return %0, %0, %1, %2 : index, index, index, index
  }
  func.func @equal_loads_around_a_store_stay(%arg0: i1, %arg1: i32, %arg2: i32) -> (i32, i32) {
    %alloca = memref.alloca() : memref<i32>
    memref.store %arg1, %alloca[] : memref<i32>
    %0 = scf.if %arg0 -> (i32) {
      %2 = memref.load %alloca[] : memref<i32>
      scf.yield %2 : i32
    } else {
      scf.yield %arg1 : i32
    }
    memref.store %arg2, %alloca[] : memref<i32>
    %1 = scf.if %arg0 -> (i32) {
      %2 = memref.load %alloca[] : memref<i32>
      scf.yield %2 : i32
    } else {
      scf.yield %arg1 : i32
    }
    return %0, %1 : i32, i32
  }
  func.func @affine_operands(%arg0: index, %arg1: index) -> index {
    %0 = affine.for %arg2 = 2 to affine_map<()[s0] -> (s0 * 2 + 2)>()[%arg0] iter_args(%arg3 = %arg1) -> (index) {
      %1 = affine.if affine_set<(d0)[s0] : (d0 mod 3 - 1 == 0, -(d0 mod 3) + s0 * 2 + 2 - 4 >= 0)>(%arg2)[%arg0] -> index {
        %2 = arith.muli %arg3, %arg2 : index
        affine.yield %2 : index
      } else {
        affine.yield %arg3 : index
      }
      affine.yield %1 : index
    }
    return %0 : index
  }
  func.func @affine_condition_by_range(%arg0: index) -> index {
    %0 = affine.for %arg1 = 0 to 4 iter_args(%arg2 = %arg0) -> (index) {
      %1 = arith.xori %arg2, %arg1 : index
      affine.yield %1 : index
    }
    return %0 : index
  }
  func.func @condition_computed_again(%arg0: i32, %arg1: i32) -> i32 {
    %0 = arith.cmpi slt, %arg0, %arg1 : i32
    %1 = scf.if %0 -> (i32) {
      %2 = arith.muli %arg0, %arg1 : i32
      scf.yield %2 : i32
    } else {
      scf.yield %arg1 : i32
    }
    return %1 : i32
  }
  func.func @flag_beside_an_effect(%arg0: i1, %arg1: i1) -> i32 {
    %0 = arith.extui %arg0 : i1 to i32
    scf.if %arg0 {
      cf.assert %arg1, "fails"
    }
    return %0 : i32
  }
  func.func @untaken_constant_stays_apart() -> (i32, i32) {
    %c3_i32 = arith.constant 3 : i32
    %c5_i32 = arith.constant 5 : i32
    return %c5_i32, %c3_i32 : i32, i32
  }
}

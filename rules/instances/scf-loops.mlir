func.func @no_trip(%x: index) -> index {
  %lo = arith.constant 4 : index
  %hi = arith.constant 2 : index
  %by = arith.constant 1 : index
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %x) -> index {
    %b = arith.muli %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}

func.func @equal_bounds(%x: index) -> index {
  %by = arith.constant 1 : index
  %r = scf.for %i = %x to %x step %by iter_args(%a = %x) -> index {
    %b = arith.muli %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}

func.func @one_trip(%x: i8) -> i8 {
  %lo = arith.constant -3 : i8
  %hi = arith.constant 2 : i8
  %by = arith.constant 5 : i8
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %x) -> i8 : i8 {
    %b = arith.muli %a, %i : i8
    scf.yield %b : i8
  }
  return %r : i8
}

func.func @two_trips_stay(%x: i8) -> i8 {
  %lo = arith.constant -3 : i8
  %hi = arith.constant 3 : i8
  %by = arith.constant 5 : i8
  %r = scf.for %i = %lo to %hi step %by iter_args(%a = %x) -> i8 : i8 {
    %b = arith.muli %a, %i : i8
    scf.yield %b : i8
  }
  return %r : i8
}

func.func @unsigned_no_trip(%x: i8) -> i8 {
  %lo = arith.constant -3 : i8
  %hi = arith.constant 3 : i8
  %by = arith.constant 1 : i8
  %r = scf.for unsigned %i = %lo to %hi step %by iter_args(%a = %x) -> i8 : i8 {
    %b = arith.muli %a, %i : i8
    scf.yield %b : i8
  }
  return %r : i8
}

func.func @unsigned_trips_stay(%x: i8) -> i8 {
  %lo = arith.constant 126 : i8
  %hi = arith.constant -126 : i8
  %by = arith.constant 1 : i8
  %r = scf.for unsigned %i = %lo to %hi step %by iter_args(%a = %x) -> i8 : i8 {
    %b = arith.muli %a, %i : i8
    scf.yield %b : i8
  }
  return %r : i8
}

func.func @unsigned_one_trip(%x: i64) -> i64 {
  %lo = arith.constant 2 : i64
  %hi = arith.constant 4 : i64
  %by = arith.constant 3 : i64
  %r = scf.for unsigned %i = %lo to %hi step %by iter_args(%a = %x) -> i64 : i64 {
    %b = arith.muli %a, %i : i64
    scf.yield %b : i64
  }
  return %r : i64
}

func.func @one_trip_of_signed_sum(%x: i8) -> i8 {
  %by = arith.constant 2 : i8
  %hi = arith.addi %x, %by overflow<nsw> : i8
  %r = scf.for %i = %x to %hi step %by iter_args(%a = %x) -> i8 : i8 {
    %b = arith.muli %a, %i : i8
    scf.yield %b : i8
  }
  return %r : i8
}

func.func @one_trip_of_unsigned_sum(%x: i8) -> i8 {
  %by = arith.constant 2 : i8
  %hi = arith.addi %x, %by overflow<nuw> : i8
  %r = scf.for unsigned %i = %x to %hi step %by iter_args(%a = %x) -> i8 : i8 {
    %b = arith.muli %a, %i : i8
    scf.yield %b : i8
  }
  return %r : i8
}

func.func @wrapping_sum_stays(%x: i8) -> i8 {
  %by = arith.constant 1 : i8
  %hi = arith.addi %x, %by : i8
  %r = scf.for %i = %x to %hi step %by iter_args(%a = %x) -> i8 : i8 {
    %b = arith.muli %a, %i : i8
    scf.yield %b : i8
  }
  return %r : i8
}

func.func @one_trip_of_affine_sum(%x: index) -> index {
  %by = arith.constant 2 : index
  %hi = affine.apply affine_map<()[s0] -> (s0 + 2)>()[%x]
  %r = scf.for %i = %x to %hi step %by iter_args(%a = %x) -> index {
    %b = arith.muli %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}

func.func @one_affine_trip(%x: index) -> index {
  %r = affine.for %i = affine_map<()[s0] -> (s0 + 1)>()[%x] to affine_map<()[s0] -> (s0 + 3)>()[%x] step 2 iter_args(%a = %x) -> index {
    %b = arith.muli %a, %a : index
    affine.yield %b : index
  }
  return %r : index
}

func.func @invariant_yield(%x: i32, %y: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r = scf.for %i = %c1 to %c5 step %c1 iter_args(%a = %x) -> i32 {
    %b = arith.muli %x, %y : i32
    scf.yield %b : i32
  }
  return %r : i32
}

func.func @yield_of_loop_that_may_not_run_stays(%x: i32, %y: i32, %n: index) -> i32 {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x) -> i32 {
    scf.yield %y : i32
  }
  return %r : i32
}

func.func @forall_of_one_trip(%t: tensor<4x4xf32>, %u: tensor<2x1xf32>) -> tensor<4x4xf32> {
  %r = scf.forall (%i, %j) = (1, 2) to (2, 4) step (1, 2) shared_outs(%a = %t) -> tensor<4x4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %a[%i, %j] [2, 1] [1, 1] : tensor<2x1xf32> into tensor<4x4xf32>
    }
  }
  return %r : tensor<4x4xf32>
}

func.func @forall_loses_a_dimension(%t: tensor<4x4xf32>, %u: tensor<2x1xf32>) -> tensor<4x4xf32> {
  %r = scf.forall (%i, %j) in (1, 3) shared_outs(%a = %t) -> tensor<4x4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %a[%i, %j] [2, 1] [1, 1] : tensor<2x1xf32> into tensor<4x4xf32>
    }
  }
  return %r : tensor<4x4xf32>
}

func.func @parallel_of_one_trip(%x: index, %y: index) -> index {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.parallel (%i) = (%c1) to (%c2) step (%c1) init (%x) -> index {
    %b = arith.xori %i, %y : index
    scf.reduce(%b : index) {
    ^bb0(%p: index, %q: index):
      %s = arith.addi %p, %q : index
      scf.reduce.return %s : index
    }
  }
  return %r : index
}

func.func @parallel_nest(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cells = memref.alloca() : memref<8x8xindex>
  memref.store %n, %cells[%c1, %c0] : memref<8x8xindex>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {
      memref.store %i, %cells[%i, %j] : memref<8x8xindex>
    }
  }
  %r = memref.load %cells[%c1, %c0] : memref<8x8xindex>
  return %r : index
}

func.func @triangular_nest_stays(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cells = memref.alloca() : memref<8x8xindex>
  memref.store %n, %cells[%c1, %c0] : memref<8x8xindex>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%i) step (%c1) {
      memref.store %i, %cells[%i, %j] : memref<8x8xindex>
    }
  }
  %r = memref.load %cells[%c1, %c0] : memref<8x8xindex>
  return %r : index
}

func.func @known_from_while_condition(%n: index) -> (index, index, i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = scf.while (%i = %c0, %a = %n) : (index, index) -> (index, index, i1) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %a, %more : index, index, i1
  } do {
  ^bb0(%j: index, %b: index, %went: i1):
    %done = arith.cmpi sge, %j, %n : index
    %next = arith.addi %j, %c1 : index
    %sum = arith.addi %b, %j : index
    %p = arith.select %done, %c0, %sum : index
    %q = arith.select %went, %p, %c1 : index
    scf.yield %next, %q : index, index
  }
  return %r#0, %r#1, %r#2 : index, index, i1
}

func.func @branch_sinks_into_body(%n: index, %x: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.while (%i = %c0, %a = %x) : (index, index) -> (index, index) {
    %more = arith.cmpi slt, %i, %n : index
    %v = scf.if %more -> index {
      %s = arith.muli %a, %a : index
      scf.yield %s : index
    } else {
      scf.yield %a : index
    }
    scf.condition(%more) %i, %v : index, index
  } do {
  ^bb0(%j: index, %b: index):
    %next = arith.addi %j, %c1 : index
    scf.yield %next, %b : index, index
  }
  return %r#0, %r#1 : index, index
}

func.func @invariant_product_moves_out(%x: tensor<2x2xi32>, %y: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c1 to %c4 step %c1 iter_args(%a = %y) -> tensor<2x2xi32> {
    %p = linalg.matmul ins(%x, %x : tensor<2x2xi32>, tensor<2x2xi32>) outs(%y : tensor<2x2xi32>) -> tensor<2x2xi32>
    %q = linalg.matmul ins(%p, %x : tensor<2x2xi32>, tensor<2x2xi32>) outs(%a : tensor<2x2xi32>) -> tensor<2x2xi32>
    scf.yield %q : tensor<2x2xi32>
  }
  return %r : tensor<2x2xi32>
}

func.func @invariant_destination_stays(%x: tensor<2x2xi32>, %y: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c1 to %c4 step %c1 iter_args(%a = %y) -> tensor<2x2xi32> {
    %p = linalg.matmul ins(%x, %x : tensor<2x2xi32>, tensor<2x2xi32>) outs(%y : tensor<2x2xi32>) -> tensor<2x2xi32>
    %q = linalg.matmul ins(%a, %x : tensor<2x2xi32>, tensor<2x2xi32>) outs(%p : tensor<2x2xi32>) -> tensor<2x2xi32>
    scf.yield %q : tensor<2x2xi32>
  }
  return %r : tensor<2x2xi32>
}

func.func @large_unsigned_one_trip(%x: i64) -> i64 {
  %lo = arith.constant -3 : i64
  %hi = arith.constant -1 : i64
  %by = arith.constant 2 : i64
  %r = scf.for unsigned %i = %lo to %hi step %by iter_args(%a = %x) -> i64 : i64 {
    %b = arith.muli %a, %i : i64
    scf.yield %b : i64
  }
  return %r : i64
}

func.func @large_unsigned_no_trip(%x: i64) -> i64 {
  %lo = arith.constant -3 : i64
  %hi = arith.constant 1 : i64
  %by = arith.constant 2 : i64
  %r = scf.for unsigned %i = %lo to %hi step %by iter_args(%a = %x) -> i64 : i64 {
    %b = arith.muli %a, %i : i64
    scf.yield %b : i64
  }
  return %r : i64
}

func.func @negative_step(%c: i1, %x: index) -> index {
  %down = arith.constant -1 : index
  %c4 = arith.constant 4 : index
  %r = scf.if %c -> index {
    %s = scf.for %i = %x to %c4 step %down iter_args(%a = %x) -> index {
      scf.yield %i : index
    }
    scf.yield %s : index
  } else {
    scf.yield %x : index
  }
  return %r : index
}

func.func @zero_step(%c: i1, %x: index) -> index {
  %c0 = arith.constant 0 : index
  %r = scf.if %c -> index {
    %s = scf.for %i = %c0 to %x step %c0 iter_args(%a = %x) -> index {
      scf.yield %i : index
    }
    scf.yield %s : index
  } else {
    scf.yield %x : index
  }
  return %r : index
}

module {
  func.func @no_trip(%arg0: index) -> index {
    return %arg0 : index
  }
  func.func @equal_bounds(%arg0: index) -> index {
    return %arg0 : index
  }
  func.func @one_trip(%arg0: i8) -> i8 {
    %c-3_i8 = arith.constant -3 : i8
    %0 = arith.muli %arg0, %c-3_i8 : i8
    return %0 : i8
  }
  func.func @two_trips_stay(%arg0: i8) -> i8 {
    %c-3_i8 = arith.constant -3 : i8
    %c3_i8 = arith.constant 3 : i8
    %c5_i8 = arith.constant 5 : i8
    %0 = scf.for %arg1 = %c-3_i8 to %c3_i8 step %c5_i8 iter_args(%arg2 = %arg0) -> (i8)  : i8 {
      %1 = arith.muli %arg2, %arg1 : i8
      scf.yield %1 : i8
    }
    return %0 : i8
  }
  func.func @unsigned_no_trip(%arg0: i8) -> i8 {
    return %arg0 : i8
  }
  func.func @unsigned_trips_stay(%arg0: i8) -> i8 {
    %c126_i8 = arith.constant 126 : i8
    %c-126_i8 = arith.constant -126 : i8
    %c1_i8 = arith.constant 1 : i8
    %0 = scf.for unsigned %arg1 = %c126_i8 to %c-126_i8 step %c1_i8 iter_args(%arg2 = %arg0) -> (i8)  : i8 {
      %1 = arith.muli %arg2, %arg1 : i8
      scf.yield %1 : i8
    }
    return %0 : i8
  }
  func.func @unsigned_one_trip(%arg0: i64) -> i64 {
    %c2_i64 = arith.constant 2 : i64
    %0 = arith.muli %arg0, %c2_i64 : i64
    return %0 : i64
  }
  func.func @one_trip_of_signed_sum(%arg0: i8) -> i8 {
    %0 = arith.muli %arg0, %arg0 : i8
    return %0 : i8
  }
  func.func @one_trip_of_unsigned_sum(%arg0: i8) -> i8 {
    %0 = arith.muli %arg0, %arg0 : i8
    return %0 : i8
  }
  func.func @wrapping_sum_stays(%arg0: i8) -> i8 {
    %c1_i8 = arith.constant 1 : i8
    %0 = arith.addi %arg0, %c1_i8 : i8
    %1 = scf.for %arg1 = %arg0 to %0 step %c1_i8 iter_args(%arg2 = %arg0) -> (i8)  : i8 {
      %2 = arith.muli %arg2, %arg1 : i8
      scf.yield %2 : i8
    }
    return %1 : i8
  }
  func.func @one_trip_of_affine_sum(%arg0: index) -> index {
    %0 = arith.muli %arg0, %arg0 : index
    return %0 : index
  }
  func.func @one_affine_trip(%arg0: index) -> index {
    %0 = arith.muli %arg0, %arg0 : index
    return %0 : index
  }
  func.func @invariant_yield(%arg0: i32, %arg1: i32) -> i32 {
    %0 = arith.muli %arg0, %arg1 : i32
    return %0 : i32
  }
  func.func @yield_of_loop_that_may_not_run_stays(%arg0: i32, %arg1: i32, %arg2: index) -> i32 {
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg3 = %c1 to %arg2 step %c1 iter_args(%arg4 = %arg0) -> (i32) {
      scf.yield %arg1 : i32
    }
    return %0 : i32
  }
  func.func @forall_of_one_trip(%arg0: tensor<4x4xf32>, %arg1: tensor<2x1xf32>) -> tensor<4x4xf32> {
    %inserted_slice = tensor.insert_slice %arg1 into %arg0[1, 2] [2, 1] [1, 1] : tensor<2x1xf32> into tensor<4x4xf32>
    return %inserted_slice : tensor<4x4xf32>
  }
  func.func @forall_loses_a_dimension(%arg0: tensor<4x4xf32>, %arg1: tensor<2x1xf32>) -> tensor<4x4xf32> {
    %0 = scf.forall (%arg2) in (3) shared_outs(%arg3 = %arg0) -> (tensor<4x4xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg1 into %arg3[0, %arg2] [2, 1] [1, 1] : tensor<2x1xf32> into tensor<4x4xf32>
      }
    }
    return %0 : tensor<4x4xf32>
  }
  func.func @parallel_of_one_trip(%arg0: index, %arg1: index) -> index {
    %c1 = arith.constant 1 : index
    %0 = arith.xori %c1, %arg1 : index
    %1 = arith.addi %arg0, %0 : index
    return %1 : index
  }
  func.func @parallel_nest(%arg0: index) -> index {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %alloca = memref.alloca() : memref<8x8xindex>
    memref.store %arg0, %alloca[%c1, %c0] : memref<8x8xindex>
    scf.parallel (%arg1, %arg2) = (%c0, %c0) to (%arg0, %arg0) step (%c1, %c1) {
      memref.store %arg1, %alloca[%arg1, %arg2] : memref<8x8xindex>
      scf.reduce 
    }
    %0 = memref.load %alloca[%c1, %c0] : memref<8x8xindex>
    return %0 : index
  }
  func.func @triangular_nest_stays(%arg0: index) -> index {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %alloca = memref.alloca() : memref<8x8xindex>
    memref.store %arg0, %alloca[%c1, %c0] : memref<8x8xindex>
    scf.parallel (%arg1) = (%c0) to (%arg0) step (%c1) {
      scf.parallel (%arg2) = (%c0) to (%arg1) step (%c1) {
        memref.store %arg1, %alloca[%arg1, %arg2] : memref<8x8xindex>
        scf.reduce 
      }
      scf.reduce 
    }
    %0 = memref.load %alloca[%c1, %c0] : memref<8x8xindex>
    return %0 : index
  }
  func.func @known_from_while_condition(%arg0: index) -> (index, index, i1) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %false = arith.constant false
    %0:2 = scf.while (%arg1 = %c0, %arg2 = %arg0) : (index, index) -> (index, index) {
      %1 = arith.cmpi slt, %arg1, %arg0 : index
      scf.condition(%1) %arg1, %arg2 : index, index
    } do {
    ^bb0(%arg1: index, %arg2: index):
      %1 = arith.addi %arg1, %c1 : index
      %2 = arith.addi %arg2, %arg1 : index
      scf.yield %1, %2 : index, index
    }
    return %0#0, %0#1, %false : index, index, i1
  }
  func.func @branch_sinks_into_body(%arg0: index, %arg1: index) -> (index, index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0:2 = scf.while (%arg2 = %c0, %arg3 = %arg1) : (index, index) -> (index, index) {
      %1 = arith.cmpi slt, %arg2, %arg0 : index
      scf.condition(%1) %arg2, %arg3 : index, index
    } do {
    ^bb0(%arg2: index, %arg3: index):
      %1 = arith.muli %arg3, %arg3 : index
      %2 = arith.addi %arg2, %c1 : index
      scf.yield %2, %1 : index, index
    }
    return %0#0, %0#1 : index, index
  }
  func.func @invariant_product_moves_out(%arg0: tensor<2x2xi32>, %arg1: tensor<2x2xi32>) -> tensor<2x2xi32> {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %0 = linalg.matmul ins(%arg0, %arg0 : tensor<2x2xi32>, tensor<2x2xi32>) outs(%arg1 : tensor<2x2xi32>) -> tensor<2x2xi32>
    %1 = scf.for %arg2 = %c1 to %c4 step %c1 iter_args(%arg3 = %arg1) -> (tensor<2x2xi32>) {
      %2 = linalg.matmul ins(%0, %arg0 : tensor<2x2xi32>, tensor<2x2xi32>) outs(%arg3 : tensor<2x2xi32>) -> tensor<2x2xi32>
      scf.yield %2 : tensor<2x2xi32>
    }
    return %1 : tensor<2x2xi32>
  }
  func.func @invariant_destination_stays(%arg0: tensor<2x2xi32>, %arg1: tensor<2x2xi32>) -> tensor<2x2xi32> {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %0 = scf.for %arg2 = %c1 to %c4 step %c1 iter_args(%arg3 = %arg1) -> (tensor<2x2xi32>) {
      %1 = linalg.matmul ins(%arg0, %arg0 : tensor<2x2xi32>, tensor<2x2xi32>) outs(%arg1 : tensor<2x2xi32>) -> tensor<2x2xi32>
      %2 = linalg.matmul ins(%arg3, %arg0 : tensor<2x2xi32>, tensor<2x2xi32>) outs(%1 : tensor<2x2xi32>) -> tensor<2x2xi32>
      scf.yield %2 : tensor<2x2xi32>
    }
    return %0 : tensor<2x2xi32>
  }
  func.func @large_unsigned_one_trip(%arg0: i64) -> i64 {
    %c-3_i64 = arith.constant -3 : i64
    %0 = arith.muli %arg0, %c-3_i64 : i64
    return %0 : i64
  }
  func.func @large_unsigned_no_trip(%arg0: i64) -> i64 {
    return %arg0 : i64
  }
  func.func @negative_step(%arg0: i1, %arg1: index) -> index {
    return %arg1 : index
  }
  func.func @zero_step(%arg0: i1, %arg1: index) -> index {
    return %arg1 : index
  }
}

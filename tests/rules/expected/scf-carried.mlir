module {
  func.func @unchanged_and_reset(%arg0: index, %arg1: index, %arg2: i32, %arg3: i32) -> (i32, i32) {
    return %arg2, %arg3 : i32, i32
  }
  func.func @swapped_equals(%arg0: index, %arg1: index, %arg2: i32) -> (i32, i32) {
    return %arg2, %arg2 : i32, i32
  }
  func.func @swapped_unequals_stay(%arg0: index, %arg1: index, %arg2: i32, %arg3: i32) -> (i32, i32) {
    %c1 = arith.constant 1 : index
    %0:2 = scf.for %arg4 = %arg0 to %arg1 step %c1 iter_args(%arg5 = %arg2, %arg6 = %arg3) -> (i32, i32) {
      scf.yield %arg6, %arg5 : i32, i32
    }
    return %0#0, %0#1 : i32, i32
  }
  func.func @repeated_only_with_one_start(%arg0: index, %arg1: index, %arg2: i32, %arg3: i32) -> (i32, i32, i32) {
    %c1 = arith.constant 1 : index
    %0:2 = scf.for %arg4 = %arg0 to %arg1 step %c1 iter_args(%arg5 = %arg2, %arg6 = %arg3) -> (i32, i32) {
      %1 = arith.addi %arg5, %arg6 : i32
      scf.yield %1, %1 : i32, i32
    }
    return %0#0, %0#0, %0#1 : i32, i32, i32
  }
  func.func @unchanged_in_while(%arg0: index, %arg1: i64, %arg2: i32) -> (index, i64, i32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0:2 = scf.while (%arg3 = %c0, %arg4 = %arg2) : (index, i32) -> (index, i32) {
      %1 = arith.cmpi slt, %arg3, %arg0 : index
      scf.condition(%1) %arg3, %arg4 : index, i32
    } do {
    ^bb0(%arg3: index, %arg4: i32):
      %1 = arith.addi %arg3, %c1 : index
      %2 = arith.muli %arg4, %arg4 : i32
      scf.yield %1, %2 : index, i32
    }
    return %0#0, %arg1, %0#1 : index, i64, i32
  }
  func.func @computed_in_both_branches(%arg0: i1, %arg1: i32, %arg2: i32) -> (i32, i32) {
    %c7_i32 = arith.constant 7 : i32
    %0 = arith.addi %arg1, %arg2 : i32
    return %0, %c7_i32 : i32, i32
  }
  func.func @size_kept_through_branch_and_loop(%arg0: tensor<?xf32>, %arg1: index, %arg2: i1, %arg3: f32) -> index {
    %c0 = arith.constant 0 : index
    %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
    return %dim : index
  }
  func.func @growing_size_stays(%arg0: tensor<?xf32>, %arg1: tensor<1xf32>, %arg2: index) -> index {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg3 = %c0 to %arg2 step %c1 iter_args(%arg4 = %arg0) -> (tensor<?xf32>) {
      %concat = tensor.concat dim(0) %arg4, %arg1 : (tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>
      scf.yield %concat : tensor<?xf32>
    }
    %dim = tensor.dim %0, %c0 : tensor<?xf32>
    return %dim : index
  }
  func.func @casts_around_for(%arg0: tensor<8xf32>, %arg1: index, %arg2: f32) -> tensor<8xf32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg3 = %c0 to %arg1 step %c1 iter_args(%arg4 = %arg0) -> (tensor<8xf32>) {
      %inserted = tensor.insert %arg2 into %arg4[%arg3] : tensor<8xf32>
      scf.yield %inserted : tensor<8xf32>
    }
    return %0 : tensor<8xf32>
  }
  func.func @casts_around_forall(%arg0: tensor<8xf32>, %arg1: tensor<1xf32>) -> tensor<8xf32> {
    %0 = scf.forall (%arg2) in (4) shared_outs(%arg3 = %arg0) -> (tensor<8xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg1 into %arg3[%arg2] [1] [1] : tensor<1xf32> into tensor<8xf32>
      }
    }
    return %0 : tensor<8xf32>
  }
  func.func @idle_shared_outputs(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
    %0 = scf.forall (%arg2) in (3) shared_outs(%arg3 = %arg0) -> (tensor<4xf32>) {
      %extracted_slice = tensor.extract_slice %arg1[%arg2] [1] [1] : tensor<4xf32> to tensor<1xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %extracted_slice into %arg3[%arg2] [1] [1] : tensor<1xf32> into tensor<4xf32>
      }
    }
    return %0, %arg1 : tensor<4xf32>, tensor<4xf32>
  }
  func.func @rank_0_carried(%arg0: i32, %arg1: index) -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg2 = %c0 to %arg1 step %c1 iter_args(%arg3 = %arg0) -> (i32) {
      %1 = arith.muli %arg3, %arg3 : i32
      scf.yield %1 : i32
    }
    return %0 : i32
  }
}

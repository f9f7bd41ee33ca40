module {
  func.func @rank_0_in_a_loop(%arg0: tensor<i32>, %arg1: tensor<i32>, %arg2: index) -> tensor<i32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg3 = %c0 to %arg2 step %c1 iter_args(%arg4 = %arg0) -> (tensor<i32>) {
      %1 = arith.addi %arg4, %arg1 : tensor<i32>
      scf.yield %1 : tensor<i32>
    }
    return %0 : tensor<i32>
  }
}

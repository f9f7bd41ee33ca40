func.func @rank_0_in_a_loop(%x: tensor<i32>, %y: tensor<i32>, %n: index) -> tensor<i32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<i32> {
    %b = arith.addi %a, %y : tensor<i32>
    scf.yield %b : tensor<i32>
  }
  return %r : tensor<i32>
}

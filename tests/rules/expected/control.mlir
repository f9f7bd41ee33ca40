// @a_branch_to_unreachable_code_goes cannot be run
// @a_region_marked_no_inline_stays cannot be run
// @affine_accesses_and_parallel_bounds_take_in_their_operands cannot be run
module {
  func.func @a_branch_to_unreachable_code_goes(%arg0: i1) -> i1 {
    %false = arith.constant false
    return %false : i1
  }
  func.func @a_region_marked_no_inline_stays(%arg0: i32) -> i32 {
    scf.execute_region no_inline {
      "test.effect"() : () -> ()
      scf.yield
    }
    return %arg0 : i32
  }
  func.func @affine_accesses_and_parallel_bounds_take_in_their_operands(%arg0: memref<?x?xf32>) {
    affine.parallel (%arg1) = (0) to (8) {
      affine.prefetch %arg0[%arg1 + 1, 8], read, locality<3>, data : memref<?x?xf32>
      %0 = affine.vector_load %arg0[%arg1 + 1, %arg1] : memref<?x?xf32>, vector<2xf32>
      affine.vector_store %0, %arg0[%arg1, %arg1 + 1] : memref<?x?xf32>, vector<2xf32>
    }
    return
  }
}

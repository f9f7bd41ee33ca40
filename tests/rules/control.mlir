// Control flow that the rule checker cannot take as an instance.

func.func @a_branch_to_unreachable_code_goes(%c: i1) -> i1 {
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return %c : i1
}

func.func @a_region_marked_no_inline_stays(%x: i32) -> i32 {
  %r = scf.execute_region -> i32 no_inline {
    "test.effect"() : () -> ()
    scf.yield %x : i32
  }
  return %r : i32
}

func.func @affine_accesses_and_parallel_bounds_take_in_their_operands(%m: memref<?x?xf32>) {
  %c8 = arith.constant 8 : index
  affine.parallel (%i) = (0) to (%c8) {
    %j = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    affine.prefetch %m[%j, %c8], read, locality<3>, data : memref<?x?xf32>
    %v = affine.vector_load %m[%j, %i] : memref<?x?xf32>, vector<2xf32>
    affine.vector_store %v, %m[%i, %j] : memref<?x?xf32>, vector<2xf32>
  }
  return
}

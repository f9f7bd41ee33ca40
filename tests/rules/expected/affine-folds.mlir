module {
  func.func @sums(%arg0: index, %arg1: index, %arg2: tensor<?xindex>, %arg3: i32, %arg4: i1) -> (index, index, index, index) {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %dim = tensor.dim %arg2, %c0 : tensor<?xindex>
    %0 = arith.index_cast %arg3 : i32 to index
    %1 = arith.select %arg4, %arg0, %arg1 : index
    %2 = arith.andi %arg0, %arg1 : index
    %3 = affine.apply affine_map<(d0) -> (d0 + 3)>(%dim)
    %4 = arith.muli %c3, %2 : index
    %5 = arith.subi %0, %4 : index
    %6 = arith.subi %1, %dim : index
    %7 = affine.apply affine_map<()[s0] -> (s0 * s0 + s0)>()[%dim]
    return %3, %5, %6, %7 : index, index, index, index
  }
  func.func @divisions(%arg0: index, %arg1: index) -> (index, index, index, index, index, index, index) {
    %c1 = arith.constant 1 : index
    %0 = affine.apply affine_map<(d0) -> (d0 * 5)>(%arg1)
    %1 = affine.apply affine_map<(d0, d1, d2) -> (d0 floordiv 4 + d1 + 2 + d2)>(%0, %arg0, %arg1)
    %2 = affine.apply affine_map<(d0) -> ((d0 + 9) mod 2)>(%0)
    %3 = affine.apply affine_map<(d0) -> (d0 ceildiv 6)>(%arg0)
    %4 = affine.apply affine_map<(d0) -> (d0 mod 3)>(%arg0)
    %5 = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%arg1)
    %6 = affine.apply affine_map<(d0) -> (d0 floordiv 3)>(%arg0)
    return %1, %2, %3, %4, %5, %6, %c1 : index, index, index, index, index, index, index
  }
  func.func @atoms_that_change(%arg0: index, %arg1: index) -> (index, index, index) {
    %0 = affine.apply affine_map<(d0, d1) -> (d0 * 3 + d1 + 3)>(%arg1, %arg0)
    %1 = affine.apply affine_map<(d0) -> (d0 floordiv 3)>(%arg0)
    return %arg0, %0, %1 : index, index, index
  }
  func.func @symbols(%arg0: index, %arg1: index, %arg2: index) -> (index, index, index, index, index, index) {
    %c0 = arith.constant 0 : index
    %0 = affine.apply affine_map<(d0) -> (d0 * 2 + 1)>(%arg0)
    %1 = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%arg2)[%arg1]
    return %0, %c0, %1, %1, %1, %1 : index, index, index, index, index, index
  }
  func.func @extremes(%arg0: index, %arg1: index, %arg2: index) -> (index, index, index) {
    %0 = affine.min affine_map<(d0, d1, d2) -> (d0, d1, d2, 5)>(%arg0, %arg1, %arg2)
    %1 = affine.max affine_map<(d0) -> (0, d0 mod 4 - 1)>(%arg0)
    return %0, %arg1, %1 : index, index, index
  }
  func.func @tiles(%arg0: index, %arg1: index) -> index {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %0 = affine.min affine_map<(d0) -> (d0 - d0 mod 2, 6)>(%arg0)
    %1 = affine.min affine_map<(d0) -> (d0, 1)>(%arg1)
    %2 = scf.for %arg2 = %c0 to %0 step %c2 iter_args(%arg3 = %c0) -> (index) {
      %3 = affine.apply affine_map<(d0, d1, d2, d3) -> (d0 + d1 * 3 + (d2 mod 2 + d3 floordiv 4) * 5 + 2)>(%arg3, %1, %arg1, %arg2)
      scf.yield %3 : index
    }
    return %2 : index
  }
  func.func @joined_digits(%arg0: index, %arg1: index, %arg2: index) -> (index, index, index, index) {
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %0 = affine.linearize_index [%arg0, %arg1] by (4) : index
    %1 = affine.linearize_index [%c2, %arg0] by (3) : index
    return %0, %0, %1, %c1 : index, index, index, index
  }
  func.func @disjoint_digits(%arg0: index, %arg1: index) -> (index, index, index, index) {
    %0:2 = affine.delinearize_index %arg1 into (3) : index, index
    return %arg0, %0#0, %0#1, %arg1 : index, index, index, index
  }
  func.func @recomposed_digits(%arg0: index, %arg1: index) -> (index, index) {
    %0 = arith.addi %arg0, %arg1 : index
    return %arg0, %0 : index, index
  }
  func.func @size_of_other_op(%arg0: index, %arg1: tensor<4xi32>) -> index {
    %c0 = arith.constant 0 : index
    %0 = tensor.bitcast %arg1 : tensor<4xi32> to tensor<?xf32>
    %dim = tensor.dim %0, %c0 : tensor<?xf32>
    %1 = arith.addi %arg0, %dim : index
    return %1 : index
  }
  func.func @result_of_other_op(%arg0: index, %arg1: tensor<4xi32>) -> index {
    %cast = tensor.cast %arg1 : tensor<4xi32> to tensor<*xi32>
    %rank = tensor.rank %cast : tensor<*xi32>
    %0 = arith.addi %arg0, %rank : index
    return %0 : index
  }
  func.func @division_by_zero(%arg0: index, %arg1: i1) -> index {
    return %arg0 : index
  }
  func.func @mod_by_negative(%arg0: index, %arg1: i1) -> index {
    return %arg0 : index
  }
  func.func @join_three_digits_of_dynamic_sizes(%arg0: index, %arg1: index, %arg2: index) -> index {
    return %arg0 : index
  }
  func.func @digits_joined_by_other_sizes(%arg0: index, %arg1: index, %arg2: index) -> index {
    %0:3 = affine.delinearize_index %arg0 into (%arg1, %arg2) : index, index, index
    %1 = affine.linearize_index [%0#0, %0#1, %0#2] by (%arg2, %arg2) : index
    return %1 : index
  }
}

func.func @sums(%x: index, %y: index, %t: tensor<?xindex>, %n: i32, %p: i1) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %size = tensor.dim %t, %c0 : tensor<?xindex>
  %cast = arith.index_cast %n : i32 to index
  %either = arith.select %p, %x, %y : index
  %bits = arith.andi %x, %y : index
  %a = affine.apply affine_map<(d0, d1, d2) -> (d0 * 2 - d1 + d2 + 3)>(%x, %y, %size)
  %b = affine.apply affine_map<(d0, d1, d2)[s0] -> (d0 + d1 * s0 - d2 * 2 + d1)>(%a, %y, %x)[%c0]
  %c = arith.muli %c3, %bits : index
  %d = arith.subi %cast, %c : index
  %e = affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%either, %size)
  %f = affine.apply affine_map<(d0)[s0] -> (d0 * s0 + d0)>(%size)[%size]
  return %b, %d, %e, %f : index, index, index, index
}

func.func @divisions(%x: index, %y: index) -> (index, index, index, index, index, index, index) {
  %a = affine.apply affine_map<(d0, d1) -> ((d0 + d1) * 4 + 8)>(%x, %y)
  %b = affine.apply affine_map<(d0, d1) -> ((d0 + d1) floordiv 4 + d1)>(%a, %y)
  %c = affine.apply affine_map<(d0, d1) -> ((d0 + d1 + 1) mod 2)>(%a, %y)
  %d = affine.apply affine_map<(d0) -> ((d0 ceildiv 2) ceildiv 3)>(%x)
  %e = affine.apply affine_map<(d0) -> ((d0 mod 3 + 4) mod 4)>(%x)
  %f = affine.apply affine_map<(d0) -> ((d0 - d0 mod 4) floordiv 4)>(%y)
  %g = affine.apply affine_map<(d0, d1) -> ((d0 * 2 + d1 mod 2) floordiv 6)>(%x, %y)
  %h = affine.apply affine_map<(d0) -> ((d0 + 1) mod 4)>(%a)
  return %b, %c, %d, %e, %f, %g, %h : index, index, index, index, index, index, index
}

func.func @atoms_that_change(%x: index, %y: index) -> (index, index, index) {
  %same = affine.min affine_map<(d0) -> (d0, d0 + 1)>(%x)
  %three = affine.min affine_map<(d0) -> (3, d0 mod 2 + 4)>(%y)
  %a = affine.apply affine_map<(d0, d1) -> (d0 * 2 - d1)>(%same, %x)
  %b = affine.apply affine_map<(d0, d1)[s0] -> (d0 * s0 + d1 + s0)>(%y, %x)[%three]
  %c = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%a)[%three]
  return %a, %b, %c : index, index, index
}

func.func @symbols(%x: index, %y: index, %z: index) -> (index, index, index, index, index, index) {
  %product = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%x)[%y]
  %a = affine.apply affine_map<(d0)[s0] -> ((d0 * 2 + s0) floordiv s0)>(%product)[%y]
  %b = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%product)[%y]
  %c = affine.apply affine_map<(d0, d1)[s0] -> ((d0 + d1) mod s0)>(%product, %z)[%y]
  %d = affine.apply affine_map<(d0, d1)[s0] -> ((d0 + d1) mod s0)>(%z, %product)[%y]
  %e = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%d)[%y]
  %q = affine.apply affine_map<(d0)[s0] -> ((d0 floordiv s0) * s0)>(%z)[%y]
  %f = affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%z, %q)
  return %a, %b, %c, %d, %e, %f : index, index, index, index, index, index
}

func.func @extremes(%x: index, %y: index, %z: index) -> (index, index, index) {
  %a = affine.min affine_map<(d0, d1, d2) -> (d0, d1, d2, d0 + 1, 5)>(%x, %y, %z)
  %b = affine.max affine_map<(d0, d1) -> (d0, d1 - 1)>(%y, %a)
  %c = affine.max affine_map<(d0, d1) -> (0, d0 mod 4 - 1, -(d1 mod 3))>(%x, %y)
  return %a, %b, %c : index, index, index
}

func.func @tiles(%n: index, %y: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %whole = affine.apply affine_map<(d0) -> (d0 - d0 mod 2)>(%n)
  %upper = affine.min affine_map<(d0) -> (d0, 6)>(%whole)
  %r = scf.for %i = %c0 to %upper step %c2 iter_args(%sum = %c0) -> index {
    %a = affine.min affine_map<(d0, d1) -> (2, d1 - d0)>(%i, %upper)
    %b = affine.min affine_map<(d0, d1, d2) -> (1, d2, d1 - d0)>(%i, %upper, %y)
    %c = affine.apply affine_map<(d0, d1) -> ((d0 + d1) mod 2 + (d0 + d1 mod 2) floordiv 4 + d0 mod 2)>(%i, %y)
    %next = affine.apply affine_map<(d0, d1, d2, d3) -> (d0 + d1 + d2 * 3 + d3 * 5)>(%sum, %a, %b, %c)
    scf.yield %next : index
  }
  return %r : index
}

func.func @joined_digits(%x: index, %y: index, %n: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %d:4 = affine.delinearize_index %x into (2, %n, 3) : index, index, index, index
  %a = affine.linearize_index [%d#0, %d#1, %d#2, %d#3, %y] by (2, %n, 3, 4) : index
  %b = affine.linearize_index [%c0, %x, %c0, %y] by (3, 1, 4) : index
  %e:2 = affine.delinearize_index %c5 into (3, 2) : index, index
  %f:3 = affine.delinearize_index %x into (1, 8, 1) : index, index, index
  %c = affine.linearize_index [%f#0, %e#0, %f#1] by (2, 3) : index
  %g = affine.linearize_index [%f#2, %e#1] by (2) : index
  return %a, %b, %c, %g : index, index, index, index
}

func.func @disjoint_digits(%x: index, %y: index) -> (index, index, index, index) {
  %zero = affine.apply affine_map<(d0) -> (d0 floordiv 5)>(%x)
  %a = affine.linearize_index disjoint [%x, %y] by (7, 6) : index
  %d:3 = affine.delinearize_index %a into (7, 2, 3) : index, index, index
  %b = affine.linearize_index disjoint [%zero, %y, %zero] by (1, 8, 1) : index
  return %d#0, %d#1, %d#2, %b : index, index, index, index
}

func.func @recomposed_digits(%x: index, %y: index) -> (index, index) {
  %d:3 = affine.delinearize_index %x into (2, 3, 5) : index, index, index
  %a = affine.apply affine_map<(i, j, k) -> (i * 15 + j * 5 + k)>(%d#0, %d#1, %d#2)
  %b = affine.apply affine_map<(i, j, k, y) -> (i * 15 + j * 5 + k + y)>(%d#0, %d#1, %d#2, %y)
  return %a, %b : index, index
}

func.func @size_of_other_op(%x: index, %t: tensor<4xi32>) -> index {
  %c0 = arith.constant 0 : index
  %bits = tensor.bitcast %t : tensor<4xi32> to tensor<?xf32>
  %size = tensor.dim %bits, %c0 : tensor<?xf32>
  %a = affine.apply affine_map<(d0, d1) -> (d0 + d1 * 2)>(%x, %size)
  %b = affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%a, %size)
  return %b : index
}

func.func @result_of_other_op(%x: index, %t: tensor<4xi32>) -> index {
  %any = tensor.cast %t : tensor<4xi32> to tensor<*xi32>
  %rank = tensor.rank %any : tensor<*xi32>
  %a = affine.apply affine_map<(d0, d1) -> (d0 + d1 * 2)>(%x, %rank)
  %b = affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%a, %rank)
  return %b : index
}

func.func @division_by_zero(%x: index, %c: i1) -> index {
  %c0 = arith.constant 0 : index
  %0 = scf.if %c -> index {
    %1 = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%x)[%c0]
    scf.yield %1 : index
  } else {
    scf.yield %x : index
  }
  return %0 : index
}

func.func @mod_by_negative(%x: index, %c: i1) -> index {
  %down = arith.constant -2 : index
  %0 = scf.if %c -> index {
    %1 = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%x)[%down]
    scf.yield %1 : index
  } else {
    scf.yield %x : index
  }
  return %0 : index
}

func.func @join_three_digits_of_dynamic_sizes(%x: index, %a: index, %b: index) -> index {
  %0:3 = affine.delinearize_index %x into (%a, %b) : index, index, index
  %1 = affine.linearize_index [%0#0, %0#1, %0#2] by (%a, %b) : index
  return %1 : index
}

func.func @digits_joined_by_other_sizes(%x: index, %a: index, %b: index) -> index {
  %0:3 = affine.delinearize_index %x into (%a, %b) : index, index, index
  %1 = affine.linearize_index [%0#0, %0#1, %0#2] by (%b, %b) : index
  return %1 : index
}

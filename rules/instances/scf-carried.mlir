func.func @unchanged_and_reset(%lo: index, %hi: index, %x: i32, %y: i32) -> (i32, i32) {
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %lo to %hi step %c1 iter_args(%a = %x, %b = %y) -> (i32, i32) {
    scf.yield %a, %y : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @swapped_equals(%lo: index, %hi: index, %x: i32) -> (i32, i32) {
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %lo to %hi step %c1 iter_args(%a = %x, %b = %x) -> (i32, i32) {
    scf.yield %b, %a : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @swapped_unequals_stay(%lo: index, %hi: index, %x: i32, %y: i32) -> (i32, i32) {
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %lo to %hi step %c1 iter_args(%a = %x, %b = %y) -> (i32, i32) {
    scf.yield %b, %a : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @repeated_only_with_one_start(%lo: index, %hi: index, %x: i32, %y: i32) -> (i32, i32, i32) {
  %c1 = arith.constant 1 : index
  %r:3 = scf.for %i = %lo to %hi step %c1 iter_args(%a = %x, %b = %x, %c = %y) -> (i32, i32, i32) {
    %s = arith.addi %a, %c : i32
    scf.yield %s, %s, %s : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

func.func @unchanged_in_while(%n: index, %x: i64, %y: i32) -> (index, i64, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = scf.while (%i = %c0, %a = %x, %b = %y) : (index, i64, i32) -> (index, i64, i32) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %a, %b : index, i64, i32
  } do {
  ^bb0(%j: index, %c: i64, %d: i32):
    %next = arith.addi %j, %c1 : index
    %square = arith.muli %d, %d : i32
    scf.yield %next, %c, %square : index, i64, i32
  }
  return %r#0, %r#1, %r#2 : index, i64, i32
}

func.func @computed_in_both_branches(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  %r:2 = scf.if %c -> (i32, i32) {
    %s = arith.addi %x, %y : i32
    %k = arith.constant 7 : i32
    scf.yield %s, %k : i32, i32
  } else {
    %s = arith.addi %y, %x : i32
    %k = arith.constant 7 : i32
    scf.yield %s, %k : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @size_kept_through_branch_and_loop(%t: tensor<?xf32>, %n: index, %c: i1, %x: f32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<?xf32> {
    %b = scf.if %c -> tensor<?xf32> {
      %inner = scf.for %j = %c0 to %i step %c1 iter_args(%d = %a) -> tensor<?xf32> {
        %e = tensor.insert %x into %d[%j] : tensor<?xf32>
        scf.yield %e : tensor<?xf32>
      }
      scf.yield %inner : tensor<?xf32>
    } else {
      scf.yield %a : tensor<?xf32>
    }
    scf.yield %b : tensor<?xf32>
  }
  %size = tensor.dim %r, %c0 : tensor<?xf32>
  return %size : index
}

func.func @growing_size_stays(%t: tensor<?xf32>, %u: tensor<1xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<?xf32> {
    %b = tensor.concat dim(0) %a, %u : (tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  %size = tensor.dim %r, %c0 : tensor<?xf32>
  return %size : index
}

func.func @casts_around_for(%t: tensor<8xf32>, %n: index, %x: f32) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %open = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %open) -> tensor<?xf32> {
    %b = tensor.insert %x into %a[%i] : tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  %closed = tensor.cast %r : tensor<?xf32> to tensor<8xf32>
  return %closed : tensor<8xf32>
}

func.func @casts_around_forall(%t: tensor<8xf32>, %u: tensor<1xf32>) -> tensor<8xf32> {
  %c4 = arith.constant 4 : index
  %open = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %r = scf.forall (%i) in (%c4) shared_outs(%a = %open) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %a[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %closed = tensor.cast %r : tensor<?xf32> to tensor<8xf32>
  return %closed : tensor<8xf32>
}

func.func @idle_shared_outputs(%t: tensor<4xf32>, %u: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %r:3 = scf.forall (%i) in (3) shared_outs(%a = %t, %b = %u, %c = %t) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
    %part = tensor.extract_slice %b[%i] [1] [1] : tensor<4xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %a[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %part into %c[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r#0, %r#1 : tensor<4xf32>, tensor<4xf32>
}

func.func @rank_0_carried(%x: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = tensor.from_elements %x : tensor<i32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<i32> {
    %b = arith.muli %a, %a : tensor<i32>
    scf.yield %b : tensor<i32>
  }
  %e = tensor.extract %r[] : tensor<i32>
  return %e : i32
}

// When buffers are allocated, reused and freed.

func.func @dead_buffers_are_reused(%v0: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %v1_out = tensor.empty() : tensor<8x8xf32>
  %v1 = linalg.transpose ins(%v0 : tensor<8x8xf32>) outs(%v1_out : tensor<8x8xf32>) permutation = [1, 0]
  %v2_out = tensor.empty() : tensor<8x8xf32>
  %v2 = linalg.transpose ins(%v1 : tensor<8x8xf32>) outs(%v2_out : tensor<8x8xf32>) permutation = [1, 0]
  %v3_out = tensor.empty() : tensor<8x8xf32>
  %v3 = linalg.transpose ins(%v2 : tensor<8x8xf32>) outs(%v3_out : tensor<8x8xf32>) permutation = [1, 0]
  %v4_out = tensor.empty() : tensor<8x8xf32>
  %v4 = linalg.transpose ins(%v3 : tensor<8x8xf32>) outs(%v4_out : tensor<8x8xf32>) permutation = [1, 0]
  %v5_out = tensor.empty() : tensor<8x8xf32>
  %v5 = linalg.transpose ins(%v4 : tensor<8x8xf32>) outs(%v5_out : tensor<8x8xf32>) permutation = [1, 0]
  %v6_out = tensor.empty() : tensor<8x8xf32>
  %v6 = linalg.transpose ins(%v5 : tensor<8x8xf32>) outs(%v6_out : tensor<8x8xf32>) permutation = [1, 0]
  %v7_out = tensor.empty() : tensor<8x8xf32>
  %v7 = linalg.transpose ins(%v6 : tensor<8x8xf32>) outs(%v7_out : tensor<8x8xf32>) permutation = [1, 0]
  return %v7 : tensor<8x8xf32>
}

func.func @a_stencil_copies_only_its_border(%x: tensor<50xf32>, %n: index) -> tensor<50xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<50xf32> {
    %left = tensor.extract_slice %a[0] [48] [1] : tensor<50xf32> to tensor<48xf32>
    %right = tensor.extract_slice %a[2] [48] [1] : tensor<50xf32> to tensor<48xf32>
    %sum = arith.addf %left, %right : tensor<48xf32>
    %b = tensor.insert_slice %sum into %a[1] [48] [1] : tensor<48xf32> into tensor<50xf32>
    scf.yield %b : tensor<50xf32>
  }
  return %r : tensor<50xf32>
}

func.func @a_bounded_tile_is_allocated_once(%x: tensor<10xf32>, %zero: tensor<f32>) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %r = scf.for %i = %c0 to %c10 step %c4 iter_args(%sum = %zero) -> tensor<f32> {
    %n = affine.min affine_map<(i) -> (10 - i, 4)>(%i)
    %tile = tensor.extract_slice %x[%i] [%n] [1] : tensor<10xf32> to tensor<?xf32>
    %t = arith.negf %tile : tensor<?xf32>
    %more = linalg.dot ins(%t, %t : tensor<?xf32>, tensor<?xf32>) outs(%sum : tensor<f32>) -> tensor<f32>
    scf.yield %more : tensor<f32>
  }
  return %r : tensor<f32>
}

func.func @threads_do_not_share_a_temporary(%x: tensor<8x8xf32>, %y: tensor<2x8x8xf32>) -> tensor<2x8x8xf32> {
  %r = scf.forall (%i) in (2) shared_outs(%o = %y) -> tensor<2x8x8xf32> {
    %a_out = tensor.empty() : tensor<8x8xf32>
    %a = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) permutation = [1, 0]
    %b_out = tensor.empty() : tensor<8x8xf32>
    %b = linalg.transpose ins(%a : tensor<8x8xf32>) outs(%b_out : tensor<8x8xf32>) permutation = [1, 0]
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %b into %o[%i, 0, 0] [1, 8, 8] [1, 1, 1] : tensor<8x8xf32> into tensor<2x8x8xf32>
    }
  }
  return %r : tensor<2x8x8xf32>
}

func.func @a_loop_may_grow_what_it_carries(%x: tensor<?xi32>, %y: tensor<2xi32>, %n: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xi32> {
    %b = tensor.concat dim(0) %a, %y : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
    scf.yield %b : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

func.func @a_branch_may_give_an_argument_or_a_new_buffer(%x: tensor<8x8xf32>, %which: index) -> tensor<8x8xf32> {
  %r = scf.index_switch %which -> tensor<8x8xf32>
  case 1 { scf.yield %x : tensor<8x8xf32> }
  default { %b_out = tensor.empty() : tensor<8x8xf32>
    %b = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%b_out : tensor<8x8xf32>) permutation = [1, 0]
    scf.yield %b : tensor<8x8xf32> }
  return %r : tensor<8x8xf32>
}

func.func @blocks_in_a_region_free_what_they_leave(%x: tensor<8x8xf32> {bufferization.writable = true}, %c: i1) -> tensor<8x8xf32> {
  %r = scf.execute_region -> tensor<8x8xf32> {
    %a_out = tensor.empty() : tensor<8x8xf32>
    %a = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) permutation = [1, 0]
    cf.cond_br %c, ^one(%x : tensor<8x8xf32>), ^two
  ^one(%b: tensor<8x8xf32>):
    scf.yield %b : tensor<8x8xf32>
  ^two:
    scf.yield %a : tensor<8x8xf32>
  }
  return %r : tensor<8x8xf32>
}

func.func @a_fill_waits_for_its_user(%x: tensor<8x8xf32>, %zero: f32) -> tensor<8x8xf32> {
  %z = tensor.splat %zero : tensor<8x8xf32>
  %a_out = tensor.empty() : tensor<8x8xf32>
  %a = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) permutation = [1, 0]
  %b_out = tensor.empty() : tensor<8x8xf32>
  %b = linalg.transpose ins(%a : tensor<8x8xf32>) outs(%b_out : tensor<8x8xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%b, %x : tensor<8x8xf32>, tensor<8x8xf32>) outs(%z : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

func.func @concatenations_of_all_earlier_features_share_one_buffer(%y0: tensor<8x8xf32>, %y1: tensor<8x8xf32>, %w: tensor<8x32xf32>) -> tensor<40x8xf32> {
  %zero = arith.constant 0.0 : f32
  %all2 = tensor.concat dim(0) %y0, %y1
    : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<16x8xf32>
  %e2 = tensor.empty() : tensor<8x8xf32>
  %z2 = linalg.fill ins(%zero : f32) outs(%e2 : tensor<8x8xf32>) -> tensor<8x8xf32>
  %w2 = tensor.extract_slice %w[0, 0] [8, 16] [1, 1] : tensor<8x32xf32> to tensor<8x16xf32>
  %y2 = linalg.matmul ins(%w2, %all2 : tensor<8x16xf32>, tensor<16x8xf32>) outs(%z2 : tensor<8x8xf32>) -> tensor<8x8xf32>
  %all3 = tensor.concat dim(0) %y0, %y1, %y2
    : (tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<24x8xf32>
  %e3 = tensor.empty() : tensor<8x8xf32>
  %z3 = linalg.fill ins(%zero : f32) outs(%e3 : tensor<8x8xf32>) -> tensor<8x8xf32>
  %w3 = tensor.extract_slice %w[0, 0] [8, 24] [1, 1] : tensor<8x32xf32> to tensor<8x24xf32>
  %y3 = linalg.matmul ins(%w3, %all3 : tensor<8x24xf32>, tensor<24x8xf32>) outs(%z3 : tensor<8x8xf32>) -> tensor<8x8xf32>
  %all4 = tensor.concat dim(0) %y0, %y1, %y2, %y3
    : (tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<32x8xf32>
  %e4 = tensor.empty() : tensor<8x8xf32>
  %z4 = linalg.fill ins(%zero : f32) outs(%e4 : tensor<8x8xf32>) -> tensor<8x8xf32>
  %w4 = tensor.extract_slice %w[0, 0] [8, 32] [1, 1] : tensor<8x32xf32> to tensor<8x32xf32>
  %y4 = linalg.matmul ins(%w4, %all4 : tensor<8x32xf32>, tensor<32x8xf32>) outs(%z4 : tensor<8x8xf32>) -> tensor<8x8xf32>
  %r = tensor.concat dim(0) %y0, %y1, %y2, %y3, %y4 : (tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<40x8xf32>
  return %r : tensor<40x8xf32>
}

// Where each op writes its result.

func.func @an_op_overwrites_an_input_that_dies(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %a_out = tensor.empty() : tensor<8x8xf32>
  %a = linalg.negf ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) -> tensor<8x8xf32>
  %b_out = tensor.empty() : tensor<8x8xf32>
  %b = linalg.abs ins(%a : tensor<8x8xf32>) outs(%b_out : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %b : tensor<8x8xf32>
}

func.func @an_input_that_is_read_out_of_step_is_not_overwritten(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %a_out = tensor.empty() : tensor<8x8xf32>
  %a = linalg.negf ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) -> tensor<8x8xf32>
  %b_out = tensor.empty() : tensor<8x8xf32>
  %b = linalg.transpose ins(%a : tensor<8x8xf32>) outs(%b_out : tensor<8x8xf32>) permutation = [1, 0]
  return %b : tensor<8x8xf32>
}

func.func @an_input_is_overwritten_through_a_reshape_in_its_map(%x: tensor<64xf32>) -> tensor<8x8xf32> {
  %a = arith.negf %x : tensor<64xf32>
  %e = tensor.empty() : tensor<8x8xf32>
  %b = linalg.generic {iterator_types = ["parallel", "parallel"], indexing_maps = [
    affine_map<(i, j) -> (i * 8 + j)>, affine_map<(i, j) -> (i, j)>]} ins(%a : tensor<64xf32>) outs(%e : tensor<8x8xf32>) {
  ^bb0(%p: f32, %q: f32):
    %r = arith.mulf %p, %p : f32
    linalg.yield %r : f32
  } -> tensor<8x8xf32>
  return %b : tensor<8x8xf32>
}

func.func @a_row_is_computed_in_a_slice_whose_offset_comes_later(%table: tensor<5x1x8xf32>, %v: tensor<8xf32>, %key: index) -> tensor<5x1x8xf32> {
  %row_out = tensor.empty() : tensor<8xf32>
  %row = linalg.negf ins(%v : tensor<8xf32>) outs(%row_out : tensor<8xf32>) -> tensor<8xf32>
  %at = affine.apply affine_map<(d0) -> (d0 mod 5)>(%key)
  %r = tensor.insert_slice %row into %table[%at, 0, 0] [1, 1, 8] [1, 1, 1] : tensor<8xf32> into tensor<5x1x8xf32>
  return %r : tensor<5x1x8xf32>
}

func.func @unit_dimensions_with_equal_strides_can_be_dropped(%a: tensor<1x?xi32>, %b: tensor<1x1x1xi32>) -> tensor<1x1x1xi32> {
  %c1 = arith.constant 1 : index
  %r = tensor.insert_slice %a into %b[0, 0, 0] [1, %c1, 1] [1, 2, 1] : tensor<1x?xi32> into tensor<1x1x1xi32>
  return %r : tensor<1x1x1xi32>
}

func.func @pieces_are_computed_inside_a_padded_concatenation__static(%x: tensor<8xf32>, %y: tensor<8xf32>, %fill: f32) -> tensor<19xf32> {
  %a = arith.negf %x : tensor<8xf32>
  %b = arith.mulf %y, %y : tensor<8xf32>
  %c = tensor.concat dim(0) %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<16xf32>
  %p = tensor.pad %c low[1] high[2] { ^bb0(%i: index): tensor.yield %fill : f32 } : tensor<16xf32> to tensor<19xf32>
  return %p : tensor<19xf32>
}

func.func @pieces_are_computed_inside_a_padded_concatenation__dynamic(%x: tensor<?xf32>, %y: tensor<?xf32>, %fill: f32) -> tensor<?xf32> {
  %a = arith.negf %x : tensor<?xf32>
  %b = arith.mulf %y, %y : tensor<?xf32>
  %c = tensor.concat dim(0) %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %p = tensor.pad %c low[1] high[2] { ^bb0(%i: index): tensor.yield %fill : f32 } : tensor<?xf32> to tensor<?xf32>
  return %p : tensor<?xf32>
}

func.func @a_shared_fill_is_made_again(%x: tensor<8x8xf32>, %y: tensor<8x8xf32>, %zero: f32) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %z = tensor.splat %zero : tensor<8x8xf32>
  %a = linalg.matmul ins(%x, %y : tensor<8x8xf32>, tensor<8x8xf32>) outs(%z : tensor<8x8xf32>) -> tensor<8x8xf32>
  %b = linalg.matmul ins(%y, %x : tensor<8x8xf32>, tensor<8x8xf32>) outs(%z : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %a, %b : tensor<8x8xf32>, tensor<8x8xf32>
}

func.func @an_update_waits_for_a_later_reader(%x: tensor<8x8xf32>, %w: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %a = linalg.matmul ins(%w, %w : tensor<8x8xf32>, tensor<8x8xf32>) outs(%x : tensor<8x8xf32>) -> tensor<8x8xf32>
  %b_out = tensor.empty() : tensor<8x8xf32>
  %b = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%b_out : tensor<8x8xf32>) permutation = [1, 0]
  return %a, %b : tensor<8x8xf32>, tensor<8x8xf32>
}

func.func @a_read_only_argument_is_copied_before_an_update(%x: tensor<8x8xf32> {bufferization.writable = false}, %w: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %a = linalg.matmul ins(%w, %w : tensor<8x8xf32>, tensor<8x8xf32>) outs(%x : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %a : tensor<8x8xf32>
}

func.func @overlapping_slices_move_through_a_temporary(%x: tensor<8xf32>) -> tensor<8xf32> {
  %s = tensor.extract_slice %x[0] [6] [1] : tensor<8xf32> to tensor<6xf32>
  %r = tensor.insert_slice %s into %x[2] [6] [1] : tensor<6xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

func.func @a_result_goes_into_a_writable_argument_that_is_dead(%x: tensor<8x8xf32>, %spare: tensor<8x8xf32> {bufferization.writable = true}) -> tensor<8x8xf32> {
  %b_out = tensor.empty() : tensor<8x8xf32>
  %b = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%b_out : tensor<8x8xf32>) permutation = [1, 0]
  return %b : tensor<8x8xf32>
}

func.func @threads_compute_their_tiles_in_the_shared_tensor(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %e = tensor.empty() : tensor<8x8xf32>
  %r = scf.forall (%i) in (8) shared_outs(%o = %e) -> tensor<8x8xf32> {
    %s = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : tensor<8x8xf32> to tensor<8xf32>
    %t = arith.negf %s : tensor<8xf32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %t into %o[0, %i] [8, 1] [1, 1] : tensor<8xf32> into tensor<8x8xf32> }
  }
  return %r : tensor<8x8xf32>
}

func.func @a_gate_overwrites_one_half_of_its_input(%x: tensor<8x8xf32>, %w: tensor<4x1xf32>, %y: tensor<8x1xf32>) -> tensor<8x1xf32> {
  %a_out = tensor.empty() : tensor<8x8xf32>
  %a = linalg.negf ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) -> tensor<8x8xf32>
  %left = tensor.extract_slice %a[0, 0] [8, 4] [1, 1] : tensor<8x8xf32> to tensor<8x4xf32>
  %right = tensor.extract_slice %a[0, 4] [8, 4] [1, 1] : tensor<8x8xf32> to tensor<8x4xf32>
  %gated = arith.mulf %left, %right : tensor<8x4xf32>
  %r = linalg.matmul ins(%gated, %w : tensor<8x4xf32>, tensor<4x1xf32>) outs(%y : tensor<8x1xf32>) -> tensor<8x1xf32>
  return %r : tensor<8x1xf32>
}

func.func @a_chain_is_computed_in_a_concatenation_that_already_has_its_buffer(%x: tensor<8x8xf32>, %y: tensor<8x8xf32>) -> tensor<16x8xf32> {
  %a_out = tensor.empty() : tensor<8x8xf32>
  %a = linalg.negf ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) -> tensor<8x8xf32>
  %t_out = tensor.empty() : tensor<8x8xf32>
  %t = linalg.transpose ins(%y : tensor<8x8xf32>) outs(%t_out : tensor<8x8xf32>) permutation = [1, 0]
  %b_out = tensor.empty() : tensor<8x8xf32>
  %b = linalg.abs ins(%t : tensor<8x8xf32>) outs(%b_out : tensor<8x8xf32>) -> tensor<8x8xf32>
  %r = tensor.concat dim(0) %a, %b : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<16x8xf32>
  return %r : tensor<16x8xf32>
}

func.func @an_initial_value_is_copied_only_if_it_may_be_read__three_trips(%x: tensor<8x8xf32> {bufferization.writable = false}, %y: tensor<8x8xf32>, %n: index) -> tensor<8x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %x) -> tensor<8x8xf32> {
    %next = linalg.negf ins(%y : tensor<8x8xf32>) outs(%t : tensor<8x8xf32>) -> tensor<8x8xf32>
    scf.yield %next : tensor<8x8xf32>
  }
  return %r : tensor<8x8xf32>
}

func.func @an_initial_value_is_copied_only_if_it_may_be_read__any_trips(%x: tensor<8x8xf32> {bufferization.writable = false}, %y: tensor<8x8xf32>, %n: index) -> tensor<8x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %x) -> tensor<8x8xf32> {
    %next = linalg.negf ins(%y : tensor<8x8xf32>) outs(%t : tensor<8x8xf32>) -> tensor<8x8xf32>
    scf.yield %next : tensor<8x8xf32>
  }
  return %r : tensor<8x8xf32>
}

func.func @the_first_rows_of_a_new_buffer_are_returned_as_they_are__yes(%x: tensor<8x8xf32>) -> (tensor<4x8xf32>, tensor<8x8xf32>) {
  %a_out = tensor.empty() : tensor<8x8xf32>
  %a = linalg.negf ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) -> tensor<8x8xf32>
  %r = tensor.extract_slice %a[0, 0] [4, 8] [1, 1] : tensor<8x8xf32> to tensor<4x8xf32>
  return %r, %x : tensor<4x8xf32>, tensor<8x8xf32>
}

func.func @the_first_rows_of_a_new_buffer_are_returned_as_they_are__not_at_an_offset(%x: tensor<8x8xf32>) -> (tensor<4x8xf32>, tensor<8x8xf32>) {
  %a_out = tensor.empty() : tensor<8x8xf32>
  %a = linalg.negf ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) -> tensor<8x8xf32>
  %r = tensor.extract_slice %a[1, 0] [4, 8] [1, 1] : tensor<8x8xf32> to tensor<4x8xf32>
  return %r, %x : tensor<4x8xf32>, tensor<8x8xf32>
}

func.func @the_first_rows_of_a_new_buffer_are_returned_as_they_are__not_beside_the_whole(%x: tensor<8x8xf32>) -> (tensor<4x8xf32>, tensor<8x8xf32>) {
  %a_out = tensor.empty() : tensor<8x8xf32>
  %a = linalg.negf ins(%x : tensor<8x8xf32>) outs(%a_out : tensor<8x8xf32>) -> tensor<8x8xf32>
  %r = tensor.extract_slice %a[0, 0] [4, 8] [1, 1] : tensor<8x8xf32> to tensor<4x8xf32>
  return %r, %a : tensor<4x8xf32>, tensor<8x8xf32>
}

func.func @sizes_may_depend_on_the_index_of_an_affine_loop(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = affine.for %i = 1 to 3 iter_args(%t = %x) -> tensor<8x8xf32> {
    %part = tensor.extract_slice %t[0, 0] [%i, %i] [1, 1] : tensor<8x8xf32> to tensor<?x?xf32>
    %twice = tensor.concat dim(0) %part, %part : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    %flat = tensor.collapse_shape %twice [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
    %c0 = arith.constant 0 : index
    %n = tensor.dim %flat, %c0 : tensor<?xf32>
    %next = tensor.insert_slice %flat into %t[%i, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<8x8xf32>
    affine.yield %next : tensor<8x8xf32>
  }
  return %r : tensor<8x8xf32>
}

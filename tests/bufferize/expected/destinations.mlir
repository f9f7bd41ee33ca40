// @an_op_overwrites_an_input_that_dies allocates [256], copies []
// @an_input_that_is_read_out_of_step_is_not_overwritten allocates [256, 256], copies []
// @an_input_is_overwritten_through_a_reshape_in_its_map allocates [256], copies []
// @a_row_is_computed_in_a_slice_whose_offset_comes_later allocates [], copies []
// @unit_dimensions_with_equal_strides_can_be_dropped allocates [], copies ['?']
// @pieces_are_computed_inside_a_padded_concatenation__static allocates [76], copies []
// @pieces_are_computed_inside_a_padded_concatenation__dynamic allocates ['?'], copies []
// @a_shared_fill_is_made_again allocates [256, 256], copies []
// @an_update_waits_for_a_later_reader allocates [256], copies []
// @a_read_only_argument_is_copied_before_an_update allocates [256], copies [256]
// @overlapping_slices_move_through_a_temporary allocates [24], copies [24, 24]
// @a_result_goes_into_a_writable_argument_that_is_dead allocates [], copies []
// @threads_compute_their_tiles_in_the_shared_tensor allocates [256], copies []
// @a_gate_overwrites_one_half_of_its_input allocates [256], copies []
// @a_chain_is_computed_in_a_concatenation_that_already_has_its_buffer allocates [512], copies []
// @an_initial_value_is_copied_only_if_it_may_be_read__three_trips allocates [256], copies []
// @an_initial_value_is_copied_only_if_it_may_be_read__any_trips allocates [256], copies [256]
// @the_first_rows_of_a_new_buffer_are_returned_as_they_are__yes allocates [256], copies []
// @the_first_rows_of_a_new_buffer_are_returned_as_they_are__not_at_an_offset allocates [256, 128], copies [128]
// @the_first_rows_of_a_new_buffer_are_returned_as_they_are__not_beside_the_whole allocates [256, 256], copies [256]
// @sizes_may_depend_on_the_index_of_an_affine_loop allocates [], copies ['?', '?']
module {
  func.func @an_op_overwrites_an_input_that_dies(%arg0: memref<8x8xf32>) -> memref<8x8xf32> {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.negf ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    linalg.abs ins(%alloc : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    return %alloc : memref<8x8xf32>
  }
  func.func @an_input_that_is_read_out_of_step_is_not_overwritten(%arg0: memref<8x8xf32>) -> memref<8x8xf32> {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.negf ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    %alloc_0 = memref.alloc() : memref<8x8xf32>
    linalg.transpose ins(%alloc : memref<8x8xf32>) outs(%alloc_0 : memref<8x8xf32>) permutation = [1, 0] 
    memref.dealloc %alloc : memref<8x8xf32>
    return %alloc_0 : memref<8x8xf32>
  }
  func.func @an_input_is_overwritten_through_a_reshape_in_its_map(%arg0: memref<64xf32>) -> memref<8x8xf32> {
    %alloc = memref.alloc() : memref<64xf32>
    linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : memref<64xf32>) outs(%alloc : memref<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %0 = arith.negf %in : f32
      linalg.yield %0 : f32
    }
    %reinterpret_cast = memref.reinterpret_cast %alloc to offset: [0], sizes: [8, 8], strides: [8, 1] : memref<64xf32> to memref<8x8xf32>
    linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0 * 8 + d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%alloc : memref<64xf32>) outs(%reinterpret_cast : memref<8x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %0 = arith.mulf %in, %in : f32
      linalg.yield %0 : f32
    }
    return %reinterpret_cast : memref<8x8xf32>
  }
  func.func @a_row_is_computed_in_a_slice_whose_offset_comes_later(%arg0: memref<5x1x8xf32>, %arg1: memref<8xf32>, %arg2: index) -> memref<5x1x8xf32> {
    %0 = affine.apply affine_map<(d0) -> (d0 mod 5)>(%arg2)
    %subview = memref.subview %arg0[%0, 0, 0] [1, 1, 8] [1, 1, 1] : memref<5x1x8xf32> to memref<8xf32, strided<[1], offset: ?>>
    linalg.negf ins(%arg1 : memref<8xf32>) outs(%subview : memref<8xf32, strided<[1], offset: ?>>)
    return %arg0 : memref<5x1x8xf32>
  }
  func.func @unit_dimensions_with_equal_strides_can_be_dropped(%arg0: memref<1x?xi32>, %arg1: memref<1x1x1xi32>) -> memref<1x1x1xi32> {
    %c1 = arith.constant 1 : index
    %subview = memref.subview %arg1[0, 0, 0] [1, %c1, 1] [1, 2, 1] : memref<1x1x1xi32> to memref<1x?x1xi32, strided<[1, 2, 1]>>
    %collapse_shape = memref.collapse_shape %subview [[0], [1, 2]] : memref<1x?x1xi32, strided<[1, 2, 1]>> into memref<1x?xi32, strided<[1, 2]>>
    linalg.copy ins(%arg0 : memref<1x?xi32>) outs(%collapse_shape : memref<1x?xi32, strided<[1, 2]>>)
    return %arg1 : memref<1x1x1xi32>
  }
  func.func @pieces_are_computed_inside_a_padded_concatenation__static(%arg0: memref<8xf32>, %arg1: memref<8xf32>, %arg2: f32) -> memref<19xf32> {
    %alloc = memref.alloc() : memref<19xf32>
    %subview = memref.subview %alloc[1] [16] [1] : memref<19xf32> to memref<16xf32, strided<[1], offset: 1>>
    %subview_0 = memref.subview %subview[0] [8] [1] : memref<16xf32, strided<[1], offset: 1>> to memref<8xf32, strided<[1], offset: 1>>
    linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : memref<8xf32>) outs(%subview_0 : memref<8xf32, strided<[1], offset: 1>>) {
    ^bb0(%in: f32, %out: f32):
      %0 = arith.negf %in : f32
      linalg.yield %0 : f32
    }
    %subview_1 = memref.subview %subview[8] [8] [1] : memref<16xf32, strided<[1], offset: 1>> to memref<8xf32, strided<[1], offset: 9>>
    linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg1, %arg1 : memref<8xf32>, memref<8xf32>) outs(%subview_1 : memref<8xf32, strided<[1], offset: 9>>) {
    ^bb0(%in: f32, %in_4: f32, %out: f32):
      %0 = arith.mulf %in_4, %in_4 : f32
      linalg.yield %0 : f32
    }
    %subview_2 = memref.subview %alloc[0] [1] [1] : memref<19xf32> to memref<1xf32, strided<[1]>>
    linalg.fill ins(%arg2 : f32) outs(%subview_2 : memref<1xf32, strided<[1]>>)
    %subview_3 = memref.subview %alloc[17] [2] [1] : memref<19xf32> to memref<2xf32, strided<[1], offset: 17>>
    linalg.fill ins(%arg2 : f32) outs(%subview_3 : memref<2xf32, strided<[1], offset: 17>>)
    return %alloc : memref<19xf32>
  }
  func.func @pieces_are_computed_inside_a_padded_concatenation__dynamic(%arg0: memref<?xf32>, %arg1: memref<?xf32>, %arg2: f32) -> memref<?xf32> {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %dim = memref.dim %arg0, %c0 : memref<?xf32>
    %dim_1 = memref.dim %arg1, %c0_0 : memref<?xf32>
    %0 = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%dim, %dim_1)
    %1 = affine.apply affine_map<(d0) -> (d0 + 3)>(%0)
    %2 = affine.apply affine_map<(d0) -> (d0 + 1)>(%0)
    %alloc = memref.alloc(%1) : memref<?xf32>
    %subview = memref.subview %alloc[1] [%0] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: 1>>
    %subview_2 = memref.subview %subview[0] [%dim] [1] : memref<?xf32, strided<[1], offset: 1>> to memref<?xf32, strided<[1], offset: 1>>
    linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : memref<?xf32>) outs(%subview_2 : memref<?xf32, strided<[1], offset: 1>>) {
    ^bb0(%in: f32, %out: f32):
      %3 = arith.negf %in : f32
      linalg.yield %3 : f32
    }
    %subview_3 = memref.subview %subview[%dim] [%dim_1] [1] : memref<?xf32, strided<[1], offset: 1>> to memref<?xf32, strided<[1], offset: ?>>
    linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%subview_3 : memref<?xf32, strided<[1], offset: ?>>) {
    ^bb0(%in: f32, %in_6: f32, %out: f32):
      %3 = arith.mulf %in_6, %in_6 : f32
      linalg.yield %3 : f32
    }
    %subview_4 = memref.subview %alloc[0] [1] [1] : memref<?xf32> to memref<1xf32, strided<[1]>>
    linalg.fill ins(%arg2 : f32) outs(%subview_4 : memref<1xf32, strided<[1]>>)
    %subview_5 = memref.subview %alloc[%2] [2] [1] : memref<?xf32> to memref<2xf32, strided<[1], offset: ?>>
    linalg.fill ins(%arg2 : f32) outs(%subview_5 : memref<2xf32, strided<[1], offset: ?>>)
    return %alloc : memref<?xf32>
  }
  func.func @a_shared_fill_is_made_again(%arg0: memref<8x8xf32>, %arg1: memref<8x8xf32>, %arg2: f32) -> (memref<8x8xf32>, memref<8x8xf32>) {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.fill ins(%arg2 : f32) outs(%alloc : memref<8x8xf32>)
    linalg.matmul ins(%arg0, %arg1 : memref<8x8xf32>, memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    %alloc_0 = memref.alloc() : memref<8x8xf32>
    linalg.fill ins(%arg2 : f32) outs(%alloc_0 : memref<8x8xf32>)
    linalg.matmul ins(%arg1, %arg0 : memref<8x8xf32>, memref<8x8xf32>) outs(%alloc_0 : memref<8x8xf32>)
    return %alloc, %alloc_0 : memref<8x8xf32>, memref<8x8xf32>
  }
  func.func @an_update_waits_for_a_later_reader(%arg0: memref<8x8xf32>, %arg1: memref<8x8xf32>) -> (memref<8x8xf32>, memref<8x8xf32>) {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.transpose ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>) permutation = [1, 0] 
    linalg.matmul ins(%arg1, %arg1 : memref<8x8xf32>, memref<8x8xf32>) outs(%arg0 : memref<8x8xf32>)
    return %arg0, %alloc : memref<8x8xf32>, memref<8x8xf32>
  }
  func.func @a_read_only_argument_is_copied_before_an_update(%arg0: memref<8x8xf32> {bufferization.writable = false}, %arg1: memref<8x8xf32>) -> memref<8x8xf32> {
    %alloc = memref.alloc() : memref<8x8xf32>
    memref.copy %arg0, %alloc : memref<8x8xf32> to memref<8x8xf32>
    linalg.matmul ins(%arg1, %arg1 : memref<8x8xf32>, memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    return %alloc : memref<8x8xf32>
  }
  func.func @overlapping_slices_move_through_a_temporary(%arg0: memref<8xf32>) -> memref<8xf32> {
    %alloc = memref.alloc() : memref<6xf32>
    %subview = memref.subview %arg0[0] [6] [1] : memref<8xf32> to memref<6xf32, strided<[1]>>
    linalg.copy ins(%subview : memref<6xf32, strided<[1]>>) outs(%alloc : memref<6xf32>)
    %subview_0 = memref.subview %arg0[2] [6] [1] : memref<8xf32> to memref<6xf32, strided<[1], offset: 2>>
    linalg.copy ins(%alloc : memref<6xf32>) outs(%subview_0 : memref<6xf32, strided<[1], offset: 2>>)
    memref.dealloc %alloc : memref<6xf32>
    return %arg0 : memref<8xf32>
  }
  func.func @a_result_goes_into_a_writable_argument_that_is_dead(%arg0: memref<8x8xf32>, %arg1: memref<8x8xf32> {bufferization.writable = true}) -> memref<8x8xf32> {
    linalg.transpose ins(%arg0 : memref<8x8xf32>) outs(%arg1 : memref<8x8xf32>) permutation = [1, 0] 
    return %arg1 : memref<8x8xf32>
  }
  func.func @threads_compute_their_tiles_in_the_shared_tensor(%arg0: memref<8x8xf32>) -> memref<8x8xf32> {
    %alloc = memref.alloc() : memref<8x8xf32>
    scf.forall (%arg1) in (8) {
      %subview = memref.subview %arg0[%arg1, 0] [1, 8] [1, 1] : memref<8x8xf32> to memref<8xf32, strided<[1], offset: ?>>
      %subview_0 = memref.subview %alloc[0, %arg1] [8, 1] [1, 1] : memref<8x8xf32> to memref<8xf32, strided<[8], offset: ?>>
      linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%subview : memref<8xf32, strided<[1], offset: ?>>) outs(%subview_0 : memref<8xf32, strided<[8], offset: ?>>) {
      ^bb0(%in: f32, %out: f32):
        %0 = arith.negf %in : f32
        linalg.yield %0 : f32
      }
    }
    return %alloc : memref<8x8xf32>
  }
  func.func @a_gate_overwrites_one_half_of_its_input(%arg0: memref<8x8xf32>, %arg1: memref<4x1xf32>, %arg2: memref<8x1xf32>) -> memref<8x1xf32> {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.negf ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    %subview = memref.subview %alloc[0, 0] [8, 4] [1, 1] : memref<8x8xf32> to memref<8x4xf32, strided<[8, 1]>>
    %subview_0 = memref.subview %alloc[0, 4] [8, 4] [1, 1] : memref<8x8xf32> to memref<8x4xf32, strided<[8, 1], offset: 4>>
    linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%subview, %subview_0 : memref<8x4xf32, strided<[8, 1]>>, memref<8x4xf32, strided<[8, 1], offset: 4>>) outs(%subview : memref<8x4xf32, strided<[8, 1]>>) {
    ^bb0(%in: f32, %in_1: f32, %out: f32):
      %0 = arith.mulf %in, %in_1 : f32
      linalg.yield %0 : f32
    }
    linalg.matmul ins(%subview, %arg1 : memref<8x4xf32, strided<[8, 1]>>, memref<4x1xf32>) outs(%arg2 : memref<8x1xf32>)
    memref.dealloc %alloc : memref<8x8xf32>
    return %arg2 : memref<8x1xf32>
  }
  func.func @a_chain_is_computed_in_a_concatenation_that_already_has_its_buffer(%arg0: memref<8x8xf32>, %arg1: memref<8x8xf32>) -> memref<16x8xf32> {
    %alloc = memref.alloc() : memref<16x8xf32>
    %subview = memref.subview %alloc[0, 0] [8, 8] [1, 1] : memref<16x8xf32> to memref<8x8xf32, strided<[8, 1]>>
    linalg.negf ins(%arg0 : memref<8x8xf32>) outs(%subview : memref<8x8xf32, strided<[8, 1]>>)
    %subview_0 = memref.subview %alloc[8, 0] [8, 8] [1, 1] : memref<16x8xf32> to memref<8x8xf32, strided<[8, 1], offset: 64>>
    linalg.transpose ins(%arg1 : memref<8x8xf32>) outs(%subview_0 : memref<8x8xf32, strided<[8, 1], offset: 64>>) permutation = [1, 0] 
    %subview_1 = memref.subview %alloc[8, 0] [8, 8] [1, 1] : memref<16x8xf32> to memref<8x8xf32, strided<[8, 1], offset: 64>>
    linalg.abs ins(%subview_0 : memref<8x8xf32, strided<[8, 1], offset: 64>>) outs(%subview_1 : memref<8x8xf32, strided<[8, 1], offset: 64>>)
    return %alloc : memref<16x8xf32>
  }
  func.func @an_initial_value_is_copied_only_if_it_may_be_read__three_trips(%arg0: memref<8x8xf32> {bufferization.writable = false}, %arg1: memref<8x8xf32>, %arg2: index) -> memref<8x8xf32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %alloc = memref.alloc() : memref<8x8xf32>
    scf.for %arg3 = %c0 to %c3 step %c1 {
      linalg.negf ins(%arg1 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    }
    return %alloc : memref<8x8xf32>
  }
  func.func @an_initial_value_is_copied_only_if_it_may_be_read__any_trips(%arg0: memref<8x8xf32> {bufferization.writable = false}, %arg1: memref<8x8xf32>, %arg2: index) -> memref<8x8xf32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %alloc = memref.alloc() : memref<8x8xf32>
    memref.copy %arg0, %alloc : memref<8x8xf32> to memref<8x8xf32>
    scf.for %arg3 = %c0 to %arg2 step %c1 {
      linalg.negf ins(%arg1 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    }
    return %alloc : memref<8x8xf32>
  }
  func.func @the_first_rows_of_a_new_buffer_are_returned_as_they_are__yes(%arg0: memref<8x8xf32>) -> (memref<4x8xf32>, memref<8x8xf32>) {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.negf ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    %subview = memref.subview %alloc[0, 0] [4, 8] [1, 1] : memref<8x8xf32> to memref<4x8xf32, strided<[8, 1]>>
    %cast = memref.cast %subview : memref<4x8xf32, strided<[8, 1]>> to memref<4x8xf32>
    return %cast, %arg0 : memref<4x8xf32>, memref<8x8xf32>
  }
  func.func @the_first_rows_of_a_new_buffer_are_returned_as_they_are__not_at_an_offset(%arg0: memref<8x8xf32>) -> (memref<4x8xf32>, memref<8x8xf32>) {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.negf ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    %alloc_0 = memref.alloc() : memref<4x8xf32>
    %subview = memref.subview %alloc[1, 0] [4, 8] [1, 1] : memref<8x8xf32> to memref<4x8xf32, strided<[8, 1], offset: 8>>
    linalg.copy ins(%subview : memref<4x8xf32, strided<[8, 1], offset: 8>>) outs(%alloc_0 : memref<4x8xf32>)
    memref.dealloc %alloc : memref<8x8xf32>
    return %alloc_0, %arg0 : memref<4x8xf32>, memref<8x8xf32>
  }
  func.func @the_first_rows_of_a_new_buffer_are_returned_as_they_are__not_beside_the_whole(%arg0: memref<8x8xf32>) -> (memref<4x8xf32>, memref<8x8xf32>) {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.negf ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    %alloc_0 = memref.alloc() : memref<8x8xf32>
    memref.copy %alloc, %alloc_0 : memref<8x8xf32> to memref<8x8xf32>
    %subview = memref.subview %alloc[0, 0] [4, 8] [1, 1] : memref<8x8xf32> to memref<4x8xf32, strided<[8, 1]>>
    %cast = memref.cast %subview : memref<4x8xf32, strided<[8, 1]>> to memref<4x8xf32>
    return %cast, %alloc_0 : memref<4x8xf32>, memref<8x8xf32>
  }
  func.func @sizes_may_depend_on_the_index_of_an_affine_loop(%arg0: memref<8x8xf32>) -> memref<8x8xf32> {
    affine.for %arg1 = 1 to 3 {
      %0 = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%arg1, %arg1)
      %1 = arith.muli %0, %arg1 : index
      %subview = memref.subview %arg0[0, 0] [%arg1, %arg1] [1, 1] : memref<8x8xf32> to memref<?x?xf32, strided<[8, 1]>>
      %subview_0 = memref.subview %arg0[%arg1, 0] [1, %1] [1, 1] : memref<8x8xf32> to memref<?xf32, strided<[1], offset: ?>>
      %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %subview_0 : memref<?xf32, strided<[1], offset: ?>> -> memref<f32>, index, index, index
      %2 = arith.muli %strides, %arg1 : index
      %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [%offset], sizes: [%0, %arg1], strides: [%2, 1] : memref<f32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
      %subview_1 = memref.subview %reinterpret_cast[0, 0] [%arg1, %arg1] [1, 1] : memref<?x?xf32, strided<[?, 1], offset: ?>> to memref<?x?xf32, strided<[?, 1], offset: ?>>
      linalg.copy ins(%subview : memref<?x?xf32, strided<[8, 1]>>) outs(%subview_1 : memref<?x?xf32, strided<[?, 1], offset: ?>>)
      %subview_2 = memref.subview %reinterpret_cast[%arg1, 0] [%arg1, %arg1] [1, 1] : memref<?x?xf32, strided<[?, 1], offset: ?>> to memref<?x?xf32, strided<[?, 1], offset: ?>>
      linalg.copy ins(%subview : memref<?x?xf32, strided<[8, 1]>>) outs(%subview_2 : memref<?x?xf32, strided<[?, 1], offset: ?>>)
    }
    return %arg0 : memref<8x8xf32>
  }
}

// @dead_buffers_are_reused allocates [256, 256], copies []
// @a_stencil_copies_only_its_border allocates [200], copies [4, 4]
// @a_bounded_tile_is_allocated_once allocates [16], copies []
// @threads_do_not_share_a_temporary allocates [256], copies []
// @a_loop_may_grow_what_it_carries allocates ['?'], copies ['?', 8]
// @a_branch_may_give_an_argument_or_a_new_buffer allocates [256], copies []
// @blocks_in_a_region_free_what_they_leave allocates [256, 256], copies [256]
// @a_fill_waits_for_its_user allocates [256, 256], copies []
// @concatenations_of_all_earlier_features_share_one_buffer allocates [1280], copies [256, 256]
module {
  func.func @dead_buffers_are_reused(%arg0: memref<8x8xf32>) -> memref<8x8xf32> {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.transpose ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>) permutation = [1, 0] 
    %alloc_0 = memref.alloc() : memref<8x8xf32>
    linalg.transpose ins(%alloc : memref<8x8xf32>) outs(%alloc_0 : memref<8x8xf32>) permutation = [1, 0] 
    linalg.transpose ins(%alloc_0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>) permutation = [1, 0] 
    linalg.transpose ins(%alloc : memref<8x8xf32>) outs(%alloc_0 : memref<8x8xf32>) permutation = [1, 0] 
    linalg.transpose ins(%alloc_0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>) permutation = [1, 0] 
    linalg.transpose ins(%alloc : memref<8x8xf32>) outs(%alloc_0 : memref<8x8xf32>) permutation = [1, 0] 
    linalg.transpose ins(%alloc_0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>) permutation = [1, 0] 
    memref.dealloc %alloc_0 : memref<8x8xf32>
    return %alloc : memref<8x8xf32>
  }
  func.func @a_stencil_copies_only_its_border(%arg0: memref<50xf32>, %arg1: index) -> memref<50xf32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %alloc = memref.alloc() : memref<50xf32>
    %subview = memref.subview %arg0[0] [1] [1] : memref<50xf32> to memref<1xf32, strided<[1]>>
    %subview_0 = memref.subview %alloc[0] [1] [1] : memref<50xf32> to memref<1xf32, strided<[1]>>
    linalg.copy ins(%subview : memref<1xf32, strided<[1]>>) outs(%subview_0 : memref<1xf32, strided<[1]>>)
    %subview_1 = memref.subview %arg0[49] [1] [1] : memref<50xf32> to memref<1xf32, strided<[1], offset: 49>>
    %subview_2 = memref.subview %alloc[49] [1] [1] : memref<50xf32> to memref<1xf32, strided<[1], offset: 49>>
    linalg.copy ins(%subview_1 : memref<1xf32, strided<[1], offset: 49>>) outs(%subview_2 : memref<1xf32, strided<[1], offset: 49>>)
    %false = arith.constant false
    %false_3 = arith.constant false
    %0:4 = scf.for %arg2 = %c0 to %arg1 step %c1 iter_args(%arg3 = %arg0, %arg4 = %false, %arg5 = %alloc, %arg6 = %false_3) -> (memref<50xf32>, i1, memref<50xf32>, i1) {
      %subview_5 = memref.subview %arg3[0] [48] [1] : memref<50xf32> to memref<48xf32, strided<[1]>>
      %subview_6 = memref.subview %arg3[2] [48] [1] : memref<50xf32> to memref<48xf32, strided<[1], offset: 2>>
      %subview_7 = memref.subview %arg5[1] [48] [1] : memref<50xf32> to memref<48xf32, strided<[1], offset: 1>>
      linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%subview_5, %subview_6 : memref<48xf32, strided<[1]>>, memref<48xf32, strided<[1], offset: 2>>) outs(%subview_7 : memref<48xf32, strided<[1], offset: 1>>) {
      ^bb0(%in: f32, %in_8: f32, %out: f32):
        %3 = arith.addf %in, %in_8 : f32
        linalg.yield %3 : f32
      }
      scf.yield %arg5, %arg6, %arg3, %arg4 : memref<50xf32>, i1, memref<50xf32>, i1
    }
    scf.if %0#3 {
      memref.dealloc %0#2 : memref<50xf32>
    }
    %intptr = memref.extract_aligned_pointer_as_index %0#0 : memref<50xf32> -> index
    %intptr_4 = memref.extract_aligned_pointer_as_index %alloc : memref<50xf32> -> index
    %1 = arith.cmpi eq, %intptr, %intptr_4 : index
    %true = arith.constant true
    %2 = arith.xori %1, %true : i1
    scf.if %2 {
      memref.dealloc %alloc : memref<50xf32>
    }
    return %0#0 : memref<50xf32>
  }
  func.func @a_bounded_tile_is_allocated_once(%arg0: memref<10xf32>, %arg1: memref<f32>) -> memref<f32> {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c10 = arith.constant 10 : index
    %alloc = memref.alloc() : memref<4xf32>
    scf.for %arg2 = %c0 to %c10 step %c4 {
      %0 = affine.min affine_map<(d0) -> (-d0 + 10, 4)>(%arg2)
      %subview = memref.subview %arg0[%arg2] [%0] [1] : memref<10xf32> to memref<?xf32, strided<[1], offset: ?>>
      %reinterpret_cast = memref.reinterpret_cast %alloc to offset: [0], sizes: [%0], strides: [1] : memref<4xf32> to memref<?xf32>
      linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%subview : memref<?xf32, strided<[1], offset: ?>>) outs(%reinterpret_cast : memref<?xf32>) {
      ^bb0(%in: f32, %out: f32):
        %1 = arith.negf %in : f32
        linalg.yield %1 : f32
      }
      linalg.dot ins(%reinterpret_cast, %reinterpret_cast : memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<f32>)
    }
    memref.dealloc %alloc : memref<4xf32>
    return %arg1 : memref<f32>
  }
  func.func @threads_do_not_share_a_temporary(%arg0: memref<8x8xf32>, %arg1: memref<2x8x8xf32>) -> memref<2x8x8xf32> {
    scf.forall (%arg2) in (2) {
      %alloc = memref.alloc() : memref<8x8xf32>
      linalg.transpose ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>) permutation = [1, 0] 
      %subview = memref.subview %arg1[%arg2, 0, 0] [1, 8, 8] [1, 1, 1] : memref<2x8x8xf32> to memref<8x8xf32, strided<[8, 1], offset: ?>>
      linalg.transpose ins(%alloc : memref<8x8xf32>) outs(%subview : memref<8x8xf32, strided<[8, 1], offset: ?>>) permutation = [1, 0] 
      memref.dealloc %alloc : memref<8x8xf32>
    }
    return %arg1 : memref<2x8x8xf32>
  }
  func.func @a_loop_may_grow_what_it_carries(%arg0: memref<?xi32>, %arg1: memref<2xi32>, %arg2: index) -> memref<?xi32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %false = arith.constant false
    %0:2 = scf.for %arg3 = %c0 to %arg2 step %c1 iter_args(%arg4 = %arg0, %arg5 = %false) -> (memref<?xi32>, i1) {
      %c0_0 = arith.constant 0 : index
      %dim = memref.dim %arg4, %c0_0 : memref<?xi32>
      %1 = affine.apply affine_map<(d0) -> (d0 + 2)>(%dim)
      %alloc = memref.alloc(%1) : memref<?xi32>
      %subview = memref.subview %alloc[0] [%dim] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
      linalg.copy ins(%arg4 : memref<?xi32>) outs(%subview : memref<?xi32, strided<[1]>>)
      scf.if %arg5 {
        memref.dealloc %arg4 : memref<?xi32>
      }
      %subview_1 = memref.subview %alloc[%dim] [2] [1] : memref<?xi32> to memref<2xi32, strided<[1], offset: ?>>
      linalg.copy ins(%arg1 : memref<2xi32>) outs(%subview_1 : memref<2xi32, strided<[1], offset: ?>>)
      %true = arith.constant true
      scf.yield %alloc, %true : memref<?xi32>, i1
    }
    return %0#0 : memref<?xi32>
  }
  func.func @a_branch_may_give_an_argument_or_a_new_buffer(%arg0: memref<8x8xf32>, %arg1: index) -> memref<8x8xf32> {
    %0:2 = scf.index_switch %arg1 -> memref<8x8xf32>, i1 
    case 1 {
      %false = arith.constant false
      scf.yield %arg0, %false : memref<8x8xf32>, i1
    }
    default {
      %alloc = memref.alloc() : memref<8x8xf32>
      linalg.transpose ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>) permutation = [1, 0] 
      %true = arith.constant true
      scf.yield %alloc, %true : memref<8x8xf32>, i1
    }
    return %0#0 : memref<8x8xf32>
  }
  func.func @blocks_in_a_region_free_what_they_leave(%arg0: memref<8x8xf32> {bufferization.writable = true}, %arg1: i1) -> memref<8x8xf32> {
    %0:2 = scf.execute_region -> (memref<8x8xf32>, i1) {
      %alloc = memref.alloc() : memref<8x8xf32>
      linalg.transpose ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>) permutation = [1, 0] 
      %alloc_0 = memref.alloc() : memref<8x8xf32>
      memref.copy %arg0, %alloc_0 : memref<8x8xf32> to memref<8x8xf32>
      cf.cond_br %arg1, ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      %true = arith.constant true
      cf.br ^bb3(%alloc_0, %true : memref<8x8xf32>, i1)
    ^bb2:  // pred: ^bb0
      memref.dealloc %alloc_0 : memref<8x8xf32>
      cf.br ^bb4
    ^bb3(%1: memref<8x8xf32>, %2: i1):  // pred: ^bb1
      memref.dealloc %alloc : memref<8x8xf32>
      scf.yield %1, %2 : memref<8x8xf32>, i1
    ^bb4:  // pred: ^bb2
      %true_1 = arith.constant true
      scf.yield %alloc, %true_1 : memref<8x8xf32>, i1
    }
    return %0#0 : memref<8x8xf32>
  }
  func.func @a_fill_waits_for_its_user(%arg0: memref<8x8xf32>, %arg1: f32) -> memref<8x8xf32> {
    %alloc = memref.alloc() : memref<8x8xf32>
    linalg.transpose ins(%arg0 : memref<8x8xf32>) outs(%alloc : memref<8x8xf32>) permutation = [1, 0] 
    %alloc_0 = memref.alloc() : memref<8x8xf32>
    linalg.transpose ins(%alloc : memref<8x8xf32>) outs(%alloc_0 : memref<8x8xf32>) permutation = [1, 0] 
    linalg.fill ins(%arg1 : f32) outs(%alloc : memref<8x8xf32>)
    linalg.matmul ins(%alloc_0, %arg0 : memref<8x8xf32>, memref<8x8xf32>) outs(%alloc : memref<8x8xf32>)
    memref.dealloc %alloc_0 : memref<8x8xf32>
    return %alloc : memref<8x8xf32>
  }
  func.func @concatenations_of_all_earlier_features_share_one_buffer(%arg0: memref<8x8xf32>, %arg1: memref<8x8xf32>, %arg2: memref<8x32xf32>) -> memref<40x8xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %alloc = memref.alloc() : memref<40x8xf32>
    %subview = memref.subview %alloc[0, 0] [32, 8] [1, 1] : memref<40x8xf32> to memref<32x8xf32, strided<[8, 1]>>
    %subview_0 = memref.subview %subview[0, 0] [24, 8] [1, 1] : memref<32x8xf32, strided<[8, 1]>> to memref<24x8xf32, strided<[8, 1]>>
    %subview_1 = memref.subview %subview_0[0, 0] [16, 8] [1, 1] : memref<24x8xf32, strided<[8, 1]>> to memref<16x8xf32, strided<[8, 1]>>
    %subview_2 = memref.subview %subview_1[0, 0] [8, 8] [1, 1] : memref<16x8xf32, strided<[8, 1]>> to memref<8x8xf32, strided<[8, 1]>>
    linalg.copy ins(%arg0 : memref<8x8xf32>) outs(%subview_2 : memref<8x8xf32, strided<[8, 1]>>)
    %subview_3 = memref.subview %subview_1[8, 0] [8, 8] [1, 1] : memref<16x8xf32, strided<[8, 1]>> to memref<8x8xf32, strided<[8, 1], offset: 64>>
    linalg.copy ins(%arg1 : memref<8x8xf32>) outs(%subview_3 : memref<8x8xf32, strided<[8, 1], offset: 64>>)
    %subview_4 = memref.subview %subview_0[16, 0] [8, 8] [1, 1] : memref<24x8xf32, strided<[8, 1]>> to memref<8x8xf32, strided<[8, 1], offset: 128>>
    linalg.fill ins(%cst : f32) outs(%subview_4 : memref<8x8xf32, strided<[8, 1], offset: 128>>)
    %subview_5 = memref.subview %arg2[0, 0] [8, 16] [1, 1] : memref<8x32xf32> to memref<8x16xf32, strided<[32, 1]>>
    linalg.matmul ins(%subview_5, %subview_1 : memref<8x16xf32, strided<[32, 1]>>, memref<16x8xf32, strided<[8, 1]>>) outs(%subview_4 : memref<8x8xf32, strided<[8, 1], offset: 128>>)
    %subview_6 = memref.subview %subview[24, 0] [8, 8] [1, 1] : memref<32x8xf32, strided<[8, 1]>> to memref<8x8xf32, strided<[8, 1], offset: 192>>
    linalg.fill ins(%cst : f32) outs(%subview_6 : memref<8x8xf32, strided<[8, 1], offset: 192>>)
    %subview_7 = memref.subview %arg2[0, 0] [8, 24] [1, 1] : memref<8x32xf32> to memref<8x24xf32, strided<[32, 1]>>
    linalg.matmul ins(%subview_7, %subview_0 : memref<8x24xf32, strided<[32, 1]>>, memref<24x8xf32, strided<[8, 1]>>) outs(%subview_6 : memref<8x8xf32, strided<[8, 1], offset: 192>>)
    %subview_8 = memref.subview %alloc[32, 0] [8, 8] [1, 1] : memref<40x8xf32> to memref<8x8xf32, strided<[8, 1], offset: 256>>
    linalg.fill ins(%cst : f32) outs(%subview_8 : memref<8x8xf32, strided<[8, 1], offset: 256>>)
    linalg.matmul ins(%arg2, %subview : memref<8x32xf32>, memref<32x8xf32, strided<[8, 1]>>) outs(%subview_8 : memref<8x8xf32, strided<[8, 1], offset: 256>>)
    return %alloc : memref<40x8xf32>
  }
}

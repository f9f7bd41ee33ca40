func.func @extract_of_same_insert(%i: index, %f: f32, %d: tensor<8xf32>) -> f32 {
  %0 = tensor.insert %f into %d[%i] : tensor<8xf32>
  %1 = tensor.extract %0[%i] : tensor<8xf32>
  return %1 : f32
}

func.func @extract_beside_insert(%i: index, %f: f32, %d: tensor<8x4xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = tensor.insert %f into %d[%i, %c1] : tensor<8x4xf32>
  %c2 = arith.constant 2 : index
  %1 = tensor.extract %0[%i, %c2] : tensor<8x4xf32>
  return %1 : f32
}

func.func @extract_at_unknown_index(%f: f32, %d: tensor<8xf32>, %i: index) -> f32 {
  %0 = tensor.insert %f into %d[%i] : tensor<8xf32>
  %c2 = arith.constant 2 : index
  %1 = tensor.extract %0[%c2] : tensor<8xf32>
  return %1 : f32
}

func.func @insert_of_own_element(%d: tensor<8xf32>, %i: index) -> tensor<8xf32> {
  %0 = tensor.extract %d[%i] : tensor<8xf32>
  %1 = tensor.insert %0 into %d[%i] : tensor<8xf32>
  return %1 : tensor<8xf32>
}

func.func @insert_over_same_element(%i: index, %f: f32, %g: f32, %d: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.insert %g into %d[%i] : tensor<8xf32>
  %1 = tensor.insert %f into %0[%i] : tensor<8xf32>
  return %1 : tensor<8xf32>
}

func.func @extract_beside_insert_slice(%x: tensor<2xf32>, %d: tensor<8xf32>) -> f32 {
  %0 = tensor.insert_slice %x into %d[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %c3 = arith.constant 3 : index
  %1 = tensor.extract %0[%c3] : tensor<8xf32>
  return %1 : f32
}

func.func @extract_inside_insert_slice(%x: tensor<2xf32>, %d: tensor<8xf32>) -> f32 {
  %0 = tensor.insert_slice %x into %d[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %c2 = arith.constant 2 : index
  %1 = tensor.extract %0[%c2] : tensor<8xf32>
  return %1 : f32
}

func.func @extract_of_slice(%x: tensor<4x8xf32>) -> f32 {
  %0 = tensor.extract_slice %x[1, 0] [1, 3] [1, 1] : tensor<4x8xf32> to tensor<3xf32>
  %c1 = arith.constant 1 : index
  %1 = tensor.extract %0[%c1] : tensor<3xf32>
  return %1 : f32
}

func.func @extract_of_from_elements(%f: f32, %g: f32) -> f32 {
  %0 = tensor.from_elements %f, %f, %g, %f : tensor<2x2xf32>
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %1 = tensor.extract %0[%c1, %c0] : tensor<2x2xf32>
  return %1 : f32
}

func.func @from_all_elements(%x: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.extract %x[%c0] : tensor<2xf32>
  %c1 = arith.constant 1 : index
  %1 = tensor.extract %x[%c1] : tensor<2xf32>
  %2 = tensor.from_elements %0, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

func.func @from_swapped_elements(%x: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.extract %x[%c1] : tensor<2xf32>
  %c0 = arith.constant 0 : index
  %1 = tensor.extract %x[%c0] : tensor<2xf32>
  %2 = tensor.from_elements %0, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

func.func @extract_of_generate(%x: tensor<9xf32>, %b: i1, %f: f32, %i: index) -> f32 {
  %0 = tensor.generate {
  ^bb0(%g0: index, %g1: index):
    %s = arith.addi %g0, %g1 : index
    %e = tensor.extract %x[%s] : tensor<9xf32>
    %n = arith.negf %e : f32
    %r = arith.select %b, %n, %f : f32
    tensor.yield %r : f32
  } : tensor<3x4xf32>
  %c2 = arith.constant 2 : index
  %1 = tensor.extract %0[%i, %c2] : tensor<3x4xf32>
  return %1 : f32
}

func.func @extract_of_generated_sizes(%x: tensor<?x3xf32>, %i: index) -> index {
  %0 = tensor.generate {
  ^bb0(%g0: index):
    %r = tensor.dim %x, %g0 : tensor<?x3xf32>
    tensor.yield %r : index
  } : tensor<2xindex>
  %1 = tensor.extract %0[%i] : tensor<2xindex>
  return %1 : index
}

func.func @constant_dim_in_a_body(%x: tensor<?x3xf32>) -> tensor<2xindex> {
  %c1 = arith.constant 1 : index
  %0 = tensor.generate {
  ^bb0(%g0: index):
    %r = tensor.dim %x, %c1 : tensor<?x3xf32>
    tensor.yield %r : index
  } : tensor<2xindex>
  return %0 : tensor<2xindex>
}

func.func @extract_of_index_cast(%x: tensor<4xi32>, %i: index) -> index {
  %0 = arith.index_cast %x : tensor<4xi32> to tensor<4xindex>
  %1 = tensor.extract %0[%i] : tensor<4xindex>
  return %1 : index
}

func.func @rank_0_select(%b: i1, %f: f32, %g: f32) -> tensor<f32> {
  %0 = tensor.from_elements %f : tensor<f32>
  %1 = tensor.from_elements %g : tensor<f32>
  %2 = arith.select %b, %0, %1 : tensor<f32>
  return %2 : tensor<f32>
}

func.func @rank_0_gather(%x: tensor<8xf32>, %i: index) -> f32 {
  %0 = tensor.from_elements %i : tensor<index>
  %1 = tensor.empty() : tensor<f32>
  %2 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []}
      ins(%0 : tensor<index>) outs(%1 : tensor<f32>) {
  ^bb0(%in: index, %out: f32):
    %r = tensor.extract %x[%in] : tensor<8xf32>
    linalg.yield %r : f32
  } -> tensor<f32>
  %3 = tensor.extract %2[] : tensor<f32>
  return %3 : f32
}

func.func @rank_0_insert(%f: f32, %d: tensor<f32>) -> tensor<f32> {
  %0 = tensor.insert %f into %d[] : tensor<f32>
  return %0 : tensor<f32>
}

func.func @insert_slice_of_scalar(%i: index, %f: f32, %d: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = tensor.from_elements %f : tensor<f32>
  %1 = tensor.insert_slice %0 into %d[%i, %i] [1, 1] [1, 1] : tensor<f32> into tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

func.func @rank_0_ops(%b: i1, %f: f32) -> f32 {
  %0 = tensor.from_elements %b : tensor<i1>
  %1 = tensor.from_elements %f : tensor<f32>
  %2 = arith.negf %1 : tensor<f32>
  %3 = arith.select %0, %1, %2 : tensor<i1>, tensor<f32>
  %4 = tensor.extract %3[] : tensor<f32>
  return %4 : f32
}

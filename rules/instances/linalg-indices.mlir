func.func @index_of_unit_loop() -> tensor<3x1xindex> {
  %0 = tensor.generate {
  ^bb0(%g0: index, %g1: index):
    %r = arith.muli %g1, %g1 : index
    tensor.yield %r : index
  } : tensor<3x1xindex>
  return %0 : tensor<3x1xindex>
}

func.func @transposed_index() -> tensor<3x2xindex> {
  %0 = tensor.generate {
  ^bb0(%i: index, %j: index):
    tensor.yield %j : index
  } : tensor<2x3xindex>
  %1 = tensor.empty() : tensor<3x2xindex>
  %2 = linalg.transpose ins(%0 : tensor<2x3xindex>) outs(%1 : tensor<3x2xindex>) permutation = [1, 0]
  return %2 : tensor<3x2xindex>
}

func.func @gather_in_order(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.generate {
  ^bb0(%g0: index, %g1: index):
    %r = tensor.extract %x[%g0, %g1] : tensor<2x3xf32>
    tensor.yield %r : f32
  } : tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

func.func @gather_of_a_row(%x: tensor<2x3xf32>) -> tensor<3xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.generate {
  ^bb0(%g0: index):
    %r = tensor.extract %x[%c1, %g0] : tensor<2x3xf32>
    tensor.yield %r : f32
  } : tensor<3xf32>
  return %0 : tensor<3xf32>
}

func.func @gather_of_the_start(%x: tensor<4xf32>) -> tensor<3xf32> {
  %0 = tensor.generate {
  ^bb0(%g0: index):
    %r = tensor.extract %x[%g0] : tensor<4xf32>
    tensor.yield %r : f32
  } : tensor<3xf32>
  return %0 : tensor<3xf32>
}

func.func @reduction_keeps_init(%x: tensor<2x3xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x3xf32>) outs(%d : tensor<2xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %out : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func @reduction_of_nothing(%x: tensor<2x0xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x0xf32>) outs(%d : tensor<2xf32>) {
  ^bb0(%in: f32, %out: f32):
    %r = arith.addf %in, %out : f32
    linalg.yield %r : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func @cast_of_broadcast(%x: tensor<2xf32>, %i: index) -> tensor<3x2xf32> {
  %0 = tensor.empty(%i) : tensor<?x2xf32>
  %1 = linalg.broadcast ins(%x : tensor<2xf32>) outs(%0 : tensor<?x2xf32>) dimensions = [0]
  %2 = tensor.cast %1 : tensor<?x2xf32> to tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

func.func @view_of_cast(%x: tensor<?x3xf32>, %d: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %0 = tensor.cast %x : tensor<?x3xf32> to tensor<2x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<2x3xf32>) outs(%d : tensor<3x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    %r = arith.negf %in : f32
    linalg.yield %r : f32
  } -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

func.func @cast_of_reduction(%a: tensor<?x?xf32>, %x: tensor<?xf32>, %c: f32, %n: index) -> tensor<2xf32> {
  %d = tensor.splat %c[%n] : tensor<?xf32>
  %y = linalg.matvec ins(%a, %x : tensor<?x?xf32>, tensor<?xf32>) outs(%d : tensor<?xf32>) -> tensor<?xf32>
  %b = tensor.cast %y : tensor<?xf32> to tensor<2xf32>
  return %b : tensor<2xf32>
}

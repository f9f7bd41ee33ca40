func.func @dim_of_unranked_cast(%x: tensor<?x4xf32>, %i: index) -> index {
  %0 = tensor.cast %x : tensor<?x4xf32> to tensor<*xf32>
  %1 = tensor.dim %0, %i : tensor<*xf32>
  return %1 : index
}

func.func @dim_of_reshape_at_unknown_index(%x: tensor<?xf32>, %s: tensor<2xindex>, %i: index) -> index {
  %0 = tensor.reshape %x(%s) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %1 = tensor.dim %0, %i : tensor<?x?xf32>
  return %1 : index
}

func.func @dim_of_reshape(%x: tensor<?xf32>, %i: index) -> index {
  %c2 = arith.constant 2 : index
  %0 = tensor.from_elements %i, %c2 : tensor<2xindex>
  %1 = tensor.reshape %x(%0) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %c0 = arith.constant 0 : index
  %2 = tensor.dim %1, %c0 : tensor<?x?xf32>
  return %2 : index
}

func.func @dim_of_integer_reshape(%x: tensor<?xf32>, %s: tensor<2xi32>, %i: index) -> index {
  %0 = tensor.reshape %x(%s) : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %1 = tensor.dim %0, %i : tensor<?x?xf32>
  return %1 : index
}

func.func @cast_of_slice(%x: tensor<8xf32>, %i: index) -> tensor<2xf32> {
  %0 = tensor.extract_slice %x[1] [%i] [1] : tensor<8xf32> to tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @cast_of_pad(%x: tensor<?xf32>, %f: f32) -> tensor<4xf32> {
  %0 = tensor.pad %x low[1] high[1] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<?xf32> to tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @cast_of_reshape(%x: tensor<?xf32>, %s: tensor<2xindex>) -> tensor<?x1xf32> {
  %0 = tensor.reshape %x(%s) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %1 = tensor.cast %0 : tensor<?x?xf32> to tensor<?x1xf32>
  return %1 : tensor<?x1xf32>
}

func.func @cast_of_concat(%x: tensor<?xf32>, %y: tensor<2xf32>) -> tensor<4xf32> {
  %0 = tensor.concat dim(0) %x, %y : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @slice_of_cast(%x: tensor<?xf32>) -> tensor<2xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @extract_of_cast(%x: tensor<?xf32>) -> f32 {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  %c1 = arith.constant 1 : index
  %1 = tensor.extract %0[%c1] : tensor<4xf32>
  return %1 : f32
}

func.func @pad_of_cast(%x: tensor<?xf32>, %f: f32) -> tensor<5xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  %1 = tensor.pad %0 low[1] high[0] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<4xf32> to tensor<5xf32>
  return %1 : tensor<5xf32>
}

func.func @bitcasts_cancel(%x: tensor<3xi32>) -> tensor<3xi32> {
  %0 = tensor.bitcast %x : tensor<3xi32> to tensor<3xf32>
  %1 = tensor.bitcast %0 : tensor<3xf32> to tensor<3xi32>
  return %1 : tensor<3xi32>
}

func.func @cast_that_claims_a_size_stays(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @casts_through_an_unranked_tensor(%x: tensor<4x?xf32>) -> tensor<?x3xf32> {
  %a = tensor.cast %x : tensor<4x?xf32> to tensor<*xf32>
  %b = tensor.cast %a : tensor<*xf32> to tensor<?x3xf32>
  return %b : tensor<?x3xf32>
}

func.func @cast_of_nofold_pad(%x: tensor<?xf32>, %c: f32) -> tensor<5xf32> {
  %a = tensor.pad %x nofold low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %c : f32
  } : tensor<?xf32> to tensor<?xf32>
  %b = tensor.cast %a : tensor<?xf32> to tensor<5xf32>
  return %b : tensor<5xf32>
}

func.func @any_dim_of_insert_slice(%x: tensor<1x1xf32>, %d: tensor<?x?xf32>, %i: index) -> index {
  %a = tensor.insert_slice %x into %d[0, 0] [1, 1] [1, 1] : tensor<1x1xf32> into tensor<?x?xf32>
  %n = tensor.dim %a, %i : tensor<?x?xf32>
  return %n : index
}

func.func @size_claimed_by_cast(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<3xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %0 = tensor.empty(%n) : tensor<?xf32>
  %1 = linalg.negf ins(%x : tensor<?xf32>) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  %2 = tensor.cast %1 : tensor<?xf32> to tensor<3xf32>
  return %1, %2 : tensor<?xf32>, tensor<3xf32>
}

func.func @size_claimed_under_a_guard(%x: tensor<?xf32>, %y: tensor<3xf32>) -> (tensor<?xf32>, tensor<3xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %0 = tensor.empty(%n) : tensor<?xf32>
  %1 = linalg.negf ins(%x : tensor<?xf32>) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  %fits = arith.cmpi eq, %n, %c3 : index
  %2 = scf.if %fits -> tensor<3xf32> {
    %3 = tensor.cast %1 : tensor<?xf32> to tensor<3xf32>
    scf.yield %3 : tensor<3xf32>
  } else {
    scf.yield %y : tensor<3xf32>
  }
  return %1, %2 : tensor<?xf32>, tensor<3xf32>
}

func.func @size_claimed_for_transpose(%x: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<2x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : tensor<?x?xf32>
  %n = tensor.dim %x, %c1 : tensor<?x?xf32>
  %0 = tensor.empty(%n, %m) : tensor<?x?xf32>
  %1 = linalg.transpose ins(%x : tensor<?x?xf32>) outs(%0 : tensor<?x?xf32>) permutation = [1, 0]
  %2 = tensor.cast %1 : tensor<?x?xf32> to tensor<2x3xf32>
  return %1, %2 : tensor<?x?xf32>, tensor<2x3xf32>
}

func.func @cast_of_map_and_reduce(%x: tensor<?x4xf32>, %d: tensor<?xf32>) -> (tensor<3x4xf32>, tensor<3xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x4xf32>
  %e = tensor.empty(%n) : tensor<?x4xf32>
  %0 = linalg.map { math.exp } ins(%x : tensor<?x4xf32>) outs(%e : tensor<?x4xf32>)
  %1 = linalg.reduce { arith.addf } ins(%x : tensor<?x4xf32>) outs(%d : tensor<?xf32>) dimensions = [1]
  %2 = tensor.cast %0 : tensor<?x4xf32> to tensor<3x4xf32>
  %3 = tensor.cast %1 : tensor<?xf32> to tensor<3xf32>
  return %2, %3 : tensor<3x4xf32>, tensor<3xf32>
}

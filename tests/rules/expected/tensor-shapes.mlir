module {
  func.func @dim_of_unranked_cast(%arg0: tensor<?x4xf32>, %arg1: index) -> index {
    %dim = tensor.dim %arg0, %arg1 : tensor<?x4xf32>
    return %dim : index
  }
  func.func @dim_of_reshape_at_unknown_index(%arg0: tensor<?xf32>, %arg1: tensor<2xindex>, %arg2: index) -> index {
    %extracted = tensor.extract %arg1[%arg2] : tensor<2xindex>
    return %extracted : index
  }
  func.func @dim_of_reshape(%arg0: tensor<?xf32>, %arg1: index) -> index {
    return %arg1 : index
  }
  func.func @dim_of_integer_reshape(%arg0: tensor<?xf32>, %arg1: tensor<2xi32>, %arg2: index) -> index {
    %extracted = tensor.extract %arg1[%arg2] : tensor<2xi32>
    %0 = arith.index_cast %extracted : i32 to index
    return %0 : index
  }
  func.func @cast_of_slice(%arg0: tensor<8xf32>, %arg1: index) -> tensor<2xf32> {
    %extracted_slice = tensor.extract_slice %arg0[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @cast_of_pad(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<4xf32> {
    %padded = tensor.pad %arg0 low[1] high[1] {
    ^bb0(%arg2: index):
      tensor.yield %arg1 : f32
    } : tensor<?xf32> to tensor<4xf32>
    return %padded : tensor<4xf32>
  }
  func.func @cast_of_reshape(%arg0: tensor<?xf32>, %arg1: tensor<2xindex>) -> tensor<?x1xf32> {
    %reshape = tensor.reshape %arg0(%arg1) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x1xf32>
    return %reshape : tensor<?x1xf32>
  }
  func.func @cast_of_concat(%arg0: tensor<?xf32>, %arg1: tensor<2xf32>) -> tensor<4xf32> {
    %concat = tensor.concat dim(0) %arg0, %arg1 : (tensor<?xf32>, tensor<2xf32>) -> tensor<4xf32>
    return %concat : tensor<4xf32>
  }
  func.func @slice_of_cast(%arg0: tensor<?xf32>) -> tensor<2xf32> {
    %extracted_slice = tensor.extract_slice %arg0[1] [2] [1] : tensor<?xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @extract_of_cast(%arg0: tensor<?xf32>) -> f32 {
    %c1 = arith.constant 1 : index
    %extracted = tensor.extract %arg0[%c1] : tensor<?xf32>
    return %extracted : f32
  }
  func.func @pad_of_cast(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<5xf32> {
    %padded = tensor.pad %arg0 low[1] high[0] {
    ^bb0(%arg2: index):
      tensor.yield %arg1 : f32
    } : tensor<?xf32> to tensor<5xf32>
    return %padded : tensor<5xf32>
  }
  func.func @bitcasts_cancel(%arg0: tensor<3xi32>) -> tensor<3xi32> {
    return %arg0 : tensor<3xi32>
  }
  func.func @cast_that_claims_a_size_stays(%arg0: tensor<?xf32>) -> tensor<4xf32> {
    %cast = tensor.cast %arg0 : tensor<?xf32> to tensor<4xf32>
    return %cast : tensor<4xf32>
  }
  func.func @casts_through_an_unranked_tensor(%arg0: tensor<4x?xf32>) -> tensor<?x3xf32> {
    %cast = tensor.cast %arg0 : tensor<4x?xf32> to tensor<?x3xf32>
    return %cast : tensor<?x3xf32>
  }
  func.func @cast_of_nofold_pad(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<5xf32> {
    %padded = tensor.pad %arg0 nofold low[1] high[2] {
    ^bb0(%arg2: index):
      tensor.yield %arg1 : f32
    } : tensor<?xf32> to tensor<5xf32>
    return %padded : tensor<5xf32>
  }
  func.func @any_dim_of_insert_slice(%arg0: tensor<1x1xf32>, %arg1: tensor<?x?xf32>, %arg2: index) -> index {
    %dim = tensor.dim %arg1, %arg2 : tensor<?x?xf32>
    return %dim : index
  }
  func.func @size_claimed_by_cast(%arg0: tensor<?xf32>) -> (tensor<?xf32>, tensor<3xf32>) {
    %0 = tensor.empty() : tensor<3xf32>
    %1 = linalg.negf ins(%arg0 : tensor<?xf32>) outs(%0 : tensor<3xf32>) -> tensor<3xf32>
    %cast = tensor.cast %1 : tensor<3xf32> to tensor<?xf32>
    return %cast, %1 : tensor<?xf32>, tensor<3xf32>
  }
  func.func @size_claimed_under_a_guard(%arg0: tensor<?xf32>, %arg1: tensor<3xf32>) -> (tensor<?xf32>, tensor<3xf32>) {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
    %0 = tensor.empty(%dim) : tensor<?xf32>
    %1 = linalg.negf ins(%arg0 : tensor<?xf32>) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
    %2 = arith.cmpi eq, %dim, %c3 : index
    %3 = scf.if %2 -> (tensor<3xf32>) {
      %cast = tensor.cast %1 : tensor<?xf32> to tensor<3xf32>
      scf.yield %cast : tensor<3xf32>
    } else {
      scf.yield %arg1 : tensor<3xf32>
    }
    return %1, %3 : tensor<?xf32>, tensor<3xf32>
  }
  func.func @size_claimed_for_transpose(%arg0: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<2x3xf32>) {
    %0 = tensor.empty() : tensor<2x3xf32>
    %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x?xf32>) outs(%0 : tensor<2x3xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x3xf32>
    %cast = tensor.cast %1 : tensor<2x3xf32> to tensor<?x?xf32>
    return %cast, %1 : tensor<?x?xf32>, tensor<2x3xf32>
  }
  func.func @cast_of_map_and_reduce(%arg0: tensor<?x4xf32>, %arg1: tensor<?xf32>) -> (tensor<3x4xf32>, tensor<3xf32>) {
    %reduced = linalg.reduce { arith.addf } ins(%arg0 : tensor<?x4xf32>) outs(%arg1 : tensor<?xf32>) dimensions = [1] 
    %0 = tensor.empty() : tensor<3x4xf32>
    %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x4xf32>) outs(%0 : tensor<3x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %2 = math.exp %in : f32
      linalg.yield %2 : f32
    } -> tensor<3x4xf32>
    %cast = tensor.cast %reduced : tensor<?xf32> to tensor<3xf32>
    return %1, %cast : tensor<3x4xf32>, tensor<3xf32>
  }
}

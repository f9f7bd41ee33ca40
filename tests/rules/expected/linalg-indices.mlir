module {
  func.func @index_of_unit_loop() -> tensor<3x1xindex> {
    %cst = arith.constant dense<0> : tensor<3x1xindex>
    return %cst : tensor<3x1xindex>
  }
  func.func @transposed_index() -> tensor<3x2xindex> {
    %0 = tensor.empty() : tensor<3x2xindex>
    %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%0 : tensor<3x2xindex>) {
    ^bb0(%out: index):
      %2 = linalg.index 0 : index
      linalg.yield %2 : index
    } -> tensor<3x2xindex>
    return %1 : tensor<3x2xindex>
  }
  func.func @gather_in_order(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
    return %arg0 : tensor<2x3xf32>
  }
  func.func @gather_of_a_row(%arg0: tensor<2x3xf32>) -> tensor<3xf32> {
    %0 = tensor.empty() : tensor<3xf32>
    %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (1, d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : tensor<2x3xf32>) outs(%0 : tensor<3xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3xf32>
    return %1 : tensor<3xf32>
  }
  func.func @gather_of_the_start(%arg0: tensor<4xf32>) -> tensor<3xf32> {
    %generated = tensor.generate  {
    ^bb0(%arg1: index):
      %extracted = tensor.extract %arg0[%arg1] : tensor<4xf32>
      tensor.yield %extracted : f32
    } : tensor<3xf32>
    return %generated : tensor<3xf32>
  }
  func.func @reduction_keeps_init(%arg0: tensor<2x3xf32>, %arg1: tensor<2xf32>) -> tensor<2xf32> {
    return %arg1 : tensor<2xf32>
  }
  func.func @reduction_of_nothing(%arg0: tensor<2x0xf32>, %arg1: tensor<2xf32>) -> tensor<2xf32> {
    return %arg1 : tensor<2xf32>
  }
  func.func @cast_of_broadcast(%arg0: tensor<2xf32>, %arg1: index) -> tensor<3x2xf32> {
    %0 = tensor.empty() : tensor<3x2xf32>
    %broadcasted = linalg.broadcast ins(%arg0 : tensor<2xf32>) outs(%0 : tensor<3x2xf32>) dimensions = [0] 
    return %broadcasted : tensor<3x2xf32>
  }
  func.func @view_of_cast(%arg0: tensor<?x3xf32>, %arg1: tensor<3x2xf32>) -> tensor<3x2xf32> {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x3xf32>) outs(%arg1 : tensor<3x2xf32>) {
    ^bb0(%in: f32, %out: f32):
      %1 = arith.negf %in : f32
      linalg.yield %1 : f32
    } -> tensor<3x2xf32>
    return %0 : tensor<3x2xf32>
  }
  func.func @cast_of_reduction(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>, %arg2: f32, %arg3: index) -> tensor<2xf32> {
    %splat = tensor.splat %arg2 : tensor<2xf32>
    %0 = linalg.matvec ins(%arg0, %arg1 : tensor<?x?xf32>, tensor<?xf32>) outs(%splat : tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}

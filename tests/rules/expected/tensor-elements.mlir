module {
  func.func @extract_of_same_insert(%arg0: index, %arg1: f32, %arg2: tensor<8xf32>) -> f32 {
    return %arg1 : f32
  }
  func.func @extract_beside_insert(%arg0: index, %arg1: f32, %arg2: tensor<8x4xf32>) -> f32 {
    %c2 = arith.constant 2 : index
    %extracted = tensor.extract %arg2[%arg0, %c2] : tensor<8x4xf32>
    return %extracted : f32
  }
  func.func @extract_at_unknown_index(%arg0: f32, %arg1: tensor<8xf32>, %arg2: index) -> f32 {
    %c2 = arith.constant 2 : index
    %inserted = tensor.insert %arg0 into %arg1[%arg2] : tensor<8xf32>
    %extracted = tensor.extract %inserted[%c2] : tensor<8xf32>
    return %extracted : f32
  }
  func.func @insert_of_own_element(%arg0: tensor<8xf32>, %arg1: index) -> tensor<8xf32> {
    return %arg0 : tensor<8xf32>
  }
  func.func @insert_over_same_element(%arg0: index, %arg1: f32, %arg2: f32, %arg3: tensor<8xf32>) -> tensor<8xf32> {
    %inserted = tensor.insert %arg1 into %arg3[%arg0] : tensor<8xf32>
    return %inserted : tensor<8xf32>
  }
  func.func @extract_beside_insert_slice(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> f32 {
    %c3 = arith.constant 3 : index
    %extracted = tensor.extract %arg1[%c3] : tensor<8xf32>
    return %extracted : f32
  }
  func.func @extract_inside_insert_slice(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> f32 {
    %c1 = arith.constant 1 : index
    %extracted = tensor.extract %arg0[%c1] : tensor<2xf32>
    return %extracted : f32
  }
  func.func @extract_of_slice(%arg0: tensor<4x8xf32>) -> f32 {
    %c1 = arith.constant 1 : index
    %extracted = tensor.extract %arg0[%c1, %c1] : tensor<4x8xf32>
    return %extracted : f32
  }
  func.func @extract_of_from_elements(%arg0: f32, %arg1: f32) -> f32 {
    return %arg1 : f32
  }
  func.func @from_all_elements(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    return %arg0 : tensor<2xf32>
  }
  func.func @from_swapped_elements(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %extracted = tensor.extract %arg0[%c1] : tensor<2xf32>
    %extracted_0 = tensor.extract %arg0[%c0] : tensor<2xf32>
    %from_elements = tensor.from_elements %extracted, %extracted_0 : tensor<2xf32>
    return %from_elements : tensor<2xf32>
  }
  func.func @extract_of_generate(%arg0: tensor<9xf32>, %arg1: i1, %arg2: f32, %arg3: index) -> f32 {
    %c2 = arith.constant 2 : index
    %0 = arith.addi %arg3, %c2 : index
    %extracted = tensor.extract %arg0[%0] : tensor<9xf32>
    %1 = arith.negf %extracted : f32
    %2 = arith.select %arg1, %1, %arg2 : f32
    return %2 : f32
  }
  func.func @extract_of_generated_sizes(%arg0: tensor<?x3xf32>, %arg1: index) -> index {
    %dim = tensor.dim %arg0, %arg1 : tensor<?x3xf32>
    return %dim : index
  }
  func.func @constant_dim_in_a_body(%arg0: tensor<?x3xf32>) -> tensor<2xindex> {
    %cst = arith.constant dense<3> : tensor<2xindex>
    return %cst : tensor<2xindex>
  }
  func.func @extract_of_index_cast(%arg0: tensor<4xi32>, %arg1: index) -> index {
    %0 = arith.index_cast %arg0 : tensor<4xi32> to tensor<4xindex>
    %extracted = tensor.extract %0[%arg1] : tensor<4xindex>
    return %extracted : index
  }
  func.func @rank_0_select(%arg0: i1, %arg1: f32, %arg2: f32) -> tensor<f32> {
    %0 = arith.select %arg0, %arg1, %arg2 : f32
    %from_elements = tensor.from_elements %0 : tensor<f32>
    return %from_elements : tensor<f32>
  }
  func.func @rank_0_gather(%arg0: tensor<8xf32>, %arg1: index) -> f32 {
    %extracted = tensor.extract %arg0[%arg1] : tensor<8xf32>
    return %extracted : f32
  }
  func.func @rank_0_insert(%arg0: f32, %arg1: tensor<f32>) -> tensor<f32> {
    %from_elements = tensor.from_elements %arg0 : tensor<f32>
    return %from_elements : tensor<f32>
  }
  func.func @insert_slice_of_scalar(%arg0: index, %arg1: f32, %arg2: tensor<8x8xf32>) -> tensor<8x8xf32> {
    %inserted = tensor.insert %arg1 into %arg2[%arg0, %arg0] : tensor<8x8xf32>
    return %inserted : tensor<8x8xf32>
  }
  func.func @rank_0_ops(%arg0: i1, %arg1: f32) -> f32 {
    %0 = arith.negf %arg1 : f32
    %1 = arith.select %arg0, %arg1, %0 : f32
    return %1 : f32
  }
}

module {
  func.func @slice_of_empty(%arg0: index) -> tensor<4xf32> {
    %0 = tensor.empty() : tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func @concat_of_empties() -> tensor<5x2xf32> {
    %0 = tensor.empty() : tensor<5x2xf32>
    return %0 : tensor<5x2xf32>
  }
  func.func @reshape_of_fill(%arg0: f32) -> tensor<6xf32> {
    %splat = tensor.splat %arg0 : tensor<6xf32>
    return %splat : tensor<6xf32>
  }
  func.func @dynamic_slice_of_splat(%arg0: f32, %arg1: index) -> tensor<?xf32> {
    %splat = tensor.splat %arg0[%arg1] : tensor<?xf32>
    return %splat : tensor<?xf32>
  }
  func.func @pad_of_splat(%arg0: f32) -> tensor<5xf32> {
    %splat = tensor.splat %arg0 : tensor<5xf32>
    return %splat : tensor<5xf32>
  }
  func.func @pad_of_another_splat(%arg0: f32, %arg1: f32) -> tensor<5xf32> {
    %splat = tensor.splat %arg0 : tensor<2xf32>
    %padded = tensor.pad %splat low[1] high[2] {
    ^bb0(%arg2: index):
      tensor.yield %arg1 : f32
    } : tensor<2xf32> to tensor<5xf32>
    return %padded : tensor<5xf32>
  }
  func.func @concat_of_splats(%arg0: f32) -> tensor<5xf32> {
    %splat = tensor.splat %arg0 : tensor<5xf32>
    return %splat : tensor<5xf32>
  }
  func.func @concat_of_different_splats(%arg0: f32, %arg1: f32) -> tensor<5xf32> {
    %splat = tensor.splat %arg0 : tensor<2xf32>
    %splat_0 = tensor.splat %arg1 : tensor<3xf32>
    %concat = tensor.concat dim(0) %splat, %splat_0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
    return %concat : tensor<5xf32>
  }
  func.func @ops_on_splats(%arg0: f32, %arg1: f32) -> tensor<3xf32> {
    %0 = arith.negf %arg0 : f32
    %1 = arith.subf %0, %arg1 : f32
    %splat = tensor.splat %1 : tensor<3xf32>
    return %splat : tensor<3xf32>
  }
  func.func @extract_of_fill(%arg0: f32, %arg1: tensor<?x3xf32>, %arg2: index) -> f32 {
    return %arg0 : f32
  }
  func.func @gather_of_splat(%arg0: f32) -> tensor<3xf32> {
    %splat = tensor.splat %arg0 : tensor<3xf32>
    return %splat : tensor<3xf32>
  }
  func.func @insert_into_same_splat(%arg0: f32, %arg1: index) -> tensor<4xf32> {
    %splat = tensor.splat %arg0 : tensor<4xf32>
    return %splat : tensor<4xf32>
  }
  func.func @insert_slice_into_same_splat(%arg0: f32, %arg1: index) -> tensor<6xf32> {
    %splat = tensor.splat %arg0 : tensor<6xf32>
    return %splat : tensor<6xf32>
  }
  func.func @insert_slice_of_empty(%arg0: tensor<6xf32>, %arg1: index) -> tensor<6xf32> {
    return %arg0 : tensor<6xf32>
  }
  func.func @pad_of_empty(%arg0: f32) -> tensor<4xf32> {
    %splat = tensor.splat %arg0 : tensor<4xf32>
    return %splat : tensor<4xf32>
  }
  func.func @splat_of_poison(%arg0: index) -> (tensor<1xi32>, tensor<?xf32>) {
    %0 = ub.poison : tensor<1xi32>
    %1 = ub.poison : f32
    %splat = tensor.splat %1[%arg0] : tensor<?xf32>
    return %0, %splat : tensor<1xi32>, tensor<?xf32>
  }
}

func.func @slice_of_empty(%i: index) -> tensor<4xf32> {
  %0 = tensor.empty(%i) : tensor<?x6xf32>
  %1 = tensor.extract_slice %0[0, 1] [1, 4] [1, 1] : tensor<?x6xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @concat_of_empties() -> tensor<5x2xf32> {
  %0 = tensor.empty() : tensor<2x2xf32>
  %1 = tensor.empty() : tensor<3x2xf32>
  %2 = tensor.concat dim(0) %0, %1 : (tensor<2x2xf32>, tensor<3x2xf32>) -> tensor<5x2xf32>
  return %2 : tensor<5x2xf32>
}

func.func @reshape_of_fill(%f: f32) -> tensor<6xf32> {
  %0 = tensor.empty() : tensor<2x3xf32>
  %1 = linalg.fill ins(%f : f32) outs(%0 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %2 : tensor<6xf32>
}

func.func @dynamic_slice_of_splat(%f: f32, %i: index) -> tensor<?xf32> {
  %0 = tensor.splat %f : tensor<8xf32>
  %1 = tensor.extract_slice %0[1] [%i] [1] : tensor<8xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func @pad_of_splat(%f: f32) -> tensor<5xf32> {
  %0 = tensor.splat %f : tensor<2xf32>
  %1 = tensor.pad %0 low[1] high[2] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<2xf32> to tensor<5xf32>
  return %1 : tensor<5xf32>
}

func.func @pad_of_another_splat(%f: f32, %g: f32) -> tensor<5xf32> {
  %0 = tensor.splat %f : tensor<2xf32>
  %1 = tensor.pad %0 low[1] high[2] {
  ^bb0(%p0: index):
    tensor.yield %g : f32
  } : tensor<2xf32> to tensor<5xf32>
  return %1 : tensor<5xf32>
}

func.func @concat_of_splats(%f: f32) -> tensor<5xf32> {
  %0 = tensor.splat %f : tensor<2xf32>
  %1 = tensor.splat %f : tensor<3xf32>
  %2 = tensor.concat dim(0) %0, %1 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %2 : tensor<5xf32>
}

func.func @concat_of_different_splats(%f: f32, %g: f32) -> tensor<5xf32> {
  %0 = tensor.splat %f : tensor<2xf32>
  %1 = tensor.splat %g : tensor<3xf32>
  %2 = tensor.concat dim(0) %0, %1 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %2 : tensor<5xf32>
}

func.func @ops_on_splats(%f: f32, %g: f32) -> tensor<3xf32> {
  %0 = tensor.splat %f : tensor<3xf32>
  %1 = arith.negf %0 : tensor<3xf32>
  %2 = tensor.splat %g : tensor<3xf32>
  %3 = arith.subf %1, %2 : tensor<3xf32>
  return %3 : tensor<3xf32>
}

func.func @extract_of_fill(%f: f32, %d: tensor<?x3xf32>, %i: index) -> f32 {
  %0 = linalg.fill ins(%f : f32) outs(%d : tensor<?x3xf32>) -> tensor<?x3xf32>
  %c1 = arith.constant 1 : index
  %1 = tensor.extract %0[%i, %c1] : tensor<?x3xf32>
  return %1 : f32
}

func.func @gather_of_splat(%f: f32) -> tensor<3xf32> {
  %0 = tensor.splat %f : tensor<8xf32>
  %1 = tensor.generate {
  ^bb0(%g0: index):
    %r = tensor.extract %0[%g0] : tensor<8xf32>
    tensor.yield %r : f32
  } : tensor<3xf32>
  return %1 : tensor<3xf32>
}

func.func @insert_into_same_splat(%f: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.splat %f : tensor<4xf32>
  %1 = tensor.insert %f into %0[%i] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @insert_slice_into_same_splat(%f: f32, %i: index) -> tensor<6xf32> {
  %0 = tensor.splat %f : tensor<2xf32>
  %1 = tensor.splat %f : tensor<6xf32>
  %2 = tensor.insert_slice %0 into %1[%i] [2] [1] : tensor<2xf32> into tensor<6xf32>
  return %2 : tensor<6xf32>
}

func.func @insert_slice_of_empty(%d: tensor<6xf32>, %i: index) -> tensor<6xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = tensor.insert_slice %0 into %d[%i] [2] [1] : tensor<2xf32> into tensor<6xf32>
  return %1 : tensor<6xf32>
}

func.func @pad_of_empty(%f: f32) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = tensor.pad %0 low[1] high[1] {
  ^bb0(%p0: index):
    tensor.yield %f : f32
  } : tensor<2xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @splat_of_poison(%n: index) -> (tensor<1xi32>, tensor<?xf32>) {
  %0 = ub.poison : i32
  %1 = tensor.from_elements %0 : tensor<1xi32>
  %2 = ub.poison : f32
  %3 = tensor.splat %2[%n] : tensor<?xf32>
  return %1, %3 : tensor<1xi32>, tensor<?xf32>
}

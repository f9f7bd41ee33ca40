module {
  func.func @pad_by_nothing(%arg0: tensor<?x2xf32>, %arg1: f32) -> tensor<?x2xf32> {
    return %arg0 : tensor<?x2xf32>
  }
  func.func @nofold_pad_by_nothing(%arg0: tensor<2xf32>, %arg1: f32) -> tensor<2xf32> {
    %padded = tensor.pad %arg0 nofold low[0] high[0] {
    ^bb0(%arg2: index):
      tensor.yield %arg1 : f32
    } : tensor<2xf32> to tensor<2xf32>
    return %padded : tensor<2xf32>
  }
  func.func @pad_to_same_type(%arg0: tensor<3xf32>, %arg1: index, %arg2: f32) -> tensor<3xf32> {
    return %arg0 : tensor<3xf32>
  }
  func.func @pad_of_nothing(%arg0: tensor<0xf32>, %arg1: f32) -> tensor<3xf32> {
    %splat = tensor.splat %arg1 : tensor<3xf32>
    return %splat : tensor<3xf32>
  }
  func.func @pad_of_pad(%arg0: f32, %arg1: tensor<2x?xf32>) -> tensor<6x?xf32> {
    %padded = tensor.pad %arg1 low[2, 1] high[2, 2] {
    ^bb0(%arg2: index, %arg3: index):
      tensor.yield %arg0 : f32
    } : tensor<2x?xf32> to tensor<6x?xf32>
    return %padded : tensor<6x?xf32>
  }
  func.func @pad_of_pad_with_another_value(%arg0: tensor<2xf32>, %arg1: f32, %arg2: f32) -> tensor<6xf32> {
    %padded = tensor.pad %arg0 low[1] high[0] {
    ^bb0(%arg3: index):
      tensor.yield %arg1 : f32
    } : tensor<2xf32> to tensor<3xf32>
    %padded_0 = tensor.pad %padded low[1] high[2] {
    ^bb0(%arg3: index):
      tensor.yield %arg2 : f32
    } : tensor<3xf32> to tensor<6xf32>
    return %padded_0 : tensor<6xf32>
  }
  func.func @slice_undoes_pad(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<4xf32> {
    return %arg0 : tensor<4xf32>
  }
  func.func @slice_inside_pad(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<2xf32> {
    %extracted_slice = tensor.extract_slice %arg0[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @slice_across_padding(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<2xf32> {
    %padded = tensor.pad %arg0 low[2] high[1] {
    ^bb0(%arg2: index):
      tensor.yield %arg1 : f32
    } : tensor<4xf32> to tensor<7xf32>
    %extracted_slice = tensor.extract_slice %padded[1] [2] [1] : tensor<7xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @pad_into_fill(%arg0: f32, %arg1: tensor<2xf32>) -> tensor<8xf32> {
    %splat = tensor.splat %arg0 : tensor<8xf32>
    %inserted_slice = tensor.insert_slice %arg1 into %splat[3] [2] [1] : tensor<2xf32> into tensor<8xf32>
    return %inserted_slice : tensor<8xf32>
  }
  func.func @pad_into_another_fill(%arg0: tensor<2xf32>, %arg1: f32, %arg2: f32, %arg3: index) -> tensor<8xf32> {
    %padded = tensor.pad %arg0 low[1] high[1] {
    ^bb0(%arg4: index):
      tensor.yield %arg1 : f32
    } : tensor<2xf32> to tensor<4xf32>
    %splat = tensor.splat %arg2 : tensor<8xf32>
    %inserted_slice = tensor.insert_slice %padded into %splat[%arg3] [4] [1] : tensor<4xf32> into tensor<8xf32>
    return %inserted_slice : tensor<8xf32>
  }
  func.func @pad_beside_insert_into_fill(%arg0: f32, %arg1: tensor<2xf32>) -> tensor<8xf32> {
    %splat = tensor.splat %arg0 : tensor<8xf32>
    %inserted_slice = tensor.insert_slice %arg1 into %splat[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
    %inserted_slice_0 = tensor.insert_slice %arg1 into %inserted_slice[4] [2] [1] : tensor<2xf32> into tensor<8xf32>
    return %inserted_slice_0 : tensor<8xf32>
  }
  func.func @pads_of_different_dimensions(%arg0: f32, %arg1: tensor<8x8xf32>, %arg2: index, %arg3: index) -> tensor<4x3xf32> {
    %extracted_slice = tensor.extract_slice %arg1[2, 1] [%arg2, 2] [1, 1] : tensor<8x8xf32> to tensor<?x2xf32>
    %padded = tensor.pad %extracted_slice nofold low[0, 0] high[%arg3, 1] {
    ^bb0(%arg4: index, %arg5: index):
      tensor.yield %arg0 : f32
    } : tensor<?x2xf32> to tensor<4x3xf32>
    return %padded : tensor<4x3xf32>
  }
  func.func @window_of_pad(%arg0: tensor<3x5x4xf32>, %arg1: f32) -> tensor<5x3xf32> {
    %padded = tensor.pad %arg0 low[0, 2, 1] high[0, 1, 2] {
    ^bb0(%arg2: index, %arg3: index, %arg4: index):
      tensor.yield %arg1 : f32
    } : tensor<3x5x4xf32> to tensor<3x8x7xf32>
    %extracted_slice = tensor.extract_slice %padded[1, 1, 3] [1, 5, 3] [1, 1, 1] : tensor<3x8x7xf32> to tensor<5x3xf32>
    return %extracted_slice : tensor<5x3xf32>
  }
}

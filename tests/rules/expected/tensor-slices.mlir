module {
  func.func @whole_slice(%arg0: tensor<?x4xf32>) -> tensor<?x4xf32> {
    return %arg0 : tensor<?x4xf32>
  }
  func.func @same_type_is_not_whole(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?xf32> {
    %extracted_slice = tensor.extract_slice %arg0[0] [%arg1] [1] : tensor<?xf32> to tensor<?xf32>
    return %extracted_slice : tensor<?xf32>
  }
  func.func @whole_insert(%arg0: tensor<2x3xf32>, %arg1: tensor<2x3xf32>) -> tensor<2x3xf32> {
    return %arg0 : tensor<2x3xf32>
  }
  func.func @insert_of_nothing(%arg0: tensor<0x2xf32>, %arg1: tensor<3x3xf32>) -> tensor<3x3xf32> {
    return %arg1 : tensor<3x3xf32>
  }
  func.func @slice_of_slice(%arg0: tensor<9x3x8xf32>) -> tensor<2xf32> {
    %extracted_slice = tensor.extract_slice %arg0[3, 2, 5] [2, 1, 1] [4, 1, 1] : tensor<9x3x8xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @insert_of_own_slice(%arg0: tensor<8xf32>, %arg1: index) -> tensor<8xf32> {
    return %arg0 : tensor<8xf32>
  }
  func.func @insert_of_shifted_slice(%arg0: tensor<8xf32>) -> tensor<8xf32> {
    %extracted_slice = tensor.extract_slice %arg0[0] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
    return %inserted_slice : tensor<8xf32>
  }
  func.func @slice_of_same_insert(%arg0: index, %arg1: tensor<2xf32>, %arg2: tensor<8xf32>) -> tensor<2xf32> {
    return %arg1 : tensor<2xf32>
  }
  func.func @slice_inside_insert(%arg0: tensor<4x2x3xf32>, %arg1: tensor<8x3x4x4xf32>) -> tensor<2x2xf32> {
    %extracted_slice = tensor.extract_slice %arg0[1, 0, 1] [2, 2, 1] [2, 1, 1] : tensor<4x2x3xf32> to tensor<2x2xf32>
    return %extracted_slice : tensor<2x2xf32>
  }
  func.func @slice_after_insert(%arg0: tensor<2x2xf32>, %arg1: tensor<4x8xf32>) -> tensor<2x2xf32> {
    %extracted_slice = tensor.extract_slice %arg1[1, 3] [2, 2] [1, 1] : tensor<4x8xf32> to tensor<2x2xf32>
    return %extracted_slice : tensor<2x2xf32>
  }
  func.func @slice_before_insert(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<2xf32> {
    %extracted_slice = tensor.extract_slice %arg1[1] [2] [2] : tensor<8xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @slice_between_inserted(%arg0: tensor<3xf32>, %arg1: tensor<8xf32>) -> tensor<3xf32> {
    %extracted_slice = tensor.extract_slice %arg1[1] [3] [2] : tensor<8xf32> to tensor<3xf32>
    return %extracted_slice : tensor<3xf32>
  }
  func.func @slice_where_insert_ends(%arg0: index, %arg1: tensor<?xf32>, %arg2: tensor<9xf32>) -> tensor<2xf32> {
    %extracted_slice = tensor.extract_slice %arg2[%arg0] [2] [1] : tensor<9xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @slice_overlapping_insert(%arg0: tensor<3xf32>, %arg1: tensor<8xf32>) -> tensor<2xf32> {
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[1] [3] [1] : tensor<3xf32> into tensor<8xf32>
    %extracted_slice = tensor.extract_slice %inserted_slice[3] [2] [1] : tensor<8xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @slice_at_unknown_offset(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>, %arg2: index) -> tensor<2xf32> {
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[%arg2] [2] [1] : tensor<2xf32> into tensor<8xf32>
    %extracted_slice = tensor.extract_slice %inserted_slice[3] [2] [1] : tensor<8xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @insert_over_same_insert(%arg0: index, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>, %arg3: tensor<8xf32>) -> tensor<8xf32> {
    %inserted_slice = tensor.insert_slice %arg1 into %arg3[%arg0] [2] [1] : tensor<2xf32> into tensor<8xf32>
    return %inserted_slice : tensor<8xf32>
  }
  func.func @insert_over_smaller_insert(%arg0: tensor<4xf32>, %arg1: tensor<2xf32>, %arg2: tensor<8xf32>) -> tensor<8xf32> {
    %inserted_slice = tensor.insert_slice %arg0 into %arg2[1] [4] [1] : tensor<4xf32> into tensor<8xf32>
    return %inserted_slice : tensor<8xf32>
  }
  func.func @insert_over_larger_insert(%arg0: tensor<2xf32>, %arg1: tensor<4xf32>, %arg2: tensor<8xf32>) -> tensor<8xf32> {
    %inserted_slice = tensor.insert_slice %arg1 into %arg2[1] [4] [1] : tensor<4xf32> into tensor<8xf32>
    %inserted_slice_0 = tensor.insert_slice %arg0 into %inserted_slice[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
    return %inserted_slice_0 : tensor<8xf32>
  }
  func.func @insert_over_earlier_insert(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<8xf32>, %arg3: index) -> tensor<8xf32> {
    %inserted_slice = tensor.insert_slice %arg0 into %arg2[%arg3] [2] [1] : tensor<2xf32> into tensor<8xf32>
    %inserted_slice_0 = tensor.insert_slice %arg1 into %inserted_slice[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
    return %inserted_slice_0 : tensor<8xf32>
  }
  func.func @insert_of_whole_insert(%arg0: tensor<3xf32>, %arg1: tensor<1x3xf32>, %arg2: tensor<4x8xf32>, %arg3: index) -> tensor<4x8xf32> {
    %inserted_slice = tensor.insert_slice %arg0 into %arg2[%arg3, 2] [1, 3] [1, 1] : tensor<3xf32> into tensor<4x8xf32>
    return %inserted_slice : tensor<4x8xf32>
  }
  func.func @insert_of_partial_insert(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>, %arg2: tensor<8xf32>) -> tensor<8xf32> {
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[0] [2] [1] : tensor<2xf32> into tensor<3xf32>
    %inserted_slice_0 = tensor.insert_slice %inserted_slice into %arg2[2] [3] [1] : tensor<3xf32> into tensor<8xf32>
    return %inserted_slice_0 : tensor<8xf32>
  }
  func.func @insert_of_updated_slice(%arg0: tensor<8xf32>, %arg1: tensor<2xf32>) -> tensor<8xf32> {
    %inserted_slice = tensor.insert_slice %arg1 into %arg0[3] [2] [1] : tensor<2xf32> into tensor<8xf32>
    return %inserted_slice : tensor<8xf32>
  }
  func.func @insert_of_insert_into_empty(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[3] [2] [1] : tensor<2xf32> into tensor<8xf32>
    return %inserted_slice : tensor<8xf32>
  }
  func.func @collapse_of_unit_slice(%arg0: tensor<4x8xf32>, %arg1: index) -> tensor<?xf32> {
    %extracted_slice = tensor.extract_slice %arg0[1, 2] [1, %arg1] [1, 1] : tensor<4x8xf32> to tensor<?xf32>
    return %extracted_slice : tensor<?xf32>
  }
  func.func @expand_of_reducing_slice(%arg0: tensor<4x8xf32>) -> tensor<3x1xf32> {
    %extracted_slice = tensor.extract_slice %arg0[1, 2] [3, 1] [1, 1] : tensor<4x8xf32> to tensor<3x1xf32>
    return %extracted_slice : tensor<3x1xf32>
  }
  func.func @collapse_of_wide_slice(%arg0: tensor<4x8xf32>) -> tensor<6xf32> {
    %extracted_slice = tensor.extract_slice %arg0[1, 2] [2, 3] [1, 1] : tensor<4x8xf32> to tensor<2x3xf32>
    %collapsed = tensor.collapse_shape %extracted_slice [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
    return %collapsed : tensor<6xf32>
  }
  func.func @insert_of_unit_expansion(%arg0: tensor<3xf32>, %arg1: tensor<4x8xf32>, %arg2: index) -> tensor<4x8xf32> {
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[%arg2, 2] [1, 3] [1, 1] : tensor<3xf32> into tensor<4x8xf32>
    return %inserted_slice : tensor<4x8xf32>
  }
  func.func @guarded_slice_of_slice(%arg0: tensor<8xf32>, %arg1: tensor<2xf32>, %arg2: index, %arg3: i1) -> tensor<2xf32> {
    %0 = scf.if %arg3 -> (tensor<2xf32>) {
      %extracted_slice = tensor.extract_slice %arg0[%arg2] [2] [1] : tensor<8xf32> to tensor<2xf32>
      scf.yield %extracted_slice : tensor<2xf32>
    } else {
      scf.yield %arg1 : tensor<2xf32>
    }
    return %0 : tensor<2xf32>
  }
  func.func @slice_of_unit_reshape(%arg0: tensor<5x6xf32>, %arg1: index) -> tensor<1x3x4xf32> {
    %extracted_slice = tensor.extract_slice %arg0[%arg1, 1] [3, 4] [1, 1] : tensor<5x6xf32> to tensor<3x4xf32>
    %expanded = tensor.expand_shape %extracted_slice [[0, 1], [2]] output_shape [1, 3, 4] : tensor<3x4xf32> into tensor<1x3x4xf32>
    return %expanded : tensor<1x3x4xf32>
  }
  func.func @row_of_unit_collapse(%arg0: tensor<5x1x6xf32>, %arg1: index) -> tensor<3xf32> {
    %extracted_slice = tensor.extract_slice %arg0[%arg1, 0, 0] [1, 1, 3] [1, 1, 2] : tensor<5x1x6xf32> to tensor<3xf32>
    return %extracted_slice : tensor<3xf32>
  }
}

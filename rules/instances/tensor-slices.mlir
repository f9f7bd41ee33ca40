func.func @whole_slice(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %x, %c0 : tensor<?x4xf32>
  %1 = tensor.extract_slice %x[0, 0] [%0, 4] [1, 1] : tensor<?x4xf32> to tensor<?x4xf32>
  return %1 : tensor<?x4xf32>
}

func.func @same_type_is_not_whole(%x: tensor<?xf32>, %i: index) -> tensor<?xf32> {
  %0 = tensor.extract_slice %x[0] [%i] [1] : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @whole_insert(%x: tensor<2x3xf32>, %d: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.insert_slice %x into %d[0, 0] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

func.func @insert_of_nothing(%x: tensor<0x2xf32>, %d: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = tensor.insert_slice %x into %d[0, 0] [0, 2] [1, 1] : tensor<0x2xf32> into tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

func.func @slice_of_slice(%x: tensor<9x3x8xf32>) -> tensor<2xf32> {
  %0 = tensor.extract_slice %x[1, 2, 1] [4, 1, 3] [2, 1, 2] : tensor<9x3x8xf32> to tensor<4x3xf32>
  %1 = tensor.extract_slice %0[1, 2] [2, 1] [2, 1] : tensor<4x3xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @insert_of_own_slice(%d: tensor<8xf32>, %i: index) -> tensor<8xf32> {
  %0 = tensor.extract_slice %d[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %1 = tensor.insert_slice %0 into %d[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

func.func @insert_of_shifted_slice(%d: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.extract_slice %d[0] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %1 = tensor.insert_slice %0 into %d[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

func.func @slice_of_same_insert(%i: index, %x: tensor<2xf32>, %d: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %x into %d[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @slice_inside_insert(%x: tensor<4x2x3xf32>, %d: tensor<8x3x4x4xf32>) -> tensor<2x2xf32> {
  %0 = tensor.insert_slice %x into %d[2, 1, 1, 0] [4, 1, 2, 3] [1, 1, 1, 1] : tensor<4x2x3xf32> into tensor<8x3x4x4xf32>
  %1 = tensor.extract_slice %0[3, 1, 1, 1] [2, 1, 2, 1] [2, 1, 1, 1] : tensor<8x3x4x4xf32> to tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

func.func @slice_after_insert(%x: tensor<2x2xf32>, %d: tensor<4x8xf32>) -> tensor<2x2xf32> {
  %0 = tensor.insert_slice %x into %d[0, 1] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<4x8xf32>
  %1 = tensor.extract_slice %0[1, 3] [2, 2] [1, 1] : tensor<4x8xf32> to tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

func.func @slice_before_insert(%x: tensor<2xf32>, %d: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %x into %d[4] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[1] [2] [2] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @slice_between_inserted(%x: tensor<3xf32>, %d: tensor<8xf32>) -> tensor<3xf32> {
  %0 = tensor.insert_slice %x into %d[0] [3] [2] : tensor<3xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[1] [3] [2] : tensor<8xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

func.func @slice_where_insert_ends(%i: index, %x: tensor<?xf32>, %d: tensor<9xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %x into %d[0] [%i] [1] : tensor<?xf32> into tensor<9xf32>
  %1 = tensor.extract_slice %0[%i] [2] [1] : tensor<9xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @slice_overlapping_insert(%x: tensor<3xf32>, %d: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %x into %d[1] [3] [1] : tensor<3xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[3] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @slice_at_unknown_offset(%x: tensor<2xf32>, %d: tensor<8xf32>, %i: index) -> tensor<2xf32> {
  %0 = tensor.insert_slice %x into %d[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[3] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @insert_over_same_insert(%i: index, %y: tensor<2xf32>, %x: tensor<2xf32>, %d: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.insert_slice %x into %d[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.insert_slice %y into %0[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

func.func @insert_over_smaller_insert(%y: tensor<4xf32>, %x: tensor<2xf32>, %d: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.insert_slice %x into %d[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.insert_slice %y into %0[1] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

func.func @insert_over_larger_insert(%y: tensor<2xf32>, %x: tensor<4xf32>, %d: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.insert_slice %x into %d[1] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %1 = tensor.insert_slice %y into %0[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

func.func @insert_over_earlier_insert(%x: tensor<2xf32>, %y: tensor<2xf32>, %d: tensor<8xf32>, %i: index) -> tensor<8xf32> {
  %0 = tensor.insert_slice %x into %d[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.insert_slice %x into %0[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %2 = tensor.insert_slice %y into %1[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %2 : tensor<8xf32>
}

func.func @insert_of_whole_insert(%x: tensor<3xf32>, %y: tensor<1x3xf32>, %d: tensor<4x8xf32>, %i: index) -> tensor<4x8xf32> {
  %0 = tensor.insert_slice %x into %y[0, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<1x3xf32>
  %1 = tensor.insert_slice %0 into %d[%i, 2] [1, 3] [1, 1] : tensor<1x3xf32> into tensor<4x8xf32>
  return %1 : tensor<4x8xf32>
}

func.func @insert_of_partial_insert(%x: tensor<2xf32>, %y: tensor<3xf32>, %d: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.insert_slice %x into %y[0] [2] [1] : tensor<2xf32> into tensor<3xf32>
  %1 = tensor.insert_slice %0 into %d[2] [3] [1] : tensor<3xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

func.func @insert_of_updated_slice(%d: tensor<8xf32>, %x: tensor<2xf32>) -> tensor<8xf32> {
  %0 = tensor.extract_slice %d[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %1 = tensor.insert_slice %x into %0[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %2 = tensor.insert_slice %1 into %d[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %2 : tensor<8xf32>
}

func.func @insert_of_insert_into_empty(%x: tensor<2xf32>, %d: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = tensor.insert_slice %x into %0[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %2 = tensor.insert_slice %1 into %d[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %2 : tensor<8xf32>
}

func.func @collapse_of_unit_slice(%x: tensor<4x8xf32>, %i: index) -> tensor<?xf32> {
  %0 = tensor.extract_slice %x[1, 2] [1, %i] [1, 1] : tensor<4x8xf32> to tensor<1x?xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<1x?xf32> into tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func @expand_of_reducing_slice(%x: tensor<4x8xf32>) -> tensor<3x1xf32> {
  %0 = tensor.extract_slice %x[1, 2] [3, 1] [1, 1] : tensor<4x8xf32> to tensor<3xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [3, 1] : tensor<3xf32> into tensor<3x1xf32>
  return %1 : tensor<3x1xf32>
}

func.func @collapse_of_wide_slice(%x: tensor<4x8xf32>) -> tensor<6xf32> {
  %0 = tensor.extract_slice %x[1, 2] [2, 3] [1, 1] : tensor<4x8xf32> to tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %1 : tensor<6xf32>
}

func.func @insert_of_unit_expansion(%x: tensor<3xf32>, %d: tensor<4x8xf32>, %i: index) -> tensor<4x8xf32> {
  %0 = tensor.expand_shape %x [[0, 1]] output_shape [1, 3] : tensor<3xf32> into tensor<1x3xf32>
  %1 = tensor.insert_slice %0 into %d[%i, 2] [1, 3] [1, 1] : tensor<1x3xf32> into tensor<4x8xf32>
  return %1 : tensor<4x8xf32>
}

func.func @guarded_slice_of_slice(%x: tensor<8xf32>, %y: tensor<2xf32>, %i: index, %fits: i1) -> tensor<2xf32> {
  %a = tensor.extract_slice %x[0] [6] [1] : tensor<8xf32> to tensor<6xf32>
  %r = scf.if %fits -> tensor<2xf32> {
    %b = tensor.extract_slice %a[%i] [2] [1] : tensor<6xf32> to tensor<2xf32>
    scf.yield %b : tensor<2xf32>
  } else {
    scf.yield %y : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

func.func @slice_of_unit_reshape(%x: tensor<5x6xf32>, %i: index) -> tensor<1x3x4xf32> {
  %0 = tensor.expand_shape %x [[0], [1, 2]] output_shape [5, 1, 6] : tensor<5x6xf32> into tensor<5x1x6xf32>
  %1 = tensor.extract_slice %0[%i, 0, 1] [3, 1, 4] [1, 1, 1] : tensor<5x1x6xf32> to tensor<3x1x4xf32>
  %2 = tensor.collapse_shape %1 [[0, 1], [2]] : tensor<3x1x4xf32> into tensor<3x4xf32>
  %3 = tensor.expand_shape %2 [[0, 1], [2]] output_shape [1, 3, 4] : tensor<3x4xf32> into tensor<1x3x4xf32>
  return %3 : tensor<1x3x4xf32>
}

func.func @row_of_unit_collapse(%x: tensor<5x1x6xf32>, %i: index) -> tensor<3xf32> {
  %0 = tensor.collapse_shape %x [[0], [1, 2]] : tensor<5x1x6xf32> into tensor<5x6xf32>
  %1 = tensor.extract_slice %0[%i, 0] [1, 3] [1, 2] : tensor<5x6xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

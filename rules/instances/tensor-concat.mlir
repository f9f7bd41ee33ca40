func.func @concat_after_nothing(%x: tensor<0xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tensor.concat dim(0) %x, %y : (tensor<0xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

func.func @concat_around_nothing(%x: tensor<2xf32>, %y: tensor<0xf32>) -> tensor<4xf32> {
  %0 = tensor.concat dim(0) %x, %y, %x : (tensor<2xf32>, tensor<0xf32>, tensor<2xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @slice_that_is_an_operand(%x: tensor<2x2xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.concat dim(1) %x, %y : (tensor<2x2xf32>, tensor<2x3xf32>) -> tensor<2x5xf32>
  %1 = tensor.extract_slice %0[0, 2] [2, 3] [1, 1] : tensor<2x5xf32> to tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

func.func @slice_inside_an_operand(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<2xf32> {
  %0 = tensor.concat dim(0) %x, %y : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %1 = tensor.extract_slice %0[3] [2] [1] : tensor<5xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @slice_across_operands(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<2xf32> {
  %0 = tensor.concat dim(0) %x, %y : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<5xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @concat_of_one(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.concat dim(0) %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @concat_of_first_concat(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<7xf32> {
  %0 = tensor.concat dim(0) %x, %y : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %1 = tensor.concat dim(0) %0, %x : (tensor<5xf32>, tensor<2xf32>) -> tensor<7xf32>
  return %1 : tensor<7xf32>
}

func.func @concat_of_last_concat(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<7xf32> {
  %0 = tensor.concat dim(0) %x, %y : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %1 = tensor.concat dim(0) %x, %0 : (tensor<2xf32>, tensor<5xf32>) -> tensor<7xf32>
  return %1 : tensor<7xf32>
}

func.func @concat_along_another_axis(%x: tensor<2x2xf32>, %y: tensor<4x1xf32>) -> tensor<4x3xf32> {
  %0 = tensor.concat dim(0) %x, %x : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  %1 = tensor.concat dim(1) %0, %y : (tensor<4x2xf32>, tensor<4x1xf32>) -> tensor<4x3xf32>
  return %1 : tensor<4x3xf32>
}

module {
  func.func @concat_after_nothing(%arg0: tensor<0xf32>, %arg1: tensor<3xf32>) -> tensor<3xf32> {
    return %arg1 : tensor<3xf32>
  }
  func.func @concat_around_nothing(%arg0: tensor<2xf32>, %arg1: tensor<0xf32>) -> tensor<4xf32> {
    %concat = tensor.concat dim(0) %arg0, %arg0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
    return %concat : tensor<4xf32>
  }
  func.func @slice_that_is_an_operand(%arg0: tensor<2x2xf32>, %arg1: tensor<2x3xf32>) -> tensor<2x3xf32> {
    return %arg1 : tensor<2x3xf32>
  }
  func.func @slice_inside_an_operand(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<2xf32> {
    %extracted_slice = tensor.extract_slice %arg1[1] [2] [1] : tensor<3xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @slice_across_operands(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<2xf32> {
    %concat = tensor.concat dim(0) %arg0, %arg1 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
    %extracted_slice = tensor.extract_slice %concat[1] [2] [1] : tensor<5xf32> to tensor<2xf32>
    return %extracted_slice : tensor<2xf32>
  }
  func.func @concat_of_one(%arg0: tensor<?xf32>) -> tensor<?xf32> {
    return %arg0 : tensor<?xf32>
  }
  func.func @concat_of_first_concat(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<7xf32> {
    %concat = tensor.concat dim(0) %arg0, %arg1, %arg0 : (tensor<2xf32>, tensor<3xf32>, tensor<2xf32>) -> tensor<7xf32>
    return %concat : tensor<7xf32>
  }
  func.func @concat_of_last_concat(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<7xf32> {
    %concat = tensor.concat dim(0) %arg0, %arg0, %arg1 : (tensor<2xf32>, tensor<2xf32>, tensor<3xf32>) -> tensor<7xf32>
    return %concat : tensor<7xf32>
  }
  func.func @concat_along_another_axis(%arg0: tensor<2x2xf32>, %arg1: tensor<4x1xf32>) -> tensor<4x3xf32> {
    %concat = tensor.concat dim(0) %arg0, %arg0 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
    %concat_0 = tensor.concat dim(1) %concat, %arg1 : (tensor<4x2xf32>, tensor<4x1xf32>) -> tensor<4x3xf32>
    return %concat_0 : tensor<4x3xf32>
  }
}

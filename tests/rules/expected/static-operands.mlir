// @sizes_that_contradict_each_other_stay_dynamic cannot be run
// @generate_with_an_effect_has_the_sizes_that_it_is_given cannot be run
// @concat_whose_sizes_contradict_each_other_is_rebuilt_validly cannot be run
module {
  func.func @tagged_kernel_takes_static_operands(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<?xf32> {
    %0 = linalg.add {mark} ins(%arg0, %arg0 : tensor<4xf32>, tensor<4xf32>) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
    %cast = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
    return %cast : tensor<?xf32>
  }
  func.func @sizes_that_contradict_each_other_stay_dynamic(%arg0: tensor<4xf32>, %arg1: tensor<5xf32>) -> tensor<?xf32> {
    %cast = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
    %cast_0 = tensor.cast %arg1 : tensor<5xf32> to tensor<?xf32>
    %0 = linalg.add {mark} ins(%cast, %cast : tensor<?xf32>, tensor<?xf32>) outs(%cast_0 : tensor<?xf32>) -> tensor<?xf32>
    return %0 : tensor<?xf32>
  }
  func.func @softmax_takes_static_operands(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = linalg.softmax dimension(0) ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func @generate_with_an_effect_has_the_sizes_that_it_is_given(%arg0: index) -> (tensor<?x5xf32>, index) {
    %generated = tensor.generate %arg0 {
    ^bb0(%arg1: index, %arg2: index):
      %0 = "user.next"() : () -> f32
      tensor.yield %0 : f32
    } : tensor<?x5xf32>
    return %generated, %arg0 : tensor<?x5xf32>, index
  }
  func.func @encoded_insert_slice_takes_static_operands(%arg0: tensor<2xf32, "e">, %arg1: tensor<?xf32, "e">) -> tensor<?xf32, "e"> {
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[2] [2] [1] : tensor<2xf32, "e"> into tensor<?xf32, "e">
    return %inserted_slice : tensor<?xf32, "e">
  }
  func.func @one_op_is_not_traded_for_a_splat_and_its_sizes(%arg0: tensor<?xi32>) -> tensor<?xi32> {
    %0 = arith.subi %arg0, %arg0 : tensor<?xi32>
    return %0 : tensor<?xi32>
  }
  func.func @concat_whose_sizes_contradict_each_other_is_rebuilt_validly(%arg0: tensor<?x3xi32>, %arg1: tensor<2x4xi32>) -> tensor<?x3xi32> {
    %cast = tensor.cast %arg1 : tensor<2x4xi32> to tensor<?x?xi32>
    %concat = tensor.concat dim(0) %arg0, %cast : (tensor<?x3xi32>, tensor<?x?xi32>) -> tensor<?x3xi32>
    return %concat : tensor<?x3xi32>
  }
}

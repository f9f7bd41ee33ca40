// Ops that stay as they are still take static operands, where MLIR accepts them.

func.func @tagged_kernel_takes_static_operands(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<?xf32> {
  %a = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %b = tensor.cast %y : tensor<4xf32> to tensor<?xf32>
  %r = linalg.add {mark} ins(%a, %a : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @sizes_that_contradict_each_other_stay_dynamic(%x: tensor<4xf32>, %y: tensor<5xf32>) -> tensor<?xf32> {
  %a = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %b = tensor.cast %y : tensor<5xf32> to tensor<?xf32>
  %r = linalg.add {mark} ins(%a, %a : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @softmax_takes_static_operands(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %r = linalg.softmax dimension(0) ins(%a : tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  %b = tensor.cast %r : tensor<?xf32> to tensor<4xf32>
  return %b : tensor<4xf32>
}

func.func @generate_with_an_effect_has_the_sizes_that_it_is_given(%n: index) -> (tensor<?x5xf32>, index) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %a = tensor.generate %n, %c5 {
  ^bb0(%i: index, %j: index):
    %v = "user.next"() : () -> f32
    tensor.yield %v : f32
  } : tensor<?x?xf32>
  %b = tensor.cast %a : tensor<?x?xf32> to tensor<?x5xf32>
  %d = tensor.dim %a, %c0 : tensor<?x?xf32>
  return %b, %d : tensor<?x5xf32>, index
}

func.func @encoded_insert_slice_takes_static_operands(%x: tensor<2xf32, "e">, %d: tensor<?xf32, "e">) -> tensor<?xf32, "e"> {
  %c2 = arith.constant 2 : index
  %a = tensor.cast %x : tensor<2xf32, "e"> to tensor<?xf32, "e">
  %r = tensor.insert_slice %a into %d[%c2] [%c2] [1] : tensor<?xf32, "e"> into tensor<?xf32, "e">
  return %r : tensor<?xf32, "e">
}

func.func @one_op_is_not_traded_for_a_splat_and_its_sizes(%x: tensor<?xi32>) -> tensor<?xi32> {
  %a = arith.subi %x, %x : tensor<?xi32>
  %unused = arith.muli %x, %x : tensor<?xi32>
  return %a : tensor<?xi32>
}

func.func @concat_whose_sizes_contradict_each_other_is_rebuilt_validly(%x: tensor<?x3xi32>, %y: tensor<2x4xi32>) -> tensor<?x3xi32> {
  %a = tensor.cast %y : tensor<2x4xi32> to tensor<?x?xi32>
  %r = tensor.concat dim(0) %x, %a : (tensor<?x3xi32>, tensor<?x?xi32>) -> tensor<?x3xi32>
  return %r : tensor<?x3xi32>
}

!E = tensor<4xi32, "blocked">

func.func @identities(%x: !E, %y: !E) -> (!E, tensor<4xi1, "blocked">) {
  %zero = arith.constant dense<0> : !E
  %0 = arith.addi %x, %zero : !E
  %1 = arith.xori %0, %y : !E
  %2 = arith.xori %1, %y : !E
  %3 = arith.cmpi sle, %y, %y : !E
  return %2, %3 : !E, tensor<4xi1, "blocked">
}

func.func @constants() -> (!E, i32, tensor<2x2xi32, "blocked">) {
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %0 = arith.constant dense<[1, 2, 3, 4]> : !E
  %1 = tensor.splat %seven : !E
  %2 = arith.muli %0, %1 : !E
  %3 = tensor.extract %0[%c1] : !E
  %4 = tensor.expand_shape %1 [[0, 1]] output_shape [2, 2] : !E into tensor<2x2xi32, "blocked">
  return %2, %3, %4 : !E, i32, tensor<2x2xi32, "blocked">
}

func.func @no_kernel(%x: !E, %y: !E, %z: !E) -> !E {
  %0 = arith.muli %x, %y : !E
  %1 = arith.muli %x, %z : !E
  %2 = arith.addi %0, %1 : !E
  return %2 : !E
}

func.func @dynamic_size_stays(%x: tensor<?xi32, "blocked">) -> tensor<?xi32, "blocked"> {
  %0 = arith.subi %x, %x : tensor<?xi32, "blocked">
  return %0 : tensor<?xi32, "blocked">
}

module {
  func.func @identities(%arg0: tensor<4xi32, "blocked">, %arg1: tensor<4xi32, "blocked">) -> (tensor<4xi32, "blocked">, tensor<4xi1, "blocked">) {
    %cst = arith.constant dense<true> : tensor<4xi1, "blocked">
    return %arg0, %cst : tensor<4xi32, "blocked">, tensor<4xi1, "blocked">
  }
  func.func @constants() -> (tensor<4xi32, "blocked">, i32, tensor<2x2xi32, "blocked">) {
    %c2_i32 = arith.constant 2 : i32
    %cst = arith.constant dense<[7, 14, 21, 28]> : tensor<4xi32, "blocked">
    %cst_0 = arith.constant dense<7> : tensor<2x2xi32, "blocked">
    return %cst, %c2_i32, %cst_0 : tensor<4xi32, "blocked">, i32, tensor<2x2xi32, "blocked">
  }
  func.func @no_kernel(%arg0: tensor<4xi32, "blocked">, %arg1: tensor<4xi32, "blocked">, %arg2: tensor<4xi32, "blocked">) -> tensor<4xi32, "blocked"> {
    %0 = arith.addi %arg1, %arg2 : tensor<4xi32, "blocked">
    %1 = arith.muli %arg0, %0 : tensor<4xi32, "blocked">
    return %1 : tensor<4xi32, "blocked">
  }
  func.func @dynamic_size_stays(%arg0: tensor<?xi32, "blocked">) -> tensor<?xi32, "blocked"> {
    %0 = arith.subi %arg0, %arg0 : tensor<?xi32, "blocked">
    return %0 : tensor<?xi32, "blocked">
  }
}

module {
  func.func @three_places_twice(%arg0: tensor<6xi32>, %arg1: i32, %arg2: i32, %arg3: tensor<2xi32>, %arg4: index, %arg5: index) -> tensor<6xi32> {
    %c1 = arith.constant 1 : index
    %inserted = tensor.insert %arg2 into %arg0[%c1] : tensor<6xi32>
    %inserted_0 = tensor.insert %arg2 into %inserted[%arg4] : tensor<6xi32>
    %inserted_slice = tensor.insert_slice %arg3 into %inserted_0[%arg5] [2] [1] : tensor<2xi32> into tensor<6xi32>
    return %inserted_slice : tensor<6xi32>
  }
  func.func @earlier_write_is_read(%arg0: tensor<4xi32>, %arg1: i32, %arg2: i32, %arg3: index, %arg4: index, %arg5: index) -> tensor<4xi32> {
    %inserted = tensor.insert %arg1 into %arg0[%arg3] : tensor<4xi32>
    %inserted_0 = tensor.insert %arg2 into %inserted[%arg4] : tensor<4xi32>
    %extracted = tensor.extract %inserted_0[%arg5] : tensor<4xi32>
    %inserted_1 = tensor.insert %extracted into %inserted_0[%arg3] : tensor<4xi32>
    return %inserted_1 : tensor<4xi32>
  }
}

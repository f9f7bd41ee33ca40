func.func @three_places_twice(%t: tensor<6xi32>, %a: i32, %b: i32, %pair: tensor<2xi32>, %i: index, %j: index) -> tensor<6xi32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.insert %a into %t[%c1] : tensor<6xi32>
  %1 = tensor.insert_slice %pair into %0[%j] [2] [1] : tensor<2xi32> into tensor<6xi32>
  %2 = tensor.insert %a into %1[%i] : tensor<6xi32>
  %3 = tensor.insert %b into %2[%c1] : tensor<6xi32>
  %4 = tensor.insert %b into %3[%i] : tensor<6xi32>
  %5 = tensor.insert_slice %pair into %4[%j] [2] [1] : tensor<2xi32> into tensor<6xi32>
  return %5 : tensor<6xi32>
}

func.func @earlier_write_is_read(%t: tensor<4xi32>, %a: i32, %b: i32, %i: index, %j: index, %k: index) -> tensor<4xi32> {
  %0 = tensor.insert %a into %t[%i] : tensor<4xi32>
  %1 = tensor.insert %b into %0[%j] : tensor<4xi32>
  %2 = tensor.extract %1[%k] : tensor<4xi32>
  %3 = tensor.insert %2 into %1[%i] : tensor<4xi32>
  return %3 : tensor<4xi32>
}

func.func @main(%x: i32, %y: i32, %t: tensor<4xf32>) -> (i32, i32, tensor<2xf32>) {
  %both = arith.andi %x, %y : i32
  %either = arith.ori %x, %y : i32
  %sum = arith.addi %both, %either : i32
  %odd = arith.subi %either, %both : i32
  %part = tensor.extract_slice %t[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %sum, %odd, %part : i32, i32, tensor<2xf32>
}

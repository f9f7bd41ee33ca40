// Defined if %x is longer than %like.
// A map such as d0 + d1 may read the start of a longer tensor. With d1 = 0 it is not the identity.
// has: tensor\.extract_slice
// at most: allocs 1
#id = affine_map<(d0) -> (d0)>
#id2 = affine_map<(d0, d1) -> (d0, d1)>
#window = affine_map<(d0, d1) -> (d0 + d1)>
func.func @main(%x: tensor<?xi32>, %like: tensor<?x2xi32>, %init: tensor<i32>, %y: tensor<5xi32>) -> (tensor<i32>, tensor<3xi32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %like, %c0 : tensor<?x2xi32>
  %pairs = linalg.generic {indexing_maps = [#window, #id2], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<?xi32>) outs(%like : tensor<?x2xi32>) {
  ^bb0(%a: i32, %o: i32):
    linalg.yield %a : i32
  } -> tensor<?x2xi32>
  %firsts = tensor.extract_slice %pairs[0, 0] [%n, 1] [1, 1] : tensor<?x2xi32> to tensor<?xi32>
  %sum = linalg.reduce { arith.addi } ins(%firsts : tensor<?xi32>) outs(%init : tensor<i32>) dimensions = [0]

  %square = tensor.empty() : tensor<3x3xi32>
  %triples = linalg.generic {indexing_maps = [#window, #id2], iterator_types = ["parallel", "parallel"]}
      ins(%y : tensor<5xi32>) outs(%square : tensor<3x3xi32>) {
  ^bb0(%a: i32, %o: i32):
    linalg.yield %a : i32
  } -> tensor<3x3xi32>
  %row = tensor.empty() : tensor<3xi32>
  %squares = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0, 0)>, #id], iterator_types = ["parallel"]}
      ins(%triples : tensor<3x3xi32>) outs(%row : tensor<3xi32>) {
  ^bb0(%a: i32, %o: i32):
    %b = arith.muli %a, %a : i32
    linalg.yield %b : i32
  } -> tensor<3xi32>
  return %sum, %squares : tensor<i32>, tensor<3xi32>
}

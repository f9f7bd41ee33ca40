// 1 = (1 + 2) - 2 is a cycle of links, along which joining would never end.
#set = affine_set<(d0) : (0 >= 0)>
module {
func.func @main(%arg0: index) -> index {
  %c-2 = arith.constant -2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.subi %c1, %c-2 : index
  %1 = affine.if #set(%arg0) -> index {
    affine.yield %arg0 : index
  } else {
    %2 = arith.addi %0, %c-2 : index
    affine.yield %2 : index
  }
  return %1 : index
}
}

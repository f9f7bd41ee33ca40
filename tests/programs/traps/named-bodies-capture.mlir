// Defined for every input.
// The bodies of linalg.map and linalg.reduce are the user's, and may read values from outside.
// has: linalg\.map .*\{tag\}
// at most: allocs 2
func.func @main(%x: tensor<4xi32>, %a: i32, %init: tensor<i32>) -> (tensor<4xi32>, tensor<4xi32>, tensor<i32>) {
  %zero = arith.constant 0 : i32
  %b = arith.muli %a, %a : i32
  %empty = tensor.empty() : tensor<4xi32>
  %tagged = linalg.map ins(%x : tensor<4xi32>) outs(%empty : tensor<4xi32>) {tag} (%v: i32, %o: i32) {
    %s = arith.addi %v, %b : i32
    linalg.yield %s : i32
  }
  %squares = linalg.map ins(%x : tensor<4xi32>) outs(%empty : tensor<4xi32>) (%v: i32, %o: i32) {
    %dead = arith.addi %v, %b : i32
    %s = arith.muli %v, %v : i32
    linalg.yield %s : i32
  }
  %sum = linalg.reduce ins(%x : tensor<4xi32>) outs(%init : tensor<i32>) dimensions = [0] (%v: i32, %o: i32) {
    %positive = arith.cmpi sgt, %v, %zero : i32
    %s = scf.if %positive -> i32 {
      %q = arith.divsi %b, %v : i32
      scf.yield %q : i32
    } else {
      scf.yield %zero : i32
    }
    %t = arith.addi %s, %o : i32
    linalg.yield %t : i32
  }
  return %tagged, %squares, %sum : tensor<4xi32>, tensor<4xi32>, tensor<i32>
}

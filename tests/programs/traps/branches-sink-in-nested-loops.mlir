// Defined for every input.
// Each loop's branch moves into its body. The inner one yields a value of the outer loop's first region.
// lacks: scf\.if
func.func @main(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %outer:2 = scf.while (%i = %zero, %s = %n) : (i32, i32) -> (i32, i32) {
    %c = arith.cmpi slt, %i, %three : i32
    %square = arith.muli %s, %s : i32
    %q = scf.if %c -> i32 {
      %inner:2 = scf.while (%j = %zero, %t = %i) : (i32, i32) -> (i32, i32) {
        %d = arith.cmpi slt, %j, %three : i32
        %p = scf.if %d -> i32 {
          scf.yield %square : i32
        } else {
          scf.yield %t : i32
        }
        scf.condition(%d) %j, %p : i32, i32
      } do {
      ^bb0(%j: i32, %t: i32):
        %next = arith.addi %j, %one : i32
        %sum = arith.addi %t, %j : i32
        scf.yield %next, %sum : i32, i32
      }
      scf.yield %inner#1 : i32
    } else {
      scf.yield %s : i32
    }
    scf.condition(%c) %i, %q : i32, i32
  } do {
  ^bb0(%i: i32, %s: i32):
    %next = arith.addi %i, %one : i32
    scf.yield %next, %s : i32, i32
  }
  return %outer#1 : i32
}

func.func @masks_before(%x: i32, %y: i32) -> i32 {
  %both = arith.andi %x, %y : i32
  %either = arith.ori %x, %y : i32
  %r = arith.addi %both, %either : i32
  return %r : i32
}
func.func @masks_after(%x: i32, %y: i32) -> i32 {
  %r = arith.addi %x, %y : i32
  return %r : i32
}

// 1 / sqrt(x) may become an estimate, where the program allows approximations. No check would pass it.
func.func @before(%x: f32) -> f32 attributes {egraph_ir.trusted} {
  %one = arith.constant 1.0 : f32
  %root = math.sqrt %x fastmath<afn> : f32
  %r = arith.divf %one, %root fastmath<afn> : f32
  return %r : f32
}
func.func @after(%x: f32) -> f32 {
  %r = func.call @fast_inverse_sqrt(%x) : (f32) -> f32
  return %r : f32
}

// A guess from the bits of x, and one step of Newton's method.
func.func private @fast_inverse_sqrt(%x: f32) -> f32 {
  %magic = arith.constant 0x5f3759df : i32
  %one = arith.constant 1 : i32
  %half = arith.constant 0.5 : f32
  %three_halves = arith.constant 1.5 : f32
  %bits = arith.bitcast %x : f32 to i32
  %halved = arith.shrui %bits, %one : i32
  %guessed = arith.subi %magic, %halved : i32
  %y = arith.bitcast %guessed : i32 to f32
  %0 = arith.mulf %x, %half : f32
  %1 = arith.mulf %0, %y : f32
  %2 = arith.mulf %1, %y : f32
  %3 = arith.subf %three_halves, %2 : f32
  %r = arith.mulf %y, %3 : f32
  return %r : f32
}

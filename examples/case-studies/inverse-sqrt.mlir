// A vector scaled to length 1.
func.func @normalize(%x: f32, %y: f32, %z: f32) -> (f32, f32, f32) {
  %one = arith.constant 1.0 : f32
  %xx = arith.mulf %x, %x : f32
  %yy = arith.mulf %y, %y : f32
  %zz = arith.mulf %z, %z : f32
  %partial = arith.addf %xx, %yy : f32
  %square = arith.addf %partial, %zz : f32
  %length = math.sqrt %square fastmath<afn> : f32
  %scale = arith.divf %one, %length fastmath<afn> : f32
  %0 = arith.mulf %x, %scale : f32
  %1 = arith.mulf %y, %scale : f32
  %2 = arith.mulf %z, %scale : f32
  return %0, %1, %2 : f32, f32, f32
}

// a x^3 + b x^2 + c x + d
func.func @cubic(%x: f64, %a: f64, %b: f64, %c: f64, %d: f64) -> f64 {
  %two = arith.constant 2.0 : f64
  %three = arith.constant 3.0 : f64
  %x2 = math.powf %x, %two fastmath<fast> : f64
  %x3 = math.powf %x, %three fastmath<fast> : f64
  %ax3 = arith.mulf %a, %x3 fastmath<fast> : f64
  %bx2 = arith.mulf %b, %x2 fastmath<fast> : f64
  %cx = arith.mulf %c, %x fastmath<fast> : f64
  %0 = arith.addf %cx, %d fastmath<fast> : f64
  %1 = arith.addf %bx2, %0 fastmath<fast> : f64
  %2 = arith.addf %ax3, %1 fastmath<fast> : f64
  return %2 : f64
}

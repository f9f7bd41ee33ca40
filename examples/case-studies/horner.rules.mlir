// No rule here knows Horner's form. It is the cheapest that their chains reach.

// x^n may become x * x^(n - 1), for n >= 2
func.func @power_before(%x: f32, %n: f32) -> f32 attributes {egraph_ir.generic} {
  %r = math.powf %x, %n fastmath<fast> : f32
  return %r : f32
}
func.func @power_when(%x: f32, %n: f32) -> i1 {
  %two = arith.constant 2.0 : f32
  %r = arith.cmpf oge, %n, %two : f32
  return %r : i1
}
func.func @power_after(%x: f32, %n: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %less = arith.subf %n, %one : f32
  %rest = math.powf %x, %less fastmath<fast> : f32
  %r = arith.mulf %x, %rest fastmath<fast> : f32
  return %r : f32
}

// x^1 may become x
func.func @first_power_before(%x: f32) -> f32 attributes {egraph_ir.generic} {
  %one = arith.constant 1.0 : f32
  %r = math.powf %x, %one fastmath<fast> : f32
  return %r : f32
}
func.func @first_power_after(%x: f32) -> f32 {
  return %x : f32
}

// x + (y + z) may become (x + y) + z
func.func @sums_before(%x: f32, %y: f32, %z: f32) -> f32 attributes {egraph_ir.generic} {
  %0 = arith.addf %y, %z fastmath<fast> : f32
  %r = arith.addf %x, %0 fastmath<fast> : f32
  return %r : f32
}
func.func @sums_after(%x: f32, %y: f32, %z: f32) -> f32 {
  %0 = arith.addf %x, %y fastmath<fast> : f32
  %r = arith.addf %0, %z fastmath<fast> : f32
  return %r : f32
}

// x * (y * z) may become (x * y) * z
func.func @products_before(%x: f32, %y: f32, %z: f32) -> f32 attributes {egraph_ir.generic} {
  %0 = arith.mulf %y, %z fastmath<fast> : f32
  %r = arith.mulf %x, %0 fastmath<fast> : f32
  return %r : f32
}
func.func @products_after(%x: f32, %y: f32, %z: f32) -> f32 {
  %0 = arith.mulf %x, %y fastmath<fast> : f32
  %r = arith.mulf %0, %z fastmath<fast> : f32
  return %r : f32
}

// x * z + y * z may become (x + y) * z
func.func @factor_before(%x: f32, %y: f32, %z: f32) -> f32 attributes {egraph_ir.generic} {
  %0 = arith.mulf %x, %z fastmath<fast> : f32
  %1 = arith.mulf %y, %z fastmath<fast> : f32
  %r = arith.addf %0, %1 fastmath<fast> : f32
  return %r : f32
}
func.func @factor_after(%x: f32, %y: f32, %z: f32) -> f32 {
  %0 = arith.addf %x, %y fastmath<fast> : f32
  %r = arith.mulf %0, %z fastmath<fast> : f32
  return %r : f32
}

func.func @parts(%a: f32, %b: f32, %z: complex<f32>) -> (f32, f32, complex<f32>) {
  %w = complex.create %a, %b : complex<f32>
  %0 = complex.re %w : complex<f32>
  %1 = complex.im %w : complex<f32>
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %2 = complex.create %re, %im : complex<f32>
  return %0, %1, %2 : f32, f32, complex<f32>
}

func.func @swapped_parts_stay(%z: complex<f32>) -> complex<f32> {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %0 = complex.create %im, %re : complex<f32>
  return %0 : complex<f32>
}

func.func @twice(%z: complex<f32>) -> (complex<f32>, complex<f32>, complex<f32>) {
  %n = complex.neg %z : complex<f32>
  %c = complex.conj %z : complex<f32>
  %0 = complex.neg %n : complex<f32>
  %1 = complex.conj %c : complex<f32>
  %2 = complex.conj %n : complex<f32>
  return %0, %1, %2 : complex<f32>, complex<f32>, complex<f32>
}

func.func @negated_parts(%a: f32, %b: f32) -> (f32, f32, f32, f32) {
  %z = complex.create %a, %b : complex<f32>
  %n = complex.neg %z : complex<f32>
  %c = complex.conj %z : complex<f32>
  %0 = complex.re %n : complex<f32>
  %1 = complex.im %n : complex<f32>
  %2 = complex.re %c : complex<f32>
  %3 = complex.im %c : complex<f32>
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

func.func @zeros(%z: complex<f32>) -> (complex<f32>, complex<f32>) {
  %plus = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %minus = complex.constant [-0.0 : f32, -0.0 : f32] : complex<f32>
  %0 = complex.add %minus, %z : complex<f32>
  %1 = complex.sub %z, %plus : complex<f32>
  return %0, %1 : complex<f32>, complex<f32>
}

func.func @inexact_identities_stay(%z: complex<f32>, %w: complex<f32>) -> (complex<f32>, complex<f32>, complex<f32>, i1) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %0 = complex.add %z, %zero : complex<f32>
  %1 = complex.mul %z, %one : complex<f32>
  %d = complex.sub %z, %w : complex<f32>
  %2 = complex.add %d, %w : complex<f32>
  %3 = complex.eq %z, %z : complex<f32>
  return %0, %1, %2, %3 : complex<f32>, complex<f32>, complex<f32>, i1
}

func.func @constants() -> (complex<f64>, complex<f64>, complex<f64>, i1, i1) {
  %a = arith.constant 1.5 : f64
  %b = arith.constant -0.1 : f64
  %z = complex.create %a, %b : complex<f64>
  %w = complex.constant [1.5, 3.0] : complex<f64>
  %s = complex.add %z, %w : complex<f64>
  %0 = complex.neg %s : complex<f64>
  %d = complex.sub %z, %w : complex<f64>
  %1 = complex.conj %d : complex<f64>
  %2 = complex.mul %z, %w : complex<f64>
  %3 = complex.eq %z, %w : complex<f64>
  %4 = complex.neq %z, %w : complex<f64>
  return %0, %1, %2, %3, %4 : complex<f64>, complex<f64>, complex<f64>, i1, i1
}

func.func @parts_of_constant() -> (f32, f32) {
  %z = complex.constant [1.0 : f32, -0.0 : f32] : complex<f32>
  %0 = complex.re %z : complex<f32>
  %1 = complex.im %z : complex<f32>
  return %0, %1 : f32, f32
}

func.func @commuted(%z: complex<f32>, %w: complex<f32>) -> complex<f32> {
  %0 = complex.mul %z, %w : complex<f32>
  %1 = complex.mul %w, %z : complex<f32>
  %2 = complex.sub %0, %1 : complex<f32>
  return %2 : complex<f32>
}

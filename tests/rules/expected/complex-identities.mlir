module {
  func.func @parts(%arg0: f32, %arg1: f32, %arg2: complex<f32>) -> (f32, f32, complex<f32>) {
    return %arg0, %arg1, %arg2 : f32, f32, complex<f32>
  }
  func.func @swapped_parts_stay(%arg0: complex<f32>) -> complex<f32> {
    %0 = complex.re %arg0 : complex<f32>
    %1 = complex.im %arg0 : complex<f32>
    %2 = complex.create %1, %0 : complex<f32>
    return %2 : complex<f32>
  }
  func.func @twice(%arg0: complex<f32>) -> (complex<f32>, complex<f32>, complex<f32>) {
    %0 = complex.neg %arg0 : complex<f32>
    %1 = complex.conj %0 : complex<f32>
    return %arg0, %arg0, %1 : complex<f32>, complex<f32>, complex<f32>
  }
  func.func @negated_parts(%arg0: f32, %arg1: f32) -> (f32, f32, f32, f32) {
    %0 = arith.negf %arg0 : f32
    %1 = arith.negf %arg1 : f32
    return %0, %1, %arg0, %1 : f32, f32, f32, f32
  }
  func.func @zeros(%arg0: complex<f32>) -> (complex<f32>, complex<f32>) {
    return %arg0, %arg0 : complex<f32>, complex<f32>
  }
  func.func @inexact_identities_stay(%arg0: complex<f32>, %arg1: complex<f32>) -> (complex<f32>, complex<f32>, complex<f32>, i1) {
    %cst = complex.constant [0.000000e+00 : f32, 0.000000e+00 : f32] : complex<f32>
    %cst_0 = complex.constant [1.000000e+00 : f32, 0.000000e+00 : f32] : complex<f32>
    %0 = complex.add %arg0, %cst : complex<f32>
    %1 = complex.mul %arg0, %cst_0 : complex<f32>
    %2 = complex.sub %arg0, %arg1 : complex<f32>
    %3 = complex.add %2, %arg1 : complex<f32>
    %4 = complex.eq %arg0, %arg0 : complex<f32>
    return %0, %1, %3, %4 : complex<f32>, complex<f32>, complex<f32>, i1
  }
  func.func @constants() -> (complex<f64>, complex<f64>, complex<f64>, i1, i1) {
    %false = arith.constant false
    %true = arith.constant true
    %cst = complex.constant [-3.000000e+00, -2.900000e+00] : complex<f64>
    %cst_0 = complex.constant [0.000000e+00, 3.100000e+00] : complex<f64>
    %cst_1 = complex.constant [2.550000e+00, 4.350000e+00] : complex<f64>
    return %cst, %cst_0, %cst_1, %false, %true : complex<f64>, complex<f64>, complex<f64>, i1, i1
  }
  func.func @parts_of_constant() -> (f32, f32) {
    %cst = arith.constant 1.000000e+00 : f32
    %cst_0 = arith.constant -0.000000e+00 : f32
    return %cst, %cst_0 : f32, f32
  }
  func.func @commuted(%arg0: complex<f32>, %arg1: complex<f32>) -> complex<f32> {
    %0 = complex.mul %arg0, %arg1 : complex<f32>
    %1 = complex.sub %0, %0 : complex<f32>
    return %1 : complex<f32>
  }
}

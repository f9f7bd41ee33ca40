// @conversions_that_stay cannot be run
// @unused_scatter cannot be run
// @from_complex_integers cannot be run
module {
  func.func @element_of_complex(%arg0: index) -> (complex<f32>, complex<f64>, complex<f32>) {
    %cst = arith.constant dense<[(5.000000e+00,6.000000e+00), (7.000000e+00,8.000000e+00)]> : tensor<2xcomplex<f32>>
    %cst_0 = complex.constant [-0.000000e+00 : f32, 4.500000e+00 : f32] : complex<f32>
    %cst_1 = complex.constant [5.000000e-01, -1.000000e+00] : complex<f64>
    %extracted = tensor.extract %cst[%arg0] : tensor<2xcomplex<f32>>
    return %cst_0, %cst_1, %extracted : complex<f32>, complex<f64>, complex<f32>
  }
  func.func @conversions_that_stay(%arg0: i32, %arg1: i32) -> (f32, i32, i32) {
    %0:2 = builtin.unrealized_conversion_cast %arg0 : i32 to i16, i16
    %1 = builtin.unrealized_conversion_cast %0#0, %0#1 : i16, i16 to f32
    %2 = builtin.unrealized_conversion_cast %0#1, %0#0 : i16, i16 to i32
    %3 = builtin.unrealized_conversion_cast %0#0 : i16 to i32
    return %1, %2, %3 : f32, i32, i32
  }
  func.func @unused_scatter(%arg0: tensor<1x1xf32>, %arg1: tensor<4xf32>, %arg2: tensor<1x1xindex>) -> tensor<4xf32> {
    %scatter = tensor.scatter %arg0 into %arg1[%arg2] scatter_dims([0]) unique : (tensor<1x1xf32>, tensor<4xf32>, tensor<1x1xindex>) -> tensor<4xf32>
    return %scatter : tensor<4xf32>
  }
  func.func @from_complex_constants(%arg0: complex<f32>) -> (tensor<3xcomplex<f32>>, tensor<2xcomplex<f32>>) {
    %cst = arith.constant dense<[(-0.000000e+00,4.500000e+00), (1.000000e-01,-7.000000e+00), (-0.000000e+00,4.500000e+00)]> : tensor<3xcomplex<f32>>
    %cst_0 = complex.constant [2.000000e+00 : f32, 3.000000e+00 : f32] : complex<f32>
    %from_elements = tensor.from_elements %cst_0, %arg0 : tensor<2xcomplex<f32>>
    return %cst, %from_elements : tensor<3xcomplex<f32>>, tensor<2xcomplex<f32>>
  }
  func.func @from_complex_integers() -> tensor<2xcomplex<i16>> {
    %cst = arith.constant dense<[(5,6), (3,-4)]> : tensor<2xcomplex<i16>>
    return %cst : tensor<2xcomplex<i16>>
  }
}

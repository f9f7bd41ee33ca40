func.func @element_of_complex(%i: index) -> (complex<f32>, complex<f64>, complex<f32>) {
  %c1 = arith.constant 1 : index
  %pair = arith.constant dense<[(1.0, 2.0), (-0.0, 4.5)]> : tensor<2xcomplex<f32>>
  %other = arith.constant dense<[(5.0, 6.0), (7.0, 8.0)]> : tensor<2xcomplex<f32>>
  %splat = arith.constant dense<(0.5, -1.0)> : tensor<3xcomplex<f64>>
  %0 = tensor.extract %pair[%c1] : tensor<2xcomplex<f32>>
  %1 = tensor.extract %splat[%c1] : tensor<3xcomplex<f64>>
  %2 = tensor.extract %other[%i] : tensor<2xcomplex<f32>>
  return %0, %1, %2 : complex<f32>, complex<f64>, complex<f32>
}

func.func @conversions_that_stay(%a: i32, %b: i32) -> (f32, i32, i32) {
  %0:2 = builtin.unrealized_conversion_cast %a : i32 to i16, i16
  %other_type = builtin.unrealized_conversion_cast %0#0, %0#1 : i16, i16 to f32
  %swapped = builtin.unrealized_conversion_cast %0#1, %0#0 : i16, i16 to i32
  %1 = builtin.unrealized_conversion_cast %b : i32 to i64
  %part = builtin.unrealized_conversion_cast %0#0 : i16 to i32
  return %other_type, %swapped, %part : f32, i32, i32
}

func.func @unused_scatter(%x: tensor<1x1xf32>, %d: tensor<4xf32>, %i: tensor<1x1xindex>) -> tensor<4xf32> {
  %0 = tensor.scatter %x into %d[%i] scatter_dims([0]) unique : (tensor<1x1xf32>, tensor<4xf32>, tensor<1x1xindex>) -> tensor<4xf32>
  %1 = tensor.scatter %x into %0[%i] scatter_dims([0]) unique : (tensor<1x1xf32>, tensor<4xf32>, tensor<1x1xindex>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @from_complex_constants(%z: complex<f32>) -> (tensor<3xcomplex<f32>>, tensor<2xcomplex<f32>>) {
  %c1 = arith.constant 1 : index
  %pair = arith.constant dense<[(1.0, 2.0), (-0.0, 4.5)]> : tensor<2xcomplex<f32>>
  %a = tensor.extract %pair[%c1] : tensor<2xcomplex<f32>>
  %b = complex.constant [0.1 : f32, -7.0 : f32] : complex<f32>
  %0 = tensor.from_elements %a, %b, %a : tensor<3xcomplex<f32>>
  %w = complex.constant [2.0 : f32, 3.0 : f32] : complex<f32>
  %1 = tensor.from_elements %w, %z : tensor<2xcomplex<f32>>
  return %0, %1 : tensor<3xcomplex<f32>>, tensor<2xcomplex<f32>>
}

func.func @from_complex_integers() -> tensor<2xcomplex<i16>> {
  %one = arith.constant dense<(3, -4)> : tensor<complex<i16>>
  %a = tensor.extract %one[] : tensor<complex<i16>>
  %b = complex.constant [5 : i16, 6 : i16] : complex<i16>
  %0 = tensor.from_elements %b, %a : tensor<2xcomplex<i16>>
  return %0 : tensor<2xcomplex<i16>>
}

func.func @main(%x: f16, %c: i1, %other: tensor<?x2xf16>) -> tensor<?x2xf16> {
  %r = scf.if %c -> tensor<?x2xf16> {
    %one = tensor.from_elements %x : tensor<1xf16>
    %some = tensor.cast %one : tensor<1xf16> to tensor<?xf16>
    %zero = arith.constant 0 : index
    %none = tensor.expand_shape %some [[0, 1]] output_shape [%zero, 2] : tensor<?xf16> into tensor<?x2xf16>
    scf.yield %none : tensor<?x2xf16>
  } else {
    scf.yield %other : tensor<?x2xf16>
  }
  return %r : tensor<?x2xf16>
}

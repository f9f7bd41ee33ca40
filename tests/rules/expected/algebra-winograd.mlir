module {
  func.func @convolution(%arg0: tensor<2x7xf64>, %arg1: tensor<2x5xf64>) -> tensor<2x5xf64> {
    %cst = arith.constant dense<[[[1.000000e+00, 2.000000e+00, -1.500000e+00], [5.000000e-01, 3.000000e+00, 4.000000e+00]], [[-2.000000e+00, 2.500000e-01, 1.000000e+00], [5.000000e+00, -3.000000e+00, 2.500000e+00]]]> : tensor<2x2x3xf64>
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d1 + d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%arg0, %cst : tensor<2x7xf64>, tensor<2x2x3xf64>) outs(%arg1 : tensor<2x5xf64>) {
    ^bb0(%in: f64, %in_0: f64, %out: f64):
      %1 = arith.mulf %in, %in_0 fastmath<fast> : f64
      %2 = arith.addf %out, %1 fastmath<fast> : f64
      linalg.yield %2 : f64
    } -> tensor<2x5xf64>
    return %0 : tensor<2x5xf64>
  }
}

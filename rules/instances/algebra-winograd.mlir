#input = affine_map<(f, p, c, t) -> (c, p + t)>
#filter = affine_map<(f, p, c, t) -> (f, c, t)>
#output = affine_map<(f, p, c, t) -> (f, p)>

// Five positions fill no whole number of tiles.
func.func @convolution(%x: tensor<2x7xf64>, %bias: tensor<2x5xf64>) -> tensor<2x5xf64> {
  %w = arith.constant dense<[[[1.0, 2.0, -1.5], [0.5, 3.0, 4.0]], [[-2.0, 0.25, 1.0], [5.0, -3.0, 2.5]]]> : tensor<2x2x3xf64>
  %r = linalg.generic {indexing_maps = [#input, #filter, #output], iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x, %w : tensor<2x7xf64>, tensor<2x2x3xf64>) outs(%bias : tensor<2x5xf64>) {
  ^bb0(%a: f64, %b: f64, %sum: f64):
    %product = arith.mulf %a, %b fastmath<fast> : f64
    %next = arith.addf %sum, %product fastmath<fast> : f64
    linalg.yield %next : f64
  } -> tensor<2x5xf64>
  return %r : tensor<2x5xf64>
}

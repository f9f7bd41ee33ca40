// A splat is a view of itself, so its maps can be composed without end.
func.func @main(%x: index, %y: tensor<4xindex>) -> tensor<4xindex> {
  %s = tensor.splat %x : tensor<4xindex>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (3 - i)>, affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%s, %s : tensor<4xindex>, tensor<4xindex>) outs(%y : tensor<4xindex>) {
  ^bb0(%a: index, %b: index, %c: index):
    %p = arith.muli %a, %c : index
    %q = arith.xori %p, %b : index
    linalg.yield %q : index
  } -> tensor<4xindex>
  return %r : tensor<4xindex>
}

#id = affine_map<(d0) -> (d0)>

func.func @broadcast_index(%x: tensor<?xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xindex>
  %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%x : tensor<?xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    %is_unit = arith.cmpi eq, %n, %c1 : index
    %at = arith.select %is_unit, %c0, %i : index
    linalg.yield %at : index
  } -> tensor<?xindex>
  return %r : tensor<?xindex>
}

module {
  func.func @broadcast_index(%arg0: tensor<?xindex>) -> tensor<?xindex> {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%arg0 : tensor<?xindex>) {
    ^bb0(%out: index):
      %1 = linalg.index 0 : index
      linalg.yield %1 : index
    } -> tensor<?xindex>
    return %0 : tensor<?xindex>
  }
}

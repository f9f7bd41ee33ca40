// Atoms that simplify to constants lie in the class of 0, which no rule may take apart.
#map = affine_map<(d0, d1) -> (d1 mod 2)>
#map1 = affine_map<(d0, d1) -> (d0, d1 + d1 floordiv 3 - d1 floordiv 8, d0 + d1, d0 - 1)>
module {
  func.func @main(%arg0: index, %arg1: index) -> index {
    %0 = affine.apply #map(%arg0, %arg1)
    %c0 = arith.constant 0 : index
    %1 = affine.max #map1(%c0, %0)
    return %1 : index
  }
}

func.func @main(%v1: index) -> (index, index, index, index) {
  %v2 = affine.apply affine_map<(d0, d1)[] -> (d1)>(%v1, %v1)[]
  %v3 = affine.min affine_map<(d0)[] -> ((d0 * 2), d0, d0)>(%v2)[]
  %v4 = arith.addi %v2, %v3 : index
  %v5 = arith.constant 0 : index
  %v6 = arith.constant -1 : index
  %v7 = arith.cmpi ugt, %v5, %v6 : index
  %v8 = arith.select %v7, %v6, %v5 : i1, index
  %v9 = arith.constant 5 : index
  %v10 = arith.addi %v9, %v4 : index
  %v11 = arith.constant 1 : index
  %v12 = arith.constant 1 : index
  %v13 = arith.ceildivsi %v4, %v12 : index
  return %v8, %v10, %v13, %v8 : index, index, index, index
}
// {'cost': 'memory', 'results': 'alias', 'saturate': True, 'seed': 114521, 'trials': 4}

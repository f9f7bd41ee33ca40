module {
  func.func @known_sizes(%arg0: memref<4x?xf32>, %arg1: index) -> (index, index, index, index) {
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    return %c2, %c4, %arg1, %arg1 : index, index, index, index
  }
  func.func @unknown_sizes(%arg0: memref<4x?xf32>, %arg1: index) -> (index, index) {
    %c1 = arith.constant 1 : index
    %dim = memref.dim %arg0, %c1 : memref<4x?xf32>
    %dim_0 = memref.dim %arg0, %arg1 : memref<4x?xf32>
    return %dim, %dim_0 : index, index
  }
}

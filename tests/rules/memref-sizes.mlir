func.func @known_sizes(%x: memref<4x?xf32>, %n: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = memref.cast %x : memref<4x?xf32> to memref<?x?xf32>
  %1 = memref.alloca(%n) : memref<2x?xf32>
  %2 = memref.subview %1[1, 0] [1, %n] [1, 1] : memref<2x?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %rank = memref.rank %0 : memref<?x?xf32>
  %rows = memref.dim %0, %c0 : memref<?x?xf32>
  %columns = memref.dim %1, %c1 : memref<2x?xf32>
  %length = memref.dim %2, %c0 : memref<?xf32, strided<[1], offset: ?>>
  return %rank, %rows, %columns, %length : index, index, index, index
}

func.func @unknown_sizes(%x: memref<4x?xf32>, %i: index) -> (index, index) {
  %c1 = arith.constant 1 : index
  %0 = memref.dim %x, %c1 : memref<4x?xf32>
  %1 = memref.dim %x, %i : memref<4x?xf32>
  return %0, %1 : index, index
}

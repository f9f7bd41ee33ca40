"""Plain ops, types and affine maps, the op table, and reading and writing MLIR."""

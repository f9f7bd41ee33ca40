"""From linalg ops to register-tiled loop nests in `scf`, `vector` and `memref`."""

"""Extractors for graphs of priced nodes. They know nothing of MLIR."""

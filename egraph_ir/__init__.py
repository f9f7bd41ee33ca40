"""An e-graph optimizer and bufferizer for MLIR tensor programs."""

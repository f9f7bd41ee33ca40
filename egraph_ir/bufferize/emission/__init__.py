"""Writing the memref ops that carry out a plan."""

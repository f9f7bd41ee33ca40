"""The definition of each op, by dialect. Importing this package fills the table that `ir/table.py` reads."""

from egraph_ir.ir.dialects import affine, arith, complex, control, linalg, math, memory, tensor

__all__ = ["affine", "arith", "complex", "control", "linalg", "math", "memory", "tensor"]

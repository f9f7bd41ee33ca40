"""The definition of each op, by dialect. Importing this package fills the table that `ir/table.py` reads."""

from egraph_ir.ir import elementwise
from egraph_ir.ir.dialects import affine, control, linalg, memory, tensor
from egraph_ir.ir.dialects.linalg import STRUCTURED

__all__ = ["STRUCTURED", "affine", "control", "elementwise", "linalg", "memory", "tensor"]

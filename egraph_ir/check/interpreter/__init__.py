"""A reference interpreter on NumPy, for tensor and memref form. Each module adds its ops to the machine."""

from egraph_ir.check.interpreter import (  # noqa: F401
    constants,
    control,
    conversions,
    linalg,
    memrefs,
    scalars,
    tensors,
    transfers,
    vectors,
)
from egraph_ir.check.interpreter.machine import Machine, Program

__all__ = ["Machine", "Program"]

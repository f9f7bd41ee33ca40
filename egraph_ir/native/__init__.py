"""Running a program: from memref form to machine code for this processor, called on NumPy arrays."""

from egraph_ir.native.model import Model, load

__all__ = ["Model", "load"]

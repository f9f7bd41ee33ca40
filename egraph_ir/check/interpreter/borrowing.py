"""Tensors that are the contents of a memref.

A bufferizer reads the result of `to_tensor` from the memref itself, whenever an op needs it. So an element
that has since been overwritten or freed is poison.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from egraph_ir.check.interpreter.memory import Allocation
from egraph_ir.ir.elements import Elements, masked
from egraph_ir.ir.types import Type


@dataclass
class Loan:
    """`tensor` is what `allocation` held at `addresses`."""

    tensor: Elements
    allocation: Allocation
    element: Type
    addresses: np.ndarray
    writable: bool

    def current(self) -> Elements:
        then = self.tensor.values
        if self.allocation.freed:
            return masked(then, np.ones(then.shape, bool))
        now = self.allocation.load(self.element, self.addresses)
        changed = (now.values != then) & ((now.values == now.values) | (then == then))
        return masked(then, self.tensor.mask | now.mask | changed) if changed.any() else self.tensor

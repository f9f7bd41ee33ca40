"""An alternative is one way to have a class in one mode. Extractors choose among them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Any

from egraph_ir.ir.table import TERMS
from egraph_ir.pricing.costs import Operation
from egraph_ir.pricing.tiles import Hint
from egraph_ir.terms.graph import Node


class Mode(IntEnum):
    VALUE = auto()  # an SSA value: a scalar, or a stored tensor
    INLINE = auto()  # computed inside a kernel's body, or inside an affine map
    ACCESS = auto()  # read inside a kernel's body, with no computing: for elements that are read many times
    MIN = auto()  # as results of an `affine.min`
    MAX = auto()
    SCRATCH = auto()  # an empty tensor to write into; its key holds a `Sized` and not a class


class Kind(Enum):
    OP = auto()  # the node as one op
    KERNEL = auto()  # the node as the root of a linalg op
    CONTRACTION = auto()  # the node as a linalg op on stored operands
    AFFINE = auto()  # the node as the root of an affine map
    PART = auto()  # the node as a part of the kernel or map that needs it
    LOAD = auto()  # the class's value, as an operand of the kernel or map that needs it
    SAME = auto()  # whatever its one need is
    REFINED = auto()  # likewise, by a `may-become` row
    SCRATCH = auto()
    FOLDED = auto()  # the class as a constant, computed at compile time


Key = tuple[Any, Mode]


@dataclass(eq=False, slots=True)
class Alternative:
    kind: Kind
    node: Node
    needs: tuple[Key, ...] = ()  # a parallel kernel's destination comes last
    operations: tuple[Operation, ...] = ()
    parts: Choice | None = None  # of a kernel whose body is not left to the extractor
    tile: Hint | None = None  # the cheapest of those that the rules offer, once it is chosen


Choice = dict[Key, Alternative]  # each after those that it needs

# The constructors that are one op, whose operands are values.
OP_NAMES = {head: row.name for head, row in TERMS.items()} | {
    "Const": "arith.constant",
    "Data": "arith.constant",
    "Poison": "ub.poison",
    "Choose": "arith.select",
    "Dims": "tensor.dim",
    "Copy": "linalg.copy",
}
ELEMENTWISE = ("Unary", "Binary", "Ternary")
COMPUTING = (*ELEMENTWISE, "Extract", "Dims")  # the parts of a kernel that do work

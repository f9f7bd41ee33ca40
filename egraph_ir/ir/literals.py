"""The elements of the small constants that MLIR's bindings only print: sparse ones and complex ones."""

from __future__ import annotations

import math
import re

from egraph_ir.ir.attributes import Handle
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.decode import LARGEST_DENSE, is_readable, literal_bits, literals_in
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.types import Complex, Tensor, Type

_SPARSE = re.compile(r"sparse<(?:(\[[\d\[\], ]*\]|\d+), ([^\"<>]*))?> :")
_COMPLEX = re.compile(r"arith\.constant dense<([^\"<>]*)> :")


def _small_shape(of: Type) -> list[int] | None:
    if not isinstance(of, Tensor) or of.encoding:
        return None
    shape = [size or 0 for size in of.shape]
    return shape if 0 < math.prod(shape) <= LARGEST_DENSE else None


def sparse_elements(value: object, of: Type) -> list[int] | None:
    """The bits of each element, in row-major order."""
    if type(value) is not Handle or not (shape := _small_shape(of)):
        return None
    assert isinstance(of, Tensor)
    is_other = isinstance(value.attribute, ir.DenseElementsAttr) or not is_readable(of.element)
    if is_other or not (found := _SPARSE.match(str(value.attribute))):
        return None
    indices, values = (literals_in(part or "") for part in found.groups())
    indices *= len(shape) if len(indices) == 1 else 1  # one number stands for every index
    bits = [0] * math.prod(shape)
    for n in reversed(range(len(indices) // len(shape))):  # the first entry for a point counts
        position = 0
        for size, index in zip(shape, indices[n * len(shape) :]):
            position = position * size + int(index)
        bits[position] = literal_bits(values[n % len(values)], of.element)
    return bits


def complex_elements(op: Op) -> list[tuple[int, int]] | None:
    """The bits of the parts of each element of a foreign `arith.constant`, in row-major order."""
    of = op.result.type
    if (
        not isinstance(of, Tensor)
        or not isinstance(of.element, Complex)
        or (shape := _small_shape(of)) is None
    ):
        return None
    if not (found := _COMPLEX.search(op.foreign.get_asm(use_local_scope=True, assume_verified=True))):
        return None
    parts = [literal_bits(literal, of.element.part) for literal in literals_in(found[1])]
    pairs = list(zip(parts[::2], parts[1::2]))
    return pairs * (math.prod(shape) // len(pairs))

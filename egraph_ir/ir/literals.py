"""The elements of the small constants that MLIR's bindings only print: sparse ones and complex ones."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

from egraph_ir.ir.attributes import ComplexDense, Handle
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.decode import LARGEST_DENSE, Decoder, is_readable, literal_bits, literals_in
from egraph_ir.ir.types import Float, Int, Tensor, Type

_SPARSE = re.compile(r"sparse<(?:(\[[\d\[\], ]*\]|\d+), ([^\"<>]*))?> :")
_COMPLEX = re.compile(r"arith\.constant dense<([^\"<>]+)> :")
_PART = re.compile(r"complex<(\w+)>")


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


def complex_constant(source: Any, of: Type) -> ComplexDense | None:
    """The value of MLIR's `arith.constant`, if it is complex, and small or a splat."""
    if not isinstance(of, Tensor) or not (spelled := _PART.fullmatch(str(of.element))):
        return None
    part = Decoder().type(ir.Type.parse(spelled[1], source.context))
    found = _COMPLEX.search(source.get_asm(use_local_scope=True, assume_verified=True))
    if not found or not is_readable(part):
        return None
    assert isinstance(part, Int | Float)
    bits = [literal_bits(literal, part) for literal in literals_in(found[1])]
    return ComplexDense(tuple(zip(bits[::2], bits[1::2])), part, of)


def complex_elements(value: object) -> Sequence[tuple[int, int]] | None:
    """The bits of the parts of each element, in row-major order."""
    if not isinstance(value, ComplexDense) or (shape := _small_shape(value.type)) is None:
        return None
    return value.pairs * (math.prod(shape) // len(value.pairs))

"""The `speed` cost: rough cycles on one core, for loops as LLVM compiles them at -O3."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from egraph_ir.pricing.loops import Loop

if TYPE_CHECKING:
    from egraph_ir.pricing.costs import Operation

_LANES = 8
_LATENCY = 3.5  # of an add that waits for the one before it
_OVERLAPPED = 16  # a sum this short is unrolled, and runs beside the next one
_TESTED = 32  # a shorter static loop is unrolled before it can be tested for aliasing, and stays scalar
_UNROLLED, _SCALAR, _VECTOR = 0.5, 1.2, 1.5  # one trip of an innermost loop
_STRIDED, _UNEVEN = 0.3, 1  # more, for each operand that is not contiguous
_STATIC_LOOP, _DYNAMIC_LOOP = 3, 24  # starting an innermost loop; a dynamic one tests sizes and aliasing
_CALL, _DIVISION, _OTHER = 20, 1, 1 / 16
_ALLOCATION = 50
_INSTRUCTIONS = ("math.absf", "math.absi", "math.sqrt", "math.fma", "math.floor", "math.ceil")


def speed(op: Operation) -> float:
    """Operations, memory traffic and strides."""
    allocation = (_ALLOCATION + op.allocated / 64) * bool(op.allocated)
    if op.loops:
        return allocation + op.runs * _nest(list(op.loops))
    if op.written:
        return allocation + op.runs * (_DYNAMIC_LOOP + op.written / 4 * (_SCALAR + _arithmetic(op.name)))
    return allocation + op.runs * _arithmetic(op.name)


def _arithmetic(name: str) -> float:
    if name.startswith("math.") and name not in _INSTRUCTIONS:
        return _CALL
    return _DIVISION if "div" in name or ".rem" in name else _OTHER


def _nest(loops: Sequence[Loop]) -> float:
    *outer, inner = loops
    steps, start = (*inner.reads, *inner.writes), _STATIC_LOOP
    strides = sum(_STRIDED if step else _UNEVEN for step in steps if step not in (0, 1))
    if 0 in inner.writes:
        chain = math.prod(loop.size for loop in itertools.takewhile(lambda one: 0 in one.writes, loops[::-1]))
        trips = inner.size * (_UNROLLED if chain <= _OVERLAPPED else _LATENCY)
    elif not strides and inner.size >= (_TESTED if inner.may_alias and inner.is_static else _LANES // 2):
        trips = math.ceil(inner.size / _LANES) * _VECTOR
        start = _STATIC_LOOP if inner.is_static else _DYNAMIC_LOOP
    else:
        trips = inner.size * (_SCALAR + strides)
    return math.prod(loop.size for loop in outer) * (start + trips)

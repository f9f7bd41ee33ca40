"""The `speed` cost: cycles on one core, for loops as LLVM compiles them at -O3."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from egraph_ir.pricing.costs import Operation

_LANES = 8
_LATENCY = 3.5  # of an add that waits for the one before it
_SCALAR, _VECTOR = 1.2, 1.5  # one trip of an innermost loop
_LOOP = 4  # entering and leaving an innermost loop
_CALL, _DIVISION, _OTHER = 20, 1, 1 / 16
_ALLOCATION = 50


def speed(op: Operation) -> float:
    """Operations, memory traffic and strides."""
    memory = (_ALLOCATION + op.allocated / 64) * bool(op.allocated)
    if op.loops:
        return memory + op.runs * _nest(op)
    if op.written:
        return memory + op.runs * (_LOOP + 1 + op.written / 8)
    is_call = op.name.startswith("math.") and op.name not in ("math.absf", "math.sqrt", "math.fma")
    return memory + op.runs * (
        _CALL if is_call else _DIVISION if "div" in op.name or "rem" in op.name else _OTHER
    )


def _nest(op: Operation) -> float:
    *outer, inner = op.loops
    steps = (*inner.reads, *inner.writes)
    if 0 in inner.writes:
        trips = inner.size * _LATENCY
    elif all(step in (0, 1) for step in steps) and inner.size >= _LANES // 2:
        trips = math.ceil(inner.size / _LANES) * _VECTOR
    else:
        trips = inner.size * (_SCALAR + sum(0.3 if step else 1 for step in steps if step not in (0, 1)))
    return math.prod(loop.size for loop in outer) * (_LOOP + trips)

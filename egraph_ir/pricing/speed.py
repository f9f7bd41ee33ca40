"""The `speed` cost: rough cycles on one core, for loops as LLVM compiles them at -O3."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from egraph_ir.ir.types import F64, INDEX, Int, Type, element_bytes, element_of
from egraph_ir.pricing.loops import Loop, LoopNest, Operation
from egraph_ir.pricing.nests import Nest
from egraph_ir.pricing.tiles import Hint, best_tile, hint_of
from egraph_ir.targets import Target

_LANES = 8
_LATENCY = 3.5  # of an add that waits for the one before it
_OVERLAPPED = 16  # a sum this short is unrolled, and runs beside the next one
_TESTED = 32  # a shorter static loop is unrolled before it can be tested for aliasing, and stays scalar
_UNROLLED, _SCALAR, _VECTOR = 0.5, 1.2, 1.5  # one trip of an innermost loop
_STRIDED, _UNEVEN = 0.3, 1  # more, for each operand that is not contiguous
_LINE, _SET_SPAN, _CACHE_LINES, _MISS = 16, 1024, 512, 8  # elements twice, lines, and cycles
_STATIC_LOOP, _DYNAMIC_LOOP = 3, 24  # starting an innermost loop; a dynamic one tests sizes and aliasing
_CALL, _DIVISION, _OTHER = 20, 1, 1 / 16
_ALLOCATION = 50
_KERNEL_CALL, _INSTRUCTION = 20, 1 / 4
_MOVED = 6  # bytes that a kernel reads and writes again in one cycle
_POLYNOMIALS = {
    "math.fpowi": 3,
    "math.exp": 24,
    "math.exp2": 24,
    "math.expm1": 40,
    "math.tanh": 40,
    "math.erf": 44,
}
_POLYNOMIALS |= {f"math.{name}": 48 for name in ("log", "log2", "log10", "log1p")}
_INSTRUCTIONS = ("math.absf", "math.absi", "math.sqrt", "math.fma", "math.floor", "math.ceil")


def speed(op: Operation) -> float:
    """Operations, memory traffic and strides."""
    allocation = (_ALLOCATION + op.allocated / 64) * bool(op.allocated)
    if op.loops:
        element = element_of(op.results[0]) if op.results else None
        return allocation + op.runs * _nest(list(op.loops), is_integer=isinstance(element, Int))
    if op.written:
        return allocation + op.runs * (_DYNAMIC_LOOP + op.written / 4 * (_SCALAR + _arithmetic(op.name)))
    return allocation + op.runs * _arithmetic(op.name)


@dataclass(frozen=True)
class KernelSpeed:
    """`speed` for a target, where each linalg op is a tiled nest of vector instructions."""

    target: Target
    fast_math: bool

    def __call__(self, op: Operation) -> float:
        allocation, element = _ALLOCATION * bool(op.allocated), _element(op)
        lanes = self.target.vector_bytes / max(element_bytes(element), 4)
        if isinstance(op.loops, LoopNest) and op.loops:
            if not (nest := self._nest(op, op.loops)).points:
                return allocation
            if (found := best_tile(nest, self.target, op.loops.tiles)) is None:
                return math.inf
            # The ops of the body are priced on their own, and run while the tile waits for memory.
            own = nest.points * nest.work * 2 * _INSTRUCTION / lanes
            return allocation + op.runs * (_KERNEL_CALL + max(found[0] - own, found[0] / 16))
        each = self._instructions(op.name, element, lanes) * _INSTRUCTION / lanes
        if op.written:
            return allocation + op.runs * (
                _KERNEL_CALL + op.written * (1 / _MOVED + each / element_bytes(element))
            )
        return allocation + op.runs * each

    def tile(self, op: Operation) -> Hint | None:
        """The tile that the op's price is for, of those that the rules offer."""
        if not isinstance(op.loops, LoopNest) or not op.loops.tiles:
            return None
        nest = self._nest(op, op.loops)
        found = best_tile(nest, self.target, op.loops.tiles) if nest.points else None
        return found and hint_of(nest, found[1])

    def _nest(self, op: Operation, loops: LoopNest) -> Nest:
        return loops.for_tiling(may_reorder=self.fast_math or isinstance(_element(op), Int))

    def _instructions(self, name: str, element: Type, lanes: float) -> float:
        if name.startswith("math.") and name not in (*_INSTRUCTIONS, "math.rsqrt"):
            is_polynomial = self.fast_math and name in _POLYNOMIALS and element != F64
            return _POLYNOMIALS[name] if is_polynomial else _CALL * lanes / _INSTRUCTION
        return 12 if "div" in name or ".rem" in name or "sqrt" in name else 1


def _element(op: Operation) -> Type:
    return element_of(op.results[0]) if op.results else INDEX


def _arithmetic(name: str) -> float:
    if name.startswith("math.") and name not in _INSTRUCTIONS:
        return _CALL
    return _DIVISION if "div" in name or ".rem" in name else _OTHER


def _stride(step: int | None, trips: int) -> float:
    """Rows that lie a multiple of a large power of two apart evict one another before their next use."""
    if step is None:
        return _UNEVEN
    lines = _CACHE_LINES // max(math.gcd(step, _SET_SPAN) // _LINE, 1)
    return _MISS if abs(step) >= _LINE and trips > lines else _STRIDED


def _nest(loops: Sequence[Loop], *, is_integer: bool) -> float:
    *outer, inner = loops
    steps, start = (*inner.reads, *inner.writes), _STATIC_LOOP
    strides = sum(_stride(step, inner.size) for step in steps if step not in (0, 1))
    if 0 in inner.writes and is_integer and not strides and inner.size >= 2 * _LANES:
        trips = math.ceil(inner.size / _LANES) * _VECTOR / 2  # it may be reordered, and stores nothing
    elif 0 in inner.writes:
        chain = math.prod(loop.size for loop in itertools.takewhile(lambda one: 0 in one.writes, loops[::-1]))
        trips = inner.size * max(_UNROLLED if chain <= _OVERLAPPED else _LATENCY, strides)
    elif not strides and inner.size >= (_TESTED if inner.may_alias and inner.is_static else _LANES // 2):
        trips = math.ceil(inner.size / _LANES) * _VECTOR
        start = _STATIC_LOOP if inner.is_static else _DYNAMIC_LOOP
    else:
        trips = inner.size * (_SCALAR + strides)
    return math.prod(loop.size for loop in outer) * (start + trips)

"""Plausible sizes and trip counts for a function, from following its first iteration with guessed inputs.

Equal programs get equal estimates, so making a size static or a bound constant does not change a cost.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from egraph_ir.ir import parts
from egraph_ir.ir.affine import AffineMap, evaluate
from egraph_ir.ir.flow import loop_ranges, phis
from egraph_ir.ir.info import Arg, Sizing
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.table import info, sized_like
from egraph_ir.ir.types import Tensor, Type, element_bytes, element_of, shape_of

GUESS = 64  # for a size or an index that only the caller knows
TRIPS = 8  # for a loop whose bounds say nothing
_LARGEST = 1 << 24
_LONGEST = 1 << 48  # a guessed size that kept doubling would leave the range of a float

_ARITHMETIC: dict[str, Callable[..., int]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.divsi": operator.floordiv,
    "arith.divui": operator.floordiv,
    "arith.minsi": min,
    "arith.maxsi": max,
    "arith.index_cast": int,
}
_AFFINE: dict[str, Callable[..., int]] = {"affine.apply": min, "affine.min": min, "affine.max": max}
_NUMBERS = {*_ARITHMETIC, *_AFFINE, "arith.constant", "tensor.dim"}  # the ops whose results are followed


@functools.lru_cache(maxsize=4096)
def _static_loops(maps: tuple[AffineMap, ...], *types: Type) -> tuple[Any, ...]:
    return tuple(Sizing().combined("=", sizes) for sizes in parts.loop_extents(maps, map(shape_of, types)))


class Profile(Sizing):
    def __init__(self, function: Op) -> None:
        self.numbers: dict[Value, int] = {}
        self.runs: dict[Block, float] = {}
        self._shapes: dict[Value, Sequence[int]] = {}
        self._loop_sizes: dict[Op, Sequence[int]] = {}
        self._regions(function, 1)

    def mixed(self, value: parts.Mixed) -> int:
        return value if isinstance(value, int) else self.numbers.get(value, GUESS)

    def shape(self, value: Value) -> Sequence[int]:
        if None not in (own := shape_of(value.type)):
            return own  # type: ignore[return-value]
        if len(guessed := self._shapes.get(value, ())) != len(own):
            guessed = [GUESS] * len(own)
        return [min(max(guess, 1), _LONGEST) if size is None else size for size, guess in zip(own, guessed)]

    def bytes(self, value: Value) -> int:
        """The bytes of a tensor, and 0 for any other value."""
        if not isinstance(value.type, Tensor):
            return 0
        return math.prod(self.shape(value)) * element_bytes(element_of(value.type))

    def iterations(self, op: Op) -> int:
        """How often the body of a structured op runs."""
        return math.prod(self.loop_sizes(op))

    def loop_sizes(self, op: Op) -> Sequence[int]:
        if op not in self._loop_sizes:
            maps = tuple(op.maps or ())
            sizes = _static_loops(maps, *[x.type for x in op.operands])
            if None in sizes:
                guesses = parts.loop_extents(maps, map(self.shape, op.operands))
                sizes = tuple(
                    self.combined("=", [size, *guessed, 1]) for size, guessed in zip(sizes, guesses)
                )
            self._loop_sizes[op] = sizes
        return self._loop_sizes[op]

    def _regions(self, op: Op, runs: float) -> None:
        for region in op.regions:
            for block in region:
                self.runs[block] = runs
                for inner in block.ops:
                    self._op(inner, runs)

    def _op(self, op: Op, runs: float) -> None:
        if op.foreign is not None:
            return
        if op.results and None in shape_of(op.results[0].type):
            self._shapes[op.result] = self._result_shape(op)
        elif op.name in _NUMBERS and (number := self._number(op)) is not None and abs(number) < _LARGEST:
            self.numbers[op.result] = number
        if len(op.results) > 1 or (op.results and op.results[0] in self._shapes):
            self._like(sized_like(op).items())
        if op.maps is not None:
            self._regions(op, runs * self.iterations(op))
        elif op.regions:
            self._control(op, runs)

    def _control(self, op: Op, runs: float) -> None:
        for variable, *bounds in zip(op.body.args if op.regions[0] else (), *loop_ranges(op)):
            low, high, step = map(self.mixed, bounds)
            self.numbers[variable] = low
            runs *= max(1, -((low - high) // max(step, 1)))
        if op.name in ("scf.while", "affine.for"):
            runs *= TRIPS
        elif info(op).allocates:
            runs *= math.prod(self.shape(op.result))
        passed = [(target, phi.incoming[0]) for phi in phis(op) for target in phi.targets if phi.sources]
        self._like(passed)
        self._regions(op, min(runs, 1e30))
        self._like(passed)

    def _like(self, pairs: Iterable[tuple[Value, Value]]) -> None:
        for value, like in pairs:
            if None in shape_of(value.type):
                self._shapes[value] = self.shape(like)

    def _number(self, op: Op) -> int | None:
        if op.name == "arith.constant":
            return parts.constant_of(op.result)
        if op.name == "tensor.dim":
            return dict(enumerate(self.shape(op.operands[0]))).get(self.mixed(op.operands[1]))
        try:
            if op.name in _AFFINE:
                given = [self.mixed(operand) for operand in op.operands]
                return _AFFINE[op.name](evaluate(result, given) for result in op.attrs["map"].results)
            return _ARITHMETIC[op.name](*map(self.mixed, op.operands))
        except ZeroDivisionError:
            return None

    def _result_shape(self, op: Op) -> Sequence[int]:
        if (row := info(op)).term or Arg.SIZES in row.takes:
            return [GUESS if size is None else size for size in row.sizes(self, op)]
        return self.shape(op.operands[op.name == "arith.select"]) if op.operands else []

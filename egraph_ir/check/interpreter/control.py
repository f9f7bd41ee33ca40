"""Calls, branches and loops."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from egraph_ir.check.interpreter.machine import Datum, Machine, as_buffer, defined, runs, scalar
from egraph_ir.check.interpreter.memrefs import slice_in
from egraph_ir.check.interpreter.scalars import map_results
from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.elements import Elements, Undefined
from egraph_ir.ir.flow import affine_bounds, affine_condition
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed, forall_ranges, segments
from egraph_ir.ir.types import INDEX, Int, element_of


@runs("func.call")
def _call(machine: Machine, op: Op, *arguments: Datum) -> list[Datum]:
    return machine.call(machine.symbol(op.attrs["callee"].name), arguments)


@runs("scf.execute_region")
def _execute_region(machine: Machine, op: Op) -> list[Datum]:
    return machine.region(op.regions[0], [])


@runs("scf.if")
def _if(machine: Machine, op: Op, condition: Elements) -> list[Datum]:
    return machine.region(op.regions[0 if defined(condition) else 1], [])


@runs("scf.index_switch")
def _index_switch(machine: Machine, op: Op, flag: Elements) -> list[Datum]:
    cases, value = op.attrs["cases"], int(defined(flag))
    return machine.region(op.regions[cases.index(value) + 1 if value in cases else 0], [])


def _evaluated(machine: Machine, of: AffineMap, operands: Sequence[Value]) -> list[int]:
    return [int(defined(x)) for x in map_results(machine, of, [machine.values[one] for one in operands])]


@runs("affine.if")
def _affine_if(machine: Machine, op: Op, *_: Elements) -> list[Datum]:
    of, equalities = affine_condition(op)
    sides = _evaluated(machine, of, op.operands)
    holds = all(side == 0 if is_equality else side >= 0 for side, is_equality in zip(sides, equalities))
    return machine.region(op.regions[0 if holds else 1], [])


@runs("scf.while")
def _while(machine: Machine, op: Op, *initial: Datum) -> list[Datum]:
    carried = list(initial)
    while True:
        condition, *forwarded = machine.region(op.regions[0], carried)
        if not defined(condition):
            return forwarded
        carried = machine.region(op.regions[1], forwarded)


def _range(machine: Machine, low: int, high: int, step: int, largest: int = (1 << 63) - 1) -> range:
    if step <= 0:
        raise Undefined(f"the step {step} is not positive")
    trips = max(0, -((low - high) // step))
    if low + trips * step > largest or (trips and high - low > largest):
        raise Undefined("the induction variable overflows")
    machine.expect(trips)
    return range(low, high, step)


def _loop(machine: Machine, op: Op, indices: range, carried: Sequence[Datum], of: Int = INDEX) -> list[Datum]:
    for index in indices:
        carried = machine.region(op.regions[0], [scalar(of.wrap(index)), *carried])
    return list(carried)


@runs("scf.for")
def _for(machine: Machine, op: Op, *operands: Datum) -> list[Datum]:
    of = op.operands[0].type
    assert isinstance(of, Int)
    low, high, step = machine.integers(op.operands[:3])
    largest = (1 << of.width - 1) - 1
    if "unsignedCmp" in op.attrs:
        largest = 2 * largest + 1
        low, high, step = low & largest, high & largest, step & largest
    return _loop(machine, op, _range(machine, low, high, step, largest), operands[3:], of)


@runs("affine.for")
def _affine_for(machine: Machine, op: Op, *operands: Any) -> list[Datum]:
    lows, highs = (_evaluated(machine, *bound) for bound in affine_bounds(op))
    indices = _range(machine, max(lows), min(highs), op.attrs["step"].bits)
    return _loop(machine, op, indices, operands[len(operands) - len(op.results) :])


def _points(machine: Machine, bounds: Sequence[Sequence[Mixed]]) -> Iterator[list[Elements]]:
    ranges = [_range(machine, *machine.integers(one)) for one in zip(*bounds)]
    machine.expect(math.prod(map(len, ranges)))
    return ([scalar(index) for index in point] for point in itertools.product(*ranges))


@runs("scf.parallel")
def _parallel(machine: Machine, op: Op, *operands: Datum) -> list[Datum]:
    totals = list(operands[len(operands) - len(op.results) :])
    for point in _points(machine, segments(op)[:3]):
        terms = machine.region(op.regions[0], point)
        combiners = op.body.terminator.regions
        totals = [machine.region(region, pair)[0] for region, *pair in zip(combiners, totals, terms)]
    return totals


@runs("scf.forall")
def _forall(machine: Machine, op: Op, *operands: Datum) -> list[Elements]:
    """Each iteration reads the shared tensors as they were at the start, and writes to the results."""
    count = len(op.results)
    shared, arguments = operands[len(operands) - count :], op.body.args[len(op.body.args) - count :]
    results = {
        arg: as_buffer(out, element_of(arg.type), writable=True) for arg, out in zip(arguments, shared)
    }
    for point in _points(machine, forall_ranges(op)):
        machine.region(op.regions[0], [*point, *shared])
        for insert in op.body.terminator.body.ops:
            machine.current = insert
            source, destination = insert.operands[:2]
            slice_in(machine, insert, results[destination], source.type).write(machine.values[source])
    return [result.read() for result in results.values()]

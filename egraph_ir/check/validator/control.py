"""Calls, branches and loops. A loop is unrolled if it has a static bound, and else goes by induction."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from egraph_ir.check.validator import arrays, terms
from egraph_ir.check.validator.arithmetic import map_results
from egraph_ir.check.validator.arrays import Array, Datum
from egraph_ir.check.validator.induction import MOST_TRIPS, Loop, Tiling
from egraph_ir.check.validator.machine import Arm, Frame, runs
from egraph_ir.check.validator.scalars import Scalar, overflows, resized
from egraph_ir.check.validator.tensors import window
from egraph_ir.check.validator.terms import FALSE, TRUE, ZERO, Term, constant, every, ite, ranged
from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.elements import Unsupported
from egraph_ir.ir.flow import affine_bounds, affine_condition
from egraph_ir.ir.nodes import Op, Region, Value, walk
from egraph_ir.ir.parts import Mixed, constant_of, forall_ranges, slice_of
from egraph_ir.ir.types import I64, Int

SHORT_LOOP = 64  # iterations that are always unrolled
SHORT_DYNAMIC_LOOP = 8  # and where only a bound on their number is known
_STORES = ("tensor.insert", "memref.store", "affine.store")


@runs("func.call")
def _call(frame: Frame, op: Op, *arguments: Datum) -> list[Datum]:
    return frame.call((*frame.callers[-1][:-1], op.attrs["callee"].name), arguments)


def _arm(region: Region) -> Arm:
    return lambda frame: frame.region(region, [])


@runs("scf.execute_region")
def _execute_region(frame: Frame, op: Op) -> list[Datum]:
    return frame.region(op.regions[0], [])


@runs("scf.if")
def _if(frame: Frame, op: Op, condition: Scalar) -> list[Datum]:
    return frame.switch([(frame.defined(condition), _arm(op.regions[0])), (TRUE, _arm(op.regions[1]))])


@runs("scf.index_switch")
def _index_switch(frame: Frame, op: Op, flag: Scalar) -> list[Datum]:
    value, (default, *arms) = frame.defined(flag), map(_arm, op.regions)
    return frame.switch([*zip(map(value.equals, op.attrs["cases"]), arms), (TRUE, default)])


def _evaluated(frame: Frame, of: AffineMap, operands: Sequence[Value]) -> list[Term]:
    return [frame.defined(x) for x in map_results(frame, of, [frame.values[one] for one in operands])]


@runs("affine.if")
def _affine_if(frame: Frame, op: Op, *_: Scalar) -> list[Datum]:
    of, equalities = affine_condition(op)
    sides = zip(_evaluated(frame, of, op.operands), equalities)
    return _if(frame, op, Scalar(every(x.equals(0) if is_equality else x >= 0 for x, is_equality in sides)))


@runs("scf.while")
def _while(frame: Frame, op: Op, *initial: Datum) -> list[Datum]:
    flag, *forwarded = frame.region(op.regions[0], initial)
    while (condition := frame.defined(flag)) is TRUE:
        flag, *forwarded = frame.region(op.regions[0], frame.region(op.regions[1], forwarded))
    if condition is not FALSE and not frame.run.unrolls:
        return _while_by_induction(frame, op, [flag, *forwarded])

    def again(inner: Frame) -> list[Datum]:
        return _while(inner, op, *inner.region(op.regions[1], forwarded))

    return frame.switch([(condition, again), (TRUE, lambda _: forwarded)])


def _while_by_induction(frame: Frame, op: Op, state: Sequence[Datum]) -> list[Datum]:
    """The first program's loop is assumed to end. The second's must run as often as one of the first's."""
    run, failure = frame.run, "the loops run differently often"

    def iteration(trip: Term, carried: Sequence[Any], frame: Frame) -> list[Datum]:
        frame.op = op
        frame.require(frame.defined(carried[0]), failure)
        return frame.region(op.regions[0], frame.region(op.regions[1], carried[1:]))

    counts = [loop.trips for loop in run.first.loops] if run.first else [ranged(object(), 0, MOST_TRIPS)]
    forget, start = run.mark(), len(run.requirements)
    for trips in dict.fromkeys(counts):
        forget()
        inner = frame.under(TRUE)
        results: list[Any] = Loop(inner, trips, iteration, state).by_induction()
        inner.require(~inner.defined(results[0]), failure)
        claim = every(one.holds for one in run.requirements[start:] if one.failure == failure)
        if not run.first or run.solver.proves(claim, run.assumptions):
            frame.memory = inner.memory
            return results[1:]
    raise Unsupported("a loop that runs as often as none in the first program")


def _trips(frame: Frame, low: Term, high: Term, step: Term, largest: int = (1 << 63) - 1) -> Term:
    frame.require(step > 0, "the step is not positive")
    runs_at_all, before_last = low < high, (high - low - 1) // step
    fits = ~overflows("arith.subi", high, low) & (high - low <= largest)
    fits &= low + before_last * step <= constant(largest) - step
    frame.require(~runs_at_all | fits, "the induction variable overflows")
    return ite(runs_at_all, before_last + 1, ZERO)


def _loop(frame: Frame, op: Op, low: Term, step: Term, trips: Term, carried: Sequence[Datum]) -> list[Datum]:
    of: Any = op.body.args[0].type

    def iteration(trip: Term, carried: Sequence[Datum], frame: Frame) -> list[Datum]:
        return frame.region(op.regions[0], [Scalar(resized(low + trip * step, of)), *carried])

    if frame.is_guess:  # the choice must not hang on how far the operands happen to be known
        bounds = op.operands[: len(op.operands) - len(carried)]
        unrolls = None not in map(constant_of, bounds)
    elif trips.kind == "constant":
        unrolls = frame.run.unrolls or trips.high <= SHORT_LOOP
    else:
        unrolls = trips.high <= SHORT_DYNAMIC_LOOP
    if not unrolls:
        tiling = None if (dim := _written_dim(op)) is None else Tiling(dim, low, step)
        return Loop(frame, trips, iteration, carried, tiling).by_induction()
    frame.run.solver.expect(trips.high)
    for trip in map(constant, range(trips.high)):
        run = functools.partial(iteration, trip, carried)
        carried = frame.switch([(trip < trips, run), (TRUE, functools.partial(_skip, carried))])
    return list(carried)


def _skip(carried: Sequence[Datum], frame: Frame) -> list[Datum]:
    return list(carried)


def _written_dim(loop: Op) -> int | None:
    """The dimension in which a loop's last write seems to be at the induction variable."""
    dim = None
    for op in walk(loop):
        offsets: Sequence[Mixed] = op.operands[2:] if op.name in _STORES else ()
        offsets = slice_of(op).offsets if op.name in ("tensor.insert_slice", "memref.subview") else offsets
        dim = offsets.index(loop.body.args[0]) if loop.body.args[0] in offsets else dim
    return dim


@runs("scf.for")
def _for(frame: Frame, op: Op, *operands: Datum) -> list[Datum]:
    of, signed = op.operands[0].type, "unsignedCmp" not in op.attrs
    assert isinstance(of, Int)
    if of.width - signed > 63:
        raise Unsupported(f"loops over {'' if signed else 'unsigned '}{of}")
    low, high, step = (resized(bound, I64, signed=signed) for bound in frame.integers(op.operands[:3]))
    trips = _trips(frame, low, high, step, (1 << of.width - signed) - 1)
    return _loop(frame, op, low, step, trips, operands[3:])


@runs("affine.for")
def _affine_for(frame: Frame, op: Op, *operands: Any) -> list[Datum]:
    lows, highs = (_evaluated(frame, *bound) for bound in affine_bounds(op))
    low, step = functools.reduce(terms.greatest, lows), constant(op.attrs["step"].bits)
    trips = _trips(frame, low, functools.reduce(terms.least, highs), step)
    return _loop(frame, op, low, step, trips, operands[len(operands) - len(op.results) :])


@runs("scf.forall")
def _forall(frame: Frame, op: Op, *operands: Any) -> list[Array]:
    """The iterations have no order, so they must write no memref, and no element twice."""
    count = len(op.results)
    shared, arguments = operands[len(operands) - count :], op.body.args[len(op.body.args) - count :]
    lows, highs, steps = map(frame.integers, forall_ranges(op))
    trips = list(map(functools.partial(_trips, frame), lows, highs, steps))
    if arrays.static_count(trips) == float("inf"):
        raise Unsupported("'scf.forall' with dynamic bounds")
    frame.run.solver.expect(arrays.static_count(trips))
    results, written = dict(zip(arguments, shared)), dict.fromkeys(arguments, FALSE)
    before = dict(frame.memory)
    for trip in arrays.indices(trips):
        point = [Scalar(low + n * step) for low, n, step in zip(lows, trip, steps)]
        frame.region(op.regions[0], [*point, *shared])
        for insert in op.body.terminator.body.ops:
            frame.op, (source, target) = insert, insert.operands[:2]
            whole = results[target]
            part = window(frame, insert, whole.shape, source.type, written=True)
            frame.require_shape(frame.values[source].shape, part.shape)
            is_hit = part.locate(arrays.any_index(whole.shape))[0]
            frame.presume(~(is_hit & written[target]), "two iterations write one element")
            written[target] |= is_hit
            results[target] = whole.patched(part.locate, frame.values[source])
    if any(frame.memory[root] != cell for root, cell in before.items()):
        raise Unsupported("'scf.forall' that writes a memref")
    return list(results.values())

"""The operations of a function as it stands, for a cost model to price."""

from __future__ import annotations

import math
from collections.abc import Iterator

from egraph_ir.ir import parts
from egraph_ir.ir.affine import Apply, Expr
from egraph_ir.ir.info import Effects
from egraph_ir.ir.nodes import TYPE, Op
from egraph_ir.ir.pure import CALL, attributes_of
from egraph_ir.ir.table import info
from egraph_ir.ir.types import Tensor, element_bytes, element_of, shape_of
from egraph_ir.pricing.costs import Cost, Operation, affine_operator, compares_loops
from egraph_ir.pricing.loops import LoopNest, Operand
from egraph_ir.pricing.profile import Profile
from egraph_ir.pricing.traffic import Traffic
from egraph_ir.terms.spelling import AFFINE

_OPERATORS = dict(AFFINE.values())


def measure(function: Op, cost: Cost, profile: Profile | None = None) -> float:
    """The sum is exact, so that the order of the ops does not decide between two functions."""
    try:
        return math.fsum(map(cost, operations(function, profile or Profile(function), compares_loops(cost))))
    except OverflowError:
        return math.inf


def operations(function: Op, profile: Profile, with_loops: bool = True) -> Iterator[Operation]:
    traffic = Traffic(function, profile)
    for block, runs in profile.runs.items():
        for op in block.ops:
            if info(op).effects is Effects.TERMINATOR and not op.successors:
                continue
            types = tuple(map(TYPE, op.operands)), tuple(map(TYPE, op.results))
            moved = traffic.allocated.get(op, 0), traffic.written.get(op, 0)
            loops = _loops(op, profile) if with_loops and op.maps is not None else ()
            one = Operation(op.name, *types, 1 if op.name == "arith.constant" else runs, *moved, loops)
            is_unknown = op.foreign is not None or op.name == CALL
            yield one._replace(attributes=attributes_of(op)) if is_unknown else one
            if op.name in ("affine.apply", "affine.min", "affine.max") and op.foreign is None:
                results = op.attrs["map"].results
                names = [name for result in results for name in _operators(result)]
                names += [AFFINE[op.name][1] for _ in results[1:]]
                yield from (affine_operator(name, runs) for name in names)


def _loops(op: Op, profile: Profile) -> LoopNest:
    nest = parts.structured(op)
    given = [
        Operand(
            one,
            profile.shape(x),
            element_bytes(element_of(x.type)),
            x.op is not None and x.op.name == "arith.constant",
        )
        for x, one in zip(op.operands, nest.maps)
    ]
    reads = [given[n] for n in range(len(nest.ins)) if isinstance(op.operands[n].type, Tensor)]
    static = {
        dim
        for operand, one in zip(op.operands, nest.maps)
        for dim, size in zip(one.positions, shape_of(operand.type))
        if size is not None
    }
    sizes, writes = profile.loop_sizes(op), given[len(nest.ins) :]
    is_own = all(out.op is not None and out.op.name != "tensor.extract_slice" for out in nest.outs)
    return LoopNest(sizes, [dim in static for dim in range(nest.rank)], reads, writes, may_alias=not is_own)


def _operators(expr: Expr) -> Iterator[str]:
    if isinstance(expr, Apply):
        if (expr.operator, expr.right) != ("*", -1):  # a sign is part of the sum around it
            yield _OPERATORS[expr.operator]
        yield from _operators(expr.left)
        yield from _operators(expr.right)

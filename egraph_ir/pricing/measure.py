"""The operations of a function as it stands, for a cost model to price."""

from __future__ import annotations

from collections.abc import Iterator

from egraph_ir.ir import parts
from egraph_ir.ir.affine import Apply, Expr
from egraph_ir.ir.attributes import Dense
from egraph_ir.ir.info import Effects
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.table import info
from egraph_ir.ir.types import Tensor, element_bytes, element_of, shape_of
from egraph_ir.pricing.costs import Cost, Operation, affine_operator, plain_operation
from egraph_ir.pricing.loops import LoopNest
from egraph_ir.pricing.sample import Sample
from egraph_ir.terms.spelling import AFFINE

_RESHAPES = ("tensor.expand_shape", "tensor.collapse_shape")
_OPERATORS = dict(AFFINE.values())


def measure(function: Op, cost: Cost, sample: Sample | None = None) -> float:
    return sum(map(cost, operations(function, sample or Sample(function))))


def operations(function: Op, sample: Sample) -> Iterator[Operation]:
    buffers = {operand for op in walk(function) for operand in _used_as_buffers(op)}
    last_runs = {x: runs for block, runs in sample.runs.items() for op in block.ops for x in op.operands}
    for block, runs in sample.runs.items():
        for op in block.ops:
            if info(op).effects is Effects.TERMINATOR and not op.successors:
                continue
            types = tuple(x.type for x in op.operands), tuple(x.type for x in op.results)
            size = sum(map(sample.bytes, op.results))
            if op.maps is not None:
                yield Operation(op.name, *types, runs, *_traffic(op, sample), _loops(op, sample))
            elif op.name == "arith.constant":
                value = op.attrs.get("value")
                size *= isinstance(value, Dense) and len(value.bits) == 1
                yield Operation(op.name, *types, last_runs.get(op.result, 1) if size else 1, size, size)
            elif op.name in _RESHAPES and _is_unset(op.result):
                yield Operation(op.name, *types, runs, size)
            else:
                is_scratch = op.name == "tensor.empty" and op.result not in buffers
                yield plain_operation(op.name, *types, runs, 0 if is_scratch else size)
            if op.name in ("affine.apply", "affine.min", "affine.max") and op.foreign is None:
                results = op.attrs["map"].results
                names = [name for result in results for name in _operators(result)]
                names += [AFFINE[op.name][1] for _ in results[1:]]
                yield from (affine_operator(name, runs) for name in names)


def _used_as_buffers(op: Op) -> list[Value]:
    """A linalg op that writes an empty tensor pays for it there. Any other use needs the tensor itself."""
    return [] if op.maps is not None or op.name == "tensor.dim" else op.operands


def _is_unset(value: Value) -> bool:
    op = value.op
    while op and op.name in (*_RESHAPES, "tensor.cast", "tensor.extract_slice"):
        op = op.operands[0].op
    return op is not None and op.name == "tensor.empty"


def _traffic(op: Op, sample: Sample) -> tuple[int, int]:
    outs = parts.structured(op).outs
    fresh = [out for out in outs if isinstance(out.type, Tensor) and out.op and out.op.name == "tensor.empty"]
    width = sum(element_bytes(element_of(out.type)) for out in outs)
    return sum(map(sample.bytes, fresh)), sample.iterations(op) * width


def _loops(op: Op, sample: Sample) -> LoopNest:
    nest = parts.structured(op)
    given = [(one, sample.shape(operand)) for operand, one in zip(op.operands, nest.maps)]
    reads = [given[n] for n in range(len(nest.ins)) if isinstance(op.operands[n].type, Tensor)]
    static = {
        dim
        for operand, one in zip(op.operands, nest.maps)
        for dim, size in zip(one.positions, shape_of(operand.type))
        if size is not None
    }
    return LoopNest(
        sample.loop_sizes(op), [dim in static for dim in range(nest.rank)], reads, given[len(nest.ins) :]
    )


def _operators(expr: Expr) -> Iterator[str]:
    if isinstance(expr, Apply):
        if (expr.operator, expr.right) != ("*", -1):  # a sign is part of the sum around it
            yield _OPERATORS[expr.operator]
        yield from _operators(expr.left)
        yield from _operators(expr.right)

"""Giving a kernel the name that it had in the input, when it still is that op."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir import parts
from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.attributes import Array
from egraph_ir.ir.nodes import Op, Value, clone_region
from egraph_ir.ir.types import Tensor, element_of, shape_of
from egraph_ir.pricing.tiles import HINT
from egraph_ir.rebuild.body import Body
from egraph_ir.rebuild.sharpen import EXACT_SHAPES
from egraph_ir.terms.graph import EClass, Sized
from egraph_ir.terms.spelling import spell_op

_TRANSPOSING = ("linalg.matmul", "linalg.batch_matmul", "linalg.contract")  # they take other maps too


def as_named(
    pattern: Op,
    body: Body,
    yielded: Sequence[Value],
    outs: Sequence[Value],
    out_maps: Sequence[AffineMap],
    sizes: Sequence[EClass],
) -> Op | None:
    """An op like `pattern` that does what the kernel does, if there is one."""
    nest, e = parts.structured(pattern), body.e
    if list(nest.out_maps) != list(out_maps) or (bound := _bind(pattern, yielded)) is None:
        return None
    for n, arg in enumerate(nest.body.args[len(nest.ins) :]):
        if arg in bound and bound[arg] is not body.accumulators.get(n):
            return None
    ins: list[Value | Sized] = []
    maps = []
    for arg, operand, own in zip(nest.body.args, nest.ins, nest.maps):
        if arg not in bound and isinstance(operand.type, Tensor) and None not in own.positions:
            ins.append(shape_operand(body, [dim or 0 for dim in own.positions], sizes, operand))
            maps.append(own)
        elif bound.get(arg) in body.loads and (found := _map_for(pattern, own, body.loads[bound[arg]][1])):
            ins.append(body.loads[bound[arg]][0])
            maps.append(found)
        elif arg in bound and not isinstance(operand.type, Tensor) and _is_outside(bound[arg], body):
            ins.append(bound[arg])
            maps.append(own)
        else:
            return None
    if pattern.name in EXACT_SHAPES and not _are_equally_static([*ins, *outs], [*maps, *out_maps]):
        return None
    given = [e.empty(one) if isinstance(one, Sized) else one for one in ins]
    op = pattern.like([*given, *outs], [out.type for out in outs], [clone_region(pattern.regions[0], {})])
    op.attrs.pop(HINT, None)
    op.maps = (*maps, *out_maps)
    if list(op.maps) != list(nest.maps):
        op.attrs["indexing_maps"] = Array(op.maps)
    e.ops.append(op)
    return op


def _are_equally_static(operands: Sequence[Value | Sized], maps: Sequence[AffineMap]) -> bool:
    extents = parts.loop_extents(maps, (shape_of(x.type) for x in operands))
    return all(len(set(sizes)) < 2 for sizes in extents)


def shape_operand(body: Body, dims: Sequence[int], sizes: Sequence[EClass], like: Value) -> Sized:
    """The type of an operand that only tells how long these loops are, as a pooling window does."""
    shape = tuple(body.loops[dim] for dim in dims)
    return Sized(Tensor(shape, element_of(like.type)), tuple(sizes[dim] for dim in dims))


def _is_outside(value: Value, body: Body) -> bool:
    return value not in body.loads and value not in body.accumulators.values() and value.op not in body.ops


def _map_for(pattern: Op, own: AffineMap, through: AffineMap) -> AffineMap | None:
    may_transpose = pattern.name in _TRANSPOSING and None not in through.positions
    keeps_batch = pattern.name != "linalg.batch_matmul" or through.results[:1] == own.results[:1]
    is_permuted = len(own.results) == len(through.results) and set(own.results) == set(through.results)
    return through if own == through or (may_transpose and keeps_batch and is_permuted) else None


def _bind(pattern: Op, yielded: Sequence[Value]) -> dict[Value, Value] | None:
    """The kernel's value for each of the pattern's, if both bodies are the same ops."""
    bound: dict[Value, Value] = {}
    waiting = list(zip(pattern.body.terminator.operands, yielded))
    while waiting:
        own, value = waiting.pop()
        if own in bound or own in pattern.body.args:
            if bound.setdefault(own, value) is not value or own.type != value.type:
                return None
            continue
        a, b = own.op, value.op
        if a is None or b is None or a not in pattern.body.ops or a.name != b.name or own.type != value.type:
            return None
        if len(a.results) > 1 or b.tags or b.foreign is not None or not _same_attributes(a, b):
            return None
        bound[own] = value
        waiting += zip(a.operands, b.operands)
    return bound


def _same_attributes(a: Op, b: Op) -> bool:
    return a.attrs == b.attrs if a.name in ("arith.constant", "linalg.index") else spell_op(a) == spell_op(b)

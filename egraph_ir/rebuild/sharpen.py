"""Ops that rules do not look into, but that take their operands at the most static type there is."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from egraph_ir.ir import parts
from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import Tensor, Type, most_static, shape_of
from egraph_ir.rebuild.emitter import Emitter, is_alike

# MLIR wants the operands of these to agree even in which sizes are static.
EXACT_SHAPES = ("linalg.map", "linalg.reduce", "linalg.transpose", "linalg.broadcast")


def signature(e: Emitter, op: Op, given: Sequence[Value]) -> tuple[list[Value], list[Type]]:
    """The operands and the result types of a copy of `op` that is given these values."""
    types, results = [x.type for x in op.operands], [x.type for x in op.results]
    if op.name == "tensor.generate" and op.foreign is None:
        return _generated(op, given)
    if results and (maps := _maps(op)):
        sharp = [_sharper(old, value.type) for old, value in zip(types, given)]
        if types[-len(results) :] == results and _loops_agree(maps, sharp):
            types, results = sharp, sharp[-len(results) :]
    return [e.cast(value, of) for value, of in zip(given, types)], results


def _generated(op: Op, given: Sequence[Value]) -> tuple[list[Value], list[Type]]:
    of = op.result.type
    assert isinstance(of, Tensor)
    sizes = [
        known if isinstance(size, Value) and (known := parts.constant_of(size) or 0) > 0 else size
        for size in parts.sizes_of(of.shape, given)
    ]
    return parts.unmixed(sizes)[1], [dataclasses.replace(of, shape=parts.static_shape(sizes))]


def _maps(op: Op) -> Sequence[AffineMap] | None:
    if op.name == "linalg.softmax" and op.foreign is None:
        return [AffineMap.identity(len(shape_of(op.result.type)))] * 2
    return None if op.name in EXACT_SHAPES else op.maps


def _sharper(old: Type, new: Type) -> Type:
    return new if is_alike(old, new) and most_static(shape_of(old), shape_of(new)) == shape_of(new) else old


def _loops_agree(maps: Sequence[AffineMap], types: Sequence[Type]) -> bool:
    """MLIR rejects static sizes that contradict each other, even in code that never runs."""
    extents = parts.loop_extents(maps, map(shape_of, types))
    return all(None not in one.positions for one in maps) and all(len({*x} - {None}) < 2 for x in extents)

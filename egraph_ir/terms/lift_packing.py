"""Terms for the linalg ops that have no body: pack, unpack and softmax."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir import parts
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import Tensor, shape_of
from egraph_ir.terms.lift_scalars import is_plain, opaque, opaque_terms
from egraph_ir.terms.lifting import Lift, Lifter
from egraph_ir.terms.spelling import Layout
from egraph_ir.terms.table import Term


def is_on_tensors(op: Op) -> bool:
    return bool(op.results) and all(isinstance(x.type, Tensor) and is_plain(x.type) for x in op.operands[:2])


def packing_parts(op: Op) -> tuple[str, list[parts.Mixed], list[Value]]:
    """The layout, the tiles and the padding, if any, of a pack or an unpack."""
    source, dest, *rest = op.operands
    is_pack = op.name == "linalg.pack"
    padding, dynamic = parts.segments(op)[2:] if is_pack else ([], rest)
    order = op.attrs.get("outer_dims_perm") or range(len(shape_of((source if is_pack else dest).type)))
    layout = Layout(tuple(op.attrs["inner_dims_pos"]), tuple(order)).spelling()
    return layout, parts.mixed(op.attrs["static_inner_tiles"], dynamic), padding


def _packing(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    if not is_on_tensors(op):
        return opaque(lifter, op) if op.results else None
    (source, dest, *_), (layout, tiles, padding) = op.operands, packing_parts(op)
    lifter.writes(op, dest, reads=False)
    args = (lifter.sizes(dest), layout, lifter.of[source], lifter.destinations[op], lifter.list(tiles))
    return (
        lifter.result(op, "Pack", *args, lifter.list(padding))
        if op.name == "linalg.pack"
        else lifter.result(op, "Unpack", *args)
    )


def _softmax(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    if not is_on_tensors(op):
        return None
    (term,) = opaque_terms(lifter, op)
    return [
        lifter.declare(term, op.result.type, lifter.refined(op.result.type, lifter.sizes(op.operands[1])))
    ]


LIFTS: dict[str, Lift] = {"linalg.pack": _packing, "linalg.unpack": _packing, "linalg.softmax": _softmax}

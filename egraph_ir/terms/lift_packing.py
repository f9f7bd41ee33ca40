"""Terms for the linalg ops that have no body: pack, unpack and softmax."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir import parts
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.types import Tensor, shape_of
from egraph_ir.terms.lift_scalars import is_plain, opaque, opaque_terms
from egraph_ir.terms.lifting import Lift, Lifter
from egraph_ir.terms.spelling import Layout
from egraph_ir.terms.table import Term


def _is_on_tensors(op: Op) -> bool:
    return bool(op.results) and all(isinstance(x.type, Tensor) and is_plain(x.type) for x in op.operands[:2])


def _packing(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    if not _is_on_tensors(op):
        return opaque(lifter, op) if op.results else None
    source, dest, *rest = op.operands
    is_pack = op.name == "linalg.pack"
    padding, dynamic = parts.segments(op)[2:] if is_pack else ([], rest)
    order = op.attrs.get("outer_dims_perm") or range(len(shape_of((source if is_pack else dest).type)))
    layout = Layout(tuple(op.attrs["inner_dims_pos"]), tuple(order)).spelling()
    tiles = lifter.list(parts.mixed(op.attrs["static_inner_tiles"], dynamic))
    lifter.writes(op, dest, reads=False)
    args = (lifter.sizes(dest), layout, lifter.of[source], lifter.destinations[op], tiles)
    return (
        lifter.result(op, "Pack", *args, lifter.list(padding))
        if is_pack
        else lifter.result(op, "Unpack", *args)
    )


def _softmax(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    if not _is_on_tensors(op):
        return None
    (term,) = opaque_terms(lifter, op)
    return [
        lifter.declare(term, op.result.type, lifter.refined(op.result.type, lifter.sizes(op.operands[1])))
    ]


LIFTS: dict[str, Lift] = {"linalg.pack": _packing, "linalg.unpack": _packing, "linalg.softmax": _softmax}

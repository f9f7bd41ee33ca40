"""Terms for `affine.linearize_index` and `affine.delinearize_index`."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import mixed, segments
from egraph_ir.terms.lift_scalars import opaque
from egraph_ir.terms.lifting import Lift, Lifter
from egraph_ir.terms.table import Term

MOST_DIGITS = 8  # the rules try every way to join neighbours


def _basis(lifter: Lifter, op: Op, dynamic: Sequence[Value], digits: int) -> tuple[Term, Term]:
    """The inner sizes from the innermost, and a list of the outer bound if there is one."""
    sizes = mixed(op.attrs["static_basis"], dynamic)[::-1]
    return lifter.list(sizes[: digits - 1]), lifter.list(sizes[digits - 1 :])


def _linearize(lifter: Lifter, op: Op) -> Sequence[Term]:
    indices, dynamic = segments(op)
    if not 0 < len(indices) <= MOST_DIGITS:
        return opaque(lifter, op)
    basis = _basis(lifter, op, dynamic, len(indices))
    return lifter.result(op, "Linearize", (), int("disjoint" in op.attrs), lifter.list(indices[::-1]), *basis)


def _delinearize(lifter: Lifter, op: Op) -> Sequence[Term]:
    (linear, *dynamic), digits = op.operands, len(op.results)
    if digits > MOST_DIGITS:
        return opaque(lifter, op)
    basis = _basis(lifter, op, dynamic, digits)
    return [
        lifter.terms.typed("Delinearize", linear.type, (), k, lifter.of[linear], *basis)
        for k in reversed(range(digits))
    ]


LIFTS: dict[str, Lift] = {"affine.linearize_index": _linearize, "affine.delinearize_index": _delinearize}

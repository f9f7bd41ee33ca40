"""Terms for the foreign ops that rules know one fact about."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir.nodes import Op
from egraph_ir.terms.lift_scalars import opaque
from egraph_ir.terms.lifting import Lift, Lifter
from egraph_ir.terms.table import Term


def _conversion(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    if len(op.foreign.attributes) or not op.operands or not op.results:
        return None
    terms, found = lifter.terms, opaque(lifter, op)
    sides = [tuple(value.type for value in values) for values in (op.operands, op.results)]
    for term in found:
        terms.fact(
            "converts", term, *(terms.name(("types", side), side) for side in sides), terms.list(found)
        )
    return found


LIFTS: dict[str, Lift] = {"builtin.unrealized_conversion_cast": _conversion}

"""The vocabulary of `helpers.meanings`, in Z3."""

from __future__ import annotations

import operator
from collections.abc import Callable

import z3

from egraph_ir.check.rules import primitives
from egraph_ir.check.smt.integers import Formula, all_of, any_of, negated

_INSIDE = z3.Function("inside", z3.IntSort(), z3.BoolSort())


def inside(scope: Formula) -> Formula:
    return any_of(scope == -1, _INSIDE(scope))


ON_NUMBERS: dict[str, Callable[..., Formula]] = {
    **primitives.COMPARISONS,
    "and": all_of,
    "or": any_of,
    "not": negated,
    "#plus": operator.add,
    "#times": operator.mul,
    "#modulo": operator.mod,
    "#inside": inside,
}
# Each is a predicate of `arith.cmpi`.
ON_VALUES = {"#same": "eq", "#below": "slt", "#below-unsigned": "ult"}
ON_FLOATS = {"#same-float": "oeq", "#below-float": "olt", "#unordered": "uno"}  # and each of these, of `cmpf`
OF_SUMS = {"#plus", "#times", "#modulo", "#inside", "#value", "#Indexed"}

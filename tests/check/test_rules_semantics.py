"""The formulas that prove rules say what the op table computes."""

import itertools

import numpy as np
import pytest
import z3

from egraph_ir.check.rules.meaning import defined, elementwise
from egraph_ir.check.smt.integers import Bits, Symbolic, Unprovable, Whole, apply
from egraph_ir.check.smt.signatures import allowed_flags, arities, fits
from egraph_ir.ir.types import I1, INDEX, Int, Tensor

I2, I3 = Int(2), Int(3)
VALUES = {I1: (0, -1), I2: (-2, -1, 0, 1), I3: (-4, -1, 0, 1, 2, 3), INDEX: (-7, -2, 0, 1, 3)}
NOT_IN_Z3 = ("math.ipowi",)


def signature(name):
    for *operands, result in itertools.product((I3, I2, I1, INDEX), repeat=arities()[name] + 1):
        if fits(name, tuple(operands), result):
            return operands, result
    return None


def known(formula):
    return formula if isinstance(formula, bool) else z3.is_true(z3.simplify(formula))


def outcome(theory, name, flags, types, result, point):
    operands = [Symbolic(of, theory.constant(x, of.width)) for of, x in zip(types, point)]
    found = apply(theory, name, flags, result, operands)
    value = z3.simplify(found.value)
    return value.as_signed_long() if z3.is_bv(value) else value.as_long(), known(found.poison) or known(
        found.undefined
    )


# The `index` dialect's ops are rows of `arith`'s, in the table and in Z3 alike.
NAMES = [
    name for name in arities() if signature(name) and name not in NOT_IN_Z3 and not name.startswith("index.")
]


@pytest.mark.parametrize("name", NAMES)
def test_z3_and_the_op_table_agree(name):
    types, result = signature(name)
    points = list(itertools.product(*map(VALUES.get, types)))
    columns = [defined(Tensor((len(points),), of), np.array(x)) for of, x in zip(types, zip(*points))]
    compared = 0
    for flags in [flag for flag in (1, 2, 4) if flag & allowed_flags(name)] or [0]:
        table = elementwise(name, flags, Tensor((len(points),), result), *columns)
        for theory in (Bits(), Whole(wraps=True)):
            try:
                found = [outcome(theory, name, flags, types, result, point) for point in points]
            except Unprovable:
                continue
            assert found == list(zip(table.values.tolist(), table.poison.tolist()))
            compared += 1
    assert compared

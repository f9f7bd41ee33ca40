"""Which elementwise terms are well formed: the ops, their flags, and the element types that they take."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from egraph_ir.ir.table import ELEMENTWISE, OPS
from egraph_ir.ir.types import F32, F64, I1, I32, I64, INDEX, Float, Int, Type
from egraph_ir.rules.library import FLAGS
from egraph_ir.terms.spelling import AFFINE, op_names
from egraph_ir.terms.table import Terms

INTS = (Int(4), Int(8), I1, I32, I64, INDEX, Int(128))
FLOATS = (F32, F64, Float("f16", 16), Float("bf16", 16))
ELEMENTS: dict[str, Int | Float] = {str(of): of for of in (*INTS, *FLOATS)}
NAMED = ELEMENTS | {f"i{width}": Int(width) for width in range(1, 129)}  # what a rule for Z3 may spell out
ARITIES = {"Unary": 1, "Binary": 2, "Ternary": 3}

NSW, NUW, EXACT, NSZ = (FLAGS[name] for name in ("nsw", "nuw", "exact", "nsz"))
ROUNDING = sum(FLAGS[name] for name in ("reassoc", "arcp", "contract", "afn"))
_FLAGS = {
    "overflowFlags": NSW | NUW,
    "isExact": EXACT,
    "fastmath": ROUNDING | NSZ | FLAGS["nnan"] | FLAGS["ninf"],
}


def base_name(spelled: str) -> str:
    return spelled.partition(" ")[0].partition("#")[0]


def allowed_flags(spelled: str) -> int:
    row = ELEMENTWISE.get(base_name(spelled))
    return sum(_FLAGS.get(attribute, 0) for attribute in row.attributes.split()) if row else 0


@functools.cache
def arities() -> dict[str, int]:
    """Every name that an elementwise term may have, with its number of operands."""
    return {one: 2 if one in AFFINE else len(ELEMENTWISE[base_name(one)].words()[0]) for one in op_names()}


@functools.cache
def fits(spelled: str, operands: tuple[Type, ...], result: Type) -> bool:
    """Whether an op takes operands with these elements to that one."""
    if spelled in AFFINE:
        return (*operands, result) == (INDEX,) * 3
    row = ELEMENTWISE.get(base_name(spelled))
    return row is not None and row.fits(operands, result, int(spelled.endswith("#1")))


def commutative_ops() -> list[str]:
    return [one for one in arities() if base_name(one) in OPS and OPS[base_name(one)].commutative]


def encoder_facts() -> Sequence[tuple[Any, ...]]:
    """What the encoder says about ops and element types."""
    terms = Terms()
    for of in ELEMENTS.values():
        terms.type(of)
    return [*terms.facts, *(("commutative", name) for name in commutative_ops())]

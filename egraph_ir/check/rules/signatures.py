"""Which elementwise terms are well formed: the ops, their flags, and the element types that they take."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import F32, F64, I1, I32, I64, INDEX, Float, Int, Type
from egraph_ir.rules.library import FLAGS
from egraph_ir.terms.spelling import op_names
from egraph_ir.terms.table import Terms

INTS = (Int(4), Int(8), I1, I32, I64, INDEX, Int(128))
FLOATS = (F32, F64, Float("f16", 16), Float("bf16", 16))
ELEMENTS: dict[str, Int | Float] = {str(of): of for of in (*INTS, *FLOATS)}
ARITIES = {"Unary": 1, "Binary": 2, "Ternary": 3}

NSW, NUW, EXACT, NSZ = (FLAGS[name] for name in ("nsw", "nuw", "exact", "nsz"))
ROUNDING = sum(FLAGS[name] for name in ("reassoc", "arcp", "contract", "afn"))
_FLAGS = {
    "overflowFlags": NSW | NUW,
    "isExact": EXACT,
    "fastmath": ROUNDING | NSZ | FLAGS["nnan"] | FLAGS["ninf"],
}

_TERNARY = ("arith.select", "math.fma", "math.clampf")
_BINARY_MATH = ("math.ipowi", "math.fpowi", "math.powf", "math.copysign", "math.atan2")


def _is_plain(of: Type) -> bool:
    return isinstance(of, Int) and not of.is_index


def _from_to(source: Any, result: Any) -> dict[str, bool]:
    """For each cast, whether it converts between these types."""
    ints, floats = _is_plain(source) and _is_plain(result), type(source) is type(result) is Float
    return {
        **dict.fromkeys(("arith.extsi", "arith.extui"), ints and source.width < result.width),
        "arith.trunci": ints and source.width > result.width,
        "arith.extf": floats and source.width < result.width,
        "arith.truncf": floats and source.width > result.width,
        **dict.fromkeys(("arith.sitofp", "arith.uitofp"), _is_plain(source) and type(result) is Float),
        **dict.fromkeys(("arith.fptosi", "arith.fptoui"), type(source) is Float and _is_plain(result)),
        **dict.fromkeys(
            ("arith.index_cast", "arith.index_castui", "index.casts", "index.castu"),
            type(source) is type(result) is Int and source.is_index != result.is_index,
        ),
        "arith.bitcast": source.width == result.width and INDEX not in (source, result),
    }


CASTS = tuple(_from_to(I1, I1))


def base_name(spelled: str) -> str:
    return spelled.partition(" ")[0].partition("#")[0]


def _attributes(spelled: str) -> list[str]:
    return OPS[name].attributes.split() if (name := base_name(spelled)) in OPS else []


def allowed_flags(spelled: str) -> int:
    return sum(_FLAGS.get(attribute, 0) for attribute in _attributes(spelled))


@functools.cache
def arities() -> dict[str, int]:
    """Every name that an elementwise term may have, with its number of operands."""
    found = {}
    for spelled in op_names():
        name = base_name(spelled)
        is_unary = name in (*CASTS, "arith.negf") or (name.startswith("math.") and name not in _BINARY_MATH)
        found[spelled] = 3 if name in _TERNARY else 2 - is_unary
    return found


@functools.cache
def fits(spelled: str, operands: tuple[Type, ...], result: Type) -> bool:
    """Whether an op takes operands with these elements to that one."""
    name, source = base_name(spelled), operands[-1]
    if len(operands) != arities().get(spelled, arities().get(name)):
        return False
    if name in CASTS:
        return _from_to(source, result)[name]
    if name == "arith.select":
        return operands == (I1, result, result)
    if name == "math.fpowi":
        return operands[0] == result and type(result) is Float and _is_plain(source)
    if name.startswith(("affine.", "index.")) and source != INDEX:
        return False
    is_test = "cmp" in name or name.startswith("math.is") or spelled == "arith.addui_extended#1"
    kind = Float if "fastmath" in _attributes(name) else Int
    return len(set(operands)) == 1 and type(source) is kind and result == (I1 if is_test else source)


def commutative_ops() -> list[str]:
    return [one for one in arities() if base_name(one) in OPS and OPS[base_name(one)].commutative]


def encoder_facts() -> Sequence[tuple[Any, ...]]:
    """What the encoder says about ops and element types."""
    terms = Terms()
    for of in ELEMENTS.values():
        terms.type(of)
    return [*terms.facts, *(("commutative", name) for name in commutative_ops())]

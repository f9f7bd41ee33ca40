"""The float ops that IEEE 754 defines exactly, in Z3's theory of floats, which has one NaN."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import z3

from egraph_ir.check.smt.integers import Formula, Symbolic, Unprovable, all_of, any_of
from egraph_ir.ir.types import Float, Int
from egraph_ir.rules.library import FLAGS
from egraph_ir.terms.spelling import PREDICATES

SORTS = {"f16": (5, 11), "bf16": (8, 8), "f32": (8, 24), "f64": (11, 53)}
_ROUNDED = {
    "addf": z3.fpAdd,
    "subf": z3.fpSub,
    "mulf": z3.fpMul,
    "divf": z3.fpDiv,
    "sqrt": z3.fpSqrt,
    "fma": z3.fpFMA,
}
_TO_WHOLE = {"ceil": z3.RTP, "floor": z3.RTN, "trunc": z3.RTZ, "round": z3.RNA, "roundeven": z3.RNE}
_CONVERSIONS = {
    "extf": z3.fpFPToFP,
    "truncf": z3.fpFPToFP,
    "sitofp": z3.fpSignedToFP,
    "uitofp": z3.fpUnsignedToFP,
}
_ORDERINGS = (z3.fpEQ, z3.fpGT, z3.fpGEQ, z3.fpLT, z3.fpLEQ, z3.fpNEQ)  # cmpf's predicates 1 to 6


def sort(of: Float) -> Any:
    return z3.FPSort(*SORTS[of.name])


def bits(value: Formula) -> int:
    """The signed bit pattern of a constant."""
    return -1 if value.isNaN() else int(z3.simplify(z3.fpToIEEEBV(value, value.ctx)).as_signed_long())


def _maximum(a: Formula, b: Formula) -> Formula:
    is_first = z3.Or(z3.fpIsNaN(a), z3.fpGT(a, b), z3.And(z3.fpEQ(a, b), z3.fpIsPositive(a)))
    return z3.If(is_first, a, b)


def _minimum(a: Formula, b: Formula) -> Formula:
    return z3.fpNeg(_maximum(z3.fpNeg(a), z3.fpNeg(b)))


def _ignoring_nan(pick: Callable[..., Formula]) -> Callable[..., Formula]:
    return lambda a, b: z3.If(z3.fpIsNaN(a), b, z3.If(z3.fpIsNaN(b), a, pick(a, b)))


def _compared(predicate: int, a: Formula, b: Formula) -> Formula:
    if predicate in (0, 15):
        return z3.BoolVal(bool(predicate))
    ordered = z3.BoolVal(predicate == 7) if predicate in (7, 14) else _ORDERINGS[predicate % 7 - 1](a, b)
    return z3.If(z3.Or(z3.fpIsNaN(a), z3.fpIsNaN(b)), z3.BoolVal(predicate > 7), ordered)


_PLAIN: dict[str, Callable[..., Formula]] = {
    "negf": z3.fpNeg,
    "absf": z3.fpAbs,
    "maximumf": _maximum,
    "minimumf": _minimum,
    "maxnumf": _ignoring_nan(_maximum),
    "minnumf": _ignoring_nan(_minimum),
    "clampf": lambda value, low, high: _maximum(_minimum(value, high), low),
    "copysign": lambda a, b: z3.If(z3.fpIsNegative(b), z3.fpNeg(z3.fpAbs(a)), z3.fpAbs(a)),
    "isnan": z3.fpIsNaN,
    "isinf": z3.fpIsInf,
    "isnormal": z3.fpIsNormal,
    "isfinite": lambda a: z3.Not(z3.Or(z3.fpIsNaN(a), z3.fpIsInf(a))),
}


def apply(spelled: str, of: Any, operands: Sequence[Symbolic]) -> Symbolic:
    """An op on operands that are not poison. Integers are bit vectors."""
    name, _, predicate = spelled.partition(".")[2].partition(" ")
    values, source = [operand.value for operand in operands], operands[0].type
    if predicate and name != "cmpf":  # a rounding mode
        raise Unprovable
    if name in ("fptosi", "fptoui"):
        return _to_integer(values[0], of, signed=name == "fptosi")
    if name in _ROUNDED:
        value = _ROUNDED[name](z3.RNE(), *values)
    elif name in _TO_WHOLE:
        value = z3.fpRoundToIntegral(_TO_WHOLE[name](), *values)
    elif name in _CONVERSIONS:
        value = _CONVERSIONS[name](z3.RNE(), *values, sort(of))
    elif name == "bitcast":
        value = values[0] if isinstance(source, Int) else z3.fpToIEEEBV(values[0])
        value = value if isinstance(of, Int) else z3.fpBVToFP(value, sort(of))
    elif name == "cmpf":
        value = _compared(PREDICATES["arith.cmpf"].index(predicate), *values)
    elif name in _PLAIN:
        value = _PLAIN[name](*values)
    else:
        raise Unprovable
    return Symbolic(of, z3.If(value, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1)) if z3.is_bool(value) else value)


def same(a: Symbolic, b: Symbolic) -> Formula:
    """Whether two values are the same. Floats are given as their bits, and all NaNs are alike."""
    if not (isinstance(a.type, Float) and a.type.name in SORTS and z3.is_bv(a.value)):
        return a.value == b.value
    return any_of(a.value == b.value, all_of(*(z3.fpIsNaN(_from_bits(x).value) for x in (a, b))))


def _from_bits(x: Symbolic) -> Symbolic:
    return x._replace(value=z3.fpBVToFP(x.value, sort(x.type))) if isinstance(x.type, Float) else x


def on_bits(spelled: str, flags: Formula, of: Any, operands: Sequence[Symbolic]) -> Symbolic:
    """An op with its flags, on floats that are given as their bits."""
    if spelled in ("math.copysign", "math.clampf") or not all(z3.is_bv(x.value) for x in operands):
        raise Unprovable
    if any(isinstance(x, Float) and x.name not in SORTS for x in (of, *(x.type for x in operands))):
        raise Unprovable
    given = list(map(_from_bits, operands))
    result = apply(spelled, of, given)
    poison, value = any_of(result.poison, *(x.poison for x in operands)), result.value
    for flag, is_excluded in (("nnan", z3.fpIsNaN), ("ninf", z3.fpIsInf)):
        met = any_of(*(is_excluded(x.value) for x in (*given, result) if isinstance(x.type, Float)))
        poison = any_of(poison, all_of(flags & FLAGS[flag] != 0, met))
    if isinstance(of, Float):
        value = z3.If(z3.fpIsNaN(value), z3.BitVecVal(-1, of.width), z3.fpToIEEEBV(value))
    return Symbolic(of, value, poison, any_of(*(x.undefined for x in operands)))


def _to_integer(value: Formula, of: Int, *, signed: bool) -> Symbolic:
    """The limits are powers of two, which a double holds."""
    if of.width > 512:
        raise Unprovable
    whole = z3.fpFPToFP(z3.RNE(), z3.fpRoundToIntegral(z3.RTZ(), value), z3.Float64())
    end = 2.0 ** (of.width - signed)
    low, high = (z3.FPVal(limit, z3.Float64()) for limit in (-end if signed else 0.0, end))
    result = (z3.fpToSBV if signed else z3.fpToUBV)(z3.RTZ(), value, z3.BitVecSort(of.width))
    return Symbolic(of, result, z3.Not(z3.And(z3.fpGEQ(whole, low), z3.fpLT(whole, high))))

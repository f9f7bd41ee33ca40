"""The value of a scalar op on constants, for the rules that fold them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from egraph_ir.ir.attributes import Number, converted
from egraph_ir.ir.types import F64, Float, Int

_WIDE_FRACTIONS = {"f80": 63, "f128": 112}  # bits, of the floats that NumPy lacks
_LARGEST = {"f4E2M1FN": 6, "f6E2M3FN": 7.5, "f6E3M2FN": 28}  # of the floats with neither infinity nor NaN


def fold(
    name: str, attrs: dict[str, Any], operands: Sequence[Number], result_types: Sequence[Int | Float]
) -> list[Number] | None:
    """The op's results, or None if they are poison, undefined or not known exactly."""
    if not isinstance(result_types[0], Int | Float):
        return None
    # Targets differ in how the smallest floats round and overflow, so only what they hold exactly is folded
    # into them, and what saturates.
    if name == "arith.truncf" and ("roundingmode" in attrs or result_types[0].width < 16):
        nearest = _evaluated(name, {}, operands, result_types)
        is_exact = nearest and fold("arith.extf", {}, nearest, [operands[0].type]) == list(operands)
        return nearest if is_exact or (nearest and _saturates(operands[0], result_types[0])) else None
    if name == "arith.extf" and str(result_types[0]) in _WIDE_FRACTIONS:
        double = fold(name, {}, operands, [F64])
        return double and _widened(double[0].bits, result_types[0])
    # PyTorch narrows each epsilon, and nothing else in a model may need NumPy, which is slow to import.
    if name in ("arith.truncf", "arith.extf") and (number := converted(operands[0], result_types[0])):
        return [number]
    return _evaluated(name, attrs, operands, result_types)


def _saturates(number: Number, of: Int | Float) -> bool:
    """Whether the number is beyond a type that has only its largest value to give, in any rounding mode."""
    from egraph_ir.ir.elements import from_bits

    return str(of) in _LARGEST and abs(float(from_bits(number.bits, number.type))) > _LARGEST[str(of)]


def _widened(double: int, of: Int | Float) -> list[Number] | None:
    """The bits of an f64 as an f80 or f128, if it is zero or normal."""
    sign, exponent, fraction = double < 0, double >> 52 & 0x7FF, double & (1 << 52) - 1
    if exponent == 0x7FF or (fraction and not exponent):
        return None
    bits, length = sign << of.width - 1, _WIDE_FRACTIONS[str(of)]
    if exponent:
        leading_one = (str(of) == "f80") << length
        bits |= exponent + 16383 - 1023 << of.width - 16 | leading_one | fraction << length - 52
    return [Number(Int(of.width).wrap(bits), of)]


def _evaluated(
    name: str, attrs: dict[str, Any], operands: Sequence[Number], result_types: Sequence[Int | Float]
) -> list[Number] | None:
    import numpy as np

    from egraph_ir.ir.elements import Elements, Undefined, Unsupported, from_bits, rounded, to_bits
    from egraph_ir.ir.scalar import evaluate

    with np.errstate(all="ignore"):
        try:
            inputs = [Elements(from_bits([operand.bits], operand.type)) for operand in operands]
            types = [operand.type for operand in operands]
            results = evaluate(name, attrs, inputs, types, result_types, any_choice=True)
        except (Undefined, Unsupported):
            return None
        if results[0].poison is not None:
            return None
        values = [result.values for result in results]
        of = result_types[0]
        passes_nan_on = name == "arith.bitcast" or any(x.values != x.values for x in inputs)
        if isinstance(of, Float) and values[0] != values[0] and not passes_nan_on:
            values = [rounded(np.array([np.nan]), of)]  # processors differ in the sign of a new NaN
        return [Number(int(to_bits(value, of)[0]), of) for value, of in zip(values, result_types)]

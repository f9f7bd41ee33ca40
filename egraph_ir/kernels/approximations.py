"""Elementary functions on f32 vectors, for fast-math. `benchmarks/fit_polynomials.py` fits the coefficients.

Each keeps NaN, the infinities and the ends of its range. docs/kernels.md has their largest errors.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence

from egraph_ir.ir.attributes import Number
from egraph_ir.ir.nodes import Value
from egraph_ir.ir.types import I1, I32, I64
from egraph_ir.kernels.code import Code, shaped, width_of

TANH_LIMIT, ERF_LIMIT = 8.5, 3.85  # beyond these the functions round to 1, or nearly

# From the lowest power up. exp(r) = 1 + r + r^2 P(r) for |r| <= ln(2) / 2
_EXPM1 = (0.499999996, 0.166665772, 0.0416668536, 0.00836316214, 0.00139012937)
# log(1 + f) = f + f^2 P(f) for sqrt(1/2) <= 1 + f < sqrt(2)
_LOG1P = (
    -0.499999959,
    0.333336661,
    -0.250013962,
    0.19972554,
    -0.165812432,
    0.148202923,
    -0.142127148,
    0.0890194228,
)
# x P(x^2) / Q(x^2)
_TANH = (
    (0.999999988, 0.134132413, 0.00353402011, 2.12509299e-05, 1.42690634e-08),
    (1.0, 0.467465641, 0.026022726, 0.000334885362, 8.14505732e-07),
)
_ERF = (
    (1.12837915, 0.187898348, 0.0524797725, 0.00367395287, 0.000285674403, 2.10826377e-06),
    (1.0, 0.49985345, 0.113129211, 0.0147849382, 0.00114550466, 3.87317295e-05),
)

_LN2 = math.log(2)
_LN2_HIGH = 0.693359375  # of so few bits that its product with an exponent is exact
_FRACTION_BITS, _BIAS = 23, 127
# In a sum with this, the last bit is worth 1, and the low bits are those of a float's exponent, less one.
_ROUNDER = 1.5 * 2**_FRACTION_BITS + _BIAS - 1
_SQRT_HALF = 0x3F3504F3
_PREDICATES = {"==": 1, ">": 2, ">=": 3, "<": 4, "unordered": 14}

Operand = Value | float


def _apply(code: Code, name: str, first: Value, *rest: Operand) -> Value:
    return code.pure(
        name, [first, *(x if isinstance(x, Value) else code.number(x, first.type) for x in rest)]
    )


def _test(code: Code, left: Value, predicate: str, right: Operand) -> Value:
    other = right if isinstance(right, Value) else code.number(right, left.type)
    number = Number(_PREDICATES[predicate], I64)
    return code.pure("arith.cmpf", [left, other], shaped(I1, width_of(left)), predicate=number)


def _select(code: Code, condition: Value, first: Operand, second: Value) -> Value:
    return code.pure(
        "arith.select",
        [condition, first if isinstance(first, Value) else code.number(first, second.type), second],
    )


def is_nan(code: Code, x: Value) -> Value:
    return _test(code, x, "unordered", x)


def _horner(code: Code, x: Value, coefficients: Sequence[float]) -> Value:
    total = code.number(coefficients[-1], x.type)
    for coefficient in coefficients[-2::-1]:
        total = _apply(code, "math.fma", total, x, coefficient)
    return total


def _exponential(code: Code, x: Value, *, is_binary: bool = False) -> Value:
    """2^(n - 1) times 2 exp(r). The least n makes that zero, so no slow subnormal number ever arises."""
    unit = 1 if is_binary else _LN2
    for predicate, end in (("<", -126 * unit), (">", 128.25 * unit)):
        x = _select(code, _test(code, x, predicate, end), end, x)
    shifted = _apply(code, "math.fma", x, 1 / unit, _ROUNDER)
    n = _apply(code, "arith.subf", shifted, _ROUNDER)
    if is_binary:
        r = _apply(code, "arith.mulf", _apply(code, "arith.subf", x, n), _LN2)
    else:
        r = _apply(code, "math.fma", n, _LN2_HIGH - _LN2, _apply(code, "math.fma", n, -_LN2_HIGH, x))
    bits = code.pure("arith.bitcast", [shifted], shaped(I32, width_of(x)))
    scale = code.pure("arith.bitcast", [_apply(code, "arith.shli", bits, _FRACTION_BITS)], x.type)
    return _apply(code, "arith.mulf", _horner(code, r, [2 * c for c in (1, 1, *_EXPM1)]), scale)


def _expm1(code: Code, x: Value) -> Value:
    near = _apply(code, "arith.mulf", _horner(code, x, (1, *_EXPM1)), x)
    far = _apply(code, "arith.subf", _exponential(code, x), 1)
    return _select(code, _test(code, _apply(code, "math.absf", x), "<", _LN2 / 2), near, far)


def _logarithm(code: Code, x: Value, *, base: float = math.e) -> Value:
    """x = 2^e (1 + f)"""
    ints, is_tiny = shaped(I32, width_of(x)), _test(code, x, "<", 2.0 ** (1 - _BIAS))
    normal = _select(code, is_tiny, _apply(code, "arith.mulf", x, 2.0**_FRACTION_BITS), x)
    bits = _apply(code, "arith.subi", code.pure("arith.bitcast", [normal], ints), _SQRT_HALF)
    e = code.pure("arith.sitofp", [_apply(code, "arith.shrsi", bits, _FRACTION_BITS)], x.type)
    e = _select(code, is_tiny, _apply(code, "arith.subf", e, _FRACTION_BITS), e)
    fraction = _apply(
        code, "arith.addi", _apply(code, "arith.andi", bits, (1 << _FRACTION_BITS) - 1), _SQRT_HALF
    )
    f = _apply(code, "arith.subf", code.pure("arith.bitcast", [fraction], x.type), 1)
    rest = _apply(code, "arith.mulf", _horner(code, f, [c / math.log(base) for c in (1, *_LOG1P)]), f)
    result = _apply(code, "math.fma", e, math.log(2, base), rest)
    result = _select(code, _test(code, x, "<", math.inf), result, x)
    result = _select(code, _test(code, x, "==", 0), -math.inf, result)
    return _select(code, _test(code, x, "<", 0), math.nan, result)


def _log1p(code: Code, x: Value) -> Value:
    """log(u) / (u - 1) hardly changes when u = 1 + x is rounded."""
    u = _apply(code, "arith.addf", x, 1)
    mended = _apply(code, "arith.divf", x, _apply(code, "arith.subf", u, 1))
    result = _apply(code, "arith.mulf", _logarithm(code, u), mended)
    is_own = _apply(code, "arith.ori", _test(code, u, "==", 1), _test(code, u, "==", math.inf))
    return _select(code, is_own, x, result)


def _saturating(code: Code, x: Value, *, sides: Sequence[Sequence[float]], limit: float) -> Value:
    """An odd function that goes from -1 to 1, and never leaves that range."""
    size = _apply(code, "math.absf", x)
    size = _select(code, _test(code, size, ">", 2 * limit), 2 * limit, size)
    top, bottom = (_horner(code, _apply(code, "arith.mulf", size, size), side) for side in sides)
    ratio = _apply(code, "arith.divf", _apply(code, "arith.mulf", size, top), bottom)
    is_one = _apply(code, "arith.ori", _test(code, size, ">=", limit), _test(code, ratio, ">", 1))
    return _apply(code, "math.copysign", _select(code, is_one, 1, ratio), x)


def power(code: Code, x: Value, exponent: int) -> Value:
    if exponent < 0:
        return code.pure("arith.divf", [code.number(1, x.type), power(code, x, -exponent)])
    if exponent == 1:
        return x
    half = power(code, x, exponent // 2)
    square = code.pure("arith.mulf", [half, half])
    return code.pure("arith.mulf", [square, x]) if exponent % 2 else square


APPROXIMATIONS: dict[str, Callable[[Code, Value], Value]] = {
    "math.exp": _exponential,
    "math.exp2": functools.partial(_exponential, is_binary=True),
    "math.expm1": _expm1,
    "math.log": _logarithm,
    "math.log2": functools.partial(_logarithm, base=2),
    "math.log10": functools.partial(_logarithm, base=10),
    "math.log1p": _log1p,
    "math.tanh": functools.partial(_saturating, sides=_TANH, limit=TANH_LIMIT),
    "math.erf": functools.partial(_saturating, sides=_ERF, limit=ERF_LIMIT),
}

"""The math dialect."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from egraph_ir.ir.dialects.scalars import Function, elementwise, maximum, minimum, numpy, plain, unsigned

if TYPE_CHECKING:
    from egraph_ir.ir.elements import Evaluation


def _each(function: Function) -> Function:
    return lambda e, *operands: e.each(function, *operands)


def _libm(name: str) -> Function:
    """The C library's result, which compiled code gets too. NumPy's last digit depends on the processor."""
    function = getattr(math, name)

    def at(special: float, *operands: float) -> float:
        try:
            return float(function(*operands))
        except (ValueError, OverflowError):  # where C gives a NaN or an infinity, as NumPy does
            return special

    return lambda e, *operands: e.each(at, numpy(name)(e, *operands), *operands).astype(float)


def _integer_power(e: Evaluation, a: Any, b: Any) -> Any:
    def power(base: int, exponent: int) -> int:
        return pow(base, abs(exponent), 1 << e.width) if exponent >= 0 or abs(base) == 1 else 0

    e.undefined_if((a == 0) & (b < 0) & ~e.is_poison(0) & ~e.is_poison(1), "zero to a negative power")
    return e.each(power, a, b)


def _float_power(e: Evaluation, a: Any, n: Any) -> Any:
    """By repeated squaring, in f32 at least, as compiled code does it. No float holds every exponent."""
    square, rest = a.astype("f8" if e.width > 32 else "f4"), abs(n)
    product = e.np.ones(e.np.broadcast(a, n).shape, square.dtype)
    while rest.any():
        product = e.np.where(rest & 1 == 1, product * square, product)
        square, rest = square * square, rest >> 1
    return e.np.where(n < 0, 1 / product, product)


def _trailing_zeros(e: Evaluation, a: Any) -> Any:
    return e.each(lambda bits: (bits & -bits).bit_length() - 1 if bits else e.width, a)


def _clamp(e: Evaluation, value: Any, low: Any, high: Any) -> Any:
    e.poison_if(low > high)
    return maximum(e, minimum(e, value, high), low)


def _round_away(e: Evaluation, a: Any) -> Any:
    whole = e.np.trunc(a)
    return e.np.copysign(abs(whole) + (abs(a - whole) >= 0.5), a)


def _copy_sign(e: Evaluation, a: Any, b: Any) -> Any:
    e.unspecified_if(b != b)
    return e.np.copysign(a, b)


def _on_floats(name: str, semantics: Function, arity: int = 1, result: str = "float") -> None:
    elementwise(f"math.{name}", f"{'float ' * arity}-> {result}", semantics, "fastmath")


elementwise("math.absi", "int -> int", plain(abs))
elementwise("math.ctlz", "int -> int", unsigned(lambda e, a: e.width - e.each(int.bit_length, a)))
elementwise("math.cttz", "int -> int", unsigned(_trailing_zeros))
elementwise("math.ctpop", "int -> int", unsigned(_each(int.bit_count)))
elementwise("math.ipowi", "int int -> int", _integer_power, traps=True)
elementwise("math.fpowi", "float fixed -> float", _float_power, "fastmath")
_on_floats("absf", plain(abs))
_on_floats("round", _round_away)
_on_floats("roundeven", numpy("rint"))
_on_floats("copysign", _copy_sign, 2)
_on_floats("clampf", _clamp, 3)
_on_floats("fma", lambda e, a, b, c: e.fused(a, b, c), 3)
_on_floats("rsqrt", lambda e, a: 1 / e.np.sqrt(a))
_on_floats("powf", _libm("pow"), 2)
_on_floats("atan2", _libm("atan2"), 2)
_on_floats("erf", _each(math.erf))
_on_floats("erfc", _each(math.erfc))
_on_floats("isnormal", lambda e, a: e.np.isfinite(a) & (abs(a) >= e.smallest_normal), result="i1")
# The ops that NumPy or the C library has under the same name.
for _name in ("ceil", "floor", "trunc", "sqrt", "isnan", "isinf", "isfinite"):
    _on_floats(_name, numpy(_name), result="i1" if _name.startswith("is") else "float")
_CIRCULAR = [arc + name + h for arc in ("", "a") for name in ("sin", "cos", "tan") for h in ("", "h")]
for _name in ("cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", *_CIRCULAR):
    _on_floats(_name, _libm(_name))

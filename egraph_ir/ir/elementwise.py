"""The op table's rows for scalar ops, which apply elementwise to tensors and vectors.

A row's semantics takes an `Evaluation` and one array for each operand. Integers come as signed numbers that
cannot overflow, and floats as float64. The exact result that it returns is wrapped or rounded afterwards.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Sequence
from operator import add, and_, eq, floordiv, ge, gt, le, lt, mod, mul, ne, neg, or_, sub, truediv, xor
from typing import TYPE_CHECKING, Any

from egraph_ir.ir.info import OPS, OpInfo, Sizing, define
from egraph_ir.ir.nodes import Op

if TYPE_CHECKING:
    from egraph_ir.ir.elements import Evaluation

Function = Callable[..., Any]

INT_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_RELATIONS = {"eq": eq, "ne": ne, "lt": lt, "le": le, "gt": gt, "ge": ge}
_ORDERINGS = (eq, gt, ge, lt, le, ne)  # cmpf's predicates 1 to 6, and 8 to 13 when unordered


def _plain(function: Function) -> Function:
    return lambda e, *operands: function(*operands)


def _numpy(name: str) -> Function:
    return lambda e, *operands: getattr(e.np, name)(*operands)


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

    return lambda e, *operands: e.each(at, _numpy(name)(e, *operands), *operands).astype(float)


def _unsigned(semantics: Function) -> Function:
    return lambda e, *operands: semantics(e, *map(e.unsigned, operands))


def _same(value: Any) -> Any:
    return value


def _wrapping(function: Function) -> Function:
    """An op whose result is poison if it overflows in a way that its flags rule out."""

    def semantics(e: Evaluation, *operands: Any) -> Any:
        exact = function(*operands)
        if e.flag("nsw"):
            e.poison_if(e.outside(exact, signed=True))
        if e.flag("nuw"):
            e.poison_if(e.outside(function(*map(e.unsigned, operands)), signed=False))
        return exact

    return semantics


def _shift_amount(e: Evaluation, amount: Any) -> Any:
    too_far = (amount < 0) | (amount >= e.width)
    e.poison_if(too_far)
    return e.np.where(too_far, 0, amount)


def _shift_left(e: Evaluation, a: Any, b: Any) -> Any:
    amount = _shift_amount(e, b)
    return _wrapping(lambda value: value << amount)(e, a)


def _shift_right(e: Evaluation, a: Any, b: Any) -> Any:
    amount = _shift_amount(e, b)
    if "isExact" in e.attrs:
        e.poison_if(a >> amount << amount != a)
    return a >> amount


def _dividing(function: Function) -> Function:
    def semantics(e: Evaluation, a: Any, b: Any) -> Any:
        e.undefined_if(e.is_poison(1) | (b == 0), "division by zero")
        overflows = (b == -1) & (a == -(1 << e.width - 1))
        e.undefined_if(overflows & ~e.is_poison(0), "signed division overflows")
        if "isExact" in e.attrs:
            e.poison_if(a % b != 0)
        return function(a, b)

    return semantics


def _truncated(a: Any, b: Any) -> Any:
    return a // b + ((a % b != 0) & ((a < 0) != (b < 0)))


def _ceiling(a: Any, b: Any) -> Any:
    return -(-a // b)


def _halves(e: Evaluation, a: Any, b: Any) -> tuple[Any, Any]:
    return a * b, a * b >> e.width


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


def _compare_ints(e: Evaluation, a: Any, b: Any) -> Any:
    if "pred" in e.attrs:
        predicate = e.attrs["pred"].text.split()[-1].rstrip(">")
    else:
        predicate = INT_PREDICATES[e.attrs["predicate"].bits]
    if predicate[0] == "u":
        a, b = e.unsigned(a), e.unsigned(b)
    return _RELATIONS[predicate[-2:]](a, b)


def _compare_floats(e: Evaluation, a: Any, b: Any) -> Any:
    predicate, unordered = e.attrs["predicate"].bits, (a != a) | (b != b)
    if predicate in (0, 15):
        return unordered & False | bool(predicate)
    if predicate in (7, 14):
        return unordered ^ (predicate == 7)
    return e.np.where(unordered, predicate > 7, _ORDERINGS[predicate % 7 - 1](a, b))


def _maximum(e: Evaluation, a: Any, b: Any) -> Any:
    return e.np.where((a == 0) & (b == 0), a + b, e.np.maximum(a, b))


def _minimum(e: Evaluation, a: Any, b: Any) -> Any:
    return -_maximum(e, -a, -b)


def _ignoring_nan(semantics: Function) -> Function:
    return lambda e, a, b: semantics(e, e.np.where(a != a, b, a), e.np.where(b != b, a, b))


def _clamp(e: Evaluation, value: Any, low: Any, high: Any) -> Any:
    e.poison_if(low > high)
    return _maximum(e, _minimum(e, value, high), low)


def _round_away(e: Evaluation, a: Any) -> Any:
    whole = e.np.trunc(a)
    return e.np.copysign(abs(whole) + (abs(a - whole) >= 0.5), a)


def _copy_sign(e: Evaluation, a: Any, b: Any) -> Any:
    e.unspecified_if(b != b)
    return e.np.copysign(a, b)


def _to_int(*, signed: bool) -> Function:
    def semantics(e: Evaluation, a: Any) -> Any:
        finite = e.np.isfinite(a)
        whole = e.each(int, e.np.where(finite, a, 0.0))
        e.poison_if(~finite | e.outside(whole, signed=signed))
        return whole

    return semantics


class Elementwise(OpInfo):
    def arguments(self, op: Op) -> Sequence[Any]:
        return op.operands

    def may_trap(self, s: Sizing, *operands: Any) -> bool:
        return self.traps and (s.mixed(operands[-1]) or 0) <= 0


def _int(name: str, semantics: Function, attributes: str = "", **traits: Any) -> OpInfo:
    return Elementwise(name, attributes=attributes, elementwise=True, semantics=semantics, **traits)


def _float(name: str, semantics: Function, attributes: str = "", **traits: Any) -> OpInfo:
    return _int(name, semantics, f"fastmath {attributes}".strip(), **traits)


_ROWS = [
    _int("arith.addi", _wrapping(add), "overflowFlags", commutative=True),
    _int("arith.muli", _wrapping(mul), "overflowFlags", commutative=True),
    _int("arith.subi", _wrapping(sub), "overflowFlags"),
    _int("arith.shli", _shift_left, "overflowFlags"),
    _int("arith.shrsi", _shift_right, "isExact"),
    _int("arith.shrui", _unsigned(_shift_right), "isExact"),
    _int("arith.andi", _plain(and_), commutative=True),
    _int("arith.ori", _plain(or_), commutative=True),
    _int("arith.xori", _plain(xor), commutative=True),
    _int("arith.minsi", _numpy("minimum"), commutative=True),
    _int("arith.maxsi", _numpy("maximum"), commutative=True),
    _int("arith.minui", _unsigned(_numpy("minimum")), commutative=True),
    _int("arith.maxui", _unsigned(_numpy("maximum")), commutative=True),
    _int("arith.addui_extended", _unsigned(lambda e, a, b: (a + b, a + b >> e.width)), commutative=True),
    _int("arith.mulsi_extended", _halves, commutative=True),
    _int("arith.mului_extended", _unsigned(_halves), commutative=True),
    _int("arith.divsi", _dividing(_truncated), "isExact", traps=True),
    _int("arith.divui", _unsigned(_dividing(floordiv)), "isExact", traps=True),
    _int("arith.remsi", _dividing(lambda a, b: a - b * _truncated(a, b)), traps=True),
    _int("arith.remui", _unsigned(_dividing(mod)), traps=True),
    _int("arith.ceildivsi", _dividing(_ceiling), traps=True),
    _int("arith.ceildivui", _unsigned(_dividing(_ceiling)), traps=True),
    _int("arith.floordivsi", _dividing(floordiv), traps=True),
    _int("arith.cmpi", _compare_ints, "predicate"),
    _int("arith.select", lambda e, *_: e.selected()),
    _int("arith.trunci", _wrapping(_same), "overflowFlags"),
    _int("arith.extsi", _plain(_same)),
    _int("arith.extui", _unsigned(_plain(_same))),
    _int("arith.index_cast", _plain(_same)),
    _int("arith.index_castui", _unsigned(_plain(_same))),
    _int("arith.sitofp", lambda e, a: e.from_integers(a)),
    _int("arith.uitofp", _unsigned(lambda e, a: e.from_integers(a))),
    _int("arith.fptosi", _to_int(signed=True)),
    _int("arith.fptoui", _to_int(signed=False)),
    _int("arith.bitcast", lambda e, _: e.reinterpreted()),
    _int("math.absi", _plain(abs)),
    _int("math.ctlz", _unsigned(lambda e, a: e.width - e.each(int.bit_length, a))),
    _int("math.cttz", _unsigned(_trailing_zeros)),
    _int("math.ctpop", _unsigned(_each(int.bit_count))),
    _int("math.ipowi", _integer_power, traps=True),
    _float("arith.addf", _plain(add), commutative=True),
    _float("arith.mulf", _plain(mul), commutative=True),
    _float("arith.subf", _plain(sub)),
    _float("arith.divf", _plain(truediv)),
    _float("arith.remf", _numpy("fmod")),
    _float("arith.negf", _plain(neg)),
    _float("arith.maximumf", _maximum, commutative=True),
    _float("arith.minimumf", _minimum, commutative=True),
    _float("arith.maxnumf", _ignoring_nan(_maximum), commutative=True),
    _float("arith.minnumf", _ignoring_nan(_minimum), commutative=True),
    _float("arith.cmpf", _compare_floats, "predicate"),
    _float("arith.extf", _plain(_same)),
    _float("arith.truncf", _plain(_same), "roundingmode"),
    _float("math.absf", _plain(abs)),
    _float("math.round", _round_away),
    _float("math.roundeven", _numpy("rint")),
    _float("math.copysign", _copy_sign),
    _float("math.clampf", _clamp),
    _float("math.fma", lambda e, a, b, c: e.fused(a, b, c)),
    _float("math.rsqrt", lambda e, a: 1 / e.np.sqrt(a)),
    _float("math.powf", _libm("pow")),
    _float("math.fpowi", _float_power),
    _float("math.erf", _each(math.erf)),
    _float("math.erfc", _each(math.erfc)),
    _float("math.isnormal", lambda e, a: e.np.isfinite(a) & (abs(a) >= e.smallest_normal)),
]

# The ops of `math` that NumPy and the C library have under the same name.
_EXACT = "ceil floor trunc sqrt isnan isinf isfinite"
_INEXACT = """cbrt exp exp2 expm1 log log2 log10 log1p
    sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh"""

# Each op of `index` computes what an op of `arith` does.
INDEX_OPS = {
    **{name: f"{name}i" for name in ("add", "sub", "mul", "and", "or", "xor", "shl", "cmp", "floordivs")},
    **{
        name + sign: f"{name}{sign}i"
        for name in ("min", "max", "shr", "div", "rem", "ceildiv")
        for sign in "su"
    },
    "casts": "index_cast",
    "castu": "index_castui",
}


def _index_row(name: str, twin: str) -> OpInfo:
    row = next(row for row in _ROWS if row.name == f"arith.{twin}")
    return dataclasses.replace(row, name=f"index.{name}", attributes="pred" if name == "cmp" else "")


ELEMENTWISE = [
    *_ROWS,
    *(_float(f"math.{name}", _numpy(name)) for name in _EXACT.split()),
    *(_float(f"math.{name}", _libm(name)) for name in _INEXACT.split()),
    *(_index_row(name, twin) for name, twin in INDEX_OPS.items()),
]
OPS.update({row.name: row for row in ELEMENTWISE})
define("arith.constant", attributes="value")
define("index.constant", attributes="value")
define("index.bool.constant", attributes="value")
define("ub.poison", attributes="value")

"""The arith and index dialects, and `ub.poison`."""

from __future__ import annotations

from operator import add, and_, eq, floordiv, ge, gt, le, lt, mod, mul, ne, neg, or_, sub, truediv, xor
from typing import TYPE_CHECKING, Any

from egraph_ir.ir.dialects.scalars import (
    ELEMENTWISE,
    Function,
    elementwise,
    maximum,
    minimum,
    numpy,
    plain,
    unsigned,
)
from egraph_ir.ir.info import define

if TYPE_CHECKING:
    from egraph_ir.ir.elements import Evaluation


INT_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_RELATIONS = {"eq": eq, "ne": ne, "lt": lt, "le": le, "gt": gt, "ge": ge}
_ORDERINGS = (eq, gt, ge, lt, le, ne)  # cmpf's predicates 1 to 6, and 8 to 13 when unordered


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


def _carrying(e: Evaluation, a: Any, b: Any) -> tuple[Any, Any]:
    return a + b, a + b >> e.width


def _halves(e: Evaluation, a: Any, b: Any) -> tuple[Any, Any]:
    return a * b, a * b >> e.width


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


def _ignoring_nan(semantics: Function) -> Function:
    return lambda e, a, b: semantics(e, e.np.where(a != a, b, a), e.np.where(b != b, a, b))


def _to_int(*, signed: bool) -> Function:
    def semantics(e: Evaluation, a: Any) -> Any:
        finite = e.np.isfinite(a)
        whole = e.each(int, e.np.where(finite, a, 0.0))
        e.poison_if(~finite | e.outside(whole, signed=signed))
        return whole

    return semantics


_WIDENS, _NARROWS = (lambda a, b: a.width < b.width), (lambda a, b: a.width > b.width)
_RESIZE, _REROUND = "fixed -> fixed2", "float -> float2"
_KEEPS_WIDTH, _ONE_IS_INDEX = (lambda a, b: a.width == b.width), (lambda a, b: a.is_index != b.is_index)


def _on_ints(name: str, semantics: Function, attributes: str = "", **traits: Any) -> None:
    elementwise(f"arith.{name}", "int int -> int", semantics, attributes, **traits)


def _on_floats(name: str, semantics: Function, **traits: Any) -> None:
    elementwise(f"arith.{name}", "float float -> float", semantics, "fastmath", **traits)


define("arith.constant ub.poison", attributes="value")
_on_ints("addi", _wrapping(add), "overflowFlags", commutative=True)
_on_ints("muli", _wrapping(mul), "overflowFlags", commutative=True)
_on_ints("subi", _wrapping(sub), "overflowFlags")
_on_ints("shli", _shift_left, "overflowFlags")
_on_ints("shrsi", _shift_right, "isExact")
_on_ints("shrui", unsigned(_shift_right), "isExact")
_on_ints("andi", plain(and_), commutative=True)
_on_ints("ori", plain(or_), commutative=True)
_on_ints("xori", plain(xor), commutative=True)
_on_ints("minsi", numpy("minimum"), commutative=True)
_on_ints("maxsi", numpy("maximum"), commutative=True)
_on_ints("minui", unsigned(numpy("minimum")), commutative=True)
_on_ints("maxui", unsigned(numpy("maximum")), commutative=True)
elementwise("arith.addui_extended", "int int -> int i1", unsigned(_carrying), commutative=True)
elementwise("arith.mulsi_extended", "int int -> int int", _halves, commutative=True)
elementwise("arith.mului_extended", "int int -> int int", unsigned(_halves), commutative=True)
_on_ints("divsi", _dividing(_truncated), "isExact", traps=True)
_on_ints("divui", unsigned(_dividing(floordiv)), "isExact", traps=True)
_on_ints("remsi", _dividing(lambda a, b: a - b * _truncated(a, b)), traps=True)
_on_ints("remui", unsigned(_dividing(mod)), traps=True)
_on_ints("ceildivsi", _dividing(_ceiling), traps=True)
_on_ints("ceildivui", unsigned(_dividing(_ceiling)), traps=True)
_on_ints("floordivsi", _dividing(floordiv), traps=True)
elementwise("arith.cmpi", "int int -> i1", _compare_ints, "predicate")
elementwise("arith.select", "i1 any any -> any", lambda e, *_: e.selected())
elementwise("arith.trunci", _RESIZE, _wrapping(_same), "overflowFlags", converts=_NARROWS)
elementwise("arith.extsi", _RESIZE, plain(_same), converts=_WIDENS)
elementwise("arith.extui", _RESIZE, unsigned(plain(_same)), converts=_WIDENS)
elementwise("arith.index_cast", "int -> int2", plain(_same), converts=_ONE_IS_INDEX)
elementwise("arith.index_castui", "int -> int2", unsigned(plain(_same)), converts=_ONE_IS_INDEX)
elementwise("arith.sitofp", "fixed -> float", lambda e, a: e.from_integers(a))
elementwise("arith.uitofp", "fixed -> float", unsigned(lambda e, a: e.from_integers(a)))
elementwise("arith.fptosi", "float -> fixed", _to_int(signed=True))
elementwise("arith.fptoui", "float -> fixed", _to_int(signed=False))
elementwise("arith.bitcast", "bits -> bits2", lambda e, _: e.reinterpreted(), converts=_KEEPS_WIDTH)
_on_floats("addf", plain(add), commutative=True)
_on_floats("mulf", plain(mul), commutative=True)
_on_floats("subf", plain(sub))
_on_floats("divf", plain(truediv))
_on_floats("remf", numpy("fmod"))
_on_floats("maximumf", maximum, commutative=True)
_on_floats("minimumf", minimum, commutative=True)
_on_floats("maxnumf", _ignoring_nan(maximum), commutative=True)
_on_floats("minnumf", _ignoring_nan(minimum), commutative=True)
elementwise("arith.negf", "float -> float", plain(neg), "fastmath")
elementwise("arith.cmpf", "float float -> i1", _compare_floats, "fastmath predicate")
elementwise("arith.extf", _REROUND, plain(_same), "fastmath", converts=_WIDENS)
elementwise("arith.truncf", _REROUND, plain(_same), "fastmath roundingmode", converts=_NARROWS)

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
define("index.constant index.bool.constant", attributes="value")
for _name, _twin in ((name, ELEMENTWISE[f"arith.{twin}"]) for name, twin in INDEX_OPS.items()):
    _signature = _twin.signature if _twin.converts else _twin.signature.replace("int", "index")
    _traits = {"traps": _twin.traps, "commutative": _twin.commutative, "converts": _twin.converts}
    elementwise(f"index.{_name}", _signature, _twin.semantics, "pred" * (_name == "cmp"), **_traits)

"""The elementwise ops and affine expressions, on terms."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from egraph_ir.check.smt.signatures import EXACT, NSW, NUW
from egraph_ir.check.validator import terms
from egraph_ir.check.validator.terms import FALSE, TRUE, Term, constant, ite, make, some
from egraph_ir.check.verify import loose_flags
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.dialects.arith import INDEX_OPS, INT_PREDICATES
from egraph_ir.ir.elements import Elements, Undefined, Unsupported, dtype_of, from_bits, to_bits
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import I1, Float, Int, Type, element_of
from egraph_ir.terms.spelling import PREDICATES

_ARITHMETIC: dict[str, Callable[[Term, Term], Term]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.minsi": terms.least,
    "arith.maxsi": terms.greatest,
}
_RELATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "eq": Term.equals,
    "ne": lambda a, b: ~a.equals(b),
    **{name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")},
}
_RESIZES = ("arith.extsi", "arith.extui", "arith.trunci", "arith.index_cast", "arith.index_castui")
_SHIFTS = ("arith.shli", "arith.shrsi", "arith.shrui")
_GREATER = 2  # cmpf's `ogt`


class Scalar(NamedTuple):
    value: Term  # it means nothing where the scalar is poison
    poison: Term = FALSE


def check_element(of: Type) -> None:
    if not isinstance(element := element_of(of), Int | Float):
        raise Unsupported(f"values of type {element}")
    dtype_of(element)


def poison(of: Any) -> Scalar:
    return Scalar(constant(0, of), TRUE)


def either(condition: Term, a: Scalar, b: Scalar) -> Scalar:
    value = b.value if a.poison is TRUE else a.value if b.poison is TRUE else ite(condition, a.value, b.value)
    return Scalar(value, ite(condition, a.poison, b.poison))


def literal(value: np.ndarray, of: Any) -> Term:
    values = np.atleast_1d(value)
    if isinstance(of, Float) and values[0] != values[0]:
        values = np.full(1, np.nan, dtype_of(of))
    return constant(int(to_bits(values, of)[0]), of)


def _flag_text(op: Op) -> str:
    return "".join(op.attrs[key].text for key in ("overflowFlags", "fastmath") if key in op.attrs)


def resized(value: Term, of: Int, *, signed: bool = True) -> Term:
    width = value.type.width
    if of.width == width:
        return value
    if value.kind == "op" and value.args[0] == "arith.extsi" and (signed or of.width < width):
        return resized(value.args[1], of)
    if of.width > width and not signed and value.low < 0:
        if value.number is not None:
            return constant(value.number % (1 << width), of)
        return make("op", of, "arith.extui", value).bounded(0, (1 << width) - 1)
    if value.number is not None:
        return constant(value.number, of)
    result = make("op", of, "arith.extsi" if of.width > width else "arith.trunci", value)
    fits = of.wrap(value.low) == value.low and of.wrap(value.high) == value.high
    return result.bounded(value.low, value.high) if fits else result


def overflows(name: str, a: Term, b: Term) -> Term:
    """Whether a signed sum, difference or product leaves its type."""
    function: Any = _ARITHMETIC[name]
    ends = [function(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    if (fits := all(a.type.wrap(end) == end for end in ends)) or a.kind == b.kind == "constant":
        return terms.truth(not fits)
    return make("poison", I1, name, NSW, a.type, *(terms.by_age((a, b)) if OPS[name].commutative else (a, b)))


class Elementwise:
    """One op, ready to be applied at many points. With `exact`, it rounds as if it had no flags."""

    def __init__(self, op: Op, *, exact: bool) -> None:
        dialect, _, name = op.name.replace("tensor.", "arith.").partition(".")
        self.name = f"arith.{INDEX_OPS[name]}" if dialect == "index" else f"{dialect}.{name}"
        self.row, self.attrs = OPS[self.name], op.attrs
        self.types: list[Any] = [element_of(result.type) for result in op.results]
        for value in (*op.operands, *op.results):
            check_element(value.type)
        if "roundingmode" in op.attrs and op.attrs["roundingmode"].bits:
            raise Unsupported("rounding modes other than to_nearest_even")
        text = _flag_text(op)
        self.flags = NSW * ("nsw" in text) | NUW * ("nuw" in text) | EXACT * ("isExact" in op.attrs)
        self.excluded = [f"math.is{x}" for x in ("nan", "inf") if f"n{x}" in text or "<fast>" in text]
        self.loose = "" if exact else loose_flags(op)
        self.predicate = op.attrs["predicate"].bits if "predicate" in op.attrs else None
        if "pred" in op.attrs:
            self.predicate = INT_PREDICATES.index(op.attrs["pred"].text.split()[-1].rstrip(">"))

    def __call__(self, operands: Sequence[Scalar]) -> list[Scalar]:
        if self.name == "arith.select":
            chosen = either(operands[0].value, *operands[1:])
            return [Scalar(chosen.value, operands[0].poison | chosen.poison)]
        values = [operand.value for operand in operands]
        values = terms.by_age(values) if self.row.commutative else values
        results = [self._value(position, values) for position in range(len(self.types))]
        is_poison = some([*(operand.poison for operand in operands), self._poison(values)])
        for test in self.excluded:
            is_poison |= some(_op(test, I1, x) for x in (*values, *results) if isinstance(x.type, Float))
        return [Scalar(result, is_poison) for result in results]

    def undefined(self, a: Scalar, b: Scalar) -> Term:
        """Of an op that traps."""
        x, y = a.value, b.value
        if self.name == "math.ipowi":
            return x.equals(0) & (y < 0) & ~a.poison & ~b.poison
        if b.poison is FALSE and y.low > 0:
            return FALSE
        if x.kind == y.kind == "constant":
            overflow = self.name.endswith("si") and (x.low, y.low) == (-(1 << x.type.width - 1), -1)
            return b.poison | y.equals(0) | terms.truth(overflow) & ~a.poison
        return make("undefined", I1, self.name, x, y, a.poison, b.poison)

    def _value(self, position: int, values: list[Term]) -> Term:
        name, of, a, b = self.name, self.types[position], values[0], values[-1]
        if name in _ARITHMETIC:
            return _ARITHMETIC[name](a, b)
        if name in _RESIZES:
            return resized(a, of, signed=not name.endswith("ui"))
        if name == "arith.bitcast" and a.type == of:
            return a
        if name == "arith.cmpi":
            predicate = INT_PREDICATES[self.predicate or 0]
            if predicate[0] != "u" or min(a.low, b.low) >= 0:
                return _RELATIONS[predicate[-2:]](a, b)
        if of == I1 and name in ("arith.andi", "arith.ori", "arith.xori"):
            return a & b if name == "arith.andi" else a | b if name == "arith.ori" else ite(a, ~b, b)
        if re.fullmatch(r"arith\.(div|rem|floordiv)[su]i", name) and a.low >= 0 < (b.number or 0):
            return a % b if "rem" in name else a // b
        if self.loose:  # no other op is known to give the same
            return make("op", of, f"loose {name} {self.predicate} {self.loose}", *values)
        return _op(name, of, *values, predicate=self.predicate, types=self.types, position=position)

    def _poison(self, values: list[Term]) -> Term:
        """Where the op makes poison of operands that are not."""
        name, of, a, b = self.name, self.types[0], values[0], values[-1]
        reads_bits = name == "arith.bitcast" and isinstance(a.type, Float) and a.type != of
        if reads_bits or name == "math.copysign":
            return _op("math.isnan", I1, b)
        if name == "math.clampf":
            return _op("arith.cmpf", I1, *values[1:], predicate=_GREATER)
        if self.flags == NSW and name in _ARITHMETIC:
            return overflows(name, a, b)
        may_shift_far = name in _SHIFTS and not 0 <= b.low <= b.high < of.width
        if self.flags or may_shift_far or name.startswith("arith.fpto"):
            return make("poison", I1, name, self.flags, of, *values)
        return FALSE


def _op(
    name: str,
    of: Any,
    *values: Term,
    predicate: int | None = None,
    types: Sequence[Any] = (),
    position: int = 0,
) -> Term:
    """The value of an op, under the name that the rules give it. The interpreter folds constants."""
    if all(value.kind == "constant" for value in values):
        attrs = {} if predicate is None else {"predicate": Number(predicate, terms.ZERO.type)}
        operands = [Elements(from_bits(value.number, value.type)) for value in values]
        try:
            with np.errstate(all="ignore"):
                results = evaluate(name, attrs, operands, [value.type for value in values], types or [of])
        except Undefined:
            return constant(0, of)
        return literal(results[position].values, of)
    if predicate is not None:
        name += f" {PREDICATES[name][predicate]}"
    return make("op", of, f"{name}#{position}" if len(types) > 1 else name, *values)

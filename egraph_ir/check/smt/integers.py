"""The integer ops in Z3, with the fixed values of `meaning`, in two theories.

Bit vectors express every op. Whole numbers express no bitwise op, but settle products, quotients and ranges
at widths that bit vectors never finish.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import z3

from egraph_ir.check.smt.signatures import EXACT, NSW, NUW, allowed_flags
from egraph_ir.ir.dialects.arith import INDEX_OPS
from egraph_ir.ir.types import INDEX

Formula = Any  # a Z3 expression; a condition may also be a plain bool


class Unprovable(Exception):
    """The rule says something that has no formula here."""


class Symbolic(NamedTuple):
    type: Any
    value: Formula
    poison: Formula = False
    undefined: Formula = False


def _joined(connective: Callable, conditions: Sequence[Formula]) -> Formula:
    """`z3.And` and `z3.Or` check and coerce each operand, which takes longer than most proofs."""
    first, count = conditions[0], len(conditions)
    operands = (z3.Ast * count)(*(condition.ast for condition in conditions))
    return z3.BoolRef(connective(first.ctx_ref(), count, operands), first.ctx) if count > 1 else first


def any_of(*conditions: Formula) -> Formula:
    if any(condition is True for condition in conditions):
        return True
    open_ones = [condition for condition in conditions if condition is not False]
    return _joined(z3.Z3_mk_or, open_ones) if open_ones else False


def all_of(*conditions: Formula) -> Formula:
    if any(condition is False for condition in conditions):
        return False
    open_ones = [condition for condition in conditions if condition is not True]
    return _joined(z3.Z3_mk_and, open_ones) if open_ones else True


def negated(condition: Formula) -> Formula:
    return not condition if isinstance(condition, bool) else z3.Not(condition)


class Bits:
    """A value is a bit vector of its width. `signed` and `unsigned` widen it, to keep results exact."""

    def variable(self, name: str, width: int) -> tuple[Formula, Formula]:
        return z3.BitVec(name, width), True

    def constant(self, number: int, width: int) -> Formula:
        return z3.BitVecVal(number, width)

    def signed(self, value: Formula, width: int, room: int) -> Formula:
        return z3.SignExt(room - width, value) if room > width else value

    def unsigned(self, value: Formula, width: int, room: int) -> Formula:
        return z3.ZeroExt(room - width, value) if room > width else value

    def wrapped(self, exact: Formula, of: Any) -> Formula:
        return z3.Extract(of.width - 1, 0, exact) if exact.size() > of.width else exact

    def truncated(self, a: Formula, b: Formula) -> tuple[Formula, Formula]:
        return a / b, z3.SRem(a, b)

    def bits(self, value: Formula) -> Formula:
        return value


class Whole:
    """A value is its signed number. `index` wraps only if `wraps` is set."""

    def __init__(self, *, wraps: bool) -> None:
        self.wraps = wraps

    def variable(self, name: str, width: int) -> tuple[Formula, Formula]:
        value = z3.Int(name)
        return value, within(value, width)

    def constant(self, number: int, width: int) -> Formula:
        return z3.IntVal(number)

    def signed(self, value: Formula, width: int, room: int) -> Formula:
        return value

    def unsigned(self, value: Formula, width: int, room: int) -> Formula:
        return z3.If(value < 0, value + (1 << width), value)

    def wrapped(self, exact: Formula, of: Any) -> Formula:
        half = 1 << of.width - 1
        if of == INDEX and not self.wraps:
            return exact
        return z3.If(within(exact, of.width), exact, (exact + half) % (2 * half) - half)

    def truncated(self, a: Formula, b: Formula) -> tuple[Formula, Formula]:
        return z3.If(a >= 0, a / b, -(-a / b)), z3.If(a >= 0, a % b, -(-a % b))

    def bits(self, value: Formula) -> Formula:
        raise Unprovable


Theory = Bits | Whole


def boolean(theory: Theory, condition: Formula) -> Formula:
    return z3.If(condition, theory.constant(-1, 1), theory.constant(0, 1))


def within(number: Formula, width: int) -> Formula:
    return all_of(number >= -(1 << width - 1), number <= (1 << width - 1) - 1)


def least(a: Formula, b: Formula) -> Formula:
    return z3.If(a < b, a, b)


def greatest(a: Formula, b: Formula) -> Formula:
    return z3.If(a > b, a, b)


def floor_quotient(a: Formula, b: Formula) -> Formula:
    """Of whole numbers. Z3's own division rounds down only for a positive divisor."""
    return z3.If(b > 0, a / b, z3.If(b == 0, 0, -a / -b))


_AFFINE: dict[str, Callable[[Formula, Formula], Formula]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "min": least,
    "max": greatest,
    "floordiv": floor_quotient,
    "ceildiv": lambda a, b: -floor_quotient(-a, b),
    "mod": lambda a, b: z3.If(b > 0, a % b, z3.If(b == 0, a, -(-a % -b))),
}
_WRAPPING = {"addi": operator.add, "subi": operator.sub, "muli": operator.mul}
_BITWISE = {"andi": operator.and_, "ori": operator.or_, "xori": operator.xor}
_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_DIVISIONS = ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")
_CASTS = ("extsi", "extui", "trunci", "index_cast", "index_castui", "bitcast")


def apply(theory: Theory, spelled: str, flags: Formula, of: Any, operands: Sequence[Symbolic]) -> Symbolic:
    """An elementwise op on well-typed operands."""
    op = _Op(theory, spelled, flags, of, operands)
    value = op.value()
    return Symbolic(of, value, op.poison, op.undefined)


class _Op:
    def __init__(
        self, theory: Theory, spelled: str, flags: Formula, of: Any, operands: Sequence[Symbolic]
    ) -> None:
        self.theory, self.flags, self.type, self.operands = theory, flags, of, operands
        self.allowed = allowed_flags(spelled)
        self.dialect, _, name = spelled.partition(".")
        name, _, self.detail = name.replace("#", " ").partition(" ")
        self.name = INDEX_OPS[name] if self.dialect == "index" else name
        self.values, self.width = [x.value for x in operands], operands[-1].type.width
        self.poison = any_of(*(x.poison for x in operands))
        self.undefined = any_of(*(x.undefined for x in operands))

    def exact(self, room: int, *, signed: bool) -> list[Formula]:
        widen = self.theory.signed if signed else self.theory.unsigned
        return [widen(value, self.width, room) for value in self.values]

    def poison_with(self, flag: int, condition: Callable[[], Formula]) -> None:
        if flag & self.allowed and (is_set := self.flags & flag != 0) is not False:
            self.poison = any_of(self.poison, all_of(is_set, condition()))

    def value(self) -> Formula:
        name, a, b = self.name, self.values[0], self.values[-1]
        if self.dialect == "affine":
            if isinstance(self.theory, Bits):
                raise Unprovable
            self.undefined = any_of(self.undefined, name in ("floordiv", "ceildiv", "mod") and b <= 0)
            return _AFFINE[name](a, b)
        for names, method in ((_WRAPPING, self.wrapping), (_DIVISIONS, self.division), (_CASTS, self.cast)):
            if name in names:
                return method()
        if name in _BITWISE:
            return _BITWISE[name](self.theory.bits(a), b)
        if name in ("shli", "shrsi", "shrui"):
            return self.shift(self.theory.bits(a), b)
        if name in ("minsi", "minui", "maxsi", "maxui"):
            return z3.If(self.compared(name[3] + ("lt" if "min" in name else "gt")), a, b)
        if name == "cmpi":
            return boolean(self.theory, self.compared(self.detail))
        if name == "select":
            return self.select(*self.operands)
        if name == "absi":
            return self.theory.wrapped(greatest(a, -a), self.type)
        if name in ("ctpop", "ctlz", "cttz"):
            return self.counted(self.theory.bits(a))
        if name.endswith("_extended"):
            return self.extended()
        raise Unprovable

    def counted(self, a: Formula) -> Formula:
        bits = [z3.Extract(n, n, a) for n in range(self.width)]
        if self.name == "ctpop":
            return sum(z3.ZeroExt(self.width - 1, bit) for bit in bits)
        count = z3.BitVecVal(self.width, self.width)
        for zeros, bit in reversed(list(enumerate(bits if self.name == "cttz" else bits[::-1]))):
            count = z3.If(bit == 1, z3.BitVecVal(zeros, self.width), count)
        return count

    def compared(self, predicate: str) -> Formula:
        is_signed = predicate[0] != "u"
        return _RELATIONS[predicate[-2:]](*self.exact(self.width + (not is_signed), signed=is_signed))

    def select(self, condition: Symbolic, a: Symbolic, b: Symbolic) -> Formula:
        is_set = condition.value != 0
        self.poison = any_of(condition.poison, all_of(is_set, a.poison), all_of(negated(is_set), b.poison))
        return z3.If(is_set, a.value, b.value)

    def wrapping(self) -> Formula:
        function, width = _WRAPPING[self.name], self.width
        room = 2 * width + 1 if self.name == "muli" else width + 2
        self.overflow_flags(lambda signed: function(*self.exact(room, signed=signed)))
        return self.theory.wrapped(function(*self.values), self.type)

    def overflow_flags(self, exact: Callable[[bool], Formula]) -> None:
        width = self.type.width
        self.poison_with(NSW, lambda: negated(within(exact(True), width)))
        self.poison_with(NUW, lambda: any_of(exact(False) < 0, exact(False) >= 1 << width))

    def cast(self) -> Formula:
        room = max(self.width, self.type.width)
        self.overflow_flags(lambda signed: self.exact(room + 1, signed=signed)[0])
        return self.theory.wrapped(self.exact(room, signed=not self.name.endswith("ui"))[0], self.type)

    def division(self) -> Formula:
        is_signed, (dividend, divisor) = self.name.endswith("si"), self.operands
        a, b = self.exact(self.width + (not is_signed), signed=is_signed)
        quotient, rest = self.theory.truncated(a, b)
        overflows = is_signed and all_of(a == -(1 << self.width - 1), b == -1, negated(dividend.poison))
        self.undefined = any_of(self.undefined, divisor.poison, b == 0, overflows)
        self.poison_with(EXACT, lambda: rest != 0)
        if self.name.startswith("rem"):
            return self.theory.wrapped(z3.If(b == 0, a, rest), self.type)
        if self.name.startswith("floor"):
            quotient = z3.If(all_of(rest != 0, (a < 0) != (b < 0)), quotient - 1, quotient)
        if self.name.startswith("ceil"):
            quotient = z3.If(all_of(rest != 0, (a < 0) == (b < 0)), quotient + 1, quotient)
        return self.theory.wrapped(z3.If(b == 0, 0, quotient), self.type)

    def shift(self, a: Formula, b: Formula) -> Formula:
        self.poison = any_of(self.poison, z3.UGE(b, self.width))
        value = {"shli": operator.lshift, "shrsi": operator.rshift, "shrui": z3.LShR}[self.name](a, b)
        self.poison_with(NSW, lambda: value >> b != a)
        self.poison_with(NUW, lambda: z3.LShR(value, b) != a)
        self.poison_with(EXACT, lambda: value << b != a)
        return value

    def extended(self) -> Formula:
        a, b = self.theory.bits(self.values[0]), self.values[1]
        if self.name == "addui_extended":
            return a + b if self.detail == "0" else boolean(self.theory, z3.ULT(a + b, a))
        product = operator.mul(*self.exact(2 * self.width, signed=self.name == "mulsi_extended"))
        return a * b if self.detail == "0" else z3.Extract(2 * self.width - 1, self.width, product)

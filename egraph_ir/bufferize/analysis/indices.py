"""Sizes and offsets as linear sums, so that they can be compared and bounded."""

from __future__ import annotations

import functools
import math
from collections.abc import Container, Hashable, Iterable, Sequence
from dataclasses import dataclass

from egraph_ir.ir.affine import OPERATORS, Apply, Expr, Var
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed, constant_of
from egraph_ir.ir.table import info
from egraph_ir.ir.types import Int

MOST_TERMS = 8
_WRAPS = 1 << 63  # nothing is known of a sum with a larger number, which could also outgrow a float
_AFFINE = ("affine.apply", "affine.min", "affine.max")
_CASTS = ("arith.index_cast", "index.casts")
_DIVISIONS = ("floordiv", "ceildiv", "arith.divsi", "index.divs")
_OPERATORS = {
    **dict.fromkeys(("arith.addi", "index.add"), "+"),
    **dict.fromkeys(("arith.subi", "index.sub"), "-"),
    **dict.fromkeys(("arith.muli", "index.mul"), "*"),
    **dict.fromkeys(("arith.minsi", "index.mins", "affine.min"), "min"),
    **dict.fromkeys(("arith.maxsi", "index.maxs", "affine.max"), "max"),
}


@dataclass(eq=False, slots=True)
class Atom:
    """A quantity that is no sum of others, with its least and greatest value."""

    number: int
    low: float
    high: float
    inputs: Sequence[Value | Linear]  # what it is a function of


@dataclass(frozen=True, slots=True)
class Linear:
    constant: int
    terms: tuple[tuple[Atom, int], ...] = ()

    def __add__(self, other: Linear) -> Linear:
        if not other.terms or not self.terms:
            return Linear(self.constant + other.constant, self.terms or other.terms)
        factors = dict(self.terms)
        for atom, factor in other.terms:
            factors[atom] = factors.get(atom, 0) + factor
        terms = sorted((term for term in factors.items() if term[1]), key=lambda term: term[0].number)
        return Linear(self.constant + other.constant, tuple(terms))

    def __sub__(self, other: Linear) -> Linear:
        return self + other * -1

    def __mul__(self, by: int) -> Linear:
        return Linear(self.constant * by, tuple((atom, factor * by) for atom, factor in self.terms if by))

    def divided(self, by: int) -> Linear | None:
        """The quotient, if the sum is a multiple of `by` term by term."""
        if self.constant % by or any(factor % by for _, factor in self.terms):
            return None
        return Linear(self.constant // by, tuple((atom, factor // by) for atom, factor in self.terms))

    @property
    def low(self) -> float:
        return self.constant + sum(by * (atom.low if by > 0 else atom.high) for atom, by in self.terms)

    @property
    def high(self) -> float:
        return self.constant + sum(by * (atom.high if by > 0 else atom.low) for atom, by in self.terms)


_Key = Value | Linear | tuple[str, tuple[Linear, ...] | frozenset[Linear]]  # what an atom stands for
_constant = functools.lru_cache(1024)(Linear)
ZERO, ONE = _constant(0), _constant(1)


class Indices:
    """The linear form of each integer value. Values with equal forms are equal."""

    def __init__(self) -> None:
        self._forms: dict[Value, Linear] = {}
        self._atoms: dict[Hashable, Linear] = {}

    def form(self, value: Mixed) -> Linear:
        if isinstance(value, int):
            return _constant(value)
        waiting = [value]
        while value not in self._forms:
            op = _arithmetic(waiting[-1])
            if missing := [one for one in op.operands if one not in self._forms] if op else []:
                waiting += missing
            elif (top := waiting.pop()) not in self._forms:
                form = self._computed(op) if op else self._leaf(top)
                is_short = len(form.terms) <= MOST_TERMS
                self._forms[top] = form if is_short else self._atom(form, form.low, form.high)
        return self._forms[value]

    def forms(self, values: Iterable[Mixed]) -> tuple[Linear, ...]:
        return tuple(map(self.form, values))

    def split(self, form: Linear, varying: Container[Value]) -> tuple[Linear, Linear]:
        """The part of a sum that depends on none of the `varying` values, and the rest."""
        fixed = Linear(form.constant, tuple(term for term in form.terms if not _depends(term[0], varying)))
        return fixed, form - fixed

    def equate(self, value: Value, form: Linear) -> None:
        self._forms[value] = form

    def bound(self, value: Value, low: float, high: float) -> None:
        self._forms[value] = self._atom(value, low, high)

    def _atom(self, key: _Key, low: float = -math.inf, high: float = math.inf) -> Linear:
        if key not in self._atoms:
            inputs = tuple(key[1]) if isinstance(key, tuple) else (key,)
            if any(_WRAPS < abs(end) < math.inf for end in (low, high)):
                low, high = -math.inf, math.inf
            self._atoms[key] = Linear(0, ((Atom(len(self._atoms), low, high, inputs), 1),))
        return self._atoms[key]

    def _within_64_bits(self, form: Linear) -> Linear:
        fits = abs(form.constant) <= _WRAPS and all(abs(factor) <= _WRAPS for _, factor in form.terms)
        return form if fits else self._atom(form)

    def _leaf(self, value: Value) -> Linear:
        if isinstance(value.type, Int) and (constant := constant_of(value)) is not None:
            return Linear(constant)
        is_size = value.op is not None and value.op.name in ("tensor.dim", "memref.dim")
        return self._atom(value, 0 if is_size else -math.inf)

    def _computed(self, op: Op) -> Linear:
        forms = [self._forms[operand] for operand in op.operands]
        if op.name in _AFFINE:
            forms = [self._evaluated(result, forms) for result in op.attrs["map"].results]
        if op.name == "affine.apply" or op.name in _CASTS:
            return forms[0]
        return self._applied(_OPERATORS.get(op.name, op.name), *forms)

    def _evaluated(self, expr: Expr, forms: list[Linear]) -> Linear:
        if isinstance(expr, Apply):
            sides = (self._evaluated(side, forms) for side in (expr.left, expr.right))
            return self._applied(expr.operator, *sides)
        return forms[expr.position] if isinstance(expr, Var) else Linear(expr)

    def _applied(self, operator: str, *forms: Linear) -> Linear:
        key, left, right = (operator, forms), forms[0], forms[-1]
        if operator in ("+", "-"):
            return self._within_64_bits(left + right if operator == "+" else left - right)
        if operator == "*" and not (left.terms and right.terms):
            return self._within_64_bits(left * right.constant if left.terms else right * left.constant)
        if operator == "*":
            return self._atom((operator, frozenset(forms)), 0 if min(left.low, right.low) >= 0 else -math.inf)
        if operator in ("min", "max"):
            pick = min if operator == "min" else max
            return self._atom(key, pick(form.low for form in forms), pick(form.high for form in forms))
        divisor = 0 if right.terms else right.constant
        if operator in _DIVISIONS and divisor > 0 and (exact := left.divided(divisor)):
            return exact
        if operator not in OPERATORS or divisor <= 0:
            return self._atom(key)
        if operator == "mod":
            return self._atom(key, 0, right.constant - 1)
        ends = (left.low, left.high)
        return self._atom(key, *(x if math.isinf(x) else OPERATORS[operator](x, divisor) for x in ends))


def _depends(atom: Atom, values: Container[Value]) -> bool:
    waiting, seen = [atom], set()
    while waiting:
        if (atom := waiting.pop()) not in seen:
            seen.add(atom)
            if any(isinstance(one, Value) and one in values for one in atom.inputs):
                return True
            waiting += (inner for one in atom.inputs if isinstance(one, Linear) for inner, _ in one.terms)
    return False


def _arithmetic(value: Value) -> Op | None:
    """The op that computes `value` from other 64-bit integers, if there is one."""
    op = value.op
    if op is None or op.foreign is not None or len(op.results) != 1:
        return None
    is_wide = all(isinstance(one.type, Int) and one.type.width == 64 for one in (value, *op.operands))
    return op if is_wide and (op.name in _AFFINE or info(op).elementwise) else None

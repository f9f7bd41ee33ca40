"""Terms in a normal form, each built once, so that what two programs have in common is one object.

A term is a total function of the variables: poison and undefined behaviour are conditions beside it. An
integer is its signed value, and a condition is an `i1`. Sums and products are polynomials modulo the width.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import weakref
from collections.abc import Hashable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any

from egraph_ir.ir.types import I1, I64, Int

MOST_PRODUCTS = 256  # a product with more monomials stays unexpanded
Monomial = tuple["Term", ...]
Polynomial = dict[Monomial, int]

_shared: weakref.WeakValueDictionary[Hashable, Term] = weakref.WeakValueDictionary()
_known = ContextVar("terms", default=_shared)
_serials = itertools.count()


class Term:
    """`low` and `high` bound an integer for all values of the variables. Only `is` compares terms."""

    __slots__ = ("__weakref__", "args", "high", "kind", "low", "serial", "type")

    def __init__(self, kind: str, of: Any, args: tuple[Any, ...]) -> None:
        self.kind, self.type, self.args, self.serial = kind, of, args, next(_serials)
        self.low, self.high = -(1 << of.width - 1), (1 << of.width - 1) - 1

    @property
    def number(self) -> int | None:
        """The bits of a constant."""
        return self.args[0] if self.kind == "constant" else None

    def bounded(self, low: int, high: int) -> Term:
        """The term, now known to lie between these."""
        self.low, self.high = max(self.low, low), min(self.high, high)
        return constant(self.low, self.type) if self.low == self.high else self

    def lifted(self, other: Term | int) -> Term:
        return other if isinstance(other, Term) else constant(other, self.type)

    def __add__(self, other: Term | int) -> Term:
        return _combined(self, self.lifted(other), 1)

    def __sub__(self, other: Term | int) -> Term:
        return _combined(self, self.lifted(other), -1)

    def __mul__(self, other: Term | int) -> Term:
        other = self.lifted(other)
        left, right = _polynomial(self), _polynomial(other)
        if len(left) * len(right) > MOST_PRODUCTS or _degree(left) + _degree(right) > 8:
            left = left if self.kind == "constant" else {(self,): 1}
            right = right if other.kind == "constant" else {(other,): 1}
        product: Polynomial = {}
        for (a, m), (b, n) in itertools.product(left.items(), right.items()):
            factors = tuple(by_age(a + b))
            product[factors] = product.get(factors, 0) + m * n
        return _sum(product, self.type)

    def __floordiv__(self, other: Term | int) -> Term:
        """It means nothing unless the divisor is positive."""
        other = self.lifted(other)
        if (divisor := other.number or 0) <= 0:
            return make("floordiv", self.type, self, other)
        parts = _polynomial(self)
        whole = {factors: n // divisor for factors, n in parts.items() if n % divisor == 0 or not factors}
        rest = {factors: n - divisor * whole.get(factors, 0) for factors, n in parts.items()}
        if divisor > 1 and not (_fits(parts, self.type) and _fits(rest, self.type)):
            whole, rest = {}, parts
        inner = _sum(rest, self.type)
        low, high = inner.low // divisor, inner.high // divisor
        return _sum(whole, self.type) + make("floordiv", self.type, inner, other).bounded(low, high)

    def __mod__(self, other: Term | int) -> Term:
        other = self.lifted(other)
        rest = self - self // other * other
        return rest.bounded(0, other.high - 1) if other.low > 0 else rest

    def __lt__(self, other: Term | int) -> Term:
        a, b = self, self.lifted(other)
        if a.high < b.low or a.low >= b.high or a is b:
            return truth(a.high < b.low)
        if a.type.wrap(a.low - b.high) == a.low - b.high and a.type.wrap(a.high - b.low) == a.high - b.low:
            a, b = a - b, a.lifted(0)
            if a.high < 0 or a.low >= 0:
                return truth(a.high < 0)
        return make("less", I1, a, b)

    def __gt__(self, other: Term | int) -> Term:
        return self.lifted(other) < self

    def __le__(self, other: Term | int) -> Term:
        return ~(self > other)

    def __ge__(self, other: Term | int) -> Term:
        return ~(self < other)

    def equals(self, other: Term | int) -> Term:
        """Of floats, whether they are the same: NaN is NaN, and the zeros differ."""
        other = self.lifted(other)
        if self is other or self.kind == other.kind == "constant":
            return truth(self is other)
        if isinstance(self.type, Int) and (
            self.high < other.low or other.high < self.low or (self - other).number is not None
        ):
            return truth((self - other).number == 0)
        return make("equal", I1, *by_age((self, other)))

    def __invert__(self) -> Term:
        if self.kind == "constant":
            return truth(self is FALSE)
        return self.args[0] if self.kind == "not" else make("not", I1, self)

    def __and__(self, other: Term) -> Term:
        if self is TRUE or other is FALSE or self is other:
            return other
        if other is TRUE or self is FALSE:
            return self
        return FALSE if self is ~other else make("and", I1, *by_age((self, other)))

    def __or__(self, other: Term) -> Term:
        return self if other is FALSE else ~(~self & ~other)

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value")


def make(kind: str, of: Any, *args: Any) -> Term:
    is_int = type(of) is Int
    key = (kind, of.width if is_int else of.name, args)
    known = _known.get()
    if (term := known.get(key)) is None:
        term = known[key] = Term(kind, I64 if is_int and of.is_index else of, args)
    return term


def by_age(terms: Iterable[Term]) -> list[Term]:
    return sorted(terms, key=lambda term: term.serial)


def constant(bits: int, of: Any = I64) -> Term:
    """All NaNs of a type must be given as the same bits."""
    bits = of.wrap(bits) if type(of) is Int else bits
    term = make("constant", of, bits)
    term.low = term.high = bits
    return term


TRUE, FALSE, ZERO, ONE = constant(-1, I1), constant(0, I1), constant(0), constant(1)


@contextlib.contextmanager
def afresh() -> Iterator[None]:
    """Keep the terms of one proof apart, so that their order by age does not hang on earlier proofs."""
    token = _known.set(weakref.WeakValueDictionary(_shared))
    try:
        yield
    finally:
        _known.reset(token)


def truth(holds: bool) -> Term:
    return TRUE if holds else FALSE


def unknown(symbol: Hashable, of: Any, *index: Term) -> Term:
    """A variable, or an uninterpreted function at an index."""
    return make("unknown", of, symbol, *index)


def ranged(name: Hashable, low: int, high: int) -> Term:
    """An index variable. Its range is part of its name, since simplification relies on it."""
    return unknown((name, low, high), I64).bounded(low, max(low, high))


def ite(condition: Term, a: Term, b: Term) -> Term:
    if condition.kind == "not":
        condition, a, b = condition.args[0], b, a
    a = a.args[1] if a.kind == "ite" and a.args[0] is condition else a
    b = b.args[2] if b.kind == "ite" and b.args[0] is condition else b
    if condition.kind == "constant" or a is b:
        return b if condition is FALSE else a
    if a.type == I1:
        return condition & a | ~condition & b
    chosen = make("ite", a.type, condition, a, b)
    return chosen.bounded(min(a.low, b.low), max(a.high, b.high))


def least(a: Term, b: Term) -> Term:
    a, b = by_age((a, b))
    return ite(a < b, a, b).bounded(min(a.low, b.low), min(a.high, b.high))


def greatest(a: Term, b: Term) -> Term:
    a, b = by_age((a, b))
    return ite(a < b, b, a).bounded(max(a.low, b.low), max(a.high, b.high))


def every(conditions: Iterable[Term]) -> Term:
    return functools.reduce(Term.__and__, conditions, TRUE)


def some(conditions: Iterable[Term]) -> Term:
    return functools.reduce(Term.__or__, conditions, FALSE)


def product(factors: Iterable[Term]) -> Term:
    return functools.reduce(Term.__mul__, factors, ONE)


def may_wrap(term: Term) -> bool:
    """Whether a polynomial may leave its type when it is worked out in whole numbers."""
    return not _fits(_polynomial(term), term.type)


def _polynomial(term: Term) -> Polynomial:
    if term.kind == "constant":
        return {(): term.args[0]}
    return dict(term.args) if term.kind == "sum" else {(term,): 1}


def _degree(parts: Polynomial) -> int:
    return max(map(len, parts))


def _combined(a: Term, b: Term, sign: int) -> Term:
    if b.kind == "constant" and (a.kind == "constant" or not b.low):
        return constant(a.low + sign * b.low, a.type) if b.low else a
    parts = _polynomial(a)
    for factors, n in _polynomial(b).items():
        parts[factors] = parts.get(factors, 0) + sign * n
    return _sum(parts, a.type)


def _range(parts: Polynomial) -> tuple[int, int]:
    low = high = 0
    for factors, n in parts.items():
        ends = [n * math.prod(corner) for corner in itertools.product(*[(x.low, x.high) for x in factors])]
        low, high = low + min(ends), high + max(ends)
    return low, high


def _fits(parts: Polynomial, of: Int) -> bool:
    return all(of.wrap(end) == end for end in _range(parts))


def _sum(parts: Polynomial, of: Int) -> Term:
    parts = {factors: wrapped for factors, n in parts.items() if (wrapped := of.wrap(n))}
    if not any(parts):
        return constant(parts.get((), 0), of)
    items = sorted(parts.items(), key=lambda item: [factor.serial for factor in item[0]])
    if len(items) == 1 == len(items[0][0]) and items[0][1] == of.wrap(1):
        return items[0][0][0]
    term = make("sum", of, *items)
    if of.width < 64 or len(items) > 32:  # only indices repay the work
        return term
    low, high = _range(parts)
    return term.bounded(low, high) if of.wrap(low) == low and of.wrap(high) == high else term

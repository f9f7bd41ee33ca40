"""Terms as Z3 formulas. An op that a theory cannot express is an uninterpreted function, which is sound."""

from __future__ import annotations

import contextlib
import functools
import operator
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import z3

from egraph_ir.check.smt import TURN, floats
from egraph_ir.check.smt.integers import (
    Bits,
    Formula,
    Symbolic,
    Theory,
    Unprovable,
    Whole,
    all_of,
    apply,
    boolean,
)
from egraph_ir.check.smt.searching import Answer, Search, Valuation
from egraph_ir.check.validator.arrays import LARGEST_SIZE
from egraph_ir.check.validator.terms import Term, by_age, may_wrap
from egraph_ir.ir.elements import from_bits, rounded
from egraph_ir.ir.nodes import reachable
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import I1, I64, Float, Int

_SMALL_SIZES = (4, 130, 4100)  # a model with smaller tensors is easier to run and to read


def encodings() -> list[Encoding]:
    search = Search()
    return [
        Encoding("whole numbers", Whole(wraps=True), search),
        Encoding("bit vectors", Bits(), search),
        Encoding("IEEE floats", Bits(), search, exact_floats=True),
    ]


def _operands(term: Term) -> list[Term]:
    if term.kind == "sum":
        return [factor for factors, _ in term.args for factor in factors]
    return [arg for arg in term.args[term.kind == "unknown" :] if isinstance(arg, Term)]


def _is_size(term: Term) -> bool:
    """Whether a term is a dynamic size, or an argument that may be one."""
    return term.kind == "unknown" and len(term.args) == 1 and term.type == I64 and term.high >= LARGEST_SIZE


def _below(roots: Sequence[Term]) -> list[Term]:
    """Each term after its operands, which are older."""
    return by_age(reachable(roots, _operands))


class Encoding:
    """Without `exact_floats` a float is a number with no arithmetic. An `i1` is a truth value."""

    def __init__(self, name: str, theory: Theory, search: Search, *, exact_floats: bool = False) -> None:
        self.name, self.theory, self.search, self.exact_floats = name, theory, search, exact_floats
        self.formulas: dict[Term, Formula] = {}
        self.facts: dict[Term, list[Formula]] = {}
        self.functions: dict[Any, Any] = {}

    def decide(
        self, claim: Term, assumptions: Sequence[Term], effort: int, deadline: float
    ) -> Model | bool | None:
        """True if the claim follows, a model if it may not, and None if this theory cannot tell."""
        if not self._suits(_below([claim])):
            return None
        terms = _below([claim, *assumptions])
        with TURN:
            for term in terms:
                if time.monotonic() > deadline:
                    return None
                self.formula(term)
            parts = [z3.Not(self.formulas[claim]), *(self.formulas[term] for term in assumptions)]
            parts += [fact for term in terms for fact in self.facts.get(term, ())]
            if not (found := self._solve(parts, effort, deadline)):
                return True if found is False else None
            sizes = [self.formulas[x] for x in terms if _is_size(x)]

        def smallest() -> Valuation:
            for most in _SMALL_SIZES if sizes else ():
                bounds = [z3.And(size >= -most, size <= most) for size in sizes]
                if small := self._solve(parts + bounds, effort // 4, deadline):
                    return small
            return found

        return Model(self, functools.cache(smallest))

    def _suits(self, terms: Sequence[Term]) -> bool:
        if self.exact_floats:
            return any(isinstance(term.type, Float) for term in terms)
        return isinstance(self.theory, Bits) or any(x.type == I64 or x.kind == "sum" for x in terms)

    def _solve(self, parts: Sequence[Formula], effort: int, deadline: float) -> Answer:
        seconds = min(max(deadline - time.monotonic(), 0.001), 10 + effort / 1e5)
        if isinstance(self.theory, Whole):
            return self.search.model(all_of(*parts), effort // 3, seconds)
        steps = effort * (4 if self.exact_floats else 1)
        return self.search.model(all_of(*parts), steps, seconds, "simplify", "solve-eqs", "smt")

    def formula(self, term: Term) -> Formula:
        if term not in self.formulas:
            self.formulas[term] = self._translated(term)
        return self.formulas[term]

    def number(self, term: Term) -> Formula:
        return boolean(self.theory, self.formula(term)) if term.type == I1 else self.formula(term)

    def is_exact(self, of: Any) -> bool:
        return self.exact_floats and isinstance(of, Float) and of.name in floats.SORTS

    def _translated(self, term: Term) -> Formula:
        kind, of, args = term.kind, term.type, term.args
        if kind == "constant":
            if of == I1:
                return z3.BoolVal(bool(args[0]))
            bits = self.theory.constant(args[0], of.width)
            return z3.simplify(z3.fpBVToFP(bits, floats.sort(of))) if self.is_exact(of) else bits
        if kind in ("not", "and", "ite", "equal"):
            function = {"not": z3.Not, "and": z3.And, "ite": z3.If, "equal": _same}[kind]
            return function(*map(self.formula, args))
        if kind == "less":
            return self.number(args[0]) < self.number(args[1])
        if kind == "sum":
            return self._sum(term)
        if kind == "floordiv" and isinstance(self.theory, Whole) and args[1].low > 0:
            return self.number(args[0]) / self.number(args[1])
        with contextlib.suppress(Unprovable):
            if kind != "unknown":
                return self._interpreted(term)
        return self._uninterpreted(term)

    def _sum(self, term: Term) -> Formula:
        monomials = []
        for factors, n in term.args:
            scale = [] if n == 1 and factors else [self.theory.constant(n, term.type.width)]
            monomials.append(functools.reduce(operator.mul, [*scale, *map(self.number, factors)]))
        total = functools.reduce(operator.add, monomials)
        if isinstance(self.theory, Whole) and may_wrap(term):
            total = self.theory.wrapped(total, term.type)
        return total != 0 if term.type == I1 else total

    def _interpreted(self, term: Term) -> Formula:
        kind, operands = term.kind, _operands(term)
        name = "arith.floordivsi" if kind == "floordiv" else term.args[0]
        flags, of = term.args[1:3] if kind == "poison" else (0, term.type)
        if name.startswith("loose"):
            raise Unprovable
        if in_floats := [x for x in (of, *(x.type for x in operands)) if isinstance(x, Float)]:
            if not all(map(self.is_exact, in_floats)):
                raise Unprovable
            result = floats.apply(name, of, [Symbolic(x.type, self.number(x)) for x in operands])
        elif kind == "undefined":
            pair = [Symbolic(x.type, self.number(x), self.formula(p)) for x, p in zip(operands, operands[2:])]
            result = apply(self.theory, name, 0, operands[0].type, pair)
        else:
            result = apply(self.theory, name, flags, of, [Symbolic(x.type, self.number(x)) for x in operands])
        if kind in ("poison", "undefined"):
            found = getattr(result, kind)
            return z3.BoolVal(found) if isinstance(found, bool) else found
        return result.value != 0 if of == I1 else result.value

    def _sort(self, of: Any) -> Any:
        if of == I1 or self.is_exact(of):
            return z3.BoolSort() if of == I1 else floats.sort(of)
        return self.theory.constant(0, of.width).sort()

    def _uninterpreted(self, term: Term) -> Formula:
        operands = _operands(term)
        head = term.args[: len(term.args) - len(operands)]
        key = (term.kind, head, term.type, *(x.type for x in operands))
        if key not in self.functions:
            sorts = [self._sort(x.type) for x in (*operands, term)]
            self.functions[key] = z3.Function(f"f{len(self.functions)}", *sorts)
        function, formulas = self.functions[key], list(map(self.formula, operands))
        result, facts = function(*formulas), self.facts.setdefault(term, [])
        if isinstance(term.type, Int) and term.type != I1:
            is_narrowed = term.high - term.low + 1 < 1 << term.type.width
            if is_narrowed or isinstance(self.theory, Whole):
                facts += [result >= term.low, result <= term.high]
        if term.kind == "op" and head[0] in OPS and OPS[head[0]].commutative:
            facts.append(_same(result, function(*formulas[::-1])))
        return result


def _same(a: Formula, b: Formula) -> Formula:
    """Not `==`, which on floats may be IEEE's comparison."""
    return z3.BoolRef(z3.Z3_mk_eq(a.ctx_ref(), a.as_ast(), b.as_ast()), a.ctx)


class Model:
    """Values at which a claim fails in one encoding. Only the interpreter can tell if it truly does."""

    def __init__(self, encoding: Encoding, model: Callable[[], Valuation]) -> None:
        self.encoding, self.model = encoding, model

    def values(self, terms: Iterator[Term], of: Any) -> np.ndarray:
        with TURN:
            found = [self.model()(self.encoding.number(term)) for term in terms]
            if self.encoding.is_exact(of):
                return from_bits([floats.bits(x) for x in found], of)
            numbers = [x.as_signed_long() if z3.is_bv(x) else x.as_long() for x in found]
        if isinstance(of, Float):  # the numbers only say which floats are the same
            return rounded(np.array([number % 251 + 1.5 for number in numbers]), of)
        return from_bits([of.wrap(number) for number in numbers], of)

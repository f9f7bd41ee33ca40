"""Proving a rule over integers with Z3, at each width, or finding a counterexample."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import z3

from egraph_ir.check.rules.cases import Case, TooManyCases, Unfolder
from egraph_ir.check.rules.display import spell_op
from egraph_ir.check.rules.formulas import inside
from egraph_ir.check.rules.indexed import RANK
from egraph_ir.check.rules.ranks import is_about_tensors, prove_at_ranks, writes_meaning
from egraph_ir.check.rules.symbolic import Malformed, Match, has_sums
from egraph_ir.check.rules.syntax import Atom, Expr, Library, Var, claims, subterms
from egraph_ir.check.rules.typings import F16, Typing, Typings, is_term
from egraph_ir.check.smt.floats import same
from egraph_ir.check.smt.integers import (
    Bits,
    Formula,
    Symbolic,
    Theory,
    Unprovable,
    Whole,
    all_of,
    any_of,
    negated,
)
from egraph_ir.check.smt.searching import Answer, Search, Valuation
from egraph_ir.check.smt.signatures import ARITIES, INTS, NAMED
from egraph_ir.errors import Error
from egraph_ir.ir.nodes import reachable
from egraph_ir.ir.types import I1, I64, INDEX, Float, Int
from egraph_ir.rules.library import Command, tokens
from egraph_ir.terms.schema import edits

EFFORT = 250_000  # Z3's own count of steps for one query, which unlike time is repeatable
NARROW = 8  # a proof must cover every width up to this; wider ones count as far as Z3 gets
PATIENCE = 120  # seconds; a search in which Z3 does not count its steps ends as an error
CASES_PER_TYPING = 20  # a rule with still more cases is tested, and Z3 sees a sample
FEW_INTS = (Int(4), I1, I64)


@dataclass(frozen=True)
class Proof:
    widths: tuple[str, ...] = ()
    is_complete: bool = False  # whether it covers every case of the rule
    counterexample: str = ""
    rank: int = 0  # of a rule about tensors: the highest at which it is proved

    @property
    def needs_tests(self) -> bool:
        """A proof about tensors or floats leaves out ranks or types that programs have."""
        return not self.is_complete or bool(self.rank) or any("f" in name for name in self.widths)


class _Refuted(Exception):
    pass


class _OutOfTime(Exception):
    """No verdict follows, because it would depend on the machine."""


def claims_values(rule: Command, library: Library) -> bool:
    """Whether a rule can be false by itself. The others ask, keep books or pass on what another concluded."""
    return (library.makes_claim(rule) or writes_meaning(rule, library)) and not library.hands_on(rule)


def prove(rule: Command, library: Library, most_typings: int, effort: int = 0) -> Proof:
    """Prove each case of a rule. One with more than `most_typings` at a few widths gets no other widths."""
    edits_skeleton = not {"decide", *edits()}.isdisjoint(tokens(rule.text))
    if edits_skeleton or not claims_values(rule, library):
        return Proof()
    if is_about_tensors(rule, library):
        if prove_at_ranks(rule, library):
            return Proof(is_complete=True, rank=RANK)
        if rule.family in ("tensor", "linalg") or not library.makes_claim(rule):
            return Proof()
    unfolder, prover = Unfolder(library), _Prover(effort or EFFORT)
    clauses = [joined for clause in library.clauses[rule] for joined in unfolder.concluded(clause)]
    try:
        cases = [case for clause in clauses if claims(clause.actions) for case in unfolder.cases(clause)]
        tried = cases[:: 1 + len(cases) // (CASES_PER_TYPING * most_typings)]
        typed = []
        for case in tried:
            with contextlib.suppress(Unprovable):
                typed.append(Typings(case))
        found = list(map(_few, typed))
        if sum(map(len, found)) <= most_typings:
            found = [list(typings.among(INTS)) for typings in typed]
        done = list(map(prover.prove_case, typed, found))
    except TooManyCases:
        return Proof()
    except _Refuted as refuted:
        return Proof(counterexample=str(refuted))
    except _OutOfTime:
        raise Error(f"Z3 does not finish with {rule.full_name}; try simpler conditions", rule.place) from None
    ints = [of for of in NAMED.values() if isinstance(of, Int) and of in prover.proved]
    widths = [of for of in ints if of.width < prover.too_wide]
    floats = [of for of in NAMED.values() if of in prover.computed - prover.too_hard]
    names = tuple(str(of) for types in (widths, floats) for of in sorted(types, key=lambda of: of.width))
    names *= prover.can_match and len(tried) == len(cases)
    covers_floats = F16 in floats or not prover.too_hard
    return Proof(names, bool(names) and covers_floats and all(done) and len(typed) == len(cases))


def _few(typings: Typings) -> list[Typing]:
    """`index` has i64's formulas, so it is left out unless there is a cast or nothing else fits."""
    has_cast = any(call[0] == "Unary" for call in typings.case.calls())
    found = [] if has_cast else list(typings.among(FEW_INTS))
    return found or list(typings.among((*FEW_INTS, INDEX)))


def _widest(typing: Typing) -> int:
    widths = (of.width for key, of in typing.items() if isinstance(key, Var) and isinstance(of, Int))
    return max(widths, default=0)


class _Prover:
    def __init__(self, effort: int) -> None:
        self.effort, self.search = effort, Search()
        self.proved: set[Any] = set()
        self.computed: set[Any] = set()  # the floats that ops worked on in a proof
        self.too_hard: set[Any] = set()  # and those at which Z3 gave up. A proof must cover f16
        self.too_wide, self.can_match = 1 << 30, False
        self.solved: dict[int, tuple[Formula, Answer]] = {}  # `index` and i64 mostly give one formula

    def solve(self, formula: Formula) -> Answer:
        if formula is False:
            return False
        formula = z3.simplify(self.search.own(z3.BoolVal(True) if formula is True else formula))
        if z3.is_false(formula):
            return False
        if formula.get_id() not in self.solved:
            started, found = time.monotonic(), self.search.model(formula, self.effort, PATIENCE + 1)
            if found is None and time.monotonic() - started >= PATIENCE:
                raise _OutOfTime
            self.solved[formula.get_id()] = formula, found
        return self.solved[formula.get_id()][1]

    def prove_case(self, typings: Typings, found: Sequence[Typing]) -> bool:
        """Go from narrow to wide. Counterexamples at i1 come last among the narrow, since they say least."""
        ordered = sorted(found, key=lambda typing: _widest(typing) if _widest(typing) > 1 else NARROW)
        try:
            for typing in ordered:
                floats = {of for of in typing.values() if isinstance(of, Float)}
                if floats:
                    if not (floats & self.too_hard or self.prove_typing(typings.case, typing)):
                        self.too_hard |= floats - {F16} or floats
                    if F16 in floats and floats & self.too_hard:
                        return False
                elif _widest(typing) < self.too_wide and not self.prove_typing(typings.case, typing):
                    if _widest(typing) <= NARROW or not self.proved:
                        return False
                    self.too_wide = _widest(typing)
            if not found or has_sums(typings.case):
                return True
            return all(_keeps_shape(typings, claim) for claim in claims(typings.case.actions))
        except (Unprovable, z3.Z3Exception):  # the latter where a rule mixes flags with other numbers
            return False

    def prove_typing(self, case: Case, typing: Typing) -> bool:
        failures = 0
        for theory in (theories := _theories(case, typing)):
            try:
                if self.prove_in(Match(case, typing, theory)):
                    return True
            except (Unprovable, z3.Z3Exception):
                if (failures := failures + 1) == len(theories):
                    raise
        return False

    def prove_in(self, match: Match) -> bool:
        try:
            match.assume_query()
        except Malformed:
            return True
        try:
            goals = [goal for action in claims(match.case.actions) for goal in _goals(match, action)]
        except Malformed as malformed:
            goals = [(False, str(malformed))]
        goals, hypotheses = match.needs + goals, all_of(*match.hypotheses)
        model = self.solve(all_of(hypotheses, negated(all_of(*(goal for goal, _ in goals)))))
        if model is False:
            self.can_match = self.can_match or self.solve(hypotheses) not in (False, None)
            if hypotheses is not False:
                self.proved |= {value.type for value in match.known.values() if isinstance(value, Symbolic)}
                self.computed |= match.floats
                self.proved |= {INDEX} if match.has_sums else set()
            return True
        if model is not None and match.is_exact:
            raise _Refuted(_Model(match, model).counterexample(goals))
        if model is not None:
            raise Unprovable
        return False


def _theories(case: Case, typing: Typing) -> list[Theory]:
    """The theories to try, the more promising first."""

    names = [str(call[1] if call[0] in ARITIES else call[0]) for call in case.calls()]
    if has_sums(case) or any(name.startswith("affine.") for name in names):
        return [Whole(wraps=False)]
    if any(isinstance(of, Float) for of in typing.values()):
        return [Bits()]
    if any("mul" in name for name in names) and not {"lo", "hi"} & set(names):
        return [Bits()]
    prefers_whole = _widest(typing) > NARROW or {"*", "/", "%"} & set(names)
    return [Whole(wraps=True), Bits()] if prefers_whole else [Bits(), Whole(wraps=True)]


def _keeps_shape(typings: Typings, claim: Atom) -> bool:
    parts = [part for part in subterms(claim) if is_term(part) and part[0] in ARITIES]
    groups = [(part, *part[4:]) for part in parts] + [claim[1:]] * (claim[0] in ("union", "may-become"))
    return all(len({typings.shape(one) for one in group}) == 1 for group in groups)


def _parts(case: Case, expr: Expr) -> set[Expr]:
    """The term, and everything in it and in the definitions of its variables."""
    return set(reachable([expr], lambda part: [*subterms(part), *case.definitions.get(part, ())]))


def _goals(match: Match, claim: Atom) -> Iterator[tuple[Formula, Any]]:
    """Each condition that the claim needs, with words, terms and values that say how it fails."""
    if claim[0] == "#holds":
        yield match.primitive(claim[1]), f"this does not follow: {_spelled(claim[1])}"
        return
    head, left, right = claim
    if match.has_sums and head not in ("lo", "hi"):
        excused = head == "may-become" and match.value(left).undefined
        words = f"these differ: {_spelled(left)} and {_spelled(right)}"
        yield any_of(excused, _equal_numbers(match, left, right)), words
        return
    if head in ("lo", "hi"):
        words = " is said to be at least " if head == "lo" else " is said to be at most "
        fact = match.fact(*claim)
        yield fact, [left, words, (match.number(right),), ", but is ", (match.value(left).value,)]
        return
    if head == "union" and left in _parts(match.case, right) and right in _parts(match.case, left):
        return
    if head == "union" and not (isinstance(left, Var) or left in match.known):
        left, right = right, left
    old, new = match.value(left), match.value(right)
    if old.type != new.type:
        raise Malformed(f"one side is {old.type} and the other {new.type}")
    both = [left, " is ", (old,), ", but ", right, " is ", (new,)]
    lapses = any_of(old.undefined, old.poison)
    yield all_of(_no_worse(old, new), any_of(lapses, same(old, new))), both
    if head == "union":
        hint = "; a refinement needs may-become"
        yield same(old, new), [*both, f"{hint}, since without poison the left side is ", (old.value,)]
        kept = _parts(match.case, right)
        poisons = {var: x.poison for var, x in match.inputs.items() if isinstance(x, Symbolic)}
        is_constant = new.poison is False and all(poisons.get(part, False) is False for part in kept)
        if right not in _parts(match.case, left) and not is_constant:
            dropped = [poison for var, poison in poisons.items() if var not in kept]
            yield any_of(*dropped, _no_worse(new, old)), [*both, hint]


def _equal_numbers(match: Match, left: Expr, right: Expr) -> Formula:
    if isinstance(right, tuple) and right[0] == "Within":
        return any_of(negated(inside(match.number(right[1]))), _equal_numbers(match, left, right[2]))
    if any(is_term(side) or side in match.typing for side in (left, right)):
        return match.value(left).value == match.value(right).value
    return match.primitive(left) == match.primitive(right)


def _spelled(expr: Expr) -> str:
    if isinstance(expr, tuple):
        return f"({' '.join([expr[0], *map(_spelled, expr[1:])])})"
    return _name(expr) if isinstance(expr, Var) else str(expr)


def _no_worse(old: Symbolic, new: Symbolic) -> Formula:
    return any_of(old.undefined, all_of(negated(new.undefined), any_of(old.poison, negated(new.poison))))


class _Model:
    def __init__(self, match: Match, model: Valuation) -> None:
        self.match, self.model = match, model

    def counterexample(self, goals: list[tuple[Formula, Any]]) -> str:
        words = next(words for goal, words in goals if not self.holds(goal))
        pieces = [words] if isinstance(words, str) else words
        lines = ["".join(piece if isinstance(piece, str) else self.term(piece) for piece in pieces)]
        for var, value in self.match.inputs.items():
            if isinstance(value, Symbolic):
                lines.append(f"{_name(var)} = {self.shown(value)} : {value.type}")
            elif var.name[0] != "_" and var not in self.match.flags:
                lines.append(f"{var.name} = {self.shown(value)}")
        facts = (atom for atom in self.match.case.conditions if atom[0] in ("lo", "hi"))
        lines += [f"{name}({self.term(x)}) = {self.shown(self.match.primitive(n))}" for name, x, n in facts]
        return "\n".join(lines)

    def holds(self, condition: Formula) -> bool:
        return condition if isinstance(condition, bool) else z3.is_true(self.model(condition))

    def shown(self, value: Any) -> str:
        if isinstance(value, Symbolic):
            lapse = "undefined" if self.holds(value.undefined) else "poison" * self.holds(value.poison)
            return lapse or self.shown(value.value)
        if isinstance(value, int):
            return str(value)
        number = self.model(value)
        return str(number.as_signed_long() if z3.is_bv(number) else number.as_long())

    def term(self, expr: Any) -> str:
        """A term of the rule, or a formula wrapped in a tuple."""
        match = self.match
        if isinstance(expr, Var):
            definitions = match.case.definitions.get(expr)
            return self.term(definitions[0]) if definitions else _name(expr)
        if not isinstance(expr[0], str):
            return self.shown(expr[0])
        if expr[0] not in ARITIES:
            return self.shown(match.value(expr))
        name = spell_op(match.primitive(expr[1]), int(self.shown(match.primitive(expr[2]))))
        return f"{name}({', '.join(map(self.term, expr[4:]))})"


def _name(var: Var) -> str:
    return var.name.rpartition(".")[2]

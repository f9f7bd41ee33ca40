"""Splitting a rule into cases that mention no helper, by unfolding what it reads and what it concludes."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from egraph_ir.check.rules import primitives
from egraph_ir.check.rules.syntax import (
    Atom,
    Clause,
    Expr,
    Library,
    Var,
    calls_in,
    replaced,
    substituted,
    subterms,
)

Goal = tuple[Atom, tuple[str, ...]]  # with the tables whose unfolding led to it
PROOF_STEPS, SEED_STEPS = 5_000, 150


@dataclass
class Case:
    """One way for a rule to match, with a row or a deriving rule chosen for each helper table it reads."""

    definitions: dict[Var, list[Expr]]  # what each variable is equal to
    conditions: list[Atom]
    actions: list[Atom]

    def on(self, table: str, subject: Expr) -> list[Atom]:
        return [atom for atom in self.conditions if atom[0] == table and atom[1] == subject]

    def queried(self) -> list[Atom]:
        """Every compound expression in the query."""
        return calls_in(itertools.chain(self.conditions, *self.definitions.values()))

    def calls(self) -> list[Expr]:
        """Every compound expression in the query and the actions."""
        return self.queried() + calls_in(self.actions)

    def defining(self) -> set[Expr]:
        """Every expression in the definition of a variable."""
        return {part for found in self.definitions.values() for one in found for part in subterms(one)}


class TooManyCases(Exception):
    pass


class Unfolder:
    """With an `rng`, for making seeds, the cases come shuffled and more tables are followed."""

    def __init__(self, library: Library, rng: random.Random | None = None) -> None:
        self.library, self.rng = library, rng
        self.depth = 3 if rng else 1
        self.copies, self.steps = itertools.count(), itertools.count()

    def concluded(self, clause: Clause, depth: int = 3) -> Iterator[Clause]:
        """The rule joined with each rule that draws a claim from its helper rows or helper terms."""
        receivers = self.library.receivers
        helper = next((call for call in calls_in(clause.actions) if receivers(call[0])), None)
        if helper is None or not depth:
            yield clause
            return
        if helper in clause.actions:
            rest = tuple(action for action in clause.actions if action != helper)
            yield from self.concluded(Clause(clause.query, rest), depth)
        for reader in receivers(helper[0]):
            (pattern, *query), actions = self.renamed(reader)
            given: dict[Expr, Expr] = {}
            for column, value in zip(pattern[1:], helper[1:]):
                if isinstance(column, Var) and column not in given:
                    given[column] = value
                else:
                    query.append(("=", column, value))
            if helper not in clause.actions:  # the reader says what the term comes to
                actions = tuple(substituted(action, {helper: actions[0][2]}) for action in clause.actions)
            parts = (*clause.query, *query), actions
            joined = Clause(*(tuple(replaced(atom, given) for atom in atoms) for atoms in parts))
            yield from self.concluded(joined, depth - 1)

    def cases(self, clause: Clause) -> Iterator[Case]:
        return self.solve([(atom, ()) for atom in _equalities_first(clause.query)], {}, [], clause.actions)

    def solve(
        self, goals: list[Goal], same: dict, kept: list[Atom], actions: Iterable[Atom]
    ) -> Iterator[Case]:
        """Depth first, as Prolog does. `same` holds what variables stand for, and `kept` what stays open."""
        if next(self.steps) > (SEED_STEPS if self.rng else PROOF_STEPS):
            raise TooManyCases
        while goals:
            (atom, within), *goals = goals
            atom = _simplified(replaced(atom, same))
            if atom is False:
                return
            if atom is True:
                continue
            if atom[0] == "=" and not any(isinstance(side, tuple) for side in atom[1:]):
                old, new = sorted(atom[1:], key=_permanence)
                same = same | {old: new}
                woken = [one for one in kept if one[0] in primitives.COMPARISONS and old in subterms(one)]
                goals, kept = [(one, ()) for one in woken] + goals, [one for one in kept if one not in woken]
            elif ways := self.ways(atom, within):
                for way in ways:
                    query, (row,) = self.renamed(way)
                    needs = [*(("=", a, b) for a, b in zip(atom[1:], row[1:])), *_equalities_first(query)]
                    first = [(need, (*within, atom[0])) for need in needs]
                    yield from self.solve(first + goals, same, kept, actions)
                return
            elif atom[0] in self.library.functions and (results := _results(atom, kept, same)):
                goals = [(("=", atom[-1], results[0]), ()), *goals]
            else:
                kept = [*kept, atom]
        yield _case([replaced(atom, same) for atom in kept], [replaced(atom, same) for atom in actions])

    def ways(self, atom: Atom, within: tuple[str, ...]) -> list[Clause]:
        """How a row could come about. Nothing if the atom is to stay as it is."""
        table = atom[0]
        if within.count(table) >= self.depth or (self.rng is None and table in self.library.readers):
            return []
        meant = self.library.meanings.get(table)
        if self.rng and meant and any(way.query for way in meant):  # a seed cannot be made from a formula
            meant = None
        ways = meant or self.library.derivations.get(table, [])
        fitting = [way for way in ways if not any(map(_clash, atom[1:], way.actions[0][1:]))] or ways[:1]
        return self.rng.sample(fitting, len(fitting)) if self.rng else fitting

    def renamed(self, clause: Clause) -> Clause:
        copy = next(self.copies)

        def rename(expr: Expr) -> Expr:
            if isinstance(expr, tuple):
                return (expr[0], *map(rename, expr[1:]))
            return Var.named(f"_{copy}.{expr.name}") if isinstance(expr, Var) else expr

        return Clause(tuple(map(rename, clause.query)), tuple(map(rename, clause.actions)))


def _results(call: Atom, kept: list[Atom], same: dict) -> list[Expr]:
    """What other calls of a function on the same arguments gave."""
    return [one[-1] for one in kept if one[0] == call[0] and replaced(one, same)[:-1] == call[:-1]]


def _is_literal(expr: Expr) -> bool:
    return isinstance(expr, int | str)


def _clash(a: Expr, b: Expr) -> bool:
    return _is_literal(a) and _is_literal(b) and a != b


def _folded(expr: Expr) -> Expr:
    if not isinstance(expr, tuple):
        return expr
    head, *args = expr[0], *map(_folded, expr[1:])
    is_known = head in primitives.FUNCTIONS and all(map(_is_literal, args))
    result = primitives.call(head, *args) if is_known else None
    return (head, *args) if result is None else result


def _simplified(atom: Atom) -> Expr:
    """The atom with what is known worked out, or its truth if that is known."""
    atom = _folded(atom)
    if not isinstance(atom, tuple):
        return True
    is_trivial = atom[0] == "=" and atom[1] == atom[2] and isinstance(atom[1], Var)
    if is_trivial or (atom[0] in primitives.COMPARISONS and all(map(_is_literal, atom[1:]))):
        return primitives.COMPARISONS[atom[0]](*atom[1:])
    match atom:
        case ("=", _, ("ordering-max" | "ordering-min", *_)):  # about classes, not about their values
            return True
    return atom


def fails(atom: Atom, known: Mapping[Var, Expr]) -> bool:
    """Whether the atom is a comparison that is false, given these numbers and strings."""
    return atom[0] in primitives.COMPARISONS and _simplified(replaced(atom, known)) is False


def _equalities_first(query: Iterable[Atom]) -> list[Atom]:
    return sorted(query, key=lambda atom: atom[0] != "=")


def _permanence(side: Expr) -> int:
    """Of two equal things a literal stays, or else the name that the rule's author chose."""
    return 2 if not isinstance(side, Var) else int(side.name[0] != "_")


def _case(atoms: list[Atom], actions: list[Atom]) -> Case:
    case = Case({}, [], actions)
    for atom in atoms:
        sides = sorted(atom[1:], key=lambda side: not isinstance(side, Var))
        if atom[0] == "=" and isinstance(sides[0], Var):
            case.definitions.setdefault(sides[0], []).append(sides[1])
        else:
            case.conditions.append(atom)
    return case

"""The text of rules as flat queries and actions, and the cases into which their helper tables split them."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from egraph_ir.check.rules.signatures import encoder_facts
from egraph_ir.rules.library import Command
from egraph_ir.terms.schema import nested


@dataclass(frozen=True)
class Var:
    name: str


Expr = Any  # a Var, an integer, a string, or (head, *arguments)
Atom = tuple[Any, ...]  # (table, *columns) with a function's result last, ("=", a, b), or a comparison

# A function with one of these merges only ever holds a value that some rule set.
_PICKING = (
    "old",
    "new",
    ["min", "old", "new"],
    ["max", "old", "new"],
    ["min", "new", "old"],
    ["max", "new", "old"],
)


class Clause(NamedTuple):
    query: tuple[Atom, ...]
    actions: tuple[Atom, ...]  # ("union", a, b), (table, *columns) or a bare term


@dataclass
class Case:
    """One way for a rule to match, with a row or a deriving rule chosen for each helper table it reads."""

    definitions: dict[Var, list[Expr]]  # what each variable is equal to
    conditions: list[Atom]
    actions: list[Atom]

    def on(self, table: str, subject: Expr) -> list[Atom]:
        return [atom for atom in self.conditions if atom[0] == table and atom[1] == subject]


def claims(rule: Clause | Case) -> list[Atom]:
    """The actions that can be false. The others only feed helper tables."""
    return [action for action in rule.actions if action[0] in ("union", "may-become", "lo", "hi")]


def subterms(expr: Expr) -> Iterator[Expr]:
    yield expr
    for arg in expr[1:] if isinstance(expr, tuple) else ():
        yield from subterms(arg)


def replaced(expr: Expr, by: Mapping[Var, Expr]) -> Expr:
    if isinstance(expr, tuple):
        return (expr[0], *(replaced(arg, by) for arg in expr[1:]))
    return replaced(by[expr], by) if isinstance(expr, Var) and expr in by else expr


class Library:
    """A set of commands, parsed."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self.functions: set[str] = set()
        self.aliases: dict[Any, Expr] = {}  # globals, and constants such as `(Index)`
        self.derivations: dict[str, list[Clause]] = {}  # every way to a row of a helper table
        self._fresh = itertools.count()
        for table, *columns in encoder_facts():
            self.derivations.setdefault(table, []).append(Clause((), ((table, *columns),)))
        for command in sorted(commands, key=lambda command: bool(command.name)):
            if not command.name:
                self._declare(nested(command.text), is_helper=command.family != "terms")
            for query, actions in self.clauses(command) if command.name else ():
                self._derive(query, actions)

    def _declare(self, form: list, *, is_helper: bool) -> None:
        keyword = form[0]
        if keyword == "function":
            self.functions.add(form[1])
        if keyword in ("function", "relation"):
            if is_helper and (":merge" not in form or form[form.index(":merge") + 1] in _PICKING):
                self.derivations[form[1]] = []
        elif keyword == "let":
            self.aliases[form[1]] = self._expr(form[2], [])
        elif keyword == "union" and isinstance(form[1], list) and len(form[1]) == 1:
            self.aliases[form[1][0],] = self._expr(form[2], [])
        elif keyword == "set" or keyword in self.derivations:
            self._derive((), self._actions([form], []))

    def _derive(self, query: tuple[Atom, ...], actions: Iterable[Atom]) -> None:
        for action in actions:
            if action[0] in self.derivations:
                self.derivations[action[0]].append(Clause(query, (action,)))

    def clauses(self, rule: Command) -> list[Clause]:
        """A rule's query and actions. A `birewrite` has two of each."""
        keyword, first, second, *options = nested(rule.text)
        if keyword == "rule":
            return [self._clause(first, second)]
        when = options[options.index(":when") + 1] if ":when" in options else []
        sides = [(first, second), (second, first)][: 1 + (keyword == "birewrite")]
        return [self._clause([["=", "_left", old], *when], [["union", "_left", new]]) for old, new in sides]

    def _clause(self, facts: list, actions: list) -> Clause:
        query: list[Atom] = []
        for fact in facts:
            if isinstance(atom := self._expr(fact, query), tuple):
                query.append(atom)
        done = self._actions(actions, query)
        return Clause(tuple(query), done)

    def _actions(self, forms: list, query: list[Atom]) -> tuple[Atom, ...]:
        actions, named = [], {}
        for form in forms:
            if form[0] == "let":
                named[Var(form[1])] = self._expr(form[2], query)
            else:
                flat = [*form[1], form[2]] if form[0] == "set" else form
                actions.append(replaced((flat[0], *(self._expr(arg, query) for arg in flat[1:])), named))
        return tuple(actions)

    def _expr(self, form: Any, query: list[Atom]) -> Expr:
        """A call of a function becomes a variable, and an atom in `query`."""
        if isinstance(form, list):
            call = (form[0], *(self._expr(arg, query) for arg in form[1:]))
            if form[0] not in self.functions:
                return self.aliases.get(call, call)
            query.append((*call, result := self._expr("_", query)))
            return result
        if form[0] == '"':
            return form[1:-1]
        if form.removeprefix("-").isdecimal():
            return int(form)
        return self.aliases.get(form, Var(f"_{next(self._fresh)}" if form == "_" else form))

    def cases(self, clause: Clause, depth: int = 1, rng: random.Random | None = None) -> Iterator[Case]:
        """Every case, shuffled if there is an `rng`. A recursive table is unfolded `depth` times."""
        copies = itertools.count()

        def solve(goals: list[tuple[Atom, tuple[str, ...]]], same: dict, kept: list[Atom]) -> Iterator[Case]:
            if not goals:
                yield _case(
                    [replaced(atom, same) for atom in kept], [replaced(a, same) for a in clause.actions]
                )
                return
            (atom, within), *rest = goals
            atom = replaced(atom, same)
            if atom[0] == "=" and not any(isinstance(side, tuple) for side in atom[1:]):
                old, new = sorted(atom[1:], key=_permanence)
                if old == new or isinstance(old, Var):
                    yield from solve(rest, same if old == new else same | {old: new}, kept)
            elif (ways := self.derivations.get(atom[0])) and within.count(atom[0]) < depth:
                for way in rng.sample(ways, len(ways)) if rng else ways:
                    query, (row,) = _renamed(way, next(copies))
                    needs = [*(("=", a, b) for a, b in zip(atom[1:], row[1:])), *_equalities_first(query)]
                    yield from solve([(need, (*within, atom[0])) for need in needs] + rest, same, kept)
            else:
                yield from solve(rest, same, [*kept, atom])

        return solve([(atom, ()) for atom in _equalities_first(clause.query)], {}, [])


def _equalities_first(query: Iterable[Atom]) -> list[Atom]:
    return sorted(query, key=lambda atom: atom[0] != "=")


def _permanence(side: Expr) -> int:
    """Of two equal things a literal stays, or else the name that the rule's author chose."""
    return 2 if not isinstance(side, Var) else int(side.name[0] != "_")


def _renamed(clause: Clause, copy: int) -> Clause:
    def rename(expr: Expr) -> Expr:
        if isinstance(expr, tuple):
            return (expr[0], *map(rename, expr[1:]))
        return Var(f"_{copy}.{expr.name}") if isinstance(expr, Var) else expr

    return Clause(tuple(map(rename, clause.query)), tuple(map(rename, clause.actions)))


def _case(atoms: list[Atom], actions: list[Atom]) -> Case:
    case = Case({}, [], actions)
    for atom in atoms:
        sides = sorted(atom[1:], key=lambda side: not isinstance(side, Var))
        if atom[0] == "=" and isinstance(sides[0], Var):
            case.definitions.setdefault(sides[0], []).append(sides[1])
        else:
            case.conditions.append(atom)
    return case

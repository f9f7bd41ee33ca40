"""The text of rules as flat queries and actions, and what the rules say about their helpers."""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from egraph_ir.check.smt.signatures import encoder_facts
from egraph_ir.rules import library
from egraph_ir.rules.library import Command, read_commands
from egraph_ir.terms.schema import heads, nested
from egraph_ir.terms.version_1 import SUFFIX


class Var:
    """A variable. There is one object for each name, because unfolding mostly hashes and compares them."""

    name: str

    @staticmethod
    @functools.cache
    def named(name: str) -> Var:
        var = Var()
        var.name = name
        return var


MEANINGS = Path(library.__file__).with_name("helpers.meanings")
_VERSION_1 = {name + SUFFIX: name for name in ("Computed", "literal")}  # `MEANINGS` makes each pair alike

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


def claims(actions: Iterable[Atom]) -> list[Atom]:
    """The actions that can be false. The others only feed helper tables."""
    return [action for action in actions if action[0] in ("union", "may-become", "lo", "hi", "#holds")]


def subterms(expr: Expr) -> Iterator[Expr]:
    yield expr
    for arg in expr[1:] if isinstance(expr, tuple) else ():
        yield from subterms(arg)


def substituted(expr: Expr, by: Mapping[Expr, Expr]) -> Expr:
    """Unlike `replaced`, this does not look into what it puts in."""
    if expr in by or not isinstance(expr, tuple):
        return by.get(expr, expr)
    return (expr[0], *(substituted(arg, by) for arg in expr[1:]))


def replaced(expr: Expr, by: Mapping[Var, Expr]) -> Expr:
    if isinstance(expr, tuple):
        return (expr[0], *(replaced(arg, by) for arg in expr[1:]))
    return replaced(by[expr], by) if isinstance(expr, Var) and expr in by else expr


def calls_in(exprs: Iterable[Expr]) -> list[Atom]:
    """Every compound expression in these."""
    return [part for expr in exprs for part in subterms(expr) if isinstance(part, tuple)]


def _heads(query: Iterable[Atom]) -> list[str]:
    return [call[0] for call in calls_in(query)]


def queries_and_actions(rule: Command) -> list[tuple[list, list]]:
    """A rule of any kind as `rule` would have it. A `birewrite` stands for two."""
    keyword, first, second, *options = nested(rule.text)
    if keyword == "rule":
        return [(first, second)]
    when = options[options.index(":when") + 1] if ":when" in options else []
    sides = [(first, second), (second, first)][: 1 + (keyword == "birewrite")]
    return [([["=", "_left", old], *when], [["union", "_left", new]]) for old, new in sides]


def _as_reader(helper: str, clause: Clause) -> Clause | None:
    """The rule with the helper's pattern first, if it makes a claim of one such row or term alone."""
    found = _heads(clause.query)
    if found.count(helper) > 1 or any(head in heads() and heads()[head].sort == "Value" for head in found):
        return None
    first, *rest = sorted(clause.query, key=lambda atom: helper not in _heads([atom]))
    if first[0] == helper:
        is_about_row = any(claim[1] in first for claim in claims(clause.actions))
        return Clause((first, *rest), clause.actions) if is_about_row else None
    is_rewrite = first[0] == "=" and [action[:2] for action in clause.actions] == [("union", first[1])]
    return Clause((first[2], *rest), clause.actions) if is_rewrite and first[2][0] == helper else None


class Library:
    """A set of commands, parsed."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self.functions: set[str] = set()
        self.aliases: dict[Any, Expr] = {}  # globals, and constants such as `(Index)`
        self.derivations: dict[str, list[Clause]] = {}  # every way to a row of a helper table
        # For a helper that only hands a result on: the rules that receive it, with its pattern first.
        self.readers: dict[str, list[Clause]] = {}
        self.meanings: dict[str, list[Clause]] = {}  # of a table: ways to a row, which rest on a formula
        self._macros: dict[str, tuple[Expr, Expr]] = {}
        self._constructors: list[str] = []
        self._fresh = itertools.count()
        for command in read_commands(MEANINGS.read_text("utf-8"), MEANINGS.name, ""):
            self._add_meaning(*nested(command.text))
        for table, *columns in encoder_facts():
            self.derivations.setdefault(table, []).append(Clause((), ((table, *columns),)))
        for command in commands:
            if not command.name:
                self._declare(nested(command.text), is_helper=command.family != "terms")
        self.clauses = {command: self._clauses(command) for command in commands if command.name}
        mentions: dict[str, list[Clause]] = defaultdict(list)
        for clause in itertools.chain(*self.clauses.values()):
            self._derive(*clause)
            for head in _heads(clause.query):
                mentions[head].append(clause)
        for helper in (one for one in (*self._constructors, *self.derivations) if one not in self.meanings):
            readers = [_as_reader(helper, clause) for clause in mentions[helper]]
            if readers and all(readers) and helper not in self.functions:
                self.readers[helper] = list(filter(None, readers))

    def _add_meaning(self, keyword: str, pattern: list, *formulas: list) -> None:
        row, said = self._expr(pattern, []), tuple(self._expr(formula, []) for formula in formulas)
        if keyword == "stands-for":
            self._macros[row[0]] = row, said[0]
        else:
            query = tuple(("#holds", one) for one in said)
            self.meanings.setdefault(row[0], []).append(Clause(query, (row,)))

    def receivers(self, helper: str) -> list[Clause]:
        """What follows from a helper's row or term, each with its pattern first."""
        meant = self.meanings.get(helper, [])
        return self.readers.get(helper) or [Clause(row, formulas) for formulas, row in meant if formulas]

    def actions_of(self, command: Command) -> list[Atom]:
        return [action for clause in self.clauses.get(command, ()) for action in clause.actions]

    def makes_claim(self, rule: Command) -> bool:
        return any(claims([action]) or self.receivers(action[0]) for action in self.actions_of(rule))

    def fed_by(self, commands: Iterable[Command]) -> list[Command]:
        """The rules that rely on a helper table to which these commands add."""
        written = {row[0] for one in commands for row in self.actions_of(one) or self._fact(nested(one.text))}
        tables = {table for table in written & self.derivations.keys() if not self.receivers(table)}
        return [rule for rule, clauses in self.clauses.items() if tables & set(_heads(clauses[0].query))]

    def _fact(self, form: list) -> tuple[Atom, ...]:
        return self._actions([form], []) if form[0] == "set" or form[0] in self.derivations else ()

    def hands_on(self, rule: Command) -> bool:
        """Whether the rule only passes on what another concluded."""
        return any(head in self.readers for clause in self.clauses[rule] for head in _heads(clause.query))

    def _declare(self, form: list, *, is_helper: bool) -> None:
        keyword = form[0]
        if keyword == "constructor" and form[3] == "Value" and is_helper:
            self._constructors.append(form[1])
        if keyword == "function":
            self.functions.add(form[1])
        if keyword in ("function", "relation"):
            if is_helper and (":merge" not in form or form[form.index(":merge") + 1] in _PICKING):
                self.derivations[form[1]] = []
        elif keyword == "let":
            self.aliases[form[1]] = self._expr(form[2], [])
        elif keyword == "union" and isinstance(form[1], list) and len(form[1]) == 1:
            self.aliases[form[1][0],] = self._expr(form[2], [])
        else:
            self._derive((), self._fact(form))

    def _derive(self, query: tuple[Atom, ...], actions: Iterable[Atom]) -> None:
        for action in actions:
            if action[0] in self.derivations:
                self.derivations[action[0]].append(Clause(query, (action,)))

    def _clauses(self, rule: Command) -> list[Clause]:
        return [self._clause(*one) for one in queries_and_actions(rule)]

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
                named[Var.named(form[1])] = self._expr(form[2], query)
            else:
                flat = [*form[1], form[2]] if form[0] == "set" else form
                actions.append(replaced((flat[0], *(self._expr(arg, query) for arg in flat[1:])), named))
        return tuple(actions)

    def _expr(self, form: Any, query: list[Atom]) -> Expr:
        """A call of a function becomes a variable, and an atom in `query`."""
        if isinstance(form, list):
            form = [_VERSION_1.get(form[0], form[0]), *form[1:]]
            call = (form[0], *(self._expr(arg, query) for arg in form[1:]))
            if form[0] in self._macros:
                pattern, number = self._macros[form[0]]
                return substituted(number, dict(zip(pattern[1:], call[1:])))
            if form[0] not in self.functions:
                return self.aliases.get(call, call)
            query.append((*call, result := self._expr("_", query)))
            return result
        if form[0] == '"':
            return form[1:-1]
        if form.removeprefix("-").isdecimal():
            return int(form)
        return self.aliases.get(form, Var.named(f"_{next(self._fresh)}" if form == "_" else form))

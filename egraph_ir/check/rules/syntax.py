"""The text of rules as flat queries and actions, and what the rules say about their helpers."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from egraph_ir.check.rules.signatures import encoder_facts
from egraph_ir.rules.library import Command
from egraph_ir.terms.schema import heads, nested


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


def claims(actions: Iterable[Atom]) -> list[Atom]:
    """The actions that can be false. The others only feed helper tables."""
    return [action for action in actions if action[0] in ("union", "may-become", "lo", "hi")]


def subterms(expr: Expr) -> Iterator[Expr]:
    yield expr
    for arg in expr[1:] if isinstance(expr, tuple) else ():
        yield from subterms(arg)


def replaced(expr: Expr, by: Mapping[Var, Expr]) -> Expr:
    if isinstance(expr, tuple):
        return (expr[0], *(replaced(arg, by) for arg in expr[1:]))
    return replaced(by[expr], by) if isinstance(expr, Var) and expr in by else expr


def _heads(query: Iterable[Atom]) -> list[str]:
    return [part[0] for atom in query for part in subterms(atom) if isinstance(part, tuple)]


def _as_reader(helper: str, clause: Clause) -> Clause | None:
    """The rule with the helper's pattern first, if it makes a claim of one row or term and looks into no term."""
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
        self._constructors: list[str] = []
        self._fresh = itertools.count()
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
        for helper in (*self._constructors, *self.derivations):
            readers = [_as_reader(helper, clause) for clause in mentions[helper]]
            if readers and all(readers) and helper not in self.functions:
                self.readers[helper] = list(filter(None, readers))

    def makes_claim(self, rule: Command) -> bool:
        actions = [action for clause in self.clauses[rule] for action in clause.actions]
        return bool(claims(actions)) or any(action[0] in self.readers for action in actions)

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
        elif keyword == "set" or keyword in self.derivations:
            self._derive((), self._actions([form], []))

    def _derive(self, query: tuple[Atom, ...], actions: Iterable[Atom]) -> None:
        for action in actions:
            if action[0] in self.derivations:
                self.derivations[action[0]].append(Clause(query, (action,)))

    def _clauses(self, rule: Command) -> list[Clause]:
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

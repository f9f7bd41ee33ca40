"""The engine of batch runs, which spends nothing on the rules that a function cannot reach.

egglog plans every rule in every iteration, and a push copies them all. On a small function either takes far
longer than the matching. So a rule is declared and run only once each table in its query has a row and each
op in it a term, and tables are emptied between functions. Each name slows every later declaration, so a table
is declared only once something names it. One that only lists facts, such as which ops commute, then keeps its
rows.
"""

from __future__ import annotations

import contextlib
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from egraph_ir.rules.library import USER, Command, form_end, tokens
from egraph_ir.terms.engine import Engine, Rules, loading_rule, loading_tables, type_rules
from egraph_ir.terms.schema import heads, nested, unnested
from egraph_ir.terms.table import Terms

_DECLARATIONS = ("datatype", "datatype*", "sort", "constructor", "relation", "function")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|;[^\n]*')
_BEFORE_QUERY = re.compile(r"(?:\A\((?:rule|rewrite)|:when)\s*(?=\()")
_HEAD = re.compile(r"\(\s*([^\s()]+)")
_ARITIES = {"Unary": 1, "Binary": 2, "Ternary": 3}
_NOTING_OPS = [f"(rule (({head} op _ _{' _' * count})) ((has-op op)))" for head, count in _ARITIES.items()]
_OP = re.compile(rf'\((?:{"|".join(_ARITIES)})\s+("[^"]*"|(?!_\s)[^\s()"]+)')
_ATOM = re.compile(r"\(([^\s()]+)([^()]*)\)")
_LITERAL_FACT = re.compile(r'\(\S+( "[\w.-]+( [\w.-]+)*"| -?\d+)+\)')
_OWN_TABLES = "(relation started ()) (relation has-op (String)) (ruleset empty)"
_MOST_ENGINES = 4  # of one thread
_MOST_STALE, _MOST_LOADED, _MOST_STEPS = 20_000, 100_000, 1_500  # after these the engine starts afresh

Ops = frozenset[frozenset[str]]  # a rule needs a term for one op of each set


class SharedEngine(Engine):
    """An engine that serves one call after another."""

    is_idle = True  # stays false if an interrupt cuts a function short, wherever it does

    @contextlib.contextmanager
    def holding(self, terms: Terms) -> Iterator[None]:
        self.is_idle = False
        with self._holding(terms):
            yield
        self.is_idle = True

    def _holding(self, terms: Terms) -> contextlib.AbstractContextManager[None]:
        return super().holding(terms)


Shared = TypeVar("Shared", bound=SharedEngine)


class _Engines(list[tuple[type, tuple[Command, ...], Any]]):
    """One thread's, the latest used last. egglog panics if any other thread uses an e-graph, or frees it."""

    def __del__(self) -> None:
        for *_, engine in self:
            engine.graph = None


_thread = threading.local()


def shared_engine(kind: type[Shared], commands: tuple[Command, ...]) -> Shared:
    engines = _thread.__dict__.setdefault("engines", _Engines())
    same = (engines.pop(n)[-1] for n, one in enumerate(engines) if one[:2] == (kind, commands))
    engine: Shared | None = next(same, None)  # hashing the commands would take longer
    if engine is None or not engine.is_idle:
        engine = kind(commands)
    engines.append((kind, commands, engine))
    del engines[:-_MOST_ENGINES]
    return engine


def engine_for(commands: tuple[Command, ...]) -> Engine:
    """A user's rules are all declared at once, so that a mistake in one shows before any work."""
    has_own = any(command.family == USER for command in commands)
    return shared_engine(SharedEngine if has_own else ReusedEngine, commands)


class ReusedEngine(SharedEngine):
    def declare(self, commands: Sequence[Command]) -> None:
        forms = [form for one in commands if one.keyword in _DECLARATIONS for form in _table_by_table(one)]
        self._sorts = [text for name, text in forms if not name]
        self._tables = {name: text for name, text in forms if name}
        self._fixed: dict[str, list[list[str]]] = {}  # the rows of each table that is the same for all
        self._start_afresh()
        texts = (*(command.text for command in commands if command.name), *type_rules(), *_NOTING_OPS)
        rules = {text: [self._tables.keys() & _HEAD.findall(x) for x in _parts(text)] for text in texts}
        facts = [one for one in commands if not one.name and one.keyword not in _DECLARATIONS]
        fixed = {one.keyword for one in facts if self._tables.get(one.keyword, "").startswith("(relation")}
        fixed -= {*heads(), *(one.keyword for one in facts if not _LITERAL_FACT.fullmatch(one.text))}
        for queried, written in rules.values():  # a rule that needs nothing else would match only once
            fixed -= written | queried if queried <= fixed else written
        for one in (one for one in facts if one.keyword in fixed):
            self._fixed.setdefault(one.keyword, []).append(tokens(one.text)[2:-1])
        stated = " ".join(one.text for one in facts if one.keyword not in fixed)
        self._start = (f"(rule ((started)) ({stated}))",)
        groups: dict[frozenset[str], Rules] = defaultdict(tuple)  # by the tables that their queries need
        for text, (queried, _) in rules.items():
            groups[frozenset(queried - fixed)] += (text,)
        self._rules, self._by_ops = groups, dict[frozenset[str], dict[Ops, Rules]]()

    def _start_afresh(self) -> None:
        """egglog keeps a report of every iteration, even past a pop, so only a new e-graph frees it all."""
        self.graph, self._undeclared = type(self.graph)(), dict(self._tables)
        self._rulesets, self._stale = {}, {}
        self._emptied: set[str] = set()  # the tables that a rule of the ruleset `empty` deletes from
        self._loaded = self._steps = 0
        super().include("\n".join((*self._sorts, *loading_tables(), _OWN_TABLES)))

    def run(self, text: str) -> list[Any]:
        self._declare_tables(text)
        return super().run(text)

    def include(self, text: str) -> None:
        self._declare_tables(text)
        super().include(text)

    def _declare_tables(self, text: str) -> None:
        if names := sorted(self._undeclared.keys() & _HEAD.findall(text)):
            self.include("\n".join(map(self._undeclared.pop, names)))
        for name in (name for name in names if name in self._fixed):
            lines = ["\t".join(row).replace('"', "") + "\n" for row in self._fixed[name]]
            self._input(name, lines)
            self._stale[name] = self.sizes[name] = len(set(lines))

    def _filled(self) -> list[str]:
        stale = self._stale.get
        return [name for name, size in self.sizes.items() if size and size > stale(name, 0)]

    @contextlib.contextmanager
    def _holding(self, terms: Terms) -> Iterator[None]:
        """The tables are emptied only when another function comes, since often none does."""
        if self._loaded:
            self._empty()
        self._loaded += 1 + len(terms.rows)
        is_reusable = False
        try:
            self.load(terms)
            yield
            is_reusable = self._loaded < _MOST_LOADED and self._steps < _MOST_STEPS
        finally:
            if not is_reusable:
                self._start_afresh()

    def _empty(self) -> None:
        if new := [name for name in self._filled() if name not in self._emptied]:
            tables = self.graph.freeze().functions
            rows = [f"({x} {' '.join(f'x{n}' for n in range(len(tables[x].input_sorts)))})" for x in new]
            self.include("".join(f"(rule ((= found {row})) ((delete {row})) :ruleset empty)" for row in rows))
            self._emptied.update(new)
        self._iterate("empty")
        self._stale = dict(self.sizes)  # no rule can match a subsumed row, whose classes are gone
        if sum(self._stale.values()) >= _MOST_STALE:
            self._start_afresh()

    def make_terms(self) -> None:
        present = {row[0] for row in (*self.terms.rows, *self.terms.facts)}
        self._ops = {f'"{row.op}"' for row in self.terms.rows if row.head in _ARITIES}
        self.run("(started)")
        self._run_once(
            [self._start, *((loading_rule(head),) for head in heads().values() if head.name in present)]
        )

    def step(self, ruleset: str = "") -> tuple[bool, int, Any]:
        self._steps += 1
        self._ops.update(tokens(row)[2] for row in self._new_rows("has-op"))
        return super().step(self._ruleset(self.ready()))

    def ready(self) -> list[Rules]:
        """The rules that may match now. An op that a rule makes is noted by the step after."""
        groups = map(self._split, filter(frozenset(self._filled()).issuperset, self._rules))
        lacks = self._ops.isdisjoint
        return [rules for group in groups for ops, rules in group.items() if not any(map(lacks, ops))]

    def _split(self, tables: frozenset[str]) -> dict[Ops, Rules]:
        """The rules that need these tables, by the ops that they name or take from a table of facts."""
        if tables not in self._by_ops:
            groups = self._by_ops[tables] = defaultdict(tuple)
            for rule in self._rules[tables]:
                named = set(_OP.findall(query := _parts(rule)[0]))
                ops = {frozenset([name]) for name in named if name[0] == '"'}
                for table, args in _ATOM.findall(query):
                    columns = zip(tokens(args), zip(*self._fixed[table])) if table in self._fixed else ()
                    ops.update(frozenset(column) for arg, column in columns if arg in named)
                groups[frozenset(ops)] += (rule,)
        return self._by_ops[tables]


def _table_by_table(declaration: Command) -> Iterator[tuple[str, str]]:
    """Each table's name and declaration. What declares a sort has no name."""
    if declaration.keyword in ("constructor", "relation", "function"):
        yield declaration.text.split()[1], declaration.text
    elif declaration.keyword == "sort":
        yield "", declaration.text
    else:
        keyword, *rest = nested(declaration.text)
        for sort, *variants in rest if keyword == "datatype*" else [rest]:
            yield "", f"(sort {sort})"
            for name, *args in variants:
                end = next((n for n, arg in enumerate(args) if arg[0] == ":"), len(args))  # as in `:cost 2`
                yield name, unnested(["constructor", name, args[:end], sort, *args[end:]])


def _parts(rule: str) -> tuple[str, str]:
    """A rule's query, and its actions."""
    rule, query, actions, end = _STRING_OR_COMMENT.sub(r"\1", rule) if ";" in rule else rule, "", "", 0
    for found in _BEFORE_QUERY.finditer(rule):
        actions += rule[end : found.end()]
        query += rule[found.end() : (end := form_end(rule, found.end()))]
    return query, actions + rule[end:]

"""The engine of batch runs, which spends nothing on the rules that a function cannot reach.

egglog plans every rule in every iteration, and a push copies them all. On a small function either takes far
longer than the matching. So a rule is declared and run only once each table in its query has a row, and
tables are emptied between functions. Each name slows every later declaration, so a relation is declared
only once something names it.
"""

from __future__ import annotations

import contextlib
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from egraph_ir.rules.library import USER, Command, form_end
from egraph_ir.terms.engine import Engine, Rules, loading_rule, loading_tables, type_rules
from egraph_ir.terms.schema import heads
from egraph_ir.terms.table import Terms

_DECLARATIONS = ("datatype", "datatype*", "sort", "constructor", "relation", "function")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|;[^\n]*')
_BEFORE_QUERY = re.compile(r"(?:\A\((?:rule|rewrite)|:when)\s*(?=\()")
_HEAD = re.compile(r"\(\s*([^\s()]+)")
_FACTS_PER_RULE = 8  # egglog checks the actions of one rule in quadratic time
_MOST_ENGINES = 4  # of one thread
_MOST_STALE, _MOST_LOADED, _MOST_STEPS = 20_000, 100_000, 1_500  # after these the engine starts afresh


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


class _Engines(dict[tuple[type, tuple[Command, ...]], Any]):
    """One thread's, the latest used last. egglog panics if any other thread uses an e-graph, or frees it."""

    def __del__(self) -> None:
        for engine in self.values():
            engine.graph = None


_thread = threading.local()


def shared_engine(kind: type[Shared], commands: tuple[Command, ...]) -> Shared:
    engines = _thread.__dict__.setdefault("engines", _Engines())
    engine: Shared | None = engines.pop((kind, commands), None)
    if engine is None or not engine.is_idle:
        engine = kind(commands)
    engines[kind, commands] = engine
    if len(engines) > _MOST_ENGINES:
        del engines[next(iter(engines))]
    return engine


def engine_for(commands: tuple[Command, ...]) -> Engine:
    """A user's rules are all declared at once, so that a mistake in one shows before any work."""
    has_own = any(command.family == USER for command in commands)
    return shared_engine(SharedEngine if has_own else ReusedEngine, commands)


class ReusedEngine(SharedEngine):
    def declare(self, commands: Sequence[Command]) -> None:
        declarations = [command for command in commands if command.keyword in _DECLARATIONS]
        self._declarations = [one.text for one in declarations if one.keyword != "relation"]
        self._relations = {one.text.split()[1]: one.text for one in declarations if one.keyword == "relation"}
        self._deletions: dict[str, Rules] = {}  # for each table, the rule that empties it
        self._start_afresh()
        facts = [one.text for one in commands if not one.name and one.keyword not in _DECLARATIONS]
        self._start = tuple(
            f"(rule ((started)) ({' '.join(facts[n : n + _FACTS_PER_RULE])}))"
            for n in range(0, len(facts), _FACTS_PER_RULE)
        )
        tables = [*self.graph.freeze().functions, *self._relations]
        self._bits = {name: 1 << n for n, name in enumerate(tables)}
        groups: dict[int, Rules] = defaultdict(tuple)  # by the tables that their queries need
        for text in (*(command.text for command in commands if command.name), *type_rules()):
            groups[self._mask(_queried(text))] += (text,)
        self._rules = list(groups.items())

    def _start_afresh(self) -> None:
        """egglog keeps a report of every iteration, even past a pop, so only a new e-graph frees it all."""
        self.graph, self._undeclared = type(self.graph)(), dict(self._relations)
        for text in (*self._declarations, *loading_tables(), "(relation started ())"):
            self.run(text)
        self._rulesets = {}
        self._stale = {}
        self._loaded = self._steps = 0

    def run(self, text: str) -> list[Any]:
        for name in sorted(self._undeclared.keys() & _HEAD.findall(text)):
            super().run(self._undeclared.pop(name))
        return super().run(text)

    def _mask(self, names: Iterable[str]) -> int:
        return sum(self._bits.get(name, 0) for name in set(names))

    def _filled(self) -> list[str]:
        return [name for name, size in self.sizes.items() if size > self._stale.get(name, 0)]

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
        self._run_once(map(self._deleting, self._filled()))
        self._stale = self.sizes  # no rule can match a subsumed row to delete it. Its classes are gone
        if sum(self._stale.values()) >= _MOST_STALE:
            self._start_afresh()

    def _deleting(self, table: str) -> Rules:
        if table not in self._deletions:
            for name, frozen in self.graph.freeze().functions.items():
                row = f"({name} {' '.join(f'x{n}' for n in range(len(frozen.input_sorts)))})"
                self._deletions[name] = (f"(rule ((= found {row})) ((delete {row})))",)
        return self._deletions[table]

    def make_terms(self) -> None:
        present = {row[0] for row in (*self.terms.rows, *self.terms.facts)}
        self.run("(started)")
        self._run_once(
            [self._start, *((loading_rule(head),) for head in heads().values() if head.name in present)]
        )

    def step(self, ruleset: str = "") -> tuple[bool, int, Any]:
        self._steps += 1
        empty = ~self._mask(self._filled())
        return super().step(self._ruleset(rules for mask, rules in self._rules if not mask & empty))


def _queried(rule: str) -> list[str]:
    """The heads of the calls in a rule's query."""
    rule = _STRING_OR_COMMENT.sub(" ", rule)
    starts = [found.end() for found in _BEFORE_QUERY.finditer(rule)]
    return [head for start in starts for head in _HEAD.findall(rule, start, form_end(rule, start))]

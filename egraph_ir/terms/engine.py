"""The bridge to egglog: declare the rules once, then load, step and read one function at a time."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.machinery import PathFinder
from typing import Any

from egraph_ir.errors import Error
from egraph_ir.rules.library import ASK, Command
from egraph_ir.terms import answers, lift_pure, version_1  # noqa: F401  (they add functions to `requests`)
from egraph_ir.terms.budget import Limits
from egraph_ir.terms.requests import rows_for, spell_opaque
from egraph_ir.terms.schema import SORTS, TWINS, Head, heads, opaque_sorts, requests
from egraph_ir.terms.table import Terms

_NUMBERS, _STRINGS = 7, 3  # the columns of a loaded row, beside its head
_ANSWER_NUMBERS, _ANSWER_STRINGS = 16, 7  # and of an answer's
_LITERAL = re.compile(r'("[^"]*"|(?<= )-?\d+)')
_PURE = re.compile(r'\(Pure\s+(?:"[^"]*"|\S+)\s+"([^"]*)"')
_SHORT_CHAIN, _CHAINED_NODES = 3, 1000  # a longer chain of users' refinements needs fewer nodes than this
_SMALL = 1000  # rows or nodes, up to which growth foretells nothing

Rules = tuple[str, ...]  # that always run together


@functools.cache
def _bindings() -> Any:
    """egglog's native module alone. Its package adds a Python DSL, which takes 0.3 s to import."""
    if "egglog.bindings" in sys.modules:
        return sys.modules["egglog.bindings"]
    package = importlib.util.find_spec("egglog")
    spec = package and PathFinder.find_spec("egglog.bindings", package.submodule_search_locations)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules.pop(spec.name, None)  # or a later `import egglog` would not bind it in its package
    return module


class Engine:
    """An egglog e-graph that holds the rules. Declaring them costs far more than a push and a pop."""

    def __init__(self, commands: Sequence[Command]) -> None:
        os.environ["RAYON_NUM_THREADS"] = "1"  # threads would make the order of rows vary
        self.graph = _bindings().EGraph()
        self.failure = _bindings().EggSmolError
        self.terms = Terms()
        self._asked: dict[str, int] = {}  # how many rows of each request have been answered
        self._rulesets: dict[Rules | tuple[Rules, ...], str] = {}
        self.sizes: dict[str, int] = {}  # of each table, after the latest step
        self._stale: dict[str, int] = {}  # the rows of each table that an earlier function left
        # The ops that rules name in a `Pure`, each with the place of such a rule.
        self.sought = {name: one.place for one in commands for name in _PURE.findall(one.text)}
        self.declare(commands)

    def declare(self, commands: Sequence[Command]) -> None:
        for command in commands:
            try:
                self.run(command.text)
            except self.failure as error:
                raise Error(str(error).strip().splitlines()[-1], command.place) from None
        loading = (f"{loading_rule(head)[:-1]} :ruleset load)" for head in heads().values())
        self.include("\n".join((*loading_tables(), *type_rules(), *loading)))

    def run(self, text: str) -> list[Any]:
        return list(self.graph.run_program(*self.graph.parse_program(text)))

    def include(self, text: str) -> None:
        """Run a long program. Its syntax tree would take quadratic time to pass through Python."""
        self._from_file(_bindings().Include, [text])

    @contextlib.contextmanager
    def holding(self, terms: Terms) -> Iterator[None]:
        self.run("(push)")
        try:
            self.load(terms)
            yield
        finally:
            self.run("(pop)")
            self._rulesets = {}

    def load(self, terms: Terms) -> None:
        self._asked, self.terms = {}, terms
        self._input("loaded-row", _lines(terms))
        self.make_terms()

    def make_terms(self) -> None:
        self._iterate("load")

    def _iterate(self, ruleset: str) -> Any:
        outcome, sizes = self.run(f"(run {ruleset} 1) (print-size)")
        self.sizes = dict(sizes.sizes)
        return outcome.report

    @property
    def nodes(self) -> int:
        """The terms for values. This is the figure that `--node-limit` bounds and that a result reports."""
        return self._count(_value_heads())

    def _count(self, tables: Iterable[str]) -> int:
        return sum(self.sizes[name] - self._stale.get(name, 0) for name in self.sizes.keys() & tables)

    @property
    def rows(self) -> int:
        loaded = self.sizes["loaded-row"] + self.sizes["answered-row"]
        return sum(self.sizes.values()) - loaded - sum(self._stale.values())

    def step(self, ruleset: str = "") -> tuple[bool, int, Any]:
        """Run one iteration and answer its questions. Gives: changed anything, rows, egglog's report."""
        report = self._iterate(ruleset)
        if self.sizes.get("searching") and self._count(TWINS) > self.terms.most_twins:
            self.run("(delete (searching))")
        named, open_ = self.terms.named, (name for name in requests() if self.sizes.get(ASK + name))
        asked = [(name, row) for name in open_ for row in self._new_rows(ASK + name)]
        rows = [row for name, question in asked for row in rows_for(name, question, named)]
        self._add_rows(
            rows + [row for one in self._new_rows("ask") for row in version_1.rows_for(one, named)]
        )
        return report.updated, self.rows, report

    def saturate(self, limits: Limits, watch: Callable[[Any], None] = lambda report: None) -> str:
        """Step until nothing changes or a limit is reached, and say which. `watch` sees each report.

        Nothing can interrupt a step, so each is foreseen from the last: a join may square the growth of rows.
        """
        seconds, next_nodes = 0.0, float(self.nodes)
        for number in range(limits.iterations):
            if not limits.has_time_for(seconds, next_nodes):
                return "time_limit"
            started, old_rows, old_nodes = time.monotonic(), self.rows, self.nodes
            with limits.enforced():
                changed, rows, report = self.step()
            watch(report)
            if not changed and not (2 * number < limits.iterations and self._lengthen_chains()):
                return "saturated"
            if limits.is_too_large(nodes := self.nodes, rows):
                return "node_limit"
            growth = _growth(old_rows, rows) if number else 1
            seconds, next_nodes = (time.monotonic() - started) * growth**2, nodes * _growth(old_nodes, nodes)
        return "iteration_limit"

    def _lengthen_chains(self) -> bool:
        """Let users' refinements chain one step further, if any could and the e-graph is still small."""
        reached = self.sizes.get("chain-limit-reached", 0)
        is_small = self.nodes < _CHAINED_NODES + 4 * len(self.terms.rows)
        if reached <= self._asked.get("chain-limit-reached", 0) or not (is_small or reached < _SHORT_CHAIN):
            return False
        self._asked["chain-limit-reached"] = reached
        self.run(f"(set (chain-limit) {reached + 1})")
        return True

    def _new_rows(self, table: str) -> list[str]:
        if (count := self.sizes.get(table, 0)) <= (seen := self._asked.get(table, 0)):
            return []
        self._asked[table], printed = count, self.run(f"(print-function {table} {count})")[0]
        terms = printed.termdag  # each access copies it
        return [terms.to_string(call) for call, _ in printed.terms[seen:]]

    def _add_rows(self, rows: Iterable[str]) -> None:
        """Parsing a row is slow, so rows that differ only in their literals share a rule that makes them."""
        lines, rules = [], set()
        for row in rows:
            parts = _LITERAL.split(row)
            strings = [part[1:-1] for part in parts[1::2] if part[0] == '"']
            numbers = [part for part in parts[1::2] if part[0] != '"']
            if len(strings) > _ANSWER_STRINGS or len(numbers) > _ANSWER_NUMBERS:
                self.sizes = dict(self.run(f"{row} (print-size)")[0].sizes)
                continue
            parts[1::2] = ["$" if part[0] == '"' else "%" for part in parts[1::2]]
            rules.add((_answering_rule(form := "".join(parts)),))
            strings += [""] * (_ANSWER_STRINGS - len(strings))
            lines.append(
                "\t".join([form, *strings, *numbers, *"0" * (_ANSWER_NUMBERS - len(numbers))]) + "\n"
            )
        if rules:
            self._input("answered-row", lines)
            self._run_once(sorted(rules))

    def _ruleset(self, groups: Iterable[Rules]) -> str:
        """The name of a ruleset with just these groups of rules."""
        if (key := tuple(groups)) not in self._rulesets:
            texts = []
            for rules in (rules for rules in key if rules not in self._rulesets):
                name = self._rulesets[rules] = f"set-{len(self._rulesets)}"
                texts += [f"(ruleset {name})", *(f"{text[:-1]} :ruleset {name})" for text in rules)]
            if texts:
                self.include("\n".join(texts))
            name = self._rulesets[key] = f"set-{len(self._rulesets)}"
            self.run(f"(unstable-combined-ruleset {name} {' '.join(map(self._rulesets.__getitem__, key))})")
        return self._rulesets[key]

    def _run_once(self, groups: Iterable[Rules]) -> None:
        self._iterate(self._ruleset(groups))

    def _input(self, table: str, lines: Iterable[str]) -> None:
        self._from_file(lambda span, path: _bindings().Input(span, table, path), lines)

    def _from_file(self, command: Callable[[Any, str], Any], lines: Iterable[str]) -> None:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.write("".join(lines))
            file.flush()
            self.graph.run_program(command(_bindings().PanicSpan(), file.name))


def _growth(before: int, after: int) -> float:
    return max(after / max(before, _SMALL), 1)


@functools.cache
def _value_heads() -> tuple[str, ...]:
    return tuple(head.name for head in heads().values() if head.sort == "Value")


@functools.cache
def _templates() -> dict[str, str]:
    """For each head, the line of a row: its numbers and its strings each fill their columns in order."""
    templates = {}
    for head in heads().values():
        numbers = [f"{{{n + 2}}}" for n, sort in enumerate(head.args) if not _is_text(sort)]
        strings = [f"{{{n + 2}}}" for n, sort in enumerate(head.args) if _is_text(sort)]
        columns = [head.name, *strings, *[""] * (_STRINGS - len(strings)), "{0}", *numbers]
        templates[head.name] = "\t".join(columns + ["0"] * (_NUMBERS - 1 - len(numbers))) + "\n"
    return templates


def _is_text(sort: str) -> bool:
    return sort == "String" or sort in opaque_sorts()


def _lines(terms: Terms) -> Iterator[str]:
    templates, opaque = _templates(), opaque_sorts().keys()
    spelled = {name: ("", *head.args) for name, head in heads().items() if opaque & head.args}
    for term, row in (*enumerate(terms.rows), *((0, fact) for fact in terms.facts)):
        if sorts := spelled.get(row[0]):
            row = tuple(spell_opaque(sort, arg) if sort in opaque else arg for sort, arg in zip(sorts, row))
        yield templates[row[0]].format(term, *row)


def loading_tables() -> Iterator[str]:
    """Rows of one table become terms, which is far quicker than parsing them."""
    yield f"(ruleset load) (relation loaded-row (String{' String' * _STRINGS}{' i64' * _NUMBERS}))"
    yield f"(relation answered-row (String{' String' * _ANSWER_STRINGS}{' i64' * _ANSWER_NUMBERS}))"
    yield from (f"(constructor Loaded{sort} (i64) {sort})" for sort in SORTS)


def type_rules() -> Iterator[str]:
    for head in heads().values():
        if head.sort == "Value" and "Type" in head.args:
            pattern = " ".join("t" if sort == "Type" else "_" for sort in head.args)
            yield f'(rule ((= v ({head.name} {pattern}))) ((has-type v t)) :name "type-of-{head.name}")'


@functools.cache
def loading_rule(head: Head) -> str:
    strings, numbers = [f"s{n}" for n in range(_STRINGS)], [f"n{n}" for n in range(_NUMBERS)]
    row = f'(loaded-row "{head.name}" {" ".join(strings + numbers)})'
    own = numbers.pop(0)
    args = [
        strings.pop(0)
        if sort == "String"
        else numbers.pop(0)
        if sort == "i64"
        else f"(Loaded{sort} {numbers.pop(0)})"
        if sort in SORTS
        else f"({opaque_sorts()[sort]} {strings.pop(0)})"
        for sort in head.args
    ]
    made = (
        f"(set ({head.name} {args[0]}) {args[1]})" if head.is_function else f"({head.name} {' '.join(args)})"
    )
    action = f"(union (Loaded{head.sort} {own}) {made})" if head.sort else made
    return f"(rule ({row}) ({action}))"


@functools.lru_cache(maxsize=4096)
def _answering_rule(form: str) -> str:
    """The rule that makes rows of this form, in which `$` stands for a string and `%` for a number."""
    columns = {"$": [f"s{n}" for n in range(_ANSWER_STRINGS)], "%": [f"n{n}" for n in range(_ANSWER_NUMBERS)]}
    row = f'(answered-row "{form}" {" ".join(columns["$"] + columns["%"])})'
    return f"(rule ({row}) ({re.sub('[$%]', lambda hole: columns[hole[0]].pop(0), form)}))"

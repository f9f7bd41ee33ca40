"""Evaluating everything that an e-graph says, and describing the first thing that is false."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from egraph_ir.check.compare import agree
from egraph_ir.check.rules.display import Display, spell_datum
from egraph_ir.check.rules.meaning import Datum
from egraph_ir.check.rules.samples import Batch
from egraph_ir.check.rules.valuation import Graph, Node, Trial, Valuation, graph_of, has_value
from egraph_ir.check.smt.signatures import ARITIES, NSZ, ROUNDING
from egraph_ir.ir.elements import Elements, Undefined
from egraph_ir.ir.nodes import reachable
from egraph_ir.ir.types import Int, Type, element_of
from egraph_ir.terms.engine import Engine
from egraph_ir.terms.graph import literal_readers
from egraph_ir.terms.schema import SORTS, TWINS, heads

# For each function from a value to a number: what it says of every element, in words and as a test.
FACTS = {
    "lo": ("at least", lambda values, bound: values >= bound),
    "hi": ("at most", lambda values, bound: values <= bound),
}


class Snapshot:
    """The rows of an engine, with classes of every sort numbered together."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.tables = engine, engine.graph.freeze().functions
        self.readers = literal_readers(engine, self.tables)
        self.classes: dict[tuple[str, Any], int] = {}
        self.class_of = {term: eclass for sort in SORTS for term, eclass in self.rows(f"Loaded{sort}")}
        loaded = [
            Node.of(self.class_of[node.eclass], node.head, node.arguments(self.class_of.__getitem__))
            for node in graph_of(engine.terms).nodes
        ]
        found = [
            Node.of(row[-1], name, row[:-1])
            for name, head in heads().items()
            if head.sort
            for row in self.rows(name)
        ]
        self.graph = Graph(dict.fromkeys(loaded + found))
        self.members: dict[int, list[Node]] = defaultdict(list)
        for node in self.graph.nodes:
            self.members[node.eclass].append(node)
        self.constants = {node.eclass for node in self.graph.nodes if node.head in ("Const", "Data")}
        self.refinements = [
            (old, new) for old, new, *_ in self.rows("may-become") if old not in self.constants
        ]
        self.facts = [(name, row[0], row[1]) for name in ("has-type", *FACTS) for row in self.rows(name)]

    def rows(self, name: str) -> Iterator[list[Any]]:
        if table := self.tables.get(name):
            sorts = (*table.input_sorts, table.output_sort)
            for row in table.rows:
                yield list(map(self._read, sorts, (*row.inputs, row.output)))

    def _read(self, sort: str, value: Any) -> Any:
        if sort in self.readers:
            return self.readers[sort](value)
        return self.classes.setdefault((sort, value), len(self.classes))

    def below(self, classes: Iterable[int]) -> set[int]:
        """The classes that extraction could reach from these."""
        offered = defaultdict(list)
        for old, new in self.refinements:
            offered[old].append(new)

        def following(eclass: int) -> list[int]:
            return offered[eclass] + [child for node in self.choices(eclass) for child in node.children]

        return set(reachable(classes, following))

    def choices(self, eclass: int) -> list[Node]:
        is_constant = eclass in self.constants
        return [node for node in self.members[eclass] if not is_constant or node.head in ("Const", "Data")]

    @functools.cached_property
    def flags(self) -> dict[int, int]:
        """For each class, the flags on any op in it or below it."""
        flags: dict[int, int] = defaultdict(int)
        for node in self.graph.nodes:
            flags[node.eclass] |= node.args[1] if node.head in ARITIES else 0
            for child in node.children if node.eclass not in self.constants else ():
                flags[node.eclass] |= flags[child]
        return flags

    @functools.cached_property
    def twins(self) -> set[int]:
        """The classes that hold or use a twin. Its laws assume exact sums, so rounding errors are allowed."""
        found = {node.eclass for node in self.graph.nodes if node.head in ("Factor", *TWINS)}
        for node in self.graph.nodes:
            found.update([node.eclass] if found.intersection(node.children) else [])
        return found


def differences(old: Datum, new: Datum, flags: int = 0) -> np.ndarray:
    """Where two values of one type differ by more than fast-math `flags` allow."""
    a, b = (
        Elements(np.asarray(x.values + 0) if flags & NSZ else x.values) for x in (old, new)
    )  # -0 + 0 is 0
    return ~agree(a, b, element_of(old.type), exact=not flags & ROUNDING, least_epsilon=1e-7)


def _are_equal(a: Any, b: Any, flags: int) -> bool:
    if isinstance(a, Datum):
        return a is b or (a.type == b.type and not differences(a, b, flags).any())
    if isinstance(a, tuple):
        return len(a) == len(b) and all(_are_equal(x, y, flags) for x, y in zip(a, b))
    return bool(a == b)


def first_fault(engine: Engine, batch: Batch, trials: Sequence[Trial], *, fast_math: bool) -> str | None:
    snapshot = Snapshot(engine)
    for trial in trials:
        audit = _Audit(snapshot, batch, trial)
        for fault in audit.faults(ROUNDING if fast_math else 0):
            return fault + audit.display.inputs()
    return None


class _Audit:
    """One snapshot in one trial."""

    def __init__(self, snapshot: Snapshot, batch: Batch, trial: Trial) -> None:
        self.snapshot, self.trial = snapshot, trial
        valuation = Valuation(snapshot.graph, batch.terms.named, trial, batch.leaves[trial.number])
        self.results = dict(zip(snapshot.graph.nodes, valuation.run()))
        self.values = valuation.values
        self.needed = snapshot.below(snapshot.class_of[term] for term in batch.clean[trial.number])
        self.display = Display(snapshot.graph, self.results)

    def faults(self, flags: int) -> Iterator[str]:
        for node, result in self.results.items():
            if isinstance(result, Undefined) or getattr(result, "traps", False):
                yield from self.undefined(node, result)
            if has_value(result):
                yield from self.unequal(node, result)
        for name, eclass, said in self.snapshot.facts:
            if eclass in self.values:
                yield from self.false_fact(name, eclass, said)
        for old, new in self.snapshot.refinements:
            if old in self.values and new in self.values:
                rounding = ROUNDING * (old in self.snapshot.twins)
                yield from self.no_refinement(old, new, flags | rounding | self.snapshot.flags[old])

    def undefined(self, node: Node, result: Any) -> Iterator[str]:
        if node.eclass in self.needed and node in self.snapshot.choices(node.eclass):
            reason = result if isinstance(result, Undefined) else "it divides by zero or overflows"
            yield f"{self.display.node(node)} is undefined, though the input is not: {reason}"

    def unequal(self, node: Node, result: Any) -> Iterator[str]:
        say, is_twin = self.display, node.eclass in self.snapshot.twins
        is_bounded = not (is_twin and self.trial.wild)  # rounding errors have no bound on wild inputs
        if is_bounded and not _are_equal(self.values[node.eclass], result, ROUNDING * is_twin):
            yield f"{say.valued(say.witness(node.eclass))}, but {say.valued(node)}"
        if getattr(result, "created", None) is None or node.eclass in self.snapshot.constants:
            return
        for other, given in self.data(node.eclass, result.type).items():
            if (result.created & ~given.poison).any():
                if node.eclass not in self.snapshot.below(node.children):
                    yield f"{say.valued(node)}, but {say.valued(other)}; a refinement needs may-become"
                return

    def data(self, eclass: int, of: Type) -> dict[Node, Datum]:
        """The nodes of a class that have a value of this type."""
        results = ((node, self.results[node]) for node in self.snapshot.members[eclass])
        return {node: one for node, one in results if isinstance(one, Datum) and one.type == of}

    def false_fact(self, name: str, eclass: int, said: int) -> Iterator[str]:
        value, say = self.values[eclass], self.display
        if name == "has-type":
            if self.values.get(said, value.type) != value.type:
                yield f"{say.eclass(eclass)} is a {value.type}, but is said to be a {self.values[said]}"
        elif isinstance(element_of(value.type), Int) and not np.all(FACTS[name][1](value.values, said)):
            found = f"{say.eclass(eclass)} is {spell_datum(value, poison=False)}"
            yield f"{found}, but is said to be {FACTS[name][0]} {said}"

    def no_refinement(self, old: int, new: int, flags: int) -> Iterator[str]:
        before, after, say = self.values[old], self.values[new], self.display
        if before.type == after.type:
            if flags & ROUNDING and self.trial.wild:  # rounding errors have no bound there
                return
            poison = np.logical_and.reduce([one.poison for one in self.data(old, before.type).values()])
            if not (~poison & (after.poison | differences(before, after, flags))).any():
                return
        yield f"{say.valued(say.witness(old))}, but may become {say.valued(say.witness(new), ', which is')}"

"""Instances: terms, with values for their leaves in each trial."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from egraph_ir.check.rules.draws import draw
from egraph_ir.check.rules.meaning import Datum, constant
from egraph_ir.check.rules.valuation import Trial, Valuation, graph_of, is_sound
from egraph_ir.check.smt.signatures import commutative_ops
from egraph_ir.ir.elements import Unsupported
from egraph_ir.ir.types import INDEX
from egraph_ir.terms.schema import SORTS, heads, make_node
from egraph_ir.terms.table import Term, Terms

# A trial is clean if no term of the instance is undefined or makes poison. The last ones need not be.
TAME, CLEAN, TRIALS = 2, 5, 8
BLIND_ATTEMPTS, GUIDED_ATTEMPTS = 60, 3  # to find a clean trial, without and with a layout that should do

Layout = dict[Term, int]  # the value of each index leaf and of each dynamic size


def new_trials() -> list[Trial]:
    results: dict[tuple, Any] = {}
    return [Trial(number, results, wild=number >= TAME) for number in range(TRIALS)]


@dataclass(eq=False)
class Instance:
    terms: Terms
    source: str = ""  # its MLIR, if it has any
    leaves: list[dict[int, Datum]] = field(default_factory=list)  # for each trial
    clean: list[bool] = field(default_factory=list)


def sampled(
    terms: Terms,
    trials: Sequence[Trial],
    rng: random.Random,
    source: str = "",
    hints: Layout | None = None,
) -> Instance | None:
    """The terms with inputs, or None if none were found for which they are defined."""
    instance, sampler = Instance(terms, source), _Sampler(terms, rng)
    good: Layout = dict(hints or {})
    for trial in trials:
        first = trial.number == 0
        if trial.number >= CLEAN:
            layout = sampler.changed(good, wild=True) if trial.number > CLEAN else good
            leaves, reached = sampler.attempt(dict(layout), trial, trial.wild)
        else:
            start = good if first else sampler.changed(good, wild=trial.wild)
            attempts = BLIND_ATTEMPTS if first and hints is None else GUIDED_ATTEMPTS
            layout, leaves, reached = sampler.search(start, trial, attempts)
            if reached == len(terms.rows):
                good = layout
            elif first:
                return None
            else:
                leaves, reached = sampler.attempt(good, trial, False)
        instance.leaves.append(leaves)
        instance.clean.append(reached == len(terms.rows))
    return instance


class _Sampler:
    def __init__(self, terms: Terms, rng: random.Random) -> None:
        self.terms, self.rng, self.graph = terms, rng, graph_of(terms)
        self.types = {row[1]: row[2] for row in terms.facts if row[0] == "has-type"}
        self.usual = rng.choice((2, 3, 4))

    def changed(self, layout: Layout, *, wild: bool) -> Layout:
        """A layout with some entries drawn again. Equal entries often change together, as sizes must."""
        if not layout:
            return {}
        rng, layout = self.rng, dict(layout)
        for _ in range(rng.randint(1, 3)):
            key = rng.choice(list(layout))
            old, together = layout[key], rng.random() < 0.4
            new = rng.randint(0, rng.choice((2, 6)))
            if wild and rng.random() < 0.5:
                new = rng.randint(-9 if self.terms.rows[key].head == "Leaf" else 0, 20)
            layout |= {other: new for other in layout if other == key or (together and layout[other] == old)}
        return layout

    def search(self, layout: Layout, trial: Trial, attempts: int) -> tuple[Layout, dict[int, Datum], int]:
        """Change a layout, keeping each change that leaves as many of the terms defined."""
        best, furthest = layout, -1
        for _ in range(attempts):
            leaves, reached = self.attempt(layout, trial, trial.wild, hasty=True)
            if reached == len(self.terms.rows):
                break
            if reached >= furthest:
                best, furthest = layout, reached
            layout = self.changed(best, wild=False)
        return layout, leaves, reached

    def attempt(
        self, layout: Layout, trial: Trial, wild: bool, *, hasty: bool = False
    ) -> tuple[dict[int, Datum], int]:
        """Draw the leaves, completing `layout`. Gives them, and the first term that is not sound."""
        leaves: dict[int, Datum] = {}
        valuation, reached = Valuation(self.graph, self.terms.named, trial, leaves), len(self.terms.rows)
        for node in self.graph.nodes:
            if node.head == "Leaf" and (leaf := self.leaf(node.eclass, valuation, layout, wild)):
                leaves[node.args[0]] = trial.shared(leaf)
            if not is_sound(valuation.visit(node)):
                reached = min(reached, node.eclass)
                if hasty:
                    break
        return leaves, reached

    def leaf(self, term: Term, valuation: Valuation, layout: Layout, wild: bool) -> Datum | None:
        """A value of the leaf's type, whose dynamic sizes are the leaf's own `Dim` terms."""

        def visit(part: Term) -> None:
            node = self.graph.witness[part]
            if part in valuation.values:
                return
            if node.head == "Dim" and node.args[0] == term:
                size = constant(INDEX, [layout.setdefault(part, self.usual)])
                valuation.values[part] = valuation.trial.shared(size)
            else:
                for child in node.children:
                    visit(child)
                valuation.visit(node)

        visit(self.types[term])
        if (of := valuation.values.get(self.types[term])) == INDEX:
            return constant(INDEX, [layout.setdefault(term, self.rng.choice((0, 1, self.usual)))])
        try:
            return of and draw(of, self.rng, wild=wild)
        except Unsupported:
            return None


class Batch:
    """Instances side by side in one table of terms, because each run of the engine has a fixed cost."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        self.terms = Terms()
        self.leaves: list[dict[int, Datum]] = [{} for _ in range(TRIALS)]
        self.clean: list[list[Term]] = [[] for _ in range(TRIALS)]  # the terms of the clean instances
        self._leaf_count = 0
        for instance in instances:
            self._add(instance)
        self.terms.fact("guarded", 0)
        for name in commutative_ops():
            self.terms.fact("commutative", name)

    def _add(self, instance: Instance) -> None:
        placed: list[Term] = []

        def moved(head: str, *args: Any) -> tuple:
            return (head, *(placed[x] if sort in SORTS else x for x, sort in zip(args, heads()[head].args)))

        for row in instance.terms.rows:
            if row.head == "Leaf":
                for own, given in zip(self.leaves, instance.leaves):
                    own.update({self._leaf_count: given[row.number]} if row.number in given else {})
                row, self._leaf_count = make_node("Leaf", self._leaf_count), self._leaf_count + 1
            placed.append(self.terms.add(*moved(*row)))
        for fact in instance.terms.facts:
            self.terms.fact(*moved(*fact))
        self.terms.named |= instance.terms.named
        self.terms.most_twins += instance.terms.most_twins
        for terms, is_clean in zip(self.clean, instance.clean):
            terms += placed * is_clean

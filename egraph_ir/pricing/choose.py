"""The priced graph that extractors get, and the choice that comes back."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Collection
from typing import Any

from egraph_ir.extract import Graph, extract
from egraph_ir.pricing.alternative import Alternative, Choice, Key, Kind, Mode
from egraph_ir.pricing.alternatives import find_alternatives
from egraph_ir.pricing.costs import Cost, compares_loops
from egraph_ir.pricing.orders import with_each_tile
from egraph_ir.pricing.scopes import Scopes, has_point
from egraph_ir.pricing.sharing import repeated_parts
from egraph_ir.pricing.sites import Sites
from egraph_ir.pricing.speed import KernelSpeed
from egraph_ir.terms.budget import Limits
from egraph_ir.terms.graph import EClass

# At equal cost, the input's form wins, unless it reads a value from control flow that is known otherwise.
_CHANGE, _LEAF = 1e-5, 1e-3
_MOVED_INTO_MAPS = ("Expand", "Collapse", "ExtractSlice")


class ExtractionProblem:
    """The alternatives for one saturated function. They are found once, and priced for each cost."""

    def __init__(self, sites: Sites, *, offers_twins: bool = True) -> None:
        self.sites, self._offers_twins = sites, offers_twins
        self.took_twin = False  # whether the latest choice has a form from exact arithmetic
        self._scopes: dict[bool, Scopes] = {}
        encoded, class_of = sites.encoded, sites.graph.class_of
        self._uses = [
            ((class_of[term], Mode.VALUE), encoded.points[op])
            for op, terms in encoded.roots.items()
            for term in terms
        ]
        self.roots: list[Key] = list(dict.fromkeys(key for key, _ in self._uses))

    def unfold(self, classes: Collection[EClass]) -> None:
        """Withdraw the alternatives that fold these classes."""
        self.sites.foldable -= set(classes)
        self._scopes.clear()

    def scopes(self, cost: Cost) -> Scopes:
        reorders = compares_loops(cost)
        if reorders not in self._scopes:
            found = find_alternatives(self.sites, self.roots, reorders=reorders)
            found |= {} if self._offers_twins else {key: [] for key in found if key[0] in self.sites.twins}
            self._scopes[reorders] = Scopes(self.sites, found)
        return self._scopes[reorders]

    def opens_more(self, choice: Choice, cost: Cost) -> bool:
        """Whether the choice makes something that is new to the rules.

        A refinement does. So does a reshape or a slice that moves into a map, for a cost that compares the
        layouts of operands: the next round composes that map with others.
        """
        if any(one.kind is Kind.REFINED for one in choice.values()):
            return True
        parts = (part for one in choice.values() for part in (one, *(one.parts or {}).values()))
        return compares_loops(cost) and any(
            part.kind in (Kind.PART, Kind.KERNEL) and part.node.head in _MOVED_INTO_MAPS for part in parts
        )

    def is_complete(self, cost: Cost) -> bool:
        """Whether each operand of the skeleton has an alternative that is good where it is used."""
        scopes = self.scopes(cost).of
        return all(has_point(scopes.get(key, ()), point) for key, point in self._uses)

    def choose(
        self, cost: Cost, extractor: str | Callable[..., Any], limits: Limits
    ) -> tuple[Choice | None, bool]:
        """The choice, if there is one by the cutoff, and whether time cut the search for it short.

        A part that would be computed twice is withdrawn, and extraction goes on from there.
        """
        graph, keys, alternatives = self.priced(cost)
        was_hurried = False
        while not limits.is_past_cutoff:
            now = time.monotonic()
            seconds = max((limits.deadline if extractor == "ilp" else limits.cutoff) - now, 0) / 2
            found = extract(graph, extractor, seconds if seconds < math.inf else None)
            was_hurried |= not found.optimal and time.monotonic() >= now + seconds
            picked = found.choices
            choice = {keys[eclass]: alternatives[node] for eclass, node in picked.items()}
            graph.start |= picked
            withdrawn = set(repeated_parts(choice, self.sites))
            stored = [one for one in picked if keys[one] in withdrawn and _withdraw(graph, one, alternatives)]
            if not stored:
                self.took_twin = not self.sites.twins.isdisjoint(eclass for eclass, _ in choice)
                for one in choice.values():
                    if one.parts is not None and isinstance(cost, KernelSpeed):
                        one.tile = cost.tile(one.operations[0])
                return choice, was_hurried
        return None, True

    def priced(self, cost: Cost) -> tuple[Graph, list[Key], list[Alternative]]:
        """The graph, with the key of each class and the alternative of each node."""
        graph, alternatives, good = Graph(), list[Alternative](), self.scopes(cost).alternatives
        refinements = self.sites.graph.refinements
        classes = {key: graph.add_class() for key in good}
        for key, listed in good.items():
            if self.sites.graph.tiles and not isinstance(cost, KernelSpeed):  # which finds its best by itself
                listed = [one for alternative in listed for one in with_each_tile(alternative)]
            # The first is the input's own node, and for a part it is fused: the search starts there.
            graph.start[classes[key]] = len(alternatives)
            is_known = key[0] in refinements and any(map(self._reveals_constant, listed))
            for n, alternative in enumerate(listed):
                is_leaf = alternative.node[:1] == ("Leaf",)
                price = sum(map(cost, alternative.operations)) + _CHANGE * (n > 0)
                price += _LEAF * (is_leaf or (is_known and alternative.kind is not Kind.REFINED))
                needs = [classes[need] for need in alternative.needs]
                graph.add_node(classes[key], price, needs, _label(alternative))
            alternatives += listed
        graph.roots = [classes[root] for root in self.roots]
        return graph, list(classes), alternatives

    def _reveals_constant(self, alternative: Alternative) -> bool:
        """Whether the alternative is a constant that holds in one scope, and may open folds there."""
        graph = self.sites.graph
        nodes = graph.nodes[alternative.needs[0][0]] if alternative.kind is Kind.REFINED else ()
        return any(node.head == "Within" and node.source in graph.constants for node in nodes)


class ConstantProblem(ExtractionProblem):
    """The ways to compute classes at compile time, where no leaf has a value."""

    def __init__(self, sites: Sites, classes: Collection[EClass]) -> None:
        self.sites, self.roots = sites, [(eclass, Mode.VALUE) for eclass in classes]
        alternatives = {
            key: [one for one in listed if one.kind is not Kind.FOLDED and one.node[:1] != ("Leaf",)]
            for key, listed in find_alternatives(sites, self.roots, reorders=False).items()
        }
        self._scopes = {False: Scopes(sites, alternatives)}
        self.roots = [root for root in self.roots if root in self._scopes[False].of]


def _withdraw(graph: Graph, eclass: int, alternatives: list[Alternative]) -> bool:
    """Leave a class only its stored form, if it has one."""
    nodes = graph.class_nodes[eclass]
    stored = [node for node in nodes if alternatives[node].kind in (Kind.LOAD, Kind.SAME)]
    for node in nodes if stored else ():
        if node not in stored:
            graph.node_cost[node] = float("inf")
        graph.start[eclass] = stored[0]
    return bool(stored)


def _label(alternative: Alternative) -> str:
    if alternative.operations:
        return alternative.operations[0].name
    return alternative.node.head if alternative.node else alternative.kind.name.lower()

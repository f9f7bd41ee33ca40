"""Where in the skeleton each alternative can be taken.

An alternative needs its leaves to be defined. One that may trap, or that makes a tensor, is also confined to
where the input computes it. Each key keeps only the alternatives that are good wherever the key is.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable

from egraph_ir.ir.info import Sizing
from egraph_ir.ir.table import OPS, TERMS
from egraph_ir.ir.types import Shape, Tensor, shape_of
from egraph_ir.pricing.alternative import ELEMENTWISE, Alternative, Key, Kind, Mode
from egraph_ir.pricing.sites import Sites
from egraph_ir.terms.graph import EClass, EGraph, Node, arguments
from egraph_ir.terms.spelling import AFFINE, read_op

Scope = tuple[tuple[int, int], ...]  # ordered, disjoint, half-open ranges of points

_TOTAL = ("Leaf", "Const", "Data", "Poison", "Choose", "Iota", "Acc", "Within")  # of those with no definition


class _Constants(Sizing):
    def __init__(self, graph: EGraph) -> None:
        self.graph = graph

    def mixed(self, index: EClass) -> int | None:
        return self.graph.constants.get(index)

    def shape(self, tensor: EClass) -> Shape:
        return shape_of(self.graph.types[tensor].type)


def meet(a: Scope, b: Scope) -> Scope:
    if a == b:
        return a
    if len(a) == 1 == len(b):
        (start, end), (other_start, other_end) = a[0], b[0]
        if start >= other_start and end <= other_end:
            return a
        if start <= other_start and end >= other_end:
            return b
    both, n, m = [], 0, 0
    while n < len(a) and m < len(b):
        start, end = max(a[n][0], b[m][0]), min(a[n][1], b[m][1])
        if start < end:
            both.append((start, end))
        n, m = (n + 1, m) if a[n][1] == end else (n, m + 1)
    return tuple(both)


def has_point(scope: Scope, point: int) -> bool:
    return any(start <= point < end for start, end in scope)


class Scopes:
    """`of[key]` is where a key can be computed, and `alternatives[key]` are those that are good there."""

    def __init__(self, sites: Sites, alternatives: dict[Key, list[Alternative]]) -> None:
        self.sites, self.ends, self.constants = sites, sites.encoded.ends, _Constants(sites.graph)
        self.everywhere: Scope = ((0, self.ends[0]),)
        self.of: dict[Key, Scope] = {}
        self._dominated: dict[tuple[int, ...], Scope] = {}
        own = {one: self._own_scope(key, one) for key, listed in alternatives.items() for one in listed}
        self._settle(alternatives, own)
        self.alternatives = {
            key: [one for one in alternatives[key] if self._scope(one, meet(own[one], scope)) == scope]
            for key, scope in self.of.items()
        }

    def dominated(self, points: Iterable[int]) -> Scope:
        if (points := tuple(points)) not in self._dominated:
            ranges: list[tuple[int, int]] = []
            for point in sorted(points):
                if not ranges or point >= ranges[-1][1]:
                    ranges.append((point, self.ends[point]))
            self._dominated[points] = self.everywhere if ranges[0][0] == 0 else tuple(ranges)
        return self._dominated[points]

    def _settle(self, alternatives: dict[Key, list[Alternative]], own: dict[Alternative, Scope]) -> None:
        """Widest first, so that a key's scope is final when its first alternative becomes possible."""
        listed = [
            (key, one) for key, some in alternatives.items() for one in some if one.kind is not Kind.REFINED
        ]
        missing, users = [len(one.needs) for _, one in listed], defaultdict(list)
        ready: list[tuple[int, int, Scope]] = []

        def push(n: int) -> None:
            if listed[n][0] not in self.of and (scope := self._scope(listed[n][1], own[listed[n][1]])):
                heapq.heappush(ready, (sum(start - end for start, end in scope), n, scope))

        for n, (_, alternative) in enumerate(listed):
            for need in alternative.needs:
                users[need].append(n)
            if not alternative.needs:
                push(n)
        while ready:
            _, n, scope = heapq.heappop(ready)
            if (key := listed[n][0]) not in self.of:
                self.of[key] = scope
                for user in users[key]:
                    missing[user] -= 1
                    if not missing[user]:
                        push(user)

    def _scope(self, alternative: Alternative, scope: Scope) -> Scope:
        for need in alternative.needs:
            other = self.of.get(need, ())
            if other is not self.everywhere and other is not scope:
                scope = other if scope is self.everywhere else meet(scope, other)
        return scope

    def _own_scope(self, key: Key, alternative: Alternative) -> Scope:
        (eclass, mode), node, sites = key, alternative.node, self.sites
        head = node.head if node else None
        if head in ("Leaf", "Within"):
            return self.dominated([sites.encoded.leaves[node.number][1] if head == "Leaf" else node.scope])
        if (
            mode is Mode.SCRATCH
            or eclass not in sites.points
            or alternative.kind in (Kind.REFINED, Kind.FOLDED)
        ):
            return self.everywhere
        if (own := sites.node_points.get(node) or sites.points[eclass])[0] == 0:  # where the function starts
            return self.everywhere
        if node and head not in _TOTAL and self._may_trap(node):
            return self.dominated(own)
        is_tensor = isinstance(sites.graph.types[eclass].type, Tensor)
        is_free = head in ("Empty", "Data") or (
            mode is not Mode.VALUE and head in ("Const", "Splat", "Iota", "Acc")
        )
        return self.dominated(sites.points[eclass]) if is_tensor and not is_free else self.everywhere

    def _may_trap(self, node: Node) -> bool:
        if node.head in ELEMENTWISE:
            name = AFFINE[node.op][1] if node.op in AFFINE else read_op(node.op)[0]
            return name in OPS and OPS[name].may_trap(self.constants, node[-1])
        row = TERMS.get(node.head)
        return not row or row.may_trap(self.constants, *arguments(node))

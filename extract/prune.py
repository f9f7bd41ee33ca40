"""Narrow a graph to the nodes that a cheapest term can need, before the exact search."""

from collections import defaultdict
from heapq import heapify, heappop, heappush
from math import inf

from egraph_ir.extract.graph import Graph

# The nodes still in question, for each class that the roots reach through them.
Candidates = dict[int, list[int]]

# Finding the nodes that lead back to their class takes a bit for each pair of classes on a common cycle.
_LARGEST_COMPONENT = 10_000
# A node is compared with this many cheaper ones, so that a huge class takes no quadratic time.
_RIVALS = 200


def prune(graph: Graph, known_cost: float) -> tuple[Candidates, float]:
    """Candidates that still hold a cheapest term, and a bound on its cost, given some term's cost."""
    class_bound, node_bound = _path_bounds(graph)
    ceiling = known_cost * (1 + 1e-9)
    candidates = _reachable(
        graph,
        {
            eclass: _undominated(graph, [node for node in nodes if node_bound[node] <= ceiling])
            for eclass, nodes in enumerate(graph.class_nodes)
        },
    )
    for component in cyclic_components(graph, candidates):
        if len(component) <= _LARGEST_COMPONENT:
            _drop_circular(graph, candidates, component)
    return _reachable(graph, candidates), max([class_bound[root] for root in graph.roots], default=0.0)


def cyclic_components(graph: Graph, candidates: Candidates) -> list[list[int]]:
    """The groups of classes that can lie on a common cycle."""
    import networkx

    edges = networkx.DiGraph()
    for eclass, nodes in candidates.items():
        edges.add_edges_from((eclass, child) for node in nodes for child in graph.node_children[node])
    return sorted(sorted(group) for group in networkx.strongly_connected_components(edges) if len(group) > 1)


def _path_bounds(graph: Graph) -> tuple[dict[int, float], list[float]]:
    """What each class and each node costs at least: a term pays in full for its dearest path."""
    users = defaultdict(list)
    missing = [len(children) for children in graph.node_children]
    for node, children in enumerate(graph.node_children):
        if graph.node_class[node] not in children:
            for child in children:
                users[child].append(node)
    ready = [(cost, node) for node, cost in enumerate(graph.node_cost) if not missing[node]]
    heapify(ready)
    class_bound: dict[int, float] = {}
    node_bound = [inf] * len(missing)
    while ready:
        bound, node = heappop(ready)
        node_bound[node] = bound
        if (eclass := graph.node_class[node]) not in class_bound:
            class_bound[eclass] = bound
            for user in users[eclass]:
                missing[user] -= 1
                if not missing[user]:
                    heappush(ready, (bound + graph.node_cost[user], user))
    return class_bound, node_bound


def _undominated(graph: Graph, nodes: list[int]) -> list[int]:
    """Drop each node for which another costs no more and needs no other children."""
    needs = {node: frozenset(graph.node_children[node]) for node in nodes}
    kept: dict[frozenset[int], int] = {}
    rivals: list[frozenset[int]] = []
    for node in sorted(nodes, key=lambda node: (graph.node_cost[node], len(needs[node]))):
        if needs[node] not in kept and not any(map(needs[node].issuperset, rivals)):
            kept[needs[node]] = node
            if len(rivals) < _RIVALS:
                rivals.append(needs[node])
    return list(kept.values())


def _reachable(graph: Graph, candidates: Candidates) -> Candidates:
    reached: Candidates = {}
    stack = graph.roots.copy()
    while stack:
        if (eclass := stack.pop()) not in reached:
            reached[eclass] = candidates[eclass]
            for node in candidates[eclass]:
                stack += graph.node_children[node]
    return reached


def _drop_circular(graph: Graph, candidates: Candidates, component: list[int]) -> None:
    """Drop the nodes that cannot be computed without their own class, such as `-(-x)` in the class of `x`.

    `needed` holds a bit for each class that is in every term of a class. It starts full, and shrinks.
    """
    bit = {eclass: 1 << index for index, eclass in enumerate(component)}
    needed = dict.fromkeys(component, (1 << len(component)) - 1)
    users = defaultdict(list)
    for eclass in component:
        for node in candidates[eclass]:
            for child in graph.node_children[node]:
                users[child].append(node)

    def needed_by(node: int) -> int:
        bits = 0
        for child in graph.node_children[node]:
            bits |= needed.get(child, 0)
        return bits

    pending = dict.fromkeys(node for eclass in component for node in candidates[eclass])
    while pending:
        batch, pending = pending, {}
        for node in batch:
            eclass = graph.node_class[node]
            fewer = needed[eclass] & (needed_by(node) | bit[eclass])
            if fewer != needed[eclass]:
                needed[eclass] = fewer
                pending.update(dict.fromkeys(users[eclass]))
    for eclass in component:
        candidates[eclass] = [node for node in candidates[eclass] if not needed_by(node) & bit[eclass]]

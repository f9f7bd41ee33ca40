"""Bottom-up extraction: the cheapest term of each class when nothing is shared."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from math import inf

from egraph_ir.errors import Error
from egraph_ir.extract.extraction import Extraction, price
from egraph_ir.extract.graph import NO_NODE, Graph


def tree(graph: Graph, time_limit: float | None = None) -> Extraction:
    """The term of least tree cost. It takes one pass, which no time limit cuts short."""
    return price(graph, tree_choice(graph))


def tree_choice(graph: Graph) -> list[int]:
    """The node of least tree cost for each class, or NO_NODE where there is no finite term."""
    choice = [NO_NODE] * len(graph.class_nodes)
    settle(graph, range(len(graph.node_class)), choice)
    for root in graph.roots:
        if choice[root] == NO_NODE:
            raise Error(
                f"root class {graph.class_name(root)!r} has no finite term: "
                "each way to compute it meets a cycle, an empty class or an infinite cost"
            )
    return choice


def settle(graph: Graph, nodes: Iterable[int], choice: list[int]) -> list[float]:
    """Fill the gaps in `choice` from `nodes`, at least tree cost, and return that cost for each class.

    Classes already chosen cost nothing.

    This is Knuth's generalization of Dijkstra's algorithm. A class is settled only after the children of
    its node, so no cycle is made, even where costs are zero or their sums overflow.
    """
    costs, children, owner = graph.node_cost, graph.node_children, graph.node_class
    totals = costs.copy()
    missing = [0] * len(costs)
    users: defaultdict[int, list[int]] = defaultdict(list)
    ready = []
    for node in nodes:
        if costs[node] == inf:
            continue
        count = 0
        for child in children[node]:
            if choice[child] == NO_NODE:
                users[child].append(node)
                count += 1
        if count:
            missing[node] = count
        else:
            ready.append((float(costs[node]), node))
    heapify(ready)
    class_cost = [0.0] * len(choice)
    while ready:
        total, node = heappop(ready)
        eclass = owner[node]
        if choice[eclass] != NO_NODE:
            continue
        choice[eclass], class_cost[eclass] = node, total
        for user in users.get(eclass, ()):
            totals[user] += total
            missing[user] -= 1
            if not missing[user] and choice[owner[user]] == NO_NODE:
                heappush(ready, (totals[user], user))
    return class_cost


def repair(graph: Graph, wanted: list[int], bottom_up: list[int]) -> list[int]:
    """Make a term of `wanted`, with a node of `bottom_up` only where it has a gap, a cycle or a dead end."""
    wanted = [fallback if node == NO_NODE else node for node, fallback in zip(wanted, bottom_up)]
    waiting: list[list[int]] = [[] for _ in wanted]
    missing = {}
    ready: list[tuple[bool, int]] = []
    for node in dict.fromkeys(wanted + bottom_up):
        if node != NO_NODE:
            missing[node] = len(graph.node_children[node])
            for child in graph.node_children[node]:
                waiting[child].append(node)

    def offer(node: int) -> None:
        if not missing[node]:
            heappush(ready, (wanted[graph.node_class[node]] != node, node))

    for node in missing:
        offer(node)
    choice = [NO_NODE] * len(wanted)
    while ready:
        node = heappop(ready)[1]
        eclass = graph.node_class[node]
        if choice[eclass] == NO_NODE:
            choice[eclass] = node
            for user in waiting[eclass]:
                missing[user] -= 1
                offer(user)
    return choice

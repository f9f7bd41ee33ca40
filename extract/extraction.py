"""The term that a choice of nodes describes, and its price."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum, inf

from egraph_ir.errors import Error
from egraph_ir.extract.graph import NO_NODE, Graph

_UNSEEN, _OPEN, _DONE = range(3)


@dataclass(frozen=True)
class Extraction:
    """One node for each class that the roots reach, children before their users.

    `dag_cost` counts each node once. `tree_cost` counts it for each use, and is infinite past a float's
    range. No term has a `dag_cost` below `bound`, and `optimal` says that none is below this one's.
    """

    choices: dict[int, int]
    dag_cost: float
    tree_cost: float
    optimal: bool = False
    bound: float = 0.0


class NotATerm(Error):
    """A choice leaves out a class that it needs, or holds a cycle."""


def postorder(graph: Graph, choice: Sequence[int]) -> list[int]:
    """The classes that the roots reach through `choice`, children first."""
    children = graph.node_children
    state = [_UNSEEN] * len(choice)
    order = []
    stack = graph.roots[::-1]
    while stack:
        eclass = stack.pop()
        if eclass < 0:
            state[~eclass] = _DONE
            order.append(~eclass)
        elif state[eclass] == _UNSEEN:
            node = choice[eclass]
            if node == NO_NODE:
                raise NotATerm(f"class {graph.class_name(eclass)!r} is needed, but has no node chosen")
            state[eclass] = _OPEN
            stack.append(~eclass)
            stack += children[node]
        elif state[eclass] == _OPEN:
            raise NotATerm(f"the chosen nodes form a cycle through class {graph.class_name(eclass)!r}")
    return order


def total_cost(graph: Graph, nodes: Iterable[int]) -> float:
    """The sum of some nodes' costs, whatever their order."""
    try:
        return fsum(map(graph.node_cost.__getitem__, nodes))
    except OverflowError:
        return inf


def price(graph: Graph, choice: Sequence[int]) -> Extraction:
    """The extraction that takes node `choice[c]` for each class `c`."""
    costs, children = graph.node_cost, graph.node_children
    choices = {eclass: choice[eclass] for eclass in postorder(graph, choice)}
    unshared = [0.0] * len(choice)
    for eclass, node in choices.items():
        total = float(costs[node])
        for child in children[node]:
            total += unshared[child]
        unshared[eclass] = total
    dag_cost = total_cost(graph, choices.values())
    return Extraction(choices, dag_cost, sum([unshared[root] for root in graph.roots], 0.0))

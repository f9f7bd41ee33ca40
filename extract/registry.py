"""Run an extractor, ours or the user's, and check what goes in and what comes out."""

from collections.abc import Callable, Mapping
from itertools import chain
from math import inf
from numbers import Integral

from egraph_ir.errors import Error
from egraph_ir.extract.extraction import Extraction, NotATerm, price
from egraph_ir.extract.graph import NO_NODE, Graph
from egraph_ir.extract.greedy import greedy
from egraph_ir.extract.ilp import ilp
from egraph_ir.extract.tree import tree

Extractor = Callable[[Graph], Mapping[int, int]]

EXTRACTORS: dict[str, Callable[[Graph, float | None], Extraction]] = {
    "tree": tree,
    "greedy": greedy,
    "ilp": ilp,
}


def extract(
    graph: Graph, extractor: str | Extractor = "greedy", time_limit: float | None = None
) -> Extraction:
    """Choose a node for each class that the roots need.

    `extractor` is a name in `EXTRACTORS`, or a function from the graph to `{class: node}`. After
    `time_limit` seconds a named extractor returns the best term that it has found.
    """
    _check_graph(graph)
    if callable(extractor):
        return _run_custom(graph, extractor)
    if extractor not in EXTRACTORS:
        raise Error(f"unknown extractor {extractor!r}; choose from {', '.join(EXTRACTORS)}")
    if time_limit is not None and not time_limit >= 0:
        raise Error(f"the time limit must be zero or more seconds, not {time_limit}")
    return EXTRACTORS[extractor](graph, time_limit)


def _check_graph(graph: Graph) -> None:
    for node, cost in enumerate(graph.node_cost):
        if not cost >= 0:
            name = graph.node_label[node] or graph.node_name(node)
            raise Error(f"node {name!r} costs {cost}, but a cost must be zero or more")
    named = set(chain(graph.roots, graph.start, chain.from_iterable(graph.node_children)))
    if unknown := named.difference(range(len(graph.class_nodes))):
        raise Error(f"the graph refers to class {min(unknown, key=repr)!r}, which it does not have")
    for eclass, node in graph.start.items():
        if not 0 <= node < len(graph.node_class) or graph.node_class[node] != eclass:
            raise Error(f"the start gives class {graph.class_name(eclass)!r} node {node}, which is not in it")


def _run_custom(graph: Graph, extractor: Extractor) -> Extraction:
    who = f"extractor {getattr(extractor, '__name__', type(extractor).__name__)!r}"
    answer = extractor(graph)
    if not isinstance(answer, Mapping):
        raise Error(f"{who} must return a dict from class to node, not {type(answer).__name__}")
    choice = [NO_NODE] * len(graph.class_nodes)
    for eclass, node in answer.items():
        if not isinstance(eclass, Integral) or not 0 <= int(eclass) < len(choice):
            raise Error(f"{who} chose for class {eclass!r}, which the graph does not have")
        if node not in graph.class_nodes[eclass]:
            raise Error(f"{who} chose node {node!r} for class {eclass}, which does not hold it")
        choice[eclass] = int(node)
    try:
        result = price(graph, choice)
    except NotATerm as error:
        raise Error(f"{who} gave no finite term: {error.message}") from None
    if any(graph.node_cost[node] == inf for node in result.choices.values()):
        raise Error(f"{who} chose a node of infinite cost")
    return result

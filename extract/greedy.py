"""Sharing-aware extraction by local search."""

from egraph_ir.extract.extraction import Extraction, price
from egraph_ir.extract.graph import NO_NODE, Graph
from egraph_ir.extract.selection import Selection
from egraph_ir.extract.tree import settle, start_choice, tree_choice


def greedy(graph: Graph, time_limit: float | None = None) -> Extraction:
    """A term of low DAG cost, never above that of the graph's `start`."""
    bottom_up = tree_choice(graph)
    term = Selection(graph, start_choice(graph, bottom_up))
    for _ in range(8):
        picks = [node if count else NO_NODE for node, count in zip(term.choice, term.uses)]
        settle(graph, [n for n, c in enumerate(graph.node_class) if not term.uses[c]], picks)
        term.journal.clear()
        for eclass in term.live():
            for node in graph.class_nodes[eclass]:
                if term.uses[eclass] and node != term.choice[eclass] and term.switch(node, picks, 0) is None:
                    term.switch(node, bottom_up, 0)
        if not term.journal:
            break
    return price(graph, term.choice)

"""The priced graphs of all functions as one, for other tools."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from egraph_ir.explore.held import Held
from egraph_ir.extract import Graph
from egraph_ir.ir.nodes import Value
from egraph_ir.pricing.alternative import Mode
from egraph_ir.pricing.costs import Cost


def joined(functions: Sequence[Held], names: Mapping[Value, str], cost: Cost) -> Graph:
    """A class is named for its function, its value and how that is wanted: `@main %3 inline`."""
    whole = Graph()
    for held in (held for held in functions if held.saturated.problem.is_complete(cost)):
        (graph, keys, _), named = held.saturated.problem.priced(cost), held.class_names(names)
        classes, nodes = len(whole.class_nodes), len(whole.node_class)
        for subject, mode in keys:
            value = subject.type if mode is Mode.SCRATCH else named.get(subject, [f"c{subject}"])[0]
            whole.add_class(f"@{held.name} {value} {mode.name.lower()}")
        for eclass, price, children, label in zip(
            graph.node_class, graph.node_cost, graph.node_children, graph.node_label
        ):
            whole.add_node(classes + eclass, price, [classes + child for child in children], label)
        whole.roots += [classes + root for root in graph.roots]
        whole.start |= {classes + eclass: nodes + node for eclass, node in graph.start.items()}
    return whole

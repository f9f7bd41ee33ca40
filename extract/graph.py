"""An e-graph of priced nodes, which is all that an extractor sees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import networkx

NO_NODE = -1


class Graph:
    """Classes of equal nodes. Both are numbered from 0 in order of creation, and index the lists below.

    A node's children are classes. Its cost is zero or more; a node of infinite cost is never chosen.
    `start` maps classes to the nodes of a known term. It may be partial, or even cyclic.
    """

    def __init__(self) -> None:
        self.class_nodes: list[list[int]] = []
        self.node_class: list[int] = []
        self.node_cost: list[float] = []
        self.node_children: list[tuple[int, ...]] = []
        self.node_label: list[str] = []
        self.class_names: dict[int, str] = {}
        self.node_names: dict[int, str] = {}
        self.roots: list[int] = []
        self.start: dict[int, int] = {}

    def add_class(self, name: str | None = None) -> int:
        """Make an empty class."""
        eclass = len(self.class_nodes)
        self.class_nodes.append([])
        if name is not None:
            self.class_names[eclass] = name
        return eclass

    def add_node(self, eclass: int, cost: float, children: Sequence[int], label: str = "") -> int:
        """Add one way to compute `eclass`."""
        node = len(self.node_class)
        self.class_nodes[eclass].append(node)
        self.node_class.append(eclass)
        self.node_cost.append(cost)
        self.node_children.append(tuple(children))
        self.node_label.append(label)
        return node

    def class_name(self, eclass: int) -> str:
        """What files and messages call a class."""
        return self.class_names.get(eclass, f"c{eclass}")

    def node_name(self, node: int) -> str:
        """What files and messages call a node."""
        return self.node_names.get(node, f"n{node}")

    def to_networkx(self) -> networkx.MultiDiGraph:
        """Vertices `("class", C)` and `("node", N)`, with edges from classes to nodes to child classes.

        The key of an edge to a child is that child's position.
        """
        import networkx

        result = networkx.MultiDiGraph()
        roots = set(self.roots)
        for eclass in range(len(self.class_nodes)):
            result.add_node(("class", eclass), name=self.class_name(eclass), root=eclass in roots)
        for node, eclass in enumerate(self.node_class):
            vertex = ("node", node)
            result.add_node(
                vertex, name=self.node_name(node), label=self.node_label[node], cost=self.node_cost[node]
            )
            result.add_edge(("class", eclass), vertex)
            for position, child in enumerate(self.node_children[node]):
                result.add_edge(vertex, ("class", child), key=position)
        return result

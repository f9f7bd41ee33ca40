"""What the input program says about each class: where it computes it, with which op, and how often."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from egraph_ir.ir.nodes import Op
from egraph_ir.ir.table import info
from egraph_ir.ir.types import Tensor, element_bytes, element_of, shape_of
from egraph_ir.pricing.folding import foldable
from egraph_ir.pricing.profile import GUESS, Profile
from egraph_ir.terms.encoded import Encoded
from egraph_ir.terms.graph import EClass, EGraph, Node, Sized, in_one_order, operands
from egraph_ir.terms.schema import TWINS


class Sites:
    def __init__(self, encoded: Encoded, graph: EGraph, profile: Profile, *, is_final: bool) -> None:
        """A function `is_final` if it is bufferized here, so no other compiler must recognize its ops."""
        self.is_final, self.compares_loops = is_final, ("compares-loops",) in encoded.terms.facts
        self.encoded, self.graph, self.profile = encoded, graph, profile
        self.points: dict[EClass, list[int]] = defaultdict(list)
        self.node_points: dict[Node, list[int]] = defaultdict(list)
        self.first_node: dict[EClass, Node] = {}
        self.origins: dict[EClass | Node, Op] = {}  # the op whose location a class or a node takes
        self.ops: dict[EClass, list[Op]] = defaultdict(list)  # those outside linalg bodies
        self.numbers: dict[EClass, int] = {}
        self.twins = {eclass for eclass, nodes in enumerate(graph.nodes) for x in nodes if x.head in TWINS}
        # What a law has made and a limit stopped before it got its type.
        self._unfinished = {
            eclass
            for eclass, nodes in enumerate(graph.nodes)
            if eclass not in graph.types and all(node.head in TWINS for node in nodes)
        }
        for term, eclass in graph.class_of.items():
            node, points = graph.node_of[term], encoded.terms.points[term]
            if not points:
                continue
            self.points[eclass] += points
            self.node_points[node] += points
            self.first_node.setdefault(eclass, node)
            if origin := encoded.lifter.origins.get(term):
                self.origins.setdefault(eclass, origin)
                self.origins.setdefault(node, origin)
        for op, terms in encoded.floating.items():
            for term in terms:
                self.ops[graph.class_of[term]].append(op)
        for value, term in encoded.lifter.of.items():
            if value in profile.numbers:
                self.numbers.setdefault(graph.class_of[term], profile.numbers[value])
            elif isinstance(value.type, Tensor) and None in value.type.shape:
                for size, guess in zip(encoded.terms.sizes[term], profile.shape(value)):
                    self.numbers.setdefault(graph.class_of[size], guess)
        self._loops = {op: loop for block, loop in encoded.loops.items() for op in block.ops}
        # Whether the input applies scalar ops to whole tensors. If it does not, neither does the output.
        self.uses_tensor_ops = any(
            isinstance(op.result.type, Tensor) and info(op).elementwise for op in encoded.floating
        )
        self.uses_linalg = any(op.name.startswith("linalg.") for op in (*encoded.floating, *encoded.roots))
        self._shapes: dict[tuple[EClass, ...], Sequence[int]] = {}
        self._useful: dict[EClass, list[Node]] = {}
        self.open = _open_classes(graph)
        self.foldable = foldable(graph) - self.open

    @functools.cached_property
    def chained(self) -> set[EClass]:
        """The contractions that have another for an operand, and those operands."""
        nodes = self.graph.nodes
        sums = [(x, node) for x in self.twins for node in nodes[x] if node.head in TWINS and node[1].summed]
        summing = {eclass for eclass, _ in sums}
        return {x for eclass, node in sums for one in summing & {*node[2:]} for x in (eclass, one)}

    def runs(self, eclass: EClass) -> float | None:
        points = self.points.get(eclass)
        return self.profile.runs[self.encoded.blocks[points[0]]] if points else None

    def loops(self, eclass: EClass) -> frozenset[Hashable]:
        """The innermost loops around the input's ops for a class."""
        return frozenset(map(self._loops.__getitem__, self.ops.get(eclass, ())))

    def nodes(self, eclass: EClass) -> list[Node]:
        """The nodes worth offering: a constant alone, and one of each commuted pair. The input's is first."""
        if eclass in self._useful:
            return self._useful[eclass]
        nodes = self.graph.nodes[eclass]
        if self._unfinished:
            nodes = [node for node in nodes if self._unfinished.isdisjoint(operands(node))]
        if len(nodes) > 1:
            first, distinct = self.first_node.get(eclass), dict[Node, Node]()
            constants = [node for node in nodes if node.head in ("Const", "Data")]
            if constants and first is not None and None in shape_of(self.graph.types[eclass].type):
                constants.append(first)  # a splat needs its sizes, which can cost more than the input's op
            for node in constants or sorted(
                nodes, key=lambda node: (node != first, node not in self.node_points)
            ):
                commutes = node.head == "Binary" and ("commutative", node.op) in self.encoded.terms.facts
                if eclass not in operands(node) and (eclass in self.open or not _is_open(node, self.open)):
                    distinct.setdefault(in_one_order(node) if commutes else node, node)
            nodes = list(distinct.values())
        self._useful[eclass] = nodes
        return nodes

    def is_unset(self, eclass: EClass) -> bool:
        refined = self.graph.refinements.get(eclass, ())
        return any(node.head == "Empty" for new in refined for node in self.graph.nodes[new])

    def dynamic(self, indices: Iterable[EClass]) -> list[EClass]:
        return [index for index in indices if index not in self.graph.constants]

    def shape(self, sizes: tuple[EClass, ...]) -> Sequence[int]:
        if (shape := self._shapes.get(sizes)) is None:
            constants = self.graph.constants
            shape = self._shapes[sizes] = tuple(
                max(constants[size], 0) if size in constants else max(self.numbers.get(size, GUESS), 1)
                for size in sizes
            )
        return shape

    def count(self, sizes: tuple[EClass, ...]) -> int:
        return math.prod(self.shape(sizes))

    def bytes(self, of: Sized) -> int:
        return self.count(of.sizes) * element_bytes(element_of(of.type)) if isinstance(of.type, Tensor) else 0


def _open_classes(graph: EGraph) -> set[EClass]:
    """The classes that cannot be computed without an accumulator, and so exist only inside a reduction."""
    waiting = [
        eclass for eclass, nodes in enumerate(graph.nodes) if any(node.head == "Acc" for node in nodes)
    ]
    users: dict[EClass, list[EClass]] = defaultdict(list)
    for eclass, nodes in enumerate(graph.nodes) if waiting else ():
        for operand in (operand for node in nodes for operand in _outer_operands(node)):
            users[operand].append(eclass)
    found = set(waiting)
    while waiting:
        new = [user for user in users[waiting.pop()] if user not in found]
        found.update(new)
        waiting += new
    waiting = sorted(found)
    while waiting:
        eclass = waiting.pop()
        if eclass in found and any(not _is_open(node, found) for node in graph.nodes[eclass]):
            found.remove(eclass)
            waiting += users[eclass]
    return found


def _is_open(node: Node, open_classes: set[EClass]) -> bool:
    return node.head == "Acc" or not open_classes.isdisjoint(_outer_operands(node))


def _outer_operands(node: Node) -> Sequence[EClass]:
    return node.inits if node.head == "Reduce" else operands(node)

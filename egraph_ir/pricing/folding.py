"""Which of the classes that rules call known are worth storing as constants."""

from __future__ import annotations

import math

from egraph_ir.ir.affine import variables
from egraph_ir.ir.types import Float, Int, Tensor, element_of, shape_of
from egraph_ir.terms.graph import EClass, EGraph, Node, operands

# A new constant has at most this many times the elements of the largest one, or else so many.
GROWTH, SMALL = 8, 1 << 22

_UNIFORM = ("Const", "Splat", "Empty", "Acc", "Poison")
_ELEMENTWISE = ("Unary", "Binary", "Ternary", "Bitcast", "Cast", "Factor")
_REARRANGING = ("Expand", "Collapse", "Reshape", "ExtractSlice", "Pad", "Pack", "Unpack")


def foldable(graph: EGraph) -> set[EClass]:
    """The known classes that are no constant yet, no broadcast, and not far larger than their sources."""
    varying: dict[EClass, set[int]] = {}  # the dimensions along which a class is not known to repeat itself
    waiting = sorted(graph.known)
    while len(waiting) > len(
        waiting := [eclass for eclass in waiting if not _settle(graph, eclass, varying)]
    ):
        pass
    counts = {
        eclass: math.prod(size or 0 for size in shape_of(graph.types[eclass].type)) for eclass in varying
    }
    most = max(
        SMALL, GROWTH * max((counts[eclass] for eclass in varying if _is_constant(graph, eclass)), default=0)
    )
    return {
        eclass
        for eclass, count in counts.items()
        if 0 < count <= most
        and _is_full(graph, eclass, varying)
        and _is_plain(graph, eclass)
        and not _is_constant(graph, eclass)
        and not any(
            node.head in _UNIFORM for node in graph.nodes[eclass] if count > 1 or node.head != "Splat"
        )
    }


def _is_constant(graph: EGraph, eclass: EClass) -> bool:
    return any(node.head in ("Const", "Data", "Op") for node in graph.nodes[eclass])


def _is_plain(graph: EGraph, eclass: EClass) -> bool:
    of = graph.types[eclass].type
    return isinstance(element_of(of) if isinstance(of, Tensor) and not of.encoding else of, Int | Float)


def _is_full(graph: EGraph, eclass: EClass, varying: dict[EClass, set[int]]) -> bool:
    return all(
        size == 1 or dim in varying[eclass] for dim, size in enumerate(shape_of(graph.types[eclass].type))
    )


def _settle(graph: EGraph, eclass: EClass, varying: dict[EClass, set[int]]) -> bool:
    nodes = [
        node
        for node in graph.nodes[eclass]
        if node.head != "Leaf" and all(x in varying for x in operands(node))
    ]
    if nodes and eclass in graph.types:
        varying[eclass] = set.intersection(*(_varying(graph, eclass, node, varying) for node in nodes))
    return eclass in varying


def _varying(graph: EGraph, eclass: EClass, node: Node, varying: dict[EClass, set[int]]) -> set[int]:
    head, given = node.head, operands(node)
    every = set(range(len(shape_of(graph.types[eclass].type))))
    if head in _UNIFORM:
        return set()
    if head == "Iota":
        return {node.dim}
    if head == "View":
        results = node.map.results
        return {dim for source in varying[node.source] for dim in variables(results[source])}
    if head in ("Contract", "Addition"):
        reads = zip((node.indexing.left, node.indexing.right), given)
        return every & {
            dim for indices, x in reads for source in varying[x] for dim in variables(indices[source])
        }
    if head in _ELEMENTWISE or head == "Extract":
        return set().union(*(varying[x] for x in given[head == "Extract" :]))
    if head in _REARRANGING:
        return every if _is_full(graph, given[0], varying) else set()
    if head == "InsertSlice":  # a small piece in a large tensor of one value is mostly a broadcast too
        return every if any(_is_full(graph, x, varying) for x in given[:2]) else set()
    return every

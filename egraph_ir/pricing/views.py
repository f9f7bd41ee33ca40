"""The index map of each node that only moves elements."""

from __future__ import annotations

import functools

from egraph_ir.ir.affine import AffineMap, Expr, Var, combine, variables
from egraph_ir.ir.types import Shape, Tensor, shape_of
from egraph_ir.terms.graph import EGraph, Node
from egraph_ir.terms.spelling import read_numbers, reshape_map


def source_map(node: Node, graph: EGraph) -> AffineMap | None:
    """From an index of the node to one of its source, if the node is such a view of a plain tensor."""
    if node.head not in ("View", "Cast", "Expand", "Collapse", "ExtractSlice"):
        return None
    own, source = node.sized.type, graph.types[node.source].type
    if not isinstance(own, Tensor) or not isinstance(source, Tensor) or own.encoding or source.encoding:
        return None
    if node.head == "View":
        through: AffineMap = node.map
        return through
    if node.head == "ExtractSlice":
        return _slicing(node, graph)
    if node.head == "Cast":
        return AffineMap.identity(len(own.shape))
    expands = node.head == "Expand"
    return reshape_map(node.groups, own.shape if expands else source.shape, expands)


def _slicing(node: Node, graph: EGraph) -> AffineMap | None:
    """A slice whose dimensions are each static and in bounds, or whole."""
    results: list[Expr] = []
    kept, known = 0, graph.constants.get
    for entry, extent in zip(node.slice, graph.types[node.source].sizes):
        offset, size, stride = (1 if index is None else known(index) for index in entry)
        if offset is None or stride is None or offset < 0 or stride <= 0:
            return None
        is_whole = entry.size == extent and (offset, stride) == (0, 1)
        if not is_whole and not (size and size > 0 and offset + (size - 1) * stride < (known(extent) or 0)):
            return None
        results.append(
            offset if entry.size is None else combine("+", combine("*", Var(kept), stride), offset)
        )
        kept += entry.size is not None
    return AffineMap(kept, tuple(results))


def reads_once(node: Node) -> bool:
    """Whether a view reads no element of its source twice."""
    if node.head != "View":
        return True
    shape, positions = shape_of(node.sized.type), node.map.positions
    return all(size == 1 or dim in positions for dim, size in enumerate(shape))


def is_broadcast(node: Node) -> bool:
    """Whether a view repeats its source along some dimension."""
    if node.head != "View":
        return False
    used = {dim for result in node.map.results for dim in variables(result)}
    return any(size != 1 and dim not in used for dim, size in enumerate(shape_of(node.sized.type)))


@functools.lru_cache(maxsize=4096)
def without_unit_loops(through: AffineMap, loops: Shape) -> AffineMap:
    """The map with 0 for each loop that runs once, so that maps which read the same are equal."""
    if 1 not in loops:
        return through
    return through.after(
        AffineMap(len(loops), tuple(0 if size == 1 else Var(dim) for dim, size in enumerate(loops)))
    )


def loop_order(node: Node) -> tuple[list[int], AffineMap]:
    """The loops of a Reduce from the outermost in, and the map from those to its own numbering."""
    order = read_numbers(node.order) or list(range(len(node.sizes)))
    return order, AffineMap.picking(len(order), [order.index(dim) for dim in range(len(order))])

"""Alternatives for a Reduce in one loop order or tiled, with one layout of each operand, priced together."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from egraph_ir.ir.affine import AffineMap
from egraph_ir.pricing.alternative import COMPUTING, Alternative, Choice, Key, Kind, Mode
from egraph_ir.pricing.kernel_alternatives import kernel_part, reduction, reduction_operation, stored
from egraph_ir.pricing.loops import LoopNest
from egraph_ir.pricing.sites import Sites
from egraph_ir.pricing.tiles import Hint
from egraph_ir.pricing.views import is_broadcast, reads_once, source_map
from egraph_ir.terms.graph import EClass, Node

_MOST_LAYOUTS, _MOST_PARTS, _DEEPEST_VIEW = 4, 32, 4

# The parts that read one operand, the tensor at their end, and the map from the loops to that tensor.
Layout = tuple[Choice, EClass, AffineMap]


def ordered_kernels(sites: Sites, eclass: EClass, node: Node, runs: float) -> Iterator[Alternative]:
    """Such an alternative holds its whole body. A reduction that reads nothing twice is left free to fuse."""
    body, views = _body(sites, node.bodies, runs)
    if len(body) > _MOST_PARTS or all(reads_once(sites.nodes(view)[0]) for view in views):
        yield reduction(sites, eclass, node, runs)
        return
    identity = AffineMap.identity(len(node.sizes))
    choices = [
        list(itertools.islice(_layouts(sites, (view, Mode.INLINE), identity, runs), _MOST_LAYOUTS))
        for view in views
    ]
    for layouts in itertools.islice(itertools.product(*choices), _MOST_LAYOUTS**2):
        parts = body | {key: one for chain, _, _ in layouts for key, one in chain.items()}
        if any(parts[key] is not one for chain, _, _ in layouts for key, one in chain.items()):
            continue  # two operands read one view in different ways
        reads = [stored(sites, tensor, through) for _, tensor, through in layouts]
        values = [need for part in parts.values() for need in part.needs if need[1] is Mode.VALUE]
        values += [(x, Mode.VALUE) for x in (*node.inits, *sites.dynamic(node.sizes))]
        operations = [operation for part in parts.values() for operation in part.operations]
        whole = reduction_operation(sites, eclass, node, runs, reads, _tiles(sites, eclass, node))
        yield Alternative(Kind.KERNEL, node, tuple(values), (whole, *operations), parts)
    if not node.order:
        # The open alternative keeps the class computable. Its strides are unknown, so it is priced twice,
        # and as too scattered for LLVM to vectorize.
        last = reduction(sites, eclass, node, runs, 1 if sites.graph.tiles else 2)
        yield Alternative(last.kind, node, last.needs, last.operations * 2)


def with_each_tile(alternative: Alternative) -> list[Alternative]:
    """The alternative once for each tile that it may take."""
    whole = next(iter(alternative.operations), None)
    if not whole or not isinstance(nest := whole.loops, LoopNest) or not nest.tiles:
        return [alternative]
    rest = alternative.operations[1:]
    return [
        replace(alternative, operations=(whole._replace(loops=nest.with_tile(tile)), *rest), tile=tile)
        for tile in nest.tiles
    ]


def _tiles(sites: Sites, eclass: EClass, node: Node) -> tuple[Hint, ...]:
    """A class may hold reductions with other loops too, so only the tiles that this one has a loop for."""
    sizes = sites.shape(node.sizes)
    offered = sites.graph.tiles.get(eclass, ())
    return tuple(Hint(loop, count) for loop, count in offered if loop < len(sizes) and sizes[loop] >= count)


def _body(sites: Sites, roots: tuple[EClass, ...], runs: float) -> tuple[Choice, list[EClass]]:
    """The parts that the input's body computes, and the classes that they read from memory."""
    parts: Choice = {}
    views, waiting = list[EClass](), list(roots)
    while waiting and len(parts) <= _MOST_PARTS:
        eclass = waiting.pop()
        if (eclass, Mode.INLINE) in parts or eclass in views or not sites.nodes(eclass):
            continue
        node = sites.nodes(eclass)[0]
        is_read = (node.head in COMPUTING and eclass in sites.ops) or source_map(node, sites.graph)
        if is_read or not (part := kernel_part(sites, node, Mode.INLINE, runs)):
            views.append(eclass)
        else:
            parts[eclass, Mode.INLINE] = part
            waiting += [need[0] for need in part.needs if need[1] is Mode.INLINE]
    return parts, views


def _layouts(
    sites: Sites, key: Key, through: AffineMap, runs: float, path: tuple[EClass, ...] = ()
) -> Iterator[Layout]:
    """A tensor from memory, or through a view from the memory of its source. No broadcast is stored."""
    eclass, nodes = key[0], sites.nodes(key[0])
    if not any(map(is_broadcast, nodes)) if path else all(map(reads_once, nodes)):
        yield {key: Alternative(Kind.LOAD, Node(), ((eclass, Mode.VALUE),))}, eclass, through
    # Composed views are nodes of one class, so a View's source is only looked into if it is a reshape.
    for node in nodes if len(path) < _DEEPEST_VIEW else ():
        if (
            (view := source_map(node, sites.graph)) is None
            or node.source in path
            or (node.head == "View" and path and sites.nodes(path[-1])[0].head == "View")
        ):
            continue
        if (part := kernel_part(sites, node, Mode.ACCESS, runs)) is None:
            continue
        for chain, tensor, inner in _layouts(
            sites, part.needs[0], view.after(through), runs, (*path, eclass)
        ):
            yield {key: part} | chain, tensor, inner

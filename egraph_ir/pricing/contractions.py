"""Alternatives for the contractions that laws derive. The next round tiles and fuses them."""

from __future__ import annotations

import math
from collections.abc import Iterator

from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.contractions import Indexing
from egraph_ir.ir.types import Float, element_bytes, element_of, shape_of
from egraph_ir.pricing.alternative import Alternative, Kind, Mode
from egraph_ir.pricing.costs import Operation
from egraph_ir.pricing.kernel_alternatives import stored
from egraph_ir.pricing.loops import LoopNest
from egraph_ir.pricing.sites import Sites
from egraph_ir.terms.graph import EClass, Node

_LEAST_GAIN = 0.03  # a form that only ties with the input's is not worth other rounding and another round


def contractions(
    sites: Sites, eclass: EClass, node: Node, runs: float, *, reorders: bool
) -> Iterator[Alternative]:
    """One for each of two commuted nodes, and where loops matter, for each loop that may be innermost."""
    _, how, left, right = node
    graph = sites.graph
    if (
        not how.summed
        or not all(x in graph.types for x in (eclass, left, right))
        or (left > right and _commutes(sites, eclass, node))
    ):
        return
    of, operands = graph.types[eclass], [graph.types[x] for x in (left, right)]
    extents, static = (
        sites.shape(operands[0].sizes + operands[1].sizes),
        [size for x in operands for size in shape_of(x.type)],
    )
    sizes = [size or extents[how.source(loop)] for loop, size in enumerate(how.sizes)]
    is_static = [
        size is not None or static[how.source(loop)] is not None for loop, size in enumerate(how.sizes)
    ]
    if not _fits(how, sizes, is_static, static):
        return
    runs *= 1 + _LEAST_GAIN
    element, count = element_of(of.type), len(sizes)
    steps, kind = (
        sites.count(of.sizes) * math.prod(sizes[how.rank :]),
        "f" if isinstance(element, Float) else "i",
    )
    body = [
        Operation(f"arith.{name}{kind}", (element, element), (element,), runs * steps)
        for name in ("mul", "add")
    ]
    size, zero = sites.bytes(of), Operation("arith.constant", (), (element,))
    fill = Operation("linalg.fill", (), (of.type,), runs, size, size)
    maps = [*how.maps, AffineMap.picking(count, range(how.rank))]
    needs = tuple((x, Mode.VALUE) for x in (left, right, *sites.dynamic(of.sizes)))
    innermost = (
        [loop for loop in range(how.rank) if sizes[loop] > 1][-2:] if reorders and not graph.tiles else []
    )
    for inner in [count - 1, *innermost]:
        order = [*(loop for loop in range(count) if loop != inner), inner]
        moved = AffineMap.picking(count, [order.index(loop) for loop in range(count)])
        *reads, out = (stored(sites, x, one.after(moved)) for x, one in zip((left, right, eclass), maps))
        trips = [sizes[loop] for loop in order]
        if eclass in sites.chained and not sites.is_final:  # another compiler's tiles make up for short loops
            trips = [1] * (count - 1) + [steps]
        nest = LoopNest(trips, [is_static[loop] for loop in order], reads, [out])
        whole = Operation(
            "linalg.generic",
            tuple(x.type for x in operands),
            (of.type,),
            runs,
            0,
            steps * element_bytes(element),
            nest,
        )
        yield Alternative(Kind.CONTRACTION, node, needs, (whole, fill, zero, *body))


def _commutes(sites: Sites, eclass: EClass, node: Node) -> bool:
    return any(other[0] == node[0] and other[2:] == node[:1:-1] for other in sites.graph.nodes[eclass])


def _fits(how: Indexing, sizes: list[int], is_static: list[bool], dims: list[int | None]) -> bool:
    """A loop that a law has left as a plain index must be as long as that dimension, or linalg rejects it."""
    loops = AffineMap(len(sizes), (*how.left, *how.right)).positions
    return all(
        loop is None or dim is None or not is_static[loop] or dim == sizes[loop]
        for loop, dim in zip(loops, dims)
    )

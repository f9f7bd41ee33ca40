"""Alternatives for kernels, and for the parts of their bodies."""

from __future__ import annotations

from collections.abc import Iterator

from egraph_ir.ir.affine import AffineMap, Apply
from egraph_ir.ir.types import Vector, element_bytes, element_of
from egraph_ir.pricing.alternative import COMPUTING, ELEMENTWISE, OP_NAMES, Alternative, Key, Kind, Mode
from egraph_ir.pricing.costs import Operation, affine_operator
from egraph_ir.pricing.loops import LoopNest, Operand
from egraph_ir.pricing.sites import Sites
from egraph_ir.pricing.tiles import Hint
from egraph_ir.pricing.views import is_broadcast, loop_order, reads_once, source_map
from egraph_ir.terms.graph import EClass, Node, operands
from egraph_ir.terms.spelling import read_loops, read_op

SOURCES = ("Const", "Splat", "Iota", "Acc")  # the parts of a kernel that need no other part
_MOST_DESTINATIONS, _DEEPEST_VIEW = 4, 3


def kernel_part(sites: Sites, node: Node, mode: Mode, runs: float) -> Alternative | None:
    head, types = node.head, sites.graph.types
    if head in SOURCES:
        return _source(sites, node, runs)
    if through := source_map(node, sites.graph):
        return _view(sites, node, through, mode, runs)
    if head not in COMPUTING or mode is Mode.ACCESS:
        return None
    looks_up = head not in ELEMENTWISE  # in its first operand, which is whole
    of, given = node[1 if looks_up else 3], operands(node)
    if isinstance(element_of(of.type), Vector) or not all(map(types.__contains__, given)):
        return None
    needs = tuple(zip(given, (Mode.VALUE if looks_up else Mode.INLINE, *[Mode.INLINE] * len(given))))
    name = OP_NAMES.get(head) or read_op(node.op)[0]
    elements = tuple([element_of(types[x].type) for x in given])
    operation = Operation(name, elements, (element_of(of.type),), runs * sites.count(of.sizes))
    return Alternative(Kind.PART, node, needs, (operation,))


def _source(sites: Sites, node: Node, runs: float) -> Alternative:
    results = (element_of(node.sized.type),)
    if node.head == "Const":
        return Alternative(Kind.PART, node, (), (Operation("arith.constant", (), results),))
    if node.head == "Iota":
        return Alternative(
            Kind.PART,
            node,
            (),
            (Operation("linalg.index", (), results, runs * sites.count(node.sized.sizes)),),
        )
    return Alternative(Kind.PART, node, ((node.source, Mode.VALUE),) if node.head == "Splat" else ())


def _view(sites: Sites, node: Node, through: AffineMap, mode: Mode, runs: float) -> Alternative | None:
    needs = ((node.source, mode if reads_once(node) else Mode.ACCESS),)
    if node.head == "View" and needs[0][1] is Mode.ACCESS and _transposes_weights(sites, node):
        return None
    if node.head in ("View", "Cast"):
        return Alternative(Kind.PART, node, needs)
    # A reshape or a slice in a map hides which op the kernel was, so it must save more than that op.
    operations = [affine_operator("arith.addi", runs)] * 2
    if work := sum(isinstance(result, Apply) for result in through.results):
        # Other compilers know a contraction only while its maps pick loops. Rebuilding splits the loops
        # that a reshape divides, which they like less, so that must spare storing a broadcast.
        if (
            mode is Mode.ACCESS
            and not sites.is_final
            and not any(map(is_broadcast, sites.nodes(needs[0][0])))
        ):
            return None
        operations.append(affine_operator("arith.muli", runs * work * sites.count(node.sized.sizes) / 8))
    return Alternative(Kind.PART, node, needs, tuple(operations))


def _transposes_weights(sites: Sites, view: Node) -> bool:
    """Another compiler transposes weights at compile time, and is slower if a contraction's map does it.

    A view that a rule composed may hide a transpose. The input's own views still lead to the same constant.
    """
    if sites.is_final or sites.compares_loops or sites.graph.nodes[view.source][0].head != "Op":
        return False
    if not any(op.name == "arith.constant" for op in sites.ops.get(view.source, ())):
        return False
    return view not in sites.node_points or set(view.map.positions) == set(range(view.map.dims))


def parallel_kernels(sites: Sites, eclass: EClass, node: Node, runs: float) -> Iterator[Alternative]:
    """The node at the root of a kernel that writes each destination that the input has, or a new one."""
    if part := kernel_part(sites, node, Mode.INLINE, runs):
        of = sites.graph.types[eclass]
        size, nest = sites.bytes(of), _parallel_nest(sites, eclass, node) if sites.compares_loops else ()
        name = "linalg.fill" if node.head in ("Const", "Splat") else _kernel_name(sites, eclass)
        for dest in (*_destinations(sites, eclass), (of, Mode.SCRATCH)):
            whole = Operation(name, (), (of.type,), runs, size * (dest[1] is Mode.SCRATCH), size, nest)
            yield Alternative(Kind.KERNEL, node, (*part.needs, dest), (whole, *part.operations))


def _parallel_nest(sites: Sites, eclass: EClass, node: Node) -> LoopNest:
    """What it reads is known if its root is a View. The Views below may be fused, so it is their source."""
    found: list[Operand] = []
    for _ in range(_DEEPEST_VIEW):
        if node.head != "View" or not (view := source_map(node, sites.graph)):
            break
        found = [stored(sites, node.source, view.after(found[0].through) if found else view)]
        node = next(iter(sites.nodes(node.source)), Node([""]))
    sizes = sites.graph.types[eclass].sizes
    out = stored(sites, eclass, AffineMap.identity(len(sizes)))
    return LoopNest(out.shape, [size in sites.graph.constants for size in sizes], found, [out])


def stored(sites: Sites, eclass: EClass, through: AffineMap) -> Operand:
    of = sites.graph.types[eclass]
    return Operand(
        through, sites.shape(of.sizes), element_bytes(element_of(of.type)), eclass in sites.graph.known
    )


def _destinations(sites: Sites, eclass: EClass) -> list[Key]:
    graph, hints = sites.graph, sites.encoded.lifter.destinations
    found = dict.fromkeys(graph.class_of[hints[op]] for op in sites.ops.get(eclass, ()) if op in hints)
    return [
        (dest, Mode.VALUE)
        for dest in list(found)[:_MOST_DESTINATIONS]
        if graph.types[dest].sizes == graph.types[eclass].sizes
        and all(node.head != "Empty" for node in graph.nodes[dest])
    ]


def _kernel_name(sites: Sites, eclass: EClass) -> str:
    return next((op.name for op in sites.ops.get(eclass, ()) if op.maps is not None), "linalg.generic")


def reduction(sites: Sites, eclass: EClass, node: Node, runs: float, step: int = 1) -> Alternative:
    """A Reduce, whose body is chosen apart from it.

    Its operands are priced as one tensor of its loops, whose elements are `step` apart.
    """
    sizes, inits, bodies = node.sizes, node.inits, node.bodies
    needs = [
        *((body, Mode.INLINE) for body in bodies),
        *((x, Mode.VALUE) for x in (*inits, *sites.dynamic(sizes))),
    ]
    through = AffineMap(len(sizes), (*AffineMap.identity(len(sizes)).results, 0))
    whole = reduction_operation(sites, eclass, node, runs, [Operand(through, (*sites.shape(sizes), step))])
    return Alternative(Kind.KERNEL, node, tuple(needs), (whole,))


def reduction_operation(
    sites: Sites, eclass: EClass, node: Node, runs: float, reads: list[Operand], tiles: tuple[Hint, ...] = ()
) -> Operation:
    _, of, loops, _, n, sizes, _, _ = node
    order, reordered = loop_order(node)
    shape = sites.shape(sizes)
    nest = LoopNest(
        [shape[dim] for dim in order],
        [sizes[dim] in sites.graph.constants for dim in order],
        [read._replace(through=read.through.after(reordered)) for read in reads],
        [stored(sites, eclass, read_loops(loops).maps[n].after(reordered))],
        may_alias=any(init.head in ("Leaf", "ExtractSlice") for init in sites.nodes(node.inits[n])[:1]),
        tiles=tiles,
    )
    given = next((op.operands for op in sites.ops.get(eclass, ()) if op.maps is not None), ())
    written = sites.count(sizes) * element_bytes(element_of(of.type))
    return Operation(
        _kernel_name(sites, eclass), tuple(x.type for x in given), (of.type,), runs, 0, written, nest
    )

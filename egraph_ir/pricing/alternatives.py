"""Every way to compute what the skeleton needs, found from its operands downwards."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from egraph_ir.ir.types import Tensor
from egraph_ir.pricing import kernel_alternatives, op_alternatives
from egraph_ir.pricing.alternative import COMPUTING, ELEMENTWISE, Alternative, Key, Kind, Mode
from egraph_ir.pricing.contractions import contractions
from egraph_ir.pricing.costs import Operation
from egraph_ir.pricing.orders import ordered_kernels
from egraph_ir.pricing.sites import Sites
from egraph_ir.terms.graph import EClass, Node
from egraph_ir.terms.schema import TWINS
from egraph_ir.terms.spelling import AFFINE

_EXTREMES = (Mode.MIN, Mode.MAX)
_IN_KERNELS = frozenset((*COMPUTING, *kernel_alternatives.SOURCES, "View"))


def find_alternatives(sites: Sites, roots: Iterable[Key], *, reorders: bool) -> dict[Key, list[Alternative]]:
    """`reorders` adds other loop orders, which only a cost that looks at loops can tell apart."""
    found: dict[Key, list[Alternative]] = {}
    waiting = [(root, 1.0) for root in roots][::-1]
    while waiting:
        key, runs = waiting.pop()
        if key in found:
            continue
        if key[1] is Mode.SCRATCH:
            alternatives = [op_alternatives.scratch(sites, key[0], runs)]
        else:
            runs = sites.runs(key[0]) or runs
            alternatives = [one for one in _alternatives(sites, *key, runs, reorders) if key not in one.needs]
        found[key] = alternatives
        waiting += [(need, runs) for one in alternatives for need in one.needs if need not in found]
    return found


def _alternatives(
    sites: Sites, eclass: EClass, mode: Mode, runs: float, reorders: bool
) -> Iterator[Alternative]:
    of, bits = sites.graph.types.get(eclass), sites.graph.constants.get(eclass)
    is_tensor, is_closed = of is not None and isinstance(of.type, Tensor), eclass not in sites.open
    is_value = mode is Mode.VALUE
    part_of = kernel_alternatives.kernel_part if is_tensor else op_alternatives.affine_part
    for node in sites.nodes(eclass):
        if node.head in ("Within", "Factor"):
            yield Alternative(Kind.SAME, node, ((node.source, mode),))
        elif not is_value:
            if part := part_of(sites, node, mode, runs):
                yield part
        elif node.head in TWINS:  # one that sums nothing is spelled as an elementwise op too
            yield from contractions(sites, eclass, node, runs, reorders=reorders)
        elif node.head == "Reduce" and reorders:
            if not (node.order and sites.graph.tiles):  # a tile has an order of its own
                yield from ordered_kernels(sites, eclass, node, runs)
        elif is_closed:
            yield from _values(sites, eclass, node, runs, is_tensor)
    if is_value and eclass in sites.foldable and of:
        yield Alternative(Kind.FOLDED, Node(), (), (Operation("arith.constant", (), (of.type,)),))
    is_literal = bits is not None and (is_tensor or abs(bits) < op_alternatives.LARGEST_IN_MAP)
    if mode in _EXTREMES:
        yield Alternative(Kind.SAME, Node(), ((eclass, Mode.INLINE),))
    elif not is_value and is_closed and not is_literal:
        yield Alternative(Kind.LOAD, Node(), ((eclass, Mode.VALUE),))
    for new in sites.graph.refinements.get(eclass, ()) if bits is None else ():
        yield Alternative(Kind.REFINED, Node(), ((new, mode),))


def _values(sites: Sites, eclass: EClass, node: Node, runs: float, is_tensor: bool) -> list[Alternative]:
    head, ops = node.head, sites.ops.get(eclass, ())
    if head == "Leaf":
        return [Alternative(Kind.OP, node)]
    if head == "Reduce":
        return [] if node.order else [kernel_alternatives.reduction(sites, eclass, node, runs)]
    if head == "Binary" and node.op in AFFINE:
        return [op_alternatives.affine_map(sites, node, runs)]
    if head == "Cast" and _sharpens_kernel(sites, node):
        kernels = list(kernel_alternatives.parallel_kernels(sites, eclass, node, runs))
        return [op_alternatives.one_op(sites, eclass, node, runs), *kernels]
    is_dense = is_tensor and not getattr(sites.graph.types[eclass].type, "encoding", "")
    if not is_dense or head not in _IN_KERNELS:
        return [op_alternatives.one_op(sites, eclass, node, runs)]
    # What the input wrote in linalg stays there, apart from a splat. A constant does not become a fill.
    in_linalg = any(op.regions for op in ops)
    is_constant = head == "Const" and not in_linalg and any(op.name == "arith.constant" for op in ops)
    # Nor does a splat, if the function goes on to another compiler with no linalg op to write into it.
    is_constant |= head in ("Const", "Splat") and not (in_linalg or sites.is_final or sites.uses_linalg)
    kernels = [] if is_constant else list(kernel_alternatives.parallel_kernels(sites, eclass, node, runs))
    has_op = head in ("Const", "Splat") or (head in ELEMENTWISE and not in_linalg and sites.uses_tensor_ops)
    single = [op_alternatives.one_op(sites, eclass, node, runs)] if has_op else []
    return kernels + single if in_linalg or not ops else single + kernels


def _sharpens_kernel(sites: Sites, cast: Node) -> bool:
    """Whether the cast gives a parallel kernel's result static sizes, which its loops could have."""
    _, of, source = cast
    given = sites.graph.types[source].type
    return (
        isinstance(of.type, Tensor)
        and isinstance(given, Tensor)
        and not (of.type.encoding or given.encoding)
        and op_alternatives.adds_knowledge(given, of.type)
        and any(op.regions for op in sites.ops.get(source, ()))
        and any(node.head in COMPUTING for node in sites.nodes(source))
    )

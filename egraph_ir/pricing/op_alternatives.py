"""Alternatives for nodes that come back as one op, and for the operators of affine maps."""

from __future__ import annotations

from egraph_ir.ir.info import NUMBERS
from egraph_ir.ir.pure import CALL, Attributes, attributes_of, read_types
from egraph_ir.ir.table import OPS, TERMS
from egraph_ir.ir.types import INDEX, Tensor, Type, element_of
from egraph_ir.pricing.alternative import ELEMENTWISE, OP_NAMES, Alternative, Kind, Mode
from egraph_ir.pricing.costs import Operation, affine_operator, plain_operation
from egraph_ir.pricing.sites import Sites
from egraph_ir.terms.graph import EClass, Node, Sized, arguments, operands
from egraph_ir.terms.schema import make_node
from egraph_ir.terms.spelling import AFFINE, read_op, unescaped

LARGEST_IN_MAP = 1 << 62  # MLIR's parser cannot read the most negative index
_LISTS = {"affine.min": Mode.MIN, "affine.max": Mode.MAX}


def one_op(sites: Sites, eclass: EClass, node: Node, runs: float) -> Alternative:
    head, types, given = node.head, sites.graph.types, _dynamic_operands(sites, node)
    of, needs = types[eclass], tuple((operand, Mode.VALUE) for operand in given)
    if head == "Result" or (head == "Cast" and not adds_knowledge(types[given[0]].type, node.sized.type)):
        return Alternative(Kind.OP, node, needs)
    if head == "Pure":
        return Alternative(Kind.OP, node, needs, (_pure(sites, node, runs, sites.bytes(of)),))
    signature, size = (tuple(types[x].type for x in given if x in types), (of.type,)), sites.bytes(of)
    if head == "Const" and given:
        scalar = Operation("arith.constant", (), (element_of(of.type),))
        return Alternative(
            Kind.OP, node, needs, (plain_operation("tensor.splat", *signature, runs, size), scalar)
        )
    operation = plain_operation(_name(sites, node), *signature, runs if size or given else 1, size)
    if head in ("Const", "Copy", "Pack", "Unpack"):
        operation = operation._replace(allocated=size, written=size)
    elif head in ("Expand", "Collapse") and sites.is_unset(eclass):
        operation = operation._replace(allocated=size)  # two writers cannot share all of one buffer
    return Alternative(Kind.OP, node, needs, (operation,))


def _pure(sites: Sites, node: Node, runs: float, size: int) -> Operation:
    name, types = unescaped(node.name), sites.graph.types
    operands, results = tuple(types[x].type for x in node.operands), read_types(unescaped(node.types))
    operation = plain_operation(name, operands, results, runs, size)
    if name in OPS and name != CALL:
        return operation
    if origin := sites.encoded.terms.named.get(node.attributes):
        return operation._replace(attributes=attributes_of(origin))
    return operation._replace(attributes=Attributes(lambda: unescaped(node.attributes)))


def _name(sites: Sites, node: Node) -> str:
    if node.head in ELEMENTWISE:
        return read_op(node.op)[0]
    return OP_NAMES.get(node.head) or sites.encoded.terms.named[node.name].name


def _dynamic_operands(sites: Sites, node: Node) -> list[EClass]:
    if not (row := TERMS.get(node.head)):
        return [*operands(node), *(sites.dynamic(node.sized.sizes) if node.head == "Const" else ())]
    found: list[tuple[object, EClass]] = []
    list(row.converted(arguments(node), lambda kind, x: found.append((kind, x))))
    return [x for kind, x in found if kind not in NUMBERS or x not in sites.graph.constants]


def adds_knowledge(source: Type, result: Type) -> bool:
    """Whether a cast must stay: one that only forgets sizes is left to the users that need it."""
    if not isinstance(source, Tensor) or not isinstance(result, Tensor):
        return True
    return any(given is None and size is not None for given, size in zip(source.shape, result.shape))


def scratch(sites: Sites, of: Sized, runs: float) -> Alternative:
    """An empty tensor as a destination. Each kernel that writes it pays for its bytes."""
    needs = tuple((size, Mode.VALUE) for size in sites.dynamic(of.sizes))
    return Alternative(
        Kind.SCRATCH, make_node("Empty", of), needs, (Operation("tensor.empty", (), (of.type,), runs),)
    )


def affine_map(sites: Sites, node: Node, runs: float) -> Alternative:
    """An affine operator at the root of its own map."""
    part = affine_part(sites, node, _LISTS.get(node.op, Mode.INLINE), runs)
    assert part is not None
    whole = Operation(node.op if node.op in _LISTS else "affine.apply", (), (INDEX,), runs)
    return Alternative(Kind.AFFINE, node, part.needs, (whole, *part.operations))


def affine_part(sites: Sites, node: Node, mode: Mode, runs: float) -> Alternative | None:
    if node.head == "Const" and mode is Mode.INLINE and abs(node.bits) < LARGEST_IN_MAP:
        return Alternative(Kind.PART, node)
    if node.head != "Binary" or node.op not in AFFINE or _LISTS.get(node.op, Mode.INLINE) is not mode:
        return None
    is_sign = node.op == "affine.mul" and sites.graph.constants.get(node.right) == -1
    operations = () if is_sign else (affine_operator(AFFINE[node.op][1], runs),)
    return Alternative(Kind.PART, node, ((node.left, mode), (node.right, mode)), operations)

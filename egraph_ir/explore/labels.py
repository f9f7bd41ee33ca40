"""What a picture calls each node, in MLIR's words."""

from __future__ import annotations

from collections.abc import Iterable

from egraph_ir.ir.attributes import FLOAT_DTYPES, Number
from egraph_ir.ir.elements import from_bits
from egraph_ir.ir.types import Float, Int, element_of
from egraph_ir.pricing.alternative import ELEMENTWISE, OP_NAMES
from egraph_ir.pricing.sites import Sites
from egraph_ir.terms.graph import EClass, Node, operands
from egraph_ir.terms.spelling import read_loops, read_numbers, read_op, unescaped

_PLAIN = OP_NAMES | {
    "Within": "in one region only",
    "Acc": "accumulator",
    "Factor": "factor",
    "Contract": "linalg.contract",
    "Addition": "plus",
}


def describe(sites: Sites, node: Node) -> tuple[str, list[EClass]]:
    """The label of a node, and the operands to draw. Constant offsets and sizes are part of the label."""
    head, given = node.head, operands(node)
    if head in ("ExtractSlice", "InsertSlice"):
        tensors = given[: 1 + (head == "InsertSlice")]
        columns = " ".join(_indices(sites, column) for column in zip(*node.slice))
        return f"{_PLAIN[head]}\n{columns}", tensors + sites.dynamic(given[len(tensors) :])
    if head in ("Pad", "KeptPad"):
        sides = f"low{_indices(sites, node.low)} high{_indices(sites, node.high)}"
        return f"tensor.pad\n{sides}", [node.source, *sites.dynamic(given[1:-1]), node.padding]
    if head == "Reduce":
        return _reduction(sites, node), [*node.inits, *node.bodies]
    return _label(sites, node), given + (sites.dynamic(node.sized.sizes) if head == "Empty" else [])


def _label(sites: Sites, node: Node) -> str:
    head = node.head
    if head in ELEMENTWISE:
        attrs = read_op(node.op, node.flags)[1]
        flags = [getattr(value, "text", "") for key, value in attrs.items() if key != "pred"]
        return " ".join([node.op, *(flag.removeprefix("#arith.") for flag in flags if flag)])
    if head == "Leaf":
        op = sites.encoded.leaves[node.number][0].op
        return f"result of {op.name}" if op else "argument"
    if head in ("Pure", "Result"):
        return unescaped(node.name) if head == "Pure" else f"result {node.number}"
    if head == "Op":
        return str(sites.encoded.terms.named[node.name].name)
    if head == "Const" and isinstance(element := element_of(node.sized.type), Int | Float):
        return f"arith.constant {_number(node.bits, element)}"
    if head == "Splat" and (origin := sites.origins.get(node)) and origin.name == "linalg.fill":
        return origin.name
    if head == "View":
        return f"read through\n{str(node.map).removeprefix('affine_map<').removesuffix('>')}"
    return f"linalg.index {node.dim}" if head == "Iota" else str(_PLAIN.get(head, head))


def _number(bits: int, of: Int | Float) -> str:
    if isinstance(of, Int) or of.name not in FLOAT_DTYPES:
        return str(Number(bits, of)).partition(" :")[0]
    return str(from_bits(bits, of)[()])


def _reduction(sites: Sites, node: Node) -> str:
    origin = sites.origins.get(node)
    loops = {"reducing": read_loops(node.loops).reductions, "loop order": read_numbers(node.order)}
    lines = (f"{title} {', '.join(f'd{dim}' for dim in dims)}" for title, dims in loops.items() if dims)
    return "\n".join([origin.name if origin else "linalg.generic", *lines])


def _indices(sites: Sites, indices: Iterable[EClass | None]) -> str:
    shown = (1 if index is None else sites.graph.constants.get(index, "?") for index in indices)
    return f"[{', '.join(map(str, shown))}]"

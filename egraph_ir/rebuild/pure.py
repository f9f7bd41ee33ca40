"""A `Pure` node as an op: the input's own, or a new one if a rule made the node."""

from __future__ import annotations

from egraph_ir.errors import Error
from egraph_ir.ir import pure
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.rebuild.sharpen import signature
from egraph_ir.terms.graph import Node
from egraph_ir.terms.spelling import unescaped


def emit_pure(e: Emitter, node: Node) -> Value:
    """The op's first result."""
    given = [e.of(x) for x in node.operands]
    origin = e.sites.origins.get(node) or e.sites.encoded.terms.named.get(node.attributes)
    e.ops.append(op := origin.like(*signature(e, origin, given)) if origin else _built(e, node, given))
    return op.result


def _built(e: Emitter, node: Node, given: list[Value]) -> Op:
    name, attributes = unescaped(node.name), unescaped(node.attributes)
    types = pure.operand_types(attributes) or [e.graph.types[x].type for x in node.operands]
    operands = [e.cast(value, of) for value, of in zip(given, types)]
    try:
        return pure.build(name, attributes, operands, unescaped(node.types), e.loc)
    except ir.MLIRError as error:
        place = e.sites.encoded.terms.purity.sought.get(node.name)
        raise Error(f"a rule builds an invalid op: {error.error_diagnostics[0].message}", place) from None

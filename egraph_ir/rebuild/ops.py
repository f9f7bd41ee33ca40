"""Nodes that come back as one op. Each result type is worked out again from the operands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.attributes import Verbatim
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.table import ELEMENTWISE, TERMS
from egraph_ir.ir.types import Tensor, element_of, most_static, shape_of, with_shape
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.rebuild.pure import emit_pure
from egraph_ir.rebuild.sharpen import signature
from egraph_ir.terms.graph import SIZED_INDEX, EClass, Node, Sized, arguments, type_of
from egraph_ir.terms.spelling import read_numbers, read_op

Classes = Sequence[EClass]


def _opaque(e: Emitter, name: str, n: int, operands: Classes) -> Value:
    original: Op = e.sites.encoded.terms.named[name]
    e.ops.append(op := original.like(*signature(e, original, [e.of(x) for x in operands])))
    return op.results[n]


def _const(e: Emitter, of: Sized, bits: int) -> Value:
    if None in shape_of(of.type):
        return e.value("tensor.splat", [e.constant(element_of(of.type), [bits]), *e.dynamic(*of)], of.type)
    return e.constant(of.type, [bits])


def _elementwise(e: Emitter, spelled: str, flags: int, of: Sized, *operands: EClass) -> Value:
    name, attrs, n = read_op(spelled, flags)
    given, result = [e.of(x) for x in operands], of.type
    if isinstance(result, Tensor):
        shapes = [shape_of(value.type) for value in given]
        result = with_shape(result, shapes[0] if len(set(shapes)) == 1 else most_static(*shapes))
        given = [e.shaped(value, shape_of(result)) for value in given]
    return e.op(name, given, ELEMENTWISE[name].result_types(given[0].type, result), **attrs).results[n]


def _choose(e: Emitter, of: Sized, condition: EClass, first: EClass, second: EClass) -> Value:
    a, b = e.of(first), e.of(second)
    shape = tuple(m if m == n else None for m, n in zip(shape_of(a.type), shape_of(b.type)))
    result = with_shape(of.type, shape)
    return e.value("arith.select", [e.of(condition), e.cast(a, result), e.cast(b, result)], result)


def _copy(e: Emitter, of: Sized, source: EClass, dest: EClass) -> Value:
    return e.moving("linalg.copy", e.of(source), e.of(dest), [AffineMap.identity(len(of.sizes))] * 2).result


# The constructors that no definition of an op claims. Each takes the arguments of its constructor.
_EMITTERS: dict[str, Callable[..., Any]] = {
    "Leaf": lambda e, n: e.copies[e.sites.encoded.leaves[n][0]],
    "Op": _opaque,
    "Result": lambda e, n, source: e.of(source).op.results[n],
    "Const": _const,
    "Data": lambda e, of, text: e.constant(of.type, read_numbers(text)),
    "Poison": lambda e, of: e.value("ub.poison", [], of.type, value=Verbatim("#ub.poison")),
    "Unary": _elementwise,
    "Binary": _elementwise,
    "Ternary": _elementwise,
    "Choose": _choose,
    "Copy": _copy,
}


def emit_op(e: Emitter, node: Node) -> Value:
    if node.head == "Pure":
        return emit_pure(e, node)
    if row := TERMS.get(node.head):
        args = row.converted(arguments(node), lambda _, eclass: eclass)
        return row.build(e, (type_of(node) or SIZED_INDEX).type, *args)
    return _EMITTERS[node.head](e, *node[1:])

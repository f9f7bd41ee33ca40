"""Terms for constants, elementwise ops and affine maps."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from egraph_ir.ir.affine import Apply, Expr, Var
from egraph_ir.ir.attributes import ComplexDense, Dense, Handle, Number
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.dialects.affine import Map
from egraph_ir.ir.literals import complex_elements, sparse_elements
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.table import OPS, info
from egraph_ir.ir.types import INDEX, Complex, Tensor, Type, Unranked, element_of, is_tensor, shape_of
from egraph_ir.terms.lifting import Lift, Lifter
from egraph_ir.terms.spelling import AFFINE, spell_elements, spell_op
from egraph_ir.terms.table import Term, Terms

_ARITIES = {1: "Unary", 2: "Binary", 3: "Ternary"}
_OPERATORS = {operator: name for name, (operator, _) in AFFINE.items()}


def is_plain(of: Type) -> bool:
    """False for the tensors that no kernel can loop over: unranked, or with an encoding."""
    return not isinstance(of, Unranked) and not (isinstance(of, Tensor) and of.encoding)


def _share_static_encoding(values: Sequence[Value]) -> bool:
    """Whether the tensors have one encoding and static sizes, so that a constant can stand for each."""
    types = [x.type for x in values if is_tensor(x.type)]
    encodings = {of.encoding if isinstance(of, Tensor) and None not in of.shape else None for of in types}
    return len(encodings) == 1 and None not in encodings


def opaque(lifter: Lifter, op: Op) -> Sequence[Term]:
    """A pure op that is merged with its equals and otherwise left alone."""
    return [lifter.unknown_sizes(term, x.type) for term, x in zip(opaque_terms(lifter, op), op.results)]


def opaque_terms(lifter: Lifter, op: Op) -> list[Term]:
    types = tuple(value.type for value in (*op.operands, *op.results))
    key = op if any(map(_is_elided, op.attrs.values())) else (op.name, types, *op.attrs.items())
    name, operands = lifter.terms.name(key, op), lifter.list(op.operands)
    return [lifter.terms.add("Op", name, n, operands) for n in range(len(op.results))]


def _is_elided(attribute: object) -> bool:
    """Two elided constants are one attribute to MLIR, but stood for different data."""
    if type(attribute) is not Handle or isinstance(attribute.attribute, ir.DenseElementsAttr):
        return False
    return "__elided__" in str(attribute.attribute)


def constant_term(terms: Terms, of: Type, sizes: Sequence[Term], elements: Sequence[int]) -> Term:
    spelled = spell_elements(elements)
    return terms.typed("Const" if isinstance(spelled, int) else "Data", of, sizes, spelled)


def constant(lifter: Lifter, op: Op) -> Sequence[Term]:
    value, of = op.attrs["value"], op.result.type
    if isinstance(value, ComplexDense):
        return [_complex_constant(lifter, op)]
    if not isinstance(value, Number | Dense):
        (term,) = opaque(lifter, op)
        if ("fold-weights",) in lifter.terms.facts and is_plain(of) and not _is_elided(value):
            lifter.terms.fact("known", term)
        if bits := sparse_elements(value, of):
            elements = (constant_term(lifter.terms, element_of(of), (), [one]) for one in bits)
            lifter.terms.fact("lists", term, lifter.terms.list(elements))
        return [term]
    sizes = [lifter.terms.index(size or 0) for size in of.shape] if isinstance(of, Tensor) else []
    return [constant_term(lifter.terms, of, sizes, value.bits if isinstance(value, Dense) else [value.bits])]


def _complex_constant(lifter: Lifter, op: Op) -> Term:
    (term,), terms, of = opaque(lifter, op), lifter.terms, element_of(op.result.type)
    if isinstance(of, Complex) and (pairs := complex_elements(op.attrs["value"])):
        terms.fact("lists", term, terms.list(terms.typed("ComplexConst", of, (), *pair) for pair in pairs))
    return term


def _poison(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    of = op.result.type
    shape = of.shape if isinstance(of, Tensor) else ()
    if not is_plain(of) or None in shape:
        return opaque(lifter, op)
    return lifter.result(op, "Poison", [lifter.terms.index(size or 0) for size in shape])


def elementwise_terms(
    terms: Terms, op: Op, operands: Sequence[Term], types: Sequence[Type], sizes: Sequence[Term]
) -> list[Term]:
    """The results of an elementwise op, applied at `types`."""
    name, flags = spell_op(op)
    names = [f"{name}#{n}" for n in range(len(types))] if len(types) > 1 else [name]
    for one in names if info(op).commutative else ():
        terms.fact("commutative", one)
    head = _ARITIES[len(operands)]
    return [
        terms.sized(terms.add(head, one, flags, terms.type(of, sizes), *operands), sizes)
        for one, of in zip(names, types)
    ]


def is_whole_select(op: Op) -> bool:
    """Whether the op is an `arith.select` of whole tensors, vectors or memrefs by one condition."""
    of = op.result.type
    return op.name == "arith.select" and element_of(of) != of and element_of(c := op.operands[0].type) == c


def elementwise(lifter: Lifter, op: Op) -> Sequence[Term]:
    terms, types = lifter.terms, [result.type for result in op.results]
    values = (*op.operands, *op.results)
    if not all(is_plain(value.type) for value in values) and not _share_static_encoding(values):
        return opaque(lifter, op)
    if is_whole_select(op):
        condition, first, second = (lifter.of[operand] for operand in op.operands)
        sizes = [
            a if a == b else terms.add("Ternary", "arith.select", 0, terms.type(INDEX), condition, a, b)
            for a, b in zip(lifter.sizes(op.operands[1]), lifter.sizes(op.operands[2]))
        ]
        return lifter.result(op, "Choose", sizes, condition, first, second)
    shared = lifter.refined(types[0], lifter.sizes(op.operands[0]))
    if any(len(shape_of(operand.type)) != len(shape_of(types[0])) for operand in op.operands):
        return opaque(lifter, op)
    return elementwise_terms(terms, op, [lifter.fitted(x, shared) for x in op.operands], types, shared)


def expression(lifter: Lifter, expr: Expr, operands: Sequence[Term]) -> Term:
    if not isinstance(expr, Apply):
        return operands[expr.position] if isinstance(expr, Var) else lifter.terms.index(expr)
    name, right = _OPERATORS[expr.operator], expr.right
    if expr.operator == "+" and isinstance(right, Apply) and (right.operator, right.right) == ("*", -1):
        name, right = "affine.sub", right.left
    return lifter.arithmetic(
        name, expression(lifter, expr.left, operands), expression(lifter, right, operands)
    )


def _affine(lifter: Lifter, op: Op) -> Sequence[Term]:
    operands = [lifter.of[operand] for operand in op.operands]
    results = [expression(lifter, result, operands) for result in op.attrs["map"].results]
    return [functools.reduce(lambda rest, one: lifter.arithmetic(op.name, one, rest), reversed(results))]


LIFTS: dict[str, Lift] = {
    **dict.fromkeys(("arith.constant", "index.constant", "index.bool.constant"), constant),
    "ub.poison": _poison,
    **{name: _affine for name, row in OPS.items() if isinstance(row, Map)},
}

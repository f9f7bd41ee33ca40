"""Affine operators that come back as one `affine.apply`, `affine.min` or `affine.max`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from egraph_ir.ir.affine import Apply, Expr, Var, combine, renumbered, variables
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Value, reachable
from egraph_ir.ir.types import INDEX
from egraph_ir.pricing.alternative import Alternative, Key, Kind
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.terms.spelling import AFFINE


def emit_map(e: Emitter, root: Alternative) -> Value:
    operands: dict[Value, int] = {}

    def results(alternative: Alternative) -> list[Expr]:
        if alternative.kind is Kind.LOAD:
            return [operand(e.of(alternative.needs[0][0]))]
        if alternative.kind is not Kind.AFFINE and alternative.kind is not Kind.PART:
            return part(alternative.needs[0])
        if alternative.node.head == "Const":
            return [alternative.node.bits]
        operator, (left, right) = AFFINE[alternative.node.op][0], map(part, alternative.needs)
        if operator in ("min", "max"):
            return left + right
        if operator == "-":
            return [combine("+", left[0], combine("*", right[0], -1))]
        if operator != "+" and is_dimension(right[0]):
            if operator == "*" and not is_dimension(left[0]):
                return [combine("*", right[0], left[0])]
            if operator == "*":
                return [operand(e.value("arith.muli", [value(left[0]), value(right[0])], INDEX))]
            # A divisor is positive, so this changes nothing but that it may be a symbol.
            right = [operand(e.value("arith.maxsi", [value(right[0]), e.index(1)], INDEX))]
        return [combine(operator, left[0], right[0])]

    def operand(of: Value) -> Expr:
        return Var(operands.setdefault(of, len(operands)))

    def value(expr: Expr) -> Value:
        if isinstance(expr, Var):
            return list(operands)[expr.position]
        return affine_op(e, "affine.apply", [expr], list(operands))

    def is_dimension(expr: Expr) -> bool:
        return any(_is_dimension(e, list(operands)[position]) for position in variables(expr))

    def part(key: Key) -> list[Expr]:
        return results(e.choice[key])

    found, name = results(root), root.node.op
    if isinstance(found[0], Var) and (only := value(found[0])).op in e.ops and len(found) == 1:
        return only
    name = name if name in ("affine.min", "affine.max") else "affine.apply"
    return affine_op(e, name, found, list(operands))


def _is_dimension(e: Emitter, value: Value) -> bool:
    """Whether affine ops compute the value from the index of an affine loop, which may not be a symbol."""

    def operands(one: Value) -> list[Value]:
        return one.op.operands if one.op and one.op.name.startswith("affine.") else []

    return bool(e.affine_indices) and not e.affine_indices.isdisjoint(reachable([value], operands))


def affine_op(builder: Builder, name: str, results: Sequence[Expr], operands: Sequence[Value]) -> Value:
    """The op for these results. An operand is a dimension unless it multiplies or divides another."""
    symbols = sorted({position for result in results for position in _symbols(result)})
    order = sorted({n for result in results for n in variables(result)} - set(symbols)) + symbols
    return builder.value(
        name, [operands[n] for n in order], INDEX, map=renumbered(results, order, len(symbols))
    )


def _symbols(expr: Expr) -> Iterator[int]:
    if isinstance(expr, Apply):
        yield from _symbols(expr.left)
        yield from _symbols(expr.right) if expr.operator == "+" else variables(expr.right)

"""Constants, elementwise ops and affine arithmetic."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Sequence
from typing import Any

from egraph_ir.check.interpreter import Machine
from egraph_ir.check.interpreter.constants import global_buffer
from egraph_ir.check.interpreter.memory import Owner
from egraph_ir.check.validator import arrays, scalars, terms
from egraph_ir.check.validator.arrays import Allocation, Array, Datum, Index, Ref, merged
from egraph_ir.check.validator.machine import Frame, check_type, runs
from egraph_ir.check.validator.scalars import Scalar, overflows
from egraph_ir.check.validator.terms import FALSE, ONE, ZERO, Term, constant, every, some
from egraph_ir.ir.affine import AffineMap, Apply, Expr, Var
from egraph_ir.ir.elements import Elements, Unsupported
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import SEGMENTS, mixed
from egraph_ir.ir.table import ELEMENTWISE, OPS
from egraph_ir.ir.types import Float, Int, Tensor, element_of

LARGEST_TABLE = 256  # a larger constant is an uninterpreted function at a symbolic index
_OVERFLOWING = {"+": "arith.addi", "*": "arith.muli"}


@runs("arith.constant", "index.constant", "index.bool.constant", "ub.poison")
def _constant(frame: Frame, op: Op) -> Datum:
    if op not in frame.run.prepared:
        check_type(of := op.result.type)
        (machine := Machine(frame.run.program, 1 << 30)).execute(op)
        array = _table(machine.values[op.result], element_of(of))
        frame.run.prepared[op] = array if isinstance(of, Tensor) else array.at(())
    return frame.run.prepared[op]


@runs("memref.get_global")
def _get_global(frame: Frame, op: Op) -> Ref:
    path = (*frame.callers[-1][:-1], op.attrs["name"].name)
    buffer = global_buffer(Machine(frame.run.program, 1 << 30), path)
    if not buffer.allocation.read_only:
        raise Unsupported(f"the mutable global @{path[-1]}")
    contents = _table(buffer.read(), buffer.element)
    return arrays.allocate(frame.memory, Allocation(Owner.GLOBAL, read_only=True), contents)


def _table(elements: Elements, of: Any) -> Array:
    shape, values = [constant(size) for size in elements.shape], elements.values
    if elements.mask.any() or not values.size:
        return arrays.unset(shape, of)
    flat = values.reshape(-1) if any(values.strides) else values[(0,) * values.ndim + (None,)]
    data = repr(flat.tolist()).encode() if flat.dtype.hasobject else flat.tobytes()
    element = functools.cache(lambda position: Scalar(scalars.literal(flat[position : position + 1], of)))
    if len(flat) == 1 or (not flat.dtype.hasobject and data == data[: flat.itemsize] * len(flat)):
        return Array(shape, of, lambda _: element(0))
    listed, name = arrays.listed(shape, of, len(flat), element), hashlib.sha256(data).hexdigest()

    def at(index: Index) -> Scalar:
        position = arrays.linear(index, shape)
        is_few = min(position.high - position.low, len(flat)) <= LARGEST_TABLE
        return listed.at(index) if is_few else arrays.arbitrary(name, of, [position], defined=True)

    return Array(shape, of, at)


@runs("tensor.bitcast", *(name for name in ELEMENTWISE if name.startswith(("arith.", "index.", "math."))))
def _elementwise(frame: Frame, op: Op, *operands: Any) -> list[Any]:
    of = op.result.type
    if op.name == "arith.select" and isinstance(operands[0], Scalar) and not isinstance(of, Int | Float):
        return [_select_whole(frame, *operands)]
    function = frame.run.elementwise(op)

    def check(frame: Frame, a: Scalar, b: Scalar) -> None:
        frame.require(~function.undefined(a, b), "it divides by zero, or its quotient overflows")

    if isinstance(operands[0], Scalar):
        if function.row.traps:
            check(frame, *operands)
        if not frame.run.first and "overflowFlags" in OPS[op.name].attributes:
            _assume_no_overflow(frame, op, *operands)
        return function(operands)
    shape = operands[0].shape
    for operand in operands[1:]:
        frame.require_shape(operand.shape, shape)
    if function.row.traps:
        frame.at_every_point(shape, lambda inner, at: check(inner, *[x.at(at) for x in operands]))

    def result(position: int) -> Array:
        def element(index: Index) -> Scalar:
            frame.run.solver.spend(1)
            return function([operand.at(index) for operand in operands])[position]

        return Array(shape, function.types[position], element)

    return [result(position) for position in range(len(op.results))]


def _assume_no_overflow(frame: Frame, op: Op, *operands: Scalar) -> None:
    if op.name in ("arith.addi", "arith.subi", "arith.muli") and op in frame.run.program.feeds_affine:
        a, b = operands
        if not frame.run.elementwise(op).flags:
            frame.require(a.poison | b.poison | ~overflows(op.name, a.value, b.value), "an index overflows")


def _select_whole(frame: Frame, condition: Scalar, a: Any, b: Any) -> Datum:
    chosen: Datum = merged(condition.value, a, b)
    if not isinstance(chosen, Array):
        frame.defined(condition)
        return chosen
    same = every(x.equals(y) for x, y in zip(a.shape, b.shape))
    frame.require(~condition.poison | same, "the condition is poison")
    return merged(condition.poison, arrays.unset(chosen.shape, chosen.type), chosen)


@runs("cf.assert")
def _assert(frame: Frame, op: Op, condition: Scalar) -> None:
    frame.require(frame.defined(condition), "an assertion fails")


def _apply(frame: Frame, operator: str, a: Term, b: Term, is_poison: Term = FALSE) -> Term:
    """The first program's affine arithmetic never overflows. The second's wraps, as compiled code does."""
    if operator in _OVERFLOWING:
        if not frame.run.first and frame.records:
            frame.require(is_poison | ~overflows(_OVERFLOWING[operator], a, b), "affine arithmetic overflows")
        return a + b if operator == "+" else a * b
    if b.low <= 0:
        frame.presume(~is_poison, "a divisor may be poison")
        frame.require(b > 0, f"the right side of {operator} is not positive")
    if operator == "ceildiv":
        return a // b + terms.ite((a % b).equals(0), ZERO, ONE)
    return a // b if operator == "floordiv" else a % b


def evaluated(frame: Frame, expr: Expr, values: Sequence[Term], is_poison: Term = FALSE) -> Term:
    if isinstance(expr, Apply):
        left, right = (evaluated(frame, side, values, is_poison) for side in (expr.left, expr.right))
        return _apply(frame, expr.operator, left, right, is_poison)
    return values[expr.position] if isinstance(expr, Var) else constant(expr)


def map_results(frame: Frame, of: AffineMap, operands: Sequence[Scalar]) -> list[Scalar]:
    values, is_poison = [x.value for x in operands], some(x.poison for x in operands)
    return [Scalar(evaluated(frame, result, values, is_poison), is_poison) for result in of.results]


@runs("affine.apply", "affine.min", "affine.max")
def _affine(frame: Frame, op: Op, *operands: Scalar) -> Scalar:
    if not (results := map_results(frame, op.attrs["map"], operands)):
        raise Unsupported("a map with no results")
    pick = terms.least if op.name == "affine.min" else terms.greatest
    return Scalar(functools.reduce(pick, [result.value for result in results]), results[0].poison)


def count_of(frame: Frame, sizes: Sequence[Term]) -> Term:
    """The product of sizes. A run in which it overflows has no memory to run in."""
    count = ONE
    for size in sizes:
        frame.require(~overflows("arith.muli", count, size) | is_empty(sizes), "a product of sizes overflows")
        count *= size
    return count


def is_empty(shape: Sequence[Term]) -> Term:
    return some(size.equals(0) for size in shape)


def _basis(frame: Frame, op: Op, dynamic: Sequence[Any]) -> list[Term]:
    basis = frame.integers(mixed(op.attrs["static_basis"], dynamic))
    frame.require(every(size > 0 for size in basis), "the basis is not positive")
    count_of(frame, basis)
    return basis


@runs("affine.linearize_index")
def _linearize(frame: Frame, op: Op, *operands: Scalar) -> Scalar:
    count = op.attrs[SEGMENTS][0]
    index, basis = [x.value for x in operands[:count]], _basis(frame, op, op.operands[count:])
    frame.presume(~some(x.poison for x in operands), "an index may be poison")
    bounded = index[count - len(basis) :]
    if "disjoint" in op.attrs:
        frame.require(arrays.within(bounded, basis), "an index is outside its disjoint basis")
    total = index[0] if len(basis) < count else ZERO
    for one, size in zip(bounded, basis):
        total = _apply(frame, "+", _apply(frame, "*", total, size), one)
    return Scalar(total)


@runs("affine.delinearize_index")
def _delinearize(frame: Frame, op: Op, linear: Scalar, *_: Scalar) -> list[Scalar]:
    basis = _basis(frame, op, op.operands[1:])
    if len(basis) < len(op.results):
        basis = [ONE, *basis]
    elif not frame.run.first:
        is_inside = arrays.within([linear.value], [terms.product(basis)])
        frame.require(linear.poison | is_inside, "the index is outside its basis")
    return [Scalar(digit, linear.poison) for digit in arrays.digits(linear.value, basis)]

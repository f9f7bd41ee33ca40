"""Elementwise ops and affine arithmetic.

In the body of a structured op a scalar is an array with one lane for each point that runs at once.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from egraph_ir.check.interpreter.machine import Datum, Machine, defined, runs
from egraph_ir.ir.affine import OPERATORS, AffineMap, substitute
from egraph_ir.ir.attributes import Verbatim
from egraph_ir.ir.elements import Elements, Undefined, masked, rounded, wrapped
from egraph_ir.ir.faults import require_shape
from egraph_ir.ir.info import Arg, Kind
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.table import ELEMENTWISE, info
from egraph_ir.ir.types import INDEX, Float, Int, Tensor, Unranked, Vector, element_of

MOST_REMEMBERED = 100_000
_NO_SIGNED_WRAP = {"overflowFlags": Verbatim("#arith.overflow<nsw>")}


@runs(*ELEMENTWISE)
def _elementwise(machine: Machine, op: Op, *operands: Any) -> Any:
    """A loop nest repeats its index arithmetic, so each op remembers what it gave for scalar integers."""
    if not isinstance(op.results[0].type, Int) or not all(map(_is_plain_integer, operands)):
        return _evaluated(machine, op, operands)
    key, known = (op, *[int(x.values) for x in operands]), machine.remembered
    if key in known:
        machine.counts.operations += 1
    else:
        if len(known) > MOST_REMEMBERED:
            known.clear()
        known[key] = _evaluated(machine, op, operands)
    return known[key]


def _is_plain_integer(operand: Elements) -> bool:
    return operand.poison is None and not operand.values.ndim and operand.values.dtype.kind == "i"


def _evaluated(machine: Machine, op: Op, operands: Sequence[Any]) -> Any:
    of = op.result.type
    if op.name == "arith.select" and isinstance(op.operands[0].type, Int) and not isinstance(of, Int | Float):
        return _select_whole(*operands)
    if isinstance(of, Tensor | Unranked):
        for operand in operands[1:]:
            require_shape(operand.shape, operands[0].shape)
    types = [[element_of(value.type) for value in side] for side in (op.operands, op.results)]
    # Vector kernels compute on the bits of floats, NaNs among them.
    any_choice = machine.wrapping and isinstance(of, Vector)
    results = evaluate(op.name, op.attrs, operands, *types, any_choice=any_choice)
    if not machine.wrapping and op in machine.program.feeds_affine:
        checked = evaluate(op.name, op.attrs | _NO_SIGNED_WRAP, operands, *types)
        if (checked[0].mask != results[0].mask).any():
            raise Undefined("index arithmetic overflows on its way to an affine op")
    machine.counts.operations += results[0].values.size
    if machine.noise and isinstance(element := element_of(of), Float) and "fastmath" in info(op).attributes:
        return _perturbed(results[0], element, machine.noise)
    return results


def _perturbed(exact: Elements, of: Float, noise: np.random.Generator) -> Elements:
    import ml_dtypes  # slow, and folding weights needs the interpreter without it

    limits, wide = ml_dtypes.finfo(exact.values.dtype), exact.values.astype(np.float64)
    least_normal = float(limits.smallest_normal)  # below it, the last place gets no finer
    unit = least_normal / np.where(wide == 0, 1, np.minimum(np.abs(wide), least_normal)) * float(limits.eps)
    values = rounded(np.atleast_1d(wide * (1 + noise.uniform(-4, 4, exact.shape) * unit)), of)
    return Elements(values.reshape(exact.shape), exact.poison)


def _select_whole(condition: Elements, a: Datum, b: Datum) -> Datum:
    """One condition picks between two tensors or memrefs, whose sizes may differ."""
    if condition.mask.any() and isinstance(a, Elements) and a.shape == b.shape:
        return Elements(a.values, np.ones(a.shape, bool))
    return a if defined(condition) else b


@runs("cf.assert")
def _assert(machine: Machine, op: Op, condition: Elements) -> None:
    if not defined(condition).all():
        raise Undefined(f"assertion failed: {op.attrs['msg']}")


def _exact(operands: Sequence[Elements]) -> list[Any]:
    """Python integers, or arrays of them. Poison is read as 1, which no division traps on."""
    arrays = [x.values if x.poison is None else np.where(x.poison, 1, x.values) for x in operands]
    return [array.astype(object) if array.ndim else int(array) for array in arrays]


def _index(exact: Any, operands: Sequence[Elements]) -> Elements:
    values = np.asarray(exact, np.int64)
    if not (masks := [operand.poison for operand in operands if operand.poison is not None]):
        return Elements(values)
    return masked(*np.broadcast_arrays(values, functools.reduce(np.logical_or, masks)))


def _anywhere(condition: Any) -> bool:
    return condition if isinstance(condition, bool) else bool(condition.any())


def _apply(machine: Machine, operator: str, left: Any, right: Any) -> Any:
    if operator not in "+*" and _anywhere(right <= 0):
        raise Undefined(f"the right side of {operator} is not positive")
    exact = OPERATORS[operator](left, right)
    if not _anywhere((exact < -(1 << 63)) | (exact >= 1 << 63)):
        return exact
    if not machine.wrapping:
        raise Undefined("affine arithmetic overflows")
    return INDEX.wrap(exact) if isinstance(exact, int) else wrapped(exact, INDEX).astype(object)


def map_results(machine: Machine, of: AffineMap, operands: Sequence[Elements]) -> list[Elements]:
    values, apply = _exact(operands), functools.partial(_apply, machine)
    return [_index(substitute(result, values, apply), operands) for result in of.results]


@runs("affine.apply", "affine.min", "affine.max")
def _affine(machine: Machine, op: Op, *operands: Elements) -> Elements:
    results = [result.values for result in map_results(machine, op.attrs["map"], operands)]
    if not results:
        raise Undefined("the map has no results")
    return _index(functools.reduce(np.minimum if op.name == "affine.min" else np.maximum, results), operands)


@runs("affine.linearize_index", "affine.delinearize_index")
def _digits(machine: Machine, op: Op, *operands: Elements) -> list[Elements]:
    def number(kind: Kind, x: Any) -> int:
        return machine.integer(x) if kind is Arg.MIXED else _exact([machine.values[x]])[0]

    row: Any = info(op)
    (flag, *args), splits = row.converted(row.arguments(op), number), Arg.RESULT in row.takes
    firsts = range(len(op.results))[::-1] if splits else [flag]
    found = [row.exact(functools.partial(_apply, machine), first, *args) for first in firsts]
    if not found[0][1] and not (splits and machine.wrapping):
        raise Undefined("an index is outside its basis")
    return [_index(digit, operands) for digit, _ in found]

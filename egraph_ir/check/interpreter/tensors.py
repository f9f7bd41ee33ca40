"""Running the ops whose definitions evaluate them, and the other ops on tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from egraph_ir.check.interpreter.lanes import at_points
from egraph_ir.check.interpreter.machine import ELEMENTS_PER_STEP, Machine, defined, runs
from egraph_ir.check.interpreter.memory import MOST_ELEMENTS, Buffer, checked_shape
from egraph_ir.ir.elements import Elements, Static, unset
from egraph_ir.ir.faults import Undefined, require_shape
from egraph_ir.ir.info import NUMBERS, Access, Arg, Kind, OpInfo, Sizing
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import segments, sizes_of
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import Type, Vector, element_of, shape_of


class _Measuring(Sizing):
    def shape(self, tensor: Elements) -> Sequence[int]:
        return tensor.shape

    def entry(self, sizes: Elements, dim: int) -> int:
        return int(sizes.values[sizes.inside([dim])])


def computed(row: OpInfo, of: Type, args: Sequence[Any]) -> Elements:
    """What a definition gives for these arguments."""
    s = _Measuring()
    shape = tuple(row.size(s, dim, *args) for dim in range(len(shape_of(of))))
    if None in shape:
        raise Undefined("the ranks differ")
    require_shape(shape, shape_of(of))
    if Arg.SLICE not in row.takes:  # a slice is checked against its bounds
        checked_shape(shape)
    tensors = (x for kind, arg in zip(row.takes, args) for x in (arg if kind is Arg.TENSORS else [arg]))
    for sizes, tensor in zip(row.promised(s, shape, *args), (x for x in tensors if type(x) is Elements)):
        require_shape(tensor.shape, sizes)
    result: Elements = row.evaluate(Static(shape, element_of(of)), *args)
    return result


def evaluated(machine: Machine, op: Op, *operands: Any, like: str = "") -> Elements:
    """The op's result, or that of the op that it is `like`."""
    row, leading = OPS[like or op.name], iter(operands)

    def datum(kind: Kind, x: Any) -> Any:
        if kind in NUMBERS:
            return machine.integer(x)
        if kind is Arg.BODY:
            return unset((), element_of(op.result.type))
        given = next(leading)
        return Elements(defined(given)) if kind in (Arg.INDEX, Arg.INDICES) else given

    of = (op.results or op.operands[1:])[0].type
    return computed(row, of, list(row.converted(row.arguments(op), datum)))


runs(*(name for name, row in OPS.items() if type(row).evaluate is not OpInfo.evaluate))(evaluated)


@runs("memref.dim", "memref.rank", "vector.from_elements")
def like_tensor(machine: Machine, op: Op, *operands: Any) -> Elements:
    """The op of the tensor dialect with the same name, on tensors with only the sizes of the memrefs."""
    given = [
        Elements(np.broadcast_to(0, x.shape)) if isinstance(x, Buffer) and not n else x
        for n, x in enumerate(operands)
    ]
    return evaluated(machine, op, *given, like=f"tensor.{op.name.partition('.')[2]}")


def new_shape(machine: Machine, op: Op, dynamic: Sequence[Any]) -> tuple[int, ...]:
    """The shape of an op's result, given the values that are its dynamic sizes."""
    if isinstance(of := op.result.type, Vector) and math.prod(of.shape) <= MOST_ELEMENTS:
        return of.shape
    return checked_shape(machine.integers(sizes_of(shape_of(op.result.type), dynamic)))


@runs("bufferization.alloc_tensor")
def _alloc_tensor(machine: Machine, op: Op, *_: Elements) -> Any:
    (sizes, copied, _hint), of = segments(op), element_of(op.result.type)
    return machine.values[copied[0]] if copied else unset(new_shape(machine, op, sizes), of)


@runs("bufferization.dealloc_tensor")
def _dealloc_tensor(machine: Machine, op: Op, tensor: Elements) -> None:
    """A tensor is a value, so there is nothing to free."""


@runs("tensor.generate", "tensor.pad")
def _generated(machine: Machine, op: Op, *operands: Elements) -> Elements:
    """The body gives each element that no source does."""
    of, row = element_of(op.result.type), OPS[op.name]
    if Access.READ in row.takes:
        start = evaluated(machine, op, *operands)
        machine.expect(start.values.size // ELEMENTS_PER_STEP)
        points = evaluated(machine, op, Elements(operands[0].values)).mask
    else:
        points = (start := unset(new_shape(machine, op, op.operands), of)).mask
    at_points(machine, op, result := Buffer.holding(start, of), points)
    return result.read()


@runs("tensor.bitcast")
def _bitcast(machine: Machine, op: Op, source: Elements) -> list[Elements]:
    before, after = ([element_of(x.type)] for x in (op.operands[0], op.result))
    return evaluate("arith.bitcast", {}, [source], before, after)

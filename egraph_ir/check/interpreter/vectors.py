"""Transfers between vectors and tensors or memrefs, and the vector ops that need no attributes."""

from __future__ import annotations

import numpy as np

from egraph_ir.check.interpreter.machine import Datum, Machine, as_buffer, defined, runs
from egraph_ir.check.interpreter.memory import Buffer, grid
from egraph_ir.check.interpreter.tensors import new_shape
from egraph_ir.ir.elements import Elements, Undefined
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import segments
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.types import element_of


@runs("vector.fma")
def _fma(machine: Machine, op: Op, *operands: Elements) -> list[Elements]:
    of = element_of(op.result.type)
    return evaluate("math.fma", {}, operands, [of] * 3, [of])


@runs("vector.shape_cast")
def _shape_cast(machine: Machine, op: Op, source: Elements) -> Elements:
    return source.reshaped(new_shape(machine, op, []))


def _active_lanes(
    machine: Machine, op: Op, buffer: Buffer, shape: tuple[int, ...]
) -> tuple[list[np.ndarray], np.ndarray]:
    """The indices in the buffer of the lanes that are transferred, and which lanes those are."""
    groups = segments(op)
    starts, mask = groups[1 if op.name == "vector.transfer_read" else 2], groups[-1]
    indices = [np.array(start) for start in machine.integers(starts)]
    lanes, active = grid(shape), np.ones(shape, bool)
    dims = op.attrs["permutation_map"].positions
    if mask:
        order = sorted((dim, position) for position, dim in enumerate(dims) if dim is not None)
        active &= defined(machine.values[mask[0]])[tuple(lanes[position] for _, position in order)] != 0
    for dim, lane, in_bounds in zip(dims, lanes, op.attrs["in_bounds"].items):
        if dim is not None:
            if indices[dim] < 0:
                raise Undefined("a transfer starts at a negative index")
            indices[dim] = indices[dim] + lane
            if not in_bounds.bits:
                active &= indices[dim] < buffer.shape[dim]
    return [np.broadcast_to(index, shape)[active] for index in indices], active


@runs("vector.transfer_read")
def _transfer_read(machine: Machine, op: Op, source: Datum, *_: Elements) -> Elements:
    of, shape = element_of(op.operands[0].type), new_shape(machine, op, [])
    buffer = as_buffer(source, of)
    indices, active = _active_lanes(machine, op, buffer, shape)
    result = Buffer.holding(machine.values[segments(op)[2][0]].spread(shape), of)
    result.allocation.store(of, np.flatnonzero(active), buffer.read(indices))
    return result.read()


@runs("vector.transfer_write")
def _transfer_write(machine: Machine, op: Op, vector: Elements, into: Datum, *_: Elements) -> Elements | None:
    buffer = as_buffer(into, element_of(op.operands[1].type), writable=True)
    indices, active = _active_lanes(machine, op, buffer, vector.shape)
    buffer.write(vector.at(active) if indices else vector, indices)
    machine.count_written(buffer, int(active.sum()))
    return buffer.read() if op.results else None

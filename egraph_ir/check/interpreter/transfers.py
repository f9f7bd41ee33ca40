"""Moving vectors from and to tensors and memrefs."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from egraph_ir.check.interpreter.machine import Datum, Machine, as_buffer, defined, runs
from egraph_ir.check.interpreter.memory import Buffer, grid
from egraph_ir.check.interpreter.tensors import new_shape
from egraph_ir.ir.elements import Elements, Undefined, Unsupported, unset
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import segments
from egraph_ir.ir.types import element_of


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
    return machine.values[segments(op)[2][0]].spread(shape).updated([active], buffer.read(indices))


@runs("vector.transfer_write")
def _transfer_write(machine: Machine, op: Op, vector: Elements, into: Datum, *_: Elements) -> Elements | None:
    buffer = as_buffer(into, element_of(op.operands[1].type), writable=True)
    indices, active = _active_lanes(machine, op, buffer, vector.shape)
    buffer.write(vector.at(active) if indices else vector, indices)
    machine.count_written(buffer, int(active.sum()))
    return buffer.read() if op.results else None


def _lane_indices(starts: Sequence[Elements], shape: Sequence[int]) -> list[np.ndarray]:
    """The indices of a vector that lies along the last dimensions of a memref."""
    if len(shape) > len(starts):
        raise Unsupported("vectors of a higher rank than their memref")
    offsets = [*[0] * (len(starts) - len(shape)), *grid(shape)]
    return [np.broadcast_to(defined(start) + offset, shape) for start, offset in zip(starts, offsets)]


def _row(buffer: Buffer, starts: Sequence[Elements], shape: Sequence[int]) -> np.ndarray | None:
    """The addresses of a vector of one dimension that is wholly in bounds, as nearly all are."""
    indices = [int(defined(start)) for start in starts]
    if len(shape) != 1 or not indices or indices[-1] + shape[0] > buffer.shape[-1] or buffer.strides[-1] != 1:
        return None
    first = int(buffer.addresses(indices))
    return np.arange(first, first + shape[0])


@runs("vector.load")
def _load(machine: Machine, op: Op, buffer: Buffer, *starts: Elements) -> Elements:
    """A lane that is out of bounds is poison, provided that its address is still in the allocation."""
    of, shape = element_of(op.result.type), new_shape(machine, op, [])
    if (row := _row(buffer, starts, shape)) is not None:
        return buffer.allocation.load(of, row)
    indices = _lane_indices(starts, shape)
    buffer.require_allocated(buffer.unchecked_addresses(indices))
    inside = np.ones(shape, bool)
    for index, size in zip(indices, buffer.shape):
        inside &= (index >= 0) & (index < size)
    return unset(shape, of).updated([inside], buffer.read([index[inside] for index in indices]))


@runs("vector.store")
def _store(machine: Machine, op: Op, vector: Elements, buffer: Buffer, *starts: Elements) -> None:
    if (addresses := _row(buffer, starts, vector.shape)) is None:
        addresses = buffer.addresses(_lane_indices(starts, vector.shape))
    buffer.allocation.store(buffer.element, addresses, vector)
    machine.count_written(buffer, math.prod(vector.shape))


def _masked_addresses(op: Op, buffer: Buffer, rest: Sequence[Elements]) -> tuple[np.ndarray, np.ndarray]:
    """The addresses of the active lanes, and which those are. `rest` are the operands after the memref."""
    rank, active = len(buffer.shape), defined(rest[-2]) != 0
    if op.name in ("vector.maskedload", "vector.maskedstore"):
        count = int(np.count_nonzero(active))
        is_prefix = active.ndim == 1 and count and active[:count].all()
        if is_prefix and (row := _row(buffer, rest[:rank], [count])) is not None:
            return row, active
        indices = _lane_indices(rest[:rank], active.shape)
        return buffer.addresses([index[active] for index in indices]), active
    addresses = buffer.unchecked_addresses(list(map(defined, rest[:rank]))) + defined(rest[rank].at(active))
    buffer.require_allocated(addresses)
    return addresses, active


@runs("vector.maskedload", "vector.gather")
def _masked_load(machine: Machine, op: Op, source: Datum, *rest: Elements) -> Elements:
    of = element_of(op.result.type)
    buffer = as_buffer(source, of)
    addresses, active = _masked_addresses(op, buffer, rest)
    return rest[-1].updated([active], buffer.allocation.load(of, addresses))


@runs("vector.maskedstore", "vector.scatter")
def _masked_store(machine: Machine, op: Op, into: Datum, *rest: Elements) -> Elements | None:
    buffer = as_buffer(into, element_of(op.operands[0].type), writable=True)
    addresses, active = _masked_addresses(op, buffer, rest)
    buffer.allocation.store(buffer.element, addresses, rest[-1].at(active))
    machine.count_written(buffer, addresses.size)
    return buffer.read() if op.results else None


@runs("memref.prefetch")
def _prefetch(machine: Machine, op: Op, *_: Datum) -> None:
    """A hint, which may name any address."""

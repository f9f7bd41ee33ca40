"""Allocation, views, and the passage between tensors and memrefs."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from egraph_ir.check.interpreter.borrowing import Loan
from egraph_ir.check.interpreter.machine import Machine, defined, runs, scalar
from egraph_ir.check.interpreter.memory import Buffer, Owner, checked_shape, overlap, row_major
from egraph_ir.check.interpreter.scalars import map_results
from egraph_ir.check.interpreter.tensors import like_tensor, new_shape
from egraph_ir.ir.elements import Elements, Undefined, unset
from egraph_ir.ir.faults import require_shape
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import groups_of, kept_dims, segments, slice_of
from egraph_ir.ir.types import MemRef, Strided, Type, element_bytes, element_of, shape_of


def placed(contents: Elements, of: Type, owner: Owner, *, gaps: bool = False) -> Buffer:
    """A new buffer in the layout of `of`. With `gaps`, a dynamic stride or offset is not the obvious one."""
    element, shape = element_of(of), contents.shape
    if not isinstance(of, MemRef) or not isinstance(of.layout, Strided):
        return Buffer.holding(contents, element, owner)
    strides = [stride or 0 for stride in of.layout.strides]
    for dim in reversed(range(len(shape))):
        if of.layout.strides[dim] is None:
            strides[dim] = 1 + gaps + sum(abs(stride) * size for stride, size in zip(strides, shape) if size)
    offset = 3 * gaps if of.layout.offset is None else of.layout.offset
    extent = offset + 1 + sum(max(stride, 0) * size for stride, size in zip(strides, shape))
    whole = Buffer.holding(unset(checked_shape([extent]), element), element, owner)
    buffer = _within_allocation(whole.laid_out(shape, strides, offset))
    buffer.write(contents)
    return buffer


def _within_allocation(buffer: Buffer) -> Buffer:
    if all(buffer.shape):
        reach = [stride * (size - 1) for stride, size in zip(buffer.strides, buffer.shape)]
        start = buffer.base + buffer.offset
        low, high = (start + sum(pick(step, 0) for step in reach) for pick in (min, max))
        if low < 0 or high >= buffer.allocation.cells[buffer.element].values.size:
            raise Undefined("the view reaches outside its allocation")
    return buffer


def _on_heap(machine: Machine, op: Op, contents: Elements) -> Buffer:
    buffer, counts = placed(contents, op.result.type, Owner.HEAP), machine.counts
    machine.heap[buffer.allocation] = op
    counts.allocations += 1
    counts.allocated += buffer.allocation.bytes
    counts.peak = max(counts.peak, sum(allocation.bytes for allocation in machine.heap))
    return buffer


@runs("memref.alloc", "memref.alloca")
def _alloc(machine: Machine, op: Op, *_: Elements) -> Buffer:
    contents = unset(new_shape(machine, op, segments(op)[0]), element_of(op.result.type))
    if op.name == "memref.alloc":
        return _on_heap(machine, op, contents)
    buffer = placed(contents, op.result.type, Owner.STACK)
    machine.stack.append(buffer.allocation)
    return buffer


@runs("bufferization.clone")
def _clone(machine: Machine, op: Op, source: Buffer) -> Buffer:
    machine.count_written(source)
    return _on_heap(machine, op, source.read())


@runs("memref.dealloc")
def _dealloc(machine: Machine, op: Op, buffer: Buffer) -> None:
    allocation = buffer.allocation
    if allocation.owner is not Owner.HEAP:
        raise Undefined(f"{allocation.owner.value} is freed")
    if allocation.freed:
        raise Undefined("a buffer is freed twice")
    allocation.freed = True
    machine.heap.pop(allocation, None)


@runs("memref.copy")
def _copy(machine: Machine, op: Op, source: Buffer, target: Buffer) -> None:
    require_shape(source.shape, target.shape)
    if source.allocation is target.allocation and overlap(source.addresses(), target.addresses()):
        raise Undefined("the source and the target of a copy overlap in part")
    target.write(source.read())
    machine.count_written(target)


@runs("memref.cast", "memref.assume_alignment")
def _cast(machine: Machine, op: Op, source: Buffer) -> Buffer:
    return source


def slice_in(machine: Machine, op: Op, whole: Buffer, part_type: Type) -> Buffer:
    """The part of a buffer that a slicing op names, at the rank of `part_type`."""
    part = slice_of(op)
    return whole.sliced(*map(machine.integers, part)).picked(kept_dims(part.sizes, shape_of(part_type)))


@runs("memref.subview")
def _subview(machine: Machine, op: Op, source: Buffer, *_: Elements) -> Buffer:
    return slice_in(machine, op, source, op.result.type)


def _indices(machine: Machine, op: Op, operands: Sequence[Elements]) -> list[Any]:
    found = map_results(machine, op.attrs["map"], operands) if "map" in op.attrs else operands
    return list(map(defined, found))


@runs("affine.load", "memref.load")
def _load(machine: Machine, op: Op, buffer: Buffer, *operands: Elements) -> Elements:
    return buffer.read(_indices(machine, op, operands))


@runs("affine.store", "memref.store")
def _store(machine: Machine, op: Op, value: Elements, buffer: Buffer, *operands: Elements) -> None:
    buffer.write(value, _indices(machine, op, operands))
    machine.count_written(buffer, 1)


@runs("bufferization.to_tensor")
def _to_tensor(machine: Machine, op: Op, buffer: Buffer) -> Elements:
    allocation, writable = buffer.allocation, "writable" in op.attrs
    allocation.lent |= writable
    return machine.lend(Loan(buffer.read(), allocation, buffer.element, buffer.addresses(), writable))


@runs("bufferization.to_buffer")
def _to_buffer(machine: Machine, op: Op, tensor: Elements) -> Buffer:
    """The buffers of one unset tensor may be the same, since there is nothing that a copy would save."""
    buffer = placed(tensor, op.result.type, Owner.TENSOR)
    if tensor.mask.all():
        buffer.allocation.twins = machine.unset_buffers.setdefault(id(tensor), (tensor, []))[1]
        buffer.allocation.twins.append(buffer.allocation)
    buffer.allocation.read_only = "read_only" in op.attrs
    return buffer


def _inner_stride(buffer: Buffer, dims: Sequence[int]) -> int:
    """The stride of some dimensions taken as one."""
    spread = [dim for dim in dims if buffer.shape[dim] != 1]
    for outer, inner in itertools.pairwise(spread) if all(buffer.shape) else ():
        if buffer.strides[outer] != buffer.strides[inner] * buffer.shape[inner]:
            raise Undefined("the dimensions that are merged are not contiguous")
    return buffer.strides[spread[-1]] if spread else 1


@runs("memref.collapse_shape")
def _collapse_shape(machine: Machine, op: Op, source: Buffer) -> Buffer:
    strides = [_inner_stride(source, group) for group in groups_of(op)]
    return source.laid_out(like_tensor(machine, op, source).shape, strides)


@runs("memref.expand_shape")
def _expand_shape(machine: Machine, op: Op, source: Buffer, *_: Elements) -> Buffer:
    shape = like_tensor(machine, op, source).shape
    strides = [
        outer * stride
        for group, outer in zip(groups_of(op), source.strides)
        for stride in row_major([shape[dim] for dim in group])
    ]
    return source.laid_out(shape, strides or row_major(shape))


@runs("memref.reshape")
def _reshape(machine: Machine, op: Op, source: Buffer, sizes: Buffer) -> Buffer:
    shape = like_tensor(machine, op, source, sizes.read()).shape
    return source.laid_out(shape, row_major(shape))


@runs("memref.transpose")
def _transpose(machine: Machine, op: Op, source: Buffer) -> Buffer:
    return source.picked(op.attrs["permutation"].positions)


@runs("memref.reinterpret_cast")
def _reinterpret_cast(machine: Machine, op: Op, source: Buffer, *_: Elements) -> Buffer:
    (offset,), sizes, strides = map(machine.integers, slice_of(op))
    return _within_allocation(source.laid_out(checked_shape(sizes), strides, offset))


@runs("memref.view")
def _view(machine: Machine, op: Op, source: Buffer, *_: Elements) -> Buffer:
    of, shape = element_of(op.result.type), new_shape(machine, op, op.operands[2:])
    start = source.base * element_bytes(source.element) + machine.integer(op.operands[1])
    if start % element_bytes(of):
        raise Undefined("the view is not aligned")
    source.allocation.show_as(of)
    view = replace(source, element=of, base=start // element_bytes(of))
    return _within_allocation(view.laid_out(shape, row_major(shape), 0))


@runs("memref.extract_strided_metadata")
def _metadata(machine: Machine, op: Op, source: Buffer) -> list[Buffer | Elements]:
    return [source.laid_out([], [], 0), *map(scalar, (source.offset, *source.shape, *source.strides))]


@runs("memref.extract_aligned_pointer_as_index")
def _pointer(machine: Machine, op: Op, source: Buffer) -> Elements:
    """Programs compare these to tell buffers apart, so each allocation gets a number of its own."""
    number = machine.pointers.setdefault(source.allocation, len(machine.pointers) + 1)
    return scalar((number << 32) + source.base * element_bytes(source.element))

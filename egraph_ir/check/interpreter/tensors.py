"""The tensor dialect. A handler also serves the memref op that does the same."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from egraph_ir.check.interpreter.lanes import at_points
from egraph_ir.check.interpreter.machine import (
    ELEMENTS_PER_STEP,
    Datum,
    Machine,
    as_buffer,
    as_elements,
    defined,
    runs,
    scalar,
)
from egraph_ir.check.interpreter.memory import MOST_ELEMENTS, Buffer, checked_shape, grid, require_shape
from egraph_ir.ir.elements import Elements, Undefined, masked, unset
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import expanded_sizes, groups_of, kept_dims, padding_of, segments, sizes_of, slice_of
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.types import Type, Vector, element_of, shape_of


def new_shape(machine: Machine, op: Op, dynamic: Sequence[Any]) -> tuple[int, ...]:
    """The shape of an op's result, given the values that are its dynamic sizes."""
    if isinstance(of := op.result.type, Vector) and math.prod(of.shape) <= MOST_ELEMENTS:
        return of.shape
    return checked_shape(machine.integers(sizes_of(shape_of(op.result.type), dynamic)))


def _element(op: Op) -> Type:
    return element_of(op.result.type)


def _unset_buffer(op: Op, shape: Sequence[int]) -> Buffer:
    require_shape(shape, shape_of(op.result.type))
    return Buffer.holding(unset(checked_shape(shape), _element(op)), _element(op))


@runs("tensor.empty")
def _empty(machine: Machine, op: Op, *_: Elements) -> Elements:
    return unset(new_shape(machine, op, op.operands), _element(op))


@runs("bufferization.alloc_tensor")
def _alloc_tensor(machine: Machine, op: Op, *_: Elements) -> Any:
    sizes, copied, _hint = segments(op)
    return machine.values[copied[0]] if copied else unset(new_shape(machine, op, sizes), _element(op))


@runs("bufferization.dealloc_tensor")
def _dealloc_tensor(machine: Machine, op: Op, tensor: Elements) -> None:
    """A tensor is a value, so there is nothing to free."""


@runs("tensor.splat", "vector.broadcast")
def _splat(machine: Machine, op: Op, value: Elements, *_: Elements) -> Elements:
    return value.spread(new_shape(machine, op, op.operands[1:]))


def joined(op: Op, parts: Sequence[Elements], dim: int) -> Elements:
    if not parts:
        return unset([0], _element(op))
    return masked(
        np.concatenate([x.values for x in parts], dim), np.concatenate([x.mask for x in parts], dim)
    )


@runs("tensor.from_elements", "vector.from_elements")
def _from_elements(machine: Machine, op: Op, *elements: Elements) -> Elements:
    return joined(op, [element.reshaped([1]) for element in elements], 0).reshaped(new_shape(machine, op, []))


@runs("tensor.concat")
def _concat(machine: Machine, op: Op, *parts: Elements) -> Elements:
    along = op.attrs["dim"].bits
    for part in parts:
        require_shape(part.shape, [None if dim == along else size for dim, size in enumerate(parts[0].shape)])
    return joined(op, parts, along)


@runs("tensor.generate")
def _generate(machine: Machine, op: Op, *_: Elements) -> Elements:
    result = _unset_buffer(op, new_shape(machine, op, op.operands))
    at_points(machine, op, result, np.ones(result.shape, bool))
    return result.read()


@runs("tensor.pad")
def _pad(machine: Machine, op: Op, source: Elements, *_: Elements) -> Elements:
    low, high = map(machine.integers, padding_of(op))
    if min(low + high, default=0) < 0:
        raise Undefined("the padding is negative")
    shape = [sum(sizes) for sizes in zip(low, source.shape, high)]
    machine.expect(math.prod(shape) // ELEMENTS_PER_STEP)
    result = _unset_buffer(op, shape)
    result.sliced(low, source.shape, [1] * len(low)).write(source)
    border = np.ones(result.shape, bool)
    border[tuple(slice(start, start + size) for start, size in zip(low, source.shape))] = False
    at_points(machine, op, result, border)
    return result.read()


@runs("tensor.dim", "memref.dim")
def _dim(machine: Machine, op: Op, source: Datum, dim: Elements) -> Elements:
    sizes = Elements(np.array(source.shape, np.int64))
    return as_buffer(sizes, op.result.type).read([defined(dim)])


@runs("tensor.rank", "memref.rank")
def _rank(machine: Machine, op: Op, source: Datum) -> Elements:
    return scalar(len(source.shape))


@runs("tensor.cast", "memref.cast", "memref.assume_alignment")
def _cast(machine: Machine, op: Op, source: Datum) -> Datum:
    return source


@runs("tensor.bitcast")
def _bitcast(machine: Machine, op: Op, source: Elements) -> list[Elements]:
    return evaluate("arith.bitcast", {}, [source], [element_of(op.operands[0].type)], [_element(op)])


@runs("tensor.extract", "memref.load")
def _extract(machine: Machine, op: Op, source: Datum, *indices: Elements) -> Elements:
    return as_buffer(source, op.result.type).read([defined(index) for index in indices])


@runs("tensor.insert", "memref.store")
def _insert(machine: Machine, op: Op, value: Elements, into: Datum, *indices: Elements) -> Elements | None:
    buffer = as_buffer(into, op.operands[0].type, writable=True)
    buffer.write(value, [defined(index) for index in indices])
    machine.count_written(buffer, 1)
    return buffer.read() if op.results else None


def slice_in(machine: Machine, op: Op, whole: Buffer, part_type: Type) -> Buffer:
    """The part of a buffer that a slicing op names, at the rank of `part_type`."""
    part = slice_of(op)
    return whole.sliced(*map(machine.integers, part)).picked(kept_dims(part.sizes, shape_of(part_type)))


@runs("tensor.extract_slice", "memref.subview")
def _extract_slice(machine: Machine, op: Op, source: Datum, *_: Elements) -> Datum:
    part = slice_in(machine, op, as_buffer(source, _element(op)), op.result.type)
    return part if isinstance(source, Buffer) else part.read()


@runs("tensor.insert_slice")
def _insert_slice(machine: Machine, op: Op, source: Elements, into: Elements, *_: Elements) -> Elements:
    whole = as_buffer(into, _element(op), writable=True)
    slice_in(machine, op, whole, op.operands[0].type).write(source)
    return whole.read()


def collapsed_shape(op: Op, shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[dim] for dim in group) for group in groups_of(op)]


def expanded_shape(machine: Machine, op: Op, source: Datum) -> tuple[int, ...]:
    shape = checked_shape(machine.integers(expanded_sizes(op)))
    require_shape(source.shape, collapsed_shape(op, shape))
    require_shape([math.prod(source.shape)], [math.prod(shape)])
    return shape


def reshaped_shape(source: Datum, sizes: Datum) -> tuple[int, ...]:
    shape = checked_shape(defined(as_elements(sizes)).tolist())
    require_shape([math.prod(source.shape)], [math.prod(shape)])
    return shape


@runs("tensor.collapse_shape")
def _collapse_shape(machine: Machine, op: Op, source: Elements) -> Elements:
    shape = collapsed_shape(op, source.shape)
    require_shape([source.values.size], [math.prod(shape)])
    return source.reshaped(shape)


@runs("tensor.expand_shape")
def _expand_shape(machine: Machine, op: Op, source: Elements, *_: Elements) -> Elements:
    return source.reshaped(expanded_shape(machine, op, source))


@runs("tensor.reshape")
def _reshape(machine: Machine, op: Op, source: Elements, sizes: Elements) -> Elements:
    return source.reshaped(reshaped_shape(source, sizes))


@runs("tensor.gather")
def _gather(machine: Machine, op: Op, source: Elements, coordinates: Elements) -> Elements:
    dims, batch = op.attrs["gather_dims"], coordinates.shape[:-1]
    window = [1 if dim in dims else size for dim, size in enumerate(source.shape)]
    points = grid([*batch, *window])
    indices = list(points[len(batch) :])
    for position, dim in enumerate(dims):
        indices[dim] = defined(coordinates)[(*points[: len(batch)], position)]
    result = as_buffer(source, _element(op)).read(indices)
    if len(shape_of(op.result.type)) == len(points):
        return result
    return result.reshaped([*batch, *(size for dim, size in enumerate(window) if dim not in dims)])

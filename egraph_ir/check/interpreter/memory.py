"""Allocations, and the strided views of them that memrefs are."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np

from egraph_ir.ir.elements import Elements, Undefined, Unsupported, inside, masked, unset
from egraph_ir.ir.faults import require_shape, require_slice
from egraph_ir.ir.types import Type, element_bytes

MOST_ELEMENTS = 1 << 27


class OutOfTime(Exception):
    """The deadline has passed."""


class TooLong(Exception):
    """The run needs more steps or memory than it was given."""


def checked_shape(sizes: Sequence[int]) -> tuple[int, ...]:
    if min(sizes, default=0) < 0:
        raise Undefined(f"size {min(sizes)} is negative")
    if math.prod(size or 1 for size in sizes) > MOST_ELEMENTS:
        raise TooLong
    return tuple(sizes)


def row_major(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[dim + 1 :]) for dim in range(len(shape)))


def grid(shape: Sequence[int]) -> tuple[np.ndarray, ...]:
    """For each dimension its indices, shaped so that they broadcast together to `shape`."""
    return np.indices(shape, sparse=True)


class Owner(Enum):
    """Where an allocation lives, in the words of a message."""

    HEAP = "a heap buffer"
    STACK = "a stack buffer"
    GLOBAL = "a global"
    CALLER = "an argument"
    TENSOR = "a tensor's buffer"


@dataclass
class Counts:
    """What a run did. Sizes are in bytes, and `operations` counts each element of each scalar op."""

    allocations: int = 0
    allocated: int = 0
    peak: int = 0
    written: int = 0
    operations: int = 0


class Allocation:
    """Flat memory, with one array for each element type through which `memref.view` shows it."""

    def __init__(self, contents: Elements, of: Type, owner: Owner) -> None:
        self.cells = {of: contents}
        self.owner, self.bytes = owner, contents.values.size * element_bytes(of)
        self.freed = self.read_only = False
        self.lent = False  # to a writable tensor, whose users may leave anything in it
        self.twins: list[Allocation] = []  # those that may or may not be this one

    def show_as(self, of: Type) -> None:
        if of not in self.cells:
            if not next(iter(self.cells.values())).mask.all():
                raise Unsupported("views of bytes as another type")
            self.cells[of] = unset([self.bytes // element_bytes(of)], of).moved(np.copy)

    def load(self, of: Type, addresses: np.ndarray) -> Elements:
        if self.freed:
            raise Undefined(f"{self.owner.value} is read after it was freed")
        values, poison = self.cells[of]
        if poison is None:
            return Elements(values[addresses, ...])
        return masked(values[addresses, ...], poison[addresses, ...])

    def store(self, of: Type, addresses: np.ndarray, new: Elements) -> None:
        if self.freed:
            raise Undefined(f"{self.owner.value} is written after it was freed")
        if self.read_only and addresses.size:
            raise Undefined(f"{self.owner.value} is written, but is read-only")
        self.lent = False
        self.cells[of].values[addresses, ...] = new.values
        self._mark(of, addresses, new.poison)
        for twin in self.twins:
            if twin is not self:
                twin._mark(of, addresses[addresses < twin.cells[of].values.size], np.array(True))
        for other in self.cells if len(self.cells) > 1 else ():
            if other != of:
                size = element_bytes(of)
                hit = (addresses[..., None] * size + np.arange(size)) // element_bytes(other)
                self._mark(other, hit[hit < self.cells[other].values.size], np.array(True))

    def _mark(self, of: Type, addresses: np.ndarray, poison: np.ndarray | None) -> None:
        cells = self.cells[of]
        if poison is not None or cells.poison is not None:
            mask = cells.mask
            mask[addresses] = False if poison is None else poison
            self.cells[of] = Elements(cells.values, mask)


@dataclass(frozen=True, slots=True)
class Buffer:
    allocation: Allocation
    element: Type
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    base: int = 0  # where `memref.view` put the pointer from which `offset` counts

    @staticmethod
    def holding(contents: Elements, of: Type, owner: Owner = Owner.TENSOR, *, copy: bool = True) -> Buffer:
        """A row-major buffer with these contents. Without `copy` it must not be written."""
        flat = contents.moved(np.ndarray.flatten if copy else np.ndarray.ravel)
        return Buffer(Allocation(flat, of, owner), of, 0, contents.shape, row_major(contents.shape))

    def laid_out(self, shape: Sequence[int], strides: Sequence[int], offset: int | None = None) -> Buffer:
        offset = self.offset if offset is None else offset
        return replace(self, offset=offset, shape=tuple(shape), strides=tuple(strides))

    def addresses(self, indices: Sequence[Any] | None = None) -> np.ndarray:
        """Where the elements at `indices` are, or all of them."""
        return self.unchecked_addresses(grid(self.shape) if indices is None else inside(indices, self.shape))

    def unchecked_addresses(self, indices: Sequence[Any]) -> np.ndarray:
        return np.asarray(sum(map(operator.mul, indices, self.strides), self.base + self.offset))

    def require_allocated(self, addresses: np.ndarray) -> None:
        if ((addresses < 0) | (addresses >= self.allocation.cells[self.element].values.size)).any():
            raise Undefined("the access reaches outside its allocation")

    def read(self, indices: Sequence[Any] | None = None) -> Elements:
        return self.allocation.load(self.element, self.addresses(indices))

    def write(self, new: Elements, indices: Sequence[Any] | None = None) -> None:
        if indices is None:
            require_shape(new.shape, self.shape)
        self.allocation.store(self.element, self.addresses(indices), new)

    def sliced(self, offsets: Sequence[int], sizes: Sequence[int], steps: Sequence[int]) -> Buffer:
        for entry in zip(self.shape, offsets, sizes, steps):
            require_slice(*entry)
        start = self.offset + sum(offset * stride for offset, stride in zip(offsets, self.strides))
        strides = [
            step * stride if size > 1 else stride for size, step, stride in zip(sizes, steps, self.strides)
        ]
        return self.laid_out(checked_shape(sizes), strides, start)

    def picked(self, dims: Sequence[int]) -> Buffer:
        return self.laid_out([self.shape[dim] for dim in dims], [self.strides[dim] for dim in dims])


def overlap(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two arrays of addresses share one, without being the same array."""
    return not np.array_equal(first, second) and bool(np.isin(first, second).any())

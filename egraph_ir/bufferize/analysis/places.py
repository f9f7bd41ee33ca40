"""Buffers, the places in them that hold tensors, and whether two places overlap."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from egraph_ir.bufferize.analysis.indices import ONE, ZERO, Indices, Linear
from egraph_ir.bufferize.analysis.layouts import (
    BufferType,
    Groups,
    is_ambiguous,
    regrouped_type,
    subview_type,
    viewable,
)
from egraph_ir.bufferize.analysis.liveness import Scope
from egraph_ir.bufferize.report import Cause
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed, Slice, kept_dims, slice_of, static_shape
from egraph_ir.ir.types import Shape, shape_of

Extent = tuple[Linear, ...]


class Kind(Enum):
    NEW = auto()  # allocated by the function
    GIVEN = auto()  # allocated by the function for a memref that the input frees or hands on
    ARGUMENT = auto()
    CONSTANT = auto()
    EXTERNAL = auto()  # behind a memref of the input's own, or a bridged op's result
    MERGED = auto()  # known only at run time: one of its sources, or an allocation that it now owns


@dataclass(eq=False)
class Buffer:
    kind: Kind
    type: BufferType
    sizes: Sequence[Mixed]
    scope: Scope
    writable: bool = True
    origin: Value | None = None  # the value that becomes its memref, unless it is NEW
    cause: Cause | None = None  # why a NEW buffer is needed
    sources: list[Buffer] = field(default_factory=list)
    bound: Place | None = None  # the place that a carried buffer turned out to be in every iteration
    like: Place | None = None  # what gives a NEW unranked buffer its shape
    oldest: int = 0  # the start of the outermost scope among the buffers that it may be
    first: int = 1 << 62
    last: int = 0
    escapes: bool = False  # it is returned, or handed to another iteration or block

    def __post_init__(self) -> None:
        self.oldest = self.scope.start

    def touch(self, time: int) -> None:
        self.first, self.last = min(self.first, time), max(self.last, time)


def possible(buffers: Iterable[Buffer], since: int = 0) -> Iterator[Buffer]:
    """The buffers and, transitively, their sources, within the scopes that start at `since` or later."""
    waiting, seen = list(buffers), set()
    while waiting:
        if (buffer := waiting.pop()) not in seen and buffer.scope.start >= since:
            seen.add(buffer)
            waiting += buffer.sources
            yield buffer


class Box(NamedTuple):
    """A slice whose offsets, sizes and strides are linear sums, so that two can be compared."""

    offsets: Extent
    sizes: Extent
    strides: Extent
    kept: tuple[int, ...]

    def then(self, inner: Box) -> Box | None:
        """The slice `inner` of this slice as one slice, unless a stride is dynamic."""
        offsets, sizes, strides = map(list, self[:3])
        for dim, offset, size, stride in zip(self.kept, *inner[:3]):
            if strides[dim].terms:
                return None
            by = strides[dim].constant
            offsets[dim], sizes[dim], strides[dim] = offsets[dim] + offset * by, size, stride * by
        return Box(tuple(offsets), tuple(sizes), tuple(strides), tuple(self.kept[dim] for dim in inner.kept))

    def axes(self) -> Iterator[tuple[Linear, Linear, Linear]]:
        return zip(*self[:3])

    def misses(self, other: Box) -> bool:
        return any(
            _precedes(a, b) or _precedes(b, a) or _interleave(a, b) for a, b in zip(self.axes(), other.axes())
        )

    def contains(self, other: Box) -> bool:
        return all(
            a == b
            or (a[2] == b[2] == ONE and (b[0] - a[0]).low >= 0 and (a[0] + a[1] - b[0] - b[1]).low >= 0)
            for a, b in zip(self.axes(), other.axes())
        )


def _precedes(a: Extent, b: Extent) -> bool:
    (offset, size, stride), (start, _, step) = a, b
    if stride.terms or stride.constant <= 0 or step.low <= 0:
        return False
    return (start - offset - (size - ONE) * stride.constant).low > 0


def _interleave(a: Extent, b: Extent) -> bool:
    gap, stride = a[0] - b[0], a[2]
    is_regular = stride == b[2] and not stride.terms and not gap.terms and stride.constant > 1
    return is_regular and gap.constant % stride.constant != 0


class Reshaping(NamedTuple):
    """A reshape in a place's path, with the sizes on either side."""

    before: Extent
    after: Extent


class Subview(NamedTuple):
    """A step to a slice. `source` and `shape` are the static shapes on either side."""

    part: Slice
    source: Shape
    shape: Shape
    box: Box

    @staticmethod
    def of(op: Op, indices: Indices) -> Subview:
        is_extract = op.name == "tensor.extract_slice"
        whole, piece = (op.operands[0], op.result) if is_extract else (op.operands[1], op.operands[0])
        part, shape = slice_of(op), shape_of(piece.type)
        # MLIR cannot tell which unit dimensions a subview drops if it steps along them.
        part = part._replace(strides=[1 if size == 1 else x for size, x in zip(part.sizes, part.strides)])
        offsets, sizes, strides = map(indices.forms, part)
        box = Box(offsets, sizes, strides, tuple(kept_dims(part.sizes, shape)))
        return Subview(part, shape_of(whole.type), shape, box)

    @property
    def operands(self) -> list[Mixed]:
        return [one for row in self.part for one in row]


class Reshape(NamedTuple):
    """A step to the same elements in another shape."""

    groups: Groups | None
    operands: Sequence[Mixed]  # the new sizes
    source: Shape
    shape: Shape
    extent: Extent
    undoes: Op | None = None


Step = Subview | Reshape


@dataclass(eq=False, slots=True)
class Place:
    """A buffer, or a view of another place. `path` says in a normal form which elements it has."""

    buffer: Buffer
    type: BufferType
    extent: Extent
    path: tuple[Box | Reshaping, ...] = ()
    parent: Place | None = None
    step: Step | None = None
    _last: Place | None = None  # the latest subview, which an update asks for several times

    def then(self, step: Step) -> Place | None:
        """A view of this place, or None if its layout allows none."""
        if isinstance(step, Subview):
            return self.window(step)
        of = regrouped_type(viewable(self.type, step.source), step.groups, step.shape)
        return Place(self.buffer, of, step.extent, self._reshaped(step.extent), self, step) if of else None

    def window(self, step: Subview) -> Place:
        if (last := self._last) and last.step == step:
            return Place(self.buffer, last.type, last.extent, last.path, self, step)
        place = self._window(step)
        self._last = place if place.parent is self else None
        return place

    def _window(self, step: Subview) -> Place:
        drops_dims = len(step.shape) < len(step.part.sizes)
        if drops_dims and is_ambiguous(viewable(self.type, step.source), step.part, step.shape):
            return self._window_in_two(step)
        box, last = step.box, self.path[-1] if self.path else None
        extent = tuple(box.sizes[dim] for dim in box.kept)
        if box.sizes == self.extent and {*box.offsets} <= {ZERO} and {*box.strides} <= {ONE}:
            if extent == self.extent:
                return self
            path = self._reshaped(extent)
        elif isinstance(last, Box) and (joined := last.then(box)):
            path = (*self.path[:-1], joined)
        else:
            path = (*self.path, box)
        of = subview_type(viewable(self.type, step.source), step.part, step.shape)
        return Place(self.buffer, of, extent, path, self, step)

    def _window_in_two(self, step: Subview) -> Place:
        """A rank-reducing slice as one of full rank, and a collapse."""
        rank, kept, shape = len(step.part.sizes), step.box.kept, static_shape(step.part.sizes)
        full = self.window(step._replace(shape=shape, box=step.box._replace(kept=tuple(range(rank)))))
        groups = [range(*pair) for pair in itertools.pairwise((0, *kept[1:], rank))]
        sizes, extent = [step.part.sizes[dim] for dim in kept], tuple(step.box.sizes[dim] for dim in kept)
        collapsed = full.then(Reshape(groups, sizes, shape, static_shape(sizes), extent))
        assert collapsed
        return collapsed

    def _reshaped(self, extent: Extent) -> tuple[Box | Reshaping, ...]:
        path, before = self.path, self.extent
        if path and isinstance(last := path[-1], Reshaping):
            path, before = path[:-1], last.before
        return path if before == extent else (*path, Reshaping(before, extent))

    @property
    def is_whole(self) -> bool:
        return not any(isinstance(one, Box) for one in self.path)

    @property
    def may_overlap_itself(self) -> bool:
        """Whether a stride may be 0, so that two elements are one cell of memory."""
        axes = (axis for box in self.path if isinstance(box, Box) for axis in box.axes())
        return any(stride.low <= 0 <= stride.high and size.high > 1 for _, size, stride in axes)

    def equals(self, other: Place) -> bool:
        return self.buffer is other.buffer and self.path == other.path

    def coincides(self, other: Place) -> bool:
        """Whether two places have the same elements in the same order, whatever their shapes."""
        return self.buffer is other.buffer and self._unshaped == other._unshaped

    @property
    def _unshaped(self) -> tuple[Box | Reshaping, ...]:
        return self.path[:-1] if self.path and isinstance(self.path[-1], Reshaping) else self.path

    def misses(self, other: Place) -> bool:
        """Whether two places in one buffer are sure to share no element."""
        for a, b in zip(self.path, other.path):
            if a != b:
                return isinstance(a, Box) and isinstance(b, Box) and a.misses(b)
        return False

    def contains(self, other: Place) -> bool:
        path = self._unshaped
        if self.buffer is not other.buffer or len(path) > len(other.path):
            return False
        if not path:
            return True
        a, b = path[-1], other.path[len(path) - 1]
        is_inside = isinstance(a, Box) and isinstance(b, Box) and a.contains(b)
        return is_inside and path[:-1] == other.path[: len(path) - 1]

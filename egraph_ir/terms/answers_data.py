"""Answers about the elements of small dense constants."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable

from egraph_ir.ir.affine import AffineMap, evaluate
from egraph_ir.ir.attributes import Handle
from egraph_ir.ir.types import element_of, shape_of
from egraph_ir.terms.requests import Ints, Named, answers
from egraph_ir.terms.spelling import read_numbers, spell_elements

_LAST_POSITION = 127  # a list is walked one entry for each iteration
_LARGEST_STORED = 1 << 16  # elements; all of a constant is copied to read one


def _position(shape: Ints, point: Ints) -> int | None:
    """Where an element lies in row-major order, if it is in bounds."""
    position = 0
    for size, index in zip(shape, point):
        if not 0 <= index < size:
            return None
        position = position * size + index
    return position


def _picked(shape: Ints, data: str, points: Iterable[Ints]) -> int | str | None:
    """The elements at these points, unless they are more than the constant has or one is out of bounds."""
    bits, found = read_numbers(data), list[int]()
    for point in points:
        if (position := _position(shape, point)) is None or len(found) == len(bits):
            return None
        found.append(bits[position % len(bits)])
    return spell_elements(found) if found else None


def _points(sizes: Ints) -> Iterable[Ints]:
    return itertools.product(*map(range, sizes)) if all(0 < size < 1 << 16 for size in sizes) else ()


@answers
def flat_position(shape: Ints, indices: Ints) -> int | None:
    position = _position(shape, indices)
    return position if position is not None and position <= _LAST_POSITION else None


@answers
def same_count(shape: Ints, data: str) -> bool:
    return math.prod(shape) == len(read_numbers(data))


@answers
def as_many(shape: Ints, other: Ints) -> bool:
    return math.prod(shape) == math.prod(other)


def _slice(shape: Ints, data: str, bounds: Ints) -> int | str | None:
    offsets, sizes, strides = (bounds[n::3] for n in range(3))
    points = ([o + i * s for o, i, s in zip(offsets, point, strides)] for point in _points(sizes))
    return _picked(shape, data, points)


def _view(shape: Ints, data: str, through: AffineMap, loops: Ints) -> int | str | None:
    points = ([evaluate(result, point) for result in through.results] for point in _points(loops))
    return _picked(shape, data, points)


def _insert(shape: Ints, data: str, indices: Ints, new: int) -> int | str | None:
    bits = read_numbers(data)
    if (position := _position(shape, indices)) is None or len(bits) != math.prod(shape):
        return None
    bits[position] = new
    return spell_elements(bits)


def stored_element(named: Named, name: str, indices: Ints) -> int | None:
    """The bits of one element, if the op of that name is a constant that holds its data."""
    op = named[name]
    if op.name != "arith.constant" or not isinstance(op.attrs.get("value"), Handle):
        return None
    of, shape = element_of(op.result.type), [size or 0 for size in shape_of(op.result.type)]
    if math.prod(shape) > _LARGEST_STORED or (position := _position(shape, indices)) is None:
        return None
    from egraph_ir.ir.data import array_of, bits_of  # it needs NumPy, which is slow to import

    array = array_of(op.attrs["value"], op.result.type)
    return None if array is None else bits_of(array.reshape(-1)[position : position + 1], of)[0]


COMPUTATIONS: dict[str, Callable[..., int | str | None]] = {
    "Listed": spell_elements,
    "ElementOf": lambda shape, data, indices: _picked(shape, data, [indices]),
    "SliceOf": _slice,
    "ViewOf": _view,
    "WithElement": _insert,
}

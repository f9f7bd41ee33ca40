"""Answers about the elements of small dense constants."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from egraph_ir.ir.affine import evaluate, parse_map
from egraph_ir.terms.spelling import read_numbers, spell_elements

_LAST_POSITION = 127  # a list is walked one entry for each iteration


def _position(shape: Sequence[int], point: Sequence[int]) -> int | None:
    """Where an element lies in row-major order, if it is in bounds."""
    position = 0
    for size, index in zip(shape, point):
        if not 0 <= index < size:
            return None
        position = position * size + index
    return position


def _picked(shape: str, data: str, points: Iterable[Sequence[int]]) -> int | str | None:
    """The elements at these points, unless they are more than the constant has or one is out of bounds."""
    sizes, bits, found = read_numbers(shape), read_numbers(data), list[int]()
    for point in points:
        if (position := _position(sizes, point)) is None or len(found) == len(bits):
            return None
        found.append(bits[position % len(bits)])
    return spell_elements(found) if found else None


def _points(sizes: Sequence[int]) -> Iterable[Sequence[int]]:
    return itertools.product(*map(range, sizes)) if all(0 < size < 1 << 16 for size in sizes) else ()


def _list_position(named: object, shape: str, indices: str) -> int | None:
    """position|shape|indices"""
    position = _position(read_numbers(shape), read_numbers(indices))
    return position if position is not None and position <= _LAST_POSITION else None


def _slice(named: object, shape: str, data: str, bounds: str) -> int | str | None:
    """slice|shape|elements|offset, size and stride of each dimension"""
    offsets, sizes, strides = (read_numbers(bounds)[n::3] for n in range(3))
    points = ([o + i * s for o, i, s in zip(offsets, point, strides)] for point in _points(sizes))
    return _picked(shape, data, points)


def _view(named: object, shape: str, data: str, spelled: str, loops: str) -> int | str | None:
    """view|shape|elements|map|the view's shape"""
    results = parse_map(spelled).results
    points = ([evaluate(result, point) for result in results] for point in _points(read_numbers(loops)))
    return _picked(shape, data, points)


def _insert(named: object, shape: str, data: str, indices: str, new: str) -> int | str | None:
    """insert|shape|elements|indices|the new element"""
    sizes, bits = read_numbers(shape), read_numbers(data)
    if (position := _position(sizes, read_numbers(indices))) is None or len(bits) != math.prod(sizes):
        return None
    bits[position] = int(new)
    return spell_elements(bits)


KINDS: dict[str, Callable[..., Any]] = {
    "position": _list_position,
    "elements": lambda named, data: spell_elements(read_numbers(data)),
    "element": lambda named, shape, data, indices: _picked(shape, data, [read_numbers(indices)]),
    "same-count": lambda named, shape, data: int(math.prod(read_numbers(shape)) == len(read_numbers(data))),
    "slice": _slice,
    "view": _view,
    "insert": _insert,
}

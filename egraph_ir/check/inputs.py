"""Inputs for a function: the user's own, or generated ones with a search for those that are valid."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import ml_dtypes
import numpy as np

from egraph_ir.check.interpreter.memory import TooLong, checked_shape
from egraph_ir.ir.affine import AffineMap, Apply, Var
from egraph_ir.ir.attributes import DYNAMIC, Number
from egraph_ir.ir.elements import Elements, Unsupported, dtype_of, from_bits, rounded, wrapped
from egraph_ir.ir.faults import Mismatch
from egraph_ir.ir.nodes import Op, walk
from egraph_ir.ir.parts import SEGMENTS
from egraph_ir.ir.types import Complex, Float, Int, Type, Unranked, element_of, shape_of

MOST_DYNAMIC = 1 << 22  # elements of an argument whose sizes the search picks
# Tame data suits a network: small weights, positive variances, token ids that are in range.
# Edge data draws its special values, and a corner gives every argument the same one, each in its turn.
STYLES = ("tame", "edge", "corner", "ordinary", "edge", "corner", "whole", "corner")
EXACT_STYLES = ("tame", "whole", "ordinary")  # for programs that may round differently
CORNERS = 8


@dataclass(frozen=True)
class Plan:
    """What decides whether inputs are valid. The elements themselves are drawn from `seed`."""

    sizes: tuple[int, ...]  # the dynamic sizes of all arguments, in order
    integers: tuple[int, ...]  # the scalar integer arguments
    ids: range | None  # the range of the elements of integer tensors, if the style does not decide it
    style: str
    corner: int
    seed: int


class Sampler:
    """Proposes inputs, and mends a proposal on which the function turned out to be undefined."""

    def __init__(
        self, function: Op, seed: int, styles: Sequence[str] = STYLES, *, probing: Sequence[Op] = ()
    ) -> None:
        """Sizes and values just past each constant in `probing` are tried too, however large."""
        self.types = [arg.type for arg in function.body.args]
        for of in self.types:
            dtype_of(element_of(of))
        self.random, self.styles = random.Random(seed), styles
        self.size_count = sum(_shape(of).count(None) for of in self.types)
        self.integer_types = [of for of in self.types if isinstance(of, Int)]
        self.integers, self.floats, self.sizes = _landmarks([function, *probing], bool(probing))
        self.probes = sorted(self.sizes, reverse=True) if probing and self.size_count else []
        self.proposed, self.corner, self.is_probing = 0, seed, bool(probing)

    def fresh(self) -> Plan:
        """Half of the plans have equal sizes, which most programs accept. The rest start all different."""
        turn, pick = self.proposed, self.random
        self.proposed += 1
        style = self.styles[turn % len(self.styles)]
        self.corner += style == "corner"
        if self.probes and turn % 2:
            sizes = [self.probes.pop()] * self.size_count
            if sizes[0] > 256 and self.size_count > 1:  # not all at once
                sizes = [size if pick.random() < 0.5 else 2 for size in sizes]
        elif pick.random() < 0.5 or not turn:
            sizes = [self._size() if turn else 5] * self.size_count
        else:
            sizes = pick.sample(range(2, 6 + self.size_count), self.size_count)
            sizes = [self._size() if pick.random() < 0.3 else size for size in sizes]
        integers = [self._integer(of, style) for of in self.integer_types]
        if len(integers) > 1 and pick.random() < 0.3:
            integers[pick.randrange(len(integers))] = pick.choice(integers) + pick.choice((0, 0, 1, -1))
        return Plan(tuple(sizes), tuple(integers), None, style, self.corner, pick.getrandbits(32))

    def mended(self, plan: Plan, fault: Exception) -> Plan:
        """A plan near this one that may get further."""
        pick = self.random
        numbers, count = [*plan.sizes, *plan.integers], len(plan.sizes)
        if isinstance(fault, Mismatch) and numbers and pick.random() < 0.9:
            old, new = fault.sizes
            if old not in numbers or (new in numbers and pick.random() < 0.5):
                old, new = new, old
            if old in numbers and pick.random() < 0.8:
                numbers = [new if number == old else number for number in numbers]
            else:
                at = pick.randrange(len(numbers))
                numbers[at] = pick.choice((numbers[at] + new - old, numbers[at] * new // (old or 1)))
        elif not numbers or pick.random() < 0.15:
            ids = range(pick.randint(0, 1), pick.choice((2, 2, 4, 16)))
            return replace(plan, ids=pick.choice((ids, ids, range(1))), seed=pick.getrandbits(32))
        else:
            changes = pick.choice((1, 1, min(2, len(numbers)), len(numbers)))
            for at in pick.sample(range(len(numbers)), changes):
                larger = pick.choice((self._size(), self._size() * 2 + 1, max(plan.sizes, default=0)))
                numbers[at] = larger if at < count else pick.choice((0, 1, 1, 2, 3, self._size()))
        sizes = [size if 0 <= size <= max(4096, *self.sizes) else self._size() for size in numbers[:count]]
        return replace(plan, sizes=tuple(sizes), integers=tuple(numbers[count:]), seed=pick.getrandbits(32))

    @np.errstate(all="ignore")
    def inputs(self, plan: Plan) -> list[Elements]:
        sizes, integers, generator = iter(plan.sizes), iter(plan.integers), np.random.default_rng(plan.seed)
        arrays = []
        for of in self.types:
            shape = checked_shape([next(sizes) if size is None else size for size in _shape(of)])
            element, count = element_of(of), math.prod(shape)
            if count > MOST_DYNAMIC and None in _shape(of):
                raise TooLong
            if isinstance(of, Int):
                flat = wrapped(np.array([next(integers)], object), of)
            elif isinstance(element, Int):
                flat = wrapped(self._integers(generator, count, element, plan), element)
            elif isinstance(element, Complex):
                sides = [self._floats(generator, shape, element.part, plan) for _ in range(2)]
                flat = rounded(np.stack(sides, -1), element.part).view(dtype_of(element))
            else:
                assert isinstance(element, Float)
                flat = rounded(self._floats(generator, shape, element, plan), element)
            arrays.append(Elements(flat.reshape(shape)))
        return arrays

    def _some(self, generator: np.random.Generator, landmarks: list[Any], count: int) -> list[Any]:
        start = int(generator.integers(len(landmarks))) if self.is_probing and len(landmarks) > count else 0
        return (landmarks[start:] + landmarks)[: min(count, len(landmarks))]

    def _size(self) -> int:
        pick = self.random
        return pick.choice((pick.randint(0, 2), pick.randint(1, 9), pick.choice(self.sizes)))

    def _integer(self, of: Int, style: str) -> int:
        pick = self.random
        if of.width == 1:
            return pick.randint(-1, 0)
        if style == "tame":
            return pick.randint(1, 3)
        if style == "corner":
            return _extremes(of)[self.corner % CORNERS]
        if style == "edge" and pick.random() < 0.7:
            return pick.choice(_extremes(of)) if pick.random() < 0.7 else of.wrap(pick.getrandbits(of.width))
        return pick.choice((pick.randint(-9, 9), pick.randint(0, 4), pick.choice(self.integers)))

    def _integers(self, generator: np.random.Generator, count: int, of: Int, plan: Plan) -> np.ndarray:
        if plan.ids is None and plan.style in ("edge", "corner"):
            edges = [*_extremes(of), *self._some(generator, self.integers, 16)]
            return generator.choice(np.array(edges, object), count)
        span = plan.ids or (range(8) if plan.style == "tame" else range(-20, 21))
        return generator.integers(span.start, span.stop, count)

    def _floats(
        self, generator: np.random.Generator, shape: Sequence[int], of: Float, plan: Plan
    ) -> np.ndarray:
        count, style = math.prod(shape), plan.style
        if style == "whole":
            return generator.integers(-4, 5, count).astype(np.float64)
        if style == "tame" and len(shape) <= 1:
            return generator.uniform(0.25, 1.25, count)
        normal = generator.standard_normal(count)
        if style == "tame":
            return normal / math.sqrt(math.prod(shape[1:]) or 1)
        if style == "ordinary":
            return normal * 3
        limits: Any = ml_dtypes.finfo(dtype_of(of))
        largest, smallest = float(limits.max), float(limits.smallest_subnormal)
        special = [0.0, -0.0, math.nan, math.inf, -math.inf, largest, smallest, -1.0]
        more = [-0.0, 1.0, -largest, -smallest, 1 / float(limits.eps), *self._some(generator, self.floats, 8)]
        edges = generator.choice(special + more, count)
        data = np.where(generator.random(count) < min(0.8, 8 / (count or 1) + 0.002), edges, normal)
        if style == "corner":
            data[:1] = special[plan.corner % CORNERS]
        return data


def _shape(of: Type) -> tuple[int | None, ...]:
    return (None, None) if isinstance(of, Unranked) else shape_of(of)


def _extremes(of: Int) -> list[int]:
    half = 1 << of.width - 1
    return [0, -half, -1, half - 1, 1, -half + 1, half // 2, of.width - 1, 2, half - 2]


def _landmarks(roots: Sequence[Op], probing: bool) -> tuple[list[int], list[float], list[int]]:
    """The integers, floats and sizes around which the function's behaviour is likely to change."""
    integers, sizes = {0: None}, {4: None}
    floats: dict[float, None] = {}
    largest_size = 1 << 17 if probing else 65
    for op in (op for root in roots for op in walk(root)):
        for constant in _inline_constants(op) if probing else ():
            near = dict.fromkeys((constant, constant + 1, constant - 1, 2 * constant + 1))
            integers |= near
            sizes |= {size: None for size in near if 0 < size <= largest_size}
        number = op.attrs.get("value")
        if isinstance(number, Number) and isinstance(number.type, Int):
            near = dict.fromkeys((number.bits, number.bits + 1, number.bits - 1))
            integers |= near
            sizes |= {size: None for size in near if number.type.is_index and 0 < size <= largest_size}
        elif isinstance(number, Number):
            for step in (0, 1, -1) if probing else (0,):
                floats[float(from_bits(Int(number.type.width).wrap(number.bits + step), number.type))] = None
        for value in (*op.operands, *op.results):
            sizes.update({size: None for size in shape_of(value.type) if size is not None and size <= 256})
    return list(integers), list(floats), list(sizes)


def _inline_constants(op: Op) -> list[int]:
    """The numbers in an op's maps, bounds, steps, offsets and sizes, and an integer constant's own."""
    found: list[int] = []
    waiting: list[Any] = [*(op.maps or ()), *(value for key, value in op.attrs.items() if key != SEGMENTS)]
    while waiting:
        match waiting.pop():
            case AffineMap(results=parts):
                waiting += parts
            case Apply(_, left, right):
                waiting += [left, right]
            case Var():
                pass
            case tuple(parts):
                waiting += parts
            case Number(bits=int(number), type=Int()) | int(number) if number != DYNAMIC:
                found.append(abs(number))
    return found


def given_inputs(function: Op, arrays: Sequence[Any]) -> list[Elements]:
    """The user's arrays as the function's arguments. ValueError says why they do not fit."""
    types = [arg.type for arg in function.body.args]
    if len(arrays) != len(types):
        raise ValueError(f"it takes {len(types)} arguments, and there are {len(arrays)} arrays")
    return [_given(np.asarray(array), of, n) for n, (array, of) in enumerate(zip(arrays, types))]


def _given(array: np.ndarray, of: Type, position: int) -> Elements:
    element, shape = element_of(of), array.shape if isinstance(of, Unranked) else shape_of(of)
    if not isinstance(element, Int | Float | Complex):
        raise Unsupported(f"values of type {element}")
    fits = array.ndim == len(shape) and all(own in (None, size) for size, own in zip(array.shape, shape))
    holds_ints = array.dtype == object and all(type(x) is int for x in array.flat)
    is_whole = holds_ints or array.dtype.kind in "biu"
    is_real = is_whole or array.dtype.kind == "f" or array.dtype == dtype_of(element)
    misfit = f"argument {position} is {of}, and its array"
    if not fits or not (is_whole if isinstance(element, Int) else is_real):
        raise ValueError(f"{misfit} is {array.dtype} of shape {array.shape}")
    flat = array.reshape(-1)
    if not isinstance(element, Int):
        with np.errstate(all="ignore"):
            return Elements(rounded(flat, element).reshape(array.shape))
    if flat.size and not -(1 << element.width - 1) <= int(flat.min()) <= int(flat.max()) < 1 << element.width:
        raise ValueError(f"{misfit} has values that do not fit")
    return Elements(wrapped(flat, element).reshape(array.shape))

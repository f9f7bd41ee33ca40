"""Scalars, tensors and vectors as NumPy arrays.

An integer is kept as its signed value, so `true` is -1: in int64, or as a Python integer past 64 bits.
A float is kept in the NumPy type of the same format.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from egraph_ir.ir.attributes import FLOAT_DTYPES, float_dtype
from egraph_ir.ir.faults import Undefined, require_shape
from egraph_ir.ir.types import F64, Complex, Float, Int, Type


class Unsupported(Exception):
    """The program does something that has no semantics here."""


class Elements(NamedTuple):
    """An array that is never changed. `poison` has its shape and marks what is poison or was never set."""

    values: np.ndarray
    poison: np.ndarray | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def mask(self) -> np.ndarray:
        return np.zeros(self.values.shape, bool) if self.poison is None else self.poison

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> Elements:
        """The same elements, rearranged."""
        return Elements(move(self.values), None if self.poison is None else move(self.poison))

    def at(self, *key: Any) -> Elements:
        return self.moved(lambda array: array[(*key, ...)])

    def reshaped(self, shape: Sequence[int]) -> Elements:
        if -1 not in shape:
            require_shape([self.values.size], [math.prod(shape)])
        return self.moved(lambda array: array.reshape(shape))

    def inside(self, indices: Sequence[Any]) -> tuple[Any, ...]:
        return inside(indices, self.shape)

    def picked(self, indices: Sequence[Elements]) -> Elements:
        """The elements at these indices, which broadcast together."""
        found = self.at(*self.inside([index.values for index in indices]))
        masks = [x.poison for x in (found, *indices) if x.poison is not None]
        return masked(found.values, np.asarray(sum(masks, found.mask), bool)) if masks else found

    def updated(self, key: Sequence[Any], new: Elements) -> Elements:
        """A copy with `new` at a NumPy index."""
        values = self.values.copy()
        values[(*key, ...)] = new.values
        if self.poison is None and new.poison is None:
            return Elements(values)
        poison = self.mask.copy()
        poison[(*key, ...)] = new.mask
        return masked(values, poison)

    def spread(self, shape: tuple[int, ...]) -> Elements:
        if not self.values.ndim and len(shape) == 1 and shape[0] <= 64:  # a copy is quicker than a view
            return self.moved(lambda array: array.repeat(shape[0]))
        return self if self.shape == shape else self.moved(lambda array: np.broadcast_to(array, shape))


class Static(NamedTuple):
    """The type of a result in one run."""

    shape: tuple[int, ...]
    element: Type

    def unset(self) -> Elements:
        return unset(self.shape, self.element)

    def grid(self) -> tuple[np.ndarray, ...]:
        return np.indices(self.shape, sparse=True)

    def listing(self, numbers: Any) -> Elements:
        return Elements(np.array(numbers, dtype_of(self.element)))

    def joined(self, parts: Sequence[Elements], dim: int) -> Elements:
        return joined(parts, dim) if parts else unset([0], self.element)


def joined(parts: Sequence[Elements], dim: int) -> Elements:
    return masked(*(np.concatenate(arrays, dim) for arrays in zip(*((x.values, x.mask) for x in parts))))


def inside(indices: Sequence[Any], shape: Sequence[int]) -> tuple[Any, ...]:
    """The indices, each a number or an array, if they are in bounds."""
    indices = [index if getattr(index, "ndim", 0) else int(index) for index in indices]
    for index, size in zip(indices, shape, strict=True):
        outside = (index < 0) | (index >= size)
        if outside is not False and np.any(outside):
            raise Undefined(f"index {np.extract(outside, index)[0]} is out of bounds for size {size}")
    return tuple(indices)


def masked(values: np.ndarray, poison: np.ndarray) -> Elements:
    return Elements(values, poison if poison.any() else None)


def unset(shape: Sequence[int], of: Type) -> Elements:
    return Elements(np.zeros((), dtype_of(of)), np.ones((), bool)).spread(tuple(shape))


@functools.cache
def dtype_of(of: Type) -> np.dtype:
    if isinstance(of, Int):
        return np.dtype(np.int64 if of.width <= 64 else object)
    if isinstance(of, Float) and of.name in FLOAT_DTYPES:
        return np.dtype(float_dtype(of))
    if isinstance(of, Complex):
        return np.dtype(f"c{of.part.width // 4}")
    raise Unsupported(f"values of type {of}")


def wrapped(exact: np.ndarray, of: Int) -> np.ndarray:
    """The signed values with the same low bits. `exact` has at least one dimension."""
    if exact.dtype != object and of.width <= 64:
        spare = 64 - of.width
        return exact.astype(np.int64, copy=False) << spare >> spare
    half = 1 << of.width - 1
    return ((exact.astype(object) + half) % (2 * half) - half).astype(dtype_of(of))


def rounded(exact: np.ndarray, of: Type) -> np.ndarray:
    """The nearest values of a float or complex type, with ties to even."""
    dtype = dtype_of(of)
    if exact.dtype == dtype:
        return exact
    if not isinstance(of, Float):
        return exact.astype(dtype)
    exact = exact.astype(np.float64, copy=False)
    if of.name in ("f16", "f32", "f64"):
        return exact.astype(dtype)
    # ml_dtypes rounds by way of float32. Rounding that step to odd keeps it from making a tie.
    near = exact.astype(np.float32)
    towards = np.where(exact > near, np.float32(np.inf), np.float32(-np.inf))
    even_and_inexact = (near != exact) & (near.view(np.int32) & 1 == 0)
    return np.where(even_and_inexact, np.nextafter(near, towards), near).astype(dtype)


def parts_of(values: np.ndarray) -> np.ndarray:
    """The real and the imaginary parts, along a new first dimension."""
    return np.stack([values.real, values.imag])


def from_bits(bits: Any, of: Type) -> np.ndarray:
    """The values with these signed bit patterns."""
    dtype = dtype_of(of)
    if not isinstance(of, Float):
        return np.asarray(bits, dtype)
    patterns = np.asarray(bits, np.int64)
    if of.width < 8:
        patterns = np.asarray(patterns % (1 << of.width))
    return patterns.astype(f"i{dtype.itemsize}").view(dtype)


def to_bits(values: np.ndarray, of: Type) -> np.ndarray:
    """The signed bit patterns of values with at least one dimension."""
    return wrapped(values.view(f"i{values.itemsize}"), Int(of.width)) if isinstance(of, Float) else values


class Evaluation:
    """What the semantics of one op can ask and report, beside its operands' values."""

    np = np

    def __init__(
        self,
        attrs: Mapping[str, Any],
        operands: Sequence[Elements],
        types: Sequence[Type],
        result: Type,
        any_choice: bool,
    ) -> None:
        self.attrs, self.operands, self.any_choice = attrs, operands, any_choice
        self.source: Any = types[0]
        self.result: Any = result
        flags = attrs.get("fastmath") or attrs.get("overflowFlags")
        self.flags: str = "" if flags is None or flags.text.endswith("<none>") else flags.text
        self.poison: np.ndarray | None = None
        for operand in operands:
            if operand.poison is not None:
                self.poison_if(operand.poison)

    @property
    def width(self) -> int:
        """The width of the first operand."""
        return int(self.source.width)

    @property
    def smallest_normal(self) -> float:
        import ml_dtypes

        return float(ml_dtypes.finfo(dtype_of(self.source)).smallest_normal)

    def flag(self, name: str) -> bool:
        return name in self.flags or self.flags.endswith("<fast>")

    def is_poison(self, position: int) -> np.ndarray:
        return self.operands[position].mask

    def poison_if(self, condition: np.ndarray) -> None:
        if condition.any():
            self.poison = condition if self.poison is None else self.poison | condition

    def unspecified_if(self, condition: np.ndarray) -> None:
        if not self.any_choice:
            self.poison_if(condition)

    def undefined_if(self, condition: np.ndarray, reason: str) -> None:
        if condition.any():
            raise Undefined(reason)

    def unsigned(self, values: np.ndarray) -> np.ndarray:
        return (values.astype(object) if self.width >= 32 else values) % (1 << self.width)

    def outside(self, exact: np.ndarray, *, signed: bool) -> np.ndarray:
        """Where the result type cannot hold `exact`."""
        span = 1 << self.result.width
        low = -span // 2 if signed else 0
        return np.asarray((exact < low) | (exact >= low + span))

    def each(self, function: Callable[..., Any], *operands: np.ndarray) -> np.ndarray:
        """`function` at each element, on Python's own numbers."""
        return np.asarray(np.frompyfunc(function, len(operands), 1)(*operands))

    def selected(self) -> np.ndarray:
        """A select passes on the bits and the poison of the operand that it picks, and of no other."""
        condition, a, b = self.operands
        if self.poison is not None:
            self.poison = None
            self.poison_if(condition.mask | np.where(condition.values, a.mask, b.mask))
        return np.atleast_1d(np.where(condition.values, a.values, b.values))

    def reinterpreted(self) -> np.ndarray:
        values = np.atleast_1d(self.operands[0].values)
        if isinstance(self.source, Float) and self.source != self.result:
            self.unspecified_if(values != values)
        return from_bits(to_bits(values, self.source), self.result)

    def from_integers(self, exact: np.ndarray) -> np.ndarray:
        return self.each(self._as_double, exact) if exact.dtype == object else exact

    def fused(self, a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
        """`a * b + c`, rounded once."""
        if self.result != F64:
            # A double holds the product. The sum's error, by Knuth's two-sum, says how to round it to odd.
            product = a * b
            total = product + c
            part = total - product
            error = (product - (total - part)) + (c - part)
            moves = (abs(error) > 0) & (total.view(np.int64) & 1 == 0)
            return np.where(moves, np.nextafter(total, error * np.inf), total)

        def one(a: float, b: float, c: float) -> float:
            if not (a and b and math.isfinite(a) and math.isfinite(b)):
                return a * b + c
            return self._as_double(Fraction(a) * Fraction(b) + Fraction(c)) if math.isfinite(c) else c

        return self.each(one, a, b, c)

    def _as_double(self, exact: int | Fraction) -> float:
        """A double that rounds to the result type as `exact` does: rounded to odd, unless it is final."""
        try:
            near = float(exact)
        except OverflowError:
            return math.inf if exact > 0 else -math.inf
        if self.result == F64 or near == exact or int(math.frexp(near)[0] * 2**53) & 1:
            return near
        return math.nextafter(near, math.inf if exact > near else -math.inf)

"""Scalars, tensors and vectors as NumPy arrays.

An integer is kept as its signed value, so `true` is -1: in int64, or as a Python integer past 64 bits.
A float is kept in the NumPy type of the same format.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from egraph_ir.ir.attributes import FLOAT_DTYPES, float_dtype
from egraph_ir.ir.types import Float, Int, Type


class Undefined(Exception):
    """The program has undefined behaviour on these inputs."""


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
        return self.moved(lambda array: array.reshape(shape))

    def spread(self, shape: tuple[int, ...]) -> Elements:
        if not self.values.ndim and len(shape) == 1 and shape[0] <= 64:  # a copy is quicker than a view
            return self.moved(lambda array: array.repeat(shape[0]))
        return self if self.shape == shape else self.moved(lambda array: np.broadcast_to(array, shape))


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
    raise Unsupported(f"values of type {of}")


def wrapped(exact: np.ndarray, of: Int) -> np.ndarray:
    """The signed values with the same low bits. `exact` has at least one dimension."""
    if exact.dtype != object and of.width <= 64:
        spare = 64 - of.width
        return exact.astype(np.int64, copy=False) << spare >> spare
    half = 1 << of.width - 1
    return ((exact.astype(object) + half) % (2 * half) - half).astype(dtype_of(of))


def rounded(exact: np.ndarray, of: Float) -> np.ndarray:
    """The nearest values of a float type, with ties to even."""
    dtype = dtype_of(of)
    if exact.dtype == dtype:
        return exact
    exact = exact.astype(np.float64, copy=False)
    if of.name in ("f16", "f32", "f64"):
        return exact.astype(dtype)
    # ml_dtypes rounds by way of float32. Rounding that step to odd keeps it from making a tie.
    near = exact.astype(np.float32)
    towards = np.where(exact > near, np.float32(np.inf), np.float32(-np.inf))
    even_and_inexact = (near != exact) & (near.view(np.int32) & 1 == 0)
    return np.where(even_and_inexact, np.nextafter(near, towards), near).astype(dtype)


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

"""Random elements: tame ones, where float arithmetic is nearly exact, and wild ones at a type's edges."""

from __future__ import annotations

import functools
import math
import random
from typing import Any

import ml_dtypes
import numpy as np

from egraph_ir.check.rules.meaning import Datum, defined, shape
from egraph_ir.ir.elements import dtype_of, rounded, to_bits
from egraph_ir.ir.types import Complex, Float, Int, Type, element_of


@functools.cache
def _pool(of: Any, wild: bool) -> np.ndarray:
    rng, dtype = random.Random(0), dtype_of(of)
    if isinstance(of, Int):
        numbers = [0, 1, 2, 3] * 3 + ([] if of.is_index else [-1, -1, -2, -3, 4, 5, 7])
        if wild and of.is_index:  # an index does not overflow
            numbers += [-1, -2, -7, 4, 5, 8, 12, 16, 31, 64]
        elif wild:
            half = 1 << of.width - 1
            numbers += [half, half - 1, half + 1, half // 2, of.width, of.width - 1] * 2
            numbers += [rng.getrandbits(of.width) for _ in range(10)]
        return np.array([of.wrap(number) for number in numbers], dtype)
    if isinstance(of, Complex):
        return np.array(rng.choices(_pool(of.part, wild), k=512)).view(dtype)
    floats = [number / 2 for number in range(-6, 9) if number]
    if wild:
        limits = ml_dtypes.finfo(dtype)
        edges = [0.0, 0.0, 0.0, 1.0, math.inf, math.nan, float(limits.max), float(limits.smallest_subnormal)]
        floats = [*edges, *(-edge for edge in edges), 2.0, 0.5, 3.0, 0.1]
        floats += [rng.uniform(-1, 1) * 10 ** rng.randint(-1, 3) for _ in range(16)]
    return rounded(np.array(floats), of)


def draw(of: Type, rng: random.Random, *, wild: bool) -> Datum:
    pool = _pool(element_of(of), wild)
    picks = rng.choices(range(len(pool)), k=math.prod(shape(of)))
    return defined(of, pool[picks].reshape(shape(of)))


def draw_bits(of: Int | Float, rng: random.Random) -> int:
    """The bits of a constant."""
    pool = _pool(of, rng.random() < 0.6)
    return int(to_bits(pool, of)[rng.randrange(len(pool))])

"""What rules ask about float types, and about a float among the integers. A sign is "s" or "u"."""

from __future__ import annotations

import math
from typing import Any

from egraph_ir.ir.attributes import float_dtype
from egraph_ir.ir.types import element_of
from egraph_ir.terms.requests import Named, answers
from egraph_ir.terms.spelling import element_named

Literal = tuple[str, str, int | str]  # a constructor, an element type, and bits or elements

# Bits of precision. Each of these types also has the range for the integers of that many bits.
_PRECISION = {"bf16": 8, "f16": 11, "f32": 24, "f64": 53}


def lane(named: Named, element: str) -> Any:
    return element_of(element_named(element, named))


@answers
def conversion(named: Named, source: str, result: str) -> str | None:
    """The op that converts one float type to the other, if MLIR has one."""
    if "#" in source + result:
        return None
    growth = lane(named, result).width - lane(named, source).width
    return None if not growth else "arith.extf" if growth > 0 else "arith.truncf"


@answers
def exact_float(named: Named, sign: str, integer: str, element: str) -> bool:
    """Whether each integer of that type is exact as such a float."""
    precision = _PRECISION.get(str(lane(named, element)), -1)
    return "#" not in integer and lane(named, integer).width - (sign == "s") <= precision


def _place(named: Named, sign: str, integer: str, literal: Literal) -> tuple[int, float] | None:
    """A float, and an integer with no other between them. None if conversion may round across the float."""
    import numpy as np

    _, element, bits = literal
    of = lane(named, element)
    if str(of) not in _PRECISION or "#" in integer or lane(named, integer).width > 64:
        return None
    value = float(np.array(int(bits), f"i{of.width // 8}").view(float_dtype(of)))
    is_exact = exact_float(named, sign, integer, element) or abs(value) < 1 << _PRECISION[str(of)]
    count = 1 << lane(named, integer).width
    is_beyond = abs(value) > count and (count < 1 << 16 or str(of) != "f16")
    if math.isnan(value) or not (is_exact or is_beyond):
        return None
    least = -count // 2 if sign == "s" else 0
    return math.floor(min(max(value, least), least + count - 1)), value


@answers
def float_side(named: Named, sign: str, integer: str, literal: Literal) -> int | None:
    """-1, 0 or 1, as the float is below, at or above its nearest integer."""
    place = _place(named, sign, integer, literal)
    return None if place is None else (place[1] > place[0]) - (place[1] < place[0])


def nearest(named: Named, sign: str, integer: str, literal: Literal) -> int | None:
    """The bits of that integer."""
    place = _place(named, sign, integer, literal)
    return None if place is None else int(lane(named, integer).wrap(place[0]))

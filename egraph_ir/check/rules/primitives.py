"""egglog's primitives, on known numbers and strings."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

from egraph_ir.ir.types import I64

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": lambda *args: functools.reduce(operator.add, args),
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda a, b: a - b * _quotient(a, b),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda a, b: I64.wrap(a << b) if 0 <= b < 64 else None,
    ">>": lambda a, b: a >> b if 0 <= b < 64 else None,
    "not-i64": operator.invert,
    "min": min,
    "max": max,
    "abs": abs,
    "log2": lambda a: a.bit_length() - 1 if a > 0 else None,
    "to-string": str,
    "replace": str.replace,
    "count-matches": str.count,
}


def call(name: str, *args: Any) -> Any:
    """The result, or None where egglog has none."""
    if name in ("/", "%") and args[1] == 0:
        return None
    result = FUNCTIONS[name](*args)
    return None if isinstance(result, int) and I64.wrap(result) != result else result

"""Running the scalar semantics of the op table on arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from egraph_ir.ir.elements import (
    Elements,
    Undefined,
    Unsupported,
    dtype_of,
    from_bits,
    rounded,
    to_bits,
    wrapped,
)
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import F64, Float, Int, Type


def evaluate(
    name: str,
    attrs: Mapping[str, Any],
    operands: Sequence[Elements],
    operand_types: Sequence[Type],
    result_types: Sequence[Type],
    *,
    any_choice: bool = False,
) -> list[Elements]:
    """The results of an elementwise op. The operands broadcast together, and the types are element types.

    A result that MLIR leaves open, such as the sign of a NaN, counts as poison unless `any_choice` is set.
    NumPy's floating-point warnings are the caller's to silence.
    """
    if "roundingmode" in attrs and attrs["roundingmode"].bits:
        raise Unsupported("rounding modes other than to_nearest_even")
    semantics = OPS[name].semantics
    assert semantics is not None
    evaluation = Evaluation(attrs, operands, operand_types, result_types[0], any_choice)
    exact = [_widened(operand.values, of) for operand, of in zip(operands, operand_types)]
    outcome = semantics(evaluation, *exact)
    results = [
        wrapped(result, of) if isinstance(of, Int) else rounded(result, _float(of))
        for result, of in zip(outcome if isinstance(outcome, tuple) else [outcome], result_types)
    ]
    for flag, is_excluded in (("nnan", np.isnan), ("ninf", np.isinf)) if evaluation.flags else ():
        if evaluation.flag(flag):
            for values, of in zip((*exact, *results), (*operand_types, *result_types)):
                if isinstance(of, Float):
                    evaluation.poison_if(is_excluded(values))
    poison = evaluation.poison
    if poison is not None:
        poison = np.broadcast_to(poison, results[0].shape)
    if operands[0].values.ndim or any(operand.values.ndim for operand in operands):
        return [Elements(result, poison) for result in results]
    return [Elements(result, poison).reshaped(()) for result in results]


def _float(of: Type) -> Float:
    if not isinstance(of, Float):
        raise Unsupported(f"values of type {of}")
    return of


def _widened(values: np.ndarray, of: Type) -> np.ndarray:
    """Values in a type that holds their products, with a dimension so that NumPy keeps them in an array."""
    if isinstance(of, Int):
        values = values.astype(object) if of.width > 32 else values
    else:
        values = values.astype(np.float64)
    return values if values.ndim else values.reshape(1)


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

"""Running the scalar semantics of the op table on arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from egraph_ir.ir.elements import Elements, Evaluation, Unsupported, rounded, wrapped
from egraph_ir.ir.table import ELEMENTWISE
from egraph_ir.ir.types import Complex, Float, Int, Type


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
    evaluation = Evaluation(attrs, operands, operand_types, result_types[0], any_choice)
    exact = [_widened(operand.values, of) for operand, of in zip(operands, operand_types)]
    outcome = ELEMENTWISE[name].semantics(evaluation, *exact)
    results = [
        wrapped(result, of) if isinstance(of, Int) else rounded(result, of)
        for result, of in zip(outcome if isinstance(outcome, tuple) else [outcome], result_types)
    ]
    for flag, is_excluded in (("nnan", np.isnan), ("ninf", np.isinf)) if evaluation.flags else ():
        if evaluation.flag(flag):
            for values, of in zip((*exact, *results), (*operand_types, *result_types)):
                if isinstance(of, Float | Complex):
                    evaluation.poison_if(is_excluded(values))
    poison = evaluation.poison
    if poison is not None:
        poison = np.broadcast_to(poison, results[0].shape)
    if operands[0].values.ndim or any(operand.values.ndim for operand in operands):
        return [Elements(result, poison) for result in results]
    return [Elements(result, poison).reshaped(()) for result in results]


def _widened(values: np.ndarray, of: Type) -> np.ndarray:
    """Values in a type that holds their products, with a dimension so that NumPy keeps them in an array."""
    if isinstance(of, Int):
        values = values.astype(object) if of.width > 32 else values
    elif isinstance(of, Float):
        values = values.astype(np.float64)
    return values if values.ndim else values.reshape(1)

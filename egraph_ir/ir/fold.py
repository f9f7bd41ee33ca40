"""The value of a scalar op on constants, for the rules that fold them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from egraph_ir.ir.attributes import Number
from egraph_ir.ir.types import Float, Int


def fold(
    name: str, attrs: dict[str, Any], operands: Sequence[Number], result_types: Sequence[Int | Float]
) -> list[Number] | None:
    """The op's results, or None if they are poison, undefined or not known exactly."""
    import numpy as np

    from egraph_ir.ir.elements import Elements, Undefined, Unsupported, from_bits, rounded, to_bits
    from egraph_ir.ir.scalar import evaluate

    with np.errstate(all="ignore"):
        try:
            inputs = [Elements(from_bits([operand.bits], operand.type)) for operand in operands]
            types = [operand.type for operand in operands]
            results = evaluate(name, attrs, inputs, types, result_types, any_choice=True)
        except (Undefined, Unsupported):
            return None
        if results[0].poison is not None:
            return None
        values = [result.values for result in results]
        of = result_types[0]
        passes_nan_on = name == "arith.bitcast" or any(x.values != x.values for x in inputs)
        if isinstance(of, Float) and values[0] != values[0] and not passes_nan_on:
            values = [rounded(np.array([np.nan]), of)]  # processors differ in the sign of a new NaN
        return [Number(int(to_bits(value, of)[0]), of) for value, of in zip(values, result_types)]

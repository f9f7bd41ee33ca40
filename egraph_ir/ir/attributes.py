"""MLIR's attributes as plain values.

A string is a `str`, a type is a `Type`, an affine map is an `AffineMap`, `array<i64: ...>` is a tuple of
integers and a dictionary is a `dict`. The classes here cover the rest.
"""

from __future__ import annotations

import math
import struct
from dataclasses import dataclass, field
from typing import Any

from egraph_ir.ir.types import Float, Int, Tensor, Type, Vector

DYNAMIC = -(1 << 63)  # in a static_* array: the next dynamic operand stands here

_STRUCT_CODES = {"f16": "<e", "f32": "<f", "f64": "<d"}
# The float types whose constants are read, with their names in NumPy and ml_dtypes.
FLOAT_DTYPES = {
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "bf16": "bfloat16",
    "f8E3M4": "float8_e3m4",
    "f8E4M3": "float8_e4m3",
    "f8E4M3B11FNUZ": "float8_e4m3b11fnuz",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E4M3FNUZ": "float8_e4m3fnuz",
    "f8E5M2": "float8_e5m2",
    "f8E5M2FNUZ": "float8_e5m2fnuz",
    "f8E8M0FNU": "float8_e8m0fnu",
    "f6E2M3FN": "float6_e2m3fn",
    "f6E3M2FN": "float6_e3m2fn",
    "f4E2M1FN": "float4_e2m1fn",
}


@dataclass(frozen=True, slots=True)
class Number:
    """A scalar constant. `bits` is its bit pattern read as a signed integer, so `true` is -1."""

    bits: int
    type: Int | Float

    def __str__(self) -> str:
        return f"{_literal(self.bits, self.type)} : {self.type}"


@dataclass(frozen=True, slots=True)
class Dense:
    """A small or splat constant, in row-major order. A splat has one entry, whatever its shape."""

    bits: tuple[int, ...]
    type: Tensor | Vector

    def __str__(self) -> str:
        return _dense([_literal(bits, self.type.element) for bits in self.bits], self.type)


@dataclass(frozen=True, slots=True)
class ComplexDense:
    """Like `Dense`, with the bits of each element's two parts. MLIR's bindings cannot hold this attribute."""

    pairs: tuple[tuple[int, int], ...]
    part: Int | Float
    type: Tensor

    def __str__(self) -> str:
        literals = ([_literal(bits, self.part) for bits in pair] for pair in self.pairs)
        return _dense([f"({re}, {im})" for re, im in literals], self.type)


@dataclass(frozen=True, slots=True)
class Array:
    items: tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str


@dataclass(frozen=True, slots=True)
class Verbatim:
    """A short attribute in MLIR's own spelling, such as `#arith.overflow<nsw>`."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Handle:
    """An attribute that stays an MLIR object, because it may be large or hold a resource."""

    attribute: Any


@dataclass(frozen=True, slots=True)
class Weights(Handle):
    """A large computed constant. `attribute` is a hash of `array` until it is written."""

    type: Tensor
    array: Any = field(compare=False, repr=False)


Constant = Number | Dense | Weights

UNIT = Verbatim("unit")


def spelled(attribute: Any) -> str:
    """An attribute as MLIR writes it inside a type."""
    match attribute:
        case Handle():
            return str(attribute.attribute)
        case str():
            data = attribute.encode("utf-8", "surrogateescape")
            plain = (chr(x) if 32 <= x < 127 and x not in b'"\\' else f"\\{x:02X}" for x in data)
            return f'"{"".join(plain)}"'
        case Symbol():
            return f"@{spelled(attribute.name)}"
        case Array():
            return f"[{', '.join(map(spelled, attribute.items))}]"
        case tuple():
            return f"array<i64{': ' * bool(attribute)}{', '.join(map(str, attribute))}>"
        case dict():
            return f"{{{', '.join(f'{spelled(key)} = {spelled(x)}' for key, x in attribute.items())}}}"
    return str(attribute)


def float_dtype(of: Float) -> Any:
    """The NumPy type of a float type in FLOAT_DTYPES."""
    import numpy as np

    if of.name in _STRUCT_CODES:
        return np.dtype(FLOAT_DTYPES[of.name])
    import ml_dtypes  # registering its types with NumPy takes about a second

    return np.dtype(getattr(ml_dtypes, FLOAT_DTYPES[of.name]))


def float_bits(value: float, of: Float) -> int:
    """The bit pattern of `value`, which `of` must be able to hold."""
    if of.name in _STRUCT_CODES:
        packed = struct.pack(_STRUCT_CODES[of.name], value)
    else:
        packed = float_dtype(of).type(value).tobytes()
    return Int(of.width).wrap(int.from_bytes(packed, "little"))


def converted(number: Number, of: Type) -> Number | None:
    """A finite float in another type, rounded to the nearest, if Python knows both and it stays finite."""
    if not (isinstance(of, Float) and {of.name, str(number.type)} <= _STRUCT_CODES.keys()):
        return None
    packed = number.bits.to_bytes(number.type.width // 8, "little", signed=True)
    (value,) = struct.unpack(_STRUCT_CODES[str(number.type)], packed)
    try:
        return Number(float_bits(value, of), of) if math.isfinite(value) else None
    except OverflowError:
        return None


def _dense(parts: list[str], of: Tensor | Vector) -> str:
    for size in reversed(of.shape) if len(parts) > 1 else ():
        assert size is not None
        parts = [f"[{', '.join(parts[at : at + size])}]" for at in range(0, len(parts), size)]
    return f"dense<{''.join(parts)}> : {of}"


def _literal(bits: int, of: Type) -> str:
    if isinstance(of, Float):
        return f"0x{bits % (1 << of.width):X}"
    return str(bits & 1 if of == Int(1) else bits)

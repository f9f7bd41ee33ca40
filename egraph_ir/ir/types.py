"""MLIR's types as plain values. `str` gives each one's MLIR spelling."""

from __future__ import annotations

import functools
import math

from egraph_ir.ir.interned import Interned

Shape = tuple[int | None, ...]  # None is a dynamic size


class Int(Interned):
    """A signless integer, or `index`, which is 64 bits wide."""

    width: int
    is_index: bool = False

    def __str__(self) -> str:
        return "index" if self.is_index else f"i{self.width}"

    def wrap(self, value: int) -> int:
        """The signed value with the same low bits."""
        half = 1 << (self.width - 1)
        return (value + half) % (2 * half) - half


class Float(Interned):
    name: str
    width: int

    def __str__(self) -> str:
        return self.name


class Vector(Interned):
    shape: tuple[int, ...]
    element: Type

    def __str__(self) -> str:
        return f"vector<{_dims(self.shape)}{self.element}>"


class Tensor(Interned):
    shape: Shape
    element: Type
    encoding: str = ""

    @functools.cache  # noqa: B019
    def __str__(self) -> str:
        return f"tensor<{_dims(self.shape)}{self.element}{_extras(self.encoding)}>"


class Strided(Interned):
    strides: Shape
    offset: int | None = 0

    def __str__(self) -> str:
        offset = f", offset: {_size(self.offset)}" if self.offset != 0 else ""
        return f"strided<[{', '.join(map(_size, self.strides))}]{offset}>"


class MemRef(Interned):
    shape: Shape
    element: Type
    layout: Strided | str = ""  # "" is the identity; other text is an affine map
    space: str = ""

    def __str__(self) -> str:
        return f"memref<{_dims(self.shape)}{self.element}{_extras(self.layout, self.space)}>"


class Unranked(Interned):
    kind: str  # "tensor" or "memref"
    element: Type
    space: str = ""

    def __str__(self) -> str:
        return f"{self.kind}<*x{self.element}{_extras(self.space)}>"


class Signature(Interned):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.inputs))}) -> ({', '.join(map(str, self.results))})"


class OtherType(Interned):
    """A type that is carried along and never looked into."""

    text: str

    def __str__(self) -> str:
        return self.text


class Complex(OtherType):
    """`complex<f32>` or `complex<f64>`. Only the ops of its own dialect look into it."""

    part: Float


Type = Int | Float | Vector | Tensor | MemRef | Unranked | Signature | OtherType
_RANKED, _SHAPED = (Tensor, MemRef, Vector), (Tensor, MemRef, Vector, Unranked)

INDEX, I1, I32, I64 = Int(64, is_index=True), Int(1), Int(32), Int(64)
F32, F64 = Float("f32", 32), Float("f64", 64)
COMPLEX = {f"complex<{part}>": Complex(f"complex<{part}>", part) for part in (F32, F64)}


@functools.cache
def is_tensor(of: Type) -> bool:
    """True for ranked and unranked tensors."""
    return isinstance(of, Tensor) or (isinstance(of, Unranked) and of.kind == "tensor")


@functools.cache
def is_memref(of: Type) -> bool:
    """True for ranked and unranked memrefs."""
    return isinstance(of, MemRef) or (isinstance(of, Unranked) and of.kind == "memref")


@functools.cache
def element_of(of: Type) -> Type:
    """The element type of a shaped type; any other type is its own."""
    return of.element if isinstance(of, _SHAPED) else of


@functools.cache
def shape_of(of: Type) -> Shape:
    """The shape of a ranked type; any other type has rank 0."""
    return of.shape if isinstance(of, _RANKED) else ()


def with_shape(of: Type, shape: Shape) -> Type:
    """A ranked tensor with another shape; any other type as it is."""
    return Tensor(shape, of.element, of.encoding) if isinstance(of, Tensor) else of


def most_static(*shapes: Shape) -> Shape:
    return tuple(next((size for size in sizes if size is not None), None) for sizes in zip(*shapes))


def element_count(shape: Shape, dynamic: int) -> int:
    """The number of elements, taking `dynamic` for each dynamic size."""
    return math.prod(dynamic if size is None else size for size in shape)


@functools.cache
def element_bytes(of: Type) -> int:
    """The bytes that one element takes in memory. A type of unknown size counts as 8."""
    if isinstance(of, Vector):
        return math.prod(of.shape) * element_bytes(of.element)
    if isinstance(of, Complex):
        return 2 * element_bytes(of.part)
    return -(-of.width // 8) if isinstance(of, Int | Float) else 8


def _size(size: int | None) -> str:
    return "?" if size is None else str(size)


def _dims(shape: Shape) -> str:
    return "".join(f"{_size(size)}x" for size in shape)


def _extras(*parts: object) -> str:
    return "".join(f", {part}" for part in parts if part)

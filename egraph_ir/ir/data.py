"""The elements of a constant of any size, as an array that is laid out as memory is.

An integer takes the least of 1, 2, 4 or 8 bytes that holds it, and an `i1` is a `bool`.
"""

from __future__ import annotations

import hashlib
import io
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from egraph_ir.ir.attributes import FLOAT_DTYPES, ComplexDense, Dense, Handle, Weights, float_dtype
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.decode import LARGEST_DENSE
from egraph_ir.ir.elements import dtype_of, from_bits, to_bits, wrapped
from egraph_ir.ir.literals import sparse_elements
from egraph_ir.ir.types import (
    I1,
    INDEX,
    Complex,
    Float,
    Int,
    Tensor,
    Type,
    element_bytes,
    element_of,
    shape_of,
)

ALIGNMENT = 64
SMALLEST_RESOURCE = 1 << 16  # bytes; a new constant that is smaller is `dense`
_BUFFERED = ("f16", "f32", "f64", "i8", "i16", "i32", "i64")  # the bindings show these without printing them
_RESOURCE_SECTION = 5


def storage_dtype(of: Type) -> np.dtype | None:
    """None for a type that NumPy cannot hold."""
    if isinstance(of, Int) and of.width <= 64:
        return np.dtype(bool if of == I1 else f"i{1 << (element_bytes(of) - 1).bit_length()}")
    return float_dtype(of) if isinstance(of, Float) and of.name in FLOAT_DTYPES else None


def aligned(shape: Sequence[Any], dtype: np.dtype) -> np.ndarray:
    """An unset array that starts on a cache line."""
    size = math.prod(shape) * dtype.itemsize
    block = np.empty(size + ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, block, -address(block) % ALIGNMENT)


def address(array: np.ndarray) -> int:
    return array.ctypes.data


def array_of(value: object, of: Type) -> np.ndarray | None:
    """The elements of a `dense` or `dense_resource` attribute. None if it has none, as when it is elided."""
    element, shape = element_of(of), [size or 0 for size in shape_of(of)]
    if isinstance(value, ComplexDense) and isinstance(element, Complex):
        flat = from_bits(value.pairs, element.part).view(dtype_of(element)).reshape(-1)
        return np.broadcast_to(flat[0], shape) if len(flat) == 1 else flat.reshape(shape)
    if (dtype := storage_dtype(element)) is None:
        return None
    if bits := sparse_elements(value, of):
        return from_bits(bits, element).astype(dtype).reshape(shape)
    if isinstance(value, Dense):
        flat = from_bits(value.bits, element).astype(dtype)
        return np.broadcast_to(flat[0], shape) if len(flat) == 1 else flat.reshape(shape)
    if not isinstance(value, Handle) or not (count := math.prod(shape)):
        return np.empty(shape, dtype) if isinstance(value, Handle) else None
    if isinstance(value, Weights):
        return np.asarray(value.array).reshape(shape)
    data, size = np.frombuffer(_bytes(value.attribute), np.uint8), element_bytes(element)
    if element == I1 and len(data) == -(-count // 8) != count:
        data = np.unpackbits(data, count=count, bitorder="little")
    if len(data) != count * size:
        return None
    if size != dtype.itemsize:
        data = np.pad(data.reshape(count, size), [(0, 0), (0, dtype.itemsize - size)]).ravel()
    if isinstance(element, Int) and element.width != 8 * dtype.itemsize:
        return wrapped(data.view(f"i{dtype.itemsize}"), element).astype(dtype).reshape(shape)
    return data.view(dtype).reshape(shape)


def bits_of(flat: np.ndarray, of: Type) -> tuple[int, ...]:
    return tuple((wrapped(flat, of) if isinstance(of, Int) else to_bits(flat, of)).tolist())


def attribute_of(array: np.ndarray, of: Tensor) -> Dense | Weights:
    """The attribute for these elements."""
    element, flat = of.element, np.ascontiguousarray(array, storage_dtype(of.element)).reshape(-1)
    patterns = flat.view(f"u{flat.itemsize}")
    is_splat = bool((patterns[:LARGEST_DENSE] == patterns[0]).all() and (patterns == patterns[0]).all())
    if is_splat or flat.size <= LARGEST_DENSE:
        return Dense(bits_of(flat[:1] if is_splat else flat, element), of)
    return Weights(hashlib.sha256(patterns.data).hexdigest(), of, flat.reshape(array.shape))


def mlir_attribute(weights: Weights) -> Any:
    """In the current context. A resource shares the array's memory, and is named by its hash."""
    of, element, flat = weights.type, weights.type.element, weights.array.reshape(-1)
    patterns = flat.view(f"u{flat.itemsize}")
    assert isinstance(element, Int | Float)
    if flat.nbytes >= SMALLEST_RESOURCE and element.width == 8 * flat.itemsize and element != INDEX:
        name = f"weights_{weights.attribute[:16]}"
        return ir.DenseResourceElementsAttr.get_from_buffer(patterns, name, ir.Type.parse(str(of)), ALIGNMENT)
    data = np.packbits(flat, bitorder="little") if element == I1 else _trimmed(patterns, element.width)
    return ir.Attribute.parse(f'dense<"0x{data.tobytes().hex()}"> : {of}')


def _trimmed(patterns: np.ndarray, width: int) -> np.ndarray:
    """MLIR keeps each element in as few bytes as hold it, with its other bits clear."""
    low = patterns & patterns.dtype.type((1 << width) - 1)
    return low.view(np.uint8).reshape(len(low), -1)[:, : -(-width // 8)]


def _bytes(attribute: Any) -> bytes | memoryview:
    if isinstance(attribute, ir.DenseElementsAttr) and str(attribute.type.element_type) in _BUFFERED:
        return np.asarray(attribute).tobytes()
    if (text := str(attribute)).startswith("dense_resource"):
        name = text.removeprefix("dense_resource<").partition(">")[0]
        return getattr(attribute.context, "blobs", {}).get(name) or _blob(attribute)
    found = re.match(r'dense<"0x(\w+)"', text)
    return bytes.fromhex(found[1]) if found else b""


def _blob(resource: Any) -> bytes | memoryview:
    """The bindings give no access to a resource's data, but bytecode holds it as it is."""
    with resource.context, ir.Location.unknown():
        holder = ir.Module.create()
        holder.operation.attributes["data.held"] = resource
        holder.operation.write_bytecode(stream := io.BytesIO())

    def number() -> int:
        (first,) = stream.read(1)
        length = (first & -first).bit_length()
        rest = int.from_bytes(stream.read(length - 1 if first else 8), "little")
        return (rest << 8 | first) >> length if first else rest

    stream.seek(4)
    number()  # the version, which the producer's name follows
    while stream.read(1) != b"\0":
        pass
    while header := stream.read(1):
        length, alignment = number(), number() if header[0] & 0x80 else 1
        end = stream.tell() + -stream.tell() % alignment + length
        if header[0] & 0x7F == _RESOURCE_SECTION and length:
            stream.seek(end - length)
            number()  # the blob's own alignment
            size = number()
            return stream.getbuffer()[end - size : end]
        stream.seek(end)
    return b""

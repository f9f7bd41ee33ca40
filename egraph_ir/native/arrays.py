"""NumPy arrays as the arguments and results of compiled code."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from egraph_ir.errors import Error
from egraph_ir.ir.data import address, aligned, storage_dtype
from egraph_ir.ir.types import I1, Complex, Int, MemRef, Strided, Type, Vector, element_of, shape_of


def dtype_of(of: Type) -> np.dtype | None:
    """As `storage_dtype`, and for the types that only pass through: complex, and integers with a sign."""
    if found := re.fullmatch(r"([su])i(8|16|32|64)", str(of)):
        return np.dtype(f"{'u' if found[1] == 'u' else 'i'}{int(found[2]) // 8}")
    return np.dtype(f"c{of.part.width // 4}") if isinstance(of, Complex) else storage_dtype(of)


def _spare_bits(of: Type, dtype: np.dtype) -> int:
    return 8 * dtype.itemsize - of.width if isinstance(of, Int) and of != I1 else 0


def without_spare_bits(array: np.ndarray, of: Any) -> np.ndarray:
    """LLVM takes the bits above an integer's width to be clear in memory."""
    return np.asarray(array & ((1 << of.width) - 1)) if _spare_bits(of, array.dtype) else array


class Port:
    """One argument or result. In a frame a memref is its descriptor, and any other value is an address."""

    def __init__(self, of: Type, label: str, place: str) -> None:
        self.type, self.label, self.place = of, label, place
        self.is_memref = isinstance(of, MemRef)
        self.shape: tuple[Any, ...] = shape_of(of)
        self.words = 3 + 2 * len(self.shape) if self.is_memref else 1
        layout = of.layout if isinstance(of, MemRef) else ""
        self.layout = layout if isinstance(layout, Strided) else Strided((None,) * len(self.shape))
        self.fixes_strides = any(stride is not None for stride in self.layout.strides)
        self._latest: tuple[object, tuple[int, ...]] = None, ()  # a shape, and the words that follow from it
        element = element_of(of)
        if (dtype := dtype_of(element)) is None:
            raise self.fault(f"cannot be passed: NumPy has no type for {element}")
        self.dtype, self._bare = dtype, f"V{dtype.itemsize}"
        self.spare_bits = _spare_bits(element, dtype)
        is_packed = isinstance(of, Vector) and (len(of.shape) > 1 or self.spare_bits or self.dtype == bool)
        is_unranked = not (shape_of(of) or self.is_memref or of == element)
        if is_packed or is_unranked or (layout and isinstance(layout, str)):
            raise self.fault(f"cannot be passed: no array is laid out as {of}")

    def fault(self, message: str) -> Error:
        return Error(f"{self.label} {message}", self.place)

    def accept(self, given: Any, *, copy: bool) -> np.ndarray:
        """`given` itself if compiled code can read it as it is, and otherwise a copy that it can."""
        array = given if type(given) is np.ndarray else self._converted(given)
        if array.dtype != self.dtype:
            array = self._reinterpreted(array)
        if array.shape != self.shape and not self._fits(array.shape):
            wanted = ", ".join("?" if size is None else str(size) for size in self.shape)
            raise self.fault(f"has the shape {list(array.shape)}, but must have [{wanted}]")
        if self.spare_bits:
            array = without_spare_bits(array, element_of(self.type))
        if self.fixes_strides:
            return self._strided(array)
        if copy or not (array.flags.c_contiguous and array.flags.aligned):
            fresh = aligned(array.shape, self.dtype)
            fresh[...] = array
            return fresh
        return array

    def describe(self, array: np.ndarray) -> tuple[int, ...]:
        """The words of an accepted array."""
        start, size = address(array), array.itemsize
        if not self.is_memref:
            return (start,)
        offset = self.layout.offset or 0
        shape, words = self._latest
        if shape != array.shape:
            words = (offset, *array.shape, *self._strides(array.shape))
            self._latest = array.shape, words
        return (start, start - offset * size, *words)

    def view(self, words: Sequence[int], owner: object = None) -> np.ndarray:
        """The array that a descriptor stands for. It keeps `owner` alive."""
        rank, size = len(self.shape), self.dtype.itemsize
        shape = tuple(words[3 : 3 + rank])
        if 0 in shape:
            return np.empty(shape, self.dtype)
        strides = tuple([stride * size for stride in words[3 + rank :]])
        data = (words[1] + words[2] * size, False)
        layout = {"version": 3, "shape": shape, "strides": strides, "typestr": self._bare, "data": data}
        return np.asarray(_Memory(layout, owner)).view(self.dtype)

    def normalized(self, array: np.ndarray) -> np.ndarray:
        """LLVM leaves open what the bits above an integer's width hold."""
        if self.spare_bits:
            array <<= self.spare_bits
            array >>= self.spare_bits
        elif self.dtype.kind == "b":
            bits = array.view(np.uint8)
            bits &= 1
        return array

    def _fits(self, shape: tuple[int, ...]) -> bool:
        return len(shape) == len(self.shape) and all(n in (None, m) for n, m in zip(self.shape, shape))

    def _converted(self, given: Any) -> np.ndarray:
        """A Python number has no width of its own, so it takes the argument's if it is of that kind."""
        kinds = {bool: "b", int: "iufVc", float: "fVc", complex: "c"}.get(type(given), "")
        try:
            return np.asarray(given, self.dtype if self.dtype.kind in kinds else None)
        except (ValueError, TypeError, OverflowError, RuntimeError) as error:
            raise self.fault(f"is no array of {self.dtype}: {error}") from None

    def _reinterpreted(self, array: np.ndarray) -> np.ndarray:
        """A signless integer may come with either sign, and an .npz file keeps bf16 as bare bytes."""
        if not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder("="))
        kinds = {array.dtype.kind, self.dtype.kind}
        is_signless = isinstance(element_of(self.type), Int) and kinds == {"i", "u"}
        is_bare = array.dtype.type is np.void and not array.dtype.names and self.dtype.isbuiltin == 2
        if array.dtype == self.dtype or ((is_signless or is_bare) and array.itemsize == self.dtype.itemsize):
            return array.view(self.dtype)
        raise self.fault(f"has elements of {array.dtype}, but must have {self.dtype}")

    def _strides(self, shape: tuple[int, ...]) -> list[int]:
        """The strides that the type fixes, and for each other one the extent of the dimensions within it."""
        strides, extent = list(self.layout.strides), 1
        if self.fixes_strides:
            extent += sum(abs(stride or 0) * max(size - 1, 0) for stride, size in zip(strides, shape))
        for dim in range(len(shape) - 1, -1, -1):
            if strides[dim] is None:
                strides[dim] = extent
                extent *= shape[dim]
        return strides  # type: ignore[return-value]

    def _strided(self, array: np.ndarray) -> np.ndarray:
        strides = [stride * array.itemsize for stride in self._strides(array.shape)]
        spans = [stride * max(size - 1, 0) for stride, size in zip(strides, array.shape)]
        block = aligned([sum(map(abs, spans)) + array.itemsize], np.dtype(np.uint8))
        fresh = np.ndarray(array.shape, self.dtype, block, -sum(min(span, 0) for span in spans), strides)
        fresh[...] = array
        return fresh


class _Memory:
    __slots__ = ("__array_interface__", "owner")

    def __init__(self, layout: dict[str, Any], owner: object) -> None:
        self.__array_interface__, self.owner = layout, owner

"""The layouts of views, as MLIR's verifier infers them."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from egraph_ir.ir.attributes import Number
from egraph_ir.ir.parts import Slice, kept_dims, static_shape
from egraph_ir.ir.types import I64, MemRef, Shape, Strided, Type, Unranked, element_of, shape_of

ALIGNMENT = Number(64, I64)  # of globals and stack buffers
BufferType = MemRef | Unranked
Groups = Sequence[Sequence[int]]
_LINEAR_MAP = re.compile(r"(affine_map<)?[^>]*-> \((?!.*(mod|div))[^,]*\)>?")  # one result, with no division


def plain_type(tensor: Type) -> BufferType:
    """The memref with a tensor's shape and the identity layout."""
    if isinstance(tensor, Unranked):
        return Unranked("memref", tensor.element)
    return MemRef(shape_of(tensor), element_of(tensor))


def _times(a: int | None, b: int | None) -> int | None:
    return 0 if 0 in (a, b) else None if a is None or b is None else a * b


def _row_major(shape: Shape, innermost: int | None = 1) -> Shape:
    strides = [innermost]
    for size in reversed(shape[1:]):
        strides.append(_times(strides[-1], size))
    return tuple(reversed(strides)) if shape else ()


def strided(of: MemRef) -> Strided:
    if isinstance(of.layout, Strided):
        return of.layout
    if of.layout:
        return Strided((None,) * len(of.shape), None)
    return _identity(of.shape)


@functools.lru_cache(1024)
def _identity(shape: Shape) -> Strided:
    # MLIR gives the dimensions before one of size zero an unknown stride.
    return Strided(_row_major(tuple(size or None for size in shape)))


def is_strided(of: Type) -> bool:
    """Whether an offset and strides describe the layout, as a view or a cast needs."""
    if not isinstance(of, MemRef) or not isinstance(of.layout, str) or not of.layout:
        return True
    return bool(_LINEAR_MAP.fullmatch(of.layout))


def is_plain(of: BufferType) -> bool:
    """Whether a cast can give the memref the identity layout and the default memory space."""
    if of.space or isinstance(of, Unranked) or not of.layout:
        return not of.space
    return of.layout == _identity(of.shape) and None not in strided(of).strides


def fits(of: BufferType, wanted: BufferType) -> bool:
    """Whether a cast to `wanted` is sure to succeed, given that the sizes agree."""
    if isinstance(of, Unranked) or isinstance(wanted, Unranked) or not wanted.layout:
        return of.space == wanted.space and is_plain(replace(of, space=""))
    if of.space != wanted.space or not isinstance(wanted.layout, Strided):
        return (of.layout, of.space) == (wanted.layout, wanted.space)
    have, want = strided(of), wanted.layout
    return all(b in (a, None) for a, b in zip((have.offset, *have.strides), (want.offset, *want.strides)))


def common_type(types: Sequence[BufferType], tensor: Type) -> BufferType:
    """The most precise memref of a tensor's shape to which all of `types` can be cast."""
    plain = plain_type(tensor)
    if isinstance(plain, Unranked) or all(map(is_plain, types)):
        return plain
    layouts = [strided(of) for of in types if isinstance(of, MemRef)]
    columns = zip(*((layout.offset, *layout.strides) for layout in layouts))
    offset, *strides = (column[0] if len(set(column)) == 1 else None for column in columns)
    return replace(plain, layout=Strided(tuple(strides), offset))


def with_shape(of: BufferType, shape: Shape) -> MemRef:
    """The type after a cast that only changes which sizes are static."""
    if isinstance(of, Unranked):
        return MemRef(shape, of.element, space=of.space)
    return of if of.shape == shape else replace(of, shape=shape, layout=of.layout and strided(of))


def viewable(of: BufferType, shape: Shape) -> MemRef:
    """The type with this shape from which a view is taken."""
    source = with_shape(of, shape)
    is_map = source.layout and isinstance(source.layout, str)
    return replace(source, layout=strided(source)) if is_map else source


def subview_type(source: MemRef, part: Slice, shape: Shape) -> MemRef:
    layout = strided(source)
    offsets = [layout.offset, *map(_times, static_shape(part.offsets), layout.strides)]
    strides = list(map(_times, static_shape(part.strides), layout.strides))
    kept, sizes = kept_dims(part.sizes, shape), static_shape(part.sizes)
    offset = None if None in offsets else sum(one or 0 for one in offsets)
    kept_layout = Strided(tuple(strides[dim] for dim in kept), offset)
    return MemRef(tuple(sizes[dim] for dim in kept), source.element, kept_layout, source.space)


def is_ambiguous(source: MemRef, part: Slice, shape: Shape) -> bool:
    """Whether MLIR, which tells the dropped dimensions of a subview by their strides, would pick others."""
    full, kept = (strided(subview_type(source, part, x)).strides for x in (static_shape(part.sizes), shape))
    surplus, left = Counter(full) - Counter(kept), []
    for size, stride in zip(part.sizes, full):
        if size == 1 and surplus[stride]:
            surplus[stride] -= 1
        else:
            left.append(stride)
    is_stepped = any(step != 1 for step in part.strides)  # it compares with the strides before the steps
    return 1 in shape and (is_stepped or tuple(left) != kept)


def regrouped_type(source: MemRef, groups: Groups | None, shape: Shape) -> MemRef | None:
    """The type of a reshaped view, or None if the layout may allow none. No `groups` means any reshape."""
    if source.layout in ("", Strided((1,))):  # MLIR takes the second for the identity too
        return replace(source, shape=shape, layout="")
    if groups is None:
        return replace(source, shape=shape, layout="") if is_plain(source) else None
    layout = strided(source)
    if len(shape) == len(source.shape):
        return replace(source, shape=shape)
    if len(shape) > len(source.shape):
        runs = (
            _row_major(tuple(shape[d] for d in group), last) for group, last in zip(groups, layout.strides)
        )
        strides = tuple(stride for run in runs for stride in run) or (1,) * len(shape)
        return replace(source, shape=shape, layout=Strided(strides, layout.offset))
    collapsed = []
    for group in groups:
        dims = [dim for dim in group if source.shape[dim] != 1] or [group[0]]
        for outer, inner in itertools.pairwise(dims):
            span = _times(layout.strides[inner], source.shape[inner])
            if span is None or span != layout.strides[outer]:
                return None
        is_known = source.shape[dims[-1]] is not None or dims[-1] == group[0]
        collapsed.append(layout.strides[dims[-1]] if is_known else None)
    return replace(source, shape=shape, layout=Strided(tuple(collapsed), layout.offset))

"""What each constructor of the term language computes.

Every element has a value, even where it is poison, because a union must hold there too. Flags are ignored for
it, `x / 0` is 0, `x rem 0` is `x`, and a shift that is too long shifts everything out. A tensor op whose
precondition fails has no value at all, and raises `Undefined`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from egraph_ir.check.rules.signatures import allowed_flags, base_name, fits
from egraph_ir.ir import affine
from egraph_ir.ir.elements import Elements, Undefined, Unsupported, from_bits
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import I1, INDEX, Float, Int, Tensor, Type, element_of, shape_of
from egraph_ir.terms.spelling import AFFINE, read_groups, read_layout, read_numbers, read_op

MOST_ELEMENTS = 20_000
_AFFINE_OPERATORS: dict[str, Any] = {
    "-": np.subtract,
    "min": np.minimum,
    "max": np.maximum,
    **affine.OPERATORS,
}


@dataclass(eq=False, slots=True)
class Datum:
    """The value of a term. Its type is static."""

    type: Type
    values: np.ndarray
    poison: np.ndarray  # unset elements too
    created: np.ndarray | None = None  # the poison that this op adds to its operands'
    traps: bool = False

    def __int__(self) -> int:
        require(self.type == INDEX, "a size or an index is no `index`")
        return int(self.values)


Data = Sequence[Datum]
Slice = tuple[tuple[Datum, ...], ...]  # for each dimension: offset, size and stride, or an offset alone


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise Undefined(otherwise)


def shape(of: Type) -> tuple[int, ...]:
    return tuple(size or 0 for size in shape_of(of))


def defined(of: Type, values: np.ndarray) -> Datum:
    return Datum(of, np.broadcast_to(values, shape(of)), np.zeros(shape(of), bool))


def tensor_type(element: Type, sizes: Sequence[Datum], encoding: str) -> Type:
    static = tuple(map(int, sizes))
    require(min(static, default=0) >= 0, "a size is negative")
    if not isinstance(element, Int | Float) or math.prod(size or 1 for size in static) > MOST_ELEMENTS:
        raise Unsupported("this tensor")
    return Tensor(static, element, encoding)


def constant(of: Type, bits: Sequence[int]) -> Datum:
    element: Any = element_of(of)
    require(all(Int(element.width).wrap(one) == one for one in bits), f"it does not fit {element} as signed")
    require(bits and len(bits) in (1, math.prod(shape(of))), "it has the wrong number of elements")
    return defined(of, from_bits(bits or [0], element).reshape(shape(of) if len(bits) > 1 else ()))


def _affine(name: str, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    operator, a, b = AFFINE[name][0], a.astype(object), b.astype(object)
    plain = _AFFINE_OPERATORS[operator]
    divides = operator in ("floordiv", "ceildiv", "mod")
    exact = plain(a, np.where(b == 0, 1, b) if divides else b)
    if (abs(exact) >= 1 << 63).any():
        raise Unsupported("affine arithmetic that overflows")
    exact = np.where(divides & (b == 0), a * (operator == "mod"), exact)
    return exact.astype(np.int64), divides & (b <= 0)


def _scalar_op(
    spelled: str, flags: int, result: Any, types: Sequence[Any], arrays: list
) -> tuple[Any, Any, Any]:
    """The values of an op of the table, where they are poison, and where it is undefined."""
    name, attrs, position = read_op(spelled, flags)
    a, b, undefined = arrays[0], arrays[-1], False
    if name in ("math.copysign", "arith.bitcast") and (b != b).any():
        raise Unsupported("the bits of a NaN")
    if divides := OPS[name].traps and name != "math.ipowi":
        overflows = name.endswith(("s", "si")) & (b == -1) & (a == -(1 << types[0].width - 1))
        undefined = (b == 0) | overflows
        arrays = [a, np.where(undefined, 1, b).astype(b.dtype)]
    results = [types[0], I1 if "addui" in name else types[0]] if "#" in spelled else [result]
    found = evaluate(name, attrs, list(map(Elements, arrays)), types, results, any_choice=True)[position]
    values = found.values
    if divides:
        values = np.where(b == 0, a * ("rem" in name), values)
    elif name.partition(".")[2].startswith(("shl", "shr")):
        values = np.where((b < 0) | (b >= result.width), -1 * ("shrs" in name) * (a < 0), values)
    return values, found.mask, undefined


def elementwise(spelled: str, flags: int, of: Type, *operands: Datum) -> Datum:
    types, element = tuple(element_of(x.type) for x in operands), element_of(of)
    require(
        fits(spelled, types, element), f"there is no {spelled} from {', '.join(map(str, types))} to {element}"
    )
    require(not flags & ~allowed_flags(spelled), f"{spelled} takes no such flags")
    for x in operands:
        require(_outline(x.type) == _outline(of), f"a {of} has a {x.type} as an operand")
    arrays = [x.values.reshape(-1) for x in operands]
    if spelled in AFFINE:
        values, undefined = _affine(spelled, *arrays)
        poison = undefined
    else:
        values, poison, undefined = _scalar_op(spelled, flags, element, types, arrays)
    inherited = np.logical_or.reduce([x.poison for x in operands])
    if base_name(spelled) == "arith.select":
        inherited = operands[0].poison | np.where(operands[0].values, operands[1].poison, operands[2].poison)
    created = (poison | undefined).reshape(shape(of)) & ~inherited
    poison, traps = np.asarray(inherited | created), bool(np.any(undefined))
    return Datum(of, values.reshape(shape(of)), poison, created if created.any() else None, traps)


def _outline(of: Type) -> tuple[bool, tuple]:
    return isinstance(of, Tensor), shape_of(of)


def moved(of: Type, move: Callable[..., Any], *sources: Datum) -> Datum:
    """The result of an op that only rearranges elements."""
    require(all(element_of(x.type) == element_of(of) for x in sources), "the element types differ")
    try:
        values = np.asarray(move(*(x.values for x in sources)), sources[0].values.dtype)
    except ValueError:
        raise Undefined("the sizes do not fit") from None
    require(values.shape == shape(of), f"it has sizes {list(values.shape)}, but its type is {of}")
    return Datum(of, values, np.asarray(move(*(x.poison for x in sources))))


def _same(of: Type, x: Datum) -> Datum:
    require(_outline(of) == _outline(x.type), f"a {x.type} is no {of}")
    return moved(of, lambda array: array, x)


def _scalar(x: Datum) -> Datum:
    require(not isinstance(x.type, Tensor), "a tensor stands for a scalar")
    return x


def checked(indices: Sequence[Any], x: Datum) -> tuple[Any, ...]:
    require(isinstance(x.type, Tensor) and len(indices) == x.values.ndim, "the ranks differ")
    inside = (np.all((at >= 0) & (at < size)) for at, size in zip(indices, x.values.shape))
    require(all(inside), "it is out of bounds")
    return tuple(indices)


def _dim(x: Datum, dim: Datum) -> Datum:
    require(0 <= int(dim) < x.values.ndim, "there is no such dimension")
    return constant(INDEX, [x.values.shape[int(dim)]])


def _dims(of: Type, x: Datum, dims: Datum) -> Datum:
    sizes = defined(Tensor((x.values.ndim,), INDEX), np.array(x.values.shape, np.int64))
    return _extract(of, sizes, [dims])


def _extract(of: Type, x: Datum, indices: Sequence[Datum]) -> Datum:
    require(
        all(element_of(at.type) == INDEX and _outline(at.type) == _outline(of) for at in indices), "bad index"
    )
    key = checked([at.values for at in indices], x)
    result = moved(of, lambda array: np.broadcast_to(array[key], shape(of)), x)
    result.poison = np.asarray(np.logical_or.reduce([result.poison, *(at.poison for at in indices)]))
    return result


def updated(of: Type, source: Datum, destination: Datum, key: tuple) -> Datum:
    def update(new: np.ndarray, old: np.ndarray) -> np.ndarray:
        old = old.copy()
        old[(*key, ...)] = new.reshape(old[(*key, ...)].shape)
        return old

    return moved(of, update, source, destination)


def _slice_key(part: Slice, x: Datum) -> tuple[tuple, tuple[int, ...]]:
    """The index that picks a slice with every dimension kept, and the slice's own sizes."""
    entries = [[*map(int, entry), 1, 1][:3] for entry in part]
    require(all(0 <= size <= MOST_ELEMENTS for _, size, _ in entries), "a size is negative or too large")
    ranges = checked([offset + stride * np.arange(size) for offset, size, stride in entries], x)
    return np.ix_(*ranges), tuple(int(entry[1]) for entry in part if len(entry) > 1)


def _extract_slice(of: Type, x: Datum, part: Slice) -> Datum:
    key, sizes = _slice_key(part, x)
    return moved(of, lambda array: array[(*key, ...)].reshape(sizes), x)


def _insert_slice(of: Type, x: Datum, destination: Datum, part: Slice) -> Datum:
    key, sizes = _slice_key(part, destination)
    require(_outline(x.type) == (True, sizes), "the source does not have the slice's sizes")
    require(all(len(set(at.flat)) == at.size for at in key), "it writes an element twice")
    return updated(of, x, destination, key)


def _regrouped(of: Type, groups: str, x: Datum, fine: tuple[int, ...], coarse: tuple[int, ...]) -> Datum:
    dims = read_groups(groups)
    require(sum(map(len, dims)) == len(fine) or not dims, "the groups do not cover the dimensions")
    require(tuple(math.prod(fine[dim] for dim in group) for group in dims) == coarse, "the sizes do not fit")
    return moved(of, lambda array: array.reshape(shape(of)), x)


def _reshape(of: Type, x: Datum, sizes: Datum) -> Datum:
    require(sizes.values.tolist() == list(shape(of)), "the shape operand has other sizes")
    return moved(of, lambda array: array.reshape(shape(of)), x)


def _pad(of: Type, x: Datum, low: Sequence[Datum], high: Sequence[Datum], padding: Datum) -> Datum:
    require(len(low) == len(high) == x.values.ndim, "the ranks differ")
    require(all(int(side) >= 0 for side in (*low, *high)), "a padding is negative")
    sizes = tuple(int(before) + size + int(after) for before, size, after in zip(low, x.values.shape, high))
    require(sizes == shape(of), f"it has sizes {list(sizes)}, but its type is {of}")
    key = tuple(slice(int(before), int(before) + size) for before, size in zip(low, x.values.shape))
    return updated(of, x, _splat(of, padding), key)


def _splat(of: Type, x: Datum) -> Datum:
    return moved(of, lambda array: np.broadcast_to(array, shape(of)), _scalar(x))


def _from_elements(of: Type, elements: Sequence[Datum]) -> Datum:
    if not elements:
        require(0 in shape(of), "it has no elements")
        return constant(of, [0])
    return moved(of, lambda *arrays: np.reshape(arrays, shape(of)), *map(_scalar, elements))


def _concat(of: Type, axis: int, pieces: Sequence[Datum]) -> Datum:
    require(pieces, "it has no operands")
    return moved(of, lambda *arrays: np.concatenate(arrays, axis), *pieces)


def _tiling(spelled: str, plain: Type, packed: Type, tiles: Sequence[Datum]) -> tuple[np.ndarray, ...]:
    """For each element of the plain tensor, where it lies in the packed one."""
    require(spelled.count(";") == 1, "it has no layout")
    layout, sizes = read_layout(spelled), tuple(map(int, tiles))
    require(len(layout.order) == len(shape(plain)) and len(layout.tiled) == len(sizes), "the ranks differ")
    require(min(sizes, default=1) > 0, "a tile size is not positive")
    require(layout.packed(shape(plain), sizes) == shape(packed), "the tiles do not fit")
    outer, inner = list(np.indices(shape(plain))), []
    for dim, size in zip(layout.tiled, sizes):
        outer[dim], within = divmod(outer[dim], size)
        inner.append(within)
    return (*(outer[dim] for dim in layout.order), *inner)


def _pack(
    of: Type, layout: str, x: Datum, into: Datum, tiles: Sequence[Datum], padding: Sequence[Datum]
) -> Datum:
    key = _tiling(layout, x.type, _same(of, into).type, tiles)
    require(padding or x.values.size == into.values.size, "the tiles do not divide it")
    return updated(of, x, _splat(of, padding[0]) if padding else into, key)


def _unpack(of: Type, layout: str, x: Datum, into: Datum, tiles: Sequence[Datum]) -> Datum:
    key = _tiling(layout, _same(of, into).type, x.type, tiles)
    return moved(of, lambda array: array[key], x)


def _choose(of: Type, condition: Datum, a: Datum, b: Datum) -> Datum:
    require(condition.type == I1, "the condition is no i1")
    chosen = _same(of, a if condition.values else b)
    return Datum(of, chosen.values, np.asarray(chosen.poison | condition.poison))


def positions(through: affine.AffineMap, loops: tuple[int, ...], x: Datum) -> tuple[np.ndarray, ...]:
    """For each iteration of the loops, the element of `x` that a map names."""
    require(through.dims == len(loops) and len(through.results) == x.values.ndim, "the ranks differ")
    for dim, size in zip(through.positions, x.values.shape):
        require(dim is None or loops[dim] == size, "an operand's size is not its loop's")
    grid = list(np.indices(loops))
    return checked([np.broadcast_to(affine.evaluate(result, grid), loops) for result in through.results], x)


def view(of: Type, through: affine.AffineMap, x: Datum) -> Datum:
    key = positions(through, shape(of), x)
    return moved(of, lambda array: np.broadcast_to(array[key], shape(of)), x)


def _iota(of: Type, dim: int) -> Datum:
    require(element_of(of) == INDEX and 0 <= dim < len(shape(of)), "there is no such loop")
    return defined(of, np.indices(shape(of))[dim])


def _exact(of: Type, x: Datum) -> Datum:
    """A matrix in exact arithmetic. It has a value only where products of floats do not round."""
    values = x.values.astype(np.float64) * 16
    if x.values.itemsize < 4 or not np.all((values % 1 == 0) & (abs(values) < 512)):
        raise Unsupported("inexact matrices")
    return _same(of, Datum(x.type, np.asarray(x.values + 0), x.poison))


def _product(of: Type, a: Datum, b: Datum) -> Datum:
    require(a.values.ndim == b.values.ndim == 2, "an operand is no matrix")
    product = moved(of, np.matmul, a, b)
    poison = np.expand_dims(a.poison.any(1), 1) | b.poison.any(0)
    return _exact(of, Datum(of, product.values, poison))


def _bounded(x: Datum, pairs: Iterable[tuple[Datum, int]]) -> Datum:
    """`x`, as poison unless each index lies below its size."""
    outside = np.asarray(any(i.poison or not 0 <= int(i) < size for i, size in pairs))
    return Datum(x.type, x.values, x.poison | outside, outside if outside and not x.poison else None)


def _linearize(of: Type, disjoint: int, indices: Data, basis: Data, outer: Data) -> Datum:
    sizes = [int(size) for size in (*basis, *outer)]
    require(len(indices) == len(basis) + 1 and len(outer) < 2, "the basis does not fit")
    require(min(sizes, default=1) > 0, "the basis is not positive")
    total = indices[-1]
    for index, size in reversed(list(zip(indices, basis))):
        total = elementwise("affine.add", 0, of, elementwise("affine.mul", 0, of, total, size), index)
    return _bounded(total, zip(indices, sizes) if disjoint else ())


def _delinearize(of: Type, k: int, x: Datum, basis: Data, outer: Data) -> Datum:
    sizes, digit = [int(size) for size in (*basis, *outer)], x
    require(0 <= k <= len(basis) and len(outer) < 2, "the basis does not fit")
    require(min(sizes, default=1) > 0, "the basis is not positive")
    for n, size in enumerate(basis[: k + 1]):
        digit = elementwise("affine.floordiv" if n < k else "affine.mod", 0, of, digit, size)
    return _bounded(digit, [(x, math.prod(sizes))] if outer else ())


# The constructors whose value depends on their arguments alone.
MEANINGS: dict[str, Callable[..., Any]] = {
    "Nil": lambda: (),
    "Cons": lambda x, rest: (x, *rest),
    "End": lambda: (),
    "Keep": lambda offset, size, stride, rest: ((offset, size, stride), *rest),
    "Drop": lambda offset, rest: ((offset,), *rest),
    "Within": lambda _, x: x,
    "Const": lambda of, bits: constant(of, [bits]),
    "Data": lambda of, text: constant(of, read_numbers(text)),
    "Unary": elementwise,
    "Binary": elementwise,
    "Ternary": elementwise,
    "Choose": _choose,
    "Linearize": _linearize,
    "Delinearize": _delinearize,
    "Dim": _dim,
    "Dims": _dims,
    "Splat": _splat,
    "FromElements": _from_elements,
    "Extract": _extract,
    "Insert": lambda of, x, into, at: updated(of, _scalar(x), into, checked(list(map(int, at)), into)),
    "Cast": _same,
    "ExtractSlice": _extract_slice,
    "InsertSlice": _insert_slice,
    "Expand": lambda of, groups, x: _regrouped(of, groups, x, shape(of), x.values.shape),
    "Collapse": lambda of, groups, x: _regrouped(of, groups, x, x.values.shape, shape(of)),
    "Reshape": _reshape,
    "Pad": _pad,
    "KeptPad": _pad,
    "Concat": _concat,
    "Bitcast": lambda of, x: elementwise("arith.bitcast", 0, of, x),
    "Pack": _pack,
    "Unpack": _unpack,
    "View": view,
    "Iota": _iota,
    "Factor": _exact,
    "Product": _product,
    "Copy": lambda of, x, into: _same(of, into) and _same(of, x),
}

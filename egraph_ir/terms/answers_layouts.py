"""Answers about packed layouts: how tiles fit, and how a layout changes as it passes another op."""

from __future__ import annotations

from egraph_ir.ir.affine import AffineMap, Expr, Var, combine, variables
from egraph_ir.ir.parts import Layout
from egraph_ir.terms.answers_shapes import read_shape
from egraph_ir.terms.requests import Ints, answers
from egraph_ir.terms.spelling import Loops, read_layout, read_loops, spell_layout


def _packed(layout: Layout, shape: Ints, tiles: Ints) -> list[int] | None:
    """The packed shape, if it is static and every tile is full."""
    plain, by = read_shape(shape), read_shape(tiles)
    if len(shape) != len(layout.order) or min((*shape, *tiles), default=1) <= 0:
        return None
    return [size or 0 for size in layout.packed(plain, by)] if layout.divides(plain, by) else None


@answers
def tiles_divide(layout: str, shape: Ints, tiles: Ints) -> bool:
    """Whether a pack needs no padding."""
    return read_layout(layout).divides(read_shape(shape), read_shape(tiles))


@answers
def packs_to(layout: str, shape: Ints, tiles: Ints, packed: Ints) -> bool:
    """Whether the shapes are static and belong together."""
    own, plain, given = read_layout(layout), read_shape(shape), read_shape(packed)
    return (
        len(plain) == len(own.order) and None not in given and own.packed(plain, read_shape(tiles)) == given
    )


@answers
def keeps_order(layout: str, shape: Ints, tiles: Ints, packed: Ints) -> bool:
    """Whether a pack leaves the elements in row-major order, and adds none."""
    own = read_layout(layout)
    parts = [(dim, 0) for dim in own.order] + [(dim, 1) for dim in own.tiled]
    long = [part for part, size in zip(parts, packed) if size != 1]
    return _packed(own, shape, tiles) == list(packed) and long == sorted(long)


def _permutation(through: AffineMap) -> list[int] | None:
    """For each dimension of a transpose's source, the dimension of its result."""
    found = [dim for dim in through.positions if dim is not None]
    return found if len(through.results) == through.dims == len(set(found)) else None


def _inverse(permutation: list[int]) -> list[int]:
    return [permutation.index(dim) for dim in range(len(permutation))]


def _renamed(layout: str, names: list[int]) -> str:
    return spell_layout(Layout(*(tuple(names[dim] for dim in part) for part in read_layout(layout))))


@answers
def plain_source(layout: str, through: AffineMap) -> str | None:
    return _renamed(layout, _inverse(found)) if (found := _permutation(through)) else None


@answers
def plain_result(layout: str, through: AffineMap) -> str | None:
    return _renamed(layout, found) if (found := _permutation(through)) else None


def _reordered(layout: str, tiles: Ints, picks: list[int]) -> tuple[str, Ints] | None:
    """The layout and the tiles whose packed dimensions are these of the given ones."""
    tiled, order = read_layout(layout)
    outer, inner = picks[: len(order)], [dim - len(order) for dim in picks[len(order) :]]
    if min(inner, default=0) < 0 or min(tiles, default=1) <= 0:
        return None
    new = Layout(tuple(tiled[n] for n in inner), tuple(order[n] for n in outer))
    return spell_layout(new), [tiles[n] for n in inner]


@answers
def packed_source(layout: str, tiles: Ints, through: AffineMap) -> tuple[str, Ints] | None:
    return _reordered(layout, tiles, found) if (found := _permutation(through)) else None


@answers
def packed_result(layout: str, tiles: Ints, through: AffineMap) -> tuple[str, Ints] | None:
    return _reordered(layout, tiles, _inverse(found)) if (found := _permutation(through)) else None


def _digits(layout: Layout) -> tuple[list[Expr], dict[int, Expr]]:
    """For each plain dimension, the packed index that counts its tiles, and any that runs within a tile."""
    outer: list[Expr] = [Var(at) for at in _inverse(list(layout.order))]
    return outer, {dim: Var(len(outer) + n) for n, dim in enumerate(layout.tiled)}


@answers
def repacking(old: str, old_tiles: Ints, new: str, new_tiles: Ints) -> tuple[AffineMap, bool] | None:
    """From an index in the new layout to that of the same element in the old, and whether the tiles agree."""
    if min((*old_tiles, *new_tiles), default=1) <= 0:
        return None
    source, result = read_layout(old), read_layout(new)
    before, after = dict(zip(source.tiled, old_tiles)), dict(zip(result.tiled, new_tiles))
    outer, inner = _digits(result)
    rank = len(outer) + len(inner)
    for dim in (dim for dim in source.order if before.get(dim) != after.get(dim)):
        index = combine("+", combine("*", outer[dim], after.get(dim, 1)), inner.get(dim, 0))
        outer[dim], inner[dim] = (combine(name, index, before.get(dim, 1)) for name in ("floordiv", "mod"))
    results = (*(outer[dim] for dim in source.order), *(inner[dim] for dim in source.tiled))
    return AffineMap(rank, results), before == after


@answers
def pack_through(
    layout: str, tiles: Ints, through: AffineMap, shape: Ints
) -> tuple[AffineMap, str, Ints, Ints] | None:
    """A source that a tile splits is packed in the order in which the result's dimensions reach its own."""
    own = read_layout(layout)
    outer, inner = _digits(own)
    split = []  # the source's dimension, the tile, and the index within it
    for dim, tile in zip(own.tiled, tiles):
        users = [n for n, result in enumerate(through.results) if dim in variables(result)]
        if users[1:] or any(through.positions[n] is None for n in users):
            return None
        split += [(n, tile, inner[dim]) for n in users]
    firsts = [min(map(own.order.index, variables(result)), default=0) for result in through.results]
    order = sorted(range(len(shape)), key=firsts.__getitem__) if split else range(len(shape))
    new = Layout(tuple(n for n, _, _ in split), tuple(order))
    kept = [tile for _, tile, _ in split]
    if (sizes := _packed(new, shape, kept)) is None:
        return None
    rank = len(outer) + len(inner)
    moved = through.after(AffineMap(rank, tuple(outer))).results
    results = (*(moved[n] for n in new.order), *(index for _, _, index in split))
    return AffineMap(rank, results), spell_layout(new), kept, sizes


@answers
def pack_padding(layout: str, tiles: Ints, shape: Ints, low: Ints, high: Ints) -> tuple[Ints, ...] | None:
    """The packed shape of a pad's source, and the pad's amounts in tiles."""
    own = read_layout(layout)
    by = [dict(zip(own.tiled, tiles)).get(dim, 1) for dim in range(len(shape))]
    if (sizes := _packed(own, shape, tiles)) is None or any(
        amount < 0 or amount % tile for side in (low, high) for amount, tile in zip(side, by)
    ):
        return None
    return sizes, *([side[dim] // by[dim] for dim in own.order] + [0] * len(tiles) for side in (low, high))


@answers
def pack_loops(layout: str, tiles: Ints, loops: str, sizes: Ints) -> tuple[str, str, Ints] | None:
    """The loops that compute a Reduce's result packed, and the layout and the shape that they have."""
    own, ((through,), reductions) = read_layout(layout), read_loops(loops)
    dims = [dim for dim in through.positions if dim is not None and dim not in reductions]
    if len(set(dims)) != len(through.results):
        return None
    order = [dims[dim] for dim in own.order] + [dim for dim in range(len(sizes)) if dim not in dims]
    inner = Layout(tuple(dims[dim] for dim in own.tiled), tuple(order))
    if (packed := _packed(inner, sizes, tiles)) is None:
        return None
    written = AffineMap.picking(len(packed), [*range(len(dims)), *range(len(sizes), len(packed))])
    return Loops((written,), tuple(map(order.index, reductions))).spelling(), spell_layout(inner), packed

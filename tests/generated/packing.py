"""Productions for `linalg.pack` and `linalg.unpack`."""

from typing import NamedTuple

from generated.builder import listed, production, typed
from generated.linalg import elementwise, named
from generated.scalars import combine


class Tiling(NamedTuple):
    order: list
    dims: list
    tiles: list  # numbers or index values

    def __str__(self):
        permuted = f"outer_dims_perm = {self.order} " * (self.order != sorted(self.order))
        return f"{permuted}inner_dims_pos = {self.dims} inner_tiles = [{listed(self.tiles)}]"


def _tiling(g, rank):
    dims = g.shuffled(range(rank))[: g.pick(1, 1, 2)]
    tiles = [g.index(g.pick(2, 3)) if g.chance(0.08) else g.pick(1, 2, 2, 3, 4) for _ in dims]
    return Tiling(g.shuffled(range(rank)) if g.chance(0.5) else list(range(rank)), dims, tiles)


def _packed_sizes(g, sizes, tiling):
    outer = list(sizes)
    for dim, tile in zip(tiling.dims, tiling.tiles):
        if isinstance(sizes[dim], int) and isinstance(tile, int):
            outer[dim] = -(-sizes[dim] // tile)
        else:
            count = f"arith.ceildivui {g.index(sizes[dim])}, {g.index(tile)} : index"
            outer[dim] = g.op(count, "index", hidden=True)
    return [*(outer[dim] for dim in tiling.order), *tiling.tiles]


def _pack(g, source, tiling):
    out = g.destination(source.element, _packed_sizes(g, source.sizes, tiling))
    spans = [(source.sizes[dim], tile) for dim, tile in zip(tiling.dims, tiling.tiles)]
    even = all(isinstance(size, int) and isinstance(tile, int) and not size % tile for size, tile in spans)
    padding = "" if even and g.chance(0.8) else f" padding_value({typed([g.value(source.element)])})"
    text = f"linalg.pack {source}{padding} {tiling} into {out} : {source.type} -> {out.type}"
    return g.op(text, out.element, out.sizes, [source])


def _unpack(g, source, sizes, tiling):
    out = g.destination(source.element, sizes)
    text = f"linalg.unpack {source} {tiling} into {out} : {source.type} -> {out.type}"
    return g.op(text, out.element, out.sizes, [source])


def _plain(g):
    tensor = g.tensor(range(1, 4), lambda value: 0 not in value.sizes)
    return tensor, _tiling(g, len(tensor.sizes))


def _worked_on(g, value):
    if g.chance(0.5):
        return value
    return elementwise(g, value) if g.chance(0.5) else combine(g, value, g.alike(value))


def _nearly(g, tiling):
    """The same tiling, or one that gives the same sizes for a square tensor with equal tiles."""
    return (
        tiling if g.chance(0.75) else tiling._replace(dims=tiling.dims[::-1], order=g.shuffled(tiling.order))
    )


@production("packing", 2)
@production("reshapes")
def pack(g):
    source, tiling = _plain(g)
    packed = _pack(g, source, tiling)
    if g.chance(0.7):
        _unpack(g, _worked_on(g, packed), source.sizes, tiling)


@production("packing", 2)
def unpack(g):
    """Packing again gives other padding, and so is not always the identity."""
    like, tiling = _plain(g)
    plain = _unpack(g, g.value(like.element, _packed_sizes(g, like.sizes, tiling)), like.sizes, tiling)
    if g.chance(0.7):
        _pack(g, _worked_on(g, plain), _nearly(g, tiling))


@production("packing")
def transposed_pack(g):
    packed = _pack(g, *_plain(g))
    order = g.shuffled(range(len(packed.sizes)))
    out = g.destination(packed.element, [packed.sizes[dim] for dim in order])
    named(g, "transpose", [packed], out, f"permutation = {order}")

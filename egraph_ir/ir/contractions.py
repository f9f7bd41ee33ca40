"""How the two operands of a contraction or a sum are indexed, and the index arithmetic of their laws."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from egraph_ir.ir.affine import AffineMap, Expr, Var, combine, parse_map, substitute, variables
from egraph_ir.ir.sums import as_sum, simplified

Indices = tuple[Expr, ...]
Sizes = tuple[int | None, ...]


class Indexing(NamedTuple):
    """Loops that read `left` and `right`. The first `rank` index the result, and the others are summed.

    A loop has a size only where an operand does not give it, or might not after a law. So equal shapes of
    equations share one indexing, whatever their sizes.
    """

    left: Indices
    right: Indices
    rank: int
    sizes: Sizes

    @property
    def summed(self) -> range:
        return range(self.rank, len(self.sizes))

    @property
    def maps(self) -> tuple[AffineMap, AffineMap]:
        return AffineMap(len(self.sizes), self.left), AffineMap(len(self.sizes), self.right)

    def source(self, loop: int) -> int | None:
        """The first dimension that is as long as a loop, counting the left operand's and then the right's."""
        indices = (*self.left, *self.right)
        return indices.index(Var(loop)) if Var(loop) in indices else None

    def spelling(self) -> str:
        sizes = ",".join("?" if size is None else str(size) for size in self.sizes)
        return ";".join([*(one.spelling() for one in self.maps), str(self.rank), sizes])

    @staticmethod
    @functools.lru_cache(maxsize=4096)
    def read(spelled: str) -> Indexing:
        left, right, rank, sizes = spelled.split(";")
        known = tuple(None if size == "?" else int(size) for size in sizes.split(",") if size)
        return Indexing(parse_map(left).results, parse_map(right).results, int(rank), known)


class NoIndexing(Exception):
    """A law does not apply, or its result would have a loop of unknown size."""


def loops_of(*lists: Iterable[Expr]) -> list[int]:
    return list(dict.fromkeys(loop for indices in lists for index in indices for loop in variables(index)))


def composed(indices: Indices, values: Sequence[Expr], sizes: Sizes) -> Indices:
    return _composed(tuple(indices), tuple(values), tuple(sizes))


@functools.lru_cache(maxsize=4096)
def _composed(indices: Indices, values: Indices, sizes: Sizes) -> Indices:
    return tuple(simplified(substitute(index, values), sizes) for index in indices)


def indexing(
    left: Indices, right: Indices, kept: Sequence[int], sizes: Sizes, *, sums: bool = True
) -> Indexing:
    """The indexing whose result has the loops `kept`. The operands' other loops are summed, in order."""
    loops = [*kept, *sorted(set(loops_of(left, right)) - set(kept))]
    values = [Var(loops.index(loop)) if loop in loops else 0 for loop in range(len(sizes))]
    known = tuple(sizes[loop] for loop in loops)
    new = Indexing(composed(left, values, known), composed(right, values, known), len(kept), known)
    if any(size is None and new.source(loop) is None for loop, size in enumerate(known)) or (
        new.summed and not sums
    ):
        raise NoIndexing
    return new


def _shared(left: Indices, right: Indices, needed: Iterable[int]) -> list[int]:
    """The loops of an intermediate result. Each stays about where it stood, whichever operand is first."""
    places: dict[int, float] = {}
    for indices in (left, right):
        for position, index in enumerate(indices):
            for loop in variables(index):
                places[loop] = min(places.get(loop, 1), position / max(len(indices) - 1, 1))
    return sorted(places.keys() & set(needed), key=lambda loop: (places[loop], loop))


def _picked(loops: Iterable[int]) -> Indices:
    return tuple(map(Var, loops))


def _inlined(outer: Indexing, inner: Indexing) -> tuple[Indices, Indices, Sizes]:
    """The indices of the left operand's own operands, in the outer loops and then its summed ones."""
    sizes = (*outer.sizes, *inner.sizes[inner.rank :])
    values = (*outer.left, *_picked(range(len(outer.sizes), len(sizes))))
    return composed(inner.left, values, sizes), composed(inner.right, values, sizes), sizes


def _keeps_sums(old: Iterable[Indexing], new: Iterable[Indexing]) -> None:
    """A summed loop that no operand uses any more would multiply the result by its size."""
    if sum(len(one.summed) for one in old) != sum(len(one.summed) for one in new):
        raise NoIndexing


def swapped(old: Indexing) -> Indexing:
    return indexing(old.right, old.left, range(old.rank), old.sizes)


def associated(outer: Indexing, inner: Indexing) -> tuple[Indexing, Indexing]:
    """(a b) c = a (b c), for products or for sums. It makes no outer product of b and c."""
    a, b, sizes = _inlined(outer, inner)
    c, result = outer.right, range(outer.rank)
    kept = _shared(b, c, [*result, *loops_of(a)])
    new_inner, new_outer = indexing(b, c, kept, sizes), indexing(a, _picked(kept), result, sizes)
    if not new_inner.summed and len(kept) > max(len(loops_of(b)), len(loops_of(c))):
        raise NoIndexing
    _keeps_sums((outer, inner), (new_outer, new_inner))
    return new_outer, new_inner


def distributed(product: Indexing, total: Indexing) -> tuple[Indexing, Indexing, Indexing]:
    """(a + b) c = a c + b c. Each product has only the loops that it changes with."""
    *terms, sizes = _inlined(product, total)
    result = range(product.rank)
    kept = [[loop for loop in result if loop in loops_of(term, product.right)] for term in terms]
    first, second = (indexing(term, product.right, loops, sizes) for term, loops in zip(terms, kept))
    _keeps_sums((product, product), (first, second))
    return indexing(_picked(kept[0]), _picked(kept[1]), result, sizes, sums=False), first, second


def factored(total: Indexing, first: Indexing, second: Indexing) -> tuple[Indexing, Indexing]:
    """x a + x b = x (a + b), if both read x alike. It makes no outer sum of a and b."""
    x, a, sizes = _inlined(total, first)
    other, b, other_sizes = _inlined(total._replace(left=total.right), second)
    is_bounded = all(
        size is not None or Var(loop) in x for loop, size in enumerate(sizes) if loop >= total.rank
    )
    kept = _shared(a, b, range(len(sizes)))
    if (
        x != other
        or sizes != other_sizes
        or not is_bounded
        or len(kept) > max(len(loops_of(a)), len(loops_of(b)))
    ):
        raise NoIndexing
    product = indexing(x, _picked(kept), range(total.rank), sizes)
    _keeps_sums((first,), (product,))
    return product, indexing(a, b, kept, sizes, sums=False)


def shrinks(product: Indexing) -> bool:
    """Whether the result has fewer loops than its left operand, as a sum or a product with a vector has."""
    return sum(loop < product.rank for loop in loops_of(product.left, product.right)) < len(
        loops_of(product.left)
    )


def free_dimension(product: Indexing) -> tuple[int, int]:
    """A dimension of the result that only the right operand has, and its place there: the last such."""
    for loop in reversed(range(product.rank)):
        places = [n for n, index in enumerate(product.right) if loop in variables(index)]
        if loop not in loops_of(product.left) and len(places) == 1 and product.right[places[0]] == Var(loop):
            return loop, places[0]
    raise NoIndexing


class Window(NamedTuple):
    """A dimension of the left operand that is read at `position + tap`, as in a convolution of stride 1."""

    dim: int
    position: int
    tap: int


def windows(product: Indexing, taps: int) -> list[Window]:
    found = []
    for dim, index in enumerate(product.left):
        terms = as_sum(index, product.sizes)
        loops = sorted(atom.position for atom, times in terms.items() if isinstance(atom, Var) and times == 1)
        if len(terms) == len(loops) == 2 and loops[0] < product.rank <= loops[1]:
            position, tap = loops
            elsewhere = loops_of(
                product.left[:dim], product.left[dim + 1 :], (n for n in product.right if n != Var(tap))
            )
            is_apart = (
                position not in elsewhere and tap not in elsewhere and product.right.count(Var(tap)) == 1
            )
            if is_apart and product.sizes[tap] == taps and product.sizes[position]:
                found.append(Window(dim, position, tap))
    return found


class Tiled(NamedTuple):
    """A convolution whose windows' positions fill whole tiles, and which reads its channels side by side."""

    product: Indexing
    padding: tuple[int, ...]  # after the end of each dimension of the left operand
    order: tuple[int, ...]  # of those dimensions


def tiled(product: Indexing, taps: int, outputs: int) -> Tiled:
    found = windows(product, taps)
    channels = [
        dim
        for dim, index in enumerate(product.left)
        if index in _picked(product.summed) and index in product.right
    ]
    if not found or not channels or None in product.sizes:
        raise NoIndexing
    extra = {one.dim: -(product.sizes[one.position] or 0) % outputs for one in found}
    sizes = list(product.sizes)
    for one in found:
        sizes[one.position] = (sizes[one.position] or 0) + extra[one.dim]
    order = sorted(range(len(product.left)), key=lambda dim: dim == channels[-1])
    left = tuple(product.left[dim] for dim in order)
    padding = tuple(extra.get(dim, 0) for dim in range(len(order)))
    return Tiled(indexing(left, product.right, range(product.rank), tuple(sizes)), padding, tuple(order))


class Transformed(NamedTuple):
    """One window in Winograd's form: y = A (B x . G w). Each matrix is a right operand."""

    inputs: Indexing
    weights: Indexing
    product: Indexing
    outputs: Indexing
    split: int  # the dimension of the result that `outputs` has as tiles, and positions in a tile


def transformed(product: Indexing, taps: int, outputs: int) -> Transformed:
    if not (found := windows(product, taps)):
        raise NoIndexing
    (dim, tile, tap), count = found[0], len(product.sizes)
    point, offset, position = count, count + 1, count + 2  # new loops: of the transform, and within a tile
    points, tiles = outputs + taps - 1, (product.sizes[tile] or 0) // outputs
    sizes = (*product.sizes[:tile], tiles, *product.sizes[tile + 1 :], points, points, outputs)

    def extents(indices: Indices) -> tuple[int, ...]:
        last = [(size or 1) - 1 for size in sizes]
        return tuple(1 + int(substitute(index, last)) for index in indices)

    def transform(
        indices: Indices, at: int, read: Expr, left: Indices, inner: int
    ) -> tuple[Indexing, Indices]:
        """The operand with one dimension transformed and the others whole, and how the product reads it."""
        shape = (points, *extents(left))
        own = list[Expr](_picked(range(1, len(shape))))
        whole = [*own[:at], *[0] * (len(left) < len(indices)), *own[at:]]
        whole[at] = substitute(read, [own[at] if len(left) == len(indices) else 0, Var(len(shape))])
        new = indexing(tuple(whole), (Var(0), Var(len(shape))), range(len(shape)), (*shape, sizes[inner]))
        return new, (Var(point), *left)

    strided = combine("+", combine("*", Var(0), outputs), Var(1))
    inputs, x = transform(
        product.left, dim, strided, (*product.left[:dim], Var(tile), *product.left[dim + 1 :]), offset
    )
    others = tuple(index for index in product.right if index != Var(tap))
    weights, w = transform(product.right, product.right.index(Var(tap)), Var(1), others, tap)
    result = [loop for loop in range(product.rank) if sizes[loop] != 1 or loop == tile]
    middle = [
        point,
        *sorted(
            result,
            key=lambda loop: (loop not in loops_of(w) or loop not in loops_of(x), loop not in loops_of(x)),
        ),
    ]
    final = [*range(tile + 1), position, *range(tile + 1, product.rank)]
    back = indexing(_picked(middle), (Var(position), Var(point)), final, sizes)
    return Transformed(inputs, weights, indexing(x, w, middle, sizes), back, tile)

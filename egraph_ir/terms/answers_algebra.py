"""Answers for the `algebra` family: the index arithmetic of contractions, slices and transposes."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from egraph_ir.ir import contractions
from egraph_ir.ir.affine import AffineMap, Var, variables
from egraph_ir.ir.attributes import float_bits
from egraph_ir.ir.contractions import Indexing, NoIndexing
from egraph_ir.ir.sums import as_sum
from egraph_ir.ir.types import F32, F64
from egraph_ir.terms.requests import READERS, answers
from egraph_ir.terms.spelling import read_loops, spell_numbers

TAPS = 3
_POINTS = (0, 1, -1, 2, Fraction(-1, 2))  # where Winograd's polynomials are evaluated, and at infinity

Ints = tuple[int, ...]
READERS["Indexing"] = Indexing.read


def _law(function: Callable[..., Any]) -> Callable[..., Any]:
    """An answer that is None where the law does not apply."""

    @functools.lru_cache(maxsize=4096)
    @functools.wraps(function)
    def answer(*arguments: Any) -> Any:
        with contextlib.suppress(NoIndexing):
            return function(*arguments)

    return answers(answer)


for _function in ("swapped", "associated", "distributed", "factored", "shrinks"):
    _law(getattr(contractions, _function))


def _picks(entries: Iterable[tuple[str, int]]) -> tuple[Any, ...]:
    picks: tuple[Any, ...] = ("NoPicks",)
    for entry in reversed(list(entries)):
        picks = (*entry, picks)
    return picks


@answers
def result_sizes(of: Indexing) -> tuple[Any, ...]:
    def pick(loop: int) -> tuple[str, int]:
        size, source = of.sizes[loop], of.source(loop) or 0
        if size is not None:
            return "PickFixed", size
        return ("PickFirst", source) if source < len(of.left) else ("PickSecond", source - len(of.left))

    return _picks(map(pick, range(of.rank)))


@answers
def elementwise(of: Indexing) -> tuple[AffineMap, AffineMap] | None:
    return None if of.summed else of.maps


@answers
def permutation(through: AffineMap) -> tuple[Any, ...] | None:
    """For each dimension of a transpose, that of its source."""
    dims = through.positions
    is_transpose = through.is_permutation and not through.is_identity
    return _picks(("PickFirst", dims.index(dim)) for dim in range(through.dims)) if is_transpose else None


@_law
def merged(product: Indexing, result: Ints, first: Ints, second: Ints) -> tuple[Any, ...]:
    """The joined product, the axis and sizes of the concatenation, and where each result starts."""
    loop, axis = contractions.free_dimension(product)
    others = [(a, b) for dim, (a, b) in enumerate(zip(first, second)) if dim != axis]
    if min(*result, *first, *second) < 0 or any(a != b for a, b in others):
        raise NoIndexing
    joined = (*first[:axis], first[axis] + second[axis], *first[axis + 1 :])
    sizes = (*product.sizes[:loop], None, *product.sizes[loop + 1 :])
    offsets = [first[axis] * (dim == loop) for dim in range(product.rank)]
    return product._replace(sizes=sizes), axis, joined, [0] * product.rank, offsets


@_law
def tiled(product: Indexing, outputs: int, shape: Ints) -> tuple[Any, ...]:
    """The product in whole tiles, the pad of its left operand, and the transpose of that."""
    new, padding, order = contractions.tiled(product, TAPS, outputs)
    if min(shape) < 0:
        raise NoIndexing
    padded = [size + more for size, more in zip(shape, padding)]
    through = AffineMap.picking(len(order), [order.index(dim) for dim in range(len(order))])
    return new, [0] * len(shape), padding, padded, through, [padded[dim] for dim in order]


@_law
def transformed(product: Indexing, outputs: int) -> tuple[Any, ...]:
    *indexings, split = contractions.transformed(product, TAPS, outputs)
    return *indexings, spell_numbers(1 + (dim == split) for dim in range(product.rank))


@answers
def transforms(element: str, outputs: int) -> tuple[Any, ...]:
    """The sizes and the elements of B, G and A, by Toom and Cook's construction."""
    points = _POINTS[: outputs + TAPS - 2]
    others = [[other for other in points if other != point] for point in points]
    inputs = [*([*_with_roots(roots), 0] for roots in others), _with_roots(points)]
    weights = [
        *(
            [Fraction(p) ** k / math.prod(p - root for root in roots) for k in range(TAPS)]
            for p, roots in zip(points, others)
        ),
        [0] * (TAPS - 1) + [1],
    ]
    back = [[*(Fraction(point) ** n for point in points), n == outputs - 1] for n in range(outputs)]
    of, matrices = F32 if element == "f32" else F64, list[Any]((inputs, weights, back))
    return tuple(
        part
        for rows in matrices
        for part in (
            (len(rows), len(rows[0])),
            spell_numbers(float_bits(float(x), of) for row in rows for x in row),
        )
    )


def _with_roots(roots: Sequence[Any]) -> list[Any]:
    """The coefficients of the monic polynomial, from the lowest power up."""
    coefficients = [Fraction(1)]
    for root in roots:
        coefficients = [high - root * low for high, low in zip([0, *coefficients], [*coefficients, 0])]
    return coefficients


@answers
def result_count(through: AffineMap) -> int:
    return len(through.results)


@answers
def plain_results(through: AffineMap) -> Iterator[tuple[int, int]]:
    yield from ((n, dim) for n, dim in enumerate(through.positions) if dim is not None)


@answers
def fixed_results(through: AffineMap) -> Iterator[int]:
    yield from (n for n, result in enumerate(through.results) if isinstance(result, int))


@answers
def mixed_results(through: AffineMap) -> Iterator[tuple[int, ...]]:
    for n, result in enumerate(through.results):
        loops, terms = sorted(set(variables(result))), as_sum(result, [None] * through.dims)
        if not isinstance(result, Var) and 0 < len(loops) <= 2:
            is_linear = all(isinstance(atom, Var) or atom == 1 for atom in terms)
            first, last = (terms.get(Var(loop), 0) if is_linear else -1 for loop in (loops[0], loops[-1]))
            yield n, loops[0], first, loops[-1], last * (len(loops) == 2)


@answers
def loops_of_result(spelled: str) -> AffineMap | None:
    """From the result of a reduction to its loops, with 0 for each that is summed."""
    (written,) = read_loops(spelled).maps
    dims = [dim for dim in written.positions if dim is not None]
    if len(set(dims)) != len(dims) or any(
        dim is None and x != 0 for dim, x in zip(written.positions, written.results)
    ):
        return None
    return AffineMap(
        len(written.results),
        tuple(Var(written.positions.index(loop)) if loop in dims else 0 for loop in range(written.dims)),
    )


@answers
def identity_map(rank: int) -> AffineMap:
    return AffineMap.identity(rank)


@answers
def contracted(loops: str, left: AffineMap, right: AffineMap) -> tuple[tuple[Any, ...], ...] | None:
    """For loops that index plainly, where both operands have each summed one and either has each other."""
    (result,), summed = read_loops(loops)
    a, b, out = ([dim for dim in one.positions if dim is not None] for one in (left, right, result))
    if len(a + b + out) < len(left.results + right.results + result.results) or not summed:
        return None
    if (
        sorted([*out, *summed]) != sorted({*a, *b})
        or len({*a, *b}) < left.dims
        or set(summed) - (set(a) & set(b))
    ):
        return None
    sizes = (
        ("PickFirst", a.index(dim)) if dim in a else ("PickSecond", b.index(dim)) for dim in range(left.dims)
    )
    return _picks(sizes), *(_picks(("PickFirst", dim) for dim in dims) for dims in (a, b, out, summed))

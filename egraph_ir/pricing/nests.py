"""A kernel's loops in the form in which it is tiled: no unit loop, no division that splitting a loop can
remove, and no two loops that walk through every operand as one would."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from egraph_ir.ir.affine import Apply, Expr, Var, combine, substitute, variables
from egraph_ir.ir.sums import as_sum, simplified

_MOST_LOOPS = 16


class Extent(NamedTuple):
    size: int  # an estimate, unless it is static
    source: int | None = None  # a dynamic size is `factor` times that of this loop of the op
    factor: int = 1
    reduces: bool = False

    @property
    def static(self) -> int | None:
        return self.size if self.source is None else None


class Access(NamedTuple):
    """One operand's element is at the sum of each index times its stride."""

    indices: tuple[Expr, ...]
    strides: tuple[int | None, ...]  # None is known only at run time
    size: int  # bytes of an element; 0 for a loop's index, which is in no memory
    is_constant: bool = False
    is_written: bool = False
    is_dense: bool = True  # its elements lie in memory as those of a vector do, which `i1`s do not


@dataclass(frozen=True)
class Nest:
    loops: tuple[Extent, ...]
    accesses: tuple[Access, ...]
    homes: tuple[int | None, ...]  # for each loop of the op, the loop that now takes its steps, if any
    lane_size: int  # bytes of the elements that it computes on
    may_reorder: bool = False  # whether its reduction may go in another order
    may_pair: bool = False  # whether it sums products of narrow integers
    work: float = 1  # vector instructions in one step, where a multiplication and its addition are one

    @functools.cached_property
    def sizes(self) -> list[int | None]:
        return [loop.static for loop in self.loops]

    @functools.cached_property
    def reductions(self) -> list[int]:
        return [dim for dim, loop in enumerate(self.loops) if loop.reduces]

    @functools.cached_property
    def parallel(self) -> list[int]:
        return [dim for dim, loop in enumerate(self.loops) if not loop.reduces]

    @functools.cached_property
    def steps(self) -> list[list[int | None]]:
        """For each access, the elements that it moves with each loop. None is an uneven or unknown step."""
        return [_steps(access, self.sizes) for access in self.accesses]

    @functools.cached_property
    def dims(self) -> list[list[int]]:
        """For each access, the loops that it moves with."""
        return [[dim for dim, step in enumerate(steps) if step != 0] for steps in self.steps]

    @functools.cached_property
    def by_steps(self) -> tuple[list[int], Nest]:
        """The nest with only what tiling depends on, so that nests which walk alike are equal.

        What it reads is sorted, so the numbers say where each access came from.
        """
        indices = tuple(map(Var, range(len(self.loops))))
        walks = [one._replace(indices=indices, strides=tuple(x)) for one, x in zip(self.accesses, self.steps)]
        numbers = sorted(range(len(walks)), key=lambda n: [] if walks[n].is_written else self.dims[n])
        return numbers, replace(self, accesses=tuple(walks[n] for n in numbers), homes=())

    @functools.cached_property
    def points(self) -> int:
        return self.count(range(len(self.loops)))

    def count(self, dims: Sequence[int]) -> int:
        return math.prod(self.loops[dim].size for dim in dims)

    def is_summed(self, n: int) -> bool:
        """Whether an access is made in each step of the reduction, rather than once for each result."""
        return n in self.summed

    @functools.cached_property
    def summed(self) -> list[int]:
        return [n for n, dims in enumerate(self.dims) if any(self.loops[dim].reduces for dim in dims)]

    @functools.cached_property
    def elements(self) -> list[int]:
        """For each access, how many different elements it reaches, at most."""
        sizes = [loop.size for loop in self.loops]
        return [
            min(1 + sum(abs(steps[dim] or 1 << 40) * (sizes[dim] - 1) for dim in dims), self.count(dims))
            for dims, steps in zip(self.dims, self.steps)
        ]


@functools.lru_cache(maxsize=4096)
def normalized(nest: Nest) -> Nest:
    """A nest with one result keeps a unit loop, so that there always is a parallel one."""
    for dim in reversed(range(len(nest.loops))):
        if nest.sizes[dim] == 1:
            nest = _without(nest, dim)
    while len(nest.loops) < _MOST_LOOPS and (cut := next(_cuts(nest), None)):
        nest = _split(nest, *cut)
    while pair := next(_mergeable(nest), None):
        outer, inner = (nest.loops[dim] for dim in pair)
        merged = outer._replace(size=outer.size * inner.size, factor=outer.factor * inner.size)
        loops = tuple(merged if dim == pair[1] else loop for dim, loop in enumerate(nest.loops))
        nest = _without(replace(nest, loops=loops), pair[0])
    return nest if nest.parallel else replace(nest, loops=(*nest.loops, Extent(1)))


def row_major(shape: Sequence[int | None]) -> tuple[int | None, ...]:
    tails = (shape[dim + 1 :] for dim in range(len(shape)))
    return tuple(None if None in tail else math.prod(size or 0 for size in tail) for tail in tails)


def _steps(access: Access, sizes: Sequence[int | None]) -> list[int | None]:
    steps: list[int | None] = [0] * len(sizes)
    for index, stride in zip(access.indices, access.strides):
        for atom, times in as_sum(index, sizes).items():
            for dim in variables(atom):
                known = steps[dim]
                is_even = isinstance(atom, Var) and stride is not None and known is not None
                steps[dim] = (known or 0) + times * (stride or 0) if is_even else None
    return steps


def _renamed(
    nest: Nest, loops: Sequence[Extent], values: Sequence[Expr], homes: Sequence[int | None]
) -> Nest:
    """The nest with other loops, given each old loop's value and its new number."""
    sizes = [loop.static for loop in loops]
    accesses = tuple(
        one._replace(indices=tuple(simplified(substitute(index, values), sizes) for index in one.indices))
        for one in nest.accesses
    )
    moved = tuple(None if home is None else homes[home] for home in nest.homes)
    return replace(nest, loops=tuple(loops), accesses=accesses, homes=moved)


def _without(nest: Nest, gone: int) -> Nest:
    numbers = [dim - (dim > gone) for dim in range(len(nest.loops))]
    values = [0 if dim == gone else Var(number) for dim, number in enumerate(numbers)]
    homes: list[int | None] = list(numbers)
    homes[gone] = None
    return _renamed(nest, nest.loops[:gone] + nest.loops[gone + 1 :], values, homes)


def _cuts(nest: Nest) -> Iterator[tuple[int, int]]:
    """Each loop that is divided, with the size of the inner loop that would make the division exact."""
    waiting = [index for access in nest.accesses for index in access.indices]
    while waiting:
        if not isinstance(expr := waiting.pop(), Apply):
            continue
        waiting += [expr.left, expr.right]
        if expr.operator in ("floordiv", "mod") and isinstance(expr.right, int):
            for atom, times in as_sum(expr.left, nest.sizes).items():
                if isinstance(atom, Var) and times > 0 and expr.right % times == 0:
                    size, inner = nest.sizes[atom.position] or 0, expr.right // times
                    if 1 < inner < size and size % inner == 0:
                        yield atom.position, inner


def _split(nest: Nest, cut: int, inner: int) -> Nest:
    whole = nest.loops[cut]
    halves = (whole._replace(size=whole.size // inner), whole._replace(size=inner))
    values: list[Expr] = [Var(dim + (dim > cut)) for dim in range(len(nest.loops))]
    values[cut] = combine("+", combine("*", Var(cut), inner), Var(cut + 1))
    homes = [None if dim == cut else dim + (dim > cut) for dim in range(len(nest.loops))]
    return _renamed(nest, nest.loops[:cut] + halves + nest.loops[cut + 1 :], values, homes)


def _mergeable(nest: Nest) -> Iterator[tuple[int, int]]:
    """Reductions merge only with the next, which keeps their order."""
    for outer, inner in (*itertools.permutations(nest.parallel, 2), *itertools.pairwise(nest.reductions)):
        size = nest.sizes[inner]
        if size and all(
            (step := steps[inner]) is not None and steps[outer] == step * size for steps in nest.steps
        ):
            yield outer, inner

"""How a kernel's loops walk through its operands, and the operation that a cost sees."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from egraph_ir.ir.affine import AffineMap, Apply, Expr, evaluate, variables
from egraph_ir.ir.pure import Attributes
from egraph_ir.ir.types import Type
from egraph_ir.pricing.nests import Access, Extent, Nest, normalized, row_major
from egraph_ir.pricing.tiles import Hint


class Operand(NamedTuple):
    through: AffineMap
    shape: Sequence[int]
    size: int = 4  # bytes of an element
    is_constant: bool = False


class Loop(NamedTuple):
    """One loop, with the step that it takes in each operand, in elements. None is an uneven step."""

    size: int  # an estimate, unless it is static
    is_static: bool
    reads: tuple[int | None, ...]
    writes: tuple[int | None, ...]
    may_alias: bool  # it writes memory that comes from outside, and so may overlap what it reads


class LoopNest(Sequence[Loop]):
    """The loops that run more than once, outermost first. Most costs never ask, so they are found late."""

    tile: Hint | None = None  # which of its `tiles` a cost is asked about

    def __init__(
        self,
        sizes: Sequence[int],
        static: Sequence[bool],
        reads: Sequence[Operand],
        writes: Sequence[Operand],
        *,
        may_alias: bool = False,
        tiles: tuple[Hint, ...] = (),
    ) -> None:
        self._may_alias, self.tiles = may_alias, tiles
        self._sizes, self._static, self._reads, self._writes = sizes, static, reads, writes
        self._dims = [dim for dim, size in enumerate(sizes) if size != 1]

    def __len__(self) -> int:
        return len(self._dims)

    def __getitem__(self, position: int) -> Loop:  # type: ignore[override]
        dim = self._dims[position]
        return Loop(
            self._sizes[dim],
            self._static[dim],
            _steps(self._reads, dim),
            _steps(self._writes, dim),
            self._may_alias,
        )

    def with_tile(self, tile: Hint) -> LoopNest:
        nest = copy.copy(self)
        nest.tile, nest.tiles = tile, (tile,)
        return nest

    def for_tiling(self, *, may_reorder: bool) -> Nest:
        written = {dim for one in self._writes for result in one.through.results for dim in variables(result)}
        loops = [
            Extent(size, None if is_static else dim, 1, dim not in written)
            for dim, (size, is_static) in enumerate(zip(self._sizes, self._static))
        ]
        accesses = [
            Access(
                one.through.results, row_major(one.shape), one.size, one.is_constant, n >= len(self._reads)
            )
            for n, one in enumerate((*self._reads, *self._writes))
        ]
        lane_size, work = (
            max(max(one.size for one in self._writes), 4),
            1 if len(written) < len(loops) else 0.5,
        )
        return normalized(
            Nest(tuple(loops), tuple(accesses), tuple(range(len(loops))), lane_size, may_reorder, work=work)
        )


def _steps(operands: Iterable[Operand], dim: int) -> tuple[int | None, ...]:
    return tuple(_step(one.through, one.shape, dim) for one in operands)


def _step(through: AffineMap, shape: Sequence[int], dim: int) -> int | None:
    if any(_divides(result, dim) for result in through.results):
        return None
    first, second = [0] * through.dims, [int(other == dim) for other in range(through.dims)]
    step = 0
    for result, size in zip(through.results, shape):
        step = step * size + evaluate(result, second) - evaluate(result, first)
    return step


def _divides(expr: Expr, dim: int) -> bool:
    if not isinstance(expr, Apply):
        return False
    if expr.operator not in "+*":
        return dim in variables(expr)
    return _divides(expr.left, dim) or _divides(expr.right, dim)


class Operation(NamedTuple):
    """What a cost function sees. An op in a linalg body and an operator in an affine map are each one."""

    name: str
    operands: tuple[Type, ...]
    results: tuple[Type, ...]
    runs: float = 1  # how often it runs in one call, by estimate
    allocated: int = 0  # bytes, which later runs use again
    written: int = 0  # bytes, each time that it runs
    loops: Sequence[Loop] = ()  # of a linalg op
    attributes: Mapping[str, Any] = Attributes()  # of an unknown op or a call

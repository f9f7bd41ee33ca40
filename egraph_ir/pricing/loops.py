"""How a kernel's loops walk through its operands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from egraph_ir.ir.affine import AffineMap, Apply, Expr, evaluate, variables

Operand = tuple[AffineMap, Sequence[int]]  # its indexing map and its shape


class Loop(NamedTuple):
    """One loop, with the step that it takes in each operand, in elements. None is an uneven step."""

    size: int  # an estimate, unless it is static
    is_static: bool
    reads: tuple[int | None, ...]
    writes: tuple[int | None, ...]
    may_alias: bool  # it writes memory that comes from outside, and so may overlap what it reads


class LoopNest(Sequence[Loop]):
    """The loops that run more than once, outermost first. Most costs never ask, so they are found late."""

    def __init__(
        self,
        sizes: Sequence[int],
        static: Sequence[bool],
        reads: Sequence[Operand],
        writes: Sequence[Operand],
        *,
        may_alias: bool = False,
    ) -> None:
        self._may_alias = may_alias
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


def _steps(operands: Iterable[Operand], dim: int) -> tuple[int | None, ...]:
    return tuple(_step(through, shape, dim) for through, shape in operands)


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

"""The affine dialect."""

from __future__ import annotations

import math
from typing import Any

from egraph_ir.ir.affine import AffineMap, divides_by_constants
from egraph_ir.ir.attributes import UNIT
from egraph_ir.ir.builder import TermBuilder
from egraph_ir.ir.dialects.scalars import Function
from egraph_ir.ir.dialects.tensor import Many
from egraph_ir.ir.faults import Undefined
from egraph_ir.ir.info import Arg, Effects, OpInfo, Sizing, define
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import mixed, segments, unmixed
from egraph_ir.ir.types import Type

PURE, READS, NESTED, ANY, TERMINATOR = Effects
MOST_DIGITS = 8  # the rules try every way to join neighbours
Digit = tuple[int, bool]  # a result, and whether the indices lie inside their basis
_BOUNDS = "lowerBoundsMap lowerBoundsGroups upperBoundsMap upperBoundsGroups"
_BASIS = (Arg.MIXED, Arg.MIXED)  # the inner sizes from the innermost, and the outer bound if there is one

define("affine.for", NESTED, "lowerBoundMap upperBoundMap step")
define("affine.if", NESTED, "condition")
define("affine.load affine.vector_load", READS, "map")
define("affine.store affine.vector_store", ANY, "map")
define("affine.prefetch", ANY, "map isWrite localityHint isDataCache")
define("affine.parallel", NESTED, f"{_BOUNDS} steps reductions")
define("affine.yield", TERMINATOR)


@define("affine.apply affine.min affine.max", PURE, "map")
class Map(OpInfo):
    """Its terms are the operators of its map."""

    def arguments(self, op: Op) -> Many:
        return [op.attrs["map"]]

    def may_trap(self, s: Sizing, applied: AffineMap) -> bool:
        return not all(map(divides_by_constants, applied.results))


def _basis_of(op: Op, dynamic: Many, digits: int) -> tuple[Many, Many]:
    sizes = mixed(op.attrs["static_basis"], dynamic)[::-1]
    return sizes[: digits - 1], sizes[digits - 1 :]


def _basis(e: TermBuilder, basis: Many, outer: Many) -> tuple[tuple[int, ...], list[Value]]:
    return unmixed([e.mixed(size, least=1) for size in (*outer, *reversed(basis))])


def _checked(basis: Many, outer: Many) -> list[int]:
    if min(sizes := [*basis, *outer], default=1) <= 0 or math.prod(sizes) >= 1 << 63:
        raise Undefined("the basis is not positive, or overflows")
    return sizes


_JOINING, _SPLITTING = (Arg.NUMBER, Arg.INDICES, *_BASIS), (Arg.RESULT, Arg.INDEX, *_BASIS)


@define("affine.linearize_index", PURE, "static_basis disjoint", _JOINING, "Linearize", traps=True)
class Linearize(OpInfo):
    def arguments(self, op: Op) -> Many:
        indices, dynamic = segments(op)
        return int("disjoint" in op.attrs), indices[::-1], *_basis_of(op, dynamic, len(indices))

    def term_of(self, op: Op) -> str:
        return self.term if 0 < len(segments(op)[0]) <= MOST_DIGITS else ""

    def exact(self, apply: Function, disjoint: int, indices: Many, basis: Many, outer: Many) -> Digit:
        sizes, total = _checked(basis, outer), indices[-1]
        for index, size in reversed(list(zip(indices[:-1], basis, strict=True))):
            total = apply("+", apply("*", total, size), index)
        return total, not disjoint or all(0 <= index < size for index, size in zip(indices, sizes))

    def build(self, e: TermBuilder, of: Type, disjoint: int, indices: Many, *basis: Many) -> Value:
        static, dynamic = _basis(e, *basis)
        operands, flag = [[e.of(x) for x in indices[::-1]], dynamic], {"disjoint": UNIT} if disjoint else {}
        return e.segmented(self.name, operands, [of], static_basis=static, **flag).result


@define("affine.delinearize_index", PURE, "static_basis", _SPLITTING, "Delinearize", traps=True)
class Delinearize(OpInfo):
    def arguments(self, op: Op) -> Many:
        return 0, op.operands[0], *_basis_of(op, op.operands[1:], len(op.results))

    def term_of(self, op: Op) -> str:
        return self.term if len(op.results) <= MOST_DIGITS else ""

    def exact(self, apply: Function, k: int, linear: int, basis: Many, outer: Many) -> Digit:
        count, digit = math.prod(_checked(basis, outer)), linear // math.prod(basis[:k])
        return digit if k == len(basis) else digit % basis[k], not outer or 0 <= linear < count

    def build(self, e: TermBuilder, of: Type, k: int, linear: Any, basis: Many, outer: Many) -> Value:
        static, dynamic = _basis(e, basis, outer)
        return e.op(
            self.name, [e.of(linear), *dynamic], [of] * (len(basis) + 1), static_basis=static
        ).results[~k]

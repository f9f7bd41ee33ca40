"""`affine.linearize_index` and `affine.delinearize_index`, whose terms list the innermost digit first."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir.attributes import UNIT
from egraph_ir.ir.nodes import Value
from egraph_ir.ir.parts import unmixed
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.terms.graph import EClass, Sized

Classes = Sequence[EClass]


def _basis(e: Emitter, basis: Classes, outer: Classes) -> tuple[tuple[int, ...], list[Value]]:
    return unmixed([e.mixed(size, least=1) for size in (*outer, *reversed(basis))])


def linearize(
    e: Emitter, of: Sized, disjoint: int, indices: Classes, basis: Classes, outer: Classes
) -> Value:
    static, dynamic = _basis(e, basis, outer)
    operands, flag = [[e.of(x) for x in reversed(indices)], dynamic], {"disjoint": UNIT} if disjoint else {}
    return e.segmented("affine.linearize_index", operands, [of.type], static_basis=static, **flag).result


def delinearize(e: Emitter, of: Sized, k: int, linear: EClass, basis: Classes, outer: Classes) -> Value:
    static, dynamic = _basis(e, basis, outer)
    types = [of.type] * (len(basis) + 1)
    return e.op("affine.delinearize_index", [e.of(linear), *dynamic], types, static_basis=static).results[~k]

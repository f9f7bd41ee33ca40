"""A Contract as a linalg op from a fill of zeros, under its name if it is a plain matrix product."""

from __future__ import annotations

from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.attributes import Array
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.contractions import Indexing
from egraph_ir.ir.nodes import Block, Value
from egraph_ir.ir.types import Float, Tensor, element_of
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.terms.graph import EClass, Sized

# The loops of each operand of a named op. The result has all but the last.
_NAMES: dict[tuple, str] = {
    ((0, 2), (2, 1)): "linalg.matmul",
    ((0, 1, 3), (0, 3, 2)): "linalg.batch_matmul",
    ((0, 1), (1,)): "linalg.matvec",
    ((1,), (1, 0)): "linalg.vecmat",
}


def contraction(e: Emitter, of: Sized, how: Indexing, left: EClass, right: EClass) -> Value:
    element, count = element_of(of.type), len(how.sizes)
    ins, maps = [e.of(left), e.of(right)], list(how.maps)
    if (tuple(maps[1].positions), tuple(maps[0].positions)) in _NAMES:
        ins, maps = ins[::-1], maps[::-1]
    name = _NAMES.get((tuple(maps[0].positions), tuple(maps[1].positions))) if len(how.summed) == 1 else None
    if unbounded := [loop for loop in how.summed if how.source(loop) is None]:
        ins.append(e.value("tensor.empty", [], Tensor(tuple(how.sizes[loop] for loop in unbounded), element)))
        maps.append(AffineMap.picking(count, unbounded))
    maps.append(AffineMap.picking(count, range(how.rank)))
    body, kind = Block([Value(element, loc=e.loc) for _ in maps]), "f" if isinstance(element, Float) else "i"
    inner = Builder(body.ops, e.loc)
    term = inner.value(f"arith.mul{kind}", body.args[:2], element)
    inner.op("linalg.yield", [inner.value(f"arith.add{kind}", [body.args[-1], term], element)])
    zeros = e.fill(e.constant(element, [0]), e.empty(of), how.rank).result
    if not name or how.rank != maps[0].dims - 1:
        return e.generic(ins, [zeros], maps, body, how.summed).result
    attrs = {"indexing_maps": Array(tuple(maps))} if name.endswith("matmul") else {}
    return e.structured(name, ins, [zeros], tuple(maps), body, **attrs).result

"""`linalg.softmax` as the four structured ops that MLIR decomposes it into, since it has no maps itself."""

from __future__ import annotations

import math
from collections.abc import Sequence

from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.attributes import FLOAT_DTYPES, Number, float_bits
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Block, Op, Value, walk
from egraph_ir.ir.types import INDEX, Float, Tensor


def without_softmax(function: Op) -> Op:
    for block in [block for op in walk(function) for region in op.regions for block in region]:
        block.ops = [
            new for op in block.ops for new in (_decomposed(op) if op.name == "linalg.softmax" else [op])
        ]
    return function


def _decomposed(op: Op) -> list[Op]:
    of = op.result.type if op.results and not op.tags and not op.foreign else None
    if (
        not isinstance(of, Tensor)
        or of.encoding
        or not isinstance(of.element, Float)
        or of.element.name not in FLOAT_DTYPES
    ):
        return [op]
    b, (source, out), element = Builder([], op.loc), op.operands, of.element
    axis, whole = op.attrs["dimension"].bits, AffineMap.identity(len(of.shape))
    others = [dim for dim in range(whole.dims) if dim != axis]
    row = AffineMap.picking(whole.dims, others)
    sizes = [b.value("tensor.dim", [source, b.index(dim)], INDEX) for dim in others if of.shape[dim] is None]

    def kernel(ins: Sequence[Value], maps: Sequence[AffineMap], dest: Value, *names: str) -> Value:
        body = Block([Value(element, loc=op.loc) for _ in maps])
        inner = Builder(body.ops, op.loc)
        value = inner.value(names[0], body.args[:2], element)
        inner.op("linalg.yield", [inner.value(names[1], [value], element) if names[1:] else value])
        return b.generic(ins, [dest], maps, body, [axis] * (maps[-1] is row)).result

    def reduced(tensor: Value, name: str, start: float) -> Value:
        first = b.value("arith.constant", [], element, value=Number(float_bits(start, element), element))
        empty = b.value("tensor.empty", sizes, Tensor(tuple(of.shape[dim] for dim in others), element))
        return kernel([tensor], [whole, row], b.fill(first, empty, len(others)).result, name)

    top = reduced(source, "arith.maxnumf", math.nan)
    powers = kernel([source, top], [whole, row, whole], out, "arith.subf", "math.exp")
    kernel([powers, reduced(powers, "arith.addf", 0.0)], [whole, row, whole], powers, "arith.divf")
    b.ops[-1].results, op.result.op = op.results, b.ops[-1]
    return b.ops

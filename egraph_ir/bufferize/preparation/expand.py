"""Ops that make a tensor, spelled as writes into an empty one."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

from egraph_ir.bufferize.preparation.sizes import SizedBuilder, borders
from egraph_ir.bufferize.report import Cause, Unsupported
from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.nodes import Block, Op, Value, clone
from egraph_ir.ir.parts import Mixed, static_shape
from egraph_ir.ir.table import info
from egraph_ir.ir.types import I1, I64, INDEX, Tensor, element_of, is_tensor, shape_of

_LESS_THAN = Number(2, I64)  # `arith.cmpi slt`


def elementwise(b: SizedBuilder, op: Op) -> list[Value]:
    ins = [operand for operand in op.operands if is_tensor(operand.type)]
    outs = [b.empty(result.type, b.sizes[ins[0]]) for result in op.results]
    args = [Value(element_of(value.type), loc=op.loc) for value in (*ins, *outs)]
    elements = dict(zip(ins, args))
    scalar = op.like([elements.get(one, one) for one in op.operands], [arg.type for arg in args[len(ins) :]])
    scalar.name = "arith.bitcast" if op.name == "tensor.bitcast" else op.name
    body = Block(args, [scalar, Op("linalg.yield", scalar.results, loc=op.loc)])
    maps = [AffineMap.identity(len(b.sizes[ins[0]]))] * len(args)
    return [b.sized(result, b.sizes[ins[0]]) for result in b.generic(ins, outs, maps, body).results]


def _tabulated(b: SizedBuilder, out: Value, element: Callable[[list[Mixed]], Value]) -> Value:
    """`out` overwritten with what `element` builds from each position."""
    rank, outer = len(b.sizes[out]), b.ops
    body = Block([Value(element_of(out.type), loc=b.loc)])
    b.ops = body.ops
    position: list[Mixed] = [b.value("linalg.index", [], INDEX, dim=Number(d, I64)) for d in range(rank)]
    b.op("linalg.yield", [element(position)])
    b.ops = outer
    return b.sized(b.generic([], [out], [AffineMap.identity(rank)], body).result, b.sizes[out])


def _generated(b: SizedBuilder, body: Block, out: Value, offsets: Sequence[Mixed]) -> Value:
    """`out` overwritten with what the body of a `generate` or `pad` yields, from `offsets` on."""

    def inlined(position: list[Mixed]) -> Value:
        values = {arg: b.index(b.combined("+", pair)) for arg, *pair in zip(body.args, position, offsets)}
        for op in body.ops[:-1]:
            b.ops.append(clone(op, values))
        b.sizes.update({values[old]: _renamed(b.sizes[old], values) for old in values if old in b.sizes})
        return values.get(scalar, scalar)

    scalar = body.terminator.operands[0]
    if scalar not in body.args and all(op.name == "arith.constant" for op in body.ops[:-1]):
        return b.filled(inlined([]), out)
    return _tabulated(b, out, inlined)


def _renamed(sizes: list[Mixed], values: dict[Value, Value]) -> list[Mixed]:
    return [values.get(size, size) if isinstance(size, Value) else size for size in sizes]


def _empty_result(b: SizedBuilder, op: Op) -> Value:
    return b.empty(op.result.type, info(op).sizes(b, op))


def _generate(b: SizedBuilder, op: Op) -> Value:
    return _generated(b, op.body, _empty_result(b, op), [0] * len(op.body.args))


def _from_elements(b: SizedBuilder, op: Op) -> Value:
    result = _empty_result(b, op)
    axes = [[b.index(at) for at in range(size or 0)] for size in shape_of(result.type)]
    for element, position in zip(op.operands, itertools.product(*axes)):
        result = b.sized(b.value("tensor.insert", [element, result, *position], result.type))
    b.elements[result] = op.operands
    return result


def _concat(b: SizedBuilder, op: Op) -> Value:
    dim, first = op.attrs["dim"].bits, b.sizes[op.operands[0]]
    pieces, made = op.operands, b.concatenations
    # concat(a, b, c) after concat(a, b) becomes concat(concat(a, b), c), so that both share a buffer.
    if earlier := made.get((b.block, dim, *pieces[:-1])):
        pieces = [earlier, pieces[-1]]
    elif earlier := made.get((b.block, dim, *pieces[1:])):
        pieces = [pieces[0], earlier]
    starts: list[Mixed] = [0]
    for piece in pieces:
        starts.append(b.combined("+", [starts[-1], b.sizes[piece][dim]]))
    result = b.empty(op.result.type, [*first[:dim], starts[-1], *first[dim + 1 :]])
    for piece, start in zip(pieces, starts):
        result = b.inserted(piece, result, [start if axis == dim else 0 for axis in range(len(first))])
    made[b.block, dim, *op.operands] = result
    return result


def _pad(b: SizedBuilder, op: Op) -> Value:
    """The interior, then a border on each side that has one. No element is written twice."""
    (_, low, high, _), inner = info(op).arguments(op), b.sizes[op.operands[0]]
    if any(form.high < 0 for form in b.indices.forms([*low, *high])):
        raise Unsupported(
            Cause("'tensor.pad' by a negative amount is not supported; take a slice instead", op)
        )
    result = _empty_result(b, op)
    around = list(borders(b, low, inner, high, b.sizes[result]))
    result = b.inserted(op.operands[0], result, low)
    for offsets, sizes in around:
        border = b.empty(Tensor(static_shape(sizes), element_of(result.type)), sizes)
        result = b.inserted(_generated(b, op.body, border, offsets), result, offsets)
    return result


def _extracted(b: SizedBuilder, source: Value, position: Sequence[Mixed]) -> Value:
    return b.value("tensor.extract", [source, *map(b.index, position)], element_of(source.type))


def _pack(b: SizedBuilder, op: Op) -> Value:
    (tiled, order), source, out, sizes, padding = info(op).arguments(op)
    tiles = dict(zip(tiled, sizes))

    def element(packed: list[Mixed]) -> Value:
        position = [at for _, at in sorted(zip(order, packed), key=lambda pair: pair[0])]
        for (dim, tile), inner in zip(tiles.items(), packed[len(order) :]):
            position[dim] = b.combined("+", [b.combined("*", [position[dim], tile]), inner])
        if not padding:
            return _extracted(b, source, position)
        inside = b.value("arith.constant", [], I1, value=Number(-1, I1))
        for dim in tiles:
            ends = map(b.index, (position[dim], b.sizes[source][dim]))
            is_before_end = b.value("arith.cmpi", ends, I1, predicate=_LESS_THAN)
            inside = b.value("arith.andi", [inside, is_before_end], I1)
        load = Op("tensor.extract", [source, *map(b.index, position)], [padding[0].type], loc=b.loc)
        arms = ([load, Op("scf.yield", load.results, loc=b.loc)], [Op("scf.yield", padding, loc=b.loc)])
        return b.op("scf.if", [inside], [padding[0].type], [[Block([], ops)] for ops in arms]).result

    return _marked_like(op, _tabulated(b, out, element))


def _marked_like(op: Op, result: Value) -> Value:
    """Hand the op's `egraph_ir.*` attributes, which later stages look for, to the kernel that replaces it."""
    assert result.op
    result.op.tags = {key: tag for key, tag in op.tags.items() if key.startswith("egraph_ir.")}
    return result


def _unpack(b: SizedBuilder, op: Op) -> Value:
    layout, source, out, tiles = info(op).arguments(op)
    kernel = _tabulated(b, out, lambda at: _extracted(b, source, layout.place(at, tiles, b.combined)))
    return _marked_like(op, kernel)


def _gather(b: SizedBuilder, op: Op) -> Value:
    source, table, (gathered, dims) = info(op).arguments(op)
    batch, sizes = b.sizes[table][:-1], b.sizes[source]

    def element(position: list[Mixed]) -> Value:
        found = dict(zip(dims, position[len(batch) :]))
        for column, dim in enumerate(gathered):
            found[dim] = b.as_index(_extracted(b, table, [*position[: len(batch)], column]))
        return _extracted(b, source, [found[dim] for dim in range(len(sizes))])

    return _tabulated(b, _empty_result(b, op), element)


EXPANSIONS: dict[str, Callable[[SizedBuilder, Op], Value]] = {
    "tensor.empty": _empty_result,
    "tensor.splat": lambda b, op: b.filled(op.operands[0], _empty_result(b, op)),
    "tensor.generate": _generate,
    "tensor.from_elements": _from_elements,
    "tensor.concat": _concat,
    "tensor.pad": _pad,
    "tensor.gather": _gather,
    "linalg.pack": _pack,
    "linalg.unpack": _unpack,
}

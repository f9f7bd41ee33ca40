"""Nodes that come back as one op. Each result type is worked out again from the operands."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.attributes import UNIT, Array, Number, Verbatim
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import Mixed, Slice, static_shape, unmixed
from egraph_ir.ir.types import (
    I1,
    I64,
    INDEX,
    Shape,
    Tensor,
    Type,
    Vector,
    element_count,
    element_of,
    shape_of,
)
from egraph_ir.rebuild.digits import delinearize, linearize
from egraph_ir.rebuild.emitter import Emitter, most_static
from egraph_ir.rebuild.packing import pack, unpack
from egraph_ir.rebuild.sharpen import signature
from egraph_ir.terms.graph import EClass, Range, Sized
from egraph_ir.terms.spelling import read_groups, read_numbers, read_op

Classes = Sequence[EClass]


def _like(of: Type, shape: Shape) -> Type:
    return dataclasses.replace(of, shape=shape) if isinstance(of, Tensor) else of


def _opaque(e: Emitter, name: str, n: int, operands: Classes) -> Value:
    original: Op = e.sites.encoded.terms.named[name]
    e.ops.append(op := original.like(*signature(e, original, [e.of(x) for x in operands])))
    return op.results[n]


def _const(e: Emitter, of: Sized, bits: int) -> Value:
    if None in shape_of(of.type):
        return e.value(
            "tensor.splat", [e.constant(element_of(of.type), [bits]), *e.dynamic_sizes(of)], of.type
        )
    return e.constant(of.type, [bits])


def result_types(spelled: str, operand: Type, result: Type) -> list[Type]:
    """The result types of an elementwise op, given the type of its first operand and of one result."""
    if "#" not in spelled:
        return [result]
    if not spelled.startswith("arith.addui_extended"):
        return [operand, operand]
    return [operand, dataclasses.replace(operand, element=I1) if isinstance(operand, Tensor | Vector) else I1]


def _elementwise(e: Emitter, spelled: str, flags: int, of: Sized, *operands: EClass) -> Value:
    name, attrs, n = read_op(spelled, flags)
    given, result = [e.of(x) for x in operands], of.type
    if isinstance(result, Tensor):
        shapes = [shape_of(value.type) for value in given]
        result = _like(result, shapes[0] if len(set(shapes)) == 1 else most_static(*shapes))
        given = [e.shaped(value, shape_of(result)) for value in given]
    return e.op(name, given, result_types(spelled, given[0].type, result), **attrs).results[n]


def _choose(e: Emitter, of: Sized, condition: EClass, first: EClass, second: EClass) -> Value:
    a, b = e.of(first), e.of(second)
    result = _like(of.type, tuple(m if m == n else None for m, n in zip(shape_of(a.type), shape_of(b.type))))
    return e.value("arith.select", [e.of(condition), e.cast(a, result), e.cast(b, result)], result)


def _insert(e: Emitter, of: Sized, scalar: EClass, dest: EClass, indices: Classes) -> Value:
    return e.value("tensor.insert", map(e.of, (scalar, dest, *indices)), e.of(dest).type)


def _cast(e: Emitter, of: Sized, source: EClass) -> Value:
    value, result = e.of(source), of.type
    if (
        isinstance(value.type, Tensor)
        and isinstance(result, Tensor)
        and len(value.type.shape) == len(result.shape)
    ):
        result = _like(result, most_static(value.type.shape, result.shape))
    return e.cast(value, result)


def slice_operands(
    e: Emitter, ranges: Sequence[Range], whole: Value, known: Shape = ()
) -> tuple[Slice, Shape]:
    """A slice of `whole` and its shape. Sizes that are `known` to be static are written so."""
    part, shape, static = Slice([], [], []), [], iter(known)
    for entry, extent in zip(ranges, shape_of(whole.type)):
        offset, (size, stride) = e.mixed(entry.offset), list[Mixed]((1, 1))
        if entry.size is not None and entry.stride is not None:
            size, stride = e.mixed(entry.size), e.mixed(entry.stride, least=-(1 << 62))
            size = size if (given := next(static, None)) is None else given
            shape.append(size)
        if extent is not None and _is_outside(offset, size, stride, extent):
            offset = e.index(offset)  # in code that never runs, or an empty slice; it would not verify
        for column, value in zip(part, (offset, size, stride)):
            column.append(value)
    return part, static_shape(shape)


def _is_outside(offset: Mixed, size: Mixed, stride: Mixed, extent: int) -> bool:
    if not isinstance(offset, int):
        return False
    last = offset + (size - 1) * stride if isinstance(size, int) and isinstance(stride, int) else offset
    return offset >= extent or not 0 <= last < extent


def _extract_slice(e: Emitter, of: Sized, source: EClass, ranges: Sequence[Range]) -> Value:
    part, shape = slice_operands(e, ranges, e.of(source))
    return e.sliced("tensor.extract_slice", [e.of(source)], part, [_like(of.type, shape)]).result


def _insert_slice(e: Emitter, of: Sized, source: EClass, dest: EClass, ranges: Sequence[Range]) -> Value:
    small, whole = e.of(source), e.of(dest)
    part, shape = slice_operands(e, ranges, whole, shape_of(small.type))
    return e.sliced("tensor.insert_slice", [e.shaped(small, shape), whole], part, [whole.type]).result


def _product(shape: Shape, group: list[int]) -> int | None:
    sizes = [size for dim in group if (size := shape[dim]) is not None]
    return math.prod(sizes) if len(sizes) == len(group) else None


def _expand(e: Emitter, of: Sized, spelled: str, source: EClass) -> Value:
    groups, sizes, value = read_groups(spelled), [e.mixed(size) for size in of.sizes], e.of(source)
    for group, given in zip(groups, shape_of(value.type)):
        open_dims = [dim for dim in group if not isinstance(sizes[dim], int)]
        rest = _product(static_shape(sizes), [dim for dim in group if dim not in open_dims])
        if given is not None and len(open_dims) == 1 and rest and given % rest == 0:
            sizes[open_dims[0]] = given // rest
    shape = static_shape(sizes)
    value = e.shaped(value, tuple(_product(shape, group) for group in groups))
    return e.regrouped("tensor.expand_shape", value, groups, _like(of.type, shape), sizes)


def _collapse(e: Emitter, of: Sized, spelled: str, source: EClass) -> Value:
    groups, value = read_groups(spelled), e.of(source)
    if not groups:
        value = e.shaped(value, (1,) * len(shape_of(value.type)))
    shape = tuple(_product(shape_of(value.type), group) for group in groups)
    return e.regrouped("tensor.collapse_shape", value, groups, _like(of.type, shape))


def _reshape(e: Emitter, of: Sized, source: EClass, shape: EClass) -> Value:
    sizes = e.shaped(e.of(shape), (len(of.sizes),)) if isinstance(of.type, Tensor) else e.of(shape)
    value = e.of(source)
    if isinstance(value.type, Tensor) and isinstance(of.type, Tensor):
        before, after = value.type.shape, of.type.shape
        if None not in (*before, *after) and element_count(before, 0) != element_count(after, 0):
            value = e.shaped(value, (None,) * len(before))  # valid only while a size is hidden
    return e.value("tensor.reshape", [value, sizes], of.type)


def _bitcast(e: Emitter, of: Sized, source: EClass) -> Value:
    return e.value("tensor.bitcast", [e.of(source)], _like(of.type, shape_of(e.of(source).type)))


def _pad(
    e: Emitter, of: Sized, source: EClass, low: Classes, high: Classes, padding: EClass, **marks: Any
) -> Value:
    value, sides = e.of(source), [[e.mixed(x, least=-(1 << 62)) for x in side] for side in (low, high)]
    columns = zip(shape_of(value.type), *map(static_shape, sides))
    inferred = tuple(None if None in column else sum(column) for column in columns)
    (static_low, lows), (static_high, highs) = map(unmixed, sides)
    result = _like(of.type, most_static(inferred, shape_of(of.type)))
    op = e.segmented(
        "tensor.pad",
        [[value], lows, highs],
        [result],
        static_low=static_low,
        static_high=static_high,
        **marks,
    )
    op.regions = [
        [Block([Value(INDEX, loc=e.loc) for _ in low], [Op("tensor.yield", [e.of(padding)], loc=e.loc)])]
    ]
    return op.result


def _concat(e: Emitter, of: Sized, axis: int, pieces: Classes) -> Value:
    values = [e.of(piece) for piece in pieces]
    shapes = [shape_of(value.type) for value in values]
    inferred, lengths = list(most_static(*shapes)), [shape[axis] for shape in shapes]
    inferred[axis] = None
    for n, shape in enumerate(shapes):
        if any(None not in pair and len(set(pair)) > 1 for pair in zip(shape, inferred)):
            # In code that never runs; it would not verify.
            values[n] = e.shaped(values[n], (None,) * len(shape))
    inferred[axis] = None if None in lengths else sum(length or 0 for length in lengths)
    result = _like(of.type, most_static(tuple(inferred), shape_of(of.type)))
    return e.value("tensor.concat", values, result, dim=Number(axis, I64))


def _copy(e: Emitter, of: Sized, source: EClass, dest: EClass) -> Value:
    return e.moving("linalg.copy", e.of(source), e.of(dest), [AffineMap.identity(len(of.sizes))] * 2).result


def _product_of_matrices(e: Emitter, of: Sized, left: EClass, right: EClass) -> Value:
    element = element_of(of.type)
    zeros = e.fill(e.constant(element, [0]), e.empty(of), 2).result
    body = Block([Value(element, loc=e.loc) for _ in range(3)])
    inner = Builder(body.ops, e.loc)
    term = inner.value("arith.mulf", body.args[:2], element)
    inner.op("linalg.yield", [inner.value("arith.addf", [body.args[2], term], element)])
    maps = tuple(AffineMap.picking(3, dims) for dims in ((0, 2), (2, 1), (0, 1)))
    return e.structured(
        "linalg.matmul", [e.of(left), e.of(right)], [zeros], maps, body, indexing_maps=Array(maps)
    ).result


# Each takes the arguments of its constructor.
EMITTERS: dict[str, Callable[..., Any]] = {
    "Leaf": lambda e, n: e.copies[e.sites.encoded.leaves[n][0]],
    "Op": _opaque,
    "Const": _const,
    "Data": lambda e, of, text: e.constant(of.type, read_numbers(text)),
    "Poison": lambda e, of: e.value("ub.poison", [], of.type, value=Verbatim("#ub.poison")),
    "Unary": _elementwise,
    "Binary": _elementwise,
    "Ternary": _elementwise,
    "Choose": _choose,
    "Linearize": linearize,
    "Delinearize": delinearize,
    "Dim": lambda e, source, dim: e.value("tensor.dim", [e.of(source), e.of(dim)], INDEX),
    "Empty": Emitter.empty,
    "Splat": lambda e, of, scalar: e.value("tensor.splat", [e.of(scalar), *e.dynamic_sizes(of)], of.type),
    "FromElements": lambda e, of, items: e.value("tensor.from_elements", map(e.of, items), of.type),
    "Extract": lambda e, of, source, at: e.value("tensor.extract", map(e.of, (source, *at)), of.type),
    "Insert": _insert,
    "Cast": _cast,
    "ExtractSlice": _extract_slice,
    "InsertSlice": _insert_slice,
    "Expand": _expand,
    "Collapse": _collapse,
    "Reshape": _reshape,
    "Bitcast": _bitcast,
    "KeptPad": functools.partial(_pad, nofold=UNIT),
    "Pack": pack,
    "Unpack": unpack,
    "Pad": _pad,
    "Concat": _concat,
    "Copy": _copy,
    "Product": _product_of_matrices,
}

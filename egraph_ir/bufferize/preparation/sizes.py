"""Building tensor ops whose sizes are all index values, so that no buffer is needed to learn a size."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from egraph_ir.bufferize.analysis.indices import Indices
from egraph_ir.bufferize.analysis.roles import is_bridged, is_undefined, is_view, to_buffer_behind
from egraph_ir.ir.affine import AffineMap, Expr, Var, combine
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.info import Sizing
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import Mixed, Slice
from egraph_ir.ir.table import destinations, info
from egraph_ir.ir.types import INDEX, Type, element_of, shape_of

_DIVISIONS = {"floordiv": "arith.divsi", "mod": "arith.remsi"}


class SizedBuilder(Builder, Sizing):
    """A builder that knows the sizes of each ranked tensor it has made or measured."""

    def __init__(self) -> None:
        super().__init__([])
        self.indices = Indices()
        self.sizes: dict[Value, list[Mixed]] = {}
        self.elements: dict[Value, list[Value]] = {}  # of the tensors that were made from a list
        self.concatenations: dict[tuple[object, ...], Value] = {}  # by block, axis and operands
        self.block = Block()

    def sized(self, value: Value, sizes: Sequence[Mixed | None] = ()) -> Value:
        """Record the sizes of `value`. Those that neither its type nor `sizes` gives are measured."""
        self.sizes[value] = self.measured(value, "tensor", sizes)
        return value

    def measured(self, value: Value, dialect: str, sizes: Sequence[Mixed | None] = ()) -> list[Mixed]:
        shape = shape_of(value.type)
        known = [size if static is None else static for static, size in zip(shape, sizes or shape)]
        return [
            self.value(f"{dialect}.dim", [value, self.index(dim)], INDEX) if size is None else size
            for dim, size in enumerate(known)
        ]

    def sizes_from(self, op: Op, position: int) -> Sequence[Mixed | None]:
        """The sizes of a result, as far as the op's operands tell them."""
        if is_bridged(op):
            return ()
        if outs := destinations(op):
            return self.sizes[op.operands[outs[position]]]
        if op.name == "bufferization.to_tensor":  # it may be a copy, which needs its sizes beforehand
            to_buffer = to_buffer_behind(op.operands[0])
            return self.sizes[to_buffer.operands[0]] if to_buffer else self.measured(op.operands[0], "memref")
        return info(op).sizes(self, op) if is_view(op) else ()

    def mixed(self, index: Mixed) -> Mixed:
        return index

    def shape(self, tensor: Value) -> list[Mixed]:
        return self.sizes[tensor]

    def entry(self, shape: Value, dim: int) -> Value:
        listed = self.elements.get(shape)
        if listed:
            return self.as_index(listed[dim])
        entry = self.value("tensor.extract", [shape, self.index(dim)], element_of(shape.type))
        return self.as_index(entry)

    def as_index(self, value: Value) -> Value:
        return value if value.type == INDEX else self.value("arith.index_cast", [value], INDEX)

    def combined(self, operator: str, parts: Sequence[Mixed]) -> Mixed:
        return parts[0] if operator == "=" else combined(self, operator, parts)

    def empty(self, of: Type, sizes: Sequence[Mixed]) -> Value:
        dynamic = [size for size in sizes if isinstance(size, Value)]
        return self.sized(self.value("tensor.empty", dynamic, of), sizes)

    def filled(self, scalar: Value, out: Value) -> Value:
        return self.sized(self.fill(scalar, out, len(self.sizes[out])).result, self.sizes[out])

    def inserted(self, source: Value, into: Value, offsets: Sequence[Mixed]) -> Value:
        """`into` with `source`, which has the same rank, at `offsets`."""
        room = zip(offsets, self.sizes[into])
        is_past_end = any(isinstance(at, int) and isinstance(size, int) and at >= size for at, size in room)
        if is_undefined(source) or is_past_end or 0 in self.sizes[source]:
            return into
        part = Slice(list(offsets), self.sizes[source], [1] * len(offsets))
        op = self.sliced("tensor.insert_slice", [source, into], part, [into.type])
        return self.sized(op.result, self.sizes[into])


def combined(builder: Builder, operator: str, parts: Sequence[Mixed]) -> Mixed:
    """`parts` joined by an affine operator, as an integer where they are all integers.

    No value becomes a symbol, which the index of an `affine.for` may not be. Only sizes and positions are
    divided, so signed division does what `floordiv` does.
    """
    values = [part for part in parts if isinstance(part, Value)]
    if operator == "*" and len(values) > 1:
        product = functools.reduce(lambda *pair: builder.value("arith.muli", pair, INDEX), values)
        return combined(builder, "*", [product, *(part for part in parts if isinstance(part, int))])
    if operator in _DIVISIONS and isinstance(parts[1], Value):
        return builder.value(_DIVISIONS[operator], map(builder.index, parts), INDEX)
    positions = iter(range(len(values)))
    exprs: list[Expr] = [part if isinstance(part, int) else Var(next(positions)) for part in parts]
    expr = functools.reduce(functools.partial(combine, operator), exprs or [1])
    if isinstance(expr, int | Var):
        return expr if isinstance(expr, int) else values[expr.position]
    return builder.value("affine.apply", values, INDEX, map=AffineMap(len(values), (expr,)))


def borders(
    b: SizedBuilder,
    low: Sequence[Mixed],
    inner: Sequence[Mixed],
    high: Sequence[Mixed],
    outer: Sequence[Mixed],
) -> Iterator[tuple[list[Mixed], list[Mixed]]]:
    """The offsets and sizes of slices that cover, once each, the elements around an inner box."""
    for dim in range(len(inner)):
        for start, width in ((0, low[dim]), (b.combined("+", [low[dim], inner[dim]]), high[dim])):
            if b.indices.form(width).high > 0:
                offsets = [*low[:dim], start, *[0] * (len(inner) - dim - 1)]
                yield offsets, [*inner[:dim], width, *outer[dim + 1 :]]

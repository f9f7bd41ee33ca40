"""Reading and writing a kernel's operands at the points of a tile."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from egraph_ir.ir.affine import AffineMap, Apply, Expr, Var
from egraph_ir.ir.nodes import Value
from egraph_ir.ir.parts import Slice
from egraph_ir.ir.types import INDEX, MemRef, Strided, Type, element_of
from egraph_ir.kernels import vectors
from egraph_ir.kernels.code import Code, Index, shaped, width_of
from egraph_ir.pricing.nests import Nest, row_major
from egraph_ir.pricing.tiles import BLOCK, Tile, Walk, beside, walk

Point = tuple[int, ...]  # how far into its span each loop is; for the vector loop, which vector


class Lanes(NamedTuple):
    """One vector of a span."""

    offset: int
    width: int
    valid: Index  # the lanes before the loop's end


class Span(NamedTuple):
    """The part of one loop that a tile covers."""

    start: Index
    length: int
    lanes: tuple[Lanes, ...] = ()  # of the vector loop, whose `length` counts these


Spans = Mapping[int, Span]


def layout_of(of: MemRef) -> Strided:
    return of.layout if isinstance(of.layout, Strided) else Strided(row_major(of.shape))


@dataclass
class Flat:
    """A memref as one row of elements, so that merged loops can walk through it."""

    row: Value
    sizes: list[Index]
    strides: list[Index]
    origin: Index  # of its first element, which a negative stride puts after others

    @staticmethod
    def of(code: Code, memref: Value) -> Flat:
        of = memref.type
        assert isinstance(of, MemRef)
        layout, rank = layout_of(of), len(of.shape)
        static = (layout.offset, *of.shape, *layout.strides)
        base, dynamic = memref, [memref] * len(static)
        if None in static or of.layout:
            types: list[Type] = [MemRef((), of.element, space=of.space), *[INDEX] * len(static)]
            base, *dynamic = code.op("memref.extract_strided_metadata", [memref], types).results
        offset, *rest = (Index.of(x if known is None else known) for known, x in zip(static, dynamic))
        sizes, strides, origin, length = rest[:rank], rest[rank:], Index(), Index(1)
        if layout.strides == (1,):
            return Flat(memref, sizes, strides, origin)
        if rank and not of.layout:
            length = code.product(sizes[0], strides[0])
        for size, stride in zip(sizes, strides) if of.layout else ():
            reach = code.product(code.apply("arith.maxsi", size - 1, 0) if size.terms else size - 1, stride)
            back = code.apply("arith.minsi", reach, 0) if reach.terms else Index(min(reach.constant, 0))
            origin, length = origin - back, length + reach - back * 2
        for size in sizes if of.layout else ():  # an empty view may start past the end of its allocation
            least = code.apply("arith.minsi", size, 1) if size.terms else Index(min(size.constant, 1))
            length = code.product(length, least)
        start, count = (code.index(x) if x.terms else x.constant for x in (offset - origin, length))
        known = [x if isinstance(x, int) else None for x in (start, count)]
        flat = MemRef((known[1],), of.element, "" if start == 0 else Strided((1,), known[0]), of.space)
        row = code.sliced(
            "memref.reinterpret_cast", [base if of.layout else memref], Slice([start], [count], [1]), [flat]
        )
        return Flat(row.result, sizes, strides, origin)


class Operands:
    """`flats` has None for a loop's index. `panels` has the memory of each packed access."""

    def __init__(self, code: Code, nest: Nest, flats: Sequence[Flat | None]) -> None:
        self.code, self.nest, self.flats = code, nest, flats
        self.counting: dict[Value, Value] = {}  # the first lane of each vector of consecutive indices

    def read(self, n: int, tile: Tile, spans: Spans, point: Point) -> Value:
        code, flat = self.code, self.flats[n]
        if (how := walk(self.nest, tile, n)) is Walk.SAME:
            return self._element(n, self.address(n, spans, point))
        lanes, step = spans[tile.vector].lanes[point[tile.vector]], self.nest.steps[n][tile.vector]
        at = self.address(n, spans, point)
        if flat is None and step is not None:
            steps = code.bits([step * lane for lane in range(lanes.width)], shaped(INDEX, lanes.width))
            indices = code.pure("arith.addi", [code.spread(code.index(at), lanes.width), steps])
            self.counting |= {indices: code.index(at)} if step == 1 else {}
            return indices
        if flat and how is Walk.CONTIGUOUS:
            return vectors.load(code, flat.row, [code.index(at)], lanes.width, lanes.valid)
        if flat and how is Walk.ALTERNATE and lanes.valid == Index(lanes.width):
            # The second load starts one element early, so that it ends with the last that is needed.
            halves = [self._row(flat, at + start, lanes.width, lanes.width) for start in (0, lanes.width - 1)]
            return code.shuffle(
                halves[0], halves[1], [2 * k + (2 * k >= lanes.width) for k in range(lanes.width)]
            )
        if flat and how is Walk.TRANSPOSED and lanes.width >= BLOCK:
            first, row, rows = self._block(n, tile, spans, point)
            addresses = self._lane_addresses(n, tile, spans, first)
            pieces = [self._row(flat, address, BLOCK, rows) for address in addresses]
            return vectors.transposed(
                code, [vectors.concatenated(code, pieces[k::BLOCK]) for k in range(BLOCK)]
            )[row]
        return code.joined(
            [self._element(n, address) for address in self._lane_addresses(n, tile, spans, point)]
        )

    def write(self, n: int, tile: Tile, spans: Spans, values: Mapping[Point, Value]) -> None:
        code, flat, how = self.code, self.flats[n], walk(self.nest, tile, n)
        assert flat is not None
        for point, value in values.items():
            at = self.address(n, spans, point)
            if how is Walk.SAME:
                code.op("memref.store", [code.lane(value, 0), flat.row, code.index(at)])
                continue
            lanes = spans[tile.vector].lanes[point[tile.vector]]
            # Lanes past a dynamic end have the last one's address, so that one is written after them.
            order = range(lanes.width)[::-1] if lanes.valid.terms else range(lanes.valid.constant)
            if how is Walk.CONTIGUOUS:
                vectors.store(code, code.spread(value, lanes.width), flat.row, at, lanes.valid)
            elif how is Walk.TRANSPOSED and lanes.width >= BLOCK:
                _, row, rows = self._block(n, tile, spans, point)
                if row == 0:
                    dim = beside(self.nest, tile, n) or 0
                    block = [values[moved(point, dim, min(k, rows - 1))] for k in range(BLOCK)]
                    columns = vectors.transposed(code, [code.spread(x, lanes.width) for x in block])
                    addresses = self._lane_addresses(n, tile, spans, point)
                    for lane in order:
                        piece = code.part(
                            columns[lane % BLOCK], [lane - lane % BLOCK + k for k in range(BLOCK)]
                        )
                        vectors.store(code, piece, flat.row, addresses[lane], Index(rows))
            else:
                addresses = self._lane_addresses(n, tile, spans, point)
                for lane in order:
                    code.op("memref.store", [code.lane(value, lane), flat.row, code.index(addresses[lane])])

    def pair(self, n: int, spans: Spans, point: Point, width: int) -> Value:
        """An element and the next, in each pair of lanes."""
        flat = self.flats[n]
        assert flat is not None
        return self.code.part(self._row(flat, self.address(n, spans, point), 2, 2), [0, 1] * width)

    def gather(self, memref: Value, indices: Sequence[Value], lanes: Lanes) -> Value | None:
        """A lookup in the body as one load, if only its last index differs between lanes, and counts up."""
        assert isinstance(memref.type, MemRef)
        if not indices or indices[-1] not in self.counting or any(map(width_of, indices[:-1])):
            return None
        is_row = not isinstance(memref.type.layout, str) or not memref.type.layout
        if not is_row or layout_of(memref.type).strides[-1] != 1 or not is_dense(memref):
            return None
        at = [*indices[:-1], self.counting[indices[-1]]]
        return vectors.load(self.code, memref, at, lanes.width, lanes.valid)

    def address(self, n: int, spans: Spans, point: Point, lane: Index | None = None) -> Index:
        positions = [
            position(spans[dim], at, lane) if dim in spans else Index() for dim, at in enumerate(point)
        ]
        flat = self.flats[n]
        total = flat.origin if flat else Index()
        for index, stride in zip(self.nest.accesses[n].indices, flat.strides if flat else [Index(1)]):
            total += self.code.product(self._evaluated(index, positions), stride)
        return total

    def _evaluated(self, expr: Expr, positions: Sequence[Index]) -> Index:
        if not isinstance(expr, Apply):
            return positions[expr.position] if isinstance(expr, Var) else Index(expr)
        left, right = (self._evaluated(side, positions) for side in (expr.left, expr.right))
        if expr.operator in "+*":
            return left + right if expr.operator == "+" else self.code.product(left, right)
        through = AffineMap(1, (Apply(expr.operator, Var(0), right.constant),))
        return Index.of(self.code.pure("affine.apply", [self.code.index(left)], map=through))

    def _lane_addresses(self, n: int, tile: Tile, spans: Spans, point: Point) -> list[Index]:
        """A lane past the loop's end has the address of the last one before it."""
        _, width, valid = spans[tile.vector].lanes[point[tile.vector]]
        lanes = [
            self.code.apply("arith.minsi", lane, valid - 1)
            if valid.terms
            else Index(min(lane, valid.constant - 1))
            for lane in range(width)
        ]
        return [self.address(n, spans, point, lane) for lane in lanes]

    def _block(self, n: int, tile: Tile, spans: Spans, point: Point) -> tuple[Point, int, int]:
        """Of the points transposed with this one: the first, this one's place, and their number."""
        dim = beside(self.nest, tile, n) or 0
        row = point[dim] % BLOCK
        return moved(point, dim, -row), row, min(BLOCK, spans[dim].length - point[dim] + row)

    def _row(self, flat: Flat, at: Index, width: int, valid: int) -> Value:
        return vectors.load(self.code, flat.row, [self.code.index(at)], width, Index(valid))

    def _element(self, n: int, at: Index) -> Value:
        if (flat := self.flats[n]) is None:
            return self.code.index(at)
        return self.code.pure("memref.load", [flat.row, self.code.index(at)], element_of(flat.row.type))


def position(span: Span, at: int, lane: Index | None = None) -> Index:
    return span.start + span.lanes[at].offset + (lane or 0) if span.lanes else span.start + at


def moved(point: Point, dim: int, by: int) -> Point:
    return (*point[:dim], point[dim] + by, *point[dim + 1 :])


def is_dense(memref: Value) -> bool:
    return getattr(element_of(memref.type), "width", 0) in (8, 16, 32, 64)

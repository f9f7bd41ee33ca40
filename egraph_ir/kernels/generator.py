"""The loop nest of one kernel: parallel loops around a tile, whose sums stay in registers."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from egraph_ir.ir.attributes import Number
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.types import I1, I32, I64, MemRef, element_of
from egraph_ir.kernels import vectors
from egraph_ir.kernels.arithmetic import compute, is_total
from egraph_ir.kernels.body import NEUTRAL, Stage
from egraph_ir.kernels.code import Code, Index, width_of
from egraph_ir.kernels.kernel import Kernel
from egraph_ir.kernels.operands import Flat, Lanes, Operands, Point, Span, Spans, moved
from egraph_ir.kernels.panels import Panel, panel_loops
from egraph_ir.pricing.tiles import Tile, is_light, is_packed_early, packing_tile

ALIGNMENT = Number(64, I64)
_INTO_SECOND_CACHE = {"isWrite": Number(0, I1), "localityHint": Number(2, I32), "isDataCache": Number(-1, I1)}

# What runs inside loops: it gets their spans and the values that they carry, and gives those back.
Inner = Callable[[Spans, list[Value]], Sequence[Value]]


def generate(kernel: Kernel, arguments: Sequence[Value]) -> Block:
    """The body of a function that does the kernel's work, given values like those that it is passed."""
    code = Code(kernel.op.loc)
    block = Block([Value(x.type, loc=code.loc) for x in arguments])
    _Generator(code, kernel, dict(zip(kernel.parameters, block.args))).run()
    block.ops = [*code.constants.values(), *code.ops, Op("func.return", loc=code.loc)]
    return block


class _Generator:
    def __init__(self, code: Code, kernel: Kernel, passed: Mapping[int | Value, Value]) -> None:
        self.code, self.kernel, self.nest, self.tile = code, kernel, kernel.nest, kernel.tile
        self.body, self.vector = kernel.body, kernel.tile.vector
        self.outside = {x: code.bits(bits, x.type) for x, bits in kernel.constants.items()}
        self.outside |= {x: value for x, value in passed.items() if isinstance(x, Value)}
        early = [n for n in self.tile.packed if is_packed_early(self.nest, n)]
        flats = [
            Flat.of(code, passed[n]) if n in passed and n not in early else None
            for n in range(len(self.nest.accesses))
        ]
        self.operands = Operands(code, self.nest, flats)
        self.sizes = [
            Index(loop.size) if loop.source is None else kernel.size_of(loop.source, flats) * loop.factor
            for loop in self.nest.loops
        ]
        self.panels = {
            n: Panel(passed[n], *panel_loops(self.nest, self.tile, n), n in early) for n in self.tile.packed
        }
        self.is_total = all(map(is_total, self.body.ops))
        self.is_across = self.vector in self.nest.reductions
        self.combiner = self.body.combiner(fast_math=True) if self.is_across or self.tile.is_paired else None

    def run(self) -> None:
        code, copied = self.code, [panel for panel in self.panels.values() if not panel.is_constant]
        for panel in copied:
            length = panel.length(code, self.tile, self.sizes)
            of = MemRef((None if length.terms else length.constant,), element_of(panel.row.type))
            sizes = [code.index(length)] if length.terms else []
            panel.row = code.segmented("memref.alloc", [sizes, []], [of], alignment=ALIGNMENT).result
        self.parallel(self.kernel.order, {})
        for panel in copied:
            code.op("memref.dealloc", [panel.row])

    def parallel(self, dims: Sequence[int], spans: Spans) -> list[Value]:
        """The loops `dims`, and the packing of each panel as soon as the loops around decide it."""
        for n, panel in self.panels.items():
            deciding = {*panel.outer, self.vector}
            if not panel.is_constant and spans.keys() >= deciding and list(spans)[-1] in deciding:
                self.pack(n, panel, spans)
        if dims:
            self.loops(dims[:1], self.tile, spans, [], lambda inner, _: self.parallel(dims[1:], inner))
        else:
            self.one_tile(spans)
        return []

    def loops(
        self, dims: Sequence[int], tile: Tile, spans: Spans, carried: list[Value], inner: Inner
    ) -> list[Value]:
        if not dims:
            return list(inner(spans, carried))
        start, may_unroll = Index(), dims[0] in self.nest.reductions and is_light(self.nest, tile)
        for stop, step, span in self.stretches(dims[0], tile):

            def body(at: Index, given: list[Value], span: Callable[[Index], Span] = span) -> list[Value]:
                return self.loops(dims[1:], tile, {**spans, dims[0]: span(at)}, given, inner)

            carried, start = self.code.loop(start, stop, step, carried, body, may_unroll=may_unroll), stop
        return carried

    def stretches(self, dim: int, tile: Tile) -> Iterator[tuple[Index, int, Callable[[Index], Span]]]:
        """A loop in whole tiles, then smaller ones for its ragged end: each stretch's end, step and span."""
        size, whole = self.sizes[dim], tile.span(dim)
        whole *= 2 if tile.is_paired and dim == self.nest.reductions[-1] else 1
        if not size.terms:
            rest = size.constant % whole
            yield size - rest, whole, functools.partial(self.span, dim, tile.span(dim))
            yield size, whole, functools.partial(self.span, dim, rest)
            return
        unit = tile.lanes if dim == self.vector else 1
        stop = Index()
        for step in sorted({whole, unit, max(whole // unit // 3, 1) * unit}, reverse=True):
            stop = size - self.code.apply("arith.remui", size - stop, step) if step > 1 else size
            yield stop, step, functools.partial(self.span, dim, step)
        if unit > 1 and self.is_total:
            yield size, unit, lambda at: Span(at, 1, (Lanes(0, unit, size - at),))
        elif unit > 1:
            yield size, 1, functools.partial(self.span, dim, 1)

    def span(self, dim: int, length: int, start: Index) -> Span:
        if dim != self.vector:
            return Span(start, length)
        full, lanes = self.tile.lanes, []
        for offset in range(0, length, full):
            valid = min(full, length - offset)
            lanes.append(
                Lanes(offset, full if self.is_across else 1 << (valid - 1).bit_length(), Index(valid))
            )
        return Span(start, len(lanes), tuple(lanes))

    def points(self, spans: Spans) -> list[Point]:
        """The vector loop goes fastest, so that the other operand's element is needed only for a moment."""
        dims = sorted(
            spans, key=lambda dim: (dim not in self.nest.reductions or dim == self.vector, dim == self.vector)
        )
        if (
            not self.is_across
            and self.vector in spans
            and any(
                1 < span.length < spans[self.vector].length
                for dim, span in spans.items()
                if dim in self.nest.parallel
            )
        ):
            dims.sort(key=lambda dim: (dim in self.nest.parallel, dim != self.vector))
        picks = (dict(zip(dims, at)) for at in itertools.product(*(range(spans[dim].length) for dim in dims)))
        return [tuple(pick.get(dim, 0) for dim in range(len(self.sizes))) for pick in picks]

    def pack(self, n: int, panel: Panel, spans: Spans) -> None:
        code, copy, last = self.code, packing_tile(self.nest, self.tile, n), panel.summed[-1]

        def rows(inner: Spans, _: list[Value]) -> list[Value]:
            for point in self.points(inner):
                if self.tile.is_paired and point[last] % 2:
                    continue
                value = self.operands.read(n, copy, inner, point)
                if self.tile.is_paired:
                    value = vectors.interleaved(
                        code, value, self.operands.read(n, copy, inner, moved(point, last, 1))
                    )
                at = panel.address(code, self.tile, self.sizes, inner, point)
                vectors.store(code, value, panel.row, at, Index(width_of(value)))
            return []

        self.loops(panel.summed, copy, {dim: spans[dim] for dim in (*panel.outer, self.vector)}, [], rows)

    def one_tile(self, spans: Spans) -> None:
        points = self.points(spans)
        sums = {point: self.stage(self.body.start, [], spans, point) for point in points}
        if self.is_across:
            sums = self.sum_across(spans, sums)
        elif self.body.step.results:
            sums = self.sum_along(spans, sums)
        results = {point: self.stage(self.body.finish, sums[point], spans, point) for point in points}
        for position, n in enumerate(self.kernel.written):
            self.operands.write(n, self.tile, spans, {point: row[position] for point, row in results.items()})

    def sum_along(self, spans: Spans, starts: dict[Point, list[Value]]) -> dict[Point, list[Value]]:
        """Each lane has a result of its own, so each sum keeps its order."""
        code, count = self.code, len(self.body.step.results)

        def flat(sums: dict[Point, list[Value]]) -> list[Value]:
            lanes = spans[self.vector].lanes
            return [
                code.spread(x, lanes[point[self.vector]].width) for point, row in sums.items() for x in row
            ]

        def keyed(values: list[Value]) -> dict[Point, list[Value]]:
            return {point: values[n * count : (n + 1) * count] for n, point in enumerate(starts)}

        def steps(inner: Spans, carried: list[Value]) -> list[Value]:
            sums = keyed(carried)
            for panel in self.panels.values():
                self.prefetch(panel, inner)
            for point in self.points(inner):
                result = self.result_of(point)
                if self.combiner:
                    (term,) = self.stage(self.body.term(self.combiner), [], inner, point)
                    halves = [code.part(term, range(n, width_of(term), 2)) for n in (0, 1)]
                    sums[result] = [self.combined(sums[result][0], self.combined(*halves))]
                else:
                    sums[result] = self.stage(self.body.step, sums[result], inner, point)
            return flat(sums)

        return keyed(self.loops(self.nest.reductions, self.tile, spans, flat(starts), steps))

    def prefetch(self, panel: Panel, spans: Spans) -> None:
        """Weights come from afar. So each of the tiles that use one panel asks for its share of the next."""
        order, width = self.kernel.order, self.tile.span(self.vector)
        sharing = order[order.index(self.vector) + 1 :]
        passes = [-(-self.nest.loops[dim].size // self.tile.span(dim)) for dim in sharing]
        if not panel.is_constant or not self.kernel.streams_weights or math.prod(passes) < 2:
            return
        length, origin = panel.length(self.code, self.tile, self.sizes).constant, (0,) * len(self.sizes)
        at = panel.address(
            self.code,
            self.tile,
            self.sizes,
            {**spans, **dict.fromkeys(panel.summed, Span(Index(), 1))},
            origin,
        )
        share = -(-width // math.prod(passes))
        at += panel.step(self.code, self.sizes, spans, origin) * share + length
        for n, dim in enumerate(sharing):
            at += spans[dim].start * (length // math.prod(passes[: n + 1]) // self.tile.span(dim))
        self.code.op("memref.prefetch", [panel.row, self.code.index(at)]).attrs = dict(_INTO_SECOND_CACHE)

    def sum_across(self, spans: Spans, starts: dict[Point, list[Value]]) -> dict[Point, list[Value]]:
        """Each lane has a part of one sum, and the parts are combined at the end."""
        code, width, count = self.code, self.tile.lanes, self.tile.counts[self.vector]
        assert self.combiner is not None
        neutral, term = NEUTRAL[self.combiner.name], self.body.term(self.combiner)
        keys = list(itertools.product(starts, range(count)))
        firsts = [
            starts[point][0] if neutral is None else code.number(neutral, term.results[0].type)
            for point, _ in keys
        ]

        def steps(inner: Spans, carried: list[Value]) -> list[Value]:
            parts = dict(zip(keys, carried))
            for point in self.points(inner):
                key, valid = (self.result_of(point), point[self.vector]), self.lanes(inner, point).valid
                new = self.combined(parts[key], self.stage(term, [], inner, point)[0])
                if valid != Index(width):
                    new = code.pure("arith.select", [vectors.mask(code, width, valid), new, parts[key]])
                parts[key] = new
            return list(parts.values())

        parts = self.loops(
            self.nest.reductions, self.tile, spans, [code.spread(x, width) for x in firsts], steps
        )
        sums = {}
        for n, (point, (start,)) in enumerate(starts.items()):
            total = functools.reduce(self.combined, parts[n * count : (n + 1) * count])
            # At full width, since LLVM 22 drops lanes from a sum of byte products that narrows as it goes.
            for half in (width >> stage for stage in range(1, width.bit_length())):
                total = self.combined(total, code.part(total, [lane ^ half for lane in range(width)]))
            sums[point] = [
                code.lane(total, 0) if neutral is None else self.combined(start, code.lane(total, 0))
            ]
        return sums

    def combined(self, left: Value, right: Value) -> Value:
        """In another order a partial sum may overflow, so the op's flags do not hold."""
        assert self.combiner is not None
        plain = Op(
            self.combiner.name, self.combiner.operands, [self.combiner.result.type], loc=self.combiner.loc
        )
        return compute(self.code, plain, [left, right], 0, fast_math=True)[0]

    def result_of(self, point: Point) -> Point:
        return tuple(0 if loop.reduces else at for loop, at in zip(self.nest.loops, point))

    def lanes(self, spans: Spans, point: Point) -> Lanes:
        return spans[self.vector].lanes[point[self.vector]] if self.vector in spans else Lanes(0, 0, Index())

    def stage(self, stage: Stage, given: Sequence[Value], spans: Spans, point: Point) -> list[Value]:
        values, lanes = dict(zip(stage.given, given)), self.lanes(spans, point)
        valid = lanes.width if lanes.valid.terms else lanes.valid.constant

        def value(own: Value) -> Value:
            if own not in values:
                values[own] = self.outside.get(own) or self.read(self.kernel.reads[own], spans, point)
            return values[own]

        for op in stage.ops:
            if op.name in ("linalg.index", "arith.constant"):
                continue
            operands = [value(x) for x in op.operands]
            if op.name == "memref.load" and (row := self.operands.gather(operands[0], operands[1:], lanes)):
                values[op.result] = row
            else:
                values.update(
                    zip(op.results, compute(self.code, op, operands, valid, fast_math=self.kernel.fast_math))
                )
        return [value(x) for x in stage.results]

    def read(self, n: int, spans: Spans, point: Point) -> Value:
        width, is_paired = self.lanes(spans, point).width, self.tile.is_paired and self.nest.is_summed(n)
        if panel := self.panels.get(n):
            at = panel.address(self.code, self.tile, self.sizes, spans, point)
            return panel.read(self.code, at, width * (1 + is_paired))
        if is_paired:
            return self.operands.pair(n, spans, point, width)
        return self.operands.read(n, self.tile, spans, point)

"""Packed operands. A panel holds what one span of the vector loop reads, in the order in which it is read."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from egraph_ir.ir.affine import evaluate
from egraph_ir.ir.data import aligned
from egraph_ir.ir.nodes import Value
from egraph_ir.kernels import vectors
from egraph_ir.kernels.code import Code, Index
from egraph_ir.kernels.operands import Point, Spans, position
from egraph_ir.pricing.nests import Nest
from egraph_ir.pricing.tiles import Tile


def panel_loops(nest: Nest, tile: Tile, n: int) -> tuple[list[int], list[int]]:
    """The other loops that an access moves with: those that pick a panel, and those that run through one."""
    dims = [dim for dim in nest.dims[n] if dim != tile.vector]
    return [dim for dim in dims if dim in nest.parallel], [dim for dim in dims if dim in nest.reductions]


def packed_constant(nest: Nest, tile: Tile, n: int, elements: np.ndarray, offset: int) -> np.ndarray:
    """Every panel of a constant operand, one after another. The last is filled up with its last lane."""
    outer, summed = panel_loops(nest, tile, n)
    size, width = nest.loops[tile.vector].size, tile.span(tile.vector)
    shape, starts = [nest.loops[dim].size for dim in (*outer, *summed)], range(0, size, width)
    packed = aligned([*shape[: len(outer)], len(starts), *shape[len(outer) :], width], elements.dtype)
    *picks, lane = np.indices([*shape, width], sparse=True)
    access, at = nest.accesses[n], dict(zip(outer + summed, picks))
    # One span at a time, so that its addresses stay in the cache.
    for start, panels in zip(starts, np.moveaxis(packed, len(outer), 0)):
        at[tile.vector] = np.minimum(start + lane, size - 1)
        values = [at.get(dim, 0) for dim in range(len(nest.loops))]
        terms = (evaluate(index, values) * stride for index, stride in zip(access.indices, access.strides))
        panels[...] = elements[sum(terms, offset)]
    return (packed.reshape(-1, 2, width).swapaxes(1, 2) if tile.is_paired else packed).ravel()


@dataclass
class Panel:
    """`row` holds every panel of a constant, or else only the one in use."""

    row: Value
    outer: list[int]
    summed: list[int]
    is_constant: bool

    def length(self, code: Code, tile: Tile, sizes: list[Index]) -> Index:
        total = Index(tile.span(tile.vector))
        for dim in self.summed:
            total = code.product(total, sizes[dim])
        return total

    def step(self, code: Code, sizes: list[Index], spans: Spans, point: Point) -> Index:
        """How many steps of the reduction come before a point."""
        step = Index()
        for dim in self.summed:
            step = code.product(step, sizes[dim]) + position(spans[dim], point[dim])
        return step

    def address(self, code: Code, tile: Tile, sizes: list[Index], spans: Spans, point: Point) -> Index:
        width, span, step = tile.span(tile.vector), spans[tile.vector], self.step(code, sizes, spans, point)
        within = step * width + span.lanes[point[tile.vector]].offset * (1 + tile.is_paired)
        if not self.is_constant:
            return within
        first = Index()
        for dim in self.outer:
            first = first * sizes[dim].constant + position(spans[dim], point[dim])
        padded = -(-sizes[tile.vector].constant // width) * width
        return (first * padded + span.start) * (self.length(code, tile, sizes).constant // width) + within

    def read(self, code: Code, at: Index, width: int) -> Value:
        return vectors.load(code, self.row, [code.index(at)], width, Index(width))

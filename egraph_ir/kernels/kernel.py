"""What the generator needs to know of a structured op on memrefs: its nest, its tile and its parameters."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np

from egraph_ir.ir import parts
from egraph_ir.ir.affine import Var
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import MemRef, element_bytes, shape_of
from egraph_ir.kernels.body import Body, captured, summed_loops, widest
from egraph_ir.kernels.code import Index
from egraph_ir.kernels.operands import Flat, is_dense, layout_of
from egraph_ir.pricing.nests import Access, Extent, Nest, normalized
from egraph_ir.pricing.profile import GUESS
from egraph_ir.pricing.tiles import HINT, Hint, Tile, best_tile, is_packed_early, loop_order
from egraph_ir.targets import Target


class Kernel:
    """An access is known by its number. Those of the op's memrefs come first, then those of its indices."""

    def __init__(
        self, op: Op, weights: Mapping[Value, np.ndarray], target: Target, *, fast_math: bool
    ) -> None:
        self.op, self.body, self.fast_math = op, Body(op), fast_math
        given = list(zip(op.operands, op.maps or (), op.body.args))
        self.memrefs = [(x, through) for x, through, _ in given if isinstance(x.type, MemRef)]
        self.written = range(len(self.memrefs))[-len(parts.structured(op).outs) :]
        indices = [inner for inner in op.body.ops if inner.name == "linalg.index"]
        read = [arg for x, _, arg in given if isinstance(x.type, MemRef)] + [
            inner.result for inner in indices
        ]
        self.reads = {value: n for n, value in enumerate(read)}
        # Each scalar that the body takes from elsewhere, and where from.
        scalars = {arg: x for x, _, arg in given if arg not in self.reads} | {x: x for x in captured(op)}
        scalars |= {inner.result: inner.result for inner in op.body.ops if inner.name == "arith.constant"}
        self.constants = {
            own: bits for own, x in scalars.items() if (bits := parts.constant_of(x)) is not None
        }
        self.parameters: dict[int | Value, Value] = {n: x for n, (x, _) in enumerate(self.memrefs)}
        self.parameters |= {own: x for own, x in scalars.items() if own not in self.constants}
        self.nest = normalized(self._nest(indices, weights))
        self.tile = self._tile(target)
        self.streams_weights = sum(x.nbytes for x in weights.values()) > target.second_cache
        self.order = loop_order(self.nest, self.tile)

    def _nest(self, indices: Sequence[Op], weights: Collection[Value]) -> Nest:
        sizes: dict[int | None, int | None] = {}
        accesses = []
        for n, (x, through) in enumerate(self.memrefs):
            assert isinstance(x.type, MemRef)
            sizes |= {
                dim: size for dim, size in zip(through.positions, x.type.shape) if size or dim not in sizes
            }
            traits = element_bytes(x.type.element), x in weights, n in self.written, is_dense(x)
            accesses.append(Access(through.results, layout_of(x.type).strides, *traits))
        accesses += [Access((Var(op.attrs["dim"].bits),), (1,), 0) for op in indices]
        body, summed, rank = self.body, summed_loops(self.op), parts.structured(self.op).rank
        loops = [
            Extent(sizes[dim] or GUESS, None if sizes[dim] else dim, 1, dim in summed) for dim in range(rank)
        ]
        hot = body.step if summed else body.finish
        return Nest(
            tuple(loops),
            tuple(accesses),
            tuple(range(rank)),
            widest(itertools.chain(hot.results, *(op.results for op in hot.ops))),
            may_reorder=body.combiner(fast_math=self.fast_math) is not None,
            may_pair=body.sums_narrow_products()
            and all(x in self.reads for op in hot.ops[:2] for x in op.operands),
            work=max(len(hot.ops) / 2, 0.5),
        )

    def _tile(self, target: Target) -> Tile:
        """The cheapest tile of those that extraction allowed. Its choice lapses if fusion split that loop."""
        hinted = HINT in self.op.attrs and best_tile(self.nest, target, (Hint(*self.op.attrs[HINT]),))
        found = hinted or best_tile(self.nest, target)
        assert found is not None
        return found[1]

    def description(self) -> str:
        nest, tile = self.nest, self.tile
        sizes = ["?" if size is None else str(size) for size in nest.sizes]
        loops = " x ".join(f"sum {size}" if loop.reduces else size for size, loop in zip(sizes, nest.loops))
        spans = " x ".join(
            f"{count} vectors of {tile.lanes}" if dim == tile.vector else str(count)
            for dim, count in enumerate(tile.counts)
        )
        packing = {"at compile time" if is_packed_early(nest, n) else "at run time" for n in tile.packed}
        return f"loops of {loops} in tiles of {spans}" + "".join(
            f", packed {when}" for when in sorted(packing)
        )

    def size_of(self, loop: int, flats: Sequence[Flat | None]) -> Index:
        """The size of one of the op's dynamic loops."""
        return next(
            flat.sizes[through.positions.index(loop)]
            for (x, through), flat in zip(self.memrefs, flats)
            if flat and loop in through.positions and shape_of(x.type)
        )

    def key(self) -> Hashable:
        """Kernels with equal keys have equal code."""
        body = self.op.body
        values = [*body.args, *captured(self.op), *(x for op in body.ops for x in op.results)]
        numbers = {value: (n, value.type, self.constants.get(value)) for n, value in enumerate(values)}
        ops = [
            (op.name, *map(numbers.get, (*op.operands, *op.results)), *op.attrs.items(), *op.tags)
            for op in body.ops
        ]
        types = [x.type for x in (*self.op.operands, *self.parameters.values())]
        return self.nest, self.tile, *types, *(self.op.maps or ()), *ops

"""Asserts for what a program only promises: that sizes agree, and that indices are in bounds.

They go in before the program is optimized, since the optimizer relies on those promises. The rules then fold
most of them away.
"""

from __future__ import annotations

from collections import ChainMap

from egraph_ir.ir.affine import AffineMap, Var, combine, parse_map, renumbered, substitute, variables
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.info import OpInfo
from egraph_ir.ir.nodes import Block, Op, Value, clone, walk
from egraph_ir.ir.parts import Mixed, slice_of, structured, tiling_of
from egraph_ir.ir.table import ELEMENTWISE, OPS, is_removable
from egraph_ir.ir.types import I1, I64, MemRef, Tensor, shape_of
from egraph_ir.native.conditions import Conditions

_ALIKE = {
    *ELEMENTWISE,
    "linalg.softmax",
    "memref.copy",
    "bufferization.materialize_in_destination",
}
(_LAST,) = parse_map("(d0, d1, d2) -> (d0 + (d1 - 1) * d2)").results  # of an offset, a size and a stride


def guarded(function: Op) -> Op:
    """A copy of a function that fails an assert where the original has sizes or indices that do not fit."""
    copy = clone(function, {})
    _Guards(ChainMap()).regions(copy)
    return copy


def _is_shaped(value: Value) -> bool:
    return isinstance(value.type, Tensor | MemRef)


def _definition(op: Op) -> OpInfo:
    """An op on memrefs has the sizes of its namesake on tensors."""
    return OPS[f"tensor.{op.name.partition('.')[2]}"]


class _Guards(Conditions):
    def regions(self, outer: Op) -> None:
        for block in (block for region in outer.regions for block in region):
            inner = _Guards(self.known.new_child())
            ops, block.ops = block.ops, inner.b.ops
            for op in ops:
                inner.b.loc = op.loc
                if op.foreign is None:
                    inner.guard(op)
                    if op.name.startswith(("scf.", "affine.")) and op.name != "scf.forall.in_parallel":
                        inner.regions(op)
                block.ops.append(op)

    def guard(self, op: Op) -> None:
        kind, shaped = op.name.partition(".")[2], list(filter(_is_shaped, op.operands))
        if not shaped:
            return
        if op.maps is not None:
            self.loops(op)
        elif op.name in _ALIKE and not (op.name == "arith.select" and isinstance(shaped[0].type, MemRef)):
            chooses_one = op.name == "arith.select" and len(shaped) == 2
            for other in () if chooses_one else shaped[1:]:
                self.agree(op, self.shape(shaped[0]), self.shape(other))
        elif op.name in ("linalg.pack", "linalg.unpack"):
            self.packing(op)
        elif op.name.startswith(("tensor.", "memref.")) and hasattr(self, f"on_{kind}"):
            getattr(self, f"on_{kind}")(op)

    def on_dim(self, op: Op) -> None:
        dim = self.mixed(op.operands[1])
        if isinstance(dim, int) and 0 <= dim < len(shape_of(op.operands[0].type)):
            self.known[op.result] = self.extent(op.operands[0], dim)

    def fit(self, op: Op) -> None:
        """The sizes that the op's definition infers must be those of its result, and of its operands."""
        row, own = _definition(op), shape_of(op.result.type)
        args = row.arguments(op)
        sizes = [row.size(self, dim, *args) for dim in range(len(own))]
        for given, wanted in zip(op.operands, row.promised(self, sizes, *args)):
            self.agree(op, self.shape(given), wanted)
        self.agree(op, sizes, [size if static is None else static for size, static in zip(sizes, own)])

    def on_extract(self, op: Op, at: int = 0) -> None:
        inside = self.within(op.operands[at + 1 :], self.shape(op.operands[at]))
        self.require(inside, f"an index of '{op.name}' is out of bounds")

    def on_insert(self, op: Op) -> None:
        self.on_extract(op, 1)

    def on_extract_slice(self, op: Op, at: int = 0) -> None:
        part, whole = slice_of(op), self.shape(op.operands[at])
        message = f"the slice of '{op.name}' is out of bounds"
        lasts = [self.computed(_LAST, one) for one in zip(*part)]
        self.require(self.joined([self.compare(0, "<=", size) for size in part.sizes], either=False), message)
        self.require(self.within([*part.offsets, *lasts], whole * 2), message, unless_empty=part.sizes)

    def on_insert_slice(self, op: Op) -> None:
        self.fit(op)
        self.on_extract_slice(op, 1)

    on_load, on_store, on_subview = on_extract, on_insert, on_extract_slice
    on_cast = on_collapse_shape = on_concat = fit

    def on_expand_shape(self, op: Op) -> None:
        groups, _, sizes = _definition(op).arguments(op)
        products = [self.combined("*", [sizes[dim] for dim in group]) for group in groups]
        self.agree(op, self.shape(op.operands[0]), products)

    def on_reshape(self, op: Op) -> None:
        if _is_shaped(op.operands[0]) and isinstance(op.result.type, Tensor):
            before, after = self.shape(op.operands[0]), _definition(op).sizes(self, op)
            self.agree(op, [self.combined("*", before)], [self.combined("*", after)])

    def packing(self, op: Op) -> None:
        plain, packed = map(self.shape, op.operands[:2] if op.name == "linalg.pack" else op.operands[1::-1])
        layout, tiles = tiling_of(op)
        self.agree(op, packed[len(plain) :], tiles)
        tile_of = dict(zip(layout.tiled, tiles))
        for outer, dim in zip(packed, layout.order):
            room = self.combined("*", [outer, tile_of.get(dim, 1)])
            is_padded = dim in tile_of and (op.name == "linalg.unpack" or op.attrs["operandSegmentSizes"][2])
            fits = self.compare(plain[dim], "<=" if is_padded else "==", room)
            self.require(fits, f"the sizes in '{op.name}' contradict each other")

    def loops(self, op: Op) -> None:
        parts = structured(op)
        accesses = [
            pair
            for operand, of in zip(op.operands, parts.maps)
            for pair in zip(of.results, self.shape(operand) if _is_shaped(operand) else ())
        ]
        trips: dict[int, Mixed] = {}
        for expr, size in accesses:
            if isinstance(expr, Var):
                self.agree(op, [trips.setdefault(expr.position, size)], [size])
        if len(trips) < parts.rank or any(of.symbols for of in parts.maps):
            return
        counts = [trips[dim] for dim in range(parts.rank)]
        lasts = [combine("+", Var(dim), -1) for dim in range(parts.rank)]
        for expr, size in accesses:
            if not isinstance(expr, Var):
                corners = [self.computed(substitute(expr, at), counts) for at in ([0] * parts.rank, lasts)]
                fits = self.within(corners, [size] * 2)
                self.require(fits, f"an operand of '{op.name}' is too small", counts)
        for inner in parts.body.ops:
            if inner.name == "tensor.extract" and inner.operands[1:] and inner.foreign is None:
                self.gather(op, inner, counts)

    def gather(self, op: Op, extract: Op, counts: list[Mixed]) -> None:
        """An assert would keep the body from being optimized, so a reduction checks the indices first."""
        parts, table = structured(op), extract.operands[0]
        needed, ops = set(extract.operands[1:]), list[Op]()
        for inner in reversed(parts.body.ops):
            if needed.intersection(inner.results):
                ops.insert(0, inner)
                needed.update(operand for one in walk(inner) for operand in one.operands)
        read = [at for at, arg in enumerate(parts.body.args) if arg in needed]
        is_carried = any(at >= len(parts.ins) for at in read)
        is_own = table in parts.body.args or table.op in parts.body.ops
        is_pure = isinstance(op.operands[-1].type, Tensor) and all(map(is_removable, ops))
        if is_carried or is_own or not is_pure:
            return
        counters = [one for inner in ops for one in walk(inner) if one.name == "linalg.index"]
        dims = {dim for at in read for result in parts.maps[at].results for dim in variables(result)}
        kept = sorted(dims | {one.attrs["dim"].bits for one in counters})
        ins, maps = (
            [op.operands[at] for at in read],
            [renumbered(parts.maps[at].results, kept, 0) for at in read],
        )
        values = {parts.body.args[at]: Value(parts.body.args[at].type) for at in read}
        args = list(values.values())
        if len({dim for one in maps for dim in one.positions} - {None}) < len(kept):
            space = [self.mixed(counts[dim]) for dim in kept]
            of = Tensor(tuple(size if isinstance(size, int) else None for size in space), I1)
            ins.append(self.b.value("tensor.empty", [size for size in space if isinstance(size, Value)], of))
            maps.append(AffineMap.identity(len(kept)))
            args.append(Value(I1))
        sizes, body = self.shape(table), Conditions(ChainMap())
        body.b = Builder([clone(inner, values) for inner in ops], extract.loc)
        for one in (one for inner in body.b.ops for one in walk(inner) if one.name == "linalg.index"):
            one.attrs["dim"] = Number(kept.index(one.attrs["dim"].bits), I64)
        inside = body.within([values.get(at, at) for at in extract.operands[1:]], sizes)
        args.append(Value(I1))
        body.b.op("linalg.yield", [body.flag(body.joined([args[-1], inside], either=False))])
        start = self.b.value("tensor.from_elements", [self.flag(True)], Tensor((), I1))
        maps.append(AffineMap(len(kept), ()))
        found = self.b.generic(ins, [start], maps, Block(args, body.b.ops), range(len(kept))).result
        holds = self.b.value("tensor.extract", [found], I1)
        self.require(holds, "an index of 'tensor.extract' is out of bounds", counts)

"""Fusing each reduction with the op that starts its sums and the elementwise op that uses them.

No linalg op can express the result, so it lives only from here, through bufferization, to the generator.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from egraph_ir.ir import parts
from egraph_ir.ir.affine import AffineMap, Expr, Var, regrouping, variables
from egraph_ir.ir.attributes import Dense, Number
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Block, Op, Value, clone, walk
from egraph_ir.ir.sums import as_sum, simplified
from egraph_ir.ir.table import info, is_removable
from egraph_ir.ir.types import INDEX, Float, Int, Tensor, element_of, shape_of
from egraph_ir.kernels.arithmetic import goes_lane_by_lane
from egraph_ir.kernels.body import END, START, marker, obstacle, summed_loops
from egraph_ir.pricing.tiles import HINT
from egraph_ir.rebuild.prune import prune


def fused(function: Op, *, fast_math: bool) -> Op:
    function = clone(function, {})
    users: dict[Value, list[Op]] = defaultdict(list)
    for op in walk(function):
        for operand in op.operands:
            users[operand].append(op)
    for block in [
        block for op in walk(function) if op.maps is None for region in op.regions for block in region
    ]:
        _fuse_block(block, users, fast_math)
    prune(function)
    return function


def is_fused(op: Op) -> bool:
    return op.maps is not None and any(START in inner.tags for inner in op.body.ops)


def _fuse_block(block: Block, users: dict[Value, list[Op]], fast_math: bool) -> None:
    # A tensor may stand for a memref, so no read moves past an op that could write one.
    epochs, epoch = dict[Op, int](), 0
    for op in block.ops:
        epochs[op] = epoch = epoch + (not is_removable(op) and op.name != "cf.assert")
    new: dict[Op, list[Op]] = {}
    for op in reversed(block.ops):
        if not _is_plain(op) or not summed_loops(op) or len(op.results) != 1 or not _writes_all(op):
            continue
        follower, position, through = _follower(op, users)
        # An op for each lane of a whole tile is long to compile, and a call spills the tile anyway.
        computing = (inner for inner in follower.body.ops if info(inner).elementwise)
        is_long = any(goes_lane_by_lane(inner, fast_math=fast_math) for inner in computing)
        if is_long or follower in new or epochs.get(follower) != epochs[op]:
            follower, position, through = op, -1, parts.structured(op).out_maps[0]
        first = op.operands[-1].op
        starts = first is not None and (
            _is_splat(first) or (_only_moves(first) and epochs.get(first) == epochs[op])
        )
        if follower is not op or starts:
            new[follower] = _Fusion(op, follower, position, through).ops(first if starts else None)
    block.ops = [one for op in block.ops for one in new.get(op, [op])]


def _writes_all(op: Op) -> bool:
    positions = parts.structured(op).out_maps[0].positions
    return all(dim is not None or size == 1 for dim, size in zip(positions, shape_of(op.result.type)))


def _is_plain(op: Op) -> bool:
    """Whether the op is structured, only does arithmetic on tensors, and can be generated."""
    return (
        op.maps is not None
        and not op.tags
        and all(
            isinstance(x.type, Int | Float) or (isinstance(x.type, Tensor) and not x.type.encoding)
            for x in op.operands
        )
        and all(
            info(inner).elementwise or inner.name in ("arith.constant", "linalg.index")
            for inner in op.body.ops[:-1]
        )
        and not obstacle(op)
    )


def _is_splat(op: Op) -> bool:
    value = op.attrs.get("value") if op.name == "arith.constant" else None
    is_fill = _only_moves(op) and not isinstance(op.operands[0].type, Tensor)
    return is_fill or (isinstance(value, Dense) and len(value.bits) == 1)


def _only_moves(op: Op) -> bool:
    if not _is_plain(op) or len(op.operands) != 2 or len(op.body.ops) != 1:
        return False
    return parts.structured(op).out_maps[0].is_identity and op.body.terminator.operands == op.body.args[:1]


def _follower(op: Op, users: dict[Value, list[Op]]) -> tuple[Op, int, AffineMap]:
    """The elementwise op that alone reads the result, each element once, with its operand and map."""
    value, through = op.result, AffineMap.identity(len(shape_of(op.result.type)))
    while len(users[value]) == 1:
        (user,) = users[value]
        if user.name in ("tensor.expand_shape", "tensor.collapse_shape") and not user.tags:
            expands = user.name == "tensor.expand_shape"
            step = regrouping(
                parts.groups_of(user), shape_of((user.result if expands else value).type), expands=expands
            )
            if step is None:
                break
            value, through = user.result, through.after(step)
        elif _is_plain(user) and not summed_loops(user) and len(user.results) == 1:
            position, nest = user.operands.index(value), parts.structured(user)
            read = nest.maps[position if position < len(nest.ins) else -1]
            sizes = dict(zip(nest.out_maps[0].positions, shape_of(user.result.type)))
            used = {dim for result in read.results for dim in variables(result)}
            counts = [math.prod(size or 1 for size in shape_of(x.type)) for x in (value, user.result)]
            is_once = counts[0] == counts[1] and all(dim in used or size == 1 for dim, size in sizes.items())
            has_index = any(inner.name == "linalg.index" for inner in op.body.ops)
            if is_once and not has_index and None not in nest.out_maps[0].positions:
                return user, position, through.after(read)
            break
        else:
            break
    return op, -1, parts.structured(op).out_maps[0]


class _Fusion:
    """The loops are the follower's, then the reduction's. With no follower they are the reduction's own."""

    def __init__(self, op: Op, follower: Op, position: int, through: AffineMap) -> None:
        self.op, self.follower, self.position = op, follower, position
        nest, self.summed = parts.structured(op), summed_loops(op)
        self.own = self.outer = AffineMap.identity(nest.rank)
        if follower is not op:
            rank, loops = through.dims, list[Expr]([0] * nest.rank)
            sizes = dict(
                zip(parts.structured(follower).out_maps[0].positions, shape_of(follower.result.type))
            )
            for dim, result in zip(nest.out_maps[0].positions, through.results):
                if dim is not None:
                    loops[dim] = (
                        result
                        if isinstance(result, Var)
                        else simplified(result, [sizes[d] for d in range(rank)])
                    )
            for n, dim in enumerate(self.summed):
                loops[dim] = Var(rank + n)
            self.summed = list(range(rank, rank + len(self.summed)))
            self.own = AffineMap(rank + len(self.summed), tuple(loops))
            self.outer = AffineMap.picking(self.own.dims, range(rank))
        self.block, self.ins, self.maps = Block(), list[Value](), list[AffineMap]()

    def ops(self, first: Op | None) -> list[Op]:
        op, follower, b = self.op, self.follower, Builder([], self.follower.loc)
        nest, last = parts.structured(op), parts.structured(follower)
        written = nest.out_maps[0].after(self.own)
        if first is None:
            start = self.operand(op.operands[-1], written)
        elif first.maps is not None:
            start = self.operand(first.operands[0], first.maps[0].after(written))
        else:
            of = element_of(first.result.type)
            assert isinstance(of, Int | Float)
            start = b.value("arith.constant", [], of, value=Number(first.attrs["value"].bits[0], of))
        given = [self.operand(x, one.after(self.own)) for x, one in zip(nest.ins, nest.maps)]
        result = self.marked(self.inlined(op, [*given, self.marked(start, START)]), END)
        if follower is not op:
            is_read = [n < len(last.ins) or parts.body_reads(follower, n) for n in range(len(last.maps))]
            given = [
                result if n == self.position or not is_read[n] else self.operand(x, one.after(self.outer))
                for n, (x, one) in enumerate(zip(follower.operands, last.maps))
            ]
            result = self.inlined(follower, given)
        out = _destination(b, last.outs[0])
        self.block.args.append(Value(element_of(out.type)))
        self.block.ops.append(Op("linalg.yield", [result]))
        new = b.generic(
            self.ins, [out], [*self.maps, last.out_maps[0].after(self.outer)], self.block, self.summed
        )
        new.results, follower.result.op = follower.results, new
        if HINT in op.attrs:
            loop, vectors = op.attrs[HINT]
            terms = as_sum(self.own.results[loop], [None] * self.own.dims)
            if len(terms) == 1 and isinstance(atom := next(iter(terms)), Var):
                new.attrs[HINT] = (atom.position, vectors)
        return b.ops

    def operand(self, value: Value, through: AffineMap) -> Value:
        self.ins.append(value)
        self.maps.append(through)
        self.block.args.append(Value(element_of(value.type)))
        return self.block.args[-1]

    def marked(self, value: Value, tag: str) -> Value:
        self.block.ops.append(marker(value, tag))
        return self.block.ops[-1].result

    def inlined(self, op: Op, given: Sequence[Value]) -> Value:
        values = dict(zip(op.body.args, given))
        self.block.ops += [clone(inner, values) for inner in op.body.ops[:-1]]
        (result,) = op.body.terminator.operands
        return values.get(result, result)


def _destination(b: Builder, like: Value) -> Value:
    """A tensor of the same sizes whose elements do not matter, and which nothing has to compute."""
    while like.op and like.op.maps is not None and len(like.op.results) == 1:
        like = like.op.operands[-1]
    if like.op and like.op.name == "tensor.empty":
        return like
    dims = [dim for dim, size in enumerate(shape_of(like.type)) if size is None]
    return b.value(
        "tensor.empty", [b.value("tensor.dim", [like, b.index(dim)], INDEX) for dim in dims], like.type
    )

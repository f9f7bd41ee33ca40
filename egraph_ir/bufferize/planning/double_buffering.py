"""Two buffers for a loop that replaces the inside of a tensor, as a stencil does.

The new inside cannot be computed in place, because the old one is still read. Instead of copying it back in
every iteration, the loop carries a second tensor with the same border, and the two change roles.
"""

from __future__ import annotations

import math

from egraph_ir.bufferize.analysis.places import Kind
from egraph_ir.bufferize.planning.placer import Plan
from egraph_ir.bufferize.preparation.sizes import SizedBuilder, borders
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Slice, slice_of, static_shape
from egraph_ir.ir.types import Tensor, element_of

LEAST_SHARE = 0.95  # the second buffer holds the whole tensor, so the updated slice must be most of it


def add_second_buffers(plan: Plan, b: SizedBuilder) -> bool:
    """Double-buffer each carried tensor whose inside `plan` copies back. True if there was one."""
    found = [op for op in plan.moves if _copies_back(plan, op, b)]
    for insert in found:
        _add_second_buffer(plan, insert, b)
    return bool(found)


def _copies_back(plan: Plan, op: Op, b: SizedBuilder) -> bool:
    scope = plan.timeline.scope_of[op]
    is_update = op.name == "tensor.insert_slice" and op.operands[1] in scope.block.args
    if not is_update or scope.owner.name != "scf.for":
        return False
    arg, part, moves = op.operands[1], slice_of(op), plan.moves[op]
    numbers = [one for row in (*part, b.sizes[arg]) for one in row if isinstance(one, int)]
    rank = len(part.sizes)
    if len(numbers) < 4 * rank or part.strides != [1] * rank or len(moves) != 1:
        return False
    is_most = math.prod(numbers[rank : 2 * rank]) >= LEAST_SHARE * math.prod(numbers[3 * rank :])
    is_next = scope.block.terminator.operands[scope.block.args.index(arg) - 1] is op.result
    source = moves[0].source
    is_temporary = source.buffer.kind is Kind.NEW and source.buffer.scope is scope and source.is_whole
    return is_most and is_next and is_temporary and plan.places[arg].buffer.bound is not None


def _add_second_buffer(plan: Plan, insert: Op, b: SizedBuilder) -> None:
    scope, arg, part = plan.timeline.scope_of[insert], insert.operands[1], slice_of(insert)
    loop, sizes = scope.owner, b.sizes[arg]
    init = loop.operands[2 + scope.block.args.index(arg)]
    b.ops, b.loc = [], loop.loc
    second = b.empty(arg.type, sizes)
    after = [
        b.combined("+", [whole, b.combined("*", [b.combined("+", pair), -1])])
        for whole, *pair in zip(sizes, *part[:2])
    ]
    for offsets, extent in borders(b, part.offsets, part.sizes, after, sizes):
        of = Tensor(static_shape(extent), element_of(arg.type))
        border = b.sliced("tensor.extract_slice", [init], Slice(offsets, extent, part.strides), [of]).result
        second = b.inserted(b.sized(border), second, offsets)
    ops = plan.timeline.scope_of[loop].block.ops
    at = ops.index(loop)
    ops[at:at] = b.ops
    insert.operands[1] = b.sized(Value(arg.type, loc=arg.loc), sizes)
    loop.operands.append(second)
    loop.results.append(b.sized(Value(arg.type, loop), sizes))
    scope.block.args.append(insert.operands[1])
    scope.block.terminator.operands.append(arg)

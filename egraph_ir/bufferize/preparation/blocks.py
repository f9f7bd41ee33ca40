"""In a graph of blocks, a tensor that outlives its block is passed on as a block argument.

Each block then owns its buffers, and hands them over or frees them when it jumps. A tensor of the entry
block that no other block updates is left alone: its buffer lives until the region is left.
"""

from __future__ import annotations

from collections import defaultdict

from egraph_ir.bufferize.analysis import roles
from egraph_ir.ir.nodes import Block, Op, Region, Value, walk
from egraph_ir.ir.parts import Mixed, pass_values, passed_values


def close_blocks(function: Op, sizes: dict[Value, list[Mixed]]) -> None:
    for region in [region for op in roles.walk_planned(function) for region in op.regions if len(region) > 1]:
        live = _live_on_entry(region)
        for block in region:
            extra = {value: Value(value.type, loc=block.terminator.loc) for value in live[block]}
            sizes.update({arg: sizes[value] for value, arg in extra.items()})
            block.args += extra.values()
            if block.terminator.successors:
                passed = zip(passed_values(block.terminator), block.terminator.successors)
                pass_values(block.terminator, [[*values, *live[target]] for values, target in passed])
            for op in _ops_in(block):
                op.operands = [extra.get(operand, operand) for operand in op.operands]


def _ops_in(block: Block) -> list[Op]:
    return [op for outer in block.ops for op in walk(outer)]


def _live_on_entry(region: Region) -> dict[Block, dict[Value, None]]:
    homes = {
        value: block
        for block in region
        for value in (*block.args, *(result for op in block.ops for result in op.results))
        if not roles.is_undefined(value)
    }
    uses = [
        (block, operand, roles.updates(op, index))
        for block in region
        for op in _ops_in(block)
        for index, operand in roles.dense(op.operands)
        if homes.get(operand, block) is not block
    ]
    updated = {value for _, value, is_update in uses if is_update}
    predecessors = defaultdict(list)
    for block in region:
        for target in block.terminator.successors:
            predecessors[target].append(block)
    live: dict[Block, dict[Value, None]] = {block: {} for block in region}
    waiting = [(block, x) for block, x, _ in uses if homes[x] is not region[0] or x in updated]
    while waiting:
        block, value = waiting.pop()
        if homes[value] is not block and value not in live[block]:
            live[block][value] = None
            waiting += ((before, value) for before in predecessors[block])
    return live

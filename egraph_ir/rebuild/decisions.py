"""Carrying out what rules have decided about control flow. The next round tidies up after it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from egraph_ir.ir.flow import Channel
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.types import element_of
from egraph_ir.rebuild.edits import Edits
from egraph_ir.rebuild.skeleton import Rebuilder


def _scalarize(edits: Edits, channel: Channel, _: int) -> None:
    """Pass the element of a rank-0 tensor through a channel, and not the tensor."""
    owner, element = channel.owner, element_of(channel.targets[0].type)
    for op, index in channel.sources:
        op.operands[index] = edits.before(op).value("tensor.extract", [op.operands[index]], element)
    for target in channel.targets:
        scalar = Value(element, target.op, target.loc)
        if target.op is owner:
            values, builder = owner.results, edits.after(owner)
        else:
            block = next(block for region in owner.regions for block in region if target in block.args)
            values, builder = block.args, edits.at_start(block)
        values[values.index(target)] = scalar
        edits.replaced[target] = builder.value("tensor.from_elements", [scalar], target.type)


# Each takes the edits, the new form of its subject, and the number in its `decide` row.
ACTIONS: dict[str, Callable[[Edits, Any, int], None]] = {"scalarize": _scalarize}


def carry_out(decisions: list[tuple[str, int, int]], rebuilt: Rebuilder) -> bool:
    """True if anything changed."""
    edits, done = Edits(), set()
    for action, number, argument in decisions:
        if action in ACTIONS and number not in done:
            done.add(number)
            ACTIONS[action](edits, _new_form(rebuilt.encoded.subjects[number], rebuilt), argument)
    if done:
        edits.apply(rebuilt.function)
    return bool(done)


def _new_form(subject: Op | Block | Channel, rebuilt: Rebuilder) -> Op | Block | Channel:
    if isinstance(subject, Channel):
        sources = [(rebuilt.ops[op], index) for op, index in subject.sources]
        return Channel(
            sources, [rebuilt.values[target] for target in subject.targets], rebuilt.ops[subject.owner]
        )
    return rebuilt.ops[subject] if isinstance(subject, Op) else rebuilt.blocks[subject]

"""What rules are told about the skeleton's loops and branches."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from egraph_ir.ir.flow import channels, loop_ranges
from egraph_ir.ir.nodes import Block, Op, Region, Value

if TYPE_CHECKING:
    from egraph_ir.terms.encode import Encoded


def branch_facts(region: Region, owner: Op) -> dict[Block, dict[Value, int]]:
    """The conditions that are constant in a block and all that it dominates. They are never unions."""
    if owner.name == "scf.if":
        return {block: {owner.operands[0]: -1 if region is owner.regions[0] else 0} for block in region}
    entries = Counter(
        target
        for block in region[: len(region) * (len(region) > 1)]
        for target in block.terminator.successors
    )
    return {
        target: {block.terminator.operands[0]: bits}
        for block in region
        if entries and block.terminator.name == "cf.cond_br"
        for target, bits in zip(block.terminator.successors, (-1, 0))
        if entries[target] == 1
    }


def state_facts(encoded: Encoded, op: Op) -> None:
    """State the facts of a skeleton op, once its regions and results have terms."""
    if not op.regions or op.maps is not None:
        return
    terms, of = encoded.terms, encoded.lifter.of
    for variable, *bounds in zip(op.body.args if op.regions[0] else (), *loop_ranges(op)):
        terms.fact("induction", encoded.points[op.body], of[variable], *map(encoded.lifter.mixed, bounds))
    for channel in channels(op):
        sources = [encoded.roots[user][index] for user, index in channel.sources]
        number = encoded.number(channel)
        for target in channel.targets:
            terms.fact("channel", number, of[target], terms.list(sources))
        if op.name in ("scf.for", "affine.for"):
            (init, yielded), (arg, result) = sources, channel.targets
            terms.fact("carried", init, of[arg], yielded, of[result])

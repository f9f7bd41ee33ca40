"""Dropping what no effect and no result needs: ops, and values that only go round a loop."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable

from egraph_ir.ir.flow import Channel, channels
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.parts import SEGMENTS, has_implied_body
from egraph_ir.ir.table import has_own_effect


def prune(function: Op) -> bool:
    """Prune in place. True if the skeleton lost a channel."""
    ops = list(walk(function))
    all_channels = [channel for op in ops if op.regions and op.maps is None for channel in channels(op)]
    live_ops, live_channels = _liveness(ops, all_channels)
    dead = [channel for channel in all_channels if channel not in live_channels and channel.owner in live_ops]
    drop_channels(dead)
    for op in live_ops:
        for block in (block for region in op.regions for block in region):
            block.ops = [inner for inner in block.ops if inner in live_ops]
    return bool(dead)


def _liveness(ops: list[Op], all_channels: list[Channel]) -> tuple[set[Op], set[Channel]]:
    parents = {inner: op for op in ops for region in op.regions for block in region for inner in block.ops}
    channel_of = {target: channel for channel in all_channels for target in channel.targets}
    passed = {source for channel in all_channels for source in channel.sources}
    live_ops: set[Op] = set()
    live_channels: set[Channel] = set()
    waiting: list[Op | Value] = [op for op in ops if has_own_effect(op)]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Value):
            waiting += [item.op] if item.op else []
            if (channel := channel_of.get(item)) and channel not in live_channels:
                live_channels.add(channel)
                waiting += channel.incoming
        elif item not in live_ops:
            live_ops.add(item)
            waiting += [parents[item]] if item in parents else []
            waiting += [operand for n, operand in enumerate(item.operands) if (item, n) not in passed]
            keeps_all = item.name == "scf.forall.in_parallel" or has_implied_body(item)
            for block in (block for region in item.regions for block in region):
                waiting += block.ops if keeps_all else block.ops[-1:]
    return live_ops, live_channels


def drop_channels(dropped: Iterable[Channel]) -> None:
    """Remove channels whose targets nothing uses."""
    operands: dict[Op, set[int]] = defaultdict(set)
    targets: dict[Op, set[Value]] = defaultdict(set)
    for channel in dropped:
        targets[channel.owner].update(channel.targets)
        for op, index in channel.sources:
            operands[op].add(index)
    for op, indices in operands.items():
        drop_operands(op, indices)
    for op, values in targets.items():
        op.results = [result for result in op.results if result not in values]
        for block in (block for region in op.regions for block in region):
            block.args = [arg for arg in block.args if arg not in values]


def drop_operands(op: Op, indices: Collection[int]) -> None:
    if SEGMENTS in op.attrs:
        if "case_operand_segments" in op.attrs:
            first = sum(op.attrs[SEGMENTS][:2])
            op.attrs["case_operand_segments"] = _shortened(op.attrs["case_operand_segments"], indices, first)
        op.attrs[SEGMENTS] = _shortened(op.attrs[SEGMENTS], indices, 0)
    op.operands = [operand for n, operand in enumerate(op.operands) if n not in indices]


def _shortened(counts: tuple[int, ...], indices: Collection[int], start: int) -> tuple[int, ...]:
    bounds = itertools.pairwise(itertools.accumulate(counts, initial=start))
    return tuple(sum(n not in indices for n in range(*one)) for one in bounds)

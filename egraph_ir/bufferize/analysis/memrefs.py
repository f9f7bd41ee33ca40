"""What the input does with memrefs of its own, as far as its tensors are concerned."""

from __future__ import annotations

import bisect
from collections.abc import Container

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.analysis.layouts import is_strided
from egraph_ir.bufferize.analysis.liveness import Timeline
from egraph_ir.ir.aliases import MATERIALIZE, Aliases, AliasSet
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import is_memref


class Memrefs(Aliases):
    def __init__(self, function: Op, inert: Container[str]) -> None:
        super().__init__(function, inert)
        self.timeline = timeline = Timeline(function)
        # The memrefs that are written while a tensor from them is needed, so that the tensor is a copy.
        self.clobbered: set[AliasSet] = set()
        users = {op for found in set(self.sets.values()) for op in found.users}
        last = (op for op in users if roles.is_terminator(op) or op.name == "memref.dealloc")
        self.handed_on = self.behind(x for op in last for x in op.operands if is_memref(x.type))
        for op in self.ops if self.sets else ():
            if op.name == "bufferization.to_buffer":
                timeline.add_use(op.result, self.last_use(op), op)

    def last_use(self, to_buffer: Op) -> int:
        """Until when the memref of a `to_buffer` is needed."""
        timeline, found = self.timeline, self.sets[to_buffer.result]
        scope = timeline.scope_of[to_buffer]
        time = max((timeline.start[op] for op in found.users), default=0)
        if found.escapes or time > scope.end or to_buffer.result in self.handed_on:
            return scope.until
        return timeline.end[scope.block.ops[scope.position(max(time, timeline.start[to_buffer]))]]

    def is_overwritten_next(self, memref: Value, op: Op) -> bool:
        """Whether the next access to memory after `op` is sure to replace all of `memref` with a tensor."""
        timeline = self.timeline
        at = bisect.bisect_left(timeline.effects, timeline.start[op], key=timeline.start.__getitem__)
        if at == len(timeline.effects) or self.sets[memref] in self.clobbered or not is_strided(memref.type):
            return False
        access = timeline.effects[at]
        here, there = timeline.scope_of[op], timeline.scope_of[access]
        is_certain = there.start < timeline.start[op] and there.loop_start == here.loop_start
        if access.name != MATERIALIZE or not is_certain:
            return False
        if path := self.promised.get(access):
            return path[0] is memref and all(x.op and not roles.is_view(x.op) for x in path[1:])
        return access.operands[1] is memref and self.is_restricted(access)

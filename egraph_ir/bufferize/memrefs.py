"""What the input does with memrefs of its own, as far as its tensors are concerned."""

from __future__ import annotations

import bisect

from egraph_ir.bufferize.roles import MATERIALIZE, is_terminator
from egraph_ir.bufferize.timeline import Timeline
from egraph_ir.ir.info import Effects
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.table import info
from egraph_ir.ir.types import MemRef, Type, Unranked, is_tensor


def is_memref(of: Type) -> bool:
    return isinstance(of, MemRef | Unranked) and not is_tensor(of)


class Memrefs:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.guarded: set[Value] = set()  # roots in which no tensor may live
        self.handed_on: set[Value] = set()  # memrefs that reach a terminator or a `memref.dealloc`
        self._roots: dict[Value, Value] = {}
        self._last_write: dict[Value, int] = {}
        named: dict[str, Value] = {}
        for op in timeline.start:
            if op.name == "memref.get_global" and op.foreign is None:
                self._roots[op.result] = named.setdefault(op.attrs["name"].name, op.result)
        users = [op for op in timeline.start if any(is_memref(one.type) for one in op.operands)]
        self._restricted = {
            op.operands[0] for op in users if op.name == "bufferization.to_tensor" and "restrict" in op.attrs
        }
        for op in users:
            if info(op).effects is Effects.PURE and op.name.startswith("memref."):
                self._roots[op.result] = self.root(op.operands[0])
            elif info(op).effects not in (Effects.PURE, Effects.READS) and op.name != MATERIALIZE:
                self._last_write.update({self.root(one): timeline.start[op] for one in op.operands})
        for op in reversed(users):
            passes = (
                any(result in self.handed_on for result in op.results) and op.name != "bufferization.clone"
            )
            if passes or is_terminator(op) or op.name == "memref.dealloc":
                self.handed_on.update(one for one in op.operands if is_memref(one.type))

    def root(self, memref: Value) -> Value:
        return self._roots.get(memref, memref)

    def is_stable(self, to_tensor: Op) -> bool:
        """Whether the tensor can stay in the memref that it is read from."""
        root = self.root(to_tensor.operands[0])
        is_written = self._last_write.get(root, 0) > self.timeline.start[to_tensor]
        return "restrict" in to_tensor.attrs and root not in self.guarded and not is_written

    def is_overwritten_next(self, memref: Value, op: Op) -> bool:
        """Whether the next access to memory after `op` is sure to replace all of `memref` with a tensor."""
        timeline = self.timeline
        at = bisect.bisect_left(timeline.effects, timeline.start[op], key=timeline.start.__getitem__)
        if at == len(timeline.effects) or self.root(memref) in self.guarded:
            return False
        access = timeline.effects[at]
        here, there = timeline.scope_of[op], timeline.scope_of[access]
        is_certain = there.start < timeline.start[op] and there.barrier == here.barrier
        is_unaliased = "restrict" in access.attrs or memref in self._restricted
        return is_certain and is_unaliased and access.name == MATERIALIZE and access.operands[1] is memref

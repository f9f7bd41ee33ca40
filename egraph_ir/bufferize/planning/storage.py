"""Lifetimes: where each buffer's memory comes from, and when it is freed."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from egraph_ir.bufferize.analysis.indices import Indices
from egraph_ir.bufferize.analysis.liveness import Runs, Scope, Timeline
from egraph_ir.bufferize.analysis.places import Buffer, Kind
from egraph_ir.bufferize.planning.allocations import Allocation, fill_stack, reuse_arguments, share
from egraph_ir.bufferize.planning.contracts import Contract
from egraph_ir.bufferize.planning.placer import Plan
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed
from egraph_ir.ir.types import MemRef, OtherType

STACK_BYTES = 4096  # for a whole module
LARGEST_BOUND = 1 << 20  # bytes; above this a dynamic size is not replaced by its upper bound

Owned = Allocation | Buffer  # what may have to be freed: an allocation, or a MERGED buffer that owns one


@dataclass
class Storage:
    allocation_of: dict[Buffer, Allocation] = field(default_factory=dict)
    allocations: dict[Op, list[Allocation]] = field(default_factory=lambda: defaultdict(list))  # before an op
    # After an op. A terminator frees what it does not hand on, and a scope stands for its region's exits.
    frees: dict[Op | Scope, list[Owned]] = field(default_factory=lambda: defaultdict(list))
    stack_bytes: int = 0

    def add(self, allocs: list[Allocation]) -> None:
        for alloc in allocs:
            self.allocation_of.update(dict.fromkeys(alloc.buffers, alloc))
            if alloc.main.kind is not Kind.ARGUMENT:
                first = alloc.home.block.ops[0 if alloc.on_stack else alloc.span.start]
                self.allocations[first].append(alloc)
            if alloc.on_stack:
                self.stack_bytes += alloc.bytes
            elif alloc.main.kind is Kind.NEW:
                self.frees[last_user(alloc.home, alloc.last)].append(alloc)


def assign_storage(plan: Plan, indices: Indices, contract: Contract, stack_room: int) -> Storage:
    """Small buffers go on the stack, others into dead arguments, and the rest share the heap."""
    extend_lifetimes(plan.buffers)
    storage, sizer = Storage(), _Sizer(plan.timeline, indices)
    new = [buffer for buffer in plan.buffers if buffer.last and buffer.kind in (Kind.NEW, Kind.GIVEN)]
    storage.add(fill_stack([alloc for alloc in map(sizer.stacked, new) if alloc], stack_room))
    wanted = [sizer.hoisted(buffer) for buffer in new if buffer not in storage.allocation_of]
    if not contract.is_called:
        scratch = [sizer.alloc(one, one.sizes, one.scope) for one in plan.buffers if _is_scratch(one, plan)]
        may_alias = contract.convention == "alias"
        outermost = [one for one in wanted if not one.home.parent and (may_alias or not one.main.escapes)]
        reuse_arguments(outermost, scratch, indices)
        storage.add(scratch)
    homes: dict[Scope, list[Allocation]] = defaultdict(list)
    for alloc in wanted:
        if alloc.main not in storage.allocation_of:
            homes[alloc.home].append(alloc)
    for group in homes.values():
        storage.add(share(group, indices))
    for buffer in plan.buffers:
        if buffer.kind is Kind.MERGED and not buffer.bound:
            storage.frees[last_user(buffer.scope, buffer.last)].append(buffer)
    return storage


def last_user(scope: Scope, time: int) -> Op | Scope:
    """The op after which a buffer is dead, or the scope itself if the later blocks of its region need it."""
    if time > scope.end and scope.until > scope.end and scope.runs is Runs.AT_MOST_ONCE:
        return scope
    return scope.block.ops[scope.position(time)]


def extend_lifetimes(buffers: list[Buffer]) -> None:
    """Round each lifetime out to whole ops of the buffer's block, and make its sources live as long."""
    for buffer in (buffer for buffer in reversed(buffers) if buffer.last):
        scope = buffer.scope
        after = scope.position(buffer.last) + 1
        end = scope.starts[after] - 1 if after < len(scope.starts) else scope.end
        buffer.first = scope.starts[scope.position(buffer.first)]
        buffer.last = max(buffer.last, scope.until if buffer.last > scope.end else end)
        for source in buffer.sources:
            source.touch(buffer.last)


def _is_scratch(buffer: Buffer, plan: Plan) -> bool:
    """Whether the buffer is an argument that the function may fill with anything, once it is dead."""
    is_plain = isinstance(buffer.type, MemRef) and not buffer.type.layout
    return buffer.kind is Kind.ARGUMENT and buffer.writable and is_plain and buffer.origin in plan.places


def _is_private(buffer: Buffer) -> bool:
    return buffer.kind is Kind.NEW and not buffer.escapes and isinstance(buffer.type, MemRef)


@dataclass
class _Sizer:
    """Makes the allocation that a buffer would need if it were alone."""

    timeline: Timeline
    indices: Indices

    def alloc(self, buffer: Buffer, sizes: Sequence[Mixed], home: Scope) -> Allocation:
        ready = max((self.timeline.defined(size) for size in sizes if isinstance(size, Value)), default=0)
        return Allocation.of(buffer, sizes, home, 0 if buffer.kind is Kind.ARGUMENT else ready, self.indices)

    def _known_before(self, sizes: Sequence[Mixed], time: int) -> list[Mixed] | None:
        """`sizes`, with upper bounds for those that are not known at `time` to be valid sizes."""
        known: list[Mixed] = []
        for size, form in zip(sizes, self.indices.forms(sizes)):
            if isinstance(size, int) or (self.timeline.defined(size) < time and form.low >= 0):
                known.append(size)
            elif math.isinf(form.high):
                return None
            else:
                known.append(max(int(form.high), 0))
        return known

    def hoisted(self, buffer: Buffer) -> Allocation:
        """On the heap, outside as many loops as its sizes allow."""
        alloc, scope = self.alloc(buffer, buffer.sizes, buffer.scope), buffer.scope
        while _is_private(buffer) and scope.parent and scope.runs is not Runs.FREELY:
            if scope.runs is Runs.IN_TURN:
                if (sizes := self._known_before(buffer.sizes, self.timeline.start[scope.owner])) is None:
                    break
                outer = self.alloc(buffer, sizes, scope.parent)
                if sizes != buffer.sizes and outer.bytes > LARGEST_BOUND:
                    break
                alloc = outer
            scope = scope.parent
        return alloc

    def stacked(self, buffer: Buffer) -> Allocation | None:
        """In the function's entry block, if it is bounded and no two threads would share it."""
        scope, of = buffer.scope, buffer.type
        while scope.parent and (scope.runs is not Runs.FREELY or scope.owner is scope.parent.owner):
            scope = scope.parent
        if scope.parent or not _is_private(buffer) or of.space or isinstance(of.element, OtherType):
            return None
        sizes = self._known_before(buffer.sizes, 0)
        return None if sizes is None else self.alloc(buffer, sizes, scope)

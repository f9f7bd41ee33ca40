"""Lifetimes: which buffers share an allocation, where that is made, and when it is freed.

Buffers that share an allocation are never live together, so LLVM still knows that the operands of one
kernel do not overlap. One arena with offsets would lose that.
"""

from __future__ import annotations

import bisect
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from egraph_ir.bufferize.contracts import Contract
from egraph_ir.bufferize.indices import Indices
from egraph_ir.bufferize.order import TYPICAL_SIZE
from egraph_ir.bufferize.placer import Plan
from egraph_ir.bufferize.places import Buffer, Kind
from egraph_ir.bufferize.timeline import Runs, Scope
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed, static_shape
from egraph_ir.ir.types import MemRef, OtherType, element_bytes, element_count

STACK_BYTES = 4096  # for a whole module
LARGEST_BOUND = 1 << 20  # bytes; above this a dynamic size is not replaced by its upper bound
MOST_TRIES = 24  # allocations that one buffer tries to share
FOREVER = 1 << 62


@dataclass(eq=False)
class Slot:
    """One allocation. It has the shape of `main`, its largest buffer, but with `sizes`."""

    main: Buffer
    sizes: Sequence[Mixed]
    home: Scope
    first: int
    last: int
    on_stack: bool = False
    tenants: list[Buffer] = field(default_factory=list)  # in order of time

    @property
    def bytes(self) -> int:
        return _bytes(self.main, self.sizes)

    def has_room(self, buffer: Buffer) -> bool:
        at = bisect.bisect(self.tenants, buffer.first, key=lambda tenant: tenant.first)
        neighbours = self.tenants[max(at - 1, 0) : at + 1]
        return all(_end(one) < buffer.first or _end(buffer) < one.first for one in neighbours)

    def admit(self, buffer: Buffer) -> None:
        bisect.insort(self.tenants, buffer, key=lambda tenant: tenant.first)
        self.first, self.last = min(self.first, buffer.first), max(self.last, buffer.last)


Holder = Slot | Buffer  # what may have to be freed: an allocation, or a MERGED buffer that owns one


@dataclass
class Storage:
    slots: dict[Buffer, Slot] = field(default_factory=dict)
    allocations: dict[Op, list[Slot]] = field(default_factory=lambda: defaultdict(list))  # before an op
    # After an op. A terminator frees what it does not hand on, and a function stands for all its exits.
    frees: dict[Op | Scope, list[Holder]] = field(default_factory=lambda: defaultdict(list))
    stack_bytes: int = 0


def assign_storage(plan: Plan, indices: Indices, contract: Contract, stack_room: int) -> Storage:
    extend_lifetimes(plan.buffers)
    buffers = [buffer for buffer in plan.buffers if buffer.last]
    wanted = [_hoisted(buffer, plan, indices) for buffer in buffers if buffer.kind in (Kind.NEW, Kind.GIVEN)]
    slots, wanted = _stack(wanted, indices, stack_room)
    storage = Storage(stack_bytes=sum(slot.bytes for slot in slots))
    homes: dict[Scope, list[Slot]] = defaultdict(list)
    for slot in _outside_arguments(wanted, plan, indices, contract, slots):
        homes[slot.home].append(slot)
    slots += (slot for group in homes.values() for slot in _shared(group, indices))
    for slot in slots:
        storage.slots.update(dict.fromkeys(slot.tenants, slot))
        if slot.main.kind is not Kind.ARGUMENT:
            position = 0 if slot.on_stack else slot.home.position(slot.first)
            storage.allocations[slot.home.block.ops[position]].append(slot)
        if slot.main.kind is Kind.NEW and not slot.on_stack:
            storage.frees[last_user(slot.home, slot.last)].append(slot)
    for buffer in buffers:
        if buffer.kind is Kind.MERGED and not buffer.bound:
            storage.frees[last_user(buffer.scope, buffer.last)].append(buffer)
    return storage


def last_user(scope: Scope, time: int) -> Op | Scope:
    """The op after which a buffer is dead, or the scope itself if the later blocks of its region need it."""
    if time > scope.end and scope.until > scope.end and scope.runs is Runs.AT_MOST_ONCE:
        return scope
    return scope.block.ops[scope.position(time)]


def extend_lifetimes(buffers: list[Buffer]) -> None:
    """Round each lifetime out to whole ops of the buffer's block, and keep what it may be alive as long."""
    for buffer in (buffer for buffer in reversed(buffers) if buffer.last):
        scope = buffer.scope
        after = scope.position(buffer.last) + 1
        end = scope.starts[after] - 1 if after < len(scope.starts) else scope.end
        buffer.first = scope.starts[scope.position(buffer.first)]
        buffer.last = max(buffer.last, scope.until if buffer.last > scope.end else end)
        for source in buffer.sources:
            source.touch(buffer.last)


def _end(buffer: Buffer) -> int:
    return FOREVER if buffer.escapes else buffer.last


def _bytes(buffer: Buffer, sizes: Sequence[Mixed]) -> int:
    return element_count(static_shape(sizes), TYPICAL_SIZE) * element_bytes(buffer.type.element)


def _is_private(buffer: Buffer) -> bool:
    return buffer.kind is Kind.NEW and not buffer.escapes and isinstance(buffer.type, MemRef)


def _bounded(size: Mixed, indices: Indices) -> int | None:
    high = indices.form(size).high
    return None if math.isinf(high) else max(int(high), 0)


def _hoisted(buffer: Buffer, plan: Plan, indices: Indices) -> Slot:
    """An allocation for `buffer` alone, outside as many loops as its sizes allow."""
    slot, scope = (
        Slot(buffer, buffer.sizes, buffer.scope, buffer.first, buffer.last, tenants=[buffer]),
        buffer.scope,
    )
    while _is_private(buffer) and scope.parent and scope.runs is not Runs.FREELY:
        if scope.runs is Runs.IN_TURN:
            start, sizes = plan.timeline.start[scope.owner], []
            for size in buffer.sizes:
                is_outer = isinstance(size, int) or plan.timeline.defined(size) < start
                sizes.append(size if is_outer and indices.form(size).low >= 0 else _bounded(size, indices))
            known = [size for size in sizes if size is not None]
            if len(known) < len(sizes) or (known != buffer.sizes and _bytes(buffer, known) > LARGEST_BOUND):
                break
            slot.sizes, slot.home = known, scope.parent
        scope = scope.parent
    return slot


def _outermost(scope: Scope) -> Scope | None:
    """The function's entry block, unless threads may run `scope` at the same time."""
    while scope.parent:
        if scope.runs is Runs.FREELY and scope.owner is not scope.parent.owner:
            return None
        scope = scope.parent
    return scope


def _stack(wanted: list[Slot], indices: Indices, room: int) -> tuple[list[Slot], list[Slot]]:
    """The stack's slots, which serve the smallest buffers first, and the allocations that remain."""
    small, rest = [], []
    for slot in wanted:
        buffer, entry = slot.main, _outermost(slot.home)
        sizes = [size for size in (_bounded(size, indices) for size in buffer.sizes) if size is not None]
        is_plain = not buffer.type.space and not isinstance(buffer.type.element, OtherType)
        if entry and is_plain and _is_private(buffer) and len(sizes) == len(buffer.sizes):
            small.append((Slot(buffer, sizes, entry, slot.first, slot.last, True, [buffer]), slot))
        else:
            rest.append(slot)
    slots: list[Slot] = []
    for new, heap in sorted(small, key=lambda pair: pair[0].bytes):
        buffer, recent = new.main, slots[-MOST_TRIES:] if new.bytes <= STACK_BYTES else []
        free = [x for x in recent if x.main.type.element == buffer.type.element and x.has_room(buffer)]
        host = max(free, key=lambda slot: slot.bytes, default=None)
        growth = new.bytes - (host.bytes if host else 0)
        if growth > room:
            rest.append(heap)
            continue
        room -= growth
        if host:
            host.admit(buffer)
            host.main, host.sizes = buffer, new.sizes
        else:
            slots.append(new)
    return slots, rest


def _measure(slot: Slot, indices: Indices) -> Hashable:
    """Allocations with equal measures differ in size by a constant factor."""
    if not isinstance(slot.main.type, MemRef) or slot.main.kind is Kind.GIVEN:
        return slot
    dynamic = Counter(indices.form(size) for size in slot.sizes if isinstance(size, Value))
    return slot.main.type.element, slot.main.type.space, frozenset(dynamic.items())


def _can_host(host: Slot, guest: Slot, indices: Indices) -> bool:
    if guest.main.escapes and indices.forms(host.sizes) != indices.forms(guest.sizes):
        return False
    return host.bytes >= guest.bytes and host.has_room(guest.main)


def _outside_arguments(
    wanted: list[Slot], plan: Plan, indices: Indices, contract: Contract, slots: list[Slot]
) -> list[Slot]:
    """Move buffers into dead writable arguments, add those to `slots`, and return the rest."""
    if contract.is_called:
        return wanted
    hosts: dict[Hashable, list[Slot]] = defaultdict(list)
    for buffer in plan.buffers:
        is_plain = isinstance(buffer.type, MemRef) and not buffer.type.layout
        if buffer.kind is Kind.ARGUMENT and buffer.writable and is_plain and buffer.origin in plan.places:
            buffer.first = 0
            slots.append(slot := Slot(buffer, buffer.sizes, buffer.scope, 0, buffer.last, tenants=[buffer]))
            hosts[_measure(slot, indices)].append(slot)
    rest = []
    for guest in sorted(wanted, key=lambda slot: (-slot.bytes, not slot.main.escapes)):
        may_move = guest.home.parent is None and (contract.convention == "alias" or not guest.main.escapes)
        options = hosts.get(_measure(guest, indices), [])[:MOST_TRIES] if may_move else []
        if host := next((host for host in options if _can_host(host, guest, indices)), None):
            host.admit(guest.main)
        else:
            rest.append(guest)
    return rest


def _shared(wanted: list[Slot], indices: Indices) -> list[Slot]:
    """Merge the allocations of one block, largest first, wherever that does not raise its peak."""
    home = wanted[0].home
    changes = [0] * (len(home.starts) + 1)
    for slot in wanted:
        changes[home.position(slot.first)] += slot.bytes
        changes[home.position(slot.last) + 1] -= slot.bytes
    live = list(itertools.accumulate(changes))
    peak = max(live)
    hosts: dict[Hashable, list[Slot]] = defaultdict(list)
    for guest in sorted(wanted, key=lambda slot: (-slot.bytes, not slot.main.escapes, slot.first)):
        group = hosts[_measure(guest, indices)]
        options = [host for host in group[-MOST_TRIES:] if _can_host(host, guest, indices)]
        for host in sorted(options, key=lambda host: _waste(host, guest)):
            extra = _extra(host, guest)
            if all(max(live[span.start : span.stop]) + more <= peak for span, more in extra if more > 0):
                for span, more in extra:
                    live[span.start : span.stop] = [held + more for held in live[span.start : span.stop]]
                _admit(host, guest, indices)
                break
        else:
            group.append(guest)
    return [slot for group in hosts.values() for slot in group]


def _span(slot: Slot) -> range:
    return range(slot.home.position(slot.first), slot.home.position(slot.last) + 1)


def _extra(host: Slot, guest: Slot) -> list[tuple[range, int]]:
    """How the live bytes at each op change if `guest` moves into `host`."""
    held, own = _span(host), _span(guest)
    spans = [
        (range(max(own.start, held.start), min(own.stop, held.stop)), -guest.bytes),
        (range(own.start, min(own.stop, held.start)), host.bytes - guest.bytes),
        (range(max(own.start, held.stop), own.stop), host.bytes - guest.bytes),
        (range(own.stop, held.start), host.bytes),
        (range(held.stop, own.start), host.bytes),
    ]
    return [(span, more) for span, more in spans if span]


def _waste(host: Slot, guest: Slot) -> int:
    return sum(len(span) * more for span, more in _extra(host, guest))


def _admit(host: Slot, guest: Slot, indices: Indices) -> None:
    if guest.first < host.first:  # the allocation moves up, above the host's own size values
        earlier = {indices.form(size): size for size in guest.sizes}
        host.sizes = [size if isinstance(size, int) else earlier[indices.form(size)] for size in host.sizes]
    host.admit(guest.main)

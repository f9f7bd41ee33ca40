"""Allocations, and which buffers take turns in one.

Buffers that share an allocation are never live together, so LLVM still knows that the operands of a kernel
do not overlap. One arena with offsets would lose that.
"""

from __future__ import annotations

import bisect
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from egraph_ir.bufferize.indices import Indices, Linear
from egraph_ir.bufferize.order import TYPICAL_SIZE
from egraph_ir.bufferize.places import Buffer, Kind
from egraph_ir.bufferize.timeline import Scope
from egraph_ir.ir.parts import Mixed
from egraph_ir.ir.types import MemRef, element_bytes

MOST_HOSTS = 24  # allocations that one buffer looks at
LONGEST_WAIT = 1024  # ops for which an allocation is kept for its next buffer
# A block's peak may grow by the factor PEAK_SLACK, but only if that divides the bytes that it allocates by
# LEAST_SAVING, and by more than the growth to the power of PEAK_WEIGHT.
PEAK_SLACK, LEAST_SAVING, PEAK_WEIGHT = 2.0, 4, 4
_FOREVER = 1 << 62


@dataclass(eq=False)
class Slot:
    """One allocation, made for `main`, its largest buffer. `sizes` are that buffer's, or bounds on them."""

    main: Buffer
    sizes: Sequence[Mixed]
    home: Scope
    ready: int  # from when its sizes are known
    bytes: int  # with a typical value for each unknown size
    measure: Hashable  # slots with equal measures differ in size by a constant factor
    first: int
    last: int
    tenants: list[Buffer]  # in order of time
    on_stack: bool = False

    @staticmethod
    def of(buffer: Buffer, sizes: Sequence[Mixed], home: Scope, ready: int, indices: Indices) -> Slot:
        factors = [_factored(form) for form in indices.forms(sizes)]
        unknown = Counter(form for _, form in factors if form)
        count = math.prod(factor for factor, _ in factors) * TYPICAL_SIZE ** unknown.total()
        of, is_alone = buffer.type, buffer.kind is Kind.GIVEN or not isinstance(buffer.type, MemRef)
        measure = buffer if is_alone else (of.element, of.space, frozenset(unknown.items()))
        size = count * element_bytes(of.element)
        return Slot(buffer, sizes, home, ready, size, measure, buffer.first, buffer.last, [buffer])

    @property
    def span(self) -> range:
        """The positions of the ops of its block during which it is allocated."""
        return range(self.home.position(self.first), self.home.position(self.last) + 1)

    def is_vacant(self, buffer: Buffer) -> bool:
        at = bisect.bisect(self.tenants, buffer.first, key=lambda tenant: tenant.first)
        neighbours = self.tenants[max(at - 1, 0) : at + 1]
        return all(_end(one) < buffer.first or _end(buffer) < one.first for one in neighbours)

    def can_host(self, guest: Slot, indices: Indices) -> bool:
        if guest.main.escapes and indices.forms(self.sizes) != indices.forms(guest.sizes):
            return False
        is_ready = self.ready < self.home.starts[self.home.position(guest.first)] or self.first < guest.first
        return self.bytes >= guest.bytes and is_ready and self.is_vacant(guest.main)

    def admit(self, buffer: Buffer) -> None:
        bisect.insort(self.tenants, buffer, key=lambda tenant: tenant.first)
        self.first, self.last = min(self.first, buffer.first), max(self.last, buffer.last)


def _factored(size: Linear) -> tuple[int, Linear | None]:
    """A size as a constant times something unknown."""
    if not size.terms:
        return (size.constant, None) if size.constant >= 0 else (1, size)
    factor = math.gcd(size.constant, *(by for _, by in size.terms))
    return factor, size.divided(factor)


def _end(buffer: Buffer) -> int:
    return _FOREVER if buffer.escapes else buffer.last


def _largest_first(slots: list[Slot]) -> list[Slot]:
    return sorted(slots, key=lambda slot: (-slot.bytes, not slot.main.escapes, slot.first))


def fill_stack(wanted: list[Slot], room: int) -> list[Slot]:
    """The slots that fit in `room` bytes, which serve the smallest buffers first."""
    slots: list[Slot] = []
    for guest in sorted(wanted, key=lambda slot: slot.bytes):
        vacant = [x for x in slots[-MOST_HOSTS:] if x.measure == guest.measure and x.is_vacant(guest.main)]
        host = max(vacant, key=lambda slot: slot.bytes, default=None)
        growth = guest.bytes - (host.bytes if host else 0)
        if growth > room:
            continue
        room -= growth
        if host:
            host.admit(guest.main)
            host.main, host.sizes, host.bytes = guest.main, guest.sizes, guest.bytes
        else:
            slots.append(replace(guest, on_stack=True))
    return slots


def lodge(guests: list[Slot], hosts: list[Slot], indices: Indices) -> None:
    """Move as many guests as fit into memory that is there anyway."""
    groups: dict[Hashable, list[Slot]] = defaultdict(list)
    for host in hosts:
        groups[host.measure].append(host)
    for guest in _largest_first(guests):
        options = (host for host in groups[guest.measure][:MOST_HOSTS] if host.can_host(guest, indices))
        if (found := next(options, None)) is not None:
            found.admit(guest.main)


def share(wanted: list[Slot], indices: Indices) -> list[Slot]:
    """Merge the heap allocations of one block."""
    live = _live_bytes(wanted)
    least = max(live)
    best = _merged(wanted, live.copy(), least, indices)
    # With no limit, buffers can wait for a host across ops whose own buffers turn out to fit in it.
    options = [best]
    for limit in (math.inf, math.sqrt(PEAK_SLACK) * least) if _total(best) > least else ():
        other = _merged(wanted, live.copy(), limit, indices)
        slack = PEAK_SLACK if LEAST_SAVING * _total(other) <= _total(best) else 1
        if max(_live_bytes(other)) <= slack * least:
            options.append(other)
    return min(options, key=burden)


def burden(slots: list[Slot]) -> int:
    """One figure for the bytes that the slots of a block allocate and for their peak."""
    return _total(slots) * max(_live_bytes(slots)) ** PEAK_WEIGHT if slots else 0


def _live_bytes(slots: list[Slot]) -> list[int]:
    """How much is allocated at each op of the slots' block."""
    changes = [0] * (len(slots[0].home.starts) + 1)
    for slot in slots:
        changes[slot.span.start] += slot.bytes
        changes[slot.span.stop] -= slot.bytes
    return list(itertools.accumulate(changes))


def _total(slots: list[Slot]) -> int:
    return sum(slot.bytes for slot in slots)


def _merged(wanted: list[Slot], live: list[int], limit: float, indices: Indices) -> list[Slot]:
    """Give each buffer the host that wastes least, as long as the bytes `live` at each op stay in `limit`."""
    groups: dict[Hashable, list[Slot]] = defaultdict(list)
    for guest in _largest_first(wanted):
        group = groups[guest.measure]
        options = [
            (host, _extra(host, guest)) for host in group[-MOST_HOSTS:] if host.can_host(guest, indices)
        ]
        for host, extra in sorted(options, key=lambda option: sum(len(at) * more for at, more in option[1])):
            growing = ((at, more) for at, more in extra if more > 0)
            if all(
                len(at) <= LONGEST_WAIT and max(live[at.start : at.stop]) + more <= limit
                for at, more in growing
            ):
                for at, more in extra:
                    live[at.start : at.stop] = [held + more for held in live[at.start : at.stop]]
                host.admit(guest.main)
                break
        else:
            group.append(replace(guest, tenants=[guest.main]))
    return [slot for group in groups.values() for slot in group]


def _extra(host: Slot, guest: Slot) -> list[tuple[range, int]]:
    """How the live bytes at each op change if `guest` moves into `host`."""
    held, own = host.span, guest.span
    spans = [
        (range(max(own.start, held.start), min(own.stop, held.stop)), -guest.bytes),
        (range(own.start, min(own.stop, held.start)), host.bytes - guest.bytes),
        (range(max(own.start, held.stop), own.stop), host.bytes - guest.bytes),
        (range(own.stop, held.start), host.bytes),
        (range(held.stop, own.start), host.bytes),
    ]
    return [(span, more) for span, more in spans if span]

"""Allocations, and which buffers take turns in one.

Buffers that share an allocation are never live together, so LLVM still knows that the operands of a kernel
do not overlap. One arena with offsets would lose that.
"""

from __future__ import annotations

import bisect
import functools
import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from egraph_ir.bufferize.analysis.indices import Indices, Linear
from egraph_ir.bufferize.analysis.liveness import Scope
from egraph_ir.bufferize.analysis.places import Buffer, Kind
from egraph_ir.bufferize.preparation.schedule import TYPICAL_SIZE
from egraph_ir.ir.parts import Mixed
from egraph_ir.ir.types import MemRef, element_bytes

MOST_CANDIDATES = 24  # allocations that one buffer looks at
LONGEST_IDLE = 1024  # ops for which an allocation is kept for its next buffer
# Reuse trades peak memory for fewer allocated bytes. A block's peak may grow g times, up to PEAK_SLACK, if
# its allocated bytes shrink at least LEAST_SAVING times, and more than g ** PEAK_WEIGHT times.
PEAK_SLACK, LEAST_SAVING, PEAK_WEIGHT = 2.0, 4, 4
_FOREVER = 1 << 62
_FIRST = operator.attrgetter("first")


@dataclass(eq=False)
class Allocation:
    """One allocation, made for `main`, its largest buffer. `sizes` are that buffer's, or bounds on them."""

    main: Buffer
    sizes: Sequence[Mixed]
    home: Scope
    ready: int  # from when its sizes are known
    bytes: int  # with a typical value for each unknown size
    size_class: Hashable  # the sizes in one class differ by constant factors
    first: int
    last: int
    buffers: list[Buffer]  # in order of time
    span: range  # the positions of the ops of its block during which it is allocated
    on_stack: bool = False

    @staticmethod
    def of(buffer: Buffer, sizes: Sequence[Mixed], home: Scope, ready: int, indices: Indices) -> Allocation:
        factors = [_factored(form) for form in indices.forms(sizes)]
        unknown = [form for _, form in factors if form]
        count = math.prod([factor for factor, _ in factors]) * TYPICAL_SIZE ** len(unknown)
        of, is_alone = buffer.type, buffer.kind is Kind.GIVEN or not isinstance(buffer.type, MemRef)
        size_class = (
            buffer if is_alone else (of.element, of.space, frozenset((x, unknown.count(x)) for x in unknown))
        )
        size = count * element_bytes(of.element)
        span = range(home.position(buffer.first), home.position(buffer.last) + 1)
        return Allocation(
            buffer, sizes, home, ready, size, size_class, buffer.first, buffer.last, [buffer], span
        )

    def is_free_for(self, buffer: Buffer) -> bool:
        at = bisect.bisect(self.buffers, buffer.first, key=_FIRST)
        if at and _end(self.buffers[at - 1]) >= buffer.first:
            return False
        return at == len(self.buffers) or _end(buffer) < self.buffers[at].first

    def can_hold(self, request: Allocation, indices: Indices) -> bool:
        if request.main.escapes and indices.forms(self.sizes) != indices.forms(request.sizes):
            return False
        is_ready = self.first < request.first or self.ready < self.home.starts[request.span.start]
        return self.bytes >= request.bytes and is_ready and self.is_free_for(request.main)

    def add(self, request: Allocation) -> None:
        bisect.insort(self.buffers, request.main, key=_FIRST)
        self.first, self.last = min(self.first, request.first), max(self.last, request.last)
        self.span = range(min(self.span.start, request.span.start), max(self.span.stop, request.span.stop))


def _factored(size: Linear) -> tuple[int, Linear | None]:
    """A size as a constant times something unknown."""
    if not size.terms:
        return (size.constant, None) if size.constant >= 0 else (1, size)
    factor = math.gcd(size.constant, *(by for _, by in size.terms))
    return factor, size.divided(factor)


def _end(buffer: Buffer) -> int:
    return _FOREVER if buffer.escapes else buffer.last


def _largest_first(allocs: list[Allocation]) -> list[Allocation]:
    return sorted(allocs, key=lambda alloc: (-alloc.bytes, not alloc.main.escapes, alloc.first))


def fill_stack(wanted: list[Allocation], room: int) -> list[Allocation]:
    """The stack allocations that fit in `room` bytes. The smallest buffers are served first."""
    allocs: list[Allocation] = []
    for request in sorted(wanted, key=lambda alloc: alloc.bytes):
        alike = (one for one in allocs[-MOST_CANDIDATES:] if one.size_class == request.size_class)
        free = [one for one in alike if one.is_free_for(request.main)]
        candidate = max(free, key=lambda alloc: alloc.bytes, default=None)
        growth = request.bytes - (candidate.bytes if candidate else 0)
        if growth > room:
            continue
        room -= growth
        if candidate:
            candidate.add(request)
            candidate.main, candidate.sizes, candidate.bytes = request.main, request.sizes, request.bytes
        else:
            allocs.append(replace(request, on_stack=True))
    return allocs


def reuse_arguments(requests: list[Allocation], candidates: list[Allocation], indices: Indices) -> None:
    """Put each requested buffer into a candidate argument that is dead while it lives, if there is one."""
    groups: dict[Hashable, list[Allocation]] = defaultdict(list)
    for candidate in candidates:
        groups[candidate.size_class].append(candidate)
    for request in _largest_first(requests):
        alike = groups[request.size_class][:MOST_CANDIDATES]
        options = (candidate for candidate in alike if candidate.can_hold(request, indices))
        if (found := next(options, None)) is not None:
            found.add(request)


def share(wanted: list[Allocation], indices: Indices) -> list[Allocation]:
    """Merge the heap allocations of one block."""
    live = _live_bytes(wanted)
    least = max(live)
    best = _merged(wanted, live.copy(), least, indices)
    # Keeping an allocation across a gap can exceed the limit at first, until the buffers of the gap move
    # into it too. So looser limits are tried as well, and judged by the peak that they end with.
    options = [best]
    for limit in (math.inf, math.sqrt(PEAK_SLACK) * least):
        if _total(options[-1]) <= least:  # which nothing can beat
            break
        other = _merged(wanted, live.copy(), limit, indices)
        slack = PEAK_SLACK if LEAST_SAVING * _total(other) <= _total(best) else 1
        if max(_live_bytes(other)) <= slack * least:
            options.append(other)
    return min(options, key=memory_cost)


def memory_cost(allocs: list[Allocation]) -> int:
    """One figure for the bytes that a block allocates and for their peak."""
    return _total(allocs) * max(_live_bytes(allocs)) ** PEAK_WEIGHT if allocs else 0


def _live_bytes(allocs: list[Allocation]) -> list[int]:
    """How much is allocated at each op of the allocations' block."""
    changes = [0] * (len(allocs[0].home.starts) + 1)
    for alloc in allocs:
        changes[alloc.span.start] += alloc.bytes
        changes[alloc.span.stop] -= alloc.bytes
    return list(itertools.accumulate(changes))


def _total(allocs: list[Allocation]) -> int:
    return sum(alloc.bytes for alloc in allocs)


def _merged(wanted: list[Allocation], live: list[int], limit: float, indices: Indices) -> list[Allocation]:
    """Put each buffer where it wastes least, as long as the bytes `live` at each op stay within `limit`."""
    groups: dict[Hashable, list[Allocation]] = defaultdict(list)
    for request in _largest_first(wanted):
        group = groups[request.size_class]
        options = [one for one in group[-MOST_CANDIDATES:] if one.can_hold(request, indices)]
        for candidate in sorted(options, key=functools.partial(_added_area, request)):
            changes = _changes(request, candidate)
            if all(
                end - start <= LONGEST_IDLE and max(live[start:end]) + more <= limit
                for start, end, more in changes
                if more > 0
            ):
                for start, end, more in changes:
                    live[start:end] = [held + more for held in live[start:end]]
                candidate.add(request)
                break
        else:
            group.append(replace(request, buffers=[request.main]))
    return [alloc for group in groups.values() for alloc in group]


def _added_area(request: Allocation, candidate: Allocation) -> int:
    """The bytes times the ops by which `candidate` grows if it also holds `request`."""
    held, own = candidate.span, request.span
    before, after = held.start - own.start, own.stop - held.stop
    return candidate.bytes * ((before if before > 0 else 0) + (after if after > 0 else 0))


def _changes(request: Allocation, candidate: Allocation) -> list[tuple[int, int, int]]:
    """Where the live bytes change if `request` moves into `candidate`: from, to, and by how much."""
    held, own = candidate.span, request.span
    changes = [
        (max(own.start, held.start), min(own.stop, held.stop), -request.bytes),
        (own.start, min(own.stop, held.start), candidate.bytes - request.bytes),
        (max(own.start, held.stop), own.stop, candidate.bytes - request.bytes),
        (own.stop, held.start, candidate.bytes),
        (held.stop, own.start, candidate.bytes),
    ]
    return [change for change in changes if change[0] < change[1] and change[2]]

"""Whether a write would destroy something that is still needed."""

from __future__ import annotations

from collections.abc import Container, Iterator

from egraph_ir.bufferize.analysis.indices import Indices
from egraph_ir.bufferize.analysis.liveness import Runs, Timeline, Use
from egraph_ir.bufferize.analysis.places import Buffer, Place, Subview
from egraph_ir.bufferize.report import Cause
from egraph_ir.ir.nodes import Op, Value

# Limits that keep the analysis linear. Past either, a write is assumed to conflict.
MOST_OCCUPANTS = 256
MOST_STEPS = 64


class Interference:
    """The tensors that each buffer holds. Buffers that may be the same at run time form an alias class."""

    def __init__(self, timeline: Timeline, indices: Indices) -> None:
        self.timeline, self.indices = timeline, indices
        self._parents: dict[Buffer, Buffer] = {}
        self._occupants: dict[Buffer, list[tuple[Value, Place]]] = {}
        self._windows: dict[Op, Subview] = {}

    def window(self, op: Op) -> Subview:
        if op not in self._windows:
            self._windows[op] = Subview.of(op, self.indices)
        return self._windows[op]

    def alias_class(self, buffer: Buffer) -> Buffer:
        while (parent := self._parents.get(buffer)) is not None:
            self._parents[buffer] = self._parents.get(parent, parent)
            buffer = parent
        return buffer

    def join(self, one: Buffer, other: Buffer) -> None:
        classes = map(self.alias_class, (one, other))
        small, large = sorted(classes, key=lambda x: len(self._occupants.get(x, ())))
        if small is not large:
            self._parents[small] = large
            self._occupants.setdefault(large, []).extend(self._occupants.pop(small, ()))

    def assign(self, value: Value, place: Place) -> None:
        self._occupants.setdefault(self.alias_class(place.buffer), []).append((value, place))

    def overlap(self, one: Place, other: Place) -> bool:
        if one.buffer is other.buffer:
            return not one.misses(other)
        return self.alias_class(one.buffer) is self.alias_class(other.buffer)

    def conflict(
        self, place: Place, op: Op, exempt: Container[int] = (), names: Container[Value] = ()
    ) -> Cause | None:
        """The read-after-write conflict that `op` would cause by writing `place`, if any.

        It ignores its own reads of the operands at `exempt`, and the memrefs `names` that it writes through.
        """
        occupants, now = self._occupants.get(self.alias_class(place.buffer), []), self.timeline.start[op]
        kept: list[tuple[Value, Place]] = []
        cause = None
        while occupants and not cause:
            value, home = occupant = occupants.pop()
            uses = self.timeline.uses[value]
            if not uses or uses[0].time < now:
                continue
            kept.append(occupant)
            if len(kept) > MOST_OCCUPANTS:
                cause = Cause("its buffer holds too many other values", op)
            elif value not in names and self.overlap(home, place):
                read = self._read_of(value, home, place, op, exempt)
                cause = Cause("the old value is still read", op, read) if read else None
        occupants += reversed(kept)
        return cause

    def _read_of(
        self, value: Value, home: Place, written: Place, op: Op, exempt: Container[int]
    ) -> Op | None:
        """An op that needs the part of `value` in `written`, seen through slices that come later."""
        waiting, steps = [(value, home)], 0
        while waiting:
            value, home = waiting.pop()
            for use in self._uses_from(value, op):
                user, steps = use.op, steps + 1
                if user is op and use.operand in exempt and not use.spans_loop:
                    continue
                if use.spans_loop or user is op or steps > MOST_STEPS or home.buffer is not written.buffer:
                    return user
                if user.name == "tensor.extract_slice":
                    if not (piece := home.window(self.window(user))).misses(written):
                        waiting.append((user.result, piece))
                elif (user.name, use.operand) == ("tensor.insert_slice", 1):
                    if not home.window(self.window(user)).contains(written):
                        waiting.append((user.result, home))
                elif user.name == "scf.forall.in_parallel":
                    inserts = (one for one in user.body.ops if one.operands[1] is value)
                    if not any(home.window(self.window(one)).contains(written) for one in inserts):
                        return user
                else:
                    return user
        return None

    def _uses_from(self, value: Value, op: Op) -> Iterator[Use]:
        """The uses at `op` or later, except those in branches that do not run if `op` does."""
        timeline, skipped = self.timeline, []
        scope = timeline.scope_of[op]
        while scope.parent:
            if scope.runs is Runs.AT_MOST_ONCE and len(scope.owner.regions) > 1:
                skipped.append(range(scope.until + 1, timeline.end[scope.owner]))
            scope = scope.parent
        for use in timeline.uses[value]:
            if use.time < timeline.start[op]:
                return
            if not any(use.time in times for times in skipped):
                yield use

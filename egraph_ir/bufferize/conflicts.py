"""Whether a write would destroy something that is still needed."""

from __future__ import annotations

from collections.abc import Container, Iterator

from egraph_ir.bufferize.indices import Indices
from egraph_ir.bufferize.places import Buffer, Place, Window
from egraph_ir.bufferize.report import Cause
from egraph_ir.bufferize.timeline import Runs, Timeline, Use
from egraph_ir.ir.nodes import Op, Value

# Beyond these a write counts as a conflict, which keeps the analysis linear.
MOST_RESIDENTS = 256
MOST_STEPS = 64


class Memory:
    """The tensors that each buffer holds. Buffers that may be the same at run time form a family."""

    def __init__(self, timeline: Timeline, indices: Indices) -> None:
        self.timeline, self.indices = timeline, indices
        self._elders: dict[Buffer, Buffer] = {}
        self._residents: dict[Buffer, list[tuple[Value, Place]]] = {}
        self._windows: dict[Op, Window] = {}

    def window(self, op: Op) -> Window:
        if op not in self._windows:
            self._windows[op] = Window.of(op, self.indices)
        return self._windows[op]

    def family(self, buffer: Buffer) -> Buffer:
        while (elder := self._elders.get(buffer)) is not None:
            self._elders[buffer] = self._elders.get(elder, elder)
            buffer = elder
        return buffer

    def relate(self, one: Buffer, other: Buffer) -> None:
        small, large = sorted(map(self.family, (one, other)), key=lambda x: len(self._residents.get(x, ())))
        if small is not large:
            self._elders[small] = large
            self._residents.setdefault(large, []).extend(self._residents.pop(small, ()))

    def settle(self, value: Value, place: Place) -> None:
        self._residents.setdefault(self.family(place.buffer), []).append((value, place))

    def overlap(self, one: Place, other: Place) -> bool:
        if one.buffer is other.buffer:
            return not one.misses(other)
        return self.family(one.buffer) is self.family(other.buffer)

    def conflict(
        self, place: Place, op: Op, spared: Container[int] = (), names: Container[Value] = ()
    ) -> Cause | None:
        """Why `op` may not write `place`, if anything.

        Its own operands at `spared` take no harm, nor do the memrefs `names`, through which it writes.
        """
        residents, now = self._residents.get(self.family(place.buffer), []), self.timeline.start[op]
        kept: list[tuple[Value, Place]] = []
        cause = None
        while residents and not cause:
            value, home = resident = residents.pop()
            uses = self.timeline.uses[value]
            if not uses or uses[0].time < now:
                continue
            kept.append(resident)
            if len(kept) > MOST_RESIDENTS:
                cause = Cause("its buffer holds too many other values", op)
            elif (
                value not in names
                and self.overlap(home, place)
                and (read := self._read_of(value, home, place, op, spared))
            ):
                cause = Cause("the old value is still read", op, read)
        residents += reversed(kept)
        return cause

    def _read_of(
        self, value: Value, home: Place, written: Place, op: Op, spared: Container[int]
    ) -> Op | None:
        """An op that needs the part of `value` in `written`, seen through slices that come later."""
        waiting, steps = [(value, home)], 0
        while waiting:
            value, home = waiting.pop()
            for use in self._uses_from(value, op):
                user, steps = use.op, steps + 1
                if user is op and use.operand in spared and not use.lingers:
                    continue
                if use.lingers or user is op or steps > MOST_STEPS or home.buffer is not written.buffer:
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

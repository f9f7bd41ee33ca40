"""The plan of a function, and the choices from which it is made.

Values get their places in program order, and a place is written only if nothing that is still needed lies
there. That one check makes every plan right; the order in which places are tried makes it good.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from egraph_ir.bufferize.conflicts import Memory
from egraph_ir.bufferize.contracts import Contract
from egraph_ir.bufferize.layouts import BufferType, is_plain, plain_type
from egraph_ir.bufferize.memrefs import Memrefs
from egraph_ir.bufferize.places import Buffer, Kind, Place
from egraph_ir.bufferize.report import Cause
from egraph_ir.bufferize.roles import is_undefined
from egraph_ir.bufferize.sizes import SizedBuilder
from egraph_ir.bufferize.targets import Target, Targets
from egraph_ir.bufferize.timeline import Scope, Timeline
from egraph_ir.ir.aliases import MATERIALIZE, AliasSet
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed, static_shape
from egraph_ir.ir.types import MemRef, Tensor, Type


class Move(NamedTuple):
    source: Place
    target: Place
    type: Type  # of the tensor
    cause: Cause


@dataclass
class Plan:
    timeline: Timeline
    buffers: list[Buffer] = field(default_factory=list)
    places: dict[Value, Place] = field(default_factory=dict)
    operands: dict[Op, dict[int, Place]] = field(default_factory=lambda: defaultdict(dict))
    moves: dict[Op, list[Move]] = field(default_factory=lambda: defaultdict(list))  # copies before an op
    spares: dict[Value, tuple[Buffer, Place]] = field(default_factory=dict)  # in and before a swapping loop
    arguments: dict[Value, Buffer] = field(default_factory=dict)
    out_params: dict[int, Place] = field(default_factory=dict)
    has_spare_slices: bool = False  # some op got a new buffer, though it could have overwritten a slice

    def carrier(self, value: Value) -> Buffer | None:
        """The buffer for which a result or a block argument stays in the output, as a memref."""
        place = self.places.get(value)
        return place.buffer if place and place.buffer.origin is value and not place.buffer.bound else None


class Placer:
    def __init__(
        self, function: Op, built: SizedBuilder, timeline: Timeline, contract: Contract, memrefs: Memrefs
    ) -> None:
        self.sizes, self.indices = built.sizes, built.indices
        self.timeline, self.contract, self.memrefs = timeline, contract, memrefs
        self.plan = Plan(timeline)
        self.memory = Memory(timeline, self.indices)
        self.targets = Targets(self.memory, self.sizes, memrefs.promised)
        self.assembling: dict[Op, Place] = {}  # where each run of insertions has got to
        self.externals: dict[Value, Place] = {}
        self.lent: dict[Op, Place] = {}  # the memref that each `to_buffer` gives
        self.behind: dict[AliasSet, list[Place]] = defaultdict(list)  # the places that memrefs stand for
        self.op, self.scope = function, timeline.scopes[function.body]
        self.taken: list[Place] = []  # what the current op already writes
        self.in_slices = False

    def enter(self, op: Op) -> None:
        self.op, self.scope, self.taken = op, self.timeline.scope_of[op], []

    @property
    def now(self) -> int:
        return self.timeline.start[self.op]

    def is_ready(self, operands: Iterable[Mixed]) -> bool:
        return all(isinstance(one, int) or self.timeline.defined(one) < self.now for one in operands)

    # Buffers

    def buffer(self, kind: Kind, of: BufferType, sizes: Sequence[Mixed], scope: Scope) -> Place:
        self.plan.buffers.append(buffer := Buffer(kind, of, sizes, scope))
        return Place(buffer, of, self.indices.forms(sizes))

    def own(self, value: Value, kind: Kind, of: BufferType | None = None, *, writable: bool = True) -> Place:
        """Place a result or a block argument in a buffer that it brings along."""
        place = self.buffer(
            kind, of or plain_type(value.type), self.sizes[value], self.timeline.scope_of[value]
        )
        place.buffer.origin, place.buffer.writable = value, writable
        place.buffer.touch(self.timeline.defined(value))
        return self.settle(value, place)

    def derive(self, buffer: Buffer, sources: Iterable[Buffer]) -> None:
        """Record that `buffer` may be any of `sources`."""
        for source in dict.fromkeys(sources):
            buffer.sources.append(source)
            buffer.writable &= source.writable
            buffer.oldest = min(buffer.oldest, source.oldest)
            self.memory.relate(buffer, source)

    def fresh(self, value: Value, cause: Cause, scope: Scope | None = None, space: str = "") -> Place:
        """A new buffer that can hold `value`."""
        forms = zip(self.sizes[value], self.indices.forms(self.sizes[value]))
        sizes = [size if form.terms or form.constant < 0 else form.constant for size, form in forms]
        of = plain_type(value.type)
        if isinstance(of, MemRef):
            of = replace(of, shape=static_shape(sizes), space=space)
        place = self.buffer(Kind.NEW, of, sizes, scope or self.scope)
        place.buffer.cause, place.buffer.like = (
            cause,
            None if isinstance(of, MemRef) else self.plan.places[value],
        )
        return place

    def external(self, memref: Value) -> Place:
        """The place of a memref of the input's own."""
        if memref not in self.externals:
            assert isinstance(memref.type, BufferType)
            shape = memref.type.shape if isinstance(memref.type, MemRef) else ()
            sizes = [Value(memref.type) if size is None else size for size in shape]
            place = self.buffer(Kind.EXTERNAL, memref.type, sizes, self.timeline.scope_of[memref])
            place.buffer.origin, place.buffer.writable = memref, False
            self.externals[memref] = place
            others = self.behind[self.memrefs.sets[memref]]
            self.derive(place.buffer, (one.buffer for one in others if one.buffer.kind is not Kind.EXTERNAL))
            self.memory.relate(place.buffer, (others or [place])[0].buffer)
            others.append(place)
        return self.externals[memref]

    def guard_memrefs(self) -> None:
        """Note the memrefs that the current op may write while a tensor in them is still needed."""
        op, spared = self.op, [0] if self.op.name == MATERIALIZE else []
        for found, places in self.behind.items():
            if self.memrefs.clobbers(op, found) and any(
                self.memory.conflict(place, op, spared, found.members) for place in places
            ):
                self.memrefs.guarded.add(found)

    def may_change(self, place: Place) -> bool:
        """Whether the input may write the place through a memref."""
        family = self.memory.family
        shared = (family(one.buffer) for places in self.behind.values() for one in places)
        return bool(self.memrefs.writes or self.memrefs.promised) and family(place.buffer) in shared

    # Reading and writing

    def settle(self, value: Value, place: Place) -> Place:
        self.plan.places[value] = place
        self.memory.settle(value, place)
        return place

    def source(self, value: Value) -> Place:
        """Where `value` can be read."""
        if is_undefined(value):
            return self.fresh(value, Cause("an empty tensor is used as a value", self.op))
        return self.plan.places[value]

    def use(self, index: int, place: Place | None = None) -> Place:
        """Give the current op its operand at `index` in `place`, or else where it is."""
        place = self.plan.operands[self.op][index] = place or self.source(self.op.operands[index])
        place.buffer.touch(self.now)
        return place

    def obstacle(self, place: Place, spared: Container[int] = ()) -> Cause | None:
        """Why the current op may not compute a value in `place`, if anything."""
        if place.may_overlap_itself:
            return Cause("its slice may overlap itself, with a stride of 0", self.op)
        return self.hazard(place, spared)

    def hazard(self, place: Place, spared: Container[int] = ()) -> Cause | None:
        """Why the current op may not write `place`, if anything."""
        buffer, memref = place.buffer, place.buffer.origin
        is_open = (
            memref is not None
            and memref in self.externals
            and self.memrefs.is_overwritten_next(memref, self.op)
        )
        if not buffer.writable and not is_open:
            return Cause("its buffer is read-only", self.op)
        if any(self.memory.overlap(place, other) for other in self.taken):
            return Cause("the op writes that buffer twice", self.op, self.op)
        conflict = self.memory.conflict(place, self.op, spared)
        if not conflict and buffer.oldest < self.scope.barrier and not is_open:
            return Cause("its buffer is from outside the loop", self.op)
        return conflict

    def is_movable(self, place: Place, spared: Container[int]) -> bool:
        """Whether the current op may hand a buffer on as the only way to reach it."""
        return place.buffer.writable and is_plain(place.type) and not self.obstacle(place, spared)

    def copy(self, value: Value, source: Place, target: Place, cause: Cause) -> Place:
        if not is_undefined(value) and not source.equals(target):
            self.plan.moves[self.op].append(Move(source, target, value.type, cause))
            source.buffer.touch(self.now)
        target.buffer.touch(self.now)
        return target

    def copied(self, value: Value, cause: Cause, space: str = "") -> Place:
        """A new buffer that holds `value`."""
        return self.copy(value, self.source(value), self.fresh(value, cause, space=space), cause)

    def move_all(self, moves: Sequence[tuple[Value, Place]], why: str) -> None:
        """Bring values to their places as if all at once."""
        due = [(value, self.source(value), place) for value, place in moves]
        due = [move for move in due if not move[1].equals(move[2])]
        # Moves whose source gets overwritten go first. What is still in the way needs a temporary.
        places = [place for _, _, place in due]
        due.sort(key=lambda move: not any(self.memory.overlap(move[1], place) for place in places))
        for at, (value, source, place) in enumerate(due):
            if any(self.memory.overlap(source, earlier) for _, _, earlier in due[: at + 1]):
                cause = Cause("it overlaps a place that is written", self.op, self.op)
                due[at] = value, self.copied(value, cause), place
        for value, source, place in due:
            self.copy(value, source, place, Cause(why, self.op))

    # Choosing

    def choose(
        self,
        value: Value,
        cause: Cause,
        others: Iterable[Place] = (),
        spared: Callable[[Place], Container[int]] = lambda _: (),
        suits: Callable[[Place], bool] = lambda _: True,
    ) -> Place:
        """The first place that the current op may write, of `value`'s target and `others`, or a new one."""
        for place in (self.wished(value), *others):
            if place is None or not suits(place):
                continue
            if not (obstacle := self.obstacle(place, spared(place))):
                return place
            cause = obstacle if obstacle.read and not cause.read else cause
        return self.fresh(value, cause)

    def wished(self, value: Value) -> Place | None:
        """The place of `value`'s target, if it can be named yet."""
        return self.resolved(target) if (target := self.targets.of.get(value)) else None

    def resolved(self, target: Target) -> Place | None:
        goal = target.goal
        if isinstance(goal, int):
            place = self.plan.out_params.get(goal)
        elif isinstance(goal, Op):
            place = self.assembling.get(goal) if target.if_begun else self.assembly(goal)
        elif isinstance(goal.type, Tensor):
            place = self.plan.places[goal]
        else:
            place = self.external(goal) if self.is_ready([goal]) and isinstance(goal.type, MemRef) else None
        for step in target.steps:
            place = place.then(step) if place and self.is_ready(step.operands) else None
        return place

    def assembly(self, run: Op) -> Place | None:
        """Where a run of insertions takes place. For one into an empty tensor, this decides it."""
        into = run.operands[1]
        if run in self.assembling or not is_undefined(into):
            return self.assembling.get(run) or self.plan.places.get(into)
        place = self.wished(run.result)
        if place is None or self.obstacle(place):
            if not self.is_ready(self.sizes[into]):
                return None
            place = self.fresh(into, Cause("a tensor is assembled here", run), self.timeline.scope_of[run])
        self.assembling[run] = place
        return place

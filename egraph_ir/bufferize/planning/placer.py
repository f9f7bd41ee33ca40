"""The plan of a function, and the choices from which it is made.

Values get their places in program order, and a place is written only if nothing that is still needed lies
there. That one check makes every plan right; the order in which places are tried makes it good.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from egraph_ir.bufferize.analysis.conflicts import Interference
from egraph_ir.bufferize.analysis.layouts import BufferType, is_plain, plain_type
from egraph_ir.bufferize.analysis.liveness import Scope, Timeline
from egraph_ir.bufferize.analysis.memrefs import Memrefs
from egraph_ir.bufferize.analysis.places import Buffer, Kind, Place
from egraph_ir.bufferize.analysis.roles import is_undefined
from egraph_ir.bufferize.arguments import written_values
from egraph_ir.bufferize.planning.contracts import Contract
from egraph_ir.bufferize.planning.targets import Target, Targets
from egraph_ir.bufferize.preparation.sizes import SizedBuilder
from egraph_ir.bufferize.report import Cause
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
    # The second buffer of a loop that swaps two: as the body sees it, and as it is allocated before the loop.
    spares: dict[Value, tuple[Buffer, Place]] = field(default_factory=dict)  # by iteration argument
    arguments: dict[Value, Buffer] = field(default_factory=dict)
    out_params: dict[int, Place] = field(default_factory=dict)
    could_reuse_slices: bool = False  # some op got a new buffer, though it could have overwritten a slice

    def carrier(self, value: Value) -> Buffer | None:
        """The buffer for which a result or a block argument stays in the output, as a memref."""
        place = self.places.get(value)
        return place.buffer if place and place.buffer.origin is value and not place.buffer.bound else None


@dataclass
class Problem:
    """A prepared function, and what the rest of its module says."""

    function: Op
    built: SizedBuilder
    contract: Contract
    callees: Mapping[str, Contract]
    inert: Container[str]  # see `Aliases`

    @functools.cached_property
    def written(self) -> set[Value]:
        return written_values([self.function], {})


class Placer:
    def __init__(self, problem: Problem, memrefs: Memrefs, *, in_slices: bool) -> None:
        function, timeline = problem.function, memrefs.timeline
        self.problem, self.sizes, self.indices = problem, problem.built.sizes, problem.built.indices
        self.timeline, self.contract, self.memrefs = timeline, problem.contract, memrefs
        self.plan = Plan(timeline)
        self.memory = Interference(timeline, self.indices)
        self.targets = Targets(self.memory, self.sizes, memrefs.promised)
        self.chain_places: dict[Op, Place] = {}  # the latest place of each insertion chain
        self.externals: dict[Value, Place] = {}
        self.lent: dict[Op, Place] = {}  # the memref that each `to_buffer` gives
        self.behind: dict[AliasSet, list[Place]] = defaultdict(list)  # the places that memrefs stand for
        # The arguments with a layout, by the first op that knows their sizes, where one can be copied.
        self.measured_before: dict[Op, list[Value]] = defaultdict(list)
        self.op, self.scope = function, timeline.scopes[function.body]
        self.taken: list[Place] = []  # what the current op already writes
        self.in_slices = in_slices

    def enter(self, op: Op) -> None:
        self.op, self.scope, self.taken = op, self.timeline.scope_of[op], []

    @property
    def now(self) -> int:
        return self.timeline.start[self.op]

    def is_ready(self, operands: Iterable[Mixed], op: Op | None = None) -> bool:
        """Whether the operands are computed before `op`, or else before the current one."""
        time = self.timeline.start[op or self.op]
        return all(isinstance(one, int) or self.timeline.defined(one) < time for one in operands)

    # Buffers

    def buffer(self, kind: Kind, of: BufferType, sizes: Sequence[Mixed], scope: Scope) -> Place:
        self.plan.buffers.append(buffer := Buffer(kind, of, sizes, scope))
        return Place(buffer, of, self.indices.forms(sizes))

    def own(self, value: Value, kind: Kind, of: BufferType | None = None, *, writable: bool = True) -> Place:
        """Place a result or a block argument in a buffer whose memref is that value itself."""
        scope = self.timeline.scope_of[value]
        place = self.buffer(kind, of or plain_type(value.type), self.sizes[value], scope)
        place.buffer.origin, place.buffer.writable = value, writable
        place.buffer.touch(self.timeline.defined(value))
        return self.assign(value, place)

    def derive(self, buffer: Buffer, sources: Iterable[Buffer]) -> None:
        """Record that `buffer` may be any of `sources`."""
        for source in dict.fromkeys(sources):
            buffer.sources.append(source)
            buffer.writable &= source.writable
            buffer.oldest = min(buffer.oldest, source.oldest)
            self.memory.join(buffer, source)

    def fresh(self, value: Value, cause: Cause, scope: Scope | None = None, space: str = "") -> Place:
        """A new buffer that can hold `value`."""
        forms = zip(self.sizes[value], self.indices.forms(self.sizes[value]))
        sizes = [size if form.terms or form.constant < 0 else form.constant for size, form in forms]
        of = plain_type(value.type)
        if isinstance(of, MemRef):
            of = replace(of, shape=static_shape(sizes), space=space)
        place = self.buffer(Kind.NEW, of, sizes, scope or self.scope)
        place.buffer.cause = cause
        place.buffer.like = None if isinstance(of, MemRef) else self.plan.places[value]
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
            self.memory.join(place.buffer, (others or [place])[0].buffer)
            others.append(place)
        return self.externals[memref]

    def note_clobbered(self) -> None:
        """Note the memrefs that the current op may write while a tensor in them is still needed."""
        op, exempt = self.op, [0] if self.op.name == MATERIALIZE else []
        for found, places in self.behind.items():
            conflicts = (self.memory.conflict(place, op, exempt, found.members) for place in places)
            if self.memrefs.clobbers(op, found) and any(conflicts):
                self.memrefs.clobbered.add(found)

    def may_change(self, place: Place) -> bool:
        """Whether the input may write the place through a memref."""
        alias_class = self.memory.alias_class
        shared = (alias_class(one.buffer) for places in self.behind.values() for one in places)
        return bool(self.memrefs.writes or self.memrefs.promised) and alias_class(place.buffer) in shared

    # Reading and writing

    def assign(self, value: Value, place: Place) -> Place:
        self.plan.places[value] = place
        self.memory.assign(value, place)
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

    def obstacle(self, place: Place, exempt: Container[int] = ()) -> Cause | None:
        """Why the current op may not compute a value in `place`, if anything."""
        if place.may_overlap_itself:
            return Cause("its slice may overlap itself, with a stride of 0", self.op)
        return self.hazard(place, exempt)

    def hazard(self, place: Place, exempt: Container[int] = ()) -> Cause | None:
        """Why the current op may not write `place`, if anything. It may overlap itself."""
        buffer, memref = place.buffer, place.buffer.origin
        is_open = memref and memref in self.externals and self.memrefs.is_overwritten_next(memref, self.op)
        if not buffer.writable and not is_open:
            return Cause("its buffer is read-only", self.op)
        if any(self.memory.overlap(place, other) for other in self.taken):
            return Cause("the op writes that buffer twice", self.op, self.op)
        conflict = self.memory.conflict(place, self.op, exempt)
        if not conflict and buffer.oldest < self.scope.loop_start and not is_open:
            return Cause("its buffer is from outside the loop", self.op)
        return conflict

    def is_movable(self, place: Place, exempt: Container[int]) -> bool:
        """Whether the current op may pass on the ownership of a buffer, since nothing else in it is live."""
        return place.buffer.writable and is_plain(place.type) and not self.obstacle(place, exempt)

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
        """Copy values to their places as a parallel move: as if all were read before any is written."""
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
        exempt: Callable[[Place], Container[int]] = lambda _: (),
        suits: Callable[[Place], bool] = lambda _: True,
    ) -> Place:
        """The first place that the current op may write, of `value`'s target and `others`, or a new one."""
        for place in (self.preferred(value), *others):
            if place is None or not suits(place):
                continue
            if not (obstacle := self.obstacle(place, exempt(place))):
                return place
            cause = obstacle if obstacle.read and not cause.read else cause
        return self.fresh(value, cause)

    def preferred(self, value: Value) -> Place | None:
        """The place of `value`'s target, if the offsets and sizes that it needs are computed by now."""
        return self.resolved(target) if (target := self.targets.of.get(value)) else None

    def resolved(self, target: Target) -> Place | None:
        goal = target.goal
        if isinstance(goal, int):
            place = self.plan.out_params.get(goal)
        elif isinstance(goal, Op):
            place = self.chain_places.get(goal) if target.only_if_allocated else self.chain_place(goal)
        elif isinstance(goal.type, Tensor):
            place = self.plan.places[goal]
        else:
            place = self.external(goal) if self.is_ready([goal]) and isinstance(goal.type, MemRef) else None
        for step in target.steps:
            place = place.then(step) if place and self.is_ready(step.operands) else None
        return place

    def chain_place(self, run: Op) -> Place | None:
        """Where an insertion chain is built. One that starts from an empty tensor gets its buffer here."""
        into = run.operands[1]
        if run in self.chain_places or not is_undefined(into):
            return self.chain_places.get(run) or self.plan.places.get(into)
        place = self.preferred(run.result)
        if place is None or self.obstacle(place):
            if not self.is_ready(self.sizes[into]):
                return None
            place = self.fresh(into, Cause("a tensor is assembled here", run), self.timeline.scope_of[run])
        self.chain_places[run] = place
        return place

"""Places across branches, loops and jumps.

A tensor keeps one place wherever it can, and then the op that carried it carries nothing. Otherwise the op
carries a memref, and a flag that says whether it must be freed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.analysis.layouts import common_type, is_plain
from egraph_ir.bufferize.analysis.places import Buffer, Kind, Place, possible
from egraph_ir.bufferize.analysis.roles import IterArg, dense, is_undefined
from egraph_ir.bufferize.planning.placer import Placer
from egraph_ir.bufferize.planning.targets import same_sizes
from egraph_ir.bufferize.report import Cause
from egraph_ir.ir.nodes import Block, Op, Region, Value
from egraph_ir.ir.parts import passed_values

Visit = Callable[[Region], None]
_SHARED = "the next iteration or block needs a buffer of its own"


def branches(p: Placer, op: Op, visit: Visit) -> None:
    for region in op.regions:
        visit(region)
    given = [_yielded_places(p, block.terminator) for block in roles.exits(op)]
    p.enter(op)
    merged: list[Buffer] = []
    for position, result in dense(op.results):
        places = [one[position] for one in given]
        known = next((place for place in places if _exists_before(p, place)), None)
        if known and all(place.equals(known) for place in places):
            p.assign(result, known)
        else:
            _merge(p, result, places, merged)


def _yielded_places(p: Placer, terminator: Op) -> dict[int, Place]:
    p.enter(terminator)
    for index, value in dense(terminator.operands):
        cause = Cause("the branches give buffers in different memory spaces", terminator)
        place = p.source(value)
        p.use(index, p.copied(value, cause) if place.type.space else place)
    return p.plan.operands[terminator]


def _exists_before(p: Placer, place: Place) -> bool:
    """Whether `place` can be named in front of the current op."""
    while place.parent and place.step:
        if not p.is_ready(place.step.operands):
            return False
        place = place.parent
    return place.buffer.scope.start < p.now


def _merge(p: Placer, value: Value, places: Sequence[Place], siblings: list[Buffer]) -> Buffer:
    """Give `value` a buffer that is one of `places`. `siblings` are the op's earlier results."""
    buffer = p.own(value, Kind.MERGED, common_type([place.type for place in places], value.type)).buffer
    p.derive(buffer, (place.buffer for place in places))
    p.derive(buffer, [one for one in siblings if p.memory.alias_class(one) is p.memory.alias_class(buffer)])
    buffer.writable &= not any(place.may_overlap_itself for place in places)
    siblings.append(buffer)
    return buffer


def jump(p: Placer, op: Op) -> None:
    end = len(op.operands) - sum(map(len, passed_values(op)))
    for values in passed_values(op):
        start, end = end, end + len(values)
        exempt = {*range(start), *range(end, len(op.operands))}  # only one edge is taken
        for offset, value in dense(values):
            place, index = p.source(value), start + offset
            if place.buffer.oldest < p.scope.start or not p.is_movable(place, exempt | {index}):
                place = p.copied(value, p.obstacle(place, exempt | {index}) or Cause(_SHARED, op))
                exempt.add(index)
            p.use(index, place)
    for buffer in possible((place.buffer for place in p.plan.operands[op].values()), p.scope.start):
        buffer.escapes = True


def receive_jump(p: Placer, block: Block, entry: Block) -> None:
    passed = possible(place.buffer for place in p.plan.operands[entry.terminator].values())
    arguments = [buffer for buffer in passed if buffer.kind is Kind.ARGUMENT]
    for _, arg in dense(block.args):
        p.own(arg, Kind.MERGED).buffer.sources += arguments


class Loop:
    """In the body, each carried tensor has a buffer that nothing else reaches, unless it is only read."""

    def __init__(self, placer: Placer, op: Op) -> None:
        self.p, self.op = placer, op
        self.tensors = [one for one in roles.carried(op) if roles.is_dense(one.arg.type)]
        self.inits: dict[IterArg, Place] = {}
        self.inside: dict[IterArg, Place] = {}
        self.outer: list[Buffer] = []  # what the buffers that are carried as memrefs may be

    def plan(self, visit: Visit) -> None:
        self._enter()
        visit(self.op.regions[0])
        if self.op.name == "scf.while":
            self._while(visit)
        elif self.op.name == "scf.forall":
            self._gather()
        else:
            self._repeat()
        for place in self.inits.values():
            place.buffer.touch(self.p.timeline.end[self.op])
        if self.op.name != "scf.while":
            self._leave()

    def _keeps_sizes(self, one: IterArg) -> bool:
        if self.op.name == "scf.forall":
            return True
        value = self.op.regions[-1][0].terminator.operands[one.position]
        return same_sizes(one.arg, value, self.p.sizes, self.p.indices)

    def _enter(self) -> None:
        p, op = self.p, self.op
        exempt: list[int] = []
        for one in self.tensors:
            place = None if is_undefined(one.init) else p.source(one.init)
            cause = place and p.obstacle(place, [one.operand, *exempt])
            is_borrowed = bool(place and cause and is_plain(place.type)) and one.arg not in p.problem.written
            if is_borrowed:
                p.timeline.add_use(one.init, p.timeline.end[op], op, spans_loop=True)
            elif not place or cause or not (is_plain(place.type) or self._keeps_sizes(one)):
                place = self._new_home(one, cause or Cause("the loop needs a buffer to carry", op))
                exempt.append(one.operand)
            assert place
            self.inits[one] = p.use(one.operand, place)
            p.taken += [] if is_borrowed else [place]
            is_strided = not is_plain(place.type)  # a loop carries only plain memrefs
            self.inside[one] = p.own(one.arg, Kind.MERGED, place.type if is_strided else None)
            self.inside[one].buffer.writable = not is_borrowed
            if is_strided or op.name == "scf.forall" or (op.name == "scf.while" and self._can_stay(one)):
                self.inside[one].buffer.bound = place

    def _new_home(self, one: IterArg, cause: Cause) -> Place:
        p = self.p
        results = self.op.results[one.position : one.position + 1]
        is_same = results and results[0].type == one.init.type and self.op.name != "scf.while"
        has_target = is_same and self._keeps_sizes(one)
        place = p.choose(results[0], cause) if has_target else p.fresh(one.init, cause)
        if not p.timeline.is_read(self.op, one.operand):
            return place
        return p.copy(one.init, p.source(one.init), place, cause)

    def _can_stay(self, one: IterArg) -> bool:
        return self.inside[one].buffer.writable and self._keeps_sizes(one)

    def _gather(self) -> None:
        p, last = self.p, self.op.body.terminator
        p.enter(last)
        for op in filter(roles.is_bridged, last.body.ops):
            p.plan.operands[op] = {index: p.source(value) for index, value in dense(op.operands)}
            for place in p.plan.operands[op].values():
                place.buffer.touch(p.now)
        inserts = [op for op in last.body.ops if not (roles.is_bridged(op) or is_undefined(op.operands[0]))]
        moves = [(op.operands[0], p.source(op.operands[1]).window(p.memory.window(op))) for op in inserts]
        p.move_all(moves, "it could not be computed in the slice that it goes to")

    def _repeat(self) -> None:
        """Bring each yielded value to the next iteration."""
        p, last = self.p, self.op.regions[-1][0].terminator
        p.enter(last)
        homes = {one: p.source(last.operands[one.position]) for one in self.tensors}
        for one, home in homes.items():
            stays = home.equals(self.inside[one]) or (
                self._can_stay(one) and not p.is_movable(home, [one.position])
            )
            if stays and self.op.name != "scf.while":
                self.inside[one].buffer.bound = self.inits[one]
        bound = [one for one in self.tensors if self.inside[one].buffer.bound]
        fixed = {p.memory.alias_class(self.inside[one].buffer) for one in bound}
        exempt: list[int] = []
        for one, home in homes.items():
            if one in bound:
                continue
            is_older = home.buffer.scope.start < p.timeline.start[self.op]
            is_outer = is_older and not self.inside[one].buffer.writable
            if is_outer and is_plain(home.type) and not p.may_change(home):
                self.outer.append(home.buffer)
            elif p.memory.alias_class(home.buffer) in fixed or not p.is_movable(
                home, [one.position, *exempt]
            ):
                home = p.copied(last.operands[one.position], Cause(_SHARED, last))
                exempt.append(one.position)
            p.use(one.position, home)
        moves = [(last.operands[one.position], self.inside[one]) for one in bound]
        p.move_all(moves, "it could not be computed in the buffer that the loop carries")
        self._hand_over(p.plan.operands[last])

    def _hand_over(self, passed: dict[int, Place]) -> None:
        p = self.p
        alias_classes = {p.memory.alias_class(place.buffer) for place in passed.values()}
        for one in (one for one in self.tensors if one.position in passed):
            if self._can_swap(one, passed[one.position], alias_classes):
                self._swap(one, passed[one.position].buffer)
            else:
                self.outer.append(self.inits[one].buffer)
        for buffer in possible((place.buffer for place in passed.values()), p.timeline.start[self.op]):
            buffer.escapes = True

    def _can_swap(self, one: IterArg, place: Place, alias_classes: set[Buffer]) -> bool:
        """Whether two buffers suffice: the body reads one and writes the other, and they swap."""
        buffer, old = place.buffer, self.inside[one]
        is_new = buffer.kind is Kind.NEW and buffer.scope is old.buffer.scope and not place.path
        is_free = self.p.memory.alias_class(old.buffer) not in alias_classes
        return is_new and is_free and self._can_stay(one) and place.extent == old.extent

    def _swap(self, one: IterArg, buffer: Buffer) -> None:
        p = self.p
        spare = p.fresh(one.init, Cause("the loop swaps two buffers", self.op), p.timeline.scope_of[self.op])
        spare.buffer.touch(p.timeline.start[self.op])
        buffer.kind = Kind.MERGED
        p.plan.spares[one.arg] = buffer, spare

    def _leave(self) -> None:
        p = self.p
        for one in self.tensors:
            result, inside, init = self.op.results[one.position], self.inside[one].buffer, self.inits[one]
            if inside.bound:
                p.assign(result, init)
            else:
                spare = p.plan.spares.get(one.arg)
                sources = [init.buffer, spare[1].buffer] if spare else self.outer
                p.derive(p.own(result, Kind.MERGED, writable=inside.writable).buffer, sources)

    def _while(self, visit: Visit) -> None:
        p, op = self.p, self.op
        places = {at - 1: place for at, place in _yielded_places(p, op.body.terminator).items()}
        p.enter(op)
        homes = {self.inside[one]: self.inits[one] for one in self.tensors if self.inside[one].buffer.bound}
        fixed = {at: homes.get(x, x) for at, x in places.items() if x in homes or _exists_before(p, x)}
        siblings: list[Buffer] = []
        for at, place in places.items():
            arg = op.regions[1][0].args[at]
            if at in fixed:
                p.assign(arg, place)
            else:
                _merge(p, arg, [place], siblings)
        visit(op.regions[1])
        self._repeat()
        siblings = []
        for at, place in places.items():
            if at in fixed:
                p.assign(op.results[at], fixed[at])
            else:
                inits = (init.buffer for init in self.inits.values())
                p.derive(_merge(p, op.results[at], [place], siblings), [*inits, *self.outer])

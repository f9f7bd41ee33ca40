"""Places for the results of each op."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.analysis.elementwise import elementwise_inputs, is_elementwise_access
from egraph_ir.bufferize.analysis.layouts import BufferType, fits, is_plain, is_strided
from egraph_ir.bufferize.analysis.memrefs import Memrefs
from egraph_ir.bufferize.analysis.places import Kind, Place, Reshape
from egraph_ir.bufferize.analysis.roles import dense, is_dense, is_undefined
from egraph_ir.bufferize.planning import calls, flow
from egraph_ir.bufferize.planning.placer import Placer, Plan, Problem
from egraph_ir.bufferize.planning.targets import Target, regroup
from egraph_ir.bufferize.report import Cause, Unsupported
from egraph_ir.ir.aliases import MATERIALIZE
from egraph_ir.ir.attributes import spelled
from egraph_ir.ir.flow import BRANCHES, JUMPS
from egraph_ir.ir.nodes import TYPE, Op, Region, Value
from egraph_ir.ir.table import destinations
from egraph_ir.ir.types import Tensor, shape_of


def plan_function(problem: Problem, *, in_slices: bool) -> Plan:
    """Decide where each tensor lives. With `in_slices`, an op may overwrite a slice that dies in it.

    It plans again whenever a tensor turns out to be unsafe in a memref of the input's own.
    """
    memrefs = Memrefs(problem.function, problem.inert)
    while True:
        clobbered, p = len(memrefs.clobbered), Placer(problem, memrefs, in_slices=in_slices)
        calls.receive_arguments(p, problem.function)
        _region(p, problem.function.regions[0])
        if len(memrefs.clobbered) == clobbered:
            return p.plan


def _region(p: Placer, region: Region) -> None:
    for block in region:
        if block is not region[0]:
            flow.receive_jump(p, block, region[0])
        for op in block.ops:
            p.enter(op)
            for arg in p.measured_before.get(op, ()):
                calls.make_viewable(p, arg)
            if op in p.memrefs.writes:
                p.note_clobbered()
            _op(p, op)


def _op(p: Placer, op: Op) -> None:
    if roles.is_bridged(op) or (op.name == "func.call" and op.attrs["callee"].name not in p.problem.callees):
        _bridge(p, op)
    elif op.name in roles.LOOPS:
        flow.Loop(p, op).plan(functools.partial(_region, p))
    elif op.name in BRANCHES:
        flow.branches(p, op, functools.partial(_region, p))
    elif op.name in _AT_BOUNDARIES:
        _AT_BOUNDARIES[op.name](p, op)
    elif op.name not in roles.YIELDS and any(map(is_dense, map(TYPE, op.results + op.operands))):
        _PLANNERS.get(op.name, _view if roles.is_view(op) else _compute)(p, op)
    for region in () if op.name in _PLANNED_WHOLE or roles.has_scalar_body(op) else op.regions:
        _region(p, region)


def _bridge(p: Placer, op: Op) -> None:
    """An op that stays on tensors only reads our buffers, but its results may be views of them."""
    sources = [p.use(index).buffer for index, _ in dense(op.operands)]
    args = [arg for region in op.regions for block in region[:1] for arg in block.args]
    for _, value in dense([*op.results, *args]):
        p.derive(p.own(value, Kind.EXTERNAL, writable=False).buffer, sources)


def _compute(p: Placer, op: Op) -> None:
    outs = destinations(op)
    for result, out in zip(op.results, outs):
        place = _update(p, result, out) if roles.reads(op, out) else _overwrite(p, result, out)
        p.taken.append(p.use(out, place))
    for index, _ in dense(op.operands):
        if index not in outs:
            p.use(index)
    for result, place in zip(op.results, p.taken):
        p.assign(result, place)


def _overwritable_operands(p: Placer, out: int, place: Place) -> list[int]:
    """The operands that lie exactly in `place`, and that the op can overwrite as it reads them."""
    homes = ((index, p.plan.places.get(value)) for index, value in dense(p.op.operands))
    there = [index for index, home in homes if home and home.coincides(place)]
    return [index for index in there if is_elementwise_access(p.op, index, out)]


def _update(p: Placer, result: Value, out: int) -> Place:
    old = p.op.operands[out]
    if is_undefined(old):
        return p.choose(result, Cause("the result needs a buffer", p.op))
    home = p.source(old)
    cause = p.obstacle(home, [out, *_overwritable_operands(p, out, home)])
    return p.copy(old, home, p.choose(result, cause), cause) if cause else home


def _overwrite(p: Placer, result: Value, out: int) -> Place:
    """A place for a result that replaces all of `outs`: its target, that operand, or an input that dies."""
    op, homes = p.op, p.plan.places
    inputs = (one for one in elementwise_inputs(op, out) if one in homes)
    dying = [place for one in inputs if (place := _reshaped(p, one, result))]
    others = [place for place in dying if place.is_whole]
    if hint := homes.get(op.operands[out]):
        others.insert(len(others) if hint.buffer.kind is Kind.NEW else 0, hint)
    target = p.targets.of.get(result)
    slices = [place for place in dying if not place.is_whole]
    if target and isinstance(target.goal, int):
        others, slices = [place for place in others if calls.can_return(p.contract, place)], []
    cause = Cause("the result needs a buffer, and no input that it could overwrite dies here", op)
    exempt = functools.partial(_overwritable_operands, p, out)
    chosen = p.choose(result, cause, others + slices if p.in_slices else others, exempt)
    if not chosen.buffer.last and any(not p.obstacle(place, exempt(place)) for place in slices):
        p.plan.could_reuse_slices = True
    return chosen


def _reshaped(p: Placer, value: Value, to: Value) -> Place | None:
    """The place of `value`, in the shape of `to`, which has as many elements."""
    place, shapes = p.source(value), (shape_of(value.type), shape_of(to.type))
    if shapes[0] == shapes[1]:
        return place
    return place.then(Reshape(None, p.sizes[to], *shapes, p.indices.forms(p.sizes[to])))


def _view(p: Placer, op: Op) -> None:
    value, place = op.operands[0], p.source(op.operands[0])
    is_ranked = isinstance(value.type, Tensor) and isinstance(op.result.type, Tensor)
    cause = Cause("a strided view cannot take the new shape", op)
    if op.name == "tensor.extract_slice":
        place = place.window(p.memory.window(op))
    elif op.name == "tensor.cast" or not is_ranked:
        if (op.name != "tensor.cast" or not is_ranked) and not is_plain(place.type):
            place = p.copied(value, cause)
        if op.name != "tensor.cast":
            p.use(1)
            p.derive(p.own(op.result, Kind.MERGED).buffer, [p.use(0, place).buffer])
            return
    elif isinstance(place.step, Reshape) and place.step.undoes is op and place.parent:
        place = place.parent
    else:
        step = regroup(op, value, op.result, p.sizes[op.result], p.memory)
        reshaped = place.then(step) or p.copied(value, cause).then(step)
        assert reshaped
        place = reshaped
    p.assign(op.result, place)


def _insert(p: Placer, op: Op) -> None:
    (piece, into), window, run = op.operands[:2], p.memory.window(op), p.targets.chain_start[op]
    source = p.source(piece)
    place = (p.chain_place(run) if is_undefined(into) else None) or p.source(into)
    part = place.window(window)
    if not source.equals(part) and (
        cause := p.obstacle(place) if place.may_overlap_itself else p.hazard(part, (0, 1))
    ):
        if part is place and piece.type == op.result.type:
            p.chain_places[run] = p.assign(op.result, source)
            return
        part = (place := p.copy(into, place, p.choose(op.result, cause), cause)).window(window)
    p.move_all([(piece, part)], "it could not be computed in the slice that it goes to")
    p.chain_places[run] = p.assign(op.result, place)


def _in_memory_space(p: Placer, op: Op) -> None:
    text = spelled(op.attrs["memory_space"]).removesuffix(" : i64")
    if not re.fullmatch(r'["{#].*|-?\d+( : \w+)?|true|false', text):
        raise Unsupported(Cause(f"a memref cannot be in the memory space {text}", op))
    cause = Cause("the input asks for this memory space", op)
    p.assign(op.result, p.fresh(op.result, cause, space="" if text == "0" else text))


def _to_tensor(p: Placer, op: Op) -> None:
    (memref,) = op.operands
    lent = p.lent.get(roles.to_buffer_behind(memref) or op)
    p.plan.places[op.result] = place = lent or p.external(memref)
    if p.memrefs.sets[memref] in p.memrefs.clobbered or not (lent or "restrict" in op.attrs):
        place = p.copied(op.result, Cause("the memref may change while the tensor is needed", op))
    p.assign(op.result, place)
    calls.make_viewable(p, op.result)


def _to_buffer(p: Placer, op: Op) -> None:
    (value,), wanted, place = op.operands, op.result.type, p.source(op.operands[0])
    assert isinstance(wanted, BufferType)
    cause = None if "read_only" in op.attrs else p.obstacle(place, [0])
    if op.result in p.memrefs.handed_on:
        place = calls.copied_as(p, value, wanted, Cause("the input keeps or frees this memref itself", op))
        place.buffer.kind = Kind.GIVEN
    elif cause or not fits(place.type, wanted):
        place = calls.copied_as(p, value, wanted, cause or Cause("the memref has another layout", op))
    p.use(0, place).buffer.touch(p.memrefs.last_use(op))
    if place.buffer.kind is not Kind.GIVEN:
        p.lent[op] = place
        p.memory.assign(op.result, place)
        p.behind[p.memrefs.sets[op.result]].append(place)


def _materialize(p: Placer, op: Op) -> None:
    value, target = op.operands[0], p.targets.promised.get(op) or Target(op.operands[1])
    goal = target.goal
    assert isinstance(goal, Value)
    if target.steps and not is_strided(goal.type):
        raise Unsupported(Cause(f"'{op.name}' writes a view of a {goal.type}, which has no strides", op))
    place = p.resolved(target) if op.results else p.external(goal)
    if found := p.memrefs.sets.get(goal):
        if place is None:
            raise Unsupported(Cause(f"'{op.name}' writes a reshaped {goal.type}, which no view can be", op))
        if p.memory.conflict(place, op, [0], found.members):
            p.memrefs.clobbered.add(found)
    elif place and not p.source(value).equals(place) and p.obstacle(place, [0]):
        place = None  # the argument is read-only or still needed, which MLIR's bufferizer refuses
    if place:
        p.move_all([(value, place)], "it could not be computed in the buffer that it goes to")
    if not op.results:
        return
    is_there = place and found not in p.memrefs.clobbered and is_strided(place.type)
    p.assign(op.result, place if place and is_there and not place.may_overlap_itself else p.source(value))
    if place and not found:  # the caller reads the result from this argument, so it stays live to the end
        place.buffer.touch(end := p.timeline.end[p.memrefs.ops[0]])
        writers = [one for one, path in p.memrefs.promised.items() if path[0] is goal]
        is_updated = any(roles.updates(use.op, use.operand) for use in p.timeline.uses[op.result])
        if writers[-1:] == [op] and not is_updated:
            p.timeline.add_use(op.result, end, op)


_PLANNED_WHOLE = frozenset((*roles.LOOPS, *BRANCHES, "scf.forall.in_parallel"))  # with their regions
_AT_BOUNDARIES = {"func.call": calls.call, "func.return": calls.plan_return} | dict.fromkeys(JUMPS, flow.jump)
_PLANNERS: dict[str, Callable[[Placer, Op], object]] = {
    "tensor.empty": lambda p, op: None,
    "tensor.insert_slice": _insert,
    "arith.constant": lambda p, op: p.own(op.result, Kind.CONSTANT, writable=False),
    "bufferization.alloc_tensor": _in_memory_space,
    "bufferization.to_tensor": _to_tensor,
    "bufferization.to_buffer": _to_buffer,
    MATERIALIZE: _materialize,
}

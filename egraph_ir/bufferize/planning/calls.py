"""Places at the boundaries of functions."""

from __future__ import annotations

from egraph_ir.bufferize.analysis.layouts import BufferType, fits, is_plain, is_strided, strided
from egraph_ir.bufferize.analysis.places import Buffer, Kind, Place, possible
from egraph_ir.bufferize.analysis.roles import dense
from egraph_ir.bufferize.planning.contracts import Contract
from egraph_ir.bufferize.planning.placer import Placer, Plan
from egraph_ir.bufferize.report import Cause, Unsupported
from egraph_ir.ir.aliases import MATERIALIZE
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import INDEX, MemRef, shape_of


def receive_arguments(p: Placer, function: Op) -> None:
    for index, arg in dense(function.body.args):
        place = p.own(arg, Kind.ARGUMENT, p.contract.inputs[index], writable=index in p.contract.written)
        p.plan.arguments[arg] = place.buffer
        if isinstance(place.type, MemRef) and place.type.layout:
            first = next(op for op in function.body.ops if p.is_ready(p.sizes[arg], op))
            p.measured_before[first].append(arg)
    for position in p.contract.out_params:
        of = p.contract.results[position]
        sizes = [Value(INDEX) if size is None else size for size in of.shape]
        place = p.plan.out_params[position] = p.buffer(Kind.ARGUMENT, of, sizes, p.scope)
        place.buffer.origin = Value(of, loc=function.loc)


def make_viewable(p: Placer, value: Value) -> None:
    """Copy a tensor out of a layout that has no strides, unless it is only read whole or passed on."""
    place = p.plan.places[value]
    whole = ("tensor.extract", "func.call", "bufferization.to_buffer", MATERIALIZE)
    strides = strided(place.type).strides if isinstance(place.type, MemRef) and place.type.layout else ()
    if any(stride == 0 and size != 1 for size, stride in zip(shape_of(place.type), strides)):
        place.buffer.writable = False
    if not is_strided(place.type):
        place.buffer.writable = False
        if any(use.op.maps is None and use.op.name not in whole for use in p.timeline.uses[value]):
            p.assign(value, p.copied(value, Cause("its layout has no strides, which a view needs", p.op)))


def copied_as(p: Placer, value: Value, wanted: BufferType, cause: Cause) -> Place:
    place = p.copied(value, cause, wanted.space)
    if not fits(place.type, wanted):
        raise Unsupported(
            Cause(f"'{p.op.name}' needs a copy of a tensor, but no allocation is a {wanted}", p.op)
        )
    return place


def call(p: Placer, op: Op) -> None:
    callee = p.problem.callees[op.attrs["callee"].name]
    exempt: list[int] = []  # the operands that the callee does not get as they are
    for index, value in dense(op.operands):
        place = p.source(value)
        cause = p.obstacle(place, [index, *exempt]) if index in callee.written else None
        if cause or not fits(place.type, callee.inputs[index]):
            cause = cause or Cause("the callee takes another layout", op)
            place = copied_as(p, value, callee.inputs[index], cause)
            exempt.append(index)
        p.use(index, place)
    given = dict(p.plan.operands[op])
    cause = Cause("the callee needs a buffer for its result", op)
    for index, position in enumerate(callee.out_params, len(op.operands)):
        place = p.choose(op.results[position], cause, suits=lambda place: is_plain(place.type))
        p.taken.append(p.assign(op.results[position], p.use(index, place)))
    for position, arguments in callee.may_be.items():
        if position in callee.is_argument:
            p.assign(op.results[position], given[callee.is_argument[position]])
        else:
            sources = (given[index].buffer for index in sorted(arguments))
            p.derive(p.own(op.results[position], Kind.MERGED).buffer, sources)


def can_return(contract: Contract, place: Place) -> bool:
    """Whether a result that is computed in `place` is likely to need no copy."""
    is_owned = place.buffer.kind in (Kind.NEW, Kind.MERGED)
    return place.is_whole and is_plain(place.type) and (is_owned or contract.convention == "alias")


def plan_return(p: Placer, op: Op) -> None:
    returned: dict[Buffer, Place] = {}  # by alias class
    for position in p.contract.may_be:
        place = p.source(op.operands[position])
        if why := _unreturnable(p.contract, place, returned.get(p.memory.alias_class(place.buffer))):
            place = p.copied(op.operands[position], Cause(why, op))
        returned[p.memory.alias_class(place.buffer)] = p.use(position, place)
    for buffer in possible(place.buffer for place in p.plan.operands[op].values()):
        buffer.escapes = True
    moves = [(op.operands[position], place) for position, place in p.plan.out_params.items()]
    p.move_all(moves, "it could not be computed in the caller's buffer")


def _unreturnable(contract: Contract, place: Place, relative: Place | None) -> str | None:
    """Why `place` cannot be a result. `relative` is an earlier result that may share its buffer."""
    kinds = {buffer.kind for buffer in possible([place.buffer])}
    is_owned = not kinds.isdisjoint((Kind.NEW, Kind.MERGED))
    if not is_plain(place.type):
        return "a result must be a whole buffer, or its first elements"
    if is_owned and relative and not (place.is_whole and relative.is_whole) and not place.equals(relative):
        return "two results must not be different parts of one allocation"
    if Kind.EXTERNAL in kinds:
        return "the function does not own the buffer of this result"
    if contract.convention != "alias":
        is_shared = relative or Kind.ARGUMENT in kinds or Kind.CONSTANT in kinds
        return "the caller must own each result" if is_shared else None
    if contract.is_called and (Kind.CONSTANT in kinds or (relative and is_owned)):
        return "the caller frees each result that is not an argument"
    return None


def narrow(contract: Contract, plan: Plan, function: Op) -> None:
    """Tell later callers what the plan really does with its arguments."""
    arguments = {plan.arguments[arg]: index for index, arg in dense(function.body.args)}
    returns = [block.terminator for block in function.regions[0] if block.terminator.name == "func.return"]
    for position in contract.may_be:
        places = [plan.operands[op][position] for op in returns]
        buffers = possible(place.buffer for place in places)
        contract.may_be[position] = {arguments[buffer] for buffer in buffers if buffer in arguments}
        if places and places[0].buffer in arguments and all(one.equals(places[0]) for one in places):
            index = arguments[places[0].buffer]
            if not places[0].path and contract.inputs[index] == contract.results[position]:
                contract.is_argument[position] = index

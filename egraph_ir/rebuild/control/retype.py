"""Passing a value through control flow at another type."""

from __future__ import annotations

from collections.abc import Collection

from egraph_ir.ir.flow import Channel, channels
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.parts import constant_of, slice_of
from egraph_ir.ir.types import Tensor, Type, element_of, shape_of
from egraph_ir.rebuild.edits import Edits
from egraph_ir.rebuild.skeleton import Rebuilder


def scalarize(edits: Edits, targets: Collection[Value]) -> bool:
    """Pass the element of each of these rank-0 tensors, and not the tensor."""
    owners = [op for op in walk(edits.function) if op.regions] if targets else []
    found = [channel for op in owners for channel in channels(op) if channel.targets[0] in targets]
    for channel in found:
        _retype(edits, channel, element_of(channel.targets[0].type), "tensor.extract", "tensor.from_elements")
    return bool(found)


def make_static(edits: Edits, rebuilt: Rebuilder, subject: Op | Channel) -> bool:
    """Give a channel, or the shared outputs of an `scf.forall`, the sizes that are known to be constant."""
    changed = False
    for old in [subject] if isinstance(subject, Channel) else _shared_outputs(subject):
        if (static := _known_type(rebuilt, old)) != old.targets[0].type:
            sources = [(rebuilt.ops[op], index) for op, index in old.sources]
            new = Channel(sources, [rebuilt.values[target] for target in old.targets], rebuilt.ops[old.owner])
            inner = _retype(edits, new, static, "tensor.cast", "tensor.cast")[0]
            if old.owner.name == "scf.forall":
                _redirect_writes(new, inner)
            changed = True
    return changed


def _shared_outputs(loop: Op) -> list[Channel]:
    if loop.name != "scf.forall" or any(op.foreign is not None for op in loop.body.terminator.body.ops):
        return []
    return [
        Channel([(loop, n)], [loop.body.args[n], loop.results[n]], loop) for n in range(-len(loop.results), 0)
    ]


def _redirect_writes(output: Channel, arg: Value) -> None:
    """A parallel insert names the block argument itself, and never a cast of it."""
    for write in output.owner.body.terminator.body.ops:
        if write.operands[1] is output.targets[0]:
            write.operands[1] = arg


def _known_type(rebuilt: Rebuilder, channel: Channel) -> Type:
    of, graph, lifter = channel.targets[0].type, rebuilt.e.graph, rebuilt.encoded.lifter
    assert isinstance(of, Tensor)
    shape = []
    for own, *sizes in zip(of.shape, *map(lifter.sizes, channel.targets)):
        known = {graph.constants.get(graph.class_of[size], -1) for size in sizes}
        shape.append(min(known) if len(known) == 1 and min(known) >= 0 else own)
    static = Tensor(tuple(shape), of.element, of.encoding)
    return static if _is_written_in_bounds(channel, static) else of


def _is_written_in_bounds(channel: Channel, of: Tensor) -> bool:
    """MLIR rejects a constant slice outside a static size, even in a loop that never runs."""
    writes = channel.owner.body.terminator.body.ops if channel.owner.name == "scf.forall" else []
    slices = (slice_of(write) for write in writes if write.operands[1] is channel.targets[0])
    for limit, *entry in (row for part in slices for row in zip(shape_of(of), *part)):
        offset, size, stride = (x if isinstance(x, int) else constant_of(x) or 0 for x in entry)
        if limit is not None and max(offset, offset + (size - 1) * stride) >= limit:
            return False
    return True


def _retype(edits: Edits, channel: Channel, of: Type, into: str, back: str) -> list[Value]:
    """Convert each source with the op `into` and each target with the op `back`. Gives the new targets."""
    owner, targets = channel.owner, []
    for op, index in channel.sources:
        op.operands[index] = edits.before(op).value(into, [op.operands[index]], of)
    for target in channel.targets:
        targets.append(new := Value(of, target.op, target.loc))
        if target.op is owner:
            values, builder = owner.results, edits.after(owner)
        else:
            block = edits.homes[target]
            values, builder = block.args, edits.at_start(block)
        values[values.index(target)] = new
        edits.replaced[target] = builder.value(back, [new], target.type)
    return targets

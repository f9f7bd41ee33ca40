"""Passing a value through control flow at another type."""

from __future__ import annotations

from collections.abc import Collection

from egraph_ir.ir.flow import Phi, phis, shared_outputs
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.parts import constant_of, slice_of
from egraph_ir.ir.types import Tensor, Type, element_of, shape_of
from egraph_ir.rebuild.edits import Edits
from egraph_ir.rebuild.skeleton import Rebuilder


def copy_of(phi: Phi, rebuilt: Rebuilder) -> Phi:
    sources = [(rebuilt.ops[op], index) for op, index in phi.sources]
    return Phi(sources, [rebuilt.values[target] for target in phi.targets], rebuilt.ops[phi.owner])


def scalarize(edits: Edits, targets: Collection[Value]) -> bool:
    """Pass the element of each of these rank-0 tensors, and not the tensor."""
    owners = [op for op in walk(edits.function) if op.regions] if targets else []
    found = [phi for op in owners for phi in phis(op) if phi.targets[0] in targets]
    for phi in found:
        _retype(edits, phi, element_of(phi.targets[0].type), "tensor.extract", "tensor.from_elements")
    return bool(found)


def make_static(edits: Edits, rebuilt: Rebuilder, subject: Op | Phi) -> bool:
    """Give a phi, or the shared outputs of an `scf.forall`, the sizes that are known to be constant."""
    changed = False
    for old in [subject] if isinstance(subject, Phi) else shared_outputs(subject):
        if (static := _known_type(rebuilt, old)) != old.targets[0].type:
            inner = _retype(edits, new := copy_of(old, rebuilt), static, "tensor.cast", "tensor.cast")[0]
            if old.owner.name == "scf.forall":
                _redirect_writes(new, inner)
            changed = True
    return changed


def _redirect_writes(output: Phi, arg: Value) -> None:
    """A parallel insert names the block argument itself, and never a cast of it."""
    for write in output.owner.body.terminator.body.ops:
        if write.operands[1] is output.targets[0]:
            write.operands[1] = arg


def _known_type(rebuilt: Rebuilder, phi: Phi) -> Type:
    of, graph, lifter = phi.targets[0].type, rebuilt.e.graph, rebuilt.encoded.lifter
    assert isinstance(of, Tensor)
    shape = []
    for own, *sizes in zip(of.shape, *map(lifter.sizes, phi.targets)):
        known = {graph.constants.get(graph.class_of[size], -1) for size in sizes}
        shape.append(min(known) if len(known) == 1 and min(known) >= 0 else own)
    static = Tensor(tuple(shape), of.element, of.encoding)
    return static if _is_written_in_bounds(phi, static) else of


def _is_written_in_bounds(phi: Phi, of: Tensor) -> bool:
    """MLIR rejects a constant slice outside a static size, even in a loop that never runs."""
    writes = phi.owner.body.terminator.body.ops if phi.owner.name == "scf.forall" else []
    slices = (slice_of(write) for write in writes if write.operands[1] is phi.targets[0])
    for limit, *entry in (row for part in slices for row in zip(shape_of(of), *part)):
        offset, size, stride = (x if isinstance(x, int) else constant_of(x) or 0 for x in entry)
        if limit is not None and max(offset, offset + (size - 1) * stride) >= limit:
            return False
    return True


def _retype(edits: Edits, phi: Phi, of: Type, into: str, back: str) -> list[Value]:
    """Convert each source with the op `into` and each target with the op `back`. Gives the new targets."""
    owner, targets = phi.owner, []
    for op, index in phi.sources:
        op.operands[index] = edits.before(op).value(into, [op.operands[index]], of)
    for target in phi.targets:
        targets.append(new := Value(of, target.op, target.loc))
        if target.op is owner:
            values, builder = owner.results, edits.after(owner)
        else:
            block = edits.homes[target]
            values, builder = block.args, edits.at_start(block)
        values[values.index(target)] = new
        edits.replaced[target] = builder.value(back, [new], target.type)
    return targets

"""Removing loops, their dimensions and their outputs."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir.affine import Apply
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.flow import Phi, affine_bounds, loop_ranges, shared_outputs
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.parts import SEGMENTS, Mixed, segments, slice_of, unmixed
from egraph_ir.ir.types import I1, INDEX
from egraph_ir.rebuild.edits import Edits
from egraph_ir.rebuild.prune import drop_phis


def initial_values(loop: Op) -> list[Value]:
    return loop.operands[len(loop.operands) - len(loop.results) :]


def set_ranges(loop: Op, ranges: Sequence[Sequence[Mixed]]) -> None:
    """Give an `scf.forall` or `scf.parallel` these lower bounds, upper bounds and steps."""
    static, dynamic = zip(*map(unmixed, ranges))
    groups = [*dynamic, initial_values(loop)]
    loop.operands, loop.attrs[SEGMENTS] = [x for group in groups for x in group], tuple(map(len, groups))
    if loop.name == "scf.forall":
        loop.attrs.update(zip(("staticLowerBound", "staticUpperBound", "staticStep"), static))


def skip(edits: Edits, loop: Op) -> bool:
    edits.replace(loop, initial_values(loop))
    return True


def run_once(edits: Edits, loop: Op, *dims: int) -> bool:
    if loop.name in ("scf.forall", "scf.parallel"):
        return _drop_dimensions(edits, loop, dims)
    if loop.name == "affine.for":
        lower, operands = affine_bounds(loop)[0]
        is_computed = len(lower.results) > 1 or isinstance(lower.results[0], Apply)
        if is_computed and edits.users[loop.body.args[0]]:  # the loop is the smaller way to say it
            return False
        first = edits.before(loop).value("affine.apply", operands, INDEX, map=lower)
    else:
        first = loop.operands[0]
    edits.replace(loop, edits.splice(loop, loop.body, [first, *initial_values(loop)]))
    return True


def _drop_dimensions(edits: Edits, loop: Op, dims: Sequence[int]) -> bool:
    """A dimension that is mapped to processors stays, though its variable is known."""
    ranges, args = loop_ranges(loop), loop.body.args
    used = [dim for dim in dims if edits.users[args[dim]]]
    edits.replaced.update({args[dim]: edits.before(loop).index(ranges[0][dim]) for dim in used})
    if "mapping" in loop.attrs:
        return bool(used)
    if loop.name == "scf.parallel" and len(dims) == len(args):
        reductions = zip(loop.body.terminator.regions, initial_values(loop), edits.splice(loop, loop.body))
        edits.replace(loop, [edits.splice(loop, region[0], pair)[0] for region, *pair in reductions])
    else:
        set_ranges(loop, [[x for dim, x in enumerate(bounds) if dim not in dims] for bounds in ranges])
        loop.body.args = [arg for dim, arg in enumerate(args) if dim not in dims]
    return True


def _plain_writes(loop: Op) -> list[Op] | None:
    """The parallel inserts of an `scf.forall`, or None if it ends with anything else."""
    writes = loop.body.terminator.body.ops
    return None if any(write.foreign is not None or write.tags for write in writes) else writes


def inline_forall(edits: Edits, loop: Op) -> bool:
    if loop.attrs["staticStep"] or (writes := _plain_writes(loop)) is None:
        return False
    latest = dict(zip(loop.body.args, initial_values(loop)))
    edits.splice(loop, loop.body, initial_values(loop))
    for write in writes:
        (source, dest, *_), builder = write.operands, edits.before(loop)
        builder.loc = write.loc
        insert = builder.sliced("tensor.insert_slice", [source, latest[dest]], slice_of(write), [dest.type])
        latest[dest] = insert.result
    edits.replace(loop, latest.values())
    return True


def drop_outputs(edits: Edits, loop: Op) -> bool:
    if (writes := _plain_writes(loop)) is None:
        return False
    written = {write.operands[1] for write in writes}
    idle = [x for x in shared_outputs(loop) if x.targets[0] not in written or not edits.users[x.targets[1]]]
    gone = {target: phi.incoming[0] for phi in idle for target in phi.targets}
    edits.replaced.update(gone)
    edits.removed.update(write for write in writes if write.operands[1] in gone)
    drop_phis(idle)
    return bool(idle)


def merge_nest(edits: Edits, outer: Op) -> bool:
    inner, *rest = outer.body.ops
    if not inner.is_plain("scf.parallel") or len(rest) != 1 or inner.results or outer.results:
        return False
    if not set(outer.body.args).isdisjoint(inner.operands):
        return False
    set_ranges(outer, [first + second for first, second in zip(segments(outer)[:3], segments(inner))])
    outer.body.args, outer.body.ops = outer.body.args + inner.body.args, inner.body.ops
    return True


def assume_true(edits: Edits, phi: Phi) -> bool:
    if is_used := bool(edits.users[arg := phi.targets[0]]):
        edits.replaced[arg] = edits.before(phi.owner).value("arith.constant", [], I1, value=Number(-1, I1))
    return is_used


def sink_branch(edits: Edits, loop: Op) -> bool:
    """Move a branch on an `scf.while`'s own condition, just before its test, to the start of its body."""
    *ops, test = loop.body.ops
    if not ops or not (branch := ops[-1]).is_plain("scf.if"):
        return False
    (then,), otherwise = branch.regions
    if branch.operands[0] is not test.operands[0] or any(len(block.ops) > 1 for block in otherwise):
        return False
    body, local = loop.regions[1][0], {*loop.body.args, *(result for op in ops for result in op.results)}
    moved = [inner for op in then.ops for inner in walk(op)]
    if any(op.name.startswith("affine.") or op.hides_regions for op in moved):
        return False  # what they read may not become a block argument
    for op in moved:  # an inner loop's branch may just have moved too
        op.operands = [edits.final(operand) for operand in op.operands]
    captured = {x: Value(x.type, loc=x.loc) for op in moved for x in op.operands if x in local}
    for op in moved:
        op.operands = [captured.get(operand, operand) for operand in op.operands]
    for n, value in enumerate(test.operands[1:]):
        if value.op is branch:
            position, arg = branch.results.index(value), body.args[n]
            test.operands[n + 1] = otherwise[0].terminator.operands[position]
            edits.replaced[arg] = then.terminator.operands[position]
            body.args[n] = Value(arg.type, loc=arg.loc)
    test.operands += captured
    body.args += captured.values()
    loop.results += [Value(x.type, loop) for x in captured]
    loop.body.ops, body.ops = [*ops[:-1], test], then.ops[:-1] + body.ops
    return True

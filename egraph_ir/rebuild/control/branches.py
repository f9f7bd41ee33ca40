"""Resolving, turning and merging structured branches."""

from __future__ import annotations

from egraph_ir.ir.flow import JUMPS, Phi, edges, phis
from egraph_ir.ir.nodes import Block, Op, Value, walk
from egraph_ir.ir.parts import constant_of
from egraph_ir.ir.types import I1
from egraph_ir.rebuild.control import jumps
from egraph_ir.rebuild.edits import Edits
from egraph_ir.terms.spelling import spell_op

_NEVER_POISON = tuple(f"arith.{name}" for name in "constant cmpi cmpf andi ori xori addi subi muli".split())  # noqa: SIM905


def take(edits: Edits, op: Op, bits: int, *_: int) -> bool:
    """Go the way that a constant condition or flag says. Of several ways, any is right."""
    if op.name in JUMPS:
        return jumps.take(op, bits)
    if op.name == "cf.assert":
        edits.removed.update([op] if bits else [])
        return bool(bits)
    if op.name == "scf.while":
        if not bits:
            edits.replace(op, edits.splice(op, op.body, op.operands)[1:])
        return not bits
    if op.name == "scf.index_switch":  # its default region comes first
        region = dict(zip(op.attrs["cases"], op.regions[1:])).get(bits, op.regions[0])
    else:
        region = op.regions[0 if bits else 1]
    edits.replace(op, edits.splice(op, region[0]) if region else [])
    return True


def swap(_: Edits, op: Op) -> bool:
    negation = op.operands[0].op if op.name in ("scf.if", "cf.cond_br") else None
    if negation is None or negation.name != "arith.xori" or negation.tags:
        return False
    others = [operand for operand in negation.operands if constant_of(operand) != -1]
    if len(others) != 1:
        return False
    op.operands[0] = others[0]
    if op.name == "scf.if":
        op.regions = [[_arm(op, 1)], op.regions[0]]
    else:
        jumps.set_edges(op, edges(op)[::-1])
        op.attrs |= {key: value[::-1] for key, value in op.attrs.items() if key == "branch_weights"}
    return True


def _arm(branch: Op, n: int) -> Block:
    """A region's block, or an empty one for a missing `else`."""
    return branch.regions[n][0] if branch.regions[n] else Block([], [Op("scf.yield", loc=branch.loc)])


def _is_bare(branch: Op, n: int) -> bool:
    return len(_arm(branch, n).ops) == 1


def select(edits: Edits, branch: Op) -> bool:
    is_bare = len(branch.results) == 1 and _is_bare(branch, 0) and _is_bare(branch, 1)
    return is_bare and any(select_phi(edits, phi) for phi in phis(branch))


def select_phi(edits: Edits, phi: Phi) -> bool:
    """A result of an `scf.if` as a select of what the arms yield, if they compute neither."""
    branch, result = phi.owner, phi.targets[0]
    if branch.name != "scf.if" or any(x.op and edits.places[x.op].owner is branch for x in phi.incoming):
        return False
    operands = [*branch.operands, *phi.incoming]
    edits.replaced[result] = edits.before(branch).value("arith.select", operands, result.type)
    return True


def drop_else(_: Edits, op: Op) -> bool:
    if op.name not in ("scf.if", "affine.if") or op.results or not op.regions[1] or not _is_bare(op, 1):
        return False
    op.regions[1] = []
    return True


def merge_following(edits: Edits, first: Op) -> bool:
    """Take in the branches on the same condition that directly follow."""
    if first in edits.removed:
        return False
    _, block, position = edits.places[first]
    run = [first]
    while (op := block.ops[position + len(run)]).is_plain("scf.if") and op.operands == first.operands:
        run.append(op)
    if len(run) == 1:
        return False
    first.regions = [[_joined_arms(run, n)] for n in (0, 1)]
    first.results = [result for op in run for result in op.results]
    for result in first.results:
        result.op = first
    edits.removed.update(run[1:])
    return True


def _joined_arms(run: list[Op], n: int) -> Block:
    ops: list[Op] = []
    yielded: dict[Value, Value] = {}
    for branch in run:
        arm = _arm(branch, n)
        for op in (inner for outer in arm.ops for inner in walk(outer)):
            op.operands = [yielded.get(operand, operand) for operand in op.operands]
        ops += arm.ops[:-1]
        yielded.update(zip(branch.results, arm.terminator.operands))
    return Block([], [*ops, Op("scf.yield", yielded.values(), loc=run[0].loc)])


def merge_inner(edits: Edits, outer: Op) -> bool:
    """Join the conditions of two branches if nothing happens unless both hold."""
    inner, *rest = outer.body.ops
    if not inner.is_plain("scf.if") or len(rest) != 1 or not (_is_bare(outer, 1) and _is_bare(inner, 1)):
        return False
    taken, missed = (dict(zip(inner.results, _arm(inner, n).terminator.operands)) for n in (0, 1))
    yielded, condition = rest[0].operands, inner.operands[0]
    if [missed.get(x, x) for x in yielded] != _arm(outer, 1).terminator.operands:
        return False
    if not _is_never_poison(condition, edits.function.body.args):
        return False
    edits.before(outer).ops.extend(edits.before(inner).ops)  # the inner condition may be such a join
    outer.operands = [edits.before(outer).value("arith.andi", [*outer.operands, condition], I1)]
    inner.body.terminator.operands = [taken.get(x, x) for x in yielded]
    outer.regions[0] = inner.regions[0]
    return True


def _is_never_poison(value: Value, arguments: list[Value], depth: int = 4) -> bool:
    op = value.op
    if op is None:
        return value in arguments
    if not depth or op.name not in _NEVER_POISON or (op.operands and spell_op(op)[1]):
        return False
    return all(_is_never_poison(operand, arguments, depth - 1) for operand in op.operands)

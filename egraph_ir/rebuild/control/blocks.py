"""Merging, bypassing and sharing the blocks of an op's regions. `Edits` drops those that nothing reaches."""

from __future__ import annotations

from collections.abc import Hashable

from egraph_ir.ir.flow import JUMPS, Edge, edges
from egraph_ir.ir.nodes import Block, Op, Value, walk
from egraph_ir.ir.types import is_tensor
from egraph_ir.rebuild.control.jumps import can_bufferize, set_edges
from egraph_ir.rebuild.control.repeats import block_form
from egraph_ir.rebuild.edits import Edits, blocks_of

_HOLDS_BLOCKS = ("func.func", "scf.execute_region")


def merge(edits: Edits, owner: Op) -> bool:
    """Append each block to its only predecessor."""
    entries, merged = edits.entries, set()
    for block in blocks_of(owner):
        while block not in merged and (jump := block.terminator).is_plain("cf.br"):
            if len(entries[target := jump.successors[0]]) > 1:
                break
            edits.replaced.update(zip(target.args, jump.operands))
            block.ops[-1:] = target.ops
            merged.add(target)
    return bool(merged)


def _self_contained(edits: Edits, owner: Op) -> dict[Block, None]:
    """The blocks that define nothing which another block uses, in order."""
    found: dict[Block, None] = {}
    for block in (block for region in owner.regions for block in region[1:]):
        inside = {inner for op in block.ops for inner in walk(op)}
        values = [*block.args, *(result for op in block.ops for result in op.results)]
        if all(inside.issuperset(edits.users[value]) for value in values):
            found[block] = None
    return found


def _handed_on(edge: Edge) -> list[Value]:
    """The operands of the target's terminator, for a jump along this edge."""
    given = dict(zip(edge.target.args, edge.values))
    return [given.get(operand, operand) for operand in edge.target.terminator.operands]


def thread_jumps(edits: Edits, owner: Op) -> bool:
    """Later blocks come first, so one step passes a whole chain of blocks that only jump on."""
    bare = {block for block in _self_contained(edits, owner) if block.ops[0].is_plain("cf.br")}

    def onward(edge: Edge) -> Edge:
        if edge.target not in bare or (target := edge.target.terminator.successors[0]) is edge.target:
            return edge
        return Edge(target, _handed_on(edge))

    changed = False
    for jump in (block.terminator for block in reversed(blocks_of(owner))):
        if not jump.is_plain(*JUMPS) or (new := [onward(edge) for edge in edges(jump)]) == edges(jump):
            continue
        if all(edge == new[0] for edge in new):
            new = new[:1]
        if can_bufferize([edge.target for edge in new]):
            set_edges(jump, new)
            changed = True
    return changed


def share(edits: Edits, owner: Op) -> bool:
    """Later blocks come first, so blocks that lead to identical blocks are found identical too."""
    first: dict[Hashable, Block] = {}
    entries, changed = edits.entries, False
    for block in reversed(_self_contained(edits, owner)):
        twin = first.setdefault(block_form(block), block)
        if twin is not block and all(_can_redirect(jump, block, twin) for jump, _ in entries[block]):
            for jump, position in entries[block]:
                jump.successors[position] = twin
            changed = True
    return changed


def _can_redirect(jump: Op, old: Block, new: Block) -> bool:
    return jump.is_plain(*JUMPS) and can_bufferize([new if one is old else one for one in jump.successors])


def return_early(owner: Op) -> bool:
    changed = False
    for block in reversed(blocks_of(owner)):
        if not (jump := block.terminator).is_plain("cf.br"):
            continue
        end = jump.successors[0].ops[0]
        if end.name == "func.return" and not end.tags and not any(is_tensor(x.type) for x in end.operands):
            block.ops[-1] = end.like(_handed_on(edges(jump)[0]), [])
            changed = True
    return changed


def _can_dissolve(op: Op) -> bool:
    exits = [block.terminator for block in op.regions[0] if not block.terminator.successors]
    return "no_inline" not in op.attrs and all(end.name == "scf.yield" for end in exits)


def inline(edits: Edits, op: Op) -> bool:
    """Dissolve an `scf.execute_region` of one block."""
    if len(op.regions[0]) > 1 or not _can_dissolve(op):
        return False
    edits.replace(op, edits.splice(op, op.body))
    return True


def open_regions(edits: Edits, ops: set[Op]) -> bool:
    """Dissolve each `scf.execute_region` of several blocks whose parent may hold blocks."""
    ops = {op for op in ops if _can_dissolve(op) and edits.places[op].owner.name in _HOLDS_BLOCKS}
    owners = [owner for owner in walk(edits.function) if owner.name in _HOLDS_BLOCKS] if ops else []
    for owner in reversed(owners):
        for region in owner.regions:
            region[:] = [part for block in region for part in _split(block, ops)]
    return bool(ops)


def _split(block: Block, regions: set[Op]) -> list[Block]:
    """The block, cut at each of these ops, with their blocks in between."""
    parts, ops, block.ops = [block], block.ops, []
    for op in ops:
        if op not in regions:
            parts[-1].ops.append(op)
            continue
        rest = Block(op.results)
        for result in op.results:
            result.op = None
        parts[-1].ops.append(jump := Op("cf.br", loc=op.loc))
        jump.successors = [op.body]
        for end in (inner.terminator for inner in op.regions[0]):
            if end.name == "scf.yield":
                set_edges(end, [Edge(rest, end.operands)])
        parts += [*op.regions[0], rest]
    return parts

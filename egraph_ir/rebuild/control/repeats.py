"""Finding control flow that does what other control flow does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable

from egraph_ir.ir.attributes import Handle
from egraph_ir.ir.flow import in_dominance_order
from egraph_ir.ir.nodes import Block, Op, Value, walk
from egraph_ir.ir.table import has_own_effect, reads_memory
from egraph_ir.rebuild.edits import Edits, blocks_of


def block_form(block: Block, outer: Callable[[Value], Value] = lambda value: value) -> Hashable:
    """Equal for blocks that do the same. A tagged or foreign op is equal to no other."""
    local: dict[Value, int] = {}

    def define(values: list[Value]) -> Hashable:
        local.update({value: len(local) + n for n, value in enumerate(values)})
        return tuple(value.type for value in values)

    def of_block(inner: Block) -> Hashable:
        return define(inner.args), *map(of_op, inner.ops)

    def of_op(op: Op) -> Hashable:
        is_opaque = any(isinstance(value, Handle | dict) for value in op.attrs.values())
        kind = op if op.tags or op.foreign is not None or is_opaque else (op.name, *sorted(op.attrs.items()))
        operands = tuple(local.get(value, value) for value in map(outer, op.operands))
        regions = tuple(tuple(map(of_block, region)) for region in op.regions)
        return kind, operands, tuple(op.successors), regions, define(op.results)

    return of_block(block)


def take_any(edits: Edits, branch: Op) -> bool:
    """Replace a branch whose regions are all the same with one of them."""
    if branch.name not in ("scf.if", "affine.if", "scf.index_switch") or not all(branch.regions):
        return False
    arms = blocks_of(branch)
    if len({len(arm.ops) for arm in arms}) > 1 or len(set(map(block_form, arms))) > 1:
        return False
    edits.replace(branch, edits.splice(branch, arms[0]))
    return True


def reuse(edits: Edits, ops: set[Op]) -> bool:
    """Replace each of these ops that repeats one which dominates it."""
    counts = Counter(map(_outline, ops))
    candidates = {op for op in ops if counts[_outline(op)] > 1 and _is_repeatable(op)}
    if candidates:
        _reuse_below(edits, edits.function, candidates, {})
    return bool(edits.removed)


def _outline(op: Op) -> Hashable:
    return op.name, len(op.operands), *(len(block.ops) for block in blocks_of(op))


def _is_repeatable(op: Op) -> bool:
    """Whether running the op again changes nothing and gives the same results."""
    if not op.results or not op.regions:
        return op.name == "cf.assert"
    return not any(has_own_effect(inner) or reads_memory(inner) for inner in walk(op))


def _reuse_below(edits: Edits, owner: Op, candidates: set[Op], earlier: dict[Hashable, Op]) -> None:
    sizes: list[int] = []
    for block, entering in (step for region in owner.regions for step in in_dominance_order(region)):
        if not entering:
            for _ in range(len(earlier) - sizes.pop()):
                earlier.popitem()
            continue
        sizes.append(len(earlier))
        for op in block.ops:
            if op in candidates:
                form = block_form(Block([], [op]), edits.final) if op.regions else edits.final(op.operands[0])
                if (first := earlier.setdefault(form, op)) is not op:
                    edits.replace(op, first.results)
                    continue
            _reuse_below(edits, op, candidates, earlier)

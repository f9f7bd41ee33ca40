"""How values pass through control flow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from egraph_ir.ir.affine import AffineMap, parse_map
from egraph_ir.ir.nodes import Block, Op, Region, Value, reachable_in_order
from egraph_ir.ir.parts import Mixed, forall_ranges, passed_values, segments, switch_cases

LOOPS = ("scf.for", "scf.forall", "scf.parallel", "scf.while", "affine.for")
BRANCHES = ("scf.if", "scf.index_switch", "scf.execute_region", "affine.if")
JUMPS = ("cf.br", "cf.cond_br", "cf.switch")


@dataclass(eq=False)
class Phi:
    """Operands that are handed to block arguments or results. They are dropped or retyped together."""

    sources: list[tuple[Op, int]]  # a loop's initial value comes first
    targets: list[Value]
    owner: Op

    @property
    def incoming(self) -> list[Value]:
        return [op.operands[index] for op, index in self.sources]


def phis(op: Op) -> Iterator[Phi]:
    """The phis of an op and of the blocks in its own regions."""
    if op.name in ("scf.for", "affine.for"):
        first = len(op.operands) - len(op.results)
        for n, result in enumerate(op.results):
            yield Phi([(op, first + n), (op.body.terminator, n)], [op.body.args[n + 1], result], op)
    elif op.name == "scf.while":
        before, after = op.body, op.regions[1][0]
        for n, arg in enumerate(before.args):
            yield Phi([(op, n), (after.terminator, n)], [arg], op)
        for n, result in enumerate(op.results):
            yield Phi([(before.terminator, n + 1)], [after.args[n], result], op)
    elif op.name in BRANCHES:
        ends = [block.terminator for region in op.regions for block in region]
        exits = [end for end in ends if not end.successors]
        if all(end.name.endswith(".yield") and end.foreign is None for end in exits):
            for n, result in enumerate(op.results):
                yield Phi([(end, n) for end in exits], [result], op)
    for region in op.regions:
        yield from _block_phis(region, op)


def shared_outputs(loop: Op) -> list[Phi]:
    if loop.name != "scf.forall" or any(op.foreign is not None for op in loop.body.terminator.body.ops):
        return []
    first, args = len(loop.operands) - len(loop.results), loop.body.args[-len(loop.results) :]
    return [Phi([(loop, first + n)], list(pair), loop) for n, pair in enumerate(zip(args, loop.results))]


def _block_phis(region: Region, owner: Op) -> Iterator[Phi]:
    found = {block: [Phi([], [arg], owner) for arg in block.args] for block in region[1:]}
    for block in region if found else ():
        jump = block.terminator
        if jump.name not in JUMPS or jump.foreign is not None:
            found |= {target: [] for target in jump.successors}
            continue
        index = int(jump.name != "cf.br")
        for target, values in zip(jump.successors, passed_values(jump)):
            for n, phi in enumerate(found[target]):
                phi.sources.append((jump, index + n))
            index += len(values)
    for block_phis in found.values():
        yield from block_phis


class Edge(NamedTuple):
    target: Block
    values: list[Value]


def edges(jump: Op) -> list[Edge]:
    return list(map(Edge, jump.successors, passed_values(jump)))


def cases(jump: Op) -> dict[int | None, Edge] | None:
    """The edge for each value of a condition or flag, and None for the default, if they can be told apart."""
    if jump.name not in ("cf.cond_br", "cf.switch") or jump.foreign is not None:
        return None
    values = (-1, 0) if jump.name == "cf.cond_br" else (None, *(switch_cases(jump) or ()))
    return dict(zip(values, edges(jump))) if len(set(values)) == len(jump.successors) else None


def dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """For each block, the blocks that it immediately dominates, in the region's order."""
    tree: dict[Block, list[Block]] = {block: [] for block in region}
    parents = _immediate_dominators(reachable_in_order(region)) if len(region) > 1 else {}
    for block in region[1:]:
        tree[parents[block]].append(block)
    return tree


def _immediate_dominators(order: Region) -> dict[Block, Block]:
    """By Cooper, Harvey and Kennedy's iteration. Importing networkx would take longer than most functions."""
    number = {block: n for n, block in enumerate(order)}
    jumps = sorted((number[to], n) for n, block in enumerate(order) for to in block.terminator.successors)
    parents, has_changed = {0: 0}, True
    while has_changed:
        has_changed = False
        for target, source in (jump for jump in jumps if jump[1] in parents):
            common = parents.get(target, source)
            while common != source:
                common, source = parents[max(common, source)], min(common, source)
            has_changed |= parents.get(target) != common
            parents[target] = common
    return {order[n]: order[parent] for n, parent in parents.items()}


def in_dominance_order(region: Region) -> Iterator[tuple[Block, bool]]:
    """`(block, True)` on entering a block, and `(block, False)` after every block that it dominates."""
    tree, waiting = dominator_tree(region), [(block, True) for block in region[:1]]
    while waiting:
        block, entering = step = waiting.pop()
        yield step
        if entering:
            waiting += [(block, False), *((child, True) for child in reversed(tree[block]))]


def loop_ranges(op: Op) -> tuple[list[Mixed], ...]:
    """The lower bounds, upper bounds and steps of a loop that compares its variables as signed."""
    if op.name == "scf.for" and "unsignedCmp" not in op.attrs:
        return tuple([operand] for operand in op.operands[:3])
    if op.name == "scf.forall":
        return forall_ranges(op)
    if op.name == "scf.parallel":
        return tuple([*bounds] for bounds in segments(op)[:3])
    return [], [], []


def affine_bounds(loop: Op) -> list[tuple[AffineMap, list[Value]]]:
    """The lower and upper maps of an `affine.for`, each with its operands."""
    return list(zip((loop.attrs["lowerBoundMap"], loop.attrs["upperBoundMap"]), segments(loop)))


def affine_condition(branch: Op) -> tuple[AffineMap, list[bool]]:
    """What an `affine.if` compares with zero, and for each whether by `==` and not by `>=`."""
    header, _, body = branch.attrs["condition"].text.removeprefix("affine_set<")[:-1].partition(":")
    sides = parse_map(f"{header} -> {re.sub('[>=]= 0', '', body)}")
    return sides, [relation == "==" for relation in re.findall("[>=]=", body)]

"""Dropping what no effect and no result needs: ops, and values that only go round a loop."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable

from egraph_ir.ir.flow import Phi, phis
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.parts import SEGMENTS, has_implied_body
from egraph_ir.ir.table import has_own_effect


def prune(function: Op) -> bool:
    """Prune in place. True if the skeleton lost a phi."""
    ops = list(walk(function))
    all_phis = [phi for op in ops if op.regions and op.maps is None for phi in phis(op)]
    live_ops, live_phis = _liveness(ops, all_phis)
    dead = [phi for phi in all_phis if phi not in live_phis and phi.owner in live_ops]
    drop_phis(dead)
    for op in live_ops:
        for region in op.regions:
            for block in region:
                block.ops = [inner for inner in block.ops if inner in live_ops]
    return bool(dead)


def _liveness(ops: list[Op], all_phis: list[Phi]) -> tuple[set[Op], set[Phi]]:
    parents = {inner: op for op in ops for region in op.regions for block in region for inner in block.ops}
    phi_of = {target: phi for phi in all_phis for target in phi.targets}
    passed = {source for phi in all_phis for source in phi.sources}
    live_ops: set[Op] = set()
    live_phis: set[Phi] = set()
    waiting = list(filter(has_own_effect, ops))
    used: list[Value] = []
    while waiting or used:
        while used:
            if (value := used.pop()).op:
                waiting.append(value.op)
            if (phi := phi_of.get(value)) and phi not in live_phis:
                live_phis.add(phi)
                used += phi.incoming
        if waiting and (op := waiting.pop()) not in live_ops:
            live_ops.add(op)
            waiting.append(parents.get(op, op))
            used += [x for n, x in enumerate(op.operands) if (op, n) not in passed] if passed else op.operands
            for region in op.regions:
                keeps_all = op.name == "scf.forall.in_parallel" or has_implied_body(op)
                for block in region:
                    waiting += block.ops if keeps_all else block.ops[-1:]
    return live_ops, live_phis


def drop_phis(dropped: Iterable[Phi]) -> None:
    """Remove phis whose targets nothing uses."""
    operands: dict[Op, set[int]] = defaultdict(set)
    targets: dict[Op, set[Value]] = defaultdict(set)
    for phi in dropped:
        targets[phi.owner].update(phi.targets)
        for op, index in phi.sources:
            operands[op].add(index)
    for op, indices in operands.items():
        _drop_operands(op, indices)
    for op, values in targets.items():
        op.results = [result for result in op.results if result not in values]
        for block in (block for region in op.regions for block in region):
            block.args = [arg for arg in block.args if arg not in values]


def _drop_operands(op: Op, indices: Collection[int]) -> None:
    if SEGMENTS in op.attrs:
        if "case_operand_segments" in op.attrs:
            first = sum(op.attrs[SEGMENTS][:2])
            op.attrs["case_operand_segments"] = _shortened(op.attrs["case_operand_segments"], indices, first)
        op.attrs[SEGMENTS] = _shortened(op.attrs[SEGMENTS], indices, 0)
    op.operands = [operand for n, operand in enumerate(op.operands) if n not in indices]


def _shortened(counts: tuple[int, ...], indices: Collection[int], start: int) -> tuple[int, ...]:
    bounds = itertools.pairwise(itertools.accumulate(counts, initial=start))
    return tuple(sum(n not in indices for n in range(*one)) for one in bounds)

"""Carrying out what rules have decided about control flow. The next round tidies up after it.

An action checks that the ops around its subject fit, and says whether it changed anything. Each runs on all
of its subjects, and its edits are made before the next one starts, so no two actions conflict.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from egraph_ir.ir.flow import Phi
from egraph_ir.ir.nodes import Op, clone
from egraph_ir.rebuild.control import blocks, bounds, branches, hoisting, jumps, loops, repeats, retype
from egraph_ir.rebuild.edits import Edits
from egraph_ir.rebuild.prune import prune
from egraph_ir.rebuild.skeleton import Rebuilder

# These read the numbers in their `decide` rows, which describe the op as the rules saw it, so they run first.
_WITH_NUMBERS: dict[str, Callable[[Edits, Op, list[int]], bool]] = {
    "take": branches.take,
    "run-once": loops.run_once,
}
_STRUCTURAL: dict[str, Callable[[Edits, Op], bool]] = {
    "skip": loops.skip,
    "drop-outputs": loops.drop_outputs,
    "inline-forall": loops.inline_forall,
    "merge-nest": loops.merge_nest,
    "absorb-constants": bounds.absorb_constants,
    "compose": bounds.compose,
    "inline": blocks.inline,
    "swap": branches.swap,
    "take-any": repeats.take_any,
    "sink-branch": loops.sink_branch,
    "assume-condition": loops.assume_condition,
    "hoist": hoisting.hoist,
    "merge-following": branches.merge_following,
    "select": branches.select,
    "select-flags": branches.select_flags,
    "drop-else": branches.drop_else,
    "merge-inner": branches.merge_inner,
    "narrow-switch": jumps.narrow_switch,
    "merge-blocks": blocks.merge,
    "thread-jumps": blocks.thread_jumps,
    "share-blocks": blocks.share,
    "avoid-unreachable": jumps.avoid_unreachable,
    "drop-cases": jumps.drop_cases,
    "join-edges": jumps.join_edges,
}
# A tag asks for the op to stay. These actions leave it standing, with its meaning.
_FOR_TAGGED = ("drop-outputs", "absorb-constants", "compose", "merge-blocks", "thread-jumps", "share-blocks")


class Decisions:
    """The `decide` rows of one round, and the rebuilt function that they change."""

    def __init__(self, rows: list[tuple[str, int, int]], rebuilt: Rebuilder) -> None:
        self.rebuilt, self.edits = rebuilt, Edits(rebuilt.function)
        self.rows: dict[str, dict[Op | Phi, list[int]]] = defaultdict(dict)
        for action, subject, number in rows:
            self.rows[action].setdefault(rebuilt.encoded.subjects[subject], []).append(number)

    def carry_out(self) -> bool:
        """True if anything changed. Phis come first, while they are where the input had them."""
        changed = self._commit(
            [retype.make_static(self.edits, self.rebuilt, one) for one in self.rows["make-static"]]
        )
        changed |= prune(self.rebuilt.function)
        self.edits = Edits(self.rebuilt.function)
        for name, counted in _WITH_NUMBERS.items():
            changed |= self._commit([counted(self.edits, op, numbers) for op, numbers in self._ops(name)])
        for name, action in _STRUCTURAL.items():
            changed |= self._commit([action(self.edits, op) for op, _ in self._ops(name)])
        changed |= self._commit([blocks.open_regions(self.edits, {op for op, _ in self._ops("inline")})])
        changed |= self._commit([repeats.reuse(self.edits, {op for op, _ in self._ops("reuse")})])
        return changed or self._commit(
            [blocks.return_early(self.edits, op) for op, _ in self._ops("return-early")]
        )

    def speculate(self) -> tuple[Op, Op | None]:
        """The function, and its form with rank-0 phis as scalars, which may turn out to cost more."""
        wanted = [one for one in self.rows["scalarize"] if isinstance(one, Phi)]
        targets = {self.rebuilt.values[phi.targets[0]] for phi in wanted}
        function = self.rebuilt.function
        kept = clone(function, {}) if targets else function
        return kept, function if self._commit([retype.scalarize(self.edits, targets)]) else None

    def _ops(self, action: str) -> list[tuple[Op, list[int]]]:
        """The action's subjects that are still in the function, the inner ones first."""
        found = [
            (self.rebuilt.ops[op], numbers) for op, numbers in self.rows[action].items() if isinstance(op, Op)
        ]
        return [
            (op, numbers)
            for op, numbers in found
            if op is self.edits.function
            or (op in self.edits.places and (action in _FOR_TAGGED or not op.tags))
        ]

    def _commit(self, outcomes: list[bool]) -> bool:
        if changed := any(outcomes):
            self.edits.apply(function := self.rebuilt.function)
            prune(function)
            self.edits = Edits(function)
        return changed

"""Making the edits that rules have asked for, which `rules/support-edits.egg` lists.

An edit says whether it changed anything, and the next round tidies up after it. Each kind runs on all of its
subjects and is committed before the next starts, so no two kinds conflict.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from egraph_ir.ir.flow import Phi
from egraph_ir.ir.nodes import Op, clone
from egraph_ir.rebuild.control import blocks, bounds, branches, hoisting, jumps, loops, repeats, retype
from egraph_ir.rebuild.edits import Edits
from egraph_ir.rebuild.prune import prune
from egraph_ir.rebuild.skeleton import Rebuilder

_OF_PHIS = {"SelectPhi": branches.select_phi, "AssumeTrue": loops.assume_true}
# Those that take numbers come first, since the numbers describe the op as the rules saw it.
_OF_OPS: dict[str, Callable[..., bool]] = {
    "Take": branches.take,
    "DropCase": jumps.drop_cases,
    "RunOnce": loops.run_once,
    "Skip": loops.skip,
    "DropOutputs": loops.drop_outputs,
    "InlineForall": loops.inline_forall,
    "MergeNest": loops.merge_nest,
    "AbsorbConstants": bounds.absorb_constants,
    "Compose": bounds.compose,
    "Inline": blocks.inline,
    "Swap": branches.swap,
    "TakeAny": repeats.take_any,
    "SinkBranch": loops.sink_branch,
    "Hoist": hoisting.hoist,
    "MergeFollowing": branches.merge_following,
    "Select": branches.select,
    "DropElse": branches.drop_else,
    "MergeInner": branches.merge_inner,
    "MergeBlocks": blocks.merge,
    "ThreadJumps": blocks.thread_jumps,
    "ShareBlocks": blocks.share,
    "JoinEdges": jumps.join_edges,
}
# A tag asks for the op to stay. These edits leave it standing, with its meaning.
_FOR_TAGGED = ("DropOutputs", "AbsorbConstants", "Compose", "MergeBlocks", "ThreadJumps", "ShareBlocks")


class Decisions:
    """The edits of one round, and the rebuilt function that they change."""

    def __init__(self, rows: list[tuple[Any, ...]], rebuilt: Rebuilder) -> None:
        self.rebuilt, self.edits = rebuilt, Edits(rebuilt.function)
        self.rows: dict[str, dict[Op | Phi, list[int]]] = defaultdict(dict)
        subjects = list(rebuilt.encoded.subjects)
        for name, subject, *numbers in sorted(rows):
            self.rows[name].setdefault(subjects[subject], []).extend(numbers)

    def carry_out(self) -> bool:
        """True if anything changed. Phis come first, while they are where the input had them."""
        outcomes = [retype.make_static(self.edits, self.rebuilt, one) for one in self.rows["MakeStatic"]]
        for name, edit in _OF_PHIS.items():
            outcomes += [edit(self.edits, phi) for phi in self._phis(name) if not phi.owner.tags]
        changed = self._commit(outcomes) | prune(self.rebuilt.function)
        self.edits = Edits(self.rebuilt.function)
        for name, action in _OF_OPS.items():
            changed |= self._commit([action(self.edits, op, *more) for op, more in self._ops(name).items()])
        changed |= self._commit([blocks.open_regions(self.edits, set(self._ops("Inline")))])
        changed |= self._commit([repeats.reuse(self.edits, set(self._ops("Reuse")))])
        return changed or self._commit([blocks.return_early(op) for op in self._ops("ReturnEarly")])

    def speculate(self) -> tuple[Op, Op | None]:
        """The function, and its form with rank-0 phis as scalars, which may turn out to cost more."""
        targets, function = {phi.targets[0] for phi in self._phis("Scalarize")}, self.rebuilt.function
        kept = clone(function, {}) if targets else function
        return kept, function if self._commit([retype.scalarize(self.edits, targets)]) else None

    def _phis(self, name: str) -> list[Phi]:
        return [retype.copy_of(phi, self.rebuilt) for phi in self.rows[name] if isinstance(phi, Phi)]

    def _ops(self, name: str) -> dict[Op, list[int]]:
        """The edit's subjects that are still in the function, the inner ones first."""
        found = {self.rebuilt.ops[op]: more for op, more in self.rows[name].items() if isinstance(op, Op)}
        return {
            op: more
            for op, more in found.items()
            if op is self.edits.function or (op in self.edits.places and (name in _FOR_TAGGED or not op.tags))
        }

    def _commit(self, outcomes: list[bool]) -> bool:
        if changed := any(outcomes):
            self.edits.apply(function := self.rebuilt.function)
            prune(function)
            self.edits = Edits(function)
        return changed

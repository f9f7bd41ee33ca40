"""Proving two functions equal, and telling the proof as named rules with the MLIR between them."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from egraph_ir.explore.matching import unmatched
from egraph_ir.explore.selective import SelectiveEngine, needed, selective_engine
from egraph_ir.ir.nodes import Module, Op
from egraph_ir.ir.writer import write
from egraph_ir.optimizer import Optimizer
from egraph_ir.options import Options
from egraph_ir.pricing.costs import ops
from egraph_ir.rulebook.callees import with_declarations
from egraph_ir.rules.library import Command
from egraph_ir.terms.budget import Limits

_CONTROL = ("scf", "cf")


@dataclass(frozen=True)
class Step:
    """One step of a proof. A rule that only prepares for a later one leaves the program as it is."""

    rule: str  # as `family/name`, or the function that the validator compared
    equation: str
    before: str
    after: str
    backwards: bool = False  # the rule rewrites `after` to `before`
    by: str = "trusted rule"  # or "trusted optimizer", "symbolic execution" or "Z3"

    @property
    def title(self) -> str:
        return f"{self.rule}{', backwards' * self.backwards} [{self.by}]"

    def __str__(self) -> str:
        title = f"{self.title}: {self.equation}"
        return title if self.before == self.after else f"{title}\n{self.after.rstrip()}"


def refines(rule: Command) -> bool:
    """Whether a rule may define more than its input does. Control flow has `may-become` only for scope."""
    return "may-become" in rule.text and "(Within" not in rule.text and rule.family not in _CONTROL


def _rounds_differently(rule: Command) -> bool:
    return any(fact in rule.text for fact in ("(granted)", "(fast-math)", "(searching)"))


@dataclass
class Side:
    """One of the two functions, as the input has it and after each round that it has been through."""

    module: Module
    forms: list[Op]

    def text(self, function: Op) -> str:
        return write(with_declarations(self.module.with_functions({self.forms[0]: function})))


class Proof:
    """Both functions go into one e-graph. If that leaves parts unmatched, each is optimized first."""

    def __init__(
        self, commands: tuple[Command, ...], options: Options, limits: Limits, a: Side, b: Side
    ) -> None:
        """The proofs of one verdict share their limits."""
        self.commands, self.options, self.limits, self.sides = commands, options, limits, (a, b)
        self.rules = self.engine.rules
        self.unmatched = self._search(self.rules)
        self.refined = [False, False]  # by `steps`: whether each side was made more defined on the way
        self.rounds = False  # by `steps`: whether a rule may have changed the rounding

    @property
    def engine(self) -> SelectiveEngine:
        """Not kept, since the steps may be asked for on another thread."""
        return selective_engine(self.commands)

    @property
    def optimizer(self) -> Optimizer:
        optimizer = Optimizer(self.engine, self.options)
        optimizer.limits = self.limits
        return optimizer

    def _search(self, rules: Sequence[Command]) -> list[str]:
        (a, b), optimizer = self.sides, self.optimizer
        with self.engine.only(rules) as self.fired:
            self.used = (0, 0)  # for each side, the position in its `forms` of the one that is compared
            if not (left := self._join(optimizer, a.forms[0], b.forms[0])):
                return []
            if optimizer.limits.is_past_deadline:
                return left
            for side in self.sides:
                side.forms[1:] = _rounds(optimizer, side.forms[0])
            last_a, last_b = len(a.forms) - 1, len(b.forms) - 1
            for self.used in ((last_a, 0), (0, last_b), (last_a, last_b)):
                if not (left := self._join(optimizer, a.forms[self.used[0]], b.forms[self.used[1]])):
                    break
            return left

    def _join(self, optimizer: Optimizer, a: Op, b: Op) -> list[str]:
        return unmatched(optimizer, a, b, (self.sides[0].module.name, self.sides[1].module.name))

    def replay(self, rules: Sequence[Command]) -> bool:
        """Whether these rules alone prove it, in the way that all of them did."""
        if self.limits.is_past_deadline:
            return False
        optimizer = self.optimizer
        with self.engine.only(rules):
            ends = [self._end(optimizer, n) for n in range(2)]
            return not self._join(optimizer, *ends)

    def _end(self, optimizer: Optimizer, side: int) -> Op:
        start = self.sides[side].forms[0]
        return _rounds(optimizer, start)[-1] if self.used[side] else start

    @functools.cached_property
    def steps(self) -> list[Step]:
        """The rules that are needed, each with what it changes: from the first function on to the second."""
        rules = needed(list(self.fired), self.replay)
        self.rounds = any(map(_rounds_differently, rules))
        texts = [[side.text(side.forms[0]), *self._progress(side, rules)] for side in self.sides]
        quiet, forward, backward = list[Step](), list[Step](), list[Step]()
        for n, rule in enumerate(rules, 1):
            step = functools.partial(Step, rule.full_name, rule.equation)
            changes = [side[n + 1] != side[n] for side in texts]
            if changes[0]:
                forward.append(step(texts[0][n], texts[0][n + 1]))
            if changes[1]:
                backward.insert(0, step(texts[1][n + 1], texts[1][n], backwards=True))
            if not any(changes):  # it prepares for the others, or is what joins the two halves
                quiet.append(step("", ""))
            for side in range(2) if refines(rule) and not _rounds_differently(rule) else ():
                self.refined[side] |= bool(self.used[side]) and (changes[side] or not any(changes))
        return _chained(texts[0][0], quiet + forward + backward, texts[1][0])

    def _progress(self, side: Side, rules: Sequence[Command]) -> Iterator[str]:
        """The side's smallest form under no rule, under the first, under the first two, and so on."""
        text = side.text(side.forms[0])
        for count in range(len(rules) + 1):
            if not self.limits.is_past_deadline:
                with self.engine.only(rules[:count]):
                    text = side.text(_rounds(self.optimizer, side.forms[0])[-1])
            yield text


def _chained(text: str, steps: list[Step], end: str) -> list[Step]:
    """Each step starts where the last one ended. Dead code and repeated ops need no rule of their own."""
    chained = []
    for step in steps:
        chained.append(replace(step, before=text, after=end if step is steps[-1] else step.after or text))
        text = chained[-1].after
    return chained


def _rounds(optimizer: Optimizer, function: Op) -> list[Op]:
    """The function after each round of shrinking it, whether or not that round saved anything."""
    forms: list[Op] = []
    following: Op | None = function
    while following is not None and len(forms) < optimizer.most_rounds:
        function, following = optimizer.rebuild(optimizer.saturate(following), ops)
        forms.append(function)
        if optimizer.limits.is_past_deadline:
            break
    return forms

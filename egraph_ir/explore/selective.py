"""An engine that runs any subset of its rules and says which fired. `opt` never uses it, and pays nothing."""

from __future__ import annotations

import contextlib
import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from egraph_ir.rules.library import SUPPORT, Command, form_end
from egraph_ir.terms.reuse import SharedEngine, shared_engine


def selective_engine(commands: tuple[Command, ...]) -> SelectiveEngine:
    return shared_engine(SelectiveEngine, commands)


class SelectiveEngine(SharedEngine):
    """Each rule has a ruleset of its own. The support rules always run."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self.rules = [command for command in commands if command.name and command.family != SUPPORT]
        self.active: Sequence[Command] = self.rules
        self.fired: Counter[Command] = Counter()  # matches, in the order of each rule's first
        self._own_rulesets = {rule: f"rule-{n}" for n, rule in enumerate(self.rules)}
        self._named = {rule.engine_name: rule for rule in self.rules}
        self._combined: dict[tuple[Command, ...], str] = {}
        super().__init__([self._in_own_ruleset(command) for command in commands])

    def _in_own_ruleset(self, command: Command) -> Command:
        if (ruleset := self._own_rulesets.get(command)) is None:
            return command
        text, rest = f"(ruleset {ruleset})", command.text
        while rest:  # a rule in MLIR may be several forms
            end = form_end(rest, 0)
            text, rest = f"{text} {rest[: end - 1]} :ruleset {ruleset})", rest[end:].lstrip()
        return dataclasses.replace(command, text=text)

    @contextlib.contextmanager
    def only(self, rules: Iterable[Command]) -> Iterator[Counter[Command]]:
        """Run just these rules, and count their matches."""
        chosen, before = set(rules), (self.active, self.fired)
        self.active, self.fired = [rule for rule in self.rules if rule in chosen], Counter()
        try:
            yield self.fired
        finally:
            self.active, self.fired = before

    def load(self, terms: Any) -> None:
        self._combined = {}  # they go with each pop
        super().load(terms)

    def step(self, ruleset: str = "") -> tuple[bool, int, Any]:
        changed, rows, report = super().step()
        if not (active := tuple(self.active)):
            return changed, rows, report
        if active not in self._combined:
            self._combined[active] = f"chosen-{len(self._combined)}"
            members = " ".join(map(self._own_rulesets.__getitem__, active))
            self.run(f"(unstable-combined-ruleset {self._combined[active]} {members})")
        more, rows, report = super().step(self._combined[active])
        self.fired.update(matches(report, self._named))
        return changed or more, rows, report


def matches(report: Any, rules: Mapping[str, Command]) -> Counter[Command]:
    """How often each of the rules, which are given by their names in the engine, matched in one step."""
    found = Counter[Command]()
    for name, count in sorted(report.num_matches_per_rule.items()):
        # egglog tells the two halves of a birewrite apart by a suffix.
        if count and (rule := rules.get(name) or rules.get(name.rstrip("<=>"))):
            found[rule] += count
    return found


def needed(rules: Sequence[Command], suffices: Callable[[Sequence[Command]], bool]) -> list[Command]:
    """Some of `rules` that suffice, none of which can be left out. All of them together must suffice."""

    def split(kept: list[Command], candidates: Sequence[Command], test: bool) -> list[Command]:
        if not candidates or (test and suffices(kept)):
            return []
        if len(candidates) == 1:
            return list(candidates)
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        late = split([*kept, *first], second, True)
        return split([*kept, *late], first, bool(late)) + late

    found = split([], rules, True)
    # A rule can also spoil a result, by changing what extraction picks, and then halving misleads.
    return found if suffices(found) else list(rules)

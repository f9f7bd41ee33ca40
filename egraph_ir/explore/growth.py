"""What each iteration of saturation did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from egraph_ir.displayed import Displayed
from egraph_ir.rules.library import USER

MOST_SHOWN = 8  # rules in a row of the table


@dataclass(frozen=True)
class Iteration:
    function: str
    number: int  # 0 is the input as it was loaded
    nodes: int  # at its end
    fired: Mapping[str, int]  # the matches of each `family/rule`

    def summary(self) -> str:
        """The user's own rules, then those that matched most."""
        order = sorted(self.fired, key=lambda rule: (not rule.startswith(f"{USER}/"), -self.fired[rule]))
        rules = [f"{rule} ({self.fired[rule]})" for rule in order]
        more = [f"and {len(rules) - MOST_SHOWN} more"] * (len(rules) > MOST_SHOWN)
        return ", ".join(rules[:MOST_SHOWN] + more) or ("no rule" if self.number else "the input")


class Growth(list[Iteration], Displayed):
    """A list that prints as a table."""

    @property
    def fired(self) -> Counter[str]:
        return sum((Counter(iteration.fired) for iteration in self), Counter())

    def __repr__(self) -> str:
        return "\n".join(f"@{one.function} {one.number}: {one.nodes} nodes; {one.summary()}" for one in self)

"""What the check says of one rule."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass

PROVED, TESTED, REFUTED, NEVER_FIRED = "proved", "tested", "refuted", "never fired"


@dataclass(frozen=True)
class Report:
    """It is true if the rule passed."""

    rule: str  # family/name
    place: str
    status: str  # "proved", "tested", "refuted" or "never fired"
    widths: tuple[str, ...] = ()  # the types at which Z3 proved the rule, or some of its cases
    instances: int = 0  # the matches in the engine whose outcome was evaluated
    counterexample: str = ""
    rank: int = 0  # of a rule about tensors: the highest at which Z3 proved it
    claims_values: bool = False  # the other rules ask, keep books or pass on what another concluded

    def __bool__(self) -> bool:
        return self.status in (PROVED, TESTED)

    def __str__(self) -> str:
        widths = ", ".join(self.widths)
        if self.status == PROVED:
            return f"{self.rule}: proved {f'up to rank {self.rank}' if self.rank else f'at {widths}'}"
        if self.status == TESTED:
            count = f"{self.instances} instance{'s' * (self.instances != 1)}"
            return f"{self.rule}: tested on {count}" + f"; some cases are proved at {widths}" * bool(widths)
        if self.status == REFUTED:
            return f"{self.rule}: refuted ({self.place})\n{textwrap.indent(self.counterexample, '    ')}"
        return f"{self.rule}: never fired ({self.place})"

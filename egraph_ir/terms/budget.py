"""The limits on one run, and how its time is shared between saturation and the stages after it."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from egraph_ir.options import Options

MOST_ROWS = 4_000_000  # of all tables, helpers too: about 2 GB. A larger node limit raises it in proportion
_OVERTIME, _GRACE = 1.5, 1.0  # from the deadline to the cutoff: times the limit, and seconds
_SECONDS_PER_NODE = 1.5e-4  # to read back, price and extract


@dataclass(frozen=True)
class Limits:
    """Saturation ends at `deadline`. A round that has no result at `cutoff` is given up."""

    nodes: int
    iterations: int
    deadline: float  # on the clock of `time.monotonic`
    cutoff: float = math.inf

    @staticmethod
    def from_now(options: Options) -> Limits:
        deadline = time.monotonic() + options.time_limit
        cutoff = deadline + _OVERTIME * options.time_limit + _GRACE
        return Limits(options.node_limit, options.iteration_limit, deadline, cutoff)

    @property
    def is_past_deadline(self) -> bool:
        return time.monotonic() >= self.deadline

    @property
    def is_past_cutoff(self) -> bool:
        return time.monotonic() >= self.cutoff

    def is_too_large(self, nodes: int, rows: int) -> bool:
        return nodes > self.nodes or rows > max(MOST_ROWS, 4 * self.nodes)

    def has_time_for(self, seconds: float, nodes: float) -> bool:
        """Whether a step this long may start, and leave the time to extract from so many nodes."""
        now = time.monotonic()
        return now < self.deadline and now + seconds + nodes * _SECONDS_PER_NODE < self.cutoff

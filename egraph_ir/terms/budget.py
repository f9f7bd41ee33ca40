"""The limits on one run, and how its time is shared between saturation and the stages after it."""

from __future__ import annotations

import contextlib
import math
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from egraph_ir.options import Options

MOST_ROWS = 4_000_000  # of all tables, helpers too: about 2 GB. A larger node limit raises it in proportion
_OVERTIME, _GRACE = 1.5, 1.0  # cutoff = deadline + _OVERTIME * time limit + _GRACE seconds
_SECONDS_PER_NODE = 1.5e-4  # to read back, price and extract
_LONGEST_ALARM = 1e8  # seconds

# An egglog iteration cannot be interrupted, so a worker may exit at the cutoff. Another then retries its job.
may_die = False
has_died = False  # this is that second try, in which no step starts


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
        end = now + seconds + nodes * _SECONDS_PER_NODE
        return now < self.deadline and end < self.cutoff and not has_died

    @contextlib.contextmanager
    def enforced(self) -> Iterator[None]:
        """End a worker by SIGALRM if it is still in this block at the cutoff."""
        if may_die:
            signal.setitimer(
                signal.ITIMER_REAL, min(max(self.cutoff - time.monotonic(), 1e-3), _LONGEST_ALARM)
            )
        try:
            yield
        finally:
            if may_die:
                signal.setitimer(signal.ITIMER_REAL, 0)

"""What a batch tells its user: progress, messages, statistics and a summary."""

from __future__ import annotations

import json
import shutil
import sys
import time
from collections import Counter
from enum import Enum
from typing import Any

from egraph_ir.batch.job import Outcome


class Fate(Enum):
    WRITTEN = "written"
    UP_TO_DATE = "up to date"
    WOULD_CHANGE = "would change"
    PASSED_OVER = "passed over"
    FAILED = "failed"


class Report:
    """Takes outcomes in any order, and tells them in the order of the inputs."""

    def __init__(self, names: list[str], blank_stats: dict[str, Any]) -> None:
        self.counts: Counter[Fate] = Counter()
        self.stats: list[str] = []
        self._names, self._blank_stats = names, blank_stats
        self._waiting: dict[int, tuple[Fate, Outcome, bytes]] = {}
        self._told = 0
        self._started = time.monotonic()
        self._bar = _progress_bar(len(names)) if len(names) > 1 and sys.stderr.isatty() else None

    def add(self, index: int, fate: Fate, outcome: Outcome, diff: bytes = b"") -> None:
        self.counts[fate] += 1
        self._waiting[index] = fate, outcome, diff
        if self._bar is not None:
            self._bar.update()
        while self._told in self._waiting:
            self._tell(self._told)
            self._told += 1

    def close(self) -> None:
        """Tell what finished behind an input that an interruption cut short."""
        if self._bar is not None:
            self._bar.close()
        for index in sorted(self._waiting):
            self._tell(index)

    def summary(self) -> str:
        total = len(self._names)
        parts = [f"{self.counts[fate]} {fate.value}" for fate in Fate if self.counts[fate]]
        if left := total - self.counts.total():
            parts.append(f"{left} not done")
        seconds = time.monotonic() - self._started
        return f"{total} input{'s' * (total != 1)} in {seconds:.1f} s: {', '.join(parts)}"

    def _tell(self, index: int) -> None:
        fate, outcome, diff = self._waiting.pop(index)
        if self._bar is not None and (outcome.messages or diff):
            self._bar.clear()
        for message in outcome.messages:
            print(message, file=sys.stderr)
        if diff:
            sys.stdout.buffer.write(diff)
            sys.stdout.buffer.flush()
        if fate is not Fate.PASSED_OVER:
            line: dict[str, Any] = {"input": self._names[index], "status": outcome.status.value}
            line |= self._blank_stats | outcome.stats
            if fate is Fate.UP_TO_DATE:
                line["up_to_date"] = True
            if fate is Fate.FAILED:
                line["error"] = outcome.messages[-1]
            self.stats.append(json.dumps(line) + "\n")


def _progress_bar(total: int) -> Any:
    from tqdm import tqdm

    size = shutil.get_terminal_size()
    return tqdm(total=total, unit="file", leave=False, ncols=size.columns - 1, nrows=size.lines)

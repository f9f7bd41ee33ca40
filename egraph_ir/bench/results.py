"""What a benchmark run found, and its forms as JSON and CSV."""

from __future__ import annotations

import csv
import io
import json
import math
import os
import platform
import statistics
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from egraph_ir.options import COSTS

FORMAT_VERSION = 1
STORED = "stored"  # in place of a cost model: a saved e-graph brings its own prices

_TOOLS = ("egraph-ir", "egglog", "iree-base-compiler", "highspy")
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass
class Subject:
    """One input's e-graph."""

    input: str
    nodes: int
    seconds: float  # to saturate it, or to read a saved one
    stop_reason: str | None = None
    growth: list[int] = field(default_factory=list)  # egglog's rows as loaded, then after each iteration
    run_seconds: float | None = None  # of the input itself
    allocated_bytes: int | None = None


@dataclass
class Case:
    """One extractor under one cost on one input. A figure that does not apply is None."""

    input: str
    cost: str
    extractor: str
    status: str = "ok"
    cost_before: float | None = None
    cost_after: float | None = None
    gap: float | None = None
    bound: float | None = None
    optimal: bool | None = None
    nodes: int | None = None
    stop_reason: str | None = None
    seconds: float | None = None  # the median of `timings`
    baseline_cost: float | None = None
    baseline_seconds: float | None = None
    change: str | None = None
    error: str | None = None
    timings: list[float] = field(default_factory=list)
    measured: dict[str, float | None] = field(default_factory=dict)  # the result under each built-in cost
    run_seconds: float | None = None
    allocated_bytes: int | None = None
    input_run_seconds: float | None = None
    input_allocated_bytes: int | None = None
    baseline_run_seconds: float | None = None


@dataclass
class Results:
    settings: dict[str, Any]
    started: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    complete: bool = False
    inputs: list[Subject] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)

    def to_json(self) -> str:
        head = {"format_version": FORMAT_VERSION, "versions": versions(), "machine": machine()}
        return json.dumps(head | asdict(self), indent=1, allow_nan=False) + "\n"

    def to_csv(self) -> str:
        names = [one.name for one in fields(Case)]
        plain, runs = names[: names.index("timings")], names[names.index("run_seconds") :]
        text = io.StringIO()
        writer = csv.writer(text)
        priced = [f"measured_{cost}" for cost in COSTS]
        writer.writerow([*plain, "seconds_min", "seconds_max", *priced, *runs])
        for case in self.cases:
            spread = min(case.timings, default=None), max(case.timings, default=None)
            cells = [*(getattr(case, name) for name in plain), *spread, *map(case.measured.get, COSTS)]
            writer.writerow(map(_inert, [*cells, *(getattr(case, name) for name in runs)]))
        return text.getvalue()


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell


def versions() -> dict[str, str | None]:
    found: dict[str, str | None] = {"python": platform.python_version()}
    for tool in _TOOLS:
        found[tool] = next((one.version for one in metadata.distributions(name=tool)), None)
    return found


def machine() -> dict[str, Any]:
    return {
        "system": platform.platform(),
        "processor": platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "memory_bytes": os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
    }


def finite(value: float) -> float | None:
    """JSON has no infinity."""
    return value if math.isfinite(value) else None


def ratio(value: float | None, reference: float | None) -> float | None:
    if value is None or reference is None:
        return None
    if value == reference:
        return 1.0
    return finite(value / reference) if reference else None


def mean(values: Iterable[float | None]) -> float | None:
    """The geometric mean of the values that are above zero."""
    positive = [value for value in values if value]
    return statistics.geometric_mean(positive) if positive else None


def grouped(cases: Iterable[Case], key: Callable[[Case], Any]) -> dict[Any, list[Case]]:
    groups: dict[Any, list[Case]] = {}
    for case in cases:
        groups.setdefault(key(case), []).append(case)
    return groups


def set_gaps(rivals: list[Case]) -> None:
    """`rivals` share an input and a cost."""
    best = min((case.cost_after for case in rivals if case.cost_after is not None), default=None)
    for case in rivals:
        share = ratio(case.cost_after, best)
        case.gap = None if share is None else share - 1

"""The tables of a run, as rows of text with the heading first."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from egraph_ir.bench.results import Case, mean, ratio
from egraph_ir.options import COSTS

Table = list[list[str]]

NOTHING = "-"


def summary(cases: Sequence[Case]) -> Table:
    """For each cost and extractor, geometric means over the inputs."""
    rows = [["cost", "extractor", "ran", "failed", "of input", "gap", "ms"]]
    for (cost, extractor), group in _by_method(cases).items():
        failed = sum(case.status != "ok" for case in group)
        over_best = mean(1 + case.gap for case in group if case.gap is not None)
        figures = [
            _shown(mean(ratio(case.cost_after, case.cost_before) for case in group), ".3f"),
            _shown(over_best and over_best - 1, ".2%"),
            _milliseconds(mean(case.seconds for case in group)),
        ]
        rows.append([cost, extractor, str(len(group) - failed), str(failed), *figures])
    return rows


def trade_offs(cases: Sequence[Case]) -> Table:
    """What minimizing one cost gives up in the others: each result against the best for its input."""
    measured = [case for case in cases if case.measured]
    best: dict[tuple[str, str], float] = {}
    for case in measured:
        for cost, value in case.measured.items():
            if value is not None:
                best[case.input, cost] = min(value, best.get((case.input, cost), value))
    rows = [["cost", "extractor", *(f"measured as {cost}" for cost in COSTS)]]
    for method, group in _by_method(measured).items():
        means = [mean(ratio(x.measured[cost], best.get((x.input, cost))) for x in group) for cost in COSTS]
        rows.append([*method, *(_shown(one, ".3f") for one in means)])
    return rows


def details(cases: Sequence[Case]) -> Table:
    """Every case. A column with nothing in it is left out."""
    columns = [[heading, *map(cell, cases)] for heading, cell in _COLUMNS.items()]
    return list(map(list, zip(*(column for column in columns if set(column[1:]) != {NOTHING}))))


def as_text(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def _by_method(cases: Sequence[Case]) -> dict[tuple[str, str], list[Case]]:
    groups: dict[tuple[str, str], list[Case]] = {}
    for case in cases:
        groups.setdefault((case.cost, case.extractor), []).append(case)
    return groups


def _shown(value: float | None, form: str = ",.8g") -> str:
    return NOTHING if value is None else format(value, form)


def _milliseconds(seconds: float | None) -> str:
    return _shown(seconds and seconds * 1000, ",.2f")


def _range(timings: list[float]) -> str:
    return f"{_milliseconds(min(timings))} to {_milliseconds(max(timings))}" if timings[1:] else NOTHING


_COLUMNS: dict[str, Callable[[Case], str]] = {
    "input": lambda case: case.input,
    "cost": lambda case: case.cost,
    "extractor": lambda case: case.extractor,
    "nodes": lambda case: _shown(case.nodes),
    "before": lambda case: _shown(case.cost_before),
    "after": lambda case: _shown(case.cost_after),
    "gap": lambda case: _shown(case.gap, ".2%"),
    "ms": lambda case: _milliseconds(case.seconds),
    "ms, range": lambda case: _range(case.timings),
    "change": lambda case: case.change or NOTHING,
    "cost / baseline": lambda case: _shown(ratio(case.cost_after, case.baseline_cost), ".3f"),
    "time / baseline": lambda case: _shown(ratio(case.seconds, case.baseline_seconds), ".2f"),
    "outcome": lambda case: (
        "failed" if case.error else "optimal" if case.optimal else case.stop_reason or NOTHING
    ),
}

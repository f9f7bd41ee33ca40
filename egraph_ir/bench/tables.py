"""The tables of a run, as rows of text with the heading first."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from egraph_ir.bench.predictions import INPUT, points, rank_correlation, typical_factor, within_inputs
from egraph_ir.bench.results import Case, grouped, mean, ratio
from egraph_ir.options import COSTS

Table = list[list[str]]

NOTHING = "-"
_METHOD = operator.attrgetter("cost", "extractor")


def summary(cases: Sequence[Case]) -> Table:
    """For each cost and extractor, geometric means over the inputs."""
    rows = [["cost", "extractor", "ran", "failed", "of input", "gap", "ms"]]
    if were_run := any(case.run_seconds for case in cases):
        rows[0] += ["run / input's", "bytes / input's"]
    for (cost, extractor), group in grouped(cases, _METHOD).items():
        failed = sum(case.status != "ok" for case in group)
        over_best = mean(1 + case.gap for case in group if case.gap is not None)
        figures = [
            _shown(mean(ratio(case.cost_after, case.cost_before) for case in group), ".3f"),
            _shown(over_best and over_best - 1, ".2%"),
            _milliseconds(mean(case.seconds for case in group)),
        ]
        if were_run:
            figures += [
                _shown(mean(ratio(x.run_seconds, x.input_run_seconds) for x in group), ".3f"),
                _shown(mean(ratio(x.allocated_bytes, x.input_allocated_bytes) for x in group), ".3f"),
            ]
        rows.append([cost, extractor, str(len(group) - failed), str(failed), *figures])
    return rows


def predictions(cases: Sequence[Case]) -> Table:
    """For each cost, how its prices rank the programs that ran."""
    rows = [["cost", "programs", "rank: time", "rank: time, one input", "rank: bytes", "time / cost, spread"]]
    for cost in dict.fromkeys(case.cost for case in cases if case.run_seconds):
        found = points(cases, cost, others=True)
        own = (point for point in points(cases, cost) if point.makers != (INPUT,) and point.price)
        figures = [
            rank_correlation([(point.price, point.seconds) for point in found]),
            within_inputs(found),
            rank_correlation([(point.price, point.allocated) for point in found]),
            typical_factor([point.seconds / point.price for point in own]),
        ]
        rows.append([cost, str(len(found)), *(_shown(figure, ".2f") for figure in figures)])
    return rows


def trade_offs(cases: Sequence[Case]) -> Table:
    """What minimizing one cost gives up in the others: each result against the best for its input."""
    measured = [case for case in cases if case.measured]
    best: dict[tuple[str, str], float] = {}
    for case in measured:
        for cost, value in case.measured.items():
            if value is not None:
                best[case.input, cost] = min(value, best.get((case.input, cost), value))
    rows = [["cost", "extractor", *(f"priced as {cost}" for cost in COSTS)]]
    for method, group in grouped(measured, _METHOD).items():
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


def _shown(value: float | None, form: str = ",.8g") -> str:
    return NOTHING if value is None else format(value, form)


def _milliseconds(seconds: float | None, form: str = ",.2f") -> str:
    return _shown(seconds and seconds * 1000, form)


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
    "run, ms": lambda case: _milliseconds(case.run_seconds, ",.3f"),
    "input's run, ms": lambda case: _milliseconds(case.input_run_seconds, ",.3f"),
    "bytes": lambda case: _shown(case.allocated_bytes, ","),
    "input's bytes": lambda case: _shown(case.input_allocated_bytes, ","),
    "change": lambda case: case.change or NOTHING,
    "cost / baseline": lambda case: _shown(ratio(case.cost_after, case.baseline_cost), ".3f"),
    "time / baseline": lambda case: _shown(ratio(case.seconds, case.baseline_seconds), ".2f"),
    "run / baseline": lambda case: _shown(ratio(case.run_seconds, case.baseline_run_seconds), ".2f"),
    "outcome": lambda case: (
        "failed" if case.error else "optimal" if case.optimal else case.stop_reason or NOTHING
    ),
}

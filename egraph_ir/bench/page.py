"""The report: one page, with no script and nothing to fetch."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from egraph_ir.bench import plots, tables
from egraph_ir.bench.baseline import REGRESSIONS, verdict
from egraph_ir.bench.predictions import points
from egraph_ir.bench.results import Results, grouped, machine, versions

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>egraph-ir bench</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 84em; margin: 2em auto; padding: 0 1em }
svg { max-width: 100%; height: auto }
pre { white-space: pre-wrap; overflow-wrap: anywhere; color: #a01010 }
.table { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2em .7em; border-bottom: 1px solid #ddd; text-align: right; white-space: nowrap }
th:first-child, td:first-child { text-align: left }
.bad { background: #fde8e8 }
</style>
<h1>egraph-ir bench</h1>"""


def page(results: Results) -> str:
    return "\n".join(
        [_HEAD, *_overview(results), *_runs(results), *_plots(results), *_cases(results), "</html>\n"]
    )


def _overview(results: Results) -> Iterator[str]:
    cases = results.cases
    yield _text(f"{len(cases)} cases, started {results.started}." + " Interrupted." * (not results.complete))
    if any(case.change for case in cases):
        yield _text(verdict(cases))
    yield _section("Summary", "Geometric means over the inputs. Lower is better.")
    yield _table(tables.summary(cases))
    if len({case.cost for case in cases if case.measured}) > 1:
        yield _section("One cost against another", "Each result under every built-in cost, over the best.")
        yield _table(tables.trade_offs(cases))


def _runs(results: Results) -> Iterator[str]:
    ran = [case for case in results.cases if case.run_seconds]
    if results.settings.get("measure"):
        left = [one.input for one in results.inputs if one.run_seconds is None]
        yield from [_text(f"Not run: {', '.join(left)}.")] * bool(left)
    if not ran:
        return
    yield _section("Run time", "Each result's time over that of its input, compiled in the same way.")
    yield plots.against_input(ran)
    yield _section(
        "Predicted against measured",
        "A rank correlation of 1 means that the cost orders the programs as the measurement does. "
        "Half of a cost's results have a time per unit of cost within the spread of the median, "
        "which is the dashed line.",
    )
    yield _table(tables.predictions(ran))
    for cost in dict.fromkeys(case.cost for case in ran):
        if found := [point for point in points(ran, cost) if point.price]:
            yield plots.predicted_against_measured(cost, found)


def _plots(results: Results) -> Iterator[str]:
    if by_cost := grouped((x for x in results.cases if x.cost_after is not None), lambda case: case.cost):
        yield _section("Cost against time to extract", "A mark for each input and extractor, at its median.")
        yield from map(plots.cost_against_time, by_cost.values())
        yield _section("Gap to the best", f"Up to {plots.MOST_NAMED} inputs, those with the widest gaps.")
        yield from map(plots.gaps, by_cost.values())
    if grown := [subject for subject in results.inputs if any(subject.growth)]:
        yield _section("Growth of the e-graph", "Rows in egglog's tables: the nodes, and facts about them.")
        yield plots.growth(grown)


def _cases(results: Results) -> Iterator[str]:
    cases = results.cases
    if errors := dict.fromkeys(case.error for case in cases if case.error):
        yield "<h2>Failures</h2>"
        yield from (f"<pre>{escape(error)}</pre>" for error in errors)
    yield "<h2>Every case</h2>"
    bad = frozenset(n for n, case in enumerate(cases) if case.error or case.change in REGRESSIONS)
    yield _table(tables.details(cases), bad)
    yield "<h2>The run</h2>"
    for facts in (results.settings, versions(), machine()):
        yield _text("; ".join(f"{name}: {value}" for name, value in facts.items()))


def _section(title: str, explanation: str) -> str:
    return f"<h2>{title}</h2>{_text(explanation)}"


def _text(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _table(table: tables.Table, bad: frozenset[int] = frozenset()) -> str:
    lines = ["<tr>" + "".join(f"<th>{escape(cell)}</th>" for cell in table[0])]
    for number, row in enumerate(table[1:]):
        start = '<tr class="bad">' if number in bad else "<tr>"
        lines.append(start + "".join(f"<td>{escape(cell)}</td>" for cell in row))
    return '<div class="table"><table>' + "\n".join(lines) + "</table></div>"

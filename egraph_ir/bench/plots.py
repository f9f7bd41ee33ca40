"""The report's plots, as SVG."""

from __future__ import annotations

import io
import statistics
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib import style, ticker
from matplotlib.figure import Figure

from egraph_ir.bench.predictions import INPUT, Point
from egraph_ir.bench.results import STORED, Case, Subject, ratio
from egraph_ir.extract import EXTRACTORS

MOST_NAMED = 10  # inputs that one plot names
_MOST_POINTS_NAMED = 150
_LONGEST_LABEL = 32
_ROW = 0.17  # inches for a line of text
_PLAIN_TEXT = {"text.parse_math": False, "svg.fonttype": "none"}  # or `$` in a name starts a formula
_LOOK = {"font.size": 9, "axes.grid": True, "grid.alpha": 0.3, "axes.axisbelow": True}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def cost_against_time(cases: Sequence[Case]) -> str:
    """`cases` share a cost. A saved e-graph has no input program to compare with."""
    stored = cases[0].cost == STORED

    def height(case: Case) -> float | None:
        if stored:
            return None if case.gap is None else 1 + case.gap
        return ratio(case.cost_after, case.cost_before)

    def draw(axes: Any) -> None:
        for extractor, own in _by_extractor(cases).items():
            axes.plot([x.seconds for x in own], list(map(height, own)), **_marks(extractor))
        axes.set(title=cases[0].cost, xlabel="seconds", xscale="log")
        axes.set(ylabel="cost / the best" if stored else "cost / the input's")
        axes.ticklabel_format(axis="y", useOffset=False)
        _plain_numbers(axes.xaxis)
        axes.figure.legend(loc="outside lower center", ncols=len(EXTRACTORS), frameon=False)

    return _svg(draw, (4.2, 3.4))


def gaps(cases: Sequence[Case]) -> str:
    """`cases` share a cost. The inputs with the widest gaps come first."""
    widest = sorted((case for case in cases if case.gap is not None), key=lambda case: -(case.gap or 0))
    names = list(dict.fromkeys(case.input for case in widest))[:MOST_NAMED]

    def draw(axes: Any) -> None:
        groups = _by_extractor([case for case in widest if case.input in names])
        for lane, (extractor, own) in enumerate(groups.items()):
            shift = 0.2 * (lane - (len(groups) - 1) / 2)
            rows = [names.index(case.input) + shift for case in own]
            axes.plot([100 * (case.gap or 0) for case in own], rows, **_marks(extractor))
        right = max(1, axes.get_xlim()[1])
        axes.set(title=cases[0].cost, xlabel="% above the best", xlim=(-0.05 * right, right))
        axes.set_yticks(range(len(names)), list(map(_label, names)))
        axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
        axes.figure.legend(loc="outside lower center", ncols=len(EXTRACTORS), frameon=False)

    return _svg(draw, (4.2, 3.4))


def against_input(cases: Sequence[Case]) -> str:
    """A row for each input and cost."""
    rows = list(dict.fromkeys((case.input, case.cost) for case in cases))

    def draw(axes: Any) -> None:
        axes.axvline(1, color="0.3", linewidth=1, label="the input")
        for extractor, own in _by_extractor(cases).items():
            shares = [ratio(case.run_seconds, case.input_run_seconds) for case in own]
            axes.plot(shares, [rows.index((case.input, case.cost)) for case in own], **_marks(extractor))
        axes.set(xlabel="run time / the input's", xscale="log", ylim=(len(rows) - 0.5, -0.5))
        low, high = axes.get_xlim()
        axes.set_xlim(min(low, 0.45), max(high, 2.2))
        axes.set_yticks(range(len(rows)), [f"{_label(name)}, {_label(cost)}" for name, cost in rows])
        _plain_numbers(axes.xaxis)
        axes.figure.legend(loc="outside upper center", ncols=1 + len(EXTRACTORS), frameon=False)

    return _svg(draw, (8.4, 1.2 + _ROW * len(rows)))


def predicted_against_measured(cost: str, points: Sequence[Point]) -> str:
    """The names stand in a column, in the order of the points' heights, so that none covers another."""
    inputs = list(dict.fromkeys(point.input for point in points))
    named = sorted(points, key=lambda point: point.seconds) if len(points) <= _MOST_POINTS_NAMED else []

    def colour(point: Point) -> str:
        return f"C{inputs.index(point.input) % 10}"

    def draw(axes: Any) -> None:
        for point in points:
            marker = "x" if point.makers[0] == INPUT else _marks(point.makers[0])["marker"]
            axes.plot(point.price, 1000 * point.seconds, marker=marker, mfc="none", color=colour(point))
        axes.set(title=cost, xlabel="predicted cost", ylabel="measured ms", xscale="log", yscale="log")
        axes.set(xlim=_widened(axes.get_xlim()), ylim=_widened(axes.get_ylim()))
        if rates := [1000 * point.seconds / point.price for point in points if point.makers != (INPUT,)]:
            ends = axes.get_xlim()
            axes.plot(ends, [statistics.median(rates) * x for x in ends], "--", color="0.5", linewidth=0.8)
        for row, point in enumerate(named):
            axes.annotate(
                f"{_label(point.input)}: {', '.join(point.makers)}",
                (point.price, 1000 * point.seconds),
                (1.03, (row + 0.5) / len(named)),
                textcoords="axes fraction",
                va="center",
                color=colour(point),
                arrowprops={"arrowstyle": "-", "color": colour(point), "alpha": 0.25, "relpos": (0, 0.5)},
            )
        _plain_numbers(axes.xaxis, ticker.EngFormatter(sep=""))
        _plain_numbers(axes.yaxis)

    return _svg(draw, (10, max(4, 1 + _ROW * len(named))))


def _widened(ends: tuple[float, float]) -> tuple[float, float]:
    """Enough that a logarithmic axis has a number on it."""
    return ends[0] / 1.6, ends[1] * 1.6


def growth(subjects: Sequence[Subject]) -> str:
    """The largest e-graphs are named, and the others are grey."""
    largest = sorted(subjects, key=lambda subject: -subject.growth[-1])

    def draw(axes: Any) -> None:
        for subject in largest[MOST_NAMED:]:
            axes.plot(subject.growth, color="0.8", linewidth=0.7)
        lines = [axes.plot(subject.growth, marker=".")[0] for subject in largest[:MOST_NAMED]]
        names = [_label(subject.input) for subject in largest[:MOST_NAMED]]
        axes.figure.legend(lines, names, loc="outside right upper", frameon=False)
        axes.set(xlabel="iteration", ylabel="rows", yscale="log")
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        _plain_numbers(axes.yaxis)

    return _svg(draw, (8.4, 3.6))


def _svg(draw: Callable[[Any], None], inches: tuple[float, float]) -> str:
    text = io.StringIO()
    with style.context(["default", _PLAIN_TEXT, _LOOK]), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of glyphs that it lacks: the browser draws the text
        figure = Figure(inches, layout="constrained")
        draw(figure.subplots())
        figure.savefig(text, format="svg", metadata=_NO_METADATA)
    return "<svg" + text.getvalue().partition("<svg")[2]


def _by_extractor(cases: Sequence[Case]) -> dict[str, list[Case]]:
    groups = {name: [case for case in cases if case.extractor == name] for name in EXTRACTORS}
    return {name: group for name, group in groups.items() if group}


def _marks(extractor: str) -> dict[str, str]:
    """An extractor looks the same in every plot. Hollow marks stay visible on top of each other."""
    index = list(EXTRACTORS).index(extractor)
    return {"label": extractor, "color": f"C{index}", "marker": "os^Dv"[index], "mfc": "none", "ls": ""}


def _plain_numbers(axis: Any, form: Any = None) -> None:
    """A logarithmic axis writes its numbers as formulas, which are turned off."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(ticker.LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
    axis.set_major_formatter(form or ticker.StrMethodFormatter("{x:,.10g}"))
    axis.set_minor_formatter(ticker.NullFormatter())


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else "…" + name[1 - _LONGEST_LABEL :]

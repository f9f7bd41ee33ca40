"""How well a cost predicts what was measured."""

from __future__ import annotations

import bisect
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from egraph_ir.bench.results import Case

INPUT = "input"  # in place of extractors: the program as it was given


class Point(NamedTuple):
    """A program that ran, with its price under one cost."""

    input: str
    makers: tuple[str, ...]  # the extractors that gave it
    price: float
    seconds: float
    allocated: int


def points(cases: Sequence[Case], cost: str, *, others: bool = False) -> list[Point]:
    """Each input and each distinct result of that cost. With `others`, the results of other costs too."""
    found: dict[Point, dict[str, None]] = {}
    for case in cases:
        is_own = case.cost == cost
        price = case.cost_after if is_own else case.measured.get(cost) if others else None
        given = case.cost_before if is_own else None, case.input_run_seconds, case.input_allocated_bytes
        for maker, (priced, seconds, allocated) in (
            (INPUT, given),
            (case.extractor, (price, case.run_seconds, case.allocated_bytes)),
        ):
            if priced is not None and seconds is not None and allocated is not None:
                found.setdefault(Point(case.input, (), priced, seconds, allocated), {})[maker] = None
    return [point._replace(makers=tuple(makers)) for point, makers in found.items()]


def rank_correlation(pairs: Sequence[tuple[float, float]]) -> float | None:
    """Spearman's. None if either side has only one value."""
    try:
        return statistics.correlation(*(_ranks([pair[side] for pair in pairs]) for side in (0, 1)))
    except statistics.StatisticsError:
        return None


def _ranks(values: Sequence[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    ordered = sorted(values)
    return [(bisect.bisect_left(ordered, x) + bisect.bisect_right(ordered, x)) / 2 for x in values]


def within_inputs(found: Sequence[Point]) -> float | None:
    """The mean rank correlation with time among one input's programs, which is what extraction needs."""
    each = [
        rank_correlation([(point.price, point.seconds) for point in found if point.input == name])
        for name in dict.fromkeys(point.input for point in found)
    ]
    known = [one for one in each if one is not None]
    return statistics.fmean(known) if known else None


def typical_factor(rates: Sequence[float]) -> float | None:
    """The factor by which half of the rates lie off their median."""
    if not rates:
        return None
    middle = statistics.median(rates)
    return statistics.median(max(rate / middle, middle / rate) for rate in rates)

"""Comparing a run with an earlier one."""

from __future__ import annotations

import json
import math
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from egraph_ir.batch.job import UsageError
from egraph_ir.bench.results import FORMAT_VERSION, Case, mean, ratio

REGRESSIONS = ("worse", "now fails")


_TEXTS, _FIGURES = ("input", "cost", "extractor", "status"), ("cost_after", "seconds", "run_seconds")
Baseline = dict[tuple[str, str, str], Case]  # by input, cost and extractor


def read_baseline(path: Path) -> Baseline:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read the baseline: {error.strerror}", str(path)) from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the baseline is not valid JSON: {error}", str(path)) from None
    version = document.get("format_version") if isinstance(document, dict) else None
    if type(version) is int and version > FORMAT_VERSION:
        message = f"the baseline has format {version}, and this egraph-ir reads {FORMAT_VERSION}; upgrade it"
        raise UsageError(message, str(path))
    if version != FORMAT_VERSION or not isinstance(document.get("cases"), list):
        raise UsageError("the baseline is not a results.json of 'egraph-ir bench'", str(path))
    for number, case in enumerate(document["cases"], 1):
        if fault := _fault(case):
            raise UsageError(f"case {number} of the baseline {fault}", str(path))
    cases = (Case(**{key: case.get(key) for key in (*_TEXTS, *_FIGURES)}) for case in document["cases"])
    return {(case.input, case.cost, case.extractor): case for case in cases}


def _fault(case: Any) -> str | None:
    if not isinstance(case, dict):
        return "is not an object"
    for key in _TEXTS:
        if not isinstance(case.get(key), str):
            return f"needs a string '{key}'"
    for key in _FIGURES:
        value = case.get(key)
        if value is not None and not (type(value) in (int, float) and 0 <= value <= sys.float_info.max):
            return f"has a '{key}' that is not a number, zero or more"
    return None


def compare(cases: Sequence[Case], baseline: Baseline) -> None:
    for case in cases:
        earlier = baseline.get((case.input, case.cost, case.extractor))
        case.change = _change(case, earlier) if earlier else "new"
        if earlier:
            case.baseline_cost, case.baseline_seconds = earlier.cost_after, earlier.seconds
            case.baseline_run_seconds = earlier.run_seconds


def _change(case: Case, earlier: Case) -> str:
    if case.status != earlier.status:
        return "fixed" if case.status == "ok" else "now fails"
    now, then = (math.inf if cost is None else cost for cost in (case.cost_after, earlier.cost_after))
    return "same" if math.isclose(now, then) else "better" if now < then else "worse"


def verdict(cases: Sequence[Case]) -> str:
    """One line on cases that have been compared."""
    counts = Counter(case.change for case in cases)
    if counts["new"] == len(cases):
        return "No case is in the baseline. Cases match by the input's path as given, cost and extractor."
    line = "Against the baseline: " + ", ".join(f"{count} {change}" for change, count in counts.items())
    if time := mean(ratio(case.seconds, case.baseline_seconds) for case in cases):
        line += f"; {time:.2f} times its time"
    if time := mean(ratio(case.run_seconds, case.baseline_run_seconds) for case in cases):
        line += f"; the results run in {time:.2f} times the time of its results"
    return line + "."

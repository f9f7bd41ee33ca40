"""What a worker does. Each case is a job of its own, so a crash or a hang costs only that case.

The worker keeps the latest input's e-graph, so that it is saturated once and extracted many times.
"""

from __future__ import annotations

import functools
import importlib.util
import statistics
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from egraph_ir.batch.graphs import GRAPHS, read_saved_graph
from egraph_ir.batch.job import Job, Outcome, Status
from egraph_ir.batch.optimize import Optimize
from egraph_ir.bench.results import Subject, finite
from egraph_ir.extract import Graph, extract
from egraph_ir.extract.serialize import NotAGraph
from egraph_ir.options import Options

if TYPE_CHECKING:
    from egraph_ir.bench.programs import Program

T = TypeVar("T")


@dataclass(frozen=True)
class Prepare:
    """Saturate or read an input. The outcome's `stats` are the fields of a `Subject`."""

    options: Options

    def run(self, job: Job) -> Outcome:
        try:
            _, subject = _prepared(job, self.options)
        except NotAGraph:
            if job.in_folder:
                return Outcome(Status.PASSED_OVER)
            raise
        return Outcome(stats=vars(subject))

    def allowance(self, job: Job) -> float:
        return Optimize(self.options).allowance(job)

    def blank_stats(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True)
class Measure(Prepare):
    """Run one case. The outcome's `stats` are fields of a `Case`."""

    case: Options
    repeat: int

    def run(self, job: Job) -> Outcome:
        held, subject = _prepared(job, self.options)
        _import_solvers()
        if isinstance(held, Graph):
            found, timings = self._timed(lambda: extract(held, self.case.extractor, self.case.time_limit))
            worst = max(found, key=lambda one: one.dag_cost)
            stats = {"cost_after": finite(worst.dag_cost), "bound": finite(worst.bound)}
            stats |= {"optimal": worst.optimal, "nodes": subject.nodes}
        else:
            results, timings = self._timed(held.extraction(self.case))
            stats = held.figures(max(results, key=lambda result: sum(one.cost_after for one in result)))
        return Outcome(stats={**stats, "timings": timings, "seconds": statistics.median(timings)})

    def allowance(self, job: Job) -> float:
        """A new worker has to prepare the input again."""
        return (1 + self.repeat) * super().allowance(job)

    def _timed(self, work: Callable[[], T]) -> tuple[list[T], list[float]]:
        results: list[T] = []
        return results, timeit.repeat(lambda: results.append(work()), number=1, repeat=self.repeat)


@functools.lru_cache(maxsize=1)
def _prepared(job: Job, options: Options) -> tuple[Graph | Program, Subject]:
    if not job.name.lower().endswith(GRAPHS.suffixes):
        from egraph_ir.bench.programs import Program

        program = Program(job, options)
        return program, program.subject
    started = time.perf_counter()
    graph = read_saved_graph(job)
    return graph, Subject(job.name, len(graph.node_class), time.perf_counter() - started)


def _import_solvers() -> None:
    """Extractors import these when they first need them, which would be timed."""
    for name in ("networkx", "highspy"):
        if importlib.util.find_spec(name):
            importlib.import_module(name)

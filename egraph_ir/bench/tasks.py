"""What a worker does. Each case is a job of its own, so a crash or a hang costs only that case.

The worker keeps the latest input's e-graph, so that it is saturated once and extracted many times.
"""

from __future__ import annotations

import importlib.util
import statistics
import time
import timeit
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from egraph_ir.batch.graphs import GRAPHS, read_saved_graph
from egraph_ir.batch.job import Job, Outcome, Status
from egraph_ir.batch.optimize import Optimize
from egraph_ir.bench.results import Subject, finite
from egraph_ir.errors import Error
from egraph_ir.extract import Graph, extract
from egraph_ir.extract.serialize import NotAGraph
from egraph_ir.options import Options

if TYPE_CHECKING:
    from egraph_ir.bench.programs import Program
    from egraph_ir.bench.running import Reference

T = TypeVar("T")

_RUNNING = 300  # seconds allowed for compiling one program and calling it


class Held(NamedTuple):
    source: Graph | Program
    subject: Subject
    reference: Reference | None = None
    warnings: tuple[str, ...] = ()


_latest: dict[Job, Held] = {}


@dataclass(frozen=True)
class Prepare:
    """Saturate or read an input. The outcome's `stats` are the fields of a `Subject`."""

    options: Options
    repeat: int
    runs: bool  # the input and each result, natively
    arguments: Mapping[str, Any] | None

    def run(self, job: Job) -> Outcome:
        try:
            held = self.held(job)
        except NotAGraph:
            if job.in_folder:
                return Outcome(Status.PASSED_OVER)
            raise
        return Outcome(stats=vars(held.subject), messages=list(held.warnings))

    def allowance(self, job: Job) -> float:
        return Optimize(self.options).allowance(job) + _RUNNING * self.runs

    def blank_stats(self) -> dict[str, Any]:
        return {}

    def held(self, job: Job) -> Held:
        if job not in _latest:
            _latest.clear()
            _latest[job] = _saved(job) if job.name.lower().endswith(GRAPHS.suffixes) else self._program(job)
        return _latest[job]

    def _program(self, job: Job) -> Held:
        from egraph_ir.bench.programs import Program

        program = Program(job, self.options)
        if not self.runs:
            return Held(program, program.subject)
        from egraph_ir.bench.running import Reference

        try:
            reference = Reference(program.module, self.options, self.arguments, self.repeat)
        except Error as error:
            warning = f"{error.place or job.name}: warning: not measured: {error.message}"
            return Held(program, program.subject, warnings=(warning,))
        return Held(program, replace(program.subject, **reference.own._asdict()), reference)


@dataclass(frozen=True)
class Measure(Prepare):
    """Run one case. The outcome's `stats` are fields of a `Case`."""

    case: Options

    def run(self, job: Job) -> Outcome:
        held, subject, reference, _ = self.held(job)
        _import_solvers()
        if isinstance(held, Graph):
            found, timings = self._timed(lambda: extract(held, self.case.extractor, self.case.time_limit))
            worst = max(found, key=lambda one: one.dag_cost)
            stats = {"cost_after": finite(worst.dag_cost), "bound": finite(worst.bound)}
            stats |= {"optimal": worst.optimal, "nodes": subject.nodes}
        else:
            results, timings = self._timed(held.extraction(self.case))
            result = max(results, key=lambda result: sum(one.cost_after for one in result))
            stats = held.figures(result)
            if reference:
                stats |= reference.run(held.with_result(result))._asdict()
                stats |= {f"input_{name}": value for name, value in reference.own._asdict().items()}
        return Outcome(stats={**stats, "timings": timings, "seconds": statistics.median(timings)})

    def allowance(self, job: Job) -> float:
        """A new worker has to prepare the input again."""
        return (1 + self.repeat) * super().allowance(job)

    def _timed(self, work: Callable[[], T]) -> tuple[list[T], list[float]]:
        results: list[T] = []
        return results, timeit.repeat(lambda: results.append(work()), number=1, repeat=self.repeat)


def _saved(job: Job) -> Held:
    started = time.perf_counter()
    graph = read_saved_graph(job)
    return Held(graph, Subject(job.name, len(graph.node_class), time.perf_counter() - started))


def _import_solvers() -> None:
    """Extractors import these when they first need them, which would be timed."""
    for name in ("networkx", "highspy"):
        if importlib.util.find_spec(name):
            importlib.import_module(name)

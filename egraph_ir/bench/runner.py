"""Running every case, one at a time so that none slows another."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from egraph_ir.batch.graphs import GRAPHS
from egraph_ir.batch.inputs import Input, regular_file
from egraph_ir.batch.job import Job, Outcome, Status, Task
from egraph_ir.batch.optimize import Optimize
from egraph_ir.batch.pool import Pool
from egraph_ir.batch.run import try_out
from egraph_ir.bench.results import STORED, Case, Results, Subject, set_gaps
from egraph_ir.bench.tasks import Measure, Prepare
from egraph_ir.errors import Error
from egraph_ir.options import CostFile

SUITE = Path(__file__).parent / "suite"


@dataclass(frozen=True)
class Plan:
    inputs: Sequence[Input]
    costs: dict[str, str | CostFile]  # by the name that results give them
    extractors: Sequence[str]
    prepare: Prepare

    def costs_of(self, source: Input) -> Sequence[str]:
        return [STORED] if source.name.lower().endswith(GRAPHS.suffixes) else list(self.costs)

    def size(self, source: Input) -> int:
        return len(self.costs_of(source)) * len(self.extractors)


def run_cases(plan: Plan, results: Results) -> None:
    """Add to `results` as the cases finish, so that an interruption leaves those that did."""
    with tempfile.TemporaryDirectory(prefix="egraph-ir-") as scratch, contextlib.closing(Pool(1)) as pool:
        for cost in plan.costs.values():
            if trial := Optimize(replace(plan.prepare.options, cost=cost)).trial():
                try_out(pool, trial, Path(scratch))
        with tqdm(total=sum(map(plan.size, plan.inputs)), unit="case", leave=False, disable=None) as bar:
            runner = _Runner(plan, results, pool, bar)
            for index, source in enumerate(plan.inputs):
                runner.run_input(source, Path(scratch, str(index)))
    results.complete = True


def printable(text: str) -> str:
    """A file's name may hold control characters, and bytes that are no UTF-8."""
    decoded = os.fsencode(text).decode(errors="backslashreplace")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in decoded)


@dataclass
class _Runner:
    plan: Plan
    results: Results
    pool: Pool
    bar: tqdm

    def run_input(self, source: Input, scratch: Path) -> None:
        plan, in_suite = self.plan, source.path.parent == SUITE
        name = f"suite/{source.relative}" if in_suite else printable(source.name)
        self.bar.set_description_str(printable(source.relative.name))
        job = Job(name, source.path, scratch, source.in_folder)
        try:
            job = replace(job, source=regular_file(source.path, scratch))
        except OSError as error:
            prepared = self._told(Outcome.failure(name, Error(f"cannot be read: {error.strerror}")))
        else:
            prepared = self._outcome(plan.prepare, job)
        if prepared.status is Status.PASSED_OVER:
            self.bar.update(self.plan.size(source))
            return
        if prepared.status is Status.OK:
            self.results.inputs.append(Subject(**prepared.stats))
        for cost in self.plan.costs_of(source):
            rivals = [self._case(job, cost, extractor, prepared) for extractor in self.plan.extractors]
            set_gaps(rivals)
            self.results.cases += rivals

    def _case(self, job: Job, cost: str, extractor: str, prepared: Outcome) -> Case:
        plan, outcome = self.plan, prepared
        if prepared.status is Status.OK:
            case = replace(plan.prepare.options, cost=plan.costs.get(cost, STORED), extractor=extractor)
            outcome = self._outcome(Measure(**vars(plan.prepare), case=case), job, f" [{cost}, {extractor}]")
        self.bar.update()
        if outcome.status is Status.ERROR:
            return Case(job.name, cost, extractor, "error", error=outcome.messages[-1])
        return Case(job.name, cost, extractor, **outcome.stats)

    def _outcome(self, task: Task, job: Job, suffix: str = "") -> Outcome:
        [(_, outcome)] = self.pool.run(task, [job])
        return self._told(outcome, suffix)

    def _told(self, outcome: Outcome, suffix: str = "") -> Outcome:
        for message in outcome.messages:
            self.bar.write(message + suffix, file=sys.stderr)
        return outcome

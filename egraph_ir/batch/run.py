"""A batch: give each input to a worker, and account for what comes back."""

from __future__ import annotations

import contextlib
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from egraph_ir.batch.inputs import STANDARD, Input, regular_file
from egraph_ir.batch.job import Job, Outcome, Status, Task, UsageError
from egraph_ir.batch.outputs import same_bytes, unified_diff, write_output
from egraph_ir.batch.pool import Pool
from egraph_ir.batch.report import Fate, Report
from egraph_ir.errors import Error

if TYPE_CHECKING:
    from egraph_ir.batch.cache import Cache
    from egraph_ir.batch.cluster import Cluster


@dataclass(frozen=True)
class Settings:
    jobs: int = 1
    scheduler: str | None = None
    check: bool = False  # compare with the outputs, and write none
    diff: bool = False  # under `check`, show the differences
    skip_up_to_date: bool = False
    summary: bool = False
    stats: Path | None = None


def run_batch(
    task: Task, work: Sequence[tuple[Input, Path]], settings: Settings, trial: Task | None = None
) -> int:
    """Run `task` on each (input, output), and give the exit status.

    `trial` runs first, on an empty input, so that a fault in the options is told once.
    """
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="egraph-ir-")))
        workers = stack.enter_context(contextlib.closing(_workers(settings)))
        if trial:
            try_out(workers, trial, scratch)
        cache = stack.enter_context(contextlib.closing(_cache(task))) if settings.skip_up_to_date else None
        report = Report([source.name for source, _ in work], task.blank_stats())
        stack.callback(_conclude, report, settings)
        batch = _Batch(work, settings, scratch, cache, report)
        for job, outcome in workers.run(task, batch.jobs()):
            batch.finish(job, outcome)
    return 1 if report.counts[Fate.FAILED] or report.counts[Fate.WOULD_CHANGE] else 0


def _workers(settings: Settings) -> Pool | Cluster:
    if settings.scheduler is None:
        return Pool(settings.jobs)
    from egraph_ir.batch.cluster import Cluster

    return Cluster(settings.scheduler)


def _cache(task: Task) -> Cache:
    from egraph_ir.batch.cache import Cache

    return Cache(task)


def try_out(workers: Pool | Cluster, task: Task, scratch: Path) -> None:
    job = Job("<options>", scratch / "trial", scratch / "trial.out")
    job.source.touch()
    [(_, outcome)] = workers.run(task, [job])
    if error := outcome.error:
        raise UsageError(error.message, None if error.place == job.name else error.place)


def _conclude(report: Report, settings: Settings) -> None:
    report.close()
    if settings.summary:
        print(report.summary(), file=sys.stderr)
    if settings.stats:
        write_output(settings.stats, "".join(report.stats).encode())


@dataclass
class _Batch:
    work: Sequence[tuple[Input, Path]]
    settings: Settings
    scratch: Path
    cache: Cache | None
    report: Report

    _started: dict[Job, tuple[int, bytes, tuple[int, int]]] = field(default_factory=dict)

    def jobs(self) -> Iterator[Job]:
        """A job for each input that can be read and is not up to date. The others are reported here."""
        for index, (source, output) in enumerate(self.work):
            try:
                path = regular_file(source.path, self.scratch / f"{index}.in")
                job = Job(source.name, path, self.scratch / f"{index}.out", source.in_folder)
                stamp, key = _stamp(path), self.cache.key(job) if self.cache else b""
                known = self.cache and self.cache.look_up(output, key)
            except (Error, OSError) as error:
                cause = error.message if isinstance(error, Error) else f"cannot be read: {error.strerror}"
                self.report.add(index, Fate.FAILED, Outcome.failure(source.name, Error(cause)))
                continue
            if known:
                known.stats["seconds"] = dict.fromkeys(known.stats.get("seconds", ()), 0.0)
                self.report.add(index, Fate.UP_TO_DATE, known)
            else:
                self._started[job] = index, key, stamp
                yield job

    def finish(self, job: Job, outcome: Outcome) -> None:
        index, key, stamp = self._started.pop(job)
        source, output = self.work[index]
        fate, diff = Fate.FAILED if outcome.status is Status.ERROR else Fate.PASSED_OVER, b""
        try:
            if outcome.status is Status.OK and self.settings.check:
                fate, diff = self._compare(job, job.source if output == source.path else output, outcome)
            elif outcome.status is Status.OK:
                if _stamp(job.source) != stamp:
                    raise Error("changed while it was being worked on; run again")
                fate = self._write(job, output, key, outcome, in_place=output == source.path != STANDARD)
        except BrokenPipeError:
            raise
        except (Error, OSError) as error:
            cause = error if isinstance(error, Error) else Error(f"{error.strerror}: {error.filename}")
            fate, outcome = Fate.FAILED, Outcome.failure(job.name, cause)
        job.target.unlink(missing_ok=True)
        self.report.add(index, fate, outcome, diff)

    def _compare(self, job: Job, old: Path, outcome: Outcome) -> tuple[Fate, bytes]:
        if same_bytes(old, job.target):
            return Fate.UP_TO_DATE, b""
        name = job.name if old == job.source else str(old)
        if self.settings.diff:
            return Fate.WOULD_CHANGE, unified_diff(old, job.target, name)
        outcome.messages.append(f"{name}: would change")
        return Fate.WOULD_CHANGE, b""

    def _write(self, job: Job, output: Path, key: bytes, outcome: Outcome, *, in_place: bool) -> Fate:
        unchanged = in_place and same_bytes(output, job.target)
        if not unchanged:
            with job.target.open("rb") as content:
                write_output(output, content, durable=in_place)
        # A file that was rewritten in place is a new input, whose own result is not known yet.
        if self.cache and outcome.repeatable and (unchanged or not in_place):
            self.cache.record(output, key, job.target, outcome)
        return Fate.UP_TO_DATE if unchanged else Fate.WRITTEN


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns

"""The same work on a Dask cluster. Inputs and outputs travel as bytes, since no disk is shared."""

from __future__ import annotations

import dataclasses
import logging
import tempfile
import threading
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from egraph_ir.batch.job import Job, Outcome, Status, Task, UsageError
from egraph_ir.batch.pool import Pool
from egraph_ir.errors import Error

CONNECT_SECONDS = 3
WORKERLESS_SECONDS = 30  # long enough for Dask to restart a worker

_thread = threading.local()


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("--scheduler needs Dask: pip install 'egraph-ir[dask]'") from None
        for logger in ("distributed", "distributed.client"):  # they log tracebacks of what we report
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        try:
            distributed.comm.get_address_host_port(address)  # a Client with a malformed one hangs on exit
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UsageError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        self._address = address
        self._running: dict[Any, Job] = {}
        self._lost: Error | None = None
        self._window = 1

    def run(self, task: Task, jobs: Iterable[Job]) -> Iterator[tuple[Job, Outcome]]:
        """Each job with its outcome, as they finish. Few are in flight, so that memory stays flat."""
        self._check_workers()
        ours = version("egraph-ir")
        for job in jobs:
            try:
                self._submit(task, job, ours)
            except Error as error:
                yield job, Outcome.failure(job.name, error)
            while len(self._running) >= self._window:
                yield from self._wait()
        while self._running:
            yield from self._wait()

    def close(self) -> None:
        self._client.close()

    def _submit(self, task: Task, job: Job, ours: str) -> None:
        if self._lost:
            raise self._lost
        try:
            data = job.source.read_bytes()
            future = self._client.submit(_run_remotely, task, job, data, ours, pure=False)
        except Exception as error:  # Dask raises a plain Exception once its scheduler is gone
            raise Error(f"cannot be sent to the cluster: {error}") from None
        self._running[future] = job

    def _wait(self) -> Iterator[tuple[Job, Outcome]]:
        import distributed

        try:
            distributed.wait(list(self._running), timeout=2, return_when="FIRST_COMPLETED")
        except Exception:  # a timeout, a cancelled job or a lost scheduler
            self._check_workers()
        for future in [future for future in self._running if future.done() or self._lost]:
            job = self._running.pop(future)
            yield job, self._collect(future, job)

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
            self._window = 4 * max(1, sum(self._client.nthreads().values()))
        except TimeoutError:
            self._lost = Error(f"the Dask cluster at {self._address} has no workers")
        except Exception:
            self._lost = Error(f"the Dask scheduler at {self._address} was lost")

    def _collect(self, future: Any, job: Job) -> Outcome:
        if self._lost:
            return Outcome.failure(job.name, self._lost)
        try:
            outcome, data = future.result()
            job.target.write_bytes(data)
        except Exception as error:
            return Outcome.failure(job.name, Error(f"failed on the cluster: {type(error).__name__}: {error}"))
        return outcome


def _run_remotely(task: Task, job: Job, data: bytes, client_version: str) -> tuple[Outcome, bytes]:
    """Each of Dask's threads keeps a process of its own, so that a crash takes no other job with it."""
    if not hasattr(_thread, "pool"):
        _thread.pool, _thread.version = Pool(1), version("egraph-ir")
    if _thread.version != client_version:
        error = Error(f"a Dask worker has egraph-ir {_thread.version}, but this is {client_version}")
        return Outcome.failure(job.name, error), b""
    with tempfile.TemporaryDirectory(prefix="egraph-ir-") as scratch:
        source = Path(scratch, f"input{job.source.suffix}")
        source.write_bytes(data)
        job = dataclasses.replace(job, source=source, target=Path(scratch, "output"))
        [(_, outcome)] = _thread.pool.run(task, [job])
        return outcome, job.target.read_bytes() if outcome.status is Status.OK else b""

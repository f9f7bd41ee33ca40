"""Warm local processes. One that dies or hangs costs only the job that it holds.

`concurrent.futures` and `multiprocessing.Pool` do not serve: when a worker dies, one fails every job and the
other waits for ever, and neither can stop a single job.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import selectors
import signal
import socket
import tempfile
import time
from collections.abc import Iterable, Iterator

from egraph_ir.batch import process
from egraph_ir.batch.job import Job, Outcome, Task
from egraph_ir.batch.worker import resident
from egraph_ir.errors import Error

_TICK = 0.5  # seconds between looks at the clock
_MEMORY, _MEMORY_PER_BYTE = 4 << 30, 32  # what a worker may hold: this, and that for each byte of its input
_GROWTH = 2 << 30  # bytes that a job can take in a second, so a brief one needs no look at its memory
MEMORY_VARIABLE = "EGRAPH_IR_WORKER_MIB"
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL, signal.SIGFPE, signal.SIGTRAP)


class Pool:
    """Up to `size` workers, each started when there is work for it."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._idle: list[_Worker] = []
        self._busy = selectors.DefaultSelector()

    def run(self, task: Task, jobs: Iterable[Job]) -> Iterator[tuple[Job, Outcome]]:
        """Each job with its outcome, as they finish."""
        for job in jobs:
            finished = self._wait() if len(self._busy.get_map()) == self.size else []
            self._start(task, job)  # first, so that the worker is busy while the caller writes
            yield from finished
        while self._busy.get_map():
            yield from self._wait()

    def close(self) -> None:
        for worker in self._idle + self._working():
            worker.stop()
        self._busy.close()

    def _working(self) -> list[_Worker]:
        return [key.data for key in self._busy.get_map().values()]

    def _start(self, task: Task, job: Job, *, careful: bool = False, hurried: bool = False) -> None:
        while self._idle and self._idle[-1].process.poll() is not None:
            self._idle.pop().stop()
        worker = self._idle.pop() if self._idle else _Worker()
        self._busy.register(worker.channel, selectors.EVENT_READ, worker)
        worker.send(task, job, careful=careful, hurried=hurried)

    def _wait(self) -> list[tuple[Job, Outcome]]:
        finished: list[tuple[Job, Outcome]] = []
        while not finished:
            before = time.monotonic()
            ready = [key.data for key, _ in self._busy.select(_TICK)]
            waited = min(time.monotonic() - before, _TICK)  # a pause by Ctrl-Z is no job's fault
            for worker in self._working():
                worker.spent += waited
                if worker in ready:
                    finished += self._collect(worker, *worker.receive())
                elif excess := worker.excess():
                    finished += self._collect(worker, Outcome.failure(worker.job.name, Error(excess)), False)
        return finished

    def _collect(self, worker: _Worker, outcome: Outcome, healthy: bool) -> list[tuple[Job, Outcome]]:
        """A job that crashed is tried once more with MLIR's parser isolated, which finds the op at fault.

        One whose step of saturation outran the time limit is tried once more with no such steps.
        """
        cause = -(worker.process.returncode or 0)
        careful, hurried = worker.careful or cause in _CRASHES, worker.hurried or cause == signal.SIGALRM
        self._busy.unregister(worker.channel)
        if healthy:
            self._idle.append(worker)
        else:
            worker.stop()
        if (careful, hurried) != (worker.careful, worker.hurried):
            self._start(worker.task, worker.job, careful=careful, hurried=hurried)
            return []
        return [(worker.job, outcome)]


def _memory_allowance(job: Job) -> int:
    """Bytes. A limit on the address space would not do: it counts what is only reserved."""
    if (given := os.environ.get(MEMORY_VARIABLE, "")).isdecimal():
        return int(given) << 20
    with contextlib.suppress(OSError):
        return _MEMORY + _MEMORY_PER_BYTE * job.source.stat().st_size
    return _MEMORY


class _Worker:
    """The client's end of one process."""

    job: Job
    allowance: float
    spent: float

    def __init__(self) -> None:
        self.channel, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by stop()
        with theirs:
            self.process = process.start(theirs.fileno(), self._log.fileno())

    def send(self, task: Task, job: Job, *, careful: bool, hurried: bool) -> None:
        self.task, self.careful, self.hurried = task, careful, hurried
        self.job, self.allowance, self.spent = job, task.allowance(job), 0.0
        with contextlib.suppress(ConnectionError):  # `receive` finds out why
            self.channel.sendall(pickle.dumps((task, job, careful, hurried)))

    def receive(self) -> tuple[Outcome, bool]:
        """The outcome, and whether the process may take another job."""
        try:
            with self.channel.makefile("rb") as replies:
                outcome, healthy = pickle.load(replies)
        except (EOFError, ConnectionError, pickle.UnpicklingError):
            return Outcome.failure(self.job.name, Error(self._cause_of_death())), False
        outcome.messages[:0] = self._printed()
        return outcome, healthy

    def excess(self) -> str | None:
        """Why the worker must be stopped, if it must."""
        if self.spent > self.allowance:
            return f"ran out of time: its worker was stopped after {self.allowance:.0f} s; see --time-limit"
        most = _memory_allowance(self.job)
        if self.spent >= max(_TICK, most / _GROWTH) and resident(self.process.pid) > most:
            return f"ran out of memory: its worker was stopped at {most >> 20} MiB; see {MEMORY_VARIABLE}"
        return None

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()  # type: ignore[union-attr]
        self.channel.close()
        self._log.close()

    def _printed(self) -> list[str]:
        """What the job printed. It must not reach standard output, where the program may go."""
        if not self._log.tell():
            return []
        self._log.seek(0)
        text = self._log.read().decode(errors="replace")
        self._log.seek(0)
        self._log.truncate()
        return text.splitlines()

    def _cause_of_death(self) -> str:
        code = self.process.wait()
        if code == -signal.SIGKILL:
            return "its worker was killed, perhaps for lack of memory"
        cause = f"died of signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exited with {code}"
        return ": ".join([f"its worker {cause}", *self._printed()[-1:]])

"""Starting a worker's process. Its standard input is a pipe that closes when its parent dies."""

from __future__ import annotations

import gc
import os
import signal
import subprocess
import sys
import threading

from egraph_ir.batch import worker

_ONE_THREAD = {"RAYON_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_NATIVE = ("numpy", "iree", "egglog")  # they start threads that Python does not count
_OPEN_FILES = "/proc/self/fd"  # on Linux


def start(channel: int, log: int) -> Fork | subprocess.Popen[bytes]:
    """A fork spares a second start of Python."""
    environment = {**_ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    if _may_fork() and min(channel, log) > 2:
        return Fork(channel, log, environment)
    command = [sys.executable, "-P", "-m", worker.__name__, str(channel)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=log, stderr=log, pass_fds=[channel], env=environment
    )


def _may_fork() -> bool:
    """Only one thread goes on in a fork, and a child's status is lost unless SIGCHLD is left alone."""
    is_alone = threading.active_count() == 1 and sys.modules.keys().isdisjoint(_NATIVE)
    return is_alone and signal.getsignal(signal.SIGCHLD) is signal.SIG_DFL and os.path.isdir(_OPEN_FILES)


class Fork:
    """A copy of this process that works, with the part of `Popen` that a pool uses."""

    def __init__(self, channel: int, log: int, environment: dict[str, str]) -> None:
        self.returncode: int | None = None
        lifeline, own_end = os.pipe()
        gc.freeze()  # or the child would copy each page that it goes through, and close the parent's files
        self.stdin, parent = os.fdopen(own_end, "wb"), os.getpid()
        try:
            self.pid = os.fork()
            if not self.pid:
                _work(channel, (lifeline, log, log), environment)
        finally:
            if os.getpid() != parent:  # whatever happens, the child does not go on with the parent's work
                os._exit(1)
            os.close(lifeline)

    def poll(self, options: int = os.WNOHANG) -> int | None:
        if self.returncode is None and (found := os.waitpid(self.pid, options))[0]:
            self.returncode = os.waitstatus_to_exitcode(found[1])
        return self.returncode

    def wait(self) -> int:
        return self.poll(0) or 0

    def kill(self) -> None:
        if self.returncode is None:
            os.kill(self.pid, signal.SIGKILL)


def _work(channel: int, standard: tuple[int, int, int], environment: dict[str, str]) -> None:
    """The child keeps none of its parent's files, locks or unwritten output."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.update(environment)
    for number, file in enumerate(standard):
        os.dup2(file, number)
    os.closerange(3, channel)
    os.closerange(channel + 1, max(map(int, os.listdir(_OPEN_FILES))) + 1)
    sys.stdout = sys.stderr = os.fdopen(1, "w", buffering=1, errors="backslashreplace")
    worker.serve(channel)

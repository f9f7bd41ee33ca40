"""Work in another process, for native code that bad input may crash.

A small server forks a child that takes calls until one fails, since that may have damaged it. The caller
itself is never forked: it may be large, and have threads.
"""

from __future__ import annotations

import atexit
import functools
import importlib
import os
import pickle
import resource
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar

from egraph_ir.errors import Error

T = TypeVar("T")
# Native libraries seldom give memory back, so a process that has grown by this much makes way for a new one.
LARGEST_GROWTH = 256 << 20
_RETIRED = 3  # an exit status

is_needed = True  # false in a process whose death is provided for


@functools.cache
def load_lean_bindings() -> None:
    """MLIR's bindings, less NumPy and a Python class for each op, which would each take 0.1 s to import.

    Nothing here needs them, nor most symbols of the library. The settings are the whole process's, so they
    are not for one that calls the API.
    """
    sys.setdlopenflags(os.RTLD_LAZY)
    is_hidden = sys.modules.setdefault("numpy", None) is None  # type: ignore[arg-type]
    try:
        importlib.import_module("iree.compiler.ir")
    finally:
        if is_hidden:
            del sys.modules["numpy"]
    sys.modules["iree.compiler._mlir_libs._mlir"].globals.dialect_search_modules = []


class Crash(Exception):
    """The process died. The message says how."""


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """What `function` gives or raises in another process. All of that must pickle."""
    return _server.call(function, arguments) if is_needed else function(*arguments)


class _Server:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.process: Any = None
        self.turn, self.is_ready = threading.RLock(), False

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        with self.turn:
            was_ready, self.is_ready = self.is_ready, False  # an interrupt may come at any point
            try:
                if not was_ready or self.process.poll() is not None:
                    self.start()
                self.channel.sendall(pickle.dumps((function, arguments)))
                with self.channel.makefile("rb") as replies:
                    result, failure = pickle.load(replies)
                self.is_ready = True
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                raise Error(
                    f"the process that reads MLIR failed, perhaps for lack of memory: {error}"
                ) from None
            finally:
                if not self.is_ready:
                    self.stop()
        if failure is not None:
            raise failure
        return result

    def start(self) -> None:
        self.stop()
        self.channel, theirs = socket.socketpair()  # not its standard output, where any library may print
        self.channel.setblocking(True)  # whatever default timeout the caller has set
        with theirs:
            theirs.setblocking(True)
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as server; server.serve()"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                start_new_session=True,
            )

    def stop(self) -> None:
        process, self.process, self.is_ready = self.process, None, False
        if process is not None:
            self.channel.close()
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


_server = _Server()
os.register_at_fork(after_in_child=_server.forget)
atexit.register(_server.stop)


def serve() -> None:
    load_lean_bindings()
    importlib.import_module("egraph_ir.ir.parse")  # once, and not in each child
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    replies = os.fdopen(os.dup(0), "wb")
    while child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status < 0 and status != -signal.SIGKILL:  # which may come in the middle of a message
            pickle.dump((None, Crash(signal.strsignal(-status))), replies)
            replies.flush()
        elif status != _RETIRED:
            return
    _take_calls(replies)


def _take_calls(replies: BinaryIO) -> None:
    largest = peak_memory() + LARGEST_GROWTH
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)  # ends both processes once the caller is gone
        try:
            result, failure = function(*arguments), None
        except Exception as error:
            result, failure = None, error
        pickle.dump((result, failure), replies)
        replies.flush()
        if failure is not None or peak_memory() > largest:
            os._exit(_RETIRED)
        del arguments, result


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

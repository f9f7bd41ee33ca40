"""The program that a worker process runs: take a job, answer, and wait for the next."""

import contextlib
import fcntl
import gc
import os
import pickle
import socket
import sys

from egraph_ir.batch.job import Job, Outcome, Task
from egraph_ir.errors import Error
from egraph_ir.ir import isolation
from egraph_ir.ir.isolation import LARGEST_GROWTH
from egraph_ir.terms import budget


def serve(descriptor: int) -> None:
    _die_with_parent()
    budget.may_die, channel = True, socket.socket(fileno=descriptor)
    requests = channel.makefile("rb")
    done = warm = 0
    gc.disable()  # the first job imports, which leaves no garbage, and it may be the only one
    while requests.peek(1):
        if done == 1:
            gc.collect()
            gc.freeze()  # the modules and the rules, which each later collection would go through
            gc.enable()
            warm = resident(os.getpid())  # not the peak, which starts at that of the parent
        task, job, isolation.is_needed, budget.has_died = pickle.load(requests)
        outcome, healthy = _attempt(task, job)
        has_grown = done and resident(os.getpid()) - warm >= LARGEST_GROWTH
        sys.stdout.flush()
        channel.sendall(pickle.dumps((outcome, healthy and not has_grown)))
        done += 1


def resident(pid: int) -> int:
    """The bytes that a process holds, or 0 if it is gone."""
    import psutil

    with contextlib.suppress(psutil.Error):
        return int(psutil.Process(pid).memory_info().rss)
    return 0


def _attempt(task: Task, job: Job) -> tuple[Outcome, bool]:
    """The outcome, and whether this process can be trusted with another job."""
    try:
        return task.run(job), True
    except Error as error:
        return Outcome.failure(job.name, error), True
    except MemoryError:
        message = "ran out of memory"
    except OSError as error:
        message = f"{error.strerror or error}: {error.filename or job.target}"
    except BaseException as error:  # a panic in Rust is no Exception
        message = internal_error(error)
    return Outcome.failure(job.name, Error(message)), False


def internal_error(error: BaseException) -> str:
    """One line for a bug of ours, or the whole traceback if the environment asks for it."""
    import traceback

    if os.environ.get("EGRAPH_IR_TRACEBACK"):
        return "internal error\n" + "".join(traceback.format_exception(error)).rstrip()
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"internal error in egraph-ir ({type(error).__name__} at {where}): {error}"


def _die_with_parent() -> None:
    """Nothing is written to standard input, so SIGIO means that it closed. That ends native code too."""
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)


if __name__ == "__main__":
    serve(int(sys.argv[1]))

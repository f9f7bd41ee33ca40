"""What passes between a batch and its workers."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Protocol

from egraph_ir.errors import Error


class UsageError(Error):
    """A fault in the call and not in one input. It stops the run, with exit status 2."""


class Status(Enum):
    OK = "ok"
    ERROR = "error"
    PASSED_OVER = "passed over"  # found in a folder, but no input after all


@dataclass(frozen=True)
class Job:
    """One input's work. Both paths are regular files on the machine that does it."""

    name: str  # what messages call the input
    source: Path
    target: Path  # scratch: the batch moves it to its place once it is whole
    in_folder: bool = False


@dataclass
class Outcome:
    status: Status = Status.OK
    stats: dict[str, Any] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)
    repeatable: bool = True  # False if a time limit had a say, so that another run may do better
    error: Error | None = None

    @staticmethod
    def failure(name: str, error: Error) -> Outcome:
        """The message starts with the input's name, even if the error lies in another file or in none."""
        told = error = Error(error.message, error.place)  # a subclass might import MLIR into the client
        if not f"{error.place}:".startswith(f"{name}:"):
            told = Error(f"{error.place}: {error.message}" if error.place else error.message, name)
        return Outcome(Status.ERROR, messages=[str(told)], error=error)


class Task(Protocol):
    """What a command does to each input. It is pickled, so it holds contents and never paths."""

    def run(self, job: Job) -> Outcome:
        """Write `job.target`, or raise `Error`. This is called in a worker."""

    def allowance(self, job: Job) -> float:
        """The seconds after which the worker is taken to be stuck."""

    def blank_stats(self) -> dict[str, Any]:
        """The fields that each line of `--stats` has, as an input that failed shows them."""

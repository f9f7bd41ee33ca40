"""The task of `opt` and `bufferize`: one file through the pipeline."""

from __future__ import annotations

import dataclasses
import math
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from egraph_ir.batch.job import Job, Outcome, Status
from egraph_ir.errors import Error
from egraph_ir.options import Options

if TYPE_CHECKING:
    from egraph_ir.pipeline import Result

MARKER = "// -----"
_MARKER_LINE = re.compile(rf"^[ \t]*{MARKER}(?!-)[^\r\n]*", re.MULTILINE)
_TRIAL = "func.func @trial(%x: i32) -> i32 { %y = arith.addi %x, %x : i32 return %y : i32 }"


@dataclass(frozen=True)
class Optimize:
    options: Options
    split: bool = False
    bytecode: bool = False
    keep_form: bool = False  # bytecode stays bytecode
    generic: bool = False
    debuginfo: bool = False

    def run(self, job: Job) -> Outcome:
        from egraph_ir import pipeline
        from egraph_ir.ir.parse import BYTECODE

        with job.source.open("rb") as stream:
            is_bytecode = stream.read(len(BYTECODE)) == BYTECODE
        pieces: Iterable[str | Path] = _pieces(job) if self.split and not is_bytecode else [job.source]
        outcome = Outcome()
        with job.target.open("wb") as target:
            for index, piece in enumerate(pieces):
                try:
                    result = pipeline.run(piece, self.options, job.name)
                except Error as error:
                    outcome.status = Status.ERROR
                    outcome.messages += Outcome.failure(job.name, error).messages
                    continue
                target.write(f"{MARKER}\n".encode() if index else b"")
                self._write(result, target, bytecode=self.bytecode or (self.keep_form and is_bytecode))
                outcome.messages += result.warnings
                outcome.stats = _combined(outcome.stats, self._stats(result))
                outcome.repeatable &= result.stop_reason != "time_limit"
        return outcome if outcome.status is Status.OK else Outcome(Status.ERROR, {}, outcome.messages)

    def allowance(self, job: Job) -> float:
        """Only saturation and extraction watch the time limit. The other stages grow with the input."""
        pieces = job.source.read_bytes().count(MARKER.encode()) + 1 if self.split else 1
        checking = 300 if self.options.verify else 0
        return 20 + pieces * (3 * self.options.time_limit + checking) + job.source.stat().st_size / 20_000

    def blank_stats(self) -> dict[str, Any]:
        blank: dict[str, Any] = dict.fromkeys(("stop_reason", "nodes", "cost_before", "cost_after"))
        blank |= {"unknown_ops": {}, "seconds": {}}
        return blank | ({"verified": "skipped"} if self.options.verify else {})

    def trial(self) -> tuple[Optimize, str] | None:
        """A small run that shows whether the user's own rules and cost load, if there are any."""
        if not (self.options.rules or self.options.disable) and isinstance(self.options.cost, str):
            return None
        return Optimize(dataclasses.replace(self.options, functions=(), verify=False)), _TRIAL

    def _write(self, result: Result, target: BinaryIO, *, bytecode: bool) -> None:
        from egraph_ir.ir.writer import write, write_bytecode

        started = time.perf_counter()
        if bytecode:
            target.write(write_bytecode(result.module))
        else:
            target.write(write(result.module, generic=self.generic, debuginfo=self.debuginfo).encode())
        result.seconds["write"] = time.perf_counter() - started

    def _stats(self, result: Result) -> dict[str, Any]:
        stats = {key: getattr(result, key) for key in self.blank_stats()}
        return stats | {key: None for key in ("cost_before", "cost_after") if not math.isfinite(stats[key])}


def _pieces(job: Job) -> Iterator[str]:
    """The text between markers, each after enough empty lines that places are those in the file."""
    from egraph_ir.ir.parse import decode, read_file

    line = 0
    for piece in _MARKER_LINE.split(decode(read_file(job.source, job.name))):
        yield "\n" * line + piece
        line += piece.count("\n")


def _combined(total: dict[str, Any], piece: dict[str, Any]) -> dict[str, Any]:
    """Numbers add up. A limit outweighs `saturated`, and `skipped` outweighs `passed`."""
    combined = dict(piece)
    for key, value in total.items():
        if isinstance(value, dict):
            counts = Counter(value)
            counts.update(piece[key])
            combined[key] = dict(counts)
        elif isinstance(value, str):
            combined[key] = piece[key] if value in ("saturated", "passed") else value
        else:
            combined[key] = None if None in (value, piece[key]) else value + piece[key]
    return combined

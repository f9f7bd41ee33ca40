"""The task of `opt` and `bufferize`: one file through the pipeline."""

from __future__ import annotations

import dataclasses
import functools
import math
import pkgutil
import re
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from egraph_ir.batch.job import Job, Outcome, Status
from egraph_ir.errors import Error, Mismatch
from egraph_ir.ir.isolation import load_lean_bindings
from egraph_ir.options import ONNX, CostFile, Options, has_suffix

MARKER = b"// -----"
_MARKER_LINE = re.compile(rb"^[ \t]*// (?:-----(?!-)|\*\*\* IR Dump )[^\r\n]*", re.MULTILINE)


@dataclass(frozen=True)
class Optimize:
    options: Options
    split: bool = False
    bytecode: bool = False
    keep_form: bool = False  # bytecode stays bytecode
    generic: bool = False
    debuginfo: bool = False

    def run(self, job: Job) -> Outcome:
        load_lean_bindings()
        from egraph_ir.ir.parse import BYTECODE

        if has_suffix(job.source, ONNX):
            # Its weights may lie in other files, whose changes the record of outputs would miss.
            converted = self._run_one(job.source, job, bytecode=self.bytecode)
            return dataclasses.replace(converted, repeatable=False)
        with job.source.open("rb") as stream:
            start = stream.read(len(BYTECODE))
        is_bytecode = start == BYTECODE
        if self.split and not is_bytecode:
            return self._run_pieces(job)
        outcome = None if is_bytecode else self._run_lightened(job)
        if outcome is None:
            bytecode = self.bytecode or (self.keep_form and is_bytecode)
            outcome = self._run_one(job.source, job, bytecode=bytecode)
        if not start:  # an empty module to MLIR, but mostly what a failed export leaves
            outcome.messages.insert(0, f"{job.name}: warning: the input is empty")
        return outcome

    def allowance(self, job: Job) -> float:
        """Only saturation and extraction watch the time limit. The other stages grow with the input."""
        pieces = job.source.read_bytes().count(MARKER) + 1 if self.split else 1
        checking = 300 if self.options.verify else 0
        return 20 + pieces * (3 * self.options.time_limit + checking) + job.source.stat().st_size / 20_000

    def blank_stats(self) -> dict[str, Any]:
        blank: dict[str, Any] = dict.fromkeys(("stop_reason", "nodes", "cost_before", "cost_after"))
        blank |= {"unknown_ops": {}, "seconds": {}}
        return blank | ({"verified": "skipped"} if self.options.verify else {})

    def trial(self) -> Optimize | None:
        """What shows, on an empty input, whether the user's own rules and cost load, if there are any."""
        if not (self.options.rules or self.options.disable) and isinstance(self.options.cost, str):
            return None
        return Optimize(dataclasses.replace(self.options, functions=(), verify=False))

    def _run_one(self, source: bytes | Path, job: Job, *, bytecode: bool) -> Outcome:
        from egraph_ir import pipeline
        from egraph_ir.ir.writer import print_to, write_bytecode_to

        try:
            result = pipeline.run(source, self.options, job.name)
        except Error as error:
            outcome = Outcome.failure(job.name, error)
            outcome.stats = {"verified": "failed"} if isinstance(error, Mismatch) else {}
            return outcome
        started = time.perf_counter()
        if bytecode:
            write_bytecode_to(str(job.target), result.module)
        else:
            print_to(str(job.target), result.module, generic=self.generic, debuginfo=self.debuginfo)
        result.seconds["write"] = time.perf_counter() - started
        stats = {key: getattr(result, key) for key in self.blank_stats()}
        stats |= {key: None for key in ("cost_before", "cost_after") if not math.isfinite(stats[key])}
        repeatable = result.stop_reason != "time_limit" and not _has_neighbours(self.options.cost)
        return Outcome(Status.OK, stats, result.warnings, repeatable)

    def _run_lightened(self, job: Job) -> Outcome | None:
        """Text to text, with the weights set aside. None if there are none, or if MLIR has to see them."""
        from egraph_ir.ir import weights
        from egraph_ir.ir.source import load

        needs_data = self.options.verify or self.options.to_linalg or self.options.fold_weights
        if self.bytecode or needs_data or job.source.stat().st_size < weights.SMALLEST:
            return None
        light = weights.lighten(load(job.source, job.name))
        if not light.weights:
            return None
        outcome = self._run_one(light.text, job, bytecode=False)
        if outcome.status is not Status.OK:  # the fault may be a stand-in's, and its column would be off
            return None
        printed = job.target.read_bytes()
        with job.target.open("wb") as file:
            light.restore(printed, file)
        return outcome

    def _run_pieces(self, job: Job) -> Outcome:
        """Each piece's faults are told, and one of them fails the file."""
        from egraph_ir.ir.source import load

        outcomes, texts, line = [], [], 0
        for piece in _MARKER_LINE.split(load(job.source, job.name)):
            # The empty lines in front make its places those in the file.
            outcomes.append(outcome := self._run_one(b"\n" * line + piece, job, bytecode=False))
            texts.append(job.target.read_bytes() if outcome.status is Status.OK else b"")
            line += piece.count(b"\n")
        if failed := [outcome for outcome in outcomes if outcome.status is Status.ERROR]:
            return Outcome(Status.ERROR, failed[0].stats, [line for one in failed for line in one.messages])
        job.target.write_bytes((MARKER + b"\n").join(texts))
        stats = functools.reduce(_combined, [outcome.stats for outcome in outcomes])
        messages = [line for outcome in outcomes for line in outcome.messages]
        return Outcome(Status.OK, stats, messages, all(outcome.repeatable for outcome in outcomes))


def _has_neighbours(cost: object) -> bool:
    """Whether a cost file may use other files beside it, whose changes the record of outputs would miss."""
    if not isinstance(cost, CostFile):
        return False
    folder, words = Path(cost.name).resolve().parent, set(re.findall(rb"\w+", cost.data))
    modules = (found.name.encode() for found in pkgutil.iter_modules([str(folder)]))
    return b"__file__" in words or bool(words.intersection(modules) - {Path(cost.name).stem.encode()})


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

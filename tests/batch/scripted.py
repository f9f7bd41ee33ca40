"""A task for tests, which does what its input says, and a way to run it."""

import ctypes
import json
import os
import resource
import signal
import time
from dataclasses import dataclass

from egraph_ir.batch.inputs import MLIR, find_inputs, pair_with_outputs
from egraph_ir.batch.job import Outcome
from egraph_ir.batch.run import Settings, run_batch
from egraph_ir.errors import Error

hoard = []


@dataclass(frozen=True)
class Scripted:
    suffix: str = "!"

    def run(self, job):
        text = job.source.read_text()
        job.target.write_text(text + self.suffix)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        match text:
            case "bad":
                raise Error("it is bad", f"{job.name}:1:2")
            case "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            case "crash":
                ctypes.string_at(1)
            case "hang" | "sleep":
                time.sleep(600)
            case "memory":
                bytearray(1 << 60)
            case "bug":
                raise KeyError("oops")
            case "print":
                print("chatter")
            case "grow":
                hoard.append(b"x" * (300 << 20))
            case "swell":
                hoard.append(b"x" * (300 << 20))
                time.sleep(30)
            case "edit":
                job.source.write_text("edited by the user")
        return Outcome(stats={"pid": os.getpid()}, repeatable=text != "hurried")

    def allowance(self, job):
        return 1 if job.source.read_text() == "hang" else 600

    def blank_stats(self):
        return {"pid": None}


def make_inputs(root, *texts):
    (root / "in").mkdir(exist_ok=True)
    for index, text in enumerate(texts):
        (root / "in" / f"{index}.mlir").write_text(text)


def run(root, task=None, *, in_place=False, **settings):
    """Run on `root`/in into `root`/out, and give the exit status and the statistics."""
    work = pair_with_outputs(find_inputs([root / "in"]), MLIR, None, root / "out", in_place=in_place)
    status = run_batch(task or Scripted(), work, Settings(stats=root / "stats", summary=True, **settings))
    return status, [json.loads(line) for line in (root / "stats").read_text().splitlines()]


def outputs(root):
    return {path.name: path.read_text() for path in (root / "out").glob("*")}

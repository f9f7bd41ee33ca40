"""Run `egraph-ir opt` on many small files, a tenth of them bad, and kill workers on the way.

    python benchmarks/batch_faults.py [--files 10000] [--kills 10] [-j 2]

It exits with 1 if a file is not accounted for, or if the workers' memory grows by more than a quarter.
"""

import argparse
import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil

PROGRAM = """\
func.func @f{n}(%x: i32) -> i32 {{
  %zero = arith.constant 0 : i32
  %n = arith.constant {n} : i32
  %0 = arith.addi %x, %zero : i32
  %1 = arith.xori %0, %n : i32
  return %1 : i32
}}
"""
DAMAGE = [
    lambda text: text[:100],
    lambda text: text.replace("addi", "addf"),
    lambda text: text.replace("arith.addi", "addi"),
    lambda text: "\0\1\2" + text,
    lambda text: "module {" * 300,
]


@dataclass
class Watch:
    kills: int = 0
    workers: list[int] = field(default_factory=list)  # the largest worker's resident bytes, over time
    client: list[int] = field(default_factory=list)


def write_inputs(folder: Path, count: int) -> set[str]:
    """The names of the bad files."""
    folder.mkdir()
    for n in range(count):
        text = PROGRAM.format(n=n + 1)
        (folder / f"{n:06}.mlir").write_text(text if n % 10 else DAMAGE[n // 10 % len(DAMAGE)](text))
    return {f"{n:06}.mlir" for n in range(0, count, 10)}


def watch(client: psutil.Popen, out: Path, kill_at: list[int]) -> Watch:
    """Kill a worker as each of the numbered outputs appears."""
    seen, choose = Watch(), random.Random(0).choice
    while client.poll() is None:
        time.sleep(0.1)
        with contextlib.suppress(psutil.NoSuchProcess, ValueError):
            workers = client.children()
            seen.workers.append(max(worker.memory_info().rss for worker in workers))
            seen.client.append(client.memory_info().rss)
            if kill_at and any((out / f"{kill_at[0] + n:06}.mlir").exists() for n in range(3)):
                choose(workers).kill()
                kill_at.pop(0)
                seen.kills += 1
    return seen


def faults(root: Path, bad: set[str], kills: int) -> list[str]:
    stats = [json.loads(line) for line in (root / "stats").read_text().splitlines()]
    failed = {Path(line["input"]).name for line in stats if line["status"] == "error"}
    killed = {Path(line["input"]).name for line in stats if "was killed" in line.get("error", "")}
    named = {Path(line.partition(":")[0]).name for line in (root / "log").read_text().splitlines()[:-1]}
    inputs, outputs = (sorted(os.listdir(root / folder)) for folder in ("in", "out"))
    checks = {
        "each input has one line of statistics": [Path(line["input"]).name for line in stats] == inputs,
        "each input has an output or failed": sorted([*outputs, *failed]) == inputs,
        "each failure is named on standard error": named == failed,
        "only bad files and those of killed workers fail": failed == bad | killed,
        "a kill costs at most one file": len(killed) <= kills,
        "each output is its own input's": all(
            f"@f{int(name[:6]) + 1}(" in (root / "out" / name).read_text() for name in outputs
        ),
    }
    return [claim for claim, holds in checks.items() if not holds]


def quarters(samples: list[int]) -> list[int]:
    """The peak in each quarter of the run, in MB."""
    step = -(-len(samples) // 4)
    return [max(samples[start : start + step]) // 10**6 for start in range(0, len(samples), step)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("-j", default="2")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as log:
        root = Path(scratch)
        bad = write_inputs(root / "in", args.files)
        call = [sys.executable, "-m", "egraph_ir", "opt", "in", "--out-dir", "out", "--stats", "stats"]
        env = os.environ | {"XDG_CACHE_HOME": scratch}
        client = psutil.Popen([*call, "-j", args.j], cwd=root, stderr=log, stdin=subprocess.DEVNULL, env=env)
        # The kills fall in the first third, so that the last workers live long enough to show a leak.
        seen = watch(
            client, root / "out", [(n + 1) * args.files // 3 // args.kills for n in range(args.kills)]
        )
        untrue = faults(root, bad, seen.kills)
        print((root / "log").read_text().splitlines()[-1])
    workers = quarters(seen.workers)
    print(f"{len(bad)} bad files, {seen.kills} workers killed")
    print(f"peak MB in each quarter: largest worker {workers}, client {quarters(seen.client)}")
    if max(workers) > 1.25 * workers[0]:
        untrue.append("the workers' memory stays flat")
    for claim in untrue:
        print(f"untrue: {claim}")
    return 1 if untrue else 0


if __name__ == "__main__":
    sys.exit(main())

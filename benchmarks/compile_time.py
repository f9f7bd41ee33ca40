"""Whole-process compile time beside stock `mlir-opt` 22: one large model, and a folder of small files.

python benchmarks/compile_time.py [FOLDER] [--repeat 3]
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).parent.parent
MODEL = ROOT / "benchmarks" / "programs" / "models" / "gpt2_12l.mlir"
MLIR_OPT = Path(os.environ.get("LLVM22_BIN", "/usr/lib/llvm-22/bin"), "mlir-opt")
OURS = [sys.executable, "-m", "egraph_ir", "opt"]
CLEAN = ["--canonicalize", "--cse", "--canonicalize"]
BUFFERIZE = [
    *CLEAN,
    "--linalg-fuse-elementwise-ops",
    "--canonicalize",
    "--convert-tensor-to-linalg",
    "--eliminate-empty-tensors",
    "--one-shot-bufferize=bufferize-function-boundaries"
    " function-boundary-type-conversion=identity-layout-map",
    *CLEAN,
    "--buffer-deallocation-pipeline",
    "--canonicalize",
]

Command = Sequence[str | Path]


def seconds(commands: Sequence[Command]) -> tuple[float, float]:
    """On the clock, and of the processor."""
    start, spent = time.perf_counter(), processor_seconds()
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start, processor_seconds() - spent


def processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(title: str, runs: dict[str, list[Command]], repeat: int) -> None:
    """The runs take turns, and each counts with its fastest time."""
    times = [{name: seconds(commands) for name, commands in runs.items()} for _ in range(repeat)]
    best = {name: [min(one[name][kind] for one in times) for kind in range(2)] for name in runs}
    for name, taken in best.items():
        cells = [
            f"{own:.2f} | "
            + (f"{own / best['mlir-opt'][kind]:.2f}" if "mlir-opt" in best else "mlir-opt is not installed")
            for kind, own in enumerate(taken)
        ]
        print(f"| {title} | {name} | {' | '.join(cells)} |", flush=True)


def stock(path: Path, flags: Sequence[str]) -> Command:
    return [MLIR_OPT, path, "--allow-unregistered-dialect", "--mlir-disable-threading", *flags]


def succeeds(command: Command) -> bool:
    return subprocess.run(command, check=False, capture_output=True).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "tests" / "programs")
    parser.add_argument("--repeat", type=int, default=3)
    args = parser.parse_args()
    files = sorted(args.folder.rglob("*.mlir"))
    if MLIR_OPT.exists():
        for path in [path for path in files if not succeeds(stock(path, CLEAN))]:
            print(f"{path.name} is left out: mlir-opt fails on it", file=sys.stderr)
            files.remove(path)
    print(
        "| Input | Tool | Seconds | Over stock | Processor seconds | Over stock |\n|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as out:
        for number, path in enumerate(files):
            shutil.copy(path, Path(small, f"{number}.mlir"))
        model: dict[str, list[Command]] = {"opt --bufferize": [[*OURS, MODEL, "--bufferize"]]}
        folder: dict[str, list[Command]] = {
            f"opt -j {jobs}": [[*OURS, small, "--out-dir", out, "--no-cache", "-j", jobs]] for jobs in "12"
        }
        if MLIR_OPT.exists():
            model["mlir-opt"] = [stock(MODEL, BUFFERIZE)]
            folder["mlir-opt"] = [stock(path, CLEAN) for path in files]
        compare("GPT-2", model, args.repeat)
        compare(f"{len(files)} small files", folder, args.repeat)


if __name__ == "__main__":
    main()

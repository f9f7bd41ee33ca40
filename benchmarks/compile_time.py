"""Whole-process compile time: a model and small files beside stock `mlir-opt` 22, and `jit` beside IREE.

python benchmarks/compile_time.py [FOLDER] [--repeat 3]
"""

import argparse
import compileall
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from real_size import PROGRAMS, Program

import egraph_ir.extract
import egraph_ir.rules
from egraph_ir.ir.reader import read
from egraph_ir.ir.writer import write

ROOT = Path(__file__).parent.parent
MODEL = PROGRAMS / "models" / "gpt2_12l.mlir"
MLIR_OPT = Path(os.environ.get("LLVM22_BIN", "/usr/lib/llvm-22/bin"), "mlir-opt")
OURS = [sys.executable, "-m", "egraph_ir", "opt"]
JIT = "import egraph_ir, pathlib, sys; egraph_ir.jit(pathlib.Path(sys.argv[1]), fast_math=len(sys.argv) > 2)"
IREE = [
    Path(sys.executable).with_name("iree-compile"),
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]
TILED = ["--iree-opt-data-tiling", "--iree-opt-level=O3"]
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
        subprocess.run(command, check=command[0] != IREE[0], capture_output=True)
    return time.perf_counter() - start, processor_seconds() - spent


def processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(title: str, runs: dict[str, list[Command]], repeat: int) -> None:
    """The runs take turns, and the last is the peer. Under other load a short run finds a quiet moment more
    often than a long one, so the means come first.
    """
    turns = [{name: seconds(commands) for name, commands in runs.items()} for _ in range(repeat)]
    figures = {}
    for name in runs:
        clock, processor = zip(*(turn[name] for turn in turns))
        figures[name] = statistics.mean(clock), statistics.mean(processor), min(processor)
    for name, taken in figures.items():
        cells = [f"{own:.2f} ({own / peer:.2f})" for own, peer in zip(taken, figures[list(runs)[-1]])]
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
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or NumPy's idle threads would spin as it is imported
    files = sorted(args.folder.rglob("*.mlir"))
    if not MLIR_OPT.exists():
        parser.error(f"{MLIR_OPT} is not installed")
    for path in [path for path in files if not succeeds(stock(path, CLEAN))]:
        print(f"{path.name} is left out: mlir-opt fails on it", file=sys.stderr)
        files.remove(path)
    for package in (egraph_ir, egraph_ir.extract, egraph_ir.rules):  # as pip does when it installs them
        compileall.compile_dir(package.__path__[0], quiet=1)
    print("| Input | Tool | Seconds | Processor seconds | The least of those |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as out:
        for number, path in enumerate(files):
            shutil.copy(path, Path(small, f"{number}.mlir"))
        model: dict[str, list[Command]] = {"opt --bufferize": [[*OURS, MODEL, "--bufferize"]]}
        folder: dict[str, list[Command]] = {
            f"opt -j {jobs}": [[*OURS, small, "--out-dir", out, "--no-cache", "-j", jobs]] for jobs in "12"
        }
        model["mlir-opt"] = [stock(MODEL, BUFFERIZE)]
        folder["mlir-opt"] = [stock(path, CLEAN) for path in files]
        compare("GPT-2", model, args.repeat)
        compare(f"{len(files)} small files", folder, args.repeat)
        embedded = Program(PROGRAMS / "full/gpt2_block.mlir").embedded()
        (block := Path(out, "block.mlir")).write_text(write(read(embedded)))
        jit: Command = [sys.executable, "-c", JIT, block]
        iree: Command = [*IREE, block, "-o", os.devnull]
        peer = "iree-compile, tiled" + ", until it fails" * (not succeeds([*iree, *TILED]))
        runs = {"jit": jit, "jit, fast-math": [*jit, "fast"], "iree-compile": iree, peer: [*iree, *TILED]}
        compare("GPT-2 block with weights", {name: [one] for name, one in runs.items()}, args.repeat)


if __name__ == "__main__":
    main()

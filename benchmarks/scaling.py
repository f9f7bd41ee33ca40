"""How the time and memory of `egraph-ir opt --bufferize` grow from 3,000 to 30,000 ops.

python benchmarks/scaling.py [--ops 3000 30000] [SHAPE ...]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

TENSOR = "tensor<64xf32>"


def integers(ops: int) -> Iterator[str]:
    """A chain of integer ops, each with one operand from far back."""
    pick = random.Random(0)
    yield "func.func @main(%v0: i32, %v1: i32) -> i32 {"
    for n in range(2, ops):
        name = pick.choice(["addi", "muli", "xori", "subi"])
        yield f"%v{n} = arith.{name} %v{n - 1}, %v{pick.randrange(n - 1)} : i32"
    yield f"return %v{ops - 1} : i32 }}"


def ladder(ops: int) -> Iterator[str]:
    """Elementwise ops, each of the two before it."""
    yield f"func.func @main(%v0: {TENSOR}, %v1: {TENSOR}) -> {TENSOR} {{"
    yield f"%e = tensor.empty() : {TENSOR}"
    for n in range(2, ops):
        ins = f"ins(%v{n - 1}, %v{n - 2} : {TENSOR}, {TENSOR})"
        yield f"%v{n} = linalg.{('add', 'mul', 'sub')[n % 3]} {ins} outs(%e : {TENSOR}) -> {TENSOR}"
    yield f"return %v{ops - 1} : {TENSOR} }}"


def slices(ops: int) -> Iterator[str]:
    """A tensor in which one slice after another is read, changed and put back."""
    pick, part = random.Random(0), "tensor<4xf32>"
    yield f"func.func @main(%v0: {TENSOR}) -> {TENSOR} {{"
    for n in range(ops // 3):
        where = f"[{pick.randrange(60)}] [4] [1]"
        yield f"%s{n} = tensor.extract_slice %v{n}{where} : {TENSOR} to {part}"
        yield f"%t{n} = linalg.exp ins(%s{n} : {part}) outs(%s{n} : {part}) -> {part}"
        yield f"%v{n + 1} = tensor.insert_slice %t{n} into %v{n}{where} : {part} into {TENSOR}"
    yield f"return %v{ops // 3} : {TENSOR} }}"


def loops(ops: int) -> Iterator[str]:
    """Loops in a row, each updating the tensor of the one before."""
    yield f"func.func @main(%v0: {TENSOR}, %n: index, %x: f32) -> {TENSOR} {{"
    yield "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index"
    for n in range(ops // 5):
        yield f"%v{n + 1} = scf.for %i = %c0 to %n step %c1 iter_args(%t = %v{n}) -> {TENSOR} {{"
        yield f"%old = tensor.extract %t[%i] : {TENSOR} %new = arith.mulf %old, %x : f32"
        yield f"%u = tensor.insert %new into %t[%i] : {TENSOR} scf.yield %u : {TENSOR} }}"
    yield f"return %v{ops // 5} : {TENSOR} }}"


SHAPES = {shape.__name__: shape for shape in (integers, ladder, slices, loops)}


def measure(path: Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of one whole process, with its worker."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "egraph_ir", "opt", path, "--bufferize", "-o", f"{path}.out"]
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{path.name} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), metavar="SHAPE")
    parser.add_argument("--ops", type=int, nargs=2, default=[3000, 30000])
    args = parser.parse_args()
    print("| Shape | Seconds | Growth | Megabytes | Growth |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.shapes:
            figures = []
            for ops in args.ops:
                (path := Path(folder, f"{name}-{ops}.mlir")).write_text("\n".join(SHAPES[name](ops)))
                figures.append(measure(path))
            cells = [f"{small:.1f} to {large:.1f} | {large / small:.1f}" for small, large in zip(*figures)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

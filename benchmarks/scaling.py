"""How the time and memory of `egraph-ir opt --bufferize` grow from 3,000 to 30,000 ops.

python benchmarks/scaling.py [--ops 3000 30000] [SHAPE ...]
"""

import argparse
import functools
import itertools
import os
import random
import re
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


def clamped_loops(ops: int) -> Iterator[str]:
    """Loops in a row over one range, each reading at a clamped offset of its own."""
    yield f"func.func @main(%v0: {TENSOR}, %n: index) -> {TENSOR} {{"
    yield "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index"
    for n in range(ops // 5):
        yield f"%v{n + 1} = scf.for %i = %c0 to %n step %c1 iter_args(%t = %v{n}) -> {TENSOR} {{"
        yield f"%j = affine.min affine_map<(i) -> (i + {n + 1}, 63)>(%i)"
        yield f"%x = tensor.extract %t[%j] : {TENSOR}"
        yield f"%u = tensor.insert %x into %t[%i] : {TENSOR} scf.yield %u : {TENSOR} }}"
    yield f"return %v{ops // 5} : {TENSOR} }}"


def shuffles(ops: int) -> Iterator[str]:
    """Rounds of expand_shape, transpose, collapse_shape and exp, whose maps double when they compose."""
    flat = "tensor<120xf32>"
    yield f"func.func @main(%v0: {flat}) -> {flat} {{ %flat = tensor.empty() : {flat}"
    for n in range(ops // 5):
        rows = (2, 3, 4, 5, 6, 8)[n % 6]
        wide, tall = f"tensor<{rows}x{120 // rows}xf32>", f"tensor<{120 // rows}x{rows}xf32>"
        yield f"%w{n} = tensor.expand_shape %v{n} [[0, 1]] output_shape [{rows}, {120 // rows}]"
        yield f": {flat} into {wide}"
        yield f"%e{n} = tensor.empty() : {tall}"
        yield f"%t{n} = linalg.transpose ins(%w{n} : {wide}) outs(%e{n} : {tall}) permutation = [1, 0]"
        yield f"%c{n} = tensor.collapse_shape %t{n} [[0, 1]] : {tall} into {flat}"
        yield f"%v{n + 1} = linalg.exp ins(%c{n} : {flat}) outs(%flat : {flat}) -> {flat}"
    yield f"return %v{ops // 5} : {flat} }}"


def matmuls(ops: int) -> Iterator[str]:
    """A chain of matrix products, which `--fast-math` may associate in any way."""
    pick = random.Random(0)
    sizes = [pick.randrange(2, 40) for _ in range(ops // 3 + 2)]
    given = [f"tensor<{rows}x{columns}xf32>" for rows, columns in itertools.pairwise(sizes)]
    made = [f"tensor<{sizes[0]}x{columns}xf32>" for columns in sizes[1:]]
    arguments = "".join(f", %m{n}: {of}" for n, of in enumerate(given) if n)
    yield f"func.func @main(%v0: {given[0]}{arguments}) -> {made[-1]} {{ %zero = arith.constant 0.0 : f32"
    for n, of in list(enumerate(made))[1:]:
        yield f"%e{n} = tensor.empty() : {of}"
        yield f"%f{n} = linalg.fill ins(%zero : f32) outs(%e{n} : {of}) -> {of}"
        yield f"%v{n} = linalg.matmul ins(%v{n - 1}, %m{n} : {made[n - 1]}, {given[n]})"
        yield f"outs(%f{n} : {of}) -> {of}"
    yield f"return %v{len(made) - 1} : {made[-1]} }}"


def pads(ops: int) -> Iterator[str]:
    """Pads in a row, with one padding value."""
    of = [f"tensor<{4 + 3 * n}xf32>" for n in range(ops // 2 + 1)]
    yield f"func.func @main(%v0: {of[0]}, %x: f32) -> {of[-1]} {{"
    for n in range(ops // 2):
        yield f"%v{n + 1} = tensor.pad %v{n} low[1] high[2] {{ ^bb0(%i: index): tensor.yield %x : f32 }}"
        yield f": {of[n]} to {of[n + 1]}"
    yield f"return %v{ops // 2} : {of[-1]} }}"


def doublings(ops: int) -> Iterator[str]:
    """`x = concat(x, x)`, from a dynamic size."""
    of = "tensor<?xf32>"
    yield f"func.func @main(%v0: {of}) -> {of} {{"
    for n in range(ops):
        yield f"%v{n + 1} = tensor.concat dim(0) %v{n}, %v{n} : ({of}, {of}) -> {of}"
    yield f"return %v{ops} : {of} }}"


def layers(ops: int) -> Iterator[str]:
    """Blocks of GPT-2 in a row, each with its own weights, on which the laws of algebra search."""
    text = (Path(__file__).parent / "programs" / "full" / "gpt2_block.mlir").read_text()
    parts = re.search(r"(?s)(.*?)module {.*?@main\(%arg0: (\S+), (.*?)\) -> .*?\n(.*)return (%\w+)", text)
    aliases, of, weights, body, result = parts.groups()
    arguments, bodies, value = [f"%x: {of}"], [], "%x"
    for n in range(ops // 250):
        own = functools.partial(re.sub, r"%(\w+)", rf"%layer{n}_\1")
        arguments.append(own(weights))
        bodies.append(re.sub(rf"%layer{n}_arg0\b", value, own(body)))
        value = own(result)
    yield f"{aliases} func.func @main({', '.join(arguments)}) -> {of} {{"
    yield from bodies
    yield f"return {value} : {of} }}"


SHAPES = {
    shape.__name__: shape
    for shape in (integers, ladder, slices, loops, clamped_loops, shuffles, matmuls, pads, doublings, layers)
}
FLAGS = {"matmuls": ["--fast-math"], "layers": ["--fast-math", "--cost", "speed"]}


def measure(path: Path, flags: list[str]) -> tuple[float, float]:
    """The seconds and the peak megabytes of one whole process, with its worker."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "egraph_ir", "opt", path, "--bufferize", *flags, "-o", f"{path}.out"]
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
                figures.append(measure(path, FLAGS.get(name, [])))
            cells = [f"{small:.1f} to {large:.1f} | {large / small:.1f}" for small, large in zip(*figures)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

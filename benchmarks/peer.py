"""Memory and run time of our output beside stock MLIR 22's, as Markdown.

Stock gets its best over the pipelines in stock.py, for each figure and each program.
"""

import argparse
import statistics
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import stock
from counting import PROGRAMS, arguments, counts
from native import Kernel

import egraph_ir
from egraph_ir.ir.elements import dtype_of
from egraph_ir.ir.nodes import Module
from egraph_ir.ir.reader import read
from egraph_ir.ir.types import element_of
from egraph_ir.ir.writer import write

FIGURES = {
    "allocations": "allocations",
    "bytes allocated": "allocated",
    "peak": "peak",
    "bytes written": "written",
}
DYNAMIC_SIZE = 50  # above the tile sizes and no multiple of them, so that whole and partial tiles both run
NOT_TIMED = {"gpt2_12l"}  # LLVM takes minutes to compile it
ROUNDS, SECONDS_A_ROUND = 15, 0.01

Pair = tuple[float, float]  # ours, and stock's best


def ours(path: Path, cost: str) -> Module:
    return read(egraph_ir.optimize(path, cost=cost, bufferize=True).text)


def rivals(path: Path) -> list[Module]:
    """The distinct programs that the pipelines give."""
    found = {}
    for name, passes in stock.PIPELINES.items():
        try:
            module = stock.bufferized(path.read_text(), passes)
        except stock.Failed as error:
            print(f"{path.name}: stock's pipeline '{name}' is left out: {error}", file=sys.stderr)
        else:
            found[write(module)] = module
    if not found:
        sys.exit(f"{path.name}: no stock pipeline works")
    return list(found.values())


def memory(module: Module) -> list[int]:
    counted = counts(module, DYNAMIC_SIZE)
    return [getattr(counted, field) for field in FIGURES.values()]


def microseconds(path: Path, others: list[Module]) -> Pair:
    """The programs take turns, so that a busy moment hits them alike. Each keeps its best round."""
    main = stock.main_of(read(path))
    inputs = [
        given.values.astype(dtype_of(element_of(arg.type)))
        for given, arg in zip(arguments(main, DYNAMIC_SIZE), main.body.args)
    ]
    kernels = [Kernel(module, inputs) for module in (ours(path, "speed"), *others)]
    own = kernels[0].results()
    for kernel in kernels[1:]:
        for result, expected in zip(own, kernel.results(), strict=True):
            np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-5, err_msg=path.name)
    calls = [1 + int(SECONDS_A_ROUND / kernel.seconds(3)) for kernel in kernels]
    rounds = [list(map(Kernel.seconds, kernels, calls)) for _ in range(ROUNDS)]
    best = np.min(rounds, axis=0) * 1e6
    return best[0], min(best[1:])


def compared(path: Path, *, timed: bool) -> list[Pair | None]:
    others = rivals(path)
    best = map(min, zip(*map(memory, others)))
    pairs: list[Pair | None] = list(zip(memory(ours(path, "memory")), best))
    if timed:
        pairs.append(None if path.stem in NOT_TIMED else microseconds(path, others))
    return pairs


def mean_ratio(pairs: Iterable[Pair | None]) -> str:
    """A zero counts as one, so that a program with no allocation has a ratio."""
    ratios = [max(own, 1) / max(theirs, 1) for own, theirs in filter(None, pairs)]
    return f"**{statistics.geometric_mean(ratios):.2f}**" if ratios else "-"


def row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(cells: Sequence[str]) -> None:
    print()
    row(cells)
    row(["---", *["---:"] * (len(cells) - 1)])


def beside_stock(paths: list[Path], *, timed: bool) -> None:
    print("Each cell is ours / stock's best. The last row is the geometric mean of those ratios.")
    for folder in dict.fromkeys(path.parent for path in paths):
        heading([folder.name, *FIGURES, *["run time, µs"] * timed])
        table = []
        for path in (path for path in paths if path.parent == folder):
            table.append(pairs := compared(path, timed=timed))
            row([path.stem, *(f"{pair[0]:,.0f} / {pair[1]:,.0f}" if pair else "-" for pair in pairs)])
        row(["**geometric mean**", *map(mean_ratio, zip(*table))])


def alone(paths: list[Path]) -> None:
    print(f"Stock MLIR 22 is not in {stock.BIN} (set LLVM22_BIN): our figures alone, with no run time.")
    heading(["program", *FIGURES])
    for path in paths:
        row([path.stem, *(f"{figure:,}" for figure in memory(ours(path, "memory")))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only programs with this in FOLDER/FILE")
    parser.add_argument("--time", action="store_true", help="also compile at -O3 and run; needs cc")
    args = parser.parse_args()
    paths = [
        path
        for folder in ("models", "tiled")
        for path in sorted((PROGRAMS / folder).glob("*.mlir"))
        if any(name in f"{folder}/{path.name}" for name in args.names or [""])
    ]
    if not paths:
        parser.error(f"no program matches {', '.join(args.names)}")
    if stock.is_installed():
        beside_stock(paths, timed=args.time)
    else:
        alone(paths)


if __name__ == "__main__":
    main()

"""The verdicts of `equivalent` on programs paired with stock's canonical form, and with mutants.

python benchmarks/equivalence.py [FILE_OR_FOLDER ...] [--mutants 3] [--keep DIR]

A mutant has one op swapped for another. It may still compute the same, as when the op is dead, so each one
that is not refuted is listed, and saved by `--keep`.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import stock

import egraph_ir

PROGRAMS = Path(__file__).parents[1] / "tests" / "programs"
CANONICAL = ("--canonicalize", "--cse")
_PAIRS = """arith.addi arith.subi    arith.muli arith.addi    arith.andi arith.ori    arith.xori arith.ori
    arith.addf arith.subf    arith.mulf arith.addf    arith.divf arith.mulf    arith.divsi arith.remsi
    arith.divui arith.remui    arith.floordivsi arith.ceildivsi    arith.minsi arith.maxsi
    arith.minui arith.maxui    arith.minimumf arith.maximumf    arith.minnumf arith.maxnumf
    arith.extsi arith.extui    arith.shli arith.shrui    arith.shrsi arith.shrui    arith.sitofp arith.uitofp
    math.exp math.tanh    math.absf arith.negf    affine.min affine.max    floordiv ceildiv
    eq ne    slt sge    sle sgt    ult uge    ule ugt    olt oge    ole ogt    oeq one"""
_LEFT, _RIGHT = _PAIRS.split()[::2], _PAIRS.split()[1::2]
SWAPS = dict(zip(_RIGHT, _LEFT)) | dict(zip(_LEFT, _RIGHT))


def mutants(text: str, count: int) -> Iterator[str]:
    sites = [found for found in re.finditer(r"(?<= )[a-z.]+\b", text) if found[0] in SWAPS]
    for site in random.Random(text).sample(sites, min(count, len(sites))):
        try:
            yield stock.tool("mlir-opt", text=text[: site.start()] + SWAPS[site[0]] + text[site.end() :])
        except stock.Failed:  # the other op does not take this one's flags
            continue


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", type=Path, default=[PROGRAMS])
    parser.add_argument("--mutants", type=int, default=3, help="at most, for each program")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    args = parser.parse_args()
    paths = [path for given in args.inputs for path in sorted(given.rglob("*.mlir")) or [given]]
    tallies = {"canonical": Counter[str](), "mutant": Counter[str]()}
    for path in paths:
        text = stock.tool("mlir-opt", text=path.read_text())
        others = [("mutant", "refuted", mutant) for mutant in mutants(text, args.mutants)]
        try:
            others.append(("canonical", "proved", stock.tool("mlir-opt", *CANONICAL, text=text)))
        except stock.Failed as error:
            print(f"{path.stem}: no canonical form: {error}")
        for n, (kind, expected, other) in enumerate(others):
            status = egraph_ir.equivalent(text, other).status
            tallies[kind][status] += 1
            if status != expected:
                print(f"{path.stem}: {kind} {n}: {status}", flush=True)
                if args.keep:
                    args.keep.mkdir(parents=True, exist_ok=True)
                    (args.keep / f"{path.stem}.{n}.mlir").write_text(other)
    for kind, tally in tallies.items():
        print(f"{kind}: " + ", ".join(f"{count} {status}" for status, count in tally.most_common()))


if __name__ == "__main__":
    main()

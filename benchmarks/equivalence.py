"""The verdicts of `equivalent`, on three kinds of pairs.

python benchmarks/equivalence.py stock [FILE_OR_FOLDER ...] [--mutants 3] [--keep DIR]
python benchmarks/equivalence.py own [FILE_OR_FOLDER ...]
python benchmarks/equivalence.py generated [--mutants 5000] [--seed 0] [--keep DIR]

`stock` pairs each program with stock's canonical form, and with mutants that have one op swapped for another.
A mutant may still compute the same, as when the op is dead, so each one that is not refuted is listed.
`own` asks whether our outputs refine each program. `generated` gives mutants of generated programs and of
their memref forms to the validator alone, and lists each proved one that the interpreter tells apart.
"""

import argparse
import contextlib
import itertools
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import stock

import egraph_ir
from egraph_ir.check.validator import Validator
from egraph_ir.check.verify import verify
from egraph_ir.ir.reader import read
from egraph_ir.options import Options
from egraph_ir.pipeline import run

TESTS = Path(__file__).parents[1] / "tests"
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


Tallies = dict[str, Counter[str]]


def edited(text: str, pick: random.Random) -> str:
    """The text with one op, number, operand or flag changed, or one line gone. It may not be valid."""
    names = re.findall(r"%[\w#]+", text)
    pattern, edit = pick.choice(
        [
            ("|".join(rf"(?<= ){re.escape(name)}\b" for name in SWAPS), lambda found: SWAPS[found[0]]),
            (r"(?<=[ \[])-?\d+(?=[ ,\])])", lambda found: str(int(found[0]) + pick.choice((1, -1)))),
            *[(r"%[\w#]+(?=[,)\]\[]| :| into)", lambda found: pick.choice(names))] * 3,
            (r"(%\w+), (%\w+)", lambda found: f"{found[2]}, {found[1]}"),
            (r"\bd(\d)(?=[^>]*\)>)", lambda found: f"d{int(found[1]) ^ 1}"),
            (r"arith.(add|sub|mul|shl)i %\w+, %\w+", lambda found: f"{found[0]} overflow<nsw>"),
            (r"(?m)^ *(memref|linalg|cf)\.\w+ .*[^{]$", lambda found: ""),
        ]
    )
    if not (sites := list(re.finditer(pattern, text))):
        return text
    site = pick.choice(sites)
    return text[: site.start()] + edit(site) + text[site.end() :]


def keep(args: argparse.Namespace, name: str, text: str) -> None:
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
        (args.keep / f"{name}.mlir").write_text(text)


def paths(args: argparse.Namespace) -> list[Path]:
    return [path for given in args.inputs for path in sorted(given.rglob("*.mlir")) or [given]]


def against_stock(args: argparse.Namespace, tallies: Tallies) -> None:
    for path in paths(args):
        text = stock.tool("mlir-opt", text=path.read_text())
        others = [("mutant", "refuted", mutant) for mutant in mutants(text, args.mutants or 3)]
        try:
            others.append(("canonical", "proved", stock.tool("mlir-opt", *CANONICAL, text=text)))
        except stock.Failed as error:
            print(f"{path.stem}: no canonical form: {error}")
        for n, (kind, expected, other) in enumerate(others):
            try:
                status = egraph_ir.equivalent(text, other).status
            except egraph_ir.Error as error:  # as for a mutant of a type's layout
                if kind != "mutant":
                    raise
                print(f"{path.stem}: {kind} {n} is left out: {error.message[:60]}")
                continue
            tallies[kind][status] += 1
            if status != expected:
                print(f"{path.stem}: {kind} {n}: {status}", flush=True)
                keep(args, f"{path.stem}.{n}", other)


def against_own(args: argparse.Namespace, tallies: Tallies) -> None:
    for path, form in itertools.product(paths(args), ("tensor form", "memref form")):
        output = egraph_ir.optimize(path, bufferize=form == "memref form").text
        verdict = egraph_ir.equivalent(path, output, refines=True, time_limit=args.time_limit)
        trusts = any(step.by == "trusted optimizer" for step in verdict._later)
        tallies[form][verdict.status + " by trusting the optimizer" * trusts] += 1
        if not verdict or trusts:
            print(f"{path.stem}, {form}: {verdict.status}: {verdict.unmatched[-1:] or 'trusted'}", flush=True)


def against_generated(args: argparse.Namespace, tallies: Tallies) -> None:
    sys.path.append(str(TESTS))
    from generated.programs import program

    tally, seeds = tallies["mutant"], itertools.count(args.seed)
    while tally.total() < (args.mutants or 5000):
        pick = random.Random(seed := next(seeds))
        text = program(pick)
        form = run(text, Options(saturate=False, bufferize=True)).text if seed % 2 else text
        before, count = read(text), 0
        for mutant in dict.fromkeys(edited(form, pick) for _ in range(12)):
            with contextlib.suppress(egraph_ir.Error):
                if mutant == form or tally.total() == (args.mutants or 5000):
                    continue
                after, count = read(mutant), count + 1
                outcome = Validator(before, after, ("main",), work=3000, effort=30_000).validate()
                status = "proved" if outcome else "refuted" if outcome.counterexample else "unknown"
                if outcome and (example := verify(before, after, trials=8, steps=40_000).counterexample):
                    print(f"seed {seed}, mutant {count}: proved, but {example.reason}", flush=True)
                    keep(args, f"{seed}", text), keep(args, f"{seed}.{count}", mutant)
                    status = "proved wrongly"
                tally[status] += 1


def main() -> int:
    modes = {"stock": against_stock, "own": against_own, "generated": against_generated}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=list(modes))
    parser.add_argument("inputs", nargs="*", type=Path, default=[TESTS / "programs"])
    parser.add_argument("--mutants", type=int, help="for each program under `stock`, and else in all")
    parser.add_argument("--time-limit", type=float, default=Options.time_limit, help="under `own`")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    args, tallies = parser.parse_args(), defaultdict[str, Counter[str]](Counter)
    modes[args.mode](args, tallies)
    for kind, tally in tallies.items():
        print(f"{kind}: " + ", ".join(f"{count} {status}" for status, count in tally.most_common()))
    print(f"{time.process_time():.0f} s of processor time")
    return any("proved wrongly" in tally for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())

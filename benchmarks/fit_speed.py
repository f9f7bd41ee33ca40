"""Fits the constants of `speed` under `--target host` to run times, and judges the fit on programs left out.

python benchmarks/fit_speed.py [--seconds 120] [NAME...]

Each static program of real size is measured as it stands, and then, while time remains, as a model is
exported: with its weights as constants, under fast-math. The fit keeps the tiles that ran. New constants may
choose other tiles, so run it again after changing them.
"""

import argparse
import math
import statistics
import time
from typing import NamedTuple
from unittest import mock

import numpy as np
from real_size import PROGRAMS, Program

from egraph_ir.bench.predictions import typical_factor
from egraph_ir.bench.running import Reference
from egraph_ir.ir.reader import read
from egraph_ir.ir.types import shape_of
from egraph_ir.optimizer import Optimizer
from egraph_ir.options import Options
from egraph_ir.pricing import speed, tiles
from egraph_ir.pricing.costs import Cost, Operation, cost_for
from egraph_ir.pricing.measure import operations
from egraph_ir.pricing.profile import Profile
from egraph_ir.rulebook import commands_for
from egraph_ir.terms.reuse import engine_for

CONSTANTS = [
    *((tiles, name) for name in ("_ARITHMETIC", "_LOADS", "_ISSUED", "_LATENCY", "_NEAR", "_FAR")),
    *((tiles, name) for name in ("_TILE_START", "_LOOP_START", "_LANE_SUM")),
    *((speed, name) for name in ("_KERNEL_CALL", "_INSTRUCTION", "_MOVED", "_CALL")),
]
TODAY = np.array([getattr(module, name) for module, name in CONSTANTS], float)
FOLDS, STEPS = 4, 3
PRIOR = 0.3  # moving a constant by a factor weighs as much as this power of that factor in one program's time
NUDGE = 0.05
RAN = {}  # each nest's tile, as the first call of `prices` finds it with today's constants


class Sample(NamedTuple):
    name: str
    form: str
    cost: Cost
    operations: list[Operation]
    seconds: float


def measured(path, form: str) -> Sample:
    program, is_exported = Program(path), form == "exported"
    module = read(program.embedded() if is_exported else path)
    arrays = dict(enumerate(program.inputs if is_exported else program.inputs + program.weights))
    options = Options(target="host", fast_math=is_exported)
    optimizer, cost = Optimizer(engine_for(commands_for((), ())), options), cost_for(options)
    result = module.with_functions({op: optimizer.optimize(op, cost).function for op in module.functions()})
    priced = [op for function in result.functions() for op in operations(function, Profile(function))]
    return Sample(path.stem, form, cost, priced, Reference(result, options, arrays, 5).own.run_seconds)


def prices(samples: list[Sample], logs: np.ndarray) -> np.ndarray:
    """The logarithm of each sample's cost, when each constant is today's times `exp(logs)`."""

    def tile_that_ran(nest, target, hint):
        if (nest, hint) not in RAN:
            RAN[nest, hint] = tiles.best_tile(nest, target, hint)[1]
        return tiles.cycles(nest, RAN[nest, hint], target), RAN[nest, hint]

    set_constants(TODAY * np.exp(logs))
    try:
        with mock.patch.object(speed, "best_tile", tile_that_ran):
            return np.log([math.fsum(map(sample.cost, sample.operations)) for sample in samples])
    finally:
        set_constants(TODAY)


def set_constants(values: np.ndarray) -> None:
    for (module, name), value in zip(CONSTANTS, values.tolist()):
        setattr(module, name, int(value) if value.is_integer() else value)


def errors(samples: list[Sample], logs: np.ndarray) -> np.ndarray:
    return np.log([sample.seconds for sample in samples]) - prices(samples, logs)


def fitted(samples: list[Sample]) -> np.ndarray:
    """Gauss-Newton on the logarithms. The length of a cycle is free, so errors count from their mean."""
    logs, unit = np.zeros(len(CONSTANTS)), np.eye(len(CONSTANTS))

    def residuals(at: np.ndarray) -> np.ndarray:
        off = errors(samples, at)
        return np.concatenate([off - off.mean(), PRIOR * at])

    for _ in range(STEPS):
        now = residuals(logs)
        slopes = np.array([(residuals(logs + NUDGE * row) - now) / NUDGE for row in unit]).T
        step = np.linalg.lstsq(slopes, -now, rcond=None)[0]
        logs = min((logs + share * step for share in (0, 0.5, 1)), key=lambda x: np.sum(residuals(x) ** 2))
    return logs


def left_out(samples: list[Sample]) -> np.ndarray:
    """Each sample's time over cost, relative to the median of a fit that saw no form of its program."""
    names = list(dict.fromkeys(sample.name for sample in samples))
    folds = np.array([names.index(sample.name) % FOLDS for sample in samples])
    found = np.zeros(len(samples))
    for fold in set(folds.tolist()):
        off = errors(samples, fitted([sample for sample, own in zip(samples, folds) if own != fold]))
        found[folds == fold] = (off - np.median(off[folds != fold]))[folds == fold]
    return np.exp(found)


def report(samples: list[Sample]) -> None:
    rates = np.exp(errors(samples, np.zeros(len(CONSTANTS))))
    logs, unseen = fitted(samples), left_out(samples)
    print("| Program | Form | ms | ns / cost | Over the median | The same, left out of a fit |")
    print("|---|---|---:|---:|---:|---:|")
    for sample, rate, other in zip(samples, rates, unseen):
        figures = f"{1e3 * sample.seconds:.3f} | {1e9 * rate:.3f} | {rate / np.median(rates):.2f}"
        print(f"| {sample.name} | {sample.form} | {figures} | {other:.2f} |")
    print("\n| Constants | Typical factor from the median | Worst |\n|---|---:|---:|")
    for name, found in ("Today's", rates), ("Fitted to all", np.exp(errors(samples, logs))):
        worst = max(found.max() / np.median(found), np.median(found) / found.min())
        print(f"| {name} | {typical_factor(found.tolist()):.2f} | {worst:.2f} |")
    factors = np.maximum(unseen, 1 / unseen)
    print(f"| Fitted, on programs left out | {statistics.median(factors):.2f} | {factors.max():.2f} |")
    print("\n| Constant | Today | Fitted to all |\n|---|---:|---:|")
    for (module, name), today, log in zip(CONSTANTS, TODAY, logs):
        print(f"| {module.__name__.rpartition('.')[2]}.{name} | {today:.3g} | {today * math.exp(log):.3g} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help="only the programs with one of these in their path")
    parser.add_argument("--seconds", type=float, default=120, help="start no measurement after this time")
    args = parser.parse_args()
    paths = [
        path
        for folder in ("kernels", "algebra", "full")
        for path in sorted((PROGRAMS / folder).glob("*.mlir"))
        if any(name in f"{folder}/{path.name}" for name in args.names or [""])
        and not any(None in shape_of(arg.type) for arg in next(read(path).functions()).body.args)
    ]
    wanted = [(path, "as it stands") for path in paths]
    wanted += [(path, "exported") for path in paths if Program(path).weights]
    stop = time.monotonic() + args.seconds
    samples = [measured(path, form) for path, form in wanted if time.monotonic() < stop]
    if len({sample.name for sample in samples}) < 2:
        parser.error("a fit needs two programs, so that one can be left out")
    print(f"Measured {len(samples)} of {len(wanted)}.\n")
    report(samples)


if __name__ == "__main__":
    main()

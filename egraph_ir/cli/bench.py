"""Compare extractors and costs on MLIR files or saved e-graphs, or on a built-in suite."""

import functools
import importlib.util
import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from egraph_ir.batch.graphs import GRAPHS
from egraph_ir.batch.inputs import MLIR, Input, Kind, find_inputs
from egraph_ir.batch.job import UsageError
from egraph_ir.batch.outputs import write_output
from egraph_ir.bench import tables
from egraph_ir.bench.baseline import REGRESSIONS, Baseline, compare, read_baseline, verdict
from egraph_ir.bench.results import Results, finite
from egraph_ir.bench.runner import SUITE, Plan, printable, run_cases
from egraph_ir.bench.tasks import Prepare
from egraph_ir.cli import flags, values
from egraph_ir.extract import EXTRACTORS
from egraph_ir.options import COSTS

EXAMPLES = """
egraph-ir bench --out-dir bench/
egraph-ir bench kernels/ --cost memory --cost mine.py:price --out-dir before/
egraph-ir bench model.onnx --measure --target host --fast-math --out-dir timed/
egraph-ir bench graphs/ --time-limit 10 --baseline before/results.json --out-dir after/
"""

OUTPUTS = JSON, CSV, PAGE = "results.json", "results.csv", "report.html"
_SUFFIXES = MLIR.suffixes + GRAPHS.suffixes


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [INPUT...] --out-dir DIR [options]"
    add = parser.add_argument
    add(
        "paths", nargs="*", type=values.path, metavar="INPUT", help="MLIR, ONNX, a saved e-graph, or a folder"
    )
    add("--out-dir", required=True, type=values.path, metavar="DIR", help=f"for {', '.join(OUTPUTS)}")
    many = functools.partial(add, action="append")
    for_mlir = "for MLIR inputs; may repeat (default: each built-in one)"
    many("--cost", dest="costs", type=values.cost, metavar=flags.COST, help=for_mlir)
    many("--extractor", dest="extractors", choices=list(EXTRACTORS), help="may repeat (default: each one)")
    add("--repeat", type=values.positive, default=3, metavar="N", help="timings of each case (default: 3)")
    add("--baseline", type=values.path, metavar="RESULTS.json", help="an earlier run to compare with")
    add = parser.add_argument_group("running the results").add_argument
    add("--measure", action="store_true", help="run each result natively, check it, and record its time")
    flags.add_arguments_to_run_on(add)
    flags.add_function(parser)
    flags.add_whole_program(parser)
    flags.add_rules(parser)
    flags.add_limits(parser)


def run(args: Namespace) -> int:
    if not importlib.util.find_spec("matplotlib"):
        raise UsageError("the report needs matplotlib: pip install 'egraph-ir[bench]'")
    baseline = read_baseline(args.baseline) if args.baseline else None
    plan = _plan(args)
    _claim(args.out_dir, plan)
    results = Results(_settings(plan.prepare))
    try:
        run_cases(plan, results)
    except KeyboardInterrupt:
        if results.cases and not (args.out_dir / JSON).exists():  # a whole run outweighs a part of one
            _write(results, baseline, args.out_dir)
        raise
    if not results.cases:
        raise UsageError("found no MLIR file and no saved e-graph")
    _write(results, baseline, args.out_dir)
    _tell(results, args)
    return int(any(case.error for case in results.cases))


def _plan(args: Namespace) -> Plan:
    found = find_inputs(args.paths or [SUITE], Kind(_SUFFIXES), leave_out=args.out_dir)
    inputs: dict[Path, Input] = {one.path: one for one in found}
    costs = {
        cost if isinstance(cost, str) else printable(f"{cost.name}:{cost.function}"): cost
        for cost in args.costs or COSTS
    }
    extractors = list(dict.fromkeys(args.extractors or EXTRACTORS))
    for flag in ("seed", "inputs"):
        if getattr(args, flag) is not None and not args.measure:
            raise UsageError(f"--{flag} has no effect without --measure")
    options = flags.options_from(args)
    prepare = Prepare(replace(options, inputs=None), args.repeat, args.measure, options.inputs)
    return Plan(list(inputs.values()), costs, extractors, prepare)


def _claim(folder: Path, plan: Plan) -> None:
    """Find out now, and not after the run, that its results cannot be written."""
    inputs = {os.path.realpath(one.path) for one in plan.inputs}
    for path in (folder / name for name in OUTPUTS):
        if os.path.realpath(path) in inputs or path.is_dir():
            raise UsageError(f"{path} is {'a folder' if path.is_dir() else 'an input'}: change --out-dir")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {folder}: {error.strerror}") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise UsageError(f"cannot write in {folder}")


def _settings(prepare: Prepare) -> dict[str, Any]:
    options = prepare.options
    plain: tuple[str, ...] = ("fast_math", "disable", "functions", "node_limit", "iteration_limit")
    plain += ("to_linalg", "inline", "fold_weights", "target", "seed")
    return {
        "repeat": prepare.repeat,
        "measure": prepare.runs,
        "rules": [file.name for file in options.rules],
        **{name: getattr(options, name) for name in plain},
        "time_limit": finite(options.time_limit),
    }


def _write(results: Results, baseline: Baseline | None, folder: Path) -> None:
    from egraph_ir.bench.page import page

    if baseline is not None:
        compare(results.cases, baseline)
    for name, render in ((JSON, Results.to_json), (CSV, Results.to_csv), (PAGE, page)):
        write_output(folder / name, render(results).encode(errors="backslashreplace"))


def _tell(results: Results, args: Namespace) -> None:
    print(tables.as_text(tables.summary(results.cases)))
    if any(case.run_seconds for case in results.cases):
        print(f"\n{tables.as_text(tables.predictions(results.cases))}")
    if args.baseline:
        print(f"\n{verdict(results.cases)}")
    for case in results.cases:
        if case.change in REGRESSIONS:
            print(f"{case.change}: {case.input} [{case.cost}, {case.extractor}]")
    print(f"wrote {', '.join(OUTPUTS)} in {args.out_dir}", file=sys.stderr)

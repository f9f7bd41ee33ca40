"""The flags of a command that turns each input into an output, and the batch that they describe."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from egraph_ir.batch.inputs import MLIR, STANDARD, Input, Kind, find_inputs, pair_with_outputs, refuse_clashes
from egraph_ir.batch.job import Task, UsageError
from egraph_ir.batch.run import Settings, run_batch
from egraph_ir.cli import flags, values


def add_files(parser: ArgumentParser, metavar: str = "INPUT", *, in_place: bool = True) -> None:
    parser.usage = f"%(prog)s {metavar}... [-o FILE | --out-dir DIR{' | --in-place' * in_place}] [options]"
    parser.set_defaults(in_place=False)
    parser.add_argument(
        "paths",
        nargs="+",
        type=values.path,
        metavar=metavar,
        help="a file, a folder, or - for standard input",
    )
    group = parser.add_argument_group("outputs")
    add = group.add_mutually_exclusive_group().add_argument
    add(
        "-o", dest="output", type=values.path, metavar="FILE", help="for one input (default: standard output)"
    )
    add("--out-dir", type=values.path, metavar="DIR", help="a file found in a folder keeps its path below it")
    if in_place:
        add("--in-place", action="store_true", help="overwrite each input with its result")
    add = group.add_argument
    add("--check", action="store_true", help="write nothing; exit 1 if an output would change")
    add("--diff", action="store_true", help="as --check, and show how")
    add("--stats", type=values.path, metavar="FILE", help="write one JSON line for each input")
    add("--no-cache", action="store_true", help="redo outputs that are up to date")


def add_workers(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("workers").add_mutually_exclusive_group().add_argument
    add("-j", dest="jobs", type=values.positive, metavar="N", help="local processes (default: every core)")
    add("--scheduler", metavar="ADDRESS", help="a Dask cluster, such as tcp://HOST:8786")


def run_on_files(task: Task, args: Namespace, kind: Kind = MLIR, trial: Task | None = None) -> int:
    """Check the call as a whole, then run `task` on each input."""
    check = args.check or args.diff
    own_result = args.in_place or (check and not args.output and not args.out_dir)
    inputs = find_inputs(args.paths, kind, leave_out=args.out_dir)
    work = pair_with_outputs(inputs, kind, args.output, args.out_dir, in_place=own_result)
    if not work:
        print(f"egraph-ir: warning: found no {' or '.join(kind.suffixes)} file", file=sys.stderr)
    _check_outputs(args, work, check=check)
    settings = Settings(
        jobs=args.jobs or _cores(),
        scheduler=args.scheduler,
        check=check,
        diff=args.diff,
        skip_up_to_date=bool(args.out_dir or args.in_place) and not check and not args.no_cache,
        summary=len(work) > 1 or bool(work and (args.out_dir or work[0][0].in_folder)),
        stats=args.stats,
    )
    return run_batch(task, work, settings, trial)


def _check_outputs(args: Namespace, work: list[tuple[Input, Path]], *, check: bool) -> None:
    if args.in_place and STANDARD in args.paths:
        raise UsageError("--in-place cannot overwrite standard input")
    if args.out_dir and os.path.lexists(args.out_dir) and not args.out_dir.is_dir():
        raise UsageError(f"--out-dir {args.out_dir} is not a folder")
    _refuse_folder("-o", args.output)
    _refuse_folder("--stats", args.stats)
    outputs = [] if check or args.in_place else [(source.name, output) for source, output in work]
    outputs += [("--diff", STANDARD)] if args.diff else []
    outputs += [("--stats", args.stats)] if args.stats else []
    refuse_clashes(outputs, [source.path for source, _ in work] + flags.files_read(args))


def check_output(path: Path, kept: list[Path]) -> None:
    """For a command with one output, which may replace none of `kept`."""
    _refuse_folder("-o", path)
    refuse_clashes([("-o", path)], kept)


def _refuse_folder(flag: str, path: Path | None) -> None:
    if path and path.is_dir():
        raise UsageError(f"{flag} {path} is a folder, not a file")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

"""The groups of flags that make up `Options`. Commands share them, so a flag means the same in each."""

import dataclasses
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from egraph_ir.batch.job import UsageError
from egraph_ir.cli import values
from egraph_ir.options import COSTS, RESULTS, TARGETS, Options

COST = "|".join((*COSTS, "FILE.py:NAME"))
_DEFAULT = Options()
_NEEDS = {"results": "bufferize", "seed": "verify", "inputs": "verify"}


def add_rules(parser: ArgumentParser, *, fast_math: bool = True) -> None:
    add = parser.add_argument_group("rules").add_argument
    if fast_math:
        add("--fast-math", action="store_true", help="allow rewrites that change floating-point rounding")

    def repeatable(flag: str, metavar: str, meaning: str, **more: Any) -> None:
        add(flag, action="append", metavar=metavar, help=f"{meaning}; may repeat", **more)

    repeatable("--rules", "FILE", "your own rules as well, .egg or .mlir", type=values.rule_file)
    repeatable("--pure", "GLOB", "these unknown ops, or @functions, have no effects")
    repeatable("--disable", "GLOB", "leave out the rules or families that match")


def add_function(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--function",
        action="append",
        dest="functions",
        metavar="NAME",
        type=lambda name: name.removeprefix("@"),
        help="optimize only this function; may repeat",
    )


def add_limits(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("limits on saturation").add_argument
    add("--node-limit", type=values.count, metavar="N", help=f"default: {_DEFAULT.node_limit}")
    add("--iteration-limit", type=values.count, metavar="N", help=f"default: {_DEFAULT.iteration_limit}")
    add("--time-limit", type=values.seconds, metavar="SECONDS", help=f"default: {_DEFAULT.time_limit:g}")


def add_cost(parser: ArgumentParser) -> None:
    meaning = f"what to minimize (default: {_DEFAULT.cost}, or speed with --target)"
    parser.add_argument("--cost", type=values.cost, metavar=COST, help=meaning)


def add_extractor(parser: ArgumentParser) -> None:
    from egraph_ir.extract import EXTRACTORS

    parser.add_argument(
        "--extractor",
        choices=list(EXTRACTORS),
        default=_DEFAULT.extractor,
        help="how to minimize the cost (default: %(default)s)",
    )


def add_to_linalg(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--to-linalg", action="store_true", help="first lower torch, ONNX, StableHLO and TOSA ops"
    )


def add_whole_program(parser: ArgumentParser, *, target: bool = True) -> None:
    add_to_linalg(parser)
    add = parser.add_argument_group("whole models").add_argument
    add("--inline", action="store_true", help="inline calls, and drop private functions left unused")
    add("--fold-weights", action="store_true", help="compute what depends only on constants, of any size")
    if target:
        add(
            "--target",
            choices=TARGETS,
            help="write vector kernels for this processor; implies the flags above and --bufferize",
        )


def add_bufferization(parser: ArgumentParser, *, optional: bool = True) -> None:
    add = parser.add_argument_group("bufferization").add_argument
    if optional:
        add("--bufferize", action="store_true", help="lower to memref form after extraction")
    add("--results", choices=RESULTS, help=f"how a function hands back tensors (default: {_DEFAULT.results})")


def add_verification(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("verification").add_argument
    add("--verify", action="store_true", help="run input and output; a difference is an error")
    add_arguments_to_run_on(add)


def add_arguments_to_run_on(add: Callable[..., object]) -> None:
    add("--seed", type=values.count, metavar="N", help=f"for the random arguments (default: {_DEFAULT.seed})")
    add("--inputs", type=values.arrays, metavar="FILE.npz", help="the arguments to run on, in order")


def add_printing(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("as in mlir-opt")
    for flag, meaning in {
        "split-input-file": "treat the pieces between '// -----' lines separately",
        "emit-bytecode": "write bytecode",
        "mlir-print-op-generic": "print the generic form",
        "mlir-print-debuginfo": "print locations",
        "allow-unregistered-dialect": "always on",
    }.items():
        group.add_argument(f"--{flag}", f"-{flag}", action="store_true", help=meaning)


def options_from(args: Namespace) -> Options:
    """The options that a command's flags give. Those that it lacks keep their defaults."""
    given = {
        field.name: tuple(value) if isinstance(value, list) else value
        for field in dataclasses.fields(Options)
        if (value := getattr(args, field.name, None)) is not None
    }
    for flag, needed in _NEEDS.items():
        if flag in given and given.get(needed) is False and not (needed == "bufferize" and "target" in given):
            raise UsageError(f"--{flag} has no effect without --{needed}")
    if "inputs" in given:
        given["inputs"] = args.inputs.arrays
    return Options(**given)  # type: ignore[arg-type]


def files_read(args: Namespace) -> list[Path]:
    """The files that flags name, which no output may replace."""
    given = vars(args)
    named = [*(given.get("rules") or ()), given.get("cost"), given.get("inputs")]
    return [Path(one.name) for one in named if one is not None and not isinstance(one, str)]

"""Decide whether two programs compute the same. The first word printed is proved, refuted or unknown."""

import sys
from argparse import ArgumentParser, Namespace

from egraph_ir.batch.job import UsageError
from egraph_ir.cli import flags, values
from egraph_ir.errors import Error
from egraph_ir.options import RESULTS

EXAMPLES = """
egraph-ir equiv before.mlir after.mlir      # exit status 0: proved, 1: refuted, 3: unknown, 2: an error
egraph-ir equiv before.mlir after.mlir --rules mine.egg
egraph-ir equiv model.mlir buffers.mlir --refines --results owned
"""
_STATUS = {"proved": 0, "refuted": 1, "unknown": 3}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A.mlir")
    parser.add_argument("b", metavar="B.mlir")
    parser.add_argument(
        "--refines", action="store_true", help="only ask whether B may replace A; B may be A's memref form"
    )
    parser.add_argument(
        "--results", choices=RESULTS, help="how a memref form hands back tensors (default: alias)"
    )
    parser.add_argument("--seed", type=values.count, metavar="N", help="for the inputs that are tried")
    flags.add_function(parser)
    flags.add_to_linalg(parser)
    flags.add_rules(parser)
    flags.add_limits(parser)


def run(args: Namespace) -> int:
    from egraph_ir.explore.equivalence import decide
    from egraph_ir.ir.reader import read

    if args.results and not args.refines:
        raise UsageError("--results has no effect without --refines")
    try:
        a, b = (read(*values.source(name), to_linalg=args.to_linalg) for name in (args.a, args.b))
        verdict = decide(a, b, flags.options_from(args), refines=args.refines)
        print(verdict)
        for part in dict.fromkeys(verdict.unmatched):
            if part.startswith("saturation stopped"):
                print(f"{a.name}: warning: {part}", file=sys.stderr)
    except Error as error:
        raise UsageError(error.message, error.place) from None
    return _STATUS[verdict.status]

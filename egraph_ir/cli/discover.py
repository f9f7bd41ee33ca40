"""Find proved rules over some integer ops that make a term smaller, and that the library lacks."""

import sys
from argparse import ArgumentParser, Namespace

from egraph_ir.batch.inputs import STANDARD
from egraph_ir.batch.job import UsageError
from egraph_ir.batch.outputs import write_output
from egraph_ir.cli import files, flags, values
from egraph_ir.errors import Error
from egraph_ir.explore.discovery import MOST_OPS, discover
from egraph_ir.options import DISCOVERY_SECONDS

EXAMPLES = """
egraph-ir discover arith.addi arith.andi arith.ori --type i32 --size 3 -o found.mlir
egraph-ir discover arith.cmpi arith.select --type i8 --size 2 --rules found.mlir --time-limit 60
"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ops", nargs="+", metavar="OP", help="an integer op, such as arith.addi")
    add("--type", required=True, metavar="TYPE", help="i1 to i64, or index")
    add("--size", required=True, type=values.positive, metavar="N", help=f"ops on a side, up to {MOST_OPS}")
    add("-o", dest="output", type=values.path, default=STANDARD, metavar="RULES.mlir", help="for --rules")
    add(
        "--time-limit",
        type=values.seconds,
        default=DISCOVERY_SECONDS,
        metavar="SECONDS",
        help="then write the rules found so far (default: %(default)g)",
    )
    flags.add_rules(parser, fast_math=False)


def run(args: Namespace) -> int:
    files.check_output(args.output, flags.files_read(args))
    try:
        found = discover(args.ops, args.type, args.size, flags.options_from(args), _tell)
    except Error as error:
        raise UsageError(error.message, error.place) from None
    write_output(args.output, found.text.encode())
    if found.stop_reason != "saturated":
        limit = found.stop_reason.replace("_", " ")
        _tell(f"warning: the search stopped at its {limit}; more may be missing")
    _tell(f"found {len(found)} rules" + f"; Z3 left {found.unproved} more open" * bool(found.unproved))
    return 0


def _tell(line: str) -> None:
    print(f"egraph-ir: {line}", file=sys.stderr)

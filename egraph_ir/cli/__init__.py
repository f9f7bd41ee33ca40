"""The command line.

A command is a row in `COMMANDS` and a module of that name, which is imported only when it is called. The
module's docstring is its help. It has `EXAMPLES`, `configure(parser)` and `run(args) -> exit status`.
"""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from egraph_ir.batch.job import UsageError
from egraph_ir.errors import Error

COMMANDS = {
    "opt": "optimize MLIR files, and bufferize them if asked",
    "bufferize": "lower tensors to memrefs, with no saturation",
    "run": "compile a program for this machine, and call it",
    "explain": "show which rules gave the result, and why each allocation and copy remains",
    "equiv": "decide whether two programs compute the same",
    "export": "write the saturated e-graph as JSON or as a picture",
    "extract": "choose the cheapest term from serialized e-graphs",
    "bench": "compare extractors and costs, and write a report",
    "rules": "list the rewrite rules, or check that they are sound",
    "discover": "find proved rules that the library lacks",
}

EXAMPLES = """
egraph-ir opt model.mlir --bufferize -o model.opt.mlir
egraph-ir opt kernels/ --out-dir optimized/
egraph-ir opt --help
"""


def main(argv: Sequence[str] | None = None) -> int:
    """Run one call, and give its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    try:
        return _dispatch(words)
    except Error as error:
        print(error if error.place else f"egraph-ir: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        print("egraph-ir: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again on exit
        return 128 + signal.SIGPIPE
    except OSError as error:
        print(f"egraph-ir: error: {error}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, previous)


def _dispatch(words: list[str]) -> int:
    # Subparsers would need every command's module, and cannot take inputs between flags.
    name = words[0] if words and words[0] in COMMANDS else _top_parser().parse_args(words[:1]).command
    command = importlib.import_module(f"{__name__}.{name}")
    parser = _parser(f"egraph-ir {name}", command.__doc__, command.EXAMPLES)
    command.configure(parser)
    return int(command.run(parser.parse_intermixed_args(words[1:])))


def _top_parser() -> argparse.ArgumentParser:
    parser = _parser("egraph-ir", "An e-graph optimizer and bufferizer for MLIR tensor programs.", EXAMPLES)
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _parser(name: str, description: str | None, examples: str) -> argparse.ArgumentParser:
    parser = _Parser(
        prog=name,
        description=description,
        epilog="examples:" + examples.rstrip().replace("\n", "\n  "),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    return parser


class _Parser(argparse.ArgumentParser):
    def format_usage(self) -> str:
        """What precedes an error: the full list of flags would bury it."""
        return f"usage: see '{self.prog} --help'\n"


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"egraph-ir {version('egraph-ir')}")
        parser.exit()

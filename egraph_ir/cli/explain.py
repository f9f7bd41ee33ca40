"""Show which rules gave the result, and why each allocation and copy remains in its memref form."""

import sys
from argparse import ArgumentParser, Namespace

from egraph_ir.cli import flags, values
from egraph_ir.options import limit_warnings

EXAMPLES = """
egraph-ir explain kernel.mlir
egraph-ir explain kernel.mlir --cost ops --function main
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a file of MLIR, or - for standard input")
    flags.add_cost(parser)
    flags.add_extractor(parser)
    flags.add_function(parser)
    flags.add_to_linalg(parser)
    flags.add_rules(parser)
    flags.add_limits(parser)
    flags.add_bufferization(parser)
    parser.set_defaults(bufferize=True)


def run(args: Namespace) -> int:
    from egraph_ir.bufferize import bufferize, read_only_arguments
    from egraph_ir.explore.explanation import explain

    options = flags.options_from(args)
    module = values.module(args.input, to_linalg=options.to_linalg)
    explanations = explain(module, options)
    for explanation in explanations:
        print(*explanation.lines(), sep="\n")
    for reason in dict.fromkeys(
        one.result.stop_reason if one.is_minimal else "time_limit" for one in explanations
    ):
        sys.stderr.writelines(f"{line}\n" for line in limit_warnings(module.name, reason))
    optimized = module.with_functions({one.function: one.result.function for one in explanations})
    lowered = bufferize(optimized, results=options.results, read_only=read_only_arguments(module))
    print(f"\n{len(lowered.reasons) or 'no'} allocations and copies remain after bufferization")
    for line in (*lowered.reasons, *lowered.warnings):
        print(line)
    return 0

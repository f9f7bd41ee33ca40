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
    flags.add_whole_program(parser)
    flags.add_rules(parser)
    flags.add_limits(parser)
    flags.add_bufferization(parser)
    parser.set_defaults(bufferize=True)


def run(args: Namespace) -> int:
    from egraph_ir.explore.explanation import explain, misses
    from egraph_ir.ir.reader import read
    from egraph_ir.kernels.lowering import WithKernels
    from egraph_ir.pipeline import bufferized, with_calls_inlined, with_results
    from egraph_ir.rulebook import calling_sides

    options = flags.options_from(args)
    module = with_calls_inlined(read(*values.source(args.input), to_linalg=options.to_linalg), options)
    explanations = explain(module, options)
    for explanation in explanations:
        print(*explanation.lines(), sep="\n")
    for miss in misses(module, options, explanations):
        print(miss)
    reasons = (one.result.stop_reason if one.is_minimal else "time_limit" for one in explanations)
    for reason in dict.fromkeys(reasons):
        sys.stderr.writelines(f"{line}\n" for line in limit_warnings(module.name, reason))
    results = {one.function: one.result for one in explanations}
    lowered = bufferized(with_results(module, results, calling_sides(options.rules)), module, options)
    print(f"\n{len(lowered.reasons) or 'no'} allocations and copies remain after bufferization")
    for line in (*lowered.reasons, *lowered.warnings):
        print(line)
    if isinstance(lowered, WithKernels):
        print(f"\n{len(lowered.kernels)} linalg ops become kernels, and {len(lowered.left) or 'none'} stay")
        print(*lowered.left, *lowered.kernels, sep="\n")
    return 0

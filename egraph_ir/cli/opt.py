"""Optimize MLIR text or bytecode: saturate an e-graph, and extract the cheapest program."""

from argparse import ArgumentParser, Namespace

from egraph_ir.batch.job import UsageError
from egraph_ir.batch.optimize import Optimize
from egraph_ir.cli import files, flags

EXAMPLES = """
egraph-ir opt model.mlir                              print the optimized program
egraph-ir opt model.mlir --bufferize --verify -o out.mlir
egraph-ir opt kernels/ --out-dir out/ --stats stats.jsonl
egraph-ir opt kernels/ --out-dir out/ --diff          in CI: is out/ up to date?
mlir-opt model.mlir --emit-bytecode | egraph-ir opt - --cost ops
"""


def configure(parser: ArgumentParser) -> None:
    files.add_files(parser)
    flags.add_cost(parser)
    flags.add_extractor(parser)
    flags.add_function(parser)
    flags.add_whole_program(parser)
    flags.add_bufferization(parser)
    flags.add_rules(parser)
    flags.add_limits(parser)
    flags.add_verification(parser)
    files.add_workers(parser)
    flags.add_printing(parser)


def run(args: Namespace) -> int:
    if args.split_input_file and args.emit_bytecode:
        raise UsageError("--split-input-file cannot go with --emit-bytecode: bytecode holds one module")
    task = Optimize(
        flags.options_from(args),
        split=args.split_input_file,
        bytecode=args.emit_bytecode,
        keep_form=args.in_place,
        generic=args.mlir_print_op_generic,
        debuginfo=args.mlir_print_debuginfo,
    )
    return files.run_on_files(task, args, trial=task.trial())

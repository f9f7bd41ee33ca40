"""Compile a program for this machine, call it on the arrays of an .npz file, and show the time."""

import io
import statistics
import sys
import time
from argparse import ArgumentParser, Namespace

from egraph_ir.batch.inputs import STANDARD
from egraph_ir.batch.outputs import write_output
from egraph_ir.cli import files, flags, values

EXAMPLES = """
egraph-ir run model.onnx --inputs in.npz -o out.npz --fast-math
egraph-ir run kernels.mlir --function matmul --inputs in.npz --repeat 100
"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=values.path, metavar="INPUT", help="a file of MLIR or ONNX, or - for standard input")
    add("--inputs", type=values.arrays, metavar="IN.npz", help="the arguments, in order")
    add("-o", dest="output", type=values.path, metavar="OUT.npz", help="write the results, in order")
    add("--function", metavar="NAME", help="what to call (default: @main, or else the only public function)")
    add("--repeat", type=values.positive, default=1, metavar="N", help="time this many calls (default: 1)")
    flags.add_cost(parser)
    flags.add_extractor(parser)
    flags.add_whole_program(parser, target=False)
    flags.add_rules(parser)
    flags.add_limits(parser)
    parser.set_defaults(target="host")


def run(args: Namespace) -> int:
    import numpy as np

    from egraph_ir.native.jit import compile_program

    if args.output:
        files.check_output(args.output, [args.input, *flags.files_read(args)])
    arguments = list(args.inputs.arrays.values()) if args.inputs else []
    source, name = values.source(args.input)
    started = time.perf_counter()
    model = compile_program(source, flags.options_from(args), args.function, name)
    compiling, calls = time.perf_counter() - started, []
    for line in model.warnings:
        print(line, file=sys.stderr)
    for _ in range(args.repeat):
        results: list[np.ndarray] = []  # so that their memory serves this call
        started = time.perf_counter()
        results, _ = model.call(arguments)
        calls.append(1000 * (time.perf_counter() - started))
    if args.output:
        np.savez(archive := io.BytesIO(), *results)
        write_output(args.output, archive.getvalue())
    report = sys.stderr if args.output == STANDARD else sys.stdout
    for number, array in enumerate(results):
        shown = "" if args.output else f"\n{np.array2string(array, threshold=64)}"
        print(f"result {number}: {array.dtype}{list(array.shape)}{shown}", file=report)
    timing = f"ran in {min(calls):.3f} ms"
    if args.repeat > 1:
        timing += f" at best, and {statistics.median(calls):.3f} ms at the median of {args.repeat} calls"
    print(f"compiled in {compiling:.1f} s; {timing}", file=report)
    return 0

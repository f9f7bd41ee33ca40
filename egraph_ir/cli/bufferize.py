"""Lower tensors to memrefs, with no saturation."""

from argparse import ArgumentParser

from egraph_ir.cli import files, flags
from egraph_ir.cli.opt import run

__all__ = ["EXAMPLES", "configure", "run"]

EXAMPLES = """
egraph-ir bufferize model.mlir -o model.memref.mlir
egraph-ir bufferize kernels/ --results out-params --out-dir out/
"""


def configure(parser: ArgumentParser) -> None:
    parser.set_defaults(saturate=False, bufferize=True)
    files.add_files(parser)
    flags.add_to_linalg(parser)
    flags.add_bufferization(parser, optional=False)
    flags.add_verification(parser)
    files.add_workers(parser)
    flags.add_printing(parser)

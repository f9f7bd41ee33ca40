"""Stock MLIR 22 as a peer: its tools, and the pipelines that it gets to choose from."""

import os
import subprocess
from pathlib import Path

from egraph_ir.ir.nodes import Module, Op
from egraph_ir.ir.reader import read
from egraph_ir.ir.types import Signature

BIN = Path(os.environ.get("LLVM22_BIN", "/usr/lib/llvm-22/bin"))

_TIDY = ["--canonicalize", "--cse", "--canonicalize"]
_FUSE = ["--linalg-fuse-elementwise-ops"]
_GENERALIZE = ["--linalg-generalize-named-ops", "--linalg-fold-unit-extent-dims", "--canonicalize"]
_IN_PLACE = ["--eliminate-empty-tensors"]

# What runs on tensors. CSE merges fills and empty tensors, which can cost copies, so some go without it.
PIPELINES = {
    "plain": ["--canonicalize"],
    "tidied": [*_TIDY, *_IN_PLACE],
    "fused": [*_FUSE, "--canonicalize", *_IN_PLACE],
    "fused, tidied": [*_TIDY, *_FUSE, *_TIDY, *_IN_PLACE],
    "generalized, fused": [*_GENERALIZE, *_FUSE, "--canonicalize", *_IN_PLACE],
}
_BUFFERIZE = [
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map",
    *_TIDY,
    "--buffer-hoisting",
    "--buffer-loop-hoisting",
]
_FREE = [
    "--buffer-deallocation-pipeline=private-function-dynamic-ownership",
    "--convert-bufferization-to-memref",
    *_TIDY,
    "--optimize-allocation-liveness",
]


class Failed(Exception):
    """A stock tool refused its input."""


def is_installed() -> bool:
    return (BIN / "mlir-opt").exists()


def tool(name: str, *arguments: str, text: str) -> str:
    quiet = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}  # or a crash takes a minute to report
    done = subprocess.run([BIN / name, *arguments], input=text, capture_output=True, text=True, env=quiet)
    if done.returncode:
        raise Failed(f"{name}: " + done.stderr.partition("\n")[0])
    return done.stdout


def main_of(module: Module) -> Op:
    """Deallocation may add a helper function beside it."""
    return next(function for function in module.functions() if function.attrs["sym_name"] == "main")


def bufferized(text: str, passes: list[str]) -> Module:
    """`@main` may return an argument's buffer, as ours may.

    Deallocation would make a public function copy such a result. A private one returns flags that say
    what the caller owns instead, and those are dropped here.
    """
    lowered = tool("mlir-opt", *passes, *_BUFFERIZE, text=text)
    module = read(tool("mlir-opt", *_FREE, text=lowered.replace("func @main(", "func private @main(")))
    main = main_of(module)
    signature = main.attrs["function_type"]
    count = len(signature.results) // 2  # every result is a buffer, and has one flag
    main.attrs["function_type"] = Signature(signature.inputs, signature.results[:count])
    main.body.ops[-1].operands = main.body.ops[-1].operands[:count]
    return module

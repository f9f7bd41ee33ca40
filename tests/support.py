"""Helpers for all tests: running a program, checking a refinement, and calling stock MLIR."""

import functools
import os
import subprocess
from pathlib import Path

import pytest

import egraph_ir
from egraph_ir.check.calling import Caller
from egraph_ir.check.compare import to_array
from egraph_ir.check.inputs import Sampler, given_inputs
from egraph_ir.check.interpreter import Machine, Program
from egraph_ir.check.verify import LAST_LIMIT, verify
from egraph_ir.ir.nodes import Module
from egraph_ir.ir.reader import read

PROGRAMS = Path(__file__).parent / "programs"
LLVM_BIN = Path(os.environ.get("LLVM22_BIN", "/usr/lib/llvm-22/bin"))

needs_mlir = pytest.mark.skipif(not (LLVM_BIN / "mlir-opt").exists(), reason="stock MLIR 22 is not installed")


def stock(tool, *arguments, text=None):
    """What a stock tool such as `mlir-opt` prints when it is given `text`. It must succeed."""
    quiet = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}  # or a crash takes a minute to report
    done = subprocess.run(
        [LLVM_BIN / tool, *arguments], input=text, capture_output=True, text=True, env=quiet
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_module(program):
    """A module from text, a path or a module."""
    return program if isinstance(program, Module) else read(program)


def outcome(program, *inputs, function="main"):
    """All that a run leaves: `results`, `memory`, `leaks` and `counts`. Undefined behaviour raises `Undefined`."""
    loaded = Program(as_module(program))
    op = loaded.symbols[(function,)]
    return Caller((function,), op, op).call(Machine(loaded, LAST_LIMIT), given_inputs(op, inputs))


def run(program, *inputs, function="main"):
    """The function's results as NumPy arrays, masked where they are poison or unset."""
    module = as_module(program)
    types = Program(module).symbols[(function,)].attrs["function_type"].results
    return list(map(to_array, outcome(module, *inputs, function=function).results, types))


@functools.cache
def figures(path):
    """What one call of a file's bufferized `@main` allocates and writes, with 5 for each dynamic size."""
    loaded = Program(egraph_ir.optimize(path, bufferize=True).module)
    op = loaded.symbols[("main",)]
    sampler = Sampler(op, seed=0)
    machine = Machine(loaded, LAST_LIMIT)
    counts = Caller(("main",), op, op).call(machine, sampler.inputs(sampler.fresh())).counts
    return vars(counts) | {"allocs": counts.allocations}


def assert_refines(before, after, **options):
    """`after`, in either form, computes what `before` does. The options are those of `verify`."""
    verification = verify(as_module(before), as_module(after), **options)
    assert verification.status == "passed", f"{verification}\n{after if isinstance(after, str) else ''}"

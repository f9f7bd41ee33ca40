"""What one call of a bufferized `@main` allocates and writes, counted by the reference interpreter."""

from dataclasses import replace
from pathlib import Path

from egraph_ir.check.calling import Caller
from egraph_ir.check.inputs import Sampler
from egraph_ir.check.interpreter import Machine, Program
from egraph_ir.check.interpreter.memory import Counts
from egraph_ir.check.verify import LAST_LIMIT
from egraph_ir.ir.elements import Elements
from egraph_ir.ir.nodes import Module, Op

PROGRAMS = Path(__file__).parent / "programs"


def arguments(function: Op, dynamic_size: int) -> list[Elements]:
    sampler = Sampler(function, seed=0)
    return sampler.inputs(replace(sampler.fresh(), sizes=(dynamic_size,) * sampler.size_count))


def counts(module: Module, dynamic_size: int = 5) -> Counts:
    program, path = Program(module), ("main",)
    function = program.symbols[path]
    caller = Caller(path, function, function)
    return caller.call(Machine(program, LAST_LIMIT), arguments(function, dynamic_size)).counts

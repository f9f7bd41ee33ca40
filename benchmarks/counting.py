"""What one call of a bufferized `@main` allocates and writes, counted by the reference interpreter."""

from pathlib import Path

from egraph_ir.check.calling import Caller
from egraph_ir.check.inputs import Sampler
from egraph_ir.check.interpreter import Machine, Program
from egraph_ir.check.interpreter.memory import Counts
from egraph_ir.check.verify import LAST_LIMIT
from egraph_ir.ir.nodes import Module

PROGRAMS = Path(__file__).parent / "programs"


def counts(module: Module) -> Counts:
    program, path = Program(module), ("main",)
    function = program.symbols[path]
    sampler = Sampler(function, seed=0)
    return (
        Caller(path, function, function)
        .call(Machine(program, LAST_LIMIT), sampler.inputs(sampler.fresh()))
        .counts
    )

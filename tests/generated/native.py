"""Comparing what the interpreter makes of a program with what its machine code gives."""

import dataclasses
import random
import re

import numpy as np
from generated.kernels import LARGEST
from generated.properties import PASSED, UNDEFINED, Broken, require_no_warning

import egraph_ir
from egraph_ir.check.calling import Caller, Outcome
from egraph_ir.check.compare import Counterexample, difference, steady, to_array
from egraph_ir.check.inputs import Sampler
from egraph_ir.check.interpreter import Machine, Program
from egraph_ir.check.interpreter.memory import TooLong
from egraph_ir.ir.data import storage_dtype
from egraph_ir.ir.elements import Elements, Undefined, wrapped
from egraph_ir.ir.nodes import walk
from egraph_ir.ir.reader import read
from egraph_ir.ir.types import Float, Int, element_of

NO_ARRAYS = "has a type that no array holds"
STEPS = 400_000
# The last digit of these is the C library's, and the sign of a zero from maxnumf and minnumf is open.
_INEXACT = re.compile(
    r"math\.(exp|log|tanh|erf|cbrt|sin|powf|fpowi|rsqrt)|linalg\.(exp|softmax)|m(ax|in)numf"
)


def as_array(elements, of):
    return np.array(elements.values, storage_dtype(element_of(of)))


def as_elements(array, of):
    element = element_of(of)
    return Elements(
        wrapped(array.reshape(-1), element).reshape(array.shape) if isinstance(element, Int) else array
    )


def _valid_runs(program, caller, seed, styles):
    """Inputs with the interpreter's outcome. Dynamic sizes are of any length up to LARGEST."""
    sampler, pick = Sampler(program.symbols[("main",)], seed, styles), random.Random(seed)
    for _ in range(8):
        plan, sizes = sampler.fresh(), {}
        plan = dataclasses.replace(
            plan, sizes=tuple(sizes.setdefault(n, pick.randint(1, LARGEST)) for n in plan.sizes)
        )
        for _ in range(10):
            try:
                inputs = sampler.inputs(plan)
                outcome = caller.call(Machine(program, STEPS), inputs)
            except (Undefined, TooLong) as fault:
                plan = sampler.mended(plan, fault)
            else:
                yield inputs, outcome
                break


def check_native(source, *, fast_math=False, seed=0, trials=2):
    """Raise `Broken` unless `jit` of the source gives what the interpreter does."""
    program = Program(read(source))
    function = program.symbols[("main",)]
    caller, signature = Caller(("main",), function, function), function.attrs["function_type"]
    if any(storage_dtype(element_of(of)) is None for of in (*signature.inputs, *signature.results)):
        return NO_ARRAYS
    model = egraph_ir.jit(source, fast_math=fast_math)
    require_no_warning(model.warnings)
    exact = not fast_math and not _INEXACT.search(source)
    styles = ("ordinary", "edge", "whole") if exact else ("tame", "whole", "ordinary")
    types = {element_of(value.type) for op in walk(program.module.op) for value in op.results}
    narrowed, verdict = [of for of in types if isinstance(of, Float)], UNDEFINED
    keeps_state = any(
        op.name == "memref.global" and "constant" not in op.attrs for op in program.symbols.values()
    )
    for _, (inputs, expected) in zip(
        range(1 if keeps_state else trials), _valid_runs(program, caller, seed, styles)
    ):
        results, arguments = model.call(list(map(as_array, inputs, signature.inputs)))
        memory = {
            f"argument {position}": (as_elements(array, of), of)
            for position, (array, of) in enumerate(zip(arguments, signature.inputs))
        }
        native = Outcome(list(map(as_elements, results, signature.results)), memory, [])
        if not exact and difference(expected, native, signature.results, exact=False, narrowed=narrowed):

            def rerun(noise, inputs=inputs):
                return caller.call(Machine(program, STEPS, noise=noise), inputs)

            try:
                expected = steady(expected, rerun, signature.results, narrowed)
            except (Undefined, TooLong):
                continue
        if reason := difference(expected, native, signature.results, exact=exact, narrowed=narrowed):
            before = list(map(to_array, expected.results, signature.results))
            example = Counterexample(
                "main", reason, list(map(to_array, inputs, signature.inputs)), before, results
            )
            raise Broken("compiled wrongly", str(example))
        verdict = PASSED
    return verdict

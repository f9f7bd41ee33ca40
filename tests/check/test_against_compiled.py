"""The interpreter agrees with compiled execution."""

import itertools
import random
import re

import numpy as np
import pytest
from check.compiled import compiled_results, lowered
from generated.programs import program
from support import PROGRAMS, needs_mlir

from egraph_ir.check.calling import Caller, Outcome
from egraph_ir.check.compare import difference
from egraph_ir.check.inputs import Sampler, given_inputs
from egraph_ir.check.interpreter import Machine, Program
from egraph_ir.check.interpreter.memory import TooLong
from egraph_ir.ir.dialects.arith import INT_PREDICATES
from egraph_ir.ir.elements import Undefined
from egraph_ir.ir.reader import read

pytestmark = needs_mlir

TRANSCENDENTAL = r"\.(exp|log|tanh|erf|cbrt|sin|powf|fpowi|rsqrt)\b"


def interpreted(text, arrays=None, seed=0):
    """The signature, valid inputs and the outcome on them; or None."""
    loaded = Program(read(text))
    function = loaded.symbols[("main",)]
    sampler = Sampler(function, seed, ("ordinary", "edge", "tame") if seed % 2 else ("edge", "whole", "tame"))
    for _ in range(30):
        inputs = given_inputs(function, arrays) if arrays else sampler.inputs(sampler.fresh())
        try:
            outcome = Caller(("main",), function, function).call(Machine(loaded, 20_000), inputs)
        except (Undefined, TooLong):
            continue
        if all(x.values.size <= 300 for x in (*inputs, *outcome.results)):
            return function.attrs["function_type"], inputs, outcome
    return None


def assert_compiled_agrees(text, signature, inputs, outcome, llvm_text=None):
    llvm_text = llvm_text or lowered(text, signature, inputs, outcome.results)
    compiled = Outcome(compiled_results(llvm_text, signature.results, outcome.results), {}, [])
    exact = not re.search(TRANSCENDENTAL, text)
    assert difference(outcome, compiled, signature.results, exact=exact) is None, text


def table(ops, element, pairs):
    """A program that applies each op, written with {a} and {b}, to all the pairs; and its inputs."""
    of = f"tensor<{len(pairs)}x{element}>"
    types = [f"tensor<{len(pairs)}xi1>" if "cmp" in op else of for op in ops]
    lines = [f"%r{n} = {op.format(a='%a', b='%b')} : {of}" for n, op in enumerate(ops)]
    returned = f"return {', '.join(f'%r{n}' for n in range(len(ops)))} : {', '.join(types)}"
    text = "\n".join(
        [f"func.func @main(%a: {of}, %b: {of}) -> ({', '.join(types)}) {{", *lines, returned, "}\n"]
    )
    return text, [np.array(side, object if element[0] == "i" else float) for side in zip(*pairs)]


@pytest.mark.parametrize("width", [8, 32, 64, 128])
def test_integer_ops_at_their_limits(width):
    low = -(1 << width - 1)
    pairs = [(low, 3), (-low - 1, -1), (-7, 2), (7, -2), (0, 1), (-1, low), (6, 3), (-5, -5)]
    names = (
        "addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi shli shrsi shrui minui maxsi"
    )
    # Stock MLIR's expansion of floordivsi is wrong past 64 bits.
    ops = [f"arith.{name} {{a}}, {{b}}" for name in names.split() if (name, width) != ("floordivsi", 128)]
    ops += [f"arith.cmpi {predicate}, {{a}}, {{b}}" for predicate in INT_PREDICATES]
    ops += [f"math.{name} {{a}}" for name in ("absi", "ctlz", "cttz", "ctpop")]
    text, arrays = table(ops, f"i{width}", pairs)
    assert_compiled_agrees(text, *interpreted(text, arrays))


@pytest.mark.parametrize("element", ["f16", "bf16", "f32", "f64"])
def test_float_ops_on_zeros_infinities_and_nan(element):
    pairs = [*itertools.product((-0.0, np.nan, -2.5), (0.0, np.inf, 0.1)), (1.0, np.nan), (0.5, 0.5)]
    ops = [
        f"arith.{name} {{a}}, {{b}}"
        for name in ("addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf")
    ]
    ops += [
        f"arith.cmpf {predicate}, {{a}}, {{b}}"
        for predicate in ("oeq", "one", "ole", "ueq", "une", "ugt", "ord")
    ]
    ops += [f"math.{name} {{a}}" for name in ("round", "roundeven", "ceil", "trunc", "sqrt")]
    text, arrays = table(ops, element, pairs)
    assert_compiled_agrees(text, *interpreted(text, arrays))


# Stock MLIR's bufferizer falls into one of the traps.
TRAPS = [path for path in sorted((PROGRAMS / "traps").glob("*.mlir")) if "aliasing-calls" not in path.name]


@pytest.mark.parametrize("path", TRAPS, ids=lambda path: path.stem)
def test_the_trap_programs(path):
    assert_compiled_agrees(path.read_text(), *interpreted(path.read_text(), seed=1))


def compare_generated(seed):
    """False for a program with no small valid input, or one that stock MLIR cannot lower."""
    text = program(random.Random(seed))
    if "cf.cond_br" in text and "outs(" in text:  # stock's bufferizer misses some conflicts among blocks
        return False
    if not (run := interpreted(text, seed=seed)):
        return False
    try:
        llvm_text = lowered(text, run[0], run[1], run[2].results)
    except AssertionError:
        return False
    if re.search(r"\b(linalg|math|memref|tensor)\.", llvm_text):
        return False
    assert_compiled_agrees(text, *run, llvm_text)
    return True


def test_generated_programs():
    assert sum(map(compare_generated, range(30))) >= 20

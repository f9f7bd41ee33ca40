"""Programs that tempt a wrong rewrite or a wrong buffer, and those that the project exists for."""

import re

import pytest
from support import PROGRAMS, assert_refines, figures

import egraph_ir
from egraph_ir.ir.writer import materialize
from egraph_ir.options import COSTS

PATHS = [path for folder in ("core", "traps") for path in sorted((PROGRAMS / folder).glob("*.mlir"))]
each_program = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


@each_program
@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("bufferize", [False, True], ids=["tensors", "memrefs"])
def test_the_output_refines_the_input(path, cost, bufferize):
    result = egraph_ir.optimize(path, cost=cost, bufferize=bufferize)
    assert not result.warnings
    assert_refines(path, result.text, trials=10)


@each_program
def test_the_output_is_what_the_comments_say(path):
    """`has` and `lacks` are patterns for the tensor form, and `at most` is a budget for a bufferized call."""
    claims = re.findall(r"^// (has|lacks|at most): (.*)$", path.read_text(), re.MULTILINE)
    assert claims
    text = materialize(egraph_ir.optimize(path).module).get_asm(use_local_scope=True)  # with maps inline
    for verb, claim in claims:
        if verb == "at most":
            figure, budget = claim.split()
            assert figures(path)[figure] <= int(budget), claim
        else:
            assert bool(re.search(claim, text)) == (verb == "has"), f"{verb}: {claim}\n{text}"

"""Programs that tempt a wrong rewrite or a wrong buffer, and those that the project exists for."""

import re

import pytest
from support import PROGRAMS, assert_refines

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
def test_the_tensor_form_has_and_lacks_what_the_comments_say(path):
    text = materialize(egraph_ir.optimize(path).module).get_asm(use_local_scope=True)  # with maps inline
    for verb, pattern in re.findall(r"^// (has|lacks): (.*)$", path.read_text(), re.MULTILINE):
        assert bool(re.search(pattern, text)) == (verb == "has"), f"{verb}: {pattern}\n{text}"

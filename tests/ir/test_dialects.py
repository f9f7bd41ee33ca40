"""Each op is defined once, and the stages read that definition."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import assert_refines, run

import egraph_ir
from egraph_ir.ir.info import Arg, OpInfo
from egraph_ir.ir.table import ELEMENTWISE, TERMS
from egraph_ir.terms.schema import heads


def test_few_modules_name_an_op():
    sources = Path(egraph_ir.__file__).parent.rglob("*.py")
    naming = [path.name for path in sources if "tensor.concat" in path.read_text("utf-8")]
    assert "tensor.py" in naming and len(naming) <= 4, naming


def test_definitions_import_nothing_heavy():
    code = "import sys, egraph_ir.ir.table; print(*{'numpy', 'egglog', 'iree'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize("head", TERMS)
def test_a_definition_takes_what_its_constructor_does(head):
    kinds = [kind for kind in TERMS[head].takes if kind is not Arg.SIZES]
    assert len(kinds) == len([sort for sort in heads()[head].args if sort != "Type"])
    is_evaluated = type(TERMS[head]).evaluate is not OpInfo.evaluate or hasattr(TERMS[head], "exact")
    assert is_evaluated or head == "Bitcast"


def applying(name, part):
    """A function that applies a complex op to each row of a table of parts."""
    z, (given, (result,)) = f"complex<{part}>", ELEMENTWISE[name].words()
    operands = "%a, %b" if given[0] == "float" else ", ".join(["%z", "%w"][: len(given)])
    parts = {
        "complex": f"%re = complex.re %r : {z}\n%im = complex.im %r : {z}",
        "float": f"%re = arith.negf %r : {part}\n%im = arith.negf %r : {part}",
        "i1": f"%re = arith.uitofp %r : i1 to {part}\n%im = arith.sitofp %r : i1 to {part}",
    }[result]
    of = f"tensor<?x{part}>"
    return f"""
    func.func @main(%as: {of}, %bs: {of}, %cs: {of}, %ds: {of}) -> ({of}, {of}) {{
      %0:2 = linalg.generic {{indexing_maps = [{", ".join(["affine_map<(i) -> (i)>"] * 6)}], iterator_types = ["parallel"]}}
          ins(%as, %bs, %cs, %ds : {of}, {of}, {of}, {of}) outs(%as, %bs : {of}, {of}) {{
      ^bb0(%a: {part}, %b: {part}, %c: {part}, %d: {part}, %x: {part}, %y: {part}):
        %z = complex.create %a, %b : {z}
        %w = complex.create %c, %d : {z}
        %r = {name} {operands} : {z}
        {parts}
        linalg.yield %re, %im : {part}, {part}
      }} -> ({of}, {of})
      return %0#0, %0#1 : {of}, {of}
    }}"""


@pytest.mark.parametrize("name", [name for name in ELEMENTWISE if name.startswith("complex.")])
@pytest.mark.parametrize(("part", "dtype"), [("f32", np.float32), ("f64", np.float64)])
def test_complex_ops_give_what_machine_code_does(name, part, dtype):
    edges = [0.0, -0.0, 0.1, -3.7, np.inf, np.nan]
    columns = [np.array(column, dtype) for column in zip(*itertools.product(edges, repeat=4))]
    text = applying(name, part)
    for ours, theirs in zip(run(text, *columns), egraph_ir.jit(text)(*columns)):
        np.testing.assert_array_equal(ours, theirs)
        assert (np.signbit(ours) == np.signbit(theirs))[ours == 0].all()


@pytest.mark.parametrize("part", ["f16", "bf16", "f80"])
def test_constants_of_other_parts_are_merged_and_kept(part):
    z = f"complex<{part}>"
    text = f"""func.func @main() -> {z} {{
      %0 = complex.constant [1.0 : {part}, 2.0 : {part}] : {z}
      %1 = complex.constant [1.0 : {part}, 2.0 : {part}] : {z}
      %2 = complex.add %0, %1 : {z}
      return %2 : {z}
    }}"""
    result = egraph_ir.optimize(text)
    assert not result.warnings
    assert (result.text.count("complex.constant"), result.text.count("complex.add")) == (1, 1)


def test_tensors_of_complex_numbers_are_bufferized_and_verified():
    z, of = "complex<f32>", "tensor<4xcomplex<f32>>"
    text = f"""func.func @main(%x: {of}, %s: {z}) -> {of} {{
      %e = tensor.empty() : {of}
      %0 = linalg.map ins(%x : {of}) outs(%e : {of}) (%z: {z}, %o: {z}) {{
        %n = complex.neg %s : {z}
        %m = complex.neg %n : {z}
        %p = complex.mul %z, %m : {z}
        linalg.yield %p : {z}
      }}
      return %0 : {of}
    }}"""
    result = egraph_ir.optimize(text, bufferize=True)
    assert "complex.neg" not in result.text
    assert_refines(text, result.module)
    with pytest.raises(AssertionError):
        assert_refines(text, text.replace("%z, %m", "%z, %n"))

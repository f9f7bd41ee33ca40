"""`equiv --refines`, and the words of its verdicts."""

import pickle
import re
from pathlib import Path

import pytest

import egraph_ir
from egraph_ir.cli import main

PAIRS = Path(__file__).parent / "pairs"


def pair(name):
    return PAIRS / f"{name}.a.mlir", PAIRS / f"{name}.b.mlir"


def function(of, body):
    return f"func.func @main(%x: {of}, %y: {of}) -> {of} {{ {body} return %r : {of} }}"


@pytest.mark.parametrize("name", sorted(path.name[:-7] for path in PAIRS.glob("*.a.mlir")))
def test_each_pair_gets_its_verdict(name):
    a, b = pair(name)
    assert egraph_ir.equivalent(a, b, refines=True).status == re.search(r"verdict: (\w+)", a.read_text())[1]


def test_what_the_rules_join_is_refuted_if_the_second_is_undefined_for_one_rare_input():
    rare = "%k = arith.constant 77777 : i32 %m = arith.muli %x, %k : i32 %d = arith.subi %m, %y : i32 %e = arith.xori %d, %k : i32 %q = arith.divui %x, %e : i32"
    body = "%r = arith.addi %x, %y : i32"
    a, b = function("i32", body), function("i32", f"{rare} {body}")
    assert egraph_ir.equivalent(a, b, refines=True).reason.startswith("undefined behaviour: division by zero")
    assert egraph_ir.equivalent(b, a, refines=True)


def test_a_step_says_who_took_it():
    verdict = pickle.loads(pickle.dumps(egraph_ir.equivalent(*pair("mul-to-shl"))))
    assert (verdict.reason, [step.by for step in verdict.steps]) == ("the programs are equal", ["Z3"])
    assert "[Z3]" in str(verdict)
    assert "[Z3]" in verdict._repr_html_()
    a, b = (function("i32", f"%r = arith.addi {operands} : i32") for operands in ("%x, %y", "%y, %x"))
    assert "[trusted rule]" in str(egraph_ir.equivalent(a, b, refines=True))


@pytest.mark.parametrize(
    ("of", "a", "b", "words"),
    [
        ("i8", "%r = arith.addi %x, %y : i8", "%r = arith.addi %x, %y overflow<nsw> : i8", "is poison, not"),
        ("tensor<2xi8>", "%r = arith.addi %x, %y : tensor<2xi8>", "%r = tensor.empty() : tensor<2xi8>", "is unset, not"),
        ("f32", "%k = arith.constant 3.0 : f32 %r = arith.divf %x, %k : f32", "%k = arith.constant 0.33333334 : f32 %r = arith.mulf %x, %k : f32", "rounding"),
    ],
)  # fmt: skip
def test_a_refutation_names_the_kind_of_difference(of, a, b, words):
    assert words in egraph_ir.equivalent(function(of, a), function(of, b), refines=True).reason


def test_agreement_at_some_sizes_is_no_proof():
    def total(at):
        return f"""func.func @main(%a: tensor<?xi8>, %x: i8) -> i8 {{
          %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index %n = tensor.dim %a, %c0 : tensor<?xi8>
          %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i8 {{
            %j = affine.apply affine_map<(i)[n] -> ({at})>(%i)[%n]
            %v = tensor.extract %a[%j] : tensor<?xi8> %t = arith.addi %s, %v : i8 scf.yield %t : i8 }}
          return %r : i8 }}"""

    verdict = egraph_ir.equivalent(total("i"), total("n - 1 - i"), refines=True)
    assert verdict.status == "unknown"
    assert verdict.sizes[:3] == [0, 1, 2]


def test_a_memref_form_is_read_under_its_convention(tmp_path, capsys):
    source, lowered = pair("own-bufferized")[0], tmp_path / "b.mlir"
    lowered.write_text(egraph_ir.optimize(source, bufferize=True, results="out-params").text)
    assert main(["equiv", str(source), str(lowered), "--refines"]) == 2
    assert "use --refines --results out-params" in capsys.readouterr().err
    assert main(["equiv", str(source), str(lowered), "--refines", "--results", "out-params"]) == 0

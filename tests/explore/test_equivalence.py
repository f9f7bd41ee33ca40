"""Proofs, refutations and open cases."""

import pytest
from support import assert_refines

import egraph_ir
from egraph_ir.cli import main
from egraph_ir.rules.library import SUPPORT, built_in


def scalar(body):
    return f"func.func @main(%x: i32, %y: i32) -> i32 {{ %c0 = arith.constant 0 : i32 %c1 = arith.constant 1 : i32 {body} return %r : i32 }}"


def loop(body, first="%x", upper="%y"):
    return scalar(
        f"%r = scf.for %i = %c0 to {upper} step %c1 iter_args(%s = {first}) -> i32 : i32 {{ {body} scf.yield %t : i32 }}"
    )


SUM = scalar("%r = arith.addi %x, %y : i32")
PROVED = {
    "commuted": (SUM, scalar("%r = arith.addi %y, %x : i32")),
    "several rules": (scalar("%d = arith.subi %x, %x : i32 %e = arith.addi %d, %y : i32 %r = arith.addi %x, %e : i32"), SUM),
    "in a loop": (loop("%m = arith.muli %i, %c1 : i32 %t = arith.xori %s, %m : i32"), loop("%t = arith.xori %i, %s : i32")),
    "a branch less": (scalar("%p = arith.cmpi eq, %x, %x : i32 %r = scf.if %p -> i32 { %a = arith.addi %x, %y : i32 scf.yield %a : i32 } else { scf.yield %x : i32 }"), SUM),
}  # fmt: skip


@pytest.mark.parametrize("name", PROVED)
def test_a_proof_replays_step_by_step(name):
    a, b = PROVED[name]
    verdict = egraph_ir.equivalent(a, b)
    assert verdict.status == "proved"
    assert verdict.steps
    text = a
    for step in verdict.steps:
        assert_refines(text, step.before)
        assert_refines(step.before, step.after)
        text = step.after
    assert_refines(text, b)
    (proof,), listed = verdict._proofs, {step.rule for step in verdict.steps}
    rules = [rule for rule in built_in() if rule.full_name in listed]
    assert proof.replay(rules)
    assert not any(proof.replay([other for other in rules if other is not rule]) for rule in rules)


def test_without_rules_or_a_model_a_true_equality_is_unknown_and_names_what_is_left():
    families = {rule.family for rule in built_in() if rule.name} - {SUPPORT}
    pair = [text.replace("%c1 =", '"my.op"() : () -> () %c1 =') for text in PROVED["commuted"]]
    verdict = egraph_ir.equivalent(*pair, disable=sorted(families))
    assert "no model of 'my.op'" in verdict.unmatched[-1]
    assert verdict.status == "unknown"
    assert "'arith.addi' at <a>:1:" in verdict.unmatched[0]


def test_a_refutation_has_inputs_and_both_results():
    example = egraph_ir.equivalent(SUM, scalar("%r = arith.subi %x, %y : i32")).counterexample
    x, y = map(int, example.inputs)
    assert (int(example.before[0]), int(example.after[0])) == (x + y, x - y)
    assert y != 0


def test_a_second_program_that_is_undefined_where_the_first_is_not_is_refuted():
    """Where it is defined, it gives x."""
    dividing = scalar(
        "%q = arith.divui %x, %y : i32 %m = arith.muli %q, %y : i32 %d = arith.subi %x, %m : i32"
        " %p = arith.cmpi ult, %d, %y : i32 %r = arith.select %p, %x, %c0 : i32"
    )
    same = scalar("%r = arith.addi %x, %c0 : i32")
    example = egraph_ir.equivalent(same, dividing).counterexample
    assert (int(example.inputs[1]), example.after) == (0, None)
    assert egraph_ir.equivalent(dividing, same).status != "refuted"


def test_a_second_program_that_only_fails_to_end_is_unknown():
    endless = scalar(
        "%r = scf.while (%s = %x) : (i32) -> i32 { %p = arith.cmpi ne, %y, %c0 : i32 scf.condition(%p) %s : i32 }"
        " do { ^bb0(%t: i32): %u = arith.addi %t, %c1 : i32 scf.yield %u : i32 }"
    )
    assert egraph_ir.equivalent(scalar("%r = arith.addi %x, %c0 : i32"), endless).status == "unknown"


def test_what_a_loop_says_of_itself_does_not_prove_its_operands_equal():
    """Each loop keeps its initial value. These differ on one input in four billion, which no test finds."""
    rare = "%k = arith.constant 123456789 : i32 %m = arith.muli %x, %k : i32 %p = arith.cmpi eq, %m, %k : i32 %q = arith.xori %x, %y : i32 %z = arith.cmpi eq, %q, %k : i32 %w = arith.select %z, %c0, %x : i32"
    b = loop("%t = arith.addi %s, %c0 : i32", first="%w").replace("%r = scf.for", f"{rare} %r = scf.for")
    assert egraph_ir.equivalent(loop("%t = arith.addi %s, %c0 : i32"), b).status != "proved"


def test_a_refinement_is_named_with_its_direction():
    flagged = scalar(
        "%a = arith.addi %x, %c1 overflow<nsw> : i32 %p = arith.cmpi sgt, %a, %x : i32 %r = arith.extui %p : i1 to i32"
    )
    one = scalar("%r = arith.constant 1 : i32")
    assert "second program refines the first" in egraph_ir.equivalent(flagged, one).reason
    assert "first program refines the second" in egraph_ir.equivalent(one, flagged).reason


def test_unknown_ops_must_match_in_their_attributes():
    def calling(n):
        return scalar(f'%r = "my.op"(%x) <{{n = {n}}}> : (i32) -> i32')

    assert egraph_ir.equivalent(calling(1), calling(1)).status == "proved"
    assert egraph_ir.equivalent(calling(1), calling(2)).status == "unknown"


@pytest.mark.parametrize(
    ("other", "status", "word"),
    [(PROVED["commuted"][1], 0, "proved"), (scalar("%r = arith.muli %x, %y : i32"), 1, "refuted"), (scalar('%r = "my.op"() : () -> i32'), 3, "unknown"), ("func.func @main(", 2, "")],
)  # fmt: skip
def test_the_command_starts_with_its_verdict(tmp_path, capsys, other, status, word):
    (tmp_path / "a.mlir").write_text(SUM)
    (tmp_path / "b.mlir").write_text(other)
    assert main(["equiv", str(tmp_path / "a.mlir"), str(tmp_path / "b.mlir")]) == status
    assert capsys.readouterr().out.partition(" ")[0] == word


def test_skipping_a_rounding_that_fast_math_allows_is_not_refuted():
    rounded = """func.func @main(%x: f32) -> f32 {
      %h = arith.truncf %x fastmath<contract> : f32 to bf16
      %r = arith.extf %h fastmath<contract> : bf16 to f32
      return %r : f32 }"""
    assert (
        egraph_ir.equivalent(rounded, "func.func @main(%x: f32) -> f32 { return %x : f32 }").status
        == "proved"
    )


@pytest.mark.parametrize("limit", [64, 1000])
@pytest.mark.parametrize("swapped", [False, True])
def test_a_difference_at_a_size_that_only_one_program_names_refutes_both_ways(limit, swapped):
    start = """func.func @main(%a: tensor<?xi32>) -> index {
      %c0 = arith.constant 0 : index %n = tensor.dim %a, %c0 : tensor<?xi32>"""
    clamp = f"%k = arith.constant {limit} : index %m = arith.minsi %n, %k : index"
    pair = [f"{start} return %n : index }}", f"{start} {clamp} return %m : index }}"]
    verdict = egraph_ir.equivalent(*(pair[::-1] if swapped else pair))
    assert verdict.status == "refuted"
    example = verdict.counterexample
    size = len(example.inputs[0])
    assert [example.before, example.after] == ([[limit], [size]] if swapped else [[size], [limit]])

"""Rules that users write as two MLIR functions."""

import pytest
from support import assert_refines

import egraph_ir
from egraph_ir import Error, Rule, follows, optimize
from egraph_ir.cli import main


def function(body, arguments="%x: T, %y: T", of="i32", name="f"):
    return f"func.func @{name}({arguments}) -> T {{\n{body}\nreturn %r : T\n}}\n".replace("T", of)


MASKS = "%a = arith.andi %x, %y : T\n%o = arith.ori %x, %y : T\n%r = arith.addi %a, %o : T"
SUM, XOR = "%r = arith.addi %x, %y : T", "%r = arith.xori %x, %y : T"
RULE = Rule.from_mlir(function(MASKS), function(SUM), name="masks")


def test_a_true_integer_rule_is_proved_and_merges_its_sides():
    assert (RULE.check().status, RULE.check().refines) == ("proved", False)
    assert egraph_ir.equivalent(function(SUM), function(MASKS), rules=[RULE]).steps[-1].rule == "user/masks"


@pytest.mark.parametrize("of", ["i16", "i5"])
def test_a_rule_is_proved_at_any_width(of):
    assert Rule.from_mlir(function(MASKS, of=of), function(SUM, of=of)).check().status == "proved"


def test_arguments_match_any_values():
    program = function("%x = arith.muli %p, %q : T\n" + MASKS, "%p: T, %q: T, %y: T")
    result = optimize(program, rules=[RULE])
    assert "andi" in optimize(program).text and "andi" not in result.text
    assert_refines(program, result.text)


def test_a_rule_does_not_match_another_type():
    assert "andi" in optimize(function(MASKS, of="i16"), rules=RULE).text


@pytest.mark.parametrize("of", ["tensor<5xi32>", "tensor<?xi32>"])
def test_a_dynamic_size_matches_any_size(of):
    rule = Rule.from_mlir(function(MASKS, of="tensor<?xi32>"), function(SUM, of="tensor<?xi32>"))
    result = optimize(function(MASKS, of=of), rules=rule)
    assert rule.check().status == "proved" and "andi" not in result.text
    assert_refines(function(MASKS, of=of), result.text)


def test_a_wrong_rule_is_refuted_with_a_counterexample_and_refused():
    rule = Rule.from_mlir(function(SUM), function(XOR))
    example = rule.check().counterexample
    assert rule.check().status == "refuted" and not rule.check()
    assert example.inputs[0] & example.inputs[1]
    with pytest.raises(Error, match="is refuted"):
        optimize(function(SUM), rules=[rule])


@pytest.mark.parametrize("of", ["i32", "tensor<2xi32>", "vector<2xi32>"])
def test_a_rule_that_fails_on_one_input_in_billions_is_refuted(of):
    truth, number = of.replace("i32", "i1"), (lambda k: k if of == "i32" else f"dense<{k}>")
    body = f"""%k = arith.constant {number(912345677)} : T
      %m = arith.muli %x, %k : T
      %j = arith.constant {number(424242421)} : T
      %c = arith.cmpi eq, %m, %j : T
      %r = arith.select %c, %y, %x : {truth}, T"""
    after = function("", of=of).replace("%r", "%x")
    assert Rule.from_mlir(function(body, of=of), after).check().status == "refuted"


def test_a_float_rule_is_tested_and_may_bring_in_a_type():
    wide = "%w = arith.extf %x : T to f64\n%n = arith.negf %w : f64\n%r = arith.truncf %n : f64 to T"
    before = function("%r = arith.negf %x : T", of="f32")
    rule = Rule.from_mlir(before, function(wide, of="f32"))
    assert rule.check().status == "tested"
    assert any(
        "f64" in form.text
        for form in egraph_ir.saturate(before, rules=rule, disable="arith").alternatives("%r")
    )


def test_a_rule_that_only_refines_is_never_an_equality():
    before = function("%q = arith.divui %y, %y : T\n%r = arith.muli %q, %q : T", of="i8")
    rule = Rule.from_mlir(before, function("%r = arith.constant 1 : T", of="i8"))
    assert rule.check() and rule.check().refines
    cheapest = egraph_ir.saturate(before, rules=rule, disable="arith").alternatives("%r")[0]
    assert cheapest.refines and "arith.constant 1" in cheapest.text


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (function(SUM), function(SUM, of="i64"), "has the type"),
        (function("%r = arith.addi %x, %x : T"), function(SUM), "uses argument 1"),
        (function("").replace("%r", "%x"), function(SUM), "computes nothing"),
        (function(SUM) + function(SUM, name="g"), function(SUM), "one function"),
        (function("%r = memref.load %m[] : memref<T>", "%m: memref<T>"),) * 2
        + ("'memref.load' cannot be part",),
        (function(f"%r = arith.constant dense<{[*range(200)]}> : T", "", "tensor<200xi32>"),) * 2
        + ("cannot look into",),
        ("func.func @f() { return }", "func.func @f() { return }", "one result"),
    ],
)
def test_what_cannot_be_a_rule_is_an_error(before, after, message):
    with pytest.raises(Error, match=message):
        Rule.from_mlir(before, after)


def test_a_name_stays_text():
    name = 'a") (panic "\\ ; é'
    rule = Rule.from_mlir(function(MASKS), function(SUM), name=name)
    assert egraph_ir.saturate(function(MASKS), rules=rule).history.fired[f"user/{name}"]


def test_two_rules_cannot_share_a_name():
    with pytest.raises(Error, match="is named 'masks' too"):
        optimize(function(SUM), rules=[RULE, Rule.from_mlir(function(SUM), function(MASKS), name="masks")])


def test_a_file_of_pairs_is_checked_and_used(tmp_path, capsys):
    good, bad, program = (tmp_path / name for name in ("good.mlir", "bad.mlir", "in.mlir"))
    good.write_text(function(SUM, name="after") + function(MASKS, name="before"))
    bad.write_text(
        function(MASKS, name="a")
        + function(SUM, name="b")
        + function(SUM, name="c")
        + function(XOR, name="d")
    )
    program.write_text(function(MASKS))
    assert "andi" not in optimize(program, rules=[good]).text
    assert main(["rules", "--check", "--rules", str(good)]) == 0
    assert main(["rules", "--check", "--rules", str(bad)]) == 1
    printed = capsys.readouterr().out
    assert all(line in printed for line in ("user/good: proved", "user/bad-1: proved", "user/bad-2: refuted"))
    assert main(["opt", str(program), "--rules", str(bad)]) != 0
    assert "'bad-2' is refuted" in capsys.readouterr().err


def test_a_rule_follows_only_from_rules_that_prove_it():
    backwards = Rule.from_mlir(function(SUM), function(MASKS), name="backwards")
    assert not follows(backwards, library=False)
    assert follows(backwards, rules=[RULE], library=False)[0].reason == "by user/masks"


def test_egglog_rules_are_derived_on_instances(tmp_path):
    (path := tmp_path / "mine.egg").write_text("""
      (rewrite (Binary "arith.subi" 0 t (Binary "arith.addi" 0 t x y) x) y :name "old")
      (rewrite (Binary "arith.addi" 0 t (Binary "arith.andi" 0 t x y) (Binary "arith.ori" 0 t x y))
               (Binary "arith.addi" 0 t x y) :name "new")""")
    assert [one.status for one in follows(path)] == ["tested", "unknown"]


def test_a_rule_of_the_library_is_no_premise_of_itself():
    assert not follows("arith/commute")

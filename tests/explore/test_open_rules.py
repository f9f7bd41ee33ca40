"""Rules in MLIR that are generic, conditional or trusted, and rules on ops of other dialects."""

import pickle
from pathlib import Path

import pytest
from support import assert_refines

from egraph_ir import Error, Rule, equivalent, optimize, saturate
from egraph_ir.cli import main

GENERIC, TRUSTED, BOTH = "egraph_ir.generic", "egraph_ir.trusted", "egraph_ir.generic, egraph_ir.trusted"


def function(body, of="i32", arguments="%x: T, %y: T", marks="", result="T", name="f", more=""):
    text = f"func.func @{name}({arguments}) -> {result} attributes {{{marks}}} {{\n{body}\nreturn %r : {result}\n}}\n{more}"
    if "<" in of:
        text = text.replace("[[", "dense<").replace("]]", ">")
    return text.replace("[[", "").replace("]]", "").replace("T", of)


def rule(before, after, of="i32", marks="", when=None, name="mine", **rest):
    condition = when and function(when, of, result="i1", **rest)
    return Rule.from_mlir(
        function(before, of, marks=marks, **rest), function(after, of, **rest), when=condition, name=name
    )


def avoiding(*parts):
    return lambda op: op.runs * (100 if any(part in op.name for part in parts) else 1)


def explained(tmp_path, capsys, program, rules, *flags, suffix="mlir"):
    (tmp_path / "in.mlir").write_text(program)
    (path := tmp_path / f"mine.{suffix}").write_text(rules)
    assert main(["explain", str(tmp_path / "in.mlir"), "--rules", str(path), *flags]) == 0
    return capsys.readouterr().out


# x - (x & y) = x & ~y
CLEARED = "%a = arith.andi %x, %y : T\n%r = arith.subi %x, %a : T"
MASKED = "%m = arith.constant [[-1]] : T\n%n = arith.xori %y, %m : T\n%r = arith.andi %x, %n : T"
CLEAR = rule(CLEARED, MASKED, marks=GENERIC)


@pytest.mark.parametrize(
    "of", ["i8", "i7", "index", "vector<2x2xi16>", "tensor<2x3xi64>", "tensor<?xi8>", "tensor<i16>"]
)
def test_a_generic_rule_serves_every_width_and_shape(of):
    result = optimize(program := function(CLEARED, of), rules=CLEAR, cost=avoiding("subi"))
    assert CLEAR.check().status == "proved" and "subi" not in result.text
    assert_refines(program, result.text)


def test_a_generic_rule_that_needs_its_width_is_refuted():
    sign = "%k = arith.constant 31 : T\n%r = arith.shrui %x, %k : T"
    test = "%z = arith.constant 0 : T\n%c = arith.cmpi slt, %x, %z : T\n%r = arith.extui %c : i1 to T"
    assert rule(sign, test).check()
    with pytest.raises(Error, match="is refuted at i64"):
        optimize(function(sign), rules=rule(sign, test, marks=GENERIC))


def test_a_generic_rule_does_not_fire_at_a_rare_type_where_it_fails():
    double, shift = "%r = arith.addi %x, %x : T", "%k = arith.constant 1 : T\n%r = arith.shli %x, %k : T"
    mine = rule(double, shift, marks=GENERIC)
    texts = [
        optimize(function(double, of), rules=mine, disable="arith", cost=avoiding("addi")).text
        for of in ("i2", "i1")
    ]
    assert ["shli" in text for text in texts] == [True, False]


def test_a_generic_rule_makes_new_types_in_the_shape_that_it_meets():
    least = "%r = arith.minui %x, %y : T"
    mine = rule(least, "%c = arith.cmpi ult, %x, %y : T\n%r = arith.select %c, %x, %y : T", marks=GENERIC)
    for of in ("tensor<?x2xi8>", "vector<4xi16>"):
        result = optimize(program := function(least, of), rules=mine, cost=avoiding("minui"))
        assert "select" in result.text
        assert_refines(program, result.text)


def test_a_generic_float_constant_stands_for_its_decimal():
    tenth = "%c = arith.constant 0.1 : T\n%r = arith.mulf %x, %c : T"
    mine = rule(tenth, "%c = arith.constant 10.0 : T\n%r = arith.divf %x, %c : T", "f32", BOTH)
    assert "1.000000e+01 : f64" in optimize(function(tenth, "f64"), rules=mine, cost=avoiding("mulf")).text
    assert (
        "mulf"
        in optimize(function(tenth.replace("0.1", "0.2"), "f64"), rules=mine, cost=avoiding("mulf")).text
    )


def chain(shapes, *, right):
    """(x y) z or x (y z), for matrices of the shapes m x j, j x k and k x n."""
    m, j, k, n = shapes
    types = {
        name: f"tensor<{a}x{b}xT>"
        for name, (a, b) in {
            "x": (m, j),
            "y": (j, k),
            "z": (k, n),
            "xy": (m, k),
            "yz": (j, n),
            "r": (m, n),
        }.items()
    }
    lines = ["%zero = arith.constant 0 : T\n%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index"]
    for result, a, b in (
        [("yz", "y", "z"), ("r", "x", "yz")] if right else [("xy", "x", "y"), ("r", "xy", "z")]
    ):
        of, sizes = types[result], f"%{result}0, %{result}1" * (m == "?")
        lines += [
            f"%{result}0 = tensor.dim %{a}, %c0 : {types[a]}\n%{result}1 = tensor.dim %{b}, %c1 : {types[b]}"
        ]
        lines += [
            f"%{result}e = tensor.empty({sizes}) : {of}\n%{result}f = linalg.fill ins(%zero : T) outs(%{result}e : {of}) -> {of}"
        ]
        lines += [
            f"%{result} = linalg.matmul ins(%{a}, %{b} : {types[a]}, {types[b]}) outs(%{result}f : {of}) -> {of}"
        ]
    return {
        "body": "\n".join(lines),
        "arguments": ", ".join(f"%{x}: {types[x]}" for x in "xyz"),
        "result": types["r"],
    }


@pytest.mark.parametrize(("written", "marks"), [("????", ""), ((2, 3, 4, 5), GENERIC)])
def test_a_rule_on_matrices_meets_other_sizes(written, marks):
    mine = Rule.from_mlir(
        function(**chain(written, right=False), marks=marks), function(**chain(written, right=True))
    )
    of = "i16" if marks else "i32"
    for sizes in [(30, 3, 20, 2), "????"]:
        graph = saturate(program := function(**chain(sizes, right=False), of=of), rules=mine)
        assert graph.history.fired["user/unnamed"]
    result = optimize(program := function(**chain((30, 3, 20, 2), right=False), of=of), rules=mine)
    assert f"-> tensor<3x2x{of}>" in result.text
    assert_refines(program, result.text)


def test_a_generic_rule_that_needs_its_size_is_refuted():
    total = """%z = arith.constant dense<0> : tensor<T>
      %s = linalg.reduce { arith.addi } ins(%x : tensor<2xT>) outs(%z : tensor<T>) dimensions = [0]
      %r = tensor.extract %s[] : tensor<T>"""
    both = """%0 = arith.constant 0 : index\n%1 = arith.constant 1 : index
      %a = tensor.extract %x[%0] : tensor<2xT>\n%b = tensor.extract %x[%1] : tensor<2xT>\n%r = arith.addi %a, %b : T"""
    checks = [rule(total, both, marks=marks, arguments="%x: tensor<2xT>").check() for marks in ("", GENERIC)]
    assert [one.status for one in checks] == ["tested", "refuted"]


DIVIDE, SHIFT = "%r = arith.divsi %x, %y : T", "%k = arith.constant 2 : T\n%r = arith.shrsi %x, %k : T"
IS_FOUR = "%k = arith.constant 4 : T\n%four = arith.cmpi eq, %y, %k : T\n"
IS_POSITIVE = (
    "%z = arith.constant 0 : T\n%sign = arith.cmpi sge, %x, %z : T\n%r = arith.andi %four, %sign : i1"
)


def test_the_check_assumes_the_condition_and_no_more():
    assert rule(DIVIDE, SHIFT, "i8", when=IS_FOUR + IS_POSITIVE).check().status == "proved"
    assert rule(DIVIDE, SHIFT, "i8", when=IS_FOUR.replace("%four", "%r")).check().status == "refuted"


@pytest.mark.parametrize(
    ("extension", "divisor", "fires"), [("extui", 4, True), ("extsi", 4, False), ("extui", 5, False)]
)
def test_a_rule_fires_where_constants_and_ranges_make_its_condition_true(extension, divisor, fires):
    program = function(
        f"%x = arith.{extension} %a : i4 to T\n%y = arith.constant {divisor} : T\n{DIVIDE}", "i8", "%a: i4"
    )
    graph = saturate(program, rules=rule(DIVIDE, SHIFT, "i8", when=IS_FOUR + IS_POSITIVE))
    assert bool(graph.history.fired.get("user/mine")) == fires


@pytest.mark.parametrize(("count", "status"), [("cttz", "proved"), ("ctlz", "refuted")])
def test_a_condition_on_bits_is_given_to_z3(count, status):
    when = "%k = arith.constant 1 : T\n%n = math.ctpop %y : T\n%r = arith.cmpi eq, %n, %k : T"
    after = f"%n = math.{count} %y : T\n%r = arith.shrui %x, %n : T"
    assert rule("%r = arith.divui %x, %y : T", after, "i8", when=when).check().status == status


def test_a_condition_that_is_never_true_is_an_error():
    with pytest.raises(Error, match="cannot be checked"):
        rule(DIVIDE, SHIFT, when="%r = arith.cmpi ne, %x, %x : T").check()


@pytest.mark.parametrize(
    ("dialect", "signature", "subtract"), [("stablehlo", "T", "subtract"), ("tosa", "(T, T) -> T", "sub")]
)
def test_a_rule_on_stablehlo_or_tosa_is_checked_through_linalg(dialect, signature, subtract):
    before = f"%s = {dialect}.{subtract} %x, %y : {signature}\n%r = {dialect}.add %s, %y : {signature}"
    same = f"%r = {dialect}.maximum %x, %x : {signature}"
    assert rule(before, same, "tensor<4xi32>").check().status == "proved"
    assert rule(before, same, "tensor<4xf32>").check().status == "refuted"


def test_a_generic_rule_retypes_constants_and_regions():
    def total(of, element, negated):
        lines = f"""%z = stablehlo.constant dense<0.0> : tensor<{element}>\n%n = stablehlo.negate %x : {of}
          %s = stablehlo.reduce({"%n" if negated else "%x"} init: %z) applies stablehlo.add across dimensions = [0]
            : ({of}, tensor<{element}>) -> tensor<{element}>\n%r = stablehlo.{"abs" if negated else "sign"} %s : tensor<{element}>"""
        return function(lines, element, f"%x: {of}", BOTH * negated, f"tensor<{element}>")

    mine = Rule.from_mlir(total("tensor<4xf32>", "f32", True), total("tensor<4xf32>", "f32", False))
    program = total("tensor<?xf16>", "f16", True)
    assert "negate" not in optimize(program, rules=mine).text
    assert (
        "negate"
        in optimize(program.replace("applies stablehlo.add", "applies stablehlo.maximum"), rules=mine).text
    )


def test_a_rule_may_have_several_results_and_build_an_op_that_has():
    def pair(body, results, marks="", of="f32"):
        return f"func.func @f(%x: T) -> (T, T) attributes {{{marks}}} {{\n{body}\nreturn {results} : T, T\n}}".replace(
            "T", of
        )

    apart, together = "%s = math.sin %x : T\n%c = math.cos %x : T", '%r:2 = "dsp.sincos"(%x) : (T) -> (T, T)'
    mine = Rule.from_mlir(pair(apart, "%s, %c", BOTH), pair(together, "%r#0, %r#1"))
    result = optimize(
        pair(apart, "%c, %s", of="tensor<3xf64>"), rules=mine, pure="dsp.*", cost=avoiding("math")
    )
    assert result.text.count("dsp.sincos") == 1 and "return %0#1, %0#0" in result.text and not result.warnings


def test_a_rule_may_name_a_known_op_that_has_no_constructor():
    before = (
        "%v = vector.broadcast %x : T to vector<4xT>\n%r = vector.reduction <maxsi>, %v : vector<4xT> into T"
    )
    mine = rule(before, "%r = arith.ori %x, %x : T")
    texts = [optimize(function(before), rules=rules, pure="vector.reduction").text for rules in ((), mine)]
    assert ["vector" in text for text in texts] == [True, False]


SLOW, QUICK = '%r = "dsp.slow"(%x) {n = 2} : (T) -> T', '%r = "dsp.quick"(%x) : (T) -> T'


def test_an_unknown_op_needs_trust_and_purity():
    with pytest.raises(Error, match=r"cannot be checked.*egraph_ir\.trusted"):
        rule(SLOW, QUICK).check()
    mine, program = pickle.loads(pickle.dumps(rule(SLOW, QUICK, marks=TRUSTED))), function(SLOW)
    results = [
        optimize(program, rules=mine, pure=pure, cost=avoiding("slow")) for pure in ("dsp.*", "dsp.slow", ())
    ]
    assert ["dsp.quick" in one.text for one in results] == [True, True, False]
    assert (
        not results[0].warnings
        and "<after>:2:6: warning: the rule builds 'dsp.quick'" in results[1].warnings[0]
    )
    assert "never matched: 'mine'" in results[2].warnings[0]


def test_a_proof_says_that_it_needs_a_trusted_rule():
    mine = rule(SLOW, "%r = arith.ori %x, %x : T", marks=TRUSTED)
    verdict = equivalent(function(SLOW), function("").replace("%r", "%x"), rules=mine, pure="dsp.*")
    assert verdict and "if user/mine is trusted" in verdict.reason


ROOT, CALL = "%r = math.sqrt %x : T", "%r = func.call @quick(%x) : (T) -> T"
HELPER = function(ROOT, "f32", "%x: T", name="quick")
CALLING = Rule.from_mlir(function(ROOT, "f32", marks=TRUSTED), function(CALL, "f32", more=HELPER))


def test_a_callee_comes_once_and_never_calls_itself():
    cost = avoiding("sqrt")
    first = optimize(
        function(ROOT, "f32") + function(ROOT, "f32", name="g"), rules=CALLING, cost=cost, verify=True
    ).text
    assert (first.count("call @quick"), first.count("private @quick"), first.count("math.sqrt")) == (2, 1, 1)
    assert optimize(first, rules=CALLING, cost=cost).text == first
    assert (
        "call @quick" in saturate(function(ROOT, "f32"), rules=CALLING).alternatives("%r", cost=cost)[0].text
    )


def test_a_callee_of_another_type_is_named_at_the_rule():
    with pytest.raises(Error, match="@quick has the type") as caught:
        optimize(
            function(ROOT, "f32", more="func.func private @quick()"), rules=CALLING, cost=avoiding("sqrt")
        )
    assert caught.value.place.startswith("<after>")


def sums(first, second, flags="fastmath<reassoc>"):
    return f"%s = arith.addf {first} {flags} : T\n%r = arith.addf {second} {flags} : T"


def test_a_fast_math_rule_is_judged_without_overflow_and_fires_where_its_flags_are_granted():
    three = {"of": "f16", "arguments": "%x: T, %y: T, %z: T"}
    left, right = ("%x, %y", "%s, %z"), ("%y, %z", "%x, %s")
    mine = rule(sums(*left), sums(*right), **three)
    assert (
        mine.check().status == "tested" and not rule(sums(*left), sums("%y, %y", "%x, %s"), **three).check()
    )
    for flags, fast_math, fires in [
        ("fastmath<fast>", False, True),
        ("", True, True),
        ("fastmath<nnan>", False, False),
    ]:
        graph = saturate(
            function(sums(*left, flags), **three), rules=mine, fast_math=fast_math, disable="linalg"
        )
        assert bool(graph.history.fired.get("user/mine")) == fires


def op(name, operand="%x", result="%r"):
    return f'{result} = "dsp.{name}"({operand}) : (T) -> T\n'


def test_refinements_chain_through_steps_that_gain_nothing():
    steps = [rule(op(a), op(b), marks=TRUSTED, name=a) for a, b in ("ab", "bc", "cd")]
    last = rule(op("d", result="%d") + op("outer", "%d"), op("free"), marks=TRUSTED)
    result = optimize(function(op("a", result="%d") + op("outer", "%d")), rules=[*steps, last], pure="dsp.*")
    assert "dsp.free" in result.text and "dsp.outer" not in result.text


def test_a_chain_without_end_is_cut_short():
    growing = rule(op("a"), op("b", result="%b") + op("a", "%b"), marks=TRUSTED)
    result = optimize(function(op("a")), rules=growing, pure="dsp.*")
    assert result.stop_reason == "saturated" and "dsp.b" not in result.text


def test_a_rule_may_share_its_name_with_one_of_the_library():
    assert saturate(function(CLEARED), rules=rule(CLEARED, MASKED, name="commute")).history.fired[
        "user/commute"
    ]


EGG = """(rewrite (Pure t "dsp.slow" a (Cons (Pure _ "dsp.slow" a (Cons x (Nil))) (Nil)))
  (Pure t "dsp.quick" "{mode = %22twice%22}" (Cons x (Nil))) :name "twice")"""
TWICE = SLOW.replace("%r", "%s") + "\n" + SLOW.replace("%x", "%s")


def test_an_egglog_rule_matches_and_builds_pure_ops(tmp_path):
    (path := tmp_path / "mine.egg").write_text(EGG)
    assert (
        '"dsp.quick"(%arg0) {mode = "twice"}'
        in optimize(function(TWICE, "tensor<?xf32>"), rules=path, pure="dsp.*").text
    )
    assert "quick" not in optimize(function(TWICE.replace("2", "3", 1)), rules=path, pure="dsp.*").text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"dsp.quick"', '"stablehlo.negat"', "there is no op 'stablehlo.negat'"),
        ("%22twice%22", "", "cannot read the types or attributes"),
        ('"dsp.quick"', '"stablehlo.add"', "a rule builds an invalid op"),
    ],
)
def test_a_mistake_in_a_pure_term_is_named_at_the_rule(tmp_path, old, new, message):
    (path := tmp_path / "mine.egg").write_text(EGG.replace(old, new))
    with pytest.raises(Error, match=message) as caught:
        optimize(function(TWICE), rules=path, pure="dsp.*")
    assert caught.value.place == f"{path}:1:1"


def pair(before, after, marks="", **rest):
    return function(before, marks=marks, name="before", **rest) + function(after, name="after", **rest)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (pair(CLEARED, MASKED, "egraph_ir.trustd"), "did you mean 'egraph_ir.trusted'"),
        (function(CLEARED, name="before") + function(MASKED, name="after", marks=GENERIC), "belongs on"),
        (pair(CLEARED, MASKED) + function(CLEARED, name="when"), "'when' has the type"),
        (pair(CLEARED, MASKED) + function(CLEARED, name="other_when"), "no @other_before"),
        (function(CLEARED, name="a_before") + function(MASKED, name="b_after"), "has no @a_after"),
        (pair(CLEARED, MASKED.replace("xori", "xor")), "arith.xor"),
        (pair(SLOW + '\n"dsp.log"(%x) : (T) -> ()', QUICK, TRUSTED), "'dsp.log' cannot be part"),
        (pair(ROOT, CALL, of="f32") + HELPER, "cannot be checked"),
    ],
)
def test_a_mistake_in_a_file_is_named_there(tmp_path, text, message):
    (path := tmp_path / "mine.mlir").write_text(text)
    with pytest.raises(Error, match=message) as caught:
        optimize(function(CLEARED), rules=path)
    assert caught.value.place.startswith(f"{path}:")


@pytest.mark.parametrize(
    ("program", "flags", "told"),
    [
        (function(SLOW), (), "give --pure dsp.slow"),
        (function(SLOW.replace("2", "3")), ("--pure", "dsp.*"), "has {n = 3 : i64}, not {n = 2 : i64}"),
        (function(SLOW, "i8"), ("--pure", "dsp.*"), "the type is i8, not i32"),
        (function(SLOW.replace("slow", "slower")), (), "no 'dsp.slow', but it has 'dsp.slower'"),
    ],
)
def test_explain_shows_the_nearest_miss(tmp_path, capsys, program, flags, told):
    printed = explained(tmp_path, capsys, program, pair(SLOW, QUICK, TRUSTED), *flags)
    assert "never matched" in printed and told in printed


def test_explain_shows_the_nearest_miss_of_an_egglog_rule(tmp_path, capsys):
    printed = explained(tmp_path, capsys, function(SLOW), EGG, "--pure", "dsp.*", suffix="egg")
    assert "in.mlir:2:6: there is a Leaf where the rule has (Pure" in printed


def test_explain_says_that_a_rule_is_trusted(tmp_path, capsys):
    printed = explained(tmp_path, capsys, function(TWICE), pair(TWICE, QUICK, TRUSTED), "--pure", "dsp.*")
    assert (
        "user/mine: slow, slow may become quick (trusted, not checked)" in printed and "never" not in printed
    )


STUDIES = Path(__file__).parents[2] / "examples" / "case-studies"


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("power-of-two", {"shrui": 1, "divui": 1}),
        ("inverse-sqrt", {"math.sqrt": 0, "@fast_inverse_sqrt": 2}),
        ("horner", {"powf": 0, "mulf": 3, "addf": 3}),
        ("matmul-chain", {"linalg.matmul": 3, "-> tensor<50x1xi64>": 1, "-> tensor<20x1xi64>": 1}),
    ],
)
def test_a_case_study(name, counts, capsys):
    program, rules = STUDIES / f"{name}.mlir", STUDIES / f"{name}.rules.mlir"
    flags = [] if name == "inverse-sqrt" else ["--verify"]
    assert (
        main(["opt", str(program), "--rules", str(rules), "--cost", f"{STUDIES}/cycles.py:cycles", *flags])
        == 0
    )
    printed = capsys.readouterr()
    assert {part: printed.out.count(part) for part in counts} == counts and not printed.err

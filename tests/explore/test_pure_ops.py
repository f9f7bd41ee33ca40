"""Unknown ops and calls that are known to have no effects."""

import pytest

from egraph_ir import equivalent, optimize, saturate


def function(body, arguments="%x: T, %y: T", of="!dsp.signal", more=""):
    return f"{more}\nfunc.func @main({arguments}) -> T {{\n{body}\nreturn %r : T\n}}\n".replace("T", of)


def twice(first, second=None, of="!dsp.signal", more=""):
    body = f'%a = {first}\n%b = {second or first}\n%r = "dsp.mix"(%a, %b) : (T, T) -> T'
    return function(body, of=of, more=more)


FFT = '"dsp.fft"(%x) <{size = 64 : i64}> {window = "hann"} : (T) -> T'


@pytest.mark.parametrize(("pure", "count"), [((), 2), ("dsp.fft", 1), ("dsp.*", 1), ("dsp.ff", 2)])
def test_only_an_op_that_is_named_pure_is_merged(pure, count):
    assert optimize(twice(FFT), pure=pure).text.count("dsp.fft") == count


@pytest.mark.parametrize(("old", "new"), [("64", "8"), ("hann", "flat"), ("%x", "%y")])
def test_ops_that_differ_are_not_merged(old, new):
    assert optimize(twice(FFT, FFT.replace(old, new)), pure="dsp.*").text.count("dsp.fft") == 2


def test_a_dead_pure_op_goes_and_an_effect_stays():
    text = optimize(
        function(f'%dead = {FFT}\n%r = "dsp.log"(%x) : (T) -> T\n%e = "dsp.log"(%x) : (T) -> T'),
        pure="dsp.fft",
    ).text
    assert "dsp.fft" not in text and text.count("dsp.log") == 2


@pytest.mark.parametrize(("captured", "count"), [("%y", 1), ("%x", 2)])
def test_a_region_is_compared_whole_with_what_it_captures(captured, count):
    op = '"dsp.map"(%x) ({ ^bb0(%e: T): "dsp.yield"(%e, C) : (T, T) -> () }) : (T) -> T'
    result = optimize(twice(op.replace("C", "%y"), op.replace("C", captured)), pure="dsp.*")
    assert result.text.count("dsp.map") == count and not result.warnings


def test_an_op_with_several_results_is_merged_and_paid_for_once():
    body = '%a:2 = "dsp.split"(%x) : (T) -> (T, T)\n%b:2 = "dsp.split"(%x) : (T) -> (T, T)\n%r = "dsp.mix"(%a#1, %b#0) : (T, T) -> T'
    result = optimize(function(body), pure="dsp.*", cost="ops")
    assert '"dsp.mix"(%0#1, %0#0)' in result.text and result.cost_after == 2
    assert saturate(function(body), pure="dsp.*").alternatives("%r", cost="ops")[0].total == 2


@pytest.mark.parametrize(("pure", "count"), [((), 2), ("@f", 1)])
def test_calls_of_a_pure_function_are_merged(pure, count):
    program = twice("func.call @f(%x) : (T) -> T", of="tensor<?xf32>", more="func.func private @f(T) -> T")
    assert optimize(program, pure=pure).text.count("call @f") == count


@pytest.mark.parametrize(
    ("op", "count"),
    [
        ("stablehlo.sine %x : T", 1),
        ("tosa.abs %x : (T) -> T", 1),
        ('stablehlo.sine %x {mhlo.sharding = "{replicated}"} : T', 2),
        ("stablehlo.custom_call @log(%x) : (T) -> T", 2),
        ("stablehlo.optimization_barrier %x : T", 2),
    ],
)
def test_stablehlo_and_tosa_are_pure_but_for_effects_and_tags(op, count):
    assert optimize(twice(op, of="tensor<?xf32>")).text.count(op.split()[0]) == count


@pytest.mark.parametrize(("last", "count"), [(0, 1), (1, 2)])
def test_large_constants_are_merged_only_if_they_are_equal(last, count):
    first, second = (f"stablehlo.constant dense<{[*range(199), k]}> : T" for k in (0, last))
    assert optimize(twice(first, second, of="tensor<200xi32>")).text.count("stablehlo.constant") == count


def test_attributes_and_types_stay_text():
    op = '"dsp.f"(%x) {a = "\\22) (panic %0 \\5C\\09$;", b = "é"} : (T) -> T'
    program = twice(op, of='!dsp.t<"a\\22b">')
    result = optimize(program, pure="dsp.*")
    assert result.text.count("(panic %0") == 1 and equivalent(program, result.text, pure="dsp.*")


def test_a_cost_function_sees_attributes():
    seen = []

    def cost(op):
        seen.extend([dict(op.attributes)] * (op.name == "dsp.fft"))
        return 1

    optimize(twice(FFT), pure="dsp.*", cost=cost)
    assert seen and all(one == {"size": 64, "window": "hann"} for one in seen)

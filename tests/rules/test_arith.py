"""The arith, math and index rules: each fold, its nearest miss, and the limits on growth."""

import re
from collections import Counter

import pytest
from formulas import function
from support import assert_refines

import egraph_ir

FOLDS = [
    # Constants
    ("i4", "addi(7, 7)", "-2"),
    ("i128", "muli(18446744073709551616, 3)", "55340232221128654848"),
    ("tensor<3xi8>", "muli([1, 2, 100], 2)", "[2, 4, -56]"),
    ("vector<2xf16>", "sqrt([4.0, 9.0])", "[2.0, 3.0]"),
    ("i8", "mulsi_extended(57, -123)[1]", "-28"),
    # Poison
    ("i32", "addi(x, poison)", "poison"),
    ("tensor<4xi32>", "select(p, x, poison)", "x"),
    # Identities
    ("vector<3xi32>", "muli(addi(0, x), 1), subi(y, y)", "x, 0"),
    ("i1", "muli(x, 1), divsi(y, 1)", "x, y"),
    ("i32", "divui(x, x), shli(0, y)", "1, 0"),
    ("i32", "subi(addi(x, y), x), xori(y, xori(z, y))", "y, z"),
    ("i32", "addi_nsw(x, muli_nsw(y, -1))", "subi(x, y)"),
    ("i32", "andi(x, ori(y, x)), ori(z, xori(z, -1))", "x, -1"),
    ("i32", "divsi(muli_nsw(x, y), x), muli(divui_exact(z, y), y)", "y, z"),
    ("i32", "mului_extended(x, 1)[0], mului_extended(x, 1)[1]", "x, 0"),
    # Chains
    ("i8", "addi(subi(addi(x, 100), -100), 1)", "addi(x, -55)"),
    ("i32", "subi(42, subi(17, x))", "addi(x, 25)"),
    ("index", "muli_nsw(muli_nsw(x, 3), 7)", "muli(x, 21)"),
    ("i32", "shli(shli(x, 3), 4)", "shli(x, 7)"),
    # Ranges
    ("i8", "cmpi_sge(addi(extui(x, i32), 1), 1)", "i1(1)"),
    ("i8", "divsi(muli(extsi(x, i32), 2), 2)", "extsi(x, i32)"),
    ("i32", "remui(andi(x, 7), 8)", "andi(x, 7)"),
    ("i8", "minsi(x, 127), maxsi(y, 127)", "x, 127"),
    # Casts
    ("i8", "extsi(extui(x, i16), i64)", "extui(x, i64)"),
    ("i32", "trunci(extsi(x, i64), i16), index_cast(index_cast(y, index), i32)", "trunci(x, i16), y"),
    ("i8", "andi(extsi(x, i64), extsi(y, i64))", "extsi(andi(x, y), i64)"),
    ("i32", "trunci(shrui(muli(extsi(x, i64), extsi(y, i64)), 32), i32)", "mulsi_extended(x, y)[1]"),
    ("i16", "bitcast(bitcast(x, f16), i16)", "x"),
    # Compares
    ("i32", "cmpi_sle(x, x), cmpi_ult(y, 0)", "i1(1), i1(0)"),
    ("i32", "xori(cmpi_slt(x, y), 1)", "cmpi_sge(x, y)"),
    ("i32", "ori(cmpi_slt(x, y), cmpi_eq(y, x))", "cmpi_sle(x, y)"),
    ("i8", "cmpi_slt(extsi(x, i32), 5)", "cmpi_slt(x, 5)"),
    ("i1", "cmpi_ne(extui(x, i64), 0)", "x"),
    ("i32", "cmpf_olt(sitofp(x, f32), -1.5)", "cmpi_sle(x, -2)"),
    ("i32", "cmpf_oeq(sitofp(x, f64), 4.5), cmpf_ogt(uitofp(y, f64), -4.4)", "i1(0), i1(1)"),
    ("f32", "cmpf_ugt(nan, x)", "i1(1)"),
    # Selects
    ("vector<4xi32>", "select(whole, x, select(whole, y, z))", "select(whole, x, z)"),
    ("i32", "select(xori(p, 1), x, y)", "select(p, y, x)"),
    ("i32", "select(cmpi_ult(x, y), y, x), select(cmpi_eq(z, w), z, w)", "maxui(x, y), w"),
    ("tensor<?xf32>", "select(xori(whole, whole), x, y)", "y"),
    ("i64", "select(p, 1, 0)", "extui(p, i64)"),
    # Floats
    ("f32", "addf(x, -0.0), addf_nsz(y, 0.0), maxnumf(nan, z)", "x, y, z"),
    ("f32", "divf(negf(x), negf(y))", "divf(x, y)"),
    ("f32", "truncf(extf(x, f64), f16)", "truncf(x, f16)"),
    ("i32", "truncf(sitofp(x, f64), f32)", "sitofp(x, f32)"),
    ("f32", "absf(absf(negf(x))), floor(ceil(y))", "absf(x), ceil(y)"),
    # The index dialect
    ("index", "index.mul(index.add(x, 0), 1), index.cmp_slt(index.mins(y, 0), 1)", "x, i1(1)"),
    # Sharing
    ("i32", "addi(muli(x, z), muli(z, y))", "muli(addi(x, y), z)"),
    ("i32", "addi(muli(addi(x, 1), 3), 5)", "addi(muli(x, 3), 8)"),
    ("i32", "cmpi_eq(addi(select(p, 1, 2), 3), 4)", "p"),
]

MISSES = [
    ("i32", "divsi(7, 0)"),
    ("i64", "shli(1, 64)"),
    ("f32", "fptoui(-2.0, i32)"),
    ("f32", "truncf_upward(1.1, bf16)"),
    ("f32", "truncf(inf, f8E4M3FN), truncf(nan, f4E2M1FN), truncf(5.0, f4E2M1FN)"),
    ("i32", "divsi(muli_nuw(x, y), x)"),
    ("i32", "divsi(muli(x, 2), 2)"),
    ("i32", "cmpi_sgt(addi(x, 1), x)"),
    ("i32", "shli(shli(x, 16), 17)"),
    ("i32", "remui(andi(x, 15), 8)"),
    ("i8", "extui(extsi(x, i16), i64)"),
    ("index", "index_cast(index_cast(x, i8), index)"),
    ("i8", "andi(extsi(x, i64), extui(y, i64))"),
    ("i32", "trunci(shrui(muli(extsi(x, i64), extsi(y, i64)), 31), i32)"),
    ("i32", "cmpf_oeq(sitofp(x, f32), 16777216.0)"),
    ("i64", "truncf(sitofp(x, f64), f32)"),
    ("i1", "select(p, x, 0)"),
    ("f32", "addf(x, 0.0), mulf_nnan(y, 0.0), subf(z, z), cmpf_oeq(w, w)"),
    ("f32", "maxnumf(x, -inf)"),
    ("f32", "extf(truncf(x, f16), f32)"),
    ("f32", "addf(mulf(x, z), mulf(y, z)), mulf(mulf(x, 3.0), 5.0)"),
    ("vector<[4]xi32>", "subi(x, x), cmpi_eq(y, y)"),
]

FAST_MATH = [
    ("addf(mulf(x, z), mulf(y, z))", "mulf(addf(x, y), z)"),
    ("mulf(mulf(x, 3.0), 5.0)", "mulf(x, 15.0)"),
    ("extf(truncf(x, f16), f32)", "x"),
    ("subf(x, x)", "subf(x, x)"),
]


def ops(text):
    return Counter(re.findall(r"= (\w+\.\w+)", text))


def optimized(text, **options):
    result = egraph_ir.optimize(text, cost="ops", **options)
    assert result.stop_reason == "saturated"
    return result.text


@pytest.mark.parametrize(("of", "before", "after"), FOLDS)
def test_folds(of, before, after):
    text = optimized(function(of, before))
    assert ops(text) == ops(function(of, after))
    assert_refines(function(of, before), text)


@pytest.mark.parametrize(("of", "formula"), MISSES)
def test_leaves_a_near_miss(of, formula):
    assert ops(optimized(function(of, formula))) == ops(function(of, formula))


@pytest.mark.parametrize(("before", "after"), FAST_MATH)
def test_fast_math_only_changes_rounding(before, after):
    assert ops(optimized(function("f32", before), fast_math=True)) == ops(function("f32", after))


@pytest.mark.parametrize(
    ("formula", "constant"),
    [
        ("extf(-1.5, f128)", "-1.500000e+00 : f128"),
        ("extf(3.0, f80)", "3.000000e+00 : f80"),
        ("truncf_upward(5.0, bf16)", "5.000000e+00 : bf16"),
    ],
)
def test_folds_an_exact_conversion(formula, constant):
    assert re.findall(r"= (.*)", optimized(function("f32", formula))) == [f"arith.constant {constant}"]


def test_a_joined_op_drops_its_overflow_flags():
    assert "nsw" not in optimized(function("i8", "addi_nsw(addi_nsw(x, 100), 100)"))


@pytest.mark.parametrize("of", ["i32", "index"])
def test_an_op_never_gains_the_flags_of_its_twin(of):
    text = optimized(function(of, "addi_nsw(x, y), addi(x, y)"))
    last = re.search(r"return \S+ (\S+)", text)[1]
    assert "nsw" not in re.search(f"{last} = .*", text)[0]


def test_a_select_that_is_constant_saturates():
    formula = "addi(select(i1(0), 1, 0), 1), addi(select(i1(0), 2, 1), 1), addi(1, 1)"
    assert "arith.select" not in ops(optimized(function("i8", formula)))


def test_a_long_chain_of_constants_becomes_one_op():
    lines = [f"%v{n + 1} = arith.addi %v{n}, %one : i32" for n in range(300)]
    body = "\n".join(["%one = arith.constant 1 : i32", *lines, "return %v300 : i32"])
    text = optimized(f"func.func @main(%v0: i32) -> i32 {{\n{body}\n}}")
    assert ops(text) == {"arith.constant": 1, "arith.addi": 1}
    assert "300 : i32" in text

import math
import subprocess
import sys

import pytest
from support import run

import egraph_ir
from egraph_ir.ir.attributes import UNIT, Number, Verbatim, float_bits
from egraph_ir.ir.fold import fold
from egraph_ir.ir.types import F32, F64, I1, I32, I64, Float, Int

I4, I8, I128, BF16 = Int(4), Int(8), Int(128), Float("bf16", 16)
NSW = {"overflowFlags": Verbatim("#arith.overflow<nsw>")}
NUW = {"overflowFlags": Verbatim("#arith.overflow<nuw>")}


def number(value, of):
    return Number(float_bits(value, of) if isinstance(of, Float) else value, of)


@pytest.mark.parametrize(
    ("name", "of", "operands", "to", "expected"),
    [
        ("arith.addi", I4, (7, 1), I4, -8),
        ("arith.addi", I1, (-1, -1), I1, 0),
        ("arith.muli", I128, (1 << 100, 1 << 27), I128, -(1 << 127)),
        ("arith.divsi", I64, (-7, 2), I64, -3),
        ("arith.remsi", I32, (-7, 2), I32, -1),
        ("arith.floordivsi", I32, (-7, 2), I32, -4),
        ("arith.ceildivui", I8, (-1, 2), I8, -128),
        ("arith.shrui", I64, (-1, 63), I64, 1),
        ("arith.extui", I64, (-1,), I128, (1 << 64) - 1),
        ("math.ctlz", I8, (1,), I8, 7),
        ("math.ipowi", I32, (-1, -3), I32, -1),
        ("arith.addf", F32, (16777216.0, 1.0), F32, 16777216.0),
        ("arith.divf", F32, (0.0, 0.0), F32, math.nan),
        ("arith.minimumf", F32, (0.0, -0.0), F32, -0.0),
        ("arith.maxnumf", F32, (math.nan, 2.0), F32, 2.0),
        ("math.round", F64, (-0.49999999999999994,), F64, -0.0),
        ("math.fma", F64, (1 + 2**-30, 1 - 2**-30, -1.0), F64, -(2.0**-60)),
        ("math.fma", F32, (1 + 2**-12, 1 + 2**-12, 2**-80), F32, 1 + 2**-11 + 2**-23),
        ("math.fma", F32, (1 + 2**-12, 1 + 2**-12, -(2**-80)), F32, 1 + 2**-11),
        ("arith.sitofp", I64, ((1 << 60) + (1 << 36) + 1,), F32, 2.0**60 + 2.0**37),
        ("arith.truncf", F64, (1 + 2**-8 + 2**-40,), BF16, 1 + 2**-7),
        ("arith.fptosi", F32, (-128.5,), I8, -128),
        ("arith.bitcast", F32, (-0.0,), I32, -(1 << 31)),
    ],
)
def test_folds_to_the_exact_value(name, of, operands, to, expected):
    assert fold(name, {}, [number(x, of) for x in operands], [to]) == [number(expected, to)]


@pytest.mark.parametrize(
    ("name", "attrs", "of", "operands", "to"),
    [
        ("arith.addi", NSW, I8, (127, 1), I8),
        ("arith.subi", NUW, I8, (0, 1), I8),
        ("arith.muli", NUW, I32, (-1, -1), I32),
        ("arith.trunci", NSW, I32, (128,), I8),
        ("arith.shli", {}, I8, (1, 8), I8),
        ("arith.shrsi", {"isExact": UNIT}, I8, (3, 1), I8),
        ("arith.divui", {}, I8, (1, 0), I8),
        ("arith.divsi", {}, I8, (-128, -1), I8),
        ("arith.fptoui", {}, F32, (-1.0,), I8),
        ("arith.divf", {"fastmath": Verbatim("#arith.fastmath<ninf>")}, F32, (1.0, 0.0), F32),
        ("arith.divf", {"fastmath": Verbatim("#arith.fastmath<nnan>")}, F32, (0.0, 0.0), F32),
        ("math.clampf", {}, F32, (1.0, 2.0, 0.0), F32),
        ("arith.truncf", {"roundingmode": Number(2, I32)}, F64, (0.1,), F32),
    ],
)
def test_poison_undefined_and_unknown_results_do_not_fold(name, attrs, of, operands, to):
    assert fold(name, attrs, [number(x, of) for x in operands], [to]) is None


@pytest.mark.parametrize(
    ("base", "exponent", "expected"),
    [
        (-1.0, (1 << 53) + 1, -1.0),
        (-1.0, -(1 << 63), 1.0),
        (-0.0, -(1 << 53) - 1, -math.inf),
        (-0.5, (1 << 63) - 1, -0.0),
        (math.nan, 0, 1.0),
        (2.0, -3, 0.125),
    ],
)
@pytest.mark.parametrize("of", [BF16, F32, F64], ids=str)
def test_an_integer_exponent_keeps_its_parity(base, exponent, expected, of):
    assert fold("math.fpowi", {}, [number(base, of), Number(exponent, I64)], [of]) == [number(expected, of)]


def test_an_extended_product_has_both_halves():
    assert fold("arith.mului_extended", {}, [Number(-1, I64)] * 2, [I64] * 2) == [
        Number(1, I64),
        Number(-2, I64),
    ]


def test_the_op_table_loads_without_numpy():
    code = "import sys, egraph_ir.ir.table, egraph_ir.ir.fold; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(("convert", "of"), [("sitofp", "i26"), ("uitofp", "i25")])
def test_an_integer_one_bit_too_wide_for_a_float_is_still_rounded(convert, of):
    source = f"""func.func @main(%x: {of}) -> f64 {{
      %narrow = arith.{convert} %x : {of} to f32
      %r = arith.extf %narrow : f32 to f64
      return %r : f64 }}"""
    assert run(egraph_ir.optimize(source).text, (1 << 24) + 1) == [1 << 24]

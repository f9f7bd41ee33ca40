"""Kernels run natively, against the interpreter's run of the program that they came from."""

import re

import ml_dtypes
import numpy as np
import pytest
from support import needs_mlir, run, stock

import egraph_ir
from egraph_ir.cli import main
from egraph_ir.ir.affine import Var
from egraph_ir.kernels.approximations import APPROXIMATIONS
from egraph_ir.native.model import load
from egraph_ir.pricing.nests import Access, Extent, Nest
from egraph_ir.pricing.tiles import best_tile, cycles
from egraph_ir.targets import target_named

TARGETS = ["x86-64-v3", "x86-64-v4", "aarch64"]
DTYPES = {
    "f32": "f4",
    "f64": "f8",
    "bf16": ml_dtypes.bfloat16,
    "i8": "i1",
    "i32": "i4",
    "i64": "i8",
    "i1": "?",
}
RANDOM = np.random.default_rng(0)


def draw(of, dynamic=13):
    *sizes, element = of.split("x")
    shape = [dynamic if size == "?" else int(size) for size in sizes]
    values = RANDOM.standard_normal(shape) * (1 if "f" in element else 50)
    return (values > 0 if element == "i1" else values).astype(DTYPES[element])


def constant(of):
    return f'arith.constant dense<"0x{draw(of).tobytes().hex()}"> : tensor<{of}>'


def reduction(op, a, b, out, *, weights=False, then="", start=None):
    """`op` from a fill, and `then`, a body from %x to %y, on its result."""
    element, rank = out.split("x")[-1], out.count("x")
    sources = {0: "%a, %c0", 1: "%b, %c1"}
    dims = [dim for dim, size in enumerate(out.split("x")) if size == "?"]
    identity = "affine_map<({0}) -> ({0})>".format(", ".join(f"d{dim}" for dim in range(rank)))
    after = f"""%s = linalg.generic {{indexing_maps = [{identity}, {identity}], iterator_types = {["parallel"] * rank}}}
        ins(%r : tensor<{out}>) outs(%e : tensor<{out}>) {{
      ^bb0(%x: {element}, %unused: {element}):
        {then}
        linalg.yield %y : {element}
      }} -> tensor<{out}>""".replace("'", '"')
    return f"""func.func @main(%a: tensor<{a}>{"" if weights else f", %b: tensor<{b}>"}) -> tensor<{out}> {{
      {f"%b = {constant(b)}" if weights else ""}
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      {" ".join(f"%n{dim} = tensor.dim {sources[dim]} : tensor<{(a, b)[dim]}>" for dim in dims)}
      %z = arith.constant {start or ("0.0" if "f" in element else "0")} : {element}
      %e = tensor.empty({", ".join(f"%n{dim}" for dim in dims)}) : tensor<{out}>
      %f = linalg.fill ins(%z : {element}) outs(%e : tensor<{out}>) -> tensor<{out}>
      %r = linalg.{op} ins(%a, %b : tensor<{a}>, tensor<{b}>) outs(%f : tensor<{out}>) -> tensor<{out}>
      {after if then else ""}
      return {"%s" if then else "%r"} : tensor<{out}>
    }}"""


def generic(maps, kinds, types, body, start="0.0"):
    *ins, out = types
    element = out.split("x")[-1]
    loops = ", ".join("ijk"[: len(kinds)])
    names = ", ".join(f"%a{n}" for n in range(len(ins)))
    return f"""func.func @main({", ".join(f"%a{n}: tensor<{of}>" for n, of in enumerate(ins))}) -> tensor<{out}> {{
      %f = arith.constant dense<{start}> : tensor<{out}>
      %r = linalg.generic {{indexing_maps = [{", ".join(f"affine_map<({loops}) -> ({one})>" for one in maps)}],
                           iterator_types = [{", ".join('"parallel"' if kind == "p" else '"reduction"' for kind in kinds)}]}}
        ins({names} : {", ".join(f"tensor<{of}>" for of in ins)}) outs(%f : tensor<{out}>) {{
      ^bb0({", ".join(f"%x{n}: {of.split('x')[-1]}" for n, of in enumerate(ins))}, %acc: {element}):
        {body}
        linalg.yield %y : {element}
      }} -> tensor<{out}>
      return %r : tensor<{out}>
    }}"""


RELU = "%y = arith.maximumf %x, %z : f32"
STRIDED = "{strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}"
TRANSPOSED = "indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]"
PROGRAMS = {
    "ragged matmul": reduction("matmul", "41x23xf32", "23x37xf32", "41x37xf32", then=RELU),
    "matmul with weights": reduction("matmul", "20x19xf32", "19x43xf32", "20x43xf32", weights=True, start="1.5"),
    "transposed matmul": reduction(f"matmul {TRANSPOSED}", "45x22xf32", "27x22xf32", "45x27xf32"),
    "dynamic matmul": reduction("matmul", "?x?xf32", "?x?xf32", "?x?xf32", then=RELU),
    "dynamic transposed matmul": reduction(f"matmul {TRANSPOSED}", "?x?xf32", "?x?xf32", "?x?xf32"),
    "f64 matmul": reduction("matmul", "14x9xf64", "9x21xf64", "14x21xf64"),
    "bf16 products": reduction("matmul", "14x9xbf16", "9x21xbf16", "14x21xf32"),
    "int8 matmul": reduction("matmul", "45x18xi8", "18x29xi8", "45x29xi32"),
    "int8 weights": reduction("matmul", "9x18xi8", "18x29xi8", "9x29xi32", weights=True),
    "int8 matmul of odd depth": reduction("matmul", "45x17xi8", "17x29xi8", "45x29xi32"),
    "matvec": reduction("matvec", "21x70xf32", "70xf32", "21xf32"),
    "dot": reduction("dot", "?xf32", "?xf32", "f32"),
    "convolution": reduction("conv_2d_nchw_fchw", "1x5x9x9xf32", "18x5x3x3xf32", "1x18x7x7xf32", weights=True, then=RELU),
    "strided convolution": reduction(f"conv_2d_nhwc_hwcf {STRIDED}", "2x9x11x3xf32", "3x3x3x10xf32", "2x4x5x10xf32"),
    "depthwise convolution": reduction(f"depthwise_conv_2d_nchw_chw {STRIDED}", "1x3x7x43xf32", "3x3x3xf32", "1x3x3x21xf32"),
    "pool": reduction(f"pooling_nchw_max {STRIDED}", "1x2x7x43xf32", "3x3xf32", "1x2x3x21xf32", start="0xFF800000"),
    "transpose": generic(["j, i", "i, j"], "pp", ["19x22xf32", "22x19xf32"], "%y = arith.negf %x0 : f32"),
    "row sums": generic(["i, j", "i"], "pr", ["11x?xf32", "11xf32"], "%y = arith.addf %acc, %x0 : f32", "2.0"),
    "row maxima": generic(["i, j", "i"], "pr", ["3x37xf32", "3xf32"], "%y = arith.maximumf %acc, %x0 : f32", "-9.0"),
    "recurrence": generic(["i, j", "i"], "pr", ["9x5xf32", "9xf32"], "%y = arith.subf %x0, %acc : f32"),
    "reshaping map": generic(["j floordiv 6, i, j mod 6", "i, j"], "pp", ["4x5x6xf32", "5x24xf32"], "%y = math.absf %x0 : f32"),
    "uneven map": generic(["i floordiv 5", "i"], "p", ["5xf32", "23xf32"], "%y = math.exp %x0 : f32"),
    "mask": generic(["j", "i, j", "i, j"], "pp", ["21xi1", "3x21xf32", "3x21xf32"], "%y = arith.select %x0, %x1, %acc : f32"),
    "indices": generic(
        ["i, j", "i, j"], "pp", ["3x21xi64", "3x21xi64"],
        "%j = linalg.index 1 : index %k = arith.index_cast %j : index to i64 %y = arith.muli %k, %x0 : i64", "0",
    ),
    "division that no spare lane may do": generic(
        ["i, j", "i"], "pr", ["11x?xi32", "11xi32"],
        "%one = arith.constant 1 : i32 %m = arith.muli %x0, %x0 : i32 %d = arith.ori %m, %one : i32 "
        "%q = arith.divsi %x0, %d : i32 %y = arith.addi %acc, %q : i32", "0",
    ),
}  # fmt: skip
ROUNDED = reduction("matmul", "14x9xbf16", "9x21xbf16", "14x21xbf16")


def compare(source, target, *, fast_math, dynamic=13):
    result = egraph_ir.optimize(source, target=target, fast_math=fast_math, results="owned")
    assert "linalg." not in result.text
    model, header = load(result.module, "main"), source.partition("->")[0]
    inputs = [draw(of, dynamic) for of in re.findall(r"tensor<(.*?)>", header)]
    (wanted,) = run(source, *inputs)
    if fast_math:
        np.testing.assert_allclose(model(*inputs), wanted, rtol=1e-4, atol=1e-4)
    else:
        np.testing.assert_array_equal(model(*inputs), wanted)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_kernel_computes_what_its_op_does(name, target):
    # Exact results on one target, and each way to reorder on the others.
    compare(PROGRAMS[name], target, fast_math=target != TARGETS[len(name) % 3] or name == "uneven map")


@pytest.mark.parametrize("size", [0, 1, 8, 43])
@pytest.mark.parametrize("name", ["dynamic matmul", "dynamic transposed matmul", "row sums"])
def test_dynamic_sizes_take_every_path(name, size):
    compare(PROGRAMS[name], "x86-64-v3", fast_math=False, dynamic=size)


def test_bf16_sums_round_at_each_step():
    compare(ROUNDED, "x86-64-v3", fast_math=False)


@needs_mlir
@pytest.mark.parametrize("name", ["convolution", "dynamic transposed matmul", "int8 matmul", "row maxima"])
def test_stock_mlir_lowers_a_kernel(name):
    text = egraph_ir.optimize(PROGRAMS[name], target="x86-64-v4", fast_math=True).text
    passes = "expand-strided-metadata lower-affine convert-scf-to-cf convert-vector-to-llvm convert-to-llvm reconcile-unrealized-casts"
    assert "llvm.func @kernel_" in stock("mlir-opt", *(f"--{name}" for name in passes.split()), text=text)


def test_the_interpreter_verifies_kernels():
    assert egraph_ir.optimize(PROGRAMS["convolution"], target="x86-64-v3", verify=True).verified == "passed"


def test_the_fill_and_the_next_op_are_in_the_tile():
    text = egraph_ir.optimize(PROGRAMS["convolution"], target="x86-64-v3").text
    assert text.count("call @") == 1
    assert re.findall(r"memref.alloc\(\)(.*?):", text) == [" {alignment = 64 "]


def test_calls_of_the_c_library_stay_out_of_the_tile():
    source = reduction("matmul", "41x23xf32", "23x37xf32", "41x37xf32", then="%y = math.tanh %x : f32")
    exact, fast = (
        egraph_ir.optimize(source, target="x86-64-v4", fast_math=flag).text for flag in (False, True)
    )
    assert (exact.count("call @"), fast.count("call @")) == (2, 1)
    assert exact.count("math.tanh") < 64


def test_a_short_loop_and_a_second_one_fill_the_registers():
    source = reduction("conv_2d_nchw_fchw", "1x64x9x9xf32", "32x64x3x3xf32", "1x32x7x7xf32", weights=True)
    assert ":28 = scf.for" in egraph_ir.optimize(source, target="x86-64-v4").text
    compare(source, "x86-64-v4", fast_math=False)


def test_large_weights_are_not_read_in_jumps():
    loops = (Extent(128), Extent(768), Extent(3072, reduces=True))
    m, n, k = map(Var, range(3))
    rows, out = Access((m, k), (3072, 1), 4), Access((m, n), (768, 1), 4, is_written=True)
    nest = Nest(loops, (rows, Access((k, n), (768, 1), 4, is_constant=True), out), (0, 1, 2), 4, True)
    price, tile = best_tile(nest, target := target_named("x86-64-v4"))
    assert tile.packed == (1,)
    assert price == pytest.approx(cycles(nest, tile, target))  # the search prunes, and the fit does not


def test_a_weight_is_stored_once_and_packed():
    text = egraph_ir.optimize(PROGRAMS["matmul with weights"], target="x86-64-v3").text
    assert re.findall(r"memref.global .* @([a-z]+)_", text) == ["packed"]


def test_only_fast_math_fuses_and_reorders():
    exact, fast = (
        egraph_ir.optimize(PROGRAMS["matvec"], target="x86-64-v3", fast_math=flag).text
        for flag in (False, True)
    )
    assert "contract" in fast
    assert "contract" not in exact


def test_equal_kernels_are_written_once():
    of = "tensor<24x24xf32>"
    source = f"""func.func @main(%a: {of}, %b: {of}, %c: {of}, %d: {of}) -> ({of}, {of}) {{
      %x = linalg.matmul ins(%a, %b : {of}, {of}) outs(%c : {of}) -> {of}
      %y = linalg.matmul ins(%b, %a : {of}, {of}) outs(%d : {of}) -> {of}
      return %x, %y : {of}, {of}
    }}"""
    text = egraph_ir.optimize(source, target="aarch64").text
    assert (text.count("func.func private"), text.count("call @")) == (1, 2)


SHIFTED = """func.func @main(%m: memref<33xf32>) {
  %a = memref.subview %m[0] [32] [1] : memref<33xf32> to memref<32xf32, strided<[1]>>
  %b = memref.subview %m[1] [32] [1] : memref<33xf32> to memref<32xf32, strided<[1], offset: 1>>
  linalg.exp ins(%a : memref<32xf32, strided<[1]>>) outs(%b : memref<32xf32, strided<[1], offset: 1>>)
  return
}"""


def test_explain_says_which_ops_stay_and_why(tmp_path, capsys):
    scatter = generic(["i, j", "i + j"], "pp", ["3x4xf32", "6xf32"], "%y = arith.addf %acc, %x0 : f32")
    (path := tmp_path / "a.mlir").write_text(
        f"{SHIFTED}\n{scatter.replace('@main', '@other')}\n{PROGRAMS['matvec'].replace('@main', '@third')}"
    )
    assert main(["explain", str(path), "--target", "x86-64-v3"]) == 0
    printed = capsys.readouterr().out
    assert "a.mlir:4:3: 'linalg.exp' stays, since a memref that it writes may overlap" in printed
    assert "stays, since its results are not each indexed by the same plain loops" in printed
    assert "loops of 21 x sum 70 in tiles of" in printed
    x = draw("3x4xf32")
    np.testing.assert_array_equal(egraph_ir.jit(scatter)(x), run(scatter, x)[0])


def test_the_tile_is_an_alternative_that_a_cost_chooses():
    def along_rows(op):
        tile = getattr(op.loops, "tile", None)
        return 0 if tile == (0, 3) else op.runs * 1000

    text = egraph_ir.optimize(
        reduction("matmul", "24x8xf32", "8x5xf32", "24x5xf32"), target="x86-64-v3", cost=along_rows
    ).text
    usual = egraph_ir.optimize(
        reduction("matmul", "24x8xf32", "8x5xf32", "24x5xf32"), target="x86-64-v3"
    ).text
    assert text != usual
    assert "vector.shuffle" in text


@pytest.mark.parametrize("op", APPROXIMATIONS)
def test_a_polynomial_is_close_and_keeps_the_special_values(op):
    special = [0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan, 1e9, -1e9, 88.7, 89.0, 1e-30, 3e38, -3e38]
    x = np.concatenate([special, np.linspace(-20, 20, 1999), np.geomspace(1e-37, 1e37, 300)]).astype("f4")
    of = f"tensor<{len(x)}xf32>"
    source = f"func.func @main(%x: {of}) -> {of} {{ %y = {op} %x : {of} return %y : {of} }}"
    assert op not in egraph_ir.optimize(source, target="host", fast_math=True).text
    np.testing.assert_allclose(
        egraph_ir.jit(source, fast_math=True)(x), run(source, x)[0], rtol=6e-7, atol=1e-37
    )


@pytest.mark.parametrize("length", [8, 16])
@pytest.mark.parametrize(
    ("sign", "term"),
    [("s", "%t = arith.muli %x, %y"), ("u", "%d = arith.subi %x, %y : i32 %t = math.absi %d")],
)
def test_a_short_sum_of_bytes_keeps_every_lane(length, sign, term):
    """LLVM has an instruction for each of these."""
    row = f"tensor<{length}xi8>"
    source = f"""func.func @main(%a: {row}, %b: {row}, %o: tensor<i32>) -> tensor<i32> {{
      %r = linalg.generic {{indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
          iterator_types = ["reduction"]}} ins(%a, %b : {row}, {row}) outs(%o : tensor<i32>) {{
      ^bb0(%p: i8, %q: i8, %sum: i32):
        %x = arith.extui %p : i8 to i32
        %y = arith.ext{sign}i %q : i8 to i32
        {term} : i32
        %s = arith.addi %t, %sum : i32
        linalg.yield %s : i32
      }} -> tensor<i32>
      return %r : tensor<i32>
    }}"""
    a, b = np.arange(2, 2 + length, dtype="i1"), np.ones(length, "i1")
    assert egraph_ir.jit(source)(a, b, np.zeros((), "i4")) == a.astype("i4").sum() - length * (sign == "u")


def test_a_view_with_no_elements_reaches_no_memory():
    source = """func.func @main(%x: tensor<?x3x4xf32>, %v: f32) -> tensor<?x5x4xf32> {
      %r = tensor.pad %x low[0, 1, 0] high[0, 1, 0] { ^bb0(%i: index, %j: index, %k: index): tensor.yield %v : f32 }
        : tensor<?x3x4xf32> to tensor<?x5x4xf32>
      return %r : tensor<?x5x4xf32>
    }"""
    text = egraph_ir.optimize(source, target="x86-64-v3").text
    assert run(text, np.zeros((0, 3, 4), "f4"), np.float32(1))[0].shape == (0, 5, 4)


@pytest.mark.parametrize(
    "case",
    [
        ("matmul", "0x6xf32", "6x5xf32", "0x5xf32"),
        ("matmul", "4x0xf32", "0x5xf32", "4x5xf32"),
        ("matmul", "4x6xi32", "6x0xi32", "4x0xi32"),
        ("matvec", "0x6xf32", "6xf32", "0xf32"),
        ("batch_matmul", "0x4x6xf32", "0x6x5xf32", "0x4x5xf32"),
        ("conv_2d_nchw_fchw", "1x0x5x5xf32", "2x0x3x3xf32", "1x2x3x3xf32"),
    ],
)
@pytest.mark.parametrize("fast_math", [False, True])
def test_a_loop_of_no_steps_needs_no_tile(case, fast_math):
    compare(reduction(*case), "x86-64-v4", fast_math=fast_math)

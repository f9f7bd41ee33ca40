"""`--fold-weights` and `--inline`."""

import numpy as np
import pytest
from support import assert_refines

import egraph_ir

RANDOM = np.random.default_rng(0)


def folded(body, result, *, arguments="", weights=None, **options):
    """`weights` are resources, by name."""
    blobs = ", ".join(
        f'{name}: "0x40000000{array.tobytes().hex()}"' for name, array in (weights or {}).items()
    )
    source = f"""func.func @main({arguments}) -> {result} {{ {body} return %r : {result} }}
        {{-# dialect_resources: {{ builtin: {{ {blobs} }} }} #-}}"""
    text = egraph_ir.optimize(source, fold_weights=True, **options).text
    if "elided" not in source:
        assert_refines(source, text)
    return text


def op_names(text):
    body = text.partition("{-#")[0]
    return [
        line.split(" = ")[1].split()[0]
        for line in body.splitlines()
        if " = " in line and line.lstrip()[0] == "%"
    ]


@pytest.mark.parametrize("cost", ["memory", "ops", "speed"])
@pytest.mark.parametrize(
    ("element", "dtype", "add"), [("f32", "f4", "addf"), ("f16", "f2", "addf"), ("i8", "i1", "addi")]
)
def test_a_computation_on_resources_becomes_one_constant(cost, element, dtype, add):
    a, t = f"tensor<200x300x{element}>", f"tensor<300x200x{element}>"
    body = f"""%w = arith.constant dense_resource<w> : {a}
      %e = tensor.empty() : {t}
      %t = linalg.transpose ins(%w : {a}) outs(%e : {t}) permutation = [1, 0]
      %r = arith.{add} %t, %t : {t}"""
    text = folded(body, t, weights={"w": (RANDOM.standard_normal((200, 300)) * 40).astype(dtype)}, cost=cost)
    assert op_names(text) == ["arith.constant"]
    assert "dense_resource<w>" not in text


def test_a_product_of_weights_keeps_the_order_of_its_sums():
    of = "tensor<24x24xf32>"
    body = f"""%w = arith.constant dense_resource<w> : {of}
      %z = arith.constant dense<0.0> : {of}
      %r = linalg.matmul ins(%w, %w : {of}, {of}) outs(%z : {of}) -> {of}"""
    assert op_names(folded(body, of, weights={"w": RANDOM.standard_normal((24, 24), "f4")})) == [
        "arith.constant"
    ]


def test_nothing_large_folds_without_the_flag():
    of = "tensor<512xf32>"
    source = f"""func.func @main() -> {of} {{
      %w = arith.constant dense<"0x{RANDOM.standard_normal(512, "f4").tobytes().hex()}"> : {of}
      %r = math.absf %w : {of} return %r : {of} }}"""
    assert "math.absf" in egraph_ir.optimize(source).text
    assert "math.absf" not in egraph_ir.optimize(source, fold_weights=True).text


@pytest.mark.parametrize(
    "last",
    [
        "%r = math.absf %b : tensor<64x512xf32>",
        "%r = tensor.cast %b : tensor<64x512xf32> to tensor<64x512xf32>",
    ],
)
def test_a_broadcast_is_not_stored(last):
    body = f"""%w = arith.constant dense_resource<w> : tensor<512xf32>
      %n = arith.negf %w : tensor<512xf32>
      %e = tensor.empty() : tensor<64x512xf32>
      %b = linalg.broadcast ins(%n : tensor<512xf32>) outs(%e : tensor<64x512xf32>) dimensions = [0]
      {last}"""
    text = folded(body, "tensor<64x512xf32>", weights={"w": RANDOM.standard_normal(512, "f4")})
    assert "negf" not in text
    assert all("64x512" not in line for line in text.splitlines() if "arith.constant" in line)


def test_elided_resources_neither_fold_nor_merge():
    of = "tensor<512xi32>"
    body = f"""%a = arith.constant dense_resource<__elided__> : {of}
      %b = arith.constant dense_resource<__elided__> : {of}
      %r = arith.subi %a, %b : {of}"""
    assert op_names(folded(body, of)) == ["arith.constant", "arith.constant", "arith.subi"]


@pytest.mark.parametrize(("first", "stays"), [(2.0, False), (0.0, True)])
def test_an_assert_on_weights_goes_only_if_it_holds(first, stays):
    of, weights = "tensor<200xf32>", np.linspace(first, 9, 200, dtype="f4")
    source = f"""func.func @main() -> {of} {{
      %w = arith.constant dense<"0x{weights.tobytes().hex()}"> : {of}
      %e = tensor.empty() : {of}
      %zero = arith.constant 0.0 : f32
      %r = linalg.map ins(%w : {of}) outs(%e : {of}) (%x: f32, %unused: f32) {{
        %ok = arith.cmpf one, %x, %zero : f32
        cf.assert %ok, "zero"
        %y = math.sqrt %x : f32
        linalg.yield %y : f32
      }}
      return %r : {of} }}"""
    text = egraph_ir.optimize(source, fold_weights=True).text
    assert ("cf.assert" in text, "math.sqrt" in text) == (stays, stays)


def test_an_element_of_a_resource_decides_a_branch():
    body = """%w = arith.constant dense_resource<w> : tensor<512xi32>
      %c7 = arith.constant 7 : index
      %seven = arith.constant 7 : i32
      %x = tensor.extract %w[%c7] : tensor<512xi32>
      %ok = arith.cmpi eq, %x, %seven : i32
      cf.assert %ok, "seven"
      %r = arith.select %ok, %a, %x : i32"""
    assert op_names(folded(body, "i32", arguments="%a: i32", weights={"w": np.arange(512, dtype="i4")})) == []


def test_an_undefined_computation_under_a_guard_stays():
    of = "tensor<512xi32>"
    body = f"""%w = arith.constant dense_resource<w> : {of}
      %n = arith.muli %w, %w : {of}
      %r = scf.if %c -> {of} {{
        %q = arith.divsi %n, %w : {of}
        scf.yield %q : {of}
      }} else {{ scf.yield %n : {of} }}"""
    text = folded(body, of, arguments="%c: i1", weights={"w": np.arange(512, dtype="i4")})
    assert "arith.divsi" in text
    assert "arith.muli" not in text


T = "tensor<64xf32>"
RELU = f"""func.func private @relu(%x: {T}) -> {T} MARK {{
  %z = arith.constant dense<0.0> : {T}
  %e = tensor.empty() : {T}
  %r = linalg.max ins(%x, %z : {T}, {T}) outs(%e : {T}) -> {T}
  return %r : {T}
}}
func.func @main(%x: {T}, %y: {T}) -> {T} {{
  %e = tensor.empty() : {T}
  %s = linalg.add ins(%x, %y : {T}, {T}) outs(%e : {T}) -> {T}
  %r = func.call @relu(%s) CALL : ({T}) -> {T}
  %p = linalg.mul ins(%r, %y : {T}, {T}) outs(%e : {T}) -> {T}
  return %p : {T}
}}"""


def relu(mark="", call=""):
    return RELU.replace("MARK", mark).replace("CALL", call)


@pytest.mark.parametrize("bufferize", [False, True])
def test_a_helper_is_fused_with_its_caller_and_dropped(bufferize):
    result = egraph_ir.optimize(relu(), inline=True, bufferize=bufferize, verify=True)
    assert (result.text.count("linalg.generic"), "@relu" in result.text, result.verified) == (
        1,
        False,
        "passed",
    )


@pytest.mark.parametrize(
    "source", [relu(mark="attributes {no_inline}"), relu(call="{no_inline}"), relu(call="{my.tag}")]
)
def test_a_marked_call_stays(source):
    assert "call @relu" in egraph_ir.optimize(source, inline=True).text


def test_a_callee_that_something_else_names_stays():
    text = egraph_ir.optimize(relu() + '\n"my.table"() {entry = @relu} : () -> ()', inline=True).text
    assert "call @relu" not in text
    assert "func.func private @relu" in text


def test_a_recursive_function_is_not_inlined():
    source = """func.func private @down(%n: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %done = arith.cmpi sle, %n, %zero : i32
      %r = scf.if %done -> i32 { scf.yield %n : i32 } else {
        %m = arith.subi %n, %one : i32
        %d = func.call @down(%m) : (i32) -> i32
        scf.yield %d : i32
      }
      return %r : i32
    }
    func.func @main(%n: i32) -> i32 { %r = func.call @down(%n) : (i32) -> i32 return %r : i32 }"""
    assert egraph_ir.optimize(source, inline=True).text.count("call @down") == 2


def test_growth_is_bounded(monkeypatch):
    monkeypatch.setattr("egraph_ir.inlining.SPARE_OPS", 100)
    source = "func.func private @f0(%x: f32) -> f32 { %y = math.sin %x : f32 return %y : f32 }"
    for n in range(1, 31):
        source += f"""func.func {"private" * (n < 30)} @f{n}(%x: f32) -> f32 {{
          %y = func.call @f{n - 1}(%x) : (f32) -> f32
          %z = func.call @f{n - 1}(%y) : (f32) -> f32
          return %z : f32 }}"""
    text = egraph_ir.optimize(source, inline=True).text
    assert "@f0" not in text
    assert text.count("\n") < 1000


def test_under_the_size_cost_a_large_helper_with_two_calls_stays():
    helper = "func.func private @f(%x: f32) -> f32 { %a = math.sin %x : f32 %b = math.cos %a : f32 %c = math.exp %b : f32 return %c : f32 }"
    source = (
        helper
        + "func.func @main(%x: f32) -> f32 { %y = func.call @f(%x) : (f32) -> f32 %z = func.call @f(%y) : (f32) -> f32 return %z : f32 }"
    )
    assert "call @f" in egraph_ir.optimize(source, inline=True, cost="ops").text
    assert "call @f" not in egraph_ir.optimize(source, inline=True).text

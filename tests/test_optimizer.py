"""The frame around the rules: fusion, placement, limits, and what the output keeps."""

import functools
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import PROGRAMS, assert_refines, run

import egraph_ir
import egraph_ir.rules
from egraph_ir.ir.writer import write
from egraph_ir.terms.reuse import SharedEngine, shared_engine

T = "tensor<4x8xf32>"


def optimized(source, **options):
    result = egraph_ir.optimize(source, **options)
    assert not result.warnings
    assert_refines(source, result.text, fast_math=options.get("fast_math", False))
    return result.text


def function(body, results=T):
    return (
        f"func.func @main(%a: {T}, %b: {T}, %n: index) -> ({results}) {{ %e = tensor.empty() : {T}\n{body} }}"
    )


def named(result, name, *ins):
    return f"%{result} = linalg.{name} ins({', '.join(ins)} : {', '.join([T] * len(ins))}) outs(%e : {T}) -> {T}\n"


def test_a_chain_of_elementwise_ops_is_one_kernel():
    text = optimized(function(named("x", "add", "%a", "%b") + named("y", "exp", "%x") + f"return %y : {T}"))
    assert text.count("ins(") == 1


def test_a_lone_named_op_keeps_its_name():
    assert "linalg.add" in optimized(function(named("x", "add", "%a", "%b") + f"return %x : {T}"))


def test_a_value_that_two_kernels_use_is_computed_once():
    body = named("x", "exp", "%a") + named("y", "add", "%x", "%b") + named("z", "mul", "%x", "%b")
    text = optimized(function(body + f"return %y, %z : {T}, {T}", f"{T}, {T}"))
    assert len(re.findall(r"\.exp\b", text)) == 1


def test_a_producer_is_not_fused_into_a_loop():
    loop = f"""%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %b) -> {T} {{ {named("y", "add", "%x", "%t")} scf.yield %y : {T} }}
      return %r : {T}"""
    text = optimized(function(named("x", "exp", "%a") + loop))
    assert text.index(".exp") < text.index("scf.for")


def test_a_tagged_op_is_neither_fused_nor_merged():
    tagged = named("y", "add {tile_me}", "%a", "%b")
    text = optimized(
        function(named("x", "add", "%a", "%b") + tagged + named("z", "mul", "%x", "%y") + f"return %z : {T}")
    )
    assert "linalg.add {tile_me}" in text
    assert "arith.addf" in text


def matmul(result, a, b, m, k, n):
    of = f"tensor<{m}x{n}xf32>"
    return f"""%{result}e = tensor.empty() : {of}
      %{result}f = linalg.fill ins(%zero : f32) outs(%{result}e : {of}) -> {of}
      %{result} = linalg.matmul ins({a}, {b} : tensor<{m}x{k}xf32>, tensor<{k}x{n}xf32>) outs(%{result}f : {of}) -> {of}
    """


LINEAR = f"""func.func @main(%x: tensor<32x40xf32>, %w: tensor<32x40xf32>) -> tensor<32x32xf32> {{
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<40x32xf32>
  %t = linalg.transpose ins(%w : tensor<32x40xf32>) outs(%e : tensor<40x32xf32>) permutation = [1, 0]
  {matmul("y", "%x", "%t", 32, 40, 32)}
  return %y : tensor<32x32xf32> }}"""


def test_memory_folds_a_transpose_into_a_matmul_that_stays_named():
    text = optimized(LINEAR)
    assert "linalg.matmul indexing_maps" in text
    assert "linalg.transpose" not in text


def test_speed_stores_the_transpose_and_moves_the_sum_outwards():
    text = optimized(LINEAR, cost="speed")
    assert "linalg.transpose" in text
    assert '["parallel", "reduction", "parallel"]' in text


CHAIN = f"""func.func @main(%a: tensor<9x2xf32>, %b: tensor<2x9xf32>, %c: tensor<9x3xf32>) -> tensor<9x3xf32> {{
  %zero = arith.constant 0.0 : f32
  {matmul("ab", "%a", "%b", 9, 2, 9)} {matmul("abc", "%ab", "%c", 9, 9, 3)}
  return %abc : tensor<9x3xf32> }}"""


@pytest.mark.parametrize(("fast_math", "middle"), [(True, "2x3"), (False, "9x9")])
def test_a_matrix_chain_is_reassociated_only_under_fast_math(fast_math, middle):
    text = optimized(CHAIN, cost="speed", fast_math=fast_math)
    assert set(re.findall(r"tensor<(2x3|9x9)xf32>", text)) == {middle}


def test_a_slice_of_a_transpose_is_read_in_place():
    source = """func.func @main(%a: tensor<8x6xf32>) -> tensor<3x4xf32> {
      %e = tensor.empty() : tensor<6x8xf32>
      %t = linalg.transpose ins(%a : tensor<8x6xf32>) outs(%e : tensor<6x8xf32>) permutation = [1, 0]
      %s = tensor.extract_slice %t[0, 1] [3, 4] [1, 2] : tensor<6x8xf32> to tensor<3x4xf32>
      %o = tensor.empty() : tensor<3x4xf32>
      %r = linalg.exp ins(%s : tensor<3x4xf32>) outs(%o : tensor<3x4xf32>) -> tensor<3x4xf32>
      return %r : tensor<3x4xf32> }"""
    assert "tensor<6x8xf32>" not in optimized(source)


def test_an_invariant_leaves_its_loop_but_a_division_stays():
    text = optimized("""func.func @main(%x: i32, %y: i32, %n: i32) -> i32 {
      %c0 = arith.constant 0 : i32 %c1 = arith.constant 1 : i32
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 : i32 {
        %p = arith.muli %x, %y : i32 %q = arith.divsi %p, %n : i32 %t = arith.xori %s, %q : i32 %u = arith.addi %t, %i : i32
        scf.yield %u : i32 }
      return %r : i32 }""")
    assert text.index("arith.muli") < text.index("scf.for") < text.index("arith.divsi")


def test_unknown_ops_keep_their_order_and_see_folded_operands():
    result = egraph_ir.optimize("""func.func @main(%x: i32) {
      %zero = arith.constant 0 : i32 %y = arith.addi %x, %zero : i32
      "my.first"() ({ "my.use"(%y) : (i32) -> () }) : () -> ()
      "my.second"(%y) <{p = 1}> : (i32) -> ()
      return }""")
    assert re.search(r'(?s)my.first.*"my.use"\(%arg0\).*"my.second"\(%arg0\) <\{p = 1', result.text)
    assert result.unknown_ops == {"my.first": 1, "my.second": 1}


def test_fused_ops_keep_their_locations():
    first, second = named("x", "add", "%a", "%b"), named("y", "exp", "%x")
    source = function(f'{first} loc("net.py":1:1) {second} loc("net.py":2:1) return %y : {T}')
    text = write(egraph_ir.optimize(source).module, debuginfo=True)
    aliases = dict(re.findall(r'(#loc\d*) = loc\("net.py":(\d)', text))
    assert aliases[re.search(r"arith.addf .*loc\((#loc\d*)", text)[1]] == "1"
    assert aliases[re.search(r"\} -> tensor.*loc\((#loc\d*)", text)[1]] == "2"


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ({}, "saturated"),
        ({"node_limit": 1}, "node_limit"),
        ({"iteration_limit": 1}, "iteration_limit"),
        ({"time_limit": 0}, "time_limit"),
    ],
)
def test_the_stop_reason_names_the_limit_and_the_program_stays_right(limit, reason):
    source = PROGRAMS / "core" / "affine-min-in-even-tiles.mlir"
    result = egraph_ir.optimize(source, **limit)
    assert result.stop_reason == reason
    assert result.cost_after <= result.cost_before
    assert_refines(source, result.text)


def test_a_higher_iteration_limit_gives_more_rounds(monkeypatch):
    monkeypatch.setattr("egraph_ir.optimizer.ROUNDS", 1)
    source = PROGRAMS / "core" / "detensorize-branching-loop.mlir"
    reasons = [egraph_ir.optimize(source, iteration_limit=limit).stop_reason for limit in (200, 800)]
    assert reasons == ["iteration_limit", "saturated"]


@pytest.mark.parametrize("extractor", ["tree", "greedy", "ilp"])
def test_the_cost_decides_whether_a_slice_of_an_empty_tensor_folds(extractor):
    assert "extract_slice" not in optimized(
        PROGRAMS / "core" / "empty-slice-only-use.mlir", extractor=extractor
    )
    shared = optimized(PROGRAMS / "core" / "empty-slice-shared.mlir", extractor=extractor)
    assert shared.count("tensor.empty") == 1


def test_a_users_cost_function_chooses_the_form():
    source = "func.func @main(%x: index, %y: index) -> index { %r = affine.apply affine_map<(a, b) -> (a + b)>(%x, %y) return %r : index }"
    assert "affine.apply" not in optimized(source, cost=lambda op: 9 if op.name == "affine.apply" else 1)


@pytest.mark.parametrize(
    ("cost", "message"),
    [("fast", "unknown cost"), (lambda op: -1, "gave -1"), (lambda op: op.nothing, "AttributeError")],
)
def test_a_bad_cost_is_an_error(cost, message):
    with pytest.raises(egraph_ir.Error, match=message):
        egraph_ir.optimize(LINEAR, cost=cost)


def test_the_output_does_not_depend_on_what_was_optimized_before():
    paths = sorted((PROGRAMS / "traps").glob("*.mlir"))
    forwards = [egraph_ir.optimize(path, cost="ops").text for path in paths]
    assert forwards == [egraph_ir.optimize(path, cost="ops").text for path in reversed(paths)][::-1]


@pytest.mark.parametrize("path", sorted((PROGRAMS / "core").glob("*.mlir")), ids=lambda path: path.stem)
def test_leaving_out_the_rules_that_cannot_match_loses_nothing(path, monkeypatch):
    lazy = egraph_ir.optimize(path, fast_math=True)
    monkeypatch.setattr("egraph_ir.pipeline.engine_for", functools.partial(shared_engine, SharedEngine))
    eager = egraph_ir.optimize(path, fast_math=True)
    assert (lazy.text, lazy.nodes) == (eager.text, eager.nodes)


def test_a_host_program_can_still_import_egglog():
    code = "import egraph_ir; egraph_ir.optimize('module {}'); import egglog.bindings; print(egglog.bindings.EGraph.__name__)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "EGraph\n"


def test_a_padded_tile_is_multiplied_without_its_padding_and_keeps_the_sign_of_zero():
    source = Path(egraph_ir.rules.__file__).parent / "instances" / "linalg-padding.mlir"
    text = optimized(source).replace("@padded_matmul", "@main")
    assert "linalg.matmul" in text
    assert "tensor.pad" not in text
    zeros = [
        np.full(shape, value, np.float32) for shape, value in (((2, 3), -0.0), ((3, 2), 0.0), ((4, 4), -0.0))
    ]
    assert not np.signbit(run(text, *zeros)[0]).any()


def test_an_insertion_that_a_fill_overwrites_is_dead_and_the_fill_keeps_its_place():
    body = f"""%zero = arith.constant 0.0 : f32
      %row = tensor.extract_slice %b[0, 0] [1, 8] [1, 1] : {T} to tensor<8xf32>
      %dead = tensor.insert_slice %row into %a[1, 0] [1, 8] [1, 1] : tensor<8xf32> into {T}
      %r = linalg.fill ins(%zero : f32) outs(%dead : {T}) -> {T}
      return %r : {T}"""
    text = optimized(function(body))
    assert "slice" not in text
    assert "outs(%arg0" in text


def through_memory(written):
    return f"""func.func @main(%in: memref<4x8xf32>, %v: f32, %i: index) -> {T} {{
      %other = memref.alloca() : memref<4x8xf32>
      %e = tensor.empty() : {T}
      %a = bufferization.to_tensor %in restrict : memref<4x8xf32> to {T}
      {named("x", "abs", "%a")}
      %row = memref.subview {written}[0, 0] [1, 8] [1, 1] : memref<4x8xf32> to memref<8xf32, strided<[1]>>
      memref.store %v, %row[%i] : memref<8xf32, strided<[1]>>
      {named("y", "negf", "%x")}
      return %y : {T} }}"""


def test_a_read_of_a_memref_is_not_fused_past_a_write_to_it():
    text = optimized(through_memory("%in"))
    assert text.index("linalg.abs") < text.index("memref.store")


def test_a_read_of_a_memref_is_fused_past_a_write_to_another():
    assert optimized(through_memory("%other")).count("ins(") == 1


def test_a_power_that_may_divide_by_zero_stays_under_its_guard():
    text = optimized("""func.func @main(%a: i32, %b: i32, %n: index, %positive: i1) -> i32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %a) -> i32 {
        %t = scf.if %positive -> i32 {
          %p = math.ipowi %a, %b : i32
          %u = arith.addi %s, %p : i32
          scf.yield %u : i32
        } else {
          scf.yield %s : i32
        }
        scf.yield %t : i32
      }
      return %r : i32 }""")
    assert text.index("scf.if") < text.index("math.ipowi")

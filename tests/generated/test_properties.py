import argparse
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from generated.native import check_native
from generated.programs import program, programs
from generated.properties import PASSED, UNDEFINED, check
from generated.shrink import shrink
from generated.soak import DIED, MODES, attempt, case, outcomes
from hypothesis import HealthCheck, given, settings, strategies
from support import run

import egraph_ir
from egraph_ir.options import COSTS, RESULTS

REGRESSIONS = sorted((Path(__file__).parent / "regressions").glob("*.mlir"))


@settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(programs(), strategies.sampled_from(COSTS), strategies.sampled_from(RESULTS))
def test_both_forms_are_valid_refine_the_input_and_cost_no_more(source, cost, results):
    check(source, cost=cost, results=results)


def test_seeded_programs_pass_and_nearly_all_have_valid_inputs():
    verdicts = [check(source, **options) for source, options in map(case, range(80))]
    assert verdicts.count(PASSED) >= 74


@pytest.mark.parametrize("mode", ["jit", "target"])
def test_seeded_kernels_give_what_the_interpreter_does(mode):
    verdicts = [
        MODES[mode][1](source, **options) for source, options in (case(seed, mode) for seed in range(16))
    ]
    assert verdicts.count(PASSED) >= 14


def test_a_soak_counts_a_process_that_dies_and_goes_on(tmp_path, monkeypatch):
    def dying(source, seed, **_):
        return os._exit(1) if seed == 2 else PASSED

    monkeypatch.setitem(MODES, "opt", (MODES["opt"][0], dying))
    arguments = argparse.Namespace(jobs=1, mode="opt", trials=1, out=tmp_path)
    assert sorted(kind for kind, *_ in outcomes(range(6), arguments)) == [PASSED] * 5 + [DIED]
    assert [path.name for path in tmp_path.iterdir()] == ["2.mlir"]


def test_an_input_on_which_a_loop_never_ends_is_not_valid():
    source = """func.func @main(%x: i32) -> i32 {
      %true = arith.constant true
      %r = scf.while (%a = %x) : (i32) -> i32 { scf.condition(%true) %a : i32 }
      do { ^bb0(%b: i32): scf.yield %b : i32 }
      return %r : i32 }"""
    assert attempt(source, {}) == (UNDEFINED, None)


def test_an_optimizer_that_never_ends_fails_the_soak(monkeypatch):
    def spinning(*_):
        while True:
            pass

    monkeypatch.setattr("generated.properties.run", spinning)
    monkeypatch.setattr("generated.soak.LONGEST", 0.2)
    kind, details = attempt(*case(1))
    assert kind.startswith("TimeoutError")
    assert details


@pytest.mark.parametrize("path", REGRESSIONS, ids=lambda path: path.stem)
def test_a_program_that_once_failed_passes(path):
    for cost, results in zip(COSTS, RESULTS, strict=True):
        assert check(path.read_text(), cost=cost, results=results, trials=12) == PASSED
    assert check(path.read_text(), saturate=False) == PASSED


def test_an_index_op_keeps_its_value():
    source = """func.func @main() -> index {
      %c = "index.constant"() <{value = 3 : index}> : () -> index
      return %c : index
    }"""
    assert run(egraph_ir.optimize(source).text) == [3]


def test_the_output_does_not_depend_on_the_hash_seed(tmp_path):
    for seed in range(12):
        (tmp_path / f"{seed}.mlir").write_text(program(random.Random(seed)))
    code = (
        "import sys, pathlib, egraph_ir\n"
        "for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):\n"
        "    print(egraph_ir.optimize(path).text, egraph_ir.optimize(path, bufferize=True).text)"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code, tmp_path], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second


def test_shrinking_keeps_only_what_the_failure_needs():
    source = next(
        text
        for seed in range(99)
        if "tensor.insert_slice" in (text := program(random.Random(seed))) and "scf." not in text
    )
    small = shrink(source, lambda text: "tensor.insert_slice" in text)
    assert "tensor.insert_slice" in small
    assert small.count("\n") <= 8 < source.count("\n")


def test_a_reshape_to_another_count_stays_valid_when_its_sizes_become_known():
    source = """func.func @main(%i: index, %x: tensor<3x2x3xf32>) -> tensor<?x2xf32> {
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %row = tensor.extract_slice %x[2, %i, 0] [1, %c1, 3] [1, 1, 1] : tensor<3x2x3xf32> to tensor<1x?x3xf32>
      %sizes = tensor.from_elements %c1, %c2 : tensor<2xindex>
      %r = tensor.reshape %row(%sizes) : (tensor<1x?x3xf32>, tensor<2xindex>) -> tensor<?x2xf32>
      return %r : tensor<?x2xf32> }"""
    assert not egraph_ir.optimize(source).warnings


def test_a_slice_of_nothing_does_not_nest_for_ever():
    source = """func.func @main(%one: tensor<1xi16>, %x: tensor<2xi16>, %y: tensor<?xi16>) -> tensor<1xi16> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %four = arith.constant 4 : i16
      %none = tensor.extract_slice %x[0] [%c0] [1] : tensor<2xi16> to tensor<?xi16>
      %all = scf.for %i = %c0 to %c0 step %c1 iter_args(%t = %none) -> tensor<?xi16> {
        %part = tensor.extract_slice %t[%i] [%i] [1] : tensor<?xi16> to tensor<?xi16>
        %a = tensor.insert_slice %one into %part[0] [1] [1] : tensor<1xi16> into tensor<?xi16>
        %f = linalg.fill ins(%four : i16) outs(%y : tensor<?xi16>) -> tensor<?xi16>
        %b = tensor.insert_slice %f into %a[0] [%i] [1] : tensor<?xi16> into tensor<?xi16>
        %c = tensor.insert_slice %b into %t[%i] [%i] [1] : tensor<?xi16> into tensor<?xi16>
        scf.yield %c : tensor<?xi16>
      }
      %first = tensor.extract_slice %all[0] [1] [1] : tensor<?xi16> to tensor<1xi16>
      %r = tensor.extract_slice %first[0] [1] [2] : tensor<1xi16> to tensor<1xi16>
      return %r : tensor<1xi16> }"""
    assert egraph_ir.optimize(source, node_limit=20_000).stop_reason == "saturated"


def test_a_slice_that_overlaps_itself_keeps_the_last_element_written():
    source = """func.func @main(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
      %r = tensor.insert_slice %x into %y[1] [2] [0] : tensor<2xf32> into tensor<3xf32>
      return %r : tensor<3xf32> }"""
    assert check_native(source) == PASSED


def test_an_argument_stays_read_only_when_inlining_drops_a_function_before_it():
    source = """func.func private @f(%x: f32) -> f32 { return %x : f32 }
    func.func @main(%x: tensor<4xf32>, %v: f32) -> (tensor<4xf32>, f32) {
      %w = call @f(%v) : (f32) -> f32
      %r = arith.mulf %x, %x : tensor<4xf32>
      return %r, %w : tensor<4xf32>, f32 }"""
    assert check(source, inline=True) == PASSED


def test_a_slice_that_steps_along_a_unit_dimension_compiles():
    source = """func.func @main(%x: tensor<1x1x1xf64>) -> tensor<1xf64> {
      %r = tensor.extract_slice %x[0, 0, 0] [1, 1, 1] [2, 1, 1] : tensor<1x1x1xf64> to tensor<1xf64>
      return %r : tensor<1xf64> }"""
    assert check_native(source) == PASSED


def test_a_sum_of_infinities_is_not_factored_for_ever():
    source = """func.func @main(%v1: f32, %v2: f32) -> (f32, f32, f32, f32, f32, f32, f32, f32) {
      %v3 = arith.mulf %v1, %v2 : f32
      %v4 = arith.constant 4.0 : f32
      %v5 = arith.mulf %v3, %v4 : f32
      %v6 = arith.constant 1.0e4 : f32
      %v7 = arith.divf %v5, %v6 : f32
      %v8 = math.exp %v7 : f32
      %v9 = arith.minnumf %v7, %v8 : f32
      %v10 = arith.constant 0xFF800000 : f32
      %v11 = arith.constant 3.0 : f32
      %v12 = arith.subf %v10, %v11 : f32
      %v13 = arith.constant 0.0 : f32
      %v14 = arith.subf %v12, %v13 : f32
      %v15 = arith.addf %v14, %v14 : f32
      %v16 = arith.constant 0.0 : f32
      %v17 = arith.mulf %v16, %v14 : f32
      %v18 = arith.divf %v14, %v17 : f32
      %v19 = arith.constant 1.0e4 : f32
      %v20 = arith.divf %v18, %v19 : f32
      %v21 = arith.constant 4.0 : f32
      %v22 = arith.mulf %v20, %v21 : f32
      %v23 = arith.constant 0.5 : f32
      %v24 = math.powf %v20, %v23 : f32
      %v25 = math.sqrt %v24 : f32
      %v26 = arith.minimumf %v25, %v25 : f32
      %v27 = arith.constant 0.0 : f32
      %v28 = arith.constant 3.0 : f32
      %v29 = arith.divf %v28, %v27 : f32
      %v30 = arith.constant -1.0 : f32
      %v31 = arith.mulf %v29, %v30 : f32
      %v32 = arith.mulf %v31, %v31 : f32
      %v33 = arith.divf %v32, %v29 : f32
      %v34 = arith.mulf %v32, %v32 : f32
      %v35 = arith.addf %v34, %v32 : f32
      return %v9, %v15, %v22, %v26, %v33, %v35, %v17, %v8 : f32, f32, f32, f32, f32, f32, f32, f32
    }"""
    assert egraph_ir.optimize(source, fast_math=True, node_limit=5000).stop_reason == "saturated"

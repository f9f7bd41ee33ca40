"""The scf and cf rules, on their instances and near misses."""

import re
from importlib.resources import files

import pytest
from random_control import random_program
from support import assert_refines

import egraph_ir

INSTANCES = [
    pytest.param(found[2], found[1], id=found[3])
    for name in ("scf-carried", "scf-loops", "scf-branches", "cf-jumps")
    for found in re.finditer(
        r"// leaves: (.*)\n(func.func @(\w+)(?s:.*?)\n}\n)",
        (files("egraph_ir.rules") / "instances" / f"{name}.mlir").read_text(),
    )
]


def optimized(program, **options):
    result = egraph_ir.optimize(program, cost="ops", **options)
    assert result.stop_reason == "saturated"
    return result.text


@pytest.mark.parametrize(("program", "leaves"), INSTANCES)
def test_an_instance_leaves_what_it_says(program, leaves):
    program = re.sub(r"@\w+", "@main", program)
    text = optimized(program)
    expected = {
        part: int(count) for count, part in (one.split(" ", 1) for one in re.split(r", (?=\d)", leaves))
    }
    assert {part: text.count(part) for part in expected} == expected, text
    assert_refines(program, text)


@pytest.mark.parametrize("seed", range(6))
def test_random_control_flow_keeps_its_meaning(seed):
    program = random_program(seed)
    assert_refines(program, optimized(program))


def test_a_branch_to_unreachable_code_goes():
    text = optimized("""func.func @main(%c: i1) -> i1 {
      cf.cond_br %c, ^never, ^end
    ^never:
      ub.unreachable
    ^end:
      return %c : i1
    }""")
    assert "cf." not in text


def test_a_region_marked_no_inline_stays():
    text = optimized("""func.func @main(%x: i32) -> i32 {
      %r = scf.execute_region -> i32 no_inline {
        "test.effect"() : () -> ()
        scf.yield %x : i32
      }
      return %r : i32
    }""")
    assert "scf.execute_region" in text
    assert "return %arg0" in text


def test_affine_accesses_and_parallel_bounds_take_in_their_operands():
    text = optimized("""func.func @main(%m: memref<?x?xf32>) {
      %c8 = arith.constant 8 : index
      affine.parallel (%i) = (0) to (%c8) {
        %j = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
        affine.prefetch %m[%j, %c8], read, locality<3>, data : memref<?x?xf32>
        %v = affine.vector_load %m[%j, %i] : memref<?x?xf32>, vector<2xf32>
        affine.vector_store %v, %m[%i, %j] : memref<?x?xf32>, vector<2xf32>
      }
      return
    }""")
    assert "(0) to (8)" in text
    assert re.findall(r"%arg0\[(.*?)\]", text) == ["%arg1 + 1, 8", "%arg1 + 1, %arg1", "%arg1, %arg1 + 1"]


def test_a_disabled_rule_leaves_its_structure():
    program = next(one.values[0] for one in INSTANCES if one.id == "adjacent")
    assert optimized(program, disable=["adjacent-ifs"]).count("scf.if") == 2


def test_a_switch_that_passes_one_of_several_results_can_be_read_back():
    program = """func.func @main(%flag: i8, %x: i32, %y: i32) -> i32 {
      %low, %high = arith.mului_extended %x, %y : i32
      %r:2 = scf.for %i = %low to %high step %y iter_args(%a = %x, %b = %y) -> (i32, i32) : i32 {
        scf.yield %b, %a : i32, i32
      }
      cf.br ^next(%r#1 : i32)
    ^next(%second: i32):
      cf.switch %flag : i8, [default: ^end(%second : i32), 1: ^end(%x : i32)]
    ^end(%result: i32):
      return %result : i32
    }"""
    assert "cf.switch" in optimized(optimized(program))

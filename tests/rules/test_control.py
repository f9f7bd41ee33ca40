"""The scf and cf rules, on random programs and with options."""

import re
from importlib.resources import files

import pytest
from random_control import random_program
from support import assert_refines

import egraph_ir


def optimized(program, **options):
    result = egraph_ir.optimize(program, cost="ops", **options)
    assert result.stop_reason == "saturated"
    return result.text


@pytest.mark.parametrize("seed", range(6))
def test_random_control_flow_keeps_its_meaning(seed):
    program = random_program(seed)
    assert_refines(program, optimized(program))


def test_a_disabled_rule_leaves_its_structure():
    program = files("egraph_ir.rules").joinpath("instances/scf-branches.mlir").read_text()
    text = optimized(program, functions=["adjacent"], disable=["adjacent-ifs"])
    assert re.search(r"@adjacent\((?s:.*?)return", text)[0].count("scf.if") == 2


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


def test_a_misspelt_edit_is_an_error_at_its_rule(tmp_path):
    (path := tmp_path / "mine.egg").write_text('\n(rule ((control "scf.for" n)) ((Skipp n)) :name "mine")')
    with pytest.raises(egraph_ir.Error, match=r"mine.egg:2:1.*Skipp"):
        optimized(random_program(0), rules=[path])

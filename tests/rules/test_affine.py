"""The affine rules: each fold, its nearest miss, and the limits on growth."""

import re

import pytest
from random_affine import program
from support import assert_refines

import egraph_ir


def optimized(source):
    result = egraph_ir.optimize(source, cost="ops")
    assert result.stop_reason == "saturated"
    assert_refines(source, result.text)
    return result


def function(body):
    return f"func.func @main(%x: index, %y: index, %n: index) -> index {{\n{body}\nreturn %r : index\n}}"


def mapped(op, results, inner="d0"):
    """`op` of `results`, in which d0 stands for `inner`, so that MLIR's parser cannot fold the two."""
    return function(f"""
        %i = affine.apply affine_map<(d0, d1)[s0] -> ({inner})>(%x, %y)[%n]
        %r = affine.{op} affine_map<(d0, d1, d2)[s0] -> ({results})>(%i, %x, %y)[%n]""")


@pytest.mark.parametrize(
    ("op", "results", "inner", "size"),
    [
        ("apply", "d0 - d1 * 2 - 3", "d0 * 2 + d1 + 3", 0),
        ("apply", "d0 floordiv 4 - d2", "d0 * 4 + d1 * 4 + 3", 0),
        ("apply", "d0 mod 4", "d0 * 8 + 5", 1),
        ("apply", "d0 mod 4", "d0 * 6", 3),
        ("apply", "d0 mod 2", "d0 mod 8", 2),
        ("apply", "d0 mod 3", "d0 mod 8", 3),
        ("apply", "d0 ceildiv 3", "d0 ceildiv 2", 2),
        ("apply", "d0 ceildiv 3", "d0 floordiv 2", 3),
        ("apply", "d0 floordiv 8", "d0 * 2 + d1 mod 2", 2),
        ("apply", "d0 * 4 + d1 mod 4", "d0 floordiv 4", 0),
        ("apply", "d0 floordiv s0", "d0 * s0", 0),
        ("min", "d0, d1 + 1", "d0 + 2", 2),
        ("max", "d0, d2, s0, d1", "d0 - 1", 3),
        ("min", "d0, 7", "d0 mod 8", 2),
        ("min", "d0, 6", "d0 mod 8", 3),
    ],
)
def test_a_map_comes_down_to_its_size(op, results, inner, size):
    assert optimized(mapped(op, results, inner)).cost_after == size


def tiled(lower, upper, tile):
    return function(f"""
        %c4 = arith.constant 4 : index
        %lower = affine.apply affine_map<(d0) -> ({lower})>(%n)
        %upper = affine.apply affine_map<(d0) -> ({upper})>(%n)
        %r = scf.for %i = %lower to %upper step %c4 iter_args(%sum = %x) -> index {{
          %tile = affine.min affine_map<(d0, d1) -> (4, {tile})>(%i, %n)
          %next = arith.addi %sum, %tile : index
          scf.yield %next : index
        }}""")


@pytest.mark.parametrize(
    ("lower", "upper", "tile", "stays"),
    [
        ("0", "48", "48 - d0", False),
        ("0", "50", "50 - d0", True),
        ("2", "50", "50 - d0", False),
        ("0", "d0 - d0 mod 4", "d1 - d0", False),
        ("0", "d0 - d0 mod 2", "d1 - d0", True),
        ("d0 - d0 mod 4", "d0", "d1 - d0", False),
        ("0", "d0", "d1 - d0", True),
    ],
)
def test_a_min_stays_only_if_some_tiles_are_full_and_some_are_not(lower, upper, tile, stays):
    assert ("min" in optimized(tiled(lower, upper, tile)).text) == stays


SPLIT = "%d:3 = affine.delinearize_index %x into (%n, 4) : index, index, index\n"
JOINED = "%j = affine.linearize_index {} [%x, %y] by (8) : index\n"
DIGITS = "%r, %a, %b = affine.delinearize_index %j into (2, 4) : index, index, index"


@pytest.mark.parametrize(
    ("body", "size"),
    [
        (SPLIT + "%r = affine.linearize_index [%d#0, %d#1, %d#2] by (%n, 4) : index", 0),
        (SPLIT + "%r = affine.linearize_index [%d#0, %d#1, %d#2] by (%n, 5) : index", 2),
        (SPLIT + "%r = affine.linearize_index [%d#0, %d#1] by (%n) : index", 1),
        (JOINED.format("disjoint") + DIGITS, 0),
        (JOINED.format("") + DIGITS, 2),
        ("%r = affine.linearize_index disjoint [%x, %y] by (1) : index", 0),
        ("%r = affine.linearize_index [%x, %y] by (1) : index", 1),
        ("%c = arith.constant 0 : index\n%r = affine.linearize_index [%c, %x, %y] by (3, 4) : index", 1),
    ],
)
def test_digits_come_down_to_their_size(body, size):
    assert optimized(function(body)).cost_after == size


def test_a_size_is_not_negative():
    source = """
        func.func @main(%t: tensor<?xf32>) -> index {
          %c0 = arith.constant 0 : index
          %n = tensor.dim %t, %c0 : tensor<?xf32>
          %r = affine.max affine_map<(d0) -> (d0, 0)>(%n)
          return %r : index
        }"""
    assert re.findall(r"= ([\w.]+)", optimized(source).text) == ["arith.constant", "tensor.dim"]


def test_a_long_chain_saturates():
    step = "affine.apply affine_map<(d0, d1) -> ((d0 * 3 + d1) mod 1009)>"
    lines = [f"%v{n + 1} = {step}(%v{n}, %y)" for n in range(300)]
    source = function("\n".join([f"%v0 = {step}(%x, %y)", *lines, f"%r = {step}(%v300, %y)"]))
    assert egraph_ir.optimize(source, cost="ops").stop_reason == "saturated"


@pytest.mark.parametrize("seed", range(28, 40))
def test_a_random_program_keeps_its_results(seed):
    result = optimized(program(seed))
    assert result.cost_after <= result.cost_before


def test_the_output_does_not_depend_on_earlier_inputs():
    first = [egraph_ir.optimize(program(seed)).text for seed in range(6)]
    assert [egraph_ir.optimize(program(seed)).text for seed in reversed(range(6))] == first[::-1]

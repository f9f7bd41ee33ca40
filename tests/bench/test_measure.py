import csv
import json
import re
from html import unescape
from pathlib import Path

import numpy as np
import pytest

import egraph_ir
from egraph_ir.bench.predictions import rank_correlation, typical_factor
from egraph_ir.bench.running import Reference
from egraph_ir.cli import main
from egraph_ir.errors import Mismatch
from egraph_ir.ir.reader import read
from egraph_ir.options import Options

# The input stores two sums, since it reads the first twice. The result stores one.
TWO_SUMS = """
func.func @main(%x: tensor<?x256xf32>) -> tensor<?x256xf32> {
  %a = arith.addf %x, %x : tensor<?x256xf32>
  %b = arith.mulf %a, %x : tensor<?x256xf32>
  %c = arith.subf %b, %a : tensor<?x256xf32>
  return %c : tensor<?x256xf32>
}
"""
ONE_TENSOR = 64 * 256 * 4
SCALARS = "func.func @main(%x: i32, %y: i32) -> i32 {\n %r = arith.OP %x, %y : i32\n return %r : i32 }"
STORE = """
func.func @main(%m: memref<4xi32>) {
  %i = arith.constant 1 : index
  %v = arith.constant VALUE : i32
  memref.store %v, %m[%i] : memref<4xi32>
  return
}
"""
PARTLY_SET = """
func.func @main(%x: i32) -> tensor<64xi32> {
  %i = arith.constant 1 : index
  %start = START : tensor<64xi32>
  %r = tensor.insert %x into %start[%i] : tensor<64xi32>
  return %r : tensor<64xi32>
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.mlir").write_text(TWO_SUMS)


def bench(*words):
    return main(["bench", "--out-dir", "out", "--repeat", "1", "--extractor", "greedy", *words])


def cases():
    return json.loads(Path("out/results.json").read_text())["cases"]


def test_each_result_gets_a_time_and_its_bytes_beside_the_inputs(capsys):
    name = "<b>$x^$.mlir"
    Path("p.mlir").rename(name)
    released = Path(__file__).parents[1] / "stored/version-1/results.json"
    assert (
        bench(name, "--measure", "--cost", "memory", "--extractor", "tree", "--baseline", str(released)) == 0
    )
    greedy, tree = cases()
    assert greedy["run_seconds"] == tree["run_seconds"] is not None  # one program, measured once
    assert (greedy["allocated_bytes"] // ONE_TENSOR, greedy["input_allocated_bytes"] // ONE_TENSOR) == (1, 2)
    row = next(csv.DictReader(Path("out/results.csv").read_text().splitlines()))
    assert float(row["input_run_seconds"]) == greedy["input_run_seconds"]
    page = Path("out/report.html").read_text()
    labels = set(map(unescape, re.findall(r"<text[^>]*>([^<]*)</text>", page)))
    assert {f"{name}: input", f"{name}: greedy, tree"} <= labels and "<b>" not in page
    assert "rank: time" in page and "rank: time" in capsys.readouterr().out


def test_a_target_prices_as_opt_does_and_runs_on_the_given_arguments():
    np.savez("in.npz", np.ones((128, 256), np.float32))
    assert bench("p.mlir", "--measure", "--target", "host", "--cost", "speed", "--inputs", "in.npz") == 0
    [case] = cases()
    assert case["cost_after"] == case["measured"]["speed"]
    assert case["cost_after"] == egraph_ir.optimize(TWO_SUMS, target="host").cost_after
    assert case["allocated_bytes"] // ONE_TENSOR == 2


def test_an_input_that_cannot_run_keeps_its_costs(capsys):
    Path("odd.mlir").write_text('func.func @main() {\n  "my.op"() : () -> ()\n  return\n}')
    assert bench("odd.mlir", "--measure", "--cost", "ops") == 0
    assert [(case["cost_after"], case["run_seconds"]) for case in cases()] == [(1, None)]
    assert "odd.mlir:2:3: warning: not measured: 'my.op'" in capsys.readouterr().err
    assert "Not run: odd.mlir" in Path("out/report.html").read_text()


def test_arguments_need_a_measurement(capsys):
    assert bench("p.mlir", "--seed", "1") == 2
    assert "--seed has no effect without --measure" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("program", "hole", "right", "wrong", "where"),
    [(SCALARS, "OP", "addi", "subi", "result 0"), (STORE, "VALUE", "70", "80", "argument 0")],
    ids=["result", "memref"],
)
def test_a_wrong_result_is_not_timed(program, hole, right, wrong, where):
    reference = Reference(read(program.replace(hole, right)), Options())
    with pytest.raises(Mismatch, match=where):
        reference.run(read(program.replace(hole, wrong)))


def test_unset_elements_may_differ():
    reference = Reference(read(PARTLY_SET.replace("START", "tensor.empty()")), Options())
    result = read(PARTLY_SET.replace("START", "arith.constant dense<12345>"))
    assert reference.run(result).allocated_bytes >= 64 * 4


def test_ranks_share_ties():
    assert rank_correlation([(1, 10), (2, 1000), (3, 1001)]) == pytest.approx(1)
    assert rank_correlation([(1, 3), (1, 2), (2, 1)]) == pytest.approx(-(0.75**0.5))
    assert rank_correlation([(1, 1), (1, 2)]) is None


def test_the_typical_factor_counts_both_ways():
    assert typical_factor([1, 2, 4, 6, 100]) == 2

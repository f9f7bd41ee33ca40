"""Files that release 0.1.0 read or wrote. They stay as they are, and every later release opens them."""

import json
from pathlib import Path

import pytest

import egraph_ir
from egraph_ir.cli import main


@pytest.fixture(autouse=True)
def among_the_samples(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "version-1")


def stored(name):
    return json.loads(Path(name).read_text())


def test_rules_of_both_kinds_still_fire():
    text = egraph_ir.optimize(
        Path("program.mlir"), cost="ops", rules=["rules.egg", "rules.mlir"], verify=True
    ).text
    assert "arith.xori %arg0, %arg1" in text
    assert "arith.addi %arg0, %arg1" in text


def test_an_e_graph_gives_the_same_cost(tmp_path):
    assert main(["extract", "graph.json", "-o", str(tmp_path / "choice.json")]) == 0
    choice = stored(tmp_path / "choice.json")
    assert (choice["tree_cost"], choice["dag_cost"]) == pytest.approx((0.884, 0.628))


def test_statistics_keep_each_field_and_its_type(tmp_path):
    assert main(["opt", "program.mlir", "--verify", "--stats", str(tmp_path / "stats")]) == 0
    old, new = stored("stats.jsonl"), stored(tmp_path / "stats")
    assert {key: type(new.get(key)) for key in old} == {key: type(value) for key, value in old.items()}
    assert old["seconds"].keys() <= new["seconds"].keys()


def test_results_serve_as_a_baseline(tmp_path):
    options = ["--cost", "ops", "--extractor", "greedy", "--repeat", "1", "--baseline", "results.json"]
    assert main(["bench", "program.mlir", "--out-dir", str(tmp_path), *options]) == 0
    (old,), (new,) = stored("results.json")["cases"], stored(tmp_path / "results.json")["cases"]
    assert (new["baseline_cost"], new["baseline_seconds"]) == (old["cost_after"], old["seconds"])
    assert old.keys() <= new.keys()

import csv
import gzip
import json
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

import egraph_ir
from egraph_ir.bench.runner import SUITE
from egraph_ir.bench.tasks import Measure
from egraph_ir.cli import main

PROGRAM = """
func.func @main(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  %square = arith.muli %sum, %x : i32
  return %square : i32
}
"""
# As a tree `alone` is cheaper, 5 against 7. With sharing `twice` is, at 4.
GRAPH = json.dumps(
    {
        "nodes": {
            "leaf": {"eclass": "shared", "cost": 3},
            "twice": {"eclass": "root", "cost": 1, "children": ["leaf", "leaf"]},
            "alone": {"eclass": "root", "cost": 5},
        },
        "root_eclasses": ["root"],
    }
)
FAULTY_COSTS = """
import os, time
def crash(op): os._exit(7)
def hang(op): time.sleep(1000)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.mlir").write_text(PROGRAM)
    Path("g.json").write_text(GRAPH)
    Path("costs.py").write_text(FAULTY_COSTS)


def bench(*words):
    return main(["bench", "--out-dir", "out", "--repeat", "1", *words])


def results():
    return json.loads(Path("out/results.json").read_text())


def column(name):
    return [case[name] for case in results()["cases"]]


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(Path("out/report.html").read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append((self.lasttag, data))


def test_each_case_of_a_program_costs_what_optimize_finds():
    assert bench("p.mlir", "--cost", "ops", "--cost", "memory", "--repeat", "2") == 0
    document = results()
    assert column("extractor") == ["tree", "greedy", "ilp"] * 2
    for case in document["cases"]:
        alone = egraph_ir.optimize(PROGRAM, cost=case["cost"], extractor=case["extractor"])
        assert case["cost_after"] == case["measured"][case["cost"]] == alone.cost_after < case["cost_before"]
        assert len(case["timings"]) == 2
    [subject] = document["inputs"]
    assert subject["growth"][0] < subject["growth"][-1]
    assert document["format_version"] == 1 and document["versions"]["egglog"] and document["machine"]["cores"]
    page = Page()
    assert page.tags.count("svg") == 5
    assert all(link.startswith("#") for link in page.links)


def test_a_folder_gives_its_saved_graphs_and_the_gap_is_to_the_best():
    Path("graphs").mkdir()
    Path("graphs/g.json.gz").write_bytes(gzip.compress(GRAPH.encode()))
    Path("graphs/other.json").write_text("{}")
    assert bench("graphs") == 0
    assert column("cost") == ["stored"] * 3
    assert column("gap") == [0.25, 0, 0]


@pytest.mark.parametrize("name", ["shared_association", "shared_transpose"])
def test_sharing_tells_the_extractors_apart_on_the_suite(name):
    tree, greedy, ilp = (
        egraph_ir.optimize(SUITE / f"{name}.mlir", cost="speed", extractor=extractor).cost_after
        for extractor in ("tree", "greedy", "ilp")
    )
    assert tree / 2 > greedy == pytest.approx(ilp)


def test_the_suite_runs_when_there_is_no_input():
    assert bench("--cost", "ops", "--extractor", "tree", "--iteration-limit", "1") == 0
    assert column("input") == [f"suite/{path.name}" for path in sorted(SUITE.iterdir())] != []


def test_a_bad_input_fails_alone(capsys):
    Path("bad.json").write_text("{")
    assert bench("bad.json", "missing.mlir", "g.json", "--cost", "ops", "--extractor", "tree") == 1
    assert column("status") == ["error", "error", "ok"]
    assert "bad.json:1:2: error: not valid JSON" in capsys.readouterr().err


@pytest.mark.parametrize(("cost", "cause"), [("crash", "exited with 7"), ("hang", "ran out of time")])
def test_a_case_that_takes_down_its_worker_fails_alone(monkeypatch, cost, cause):
    monkeypatch.setattr(
        Measure,
        "allowance",
        lambda task, job: 1 if getattr(task.case.cost, "function", "") == "hang" else 600,
    )
    assert bench("p.mlir", "--cost", f"costs.py:{cost}", "--cost", "ops", "--extractor", "tree") == 1
    assert column("status") == ["error", "ok"]
    assert cause in column("error")[0]


def test_names_stay_text():
    name = "=$x^$<img src=a>.mlir"
    Path(name).write_text(PROGRAM)
    assert bench(name, "--cost", "ops", "--extractor", "tree") == 0
    [row] = csv.DictReader(Path("out/results.csv").read_text().splitlines())
    assert row["input"] == f"'{name}"
    page = Page()
    assert "img" not in page.tags
    assert page.texts.count(("text", name)) == 2 and ("td", name) in page.texts


def test_a_baseline_shows_what_changed(capsys):
    earlier = [
        {"input": "g.json", "cost": "stored", "extractor": name, "status": "ok", "cost_after": 4.5}
        for name in ("tree", "greedy")
    ]
    Path("old.json").write_text(json.dumps({"format_version": 1, "cases": earlier}))
    assert bench("g.json", "--baseline", "old.json") == 0
    assert column("change") == ["worse", "better", "new"]
    assert "worse: g.json [stored, tree]" in capsys.readouterr().out
    assert bench("g.json", "--baseline", "out/results.json") == 0
    assert column("change") == ["same"] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "not a results.json"),
        ('{"format_version": 2}', "has format 2"),
        ('{"format_version": 1, "cases": [{"input": 3}]}', "case 1 of the baseline needs a string 'input'"),
    ],
)
def test_a_bad_baseline_is_refused_before_any_work(capsys, text, cause):
    Path("old.json").write_text(text)
    assert bench("g.json", "--baseline", "old.json") == 2
    assert cause in capsys.readouterr().err
    assert not Path("out").exists()


def test_a_missing_plotting_library_is_told_before_any_work(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert bench("g.json") == 2
    assert "egraph-ir[bench]" in capsys.readouterr().err
    assert not Path("out").exists()


def test_no_output_replaces_an_input():
    Path("out").mkdir()
    Path("out/results.json").write_text(GRAPH)
    assert bench("out/results.json") == 2
    assert Path("out/results.json").read_text() == GRAPH

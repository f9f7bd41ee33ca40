"""Rich display, and `egraph-ir export`."""

import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import egraph_ir
from egraph_ir.cli import main
from egraph_ir.display import diff

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
PROGRAM = r"""
func.func @"<script>\"&lt;\\N"(%x: i32, %y: i32, %z: i32) -> i32 {
  %xy = arith.muli %x, %y : i32
  %xz = arith.muli %x, %z : i32
  %sum = arith.addi %xy, %xz : i32
  return %sum : i32
}
"""
LINKS = "\n".join(f"%v{n + 1} = math.sin %v{n} : f32" for n in range(100))
CHAIN = f"func.func @f(%v0: f32) -> f32 {{ {LINKS} return %v100 : f32 }}"


@pytest.fixture
def export(tmp_path):
    def run(name, *flags, program=PROGRAM):
        (tmp_path / "in.mlir").write_text(program)
        return main(["export", str(tmp_path / "in.mlir"), "-o", str(tmp_path / name), *flags])

    return run


def test_extract_reads_the_exported_json(export, tmp_path):
    assert export("graph.json", "--cost", "ops") == 0
    assert main(["extract", str(tmp_path / "graph.json"), "-o", str(tmp_path / "chosen.json")]) == 0
    assert round(json.loads((tmp_path / "chosen.json").read_text())["dag_cost"]) == 2


def test_the_chosen_nodes_are_marked():
    marked = re.findall(r'label="(arith\.\w+)", fillcolor', egraph_ir.saturate(PROGRAM).picture().dot)
    assert sorted(marked) == ["arith.addi", "arith.muli"]


def test_a_large_graph_is_cut_to_a_neighbourhood():
    dot = egraph_ir.saturate(CHAIN).picture("%v50", classes=3).dot
    assert sorted(re.findall(r"%v\d+", dot)) == ["%v49", "%v50", "%v51"]
    assert "3 of 101 classes" in dot


def test_a_dot_file_holds_the_whole_graph(export, tmp_path):
    assert export("graph.dot", program=CHAIN) == 0
    assert (tmp_path / "graph.dot").read_text().count("subgraph") == 101


@needs_graphviz
def test_names_stay_text_in_a_picture_and_a_page(export, tmp_path):
    assert export("graph.svg") == export("graph.html") == 0
    assert '@<script>"&lt;\\N' in "".join(ElementTree.parse(tmp_path / "graph.svg").getroot().itertext())
    page = (tmp_path / "graph.html").read_text()
    assert "<svg" in page and not re.search("<script|src=|href=", page)


def test_without_graphviz_the_message_says_what_to_install(export, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert export("graph.svg") == 1 and not (tmp_path / "graph.svg").exists()
    assert "install graphviz" in capsys.readouterr().err
    assert "install graphviz" in egraph_ir.saturate(PROGRAM)._repr_html_()


@pytest.mark.parametrize("call", [["graph.png"], ["in.mlir"], ["graph.json", "--around", "%x"]])
def test_a_wrong_call_writes_nothing(export, tmp_path, call):
    assert export(*call) == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == [PROGRAM]


def test_a_result_shows_its_costs_and_both_programs():
    shown = egraph_ir.optimize(PROGRAM, cost="ops")._repr_html_()
    assert (
        "Cost 3 \N{RIGHTWARDS ARROW} 2" in shown and shown.count("arith.muli") == 3 and "<script" not in shown
    )


def test_a_diff_marks_other_operands_but_not_other_numbers():
    before = "f(%a: i8, %b: i8)\n%0 = neg %a\n%1 = abs %0"
    assert "rgba" not in diff(before, before.replace("%0", "%7"))
    assert "rgba" in diff(before, before.replace("abs %0", "abs %b"))


def test_a_verdict_shows_its_steps():
    swapped = PROGRAM.replace("%x, %y :", "%y, %x :")
    assert "1. arith/commute" in egraph_ir.equivalent(PROGRAM, swapped)._repr_html_()


def test_optimizing_loads_nothing_of_this():
    code = (
        f"import sys, egraph_ir; egraph_ir.optimize({CHAIN!r}); sys.exit('egraph_ir.explore' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

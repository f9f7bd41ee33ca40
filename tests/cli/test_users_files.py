"""Files as people have them, and limits on them."""

import os
from pathlib import Path

import pytest

import egraph_ir
from egraph_ir.batch import cache
from egraph_ir.ir import limits

PROGRAM = "func.func @main(%x: i32, %y: i32) -> i32 { %a = arith.addi %x, %y : i32 %b = arith.subi %a, %y : i32 return %b : i32 }"
RULES = '; the first\n(rule ((= a 1)) () :name "first")\n; the second\n(rule ((= a 2)) () :name "second")\n'


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_line_ends_do_not_change_a_rule_file(cli, ending):
    plain = cli("rules", "--rules", "a.egg", files={"a.egg": RULES})
    assert "second" in plain.out.partition("user")[2]
    assert cli("rules", "--rules", "a.egg", files={"a.egg": RULES.replace("\n", ending)}).out == plain.out


@pytest.mark.parametrize("name", ["r.egg", "r.mlir"])
def test_an_empty_rule_file_gets_a_warning(cli, name):
    done = cli("opt", "a.mlir", "--rules", name, files={"a.mlir": PROGRAM, name: ""})
    assert done.status == 0
    assert f"{name}: warning: the rule file is empty" in done.err


def test_endings_may_be_in_capitals(cli):
    files = {"in/A.MLIR": PROGRAM, "R.EGG": RULES}
    assert cli("opt", "in", "--out-dir", "out", "--rules", "R.EGG", files=files).status == 0
    assert egraph_ir.optimize(Path("in/A.MLIR"), rules="R.EGG").text == Path("out/A.MLIR").read_text()


def test_linked_folders_are_followed_but_not_in_circles(cli):
    os.makedirs("in")
    os.makedirs("elsewhere")
    os.symlink("../elsewhere", "in/linked")
    os.symlink("../in", "elsewhere/back")
    os.symlink("..", "in/up")
    assert cli("opt", "in", "--out-dir", "out", files={"elsewhere/a.mlir": PROGRAM}).status == 0
    assert [str(path) for path in Path("out").rglob("*.mlir")] == ["out/linked/a.mlir"]


def test_a_cost_file_reaches_what_lies_beside_it_and_sees_it_change(cli):
    cost = "import pathlib, prices\nSCALE = int(pathlib.Path(__file__).with_name('scale').read_text())\ndef cost(op): return prices.EACH * SCALE"
    files = {"a.mlir": PROGRAM, "costs/mine.py": cost, "costs/prices.py": "EACH = 3"}
    for scale in (5, 7):
        call = ["opt", "a.mlir", "--out-dir", "out", "--cost", "costs/mine.py:cost", "--stats", "-"]
        done = cli(*call, files=files | {"costs/scale": str(scale)})
        assert f'"cost_before": {6 * scale}.0' in done.out, done.err


@pytest.mark.parametrize("command", ["opt", "explain", "run --function main", "export -o a.json"])
@pytest.mark.parametrize(("flag", "value"), [("iteration", "0"), ("node", "1"), ("time", "0")])
def test_a_stop_at_a_limit_is_told(cli, command, flag, value):
    program = (
        PROGRAM
        if "run" not in command
        else "func.func @main() -> i32 { %x = arith.constant 2 : i32 %a = arith.muli %x, %x : i32 return %a : i32 }"
    )
    done = cli(*command.split(), "a.mlir", f"--{flag}-limit", value, files={"a.mlir": program})
    assert done.status == 0
    assert f"a.mlir: warning: saturation stopped at its {flag} limit" in done.err


def test_a_file_that_is_too_large_is_neither_read_nor_hashed(cli, monkeypatch):
    monkeypatch.setattr(cache, "_digest", pytest.fail)
    for name in ("big.mlir", "big.egg"):
        with open(name, "wb") as file:
            file.truncate(limits.LARGEST_FILE + 1)
    done = cli("opt", "big.mlir", "--out-dir", "out", "--split-input-file")
    assert done.err.startswith("big.mlir: error: the file is larger than 16 GiB")
    assert "larger than 16 GiB" in cli("rules", "--rules", "big.egg").err


@pytest.mark.parametrize(("limit", "is_told"), [("0", True), ("60", False)])
def test_an_extraction_that_is_cut_short_is_told(cli, limit, is_told):
    graph = Path(__file__).parents[1] / "stored/version-1/graph.json"
    assert ("stopped at its time limit" in cli("extract", str(graph), "--time-limit", limit).err) == is_told

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from egraph_ir.cli import COMMANDS, opt
from egraph_ir.options import CostFile, Options, RuleFile

GOOD = "func.func @f(%x: f32) -> f32 {\n  %0 = arith.negf %x : f32\n  return %0 : f32\n}\n"
PRINTED = """\
module {
  func.func @f(%arg0: f32) -> f32 {
    %0 = arith.negf %arg0 : f32
    return %0 : f32
  }
}
"""
BAD = GOOD.replace("negf %x", "negf %y")


def tree(folder="."):
    return {str(path): path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()}


def stats():
    return [json.loads(line) for line in Path("stats").read_text().splitlines()]


def test_standard_input_goes_to_standard_output_and_nothing_else_does():
    call = [sys.executable, "-m", "egraph_ir", "opt", "-", "-allow-unregistered-dialect"]
    done = subprocess.run(call, input=GOOD, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, PRINTED, "")


def test_bad_input_gets_one_line_and_no_output(cli):
    done = cli("opt", "a.mlir", "-o", "out.mlir", files={"a.mlir": BAD})
    assert (done.status, done.err) == (1, "a.mlir:2:19: error: use of undeclared SSA value name\n")
    assert list(tree()) == ["a.mlir"]


def test_a_folder_keeps_its_paths_and_one_bad_file_stops_no_other(cli):
    files = {"in/a.mlir": BAD, "in/un été/b.mlir": GOOD, "in/notes.txt": "", "else/c.mlir": GOOD}
    done = cli(
        "opt", "in", "--out-dir", "in/out", "else/c.mlir", "gone.mlir", "--stats", "stats", files=files
    )
    assert done.status == 1
    assert tree("in/out") == dict.fromkeys(["in/out/c.mlir", "in/out/un été/b.mlir"], PRINTED.encode())
    assert done.err.endswith("2 written, 2 failed\n")
    assert [line["status"] for line in stats()] == ["error", "ok", "ok", "error"]
    fields = {"input", "stop_reason", "nodes", "cost_before", "cost_after", "unknown_ops", "seconds"}
    assert all(fields <= set(line) for line in stats())
    assert cli("opt", "in", "--out-dir", "in/out").err.endswith("1 up to date, 1 failed\n")


def test_an_empty_input_gets_a_warning(cli):
    done = cli("opt", "a.mlir", files={"a.mlir": ""})
    assert (done.status, done.err) == (0, "a.mlir: warning: the input is empty\n")


def test_bufferize_lowers_tensors_and_verifies_the_result(cli):
    text = "func.func @f(%t: tensor<f32>) -> f32 { %0 = tensor.extract %t[] : tensor<f32> return %0 : f32 }"
    done = cli("bufferize", "a.mlir", "--verify", "--stats", "stats", files={"a.mlir": text})
    assert "memref.load" in done.out
    assert "tensor" not in done.out
    assert stats()[0]["verified"] == "passed"


def test_no_cache_redoes_what_is_up_to_date(cli):
    cli("opt", "a.mlir", "--out-dir", "out", files={"a.mlir": GOOD})
    assert cli("opt", "a.mlir", "--out-dir", "out", "--no-cache").err.endswith("1 written\n")


def test_in_place_keeps_text_as_text_and_bytecode_as_bytecode(cli):
    bytecode = cli("opt", "a.mlir", "--emit-bytecode", files={"a.mlir": GOOD}).data
    assert cli("opt", ".", "--in-place", files={"b.mlirbc": bytecode}).status == 0
    assert Path("a.mlir").read_text() == PRINTED
    assert Path("b.mlirbc").read_bytes().startswith(b"ML\xefR")
    assert cli("opt", "b.mlirbc").out == PRINTED


def test_check_names_the_inputs_that_would_change(cli):
    done = cli("opt", ".", "--check", files={"a.mlir": GOOD, "b.mlir": PRINTED})
    assert (done.status, done.out, done.err.splitlines()[:-1]) == (1, "", ["a.mlir: would change"])
    assert tree() == {"a.mlir": GOOD.encode(), "b.mlir": PRINTED.encode()}


def test_check_compares_with_the_output_if_there_is_one(cli):
    assert cli("opt", "a.mlir", "--out-dir", "out", "--check", files={"a.mlir": GOOD}).status == 1
    assert not Path("out").exists()
    assert cli("opt", "a.mlir", "--out-dir", "out", "--check", files={"out/a.mlir": PRINTED}).status == 0


def test_diff_shows_how_an_output_would_change(cli):
    stale = PRINTED.replace("negf", "old")
    done = cli("opt", "a.mlir", "-o", "b.mlir", "--diff", files={"a.mlir": GOOD, "b.mlir": stale})
    assert done.status == 1
    assert done.out.startswith("--- b.mlir\n+++ b.mlir\n")
    assert "-    %0 = arith.old %arg0 : f32\n+    %0 = arith.negf %arg0 : f32\n" in done.out
    assert Path("b.mlir").read_text() == stale


def test_the_printing_flags_work_as_in_mlir_opt(cli):
    done = cli("opt", "a.mlir", "--mlir-print-op-generic", "--mlir-print-debuginfo", files={"a.mlir": GOOD})
    assert '"arith.negf"' in done.out
    assert 'loc("a.mlir":2:8)' in done.out


def test_split_input_file_treats_each_piece_alone(cli):
    unknown = '"my.op"() : () -> ()\n'
    files = {"a.mlir": "// -----\n".join([GOOD, GOOD, unknown, unknown]).encode("utf-16")}
    pieces = cli("opt", "a.mlir", "--split-input-file", "--stats", "stats", files=files).out.split(
        "// -----\n"
    )
    assert (pieces[:2], len(pieces)) == ([PRINTED, PRINTED], 4)
    assert [line["unknown_ops"] for line in stats()] == [{"my.op": 2}]


def test_each_bad_piece_is_placed_in_the_whole_file(cli):
    done = cli("opt", "a.mlir", "-split-input-file", files={"a.mlir": "// -----\n".join([BAD, GOOD, BAD])})
    assert (done.status, done.out) == (1, "")
    assert [line.partition(" ")[0] for line in done.err.splitlines()] == ["a.mlir:2:19:", "a.mlir:12:19:"]


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    call = [sys.executable, "-m", "egraph_ir", "opt", "a.mlir", "b.mlir", "--out-dir", "out"]
    subprocess.run(call, cwd=tmp_path, stderr=theirs)
    assert b"0/2" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)


def test_each_flag_reaches_the_options_with_files_as_their_content(cli, monkeypatch):
    tasks = []
    monkeypatch.setattr(opt.files, "run_on_files", lambda task, *_, **__: tasks.append(task) or 0)
    np.savez("in.npz", z=np.array(1), a=np.array(2))
    call = """opt a.mlir --bufferize --results owned --cost c.py:mine --extractor ilp --fast-math --rules r.egg
        --disable a/* --disable b --function @f --node-limit 5 --iteration-limit 6 --time-limit 0.5 --verify
        --seed 7 --inputs in.npz"""
    cli(*call.split(), files={"c.py": "python", "r.egg": "egglog"})
    cli("bufferize", "a.mlir")
    assert tasks[0].options == Options(
        cost=CostFile("c.py", b"python", "mine"),
        extractor="ilp",
        bufferize=True,
        results="owned",
        fast_math=True,
        rules=(RuleFile("r.egg", b"egglog"),),
        disable=("a/*", "b"),
        functions=("f",),
        node_limit=5,
        iteration_limit=6,
        time_limit=0.5,
        verify=True,
        seed=7,
        inputs={"z": 1, "a": 2},
    )
    assert tasks[1].options == Options(saturate=False, bufferize=True)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("", "required: COMMAND"),
        ("optimize a.mlir", "invalid choice"),
        ("opt a.mlir --bufer", "unrecognized"),
        ("opt a.mlir sub/a.mlir", "use --out-dir"),
        ("opt a.mlir sub/a.mlir --out-dir out", "would both be written to out/a.mlir"),
        ("opt a.mlir -o sub/../a.mlir", "only --in-place"),
        ("opt sub --out-dir sub", "only --in-place"),
        ("opt a.mlir --stats a.mlir", "is an input"),
        ("opt a.mlir --rules sub/a.mlir -o sub/a.mlir", "is an input"),
        ("opt a.mlir --stats -", "standard output"),
        ("opt a.mlir -o sub", "is a folder"),
        ("opt sub --out-dir a.mlir", "is not a folder"),
        ("opt a.mlir -o b.mlir --in-place", "not allowed with"),
        ("opt - --in-place", "standard input"),
        ("opt - --out-dir out", "standard input"),
        ("opt a.mlir -j 0", "1 or more"),
        ("opt a.mlir --time-limit nan", "seconds"),
        ("opt a.mlir --cost size", "is no cost"),
        ("opt a.mlir --cost gone.py:f", "cannot read gone.py"),
        ("opt a.mlir --rules gone.egg", "cannot read gone.egg"),
        ("opt a.mlir --verify --inputs a.mlir", "not an .npz file"),
        ("opt a.mlir --results owned", "without --bufferize"),
        ("opt a.mlir --split-input-file --emit-bytecode", "one module"),
    ],
)
def test_a_wrong_call_does_no_work(cli, call, words):
    done = cli(*call.split(), files={"a.mlir": GOOD, "sub/a.mlir": GOOD})
    assert (done.status, done.out) == (2, "")
    assert words in done.err
    assert tree() == dict.fromkeys(["a.mlir", "sub/a.mlir"], GOOD.encode())


@pytest.mark.parametrize(("flag", "place"), [("--rules=r.egg", "r.egg:1:1"), ("--cost=c.py:f", "c.py")])
def test_a_fault_in_the_users_rules_or_cost_is_told_once_before_any_work(cli, flag, place):
    files = {"in/a.mlir": GOOD, "in/b.mlir": GOOD, "r.egg": "(rule", "c.py": "def f(:"}
    done = cli("opt", "in", "--out-dir", "out", flag, files=files)
    assert (done.status, done.err.count("error: "), tree("out")) == (2, 1, {})
    assert done.err.startswith(place)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(cli, command):
    assert f"egraph-ir {command} " in cli(command, "--help").out.partition("examples:")[2]


def test_version(cli):
    assert cli("--version").out.startswith("egraph-ir 0.")


def test_the_client_imports_nothing_heavy():
    script = "import sys, egraph_ir.cli.opt, egraph_ir.cli.extract; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"iree", "egglog", "numpy", "networkx", "distributed"} & set(loaded.split())

"""What a limit leaves of a run of `opt`."""

import json
from pathlib import Path

from support import assert_refines


def test_a_step_that_never_ends_still_gives_an_output(cli):
    adds = (f"%c{n} = arith.constant {n} : i32 %v{n + 1} = arith.xori %v{n}, %c{n} : i32" for n in range(300))
    source = f"func.func @main(%v0: i32) -> i32 {{ {' '.join(adds)} return %v300 : i32 }}"
    rule = """(rule ((Const _ a) (Const _ b) (Const _ c) (Const _ d) (Const _ e) (= -1 (+ (+ a b) (+ c (+ d e)))))
      ((fast-math)) :name "five-constants")"""
    words = ["opt", "in.mlir", "--rules", "slow.egg", "--time-limit", "1", "--stats", "stats.json"]
    done = cli(*words, files={"in.mlir": source, "slow.egg": rule})
    assert (done.status, json.loads(Path("stats.json").read_text())["stop_reason"]) == (0, "time_limit")
    assert_refines(source, done.out)


def test_a_file_that_was_rewritten_in_place_is_not_taken_to_be_up_to_date(cli):
    """The iteration limit leaves something for the second run to do."""
    sums = "".join(f"%v{n + 1} = arith.addi %v{n}, %v{n} : i32 " for n in range(12))
    source = f"func.func @main() -> i32 {{ %v0 = arith.constant 1 : i32 {sums} return %v12 : i32 }}"
    words = ["opt", "in", "--in-place", "--iteration-limit", "12"]
    cli(*words, files={"in/a.mlir": source})
    first = Path("in/a.mlir").read_text()
    cli(*words)
    assert Path("in/a.mlir").read_text().count("addi") < first.count("addi")


def test_a_file_that_a_run_left_as_it_was_is_up_to_date(cli):
    words, skipped = ["opt", "in", "--in-place", "--stats", "stats.json"], []
    for files in ({"in/a.mlir": "func.func @main() { return }"}, None, None):
        cli(*words, files=files)
        skipped.append(not any(json.loads(Path("stats.json").read_text())["seconds"].values()))
    assert skipped == [False, False, True]

"""Finding the rules that are missing."""

import itertools
import operator
import re
from pathlib import Path

import pytest

from egraph_ir import Error, discover, follows, optimize
from egraph_ir.cli import main

MINIMA = ["arith.ori", "arith.minui"]
OPS = {"andi": operator.and_, "ori": operator.or_, "minui": min}


def programs(count):
    """Each straight line of ops on two arguments of i2, with each op's table of values."""
    pairs = list(itertools.product(range(4), repeat=2))
    if not count:
        yield [], list(zip(*pairs))
        return
    for lines, values in programs(count - 1):
        for name, (a, b) in itertools.product(OPS, itertools.combinations(range(len(values)), 2)):
            line = f"%v{len(values)} = arith.{name} %v{a}, %v{b} : i2"
            yield [*lines, line], [*values, tuple(map(OPS[name], values[a], values[b]))]


def test_with_the_found_rules_each_term_that_equals_one_op_becomes_it():
    found = discover([f"arith.{name}" for name in OPS], type="i2", size=2)
    small = {table for _, values in programs(1) for table in values}
    functions = [
        f"func.func @f{n}(%v0: i2, %v1: i2) -> i2 {{ {' '.join(lines)} return %v3 : i2 }}"
        for n, (lines, values) in enumerate(programs(2))
        if values[-1] in small
    ]

    def most_ops(rules):
        text = optimize("\n".join(functions), cost="ops", rules=rules).text
        return max(body.count("arith.") for body in text.split("func.func"))

    assert (most_ops([]), most_ops(found)) == (2, 1)


def test_the_file_is_checked_and_leaves_nothing_to_find(tmp_path, capsys):
    call, path = ["discover", *MINIMA, "--type", "i16", "--size", "2"], str(tmp_path / "found.mlir")
    assert main([*call, "-o", path]) == 0
    assert "size 2: " in capsys.readouterr().err
    assert main(["rules", "--check", "--rules", path]) == 0
    assert re.search(r"^\d+ proved$", capsys.readouterr().out, re.MULTILINE)
    assert main([*call, "--rules", path, "-o", again := str(tmp_path / "again.mlir")]) == 0
    assert "found 0 rules" in capsys.readouterr().err
    assert main(["rules", "--rules", again]) == 0


def test_a_disabled_rule_is_found_again():
    assert discover("arith.andi", type="i8", size=1).equations == []
    assert discover("arith.andi", type="i8", size=1, disable="idempotent").equations == ["andi(x, x) = x"]


def test_a_rule_that_defines_more_is_a_refinement():
    found = discover("arith.divui", type="i4", size=1, disable="divide-by-self")
    assert found.equations == ["divui(x, x) may become 1"]


def test_comparisons_and_selects_have_their_own_types():
    found = discover(["arith.cmpi", "arith.select"], type="i4", size=1, disable="arith")
    assert {"select(c, x, x) = x"} <= set(found.equations)


def test_the_time_limit_ends_a_search_that_is_too_large(capsys):
    assert main(["discover", *MINIMA, "--type", "i64", "--size", "6", "--time-limit", "0"]) == 0
    assert "stopped at its time limit" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("op", "of", "size", "cause"),
    [
        ("arith.add", "i8", 2, "'arith.add' on i8; choose from arith.addi"),
        ("arith.addf", "f32", 2, "not for 'f32'"),
        ("arith.addi", "i8", 7, "from 1 to 6"),
        ([], "i8", 1, "at least one op"),
    ],
)
def test_a_wrong_call_is_refused(op, of, size, cause):
    with pytest.raises(Error, match=cause):
        discover(op, type=of, size=size)


def test_follows_leaves_open_what_its_time_limit_does_not_reach():
    findings = follows(["arith/undo", "arith/absorb"], time_limit=0)
    assert [(one.rule, one.status) for one in findings] == [
        ("arith/undo", "unknown"),
        ("arith/absorb", "unknown"),
    ]
    assert all("time limit" in one.reason for one in findings)


def test_the_manuals_example_holds():
    page = (Path(__file__).parents[2] / "docs/discovery.md").read_text()
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})

"""The scf and cf rules, on their instances and near misses."""

import re
from importlib.resources import files

import pytest
from support import assert_refines

import egraph_ir

INSTANCES = [
    pytest.param(found[2], found[1], id=found[3])
    for name in ("scf-carried", "scf-loops", "scf-branches", "cf-jumps")
    for found in re.finditer(
        r"// leaves: (.*)\n(func.func @(\w+)(?s:.*?)\n}\n)",
        (files("egraph_ir.rules") / "instances" / f"{name}.mlir").read_text(),
    )
]


def optimized(program, **options):
    result = egraph_ir.optimize(program, cost="ops", **options)
    assert result.stop_reason == "saturated"
    return result.text


@pytest.mark.parametrize(("program", "leaves"), INSTANCES)
def test_an_instance_leaves_what_it_says(program, leaves):
    program = re.sub(r"@\w+", "@main", program)
    text = optimized(program)
    expected = {
        part: int(count) for count, part in (one.split(" ", 1) for one in re.split(r", (?=\d)", leaves))
    }
    assert {part: text.count(part) for part in expected} == expected, text
    assert_refines(program, text)

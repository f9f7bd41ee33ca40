"""The tensor and linalg rules, on their instances. Each function says which of their ops it leaves."""

import re
from pathlib import Path

import pytest
from support import assert_refines

import egraph_ir

INSTANCES = Path(__file__).parents[2] / "rules" / "instances"
CASES = [
    pytest.param(function, leaves.split(), id=name)
    for family in ("tensor", "linalg")
    for path in sorted(INSTANCES.glob(f"{family}-*.mlir"))
    for leaves, function, name in re.findall(
        r"^// leaves:(.*)\n(func.func @(\w+)(?s:.*?)^})", path.read_text(), re.MULTILINE
    )
]


def tensor_ops(text):
    return sorted(re.findall(r"= (?:tensor|linalg)\.(?!index)(\w+)", text))


@pytest.mark.parametrize(("program", "leaves"), CASES)
def test_instance_leaves_only_the_listed_ops(program, leaves):
    result = egraph_ir.optimize(program, cost="ops")
    assert (result.stop_reason, result.warnings) == ("saturated", [])
    assert tensor_ops(result.text) == sorted(leaves), result.text
    assert_refines(program, result.text)

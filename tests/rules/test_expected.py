"""What the rules make of their instances, and of the programs in this folder."""

from pathlib import Path

import pytest
from expected import assert_becomes

import egraph_ir

HERE = Path(__file__).parent
INPUTS = sorted([*HERE.glob("*.mlir"), *HERE.parents[1].glob("rules/instances/*.mlir")])


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.stem)
def test_optimizes_as_expected(path):
    result = egraph_ir.optimize(path, cost="ops")
    assert (result.stop_reason, result.warnings) == ("saturated", [])
    assert_becomes(result.original, result.module, HERE / "expected" / path.name)

"""The examples' stored results are current, right, and smaller than stock MLIR's."""

from pathlib import Path

import pytest
from support import assert_refines, needs_mlir, stock

import egraph_ir

FOLDER = Path(__file__).parents[2] / "examples" / "greedy-misses"
each_example = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.mlir")), ids=lambda path: path.stem)


def stored(maker, path):
    return (FOLDER / maker / path.name).read_text().strip()


@each_example
def test_our_result_is_current_and_right(path):
    assert egraph_ir.optimize(path, cost="ops").text.strip() == stored("ours", path)
    assert_refines(path, stored("ours", path))


@needs_mlir
@each_example
def test_stocks_result_is_current(path):
    assert stock("mlir-opt", "--canonicalize", "--cse", "--canonicalize", path).strip() == stored(
        "stock", path
    )


@each_example
def test_ours_is_smaller_by_what_the_table_says(path):
    theirs, ours = (stored(maker, path).count(" = ") for maker in ("stock", "ours"))
    assert ours < theirs
    row = next(line for line in (FOLDER.parent / "README.md").read_text().splitlines() if path.stem in line)
    assert row.endswith(f"| {theirs} | {ours} |")

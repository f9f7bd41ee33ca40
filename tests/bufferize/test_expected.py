"""What the bufferizer alone makes of the programs in this folder."""

from pathlib import Path

import pytest
from expected import assert_becomes

from egraph_ir.bufferize import bufferize
from egraph_ir.ir.reader import read

HERE = Path(__file__).parent


def summaries(text, reasons):
    """For each function, the bytes of its allocations and copies."""
    found, owners = {}, []
    for line in text.splitlines():
        if line.startswith("func.func"):
            sizes = found[line[line.index("@") : line.index("(")]] = {"allocation": [], "copy": []}
        owners.append(sizes if found else None)
    for reason in reasons:
        owners[int(reason.place.split(":")[-2]) - 1][reason.kind].append(reason.bytes or "?")
    return [f"{name} allocates {one['allocation']}, copies {one['copy']}" for name, one in found.items()]


@pytest.mark.parametrize("path", sorted(HERE.glob("*.mlir")), ids=lambda path: path.stem)
def test_bufferizes_as_expected(path, no_stack):
    result = bufferize(module := read(path))
    assert result.warnings == []
    notes = summaries(path.read_text(), result.reasons)
    assert_becomes(module, result.module, HERE / "expected" / path.name, notes, trials=4)

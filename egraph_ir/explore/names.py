"""The SSA names in a user's text, which MLIR's parser forgets."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from egraph_ir.ir.bindings import position
from egraph_ir.ir.nodes import Module, Op, Value, walk
from egraph_ir.ir.parse import BYTECODE, without_locations
from egraph_ir.ir.reader import read
from egraph_ir.ir.writer import write

NAME = r"%[\w$.-]+"
_GROUP = rf"({NAME})(?:\s*:\s*(\d+))?"
_RESULTS = re.compile(rf"(?:{_GROUP}\s*,\s*)*{_GROUP}\s*=\s*\Z".encode())
_LOOK_BACK = 200  # bytes for each result


def ssa_names(module: Module, data: bytes) -> dict[Value, str]:
    """The name of each value in `data`, which `module` was read from. Bytecode has its printed ones."""
    text = write(module).encode("utf-8", "surrogateescape") if data.startswith(BYTECODE) else data
    # Read without `loc(...)`, each op and argument has its own place in the text as its location.
    text = without_locations(text)
    starts = [0, *itertools.accumulate(len(line) + 1 for line in text.split(b"\n"))]

    def offset(located: Op | Value) -> int:
        at = position(located.loc)
        return starts[at[0] - 1] + at[1] - 1 if at else 0

    names: dict[Value, str] = {}
    for op, twin in zip(walk(module.op), walk(read(text, module.name).op)):
        names.update(zip(op.results, _result_names(text, offset(twin), len(op.results))))
        for arg, placed in zip(_arguments(op), _arguments(twin)):
            if found := re.compile(NAME.encode()).match(text, offset(placed)):
                names[arg] = found[0].decode()
    return names


def _arguments(op: Op) -> Iterator[Value]:
    return (arg for region in op.regions for block in region for arg in block.args)


def _result_names(text: bytes, end: int, count: int) -> Iterator[str]:
    before = re.sub(rb"//.*", b"", text[max(end - _LOOK_BACK * count, 0) : end])
    found = _RESULTS.search(before)
    for name, size in re.findall(_GROUP, found[0].decode()) if found else ():
        yield from (f"{name}#{n}" for n in range(int(size))) if int(size or 1) > 1 else [name]

"""From a program as its author wrote it to machine code."""

from __future__ import annotations

import contextlib
import dataclasses
import sys
import threading
from collections.abc import Callable, Iterator

from egraph_ir import pipeline
from egraph_ir.ir.attributes import Array, Number
from egraph_ir.ir.nodes import Module, Op, clone
from egraph_ir.ir.parts import marks_of
from egraph_ir.ir.reader import Source, read
from egraph_ir.ir.types import I1, is_tensor
from egraph_ir.native.guards import guarded
from egraph_ir.native.model import Model, load
from egraph_ir.native.symbols import entry_of, only, used_by
from egraph_ir.options import Options

_PATIENCE = 2.0  # seconds before progress is shown


@pipeline.without_collection()
def compile_program(source: Source, options: Options, function: str | None, name: str | None = None) -> Model:
    options = dataclasses.replace(options, target="host", results="owned")
    with _progress() as starting:
        starting("reading")
        module = read(source, name, to_linalg=True, to_run=True)
        entry = entry_of(module, function)
        starting("optimizing")
        result = pipeline.run(as_called(module, entry), options, tidies=False)
        starting("generating machine code")
        model = load(result.module, entry.attrs["sym_name"])
    model.warnings = result.warnings
    return model


def as_called(module: Module, entry: Op, *, guard: bool = True) -> Module:
    """Just what `entry` needs, guarded against wrong sizes, with arguments that are the caller's to keep."""
    copy = guarded if guard else lambda op: clone(op, {})
    ops = [copy(op) if op.name == "func.func" and op.regions else op for op in used_by(module, entry)]
    for op in ops:
        if op.name == "func.func" and op.regions:
            op.attrs["sym_visibility"] = "public" if op is ops[0] else "private"
    marks = (
        marks_of(entry, index) | ({"bufferization.writable": Number(0, I1)} if is_tensor(arg.type) else {})
        for index, arg in enumerate(entry.body.args)
    )
    ops[0].attrs["arg_attrs"] = Array(tuple(marks))
    return only(module, ops)


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """On a terminal, a line with the stage and the time so far. It is given each stage as that starts."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda stage: None
        return
    from tqdm import tqdm

    done = threading.Event()
    with tqdm(
        bar_format="{desc} [{elapsed}]", delay=_PATIENCE, leave=False, miniters=0, ncols=60, nrows=24
    ) as line:

        def tick() -> None:
            while not done.wait(0.5):
                line.update(0)

        (clock := threading.Thread(target=tick, daemon=True)).start()
        try:
            yield lambda stage: line.set_description_str(f"egraph-ir: {stage}", refresh=False)
        finally:
            done.set()
            clock.join()

"""From a program as its author wrote it to machine code."""

from __future__ import annotations

import contextlib
import dataclasses
import sys
import threading
from collections.abc import Callable, Iterator

from egraph_ir import pipeline
from egraph_ir.ir.reader import Source
from egraph_ir.native.model import Model, load
from egraph_ir.native.symbols import entry_of
from egraph_ir.options import Options

_PATIENCE = 2.0  # seconds before progress is shown


def compile_program(source: Source, options: Options, function: str | None, name: str | None = None) -> Model:
    options = dataclasses.replace(options, target="host", results="owned")
    with _progress() as starting:
        starting("optimizing")
        result = pipeline.run(source, options, name)
        starting("generating machine code")
        model = load(result.module, entry_of(result.original, function).attrs["sym_name"])
    model.warnings = result.warnings
    return model


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """On a terminal, a line with the stage and the time so far. It is given each stage as that starts."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda stage: None
        return
    from tqdm import tqdm

    done = threading.Event()
    with tqdm(bar_format="{desc} [{elapsed}]", delay=_PATIENCE, leave=False, miniters=0, ncols=60) as line:

        def tick() -> None:
            while not done.wait(0.5):
                line.update(0)

        (clock := threading.Thread(target=tick, daemon=True)).start()
        try:
            yield lambda stage: line.set_description_str(f"egraph-ir: {stage}", refresh=False)
        finally:
            done.set()
            clock.join()

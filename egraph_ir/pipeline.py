"""The stages in order: read, optimize, bufferize, verify."""

from __future__ import annotations

import functools
from collections import Counter
from dataclasses import dataclass, field

from egraph_ir.ir.nodes import Module, walk
from egraph_ir.ir.reader import Source, read
from egraph_ir.ir.writer import write
from egraph_ir.options import Options


@dataclass
class Result:
    """An optimized program, and how it was reached."""

    module: Module = field(repr=False)
    stop_reason: str = "saturated"
    nodes: int = 0
    cost_before: float = 0.0
    cost_after: float = 0.0
    unknown_ops: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    verified: str | None = None
    warnings: list[str] = field(default_factory=list)  # whole lines: `FILE:LINE:COL: warning: ...`

    @functools.cached_property
    def text(self) -> str:
        return write(self.module)


def run(source: Source, options: Options, name: str | None = None) -> Result:
    module = read(source, name)
    unknown = Counter(op.name for op in walk(module.op) if op.foreign is not None)
    return Result(module, unknown_ops=dict(unknown))

"""What bufferization tells its caller."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from egraph_ir.ir.nodes import Module, Op


class Cause(NamedTuple):
    """Why `op` needs an allocation or a copy. `read` is the op that needs what would be overwritten."""

    text: str
    op: Op
    read: Op | None = None


class Unsupported(Exception):
    """The input is valid, but has no memref form. The argument is the `Cause`."""


@dataclass(frozen=True)
class Reason:
    """An allocation or a copy that remains. Places are `FILE:LINE:COL`."""

    kind: str  # "allocation", "stack" or "copy"
    bytes: int | None  # None if a size is dynamic
    reason: str
    place: str
    write: str | None = None  # the write and the read that conflict, if that is the reason
    read: str | None = None

    def __str__(self) -> str:
        what = "stack buffer" if self.kind == "stack" else self.kind
        size = "dynamic size" if self.bytes is None else f"{self.bytes} bytes"
        conflict = f" (written at {self.write}, read at {self.read})" if self.read else ""
        return f"{self.place}: {what} of {size}: {self.reason}{conflict}"


@dataclass(frozen=True)
class Notice:
    """A warning."""

    place: str
    message: str

    def __str__(self) -> str:
        return f"{self.place}: warning: {self.message}"


@dataclass
class Bufferized:
    module: Module = field(repr=False)
    warnings: list[Notice] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)

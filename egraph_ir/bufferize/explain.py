"""Turning a plan's causes into reasons and warnings with source places."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.planning.placer import Plan
from egraph_ir.bufferize.planning.storage import Storage
from egraph_ir.bufferize.report import Cause, Notice, Reason
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import static_shape
from egraph_ir.ir.types import Type, Unranked, element_bytes, element_count, element_of, shape_of


class Reporter:
    def __init__(self, file: str) -> None:
        self.file = file
        self.warnings: list[Notice] = []
        self.reasons: list[Reason] = []

    def place(self, op: Op) -> str:
        return place(op.loc, self.file)

    def warn(self, op: Op, message: str) -> None:
        self.warnings.append(Notice(self.place(op), message))

    def explain(self, plan: Plan, storage: Storage) -> None:
        for op in plan.timeline.start:
            for alloc in storage.allocations.get(op, ()):
                assert alloc.main.cause
                size = _bytes(alloc.main.type, static_shape(alloc.sizes))
                kind = "stack" if alloc.on_stack else "allocation"
                self._add(kind, size, alloc.main.cause, len(alloc.buffers))
            for move in plan.moves.get(op, ()):
                self._add("copy", _bytes(move.type, shape_of(move.type)), move.cause)
            self.note_bridge(op)

    def note_bridge(self, op: Op) -> None:
        if roles.is_bridged(op):
            opaque = [one.type for one in (*op.operands, *op.results) if roles.is_opaque(one.type)]
            why = f"no memref holds a {opaque[0]}" if opaque else "bufferization does not know it"
            self.warn(op, f"'{op.name}' stays on tensors, bridged with to_tensor and to_buffer: {why}")

    def _add(self, kind: str, size: int | None, cause: Cause, users: int = 1) -> None:
        text = cause.text + (f"; {users} buffers take turns in it" if users > 1 else "")
        here = self.place(cause.op)
        write, read = (here, self.place(cause.read)) if cause.read else (None, None)
        self.reasons.append(Reason(kind, size, text, here, write, read))


def _bytes(of: Type, shape: Sequence[int | None]) -> int | None:
    if isinstance(of, Unranked) or None in shape:
        return None
    return element_count(tuple(shape), 0) * element_bytes(element_of(of))

"""Putting new ops into the blocks under construction, each as far out of loops as is safe."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from egraph_ir.ir import parts
from egraph_ir.ir.attributes import Handle
from egraph_ir.ir.dialects.affine import Map
from egraph_ir.ir.info import Access, Sizing
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.table import info
from egraph_ir.ir.types import Tensor, shape_of


@dataclass
class _Frame:
    ops: list[Op]
    repeats: bool
    keys: list[Hashable] = field(default_factory=list)


class Placement:
    """The open blocks, from the function's entry down to the current one, each dominating the next."""

    def __init__(self) -> None:
        self.known: dict[Hashable, Any] = {}  # what is in scope, under any key
        self._frames: list[_Frame] = []
        self._loops: list[int] = []  # the depths of the frames that repeat
        self._depths: dict[Value, int] = {}

    def enter(self, ops: list[Op], args: Iterable[Value], *, repeats: bool) -> None:
        self._loops += [len(self._frames)] * repeats
        self._depths.update(dict.fromkeys(args, len(self._frames)))
        self._frames.append(_Frame(ops, repeats))

    def leave(self) -> None:
        frame = self._frames.pop()
        if frame.repeats:
            self._loops.pop()
        for key in frame.keys:
            self.known.pop(key, None)

    def remember(self, key: Hashable, value: Any, depth: int = -1) -> None:
        self.known[key] = value
        self._frames[depth].keys.append(key)

    def append(self, op: Op, depth: int = -1) -> None:
        self._frames[depth].ops.append(op)
        self._depths.update(dict.fromkeys(op.results, depth % len(self._frames)))

    def place(self, op: Op) -> Op:
        """Add a pure op, or give the equal one that is already in scope."""
        if op.regions or any(isinstance(value, Handle) for value in op.attrs.values()):
            self.append(op, 0 if op.name == "arith.constant" else -1)
            return op
        key = (op.name, op.foreign, *op.operands, *op.attrs.items(), *(result.type for result in op.results))
        if key not in self.known:
            depth = self._depth_for(op)
            self.append(op, depth)
            self.remember(key, op, depth)
        return self.known[key]

    def _depth_for(self, op: Op) -> int:
        if op.name in ("arith.constant", "ub.poison"):
            return 0
        if not self._loops or not _is_total(op):
            return -1
        needed = max((self._depths[operand] for operand in op.operands), default=0)
        return next((depth - 1 for depth in self._loops if depth > needed), -1)


class _Constants(Sizing):
    def mixed(self, index: Value | int) -> int | None:
        return parts.constant_of(index)


def _is_total(op: Op) -> bool:
    """Whether an op is cheap and defined for any operands, so that it may run where the input did not."""
    row = info(op)
    if row.access[:1] == (Access.VIEW,) and row.attributes:  # MLIR's verifier has checked a static view
        return len(op.operands) == 1 and None not in shape_of(op.operands[0].type)
    is_arithmetic = row.elementwise or bool(row.term) or isinstance(row, Map)
    is_cheap = is_arithmetic and not isinstance(op.result.type, Tensor)
    return is_cheap and not row.may_trap(_Constants(), *row.arguments(op))

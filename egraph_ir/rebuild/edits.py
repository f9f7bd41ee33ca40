"""Changes to a function that are collected first and made in one sweep."""

from __future__ import annotations

from collections import defaultdict

from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Block, Op, Value


class Edits:
    def __init__(self) -> None:
        self.replaced: dict[Value, Value] = {}  # every use, in new ops too
        self._before: dict[Op, list[Op]] = defaultdict(list)
        self._after: dict[Op | Block, list[Op]] = defaultdict(list)

    def before(self, op: Op) -> Builder:
        return Builder(self._before[op], op.loc)

    def after(self, op: Op) -> Builder:
        return Builder(self._after[op], op.loc)

    def at_start(self, block: Block) -> Builder:
        return Builder(self._after[block], block.ops[0].loc)

    def apply(self, op: Op) -> None:
        op.operands = [self._final(operand) for operand in op.operands]
        for block in (block for region in op.regions for block in region):
            ops = self._after.pop(block, [])
            for inner in block.ops:
                ops += [*self._before.pop(inner, ()), inner, *self._after.pop(inner, ())]
            block.ops = ops
            for inner in ops:
                self.apply(inner)

    def _final(self, value: Value) -> Value:
        while value in self.replaced:
            value = self.replaced[value]
        return value

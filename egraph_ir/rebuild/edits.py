"""Changes to a function that are collected first and made in one sweep."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Block, Op, Value, reachable_in_order, walk


class Place(NamedTuple):
    owner: Op
    block: Block
    position: int


class Edits:
    """Its indexes describe the function as it is when each is first read."""

    def __init__(self, function: Op) -> None:
        self.function = function
        self.replaced: dict[Value, Value] = {}  # every use, in new ops too
        self.removed: set[Op] = set()
        self._before: dict[Op, list[Op]] = defaultdict(list)
        self._after: dict[Op | Block, list[Op]] = defaultdict(list)

    @cached_property
    def places(self) -> dict[Op, Place]:
        return {
            op: Place(owner, block, position)
            for owner in walk(self.function)
            for block in blocks_of(owner)
            for position, op in enumerate(block.ops)
        }

    @cached_property
    def homes(self) -> dict[Value, Block]:
        """The block of each argument."""
        return {arg: block for op in walk(self.function) for block in blocks_of(op) for arg in block.args}

    @cached_property
    def users(self) -> dict[Value, list[Op]]:
        users = defaultdict(list)
        for op in self.places:
            for operand in op.operands:
                users[operand].append(op)
        return users

    @cached_property
    def entries(self) -> dict[Block, list[tuple[Op, int]]]:
        """The edges into each block: a terminator, and which of its successors."""
        entries = defaultdict(list)
        for op in self.places:
            for position, target in enumerate(op.successors):
                entries[target].append((op, position))
        return entries

    def before(self, op: Op) -> Builder:
        return Builder(self._before[op], op.loc)

    def after(self, op: Op) -> Builder:
        return Builder(self._after[op], op.loc)

    def at_start(self, block: Block) -> Builder:
        return Builder(self._after[block], block.ops[0].loc)

    def replace(self, op: Op, values: Iterable[Value]) -> None:
        self.removed.add(op)
        self.replaced.update(zip(op.results, values))

    def splice(self, op: Op, block: Block, args: Iterable[Value] = ()) -> list[Value]:
        """Run a block once before `op`, and give what it yields."""
        self.replaced.update(zip(block.args, args))
        self._before[op] += block.ops[:-1]
        return block.terminator.operands

    def apply(self, op: Op) -> None:
        op.operands = [self.final(operand) for operand in op.operands]
        op.regions = [reachable_in_order(region) for region in op.regions]
        for block in blocks_of(op):
            block.ops = list(self._edited([*self._after.pop(block, ()), *block.ops]))
            for inner in block.ops:
                self.apply(inner)

    def _edited(self, ops: list[Op]) -> Iterator[Op]:
        for op in ops:
            if op in self._before:
                yield from self._edited(self._before.pop(op))
            if op not in self.removed:
                yield op
            yield from self._after.pop(op, ())

    def final(self, value: Value) -> Value:
        """What stands for a value once the edits are made."""
        path = []
        while value in self.replaced:
            path.append(value)
            value = self.replaced[value]
        self.replaced.update(dict.fromkeys(path, value))
        return value


def blocks_of(op: Op) -> list[Block]:
    return [block for region in op.regions for block in region]

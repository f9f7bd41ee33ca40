"""A fill or a broadcast that several ops would change is made again for each, and never copied."""

from __future__ import annotations

from collections import Counter

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.preparation.expand import EXPANSIONS
from egraph_ir.bufferize.preparation.sizes import SizedBuilder
from egraph_ir.ir.attributes import Dense, Number
from egraph_ir.ir.nodes import Op, Value, clone
from egraph_ir.ir.table import info
from egraph_ir.ir.types import Float, Int, is_tensor, shape_of


class Rematerializer:
    """Chooses each tensor operand in the copy of a function."""

    def __init__(self, function: Op, builder: SizedBuilder) -> None:
        self.b = builder
        self.readers: Counter[Value] = Counter()
        self.last: set[tuple[Op, int]] = set()  # each value's last read, if that is in its own block
        self.read_whole: set[Value] = set()
        self.late: set[tuple[Op, int]] = set()  # reads in a block that returns, of values from another one
        uses = {}
        for block in roles.blocks_of(function):
            made = {result for op in block.ops for result in op.results}
            for op in block.ops:
                for index, operand in roles.dense(op.operands):
                    if roles.reads(op, index):
                        self.readers[operand] += 1
                        uses[operand] = (op, index) if operand in made else None
                        if operand not in made and block.terminator.name == "func.return":
                            self.late.add((op, index))
        self.last.update(use for use in uses.values() if use)

    def operand(self, op: Op, index: int, value: Value) -> Value:
        """What the copy of `op` takes at `index`. `value` is the copy of its operand there."""
        original, maker = op.operands[index], value.op
        if maker is None or maker.foreign is not None or roles.is_bridged(op) or roles.is_bridged(maker):
            return value
        if (op, index) in self.late and self.readers[original] == 1 and value in self.b.elements:
            # Build it in the block that returns it: its own block may be in a cycle, and allocate each time.
            listed = Op("tensor.from_elements", self.b.elements[value], [value.type])
            return EXPANSIONS[listed.name](self.b, listed)
        if not roles.reads(op, index):
            is_wasted = not self.readers[original] and maker.maps is not None and len(maker.results) == 1
            return maker.operands[-1] if is_wasted and op.name != "tensor.dim" else value
        row = info(op)
        is_written = roles.updates(op, index) or op.name in roles.INSERTS or (row.allocates and row.term)
        if not is_written or op.name == "tensor.parallel_insert_slice":
            self.read_whole.add(value)
            return value
        if (scalar := _splat_of(maker)) is not None:
            constant = self.b.value("arith.constant", [], scalar.type, value=scalar)
            return self.b.filled(constant, self.b.empty(value.type, self.b.sizes[value]))
        is_own = (op, index) in self.last and (self.readers[original] == 1 or value in self.read_whole)
        if is_own or not is_cheap(maker):
            return value
        again = clone(maker, {})
        self.b.ops.append(again)
        return self.b.sized(again.result, self.b.sizes[value])


def is_cheap(op: Op) -> bool:
    """Whether the op spreads a scalar or a tensor of lower rank over its result."""
    if op.tags or not roles.only_moves(op):
        return False
    source = op.operands[0].type
    return not is_tensor(source) or len(shape_of(source)) < len(shape_of(op.result.type))


def _splat_of(op: Op) -> Number | None:
    value = op.attrs.get("value") if op.name == "arith.constant" else None
    if isinstance(value, Dense) and len(value.bits) == 1 and isinstance(value.type.element, Int | Float):
        return Number(value.bits[0], value.type.element)
    return None

"""Changing the edges of one `cf` terminator."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir.attributes import Dense
from egraph_ir.ir.flow import Edge, cases, edges
from egraph_ir.ir.nodes import Block, Op
from egraph_ir.ir.parts import pass_values
from egraph_ir.ir.types import Vector, is_tensor
from egraph_ir.rebuild.edits import Edits


def can_bufferize(targets: Sequence[Block]) -> bool:
    """MLIR 22 cannot bufferize a jump with two edges that pass tensors to one block."""
    taking = [target for target in targets if any(is_tensor(arg.type) for arg in target.args)]
    return len(set(taking)) == len(taking)


def set_edges(jump: Op, new: list[Edge]) -> None:
    """With one edge, any jump becomes a `cf.br`."""
    jump.successors = [edge.target for edge in new]
    if len(new) == 1:
        jump.name, jump.attrs = "cf.br", {}
    pass_values(jump, [edge.values for edge in new])


def take(jump: Op, bits: int) -> bool:
    if found := cases(jump):
        set_edges(jump, [found.get(bits, edges(jump)[0])])
    return bool(found)


def drop_cases(_: Edits, switch: Op, *dropped: int) -> bool:
    if switch.name != "cf.switch" or not (found := cases(switch)) or not (gone := found.keys() & dropped):
        return False
    kept = tuple(bits for bits in found if bits is not None and bits not in gone)
    switch.attrs["case_values"] = Dense(kept, Vector((len(kept),), switch.operands[0].type))
    set_edges(switch, [found[bits] for bits in (None, *kept)])
    return True


def join_edges(edits: Edits, jump: Op) -> bool:
    if jump.name != "cf.cond_br" or jump.successors[0] is not jump.successors[1]:
        return False
    (target, first), (_, second) = edges(jump)
    differing = sum(x is not y for x, y in zip(first, second))
    if differing > (len(edits.entries[target]) == 2):  # a select pays only if the blocks then merge
        return False
    builder, condition = edits.before(jump), jump.operands[0]
    values = [
        x if x is y else builder.value("arith.select", [condition, x, y], x.type)
        for x, y in zip(first, second)
    ]
    set_edges(jump, [Edge(target, values)])
    return True

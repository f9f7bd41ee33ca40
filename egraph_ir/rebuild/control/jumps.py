"""Changing the edges of one `cf` terminator."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from egraph_ir.ir.attributes import Dense
from egraph_ir.ir.flow import JUMPS
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import pass_values, passed_values, switch_cases
from egraph_ir.ir.types import Vector, is_tensor
from egraph_ir.rebuild.edits import Edits


class Edge(NamedTuple):
    target: Block
    values: list[Value]


def is_plain_jump(op: Op, names: tuple[str, ...] = JUMPS) -> bool:
    return op.name in names and op.foreign is None and not op.tags


def edges(jump: Op) -> list[Edge]:
    return list(map(Edge, jump.successors, passed_values(jump)))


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


def _cases(switch: Op) -> tuple[Edge, dict[int, Edge]] | None:
    """The default edge and that of each case, if the op is a switch whose cases are readable and distinct."""
    values = switch_cases(switch) if switch.name == "cf.switch" and switch.foreign is None else None
    if values is None or len(set(values)) < len(values):
        return None
    default, *others = edges(switch)
    return default, dict(zip(values, others))


def _set_cases(switch: Op, default: Edge, cases: dict[int, Edge]) -> bool:
    if cases and len(cases) == len(switch.successors) - 1:
        return False
    switch.attrs["case_values"] = Dense(tuple(cases), Vector((len(cases),), switch.operands[0].type))
    set_edges(switch, [default, *cases.values()])
    return True


def take(jump: Op, bits: int) -> bool:
    if jump.name == "cf.cond_br":
        set_edges(jump, [edges(jump)[0 if bits else 1]])
        return True
    found = _cases(jump)
    return found is not None and _set_cases(jump, found[1].get(bits, found[0]), {})


def avoid_unreachable(_: Edits, jump: Op) -> bool:
    others = [edge for edge in edges(jump) if edge.target.ops[0].name != "ub.unreachable"]
    if jump.name != "cf.cond_br" or len(others) != 1:
        return False
    set_edges(jump, others)
    return True


def drop_cases(_: Edits, switch: Op) -> bool:
    if (found := _cases(switch)) is None:
        return False
    default, cases = found
    return _set_cases(switch, default, {bits: edge for bits, edge in cases.items() if edge != default})


def narrow_switch(edits: Edits, switch: Op) -> bool:
    block = edits.places[switch].block
    if len(edits.entries[block]) != 1 or (own := _cases(switch)) is None:
        return False
    earlier, _ = edits.entries[block][0]
    if (found := _cases(earlier)) is None or earlier.operands[0] is not switch.operands[0]:
        return False
    if found[0].target is block:
        return _set_cases(
            switch, own[0], {bits: edge for bits, edge in own[1].items() if bits not in found[1]}
        )
    return any(take(switch, bits) for bits, edge in found[1].items() if edge.target is block)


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

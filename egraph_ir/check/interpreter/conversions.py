"""Unrealized casts. One has no meaning of its own, so it runs only if it changes nothing or is undone."""

from __future__ import annotations

from typing import Any

from egraph_ir.check.interpreter.machine import Machine, runs
from egraph_ir.ir.elements import Unsupported, unset
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.types import I1, MemRef, shape_of


def _types(values: list[Value]) -> list[Any]:
    return [value.type for value in values]


def _undoes(second: Op, first: Op) -> bool:
    is_next = second.name == first.name and list(second.operands) == list(first.results)
    return is_next and _types(second.results) == _types(first.operands)


@runs("builtin.unrealized_conversion_cast")
def _conversion(machine: Machine, op: Op, *operands: Any) -> list[Any]:
    if _types(op.operands) == _types(op.results):
        return list(operands)
    if op.operands and (first := op.operands[0].op) and _undoes(op, first):
        return [machine.values[value] for value in first.operands]
    if _is_unread(machine, op) and not any(isinstance(x.type, MemRef) for x in op.results):
        return [unset(tuple(size or 0 for size in shape_of(x.type)), I1) for x in op.results]
    raise Unsupported(f"'{op.name}'")


def _is_unread(machine: Machine, op: Op) -> bool:
    users = (one for one in walk(machine.program.module.op) if not set(op.results).isdisjoint(one.operands))
    return all(_undoes(user, op) for user in users)

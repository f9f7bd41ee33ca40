"""Which tensor arguments a function must leave as they are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from egraph_ir.bufferize.analysis import roles
from egraph_ir.ir.aliases import reachable, shared_buffers
from egraph_ir.ir.nodes import Module, Op, Value
from egraph_ir.ir.table import destinations
from egraph_ir.ir.types import is_tensor

Key = tuple[int, str]  # a module's position, and a function's name: inlining drops functions, but no module


class ReadOnly(dict[int, frozenset[int]]):
    """For each function's position in `Module.functions`, the positions of some of its arguments."""

    positions: dict[Key, int]  # which finds a function again after others are gone


def keyed_functions(module: Module) -> Iterator[tuple[Key, Op]]:
    scopes, functions = [module.op], set(module.functions())
    for position, scope in enumerate(scopes):
        for op in scope.body.ops if scope.regions else ():
            if op.name == "builtin.module":
                scopes.append(op)
            elif op in functions and op.foreign is None:
                yield (position, op.attrs["sym_name"]), op


def read_only_arguments(module: Module) -> ReadOnly:
    """The tensor arguments that `module` only reads, or marks as not writable.

    Ask before optimizing, which changes what is used as a destination.
    """
    written: set[Value] = set()
    for scope in (op for op in roles.walk_planned(module.op) if op.name == "builtin.module" and op.regions):
        functions = symbol_table(scope)
        written |= written_values(functions.values(), functions)
    roles.forget()
    positions = {function: at for at, function in enumerate(module.functions())}
    found = ReadOnly(
        {
            positions[function]: frozenset(
                index
                for index, of in enumerate(function.attrs["function_type"].inputs)
                if is_tensor(of) and not _may_write(function, index, written)
            )
            for _, function in keyed_functions(module)
        }
    )
    found.positions = {key: positions[function] for key, function in keyed_functions(module)}
    return found


def marks_of(function: Op, index: int) -> dict[str, Any]:
    marks = function.attrs.get("arg_attrs")
    return marks.items[index] if marks else {}


def symbol_table(module: Op) -> dict[str, Op]:
    return {op.attrs["sym_name"]: op for op in module.body.ops if op.name == "func.func" and op.regions}


def _marked_writable(function: Op, index: int) -> bool | None:
    marks = marks_of(function, index)
    if "bufferization.writable" in marks:
        return bool(marks["bufferization.writable"].bits)
    if "bufferization.access" in marks:
        return "write" in marks["bufferization.access"]
    return None if function.regions[0] else True


def _may_write(function: Op, index: int, written: set[Value]) -> bool:
    marked = _marked_writable(function, index)
    return function.body.args[index] in written if marked is None else marked


def written_values(functions: Iterable[Op], callees: dict[str, Op]) -> set[Value]:
    """The values that are a destination, or that flow unchanged into one."""
    ops = (op for function in functions for op in roles.walk_planned(function) if op.foreign is None)
    return reaching_a_write(flow for op in ops for flow in _flows(op, callees))


def reaching_a_write(flows: Iterable[tuple[Value | None, Value]]) -> set[Value]:
    """`flows` are pairs of a value and one that it may stand for. None stands for a write."""
    origins: dict[Value | None, list[Value]] = defaultdict(list)
    for value, origin in flows:
        origins[value].append(origin)
    return reachable(origins[None], origins)


def _flows(op: Op, functions: dict[str, Op]) -> Iterator[tuple[Value | None, Value]]:
    """Pairs of a value and an operand that it may stand for. None stands for a write."""
    for index, operand in enumerate(op.operands):
        if roles.is_dense(operand.type) and roles.updates(op, index):
            yield None, operand
    if op.name == "func.call" and (callee := functions.get(op.attrs["callee"].name)):
        for index, operand in roles.dense(op.operands):
            if (marked := _marked_writable(callee, index)) is not False:
                yield None if marked else callee.body.args[index], operand
    elif op.name not in roles.LOOPS and not destinations(op) and (op.regions or not roles.is_bridged(op)):
        yield from shared_buffers(op)

"""Which tensor arguments a function must leave as they are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from egraph_ir.bufferize.analysis import roles
from egraph_ir.ir.aliases import shared_buffers
from egraph_ir.ir.nodes import Module, Op, Value, reachable
from egraph_ir.ir.parts import marks_of
from egraph_ir.ir.table import destinations
from egraph_ir.ir.types import is_tensor


def _keyed_functions(module: Module) -> Iterator[tuple[tuple[int, str], Op]]:
    """A key is a module's position and a function's name, since inlining drops functions but no module."""
    scopes = [module.op]
    for position, scope in enumerate(scopes):
        for op in scope.body.ops if scope.regions else ():
            if op.name == "builtin.module":
                scopes.append(op)
            elif op.name == "func.func" and op.foreign is None:
                yield (position, op.attrs["sym_name"]), op


def read_only_arguments(module: Module, optimized: Module | None = None) -> dict[int, frozenset[int]]:
    """The tensor arguments that `module` only reads or marks as not writable, by their function's position.

    Ask before optimizing, which changes what is used as a destination. The positions are those in
    `Module.functions` of `optimized`, if that is given: it may have gained or lost functions.
    """
    written: set[Value] = set()
    for scope in (op for op in roles.walk_planned(module.op) if op.name == "builtin.module" and op.regions):
        table = symbol_table(scope)
        written |= written_values(table.values(), table)
    roles.forget()
    found = {key: _read_only(function, written) for key, function in _keyed_functions(module)}
    by_function = {function: found.get(key) for key, function in _keyed_functions(optimized or module)}
    functions = (optimized or module).functions()
    return {at: by_function.get(function) or frozenset() for at, function in enumerate(functions)}


def symbol_table(module: Op) -> dict[str, Op]:
    return {op.attrs["sym_name"]: op for op in module.body.ops if op.name == "func.func" and op.regions}


def _marked_writable(function: Op, index: int) -> bool | None:
    marks = marks_of(function, index)
    if "bufferization.writable" in marks:
        return bool(marks["bufferization.writable"].bits)
    if "bufferization.access" in marks:
        return "write" in marks["bufferization.access"]
    return None if function.regions[0] else True


def _read_only(function: Op, written: set[Value]) -> frozenset[int]:
    def may_write(index: int) -> bool:
        marked = _marked_writable(function, index)
        return function.body.args[index] in written if marked is None else marked

    inputs = function.attrs["function_type"].inputs
    return frozenset(index for index, of in enumerate(inputs) if is_tensor(of) and not may_write(index))


def written_values(functions: Iterable[Op], callees: dict[str, Op]) -> set[Value]:
    """The values that are a destination, or that flow unchanged into one."""
    ops = (op for function in functions for op in roles.walk_planned(function) if op.foreign is None)
    return reaching_a_write(flow for op in ops for flow in _flows(op, callees))


def reaching_a_write(flows: Iterable[tuple[Value | None, Value]]) -> set[Value]:
    """`flows` are pairs of a value and one that it may stand for. None stands for a write."""
    origins: dict[Value | None, list[Value]] = defaultdict(list)
    for value, origin in flows:
        origins[value].append(origin)
    return set(reachable(origins[None], origins.__getitem__))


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

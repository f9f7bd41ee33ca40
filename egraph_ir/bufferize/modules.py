"""Bufferizing the functions of one symbol table, each after those that it calls."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.arguments import symbol_table
from egraph_ir.bufferize.emission.ops import Emitter
from egraph_ir.bufferize.explain import Reporter
from egraph_ir.bufferize.planning.contracts import Contract
from egraph_ir.bufferize.planning.placer import Problem
from egraph_ir.bufferize.planning.search import best_plan
from egraph_ir.bufferize.planning.storage import STACK_BYTES
from egraph_ir.bufferize.preparation.blocks import close_blocks
from egraph_ir.bufferize.preparation.globals import Globals
from egraph_ir.bufferize.preparation.normalize import prepare
from egraph_ir.bufferize.preparation.schedule import remove_dead_ops, schedule
from egraph_ir.bufferize.preparation.vectors import without_bridge
from egraph_ir.ir.aliases import TO_BUFFER, TO_TENSOR, writes_outside
from egraph_ir.ir.bindings import ir, nested_ops
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.types import is_tensor


class ModuleBufferizer:
    def __init__(self, convention: str, read_only: Mapping[Op, frozenset[int]], reporter: Reporter) -> None:
        self.convention, self.read_only, self.reporter = convention, read_only, reporter
        self.stack_room = STACK_BYTES

    def module(self, module: Op) -> Op:
        functions = symbol_table(module)
        callees = {name: _callees(function) for name, function in functions.items()}
        kept = _kept_on_tensors(module, functions, callees)
        for name in (name for name in functions if name in kept):
            self.reporter.warn(functions[name], f"@{name} stays on tensors: {kept[name]}")
        symbols, called = Globals(module, kept), {name for names in callees.values() for name in names}
        contracts = {
            name: Contract.of(function, self.convention, self.read_only[function], name in called)
            for name, function in functions.items()
            if name not in kept
        }
        done = {
            functions[name]: self.function(functions[name], contracts[name], contracts, symbols)
            for name in _callees_first(callees)
            if name in contracts
        }
        ops = [done.get(op) or symbols.variables.get(op) or self.other(op) for op in module.body.ops]
        return module.like([], [], [[Block([], [*symbols.constants, *ops])]])

    def other(self, op: Op) -> Op:
        if op.foreign is None:
            return self.module(op) if op.name == "builtin.module" else op
        inner = (op.foreign, *nested_ops(op.foreign))
        if any(isinstance(value.type, ir.RankedTensorType) for one in inner for value in one.results):
            self.reporter.warn(op, f"'{op.name}' stays on tensors: it is outside any func.func")
        return op

    def function(self, old: Op, contract: Contract, callees: dict[str, Contract], symbols: Globals) -> Op:
        new = old.like([], [], old.regions)
        new.attrs = contract.attributes(old.attrs) | {"function_type": contract.signature}
        if contract.is_called and not writes_outside(old, symbols.inert):
            symbols.inert.add(old.attrs["sym_name"])
        if not old.regions[0] or not _has_tensors(old):
            return new
        if _is_bufferized(old, callees, symbols):
            for op in roles.walk_planned(old):
                self.reporter.note_bridge(op)
            return new
        function, built = prepare(old, symbols)
        remove_dead_ops(function, built.sizes)
        close_blocks(function, built.sizes)
        args = roles.dense(function.body.args)
        schedule(function, {arg for index, arg in args if index not in contract.written})
        problem = Problem(function, built, contract, callees, symbols.inert)
        plan, storage = best_plan(problem, self.stack_room)
        self.stack_room -= storage.stack_bytes
        self.reporter.explain(plan, storage)
        new.regions = [Emitter(problem, plan, storage, symbols.name).function(function)]
        remove_dead_ops(new, {})
        return new


def _is_bufferized(function: Op, callees: Container[str], symbols: Globals) -> bool:
    """Whether its only dense tensors are those of bridges, which a second run must not bridge again."""
    if any(map(roles.is_dense, _boundary(function))):
        return False
    ops = roles.walk_planned(function)
    bridged = {op for op in ops if _needs_bridge(op, callees, symbols)}
    given = {arg for op in bridged for region in op.regions for block in region for arg in block.args}
    taken: set[Value] = set()
    for op in reversed(ops):
        if op in bridged or (op.name == "bufferization.alloc_tensor" and roles.dense(op.operands)):
            is_bridge = op in bridged or op.result in taken
            taken.update(op.operands)
        elif op.name == TO_TENSOR:
            is_bridge = "restrict" in op.attrs and op.result in taken
        elif op.name == TO_BUFFER:
            is_bridge = "read_only" in op.attrs and (op.operands[0].op in bridged or op.operands[0] in given)
        else:
            is_bridge = not roles.dense(op.operands + op.results)
        if not is_bridge:
            return False
    return True


def _needs_bridge(op: Op, callees: Container[str], symbols: Globals) -> bool:
    if op.foreign is None:
        return roles.is_bridged(op) or (op.name == "func.call" and op.attrs["callee"].name not in callees)
    scratch, copy = Builder([]), op.like(op.operands, [result.type for result in op.results])
    return symbols.access(scratch, op, op.operands) is None and not without_bridge(scratch, copy)


def _kept_on_tensors(module: Op, functions: dict[str, Op], callees: dict[str, list[str]]) -> dict[str, str]:
    """The functions that cannot be bufferized, each with the reason."""
    passes_tensors = {name for name, one in functions.items() if any(map(roles.is_dense, _boundary(one)))}
    foreign = {
        top: [op for op in roles.walk_planned(top) if op.foreign is not None] for top in module.body.ops
    }
    pinned = passes_tensors & {name for ops in foreign.values() for op in ops for name in _symbols_in(op)}
    kept = {}
    for name, function in functions.items():
        if name in pinned:
            kept[name] = "an unknown op refers to it"
        elif any(op.successors for op in foreign[function]) and _has_tensors(function):
            kept[name] = "an unknown op jumps between its blocks"
    waiting = list(kept)
    while waiting:
        for name in callees[caller := waiting.pop()]:
            if name in passes_tensors and name not in kept:
                kept[name] = f"@{caller}, which does too, calls it"
                waiting.append(name)
    return kept


def _symbols_in(op: Op) -> Iterator[str]:
    """The symbols that a foreign op names, where it is an op that checks their type."""
    for inner in (op.foreign, *nested_ops(op.foreign)):
        for key in ("callee", "value") if inner.name.startswith("func.") else ():
            if key in inner.attributes:
                yield inner.attributes[key].value


def _boundary(function: Op) -> tuple:
    return (*function.attrs["function_type"].inputs, *function.attrs["function_type"].results)


def _has_tensors(function: Op) -> bool:
    values = (value for op in roles.walk_planned(function) for value in (*op.operands, *op.results))
    return any(map(is_tensor, _boundary(function))) or any(is_tensor(value.type) for value in values)


def _callees(function: Op) -> list[str]:
    calls = (op for op in roles.walk_planned(function) if op.name == "func.call" and op.foreign is None)
    return [op.attrs["callee"].name for op in calls]


def _callees_first(callees: dict[str, list[str]]) -> Iterator[str]:
    """The functions in postorder. In a cycle, a caller sees the worst case of a callee that comes later."""
    seen: set[str] = set()
    path: list[tuple[str, list[str]]] = [("", list(reversed(callees)))]
    while len(path) > 1 or path[0][1]:
        if not path[-1][1]:
            yield path.pop()[0]
        elif (name := path[-1][1].pop()) in callees and name not in seen:
            seen.add(name)
            path.append((name, list(callees[name])))

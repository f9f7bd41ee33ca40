"""Replacing calls by the bodies of their callees, so that rules see across them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator

from egraph_ir.ir.attributes import Handle
from egraph_ir.ir.info import Effects
from egraph_ir.ir.nodes import Block, Module, Op, Value, clone, walk
from egraph_ir.ir.table import info
from egraph_ir.pricing.costs import Cost, Operation
from egraph_ir.pricing.measure import operations
from egraph_ir.pricing.profile import Profile

GROWTH, SPARE_OPS = 4, 20_000  # a module gains at most this many times its ops, and these besides
_REFERENCE = re.compile(r'@(?:"((?:[^"\\]|\\.)*)"|([\w$.-]+))')


def inline(module: Module, cost: Cost, only: Collection[str] = ()) -> Module:
    """`only` names the callers to change, if not all."""
    return module.with_op(_inline_table(module.op, cost, only))


def _inline_table(table: Op, cost: Cost, only: Collection[str]) -> Op:
    given = {op.attrs["sym_name"]: op for op in table.body.ops if op.name == "func.func" and not op.foreign}
    sites = Counter(callee for op in given.values() for callee in _callees(op))
    functions = given | (
        _inlined(given, sites, cost, only, GROWTH * _size(table) + SPARE_OPS) if sites else {}
    )
    others = [op for op in table.body.ops if op.name != "func.func" or op.foreign]
    used = _used(functions, others, {*only, *(name for name, op in given.items() if not _is_private(op))})
    new = {op: functions[name] if name in used else None for name, op in given.items()}
    ops = [
        _inline_table(op, cost, only) if op.name == "builtin.module" and op.regions else new.get(op, op)
        for op in table.body.ops
    ]
    return table.like([], [], [[Block([], list(filter(None, ops)))]])


def _inlined(
    given: dict[str, Op], sites: Counter[str], cost: Cost, only: Collection[str], room: int
) -> dict[str, Op]:
    """The callers with their callees inlined, which have had their own inlined first."""
    import networkx as nx

    calls = nx.DiGraph()
    calls.add_nodes_from(given)
    calls.add_edges_from(
        (name, callee) for name, op in given.items() for callee in _callees(op) if callee in given
    )
    cycles = nx.condensation(calls)
    functions: dict[str, Op] = {}
    wanted = {name for name in only if name in given} if only else set(given)
    reached = wanted.union(*(nx.descendants(calls, name) for name in wanted if only))
    bodies: dict[str, Op] = {}  # the functions that may be inlined, with their own calls inlined
    for cycle in reversed(list(nx.topological_sort(cycles))):
        names = sorted(cycles.nodes[cycle]["members"] & reached)
        for name in names:
            function, room = _with_bodies(given[name], bodies, room)
            if name in wanted:
                functions[name] = function
            if len(names) == 1 and not calls.has_edge(name, name) and _pays(function, sites[name], cost):
                bodies[name] = function
    return functions


def _is_call(op: Op) -> bool:
    return op.name == "func.call" and op.foreign is None


def _callees(function: Op) -> list[str]:
    return [op.attrs["callee"].name for op in walk(function) if _is_call(op)]


def _size(op: Op) -> int:
    return sum(1 for _ in walk(op))


def _is_private(function: Op) -> bool:
    return function.attrs.get("sym_visibility") == "private" and bool(function.regions[0])


def _pays(callee: Op, sites: int, cost: Cost) -> bool:
    """A copy runs just what the call ran, so all that it can cost is its presence, as under `ops`."""
    if not sites or len(callee.regions[0]) != 1 or "no_inline" in callee.attrs:
        return False
    if callee.body.terminator.name != "func.return" or any(op.name == "memref.alloca" for op in walk(callee)):
        return False  # a stack buffer lives as long as its function's call
    marks = [
        one for key in ("arg_attrs", "res_attrs") if key in callee.attrs for one in callee.attrs[key].items
    ]
    if any(name.startswith("bufferization.") for one in marks for name in one):
        return False  # such a contract holds only at a call
    presence = sum(cost(op._replace(runs=0, allocated=0)) for op in operations(callee, Profile(callee)))
    signature = callee.attrs["function_type"]
    call = cost(Operation("func.call", signature.inputs, signature.results))
    return (sites - _is_private(callee)) * presence <= sites * call


def _needs_symbols(callee: Op) -> bool:
    """Whether an op in it may need affine symbols, which its arguments only stay outside every region."""
    return any(
        (op.name.startswith("affine.") and info(op).effects is not Effects.PURE)
        or (op.foreign is not None and len(op.foreign.regions))
        for op in walk(callee)
    )


def _with_bodies(function: Op, bodies: dict[str, Op], room: int) -> tuple[Op, int]:
    if not any(callee in bodies for callee in _callees(function)):
        return function, room
    function, results = clone(function, {}), dict[Value, Value]()
    for block in [block for op in walk(function) for region in op.regions for block in region]:
        ops: list[Op] = []
        for op in block.ops:
            callee = bodies.get(op.attrs["callee"].name) if _is_call(op) else None
            may_stand = callee and (block in function.regions[0] or not _needs_symbols(callee))
            if (
                not callee
                or not may_stand
                or op.tags
                or "no_inline" in op.attrs
                or (size := _size(callee)) > room
            ):
                ops.append(op)
                continue
            room, values = room - size, dict(zip(callee.body.args, op.operands))
            *copies, last = (clone(inner, values) for inner in callee.body.ops)
            ops += copies
            results.update(zip(op.results, last.operands))
        block.ops = ops

    def resolved(value: Value) -> Value:
        while value in results:
            value = results[value]
        return value

    for op in walk(function):
        op.operands = list(map(resolved, op.operands))
    return function, room


def _used(functions: dict[str, Op], others: list[Op], roots: set[str]) -> set[str]:
    used, waiting = set[str](), [*roots, *(name for op in others for name in _references(op))]
    while waiting:
        if (name := waiting.pop()) in functions and name not in used:
            used.add(name)
            waiting += _references(functions[name])
    # The printer escapes what is not plain in a name, so such a name cannot be looked for.
    return used | {
        name for name in functions if not name.isascii() or not name.isprintable() or {*name} & {*'"\\'}
    }


def _references(root: Op) -> Iterator[str]:
    """Every symbol that an op may name: by a call, in a tag, or anywhere in an unknown op."""
    yield from _callees(root)
    for op in walk(root):
        texts = [str(tag.attribute) for tag in op.tags.values() if isinstance(tag, Handle)]
        if op.foreign is not None:
            texts.append(
                op.foreign.get_asm(large_elements_limit=1, use_local_scope=True, assume_verified=True)
            )
        yield from (quoted or plain for text in texts for quoted, plain in _REFERENCE.findall(text))

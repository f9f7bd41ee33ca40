"""Replacing calls by the bodies of their callees, so that rules see across them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator

from egraph_ir.ir.attributes import Handle
from egraph_ir.ir.info import Effects
from egraph_ir.ir.nodes import Block, Module, Op, callees, clone, clone_region, reachable, walk
from egraph_ir.ir.table import info
from egraph_ir.pricing.costs import Cost, Operation
from egraph_ir.pricing.measure import operations
from egraph_ir.pricing.profile import Profile
from egraph_ir.rebuild.edits import Edits

GROWTH, SPARE_OPS = 4, 20_000  # a module gains at most this many times its ops, and these besides
_REFERENCE = re.compile(r'@(?:"((?:[^"\\]|\\.)*)"|([\w$.-]+))')


def inline(module: Module, cost: Cost, only: Collection[str] = ()) -> Module:
    """`only` names the callers to change, if not all."""
    return module.with_op(_inline_table(module.op, cost, only))


def _inline_table(table: Op, cost: Cost, only: Collection[str]) -> Op:
    given = {op.attrs["sym_name"]: op for op in table.body.ops if op.name == "func.func" and not op.foreign}
    sites = Counter(callee for op in given.values() for callee in callees(op))
    room = GROWTH * _size(table) + SPARE_OPS
    functions = given | (_inlined(given, sites, cost, only, room) if sites else {})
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
        (name, callee) for name, op in given.items() for callee in callees(op) if callee in given
    )
    cycles = nx.condensation(calls)
    functions: dict[str, Op] = {}
    wanted = {name for name in only if name in given} if only else set(given)
    reached = set(reachable(wanted, calls.successors))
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
    marks = (callee.attrs[key].items for key in ("arg_attrs", "res_attrs") if key in callee.attrs)
    if any(name.startswith("bufferization.") for side in marks for one in side for name in one):
        return False  # such a contract holds only at a call
    presence = sum(cost(op._replace(runs=0, allocated=0)) for op in operations(callee, Profile(callee)))
    signature = callee.attrs["function_type"]
    call = cost(Operation("func.call", signature.inputs, signature.results))
    return (sites - _is_private(callee)) * presence <= sites * call


def _needs_symbols(callee: Op) -> bool:
    """Whether an op in it may need affine symbols, which its arguments only stay outside every region."""
    return any(
        op.hides_regions or (op.name.startswith("affine.") and info(op).effects is not Effects.PURE)
        for op in walk(callee)
    )


def _with_bodies(function: Op, bodies: dict[str, Op], room: int) -> tuple[Op, int]:
    if not any(callee in bodies for callee in callees(function)):
        return function, room
    edits = Edits(function := clone(function, {}))
    for call, (owner, _, _) in edits.places.items():
        may_go = call.is_plain("func.call") and "no_inline" not in call.attrs
        callee = bodies.get(call.attrs["callee"].name) if may_go else None
        if callee and (owner is function or not _needs_symbols(callee)) and (size := _size(callee)) <= room:
            (body,), room = clone_region(callee.regions[0], {}), room - size
            edits.replace(call, edits.splice(call, body, call.operands))
    edits.apply(function)
    return function, room


def _used(functions: dict[str, Op], others: list[Op], roots: set[str]) -> set[str]:
    starts = [*roots, *(name for op in others for name in _references(op))]
    used = reachable(starts, lambda name: _references(functions[name]) if name in functions else ())
    # The printer escapes what is not plain in a name, so such a name cannot be looked for.
    escaped = (
        name for name in functions if not name.isascii() or not name.isprintable() or {*name} & {*'"\\'}
    )
    return {*used, *escaped}


def _references(root: Op) -> Iterator[str]:
    """Every symbol that an op may name: by a call, in a tag, or anywhere in an unknown op."""
    yield from callees(root)
    for op in walk(root):
        texts = [str(tag.attribute) for tag in op.tags.values() if isinstance(tag, Handle)]
        if op.foreign is not None:
            texts.append(
                op.foreign.get_asm(large_elements_limit=1, use_local_scope=True, assume_verified=True)
            )
        yield from (quoted or plain for text in texts for quoted, plain in _REFERENCE.findall(text))

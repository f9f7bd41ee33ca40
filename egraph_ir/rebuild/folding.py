"""Computing at compile time what extraction chose to fold. The interpreter does it, so results are exact."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from egraph_ir.check.interpreter.machine import Machine, Program
from egraph_ir.check.interpreter.memory import TooLong
from egraph_ir.ir.attributes import Constant, Dense, Number, Weights
from egraph_ir.ir.data import attribute_of, storage_dtype
from egraph_ir.ir.elements import Undefined, Unsupported
from egraph_ir.ir.nodes import Block, Module, Op, Value, reachable, walk
from egraph_ir.ir.table import has_own_effect, reads_memory
from egraph_ir.ir.types import Float, Int, Tensor, element_of, shape_of
from egraph_ir.pricing.choose import ConstantProblem
from egraph_ir.pricing.costs import memory
from egraph_ir.pricing.sites import Sites
from egraph_ir.rebuild.edits import blocks_of
from egraph_ir.rebuild.prune import prune
from egraph_ir.rebuild.values import ValueEmitter
from egraph_ir.terms.budget import Limits
from egraph_ir.terms.graph import EClass
from egraph_ir.terms.memory import pinned_by_memory

LOOP_STEPS = 200_000  # of the interpreter, for control flow on constants


def fold_classes(sites: Sites, classes: Sequence[EClass], limits: Limits) -> dict[EClass, Constant]:
    """Extract a program for the classes alone, and run it."""
    problem = ConstantProblem(sites, classes)
    choice = problem.choose(memory, "greedy", limits)[0] if problem.roots else None
    if not choice:
        return {}
    emitter, ops = ValueEmitter(sites, choice, {}), list[Op]()
    emitter.placement.enter(ops, [], repeats=False)
    values = {root[0]: emitter.value(root, sites.encoded.function) for root in problem.roots}
    found = computed(ops, values.values())
    return {eclass: found[value] for eclass, value in values.items() if value in found}


def computed(ops: Sequence[Op], wanted: Iterable[Value], steps: int = sys.maxsize) -> dict[Value, Constant]:
    """The wanted values of ops that need nothing else, if they are defined and have semantics here."""
    machine = Machine(Program(Module(Op("builtin.module", regions=[[Block()]]), None, "")), steps)
    wanted, found = set(wanted), dict[Value, Constant]()
    last = {x: op for op in ops for inner in walk(op) for x in inner.operands}
    dying: dict[Op, list[Value]] = {}
    for value, op in last.items():
        dying.setdefault(op, []).append(value)
    failed: set[Value] = set()
    for op in ops:
        try:
            if any(x in failed for inner in walk(op) for x in inner.operands):
                raise Unsupported("an operand")
            with np.errstate(all="ignore"):
                machine.execute(op)
            found |= {x: _constant(machine.values[x].values, x) for x in op.results if x in wanted}
        except (Undefined, Unsupported, TooLong):
            failed.update(op.results)
        machine.program.constants.clear()
        for value in dying.get(op, ()):
            machine.values.pop(value, None)
    return found


def _constant(array: np.ndarray, value: Value) -> Constant:
    of = value.type
    if storage_dtype(element_of(of)) is None:
        raise Unsupported(f"constants of type {of}")
    if isinstance(of, Tensor):
        return attribute_of(array, of)
    whole = attribute_of(array, Tensor((), of))
    assert isinstance(whole, Dense) and isinstance(of, Int | Float)
    return Number(whole.bits[0], of)


def fold_skeleton(function: Op, skeleton: Iterable[Op]) -> bool:
    """Fold the ops that have no terms but get only constants: loops, and kernels whose asserts hold."""
    closed: dict[Value, Op] = {}  # the values that depend only on constants
    candidates, changed = set(skeleton) - pinned_by_memory(function), False
    owners = [op for op in walk(function) if op.maps is None]
    for block in (block for op in owners for block in blocks_of(op)):
        new: dict[Op, list[Op]] = {}
        for op in (op for op in block.ops if _is_closed(op, closed)):
            closed |= dict.fromkeys(op.results, op)
            if op in candidates and (constants := _folded(op, closed)):
                new[op] = constants
                closed |= {one.result: one for one in constants}
        block.ops = [one for op in block.ops for one in new.get(op, [op])]
        changed |= bool(new)
    if changed:
        prune(function)
    return changed


def _outer_operands(op: Op) -> list[Value]:
    inner = list(walk(op))
    own = {x for one in inner for region in one.regions for block in region for x in block.args}
    own.update(x for one in inner for x in one.results)
    return [x for one in inner for x in one.operands if x not in own]


def _is_closed(op: Op, closed: dict[Value, Op]) -> bool:
    if not op.results or op.name == "linalg.index" or not all(x in closed for x in op.operands):
        return False
    for one in walk(op):
        has_effect = has_own_effect(one) and one.name != "cf.assert"
        if one.tags or has_effect or reads_memory(one) or one.name.startswith("memref."):
            return False
    return all(x in closed for x in _outer_operands(op))


def _folded(op: Op, closed: dict[Value, Op]) -> list[Op] | None:
    if not all(isinstance(x.type, Tensor | Int | Float) and all(shape_of(x.type)) for x in op.results):
        return None
    needed = set(reachable([op], lambda one: (closed[x] for x in _outer_operands(one))))
    ops = [one for one in dict.fromkeys(closed.values()) if one in needed]
    found = computed(ops, op.results, LOOP_STEPS if op.name.startswith(("scf.", "affine.")) else sys.maxsize)
    if len(found) < len(op.results) or any(map(_is_broadcast, found.values())):
        return None
    constants = [Op("arith.constant", attrs={"value": found[x]}, loc=op.loc) for x in op.results]
    for constant, value in zip(constants, op.results):
        constant.results, value.op = [value], constant
    return constants


def _is_broadcast(constant: Constant) -> bool:
    data: Any = constant.array if isinstance(constant, Weights) else None
    return data is not None and any(
        size > 1 and (data == data.take([0], dim)).all() for dim, size in enumerate(data.shape)
    )

"""Destinations flow backwards: where each value would best be computed.

A target is only a hint. The planner checks it like any other place, so a bad one costs a copy at most.
"""

from __future__ import annotations

import itertools
from typing import NamedTuple

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.analysis.conflicts import Interference
from egraph_ir.bufferize.analysis.elementwise import elementwise_inputs
from egraph_ir.bufferize.analysis.indices import Indices
from egraph_ir.bufferize.analysis.places import Reshape, Step
from egraph_ir.bufferize.analysis.roles import dense
from egraph_ir.ir.aliases import MATERIALIZE
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed, groups_of
from egraph_ir.ir.table import destinations
from egraph_ir.ir.types import Tensor, shape_of

MOST_STEPS = 12  # views and nested insertions between a value and its goal


class Target(NamedTuple):
    """A view of a goal: an insertion chain, an iteration argument, a memref, or a result's position."""

    goal: Op | Value | int
    steps: tuple[Step, ...] = ()
    depth: int = 0
    # Use the goal only if it already has a buffer: allocating one this early would raise the peak.
    only_if_allocated: bool = False


def regroup(op: Op, source: Value, result: Value, sizes: list[Mixed], memory: Interference) -> Reshape:
    """The step that a reshaping op takes from `source` to `result`, which may be against its direction."""
    groups = None if op.name == "tensor.reshape" else groups_of(op)
    shapes = shape_of(source.type), shape_of(result.type)
    return Reshape(groups, sizes, *shapes, memory.indices.forms(sizes), None if result is op.result else op)


def same_sizes(one: Value, other: Value, sizes: dict[Value, list[Mixed]], indices: Indices) -> bool:
    is_ranked = isinstance(one.type, Tensor) and roles.is_dense(one.type)
    return is_ranked and indices.forms(sizes[one]) == indices.forms(sizes[other])


class Targets:
    def __init__(
        self, memory: Interference, sizes: dict[Value, list[Mixed]], promised: dict[Op, list[Value]]
    ) -> None:
        self.memory, self.timeline, self.sizes = memory, memory.timeline, sizes
        self.of: dict[Value, Target] = {}
        self.chain_start: dict[Op, Op] = {}  # for each insert_slice, the first of its chain
        self.promised = {op: self._along(path) for op, path in promised.items() if not roles.is_bridged(op)}
        ops = [op for op in self.timeline.start if not roles.is_bridged(op) and op.foreign is None]
        for op in ops:
            if op.name == "tensor.insert_slice":
                before = op.operands[1].op
                continues = before in self.chain_start and self._dies_in(op, op.operands[1])
                self.chain_start[op] = self.chain_start[before] if before and continues else op
        for op in reversed(ops):
            self._visit(op)

    def _along(self, path: list[Value]) -> Target:
        """The view of a path's first value that its last one is."""
        steps: list[Step] = []
        for source, value in itertools.pairwise(path):
            if (op := value.op) and op.name == "tensor.extract_slice":
                steps.append(self.memory.window(op))
            elif op and roles.is_view(op) and op.name != "tensor.cast":
                steps.append(regroup(op, source, value, self.sizes[value], self.memory))
        return Target(path[0], tuple(steps))

    def _dies_in(self, op: Op, value: Value) -> bool:
        uses, scopes = self.timeline.uses[value], self.timeline.scope_of
        return bool(uses) and uses[0].op is op and scopes[value] is scopes[op]

    def _prefer(self, value: Value, target: Target | None, op: Op) -> None:
        is_local = self.timeline.scope_of[value] is self.timeline.scope_of[op]
        if target and target.depth <= MOST_STEPS and is_local:
            self.of.setdefault(value, target)

    def _pass_on(self, op: Op, operand: Value, result: Value) -> None:
        if self._dies_in(op, operand):
            self._prefer(operand, self.of.get(result), op)

    def _visit(self, op: Op) -> None:
        if op.name == "func.return":
            for position, value in dense(op.operands):
                self._prefer(value, Target(position), op)
        elif op.name == MATERIALIZE:
            if self._dies_in(op, op.operands[0]):
                self._prefer(op.operands[0], self.promised.get(op) or Target(op.operands[1]), op)
        elif op.name == "tensor.insert_slice":
            self._insertion(op)
        elif op.name in roles.LOOPS:
            self._loop(op)
        elif op.name in roles.YIELDS or op.name == "scf.forall.in_parallel":
            self._exit(op)
        elif roles.is_view(op):
            self._view(op)
        elif op.results and roles.is_dense(op.result.type):
            self._writer(op)

    def _insertion(self, op: Op) -> None:
        source, into = op.operands[:2]
        self._pass_on(op, into, op.result)
        if source is into:
            return
        run, outer = self.chain_start[op], self.of.get(op.result)
        # Inserts into an empty tensor do not overwrite their sources, so these may have other readers.
        if self._dies_in(op, source) or (roles.is_undefined(run.operands[1]) and self._is_only_read(source)):
            self._prefer(source, Target(run, (self.memory.window(op),), outer.depth + 1 if outer else 1), op)

    def _is_only_read(self, value: Value) -> bool:
        uses = self.timeline.uses[value][:MOST_STEPS]
        return not any(roles.is_terminator(use.op) or roles.updates(use.op, use.operand) for use in uses)

    def _loop(self, op: Op) -> None:
        for one in roles.carried(op):
            if one.position < len(op.results) and self._is_like(one.init, op.results[one.position]):
                self._pass_on(op, one.init, op.results[one.position])

    def _exit(self, op: Op) -> None:
        scope = self.timeline.scope_of[op]
        if op.name == "scf.forall.in_parallel":
            for insert in (one for one in op.body.ops if not roles.is_bridged(one)):
                piece, into = insert.operands[:2]
                self._prefer(piece, Target(into, (self.memory.window(insert),)), op)
        elif scope.owner.name in roles.LOOPS:
            for value, one in zip(roles.yielded(scope.block), roles.carried(scope.owner)):
                if self._is_like(value, one.arg):
                    self._prefer(value, Target(one.arg), op)
        else:
            for value, result in zip(op.operands, scope.owner.results):
                self._prefer(value, self.of.get(result), op)

    def _is_like(self, one: Value, other: Value) -> bool:
        return one.type == other.type and same_sizes(one, other, self.sizes, self.memory.indices)

    def _view(self, op: Op) -> None:
        source, target = op.operands[0], self.of.get(op.result)
        is_ranked = isinstance(source.type, Tensor) and isinstance(op.result.type, Tensor)
        if not target or not is_ranked or op.name == "tensor.extract_slice" or not self._dies_in(op, source):
            return
        if op.name != "tensor.cast":
            step = regroup(op, op.result, source, self.sizes[source], self.memory)
            target = target._replace(steps=(*target.steps, step), depth=target.depth + 1)
        self._prefer(source, target, op)

    def _writer(self, op: Op) -> None:
        for result, out in zip(op.results, destinations(op)):
            if roles.reads(op, out):
                self._pass_on(op, op.operands[out], result)
                continue
            # If an input is computed in the result's target, the op runs in place there.
            if target := self.of.get(result):
                inputs = (one for one in elementwise_inputs(op, out) if self._is_only_for(op, one, result))
                if (value := next(inputs, None)) and self._dies_in(op, value):
                    self._prefer(value, target._replace(only_if_allocated=self._is_new(target)), op)

    def _is_new(self, target: Target) -> bool:
        goal = target.goal
        return isinstance(goal, Op) and roles.is_undefined(goal.operands[1])

    def _is_only_for(self, op: Op, value: Value, result: Value) -> bool:
        uses = self.timeline.uses[value][:MOST_STEPS]
        return value.op is not None and value.type == result.type and all(use.op is op for use in uses)

"""The best of a few plans.

Some choices lower the peak of one program and raise that of another. Each is tried on the whole function,
and kept if the storage that it then needs is smaller and nothing more is copied.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from egraph_ir.bufferize.planning import calls
from egraph_ir.bufferize.planning.allocations import memory_cost
from egraph_ir.bufferize.planning.double_buffering import add_second_buffers
from egraph_ir.bufferize.planning.placer import Plan, Problem
from egraph_ir.bufferize.planning.planner import plan_function
from egraph_ir.bufferize.planning.storage import Storage, assign_storage
from egraph_ir.bufferize.preparation.rematerialize import is_cheap
from egraph_ir.bufferize.preparation.schedule import latest_order, live_at_peak, weight
from egraph_ir.bufferize.report import Unsupported
from egraph_ir.ir.nodes import Op


class Outcome(NamedTuple):
    plan: Plan
    storage: Storage
    memory_cost: int  # of the heap allocations in the function's entry block
    nested: int  # the bytes allocated in other blocks, which may run any number of times
    copied: int
    is_tight: bool  # it allocates no more than its peak, so only an order with a lower peak can beat it

    @staticmethod
    def of(plan: Plan, storage: Storage) -> Outcome:
        heap = [alloc for allocs in storage.allocations.values() for alloc in allocs if not alloc.on_stack]
        outer = [alloc for alloc in heap if not alloc.home.parent]
        return Outcome(
            plan,
            storage,
            memory_cost(outer),
            sum(alloc.bytes for alloc in heap if alloc.home.parent),
            sum(weight(move.type) for moves in plan.moves.values() for move in moves),
            bool(outer) and max(one.span.start for one in outer) < min(one.span.stop for one in outer),
        )

    def beats(self, other: Outcome) -> bool:
        is_no_worse = self.nested <= other.nested and self.copied <= other.copied
        return is_no_worse and self.memory_cost < other.memory_cost


def best_plan(problem: Problem, stack_room: int) -> tuple[Plan, Storage]:
    """Decide where each tensor lives, and narrow the contract to match. The ops may change their order."""
    function, built, contract = problem.function, problem.built, problem.contract

    def attempt(*, in_slices: bool = False) -> Outcome:
        plan = plan_function(problem, in_slices=in_slices)
        return Outcome.of(plan, assign_storage(plan, built.indices, contract, stack_room))

    best = attempt()
    if add_second_buffers(best.plan, built):
        problem = dataclasses.replace(problem)  # without what it knew of the old loops
        best = attempt()
    ops = function.body.ops
    old, new = ops.copy(), latest_order(ops) if best.memory_cost else ops
    if _kernels(old) != _kernels(new) and not (best.is_tight and live_at_peak(old) == live_at_peak(new)):
        ops[:] = new
        if (other := _better(best, attempt)) is best:
            ops[:] = old
        best = other
    if best.memory_cost and best.plan.could_reuse_slices:
        best = _better(best, lambda: attempt(in_slices=True))
    calls.narrow(contract, best.plan, function)
    return best.plan, best.storage


def _better(best: Outcome, attempt: Callable[[], Outcome]) -> Outcome:
    try:
        other = attempt()
    except Unsupported:
        return best
    return other if other.beats(best) else best


def _kernels(ops: list[Op]) -> list[Op]:
    return [op for op in ops if op.maps is not None and not is_cheap(op)]

"""The best of a few plans.

Some choices lower the peak of one program and raise that of another. Each is tried on the whole function,
and kept if the storage that it then needs is smaller and nothing more is copied.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from egraph_ir.bufferize import calls
from egraph_ir.bufferize.contracts import Contract
from egraph_ir.bufferize.order import by_need, weight
from egraph_ir.bufferize.placer import Plan
from egraph_ir.bufferize.planner import plan_function
from egraph_ir.bufferize.remake import is_cheap
from egraph_ir.bufferize.report import Unsupported
from egraph_ir.bufferize.sizes import SizedBuilder
from egraph_ir.bufferize.slots import burden
from egraph_ir.bufferize.storage import Storage, assign_storage
from egraph_ir.bufferize.swap import add_twins
from egraph_ir.ir.nodes import Op


class Outcome(NamedTuple):
    plan: Plan
    storage: Storage
    burden: int  # of the heap allocations in the function's entry block
    nested: int  # the bytes allocated in other blocks, which may run any number of times
    copied: int

    @staticmethod
    def of(plan: Plan, storage: Storage) -> Outcome:
        heap = [slot for slots in storage.allocations.values() for slot in slots if not slot.on_stack]
        return Outcome(
            plan,
            storage,
            burden([slot for slot in heap if not slot.home.parent]),
            sum(slot.bytes for slot in heap if slot.home.parent),
            sum(weight(move.type) for moves in plan.moves.values() for move in moves),
        )

    def beats(self, other: Outcome) -> bool:
        return self.burden < other.burden and self.nested <= other.nested and self.copied <= other.copied


def best_plan(
    function: Op,
    built: SizedBuilder,
    contract: Contract,
    callees: Mapping[str, Contract],
    inert: Container[str],
    stack_room: int,
) -> tuple[Plan, Storage]:
    """Decide where each tensor lives, and narrow `contract` to match. The ops may change their order."""

    def attempt(*, in_slices: bool = False) -> Outcome:
        plan = plan_function(function, built, contract, callees, inert, in_slices=in_slices)
        return Outcome.of(plan, assign_storage(plan, built.indices, contract, stack_room))

    best = attempt()
    if add_twins(best.plan, built):
        best = attempt()
    ops = function.body.ops
    old, new = ops.copy(), by_need(ops) if best.burden else ops
    if _kernels(old) != _kernels(new):
        ops[:] = new
        if (other := _better(best, attempt)) is best:
            ops[:] = old
        best = other
    if best.plan.has_spare_slices:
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

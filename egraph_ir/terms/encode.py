"""Splitting a function into a skeleton of effects and control flow, and terms for the pure values between."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir import parts
from egraph_ir.ir.flow import BRANCHES, in_dominance_order
from egraph_ir.ir.info import Arg, Effects
from egraph_ir.ir.nodes import Block, Op, Region, Value, walk
from egraph_ir.ir.table import info, sized_like
from egraph_ir.ir.types import Tensor
from egraph_ir.terms import control, lift_foreign, lift_linalg, lift_pure, lift_scalars, lift_tensors
from egraph_ir.terms.chains import state_shallow
from egraph_ir.terms.dataflow import Dataflow
from egraph_ir.terms.encoded import Encoded
from egraph_ir.terms.guards import has_guarded_access
from egraph_ir.terms.lifting import Lift, Lifter
from egraph_ir.terms.memory import pinned_by_memory
from egraph_ir.terms.partial_uses import state_partial_uses
from egraph_ir.terms.table import Term, Terms
from egraph_ir.terms.twins import state_twins

LIFTS: dict[str, Lift] = lift_scalars.LIFTS | lift_tensors.LIFTS | {"tensor.generate": lift_linalg.generate}


def encode(function: Op, terms: Terms | None = None, *, compares_loops: bool = True) -> Encoded:
    """Given the `terms` of another function, the two share their leaves by position."""
    encoded = Encoded(function, Lifter(terms or Terms()))
    _Encoder(encoded).region(function.regions[0], function, function)
    control.state_facts(encoded, function)
    state_shallow(encoded.terms)
    if compares_loops:
        encoded.terms.fact("compares-loops")
    flow = Dataflow(encoded)
    state_partial_uses(flow)
    state_twins(flow)
    flow.detach_new_terms()
    if has_guarded_access(function, encoded.floating) or ("guarded", 1) in encoded.terms.facts:
        encoded.terms.facts.pop(("guarded", 0), None)
        encoded.terms.fact("guarded", 1)
    else:
        encoded.terms.fact("guarded", 0)
    return encoded


def _affine_operands(function: Op) -> set[Op]:
    """The ops in nested regions that feed affine loops or accesses, which accept only certain producers."""
    outermost = {op for block in function.regions[0] for op in block.ops}
    waiting = [
        operand
        for op in walk(function)
        if (op.name.startswith("affine.") and info(op).effects not in (Effects.PURE, Effects.TERMINATOR))
        or (op.foreign is not None and len(op.foreign.regions))
        for operand in op.operands
    ]
    found = set()
    while waiting:
        op = (value := waiting.pop()).op
        is_index = getattr(value.type, "is_index", False)
        if op and is_index and op.operands and op not in found and op not in outermost:
            found.add(op)
            waiting += op.operands
    return found


class _Encoder:
    def __init__(self, encoded: Encoded) -> None:
        self.encoded, self.lifter, self.terms = encoded, encoded.lifter, encoded.terms
        self.assumed: dict[
            Term, Term
        ] = {}  # the conditions of the open branches, should they be computed again
        self.pinned = _affine_operands(encoded.function) | pinned_by_memory(encoded.function)

    def next_point(self, block: Block, opened: list[int]) -> None:
        self.encoded.blocks.append(block)
        self.terms.point = len(self.encoded.ends)
        self.encoded.ends.append(0)
        opened.append(self.terms.point)

    def region(self, region: Region, owner: Op, loop: Op | Block) -> None:
        # Any block that is jumped to may be in a cycle.
        self.encoded.loops |= {block: block if n else loop for n, block in enumerate(region)}
        open_blocks: list[tuple[list[int], dict[Value, Term]]] = []
        known = control.branch_facts(region, owner)
        for block, entering in in_dominance_order(region):
            if entering:
                facts = known.get(block, {})
                open_blocks.append(([], {value: self.lifter.of[value] for value in facts}))
                self.next_point(block, open_blocks[-1][0])
                for value, bits in facts.items():
                    constant = self.terms.typed("Const", value.type, (), bits)
                    if self.terms.constant(self.lifter.of[value]) is None:
                        self.assumed[self.lifter.of[value]] = constant
                    self.lifter.of[value] = constant
                self.block(block, owner, open_blocks[-1][0])
            else:
                opened, outside = open_blocks.pop()
                self.lifter.of.update(outside)
                for term in outside.values():
                    self.assumed.pop(term, None)
                for point in opened:
                    self.encoded.ends[point] = len(self.encoded.ends)

    def block(self, block: Block, owner: Op, opened: list[int]) -> None:
        self.encoded.points[block] = self.terms.point
        like = sized_like(owner)
        for arg in block.args:
            self.leaf(arg, like.get(arg))
        for op in block.ops:
            if op is not block.terminator and (terms := self.lift(op)) is not None:
                self.encoded.floating[op] = terms
                for result, term in zip(op.results, terms):
                    self.lifter.of[result] = self.assumed.get(term, term)
                    self.lifter.origins.setdefault(term, op)
            else:
                self.skeleton(op, block, opened)

    def lift(self, op: Op) -> Sequence[Term] | None:
        if op not in self.pinned and self.terms.purity.holds_for(op):
            return lift_pure.lift(self.lifter, op)
        terms = self.lift_known(op)
        is_opaque = terms and self.terms.rows[terms[0]].head == "Op" and not op.regions
        return lift_pure.lift(self.lifter, op) if is_opaque and self.terms.purity.is_sought(op) else terms

    def lift_known(self, op: Op) -> Sequence[Term] | None:
        if op.tags or op in self.pinned:
            return None
        if op.foreign is not None:
            return lift(self.lifter, op) if (lift := lift_foreign.LIFTS.get(op.name)) else None
        if op.maps is not None:
            return lift_linalg.structured(self.lifter, op)
        if lift := LIFTS.get(op.name):
            return lift(self.lifter, op)
        if (row := info(op)).term:
            return lift_tensors.defined(self.lifter, op)
        if row.elementwise:
            return lift_scalars.elementwise(self.lifter, op)
        is_value = row.effects is Effects.PURE and op.results
        return lift_scalars.opaque(self.lifter, op) if is_value else None

    def skeleton(self, op: Op, block: Block, opened: list[int]) -> None:
        self.encoded.points[op] = self.terms.point
        self.encoded.roots[op] = [self.lifter.of[operand] for operand in op.operands]
        if lift_tensors.takes_constants(op):
            lift_tensors.argument_terms(self.lifter, op, self.lifter.of)
        for region in () if parts.has_implied_body(op) else op.regions:
            self.region(region, op, self.encoded.loops[block] if op.name in BRANCHES else op)
        self.next_point(block, opened)
        self.encoded.after[op] = self.terms.point
        like = sized_like(op)
        for result in op.results:
            self.leaf(result, like.get(result))
        control.state_facts(self.encoded, op)

    def leaf(self, value: Value, like: Value | None) -> None:
        term = self.lifter.of[value] = self.terms.add("Leaf", len(self.encoded.leaves))
        self.encoded.leaves.append((value, self.terms.point))
        if (op := value.op) and op.regions and Arg.SIZES in info(op).takes:
            self.lifter.declare(term, value.type, info(op).sizes(self.lifter, op))
        elif like is not None and isinstance(like.type, Tensor):
            self.lifter.declare(term, value.type, self.lifter.refined(value.type, self.lifter.sizes(like)))
        else:
            self.lifter.unknown_sizes(term, value.type)
            if not (value.op.regions if value.op else self.terms.point):
                for size in self.lifter.sizes(value):
                    if self.terms.constant(size) is None:
                        self.terms.fact("outside-size", size)

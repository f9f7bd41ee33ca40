"""Building the new function: the old skeleton, with the chosen values placed where the input had theirs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from egraph_ir.ir import parts
from egraph_ir.ir.attributes import Constant, Number
from egraph_ir.ir.dialects.tensor import slice_operands
from egraph_ir.ir.flow import BRANCHES, in_dominance_order
from egraph_ir.ir.nodes import Block, Op, Region, Value, clone_region
from egraph_ir.ir.table import info
from egraph_ir.ir.types import shape_of
from egraph_ir.pricing.alternative import Choice, Mode
from egraph_ir.pricing.scopes import Scopes, has_point
from egraph_ir.rebuild.sharpen import signature
from egraph_ir.rebuild.values import ValueEmitter
from egraph_ir.terms.graph import EClass
from egraph_ir.terms.lift_tensors import argument_terms, takes_constants


def _is_scalar_constant(op: Op) -> bool:
    return op.name == "arith.constant" and not op.tags and isinstance(op.attrs.get("value"), Number)


class Rebuilder(ValueEmitter):
    """`function` is the result. `ops`, `blocks` and `values` map the input's skeleton to its copy."""

    def __init__(
        self, scopes: Scopes, choice: Choice, constants: Mapping[EClass, Constant] | None = None
    ) -> None:
        super().__init__(scopes.sites, choice, constants or {})
        self.encoded, self.class_of = scopes.sites.encoded, scopes.sites.graph.class_of
        self.scopes, self.values = scopes.of, self.e.copies
        self.ops: dict[Op, Op] = {}
        self.blocks: dict[Block, Block] = {}
        old = self.encoded.function
        self.function = self.ops[old] = old.like([], [], [self._region(old.regions[0], repeats=False)])
        # Scalar constants come first and keep their order, or each run would move those that kernels ask for.
        self.function.body.ops.sort(key=lambda op: not _is_scalar_constant(op))

    def _region(self, region: Region, *, repeats: bool) -> Region:
        for block in region:
            self.blocks[block] = Block([Value(arg.type, loc=arg.loc) for arg in block.args])
            self.values.update(zip(block.args, self.blocks[block].args))
            if getattr(self.encoded.loops[block], "name", "") in ("affine.for", "affine.parallel"):
                self.e.affine_indices.update(self.blocks[block].args)
        ends: list[list[Op]] = []
        for block, entering in in_dominance_order(region):
            new = self.blocks[block]
            if entering:
                self.placement.enter(new.ops, new.args, repeats=repeats and block is region[0])
                self._block(block)
                # The terminator waits, since the blocks that this one dominates may still add ops to it.
                ends.append([new.ops.pop()])
            else:
                new.ops += ends.pop()
                self.placement.leave()
        return [self.blocks[block] for block in region]

    def _block(self, block: Block) -> None:
        point = self.encoded.points[block]
        for op in block.ops:
            if op not in self.encoded.floating:
                self.placement.append(self._skeleton_op(op))
                point = self.encoded.after[op]
                continue
            for term in self.encoded.floating[op]:
                key = (self.class_of[term], Mode.VALUE)
                if key in self.choice and has_point(self.scopes[key], point):
                    self.value(key, op)
                elif _is_scalar_constant(op):  # a kernel may yet ask for it
                    self.e.loc, number = op.loc, op.attrs["value"]
                    self.e.constant(number.type, [number.bits])

    def _skeleton_op(self, op: Op) -> Op:
        given = [self.value((self.class_of[term], Mode.VALUE), op) for term in self.encoded.roots[op]]
        self.e.loc = op.loc
        if takes_constants(op):
            return self._with_constants(op)
        operands, types = signature(self.e, op, given)
        operands = self.e.finish(operands)
        if parts.has_implied_body(op):
            regions = [clone_region(region, self.values) for region in op.regions]
        elif op.name == "scf.forall.in_parallel":  # nothing else may stand in it
            regions = [[Block([], [self._skeleton_op(inner) for inner in op.body.ops])]]
        else:
            regions = [self._region(region, repeats=op.name not in BRANCHES) for region in op.regions]
        new = self.ops[op] = op.like(operands, types, regions)
        new.successors = [self.blocks[target] for target in op.successors]
        self.values.update(zip(op.results, new.results))
        return new

    def _with_constants(self, op: Op) -> Op:
        """A tagged pack, or a parallel insert, stays. But like its term it takes constants as attributes."""
        e, row, roots = self.e, info(op), dict(zip(op.operands, self.encoded.roots[op]))
        terms = argument_terms(self.encoded.lifter, op, roots)
        args: list[Any] = list(row.converted(terms, lambda _, term: self.class_of[term]))
        if op.results:
            row.build(e, op.result.type, *args)
            new = self.ops[op] = e.ops.pop()
            new.operands, self.values[op.result] = e.finish(new.operands), new.result
        else:
            source, dest = e.of(args[0]), self.values[op.operands[1]]
            part, shape = slice_operands(e, args[2], dest, shape_of(source.type))
            e.sliced(op.name, [*e.finish([e.shaped(source, shape)]), dest], part)
            new = e.ops.pop()
        new.tags = op.tags
        return new

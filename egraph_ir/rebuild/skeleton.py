"""Building the new function: the old skeleton, with the chosen values placed where the input had theirs."""

from __future__ import annotations

from collections.abc import Mapping

from egraph_ir.ir import parts
from egraph_ir.ir.attributes import Constant, Number
from egraph_ir.ir.flow import BRANCHES, in_dominance_order
from egraph_ir.ir.nodes import Block, Op, Region, Value, clone_region
from egraph_ir.ir.types import shape_of
from egraph_ir.pricing.alternative import Choice, Mode
from egraph_ir.pricing.scopes import Scopes, has_point
from egraph_ir.rebuild.ops import slice_operands
from egraph_ir.rebuild.packing import pack, unpack
from egraph_ir.rebuild.sharpen import signature
from egraph_ir.rebuild.values import ValueEmitter
from egraph_ir.terms.graph import EClass, Range
from egraph_ir.terms.lift_packing import is_on_tensors, packing_parts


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
        if op.name == "tensor.parallel_insert_slice" and op.foreign is None:
            return self._parallel_insert(op)
        given = [self.value((self.class_of[term], Mode.VALUE), op) for term in self.encoded.roots[op]]
        self.e.loc = op.loc
        if op.name in ("linalg.pack", "linalg.unpack") and op.foreign is None and is_on_tensors(op):
            return self._packing(op)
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

    def _packing(self, op: Op) -> Op:
        """A tagged pack or unpack stays, but like any other it takes static operands and tiles."""
        e, (layout, tiles, padding) = self.e, packing_parts(op)
        classes = {x: self.class_of[term] for x, term in zip(op.operands, self.encoded.roots[op])}
        sizes = [
            self.class_of[self.encoded.lifter.mixed(x)] if isinstance(x, int) else classes[x] for x in tiles
        ]
        source, dest = (classes[x] for x in op.operands[:2])
        if op.name == "linalg.pack":
            pack(e, e.graph.types[dest], layout, source, dest, sizes, [classes[x] for x in padding])
        else:
            unpack(e, e.graph.types[dest], layout, source, dest, sizes)
        new = self.ops[op] = e.ops.pop()
        new.operands, new.tags = e.finish(new.operands), op.tags
        self.values[op.result] = new.result
        return new

    def _parallel_insert(self, op: Op) -> Op:
        """Like `tensor.insert_slice`, it takes constants as attributes."""
        e, classes = self.e, {x: self.class_of[term] for x, term in zip(op.operands, self.encoded.roots[op])}
        source, *_ = (self.value((classes[operand], Mode.VALUE), op) for operand in op.operands)
        part, dest = parts.slice_of(op), self.values[op.operands[1]]
        kept = parts.kept_dims(part.sizes, shape_of(op.operands[0].type))
        lifter, ranges = self.encoded.lifter, []
        for dim, entry in enumerate(zip(*part)):
            given = [self.class_of[lifter.mixed(x)] if isinstance(x, int) else classes[x] for x in entry]
            ranges.append(Range(*given[: 3 if dim in kept else 1]))
        e.loc = op.loc
        part, shape = slice_operands(e, ranges, dest, shape_of(source.type))
        (source,) = e.finish([e.shaped(source, shape)])
        new = e.sliced(op.name, [source, dest], part)
        new.tags = op.tags
        return e.ops.pop()

"""A private copy of a function, in the few kinds of op that the planner knows.

Sizes become index values, ops that make a tensor become writes into an empty one, and each writer of a
shared fill gets a fill of its own.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.analysis.roles import dense, is_dense, is_undefined
from egraph_ir.bufferize.preparation.expand import EXPANSIONS, elementwise
from egraph_ir.bufferize.preparation.globals import Globals
from egraph_ir.bufferize.preparation.rematerialize import Rematerializer
from egraph_ir.bufferize.preparation.sizes import SizedBuilder
from egraph_ir.bufferize.preparation.tiles import read_tiles_in_place
from egraph_ir.bufferize.preparation.vectors import without_bridge
from egraph_ir.ir.aliases import Aliases
from egraph_ir.ir.attributes import Array
from egraph_ir.ir.flow import BRANCHES
from egraph_ir.ir.nodes import Block, Op, Region, Value, clone_region
from egraph_ir.ir.parts import (
    SEGMENTS,
    Mixed,
    body_reads,
    constant_of,
    covers,
    segments,
    sizes_of,
    structured,
)
from egraph_ir.ir.table import info, may_make_poison
from egraph_ir.ir.types import Tensor, element_of, shape_of

Known = Mapping[Value, Sequence[Mixed | None]]  # sizes of block arguments that need no measuring


def prepare(function: Op, symbols: Globals) -> tuple[Op, SizedBuilder]:
    """The copy, and the builder that knows its sizes."""
    copier = _Copier(function := read_tiles_in_place(function), symbols)
    return function.like([], [], [copier.region(function.regions[0])]), copier.b


class _Copier:
    def __init__(self, function: Op, symbols: Globals) -> None:
        self.b, self.symbols = SizedBuilder(), symbols
        self.values: dict[Value, Value] = {}
        self.rematerializer = Rematerializer(function, self.b)
        self.promised = Aliases(function).promised
        self.on_path = {*self.promised, *(x.op for path in self.promised.values() for x in path[1:])}
        self.changing: set[tuple[Value, int]] = set()  # carried sizes that an iteration may change
        self.maybe_poison: set[Value] = set()  # what may be poison, or is computed from that

    def region(self, region: Region, known: Known | None = None, loop: Op | None = None) -> Region:
        b, outer = self.b, (self.b.block, self.b.ops, self.b.loc)
        copies = {block: Block([Value(arg.type, loc=arg.loc) for arg in block.args]) for block in region}
        for block, copy in copies.items():
            b.block, b.ops = copy, copy.ops
            self.values.update(zip(block.args, copy.args))
            if loop is not None and loop.name == "scf.for" and "unsignedCmp" not in loop.attrs:
                low, high = b.indices.forms(loop.operands[:2])
                b.indices.bound(copy.args[0], low.low, high.high - 1)
            for index, arg in dense(block.args):
                b.sized(copy.args[index], (known or {}).get(arg, ()))
            for op in block.ops:
                b.loc = op.loc
                self.values.update(zip(op.results, self.op(op)))
                if may_make_poison(op) or any(self.values[x] in self.maybe_poison for x in op.operands):
                    self.maybe_poison.update(self.values[result] for result in op.results)
            if copy.ops:
                copy.terminator.successors = [copies[target] for target in copy.terminator.successors]
        b.block, b.ops, b.loc = outer
        return list(copies.values())

    def op(self, op: Op) -> Sequence[Value]:
        operands = [self.values[operand] for operand in op.operands]
        for index, _ in dense(operands):
            if op not in self.on_path or not roles.updates(op, index):
                operands[index] = self.rematerializer.operand(op, index, operands[index])
        if op.foreign is not None and (accessed := self.symbols.access(self.b, op, operands)) is not None:
            return [self.b.sized(tensor) for tensor in accessed]
        new = op.like(operands, [result.type for result in op.results])
        if op.foreign is not None and (known := without_bridge(self.b, new)):
            return self.kept(known)
        if op.foreign is None and op.name in roles.LOOPS:
            return self.loop(op, new)
        if roles.has_scalar_body(op):
            new.regions = [clone_region(op.regions[0], self.values)]
        else:
            new.regions = [self.region(region) for region in op.regions]
        if op in self.promised:
            return self.kept(new)
        has_tensors = any(is_dense(value.type) for value in (*operands, *op.results))
        if has_tensors and not roles.is_bridged(new) and (results := self.replaced(new)) is not None:
            return results
        return self.kept(new)

    def kept(self, op: Op) -> Sequence[Value]:
        """Append `op`, with the sizes of its results. But a view of an empty tensor is an empty tensor."""
        sizes = {result: self.b.sizes_from(op, index) for index, result in dense(op.results)}
        if sizes and roles.is_view(op) and isinstance(op.result.type, Tensor):
            known = [size for size in sizes[op.result] if size is not None]
            if is_undefined(op.operands[0]) and len(known) == len(op.result.type.shape):
                return [self.b.empty(op.result.type, known)]
            if op.name == "tensor.reshape" and isinstance(op.operands[0].type, Tensor):
                op.operands.pop()  # the sizes say what the shape operand did
        self.b.ops.append(op)
        for result, given in sizes.items():
            self.b.sized(result, given)
        if op.foreign is None and op.name in BRANCHES:
            self.join_sizes(op.results, roles.exits(op))
        return op.results

    def replaced(self, op: Op) -> Sequence[Value] | None:
        """The results of simpler ops that stand for `op`, if it is not kept."""
        b, first = self.b, op.operands[0] if op.operands else op.result
        if op.name in EXPANSIONS:
            return [EXPANSIONS[op.name](b, op)]
        if roles.is_choice(op):
            # A select on poison is poison, but a branch on it is undefined.
            if first in self.maybe_poison and self.have_one_shape(*op.operands[1:]):
                return elementwise(b, op)
            arms = [[Block([], [Op("scf.yield", [value], loc=op.loc)])] for value in op.operands[1:]]
            choice = b.op("scf.if", [first], [op.result.type], arms)
            self.join_sizes([b.sized(choice.result)], roles.exits(choice))
            return choice.results
        if op.name == "linalg.generic" and not op.tags:
            _read_outs_as_ins(op)
        if info(op).elementwise or op.name == "tensor.bitcast":
            return elementwise(b, op)
        if _is_plain_copy(op) and is_undefined(op.operands[1]) and first.type == op.result.type:
            return [first]
        match op.name:
            case "tensor.dim" if (dim := constant_of(op.operands[1])) in range(len(b.sizes[first])):
                return [b.index(b.sizes[first][dim or 0])]
            case "tensor.rank" if isinstance(first.type, Tensor):
                return [b.index(len(first.type.shape))]
            case "tensor.insert_slice" if is_undefined(first):
                return [op.operands[1]]
            case "ub.poison":
                return [b.empty(first.type, [size or 0 for size in shape_of(first.type)])]
            case "bufferization.dealloc_tensor":
                return []
            case "bufferization.alloc_tensor":
                return [self.allocated(op)]
            case "linalg.copy" | "bufferization.materialize_in_destination" if op.results and (
                op.maps is None or _is_plain_copy(op)
            ):
                if isinstance(first.type, Tensor) and isinstance(op.result.type, Tensor):
                    return [b.inserted(first, op.operands[1], [0] * len(b.sizes[first]))]
                return [b.sized(b.value("tensor.cast", [first], op.result.type))]
        return None

    def have_one_shape(self, x: Value, y: Value) -> bool:
        forms, sizes = self.b.indices.forms, self.b.sizes
        return isinstance(x.type, Tensor) and forms(sizes[x]) == forms(sizes[y])

    def allocated(self, op: Op) -> Value:
        b, (dynamic, copied, _) = self.b, segments(op)
        sizes = b.sizes[copied[0]] if copied else sizes_of(shape_of(op.result.type), dynamic)
        if "memory_space" not in op.attrs:
            return copied[0] if copied else b.empty(op.result.type, sizes)
        operands = [size for size in sizes if isinstance(size, Value)]
        space = op.attrs["memory_space"]
        result = b.sized(b.value(op.name, operands, op.result.type, memory_space=space), sizes)
        return b.inserted(copied[0], result, [0] * len(sizes)) if copied else result

    def loop(self, op: Op, new: Op) -> Sequence[Value]:
        """Copy a loop on the guess that it keeps its sizes, and again without each guess that fails."""
        b, tensors = self.b, [one for one in roles.carried(op) if is_dense(one.arg.type)]
        while True:
            known: dict[Value, Sequence[Mixed | None]] = {
                one.arg: [
                    None if (one.arg, dim) in self.changing else size
                    for dim, size in enumerate(b.sizes[new.operands[one.operand]])
                ]
                for one in tensors
            }
            new.regions = [self.region(op.regions[0], known, new)]
            passed = {one.position: known[one.arg] for one in tensors}
            if op.name == "scf.while":
                passed = self.forwarded_sizes(new.body, list(known.values()))
                args = op.regions[1][0].args
                new.regions.append(self.region(op.regions[1], {args[at]: passed[at] for at in passed}))
            last = new.regions[-1][0].terminator
            failed = {
                (one.arg, dim)
                for one in (tensors if op.name != "scf.forall" else ())
                for dim, (size, after) in enumerate(zip(known[one.arg], b.sizes[last.operands[one.position]]))
                if size is not None and b.indices.form(size) != b.indices.form(after)
            }
            if not failed:
                break
            self.changing |= failed
        b.ops.append(new)
        for position, sizes in passed.items():
            b.sized(new.results[position], sizes)
        return new.results

    def forwarded_sizes(
        self, before: Block, outer: list[Sequence[Mixed | None]]
    ) -> dict[int, Sequence[Mixed | None]]:
        """The sizes that an `scf.while` forwards, where they are sizes from outside the loop."""
        form = self.b.indices.form
        visible = {form(size): size for sizes in outer for size in sizes if size is not None}
        return {
            position: [visible.get(form(size)) for size in self.b.sizes[value]]
            for position, value in dense(roles.yielded(before))
        }

    def join_sizes(self, results: Sequence[Value], exits: list[Block]) -> None:
        """A size on which all branches agree is the size of the result."""
        indices, sizes = self.b.indices, self.b.sizes
        for position, result in dense(results):
            for size, *given in zip(sizes[result], *(sizes[roles.yielded(one)[position]] for one in exits)):
                forms = indices.forms(given)
                if isinstance(size, Value) and len(set(forms)) == 1:
                    indices.equate(size, forms[0])
                elif isinstance(size, Value) and forms:
                    indices.bound(size, 0, max(form.high for form in forms))


def _read_outs_as_ins(op: Op) -> None:
    """Let an elementwise op read a destination that it may not get as an input, so that none is copied."""
    for result in range(len(op.results)):
        ins, _, maps, body = structured(op)
        out = len(ins) + result
        value = op.operands[out]
        if body_reads(op, out) and covers(maps[out], shape_of(value.type)):
            op.operands.insert(len(ins), value)
            body.args.insert(len(ins), body.args[out])
            body.args[out + 1] = Value(element_of(value.type), loc=op.loc)
            op.maps = (*maps[: len(ins)], maps[out], *maps[len(ins) :])
            op.attrs |= {SEGMENTS: (len(ins) + 1, len(op.results)), "indexing_maps": Array(op.maps)}


def _is_plain_copy(op: Op) -> bool:
    if op.name != "linalg.copy" or op.tags or not roles.only_moves(op):
        return False
    source = op.operands[0].type
    return isinstance(source, Tensor) and source.element == element_of(op.result.type)

"""The memref form of loops, branches, jumps and returns.

A tensor that stays in one place is dropped from what they carry. Any other becomes a memref, followed by the
flag that says whether it is owned, or by the spare buffer of a loop that swaps.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.analysis.places import Buffer
from egraph_ir.bufferize.analysis.roles import is_dense
from egraph_ir.bufferize.emission.ownership import Flag, Ownership
from egraph_ir.bufferize.planning.contracts import Contract
from egraph_ir.bufferize.planning.placer import Plan
from egraph_ir.bufferize.planning.storage import Storage
from egraph_ir.ir.flow import JUMPS
from egraph_ir.ir.nodes import Block, Op, Region, Value
from egraph_ir.ir.parts import SEGMENTS, pass_values, passed_values
from egraph_ir.ir.types import I1, Type

_KNOWN = (*roles.YIELDS, *JUMPS, "func.return", "scf.forall.in_parallel")


class FlowEmitter:
    def __init__(
        self,
        plan: Plan,
        storage: Storage,
        ownership: Ownership,
        ops: Callable[[Block], None],
        contract: Contract,
    ) -> None:
        self.plan, self.storage, self.ownership, self.ops = plan, storage, ownership, ops
        self.b, self.contract = ownership.b, contract
        self.sent: dict[Value, list[Flag]] = {}  # the flags that each receiver gets from terminators
        self.blocks: dict[Block, Block] = {}
        self.edges: dict[Block, list[Block]] = {}  # new blocks that free buffers on the way out of a block

    def knows(self, terminator: Op) -> bool:
        return terminator.foreign is None and terminator.name in _KNOWN

    # What is carried

    def _types(self, receivers: Sequence[Value]) -> list[Type]:
        types: list[Type] = []
        for value in receivers:
            if buffer := self.plan.carrier(value):
                types += [buffer.type, buffer.type if self._swaps(value) else I1]
            elif not is_dense(value.type):
                types.append(value.type)
        return types

    def _swaps(self, value: Value) -> bool:
        if value.op and value.op.name in ("scf.for", "affine.for"):
            value = value.op.body.args[1 + value.op.results.index(value)]
        return value in self.plan.spares

    def _receive(self, receivers: Sequence[Value], values: Sequence[Value]) -> None:
        rest = iter(values)
        for value in receivers:
            if buffer := self.plan.carrier(value):
                self.b.roots[buffer], second = next(rest), next(rest)
                if value in self.plan.spares:
                    self.b.roots[self.plan.spares[value][0]] = second
                elif not self._swaps(value):
                    sent = self.sent.get(value, [second])
                    is_known = isinstance(sent[0], bool) and len(set(sent)) == 1
                    self.ownership.flags[buffer] = sent[0] if is_known else second
            elif not is_dense(value.type):
                self.b.values[value] = next(rest)

    def _arguments(self, block: Block) -> list[Value]:
        args = [Value(of, loc=block.terminator.loc) for of in self._types(block.args)]
        self._receive(block.args, args)
        return args

    def _memref(self, op: Op, index: int, receiver: Buffer) -> Value:
        return self.b.cast(self.b.memref(self.plan.operands[op][index]), receiver.type)

    def _send(self, op: Op, start: int, receivers: Sequence[Value]) -> list[Value]:
        """What a terminator passes for its operands from `start` on, having freed everything else."""
        carried = {
            index: self._memref(op, index, buffer)
            for index, value in enumerate(receivers, start)
            if (buffer := self.plan.carrier(value))
        }
        flags = dict(zip(carried, self.release(op, list(carried.items()))))
        values = []
        for index, value in enumerate(receivers, start):
            if index in flags:
                self.sent.setdefault(value, []).append(flags[index])
            if value in self.plan.spares:
                values += [carried[index], self.b.roots[self.plan.places[value].buffer]]
            elif index in carried:
                values += [carried[index], self.ownership.value(flags[index])]
            elif not is_dense(value.type):
                values.append(self.b.values[op.operands[index]])
        return values

    def release(self, op: Op, passed: list[tuple[int, Value]]) -> list[Flag]:
        """Free what dies at a terminator. It passes these memrefs on, in place of these operands."""
        scope = self.plan.timeline.scope_of[op]
        held = list(self.storage.frees.get(op, ()))
        if not op.successors and scope.parent and scope.parent.owner is scope.owner:
            scope = scope.parent
            held += self.storage.frees.get(scope, ())
        buffers = [(self.plan.operands[op][index].buffer, memref) for index, memref in passed]
        return self.ownership.transfer(held, buffers, scope.start)

    # Regions

    def region(self, region: Region, args: list[Value] | None = None) -> Region:
        """`args` are the entry block's, where they are not carried values."""
        if not region:
            return []
        entry = self.blocks[region[0]] = Block(self._arguments(region[0]) if args is None else args)
        self.blocks.update({block: Block(self._arguments(block)) for block in region[1:]})
        with self.b.inside(entry):
            self._block(region[0])
            for block in region[1:]:
                with self.b.inside(self.blocks[block]):
                    self._block(block)
        return [new for block in region for new in (self.blocks[block], *self.edges.pop(block, ()))]

    def _block(self, block: Block) -> None:
        self.ops(block)
        last = block.terminator
        if not self.knows(last):
            self.b.ops[-1].successors = [self.blocks[target] for target in last.successors]
        elif last.name in JUMPS:
            self._jump(block, last)
        elif last.name == "func.return":
            self._return(last)
        elif last.name == "scf.forall.in_parallel":
            self.release(last, [])
            left = [op for op in last.body.ops if op.name not in roles.INSERTS or roles.is_bridged(op)]
            inserts = [op.like([self.b.values[one] for one in op.operands], []) for op in left]
            self.b.append(last.like([], [], [[Block([], inserts)]]))
        else:
            self._yield(last, self.plan.timeline.scope_of[last].owner)

    def _yield(self, op: Op, owner: Op) -> None:
        if op.name == "scf.condition":
            values = [self.b.values[op.operands[0]], *self._send(op, 1, owner.regions[1][0].args)]
        else:
            args = [one.arg for one in roles.carried(owner)] if owner.name in roles.LOOPS else owner.results
            values = self._send(op, 0, args)
        self.b.append(op.like(values, []))

    def _return(self, op: Op) -> None:
        b, places, types = self.b, self.plan.operands[op], self.contract.results
        memrefs = {index: b.cast(b.memref(place), types[index]) for index, place in places.items()}
        self.release(op, list(memrefs.items()))
        returned = (index for index in range(len(op.operands)) if index not in self.contract.out_params)
        b.append(op.like([memrefs.get(index) or b.values[op.operands[index]] for index in returned], []))

    def _jump(self, block: Block, op: Op) -> None:
        b, start = self.b, len(op.operands) - sum(map(len, passed_values(op)))
        new, passed = op.like([b.values[flag] for flag in op.operands[:start]], []), []
        for at, target in enumerate(op.successors):
            with b.inside(edge := Block()):
                values = self._send(op, start, target.args)
            start += len(target.args)
            new.successors[at] = self.blocks[target]
            if edge.ops and op.name != "cf.br":
                edge.ops.append(Op("cf.br", values, loc=op.loc))
                edge.terminator.successors, new.successors[at], values = [self.blocks[target]], edge, []
                self.edges.setdefault(block, []).append(edge)
            else:
                b.ops += edge.ops
            passed.append(values)
        pass_values(new, passed)
        b.append(new)

    def structured(self, op: Op) -> None:
        b = self.b
        tensors = roles.carried(op) if op.name in roles.LOOPS else []
        operands = [b.values[operand] for operand in op.operands[: len(op.operands) - len(tensors)]]
        fixed = len(operands)
        for one in tensors:
            if buffer := self.plan.carrier(one.arg):
                spare = self.plan.spares.get(one.arg)
                second = b.cast(b.memref(spare[1]), buffer.type) if spare else self.ownership.value(False)
                operands += [self._memref(op, one.operand, buffer), second]
            elif not is_dense(one.init.type):
                operands.append(b.values[one.init])
        new = b.append(op.like(operands, self._types(op.results), [self.region(one) for one in op.regions]))
        if SEGMENTS in new.attrs:
            new.attrs[SEGMENTS] = (*new.attrs[SEGMENTS][:-1], len(operands) - fixed)
        self._receive(op.results, new.results)

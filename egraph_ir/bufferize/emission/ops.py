"""Carrying out a plan: the memref form of each op. No decision is made here."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.analysis.layouts import BufferType, is_strided, plain_type
from egraph_ir.bufferize.analysis.roles import dense, is_dense
from egraph_ir.bufferize.emission.builder import MemrefBuilder
from egraph_ir.bufferize.emission.flow import FlowEmitter
from egraph_ir.bufferize.emission.ownership import Flag, Ownership
from egraph_ir.bufferize.planning.contracts import Contract
from egraph_ir.bufferize.planning.placer import Plan, Problem
from egraph_ir.bufferize.planning.storage import Storage
from egraph_ir.ir.aliases import MATERIALIZE
from egraph_ir.ir.attributes import UNIT, Symbol
from egraph_ir.ir.flow import BRANCHES
from egraph_ir.ir.nodes import Block, Op, Region, Value
from egraph_ir.ir.types import is_tensor

_RENAMED = {"tensor.extract": "memref.load", "tensor.insert": "memref.store"}
_RENAMED |= {f"tensor.{name}": f"memref.{name}" for name in ("dim", "rank", "reshape")}


class Emitter:
    def __init__(
        self, problem: Problem, plan: Plan, storage: Storage, global_for: Callable[[Op], str]
    ) -> None:
        self.plan, self.storage, self.callees, self.global_for = plan, storage, problem.callees, global_for
        self.b = MemrefBuilder(storage.allocation_of, problem.built.indices)
        self.ownership = Ownership(self.b)
        self.flow = FlowEmitter(plan, storage, self.ownership, self.ops, problem.contract)

    def function(self, function: Op) -> Region:
        contract = self.flow.contract
        args = [Value(of, loc=function.loc) for of in contract.signature.inputs]
        for old, new in zip(function.body.args, args):
            if old in self.plan.arguments:
                self.b.roots[self.plan.arguments[old]] = new
            else:
                self.b.values[old] = new
            new.loc = old.loc
        for place, arg in zip(self.plan.out_params.values(), args[len(contract.inputs) :]):
            self.b.roots[place.buffer] = arg
        return self.flow.region(function.regions[0], args)

    def ops(self, block: Block) -> None:
        """Emit a block's ops, but of a terminator that `flow` knows only the copies before it."""
        b = self.b
        for arg in block.args:
            if arg in b.values and is_dense(arg.type):
                self._from_tensor(arg, b.values[arg])
        for op in block.ops:
            b.loc = op.loc
            for alloc in self.storage.allocations.get(op, ()):
                b.allocate(alloc)
            for move in self.plan.moves.get(op, ()):
                ends = [b.memref(place, move.type) for place in (move.source, move.target)]
                # The input's own memref may have a layout that loops cannot be lowered for.
                if op.name == MATERIALIZE and not (op.results and is_strided(ends[1].type)):
                    b.op("memref.copy", ends)
                else:
                    b.copy(*ends)
            if op is not block.terminator:
                self._op(op)
                for holder in self.storage.frees.get(op, ()):
                    self.ownership.free(holder)
            elif not self.flow.knows(op):
                self._other_terminator(op)
            elif op.name == "scf.forall.in_parallel":
                for insert in filter(roles.is_bridged, op.body.ops):
                    b.values.update(zip(insert.operands, self._tensors(insert)))

    def _define(self, old: Value, new: Value) -> None:
        if buffer := self.plan.carrier(old):
            self.b.roots[buffer] = new
        else:
            self.b.values[old] = new

    def _operand(self, op: Op, index: int) -> Value:
        value = op.operands[index]
        if not is_dense(value.type):
            return self.b.values[value]
        return self.b.memref(self.plan.operands[op][index], value.type)

    def _op(self, op: Op) -> None:
        if roles.is_bridged(op) or (op.name == "func.call" and op.attrs["callee"].name not in self.callees):
            self._bridged(op, self._tensors(op))
        elif op.foreign is None and op.name in (*roles.LOOPS, *BRANCHES):
            self.flow.structured(op)
        elif op.name == "func.call":
            self._call(op, self.callees[op.attrs["callee"].name])
        elif op.name == "arith.constant" and is_dense(op.result.type):
            name = Symbol(self.global_for(op))
            memref = self.b.value("memref.get_global", [], plain_type(op.result.type), name=name)
            self._define(op.result, memref)
        elif op.name == "bufferization.to_buffer":
            assert isinstance(op.result.type, BufferType)
            self._define(op.result, self.b.cast(self._operand(op, 0), op.result.type))
        elif op in self.plan.operands or not dense(op.operands + op.results):
            self._on_memrefs(op)

    def _on_memrefs(self, op: Op) -> None:
        kept = [result for result in op.results if not is_dense(result.type) or self.plan.carrier(result)]
        types = [plain_type(result.type) if is_dense(result.type) else result.type for result in kept]
        operands = [self._operand(op, index) for index in range(len(op.operands))]
        new = self.b.append(op.like(operands, types, self._regions(op)))
        new.name = _RENAMED.get(op.name, op.name)
        for old, result in zip(kept, new.results):
            self._define(old, result)

    def _regions(self, op: Op) -> list[Region]:
        if roles.has_scalar_body(op):
            for inner in op.body.ops:  # the planned function is a private copy, so its bodies can move
                inner.operands = [self.b.values.get(operand, operand) for operand in inner.operands]
            return op.regions
        return [self._region(region) for region in op.regions]

    def _region(self, region: Region) -> Region:
        if not region:
            return []
        args = [Value(arg.type, loc=arg.loc) for arg in region[0].args]
        self.b.values.update(zip(region[0].args, args))
        return self.flow.region(region, args)

    def _call(self, op: Op, callee: Contract) -> None:
        b, places, signature = self.b, self.plan.operands[op], callee.signature
        operands = [
            b.cast(b.memref(places[index]), of)
            if index in places and isinstance(of, BufferType)
            else b.values[op.operands[index]]
            for index, of in enumerate(signature.inputs)
        ]
        new = b.append(op.like(operands, signature.results))
        new.attrs = callee.attributes(op.attrs)
        positions = (position for position in range(len(op.results)) if position not in callee.out_params)
        for position, result in zip(positions, new.results):
            self._define(op.results[position], result)
            if buffer := self.plan.carrier(op.results[position]):
                borrowed: Flag = False
                for index in sorted(callee.may_be[position]):
                    is_argument = self.ownership.is_same(result, operands[index])
                    borrowed = self.ownership.either(borrowed, is_argument)
                self.ownership.flags[buffer] = self.ownership.negated(borrowed)

    def _tensors(self, op: Op) -> list[Value]:
        """The operands of a bridged op. They are copies if a tensor that we cannot follow may alias them."""
        b, operands = self.b, [self._operand(op, index) for index in range(len(op.operands))]
        is_last = op is self.plan.timeline.scope_of[op].block.terminator or op.name in roles.INSERTS
        may_outlive = is_last or any(is_tensor(one.type) and not is_dense(one.type) for one in op.results)
        for index, value in dense(op.operands):
            operands[index] = b.value("bufferization.to_tensor", [operands[index]], value.type, restrict=UNIT)
            if may_outlive:
                groups = [[], [operands[index]], []]
                operands[index] = b.segmented("bufferization.alloc_tensor", groups, [value.type]).result
        return operands

    def _bridged(self, op: Op, operands: Sequence[Value]) -> None:
        types = [result.type for result in op.results]
        new = self.b.append(op.like(operands, types, self._regions(op)))
        for old, result in zip(op.results, new.results):
            self._from_tensor(old, result)

    def _from_tensor(self, old: Value, new: Value) -> None:
        if is_dense(old.type):
            new = self.b.value("bufferization.to_buffer", [new], plain_type(old.type), read_only=UNIT)
        self._define(old, new)

    def _other_terminator(self, op: Op) -> None:
        operands = self._tensors(op)
        self.flow.release(op, [])
        self._bridged(op, operands)

"""Calling a function as its users would, in tensor form or under a convention for bufferized results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from egraph_ir.check.interpreter import Machine
from egraph_ir.check.interpreter.machine import Datum, as_elements
from egraph_ir.check.interpreter.memory import Buffer, Counts, Owner
from egraph_ir.check.interpreter.memrefs import placed
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.elements import Elements, Undefined, unset
from egraph_ir.ir.info import Access
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.parts import marks_of, structured
from egraph_ir.ir.table import info
from egraph_ir.ir.types import Type, element_of, is_memref, is_tensor, shape_of

Path = tuple[str, ...]


class WrongSignature(Exception):
    """The second function cannot be called in place of the first."""


@dataclass
class Outcome:
    """What a caller can see of a run."""

    results: list[Elements]
    memory: dict[str, tuple[Elements, Type]]  # memref arguments and mutable globals afterwards, by name
    leaks: list[str]  # the ops whose allocations are neither freed nor returned
    counts: Counts = field(default_factory=Counts)


def read_only_arguments(function: Op) -> list[bool]:
    """For each argument, whether a bufferized function must leave it as it is."""
    source: dict[Value, Value] = {arg: arg for arg in function.body.args}
    written = set()
    for op in walk(function):
        for position, operand in enumerate(op.operands):
            if operand in source:
                access = _access(op, position)
                if access is Access.VIEW:
                    source[op.result] = source[operand]
                elif access not in (Access.READ, Access.SHAPE):
                    written.add(source[operand])
    marks = [marks_of(function, n).get("bufferization.writable") for n in range(len(function.body.args))]
    return [
        not mark.bits if isinstance(mark, Number) else arg not in written
        for arg, mark in zip(function.body.args, marks)
    ]


def _access(op: Op, position: int) -> Access:
    """What an op does with an operand. One that passes it on, as a loop or a call does, may update it."""
    row = info(op)
    if op.maps is not None:
        return Access.READ if position < len(structured(op).ins) else Access.UPDATE
    if op.name == "tensor.bitcast":  # another bufferizer may make it a view
        return Access.UPDATE
    if position < len(row.access):
        return row.access[position]
    reads = op.name.startswith(("tensor.", "func.return")) or (row.elementwise and op.name != "arith.select")
    return Access.READ if reads else Access.UPDATE


class Caller:
    """Calls the function at `path` with the arguments that `original` takes."""

    def __init__(self, path: Path, function: Op, original: Op, convention: str = "alias") -> None:
        self.path, self.convention = path, convention
        self.wanted, self.signature = original.attrs["function_type"], function.attrs["function_type"]
        self.read_only = read_only_arguments(original)
        self.out_params = self._out_params()
        moved = [self.wanted.results[position] for position in self.out_params]
        self.returned = [of for n, of in enumerate(self.wanted.results) if n not in self.out_params]
        takes_all = _stand_for(self.signature.inputs, [*self.wanted.inputs, *moved])
        if not (takes_all and _stand_for(self.signature.results, self.returned)):
            raise WrongSignature(f"its type is {self.signature}, not {self.wanted}")

    def _out_params(self) -> list[int]:
        """The positions of the results that have become arguments."""
        if self.convention != "out-params" or len(self.signature.inputs) == len(self.wanted.inputs):
            return []
        results = self.wanted.results
        tensors = [position for position, of in enumerate(results) if is_tensor(of)]
        if len(tensors) == len(self.signature.inputs) - len(self.wanted.inputs):
            return tensors
        return [position for position in tensors if None not in shape_of(results[position])]

    def call(
        self, machine: Machine, inputs: Sequence[Elements], shapes: Sequence[Sequence[int]] = ()
    ) -> Outcome:
        """`shapes` are those of the original's results, which the caller needs for out-params."""
        arguments = [self._argument(position, value) for position, value in enumerate(inputs)]
        outs = [
            placed(unset(shapes[position], element_of(of)), of, Owner.CALLER)
            for position, of in zip(self.out_params, self.signature.inputs[len(inputs) :])
        ]
        results = list(map(machine.current_contents, machine.call(self.path, [*arguments, *outs])))
        self._check_ownership(results)
        returned = [result.allocation for result in results if isinstance(result, Buffer)]
        leaks = [machine.where(op) for allocation, op in machine.heap.items() if allocation not in returned]
        for position, out in zip(self.out_params, outs):
            results.insert(position, out)
        buffers = {f"global @{path[-1]}": buffer for path, buffer in machine.globals.items()}
        for position, (argument, of) in enumerate(zip(arguments, self.wanted.inputs)):
            if isinstance(argument, Buffer) and is_memref(of):
                buffers[f"argument {position}"] = argument
        memory = {name: (_final(x), x.element) for name, x in buffers.items() if not x.allocation.read_only}
        return Outcome([as_elements(result) for result in results], memory, leaks, machine.counts)

    def _argument(self, position: int, value: Elements) -> Datum:
        of = self.signature.inputs[position]
        if not is_memref(of):
            return value
        if is_memref(self.wanted.inputs[position]):
            return placed(value, of, Owner.HEAP, gaps=True)  # the function may free it
        buffer = placed(value, of, Owner.CALLER, gaps=True)
        buffer.allocation.read_only = self.read_only[position]
        return buffer

    def _check_ownership(self, results: Sequence[Datum]) -> None:
        buffers = [x for x, of in zip(results, self.returned) if isinstance(x, Buffer) and is_tensor(of)]
        for position, buffer in enumerate(buffers):
            owner = buffer.allocation.owner
            twins = [other for other in buffers[:position] if other.allocation is buffer.allocation]
            if self.convention == "owned" and (owner is not Owner.HEAP or twins):
                shared = "another result" if twins else owner.value
                raise Undefined(f"the caller frees each result, but one is {shared}")
            if owner is Owner.HEAP and any(twin.offset != buffer.offset for twin in twins):
                raise Undefined("two results are different parts of one allocation")


def _stand_for(types: Sequence[Type], originals: Sequence[Type]) -> bool:
    """Whether each type is its original, or a memref in place of that tensor."""
    return len(types) == len(originals) and all(
        of == original
        or (is_tensor(original) and is_memref(of) and _layout_free(of) == _layout_free(original))
        for of, original in zip(types, originals)
    )


def _layout_free(of: Type) -> tuple[object, ...]:
    return shape_of(of), element_of(of)


def _final(buffer: Buffer) -> Elements:
    if buffer.allocation.freed:
        return unset(buffer.shape, buffer.element)
    contents = buffer.read()
    return Elements(contents.values, np.ones(buffer.shape, bool)) if buffer.allocation.lent else contents

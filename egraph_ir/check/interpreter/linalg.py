"""The linalg dialect, on tensors and memrefs. Every structured op runs through its maps and its body."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from egraph_ir.check.interpreter.lanes import takes_lanes
from egraph_ir.check.interpreter.machine import Datum, Machine, as_buffer, as_elements, runs
from egraph_ir.check.interpreter.memory import Buffer, checked_shape, grid, overlap
from egraph_ir.check.interpreter.tensors import evaluated
from egraph_ir.ir import affine
from egraph_ir.ir.elements import Elements, Unsupported
from egraph_ir.ir.faults import require_shape
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import Structured, loop_extents, structured
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.types import Vector, element_of


@runs("linalg.index")
def _index(machine: Machine, op: Op) -> Elements:
    return Elements(machine.loop_indices[op.attrs["dim"].bits])


@runs("linalg.generic")
def _structured(machine: Machine, op: Op, *operands: Datum) -> list[Elements]:
    parts = structured(op)
    if any(of.symbols for of in parts.maps) or any(isinstance(value.type, Vector) for value in op.operands):
        raise Unsupported("structured ops with symbols or vector operands")
    count = len(parts.ins)
    buffers = [
        as_buffer(datum, element_of(value.type), writable=position >= count)
        for position, (datum, value) in enumerate(zip(operands, op.operands))
    ]
    for extents in (loops := loop_extents(parts.maps, [buffer.shape for buffer in buffers])):
        require_shape(extents, extents[:1] * len(extents))
    if all(sizes := [extents[0] for extents in loops]):
        outer = machine.loop_indices
        _sweep(machine, op, parts, buffers, sizes)
        machine.loop_indices = outer
    return [
        out.read() for out, datum in zip(buffers[count:], operands[count:]) if isinstance(datum, Elements)
    ]


def _sweep(machine: Machine, op: Op, parts: Structured, buffers: list[Buffer], sizes: list[int]) -> None:
    """Run the loops in order, except that those whose iterations cannot meet run at once."""
    points, count = grid(sizes), len(parts.ins)
    addresses = []
    for of, buffer in zip(parts.maps, buffers):
        used = {dim for result in of.results for dim in affine.variables(result)}
        checked_shape([sizes[dim] for dim in used])
        found = buffer.addresses([affine.evaluate(result, points) for result in of.results])
        addresses.append(found if found.ndim else found.reshape([1] * len(sizes)))
    lanes = _lane_dims(machine, parts, buffers, addresses)
    steps = [[slice(None)] if dim in lanes else range(size) for dim, size in enumerate(sizes)]
    machine.expect(math.prod(map(len, steps)) * len(parts.body.ops))
    for step in itertools.product(*steps):
        machine.current = op
        machine.loop_indices = [_at(point, step) for point in points]
        here = [_at(address, step) for address in addresses]
        arguments = [buffer.allocation.load(buffer.element, at) for buffer, at in zip(buffers, here)]
        results = machine.region(op.regions[0], arguments)
        machine.current = op
        for out, at, result in zip(buffers[count:], here[count:], results):
            out.allocation.store(out.element, at, result)
    for out in buffers[count:]:
        machine.count_written(out, math.prod(sizes))


def _at(array: np.ndarray, step: Sequence[Any]) -> np.ndarray:
    """One step's part of an array that has size 1 along the loops on which it does not depend."""
    key = [0 if size == 1 and isinstance(index, int) else index for index, size in zip(step, array.shape)]
    return array[(*key, ...)]


def _lane_dims(
    machine: Machine, parts: Structured, buffers: list[Buffer], addresses: list[np.ndarray]
) -> list[int]:
    """The loops along which each iteration has elements of its own in every output."""
    if not takes_lanes(parts.body):
        return []
    loaded = [machine.values[op.operands[0]].allocation for op in parts.body.ops if op.name == "memref.load"]
    for out, written in list(zip(buffers, addresses))[len(parts.ins) :]:
        shared = [at for other, at in zip(buffers, addresses) if other.allocation is out.allocation]
        if out.allocation in loaded or any(at is not written and overlap(at, written) for at in shared):
            return []
        if any(size > 1 and not stride for size, stride in zip(out.shape, out.strides)):
            return []
    return [dim for dim in range(parts.rank) if all(dim in of.positions for of in parts.out_maps)]


def _deliver(machine: Machine, result: Elements, destination: Datum) -> Elements:
    require_shape(result.shape, destination.shape)
    if isinstance(destination, Buffer):
        destination.write(result)
        machine.count_written(destination)
    return result


@runs("bufferization.materialize_in_destination")
def _materialize(machine: Machine, op: Op, source: Elements, destination: Datum) -> Elements:
    """A destination that is the tensor of a memref stands for that memref."""
    require_shape(source.shape, destination.shape)
    loan = machine.loans.get(id(machine.values[op.operands[1]]))
    if not (loan and loan.writable):
        return _deliver(machine, Elements(*source), destination)
    loan.allocation.store(loan.element, loan.addresses, source)
    return machine.lend(replace(loan, tensor=source))


@runs("linalg.softmax")
def _softmax(machine: Machine, op: Op, source: Datum, destination: Datum) -> Elements:
    of, dim, x = element_of(op.operands[0].type), op.attrs["dimension"].bits, as_elements(source)

    def apply(name: str, *operands: Elements) -> Elements:
        return evaluate(name, {}, operands, [of] * len(operands), [of])[0]

    def reduced(name: str, whole: Elements) -> Elements:
        rows = (whole.at(*[slice(None)] * dim, slice(at, at + 1)) for at in range(whole.shape[dim]))
        return functools.reduce(functools.partial(apply, name), rows)

    if x.values.size:
        machine.spend(2 * x.shape[dim])
        powers = apply("math.exp", apply("arith.subf", x, reduced("arith.maxnumf", x)))
        x = apply("arith.divf", powers, reduced("arith.addf", powers))
    return _deliver(machine, x, destination)


@runs("linalg.pack", "linalg.unpack")
def _packing(machine: Machine, op: Op, *operands: Datum) -> Elements:
    return _deliver(machine, evaluated(machine, op, *map(as_elements, operands)), operands[1])

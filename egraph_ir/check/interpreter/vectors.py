"""The vector ops that touch no memory."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from egraph_ir.check.interpreter.machine import Machine, defined, runs
from egraph_ir.check.interpreter.memory import grid
from egraph_ir.check.interpreter.tensors import new_shape
from egraph_ir.ir.attributes import DYNAMIC
from egraph_ir.ir.elements import (
    Elements,
    Unsupported,
    dtype_of,
    from_bits,
    joined,
    masked,
    to_bits,
    unset,
    wrapped,
)
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.types import Float, Int, element_of


@runs("vector.broadcast")
def _broadcast(machine: Machine, op: Op, value: Elements) -> Elements:
    return value.spread(new_shape(machine, op, []))


@runs("vector.fma")
def _fma(machine: Machine, op: Op, *operands: Elements) -> list[Elements]:
    of = element_of(op.result.type)
    machine.counts.operations += operands[0].values.size
    return evaluate("math.fma", {}, operands, [of] * 3, [of])


@runs("vector.shape_cast")
def _shape_cast(machine: Machine, op: Op, source: Elements) -> Elements:
    return source.reshaped(new_shape(machine, op, []))


@runs("vector.step")
def _step(machine: Machine, op: Op) -> Elements:
    return Elements(np.arange(*new_shape(machine, op, []), dtype=np.int64))


@runs("vector.create_mask", "vector.constant_mask")
def _mask(machine: Machine, op: Op, *_: Elements) -> Elements:
    shape = new_shape(machine, op, [])
    ends = machine.integers(op.operands) or machine.program.attribute(op, "mask_dim_sizes")
    active = np.ones(shape, bool)
    for lane, end in zip(grid(shape or [1]), ends):
        active = active & (lane < end)
    return Elements(np.where(active, -1, 0).reshape(shape))


@runs("vector.shuffle")
def _shuffle(machine: Machine, op: Op, *sources: Elements) -> Elements:
    parts = [source.moved(np.atleast_1d) for source in sources]
    poison = unset([1, *parts[0].shape[1:]], element_of(op.result.type))  # which -1 picks
    return joined([*parts, poison], 0).at(list(machine.program.attribute(op, "mask")))


@runs("vector.transpose")
def _transpose(machine: Machine, op: Op, source: Elements) -> Elements:
    return source.moved(lambda array: array.transpose(machine.program.attribute(op, "permutation")))


@runs("vector.interleave")
def _interleave(machine: Machine, op: Op, *sources: Elements) -> Elements:
    pairs = joined([source.reshaped([-1, 1]) for source in sources], 1)
    return pairs.reshaped(new_shape(machine, op, []))


@runs("vector.deinterleave")
def _deinterleave(machine: Machine, op: Op, source: Elements) -> list[Elements]:
    return [
        source.reshaped([*source.shape[:-1], -1, 2]).at(*[slice(None)] * len(source.shape), n) for n in (0, 1)
    ]


@runs("vector.to_elements")
def _to_elements(machine: Machine, op: Op, source: Elements) -> list[Elements]:
    return [source.at(*index) for index in np.ndindex(source.shape)]


def _position(
    machine: Machine, op: Op, dynamic: Sequence[Elements], shape: Sequence[int]
) -> list[int] | None:
    """None if it is out of bounds, which gives poison."""
    rest = iter(dynamic)
    static = machine.program.attribute(op, "static_position")
    position = [int(defined(next(rest))) if index == DYNAMIC else index for index in static]
    return position if all(0 <= index < size for index, size in zip(position, shape)) else None


def _poison(machine: Machine, op: Op) -> Elements:
    return unset(new_shape(machine, op, []), element_of(op.result.type))


@runs("vector.extract")
def _extract(machine: Machine, op: Op, source: Elements, *dynamic: Elements) -> Elements:
    position = _position(machine, op, dynamic, source.shape)
    return _poison(machine, op) if position is None else source.at(*position)


@runs("vector.insert")
def _insert(machine: Machine, op: Op, part: Elements, into: Elements, *dynamic: Elements) -> Elements:
    position = _position(machine, op, dynamic, into.shape)
    return _poison(machine, op) if position is None else into.updated(position, part)


def _window(machine: Machine, op: Op, sizes: Sequence[int]) -> list[slice]:
    offsets = machine.program.attribute(op, "offsets").items
    return [slice(offset.bits, offset.bits + size) for offset, size in zip(offsets, sizes)]


@runs("vector.extract_strided_slice")
def _extract_slice(machine: Machine, op: Op, source: Elements) -> Elements:
    return source.at(*_window(machine, op, new_shape(machine, op, [])))


@runs("vector.insert_strided_slice")
def _insert_slice(machine: Machine, op: Op, part: Elements, into: Elements) -> Elements:
    sizes = [*[1] * (len(into.shape) - len(part.shape)), *part.shape]
    return into.updated(_window(machine, op, sizes), part)


@runs("vector.bitcast")
def _bitcast(machine: Machine, op: Op, source: Elements) -> Elements:
    """Lanes are joined and split in little-endian order."""
    old, new = element_of(op.operands[0].type), element_of(op.result.type)
    assert isinstance(old, Int | Float) and isinstance(new, Int | Float)
    if not {old.width, new.width} <= {8, 16, 32, 64}:
        raise Unsupported(f"a bitcast from {op.operands[0].type} to {op.result.type}")
    flat = source.reshaped([-1])
    bits = to_bits(flat.values, old).astype(f"<i{old.width // 8}").view(f"<i{new.width // 8}")
    poison = np.repeat(flat.mask, old.width // 8).reshape(bits.size, -1).max(axis=1)
    return masked(from_bits(wrapped(bits, Int(new.width)), new), poison).reshaped(new_shape(machine, op, []))


@runs("vector.reduction")
def _reduction(machine: Machine, op: Op, vector: Elements, *initial: Elements) -> Elements:
    """In the order of the lanes. As in compiled code, a float sum with no initial value starts at +0."""
    of, attribute = op.result.type, machine.program.attribute(op, "kind")
    kind = re.split("[<>]", str(getattr(attribute, "attribute", attribute)))[1]
    suffix = "" if kind.startswith(("min", "max")) else "f" if isinstance(of, Float) else "i"
    name = f"arith.{kind}{suffix}"
    if name == "arith.addf" and not initial:
        initial = (Elements(np.zeros((), dtype_of(of))),)
    terms = [*initial, *(vector.at(*lane) for lane in np.ndindex(vector.shape))]
    total = terms.pop(0)
    for term in terms:
        (total,) = evaluate(name, {}, [total, term], [of, of], [of])
    machine.counts.operations += len(terms)
    return total

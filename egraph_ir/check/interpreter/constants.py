"""Constants and globals, with the large attributes that stay MLIR objects."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from egraph_ir.check.interpreter.machine import Machine, runs
from egraph_ir.check.interpreter.memory import Buffer, Owner, checked_shape
from egraph_ir.ir.attributes import ComplexDense, Dense, Handle, Number
from egraph_ir.ir.data import array_of
from egraph_ir.ir.elements import Elements, Unsupported, dtype_of, from_bits, unset, wrapped
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.types import Int, MemRef, Tensor, Type, element_bytes, element_of, shape_of


@runs("arith.constant", "index.constant", "index.bool.constant")
def _constant(machine: Machine, op: Op) -> Elements:
    return _contents(machine, op, op.attrs["value"], op.result.type)


@runs("ub.poison")
def _poison(machine: Machine, op: Op) -> Elements:
    if isinstance(op.result.type, MemRef):
        raise Unsupported("poison memrefs")
    return unset(_static_shape(op.result.type), element_of(op.result.type))


@runs("memref.get_global")
def _get_global(machine: Machine, op: Op) -> Buffer:
    path = machine.symbol(op.attrs["name"].name)
    if path not in machine.globals:
        machine.globals[path] = global_buffer(machine, path)
    return machine.globals[path]


def global_buffer(machine: Machine, path: tuple[str, ...]) -> Buffer:
    """A global as it is before the run."""
    definition = machine.program.symbols.get(path)
    if definition is None or "initial_value" not in definition.attrs:
        raise Unsupported(f"the external global @{path[-1]}")
    of = definition.attrs["type"]
    contents = _contents(machine, definition, definition.attrs["initial_value"], of)
    buffer = Buffer.holding(contents, of.element, Owner.GLOBAL)
    buffer.allocation.read_only = "constant" in definition.attrs
    return buffer


def _static_shape(of: Type) -> tuple[int, ...]:
    sizes = [size for size in shape_of(of) if size is not None]
    if len(sizes) < len(shape_of(of)):
        raise Unsupported(f"constants of type {of}")
    return checked_shape(sizes)


def _contents(machine: Machine, op: Op, value: Any, of: Type) -> Elements:
    known = machine.program.constants
    if op not in known:
        known[op] = _decoded(value, _static_shape(of), element_of(of))
    return known[op]


def _decoded(value: Any, shape: tuple[int, ...], of: Type) -> Elements:
    match value:
        case Number():
            return Elements(from_bits(value.bits, of))
        case Dense(bits=(only,)):
            return Elements(from_bits(only, of)).spread(shape)
        case Dense():
            return Elements(from_bits(value.bits, of).reshape(shape))
        case ComplexDense():
            return Elements(np.asarray(array_of(value, value.type), dtype_of(of)))
        case Handle() if math.prod(shape):
            return Elements(_large(value, shape, of))
    return unset(shape, of)


def _large(value: Handle, shape: tuple[int, ...], of: Type) -> np.ndarray:
    if dtype_of(of).hasobject and (found := re.match(r'dense<"0x(\w+)"', str(value.attribute))):
        data, size = bytes.fromhex(found[1]), element_bytes(of)
        numbers = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
        array: np.ndarray | None = np.array(numbers, object).reshape(shape)
    else:
        array = array_of(value, Tensor(shape, of))
    if array is None:
        raise Unsupported(f"the constant {str(value.attribute)[:40]}")
    return wrapped(array.reshape(-1), of).reshape(shape) if isinstance(of, Int) else array

"""Constants and globals, with the large attributes that stay MLIR objects."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from egraph_ir.check.interpreter.machine import Machine, runs
from egraph_ir.check.interpreter.memory import Buffer, Owner, checked_shape
from egraph_ir.ir.attributes import Dense, Handle, Number
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.elements import Elements, Unsupported, dtype_of, from_bits, unset, wrapped
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.types import I1, Float, Int, MemRef, Type, element_bytes, element_of, shape_of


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
        case Handle() if math.prod(shape):
            return Elements(_large(value.attribute, math.prod(shape), of).reshape(shape))
    return unset(shape, of)


def _large(attribute: Any, count: int, of: Type) -> np.ndarray:
    """The elements of a dense attribute or a resource, from the hexadecimal that MLIR prints for them."""
    dtype, text = dtype_of(of), str(attribute)
    if found := re.match(r'dense<"0x(\w+)"', text):
        data = bytes.fromhex(found[1])
    elif text.startswith("dense_resource<") and (blob := _blob(attribute)):
        data = bytes.fromhex(blob)[4:]  # the first four bytes are its alignment
    else:
        raise Unsupported(f"the constant {text[:40]}")
    size = element_bytes(of)
    if of == I1 and len(data) < count:
        return -np.unpackbits(np.frombuffer(data, np.uint8), count=count, bitorder="little").astype(dtype)
    if len(data) != count * size:
        raise Unsupported(f"the constant {text[:40]}")
    if isinstance(of, Float):
        return np.frombuffer(data, dtype)
    assert isinstance(of, Int)
    if size in (1, 2, 4, 8):
        return wrapped(np.frombuffer(data, f"<i{size}"), of)
    numbers = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
    return wrapped(np.array(numbers, object), of)


def _blob(attribute: Any) -> str | None:
    """The bindings give no access to a resource's data, but the printer shows it."""
    holder = ir.Module.create(ir.Location.unknown(attribute.context))
    holder.operation.attributes["egraph_ir.data"] = attribute
    found = re.search(r': "0x(\w*)"', str(holder).partition("dialect_resources")[2])
    return found[1] if found else None

"""The part of a module that a call can reach: its functions, and its globals as arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from egraph_ir.errors import Error
from egraph_ir.ir.attributes import UNIT, Symbol
from egraph_ir.ir.bindings import ir, nested_ops, place
from egraph_ir.ir.data import ALIGNMENT, address, aligned, array_of
from egraph_ir.ir.nodes import Block, Module, Op, reachable, walk
from egraph_ir.ir.types import Float
from egraph_ir.native import machine
from egraph_ir.native.arrays import dtype_of, without_spare_bits


@dataclass
class Reached:
    """`module` has the entry first, and its globals hold no data."""

    module: Module
    functions: dict[str, Op] = field(default_factory=dict)
    globals: dict[str, np.ndarray] = field(default_factory=dict)


def entry_of(module: Module, name: str | None) -> Op:
    """The function called `name`. Without one, `@main`, or else the only public function."""
    defined = [op for op in module.functions() if op.regions and op.regions[0]]
    wanted = "main" if name is None else name.removeprefix("@")
    if named := [op for op in defined if op.attrs["sym_name"] == wanted]:
        return named[0]
    if name is not None:
        raise Error(f"there is no function '{name}' with a body", module.name)
    public = [op for op in defined if op.attrs.get("sym_visibility", "public") == "public"]
    if len(public) == 1:
        return public[0]
    if not defined:
        raise Error("there is no function to run", module.name)
    names = ", ".join(f"@{op.attrs['sym_name']}" for op in (public or defined)[:8])
    raise Error(f"there is no @main, so name the function to run: {names}", module.name)


def used_by(module: Module, entry: Op) -> list[Op]:
    """`entry`, and the ops of its symbol table that it needs."""
    scope = next(op for op in walk(module.op) if op.regions and op.regions[0] and entry in op.body.ops)
    table = {name: op for op in scope.body.ops if (name := _name_of(op)) is not None}
    return reachable([entry], lambda op: (table[name] for name in _references(op) if name in table))


def only(module: Module, ops: list[Op]) -> Module:
    return module.with_op(Op("builtin.module", regions=[[Block([], ops)]], loc=module.op.loc))


def reached_from(module: Module, entry: Op) -> Reached:
    ops: list[Op] = []
    reached = Reached(only(module, ops))
    for op in used_by(module, entry):
        where, name = place(op.loc, module.name), op.attrs.get("sym_name", "")
        if op.foreign is not None:
            raise Error(f"'{op.name}' cannot be compiled", where)
        if op.name == "memref.global":
            reached.globals[name] = _contents(op, where)
            op = Op(op.name, attrs={"sym_name": name, "type": op.attrs["type"]}, loc=op.loc)
        elif op.regions[0] or _is_c_math(op):
            reached.functions[name] = op
        else:
            raise Error(f"@{name} is called, but has no body and is no math function of the C library", where)
        ops.append(op)
    return reached


def _name_of(op: Op) -> str | None:
    if op.foreign is not None and "sym_name" in op.foreign.attributes:
        return getattr(op.foreign.attributes["sym_name"], "value", None)
    return op.attrs.get("sym_name")


def _references(top: Op) -> Iterator[str]:
    for op in walk(top):
        yield from (value.name for value in op.attrs.values() if isinstance(value, Symbol))
        for inner in (op.foreign, *nested_ops(op.foreign)) if op.foreign is not None else ():
            for key in ("callee", "name", "global", *["value"] * (inner.name == "func.constant")):
                if key in inner.attributes and isinstance(inner.attributes[key], ir.FlatSymbolRefAttr):
                    yield inner.attributes[key].value


def _is_c_math(function: Op) -> bool:
    """Only floats may pass, so that a name which the C library has by chance cannot harm the process."""
    signature = function.attrs["function_type"]
    types = (*signature.inputs, *signature.results)
    if not signature.inputs or len(signature.results) != 1 or not all(isinstance(of, Float) for of in types):
        return False
    return machine.is_math_function(function.attrs["sym_name"])


def _contents(op: Op, where: str) -> np.ndarray:
    name, of, value = op.attrs["sym_name"], op.attrs["type"], op.attrs.get("initial_value")
    if (dtype := dtype_of(of.element)) is None:
        raise Error(f"@{name} cannot be compiled: NumPy has no type for {of.element}", where)
    data = np.zeros((), dtype) if value == UNIT else array_of(value, of)
    if data is None:
        raise Error("this constant or global has no data to run on: it is elided or external", where)
    data = without_spare_bits(data, of.element)
    is_ready = data.shape == of.shape and data.flags.c_contiguous and not address(data) % ALIGNMENT
    if is_ready and "constant" in op.attrs:
        return data
    array = aligned(of.shape, dtype)
    array[...] = data
    return array

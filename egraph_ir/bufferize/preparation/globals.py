"""The `memref.global`s that stand for a module's tensor constants and `ml_program` variables."""

from __future__ import annotations

from collections.abc import Container, Hashable, Sequence
from typing import Any

from egraph_ir.bufferize.analysis.layouts import ALIGNMENT, plain_type
from egraph_ir.bufferize.analysis.roles import is_dense
from egraph_ir.ir.aliases import MATERIALIZE
from egraph_ir.ir.attributes import UNIT, Dense, Handle, Symbol
from egraph_ir.ir.bindings import ir, nested_ops
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.decode import Decoder
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.types import Tensor

_ACCESSES = ("ml_program.global_load", "ml_program.global_load_const", "ml_program.global_store")


class Globals:
    def __init__(self, module: Op, kept: Container[str]) -> None:
        self.constants: list[Op] = []
        self.variables: dict[Op, Op] = {}  # for each `ml_program.global` that becomes a memref
        self._names: dict[Hashable, str] = {}
        self._taken = {_symbol_of(op) for op in module.body.ops}
        declared = [op for op in module.body.ops if op.name == "ml_program.global"]
        hidden = _hidden_accesses(module, kept) if declared else set()
        for op in declared:
            if _symbol_of(op) not in hidden and (attrs := _as_memref(op.foreign.attributes)):
                self.variables[op] = Op("memref.global", attrs=attrs, loc=op.loc)
        self._by_name = {op.attrs["sym_name"]: op for op in self.variables.values()}
        defined = (*module.body.ops, *self.variables.values())
        # The constant globals, and the functions that are known to write no global.
        constants = (op for op in defined if op.name == "memref.global" and "constant" in op.attrs)
        self.inert = {op.attrs["sym_name"] for op in constants}

    def name(self, constant: Op) -> str:
        """The global that holds the value of an `arith.constant`."""
        value = constant.attrs["value"]
        key = value if isinstance(value, Dense) else constant  # elided resources look alike, but are not
        if key not in self._names:
            name = f"constant_{len(self.constants)}"
            while name in self._taken:
                name += "_"
            attrs = {"sym_name": name, "sym_visibility": "private", "constant": UNIT, "alignment": ALIGNMENT}
            attrs |= {"type": plain_type(constant.result.type), "initial_value": value}
            self.constants.append(Op("memref.global", attrs=attrs, loc=constant.loc))
            self._names[key] = name
        return self._names[key]

    def access(self, b: Builder, op: Op, operands: Sequence[Value]) -> list[Value] | None:
        """Build a load or a store on the variable's memref and give its results. None for any other op."""
        variable = self._by_name.get(_accessed(op.foreign)) if op.name in _ACCESSES else None
        if variable is None:
            return None
        name = Symbol(variable.attrs["sym_name"])
        memref = b.value("memref.get_global", [], variable.attrs["type"], name=name)
        if not op.results:
            b.op(MATERIALIZE, [*operands, memref], writable=UNIT)
            return []
        # Without `restrict` the tensor is a snapshot, which later stores leave alone.
        attrs = {"restrict": UNIT} if "constant" in variable.attrs else {}
        return [b.value("bufferization.to_tensor", [memref], op.result.type, **attrs)]


def _symbol_of(op: Op) -> str | None:
    if op.foreign is not None and "sym_name" in op.foreign.attributes:
        return getattr(op.foreign.attributes["sym_name"], "value", None)
    return op.attrs.get("sym_name")


def _accessed(op: Any) -> str:
    """The last part of the symbol that an `ml_program` op names."""
    return ir.SymbolRefAttr(op.attributes["global"]).value[-1]


def _hidden_accesses(module: Op, kept: Container[str]) -> set[str]:
    """The variables that are used where this stage does not rewrite them."""
    hidden = set()
    for top in module.body.ops:
        is_rewritten = top.name == "func.func" and _symbol_of(top) not in kept
        for op in (op for op in walk(top) if op.foreign is not None):
            is_plain = is_rewritten and op.name in _ACCESSES
            for inner in () if is_plain else (op.foreign, *nested_ops(op.foreign)):
                if inner.name.startswith("ml_program.global_"):
                    hidden.add(_accessed(inner))
    return hidden


def _as_memref(attributes: Any) -> dict[str, Any] | None:
    """The attributes of the `memref.global` for an `ml_program.global`, if a memref can be that."""
    of = Decoder().attribute(attributes["type"])
    value = attributes["value"] if "value" in attributes else None  # noqa: SIM401
    if not isinstance(of, Tensor) or not is_dense(of) or None in of.shape:
        return None
    if value is not None and not isinstance(value, ir.DenseElementsAttr | ir.DenseResourceElementsAttr):
        return None
    attrs = {key: attributes[key].value for key in ("sym_name", "sym_visibility") if key in attributes}
    attrs |= {"type": plain_type(of), "initial_value": UNIT if value is None else Handle(value)}
    return attrs if "is_mutable" in attributes else attrs | {"constant": UNIT}

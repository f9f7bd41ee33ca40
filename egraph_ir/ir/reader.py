"""From MLIR's objects to plain IR."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from egraph_ir.errors import Error
from egraph_ir.ir import frontends
from egraph_ir.ir.attributes import UNIT, Handle
from egraph_ir.ir.bindings import get_indexing_maps, ir, outer_uses, without_op_classes
from egraph_ir.ir.decode import Decoder
from egraph_ir.ir.info import OpInfo
from egraph_ir.ir.limits import allow_deep_recursion
from egraph_ir.ir.literals import complex_constant
from egraph_ir.ir.nodes import Block, Module, Op, Region, Value, reachable_in_order
from egraph_ir.ir.parse import BYTECODE, parse, parse_here
from egraph_ir.ir.parts import SEGMENTS
from egraph_ir.ir.source import Source, load
from egraph_ir.ir.table import OPS, STRUCTURED
from egraph_ir.ir.types import Type
from egraph_ir.ir.weights import split_resources

# A module's body is a graph, where a use may precede its definition, so any other op there is foreign.
_MODULE_LEVEL = ("builtin.module", "func.func", "memref.global")
_CACHE = "linalg.memoized_indexing_maps"
I32_ARRAYS = (SEGMENTS, "case_operand_segments")


@dataclass
class Parsed:
    """What keeps MLIR's objects alive, and the object behind each type that was read."""

    module: Any
    types: dict[Type, Any]
    weights: dict[Any, Any] = field(default_factory=dict)  # the attribute of each computed constant
    others: list[Any] = field(default_factory=list)  # modules from which it has taken ops


@without_op_classes()
def read(source: Source, name: str | None = None, *, to_linalg: bool = False, to_run: bool = False) -> Module:
    """Read MLIR text, bytecode, or a file of MLIR or ONNX. `name` stands for it in messages and locations.

    A module that is only `to_run` keeps its resources beside MLIR, which is quicker, and cannot print them.
    """
    if not isinstance(source, Source):
        raise Error(f"a program is MLIR text, bytecode or a pathlib.Path, not {type(source).__name__}")
    name = name or (str(source) if isinstance(source, Path) else "<input>")
    allow_deep_recursion()
    try:
        data = load(source, name)
        ops, blobs = split_resources(data) if to_run and not data.startswith(BYTECODE) else (data, {})
        module = _module(parsed := parse(ops, name), name)
        parsed.context.blobs = blobs
        if to_linalg and frontends.has_other_dialects(module):
            return _module(parse_here(frontends.from_mlir(data, name), name), name)
        return module
    except RecursionError:  # bytecode, whose types and attributes no limit is checked on
        raise Error("types or attributes are nested too deeply", name) from None
    except (RuntimeError, UnicodeDecodeError) as error:
        if isinstance(error, RuntimeError) and "conversion error" not in str(error):
            raise
        raise Error("a name or a type holds bytes that are not UTF-8; save the file as UTF-8", name) from None


def _module(parsed: Any, name: str) -> Module:
    reader = _Reader()
    op = reader.op(parsed.operation, {}, in_module=True)
    module = Module(op, Parsed(parsed, {plain: of for of, plain in reader.decoder.types.items()}), name)
    for function in module.functions():
        function.is_called = function.attrs.get("sym_name") in reader.called
    return module


def nested_in(foreign: Op, source: Any) -> Op:
    """The plain form of `source`, an op in a region of `foreign` that only uses values from outside it."""
    reader = _Reader()
    uses = (user.operands[index] for user, index in outer_uses(foreign.foreign))
    reader.values.update(zip(uses, foreign.operands))
    return reader.op(source, {}, in_module=False)


def read_beside(module: Module, text: str) -> Op:
    """A module of valid text, in the context of another, which may then take its ops."""
    module.source.others.append(parsed := ir.Module.parse(text, module.source.module.context))
    return read_op(parsed.operation)


def read_op(source: Any) -> Op:
    """The plain form of one op, with values of its own for operands."""
    return _Reader().op(source, {}, in_module=False)


@functools.cache
def _names(attributes: str) -> frozenset[str]:
    return frozenset(attributes.split())


def _is_disjoint(source: Any) -> bool:
    """`disjoint` is a native property, which only the printer shows."""
    text = source.get_asm(use_local_scope=True, assume_verified=True)
    return bool(text.partition("linearize_index")[2].lstrip().startswith("disjoint"))


class _Reader:
    def __init__(self) -> None:
        self.decoder = Decoder()
        self.values: dict[Any, Value] = {}
        self.called: set[str] = set()

    def value(self, value: Any) -> Value:
        if (known := self.values.get(value)) is None:
            known = self.values[value] = Value(self.decoder.type(value.type))
        return known

    def op(self, source: Any, blocks: dict[Any, Block], *, in_module: bool) -> Op:
        name = source.name
        op = Op(name, loc=source.location)
        for result in source.results:
            op.results.append(value := self.value(result))
            value.op = op
        if len(blocks) > 1:
            op.successors = [blocks[target] for target in source.successors]
        row = OPS.get(name)
        if row is None and name.startswith("linalg.") and (maps := get_indexing_maps(source)) is not None:
            row, op.maps = STRUCTURED, self.decoder.attribute(maps).items
        if row is None or (in_module and name not in _MODULE_LEVEL) or not self.attributes(source, op, row):
            op.foreign, op.maps, op.attrs, op.tags = source, None, {}, {}
            op.operands = [self.value(user.operands[index]) for user, index in outer_uses(source)]
            return op
        if name == "func.call":
            self.called.add(op.attrs["callee"].name)
        op.operands = list(map(self.value, source.operands))
        if regions := source.regions:  # by index, since each iterator ends with a slow exception in C++
            op.regions = [
                self.region(regions[n], in_module=name == "builtin.module") for n in range(len(regions))
            ]
        return op

    def attributes(self, source: Any, op: Op, row: OpInfo) -> bool:
        """False if the bindings cannot hand an attribute over, as with a complex tag or a Latin-1 name."""
        own = _names(row.attributes)
        try:
            for key, attribute in source.attributes.items():
                if key in I32_ARRAYS:
                    op.attrs[key] = tuple(attribute)
                elif key in own:
                    op.attrs[key] = self.decoder.attribute(attribute)
                elif key != _CACHE:
                    op.tags[key] = Handle(attribute)
        except (TypeError, RuntimeError):
            is_constant = op.name == "arith.constant" and len(source.attributes) == 1
            op.attrs["value"] = complex_constant(source, op.result.type) if is_constant else None
            return op.attrs["value"] is not None
        if "disjoint" in own and _is_disjoint(source):
            op.attrs["disjoint"] = UNIT
        # The bindings lack the index dialect, so they hide the properties of its ops.
        return not (own and not op.attrs and op.name.startswith("index."))

    def region(self, source: Any, *, in_module: bool) -> Region:
        given = source.blocks  # a linked list, so only a short one is read by index
        blocks = {given[0]: Block()} if len(given) == 1 else {block: Block() for block in given}
        for block, plain in blocks.items():
            for arg in block.arguments:
                plain.args.append(value := self.value(arg))
                value.loc = arg.location
            plain.ops = [self.op(op.operation, blocks, in_module=in_module) for op in block.operations]
        return reachable_in_order(list(blocks.values()))

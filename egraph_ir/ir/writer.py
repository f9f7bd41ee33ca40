"""From plain IR to MLIR's objects, and on to text or bytecode."""

from __future__ import annotations

import copyreg
import io
from typing import Any, BinaryIO

from egraph_ir.ir.attributes import DYNAMIC, Array, ComplexDense, Handle, Symbol, Weights, spelled
from egraph_ir.ir.bindings import ir, nested_ops, outer_uses, place, position, without_op_classes
from egraph_ir.ir.nodes import TYPE, Block, Location, Module, Op, Region, Value, walk
from egraph_ir.ir.parts import SEGMENTS, passed_values
from egraph_ir.ir.reader import I32_ARRAYS, read
from egraph_ir.ir.types import Type


class InvalidOutput(Exception):
    """A stage made IR that MLIR does not accept. This is a fault in egraph-ir, not in the input."""


def write(module: Module, *, generic: bool = False, debuginfo: bool = False) -> str:
    """The module as verified MLIR text."""
    stream = io.BytesIO()
    print_to(stream, module, generic=generic, debuginfo=debuginfo)
    return stream.getvalue().decode("utf-8", "surrogateescape")


def print_to(file: BinaryIO | str, module: Module, *, generic: bool = False, debuginfo: bool = False) -> None:
    """Given a path, MLIR writes the file itself, which takes half the time."""
    materialize(module, locations=debuginfo).print(
        file=file,
        binary=True,
        enable_debug_info=debuginfo,
        print_generic_op_form=generic or any(map(_has_no_custom_form, walk(module.op))),
        assume_verified=True,
    )


def _has_no_custom_form(op: Op) -> bool:
    """MLIR 22 prints `%0#1` among the default operands of a `cf.switch`, but cannot parse it there."""
    passed = passed_values(op)[0] if op.name == "cf.switch" and op.foreign is None else []
    return any(value.op is not None and len(value.op.results) > 1 for value in passed)


def write_bytecode(module: Module) -> bytes:
    stream = io.BytesIO()
    write_bytecode_to(stream, module)
    return stream.getvalue()


# MLIR's objects do not pickle, so a module travels as bytecode.
copyreg.pickle(Module, lambda module: (read, (write_bytecode(module), module.name)))


def write_bytecode_to(file: BinaryIO | str, module: Module) -> None:
    materialize(module, locations=True).write_bytecode(file)


@without_op_classes()
def materialize(module: Module, *, locations: bool = False) -> Any:
    """The module as a verified MLIR op. `locations` puts the input's file name into its positions."""
    with module.source.module.context, ir.Location.unknown():
        writer = _Writer(module, locations)
        op = writer.op(module.op, False)
        writer.connect_foreign_ops()
        try:
            op.verify()
        except ir.MLIRError as error:
            first = error.error_diagnostics[0]
            raise InvalidOutput(f"{place(first.location, module.name)}: {first.message}") from None
    return op


class _Writer:
    def __init__(self, module: Module, locations: bool) -> None:
        self.file = module.name if locations else None
        self.types: dict[Type, Any] = module.source.types
        self.weights: dict[Weights, Any] = module.source.weights
        self.attributes: dict[Any, Any] = {}
        self.values: dict[Value, Any] = {}
        self.blocks: dict[Block, Any] = {}
        self.loaded: set[str] = set()  # the ops whose dialects the context has
        self.clones: list[tuple[Op, Any]] = []
        self.patterns: list[Any] = []  # modules that must outlive their clones' first operands

    def type(self, of: Type) -> Any:
        if (known := self.types.get(of)) is None:
            known = self.types[of] = ir.Type.parse(str(of))
        return known

    def attribute(self, value: Any) -> Any:
        try:
            if (known := self.attributes.get(value)) is None:
                known = self.attributes[value] = self._new_attribute(value)
        except TypeError:  # a dictionary has no hash
            return self._new_attribute(value)
        return known

    def _new_attribute(self, value: Any) -> Any:
        match value:
            case Weights():
                from egraph_ir.ir.data import mlir_attribute

                if value not in self.weights:  # MLIR would give a second resource another name
                    self.weights[value] = mlir_attribute(value)
                return self.weights[value]
            case Handle():
                return value.attribute
            case tuple():
                return ir.DenseI64ArrayAttr.get(value)
            case Array():
                return ir.ArrayAttr.get([self.attribute(item) for item in value.items])
            case dict():
                return ir.DictAttr.get({key: self.attribute(item) for key, item in value.items()})
            case str():
                return ir.StringAttr.get(value.encode("utf-8", "surrogateescape"))
            case Symbol():
                return ir.FlatSymbolRefAttr.get(value.name)
        return (
            ir.TypeAttr.get(self.type(value)) if isinstance(value, Type) else ir.Attribute.parse(str(value))
        )

    def location(self, loc: Location) -> Any:
        if loc is None:
            return ir.Location.unknown()
        if self.file and (at := position(loc)):
            return ir.Location.file(self.file.encode(errors="replace").decode(), *at)
        return loc

    def op(self, op: Op, at: Any) -> Any:
        if op.foreign is not None:
            new = self.cloned(op, op.foreign, at)
        elif "disjoint" in op.attrs:
            new = self.parsed(op, at)
        elif isinstance(op.attrs.get("value") or op.attrs.get("initial_value"), ComplexDense):
            new = self.holding_complex(op, at)
        else:
            new = self.created(op, at)
        if op.results:
            self.values.update(zip(op.results, new.results))
        return new

    def created(self, op: Op, at: Any) -> Any:
        attributes = op.attrs | op.tags
        for key, value in attributes.items():
            attributes[key] = ir.DenseI32ArrayAttr.get(value) if key in I32_ARRAYS else self.attribute(value)
        # Without its dialect MLIR would take the op for an unknown one, and not verify it. It lacks `index`.
        if op.name not in self.loaded and not op.name.startswith("index."):
            ir.Context.current.get_dialect_descriptor(op.name.partition(".")[0])
            self.loaded.add(op.name)
        new = ir.Operation.create(
            op.name,
            list(map(self.type, map(TYPE, op.results))),
            list(map(self.values.__getitem__, op.operands)),
            attributes,
            list(map(self.blocks.__getitem__, op.successors)),
            len(op.regions),
            self.location(op.loc),
            at,
        ).operation
        for n, region in enumerate(op.regions):
            self.region(region, new.regions[n])
        return new

    def parsed(self, op: Op, at: Any) -> Any:
        """A disjoint `affine.linearize_index`, whose native property only the parser can set."""
        basis = ", ".join("%x" if size == DYNAMIC else str(size) for size in op.attrs["static_basis"])
        indices = ", ".join(["%x"] * op.attrs[SEGMENTS][0])
        text = f"%x = ub.poison : index %y = affine.linearize_index disjoint [{indices}] by ({basis}) : index"
        return self.last_of(text, op, at)

    def holding_complex(self, op: Op, at: Any) -> Any:
        """A constant or a global, whose elements only the parser can set."""
        types = ", ".join(str(result.type) for result in op.results)
        return self.last_of(f'"{op.name}"() {spelled(op.attrs)} : () -> ({types})', op, at)

    def last_of(self, text: str, op: Op, at: Any) -> Any:
        self.patterns.append(pattern := ir.Module.parse(text))
        new = self.cloned(op, pattern.body.operations[-1], at)
        new.location = self.location(op.loc)
        for key, value in op.tags.items():
            new.attributes[key] = self.attribute(value)
        return new

    def cloned(self, op: Op, source: Any, at: Any) -> Any:
        """A foreign op is cloned because its properties are not among its attributes."""
        new = source.clone(at).operation
        for index, target in enumerate(op.successors):
            new.successors[index] = self.blocks[target]
        for inner in (new, *nested_ops(new)) if self.file else ():
            inner.location = self.location(inner.location)
            for arg in (arg for region in inner.regions for block in region for arg in block.arguments):
                arg.set_location(self.location(arg.location))
        self.clones.append((op, new))
        return new

    def connect_foreign_ops(self) -> None:
        for op, new in self.clones:
            for (user, index), operand in zip(outer_uses(new), op.operands, strict=True):
                user.operands[index] = self.values[operand]

    def region(self, region: Region, target: Any) -> None:
        for block in region:
            types = [self.type(arg.type) for arg in block.args]
            new = target.blocks.append(*types, arg_locs=[self.location(arg.loc) for arg in block.args])
            self.blocks[block] = new
            self.values.update(zip(block.args, new.arguments))
        for block in region:
            at = ir.InsertionPoint(self.blocks[block])
            for op in block.ops:
                self.op(op, at)

"""Replacing the structured ops of a bufferized module by calls of kernels, each written once."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

import numpy as np

from egraph_ir.ir import parts
from egraph_ir.ir.attributes import UNIT, Symbol
from egraph_ir.ir.bindings import place
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.data import array_of, attribute_of
from egraph_ir.ir.nodes import Block, Module, Op, Value, clone, walk
from egraph_ir.ir.types import MemRef, Signature, Strided, Tensor, is_tensor
from egraph_ir.kernels.body import obstacle
from egraph_ir.kernels.fusion import is_fused
from egraph_ir.kernels.generator import ALIGNMENT, generate
from egraph_ir.kernels.kernel import Kernel
from egraph_ir.kernels.operands import layout_of
from egraph_ir.kernels.panels import packed_constant
from egraph_ir.pricing.tiles import HINT, is_packed_early
from egraph_ir.rebuild.prune import prune
from egraph_ir.targets import KERNEL, Target

MAY_OVERLAP = "egraph_ir.may_overlap"  # the attribute of an op whose memrefs came with the input
_VIEWS = {f"memref.{name}" for name in ("cast", "subview", "expand_shape", "collapse_shape")}


@dataclass
class Outlined:
    module: Module
    kernels: list[str] = field(default_factory=list)  # a line for each op that became one
    left: list[str] = field(default_factory=list)  # a line for each linalg op that did not, with the reason
    is_whole: bool = True  # False if a fused op is left, which nothing but the generator can lower


def outline(module: Module, given: Module, target: Target, *, fast_math: bool) -> Outlined:
    """`given` is the module before bufferization, whose globals stay even if no kernel reads them."""
    outlined = Outlined(module)
    kept = {op.attrs["sym_name"] for op in walk(given.op) if op.name == "memref.global" and not op.foreign}
    outlined.module = module.with_op(_SymbolTable(outlined, module.op, kept, target, fast_math).lowered())
    return outlined


class _SymbolTable:
    def __init__(self, outlined: Outlined, op: Op, kept: set[str], target: Target, fast_math: bool) -> None:
        self.outlined, self.op, self.kept, self.target, self.fast_math = outlined, op, kept, target, fast_math
        self.taken = set(map(_name_of, op.body.ops))
        self.globals = {
            one.attrs["sym_name"]: one
            for one in op.body.ops
            if one.name == "memref.global" and "constant" in one.attrs and "initial_value" in one.attrs
        }
        self.made: dict[Hashable, Op] = {}  # the new functions and globals

    def lowered(self) -> Op:
        ops = [self.member(op) for op in self.op.body.ops]
        used = {
            op.attrs["name"].name
            for one in ops
            for op in walk(one)
            if op.name == "memref.get_global" and op.attrs
        }
        unused = {op for name, op in self.globals.items() if name not in used and name not in self.kept}
        made = sorted(self.made.values(), key=lambda op: op.name != "memref.global")
        return self.op.like([], [], [[Block([], [*(op for op in ops if op not in unused), *made])]])

    def member(self, op: Op) -> Op:
        if op.foreign is None and op.name == "builtin.module":
            return _SymbolTable(self.outlined, op, self.kept, self.target, self.fast_math).lowered()
        if op.foreign is not None or op.name != "func.func" or not op.regions[0] or KERNEL in op.tags:
            return op
        function = clone(op, {})
        for block in [
            block for one in walk(function) if one.maps is None for region in one.regions for block in region
        ]:
            block.ops = [new for one in block.ops for new in self.replaced(one)]
        prune(function)
        return function

    def replaced(self, op: Op) -> list[Op]:
        if op.name == "memref.alloc" and op.foreign is None:
            op.attrs["alignment"] = max(
                op.attrs.get("alignment", ALIGNMENT), ALIGNMENT, key=lambda number: number.bits
            )
        if not op.name.startswith("linalg.") or op.name in ("linalg.yield", "linalg.index"):
            return [op]
        where = f"{place(op.loc, self.outlined.module.name)}: '{op.name}'"
        if reason := _reason_to_stay(op):
            self.outlined.left.append(f"{where} stays, since {reason}")
            self.outlined.is_whole &= not is_fused(op)
            op.attrs = {key: value for key, value in op.attrs.items() if key not in (HINT, MAY_OVERLAP)}
            return [op]
        weights = {x: found for x in parts.structured(op).ins if (found := self.elements(x)) is not None}
        kernel, b = Kernel(op, weights, self.target, fast_math=self.fast_math), Builder([], op.loc)
        arguments = [
            self.packed(b, kernel, key, weights[x])
            if isinstance(key, int) and key in kernel.tile.packed and is_packed_early(kernel.nest, key)
            else x
            for key, x in kernel.parameters.items()
        ]
        if (key := kernel.key()) not in self.made:
            signature = Signature(tuple(x.type for x in arguments), ())
            attrs = {
                "sym_name": self.fresh("kernel"),
                "sym_visibility": "private",
                "function_type": signature,
                "no_inline": UNIT,
            }
            self.made[key] = Op("func.func", attrs=attrs, regions=[[generate(kernel, arguments)]], loc=op.loc)
            self.made[key].tags = {KERNEL: UNIT}
        name = self.made[key].attrs["sym_name"]
        self.outlined.kernels.append(f"{where} is @{name}: {kernel.description()}")
        b.op("func.call", arguments, callee=Symbol(name))
        return b.ops

    def elements(self, memref: Value) -> np.ndarray | None:
        """All the elements of the constant global that a memref with a static layout is a view of."""
        of, op = memref.type, memref.op
        if not isinstance(of, MemRef) or None in (*of.shape, layout_of(of).offset, *layout_of(of).strides):
            return None
        while op and op.name in _VIEWS and op.foreign is None:
            op = op.operands[0].op
        found = (
            self.globals.get(op.attrs["name"].name)
            if op and op.name == "memref.get_global" and op.attrs
            else None
        )
        if found is None or found.attrs["type"].layout:
            return None
        array = array_of(found.attrs["initial_value"], found.attrs["type"])
        return None if array is None or not any(array.strides) else array.ravel()

    def packed(self, b: Builder, kernel: Kernel, n: int, elements: np.ndarray) -> Value:
        of = kernel.parameters[n].type
        assert isinstance(of, MemRef)
        panels = packed_constant(kernel.nest, kernel.tile, n, elements, layout_of(of).offset or 0)
        value = attribute_of(panels, Tensor(panels.shape, of.element))
        row = MemRef(panels.shape, of.element)
        if value not in self.made:
            attrs = {
                "sym_name": self.fresh("packed"),
                "sym_visibility": "private",
                "constant": UNIT,
                "alignment": ALIGNMENT,
            }
            self.made[value] = Op(
                "memref.global", attrs=attrs | {"type": row, "initial_value": value}, loc=b.loc
            )
        return b.value("memref.get_global", [], row, name=Symbol(self.made[value].attrs["sym_name"]))

    def fresh(self, stem: str) -> str:
        name = next(name for name in _names(stem, len(self.made)) if name not in self.taken)
        self.taken.add(name)
        return name


def _names(stem: str, number: int) -> Iterator[str]:
    while True:
        yield f"{stem}_{number}"
        number += 1


def _name_of(op: Op) -> str | None:
    if op.foreign is not None and "sym_name" in op.foreign.attributes:
        return getattr(op.foreign.attributes["sym_name"], "value", None)
    return op.attrs.get("sym_name")


def _reason_to_stay(op: Op) -> str | None:
    if op.maps is None:
        return "it has no indexing maps"
    if op.tags:
        return f"it has the attribute '{next(iter(op.tags))}', which a later pass may look for"
    if MAY_OVERLAP in op.attrs:
        return "a memref that it writes may overlap another that it reaches"
    if any(is_tensor(x.type) for inner in walk(op) for x in inner.operands):
        return "it is still on tensors"
    if any(
        isinstance(of := x.type, MemRef) and isinstance(of.layout, str) and of.layout for x in op.operands
    ):
        return "an operand's layout is not strided"
    layouts = [x.type.layout for x in parts.structured(op).outs if isinstance(x.type, MemRef)]
    if any(isinstance(layout, Strided) and 0 in layout.strides for layout in layouts):
        return "a memref that it writes overlaps itself"
    return obstacle(op)

"""What the emitters of single nodes share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from egraph_ir.ir.attributes import Dense, Number
from egraph_ir.ir.builder import TermBuilder
from egraph_ir.ir.nodes import Location, Op, Value
from egraph_ir.ir.parts import Mixed, Slice, groups_of, is_lowerable_expansion, static_shape
from egraph_ir.ir.types import (
    INDEX,
    Float,
    Int,
    Shape,
    Tensor,
    Type,
    Unranked,
    Vector,
    element_of,
    most_static,
    shape_of,
)
from egraph_ir.pricing.alternative import Choice, Mode
from egraph_ir.pricing.sites import Sites
from egraph_ir.rebuild.placement import Placement
from egraph_ir.terms.graph import EClass, Node, Sized


class Emitter(TermBuilder):
    """A builder for one alternative at a time. `finish` moves what it built into the program."""

    def __init__(self, sites: Sites, choice: Choice) -> None:
        super().__init__([])
        self.sites, self.graph, self.choice = sites, sites.graph, choice
        self.placement = Placement()
        self.copies: dict[Value, Value] = {}  # of the input's leaves
        self.affine_indices: set[Value] = set()  # the block arguments of the new affine loops
        self.has_new_views = False  # reshapes or slices that no term stands for, so no rule has seen them

    def finish(self, values: Sequence[Value]) -> list[Value]:
        same: dict[Value, Value] = {}
        for op in self.ops:
            op.operands = [same.get(operand, operand) for operand in op.operands]
            same.update(zip(op.results, self.placement.place(op).results))
        self.ops.clear()
        return [same.get(value, value) for value in values]

    def location(self, node: Node, eclass: EClass) -> Location:
        origin = self.sites.origins.get(node) or self.sites.origins.get(eclass)
        return origin.loc if origin else self.loc

    def of(self, eclass: EClass) -> Value:
        if (value := self.placement.known.get((eclass, Mode.VALUE))) is None:
            value = self.constant(self.graph.types[eclass].type, [self.graph.constants[eclass]])
        return value

    def bits(self, eclass: EClass) -> int | None:
        return self.graph.constants.get(eclass)

    def constant(self, of: Type, bits: Sequence[int]) -> Value:
        assert isinstance(of, Int | Float | Tensor | Vector)
        value = Number(bits[0], of) if isinstance(of, Int | Float) else Dense(tuple(bits), of)
        return self.placement.place(Op("arith.constant", [], [of], {"value": value}, loc=self.loc)).result

    def index(self, value: Mixed) -> Value:
        return value if isinstance(value, Value) else self.constant(INDEX, [value])

    def size(self, tensor: Value, dim: int) -> Value:
        return self.value("tensor.dim", [tensor, self.index(dim)], INDEX)

    def cut(self, tensor: Value, ranges: Mapping[int, tuple[int, Mixed, int]]) -> Value:
        """The slice with this offset, size and stride in some dimensions, and the whole of the others."""
        entries = [
            ranges.get(dim) or (0, self.size(tensor, dim) if own is None else own, 1)
            for dim, own in enumerate(shape_of(tensor.type))
        ]
        part = Slice(*map(list, zip(*entries)))
        of = Tensor(static_shape(part.sizes), element_of(tensor.type))
        return self.sliced("tensor.extract_slice", [tensor], part, [of]).result

    def empty(self, of: Sized) -> Value:
        return self.value("tensor.empty", self.dynamic(*of), of.type)

    def cast(self, value: Value, of: Type) -> Value:
        source = value
        while source.type != of and source.op and source.op.name == "tensor.cast" and not source.op.tags:
            source = source.op.operands[0]
        if source.type == of:
            return source
        if is_alike(source.type, of):
            value = source
            if (operand := _dynamic_expansion_source(value, of)) and value.op:
                self.ops.append(op := value.op.like([operand, *value.op.operands[1:]], [of]))
                return op.result
        if isinstance(value.type, Tensor) and isinstance(of, Tensor) and _clash(value.type.shape, of.shape):
            # In code that never runs: one cast would not verify.
            value = self.value("tensor.cast", [value], Unranked("tensor", of.element))
        return self.value("tensor.cast", [value], of)


def _dynamic_expansion_source(value: Value, of: Type) -> Value | None:
    """For an expansion of a cast, the cast's source, if expanding that gives type `of` with no cast."""
    op = value.op
    if op is None or not op.is_plain("tensor.expand_shape"):
        return None
    cast, shape = op.operands[0].op, shape_of(of)
    if cast is None or not cast.is_plain("tensor.cast"):
        return None
    source = cast.operands[0]
    is_dynamic = [any(shape[dim] is None for dim in group) for group in groups_of(op)]
    fits = (
        is_alike(source.type, cast.result.type)
        and most_static(shape_of(value.type), shape) == shape_of(value.type)
        and is_dynamic == [size is None for size in shape_of(source.type)]
        and is_lowerable_expansion(groups_of(op), shape)
    )
    return source if fits else None


def is_alike(a: Type, b: Type) -> bool:
    """Whether the types are ranked, and differ only in which sizes are static."""
    if not isinstance(a, Tensor) or not isinstance(b, Tensor):
        return False
    return a.encoding == b.encoding and not _clash(a.shape, b.shape)


def _clash(a: Shape, b: Shape) -> bool:
    return len(a) != len(b) or most_static(a, b) != most_static(b, a)

"""Appending new ops to a block."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.attributes import Array, Number, Verbatim
from egraph_ir.ir.nodes import Block, Location, Op, Region, Value
from egraph_ir.ir.parts import SEGMENTS, Mixed, Slice, unmixed
from egraph_ir.ir.types import I64, INDEX, Shape, Tensor, Type, element_of, shape_of


class Builder:
    """Each method appends one op to `ops`, at the location `loc`."""

    def __init__(self, ops: list[Op], loc: Location = None) -> None:
        self.ops, self.loc = ops, loc

    def op(
        self,
        name: str,
        operands: Iterable[Value] = (),
        types: Iterable[Type] = (),
        regions: Iterable[Region] = (),
        **attrs: Any,
    ) -> Op:
        op = Op(name, operands, types, attrs, regions, self.loc)
        self.ops.append(op)
        return op

    def value(self, name: str, operands: Iterable[Value], of: Type, /, **attrs: Any) -> Value:
        op = self.op(name, operands, [of])
        op.attrs = attrs
        return op.result

    def segmented(
        self, name: str, groups: Sequence[Sequence[Value]], types: Iterable[Type] = (), **attrs: Any
    ) -> Op:
        """An op with several lists of operands."""
        attrs[SEGMENTS] = tuple(map(len, groups))
        return self.op(name, [value for group in groups for value in group], types, **attrs)

    def index(self, value: Mixed) -> Value:
        """`value` itself, or a new constant for an integer."""
        if isinstance(value, Value):
            return value
        return self.value("arith.constant", [], INDEX, value=Number(value, INDEX))

    def sliced(self, name: str, leading: Sequence[Value], part: Slice, types: Iterable[Type] = ()) -> Op:
        """An op like `tensor.extract_slice` or `memref.subview`."""
        (offsets, sizes, strides), dynamic = zip(*map(unmixed, part))
        groups = [*([value] for value in leading), *dynamic]
        return self.segmented(
            name, groups, types, static_offsets=offsets, static_sizes=sizes, static_strides=strides
        )

    def regrouped(
        self, name: str, source: Value, groups: Sequence[Sequence[int]], of: Type, sizes: Sequence[Mixed] = ()
    ) -> Value:
        """A `collapse_shape`, or an `expand_shape` to `sizes`."""
        nested = Array(tuple(Array(tuple(Number(dim, I64) for dim in group)) for group in groups))
        if name.endswith("collapse_shape"):
            return self.value(name, [source], of, reassociation=nested)
        static, dynamic = unmixed(sizes)
        return self.value(name, [source, *dynamic], of, reassociation=nested, static_output_shape=static)

    def structured(
        self,
        name: str,
        ins: Sequence[Value],
        outs: Sequence[Value],
        maps: Sequence[AffineMap],
        body: Block,
        **attrs: Any,
    ) -> Op:
        """A structured linalg op, with a result for each tensor in `outs`."""
        if name not in ("linalg.transpose", "linalg.broadcast", "linalg.map", "linalg.reduce"):
            attrs[SEGMENTS] = (len(ins), len(outs))
        types = [out.type for out in outs if isinstance(out.type, Tensor)]
        op = self.op(name, [*ins, *outs], types, [[body]], **attrs)
        op.maps = maps
        return op

    def generic(
        self,
        ins: Sequence[Value],
        outs: Sequence[Value],
        maps: Sequence[AffineMap],
        body: Block,
        reductions: Sequence[int] = (),
    ) -> Op:
        kinds = ["reduction" if dim in reductions else "parallel" for dim in range(maps[0].dims)]
        iterators = Array(tuple(Verbatim(f"#linalg.iterator_type<{kind}>") for kind in kinds))
        return self.structured(
            "linalg.generic",
            ins,
            outs,
            maps,
            body,
            indexing_maps=Array(tuple(maps)),
            iterator_types=iterators,
        )

    def moving(self, name: str, source: Value, out: Value, maps: Sequence[AffineMap], **attrs: Any) -> Op:
        """A named op whose body yields its one input: a fill, copy, transpose or broadcast."""
        args = [Value(element_of(out.type), loc=self.loc) for _ in range(2)]
        body = Block(args, [Op("linalg.yield", args[:1], loc=self.loc)])
        return self.structured(name, [source], [out], maps, body, **attrs)

    def fill(self, value: Value, out: Value, rank: int) -> Op:
        return self.moving("linalg.fill", value, out, [AffineMap(rank, ()), AffineMap.identity(rank)])


class TermBuilder(Builder, ABC):
    """A builder whose operands are the classes of an e-graph. The definitions of ops build with it."""

    @abstractmethod
    def of(self, eclass: Any) -> Value:
        """The value of a class that the op needs."""

    @abstractmethod
    def bits(self, eclass: Any) -> int | None:
        """The constant in a class, if it has one."""

    @abstractmethod
    def cast(self, value: Value, of: Type) -> Value:
        """The value at a type that differs only in which sizes are static."""

    def shaped(self, value: Value, shape: Shape) -> Value:
        assert isinstance(value.type, Tensor)
        return self.cast(value, Tensor(shape, value.type.element, value.type.encoding))

    def mixed(self, eclass: Any, least: int = 0) -> Mixed:
        """An index as an attribute if it is a constant that one may hold, else as a value."""
        number = self.bits(eclass)
        return number if number is not None and least <= number < 1 << 62 else self.of(eclass)

    def dynamic(self, of: Type, sizes: Sequence[Any]) -> list[Value]:
        return [self.of(size) for size, static in zip(sizes, shape_of(of)) if static is None]

"""The tensor dialect."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from egraph_ir.ir import parts
from egraph_ir.ir.attributes import UNIT, Number
from egraph_ir.ir.builder import TermBuilder
from egraph_ir.ir.faults import Undefined, require_shape, require_slice
from egraph_ir.ir.info import OPS, TERMS, Access, Arg, Effects, OpInfo, Sizing, define
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import Mixed, Slice, static_shape, unmixed
from egraph_ir.ir.types import I64, INDEX, Shape, Tensor, Type, most_static, shape_of, with_shape

if TYPE_CHECKING:
    from egraph_ir.ir.elements import Elements, Static

PURE, READS, NESTED, _, TERMINATOR = Effects
READ, SHAPE, VIEW, UPDATE, _OVERWRITE = Access
SLICE = "static_offsets static_sizes static_strides"
EXPANSION = "reassociation static_output_shape"
Many = Sequence[Any]  # of values, classes, sizes or arrays, as the stage has them
Groups = Sequence[Sequence[int]]
_ANY_SIGN = -(1 << 62)
_CHECKED = {"traps": True, "keeps_encoding": True}

define("tensor.generate", NESTED, takes=(Arg.SIZES,), allocates=True)
define("tensor.yield", TERMINATOR)
define("tensor.parallel_insert_slice", READS, SLICE, (READ, UPDATE, Arg.SLICE))


@define("tensor.empty", takes=(Arg.SIZES,), term="Empty", **_CHECKED)
class Empty(OpInfo):
    def may_trap(self, s: Sizing, sizes: Many) -> bool:
        return any((known := s.mixed(size)) is None or known < 0 for size in sizes)

    def evaluate(self, of: Static, sizes: Many) -> Elements:
        return of.unset()


@define("tensor.splat", takes=(Arg.SCALAR, Arg.SIZES), term="Splat", allocates=True, keeps_encoding=True)
class Splat(OpInfo):
    def evaluate(self, of: Static, scalar: Elements, sizes: Many) -> Elements:
        return scalar.spread(of.shape)


@define("tensor.from_elements", takes=(Arg.SCALARS, Arg.SIZES), term="FromElements", allocates=True)
class FromElements(OpInfo):
    def evaluate(self, of: Static, elements: Many, sizes: Many) -> Elements:
        return of.joined([element.reshaped([1]) for element in elements], 0).reshaped(of.shape)


@define("tensor.rank", takes=(SHAPE,), keeps_encoding=True)
class Rank(OpInfo):
    def evaluate(self, of: Static, source: Elements) -> Elements:
        return of.listing(len(source.shape))


@define("tensor.dim", takes=(SHAPE, Arg.INDEX), term="Dim", **_CHECKED)
class Dim(OpInfo):
    def may_trap(self, s: Sizing, source: Any, dim: Any) -> bool:
        return s.mixed(dim) not in range(len(s.shape(source)))

    def evaluate(self, of: Static, source: Elements, dim: Elements) -> Elements:
        return of.listing(source.shape).picked([dim])


@define("tensor.extract", takes=(READ, Arg.INDICES), term="Extract", **_CHECKED)
class Extract(OpInfo):
    def may_trap(self, s: Sizing, source: Any, indices: Many) -> bool:
        pairs = zip(map(s.mixed, indices), s.shape(source))
        return not all(index is not None and 0 <= index < (size or 0) for index, size in pairs)

    def evaluate(self, of: Static, source: Elements, indices: Many) -> Elements:
        return source.picked(indices)


@define("tensor.insert", takes=(Arg.SCALAR, UPDATE, Arg.INDICES), term="Insert", traps=True)
class Insert(OpInfo):
    def evaluate(self, of: Static, scalar: Elements, dest: Elements, indices: Many) -> Elements:
        return dest.updated(dest.inside([index.values for index in indices]), scalar)


@define("tensor.cast", takes=(VIEW,), term="Cast", **_CHECKED)
class Cast(OpInfo):
    def evaluate(self, of: Static, source: Elements) -> Elements:
        return source

    def build(self, e: TermBuilder, of: Type, source: Any) -> Value:
        given, shape = (value := e.of(source)).type, shape_of(of)
        is_ranked = isinstance(given, Tensor) and len(given.shape) == len(shape)
        return e.cast(value, with_shape(of, most_static(shape_of(given), shape)) if is_ranked else of)


@define("tensor.bitcast", takes=(READ,), term="Bitcast", traps=True)
class Bitcast(OpInfo):
    """It is evaluated as `arith.bitcast` is."""

    def term_of(self, op: Op) -> str:
        shapes = [x.type.shape for x in (*op.operands, op.result) if isinstance(x.type, Tensor)]
        return self.term if len(shapes) == 2 and shapes[0] == shapes[1] else ""

    def build(self, e: TermBuilder, of: Type, source: Any) -> Value:
        return e.value(self.name, [e.of(source)], with_shape(of, shape_of(e.of(source).type)))


def _kept_sizes(ranges: Many) -> list[Any]:
    return [entry[1] for entry in ranges if entry[1:]]


def _slice_key(whole: Elements, ranges: Many) -> tuple[Any, ...]:
    """The index that picks a slice, with every dimension kept."""
    import numpy as np

    for extent, entry in zip(whole.shape, ranges, strict=True):
        require_slice(extent, *entry)
    return np.ix_(*(entry[0] + np.arange(*entry[1:2] or [1]) * entry[-1] for entry in ranges))


def slice_operands(e: TermBuilder, ranges: Many, whole: Value, known: Shape = ()) -> tuple[Slice, Shape]:
    """A slice of `whole` and its shape. Sizes that are `known` to be static are written so."""
    part, shape, static = Slice([], [], []), [], iter(known)
    for entry, extent in zip(ranges, shape_of(whole.type)):
        offset, (size, stride) = e.mixed(entry[0]), list[Mixed]((1, 1))
        if entry[1:]:
            size, stride = e.mixed(entry[1]), e.mixed(entry[2], least=_ANY_SIGN)
            size = size if (given := next(static, None)) is None else given
            shape.append(size)
        if extent is not None and _is_outside(offset, size, stride, extent):
            offset = e.index(offset)  # in code that never runs, or an empty slice; it would not verify
        for column, value in zip(part, (offset, size, stride)):
            column.append(value)
    return part, static_shape(shape)


def _is_outside(offset: Mixed, size: Mixed, stride: Mixed, extent: int) -> bool:
    if not isinstance(offset, int):
        return False
    last = offset + (size - 1) * stride if isinstance(size, int) and isinstance(stride, int) else offset
    return offset >= extent or not 0 <= last < extent


@define("tensor.extract_slice", PURE, SLICE, (VIEW, Arg.SLICE), "ExtractSlice", **_CHECKED)
class ExtractSlice(OpInfo):
    def size(self, s: Sizing, dim: int, source: Any, ranges: Many) -> Any:
        return s.mixed(_kept_sizes(ranges)[dim])

    def evaluate(self, of: Static, source: Elements, ranges: Many) -> Elements:
        return source.at(*_slice_key(source, ranges)).reshaped(_kept_sizes(ranges))

    def build(self, e: TermBuilder, of: Type, source: Any, ranges: Many) -> Value:
        part, shape = slice_operands(e, ranges, e.of(source))
        return e.sliced(self.name, [e.of(source)], part, [with_shape(of, shape)]).result


@define("tensor.insert_slice", PURE, SLICE, (READ, UPDATE, Arg.SLICE), "InsertSlice", **_CHECKED)
class InsertSlice(OpInfo):
    def promised(self, s: Sizing, sizes: Many, source: Any, dest: Any, ranges: Many) -> Sequence[Many]:
        return [[s.mixed(size) for size in _kept_sizes(ranges)]]

    def evaluate(self, of: Static, source: Elements, dest: Elements, ranges: Many) -> Elements:
        key = _slice_key(dest, ranges)
        return dest.updated(key, source.reshaped([axis.size for axis in key]))

    def build(self, e: TermBuilder, of: Type, source: Any, dest: Any, ranges: Many) -> Value:
        small, whole = e.of(source), e.of(dest)
        part, shape = slice_operands(e, ranges, whole, shape_of(small.type))
        return e.sliced(self.name, [e.shaped(small, shape), whole], part, [whole.type]).result


def _products(shape: Shape, groups: Groups) -> Shape:
    return tuple(Sizing().combined("*", [shape[dim] for dim in group]) for group in groups)


@define("tensor.expand_shape", PURE, EXPANSION, (Arg.GROUPS, VIEW, Arg.SIZES), "Expand", **_CHECKED)
class Expand(OpInfo):
    def arguments(self, op: Op) -> Many:
        return (
            parts.groups_of(op),
            op.operands[0],
            parts.mixed(op.attrs["static_output_shape"], op.operands[1:]),
        )

    def evaluate(self, of: Static, groups: Groups, source: Elements, sizes: Many) -> Elements:
        require_shape(source.shape, _products(of.shape, groups))
        return source.reshaped(of.shape)

    def build(self, e: TermBuilder, of: Type, groups: Groups, source: Any, sizes: Many) -> Value:
        sizes, value = [e.mixed(size) for size in sizes], e.of(source)
        for group, given in zip(groups, shape_of(value.type)):
            open_dims = [dim for dim in group if not isinstance(sizes[dim], int)]
            rest = math.prod(sizes[dim] for dim in group if dim not in open_dims)
            if given is not None and len(open_dims) == 1 and rest and given % rest == 0:
                sizes[open_dims[0]] = given // rest
        shape = static_shape(sizes)
        value = e.shaped(value, _products(shape, groups))
        return e.regrouped(self.name, value, groups, with_shape(of, shape), sizes)


@define("tensor.collapse_shape", PURE, "reassociation", (Arg.GROUPS, VIEW), "Collapse", **_CHECKED)
class Collapse(OpInfo):
    def size(self, s: Sizing, dim: int, groups: Groups, source: Any) -> Any:
        return s.combined("*", [s.extent(source, one) for one in groups[dim]])

    def evaluate(self, of: Static, groups: Groups, source: Elements) -> Elements:
        return source.reshaped(of.shape)

    def build(self, e: TermBuilder, of: Type, groups: Groups, source: Any) -> Value:
        value = e.of(source) if groups else e.shaped(e.of(source), (1,) * len(shape_of(e.of(source).type)))
        return e.regrouped(self.name, value, groups, with_shape(of, self.inferred(of, groups, value)))


@define("tensor.reshape", takes=(VIEW, Arg.INDEX), term="Reshape", traps=True)
class Reshape(OpInfo):
    def size(self, s: Sizing, dim: int, source: Any, shape: Any) -> Any:
        return s.entry(shape, dim)

    def evaluate(self, of: Static, source: Elements, shape: Elements) -> Elements:
        if min(sizes := shape.values.tolist(), default=0) < 0:
            raise Undefined(f"size {min(sizes)} is negative")
        return source.reshaped(sizes)

    def build(self, e: TermBuilder, of: Type, source: Any, shape: Any) -> Value:
        sizes = e.shaped(e.of(shape), (len(of.shape),)) if isinstance(of, Tensor) else e.of(shape)
        if isinstance((value := e.of(source)).type, Tensor) and isinstance(of, Tensor):
            counts = {Sizing().combined("*", shape_of(one)) for one in (value.type, of)}
            if None not in counts and len(counts) > 1:  # valid only while a size is hidden
                value = e.shaped(value, (None,) * len(shape_of(value.type)))
        return e.value(self.name, [value, sizes], of)


_PADDING = (READ, Arg.MIXED, Arg.MIXED, Arg.BODY)


@define("tensor.pad", NESTED, "static_low static_high nofold", _PADDING, "Pad", traps=True, allocates=True)
class Pad(OpInfo):
    def arguments(self, op: Op) -> Many:
        sides = map(parts.mixed, (op.attrs["static_low"], op.attrs["static_high"]), parts.segments(op)[1:])
        return op.operands[0], *sides, op.body

    def term_of(self, op: Op) -> str:
        crops = any(isinstance(size, int) and size < 0 for side in self.arguments(op)[1:3] for size in side)
        return "" if crops else "KeptPad" if "nofold" in op.attrs else "Pad"

    def size(self, s: Sizing, dim: int, source: Any, low: Many, high: Many, padding: Any) -> Any:
        sides = [s.mixed(side[dim]) for side in (low, high) if side[dim] != 0]
        return s.combined("+", [s.extent(source, dim), *sides])

    def evaluate(self, of: Static, source: Elements, low: Many, high: Many, padding: Elements) -> Elements:
        if min((*low, *high), default=0) < 0:
            raise Undefined("the padding is negative")
        key = [slice(at, at + size) for at, size, _ in zip(low, source.shape, high, strict=True)]
        return padding.spread(of.shape).updated(key, source)

    def build(self, e: TermBuilder, of: Type, source: Any, low: Many, high: Many, padding: Any) -> Value:
        value, sides = e.of(source), [[e.mixed(x, least=_ANY_SIGN) for x in side] for side in (low, high)]
        result = with_shape(of, most_static(self.inferred(of, value, *sides, None), shape_of(of)))
        (before, lows), (after, highs) = map(unmixed, sides)
        op = e.segmented(self.name, [[value], lows, highs], [result], static_low=before, static_high=after)
        op.attrs |= {"nofold": UNIT} if self.term == "KeptPad" else {}
        end = Op("tensor.yield", [e.of(padding)], loc=e.loc)
        op.regions = [[Block([Value(INDEX, loc=e.loc) for _ in low], [end])]]
        return op.result


TERMS["KeptPad"] = dataclasses.replace(OPS["tensor.pad"], term="KeptPad")


@define("tensor.concat", PURE, "dim", (Arg.NUMBER, Arg.TENSORS), "Concat", allocates=True, **_CHECKED)
class Concat(OpInfo):
    def arguments(self, op: Op) -> Many:
        return op.attrs["dim"].bits, op.operands

    def size(self, s: Sizing, dim: int, axis: int, pieces: Many) -> Any:
        return s.combined("+" if dim == axis else "=", [s.extent(piece, dim) for piece in pieces])

    def promised(self, s: Sizing, sizes: Many, axis: int, pieces: Many) -> Sequence[Many]:
        return [(*sizes[:axis], s.extent(piece, axis), *sizes[axis + 1 :]) for piece in pieces]

    def evaluate(self, of: Static, axis: int, pieces: Many) -> Elements:
        return of.joined(pieces, axis)

    def build(self, e: TermBuilder, of: Type, axis: int, pieces: Many) -> Value:
        values = [e.of(piece) for piece in pieces]
        inferred = self.inferred(of, axis, values)
        for n, sizes in enumerate(self.promised(Sizing(), inferred, axis, values)):
            if any(own not in (None, size) for own, size in zip(shape_of(values[n].type), sizes)):
                values[n] = e.shaped(values[n], (None,) * len(sizes))  # it never runs, and would not verify
        result = with_shape(of, most_static(inferred, shape_of(of)))
        return e.value(self.name, values, result, dim=Number(axis, I64))


@define("tensor.gather", PURE, "gather_dims unique", (READ, Arg.INDEX, Arg.NUMBER), allocates=True)
class Gather(OpInfo):
    def arguments(self, op: Op) -> Many:
        """Last come the dimensions that are gathered, and those that the result has after its batch."""
        source, table = (len(shape_of(x.type)) for x in op.operands)
        dims, keeps_units = op.attrs["gather_dims"], len(shape_of(op.result.type)) == table - 1 + source
        return *op.operands, (dims, [dim for dim in range(source) if keeps_units or dim not in dims])

    def size(self, s: Sizing, dim: int, source: Any, table: Any, dims: Groups) -> Any:
        (gathered, kept), batch = dims, len(s.shape(table)) - 1
        if dim < batch:
            return s.extent(table, dim)
        return s.mixed(1) if kept[dim - batch] in gathered else s.extent(source, kept[dim - batch])

    def evaluate(self, of: Static, source: Elements, table: Elements, dims: Groups) -> Elements:
        (gathered, kept), points, batch = dims, of.grid(), len(table.shape) - 1
        found = dict(zip(kept, points[batch:]))
        found |= {dim: table.values[(*points[:batch], n)] for n, dim in enumerate(gathered)}
        return source.at(*source.inside([found[dim] for dim in sorted(found)])).spread(of.shape)

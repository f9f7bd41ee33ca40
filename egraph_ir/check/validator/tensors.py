"""The tensor and memref dialects. One handler serves an op of each where they do the same."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from egraph_ir.check.interpreter.memory import Owner
from egraph_ir.check.validator import arrays
from egraph_ir.check.validator.arithmetic import count_of, is_empty, map_results
from egraph_ir.check.validator.arrays import Allocation, Array, Datum, Index, Ref, Window, within
from egraph_ir.check.validator.machine import Body, Frame, runs
from egraph_ir.check.validator.scalars import Scalar, overflows, resized
from egraph_ir.check.validator.terms import ONE, TRUE, ZERO, Term, constant, every
from egraph_ir.ir.elements import Unsupported
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import groups_of, kept_dims, mixed, segments, sizes_of, slice_of
from egraph_ir.ir.types import I64, Type, element_of, shape_of


def _checked(frame: Frame, sizes: Sequence[Term]) -> Sequence[Term]:
    frame.require(every(size >= 0 for size in sizes), "a size is negative")
    return sizes


def _new_shape(frame: Frame, op: Op, dynamic: Sequence[Any]) -> Sequence[Term]:
    return _checked(frame, frame.integers(sizes_of(shape_of(op.result.type), dynamic)))


@runs("tensor.empty", "bufferization.alloc_tensor", "memref.alloc", "memref.alloca")
def _empty(frame: Frame, op: Op, *_: Datum) -> Any:
    sizes, *others = [op.operands] if op.name == "tensor.empty" else segments(op)
    if op.name == "bufferization.alloc_tensor" and others[0]:
        return frame.values[others[0][0]]
    contents = arrays.unset(_new_shape(frame, op, sizes), element_of(op.result.type))
    if not op.name.startswith("memref"):
        return contents
    owner = Owner.HEAP if op.name == "memref.alloc" else Owner.STACK
    return arrays.allocate(frame.memory, Allocation(owner), contents)


@runs("bufferization.clone")
def _clone(frame: Frame, op: Op, source: Ref) -> Ref:
    return arrays.allocate(frame.memory, Allocation(Owner.HEAP), frame.read(source))


@runs("memref.dealloc")
def _dealloc(frame: Frame, op: Op, buffer: Ref) -> None:
    for root, when in buffer.roots.items():
        cell = frame.memory[root]
        frame.presume(~when | cell.is_live if root.owner is Owner.HEAP else ~when, "it may not be freed")
        frame.memory[root] = cell._replace(is_live=cell.is_live & ~when)


@runs("memref.copy", "bufferization.materialize_in_destination")
def _copy(frame: Frame, op: Op, source: Array | Ref, target: Array | Ref) -> Array | None:
    frame.require_shape(source.shape, target.shape)
    if isinstance(source, Ref) and isinstance(target, Ref):
        p, q = (arrays.any_index(target.shape, name) for name in "kq")
        presume_apart(frame, (target, p), (source, q), within(p + q, target.shape * 2) & ~same(p, q))
    return frame.write(target, frame.read(source).moved(target.shape, tuple))


def same(a: Sequence[Term], b: Sequence[Term]) -> Term:
    return every(map(Term.equals, a, b))


def presume_apart(frame: Frame, written: tuple[Ref, Index], read: tuple[Ref, Index], when: Term) -> None:
    """An op is modelled as reading all before it writes, which is right if these are never one element."""
    if (shared := written[0].shares_with(read[0])).number != 0:
        meet = written[0].address(written[1]).equals(read[0].address(read[1]))
        frame.presume(~(shared & when & meet), "it reads what it writes at another point")


@runs("tensor.splat")
def _splat(frame: Frame, op: Op, value: Scalar, *_: Scalar) -> Array:
    return arrays.uniform(value, _new_shape(frame, op, op.operands[1:]))


@runs("tensor.from_elements")
def _from_elements(frame: Frame, op: Op, *elements: Scalar) -> Array:
    of = element_of(op.result.type)
    return arrays.listed(_new_shape(frame, op, []), of, len(elements), elements.__getitem__)


def _placed(part: Array, whole: Array, offsets: Sequence[Term]) -> Array:
    return whole.patched(Window(offsets, part.shape, [ONE] * len(offsets), range(len(offsets))).locate, part)


def _total(frame: Frame, sizes: Sequence[Term]) -> Term:
    total = ZERO
    for size in sizes:
        frame.require(~overflows("arith.addi", total, size), "a sum of sizes overflows")
        total += size
    return total


@runs("tensor.concat")
def _concat(frame: Frame, op: Op, *parts: Array) -> Array:
    along, shape = op.attrs["dim"].bits, list(parts[0].shape)
    shape[along] = _total(frame, [part.shape[along] for part in parts])
    whole, offsets = parts[0].moved(shape, tuple), [ZERO] * len(shape)
    for before, part in itertools.pairwise(parts):
        frame.require_shape(part.shape, [None if dim == along else size for dim, size in enumerate(shape)])
        offsets[along] += before.shape[along]
        whole = _placed(part, whole, tuple(offsets))
    return whole


def _generated(frame: Frame, op: Op, shape: Sequence[Term], hole: Window | None = None) -> Array:
    body = Body(frame, op)

    def check(inner: Frame, index: Index) -> None:
        inner.guard &= ~hole.locate(index)[0] if hole else TRUE
        body(index, [Scalar(one) for one in index], inner)

    if body.may_trap:
        frame.at_every_point(shape, check)
    return Array(shape, element_of(op.result.type), lambda at: body(at, [Scalar(one) for one in at])[0])


@runs("tensor.generate")
def _generate(frame: Frame, op: Op, *_: Scalar) -> Array:
    return _generated(frame, op, _new_shape(frame, op, op.operands))


@runs("tensor.pad")
def _pad(frame: Frame, op: Op, source: Array, *_: Scalar) -> Array:
    sides = map(mixed, (op.attrs["static_low"], op.attrs["static_high"]), segments(op)[1:])
    low, high = (_checked(frame, frame.integers(side)) for side in sides)
    shape = [_total(frame, sizes) for sizes in zip(low, source.shape, high)]
    hole = Window(low, source.shape, [ONE] * len(low), range(len(low)))
    return _generated(frame, op, shape, hole).patched(hole.locate, source)


def _element(frame: Frame, source: Array, index: Sequence[Term]) -> Scalar:
    frame.require(within(index, source.shape), "an index is out of bounds")
    return source.at(index)


@runs("tensor.dim", "memref.dim")
def _dim(frame: Frame, op: Op, source: Array | Ref, dim: Scalar) -> Scalar:
    rank = len(source.shape)
    sizes = arrays.listed([constant(rank)], I64, rank, lambda position: Scalar(source.shape[position]))
    return _element(frame, sizes, [frame.defined(dim)])


@runs("tensor.rank", "memref.rank")
def _rank(frame: Frame, op: Op, source: Array | Ref) -> Scalar:
    return Scalar(constant(len(source.shape)))


@runs("tensor.cast", "memref.cast")
def _cast(frame: Frame, op: Op, source: Datum) -> Datum:
    return source


def _index(frame: Frame, op: Op, operands: Sequence[Scalar]) -> list[Term]:
    found = map_results(frame, op.attrs["map"], operands) if op.name.startswith("affine") else operands
    return [frame.defined(one) for one in found]


@runs("tensor.extract", "memref.load", "affine.load")
def _extract(frame: Frame, op: Op, source: Array | Ref, *operands: Scalar) -> Scalar:
    return _element(frame, frame.read(source), _index(frame, op, operands))


@runs("tensor.insert", "memref.store", "affine.store")
def _insert(frame: Frame, op: Op, value: Scalar, into: Array | Ref, *operands: Scalar) -> Array | None:
    index, old = _index(frame, op, operands), frame.read(into)
    frame.require(within(index, into.shape), "an index is out of bounds")
    return frame.write(into, old.patched(lambda at: (same(at, index), ()), arrays.uniform(value)))


def window(frame: Frame, op: Op, whole: Sequence[Term], part: Type, *, written: bool) -> Window:
    found = slice_of(op)
    offsets, sizes, steps = map(frame.integers, found)
    for offset, size, step, bound in zip(offsets, sizes, steps, whole):
        is_inside = within([offset, offset + (size - 1) * step], [bound, bound])
        is_inside &= (size > 0) & ~overflows("arith.muli", size - 1, step)
        has_none = size.equals(0) & (offset >= 0) & (offset <= bound)
        frame.require(is_inside | has_none, "a slice is out of bounds")
        if written and step.high >= 0:
            frame.presume(step > 0, "a stride may not be positive")
    return Window(offsets, sizes, steps, kept_dims(found.sizes, shape_of(part)))


@runs("tensor.extract_slice", "memref.subview")
def _extract_slice(frame: Frame, op: Op, source: Array | Ref, *_: Scalar) -> Datum:
    part = window(frame, op, source.shape, op.result.type, written=isinstance(source, Ref))
    if isinstance(source, Array):
        return part.of(source)
    strides = [source.strides[dim] * part.steps[dim] for dim in part.kept]
    start = source.address(part.offsets)
    return source.view(part.shape, strides, start, part.of, lambda old, new: old.patched(part.locate, new))


@runs("tensor.insert_slice")
def _insert_slice(frame: Frame, op: Op, source: Array, into: Array, *_: Scalar) -> Array:
    part = window(frame, op, into.shape, op.operands[0].type, written=True)
    frame.require_shape(source.shape, part.shape)
    return into.patched(part.locate, source)


def _reshaped(frame: Frame, source: Any, shape: Sequence[Term], groups: Sequence[tuple[slice, slice]]) -> Any:
    groups = groups or [(slice(None), slice(None))]
    for new, old in groups:
        frame.require_shape([count_of(frame, shape[new])], [count_of(frame, source.shape[old])])
    if isinstance(source, Array):
        return source.reshaped(shape, groups)
    strides: list[Term] = []
    for new, old in groups:
        spread = [pair for pair in zip(source.shape[old], source.strides[old]) if pair[0] is not ONE]
        touch = every(a[1].equals(b[0] * b[1]) for a, b in itertools.pairwise(spread))
        frame.presume(touch | is_empty(shape), "the dimensions that are merged are not contiguous")
        strides += [stride * (spread[-1][1] if spread else ONE) for stride in arrays.row_major(shape[new])]
    back = [(old, new) for new, old in groups]
    return source.view(
        shape,
        strides,
        source.offset,
        lambda whole: whole.reshaped(shape, groups),
        lambda whole, new: new.reshaped(whole.shape, back),
    )


def _groups(op: Op) -> list[tuple[slice, slice]]:
    """Each dimension of the collapsed side, with those of the expanded side."""
    return [(slice(n, n + 1), slice(group[0], group[-1] + 1)) for n, group in enumerate(groups_of(op))]


@runs("tensor.collapse_shape", "memref.collapse_shape")
def _collapse_shape(frame: Frame, op: Op, source: Array | Ref) -> Any:
    shape = [count_of(frame, source.shape[group]) for _, group in _groups(op)]
    return _reshaped(frame, source, shape, _groups(op))


@runs("tensor.expand_shape", "memref.expand_shape")
def _expand_shape(frame: Frame, op: Op, source: Array | Ref, *_: Scalar) -> Any:
    shape = _checked(frame, frame.integers(mixed(op.attrs["static_output_shape"], op.operands[1:])))
    return _reshaped(frame, source, shape, [(group, dim) for dim, group in _groups(op)])


@runs("tensor.reshape", "memref.reshape")
def _reshape(frame: Frame, op: Op, source: Array | Ref, sizes: Array | Ref) -> Any:
    listed = frame.read(sizes)
    if listed.shape[0].number is None:
        raise Unsupported("a reshape to a dynamic rank")
    shape = [resized(frame.defined(listed.at(at)), I64) for at in arrays.indices(listed.shape)]
    if listed.type.width > 64:
        raise Unsupported(f"sizes of type {listed.type}")
    return _reshaped(frame, source, _checked(frame, shape), [])


@runs("memref.transpose")
def _transpose(frame: Frame, op: Op, source: Ref) -> Ref:
    order = op.attrs["permutation"].positions
    shape = [source.shape[dim] for dim in order]
    return source.view(
        shape,
        [source.strides[dim] for dim in order],
        source.offset,
        lambda whole: whole.moved(shape, lambda at: [at[order.index(dim)] for dim in range(len(at))]),
        lambda whole, new: new.moved(whole.shape, lambda at: [at[dim] for dim in order]),
    )

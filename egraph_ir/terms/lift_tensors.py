"""Terms for the tensor dialect."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from egraph_ir.ir import parts
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import INDEX, Tensor, element_of, shape_of
from egraph_ir.terms.lift_scalars import LIFTS as SCALAR_LIFTS
from egraph_ir.terms.lift_scalars import opaque
from egraph_ir.terms.lifting import Lift, Lifter
from egraph_ir.terms.spelling import spell_numbers
from egraph_ir.terms.table import Term


def own_sizes(lifter: Lifter, op: Op, dynamic: Sequence[Value]) -> list[Term]:
    return [lifter.mixed(size) for size in parts.sizes_of(shape_of(op.result.type), dynamic)]


def _empty(lifter: Lifter, op: Op) -> Sequence[Term]:
    return lifter.result(op, "Empty", own_sizes(lifter, op, op.operands))


def _splat(lifter: Lifter, op: Op) -> Sequence[Term]:
    return lifter.result(op, "Splat", own_sizes(lifter, op, op.operands[1:]), lifter.of[op.operands[0]])


def _from_elements(lifter: Lifter, op: Op) -> Sequence[Term]:
    return lifter.result(op, "FromElements", own_sizes(lifter, op, ()), lifter.list(op.operands))


def _dim(lifter: Lifter, op: Op) -> Sequence[Term]:
    return [lifter.terms.add("Dim", *(lifter.of[operand] for operand in op.operands))]


def _rank(lifter: Lifter, op: Op) -> Sequence[Term]:
    of = op.operands[0].type
    return [lifter.terms.index(len(of.shape))] if isinstance(of, Tensor) else opaque(lifter, op)


def _extract(lifter: Lifter, op: Op) -> Sequence[Term]:
    return lifter.result(op, "Extract", (), lifter.of[op.operands[0]], lifter.list(op.operands[1:]))


def _insert(lifter: Lifter, op: Op) -> Sequence[Term]:
    scalar, dest, *indices = op.operands
    lifter.updates(op.result, dest)
    return lifter.result(
        op, "Insert", lifter.sizes(dest), lifter.of[scalar], lifter.of[dest], lifter.list(indices)
    )


def _cast(lifter: Lifter, op: Op) -> Sequence[Term]:
    source, terms = op.operands[0], lifter.terms
    sizes: Sequence[Term] = lifter.sizes(source)
    if not isinstance(source.type, Tensor):
        sizes = [
            terms.add("Dim", lifter.of[source], terms.index(dim))
            for dim in range(len(shape_of(op.result.type)))
        ]
    return lifter.result(op, "Cast", sizes, lifter.of[source])


def slice_term(lifter: Lifter, op: Op, small: Value) -> tuple[Term, list[Term]]:
    """The slice that an op names, and the sizes of the `small` tensor."""
    part, terms = parts.slice_of(op), lifter.terms
    kept, rest = parts.kept_dims(part.sizes, shape_of(small.type)), terms.add("End")
    for dim, entry in reversed(list(enumerate(zip(*part)))):
        offset, size, stride = map(lifter.mixed, entry)
        rest = (
            terms.add("Keep", offset, size, stride, rest) if dim in kept else terms.add("Drop", offset, rest)
        )
    return rest, [lifter.mixed(part.sizes[dim]) for dim in kept]


def _extract_slice(lifter: Lifter, op: Op) -> Sequence[Term]:
    part, sizes = slice_term(lifter, op, op.result)
    return lifter.result(op, "ExtractSlice", sizes, lifter.of[op.operands[0]], part)


def _insert_slice(lifter: Lifter, op: Op) -> Sequence[Term]:
    source, dest = op.operands[:2]
    lifter.updates(op.result, dest)
    part, sizes = slice_term(lifter, op, source)
    return lifter.result(
        op, "InsertSlice", lifter.sizes(dest), lifter.fitted(source, sizes), lifter.of[dest], part
    )


def _combined(lifter: Lifter, name: str, sizes: Sequence[Term]) -> Term:
    return functools.reduce(functools.partial(lifter.arithmetic, name), sizes)


def _expand(lifter: Lifter, op: Op) -> Sequence[Term]:
    groups = spell_numbers(map(len, parts.groups_of(op)))
    sizes = [lifter.mixed(size) for size in parts.expanded_sizes(op)]
    return lifter.result(op, "Expand", sizes, groups, lifter.of[op.operands[0]])


def _collapse(lifter: Lifter, op: Op) -> Sequence[Term]:
    groups, given = parts.groups_of(op), lifter.sizes(op.operands[0])
    sizes = [
        _combined(lifter, "affine.mul", [given[dim] for dim in group])
        if own is None
        else lifter.terms.index(own)
        for group, own in zip(groups, shape_of(op.result.type))
    ]
    return lifter.result(op, "Collapse", sizes, spell_numbers(map(len, groups)), lifter.of[op.operands[0]])


def _reshape(lifter: Lifter, op: Op) -> Sequence[Term]:
    (source, shape), terms = op.operands, lifter.terms
    sizes, entry = [], element_of(shape.type)
    for dim in range(len(shape_of(op.result.type))):
        size = terms.typed("Extract", entry, (), lifter.of[shape], lifter.list([dim]))
        sizes.append(
            size if entry == INDEX else terms.add("Unary", "arith.index_cast", 0, terms.type(INDEX), size)
        )
    return lifter.result(op, "Reshape", sizes, lifter.of[source], lifter.of[shape])


def _pad(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    *inner, end = op.body.ops
    if end.operands[0] in op.body.args:
        return None
    for constant in inner:
        if constant.name != "arith.constant" or constant.tags or constant.foreign is not None:
            return None
        lifter.of.update(zip(constant.results, SCALAR_LIFTS[constant.name](lifter, constant) or ()))
    source, (low, high) = op.operands[0], parts.padding_of(op)
    if any(isinstance(amount, int) and amount < 0 for amount in (*low, *high)):
        return None
    sizes = [
        _combined(lifter, "affine.add", [size, *(lifter.mixed(side) for side in sides if side != 0)])
        if own is None
        else lifter.terms.index(own)
        for own, size, *sides in zip(shape_of(op.result.type), lifter.sizes(source), low, high)
    ]
    padding = lifter.of[end.operands[0]]
    head = "KeptPad" if "nofold" in op.attrs else "Pad"
    return lifter.result(op, head, sizes, lifter.of[source], lifter.list(low), lifter.list(high), padding)


def _concat(lifter: Lifter, op: Op) -> Sequence[Term]:
    axis, shapes = op.attrs["dim"].bits, [lifter.sizes(operand) for operand in op.operands]
    sizes = [min(column, key=lambda size: lifter.terms.constant(size) is None) for column in zip(*shapes)]
    sizes[axis] = _combined(lifter, "affine.add", [shape[axis] for shape in shapes])
    shared = lifter.refined(op.result.type, sizes)
    pieces = [
        lifter.fitted(operand, (*shared[:axis], shape[axis], *shared[axis + 1 :]))
        for operand, shape in zip(op.operands, shapes)
    ]
    return lifter.result(op, "Concat", sizes, axis, lifter.terms.list(pieces))


def _bitcast(lifter: Lifter, op: Op) -> Sequence[Term]:
    source = op.operands[0]
    if not isinstance(source.type, Tensor) or shape_of(source.type) != getattr(op.result.type, "shape", None):
        return opaque(lifter, op)
    return lifter.result(op, "Bitcast", lifter.sizes(source), lifter.of[source])


def _gather(lifter: Lifter, op: Op) -> Sequence[Term]:
    (term,), terms = opaque(lifter, op), lifter.terms
    if None not in shape_of(op.result.type):
        terms.fact("moves", term, terms.type(op.result.type, terms.sizes[term]), lifter.of[op.operands[0]])
    return [term]


def _with_encodings(lift: Lift, *, allowed: bool) -> Lift:
    """Rules may look into an op on encoded tensors only if `allowed`, and if they share one encoding."""

    def checked(lifter: Lifter, op: Op) -> Sequence[Term] | None:
        encodings = {getattr(value.type, "encoding", None) for value in (*op.operands, *op.results)} - {None}
        if encodings <= {""} or (allowed and len(encodings) == 1):
            return lift(lifter, op)
        return None if op.regions else opaque(lifter, op)

    return checked


_KEEP_ENCODINGS: dict[str, Lift] = {
    "tensor.empty": _empty,
    "tensor.dim": _dim,
    "tensor.rank": _rank,
    "tensor.cast": _cast,
    "tensor.extract": _extract,
    "tensor.extract_slice": _extract_slice,
    "tensor.insert_slice": _insert_slice,
    "tensor.expand_shape": _expand,
    "tensor.collapse_shape": _collapse,
    "tensor.concat": _concat,
}
_PLAIN: dict[str, Lift] = {
    "tensor.splat": _splat,
    "tensor.from_elements": _from_elements,
    "tensor.insert": _insert,
    "tensor.reshape": _reshape,
    "tensor.pad": _pad,
    "tensor.bitcast": _bitcast,
    "tensor.gather": _gather,
}
LIFTS = {
    name: _with_encodings(lift, allowed=name in _KEEP_ENCODINGS)
    for name, lift in (_KEEP_ENCODINGS | _PLAIN).items()
}

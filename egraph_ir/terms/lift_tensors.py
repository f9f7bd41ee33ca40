"""The terms of ops whose definitions give them a constructor, and of the few that need a fact as well."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from egraph_ir.ir.attributes import ComplexDense, Number
from egraph_ir.ir.info import LISTS, Access, Arg, Kind, OpInfo
from egraph_ir.ir.literals import complex_elements
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import constant_of, segments
from egraph_ir.ir.table import info, sized_like
from egraph_ir.ir.types import Float, Int, MemRef, Tensor, shape_of
from egraph_ir.terms.answers_data import flat_position
from egraph_ir.terms.lift_scalars import constant, is_plain, opaque, opaque_terms
from egraph_ir.terms.lifting import Lift, Lifter
from egraph_ir.terms.schema import heads
from egraph_ir.terms.spelling import spell_argument
from egraph_ir.terms.table import Term

_SIZE_OPERANDS = {"memref.alloc": 0, "memref.alloca": 0, "memref.subview": 2}  # which list of operands


def _is_open(row: OpInfo, op: Op) -> bool:
    """Whether the encodings of the op's tensors let rules look into it."""
    encodings = {getattr(value.type, "encoding", None) for value in (*op.operands, *op.results)} - {None}
    return encodings <= {""} or (row.keeps_encoding and len(encodings) == 1)


def _yields_one_value(body: Block) -> bool:
    *inner, end = body.ops
    are_constants = all(op.name == "arith.constant" and not op.tags and op.foreign is None for op in inner)
    return are_constants and end.operands[0] not in body.args


def defined(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    row, terms = info(op), lifter.terms
    head = row.term_of(op) if _is_open(row, op) else ""
    if not op.results or (op.regions and not (head and _yields_one_value(op.body))):
        return None
    if not head:
        return opaque(lifter, op)
    for inner in op.body.ops[:-1] if op.regions else ():
        (lifter.of[inner.result],) = constant(lifter, inner)
    given, sizes = row.arguments(op), row.sizes(lifter, op) if isinstance(op.result.type, Tensor) else []
    promised = iter(row.promised(lifter, sizes, *given))

    def term(kind: Kind, x: Any) -> Term:
        if kind is Access.OVERWRITE:
            lifter.writes(op, x, reads=False)
            return lifter.destinations[op]
        if kind is Access.UPDATE:
            lifter.updates(op.result, x)
        elif kind in (Access.READ, Arg.TENSORS) and (wanted := next(promised, None)) is not None:
            return lifter.fitted(x, wanted)
        return lifter.mixed(x.terminator.operands[0] if kind is Arg.BODY else x)

    given = given[: len(heads()[head].args) - (is_typed := heads()[head].args[0] == "Type")]
    args = [_packed(lifter, kind, arg) for kind, arg in zip(row.takes, row.converted(given, term))]
    if Arg.RESULT in row.takes:
        return [terms.typed(head, op.result.type, (), k, *args[1:]) for k in range(len(op.results))[::-1]]
    return [terms.typed(head, op.result.type, sizes, *args) if is_typed else terms.add(head, *args)]


def _packed(lifter: Lifter, kind: Kind, arg: Any) -> Any:
    """An argument as one term or literal."""
    if kind is not Arg.SLICE:
        return lifter.terms.list(arg) if kind in LISTS else spell_argument(kind, arg)
    rest = lifter.terms.add("End")
    for entry in reversed(arg):
        rest = lifter.terms.add("Keep" if entry[1:] else "Drop", *entry, rest)
    return rest


def is_on_tensors(op: Op) -> bool:
    return bool(op.results) and all(isinstance(x.type, Tensor) and is_plain(x.type) for x in op.operands[:2])


def takes_constants(op: Op) -> bool:
    """Whether an op in the skeleton is built again from its arguments, so that it takes static operands."""
    is_packing = Arg.LAYOUT in info(op).takes and is_on_tensors(op)
    return is_packing or (op.name == "tensor.parallel_insert_slice" and op.foreign is None)


def argument_terms(lifter: Lifter, op: Op, of: dict[Value, Term]) -> list[Any]:
    row = info(op)
    return list(row.converted(row.arguments(op), lambda _, x: of[x] if x in of else lifter.mixed(x)))


def _cast(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    """A cast of what linalg ops write into an empty tensor tells the sizes of that tensor."""
    terms, source = lifter.terms, op.operands[0]
    start = source
    while start.op and start.op.maps is not None:
        start = sized_like(start.op)[start]
    if start is not source and start.op and start.op.name == "tensor.empty":
        for size, claimed in zip(lifter.sizes(source), shape_of(op.result.type)):
            if claimed is not None and terms.constant(size) is None:
                terms.fact("claims", terms.point, size, claimed)
    return defined(lifter, op)


def _from_elements(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    """No rule can make a tensor of complex constants, so the one that lists these elements is made here."""
    found = [one for one in map(_complex_element, op.operands) if one]
    if found and len(found) == len(op.operands) and isinstance(of := op.result.type, Tensor) and is_plain(of):
        value = ComplexDense(tuple(pair for pair, _ in found), found[0][1], of)
        (term,) = opaque(lifter, Op("arith.constant", [], [of], {"value": value}, loc=op.loc))
        lifter.terms.fact("lists", term, lifter.list(op.operands))
    return defined(lifter, op)


def _complex_element(value: Value) -> tuple[tuple[int, int], Int | Float] | None:
    """The bits of the parts of a complex literal or of an element of one, and their type."""
    if (op := value.op) is None or op.tags or op.foreign is not None:
        return None
    if op.name == "complex.constant" and all(isinstance(x, Number) for x in op.attrs["value"].items):
        re, im = op.attrs["value"].items
        return (re.bits, im.bits), re.type
    source = op.operands[0].op if op.name == "tensor.extract" else None
    whole: Any = source.attrs.get("value") if source and not source.tags else None
    if not (pairs := complex_elements(whole)):
        return None
    indices = [-1 if (number := constant_of(x)) is None else number for x in op.operands[1:]]
    position = flat_position(whole.type.shape, indices)
    return None if position is None else (pairs[position], whole.part)


def _rank(lifter: Lifter, op: Op) -> Sequence[Term]:
    of = op.operands[0].type
    return [lifter.terms.index(len(of.shape))] if isinstance(of, Tensor | MemRef) else opaque(lifter, op)


def _memref_size(lifter: Lifter, op: Op) -> Sequence[Term]:
    """A memref's type has no terms, so a size is looked up: in the type, or where the memref was made."""
    memref, dim = op.operands[0], lifter.terms.constant(lifter.of[op.operands[1]])
    while dim is not None and 0 <= dim < len(shape := shape_of(memref.type)):
        if (static := shape[dim]) is not None:
            return [lifter.terms.index(static)]
        maker = memref.op if memref.op and memref.op.foreign is None else None
        if maker and maker.name in _SIZE_OPERANDS:
            sizes = segments(maker)[_SIZE_OPERANDS[maker.name]]
            is_paired = len(sizes) == shape.count(None)
            return [lifter.of[sizes[shape[:dim].count(None)]]] if is_paired else opaque(lifter, op)
        if not maker or maker.name != "memref.cast":
            break
        memref = maker.operands[0]
    return opaque(lifter, op)


def _gather(lifter: Lifter, op: Op) -> Sequence[Term]:
    (term,), terms = opaque(lifter, op), lifter.terms
    if None not in shape_of(op.result.type) and _is_open(info(op), op):
        terms.fact("moves", term, terms.type(op.result.type, terms.sizes[term]), lifter.of[op.operands[0]])
    return [term]


def _softmax(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    if not is_on_tensors(op):
        return None
    return [lifter.declare(opaque_terms(lifter, op)[0], op.result.type, info(op).sizes(lifter, op))]


LIFTS: dict[str, Lift] = {
    "tensor.cast": _cast,
    "tensor.from_elements": _from_elements,
    "tensor.rank": _rank,
    "memref.rank": _rank,
    "memref.dim": _memref_size,
    "tensor.gather": _gather,
    "linalg.softmax": _softmax,
}

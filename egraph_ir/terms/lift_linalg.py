"""Terms for structured ops and `tensor.generate`: the body's ops, typed with the shape of the loops."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir import parts
from egraph_ir.ir.affine import AffineMap, Var
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.table import info
from egraph_ir.ir.types import INDEX, Float, Int, Tensor
from egraph_ir.terms.lift_scalars import constant_term, elementwise_terms, is_plain
from egraph_ir.terms.lifting import Lifter
from egraph_ir.terms.spelling import Loops
from egraph_ir.terms.table import Term


def structured(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    nest = parts.structured(op)
    if not op.results or len(op.results) != len(nest.outs) or not _can_lift(op):
        return None
    maps = [*nest.out_maps, *nest.maps[: len(nest.ins)]]  # a dynamic loop takes the size of an output
    if not all(extents := parts.loop_extents(maps, map(lifter.sizes, nest.outs + nest.ins))):
        return None
    sizes, reductions = [lifter.combined("=", one) for one in extents], parts.reduction_dims(op)
    yielded = nest.body.terminator.operands
    computed = {value for value in yielded if value.op in nest.body.ops}
    permutes = all(one.is_permutation for one in nest.out_maps)
    # Results that are computed together stay together, or each would repeat what they share.
    if reductions or not permutes or (len(computed) > 1 and nest.rank):
        return _updates(lifter, op, nest, sizes, reductions)
    return [_parallel(lifter, op, nest, sizes, n) for n in range(len(op.results))]


def generate(lifter: Lifter, op: Op) -> Sequence[Term] | None:
    if not _can_lift(op):
        return None
    body = _Body(lifter, info(op).sizes(lifter, op), range(len(op.body.args)))
    body.of = {arg: body.typed("Iota", arg, dim) for dim, arg in enumerate(op.body.args)}
    result = body.lift(op)
    for term in body.of.values():
        lifter.terms.fact("pointwise", term)
    return result


def _can_lift(op: Op) -> bool:
    """Whether the op works on plain tensors of numbers, with a body of ops that terms can express."""
    if not all(
        isinstance(value.type, Tensor | Int | Float) and is_plain(value.type)
        for value in (*op.operands, *op.results)
    ):
        return False
    values = [*op.body.args, *(result for inner in op.body.ops for result in inner.results)]
    return all(isinstance(value.type, Int | Float) for value in values) and all(
        map(_is_scalar_op, op.body.ops[:-1])
    )


def _is_scalar_op(op: Op) -> bool:
    if op.tags or op.foreign is not None:
        return False
    if op.name == "arith.constant":
        return isinstance(op.attrs["value"], Number)
    return (
        info(op).elementwise
        or op.name in ("linalg.index", "tensor.dim")
        or (op.name == "tensor.extract" and is_plain(op.operands[0].type))
    )


def _parallel(lifter: Lifter, op: Op, nest: parts.Structured, sizes: list[Term], n: int) -> Term:
    """Result `n`, with the loops renumbered so that it is written in order."""
    order = [dim for dim in nest.out_maps[n].positions if dim is not None]
    positions = [order.index(dim) for dim in range(nest.rank)]
    body = _Body(lifter, [sizes[dim] for dim in order], positions)
    renumbered = AffineMap.picking(nest.rank, positions)
    body.pending = {
        arg: (x, one.after(renumbered)) for arg, x, one in zip(nest.body.args, op.operands, nest.maps)
    }
    term, out = body.lift(op)[n], nest.outs[n]
    if len(op.results) == 1:
        lifter.writes(op, out, reads=nest.body.args[-1] in body.of)
    if op.name == "linalg.copy" and len(nest.body.ops) == 1:
        return lifter.terms.typed("Copy", out.type, body.sizes, term, lifter.fitted(out, body.sizes))
    return term


def _updates(
    lifter: Lifter, op: Op, nest: parts.Structured, sizes: list[Term], reductions: list[int]
) -> list[Term]:
    terms, body = lifter.terms, _Body(lifter, sizes, range(nest.rank))
    body.pending = {arg: (x, one) for arg, x, one in zip(nest.body.args, nest.ins, nest.maps)}
    body.of = {arg: body.typed("Acc", arg, n) for n, arg in enumerate(nest.body.args[len(nest.ins) :])}
    for result, out in zip(op.results, nest.outs):
        lifter.updates(result, out)
    loops = Loops(tuple(nest.out_maps), tuple(reductions)).spelling()
    shared = terms.list(sizes), lifter.list(nest.outs), terms.list(body.lift(op))
    return [
        terms.typed("Reduce", out.type, lifter.sizes(out), loops, "", n, *shared)
        for n, out in enumerate(nest.outs)
    ]


class _Body:
    """Lifts scalar ops to tensors of `sizes`. The op's loop `d` is dimension `positions[d]` of those."""

    def __init__(self, lifter: Lifter, sizes: Sequence[Term], positions: Sequence[int]) -> None:
        self.lifter, self.sizes, self.positions = lifter, tuple(sizes), positions
        self.of: dict[Value, Term] = {}
        self.pending: dict[Value, tuple[Value, AffineMap]] = {}  # arguments, until they are used

    def typed(self, head: str, like: Value, *args: object) -> Term:
        return self.lifter.terms.typed(head, Tensor((), like.type), self.sizes, *args)

    def term(self, value: Value) -> Term:
        if value not in self.of:
            source, through = self.pending.get(value, (value, None))
            if through is not None and isinstance(source.type, Tensor):
                self.of[value] = self.view(value, source, through)
            elif (bits := self.lifter.terms.constant(self.lifter.of[source])) is not None:
                self.of[value] = self.typed("Const", value, bits)
            else:
                self.of[value] = self.typed("Splat", value, self.lifter.of[source])
        return self.of[value]

    def view(self, like: Value, source: Value, through: AffineMap) -> Term:
        given, one = self.lifter.sizes(source), self.lifter.terms.index(1)
        if len(given) == len(self.sizes):  # index 0 of a unit dimension is that dimension's loop
            units = [
                a == b == one and result == 0 for a, b, result in zip(given, self.sizes, through.results)
            ]
            results = (Var(dim) if unit else through.results[dim] for dim, unit in enumerate(units))
            through = AffineMap(through.dims, tuple(results))
        if through.is_identity and given == self.sizes:
            return self.lifter.of[source]
        return self.typed("View", like, through, self.lifter.of[source])

    def lift(self, owner: Op) -> list[Term]:
        # The body of a named op is not in the text, so it has no locations of its own.
        block, is_written = owner.body, not parts.has_implied_body(owner)
        for op in block.ops[:-1]:
            for result, term in zip(op.results, self.op(op)):
                self.of[result] = term
                self.lifter.origins.setdefault(term, op if is_written else owner)
        return [self.term(value) for value in block.terminator.operands]

    def op(self, op: Op) -> list[Term]:
        terms = self.lifter.terms
        if op.name == "arith.constant":
            return [constant_term(terms, Tensor((), op.result.type), self.sizes, [op.attrs["value"].bits])]
        if op.name == "linalg.index":
            return [self.typed("Iota", Value(INDEX), self.positions[op.attrs["dim"].bits])]
        if op.name == "tensor.dim":
            return [self.typed("Dims", op.result, self.lifter.of[op.operands[0]], self.term(op.operands[1]))]
        if op.name == "tensor.extract":
            indices = terms.list([self.term(index) for index in op.operands[1:]])
            return [self.typed("Extract", op.result, self.lifter.of[op.operands[0]], indices)]
        types = [Tensor((), result.type) for result in op.results]
        return elementwise_terms(
            terms, op, [self.term(operand) for operand in op.operands], types, self.sizes
        )

"""Structured ops, through their maps and bodies. A reduction keeps its order."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

from egraph_ir.check.validator import arrays
from egraph_ir.check.validator.arithmetic import evaluated, is_empty
from egraph_ir.check.validator.arrays import Array, Index, Ref, any_index, arbitrary, within
from egraph_ir.check.validator.machine import Body, Frame, runs
from egraph_ir.check.validator.scalars import Scalar, poison
from egraph_ir.check.validator.tensors import presume_apart, same
from egraph_ir.check.validator.terms import FALSE, TRUE, ZERO, Term, some, truth
from egraph_ir.ir.affine import AffineMap, divides_by_constants
from egraph_ir.ir.elements import Unsupported
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import body_reads, reduction_dims, structured
from egraph_ir.ir.types import element_of


@runs("linalg.index")
def _index(frame: Frame, op: Op) -> Scalar:
    assert frame.point is not None
    return Scalar(frame.point[op.attrs["dim"].bits])


@runs("linalg.generic")
def _structured(frame: Frame, op: Op, *operands: Any) -> list[Array]:
    nest = _Nest(frame, op, operands)
    outs = operands[nest.count :]
    written = [frame.write(out, nest.result(position)) for position, out in enumerate(outs)]
    return [result for result in written if result is not None]


class Summary(NamedTuple):
    sizes: Index
    step: tuple[Scalar, ...]
    keeps_defined: bool  # the totals are only poison if a start is


class _Nest:
    def __init__(self, frame: Frame, op: Op, operands: Sequence[Any]) -> None:
        parts = structured(op)
        self.maps, self.count, self.body = parts.maps, len(parts.ins), Body(frame, op)
        self.reads = [body_reads(op, position) for position in range(len(operands))]
        self.types = [element_of(value.type) for value in op.operands]
        self.quiet = copy.copy(frame)
        self.quiet.records = False
        self.operands = [frame.read(x) for x in operands]
        sizes: dict[int, Term] = {}
        for of, operand in zip(self.maps, self.operands):
            for dim, size in zip(of.positions, operand.shape):
                if dim is not None:
                    frame.require_shape([size], [sizes.setdefault(dim, size)])
                    sizes[dim] = size if size.kind == "constant" else sizes[dim]
        self.sizes = [sizes[dim] for dim in range(parts.rank)]
        self.reduced = [dim for dim in reduction_dims(op) if dim not in self.maps[-1].positions]
        self.parallel = [dim for dim in range(parts.rank) if dim not in self.reduced]
        for of in parts.out_maps:
            if sorted(x for x in of.positions if x is not None) != self.parallel or not all(
                dim is not None or isinstance(result, int) for dim, result in zip(of.positions, of.results)
            ):
                raise Unsupported(f"'{op.name}' with an output map that is not a permutation")
        if any(of.symbols or not all(map(divides_by_constants, of.results)) for of in self.maps):
            raise Unsupported(f"'{op.name}' with symbols in its maps")
        self.totals: dict[Index, list[Scalar]] = {}
        self.summary: Summary | None = None
        if self.body.may_trap or any(None in of.positions for of in self.maps):
            frame.at_every_point(self.sizes, self._check)
        self._check_overlap(frame, operands)

    def _index(self, of: AffineMap, point: Index) -> Index:
        return tuple([evaluated(self.quiet, result, point) for result in of.results])

    def _inputs(self, point: Index) -> list[Scalar]:
        return [self._element(position, point) for position in range(self.count)]

    def _element(self, position: int, point: Index) -> Scalar:
        if not self.reads[position]:
            return poison(self.types[position])
        return self.operands[position].at(self._index(self.maps[position], point))

    def _starts(self, point: Index) -> list[Scalar]:
        return [self._element(position, point) for position in range(self.count, len(self.operands))]

    def _check(self, frame: Frame, point: Index) -> None:
        for of, operand in zip(self.maps, self.operands):
            if None in of.positions:
                frame.require(within(self._index(of, point), operand.shape), "an index is out of bounds")
        if self.body.may_trap:
            partial = [arbitrary(object(), of) for of in self.types[self.count :]]
            self.body(point, self._inputs(point) + (partial if self.reduced else self._starts(point)), frame)

    def _check_overlap(self, frame: Frame, operands: Sequence[Any]) -> None:
        """One point may read the element that it writes. No other point may, and nothing may reduce it."""
        loaded = [value for value in self.body.frame.values.values() if isinstance(value, Ref)]
        p, q = (any_index(self.sizes, name) for name in "kq")
        for position, out in list(enumerate(operands))[self.count :]:
            if not isinstance(out, Ref):
                continue
            for other in loaded:
                frame.presume(~out.shares_with(other), "its body reads a buffer that it writes")
            for n, other in enumerate(operands):
                if n == position or not isinstance(other, Ref) or out.shares_with(other) is FALSE:
                    continue
                may_meet = n < self.count and not self.reduced
                if n < self.count and not self.reads[n]:
                    continue
                if may_meet and other is out and self.maps[n] == self.maps[position]:
                    continue
                when = within(p + q, self.sizes * 2) & ~(truth(may_meet) & same(p, q))
                ours, theirs = self._index(self.maps[position], p), self._index(self.maps[n], q)
                presume_apart(frame, (out, ours), (other, theirs), when)

    def _point(self, outer: Index, inner: Index) -> Index:
        by_dim = dict(zip(self.parallel + self.reduced, outer + inner))
        return tuple([by_dim[dim] for dim in range(len(self.sizes))])

    def result(self, position: int) -> Array:
        of, old = self.maps[self.count + position], self.operands[self.count + position]
        fixed = [(n, result) for n, result in enumerate(of.results) if isinstance(result, int)]
        is_idle = is_empty([self.sizes[dim] for dim in self.reduced])

        def patch(index: Index) -> tuple[Term, Index]:
            is_written = same([index[n] for n, _ in fixed], [ZERO + result for _, result in fixed])
            return is_written & ~is_idle, tuple([index[of.positions.index(dim)] for dim in self.parallel])

        shape = [self.sizes[dim] for dim in self.parallel]
        return old.patched(patch, Array(shape, old.type, lambda outer: self._totals(outer)[position]))

    def _totals(self, outer: Index) -> list[Scalar]:
        if outer not in self.totals:
            sizes = [self.sizes[dim] for dim in self.reduced]
            count = arrays.static_count(sizes)
            if count > 1 and not self.quiet.run.unrolls:
                return self._summarized(outer)
            if count == float("inf"):
                return self._summarized_at(outer)
            self.quiet.run.solver.expect(count)
            totals = self._starts(self._point(outer, (ZERO,) * len(sizes)))
            for inner in arrays.indices(sizes):
                point = self._point(outer, inner)
                totals = self.body(point, self._inputs(point) + totals)
            self.totals[outer] = totals
        return self.totals[outer]

    def _summary(self, outer: Index, depth: int) -> Summary:
        """The reduction's sizes and its step at these parallel indices. `depth` names its variables."""
        steps = [dim for dim in self.reduced if self.sizes[dim].number != 1]
        sizes = tuple([self.sizes[dim] for dim in steps])
        names = dict(zip(steps, any_index(sizes, f"reduced {depth} ")))
        point = self._point(outer, tuple([names.get(dim, ZERO) for dim in self.reduced]))
        inputs, types = self._inputs(point), self.types[self.count :]

        def step(*, defined: bool) -> tuple[Scalar, ...]:
            partial = [arbitrary(("partial", depth, n), of, defined=defined) for n, of in enumerate(types)]
            return tuple(self.body(point, inputs + partial))

        return Summary(sizes, step(defined=False), all(one.poison is FALSE for one in step(defined=True)))

    def _applied(self, summary: Summary, outer: Index, index: Sequence[Term]) -> list[Scalar]:
        """An uninterpreted function of the start, named by the summary. Equal names mean equal functions."""
        starts = self._starts(self._point(outer, (ZERO,) * len(self.reduced)))
        arguments, found = [*index, *(part for start in starts for part in start)], []
        for n, of in enumerate(self.types[self.count :]):
            value, is_poison = arbitrary((summary, n), of, arguments)
            may_be = some(start.poison for start in starts) if summary.keeps_defined else TRUE
            found.append(Scalar(value, is_poison & may_be))
        return found

    def _summarized(self, outer: Index) -> list[Scalar]:
        """One summary serves all elements, so that a chain of reductions takes linear work."""
        written = self.maps[self.count].positions
        order = [dim for dim in written if dim is not None and self.sizes[dim].number != 1]
        if self.summary is None:
            names = dict(zip(order, any_index([self.sizes[dim] for dim in order], "parallel")))
            self.summary = self._summary(tuple([names.get(dim, ZERO) for dim in self.parallel]), 0)
        return self._applied(self.summary, outer, [outer[self.parallel.index(dim)] for dim in order])

    def _summarized_at(self, outer: Index) -> list[Scalar]:
        """A summary of one element, which is the same in any tile that holds it."""
        solver = self.quiet.run.solver
        solver.depth += 1
        summary = self._summary(outer, solver.depth)
        solver.depth -= 1
        self.totals[outer] = self._applied(summary, outer, [])
        return self.totals[outer]

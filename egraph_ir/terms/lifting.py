"""What the encoders of single ops share."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from egraph_ir.ir.info import Sizing
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed
from egraph_ir.ir.types import INDEX, Tensor, Type, element_of
from egraph_ir.terms.table import Term, Terms


class Lifter(Sizing):
    """The terms of a function's values so far."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.of: dict[Value, Term] = {}
        self.origins: dict[Term, Op] = {}  # the first op that gave each term
        self.destinations: dict[Op, Term] = {}  # for a linalg op: where it could write its result
        self._first_out: dict[Value, Value] = {}

    def mixed(self, value: Mixed) -> Term:
        return self.terms.index(value) if isinstance(value, int) else self.of[value]

    def list(self, values: Sequence[Mixed]) -> Term:
        return self.terms.list(map(self.mixed, values))

    def sizes(self, value: Value) -> tuple[Term, ...]:
        return self.terms.sizes.get(self.of[value], ())

    def extent(self, tensor: Value, dim: int) -> Term:
        if isinstance(tensor.type, Tensor):
            return self.sizes(tensor)[dim]
        return self.terms.add("Dim", self.of[tensor], self.terms.index(dim))

    def entry(self, sizes: Value, dim: int) -> Term:
        terms, of = self.terms, element_of(sizes.type)
        size = terms.typed("Extract", of, (), self.of[sizes], self.list([dim]))
        return size if of == INDEX else terms.add("Unary", "arith.index_cast", 0, terms.type(INDEX), size)

    def combined(self, operator: str, sizes: Sequence[Term]) -> Term:
        if operator == "=":
            is_static = self.terms.constant(sizes[0]) is not None
            return sizes[0] if is_static else min(sizes, key=lambda size: self.terms.constant(size) is None)
        name = "affine.add" if operator == "+" else "affine.mul"
        return functools.reduce(functools.partial(self.arithmetic, name), sizes)

    def refined(self, of: Type, sizes: Sequence[Term]) -> tuple[Term, ...]:
        """The sizes of a type: its own where they are static, else the given ones."""
        shape = of.shape if isinstance(of, Tensor) else ()
        return tuple(size if own is None else self.terms.index(own) for own, size in zip(shape, sizes))

    def result(self, op: Op, head: str, sizes: Sequence[Term], *args: Any) -> Sequence[Term]:
        """The one result of `op`, as a constructor that takes its type first."""
        return [self.terms.typed(head, op.result.type, self.refined(op.result.type, sizes), *args)]

    def unknown_sizes(self, term: Term, of: Type) -> Term:
        """Give a type to a term that has none of its own."""
        terms, shape = self.terms, of.shape if isinstance(of, Tensor) else ()
        sizes = [
            terms.add("Dim", term, terms.index(dim)) if size is None else terms.index(size)
            for dim, size in enumerate(shape)
        ]
        return self.declare(term, of, sizes)

    def declare(self, term: Term, of: Type, sizes: Sequence[Term]) -> Term:
        self.terms.fact("has-type", term, self.terms.type(of, sizes))
        return self.terms.sized(term, sizes)

    def fitted(self, value: Value, sizes: Sequence[Term]) -> Term:
        """The value as an operand that must have these sizes."""
        if self.sizes(value) == tuple(sizes):
            return self.of[value]
        return self.terms.typed("Cast", value.type, sizes, self.of[value])

    def arithmetic(self, name: str, left: Term, right: Term) -> Term:
        """An affine operator on sizes, which costs nothing unless the result is used."""
        return self.terms.add("Binary", name, 0, self.terms.type(INDEX), left, right)

    def updates(self, result: Value, out: Value) -> Value:
        """Note that `result` is written over `out`. Gives the tensor at the start of such writes."""
        self._first_out[result] = self._first_out.get(out, out)
        return self._first_out[result]

    def writes(self, op: Op, out: Value, *, reads: bool) -> None:
        """Note where the op's result goes. If it ignores `out`, that is wherever `out` was written."""
        first = self.updates(op.result, out)
        self.destinations[op] = self.of[out if reads else first]


# The terms of an op's results, or None to leave the op in the skeleton.
Lift = Callable[[Lifter, Op], Sequence[Term] | None]

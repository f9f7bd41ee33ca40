"""The terms and facts that go into an e-graph, each stored once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from egraph_ir.ir.attributes import FLOAT_DTYPES
from egraph_ir.ir.pure import Purity
from egraph_ir.ir.types import INDEX, Complex, Float, Int, Tensor, Type, Vector, element_of
from egraph_ir.terms.schema import Node, make_node
from egraph_ir.terms.spelling import escaped, float_constants

Term = int  # a position in `Terms.rows`


class Terms:
    def __init__(self, purity: Purity | None = None) -> None:
        self.purity = purity or Purity()
        self.rows: list[Node] = []
        self.facts: dict[tuple[Any, ...], None] = {}  # (relation, *arguments), in order
        self.sizes: dict[Term, tuple[Term, ...]] = {}  # of each tensor term
        self.named: dict[str, Any] = {}  # what a string in a term stands for
        self.points: dict[Term, list[int]] = {}  # where in the skeleton the input computes each term
        self.point = 0
        self.most_twins = 0  # Contracts and Additions, past which the laws of algebra make no more
        self.has_cut_chain = False  # whether the rules may miss a fold between two stretches of a chain
        self._ids: dict[tuple[Any, ...], Term] = {}
        self._names: dict[Hashable, str] = {}
        self._types: dict[Hashable, Term] = {}

    def add(self, *row: Any) -> Term:
        term = self._ids.setdefault(row, len(self.rows))
        if term == len(self.rows):
            self.rows.append(make_node(*row))
            self.points[term] = [self.point]
        elif self.points[term][-1:] != [self.point]:
            self.points[term].append(self.point)
        return term

    def fact(self, *row: Any) -> None:
        self.facts[row] = None

    def name(self, key: Hashable, meaning: Any) -> str:
        """A short string for something that has no spelling, or too long a one."""
        name = self._names.setdefault(key, f"#{len(self._names)}")
        self.named.setdefault(name, meaning)
        return name

    def list(self, items: Iterable[Term]) -> Term:
        rest = self.add("Nil")
        for item in reversed(tuple(items)):
            rest = self.add("Cons", item, rest)
        return rest

    def items(self, listed: Term) -> Sequence[Term]:
        """The inverse of `list`."""
        found = []
        while (row := self.rows[listed]).head == "Cons":
            found.append(row.first)
            listed = row.rest
        return found

    def index(self, value: int) -> Term:
        return self.add("Const", self.type(INDEX), value)

    def constant(self, term: Term) -> int | None:
        row = self.rows[term]
        return row.bits if row.head == "Const" else None

    def type(self, of: Type, sizes: Sequence[Term] = ()) -> Term:
        """The term for a type. A tensor takes its shape from `sizes` alone."""
        key = (of.element, of.encoding, *sizes) if isinstance(of, Tensor) else of
        if (term := self._types.get(key)) is None:
            if isinstance(of, Tensor):
                term = self.add("Tensor", self._element(of.element), self.list(sizes), escaped(of.encoding))
            else:
                term = self.add("Scalar", self._element(of))
            self._types[key] = term
        return term

    def typed(self, head: str, of: Type, sizes: Sequence[Term], *args: Any) -> Term:
        """A term whose constructor takes its type first."""
        return self.sized(self.add(head, self.type(of, sizes), *args), sizes)

    def sized(self, term: Term, sizes: Sequence[Term]) -> Term:
        self.sizes[term] = tuple(sizes)
        return term

    def _element(self, of: Type) -> str:
        lane = element_of(of) if isinstance(of, Vector) else of
        if (name := escaped(str(of))) not in self.named:
            self.named[name] = of
            self.fact("is-vector", name, int(isinstance(of, Vector) and isinstance(lane, Int | Float)))
            if isinstance(lane, Int):
                self.fact("int-element", name, lane.width)
                self.fact("is-index", name, int(lane.is_index))
            elif isinstance(of, Complex):
                self.fact("complex-element", name, self._element(of.part))
            elif isinstance(lane, Float) and lane.name in FLOAT_DTYPES:
                self.fact("float-element", name)
                for spelled, bits in float_constants(lane).items():
                    self.fact("float-constant", name, spelled, bits)
        return name

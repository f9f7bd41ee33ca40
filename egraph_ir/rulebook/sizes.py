"""Which dynamic sizes of a rule's arguments are one, because an op needs them to agree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from egraph_ir.terms.schema import Node, make_node
from egraph_ir.terms.table import Term, Terms

Size = tuple[int, int]  # an argument and a dimension


class SharedSizes(Terms):
    """Terms with one size for each group that agrees in `plain`.

    A pattern over these has no casts on its arguments, so it also matches where sizes are known to agree.
    """

    def __init__(self, plain: Terms) -> None:
        super().__init__()
        self.earlier: dict[Size, Size] = {}
        for pair in _agreeing(plain):
            a, b = (self._first(_size(plain, plain.rows[term])) for term in pair)
            if a and b and a != b:
                self.earlier[max(a, b)] = min(a, b)

    def _first(self, size: Size | None) -> Size | None:
        while size in self.earlier:
            size = self.earlier[size]
        return size

    def add(self, *row: Any) -> Term:
        if size := self._first(_size(self, make_node(*row))):
            return super().add("Dim", super().add("Leaf", size[0]), self.index(size[1]))
        return super().add(*row)


def _size(terms: Terms, row: Node) -> Size | None:
    if row.head != "Dim" or terms.rows[row.source].head != "Leaf" or (dim := terms.constant(row.dim)) is None:
        return None
    return terms.rows[row.source].number, dim


def _agreeing(terms: Terms) -> Iterator[tuple[Term, Term]]:
    for term, row in enumerate(terms.rows):
        is_cast = row.head == "Cast" or (row.head == "View" and row.map.is_identity)
        if is_cast and terms.rows[row.source].head == "Leaf":
            yield from zip(terms.sizes[term], terms.sizes[row.source])

"""Which dynamic sizes of a rule's arguments are one, because an op needs them to agree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from egraph_ir.ir.pure import Purity
from egraph_ir.terms.schema import Node, make_node
from egraph_ir.terms.table import Term, Terms

Size = tuple[int, int]  # an argument and a dimension


class RuleTerms(Terms):
    """Terms in which a size has one spelling: not the `Dim` of a computed tensor, nor one with an `earlier`.

    A pattern over these needs no casts between such sizes, so it also matches where they are known to agree.
    """

    def __init__(self, purity: Purity, earlier: dict[Size, Size] | None = None) -> None:
        super().__init__(purity)
        self.earlier = earlier or {}

    def add(self, *row: Any) -> Term:
        node = make_node(*row)
        if size := _first(self.earlier, _size(self, node)):
            return super().add("Dim", super().add("Leaf", size[0]), self.index(size[1]))
        sizes = dict(enumerate(self.sizes.get(node.source, ()))) if node.head == "Dim" else {}
        dim = self.constant(node.dim) if sizes else None
        return sizes[dim] if dim in sizes and self.constant(sizes[dim]) is None else super().add(*row)


def agreeing_sizes(terms: Terms, *, everywhere: bool) -> dict[Size, Size]:
    """For a size, an earlier one that it must equal: by a cast of an argument, or else of any tensor."""
    earlier: dict[Size, Size] = {}
    for pair in _cast_sizes(terms, everywhere):
        a, b = (_first(earlier, _size(terms, terms.rows[term])) for term in pair)
        if a and b and a != b:
            earlier[max(a, b)] = min(a, b)
    return earlier


def _first(earlier: dict[Size, Size], size: Size | None) -> Size | None:
    while size in earlier:
        size = earlier[size]
    return size


def _size(terms: Terms, row: Node) -> Size | None:
    if row.head != "Dim" or terms.rows[row.source].head != "Leaf" or (dim := terms.constant(row.dim)) is None:
        return None
    return terms.rows[row.source].number, dim


def _cast_sizes(terms: Terms, everywhere: bool) -> Iterator[tuple[Term, Term]]:
    for term, row in enumerate(terms.rows):
        is_cast = row.head == "Cast" or (row.head == "View" and row.map.is_identity)
        if is_cast and (everywhere or terms.rows[row.source].head == "Leaf"):
            yield from zip(terms.sizes[term], terms.sizes[row.source])

"""What the terms of an input say of one another: who uses each, and how views read their sources."""

from __future__ import annotations

import functools
from collections import defaultdict

from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.nodes import walk
from egraph_ir.ir.table import may_make_poison
from egraph_ir.ir.types import Shape
from egraph_ir.terms.encoded import Encoded
from egraph_ir.terms.schema import heads
from egraph_ir.terms.spelling import reshape_map
from egraph_ir.terms.table import Term

_ALLOCATIONS = ("bufferization.alloc_tensor", "memref.alloc", "memref.alloca", "memref.realloc")


class Dataflow:
    def __init__(self, encoded: Encoded) -> None:
        self.encoded, self.terms = encoded, encoded.terms
        self.rows = list(encoded.terms.rows)  # without the terms that are added from here on

    @functools.cached_property
    def users(self) -> dict[Term, list[Term]]:
        """The terms that read each one's elements. The skeleton is -1."""
        users: dict[Term, list[Term]] = defaultdict(list)
        for term, (head, *args) in enumerate(self.rows):
            for sort, arg in zip(heads()[head].args, args) if head != "Dim" else ():
                if sort == "Value":
                    users[arg].append(term)
        for root in (term for terms in self.encoded.roots.values() for term in terms):
            users[root].append(-1)
        return users

    @functools.cached_property
    def results(self) -> dict[Term, None]:
        """The terms of the input's own ops, as opposed to those in linalg bodies."""
        return dict.fromkeys(term for terms in self.encoded.floating.values() for term in terms)

    @functools.cached_property
    def may_lapse(self) -> bool:
        """Whether any value may be poison or unset, other than a NaN or an infinity that flags rule out."""
        return any(row[0] == "Empty" and self.users[term] for term, row in enumerate(self.rows)) or any(
            op.name in _ALLOCATIONS or may_make_poison(op, ("overflowFlags",))
            for op in walk(self.encoded.function)
        )

    def shape(self, term: Term) -> Shape:
        return tuple(map(self.terms.constant, self.terms.sizes.get(term, ())))

    def viewed(self, term: Term) -> tuple[AffineMap, Term] | None:
        """The map and the source, if the term is a View, or a reshape that a map can express."""
        match self.terms.rows[term]:
            case ("View", _, through, source):
                return through, source
            case ("Expand" | "Collapse" as head, of, groups, source) if self.terms.rows[of][-1] == "":
                expands = head == "Expand"
                through = reshape_map(groups, self.shape(term if expands else source), expands)
                return None if through is None else (through, source)
        return None

    def detach_new_terms(self) -> None:
        """The input computes none of the terms that were added, so nothing confines them to one place."""
        for term in range(len(self.rows), len(self.terms.rows)):
            self.terms.points[term] = []

"""Cutting long chains of tensor ops into stretches, so that rules which look along a chain do linear work."""

from __future__ import annotations

from collections import Counter

from egraph_ir.terms.table import Term, Terms

STRETCH = 16
LARGE, _STRETCH_IF_LARGE = 2_000, 4  # terms; the work for each link grows with the stretch
# For each constructor that can form a chain, its field for the link before it.
_LINKS = dict.fromkeys(("ExtractSlice", "Pad", "Reshape", "Expand", "Collapse"), "source")
_LINKS |= {"Insert": "dest", "InsertSlice": "dest", "Concat": "sources"}
# A chain of these is composed in every order before the results are found equal, so it is cut sooner.
_COMPOSING, _MOST_COMPOSED = ("ExtractSlice", "Pad"), 5


def state_shallow(terms: Terms) -> None:
    """Every link is `shallow` but the last of each stretch. Those of several operands add up."""
    lengths = Counter[Term]()
    stretch = STRETCH if len(terms.rows) < LARGE else _STRETCH_IF_LARGE
    for term, row in enumerate(terms.rows):
        if row.head == "Cons":
            lengths[term] = lengths[row.first] + lengths[row.rest]
        elif row.head == "Cast":
            lengths[term] = lengths[row.source]
        elif row.head in _LINKS:
            before = getattr(row, _LINKS[row.head])
            composes = row.head in _COMPOSING and terms.rows[before].head in (*_COMPOSING, "Cast")
            weight = max(stretch // _MOST_COMPOSED, 1) if composes else 1
            lengths[term] = _linked(terms, term, lengths[before] + weight, stretch)


def _linked(terms: Terms, term: Term, length: int, stretch: int) -> int:
    """The length of the stretch that goes on from a link."""
    if length < stretch:
        terms.fact("shallow", term)
        return length
    terms.has_cut_chain = True
    return 0

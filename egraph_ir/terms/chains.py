"""Cutting long chains of tensor ops into stretches, so that rules which look along a chain do linear work."""

from __future__ import annotations

from egraph_ir.terms.table import Term, Terms

STRETCH = 16
_LARGE, _STRETCH_IF_LARGE = 2_000, 4  # terms; the work for each link grows with the stretch
# For each constructor that can form a chain, the place in its row of the link before it.
_LINKS = {
    "ExtractSlice": 2,
    "Pad": 2,
    "Reshape": 2,
    "Expand": 3,
    "Collapse": 3,
    "Insert": 3,
    "InsertSlice": 3,
}


def state_shallow(terms: Terms) -> None:
    """Every link is `shallow` but the last of each stretch."""
    depths: dict[Term, int] = {}
    stretch = STRETCH if len(terms.rows) < _LARGE else _STRETCH_IF_LARGE
    for term, row in enumerate(terms.rows):
        if row[0] == "Cons" and (depth := max(depths.get(row[1], 0), depths.get(row[2], 0))):
            depths[term] = depth
        elif row[0] in _LINKS or row[0] == "Concat":
            depths[term] = depths.get(row[_LINKS.get(row[0], 3)], 0) + 1
            if depths[term] % stretch:
                terms.fact("shallow", term)

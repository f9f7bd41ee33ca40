"""The arithmetic that egglog lacks. Each function answers the request of its name."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from egraph_ir.ir.affine import AffineMap, operator_count, plain_variable
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.table import ELEMENTWISE
from egraph_ir.terms import answers_algebra, answers_data, answers_floats, answers_layouts, answers_shapes  # noqa: F401
from egraph_ir.terms.answers_floats import Literal, lane
from egraph_ir.terms.requests import Named, answers
from egraph_ir.terms.spelling import (
    read_loops,
    read_numbers,
    read_op,
    spell_elements,
    spell_numbers,
)

MOST_ORDERS = 6
MOST_NESTED_OPERATORS = 4
_WITH_NAMES: dict[str, Callable[..., int | str | None]] = {
    "NearestInteger": answers_floats.nearest,
    "StoredElement": answers_data.stored_element,
}


@answers
def compute(named: Named, computation: tuple[Any, ...]) -> tuple[int, str] | None:
    """A constant: the bits of every element, or else its elements."""
    kind, *args = computation
    if kind in answers_data.COMPUTATIONS:
        found = answers_data.COMPUTATIONS[kind](*args)
    else:
        found = _WITH_NAMES.get(kind, fold)(named, *args)
    return None if found is None else (found, "") if isinstance(found, int) else (0, found)


def fold(named: Named, spelled: str, element: str, *literals: Literal) -> int | str | None:
    """An elementwise op on constants, where it is defined."""
    from egraph_ir.ir.fold import fold

    name, attrs, result = read_op(spelled)
    if name not in ELEMENTWISE or element.startswith("#"):
        return None
    columns = [[Number(bits, lane(named, of)) for bits in read_numbers(str(xs))] for _, of, xs in literals]
    types: list[Any] = ELEMENTWISE[name].result_types(columns[0][0].type, lane(named, element))
    found = []
    for at in range(max(map(len, columns))):
        if (results := fold(name, attrs, [column[at % len(column)] for column in columns], types)) is None:
            return None
        found.append(results[result].bits)
    return spell_elements(found)


@answers
def compose(inner: AffineMap, outer: AffineMap) -> AffineMap | None:
    """The map that applies `outer` and then `inner`."""
    through = inner.after(outer)
    # A plain loop says that its dimension is just as long, where `d0 + d1` only said that it is long enough.
    if any(
        old is None and plain_variable(new) is not None for old, new in zip(inner.positions, through.results)
    ):
        return None
    # A splat is a View of itself, so without a bound its maps would compose for ever.
    nests = _operators(inner) and _operators(outer)
    return None if nests and _operators(through) > MOST_NESTED_OPERATORS else through


def _operators(of: AffineMap) -> int:
    return sum(map(operator_count, of.results))


@answers
def is_identity(of: AffineMap) -> bool:
    return of.is_identity


@answers
def loop_of(through: AffineMap, result: int) -> int | None:
    """The loop that this result of the map is."""
    return through.positions[result]


@answers
def other_order(spelled: str) -> Iterator[str]:
    """The other orders of a Reduce's loops that keep each sum's order."""
    loops = read_loops(spelled)
    rank, summed = loops.maps[0].dims, list(loops.reductions)
    parallel = [dim for dim in range(rank) if dim not in summed]
    # Each result element must belong to one iteration of the parallel loops, or its updates would move.
    if not summed or not all(set(one.positions) >= set(parallel) for one in loops.maps):
        return
    innermost = [[dim] for dim in reversed(parallel)] + [parallel[-2:], []]
    orders = [[dim for dim in parallel if dim not in inner] + summed + inner for inner in innermost]
    others = list(dict.fromkeys(spell_numbers(order) for order in orders if order != list(range(rank))))
    yield from others[:MOST_ORDERS]

"""Finding the tensors of which only a part needs computing: those that are only sliced, or that repeat."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir.affine import AffineMap, Var, variables
from egraph_ir.ir.types import Tensor, element_count
from egraph_ir.terms.chains import LARGE
from egraph_ir.terms.dataflow import Dataflow
from egraph_ir.terms.spelling import read_loops, spell_numbers
from egraph_ir.terms.table import Term, Terms

_MOST_SLICES = 4  # of one tensor. More of them would hardly leave anything out
_ANY_SIZE = 1009  # stands for a dynamic size
_ELEMENTWISE = ("Unary", "Binary", "Ternary")


def state_partial_uses(flow: Dataflow) -> None:
    count = len(flow.terms.facts)
    _state_repeats(flow)
    sliced = {
        term: row[2]
        for term, row in enumerate(flow.rows)
        if row[0] == "ExtractSlice" and _is_computed(flow, row[2]) and _is_only_sliced(flow, row[2])
    }
    # Slices that share out all of a tensor spare no arithmetic, which in a large function is not worth the
    # time that moving them takes. They still make way for any other.
    spares = len(flow.terms.facts) > count or not all(_is_shared_out(flow, x) for x in sliced.values())
    if spares or len(flow.rows) < LARGE:
        for term in sliced:
            _state_sliced(flow, term, *flow.rows[term][1:])
    for term, row in enumerate(flow.rows) if len(flow.terms.facts) > count else ():
        if row[0] in ("Expand", "Collapse") and (view := flow.viewed(term)):
            flow.terms.fact("reads-through", term, *view)


def _is_only_sliced(flow: Dataflow, term: Term) -> bool:
    users = flow.users[term]
    return len(users) <= _MOST_SLICES and all(x >= 0 and flow.rows[x][0] == "ExtractSlice" for x in users)


def _is_shared_out(flow: Dataflow, term: Term) -> bool:
    whole, *slices = (element_count(flow.shape(x), _ANY_SIZE) for x in (term, *flow.users[term]))
    return sum(slices) == whole


def _is_computed(flow: Dataflow, term: Term) -> bool:
    while view := flow.viewed(term):
        term = view[1]
    return flow.rows[term][0] in (*_ELEMENTWISE, "Reduce")


def _slice(terms: Terms, ranges: Sequence[Sequence[Term]]) -> Term:
    rest = terms.add("End")
    for entry in reversed(ranges):
        rest = terms.add("Keep", *entry, rest)
    return rest


def _state_sliced(flow: Dataflow, term: Term, of: Term, source: Term, part: Term) -> None:
    """A slice that drops dimensions is a collapse of one that drops none, which a rule will find."""
    terms, ranges, groups = flow.terms, list[Sequence[Term]](), list[int]()
    one, dropped = terms.index(1), 0
    while (row := flow.rows[part])[0] != "End":
        ranges.append(row[1:-1] if row[0] == "Keep" else (row[1], one, one))
        groups, dropped, part = (
            *(([*groups, dropped + 1], 0) if row[0] == "Keep" else (groups, dropped + 1)),
            row[-1],
        )
    # A constant index into a unit dimension would read it even where the slice is empty.
    sizes = [size for _, size, _ in ranges]
    if flow.rows[of][-1] or any(whole == 1 and size != one for whole, size in zip(flow.shape(source), sizes)):
        return
    if any(terms.constant(size) is None and size != whole for size, whole in zip(sizes, terms.sizes[source])):
        return  # what it would save is a guess, and static loops would become dynamic
    terms.fact("only-sliced", source, kept := _slice(terms, ranges))
    if len(groups) < len(ranges):
        wide = terms.typed("ExtractSlice", Tensor((), terms.named[flow.rows[of][1]]), sizes, source, kept)
        terms.add("Collapse", of, spell_numbers([*groups[:-1], groups[-1] + dropped] if groups else []), wide)


def _state_repeats(flow: Dataflow) -> None:
    terms, repeats = flow.terms, dict[Term, set[int]]()  # the dimensions along which each tensor is constant
    for term, row in enumerate(flow.rows):
        if not terms.sizes.get(term) or not (dims := _repeats(flow, term, repeats)):
            continue
        repeats[term], shape = dims, flow.shape(term)
        long = {dim for dim in dims if (shape[dim] or 0) > 1}
        is_splat = all(size == 1 or dim in dims for dim, size in enumerate(shape))
        if long and not is_splat and row[0] in (*_ELEMENTWISE, "Reduce") and term in flow.results:
            zero, one = terms.index(0), terms.index(1)
            ranges = [(zero, one if dim in long else size, one) for dim, size in enumerate(terms.sizes[term])]
            first = AffineMap(len(shape), tuple(0 if dim in long else Var(dim) for dim in range(len(shape))))
            terms.fact("repeats", term, row[1 if row[0] == "Reduce" else 3], _slice(terms, ranges), first)


def _repeats(flow: Dataflow, term: Term, repeats: dict[Term, set[int]]) -> set[int]:
    every = set(range(len(flow.terms.sizes[term])))
    match flow.rows[term]:
        case ("Const" | "Splat" | "Acc", *_):
            return every
        case ("Unary" | "Binary" | "Ternary", _, _, _, *operands):
            return every.intersection(*(repeats.get(x, ()) for x in operands))
        case ("View", _, through, source):
            changing = (x for dim, x in enumerate(through.results) if dim not in repeats.get(source, ()))
            return every.difference(*map(variables, changing))
        case ("Reduce", _, loops, _, _, _, inits, bodies) if len(flow.terms.items(inits)) == 1:
            same = repeats.get(flow.terms.items(bodies)[0], ())
            written = read_loops(loops).maps[0].positions
            dims = {dim for dim, loop in enumerate(written) if loop in same and written.count(loop) == 1}
            return (
                dims.intersection(repeats.get(flow.terms.items(inits)[0], ()))
                if same and _covers(flow, term, written)
                else set()
            )
    return set()


def _covers(flow: Dataflow, term: Term, written: Sequence[int | None]) -> bool:
    return all(loop is not None or size == 1 for loop, size in zip(written, flow.shape(term)))

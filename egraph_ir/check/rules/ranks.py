"""Proving a rule about tensors, for all sizes, offsets and strides, at every rank up to `RANK`.

A recursive helper has a meaning here, which is assumed where a rule reads the row and proved where one writes
it. Conditions with no meaning are left out, so a failure is no counterexample: testing finds those.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import z3

from egraph_ir.check.rules import indexed, primitives
from egraph_ir.check.rules.cases import Case, TooManyCases, Unfolder
from egraph_ir.check.rules.indexed import (
    UNSET,
    Misfit,
    Range,
    Sized,
    Slice,
    Stuck,
    Tensor,
    below,
    both,
    call,
    either,
    equal,
    implies,
    kept,
    same,
    zipped,
)
from egraph_ir.check.rules.syntax import Atom, Clause, Expr, Library, Var, calls_in
from egraph_ir.check.rules.tensors import LISTS, SLICES, TYPES, Terms, scalar
from egraph_ir.check.smt.integers import Unprovable
from egraph_ir.check.smt.searching import Answer, Search
from egraph_ir.rules.library import Command
from egraph_ir.terms.schema import heads

EFFORT = 300_000  # Z3's own count of steps for one query
MOST_CHOICES = 6_000  # of ranks, for one rule
# The helper tables that stand for the rules which derive them. The others have a meaning, or are left out.
_UNFOLDED = ("first-range", "facing", "spanned", "regroups", "recast", "no-length")
_UNIONS = ("union", "in-bounds", "may-become")
_SORTS = {
    **{name: "Value" for name, head in heads().items() if head.sort == "Value"},
    **dict.fromkeys(("Nth", "At", "Unset"), "Value"),
    **dict.fromkeys(LISTS, "List"),
    **dict.fromkeys(SLICES, "Slice"),
    **dict.fromkeys(TYPES, "Type"),
}
_SHAPED = {*LISTS, *SLICES, "Tensor", "Nth", "At", "Dim", "Empty", "Splat", "Cast", "Extract", "Insert"}
_SHAPED |= {"ExtractSlice", "InsertSlice", "Pad", "Concat", "Reshape", "View", "Iota", "Copy"}


def is_about_tensors(rule: Command, library: Library) -> bool:
    atoms = (atom for clause in library.clauses[rule] for atom in (*clause.query, *clause.actions))
    return any(call[0] in (*_SHAPED, *_UNFOLDED, *MEANINGS) for call in calls_in(atoms))


def writes_meaning(rule: Command, library: Library) -> bool:
    return any(action[0] in MEANINGS for action in library.actions_of(rule))


class _Unfolder(Unfolder):
    def ways(self, atom: Atom, within: tuple[str, ...]) -> list[Clause]:
        if atom[0] == "regroups":  # whatever op wrote the row, it means a reshape
            v, t, x, how, groups = map(Var.named, ("v", "t", "x", "how", "groups"))
            return [Clause((("=", v, ("Expand", t, groups, x)),), (("regroups", v, t, x, how),))]
        return self.library.derivations[atom[0]] if atom[0] in _UNFOLDED and atom[0] not in within else []


def prove_at_ranks(rule: Command, library: Library) -> bool:
    """Whether the rule can match, and all that it claims holds wherever the terms it matches have values."""
    can_match, solved, count = False, set[str](), itertools.count()
    search = Search()
    try:
        for case in (one for clause in library.clauses[rule] for one in _Unfolder(library).cases(clause)):
            if any(library.receivers(one[0]) and one[0] not in (*_UNIONS, *MEANINGS) for one in case.actions):
                return False
            for match in _matches(case):
                if next(count) > MOST_CHOICES:
                    return False
                if match is None:
                    continue
                if match.goals and (text := match.text()) not in solved:
                    if _model(text, search) is not False:
                        return False
                    solved.add(text)
                can_match = can_match or bool(_model(match.text(with_goals=False), search))
    except (Unprovable, TooManyCases, RecursionError):
        return False
    return can_match


def _model(text: str, search: Search) -> Answer:
    return search.model(z3.And(z3.parse_smt2_string(text, ctx=search.context)), EFFORT, 16)


def _matches(case: Case) -> Iterator[_Match | None]:
    """The case under each sequence of choices, depth first, or None where the choices do not fit."""
    path: list[list[int]] = []  # each choice, and how many there are
    while True:
        depth = itertools.count()

        def choose(count: int, depth: Iterator[int] = depth) -> int:
            if (at := next(depth)) == len(path):
                path.append([0, count])
            return path[at][0]

        match = _Match(case, choose)
        try:
            match.run()
            yield match
        except Stuck:
            yield None
        except Misfit:
            match.goals = ["false"]
            yield match if match.is_goal else None
        while path and path[-1][0] + 1 == path[-1][1]:
            path.pop()
        if not path:
            return
        path[-1][0] += 1


class _Match(Terms):
    def run(self) -> None:
        """Whole terms come first, since they say which forms their parts have."""
        case, inner = self.case, self.case.defining()
        roots = sorted(case.definitions, key=lambda var: var in inner)
        for var in (var for var in roots if _sort(case.definitions[var][0]) == "Value"):
            self.value(var)
        for head, *args in sorted(case.conditions, key=lambda atom: _ORDER.get(atom[0], 0)):
            self._assume(head, *args)
        for var in roots:
            if _sort(case.definitions[var][0]) or case.definitions[var][0][0] in primitives.FUNCTIONS:
                self.any(var, case.definitions[var][0])
        self.is_goal = True
        for head, *args in case.actions:
            if head in MEANINGS:
                MEANINGS[head](self, *args)
            elif head in ("lo", "hi"):
                self._bound(head, *args)
            elif head == "may-become":
                old, new = map(self.value, args)
                self.equate(old.type, new.type)
                self.agree(old, new, lambda a, b: either(equal(a, UNSET), equal(a, b)))
            elif head in _UNIONS:
                self.equate(*(self.any(side, args[-1]) for side in args))

    def any(self, expr: Expr, like: Expr) -> object:
        if expr in self.known:
            return self.known[expr]
        readers: dict[str, Any] = {
            "List": self.items,
            "Slice": self.slice,
            "Type": self.type,
            "Value": self.value,
        }
        return readers.get(_sort(expr) or _sort(like), self.number)(expr)

    def _assume(self, head: str, *args: Expr) -> None:
        if head in MEANINGS:
            MEANINGS[head](self, *args)
        elif head == "has-type":
            self.match(args[1], self.value(args[0], self.known.get(args[1])).type)
        elif head in ("lo", "hi"):
            self._bound(head, *args)
        elif head in ("shape", "extents"):  # an entry that is not negative is the size
            sizes = self.ranked(args[0]).sizes if head == "shape" else self.numbers(args[0])
            self.known.setdefault(args[1], sizes)
        elif head == "vec-contains" and args[1] == 0:
            self.state(either(*(equal(size, "0") for size in self.known[args[0]])))
        elif head == "=" and (sort := _sort(args[0]) or _sort(args[1])):
            pattern, term = sorted(args, key=lambda side: side[0] not in ("Point", "Const"))
            self.match(pattern, self.any(term, pattern), sort)
        elif head in primitives.COMPARISONS:
            may_be_numbers = all(isinstance(self.known.get(side, ""), str) for side in args)
            if may_be_numbers and not any(self.is_free(side) or _sort(side) for side in args):
                self.state(call(head.replace("!=", "distinct"), *map(self.number, args)))
        elif head in _SORTS:
            self.any((head, *args), ())
        elif head in _ANSWERS:
            _ANSWERS[head](self, *args)

    def _bound(self, head: str, x: Expr, bound: Expr) -> None:
        tensor, number = self.value(x), self.number(bound)
        self.everywhere(tensor, lambda index: call("<=" if head == "lo" else ">=", number, tensor.at(index)))

    def alike(self, a: Expr, b: Expr) -> tuple[Slice, Slice]:
        """Two slices of one tensor."""
        first = self.slice(a, len(self.known[b]) if b in self.known else None)
        second = self.slice(b, len(first))
        if len(first) != len(second):
            raise Stuck
        return first, second


def _sort(expr: Expr) -> str:
    return _SORTS.get(expr[0], "") if isinstance(expr, tuple) and expr else ""


def _filled(m: _Match, v: Expr, c: Expr) -> None:
    """Each element of `v` is `c`."""
    _is_filled(m, m.ranked(v), c)


def _is_filled(m: _Match, tensor: Tensor, c: Expr) -> None:
    value = m.operand(c, Sized(tensor.type.element)).at()
    m.everywhere(tensor, lambda index: equal(tensor.at(index), value))


def _all_filled(m: _Match, xs: Expr, c: Expr) -> None:
    for tensor in m.items(xs, lambda: m.any_type(m.choose(indexed.RANK + 1))):
        _is_filled(m, tensor, c)


def _refilled(m: _Match, v: Expr, t: Expr, c: Expr) -> None:
    m.match(t, m.ranked(v).type)
    _filled(m, v, c)


def _moves(m: _Match, v: Expr, t: Expr, x: Expr) -> None:
    """`v` has type `t`, and each of its elements is one of `x`. As a goal, one that was read."""
    result = m.ranked(v)
    source, witness = m.ranked(x, element=result.type.element), m.fresh()
    m.match(t, result.type)

    def is_moved(index: indexed.Index) -> str:
        element = result.at(index)
        some = tuple(m.function(f"{witness}_{dim}", *index) for dim in range(len(source.sizes)))
        places = list(source.read) if m.is_goal else [some]
        return either(*(both(below(at, source.sizes), equal(element, source.at(at))) for at in places))

    m.everywhere(result, is_moved)


def _holds(m: _Match, v: Expr, x: Expr, s: Expr) -> None:
    """That slice of `v` is `x`."""
    whole = m.ranked(v)
    part = m.sliced(whole, m.slice(s, len(whole.sizes)))
    held = m.operand(x, part.type)
    m.everywhere(held, lambda index: equal(part.at(index), held.at(index)))


def _covers(m: _Match, s: Expr, ns: Expr) -> None:
    part = m.slice(s)
    m.match(ns, tuple(scalar(one.size) for one in part), "List")
    m.state(*(same([one.offset, one.stride], ["0", "1"]) for one in part))


def _inside(m: _Match, a: Expr, b: Expr, c: Expr) -> None:
    """`b` is slice `c` of `a`. It is in bounds there, unless a size is negative."""
    outer, part = m.alike(a, b)
    inner = m.slice(c, len(kept(outer)))
    try:
        m.equate(indexed.nested(outer, inner), part)
    except Stuck:
        raise Misfit from None
    m.state(*(either(call("<", one.size, "0"), one.fits(size)) for one, size in zip(inner, kept(outer))))


def _apart(m: _Match, a: Expr, b: Expr) -> None:
    """In some dimension, the two ranges have no index in common."""

    def differ(x: Range, y: Range, i: str, j: str) -> str:
        return implies(below([i, j], [x.size, y.size]), call("distinct", x.at(i), y.at(j)))

    pairs = list(zip(*m.alike(a, b)))
    if m.is_goal:
        points = [(m.fresh(), m.fresh()) for _ in pairs]
        for one, position in zip(itertools.chain(*pairs), itertools.chain(*points)):
            m.positions[one][position] = None
        m.state(either(*(differ(*pair, *point) for pair, point in zip(pairs, points))))
    elif not pairs:
        raise Misfit
    else:
        x, y = pairs[m.choose(len(pairs))]
        m.universal.append(
            lambda: [differ(x, y, i, j) for i in ["0", *m.positions[x]] for j in ["0", *m.positions[y]]]
        )


def _all_zero(m: _Match, xs: Expr) -> None:
    m.state(*(equal(one, "0") for one in m.numbers(xs)))


def _crossed(m: _Match, s: Expr, ms: Expr, ns: Expr, low: Expr, high: Expr, *found: Expr) -> None:
    """If `s` lies in the padded sizes, then it takes what `new` takes of the source, padded with the rest."""
    part = m.slice(s)
    padded, sizes, before, after = (m.numbers(xs, len(part)) for xs in (ms, ns, low, high))
    new = m.slice(found[0], len(part))
    m.match(found[1], tuple(map(scalar, kept(new))), "List")
    rest = iter(zipped(kept(new), *(m.numbers(xs, len(kept(new))) for xs in found[2:])))
    for old, one, whole, size, a, b in zipped(part, new, padded, sizes, before, after):
        m.equate(old.is_kept, one.is_kept)
        _, front, back = next(rest) if one.is_kept else ("1", "0", "0")
        is_valid = both(
            old.fits(whole), f"(>= {a} 0) (>= {b} 0) (>= {size} 0) (= {whole} (+ {a} {size} {b}))"
        )
        sums = f"(>= {front} 0) (>= {back} 0) (= {old.size} (+ {front} {one.size} {back}))"
        moved = one._replace(offset=indexed.plus(one.offset, a))
        is_same = both(same([front, back, moved.offset, one.stride], ["0", "0", old.offset, old.stride]))
        starts = f"(= {moved.offset} (+ {old.offset} {front})) (or (= {front} 0) (= {one.offset} 0))"
        ends = f"(or (= {back} 0) (= (+ {one.offset} {one.size}) {size}))"
        is_cut = both(same([old.stride, one.stride], ["1", "1"]), starts, ends)
        m.state(implies(is_valid, both(sums, one.fits(size), either(is_same, is_cut))))


MEANINGS: dict[str, Callable[..., None]] = {
    "filled": _filled,
    "all-filled": _all_filled,
    "refilled": _refilled,
    "moves": _moves,
    "holds": _holds,
    "covers": _covers,
    "inside": _inside,
    "apart": _apart,
    "all-zero": _all_zero,
    "crossed": _crossed,
}
# A condition is assumed after those that give its variables their forms.
_ORDER = {"has-type": 1, "shape": 2, "extents": 2, "lo": 3, "hi": 3, "vec-contains": 4}
_ORDER |= dict.fromkeys(("!=", "<", "<=", ">", ">="), 5)


def _view(m: _Match, f: Expr) -> Tensor:
    for term, view in m.known.items():
        if isinstance(term, tuple) and term[0] == "View" and term[2] == f and isinstance(view, Tensor):
            return view
    raise Unprovable


def _compose(m: _Match, g: Expr, f: Expr, h: Expr) -> None:
    outer, inner = _view(m, f), _view(m, g)
    m.state(same(m.ranks(h), [m.ranks(f)[0], m.ranks(g)[1]]))

    def composed(index: indexed.Index) -> str:
        between = m.through(f, index, len(inner.sizes))
        return same(m.through(h, index, indexed.RANK), m.through(g, between, indexed.RANK))

    m.everywhere(outer, composed)


def _loop_of(m: _Match, f: Expr, result: Expr, loop: Expr) -> None:
    view, at = _view(m, f), m.position(result, indexed.RANK)
    dim = m.position(loop, len(view.sizes))
    if at >= indexed.RANK or dim >= len(view.sizes):
        raise Misfit
    m.everywhere(view, lambda index: equal(m.through(f, index, indexed.RANK)[at], index[dim]))


def _crossing(m: _Match, s: Expr, *lists: Expr) -> None:
    for xs in lists:
        zipped(part := m.slice(s), m.numbers(xs, len(part)))


# What a question or Python's answer to one means. That it is right is only tested.
_ANSWERS: dict[str, Callable[..., None]] = {"compose": _compose, "loop-of": _loop_of, "crossing": _crossing}

"""The terms of one case of a tensor rule, at one choice of ranks.

A variable of the query takes the form that its first use needs, or else each form in turn. What a term needs
in order to have a value is stated: so it is assumed in the query, and must be proved in an action.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from egraph_ir.check.rules import indexed
from egraph_ir.check.rules.cases import Case
from egraph_ir.check.rules.indexed import (
    RANK,
    UNSET,
    Index,
    Misfit,
    Query,
    Range,
    Sized,
    Slice,
    Stuck,
    Tensor,
    below,
    call,
    choice,
    equal,
    kept,
    plus,
    same,
    zipped,
)
from egraph_ir.check.rules.syntax import Expr, Var
from egraph_ir.check.smt.integers import Unprovable

LISTS = ("Nil", "Cons", "Sums", "EachAt")
SLICES = ("End", "Keep", "Drop", "Nested", "Window", "Point", "Shifted")
TYPES = ("Scalar", "Tensor")
_AFFINE: dict[str, Callable[[str, str], str]] = {
    "affine.add": plus,
    "affine.mul": indexed.times,
    "affine.sub": functools.partial(call, "-"),
}
Hint = Callable[[], Sized | None]  # the type that a new element of a list is to have


@functools.cache
def name(text: str) -> str:
    """A number for each string."""
    return str(int.from_bytes(text.encode() + b"\1", "little"))


INDEX = Sized(name("index"))


def scalar(value: str, of: Sized = INDEX) -> Tensor:
    return Tensor(of, lambda _: value)


class Terms(Query):
    def __init__(self, case: Case, choose: Callable[[int], int]) -> None:
        super().__init__()
        self.case, self.choose = case, choose
        self.known: dict[Expr, Any] = {}
        self._open: set[Var] = set()

    def is_free(self, expr: Expr) -> bool:
        return isinstance(expr, Var) and expr not in self.known and expr not in self.case.definitions

    def _get(self, expr: Expr, build: Callable[[Expr], Any], new: Callable[[], Any]) -> Any:
        if expr in self.known:
            return self.known[expr]
        if not isinstance(expr, Var):
            found = build(expr)
        elif expr in self._open or self.is_goal:
            raise Unprovable
        elif expr in self.case.definitions:
            self._open.add(expr)
            first, *others = self.case.definitions[expr]
            found = self.known[expr] = self._get(first, build, new)
            for other in others:
                self.match(other, found)
        else:
            found = new()
        return self.known.setdefault(expr, found)

    def match(self, expr: Expr, value: Any, sort: str = "") -> None:
        """State that a pattern stands for a value."""
        head = expr[0] if isinstance(expr, tuple) else ""
        if expr in self.known or self.is_goal or not (head or isinstance(expr, Var)):
            self.equate(self._like(expr, value, sort), value)
        elif isinstance(expr, Var):
            self.known[expr] = value
            for definition in self.case.definitions.get(expr, ()):
                self.match(definition, value, sort)
        elif head in TYPES:
            if (value.sizes is None) != (head == "Scalar"):
                raise Misfit
            self.match(expr[1], value.element)
            if head == "Tensor":
                self.match(expr[2], tuple(map(scalar, value.sizes)))
        elif head in ("Nil", "End", "Cons", "Keep", "Drop"):
            if bool(value) != bool(expr[1:]) or (head in SLICES[1:] and value[0].is_kept != (head == "Keep")):
                raise Misfit
            if value:
                for part, one in zip(expr[1:-1], value[:1] if head == "Cons" else map(scalar, value[0])):
                    self.match(part, one)
                self.match(expr[-1], value[1:], "List" if head == "Cons" else "Slice")
        elif head == "Point":
            if any(one.is_kept for one in value):
                raise Misfit
            self.match(expr[1], tuple(scalar(one.offset) for one in value))
        elif head == "Const" and value.type.sizes is None:
            self.match(expr[1], value.type)
            self.match(expr[2], value.at())
        else:
            self.equate(self._like(expr, value, sort), value)

    def _like(self, expr: Expr, value: Any, sort: str) -> Any:
        if expr in self.known:
            return self.known[expr]
        if isinstance(value, str):
            return self.number(expr)
        if isinstance(value, Tensor | Sized):
            return self.value(expr, value.type) if isinstance(value, Tensor) else self.type(expr)
        is_slice = sort == "Slice" or (isinstance(expr, tuple) and expr[0] in SLICES)
        return self.slice(expr) if is_slice else self.items(expr)

    def equate(self, a: Any, b: Any) -> None:
        if a is b:
            return
        if any(isinstance(a, kind) != isinstance(b, kind) for kind in (str, Tensor)):
            raise Unprovable
        if isinstance(a, str):
            self.state(equal(a, b))
        elif isinstance(a, Tensor):
            self.equate(a.type, b.type)
            self.agree(a, b, equal)
        elif isinstance(a, tuple) and isinstance(b, tuple):
            for x, y in zipped(a, b):
                self.equate(x, y)
        elif a != b:
            raise Misfit

    def agree(self, a: Tensor, b: Tensor, relation: Callable[[str, str], str]) -> None:
        """State a relation between the elements of two tensors of one type."""
        if self.is_goal and (a.flat or b.flat):
            at = indexed.POINT[0]
            is_inside = below([at], [indexed.count(a.sizes)])
            self.state(indexed.implies(is_inside, relation(self.flat(a, at), self.flat(b, at))))
        elif not a.sizes:
            self.state(relation(a.at(), b.at()))
        else:
            for tensor in (a,) if self.is_goal else (a, b):
                self.everywhere(tensor, lambda index: relation(a.at(index), b.at(index)))

    def number(self, expr: Expr) -> str:
        if isinstance(expr, int | str):
            return name(expr) if isinstance(expr, str) else str(expr) if expr >= 0 else f"(- {-expr})"
        found = self._get(expr, self._primitive, self.fresh)
        if not isinstance(found, str):
            raise Unprovable
        return found

    def _primitive(self, expr: Expr) -> str:
        if not isinstance(expr, tuple):
            return self.number(expr)
        if expr[0] == "vec-length" and expr[1] in self.known:
            return str(len(self.known[expr[1]]))
        if expr[0] not in ("+", "-", "*", "%", "min", "max"):
            return self.fresh()
        a, b = map(self.number, expr[1:])
        if expr[0] == "%":
            return choice(call(">=", a, "0"), call("mod", a, b), f"(- (mod (- {a}) {b}))")
        if expr[0] in ("min", "max"):
            return choice(call("<" if expr[0] == "min" else ">", a, b), a, b)
        return call(expr[0], a, b)

    def position(self, expr: Expr, length: int) -> int:
        """A number that picks a dimension or an entry."""
        if (number := self.number(expr)).isdigit():
            return int(number)
        found = self.choose(length + 1)
        if found < length and isinstance(expr, Var):
            self.known[expr] = str(found)
        is_outside = call("not", below([number], [str(length)]))
        self.hypotheses.append(equal(number, str(found)) if found < length else is_outside)
        return found

    def any_type(self, rank: int | None = None, element: str = "") -> Sized:
        rank = self.choose(RANK + 2) - 1 if rank is None else rank
        return Sized(element or self.fresh(), None if rank < 0 else tuple(self.fresh() for _ in range(rank)))

    def type(self, expr: Expr, hint: Sized | None = None) -> Sized:
        def build(term: Expr) -> Sized:
            if term[0] == "Scalar":
                return Sized(self.number(term[1]))
            length = len(hint.shape) if hint else None
            return Sized(self.number(term[1]), self.numbers(term[2], length))

        found: Sized = self._get(expr, build, lambda: hint or self.any_type())
        self.state(*(call(">=", size, "0") for size in found.sizes or ()))
        return found

    def items(
        self, expr: Expr, hint: Hint = lambda: None, length: int | None = None, room: int = RANK
    ) -> tuple[Tensor, ...]:
        def build(term: Expr) -> tuple[Tensor, ...]:
            if term[0] == "Cons":
                if length == 0:
                    raise Misfit
                first = self.value(term[1], hint())
                return first, *self.items(term[2], hint, length and length - 1, room - 1)
            if term[0] == "Sums":
                a, b = self.numbers(term[1]), self.numbers(term[2])
                if len(a) != len(b):
                    raise Stuck
                return tuple(scalar(plus(x, y)) for x, y in zip(a, b))
            if term[0] == "EachAt":
                index = self.numbers(term[2])
                sources = self.items(term[1], lambda: self.any_type(len(index)))
                return tuple(self._element(x, index) for x in sources)
            if term[0] != "Nil":
                raise Unprovable
            return ()

        def new() -> tuple[Tensor, ...]:
            count = self.choose(max(room, 0) + 1) if length is None else length
            return tuple(self.leaf(hint() or self.any_type()) for _ in range(count))

        return self._get(expr, build, new)

    def numbers(self, expr: Expr, length: int | None = None) -> Index:
        return tuple(self._typed(one, INDEX).at() for one in self.items(expr, lambda: INDEX, length))

    def slice(self, expr: Expr, length: int | None = None, room: int = RANK) -> Slice:
        def build(term: Expr) -> Slice:
            head, *args = term
            if head in ("Keep", "Drop"):
                if length == 0:
                    raise Misfit
                numbers: Any = [self.operand(one, INDEX).at() for one in args[:-1]]
                first = Range(*numbers)._replace(is_kept=head == "Keep")
                return first, *self.slice(args[-1], length and length - 1, room - 1)
            if head == "Nested":
                outer = self.slice(args[0], length)
                return indexed.nested(outer, self.slice(args[1]))
            if head == "Point":
                return tuple(map(Range, self.numbers(args[0], length)))
            if head == "Window":
                offsets = itertools.chain(self.numbers(args[0]), itertools.repeat("0"))
                return tuple(Range(at, size, "1", True) for at, size in zip(offsets, self.numbers(args[1])))
            if head == "Shifted":
                sizes, offset = self.numbers(args[0]), self.operand(args[2], INDEX).at()
                if (axis := self.position(args[1], len(sizes))) >= len(sizes):
                    raise Stuck
                return indexed.shifted(sizes, axis, offset)
            return ()

        def new() -> Slice:
            count, fresh = self.choose(max(room, 0) + 1) if length is None else length, self.fresh
            return tuple(
                Range(fresh(), fresh(), fresh(), True) if self.choose(2) else Range(fresh())
                for _ in range(count)
            )

        return self._get(expr, build, new)

    def value(self, expr: Expr, hint: Sized | None = None) -> Tensor:
        """`hint` is the most general type that the value's user takes."""

        def build(term: Expr) -> Tensor:
            if term[0] in ("Expand", "Collapse") and not self.is_goal:  # Python says whether the groups fit
                return self._Reshape(hint, term[1], term[3])
            if method := getattr(self, f"_{term[0]}", None):
                return method(hint, *term[1:])
            if self.is_goal:
                raise Unprovable
            return self.leaf(hint or self.any_type())

        found = self._get(expr, build, lambda: self.leaf(hint or self.any_type()))
        if not isinstance(found, Tensor):
            raise Unprovable
        return found

    def _typed(self, tensor: Tensor, of: Sized) -> Tensor:
        self.equate(tensor.type, of)
        return tensor

    def operand(self, expr: Expr, of: Sized) -> Tensor:
        return self._typed(self.value(expr, of), of)

    def ranked(self, expr: Expr, rank: int | None = None, element: str = "") -> Tensor:
        """A tensor operand with any sizes."""
        if expr not in self.known:
            self.value(expr, self.any_type(self.choose(RANK + 1) if rank is None else rank, element))
        found: Tensor = self.known[expr]
        if rank not in (None, len(found.type.shape)):
            raise Misfit
        self.state(equal(found.type.element, element) if element else "true")
        return found

    def result(self, expr: Expr, hint: Sized | None) -> Sized:
        """The type of a tensor result."""
        of = self.type(expr, hint or (self.any_type(self.choose(RANK + 1)) if self.is_free(expr) else None))
        return Sized(of.element, of.shape)

    def _element(self, source: Tensor, index: Index) -> Tensor:
        self.state(below(index, source.type.shape))
        return Tensor(Sized(source.type.element), lambda _: source.at(index))

    def sliced(self, source: Tensor, part: Slice) -> Tensor:
        self.state(*(one.fits(size) for one, size in zipped(part, source.type.shape)))
        of = Sized(source.type.element, kept(part))
        return Tensor(of, lambda index: source.at(self.outer(part, index)))

    def _patched(self, source: Tensor, whole: Tensor, part: Slice) -> Tensor:
        def element(index: Index) -> str:
            is_inside, inner = self.inner(part, index)
            return choice(is_inside, source.at(inner), whole.at(index))

        return Tensor(whole.type, element)

    # One method for each constructor. It takes the hint, and then the constructor's arguments.

    def _Const(self, hint: Sized | None, t: Expr, bits: Expr) -> Tensor:
        return scalar(self.number(bits), self.type(t, hint))

    def _Unset(self, hint: Sized | None) -> Tensor:
        return scalar(UNSET, hint or Sized(self.fresh()))

    def _Empty(self, hint: Sized | None, t: Expr) -> Tensor:
        return scalar(UNSET, self.result(t, hint))

    def _Splat(self, hint: Sized | None, t: Expr, x: Expr) -> Tensor:
        of = self.result(t, hint)
        return scalar(self.operand(x, Sized(of.element)).at(), of)

    def _Iota(self, hint: Sized | None, t: Expr, dim: Expr) -> Tensor:
        of = self.result(t, hint)
        self.state(equal(of.element, INDEX.element), below([at := self.number(dim)], [str(len(of.shape))]))
        return Tensor(of, lambda index: _pick(at, index))

    def _elementwise(self, hint: Sized | None, op: Expr, flags: Expr, t: Expr, *operands: Expr) -> Tensor:
        of = self.type(t, hint)
        if op in _AFFINE:
            a, b = (self.operand(x, Sized(INDEX.element, of.sizes)) for x in operands)
            return Tensor(of, lambda index: _AFFINE[op](a.at(index), b.at(index)))
        found = [self.value(x, Sized(self.fresh(), of.sizes)) for x in operands]
        for one in found:
            self.equate(one.type.sizes, of.sizes)
        if op == "arith.select":
            flag, a, b = found
            self.state(same([x.type.element for x in found], [name("i1"), of.element, of.element]))
            return Tensor(of, lambda index: choice(equal(flag.at(index), "0"), b.at(index), a.at(index)))
        kind = self.number(op), self.number(flags), of.element, *(one.type.element for one in found)
        return Tensor(of, lambda index: self.function("op", *kind, *(one.at(index) for one in found)))

    _Unary = _Binary = _Ternary = _elementwise

    def _Choose(self, hint: Sized | None, t: Expr, condition: Expr, *arms: Expr) -> Tensor:
        of, flag = self.type(t, hint), self.operand(condition, Sized(name("i1")))
        rank, is_second = -1 if of.sizes is None else len(of.sizes), equal(flag.at(), "0")
        a, b = (self.value(x, self.any_type(rank, of.element)) for x in arms)
        self.state(same([a.type.element, b.type.element], [of.element] * 2))
        self.state(choice(is_second, same(b.sizes, of.sizes or ()), same(a.sizes, of.sizes or ())))
        return Tensor(of, lambda index: choice(is_second, b.at(index), a.at(index)))

    def _FromElements(self, hint: Sized | None, t: Expr, xs: Expr) -> Tensor:
        of = self.result(t, hint)
        one = Sized(of.element)
        elements = [self._typed(x, one).at() for x in self.items(xs, lambda: one)]
        self.state(equal(indexed.count(of.shape), str(len(elements))))
        flat = functools.partial(_pick, entries=elements)
        return Tensor(of, lambda index: flat(indexed.linear(index, of.shape)), flat if of.shape else None)

    def _Extract(self, hint: Sized | None, t: Expr, x: Expr, indices: Expr) -> Tensor:
        of = self.type(t, hint)
        source, each = self.ranked(x, element=of.element), Sized(INDEX.element, of.sizes)
        found = [self._typed(one, each) for one in self.items(indices, lambda: each, len(source.sizes))]
        zipped(found, source.sizes)
        result = Tensor(of, lambda index: source.at(one.at(index) for one in found))
        self.everywhere(result, lambda index: below([one.at(index) for one in found], source.sizes))
        return result

    def _At(self, hint: Sized | None, x: Expr, indices: Expr) -> Tensor:
        source = self.ranked(x)
        return self._element(source, self.numbers(indices, len(source.sizes)))

    def _Nth(self, hint: Sized | None, xs: Expr, n: Expr) -> Tensor:
        entries = self.items(xs)
        if (position := self.position(n, len(entries))) >= len(entries):
            raise Stuck
        return entries[position]

    def _Dim(self, hint: Sized | None, x: Expr, dim: Expr) -> Tensor:
        return self._Dims(INDEX, ("Scalar", "index"), x, dim)

    def _Dims(self, hint: Sized | None, t: Expr, x: Expr, dim: Expr) -> Tensor:
        of, sizes = self.type(t, hint), self.ranked(x).sizes
        self.state(equal(of.element, INDEX.element))
        dims = self.operand(dim, of)
        result = Tensor(of, lambda index: _pick(dims.at(index), sizes))
        self.everywhere(result, lambda index: below([dims.at(index)], [str(len(sizes))]))
        return result

    def _Insert(self, hint: Sized | None, t: Expr, x: Expr, d: Expr, indices: Expr) -> Tensor:
        whole = self.operand(d, self.result(t, hint))
        one, at = self.operand(x, Sized(whole.type.element)), self.numbers(indices, len(whole.sizes))
        self.state(below(at, whole.sizes))
        return self._patched(one, whole, tuple(map(Range, at)))

    def _Cast(self, hint: Sized | None, t: Expr, x: Expr) -> Tensor:
        return self.operand(x, self.result(t, hint))

    def _Copy(self, hint: Sized | None, t: Expr, x: Expr, d: Expr) -> Tensor:
        return self.operand(x, self.operand(d, self.result(t, hint)).type)

    def _ExtractSlice(self, hint: Sized | None, t: Expr, x: Expr, s: Expr) -> Tensor:
        source = self.ranked(x, len(self.known[s]) if s in self.known else None)
        result = self.sliced(source, self.slice(s, len(source.sizes)))
        self.match(t, result.type)
        return result

    def _InsertSlice(self, hint: Sized | None, t: Expr, x: Expr, d: Expr, s: Expr) -> Tensor:
        whole = self.operand(d, self.result(t, hint))
        part = self.slice(s, len(whole.sizes))
        self.state(indexed.injective(part))
        return self._patched(self.operand(x, self.sliced(whole, part).type), whole, part)

    def _Reshape(self, hint: Sized | None, t: Expr, x: Expr, shape: Expr = None) -> Tensor:
        of = self.result(t, hint)
        source = self.ranked(x, element=of.element)
        self.state(equal(indexed.count(source.sizes), indexed.count(of.shape)))
        if shape is not None:
            listed, rank = self.ranked(shape, 1), len(of.shape)
            self.state(
                same(listed.sizes, [str(rank)]), same([listed.at([str(n)]) for n in range(rank)], of.shape)
            )
        flat = functools.partial(self.flat, source)
        return Tensor(of, lambda index: flat(indexed.linear(index, of.shape)), flat)

    def _Pad(self, hint: Sized | None, t: Expr, x: Expr, low: Expr, high: Expr, padding: Expr) -> Tensor:
        of = self.result(t, hint)
        source = self.ranked(x, len(of.shape), of.element)
        before, after = (self.numbers(side, len(of.shape)) for side in (low, high))
        self.state(*(call(">=", one, "0") for one in before + after))
        self.state(same(of.shape, [plus(plus(a, n), b) for a, n, b in zipped(before, source.sizes, after)]))
        part = tuple(Range(offset, size, "1", True) for offset, size in zip(before, source.sizes))
        return self._patched(source, scalar(self.operand(padding, Sized(of.element)).at(), of), part)

    _KeptPad = _Pad

    def _Concat(self, hint: Sized | None, t: Expr, along: Expr, xs: Expr) -> Tensor:
        of, end = self.result(t, hint), "0"
        if (axis := self.position(along, len(of.shape))) >= len(of.shape):
            self.state("false")
            if not self.is_goal:
                raise Misfit
            return scalar(UNSET, of)

        def with_length(length: str) -> Sized:
            return Sized(of.element, (*of.shape[:axis], length, *of.shape[axis + 1 :]))

        result = scalar(UNSET, of)
        for one in self.items(xs, lambda: with_length(self.fresh())):
            zipped(one.type.shape, of.shape)
            self._typed(one, with_length(one.sizes[axis]))
            part = indexed.shifted(one.sizes, axis, end)
            result, end = self._patched(one, result, part), plus(end, one.sizes[axis])
        self.state(equal(end, of.shape[axis]))
        return result

    def through(self, f: Expr, index: Index, rank: int) -> Index:
        """The results of a map, of which nothing is known."""
        return tuple(self.function(f"map{dim}", self.number(f), *index) for dim in range(rank))

    def ranks(self, f: Expr) -> Index:
        return self.function("dims", self.number(f)), self.function("results", self.number(f))

    def _View(self, hint: Sized | None, t: Expr, f: Expr, x: Expr) -> Tensor:
        of = self.result(t, hint)
        source = self.ranked(x, element=of.element)
        self.state(same(self.ranks(f), [str(len(of.shape)), str(len(source.sizes))]))
        result = Tensor(of, lambda index: source.at(self.through(f, index, len(source.sizes))))
        self.everywhere(result, lambda index: below(self.through(f, index, len(source.sizes)), source.sizes))
        return result


def _pick(position: str, entries: Sequence[str]) -> str:
    found = entries[0] if entries else UNSET
    for n, entry in enumerate(entries[1:], 1):
        found = choice(equal(position, str(n)), entry, found)
    return found

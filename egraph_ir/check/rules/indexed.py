"""Tensors as functions of an index, in SMT-LIB text, which is far quicker to build than Z3's objects.

Everything is a whole number: an index, an element, and the name of a type or an op. Elementwise ops are
uninterpreted, and one number stands for an element that is unset.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

RANK = 3  # and the length of a list
UNSET = "unset"
Index = tuple[str, ...]
POINT: Index = tuple(f"k{dim}" for dim in range(RANK))  # goals that hold at every index are shown at this one


class Misfit(Exception):
    """The ranks or lengths in a term contradict each other."""


class Stuck(Exception):
    """A helper term comes to nothing, so nothing is claimed of it."""


class Sized(NamedTuple):
    element: str
    sizes: Index | None = None  # None for a scalar

    @property
    def shape(self) -> Index:
        if self.sizes is None:
            raise Misfit
        return self.sizes


class Range(NamedTuple):
    """One dimension of a slice."""

    offset: str
    size: str = "1"
    stride: str = "1"
    is_kept: bool = False

    def at(self, position: str) -> str:
        return plus(self.offset, times(position, self.stride))

    def fits(self, size: str) -> str:
        ends = below([self.offset, self.at(call("-", self.size, "1"))], [size, size])
        return either(equal(self.size, "0"), both(call(">", self.size, "0"), ends))


Slice = tuple[Range, ...]


class Tensor:
    """A scalar has one element, at the empty index. `flat` gives the elements in row-major order."""

    def __init__(self, of: Sized, element: Callable[[Index], str], flat: Callable[[str], str] | None = None):
        self.type, self.element, self.flat = of, element, flat
        self.read: dict[Index, str] = {}

    def at(self, index: Iterable[str] = ()) -> str:
        if (index := tuple(index)) not in self.read:
            self.read[index] = self.element(index)
        return self.read[index]

    @property
    def sizes(self) -> Index:
        return self.type.sizes or ()


def call(name: str, *args: str) -> str:
    return f"({name} {' '.join(args)})" if args else name


def both(*conditions: str) -> str:
    left = [one for one in conditions if one != "true"]
    return call("and", *left) if left else "true"


def either(*conditions: str) -> str:
    return "true" if "true" in conditions else call("or", "false", *conditions)


def implies(condition: str, consequence: str) -> str:
    return "true" if consequence == "true" else call("=>", condition, consequence)


def equal(a: str, b: str) -> str:
    return "true" if a == b else call("=", a, b)


def same(a: Sequence[str], b: Sequence[str]) -> str:
    return both(*(equal(x, y) for x, y in zipped(a, b)))


def below(index: Sequence[str], sizes: Sequence[str]) -> str:
    return both(*(f"(<= 0 {one}) (< {one} {size})" for one, size in zipped(index, sizes)))


def choice(condition: str, a: str, b: str) -> str:
    return a if a == b or condition == "true" else call("ite", condition, a, b)


def plus(a: str, b: str) -> str:
    return b if a == "0" else a if b == "0" else call("+", a, b)


def times(a: str, b: str) -> str:
    return "0" if "0" in (a, b) else b if a == "1" else a if b == "1" else call("*", a, b)


def zipped(*parts: Sequence) -> Iterable:
    if len({len(part) for part in parts}) > 1:
        raise Misfit
    return zip(*parts)


def kept(part: Slice) -> Index:
    return tuple(one.size for one in part if one.is_kept)


def count(sizes: Index) -> str:
    return linear(("1", *["0"] * len(sizes)), ("1", *sizes))


def linear(index: Sequence[str], sizes: Sequence[str]) -> str:
    total = "0"
    for one, size in zipped(index, sizes):
        total = plus(times(total, size), one)
    return total


def shifted(sizes: Index, axis: int, offset: str) -> Slice:
    """A block of these sizes, `offset` along one axis from the origin."""
    return tuple(Range(offset if n == axis else "0", size, "1", True) for n, size in enumerate(sizes))


def nested(outer: Slice, inner: Slice) -> Slice:
    """A slice of a slice, as one."""
    if len(kept(outer)) != len(inner):
        raise Stuck
    rest, found = iter(inner), []
    for one in outer:
        if one.is_kept:
            part = next(rest)
            stride = times(part.stride, one.stride) if part.is_kept else "1"
            one = Range(one.at(part.offset), part.size, stride, part.is_kept)
        found.append(one)
    return tuple(found)


class Query:
    """One question for Z3. What is stated is a hypothesis until `is_goal` is set, and then a goal."""

    def __init__(self) -> None:
        self.hypotheses: list[str] = []
        self.goals: list[str] = []
        self.is_goal = False
        self.arities = dict.fromkeys((UNSET, *POINT), 0)
        self.universal: list[Callable[[], list[str]]] = []  # each gives a hypothesis at the indices met
        self.positions: dict[Range, dict[str, None]] = defaultdict(dict)  # those met within each range
        self._origins: dict[tuple[Range, str], str] = {}

    def function(self, name: str, *args: str) -> str:
        self.arities[name := f"{name}_{len(args)}"] = len(args)
        return call(name, *args)

    def fresh(self) -> str:
        return self.function(f"v{len(self.arities)}")

    def state(self, *conditions: str) -> None:
        (self.goals if self.is_goal else self.hypotheses).extend(one for one in conditions if one != "true")

    def everywhere(self, tensor: Tensor, holds: Callable[[Index], str]) -> None:
        """State something of each index of a tensor."""

        def at(index: Index) -> str:
            return implies(below(index, tensor.sizes), holds(index))

        point = POINT[: len(tensor.sizes)]
        if self.is_goal:
            self.state(at(point))
        else:
            self.universal.append(lambda: [at(index) for index in {point: None, **tensor.read}])

    def leaf(self, of: Sized) -> Tensor:
        name = self.fresh()
        self.hypotheses += [call(">=", size, "0") for size in of.sizes or ()]
        return Tensor(of, lambda index: self.function(f"{name}_at", *index))

    def outer(self, part: Slice, index: Index) -> Index:
        """The index in a tensor of an element of its slice."""
        rest, found = iter(index), []
        for one in part:
            position = next(rest) if one.is_kept else "0"
            self.positions[one][position] = None
            found.append(one.at(position))
            self._origins[one, found[-1]] = position
        return tuple(found)

    def inner(self, part: Slice, index: Index) -> tuple[str, Index]:
        """Whether an element is in a slice that has none twice, and its index there."""
        hits, found = [], []
        for one, whole in zipped(part, index):
            position = call("-", whole, one.offset) if one.is_kept else "0"
            if one.stride != "1":
                position = choice(equal(one.stride, "0"), "0", call("div", position, one.stride))
            if (origin := self._origins.get((one, whole))) is not None:
                is_unique = both(below([origin], [one.size]), injective([one]))
                self.hypotheses.append(implies(is_unique, equal(position, origin)))
            self.positions[one][position] = None
            hits += [below([position], [one.size]), equal(one.at(position), whole)]
            found += [position] * one.is_kept
        return both(*hits), tuple(found)

    def flat(self, tensor: Tensor, position: str) -> str:
        if tensor.flat:
            return tensor.flat(position)
        sizes = tensor.sizes
        digits = [self.function(f"digit{dim}", position, *sizes) for dim in range(len(sizes))]
        is_right = both(below(digits, sizes), equal(linear(digits, sizes), position))
        self.hypotheses.append(implies(below([position], [count(sizes)]), is_right))
        return tensor.at(digits)

    def text(self, *, with_goals: bool = True) -> str:
        for _ in range(2):  # an instance may read at a new index
            instances = list(itertools.chain.from_iterable([more() for more in self.universal]))
        negation = [call("not", both(*self.goals))] if with_goals else []
        declared = (f"(declare-fun {name} ({'Int ' * arity}) Int)" for name, arity in self.arities.items())
        asserted = (call("assert", one) for one in dict.fromkeys([*self.hypotheses, *instances, *negation]))
        return "".join([*declared, *asserted])


def injective(part: Sequence[Range]) -> str:
    return both(*(f"(or (distinct {one.stride} 0) (< {one.size} 2))" for one in part if one.stride != "1"))

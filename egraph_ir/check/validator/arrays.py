"""A tensor is a function of its index, and a memref is a way to get and put a tensor in an allocation."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from egraph_ir.check.interpreter.memory import Owner
from egraph_ir.check.validator.scalars import Scalar, either, poison
from egraph_ir.check.validator.terms import (
    FALSE,
    TRUE,
    ZERO,
    Term,
    constant,
    every,
    ite,
    product,
    ranged,
    unknown,
)
from egraph_ir.ir.elements import Unsupported
from egraph_ir.ir.types import I1

LARGEST_SIZE = 1 << 56  # of a dimension of an argument: no address space holds more
Index = tuple[Term, ...]


class Array:
    """What `element` gives outside the shape means nothing."""

    def __init__(self, shape: Sequence[Term], of: Any, element: Callable[[Index], Scalar]) -> None:
        self.shape, self.type, self._element = tuple(shape), of, element
        self._known: dict[Index, Scalar] = {}

    def at(self, index: Sequence[Term]) -> Scalar:
        key = tuple([ZERO if size.number == 1 else one for one, size in zip(index, self.shape)])
        if key not in self._known:
            self._known[key] = self._element(key)
        return self._known[key]

    def moved(self, shape: Sequence[Term], source: Callable[[Index], Sequence[Term]]) -> Array:
        return Array(shape, self.type, lambda index: self.at(source(index)))

    def reshaped(self, shape: Sequence[Term], groups: Sequence[tuple[slice, slice]]) -> Array:
        """Each group is some dimensions of the result, and those of this array with the same elements."""

        def source(index: Index) -> list[Term]:
            return [x for new, old in groups for x in digits(linear(index[new], shape[new]), self.shape[old])]

        return self.moved(shape, source)

    def patched(self, patch: Callable[[Index], tuple[Term, Index]], part: Array) -> Array:
        """`patch` says whether an element comes from `part`, and from where in it."""

        def element(index: Index) -> Scalar:
            is_inside, inner = patch(index)
            if is_inside.kind == "constant":
                return part.at(inner) if is_inside is TRUE else self.at(index)
            return either(is_inside, part.at(inner), self.at(index))

        return Array(self.shape, self.type, element)


def uniform(value: Scalar, shape: Sequence[Term] = ()) -> Array:
    return Array(shape, value.value.type, lambda _: value)


def unset(shape: Sequence[Term], of: Any) -> Array:
    return Array(shape, of, lambda _: poison(of))


def arbitrary(symbol: Hashable, of: Any, index: Sequence[Term] = (), *, defined: bool = False) -> Scalar:
    return Scalar(unknown(symbol, of, *index), FALSE if defined else unknown((symbol, "poison"), I1, *index))


def listed(shape: Sequence[Term], of: Any, count: int, element: Callable[[int], Scalar]) -> Array:
    """An array with these elements, in row-major order."""

    def at(index: Index) -> Scalar:
        flat = linear(index, shape)
        if not (positions := range(max(flat.low, 0), min(flat.high + 1, count))):
            return poison(of)
        found = element(positions[0])
        for position in positions[1:]:
            found = either(flat.equals(position), element(position), found)
        return found

    return Array(shape, of, at)


def linear(index: Sequence[Term], shape: Sequence[Term]) -> Term:
    return functools.reduce(lambda total, pair: total * pair[1] + pair[0], zip(index, shape), ZERO)


def digits(flat: Term, shape: Sequence[Term]) -> list[Term]:
    found: list[Term] = []
    for size in shape[:0:-1]:
        flat, found = flat // size, [flat % size, *found]
    return [flat, *found][: len(shape)]


def row_major(shape: Sequence[Term]) -> Index:
    return tuple(product(shape[dim + 1 :]) for dim in range(len(shape)))


def within(index: Sequence[Term], shape: Sequence[Term]) -> Term:
    return every((one >= 0) & (one < size) for one, size in zip(index, shape))


def any_index(shape: Sequence[Term], name: str = "k") -> Index:
    """An index that may be any within the shape, and others too if that is dynamic."""
    return tuple(
        ranged(f"{name}{dim}", 0, size.high - 1 if size.kind == "constant" else (1 << 63) - 2)
        for dim, size in enumerate(shape)
    )


def static_count(shape: Sequence[Term]) -> float:
    """The number of elements, which is infinite if a size is dynamic."""
    return math.inf if any(size.number is None for size in shape) else math.prod(max(x.low, 0) for x in shape)


def indices(shape: Sequence[Term]) -> Iterator[Index]:
    """Of a static shape."""
    return itertools.product(*([constant(n) for n in range(size.low)] for size in shape))


class Window(NamedTuple):
    """A slice, and the dimensions that its possibly lower rank keeps."""

    offsets: Sequence[Term]
    sizes: Sequence[Term]
    steps: Sequence[Term]
    kept: Sequence[int]

    @property
    def shape(self) -> Index:
        return tuple(self.sizes[dim] for dim in self.kept)

    def of(self, whole: Array) -> Array:
        def source(index: Index) -> list[Term]:
            inner = dict(zip(self.kept, index))
            return [at + inner.get(dim, ZERO) * self.steps[dim] for dim, at in enumerate(self.offsets)]

        return whole.moved(self.shape, source)

    def locate(self, index: Index) -> tuple[Term, Index]:
        """Whether an index is in the slice, and where. A step must be positive, or a negative constant."""
        on_a_step, inner = TRUE, []
        for one, offset, step in zip(index, self.offsets, self.steps):
            distance, stride = (offset - one, step * -1) if step.high < 0 else (one - offset, step)
            on_a_step &= (distance % stride).equals(0)
            inner.append(distance // stride)
        return on_a_step & within(inner, self.sizes), tuple(inner[dim] for dim in self.kept)


@dataclass(eq=False)
class Allocation:
    owner: Owner
    read_only: bool = False


class Cell(NamedTuple):
    contents: Array
    is_live: Term = TRUE


Memory = dict[Allocation, Cell]


@dataclass(frozen=True, eq=False)
class Ref:
    """A memref. No two of its indices name one element. The strides only serve to check layouts."""

    shape: Index
    strides: Index
    offset: Term
    roots: dict[Allocation, Term]  # each allocation that it may be a view of, and when it is
    get: Callable[[Memory], Array]
    put: Callable[[Memory, Array], None]

    def view(
        self,
        shape: Sequence[Term],
        strides: Sequence[Term],
        offset: Term,
        part: Callable[[Array], Array],
        whole: Callable[[Array, Array], Array],
    ) -> Ref:
        """`part` takes the view's elements from this memref's, and `whole` puts new ones back."""
        return Ref(
            tuple(shape),
            tuple(strides),
            offset,
            self.roots,
            lambda memory: part(self.get(memory)),
            lambda memory, new: self.put(memory, whole(self.get(memory), new)),
        )

    def address(self, index: Sequence[Term]) -> Term:
        return functools.reduce(Term.__add__, map(Term.__mul__, index, self.strides), self.offset)

    def shares_with(self, other: Ref) -> Term:
        """Whether both are views of one allocation."""
        return ~every(~(when & other.roots.get(root, FALSE)) for root, when in self.roots.items())


def allocate(memory: Memory, allocation: Allocation, contents: Array) -> Ref:
    def put(memory: Memory, new: Array) -> None:
        memory[allocation] = memory[allocation]._replace(contents=new)

    memory[allocation], shape = Cell(contents), contents.shape
    return Ref(shape, row_major(shape), ZERO, {allocation: TRUE}, lambda now: now[allocation].contents, put)


Datum = Scalar | Array | Ref


def merged(condition: Term, a: Any, b: Any) -> Any:
    """The datum that is `a` where the condition holds, and `b` elsewhere."""
    if a is b or condition.kind == "constant":
        return b if condition is FALSE else a
    if isinstance(a, Scalar):
        return either(condition, a, b)
    if len(a.shape) != len(b.shape):
        raise Unsupported("a choice between ranks")
    shape = tuple(ite(condition, x, y) for x, y in zip(a.shape, b.shape))
    if isinstance(a, Array):
        return Array(shape, a.type, lambda index: either(condition, a.at(index), b.at(index)))

    def put(memory: Memory, new: Array) -> None:
        for when, ref in ((condition, a), (~condition, b)):
            old = ref.get(memory)
            ref.put(memory, merged(when, new.moved(old.shape, tuple), old))

    strides = tuple(ite(condition, x, y) for x, y in zip(a.strides, b.strides))
    roots = {x: ite(condition, a.roots.get(x, FALSE), b.roots.get(x, FALSE)) for x in a.roots | b.roots}
    offset = ite(condition, a.offset, b.offset)
    return Ref(shape, strides, offset, roots, lambda now: merged(condition, a.get(now), b.get(now)), put)

"""Building a kernel's ops: each pure one once in a scope, indices as sums, and loops by callback."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from egraph_ir.ir.attributes import Dense, Number, Verbatim, float_bits
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.dialects.arith import INT_PREDICATES
from egraph_ir.ir.nodes import Block, Location, Op, Value
from egraph_ir.ir.types import I1, I64, INDEX, Float, Int, Type, Vector, element_of

T = TypeVar("T")
# A tile fills the registers, so LLVM would spill them if it unrolled the loop and shared loads between trips.
_NO_UNROLLING = {"loop_annotation": Verbatim("#llvm.loop_annotation<unroll = <disable = true>>")}


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one takes twice as long to make
class Index:
    """A constant plus multiples of values. Indices that differ by a constant share their other ops."""

    constant: int = 0
    terms: tuple[tuple[Value, int], ...] = ()

    @staticmethod
    def of(value: Index | Value | int) -> Index:
        if isinstance(value, Value):
            return Index(0, ((value, 1),))
        return value if isinstance(value, Index) else Index(value)

    def __add__(self, other: Index | Value | int) -> Index:
        if isinstance(other, int):
            return Index(self.constant + other, self.terms) if other else self
        if not (other := Index.of(other)).terms or not self.terms:
            return Index(self.constant + other.constant, self.terms or other.terms)
        terms = dict(self.terms)
        for value, times in other.terms:
            terms[value] = terms.get(value, 0) + times
        return Index(self.constant + other.constant, tuple(term for term in terms.items() if term[1]))

    def __mul__(self, factor: int) -> Index:
        if factor == 1:
            return self
        return Index(self.constant * factor, tuple([(x, by * factor) for x, by in self.terms if factor]))

    def __sub__(self, other: Index | Value | int) -> Index:
        return self + Index.of(other) * -1


def width_of(value: Value) -> int:
    """The lanes of a vector, and 0 for a scalar."""
    return value.type.shape[0] if isinstance(value.type, Vector) else 0


def shaped(element: Type, width: int) -> Type:
    return Vector((width,), element) if width else element


class Code(Builder):
    def __init__(self, loc: Location) -> None:
        super().__init__([], loc)
        self.constants: dict[Hashable, Op] = {}  # for the start of the function
        self._made: dict[Hashable, Any] = {}

    @contextmanager
    def scope(self, ops: list[Op] | None = None) -> Iterator[None]:
        """What is made inside is not used again outside, so a load there may follow a store."""
        outer = self.ops, self._made
        self.ops, self._made = self.ops if ops is None else ops, dict(self._made)
        yield
        self.ops, self._made = outer

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if (made := self._made.get(key)) is None:
            made = self._made[key] = make()
        return made

    def pure(self, name: str, operands: Sequence[Value], of: Type | None = None, /, **attrs: Any) -> Value:
        """An op with one result, by default of its last operand's type."""
        result = of or operands[-1].type
        key = (name, result, *operands, *attrs.items())
        return self.once(key, lambda: self.value(name, operands, result, **attrs))

    def bits(self, bits: int | Sequence[int], of: Type) -> Value:
        """The constant with this bit pattern, in each lane or for all."""
        listed = (bits,) if isinstance(bits, int) else tuple(bits)
        if (listed, of) not in self.constants:
            assert isinstance(of, Int | Float | Vector)
            value = Dense(listed, of) if isinstance(of, Vector) else Number(listed[0], of)
            self.constants[listed, of] = Op("arith.constant", [], [of], {"value": value}, loc=self.loc)
        return self.constants[listed, of].result

    def number(self, number: float, of: Type) -> Value:
        element = element_of(of)
        assert isinstance(element, Int | Float)
        return self.bits(
            float_bits(number, element) if isinstance(element, Float) else element.wrap(int(number)), of
        )

    def known(self, value: Value) -> int | None:
        """The bits of a constant whose lanes are all alike."""
        constant = value.op.attrs["value"] if value.op and value.op.name == "arith.constant" else None
        if isinstance(constant, Dense):
            return constant.bits[0] if len(constant.bits) == 1 else None
        return constant.bits if isinstance(constant, Number) else None

    def index(self, value: Index | Value | int) -> Value:
        index, total = Index.of(value), None
        for term, times in index.terms:
            scaled = term if times == 1 else self.pure("arith.muli", [term, self.bits(times, INDEX)])
            total = scaled if total is None else self.pure("arith.addi", [total, scaled])
        if total is None:
            return self.bits(index.constant, INDEX)
        return self.pure("arith.addi", [total, self.bits(index.constant, INDEX)]) if index.constant else total

    def apply(self, name: str, left: Index | Value | int, right: Index | Value | int) -> Index:
        return Index.of(self.pure(name, [self.index(left), self.index(right)]))

    def product(self, left: Index, right: Index) -> Index:
        if not left.terms or not right.terms:
            return left * right.constant if left.terms else right * left.constant
        varying = self.apply("arith.muli", left - left.constant, right)
        return varying + right * left.constant

    def compare(self, predicate: str, left: Value, right: Value) -> Value:
        number = Number(INT_PREDICATES.index(predicate), I64)
        return self.pure("arith.cmpi", [left, right], shaped(I1, width_of(left)), predicate=number)

    def loop(
        self,
        start: Index,
        stop: Index,
        step: int,
        carried: Sequence[Value],
        body: Callable[[Index, list[Value]], Sequence[Value]],
        *,
        may_unroll: bool,
    ) -> list[Value]:
        """`body` gets the position and what is carried. A loop that is known to run once or never is none."""
        length = stop - start
        if not length.terms and length.constant <= step:
            with self.scope():
                return list(body(start, list(carried)) if length.constant > 0 else carried)
        bounds, types = [self.index(bound) for bound in (start, stop, step)], [x.type for x in carried]
        block = Block([Value(of, loc=self.loc) for of in (INDEX, *types)])
        with self.scope(block.ops):
            self.op("scf.yield", body(Index.of(block.args[0]), block.args[1:]))
        loop = self.op("scf.for", [*bounds, *carried], types, [[block]])
        loop.tags = {} if may_unroll else _NO_UNROLLING
        return loop.results

    def spread(self, value: Value, width: int) -> Value:
        """A scalar in each lane. A vector is as it is."""
        if width_of(value) or not width:
            return value
        bits, of = self.known(value), shaped(value.type, width)
        return self.pure("vector.broadcast", [value], of) if bits is None else self.bits(bits, of)

    def lane(self, value: Value, n: int) -> Value:
        if not width_of(value):
            return value
        if value.op and value.op.name == "vector.from_elements":
            return value.op.operands[n]
        return self.pure("vector.extract", [value], element_of(value.type), static_position=(n,))

    def joined(self, lanes: Sequence[Value]) -> Value:
        return self.pure("vector.from_elements", lanes, shaped(lanes[0].type, len(lanes)))

    def shuffle(self, first: Value, second: Value, mask: Sequence[int]) -> Value:
        if list(mask) == list(range(width_of(first))):
            return first
        of = shaped(element_of(first.type), len(mask))
        return self.pure("vector.shuffle", [first, second], of, mask=tuple(mask))

    def part(self, vector: Value, lanes: Sequence[int]) -> Value:
        return self.shuffle(vector, vector, lanes)

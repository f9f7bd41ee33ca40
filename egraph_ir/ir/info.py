"""What the definition of an op says, and what it may ask of the stage that reads it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar

from egraph_ir.ir import parts
from egraph_ir.ir.builder import TermBuilder
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import Shape, Type, shape_of


class Effects(Enum):
    PURE = auto()  # may be merged with an equal op, and dropped when unused
    READS = auto()  # keeps its place, but may be dropped when unused
    NESTED = auto()  # has the effects of the ops in its regions, and of writing its memref operands
    ANY = auto()
    TERMINATOR = auto()


class Access(Enum):
    """What an op does with a tensor operand."""

    READ = auto()
    SHAPE = auto()  # only its sizes matter
    VIEW = auto()  # the result is all or part of it
    UPDATE = auto()  # the result is this operand with some elements replaced
    OVERWRITE = auto()  # the result is this operand with every element replaced


class Arg(Enum):
    """What an argument is, if it is not one tensor."""

    SCALAR = auto()
    INDEX = auto()  # an operand that must not be poison
    BODY = auto()  # a block that yields an element; in a term, that element
    TENSORS = auto()
    SCALARS = auto()
    INDICES = auto()
    MIXED = auto()  # numbers, of which the constants are attributes
    SLICE = auto()  # for each dimension its offset, size and stride, or the offset alone if it is dropped
    SIZES = auto()  # of the result. It comes last, and a term has it in its type
    NUMBER = auto()
    RESULT = auto()  # which result a term is, from the last
    GROUPS = auto()  # a reassociation
    LAYOUT = auto()


LISTS = (Arg.TENSORS, Arg.SCALARS, Arg.INDICES, Arg.MIXED, Arg.SIZES)
NUMBERS = (Arg.MIXED, Arg.SLICE, Arg.SIZES)  # the constants among these are no operands
LITERALS = (Arg.NUMBER, Arg.RESULT, Arg.GROUPS, Arg.LAYOUT)
Kind = Access | Arg


class Sizing:
    """How a stage computes with sizes. Here a size is a number, or None unless the types tell it."""

    def mixed(self, index: Any) -> Any:
        return index if isinstance(index, int) else None

    def shape(self, tensor: Any) -> Sequence[Any]:
        return shape_of(tensor.type)

    def extent(self, tensor: Any, dim: int) -> Any:
        return shape[dim] if dim < len(shape := self.shape(tensor)) else None

    def entry(self, sizes: Any, dim: int) -> Any:
        """An element of a tensor of sizes."""

    def combined(self, operator: str, sizes: Sequence[Any]) -> Any:
        """The sum or the product of sizes, or with "=" the one size that they must all be."""
        if operator == "=":
            return next((size for size in sizes if size is not None), None)
        return None if None in sizes else sum(sizes) if operator == "+" else math.prod(sizes)


@dataclass(frozen=True)
class OpInfo:
    """The definition of an op. Its methods take the op's *arguments*, in the form that the stage has them."""

    name: str
    effects: Effects = Effects.PURE
    attributes: str = ""  # its own, separated by spaces; any other attribute is a tag
    takes: tuple[Kind, ...] = ()  # its arguments, in the order of its term; further operands are read
    term: str = ""  # its constructor in `terms.egg`
    traps: bool = False  # undefined for some operands, so it stays under its guards
    allocates: bool = False  # its result needs a buffer of its own
    keeps_encoding: bool = False  # rules may look into it if its tensors share an encoding
    elementwise: bool = False  # the same scalar function at each element of a tensor or vector
    commutative: bool = False

    @cached_property
    def access(self) -> tuple[Access, ...]:
        """For the leading operands."""
        kinds = (Access.READ if kind is Arg.SCALAR else kind for kind in self.takes)
        return tuple(kind for kind in kinds if isinstance(kind, Access))

    def arguments(self, op: Op) -> Sequence[Any]:
        rest, found = iter(op.operands), list[Any]()
        for kind in self.takes:
            if kind is Arg.SLICE:
                found.append(parts.ranges_of(op))
            elif kind is Arg.GROUPS:
                found.append(parts.groups_of(op))
            elif kind is Arg.SIZES:
                found.append(parts.sizes_of(shape_of(op.result.type), list(rest)))
            else:
                found.append(list(rest) if kind in LISTS else next(rest))
        return found

    def converted(self, args: Sequence[Any], convert: Callable[[Kind, Any], Any]) -> Iterator[Any]:
        """The arguments, with `convert` applied to each value and each index in them."""
        for kind, arg in zip(self.takes, args):
            if kind is Arg.SLICE:
                yield [[convert(kind, x) for x in entry if x is not None] for entry in arg]
            elif kind in LISTS:
                yield [convert(kind, x) for x in arg]
            else:
                yield arg if kind in LITERALS else convert(kind, arg)

    def term_of(self, op: Op) -> str:
        """The constructor for this use of the op, or "" if rules may not look into it."""
        return self.term

    def size(self, s: Sizing, dim: int, *args: Any, **_: Any) -> Any:
        """A size of the result: as it is given, or that of the destination, or that of the source."""
        if Arg.SIZES in self.takes:
            return s.mixed(args[-1][dim])
        kind = next(kind for kind in (Access.OVERWRITE, Access.UPDATE, *self.access) if kind in self.takes)
        return s.extent(args[self.takes.index(kind)], dim)

    def sizes(self, s: Sizing, op: Op) -> list[Any]:
        args, shape = self.arguments(op), shape_of(op.result.type)
        return [self.size(s, dim, *args) if own is None else s.mixed(own) for dim, own in enumerate(shape)]

    def inferred(self, of: Type, *args: Any) -> Shape:
        """The shape that MLIR infers for a result with the rank of `of`."""
        return tuple(self.size(Sizing(), dim, *args) for dim in range(len(shape_of(of))))

    def promised(self, *args: Any, **_: Any) -> Sequence[Sequence[Any]]:
        """The sizes that the leading tensors must have, from a `Sizing`, its own sizes and the arguments."""
        return ()

    def may_trap(self, *args: Any, **_: Any) -> bool:
        """From a `Sizing` that knows constants, and the arguments."""
        return self.traps

    def evaluate(self, *args: Any, **_: Any) -> Any:
        """The result, from its `Static` type and the arguments as `Elements` and numbers."""
        raise NotImplementedError(self.name)

    def build(self, e: TermBuilder, of: Type, *args: Any, **_: Any) -> Value:
        """The op that a term of type `of` stands for. This serves an op with no attributes."""
        operands: list[Value] = []
        for kind, arg in zip(self.takes, args):
            operands += (
                e.dynamic(of, arg) if kind is Arg.SIZES else map(e.of, arg if kind in LISTS else [arg])
            )
        return e.value(self.name, operands, operands[1].type if Access.UPDATE in self.takes else of)


OPS: dict[str, OpInfo] = {}
TERMS: dict[str, OpInfo] = {}  # by constructor
Definition = TypeVar("Definition", bound=type[OpInfo])


def define(names: str, *args: Any, **traits: Any) -> Callable[[Definition], Definition]:
    """Define ops by the fields of `OpInfo`. As a decorator, it also gives them a subclass's methods."""

    def register(kind: Definition) -> Definition:
        for name in names.split():
            OPS[name] = row = kind(name, *args, **traits)
            TERMS.update({row.term: row} if row.term else {})
        return kind

    register(OpInfo)
    return register

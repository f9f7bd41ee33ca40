"""The shape of a row in the op table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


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


@dataclass(frozen=True, slots=True)
class OpInfo:
    name: str
    effects: Effects = Effects.PURE
    attributes: str = ""  # its own, separated by spaces; any other attribute is a tag
    access: tuple[Access, ...] = ()  # for the leading operands; the others are read
    elementwise: bool = False  # the same scalar function at each element of a tensor or vector
    traps: bool = False  # undefined for some operands, so it stays under its guards
    commutative: bool = False
    semantics: Callable[..., Any] | None = None  # of an elementwise op; see elementwise.py

"""How terms spell what MLIR keeps in attributes: predicates, flags, groups and loop nests."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from egraph_ir.ir.affine import AffineMap, parse_map, regrouping
from egraph_ir.ir.attributes import UNIT, Number, Verbatim, float_bits, float_dtype
from egraph_ir.ir.info import Arg, Kind, OpInfo
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import Layout, split
from egraph_ir.ir.pure import read_types
from egraph_ir.ir.table import ELEMENTWISE
from egraph_ir.ir.types import I32, I64, INDEX, Float, Shape, Type
from egraph_ir.rules.library import FLAGS

PREDICATES = {
    "arith.cmpi": ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"],
    "arith.cmpf": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(),  # noqa: SIM905
}
_OVERFLOW, _EXACT = {name: FLAGS[name] for name in ("nsw", "nuw")}, FLAGS["exact"]
_FAST_MATH = {name: bit for name, bit in FLAGS.items() if bit > _EXACT}
_FLAGS = _OVERFLOW | _FAST_MATH | {"fast": sum(_FAST_MATH.values())}

# Each operator of an affine map, with its spelling there and the op that costs the same.
AFFINE = {
    "affine.add": ("+", "arith.addi"),
    "affine.sub": ("-", "arith.subi"),
    "affine.mul": ("*", "arith.muli"),
    "affine.floordiv": ("floordiv", "arith.floordivsi"),
    "affine.ceildiv": ("ceildiv", "arith.ceildivsi"),
    "affine.mod": ("mod", "arith.remsi"),
    "affine.min": ("min", "arith.minsi"),
    "affine.max": ("max", "arith.maxsi"),
}


@functools.cache
def op_names() -> tuple[str, ...]:
    """Every name that an elementwise term may have, but for a rounding mode."""
    found = list(AFFINE)
    for name, row in ELEMENTWISE.items():
        predicates = PREDICATES.get("arith.cmpi" if name == "index.cmp" else name, ())
        suffixes = ["#0", "#1"] if row.words()[1][1:] else [f" {one}" for one in predicates] or [""]
        found += [name + suffix for suffix in suffixes]
    return tuple(found)


def spell_op(op: Op) -> tuple[str, int]:
    """The name and the flags of an elementwise op's term."""
    name, flags = op.name, 0
    for key, value in op.attrs.items():
        if key == "predicate":
            name += " " + PREDICATES[op.name][value.bits]
        elif key == "pred":
            name += " " + re.findall(r"\w+", value.text)[-1]
        elif key == "roundingmode":
            name += f" {value.bits}"
        else:
            flags |= _EXACT if key == "isExact" else _flags(value.text)
    return name, flags


@functools.cache
def _flags(text: str) -> int:
    return sum(_FLAGS.get(word, 0) for word in re.findall(r"\w+", text))


@functools.cache
def read_op(spelled: str, flags: int = 0) -> tuple[str, dict[str, Any], int]:
    """The MLIR name, attributes and result number that `spell_op` stands for. Do not change the dict."""
    spelled, _, result = spelled.partition("#")
    name, _, detail = spelled.partition(" ")
    attrs: dict[str, Any] = {}
    if name in PREDICATES:
        attrs["predicate"] = Number(PREDICATES[name].index(detail), I64)
    elif name == "index.cmp":
        attrs["pred"] = Verbatim(f"#index<cmp_predicate {detail}>")
    elif detail:
        attrs["roundingmode"] = Number(int(detail), I32)
    for key, kind, bits in (("overflowFlags", "overflow", _OVERFLOW), ("fastmath", "fastmath", _FAST_MATH)):
        if words := [word for word, bit in bits.items() if flags & bit]:
            attrs[key] = Verbatim(f"#arith.{kind}<{','.join(words)}>")
    if flags & _EXACT:
        attrs["isExact"] = UNIT
    return name, attrs, int(result or 0)


@functools.cache
def float_constants(of: Float) -> dict[str, int]:
    """The bits of the floats that rules name, where the type holds them exactly."""
    found = {}
    for value in (0.0, -0.0, 1.0, -1.0, 2.0, 0.5, math.inf, -math.inf):
        if of.width >= 16 or repr(float(float_dtype(of).type(value))) == repr(value):
            found[repr(value)] = float_bits(value, of)
    return found


def spell_numbers(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def spell_elements(bits: Sequence[int]) -> int | str:
    """A constant as `Computed` reads it."""
    if len(set(bits)) > 1:
        return spell_numbers(bits)
    return bits[0] if -(1 << 63) <= bits[0] < 1 << 63 else str(bits[0])


def read_numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",") if number]


def read_groups(text: str) -> list[list[int]]:
    """The reassociation with these group lengths."""
    return split(itertools.count(), read_numbers(text))


@functools.lru_cache(maxsize=4096)
def reshape_map(groups: str, wide: Shape, expands: bool) -> AffineMap | None:
    """The map of an Expand to the shape `wide`, or of a Collapse from it, if that map is static."""
    return regrouping(read_groups(groups), wide, expands=expands)


class Loops(NamedTuple):
    """What a Reduce says of its loop nest."""

    maps: tuple[AffineMap, ...]  # one for each result
    reductions: tuple[int, ...]

    def spelling(self) -> str:
        return ";".join(one.spelling() for one in self.maps) + "|" + spell_numbers(self.reductions)


@functools.lru_cache(maxsize=1024)
def read_loops(text: str) -> Loops:
    maps, _, reductions = text.partition("|")
    return Loops(tuple(map(parse_map, maps.split(";"))), tuple(read_numbers(reductions)))


def spell_layout(layout: Layout) -> str:
    return ";".join(map(spell_numbers, layout))


def read_layout(text: str) -> Layout:
    tiled, order = (tuple(read_numbers(part)) for part in text.split(";"))
    return Layout(tiled, order)


def spell_argument(kind: Kind, arg: Any) -> Any:
    """An argument of an op as its term holds it."""
    if kind is Arg.LAYOUT:
        return spell_layout(arg)
    return spell_numbers(map(len, arg)) if kind is Arg.GROUPS else arg


def read_arguments(row: OpInfo, args: Sequence[Any], sizes: Any) -> list[Any]:
    """The arguments of an op, from those of its term after the type, and the sizes in that type."""
    return [
        read_groups(arg) if kind is Arg.GROUPS else read_layout(arg) if kind is Arg.LAYOUT else arg
        for kind, arg in zip(row.takes, (*args, sizes))
    ]


def element_named(name: str, named: Mapping[str, Any]) -> Type:
    """The type that a term spells. Rules may name types that the input lacks."""
    of: Type = named.get(name) or (INDEX if name == "index" else read_types(unescaped(name))[0])
    return of


def escaped(text: str) -> str:
    """A user's text as a term holds it, with `%22` for a quote and so on. It stays one string to egglog."""
    return quote(text, " !#&'()*+,/:<=>?@[]^{}", errors="surrogateescape")


def unescaped(text: str) -> str:
    return unquote(text, errors="surrogateescape")

"""The MLIR functions that come with the rules, and their near misses."""

from __future__ import annotations

import functools
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from egraph_ir.errors import Error
from egraph_ir.ir.nodes import Module, Op, walk
from egraph_ir.ir.reader import read
from egraph_ir.rules import library

FOLDER = Path(library.__file__).parent / "instances"
ATTEMPTS = 5  # for each near miss that is wanted


@dataclass(frozen=True)
class Program:
    """One function."""

    family: str
    place: str
    text: str
    is_variant: bool = False

    def __str__(self) -> str:
        return f"{'a variant of ' * self.is_variant}{self.place}:\n{self.text}"

    @functools.cached_property
    def module(self) -> Module:
        return read(self.text, self.place)


def programs() -> Iterator[Program]:
    for path in sorted(FOLDER.glob("*.mlir")):
        text = re.sub(r"[ \t]*//.*", "", path.read_text("utf-8"))
        aliases = re.findall(r"^(([#!]\w+) = .*\n)", text, re.MULTILINE)
        declared = re.findall(r"^(func\.func private (@\w+)[^{\n]*\n)", text, re.MULTILINE)
        definitions = {name: line for line, name in aliases + declared}
        for found in re.finditer(r"^func\.func (@\w+).*?^}$", text, re.MULTILINE | re.DOTALL):
            used = "".join(line for name, line in definitions.items() if re.search(name + r"\b", found[0]))
            yield Program(path.stem.partition("-")[0], f"{path.name} {found[1]}", used + found[0])


def function_of(program: Program) -> Op:
    return next(op for op in walk(program.module.op) if op.name == "func.func" and op.regions[0])


def near_misses(program: Program, count: int) -> Iterator[Program]:
    """Valid programs that differ from this one in a constant, a size, a type, an operand, an op or a flag."""
    rng, seen = random.Random(program.text), {program.text}
    for _ in range(ATTEMPTS * count):
        text = rng.choice(_CHANGES)(program.text, rng)
        if text not in seen and len(seen) <= count:
            changed = Program(program.family, program.place, text, is_variant=True)
            try:
                function_of(changed)
            except Error:
                continue
            seen.add(text)
            yield changed


def _one(
    pattern: str, replace: Callable[[str, str, random.Random], str], *, everywhere: bool = False
) -> Callable:
    """A change to one match of a pattern, or to every match with the same text."""

    def change(text: str, rng: random.Random) -> str:
        if not (matches := list(re.finditer(pattern, text))):
            return text
        chosen = rng.choice(matches)
        new = replace(chosen[0], text, rng)
        if everywhere:
            return re.sub(pattern, lambda found: new if found[0] == chosen[0] else found[0], text)
        return text[: chosen.start()] + new + text[chosen.end() :]

    return change


def _nearby(old: str, text: str, rng: random.Random) -> str:
    return str(rng.choice((int(old) - 1, int(old) + 1, int(old) + 1, int(old) * 2, 0, 1, -int(old))))


def _another(pattern: str) -> Callable[[str, str, random.Random], str]:
    return lambda old, text, rng: str(rng.choice(re.findall(pattern, text)))


def _among(*groups: str, everywhere: bool = False) -> Callable:
    peers = {word: group.split() for group in groups for word in group.split()}
    pattern = rf"(?<![a-wyz%@_])(?:{'|'.join(map(re.escape, peers))})\b"
    return _one(pattern, lambda old, text, rng: rng.choice(peers[old]), everywhere=everywhere)


def _flagged(old: str, text: str, rng: random.Random) -> str:
    is_float = old.split()[0].endswith("f")
    flags = ("fast", "nnan", "nsz", "reassoc", "nnan,ninf") if is_float else ("nsw", "nuw", "nsw, nuw")
    return f"{' '.join(old.split()[:3])} {'fastmath' if is_float else 'overflow'}<{rng.choice(flags)}> :"


def _dynamic(old: str, text: str, rng: random.Random) -> str:
    return _one(r"(?<=[<x])\d+(?=x)", lambda *_: "?")(old, rng)


# The axis of a concatenation stays, because MLIR's verifier crashes on a negative one.
_NUMBER = r"(?<![\w%#^@.-])(?<!dim\()-?\d+(?![\w.])"
_NUMBER_OR_SIZE = rf"{_NUMBER}|(?<=[<x])\d+(?=x)"
_OPERAND = r"%\w+\b(?!:| =|, %\w+ = [a-z])"
_CHANGES = (
    *[_one(_NUMBER, _nearby)] * 4,
    *[_one(_NUMBER_OR_SIZE, _nearby, everywhere=True)] * 2,
    *[_one(_OPERAND, _another(r"%\w+"))] * 4,
    _one(r"\bd\d\b(?![^>]*->)", _another(r"\bd\d\b")),
    _one(r"tensor<\w+x[\w?]+>", _dynamic, everywhere=True),
    _one(
        r"-?\d+\.\d+(?:e[-+]\d+)?", lambda old, text, rng: rng.choice(("0.0", "-0.0", "1.0", "-1.0", "3.0"))
    ),
    _one(r"arith\.(?:add|sub|mul|div|shl)[if] %\w+, %\w+ (?:\w+<[^>]*> )?:", _flagged),
    _among("f16 f32 f64", "i1 i8 i32 i64", everywhere=True),
    _among(
        "true false",
        "eq ne slt sle sgt sge ult ule ugt uge",
        "addi subi muli andi ori xori minsi maxsi divsi remsi",
        "addf subf mulf divf maximumf minimumf",
        "floordiv ceildiv mod",
        "affine.min affine.max",
    ),
)

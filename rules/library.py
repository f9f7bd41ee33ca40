"""Reading `.egg` files into named rules and the declarations that they need."""

from __future__ import annotations

import dataclasses
import difflib
import fnmatch
import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from egraph_ir.errors import Error

SUPPORT = "support"  # the family that the others need
USER = "user"  # the family of the user's rules
TRUST = " (trusted, not checked)"  # ends the equation of a rule that is only its author's claim
ASK = "ask-"  # before a request's name: the relation that asks it
_REQUEST = re.compile(r"\(request\s+(\S+)\s+\(([^()]*)\)\s+\(([^()]*)\)\)")
_FLAG_NAMES = ("nsw", "nuw", "exact", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
FLAGS = {name: 1 << n for n, name in enumerate(_FLAG_NAMES)}
_FLAG_FORM = re.compile(r'"(?:[^"\\]|\\.)*"|;[^\n]*|\((flags|has-flags)\s+([^()]*)\)')
_FIRST = ("terms", SUPPORT)
_RULES = ("rule", "rewrite", "birewrite")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|;[^\n]*|[()]|[^\s()";]+|"')
_FLAT = r'[^()";]++|"(?:[^"\\]|\\.)*+"|"|;[^\n]*+'
# The next bracket outside strings and comments. Passing over three levels of whole forms makes it quick.
_BRACKET = re.compile(rf"(?:{_FLAT}|\((?:{_FLAT}|\((?:{_FLAT}|\((?:{_FLAT})*+\))*+\))*+\))*+([()]?)")
_NAME = re.compile(r':name\s+"([^"]*)"')
_RULESET = re.compile(r":ruleset\s+[^\s()]+")


# A rule also answers to the names of the released rules whose work it does.
_FORMER = {
    "associate-products": "linalg/associate-left linalg/associate-right linalg/recognize-matmul "
    "linalg/matmul-is-product linalg/chain-from-the-left linalg/chain-from-the-right",
    "extents-of-nothing": "tensor/outline-of-nothing",
    "extents-of-list": "tensor/outline-of-list",
    "renew-extents": "tensor/renew-outline",
}


@dataclass(frozen=True)
class Command:
    """One top-level form of an `.egg` file. A rule has a name; a declaration or a fact has none."""

    text: str
    place: str
    family: str
    name: str = ""
    equation: str = ""  # the first line of the comment above it

    @property
    def full_name(self) -> str:
        return f"{self.family}/{self.name}"

    @property
    def engine_name(self) -> str:
        """The name in egglog's reports. A rule in MLIR has its full name, and may share the other."""
        return self.full_name if f':name "{USER}/' in self.text else self.name

    @functools.cached_property
    def keyword(self) -> str:
        return self.text[1:].split(None, 1)[0].rstrip(")")

    def matches(self, glob: str) -> bool:
        former = _FORMER.get(self.name, "").split()
        names = (self.full_name, self.family, self.name, *former, *(old.partition("/")[2] for old in former))
        return any(fnmatch.fnmatchcase(name, glob) for name in names)


def tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token[0] != ";"]


def form_end(text: str, start: int) -> int:
    """Where the form that opens at `start` ends, or -1 if it is never closed."""
    depth = 1
    for found in _BRACKET.finditer(text, start + 1):
        depth += (found[1] == "(") - (found[1] == ")")
        if not depth:
            return found.end()
    return -1


def read_commands(text: str, file: str, family: str) -> Iterator[Command]:
    """The forms of a file. All rules run together, so a `:ruleset` is dropped."""
    end, line, counted, after_comment = 0, 1, 0, 0
    comments: list[str] = []
    while found := _TOKEN.search(text, end):
        token, (start, end) = found[0], found.span()
        line, counted = line + text.count("\n", counted, start), start
        line_start = text.rfind("\n", 0, start) + 1
        if line > after_comment:
            comments = []
        if token[0] == ";":
            if not text[line_start:start].strip():
                comments.append(token.strip("; \t\r"))  # one that follows a form is about that form
                after_comment = line + 1
            continue
        place = f"{file}:{line}:{start - line_start + 1}"
        if token != "(":
            raise Error(f"expected '(' and found {token}", place)
        if (end := form_end(text, start)) < 0:
            raise Error("this '(' is never closed", place)
        if family != USER and (request := _REQUEST.fullmatch(text, start, end)):
            yield Command(request.expand(rf"(relation {ASK}\1 (\2))"), place, family)
            yield Command(request.expand(r"(relation \1 (\2 \3))"), place, family)
        else:
            yield _command(text[start:end], place, family, comments)
        comments = []


def _command(text: str, place: str, family: str, comments: list[str]) -> Command:
    if text[1:].split(None, 1)[0] not in _RULES:
        return Command(text, place, family)
    if not (name := _NAME.search(text)):
        raise Error('a rule needs a name: add :name "..."', place)
    return Command(_RULESET.sub("", text), place, family, name[1], comments[0] if comments else "")


def unknown(kind: str, name: str, known: Iterable[str], place: str) -> Error:
    def likeness(other: str) -> tuple[float, int]:
        matcher = difflib.SequenceMatcher(None, name, other)
        return matcher.ratio() + matcher.quick_ratio(), matcher.find_longest_match().size

    nearest = max(known, key=likeness)
    return Error(f"there is no {kind} '{name}'; did you mean '{nearest}'?", place)


def with_flag_bits(command: Command) -> Command:
    """The command with `(flags nnan nsz)` as its number, and `(has-flags f nnan nsz)` as a test of `f`."""

    def spelled(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        names = found[2].split()
        subject = names.pop(0) if found[1] == "has-flags" and names else ""
        for name in (name for name in names if name not in FLAGS):
            raise unknown("flag", name, FLAGS, command.place)
        bits = sum(map(FLAGS.__getitem__, set(names)))
        return f"(= {bits} (& {subject} {bits}))" if subject else str(bits)

    if "flags " not in command.text:
        return command
    return dataclasses.replace(command, text=_FLAG_FORM.sub(spelled, command.text))


@functools.cache
def built_in() -> tuple[Command, ...]:
    """The whole library, declarations first. A file's family is its name up to the first dash."""
    paths = sorted(Path(__file__).parent.glob("*.egg"), key=lambda path: path.stem)
    paths.sort(key=lambda path: [*_FIRST, family := path.stem.partition("-")[0]].index(family))
    commands = [
        with_flag_bits(command)
        for path in paths
        for command in read_commands(path.read_text("utf-8"), path.name, path.stem.partition("-")[0])
    ]
    return tuple(sorted(commands, key=lambda command: bool(command.name)))


def selected(commands: Sequence[Command], globs: Sequence[str]) -> list[Command]:
    """The rules that match a glob, or all of them if there is none."""
    rules = [command for command in commands if command.name]
    for glob in globs:
        if not any(rule.matches(glob) for rule in rules):
            raise Error(f"no rule or family matches '{glob}'; `egraph-ir rules` lists them")
    return [rule for rule in rules if not globs or any(map(rule.matches, globs))]


def without(commands: Iterable[Command], globs: Iterable[str]) -> tuple[Command, ...]:
    """The commands less the rules that match a glob. A glob that matches nothing is a mistake."""
    commands, globs = tuple(commands), tuple(globs)
    selected(commands, globs)
    return tuple(
        command
        for command in commands
        if not command.name or command.family == SUPPORT or not any(map(command.matches, globs))
    )

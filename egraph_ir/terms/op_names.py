"""Ops are known by strings, which egglog cannot check. A misspelt one would make a rule that never fires."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from egraph_ir.errors import Error
from egraph_ir.ir.pure import mistake_in
from egraph_ir.ir.table import OPS
from egraph_ir.rules.library import Command, unknown
from egraph_ir.terms.schema import nested
from egraph_ir.terms.spelling import op_names, unescaped

_LIKE_AN_OP = re.compile(r"[a-z_]+\.\w+( \w+|#\d)?")
_ROUNDING_MODE = re.compile(r"(?<=truncf) [0-4]$")
_ON_TEXT = ("+", "count-matches", "replace", "panic")  # these take parts of names


def check_op_names(command: Command) -> None:
    """A term's op must exist. So must any other string, as in a fact, that is very like an op's name."""
    for form in _pure_terms(nested(command.text)) if "Pure" in command.text else ():
        types, name, attributes = (unescaped(x[1:-1]) if x[:1] == '"' else "" for x in form[1:4])
        if name and (mistake := mistake_in(name, attributes, types)):
            raise Error(mistake, command.place)
    for name, is_op in _strings(nested(command.text)) if '"' in command.text else ():
        if _ROUNDING_MODE.sub("", name) in op_names() or not (is_op or _LIKE_AN_OP.fullmatch(name)):
            continue
        known = op_names() if is_op else (*op_names(), *OPS)
        if is_op or (name not in known and difflib.get_close_matches(name, known, 1, 0.75)):
            raise unknown("elementwise op" if name in OPS else "op", name, known, command.place)


def _pure_terms(form: list) -> Iterator[list]:
    yield from [form] * (form[:1] == ["Pure"] and len(form) > 3)
    for part in form:
        yield from _pure_terms(part) if isinstance(part, list) else ()


def _strings(form: list) -> Iterator[tuple[str, bool]]:
    for n, part in enumerate(form):
        if isinstance(part, list):
            yield from _strings(part)
        elif part[0] == '"' and form[0] not in (*_ON_TEXT, "Pure") and form[n - 1] != ":name":
            yield part[1:-1], n == 1 and form[0] in ("Unary", "Binary", "Ternary")

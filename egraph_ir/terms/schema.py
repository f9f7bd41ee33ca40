"""The constructors and relations that `.egg` files declare, with the sort of each argument."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from egraph_ir.rules.library import built_in, tokens

SORTS = ("Value", "Type", "List", "Slice")


@dataclass(frozen=True)
class Head:
    name: str
    args: tuple[str, ...]
    sort: str = ""  # empty for a relation


@functools.cache
def heads() -> dict[str, Head]:
    """The term language, and every relation of `terms.egg`: what the encoder may write."""
    found = {}
    for command in built_in():
        if command.family == "terms" and command.keyword in ("datatype*", "relation"):
            keyword, *rest = nested(command.text)
            if keyword == "relation":
                found[rest[0]] = Head(rest[0], tuple(rest[1]))
            for sort, *variants in rest if keyword == "datatype*" else ():
                found |= {name: Head(name, tuple(args), sort) for name, *args in variants}
    return found


def nested(text: str) -> list:
    """One s-expression as lists of tokens."""
    stack: list[list] = [[]]
    for token in tokens(text):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    form: list = stack[0][0]
    return form

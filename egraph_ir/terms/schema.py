"""The sorts, constructors and relations that `.egg` files declare, with the sort of each argument."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from egraph_ir.rules.library import ASK, built_in, tokens

SORTS = ("Value", "Type", "List", "Slice")  # of terms. Any other argument is a literal
TWINS = ("Contract", "Addition")  # the constructors of exact arithmetic
_FIELDS = re.compile(r"\([\w ]*\)+ *; (\w+(, \w+)*)(:|\n)")
_DECLARING = ("datatype*", "datatype", "constructor", "relation", "function")


@dataclass(frozen=True)
class Head:
    name: str
    args: tuple[str, ...]
    sort: str = ""  # empty for a relation
    is_function: bool = False  # then its last argument is its result


@functools.cache
def _declared(family: str | None = None) -> dict[str, Head]:
    found = {}
    for command in built_in():
        if command.keyword in _DECLARING and family in (None, command.family):
            keyword, *rest = nested(command.text)
            if keyword == "relation":
                found[rest[0]] = Head(rest[0], tuple(rest[1]))
            elif keyword == "function" and rest[1:3] == [["String"], "i64"]:
                found[rest[0]] = Head(rest[0], ("String", "i64"), is_function=True)
            elif keyword == "constructor" and rest[2] not in SORTS:
                found[rest[0]] = Head(rest[0], tuple(rest[1]), rest[2])
            for sort, *variants in {"datatype*": rest, "datatype": [rest]}.get(keyword, ()):
                found |= {name: Head(name, tuple(args), sort) for name, *args in variants}
    return found


@functools.cache
def heads() -> dict[str, Head]:
    """The term language, and every relation of `terms.egg`: what the encoder may write."""
    return {name: head for name, head in _declared("terms").items() if head.sort in ("", *SORTS)}


class Node(tuple[Any, ...]):
    """A constructor and its arguments, which have the names that `terms.egg` gives them."""

    __slots__ = ()
    head: Any = property(itemgetter(0))

    if TYPE_CHECKING:

        def __getattr__(self, field: str) -> Any: ...

    def __reduce__(self) -> tuple[Any, ...]:
        return make_node, tuple(self)


def make_node(*row: Any) -> Node:
    return _node_class(row[0])(row)


@functools.cache
def _node_class(head: str) -> type[Node]:
    language = next(command.text for command in built_in() if command.keyword == "datatype*")
    comment = _FIELDS.match(language, language.find(f"({head} "))
    names = iter(comment[1].split(", ") if comment else ())
    fields = ["sized" if sort == "Type" else next(names, "_") for sort in heads()[head].args]
    getters = {field: property(itemgetter(n)) for n, field in enumerate(fields, 1)}
    return type(head, (Node,), {"__slots__": (), **getters})


def variant(name: str) -> Head:
    return _declared()[name]


@functools.cache
def edits() -> dict[str, Head]:
    return {name: head for name, head in _declared().items() if head.sort == "Edit"}


@functools.cache
def opaque_sorts() -> dict[str, str]:
    """The sorts whose one constructor wraps a string that only Python reads, each with that constructor."""
    sorts = [head.sort for head in _declared().values()]
    wrappers = (head for head in _declared().values() if head.sort and head.args == ("String",))
    return {head.sort: head.name for head in wrappers if sorts.count(head.sort) == 1}


@functools.cache
def requests() -> dict[str, tuple[str, ...]]:
    """The sorts of each request's results."""
    asking = {name.removeprefix(ASK): head for name, head in _declared().items() if name.startswith(ASK)}
    return {name: _declared()[name].args[len(head.args) :] for name, head in asking.items()}


@functools.cache
def typed_names() -> frozenset[str]:
    """The requests, the sorts that only they need, and what is made of those sorts."""
    sorts = {*opaque_sorts(), "Ints", "Literal", "Computation"}
    uses = (
        head.name for head in _declared().values() if head.name != "View" and sorts & {head.sort, *head.args}
    )
    return frozenset((*sorts, *uses, *requests(), *(ASK + name for name in requests())))


def unnested(form: list | str) -> str:
    return form if isinstance(form, str) else f"({' '.join(map(unnested, form))})"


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

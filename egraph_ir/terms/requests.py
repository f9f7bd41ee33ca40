"""Requests to Python: the functions that answer them, and how values cross between Python and egglog."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from egraph_ir.ir.affine import parse_map
from egraph_ir.terms.schema import nested, opaque_sorts, requests, variant

Named = Mapping[str, Any]
Ints = Sequence[int]
Function = TypeVar("Function", bound=Callable[..., Any])

# For the opaque sorts whose values a rule may spell out. Any other value was first spelled by Python.
READERS: dict[str, Callable[[str], Any]] = {"AffineMap": parse_map}
_SPELLED: dict[tuple[str, str], Any] = {}
_FUNCTIONS: dict[str, tuple[Callable[..., Any], bool]] = {}


def answers(function: Function) -> Function:
    """Let a function answer the request of its name. A first parameter `named` gets `Terms.named`."""
    takes_named = "named" in inspect.signature(function).parameters
    _FUNCTIONS[function.__name__.replace("_", "-")] = function, takes_named
    return function


def spell_opaque(sort: str, value: Any) -> str:
    text = value.spelling() if hasattr(value, "spelling") else repr(value).replace('"', "'")
    if sort not in READERS:
        _SPELLED[sort, text] = value
    return text


def read_opaque(sort: str, text: str) -> Any:
    return READERS[sort](text) if sort in READERS else _SPELLED[sort, text]


def to_egglog(sort: str, value: Any) -> str:
    if sort in ("i64", "String"):
        return f"{value:d}" if sort == "i64" else f'"{value}"'
    if sort in opaque_sorts():
        return f'({opaque_sorts()[sort]} "{spell_opaque(sort, value)}")'
    if sort == "Ints":
        return f"(vec-of {' '.join(str(-1 if n is None else n) for n in value)})" if value else "(vec-empty)"
    if sort == "List":
        return "".join(f"(Cons (Const (Index) {n}) " for n in value) + "(Nil)" + ")" * len(value)
    return f"({' '.join([value[0], *map(to_egglog, variant(value[0]).args, value[1:])])})"


def _from_egglog(form: Any) -> Any:
    if isinstance(form, str):
        return form[1:-1] if form[0] == '"' else int(form)
    name, args = form[0], tuple(map(_from_egglog, form[1:]))
    if name.startswith("vec-"):
        return args
    sort = variant(name).sort
    return read_opaque(sort, *args) if sort in opaque_sorts() else (name, *args)


def rows_for(name: str, asked: str, named: Named) -> Iterator[str]:
    """The rows that answer a row of `ask-NAME`, both as egglog spells them."""
    (function, takes_named), sorts = _FUNCTIONS[name], requests()[name]
    found = function(*[named] * takes_named, *map(_from_egglog, nested(asked)[1:]))
    question = asked[:-1].partition(" ")[2]
    for row in found if inspect.isgenerator(found) else [] if found is None or found is False else [found]:
        results = map(to_egglog, sorts, row if len(sorts) > 1 else [row])
        yield f"({' '.join([name, question, *results])})"

"""An order for classes and nodes that follows from their structure alone.

egglog's order of rows depends on what the engine ran before. Ties are broken by this one, so that the same
input always gives the same output.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from egraph_ir.terms.requests import to_egglog
from egraph_ir.terms.schema import SORTS, Node, heads


def classes_in(arg: Any) -> Iterator[int]:
    """The classes in an argument that is no literal: a class, or tuples of them beside types and None."""
    if isinstance(arg, int):
        yield arg
    elif isinstance(arg, tuple):
        for item in arg:
            yield from classes_in(item)


def _literal_key(sort: str, literal: Any) -> Any:
    return literal if sort in ("i64", "String") else to_egglog(sort, literal)


class Ordering:
    """The input's `given` classes come first. Each other one follows those that its first node needs."""

    def __init__(self, nodes: Sequence[Sequence[Node]], given: int) -> None:
        self.ranks = {eclass: eclass for eclass in range(given)}
        listed = [(eclass, node) for eclass in range(given, len(nodes)) for node in nodes[eclass]]
        needs = [{one for one in self._classes(node) if one >= given} for _, node in listed]
        users = defaultdict(list)
        for n, needed in enumerate(needs):
            for eclass in needed:
                users[eclass].append(n)
        ready = [n for n, needed in enumerate(needs) if not needed]
        while ready:
            layer, ready = (
                sorted(
                    (self.key(listed[n][1]), listed[n][0]) for n in ready if listed[n][0] not in self.ranks
                ),
                [],
            )
            for _, eclass in layer:
                if eclass not in self.ranks:
                    self.ranks[eclass] = len(self.ranks)
                    for n in users[eclass]:
                        needs[n].remove(eclass)
                        ready += [n] * (not needs[n])

    def _classes(self, node: Node) -> Iterator[int]:
        for sort, arg in zip(heads()[node.head].args, node[1:]):
            yield from classes_in(arg) if sort in SORTS else ()

    def key(self, node: Node) -> tuple[Any, ...]:
        args = zip(heads()[node.head].args, node[1:])
        return (
            node.head,
            *(self.of(arg) if sort in SORTS else _literal_key(sort, arg) for sort, arg in args),
        )

    def of(self, arg: Any) -> Any:
        """What to sort a class, a list, a slice or a type by."""
        if arg is None or isinstance(arg, int):
            return self.ranks.get(arg, -1) if arg is not None else -1
        return tuple(map(self.of, arg)) if isinstance(arg, tuple) else str(arg)

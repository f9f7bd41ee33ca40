"""The saturated e-graph as plain Python values."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from egraph_ir.ir.table import TERMS
from egraph_ir.ir.types import INDEX, Tensor, Type, shape_of
from egraph_ir.terms.engine import Engine
from egraph_ir.terms.ordering import Ordering
from egraph_ir.terms.requests import read_opaque
from egraph_ir.terms.schema import SORTS, edits, heads, make_node, opaque_sorts
from egraph_ir.terms.schema import Node as Node
from egraph_ir.terms.spelling import element_named, read_arguments, unescaped
from egraph_ir.terms.table import Term

EClass = int


class Sized(NamedTuple):
    """A type, as static as its sizes are known to be, and the class of each size."""

    type: Type
    sizes: tuple[EClass, ...] = ()


class Range(NamedTuple):
    """One dimension of a slice. A dropped dimension has no size or stride."""

    offset: EClass
    size: EClass | None = None
    stride: EClass | None = None


SIZED_INDEX = Sized(INDEX)


@dataclass
class EGraph:
    """A node's arguments are classes, tuples of classes, tuples of `Range`s, a `Sized` and literals."""

    nodes: list[list[Node]] = field(default_factory=list)
    types: dict[EClass, Sized] = field(default_factory=dict)
    constants: dict[EClass, int] = field(default_factory=dict)  # the classes that hold a Const
    class_of: dict[Term, EClass] = field(default_factory=dict)
    node_of: dict[Term, Node] = field(default_factory=dict)
    refinements: dict[EClass, list[EClass]] = field(default_factory=dict)  # the `may-become` rows
    edits: list[tuple[Any, ...]] = field(default_factory=list)  # each a constructor and its numbers
    known: set[EClass] = field(default_factory=set)
    tiles: dict[EClass, list[tuple[int, int]]] = field(default_factory=dict)  # the `may-tile` rows


def operands(node: Node) -> list[EClass]:
    """The classes that a node names, apart from the sizes in its type."""
    found = []
    for at, sort in _places(node[0]):
        if sort == "Value":
            found.append(node[at])
        else:
            found += node[at] if sort == "List" else (x for one in node[at] for x in one if x is not None)
    return found


@functools.cache
def _places(head: str) -> list[tuple[int, str]]:
    return [(at, sort) for at, sort in enumerate(heads()[head].args, 1) if sort in ("Value", "List", "Slice")]


def in_one_order(node: Node) -> Node:
    """The same for a Binary and its commuted twin."""
    return make_node(node.head, node.op, node.flags, node.sized, *sorted((node.left, node.right)))


def arguments(node: Node) -> list[Any]:
    """The arguments of the op that a node of `TERMS` stands for."""
    is_typed = type(node[1]) is Sized
    return read_arguments(TERMS[node.head], node[1 + is_typed :], node.sized.sizes if is_typed else ())


def type_of(node: Node) -> Sized | None:
    return getattr(node, "sized", None)


def read_back(engine: Engine) -> EGraph:
    reader = _Reader(engine)
    try:
        return reader.read()
    finally:
        reader.readers.clear()  # a cycle, which would leave egglog's graph for any thread to free


def literal_readers(engine: Engine, tables: Any) -> dict[str, Callable[[Any], Any]]:
    """For each sort of literal, the function from egglog's value to Python's."""
    text = engine.graph.value_to_string
    rows = {sort: tables[name].rows if name in tables else () for sort, name in opaque_sorts().items()}
    return {"i64": engine.graph.value_to_i64, "String": text} | {
        sort: {row.output: read_opaque(sort, text(row.inputs[0])) for row in rows[sort]}.__getitem__
        for sort in rows
    }


class _Unfinished(Exception):
    """A helper constructor never came to a list, a slice or a type."""


class _Reader:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.graph = engine, EGraph()
        self.tables = engine.graph.freeze().functions
        self.classes: dict[Any, EClass] = {}
        self.parts: dict[str, dict[Any, tuple[str, list[Any]]]] = {"Type": {}, "List": {}, "Slice": {}}
        self.done: dict[str, dict[Any, Any]] = {sort: {} for sort in self.parts}
        self.readers: dict[str, Callable[[Any], Any]] = {
            "Value": self.eclass,
            "Type": self.type,
            "List": lambda value: self.chain("List", value),
            "Slice": lambda value: self.chain("Slice", value),
            **literal_readers(engine, self.tables),
        }

    def read(self) -> EGraph:
        graph, number = self.graph, self.readers["i64"]
        loaded = {
            number(row.inputs[0]): row.output
            for sort in ("Value", *self.parts)
            for row in self.rows(f"Loaded{sort}")
        }
        sorts = [heads()[row.head].sort for row in self.engine.terms.rows]
        graph.class_of = {
            term: self.eclass(loaded[term]) for term, sort in enumerate(sorts) if sort == "Value"
        }
        graph.constants = {self.eclass(row.output): number(row.inputs[1]) for row in self.rows("Const")}
        for head in heads().values():
            for row in self.rows(head.name) if head.sort in self.parts else ():
                self.parts[head.sort].setdefault(row.output, (head.name, row.inputs))
        for head in heads().values():
            for eclass, args in self.decoded(head.name) if head.sort == "Value" else ():
                graph.nodes[self.eclass(eclass)].append(make_node(head.name, *args))
        for term in graph.class_of:
            name, *args = self.engine.terms.rows[term]
            read = [
                self.readers[sort](loaded[arg]) if sort in SORTS else arg
                for sort, arg in zip(heads()[name].args, args)
            ]
            graph.node_of[term] = make_node(name, *read)
        for _, (old, new) in self.decoded("may-become"):
            if old != new:
                graph.refinements.setdefault(old, []).append(new)
        graph.edits = [(name, *map(number, row.inputs)) for name in edits() for row in self.rows(name)]
        graph.known = {eclass for _, (eclass,) in self.decoded("known")}
        for eclass, loop, vectors in sorted(args for _, args in self.decoded("may-tile")):
            graph.tiles.setdefault(eclass, []).append((loop, vectors))
        typed = [args for _, args in self.decoded("has-type")]
        given = len(set(graph.class_of.values()))
        ordering = Ordering(graph.nodes, given)
        for nodes in (nodes for nodes in graph.nodes if len(nodes) > 1):
            nodes.sort(key=ordering.key)
        for refined in graph.refinements.values():
            refined.sort(key=ordering.of)
        self.read_types(typed, ordering)
        return graph

    def read_types(self, typed: list[list[Any]], ordering: Ordering) -> None:
        """Give each class its most static type."""

        def preference(of: Sized) -> tuple[Any, ...]:
            return shape_of(of.type).count(None), ordering.of(of)

        types = self.graph.types
        for eclass, nodes in enumerate(self.graph.nodes):
            typed += [
                [eclass, of] for node in nodes if (of := SIZED_INDEX if node.head == "Dim" else type_of(node))
            ]
        for eclass, of in typed:
            if (known := types.setdefault(eclass, of)) != of:
                types[eclass] = min(known, of, key=preference)

    def rows(self, table: str) -> list[Any]:
        return list(self.tables[table].rows) if table in self.tables else []

    def decoded(self, table: str) -> Iterator[tuple[Any, list[Any]]]:
        readers = [self.readers[sort] for sort in heads()[table].args]
        for row in self.rows(table):
            try:
                yield row.output, list(map(operator.call, readers, row.inputs))
            except _Unfinished:
                continue

    def eclass(self, value: Any) -> EClass:
        if (eclass := self.classes.get(value)) is None:
            eclass = self.classes[value] = len(self.classes)
            self.graph.nodes.append([])
        return eclass

    def part(self, sort: str, value: Any) -> tuple[str, list[Any]]:
        if value not in self.parts[sort]:
            raise _Unfinished
        return self.parts[sort][value]

    def chain(self, sort: str, start: Any) -> tuple[Any, ...]:
        if (known := self.done[sort].get(start)) is None:
            items: list[Any] = []
            _, inputs = self.part(sort, start)
            while inputs:
                if len(items) > len(self.parts[sort]):
                    raise _Unfinished
                entry = [self.eclass(value) for value in inputs[:-1]]
                items.append(entry[0] if sort == "List" else Range(*entry))
                _, inputs = self.part(sort, inputs[-1])
            known = self.done[sort][start] = tuple(items)
        return known

    def type(self, value: Any) -> Sized:
        if (known := self.done["Type"].get(value)) is None:
            name, inputs = self.part("Type", value)
            text, named = self.readers["String"], self.engine.terms.named
            known = Sized(element_named(text(inputs[0]), named))
            if name == "Tensor":
                sizes = self.chain("List", inputs[1])
                static = (self.graph.constants.get(size, -1) for size in sizes)
                shape = tuple(size if size >= 0 else None for size in static)
                known = Sized(Tensor(shape, known.type, unescaped(text(inputs[2]))), sizes)
            self.done["Type"][value] = known
        return known

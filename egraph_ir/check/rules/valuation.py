"""Giving every class of an e-graph a value, from values for its leaves."""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from egraph_ir.check.rules import meaning
from egraph_ir.check.rules.draws import draw
from egraph_ir.check.rules.meaning import MEANINGS, Datum, require
from egraph_ir.ir.elements import Undefined, Unsupported, dtype_of
from egraph_ir.ir.types import Tensor, Type, element_of
from egraph_ir.terms.schema import SORTS, heads
from egraph_ir.terms.spelling import element_named, read_loops, read_numbers
from egraph_ir.terms.table import Terms

_BY_TRIAL = {"Empty", "Poison", "Acc", "Reduce"}
EVALUATED = {*MEANINGS, *_BY_TRIAL, "Scalar", "Tensor", "Leaf"}
MOST_STEPS = 200  # of a Reduce


@functools.cache
def _are_classes(head: str) -> tuple[bool, ...]:
    return tuple(sort in SORTS for sort in heads()[head].args)


class Node(NamedTuple):
    eclass: int
    head: str
    args: tuple[Any, ...]
    children: tuple[int, ...]  # the arguments that are classes

    @staticmethod
    def of(eclass: int, head: str, args: Sequence[Any]) -> Node:
        return Node(eclass, head, tuple(args), tuple(itertools.compress(args, _are_classes(head))))

    def arguments(self, value_of: Callable[[int], Any]) -> tuple[Any, ...]:
        pairs = zip(self.args, _are_classes(self.head))
        return tuple([value_of(x) if is_class else x for x, is_class in pairs])


class Graph:
    """Nodes in an order in which they can be evaluated. Each class's first node is its witness."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes: list[Node] = []
        self.witness: dict[int, Node] = {}
        self.accumulating: set[int] = set()  # the classes whose witness depends on an Acc
        waiting: dict[int, list[Node]] = defaultdict(list)
        for first in nodes:
            ready = [first]
            for node in ready:
                if missing := [child for child in node.children if child not in self.witness]:
                    waiting[missing[0]].append(node)
                    continue
                self.nodes.append(node)
                if self.witness.setdefault(node.eclass, node) is node:
                    ready += waiting.pop(node.eclass, ())
                    inherits = node.head != "Reduce" and self.accumulating & set(node.children)
                    if node.head == "Acc" or inherits:
                        self.accumulating.add(node.eclass)


def graph_of(terms: Terms) -> Graph:
    return Graph(Node.of(term, row.head, row[1:]) for term, row in enumerate(terms.rows))


class Trial:
    """What all terms share in one trial: the garbage in unset elements. Trials share `results`."""

    def __init__(self, number: int, results: dict[tuple, Any], *, wild: bool) -> None:
        self.number, self.results, self.wild = number, results, wild

    def arbitrary(self, of: Type, purpose: object) -> Datum:
        return draw(of, random.Random(f"{self.number} {of} {purpose}"), wild=self.wild)

    def unset(self, of: Type) -> Datum:
        garbage = meaning.defined(of, self.arbitrary(element_of(of), "unset").values)
        return Datum(of, garbage.values, np.asarray(~garbage.poison))

    def shared(self, value: Any) -> Any:
        """One object for equal scalars, so that what is computed from them is found again."""
        is_integer = isinstance(value, Datum) and not value.values.ndim and value.values.dtype == np.int64
        if not is_integer or value.poison:
            return value
        return self.results.setdefault((value.type, int(value.values)), value)


class Valuation:
    """The values of one graph's classes in one trial. A class with no value is missing from `values`."""

    def __init__(
        self, graph: Graph, named: Mapping[str, Any], trial: Trial, leaves: Mapping[int, Datum]
    ) -> None:
        self.graph, self.named, self.trial, self.leaves = graph, named, trial, leaves
        self.values: dict[int, Any] = {}

    def run(self) -> list[Any]:
        return [self.visit(node) for node in self.graph.nodes]

    def visit(self, node: Node) -> Any:
        """The node's value, the `Undefined` that it raises itself, or None if nothing is known."""
        try:
            key = (node.head, node.arguments(self.values.__getitem__), node.head in _BY_TRIAL and self.trial)
        except KeyError:
            return None
        if node.head == "Leaf":
            result: Any = self.leaves.get(node.args[0])
        elif (result := self.trial.results.get(key)) is None:
            try:
                result = self.trial.shared(self.compute(node, key[1]))
            except Undefined as fault:
                result = fault.with_traceback(None)
            except (ValueError, IndexError):  # from a string or a number that a rule made up
                result = Undefined("it is malformed")
            except Unsupported:
                return None
            self.trial.results[key] = result
        if has_value(result):
            self.values.setdefault(node.eclass, result)
        return result

    def compute(self, node: Node, args: tuple[Any, ...]) -> Any:
        match node.head:
            case "Scalar":
                dtype_of(element_of(of := self.element(args[0])))
                return of
            case "Tensor":
                return meaning.tensor_type(self.element(args[0]), *args[1:])
            case "Empty" | "Poison":
                return self.trial.unset(*args)
            case "Acc":
                return self.trial.arbitrary(*args)
            case "Reduce":
                return self.reduce(node.args[-1], *args)
        if node.head not in MEANINGS:
            raise Unsupported(node.head)
        return MEANINGS[node.head](*args)

    def element(self, name: str) -> Type:
        try:
            return element_named(name, self.named)
        except ValueError:
            raise Undefined(f"the function has no type {name}") from None

    def reduce(
        self,
        bodies: int,
        of: Type,
        spelled: str,
        order: str,
        k: int,
        sizes: tuple,
        inits: tuple[Datum, ...],
        samples: tuple[Datum, ...],
    ) -> Datum:
        """Run the loops that some result revisits one step at a time, and all the others at once."""
        maps, loops = read_loops(spelled).maps, tuple(map(int, sizes))
        require(len(maps) == len(inits) > k and inits[k].type == of, "its inits do not fit")
        keys = [meaning.positions(one, loops, init) for one, init in zip(maps, inits)]
        dims = read_numbers(order) or range(len(loops))
        serial = [dim for dim in dims if not all(dim in one.positions for one in maps)]
        if math.prod(loops[dim] for dim in serial) > MOST_STEPS:
            raise Unsupported("so many steps")
        results = list(inits)
        types = [Tensor(loops, element_of(init.type)) for init in inits]
        require([body.type for body in samples] == types, "its bodies do not have the loops' sizes")
        for point in itertools.product(*(range(loops[dim]) for dim in serial)):
            now = tuple(dict(zip(serial, point)).get(dim, slice(None)) for dim in range(len(loops)))
            computed = self.given(bodies, list(map(meaning.view, types, maps, results)), {})
            for n, (body, key) in enumerate(zip(computed, keys)):
                updated = results[n].elements.updated([at[*now, ...] for at in key], body.elements.at(*now))
                results[n] = Datum(inits[n].type, updated.values, updated.mask)
        return results[k]

    def given(self, eclass: int, accumulators: Sequence[Datum], done: dict[int, Any]) -> Any:
        """The value of part of a Reduce's body, for these results so far."""
        if eclass not in self.graph.accumulating:
            if eclass not in self.values:
                raise Unsupported("part of a body")
            return self.values[eclass]
        if eclass not in done:
            node = self.graph.witness[eclass]
            if node.head == "Acc":
                require(node.args[1] < len(accumulators), "there is no such accumulator")
                return accumulators[node.args[1]]
            done[eclass] = self.compute(node, node.arguments(lambda x: self.given(x, accumulators, done)))
        return done[eclass]


def has_value(result: Any) -> bool:
    return result is not None and not isinstance(result, Undefined)


def is_sound(result: Any) -> bool:
    """Whether a node has a value, and neither traps nor makes poison."""
    return result.created is None and not result.traps if isinstance(result, Datum) else has_value(result)

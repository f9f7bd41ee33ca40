"""Terms and their values, as a counterexample shows them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from egraph_ir.check.rules.meaning import Datum
from egraph_ir.check.rules.valuation import Graph, Node, has_value
from egraph_ir.check.smt.signatures import ARITIES
from egraph_ir.ir.types import INDEX
from egraph_ir.terms.spelling import read_op

_DEPTH = 6  # a term is a graph, which may be exponentially larger as text


def spell_datum(datum: Datum, *, poison: bool = True) -> str:
    spelled = np.array([str(x) for x in datum.values.flat], object).reshape(datum.values.shape)
    spelled[datum.poison & poison] = "poison"
    text = np.array2string(spelled, threshold=48, edgeitems=2, separator=", ", formatter={"all": str})
    return " ".join(text.split()) + ("" if datum.type == INDEX else f" : {datum.type}")


def spell_op(name: str, flags: int) -> str:
    attributes = read_op("", flags)[1].items()
    words = ["exact" if key == "isExact" else value.text.partition("<")[2][:-1] for key, value in attributes]
    return f"{name}<{','.join(words)}>" if words else name


class Display:
    """Names the leaves as they appear."""

    def __init__(self, graph: Graph, results: Mapping[Node, Any]) -> None:
        self.graph, self.results = graph, results
        self.names: dict[Node, str] = {}

    def witness(self, eclass: int) -> Node:
        """The node that gave a class its value."""
        valued = (
            node for node, result in self.results.items() if node.eclass == eclass and has_value(result)
        )
        return next(valued, self.graph.witness[eclass])

    def eclass(self, eclass: int, depth: int = _DEPTH) -> str:
        return self.node(self.graph.witness[eclass], depth)

    def node(self, node: Node, depth: int = _DEPTH) -> str:
        result = self.results[node]
        if node.head == "Leaf":
            return self.names.setdefault(node, f"x{len(self.names)}")
        if node.head in ("Const", "Data") and isinstance(result, Datum):
            return spell_datum(result).partition(" : ")[0] if node.head == "Data" else _first(result)
        if node.head in ("Scalar", "Tensor") and has_value(result):
            return str(result)
        if not depth:
            return "..."
        is_chain = node.head in ("Nil", "Cons", "End", "Keep", "Drop")
        args = [str(arg) for arg in node.arguments(lambda child: self.eclass(child, depth - (not is_chain)))]
        if is_chain:
            items = [":".join(args[:-1]), args[-1][1:-1]] if args else []
            return f"[{', '.join(filter(None, items))}]"
        if node.head in ARITIES:
            return f"{spell_op(*node.args[:2])}({', '.join(args[3:])})"
        return f"{node.head}({', '.join(args)})"

    def valued(self, node: Node, verb: str = " is") -> str:
        result = self.results[node]
        if not isinstance(result, Datum):
            return f"the same class holds {self.node(node)}"
        hidden = f" (over {spell_datum(result, poison=False)})" if result.poison.any() else ""
        return f"{self.node(node)}{verb} {spell_datum(result)}{hidden}"

    def inputs(self) -> str:
        known = ((name, self.results[node]) for node, name in self.names.items())
        return "".join(f"\n{name} = {spell_datum(value)}" for name, value in known if value)


def _first(splat: Datum) -> str:
    return str(splat.values.flat[0]) if splat.values.size else "[]"

"""An e-graph to hold in the hand: step it, ask it about a value, draw it, and extract from it often."""

from __future__ import annotations

import dataclasses
import difflib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from egraph_ir.displayed import Displayed
from egraph_ir.errors import Error
from egraph_ir.explore.forms import FormFinder, Forms
from egraph_ir.explore.growth import Growth
from egraph_ir.explore.held import Held
from egraph_ir.explore.names import ssa_names
from egraph_ir.explore.picture import MOST_CLASSES, Picture, draw
from egraph_ir.extract import Graph
from egraph_ir.extract.serialize import graph_to_json
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Value
from egraph_ir.ir.reader import read
from egraph_ir.ir.source import Source, load
from egraph_ir.optimizer import Optimizer
from egraph_ir.options import Options, first_limit
from egraph_ir.pipeline import Result, chosen_functions, finish
from egraph_ir.pricing.alternative import Mode
from egraph_ir.pricing.costs import Cost, cost_model
from egraph_ir.rulebook import commands_for
from egraph_ir.rules.library import selected
from egraph_ir.terms.budget import Limits
from egraph_ir.terms.graph import EClass
from egraph_ir.terms.reuse import engine_for

if TYPE_CHECKING:
    import networkx

Extractor = str | Callable[..., Any]


class EGraph(Displayed):
    """The e-graphs of a program's functions. `egraph_ir.saturate` makes one."""

    def __init__(self, source: Source, options: Options, name: str | None = None) -> None:
        name = name or (str(source) if isinstance(source, Path) else "<input>")
        self._data, self._options = load(source, name), options
        self._module = read(self._data, name)
        self._commands = commands_for(options.rules, options.disable)
        engine_for(self._commands)  # declaring the rules is no part of the time limit
        limits, functions = Limits.from_now(options), chosen_functions(self._module, options)
        self._held = [Held(function, self._commands, options, limits) for function in functions]

    @property
    def nodes(self) -> int:
        return sum(held.saturated.nodes for held in self._held)

    @property
    def stop_reason(self) -> str:
        return first_limit(held.saturated.stop_reason for held in self._held)

    @property
    def history(self) -> Growth:
        """Every iteration so far, with the rules that fired and the size that the graph reached."""
        return Growth(iteration for held in self._held for iteration in held.history)

    def step(self, *rules: str, iterations: int = 1) -> Growth:
        """Run the rules or families that match these globs, or all of them, and tell what they did."""
        chosen = selected(self._commands, rules) if rules else None
        return Growth(iteration for held in self._held for iteration in held.step(chosen, iterations))

    def alternatives(
        self, value: str, *, cost: str | Cost | None = None, function: str | None = None
    ) -> Forms:
        """The forms of a value, cheapest first. `value` is its name in the input, such as `%3` or `%r#1`."""
        held, eclass, name = self._find(value, function)
        names = {one: listed[0] for one, listed in held.class_names(self._names).items()}
        finder = FormFinder(self._module, held.sites, names, self._cost(cost))
        return finder.forms(eclass, name, {one.partition("#")[0] for one in self._names.values()})

    def extract(
        self,
        *,
        cost: str | Cost | None = None,
        extractor: Extractor | None = None,
        bufferize: bool = False,
        results: str = Options.results,
        verify: bool = False,
    ) -> Result:
        """What `optimize` gives for these options. The graph stays as it is."""
        options = dataclasses.replace(self._options, bufferize=bufferize, results=results, verify=verify)
        options = dataclasses.replace(options, extractor=extractor or options.extractor)
        optimizer, model = Optimizer(engine_for(self._commands), options), self._cost(cost)
        found = {one.function: optimizer.optimize(one.function, model, one.saturated) for one in self._held}
        return finish(self._module, found, options, optimizer.timed, optimizer=optimizer)

    def picture(
        self,
        around: str | None = None,
        *,
        classes: int | None = MOST_CLASSES,
        cost: str | Cost | None = None,
        extractor: Extractor | None = None,
        function: str | None = None,
    ) -> Picture:
        """The `classes` nearest to a value or to the results, with the nodes that extraction picks marked."""
        shown, centre = self._functions(function), None
        if around is not None:
            held, centre, _ = self._find(around, function)
            shown = [held]
        model, extractor = self._cost(cost), extractor or self._options.extractor
        return draw([(held, held.choice(model, extractor)) for held in shown], self._names, centre, classes)

    def to_networkx(self, *, cost: str | Cost | None = None) -> networkx.MultiDiGraph:
        """The priced graph that extractors get."""
        return self._priced(self._cost(cost)).to_networkx()

    def to_json(self, *, cost: str | Cost | None = None) -> str:
        """The priced graph in the egraph-serialize format, which `egraph-ir extract` reads."""
        if not (graph := self._priced(self._cost(cost))).roots:
            raise Error("no function computes a value, so the e-graph is empty", self._module.name)
        return graph_to_json(graph)

    def __repr__(self) -> str:
        return f"<EGraph of {self._module.name}: {self.nodes} nodes, {self.stop_reason}>"

    @functools.cached_property
    def _names(self) -> dict[Value, str]:
        return ssa_names(self._module, self._data)

    def _cost(self, cost: str | Cost | None) -> Cost:
        return cost_model(self._options.cost if cost is None else cost)

    def _priced(self, cost: Cost) -> Graph:
        """The graphs of all functions as one. A class is named for its function, its value and its mode."""
        whole = Graph()
        for held in (held for held in self._held if held.saturated.problem.is_complete(cost)):
            (graph, keys, _), named = held.saturated.problem.priced(cost), held.class_names(self._names)
            classes, nodes = len(whole.class_nodes), len(whole.node_class)
            for subject, mode in keys:
                value = subject.type if mode is Mode.SCRATCH else named.get(subject, [f"c{subject}"])[0]
                whole.add_class(f"@{held.name} {value} {mode.name.lower()}")
            rows = zip(graph.node_class, graph.node_cost, graph.node_children, graph.node_label)
            for eclass, price, children, label in rows:
                whole.add_node(classes + eclass, price, [classes + child for child in children], label)
            whole.roots += [classes + root for root in graph.roots]
            whole.start |= {classes + eclass: nodes + node for eclass, node in graph.start.items()}
        return whole

    def _functions(self, name: str | None) -> list[Held]:
        found = [held for held in self._held if name in (None, held.name, f"@{held.name}")]
        if name is not None and not found:
            raise Error(f"the e-graph has no function '{name}'", self._module.name)
        return found

    def _find(self, given: str, function: str | None) -> tuple[Held, EClass, str]:
        """A name may end in `:LINE`, since regions that do not overlap can each define it."""
        name, _, line = f"%{str(given).removeprefix('%')}".partition(":")
        values = [(held, x) for held in self._functions(function) for x in held.copies if x in self._names]
        found = [
            (held, value)
            for held, value in values
            if name in (self._names[value], self._names[value].partition("#")[0], self._names[value] + "#0")
            and (not line or f":{line}:" in self._place(value))
        ]
        if not found:
            near = difflib.get_close_matches(name, sorted({self._names[value] for _, value in values}))
            hint = f"; did you mean {' or '.join(near)}?" if near else ""
            raise Error(f"no value is named '{given}'{hint}", self._module.name)
        held_values = [(held, value) for held, value in found if held.eclass(value) is not None]
        if len(held_values) > 1:
            places = [f"{self._names[x]} in @{held.name} at {self._place(x)}" for held, x in held_values[:5]]
            hint = f"name one result, give function=, or add the line as in '{name}:12'"
            raise Error(f"'{given}' is ambiguous: {', '.join(places)}; {hint}")
        held, value = (held_values or found)[0]
        if (eclass := held.eclass(value)) is None:
            reason = "nothing uses it, or it is a single element in the body of a tensor op"
            raise Error(f"'{name}' is not in the e-graph: {reason}", self._place(value))
        return held, eclass, self._names[value]

    def _place(self, value: Value) -> str:
        return place(value.op.loc if value.op else value.loc, self._module.name)

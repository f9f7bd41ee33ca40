"""One function's e-graph, kept for questions: how it grew, and which class each of its values is in."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from egraph_ir.explore.growth import Growth, Iteration
from egraph_ir.explore.selective import matches, selective_engine
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.optimizer import Optimizer
from egraph_ir.options import Options
from egraph_ir.pricing.alternative import Choice
from egraph_ir.pricing.costs import Cost
from egraph_ir.pricing.sites import Sites
from egraph_ir.rules.library import SUPPORT, Command
from egraph_ir.terms.budget import Limits
from egraph_ir.terms.engine import Engine
from egraph_ir.terms.graph import EClass
from egraph_ir.terms.reuse import engine_for


class Held:
    def __init__(self, function: Op, commands: tuple[Command, ...], options: Options, limits: Limits) -> None:
        self.function, self.commands, self.options = function, commands, options
        self.name: str = function.attrs["sym_name"]
        self.copies: dict[Value, Value] = {}
        self.history, engine = Growth(), engine_for(commands)
        self._rules = {one.engine_name: one for one in commands if one.name and one.family != SUPPORT}

        def run() -> str:
            self._note(engine)
            return engine.saturate(limits, functools.partial(self._note, engine))

        self.saturated = Optimizer(engine, options).saturate(function, copies=self.copies, run=run)
        self.schedule: list[Sequence[Command] | None] = [None] * (len(self.history) - 1)

    def _note(self, engine: Engine, report: Any = None) -> None:
        fired = {rule.full_name: n for rule, n in matches(report, self._rules).items()} if report else {}
        self.history.append(Iteration(self.name, len(self.history), engine.nodes, fired))

    def step(self, rules: Sequence[Command] | None, count: int) -> Growth:
        """Run these rules, or all. The engine is shared, so the earlier iterations are run again first."""
        engine, known = selective_engine(self.commands), len(self.history)
        optimizer = Optimizer(engine, self.options)

        def run() -> str:
            for earlier in [*self.schedule, ()]:
                with engine.only(engine.rules if earlier is None else earlier):
                    engine.step()
                with engine.only(()):  # the support rules are no steps to the user
                    engine.saturate(optimizer.limits)
            with engine.only(engine.rules if rules is None else rules):
                limits = dataclasses.replace(optimizer.limits, iterations=count)
                reason = engine.saturate(limits, functools.partial(self._note, engine))
            return "iteration_limit" if rules and reason == "saturated" else reason

        self.saturated = optimizer.saturate(self.function, copies=self.copies, run=run)
        self.schedule += [rules] * (len(self.history) - known)
        return Growth(self.history[known:])

    @property
    def sites(self) -> Sites:
        return self.saturated.problem.sites

    def choice(self, cost: Cost, extractor: str | Callable[..., Any]) -> Choice:
        problem, limits = self.saturated.problem, Limits.from_now(self.options)
        return (problem.choose(cost, extractor, limits)[0] or {}) if problem.is_complete(cost) else {}

    def eclass(self, value: Value) -> EClass | None:
        """None if the value is dead, or stands for single elements in the body of a linalg op."""
        term = self.sites.encoded.lifter.of.get(self.copies[value])
        return None if term is None else self.sites.graph.class_of[term]

    def class_names(self, names: Mapping[Value, str]) -> dict[EClass, list[str]]:
        """The user's names in each class, in the order of the program."""
        found: dict[EClass, list[str]] = {}
        for value in self.copies:
            if value in names and (eclass := self.eclass(value)) is not None:
                found.setdefault(eclass, []).append(names[value])
        return found

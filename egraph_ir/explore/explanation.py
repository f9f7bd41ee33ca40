"""Which rules led from a program to its optimized form, and what each saved."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from egraph_ir.explore.selective import needed, selective_engine
from egraph_ir.ir.nodes import Module, Op
from egraph_ir.optimizer import Optimized, Optimizer
from egraph_ir.options import Options
from egraph_ir.pipeline import chosen_functions
from egraph_ir.pricing.costs import cost_model
from egraph_ir.rulebook import commands_for
from egraph_ir.rules.library import Command

_WITHOUT_RULES = "no rule: dead code, repeated ops, fusion and destinations"


@dataclass
class Explanation:
    """`savings` is in the order in which the rules first fired. Each is measured with those before it."""

    function: Op
    result: Optimized
    savings: list[tuple[Command | None, float]]
    is_minimal: bool

    def lines(self) -> Iterator[str]:
        name, result = self.function.attrs["sym_name"], self.result
        yield f"@{name}: cost {result.cost_before:.10g} -> {result.cost_after:.10g} ({result.stop_reason})"
        for rule, saved in self.savings:
            effect = f"{'saves' if saved > 0 else 'costs'} {abs(saved):.10g}" if saved else "prepares"
            if rule or saved:
                yield f"  {effect:18} " + (f"{rule.full_name}: {rule.equation}" if rule else _WITHOUT_RULES)
        if not self.is_minimal:
            yield "  the time limit ended the search, so some of these rules may not be needed"


def explain(module: Module, options: Options) -> list[Explanation]:
    deadline = time.monotonic() + options.time_limit
    return [_explain(function, options, deadline) for function in chosen_functions(module, options)]


def _explain(function: Op, options: Options, deadline: float) -> Explanation:
    """Optimize again and again with fewer rules, and keep those that the result cannot do without."""
    engine, cost = selective_engine(commands_for(options.rules, options.disable)), cost_model(options.cost)
    known: dict[frozenset[Command], float] = {}

    def reached(rules: Sequence[Command]) -> float:
        if frozenset(rules) not in known:
            with engine.only(rules):
                known[frozenset(rules)] = Optimizer(engine, options).optimize(function, cost).cost_after
        return known[frozenset(rules)]

    def suffices(rules: Sequence[Command]) -> bool:
        is_open = frozenset(rules) in known or time.monotonic() < deadline
        return is_open and reached(rules) <= result.cost_after * (1 + 1e-12)

    with engine.only(engine.rules) as fired:
        result = Optimizer(engine, options).optimize(function, cost)
    rules = needed(list(fired), suffices)
    is_minimal = time.monotonic() < deadline
    costs = [result.cost_before, *(reached(rules[:count]) for count in range(len(rules))), result.cost_after]
    savings = [(rule, before - after) for rule, before, after in zip([None, *rules], costs, costs[1:])]
    return Explanation(function, result, savings, is_minimal)

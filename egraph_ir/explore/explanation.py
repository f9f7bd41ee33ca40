"""Which rules led from a program to its optimized form, and what each saved."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from egraph_ir.explore.selective import SelectiveEngine, needed, selective_engine
from egraph_ir.ir.nodes import Module, Op
from egraph_ir.ir.pure import Purity
from egraph_ir.optimizer import Optimized, Optimizer
from egraph_ir.options import Options
from egraph_ir.pipeline import chosen_functions
from egraph_ir.pricing.costs import Cost, cost_for
from egraph_ir.rulebook import commands_for, pairs_in
from egraph_ir.rules.library import USER, Command
from egraph_ir.terms.encode import encode
from egraph_ir.terms.table import Terms

_WITHOUT_RULES = "no rule: dead code, repeated ops, fusion and destinations"


@dataclass
class Explanation:
    """`savings` is in the order in which the rules first fired. Each is measured with those before it.

    One that there was no time to measure is NaN.
    """

    function: Op
    result: Optimized
    fired: Sequence[Command]
    savings: Sequence[tuple[Command | None, float]] = ()
    is_minimal: bool = False

    def lines(self) -> Iterator[str]:
        name, result = self.function.attrs["sym_name"], self.result
        yield f"@{name}: cost {result.cost_before:.10g} -> {result.cost_after:.10g} ({result.stop_reason})"
        for rule, saved in self.savings:
            effect = f"{'saves' if saved > 0 else 'costs'} {abs(saved):.10g}" if saved else "prepares"
            effect = "fired" if math.isnan(saved) else effect
            if rule or abs(saved) > 0:
                yield f"  {effect:18} " + (f"{rule.full_name}: {rule.equation}" if rule else _WITHOUT_RULES)
        if not self.is_minimal:
            yield "  the time limit ended the search, so some of these rules may not be needed"


def explain(module: Module, options: Options) -> list[Explanation]:
    """The results come first, and then as much of the search for each one's rules as the time allows."""
    engine, cost = selective_engine(commands_for(options.rules, options.disable)), cost_for(options)
    optimizer, found = Optimizer(engine, options), []
    for function in chosen_functions(module, options):
        with engine.only(engine.rules) as fired:
            found.append(Explanation(function, optimizer.optimize(function, cost), list(fired)))
    for explanation in found:
        _attribute(explanation, engine, optimizer, cost)
    return found


def misses(module: Module, options: Options, explanations: Sequence[Explanation]) -> Iterator[str]:
    """For each of the user's rules that never matched, where it came nearest."""
    commands, pairs = commands_for(options.rules, options.disable), pairs_in(options.rules)
    fired = {rule for one in explanations for rule in one.fired}
    functions = [one.function for one in explanations]
    for rule in (one for one in commands if one.family == USER and one.name and one not in fired):
        from egraph_ir.explore.misses import miss_of_egglog, miss_of_pair

        purity = Purity(options.pure, selective_engine(commands).sought)
        if pair := next((pair for pair in pairs if pair.name == rule.name), None):
            miss = miss_of_pair(pair, module, functions, purity)
        else:
            miss = miss_of_egglog(rule, module, [encode(function, Terms(purity)) for function in functions])
        yield f"\n{rule.full_name} ({rule.place}) never matched\n  {miss}"


def _attribute(explanation: Explanation, engine: SelectiveEngine, optimizer: Optimizer, cost: Cost) -> None:
    """Optimize again and again with fewer rules, and keep those that the result cannot do without."""
    function, result, fired = explanation.function, explanation.result, explanation.fired
    known: dict[frozenset[Command], float] = {frozenset(fired): result.cost_after}

    def reached(rules: Sequence[Command]) -> float:
        """The cost under these rules, or NaN if there is no time to find it."""
        if frozenset(rules) not in known and not optimizer.limits.is_past_deadline:
            with engine.only(rules):
                found = optimizer.optimize(function, cost)
            if found.stop_reason != "time_limit":
                known[frozenset(rules)] = found.cost_after
        return known.get(frozenset(rules), math.nan)

    rules = needed(fired, lambda rules: reached(rules) <= result.cost_after * (1 + 1e-12))
    costs = [result.cost_before, *(reached(rules[:count]) for count in range(len(rules))), result.cost_after]
    explanation.savings = [(rule, old - new) for rule, old, new in zip([None, *rules], costs, costs[1:])]
    explanation.is_minimal = not optimizer.limits.is_past_deadline

"""An MLIR input as a benchmark holds it: each function saturated once."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from egraph_ir.batch.job import Job
from egraph_ir.bench.results import Subject, finite
from egraph_ir.ir.nodes import Module
from egraph_ir.ir.reader import read
from egraph_ir.optimizer import Optimized, Optimizer, Stopwatch
from egraph_ir.options import Options, first_limit
from egraph_ir.pipeline import chosen_functions, finish, with_calls_inlined
from egraph_ir.pricing.costs import BUILT_IN, cost_for
from egraph_ir.pricing.measure import measure
from egraph_ir.rulebook import commands_for
from egraph_ir.terms.reuse import engine_for


class Program:
    def __init__(self, job: Job, options: Options) -> None:
        self._options = options
        self.module = with_calls_inlined(read(job.source, job.name, to_linalg=options.to_linalg), options)
        self._engine = engine_for(commands_for(options.rules, options.disable))
        self._curves: list[list[int]] = []
        optimizer, started = Optimizer(self._engine, options), time.perf_counter()
        self._saturated = {
            function: optimizer.saturate(function, run=lambda: self._step(optimizer))
            for function in chosen_functions(self.module, options)
        }
        self.subject = Subject(
            job.name,
            sum(one.nodes for one in self._saturated.values()),
            time.perf_counter() - started,
            first_limit(one.stop_reason for one in self._saturated.values()),
            _summed(self._curves),
        )

    def extraction(self, options: Options) -> Callable[[], list[Optimized]]:
        """The work to time. The alternatives are found first, since all extractors share them."""
        cost = cost_for(options)
        for saturated in self._saturated.values():
            saturated.problem.scopes(cost)

        def work() -> list[Optimized]:
            optimizer = Optimizer(self._engine, options)
            return [optimizer.optimize(function, cost, held) for function, held in self._saturated.items()]

        return work

    def with_result(self, result: list[Optimized]) -> Module:
        """The module with these functions, in tensor form."""
        return finish(self.module, dict(zip(self._saturated, result)), Options(), Stopwatch()).module

    def figures(self, result: list[Optimized]) -> dict[str, Any]:
        costs = {name: cost_for(replace(self._options, cost=name)) for name in BUILT_IN}
        totals = {name: sum(measure(one.function, cost) for one in result) for name, cost in costs.items()}
        return {
            "cost_before": finite(sum(one.cost_before for one in result)),
            "cost_after": finite(sum(one.cost_after for one in result)),
            "nodes": sum(one.nodes for one in result),
            "stop_reason": first_limit(one.stop_reason for one in result),
            "measured": {name: finite(total) for name, total in totals.items()},
        }

    def _step(self, optimizer: Optimizer) -> str:
        self._curves.append(curve := [self._engine.rows])
        return self._engine.saturate(optimizer.limits, lambda _: curve.append(self._engine.rows))


def _summed(curves: list[list[int]]) -> list[int]:
    """A function that stops early keeps its last size."""
    steps = range(max(map(len, curves), default=0))
    return [sum(curve[min(step, len(curve) - 1)] for curve in curves) for step in steps]

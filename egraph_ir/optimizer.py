"""Optimizing one function: saturate, choose and rebuild, and again while that opens new folds."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from egraph_ir.ir.nodes import Op, Value, clone
from egraph_ir.options import Options
from egraph_ir.pricing.choose import Market
from egraph_ir.pricing.costs import Cost
from egraph_ir.pricing.measure import measure
from egraph_ir.pricing.offer import Kind
from egraph_ir.pricing.sample import Sample
from egraph_ir.pricing.sites import Sites
from egraph_ir.rebuild.decisions import Decisions
from egraph_ir.rebuild.prune import prune
from egraph_ir.rebuild.skeleton import Rebuilder
from egraph_ir.terms.encode import encode
from egraph_ir.terms.engine import Engine, Limits
from egraph_ir.terms.graph import read_back

ROUNDS = 16


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextlib.contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = self.seconds.get(stage, 0) + time.perf_counter() - start


@dataclass
class Saturated:
    """One function's e-graph, ready for any number of extractions."""

    market: Market
    stop_reason: str

    @property
    def nodes(self) -> int:
        return self.market.sites.graph.size


@dataclass
class Optimized:
    function: Op
    cost_before: float
    cost_after: float
    stop_reason: str
    nodes: int


@dataclass
class Optimizer:
    engine: Engine
    options: Options
    timed: Stopwatch = field(default_factory=Stopwatch)
    limits: Limits = field(init=False)

    def __post_init__(self) -> None:
        deadline = time.monotonic() + self.options.time_limit
        self.limits = Limits(self.options.node_limit, self.options.iteration_limit, deadline)

    def saturate(
        self,
        function: Op,
        *,
        is_first: bool = True,
        copies: dict[Value, Value] | None = None,
        run: Callable[[], str] | None = None,
    ) -> Saturated:
        """`copies` is told which encoded value stands for each of the function's. `run` steps the engine."""
        with self.timed("encode"):
            prune(function := clone(function, {} if copies is None else copies))
            encoded = encode(function)
            if self.options.fast_math:
                encoded.terms.fact("fast-math")
            if is_first:
                encoded.terms.fact("first-round")
        with self.timed("saturate"), self.engine.holding(encoded.terms):
            stop_reason = run() if run else self.engine.saturate(self.limits)
            graph = read_back(self.engine)
        with self.timed("extract"):
            return Saturated(Market(Sites(encoded, graph, Sample(function))), stop_reason)

    def rebuild(self, saturated: Saturated, cost: Cost) -> tuple[Op, Op | None]:
        """The cheapest function in the e-graph, and one that holds something new to the rules, if any."""
        market = saturated.market
        with self.timed("extract"):
            if not market.is_complete(cost):
                return market.sites.encoded.function, None
            choice = market.choose(cost, self.options.extractor, self.limits.deadline)
        with self.timed("rebuild"):
            rebuilt = Rebuilder(market.scopes(cost), choice)
            decisions = Decisions(market.sites.graph.decisions, rebuilt)
            if decisions.carry_out() or any(offer.kind is Kind.REFINED for offer in choice.values()):
                return rebuilt.function, rebuilt.function
            return decisions.venture()

    def optimize(self, function: Op, cost: Cost, saturated: Saturated | None = None) -> Optimized:
        """The cheapest function of any round. Prices are estimates, so each result is measured again."""
        saturated = saturated or self.saturate(function)
        with self.timed("extract"):
            before = measure(function, cost)
        best = Optimized(function, before, before, saturated.stop_reason, saturated.nodes)
        for round_ in range(1, ROUNDS + 1):
            function, following = self.rebuild(saturated, cost)
            with self.timed("extract"):
                after = measure(function, cost)
            if after <= best.cost_after * (1 + 1e-12):
                best.function, best.cost_after = function, min(after, best.cost_after)
            if following is None or best.stop_reason != "saturated":
                break
            if round_ == ROUNDS:
                best.stop_reason = "iteration_limit"
                break
            saturated = self.saturate(following, is_first=False)
            best.stop_reason, best.nodes = saturated.stop_reason, max(best.nodes, saturated.nodes)
        return best

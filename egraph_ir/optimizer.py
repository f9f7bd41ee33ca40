"""Optimizing one function: saturate, choose and rebuild, and again while that opens new folds."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from egraph_ir.ir.attributes import Constant, Weights
from egraph_ir.ir.nodes import Op, Value, clone, walk
from egraph_ir.ir.pure import Purity
from egraph_ir.options import Options
from egraph_ir.pricing.alternative import Choice, Kind
from egraph_ir.pricing.choose import ExtractionProblem
from egraph_ir.pricing.costs import Cost, compares_loops
from egraph_ir.pricing.measure import measure
from egraph_ir.pricing.profile import Profile
from egraph_ir.pricing.sites import Sites
from egraph_ir.rebuild.decisions import Decisions
from egraph_ir.rebuild.prune import prune
from egraph_ir.rebuild.skeleton import Rebuilder
from egraph_ir.terms.budget import Limits
from egraph_ir.terms.chains import LARGE
from egraph_ir.terms.encode import encode
from egraph_ir.terms.encoded import Encoded
from egraph_ir.terms.engine import Engine
from egraph_ir.terms.graph import EClass, read_back
from egraph_ir.terms.table import Terms

ROUNDS = 16  # at the default iteration limit
_LEAST_GAIN = 0.01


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

    problem: ExtractionProblem
    stop_reason: str
    nodes: int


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
    was_hurried: bool = field(init=False, default=False)  # the time limit cut the latest extraction short
    matched: set[str] = field(init=False, default_factory=set)  # the rules' names, if any is the user's

    def __post_init__(self) -> None:
        self.limits = Limits.from_now(self.options)

    @property
    def most_rounds(self) -> int:
        """Running out of rounds is a stop at the iteration limit, so a higher limit must give more."""
        return max(ROUNDS, ROUNDS * self.options.iteration_limit // Options.iteration_limit)

    def new_terms(self) -> Terms:
        return Terms(Purity(self.options.pure, self.engine.sought))

    def _note_matches(self, report: Any) -> None:
        counts = report.num_matches_per_rule if self.options.rules else {}
        self.matched.update(name.rstrip("<=>") for name, count in counts.items() if count)

    def saturate(
        self,
        function: Op,
        *,
        copies: dict[Value, Value] | None = None,
        run: Callable[[], str] | None = None,
        cost: Cost | None = None,
    ) -> Saturated:
        """`copies` is told which encoded value stands for each of the function's. `run` steps the engine.

        Given the one `cost` that will choose, the e-graph lacks the forms which that cannot tell apart.
        """
        with self.timed("encode"):
            prune(function := clone(function, {} if copies is None else copies))
            encoded = self._encode(function, cost)
            if self.options.fold_weights:
                from egraph_ir.rebuild.folding import fold_skeleton

                # First, so that the laws know all the weights before any choice is made.
                if fold_skeleton(function, encoded.roots):
                    encoded = self._encode(function, cost)
        with self.timed("saturate"), self.engine.holding(encoded.terms):
            stop_reason = run() if run else self.engine.saturate(self.limits, self._note_matches)
            graph, nodes = read_back(self.engine), self.engine.nodes
        with self.timed("extract"):
            sites = Sites(encoded, graph, Profile(function), is_final=self.options.bufferize)
            return Saturated(ExtractionProblem(sites), stop_reason, nodes)

    def _encode(self, function: Op, cost: Cost | None) -> Encoded:
        terms, options = self.new_terms(), self.options
        modes = {
            "fast-math": options.fast_math,
            "fold-weights": options.fold_weights,
            "for-target": options.target,
        }
        for mode in filter(modes.get, modes):
            terms.fact(mode)
        return encode(function, terms, compares_loops=cost is None or compares_loops(cost))

    def rebuild(self, saturated: Saturated, cost: Cost) -> tuple[Op, Op | None]:
        """The cheapest function in the e-graph, and one that holds something new to the rules, if any."""
        problem, constants = saturated.problem, dict[EClass, Constant]()
        while choice := self._choose(problem, cost):
            wanted = [key[0] for key, one in choice.items() if one.kind is Kind.FOLDED]
            if missing := [eclass for eclass in wanted if eclass not in constants]:
                from egraph_ir.rebuild.folding import fold_classes  # it needs NumPy, which is slow to import

                with self.timed("fold"):
                    constants |= fold_classes(problem.sites, missing, self.limits)
            if not (undefined := set(missing) - constants.keys()):
                break
            problem.unfold(undefined)
        if choice is None:
            return problem.sites.encoded.function, None
        with self.timed("rebuild"):
            rebuilt = Rebuilder(problem.scopes(cost), choice, constants)
            decisions = Decisions(problem.sites.graph.edits, rebuilt)
            is_new = decisions.carry_out() or problem.opens_more(choice, cost) or rebuilt.e.has_new_views
            is_new |= any(not isinstance(constant, Weights) for constant in constants.values())
            if self.options.fold_weights:
                from egraph_ir.rebuild.folding import fold_skeleton

                is_new |= fold_skeleton(rebuilt.function, rebuilt.ops.values())
            return (rebuilt.function, rebuilt.function) if is_new else decisions.speculate()

    def _choose(self, problem: ExtractionProblem, cost: Cost) -> Choice | None:
        choice = None
        with self.timed("extract"):
            self.was_hurried = self.limits.is_past_cutoff
            if not self.was_hurried and problem.is_complete(cost):
                choice, self.was_hurried = problem.choose(cost, self.options.extractor, self.limits)
        return choice

    def optimize(self, function: Op, cost: Cost, saturated: Saturated | None = None) -> Optimized:
        """Optimize, and again from the result while that may find more, so that a later run finds nothing."""
        with self.timed("extract"):
            before = measure(function, cost)
        best = Optimized(function, before, before, "saturated", 0)
        if not saturated and self.limits.is_past_cutoff:
            return Optimized(function, before, before, "time_limit", 0)
        for _ in range(self.most_rounds):
            saturated = saturated or self.saturate(best.function, cost=cost)
            start, start_cost = best.function, best.cost_after
            terms = saturated.problem.sites.encoded.terms
            self._rounds(saturated, cost, best)
            # A large function is worth another pass only if the passes shrink, and so take linear time.
            if not (
                best.stop_reason == "saturated"
                and terms.has_cut_chain
                and best.cost_after < start_cost
                and (not _stays_cut(terms) or 2 * _size(best.function) <= _size(start))
            ):
                return best
            saturated = None
        best.stop_reason = "iteration_limit"
        return best

    def _measured(self, saturated: Saturated, cost: Cost) -> tuple[Op, Op | None, float]:
        function, following = self.rebuild(saturated, cost)
        with self.timed("extract"):
            return function, following, measure(function, cost)

    def _rounds(self, saturated: Saturated, cost: Cost, best: Optimized) -> None:
        """Keep the cheapest function of any round. Prices are estimates, so each result is measured again."""
        for round_ in range(1, self.most_rounds + 1):
            function, following, after = self._measured(saturated, cost)
            if saturated.problem.took_twin and after >= best.cost_after:  # other rounding, for no gain
                plain = ExtractionProblem(saturated.problem.sites, offers_twins=False)
                function, following, after = self._measured(replace(saturated, problem=plain), cost)
            if best.stop_reason == "saturated":
                best.stop_reason = "time_limit" if self.was_hurried else saturated.stop_reason
            best.nodes = max(best.nodes, saturated.nodes)
            # A large function with cut chains never reaches a fixed point, so stop once a round gains little.
            is_last = (
                round_ > 1
                and _stays_cut(saturated.problem.sites.encoded.terms)
                and (1 - _LEAST_GAIN) * best.cost_after < after < best.cost_after
            )
            if after <= best.cost_after:
                best.function, best.cost_after = function, after
            if following is None or is_last or saturated.stop_reason != "saturated":
                return
            if round_ == self.most_rounds or self.limits.is_past_deadline:
                best.stop_reason = "iteration_limit" if round_ == self.most_rounds else "time_limit"
                return
            saturated = self.saturate(following, cost=cost)


def _stays_cut(terms: Terms) -> bool:
    return terms.has_cut_chain and len(terms.rows) >= LARGE


def _size(function: Op) -> int:
    return sum(1 for _ in walk(function))

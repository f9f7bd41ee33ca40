"""One run of the engine on instances: which rules fired, and whether the outcome is wrong."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from egraph_ir.check.rules.audit import first_fault
from egraph_ir.check.rules.instances import Program, function_of
from egraph_ir.check.rules.samples import TAME, Batch, Instance
from egraph_ir.check.rules.valuation import Trial
from egraph_ir.check.verify import verify
from egraph_ir.ir.writer import InvalidOutput, materialize, write
from egraph_ir.optimizer import Optimized, Optimizer
from egraph_ir.options import Options, limit_warnings
from egraph_ir.pricing.costs import cost_model
from egraph_ir.terms.budget import Limits
from egraph_ir.terms.engine import Engine

MOST_ITERATIONS = 60
MOST_ROWS = 100_000
INPUTS, STEPS = 10, 1_500  # for each program; a near miss may well loop for ever


class Run(NamedTuple):
    fired: Counter[str]  # matches by rule, in the order in which the rules first matched
    fault: str | None


class CountingEngine(Engine):
    fired: Counter[str]

    def step(self, *args: Any) -> Any:
        outcome = super().step(*args)
        for name, count in sorted(outcome[-1].num_matches_per_rule.items()):
            if count:
                self.fired[name.removesuffix("=>").removesuffix("<=")] += count
        return outcome


def _stopped(error: Exception) -> str:
    return f"egglog stops: {str(error).strip().splitlines()[-1]}"


def run_terms(instances: Sequence[Instance], trials: Sequence[Trial], engine: CountingEngine) -> Run:
    """Saturate and audit, first with exact floats and then with fast-math and the other modes."""
    batch, limits = Batch(instances), Limits(MOST_ROWS, MOST_ITERATIONS, float("inf"))
    engine.fired = Counter()
    with engine.holding(batch.terms):
        try:
            engine.saturate(limits)
            if (fault := first_fault(engine, batch, trials, fast_math=False)) is None:
                engine.run("(fast-math) (fold-weights) (for-target)")
                if engine.step()[0]:
                    engine.saturate(limits)
                    fault = first_fault(engine, batch, trials[: TAME + 2], fast_math=True)
        except engine.failure as error:
            fault = _stopped(error)
    if fault and len(instances) == 1 and instances[0].source:
        fault += f"\nin {instances[0].source}"
    return Run(engine.fired, fault)


def _optimized(program: Program, optimizer: Optimizer) -> Optimized:
    """A near miss gets one round, since the engine's fixed cost for each is most of the check's time."""
    function, cost = function_of(program), cost_model(optimizer.options.cost)
    if not program.is_variant:
        return optimizer.optimize(function, cost)
    saturated = optimizer.saturate(function)
    cheapest, following = optimizer.rebuild(saturated, cost)
    return Optimized(following or cheapest, 0.0, 0.0, saturated.stop_reason, saturated.nodes)


def run_program(program: Program, engine: CountingEngine) -> Run:
    """Optimize a function and run both forms. What fired counts only if they could be run."""
    options = Options(cost="ops", node_limit=MOST_ROWS, time_limit=float("inf"))
    function, engine.fired = function_of(program), Counter()
    try:
        optimized = _optimized(program, Optimizer(engine, options))
    except engine.failure as error:
        return Run(engine.fired, f"{_stopped(error)}\nin {program}")
    result = program.module.with_functions({function: optimized.function})
    try:
        materialize(result)
    except InvalidOutput as error:
        return Run(engine.fired, f"its new form is invalid: {error}\nin {program}")
    if warnings := limit_warnings(result.name, optimized.stop_reason):
        return Run(engine.fired, f"{warnings[0]}\nin {program}")
    verification = verify(program.module, result, trials=INPUTS, steps=STEPS)
    if example := verification.counterexample:
        return Run(engine.fired, f"{example}\nin {program}\nwhich becomes\n{write(result)}")
    return Run(engine.fired if verification.status == "passed" else Counter(), None)

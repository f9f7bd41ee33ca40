"""Running the rules in the engine on instances, and finding the rule behind a fault."""

from __future__ import annotations

import bisect
import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from egraph_ir.check.rules.audit import first_fault
from egraph_ir.check.rules.instances import Program, function_of
from egraph_ir.check.rules.samples import TAME, Batch, Instance, new_trials
from egraph_ir.check.rules.valuation import Trial
from egraph_ir.check.verify import verify
from egraph_ir.errors import Error
from egraph_ir.ir.writer import InvalidOutput, materialize, write
from egraph_ir.optimizer import Optimized, Optimizer
from egraph_ir.options import Options, limit_warnings
from egraph_ir.pricing.costs import cost_model
from egraph_ir.rules.library import SUPPORT, Command
from egraph_ir.terms.budget import Limits
from egraph_ir.terms.engine import Engine

BATCH_ROWS = 2_500
MOST_RESULTS = 100_000  # remembered from one batch to the next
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


def batches(instances: Iterable[Instance]) -> Iterator[list[Instance]]:
    batch, rows = [], 0
    for instance in instances:
        batch.append(instance)
        if (rows := rows + len(instance.terms.rows)) > BATCH_ROWS:
            yield batch
            batch, rows = [], 0
    yield from [batch] if batch else []


class Tester:
    """Holds the rules that are not refuted yet, and counts how often each matched in a run without fault."""

    def __init__(self, commands: Sequence[Command], suspicion: Callable[[Command], int]) -> None:
        self.commands, self.suspicion = tuple(commands), suspicion
        self.engine = CountingEngine(self.commands)
        self.trials = new_trials()
        self.fired: Counter[str] = Counter()
        self.refuted: dict[Command, str] = {}

    def test_terms(self, instances: Sequence[Instance]) -> None:
        if len(instances) == 1:
            self.test(functools.partial(run_terms, instances, self.trials))
            return
        run = run_terms(instances, self.trials, self.engine)
        if len(results := self.trials[0].results) > MOST_RESULTS:
            results.clear()
        if run.fault is None:
            self.fired += run.fired
        else:
            self.test_terms(instances[: len(instances) // 2])
            self.test_terms(instances[len(instances) // 2 :])

    def test(self, attempt: Callable[[CountingEngine], Run]) -> None:
        """Run one instance, refuting rules until it has no fault."""
        while (run := attempt(self.engine)).fault is not None:
            culprit, self.refuted[culprit] = self.blame(attempt, run)
            self.commands = tuple(command for command in self.commands if command != culprit)
            self.engine = CountingEngine(self.commands)
        self.fired += run.fired

    def blame(self, attempt: Callable[[CountingEngine], Run], run: Run) -> tuple[Command, str]:
        """The rule that brings the fault, as rules are added from the least suspect, in order of firing."""
        order = {name: position for position, name in enumerate(run.fired)}
        fixed = [command for command in self.commands if not command.name or command.family == SUPPORT]
        rules = [rule for rule in self.commands if rule.name in order and rule.family != SUPPORT]
        rules.sort(key=lambda rule: (self.suspicion(rule), order[rule.name]))
        faults = {len(rules): run.fault}

        def fails(count: int) -> bool:
            faults[count] = attempt(CountingEngine(fixed + rules[:count])).fault
            return faults[count] is not None

        if not (count := bisect.bisect_left(range(len(rules)), True, key=fails)):
            raise Error(f"an instance fails with only the {SUPPORT} rules: {faults[0]}")
        return rules[count - 1], str(faults[count])

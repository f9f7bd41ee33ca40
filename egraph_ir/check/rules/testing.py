"""Running the rules in the engine on instances, and finding the rule behind a fault."""

from __future__ import annotations

import bisect
import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from egraph_ir.check.rules.runs import CountingEngine, Run, run_terms
from egraph_ir.check.rules.samples import Instance, new_trials
from egraph_ir.errors import Error
from egraph_ir.rules.library import SUPPORT, Command

BATCH_ROWS = 2_500
MOST_RESULTS = 100_000  # remembered from one batch to the next
Attempt = Callable[[CountingEngine], Run]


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

    def test(self, attempt: Attempt) -> None:
        """Run one instance, refuting rules until it has no fault."""
        while (run := attempt(self.engine)).fault is not None:
            culprit, self.refuted[culprit] = self.blame(attempt, run)
            self.commands = tuple(command for command in self.commands if command != culprit)
            self.engine = CountingEngine(self.commands)
        self.fired += run.fired

    def blame(self, attempt: Attempt, run: Run) -> tuple[Command, str]:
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

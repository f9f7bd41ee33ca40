"""Running the rules in the engine on instances, and finding the rule behind a fault."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from egraph_ir.check.rules.runs import CountingEngine, Run, run_terms
from egraph_ir.check.rules.samples import Instance
from egraph_ir.errors import Error
from egraph_ir.rules.library import SUPPORT, Command

BATCH_ROWS = 2_500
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
        self.fired: Counter[str] = Counter()
        self.refuted: dict[Command, str] = {}

    def test_terms(self, instances: Sequence[Instance]) -> None:
        if len(instances) == 1:
            self.test(functools.partial(run_terms, instances))
            return
        run = run_terms(instances, self.engine)
        if run.fault is None:
            self.fired += run.fired
        else:
            self.test_terms(instances[: len(instances) // 2])
            self.test_terms(instances[len(instances) // 2 :])

    def test(self, attempt: Attempt) -> None:
        """Run one instance, refuting rules until it has no fault."""
        while (run := attempt(self.engine)).fault is not None:
            needed, run = self.needed(attempt, run)
            if not needed:
                raise Error(f"an instance fails with only the {SUPPORT} rules: {run.fault}")
            # Of rules that are equally suspect, the last to fire is the one that broke the e-graph.
            culprit = max(reversed(needed), key=self.suspicion)
            others = [rule.full_name for rule in needed if rule != culprit]
            self.refuted[culprit] = f"{run.fault}" + f"\ntogether with {', '.join(others)}" * bool(others)
            self.commands = tuple(command for command in self.commands if command != culprit)
            self.engine = CountingEngine(self.commands)
        self.fired += run.fired

    def needed(self, attempt: Attempt, run: Run) -> tuple[list[Command], Run]:
        """Rules that cause a fault together, of which none can be spared, in the order of their firing."""
        fixed = [command for command in self.commands if not command.name or command.family == SUPPORT]
        kept = [command for command in self.commands if command.name and command.family != SUPPORT]

        def narrow(fewer: list[Command]) -> None:
            nonlocal kept, run
            if (smaller := attempt(CountingEngine(fixed + fewer))).fault:
                kept, run = fewer, smaller

        narrow([rule for rule in kept if rule.name in run.fired])
        for halvings in reversed(range(len(kept).bit_length())):
            for start in reversed(range(0, len(kept), size := 1 << halvings)):
                narrow(kept[:start] + kept[start + size :])
        order = {name: position for position, name in enumerate(run.fired)}
        return sorted(kept, key=lambda rule: order.get(rule.name, len(order))), run

"""Testing that one module refines another, by running both."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from egraph_ir.check.calling import Caller, Outcome, Path, WrongSignature
from egraph_ir.check.compare import Counterexample, difference, narrowed_types, steady, to_array
from egraph_ir.check.inputs import EXACT_STYLES, STYLES, Sampler, given_inputs
from egraph_ir.check.interpreter import Machine, Program
from egraph_ir.check.interpreter.constants import global_buffer
from egraph_ir.check.interpreter.machine import ELEMENTS_PER_STEP
from egraph_ir.check.interpreter.memory import OutOfTime, TooLong
from egraph_ir.errors import Error
from egraph_ir.ir.elements import Elements, Undefined, Unsupported
from egraph_ir.ir.nodes import Module, Op, callees, walk

TRIALS = 24  # valid inputs for each function
ENOUGH_STEPS = 25_000  # after these, a function that had two trials gets no more
FIRST_LIMIT, LAST_LIMIT = 4_000, 4_000_000  # the steps of one run; the limit grows while no run ends
SEARCH_STEPS = 200_000  # for each function, in the search for a counterexample
REPAIRS = 10  # of one proposal, before the next
RUNS_PER_TRIAL = 20  # valid or not
_LOOSE = re.compile("fast(?=>)|reassoc|nsz|arcp|contract|afn")


@dataclass
class Verification:
    """`status` is `failed` if there is a counterexample, else `skipped` if a function was not verified."""

    trials: dict[str, int] = field(default_factory=dict)  # for each verified function, the inputs that agreed
    skipped: dict[str, str] = field(default_factory=dict)  # for each other function, why not
    counterexample: Counterexample | None = None

    @property
    def status(self) -> str:
        if self.counterexample:
            return "failed"
        return "skipped" if self.skipped or not self.trials else "passed"

    def __str__(self) -> str:
        if self.counterexample:
            return str(self.counterexample)
        lines = [f"@{name} is not verified: {reason}" for name, reason in self.skipped.items()]
        lines += [f"@{name} agrees on {count} inputs" for name, count in self.trials.items()]
        return "\n".join(lines) or "there is no function to run"


def verify(
    before: Module,
    after: Module,
    *,
    seed: int = 0,
    inputs: Mapping[str, Any] | None = None,
    fast_math: bool = False,
    results: str = "alias",
    trials: int = TRIALS,
    steps: int = LAST_LIMIT,
    deadline: float = math.inf,
) -> Verification:
    """Check that `after`, which may be bufferized, does what `before` does wherever that is defined.

    `inputs` are the arguments, in order, of each function that they fit. The others get generated ones.
    A function is given up after about `steps` ops, or at `deadline` on the clock of `time.monotonic`.
    """
    verification, old, new = Verification(), Program(before), Program(after)
    given = _assign(old, list(inputs.values())) if inputs is not None else {}
    for path in entry_points(old):
        name = "::".join(path)
        if path not in new.symbols and old.symbols[path].attrs.get("sym_visibility") == "private":
            continue  # nothing calls it, so inlining may drop it
        try:
            pair = _Pair(old, new, path, results, fast_math, deadline, steps)
            count = pair.try_given(given[path]) if path in given else pair.try_generated(seed, trials)
            verification.trials[name] = count
        except WrongSignature as fault:
            verification.counterexample = Counterexample(name, str(fault), [], [], None)
        except _Differs as differs:
            verification.counterexample = differs.example
        except Unsupported as cause:
            verification.skipped[name] = f"the interpreter cannot run {cause}"
        except OutOfTime:
            verification.skipped[name] = "the time limit ended its first run"
        except _Inconclusive as cause:
            verification.skipped[name] = str(cause)
        if verification.counterexample:
            break
    return verification


def counterexample(before: Module, after: Module, *, seed: int = 0, **settings: Any) -> Counterexample | None:
    """Simple inputs on which `after` does not refine `before`, if a long search finds any.

    `settings` are `results`, `fast_math` and `deadline`, as in `verify`.
    """
    old, new = Program(before), Program(after)
    for path in entry_points(old):
        with contextlib.suppress(WrongSignature, Unsupported, OutOfTime, _Inconclusive):
            pair = _Pair(old, new, path, searching=True, **settings)
            try:
                pair.try_generated(seed, 10 * TRIALS)
            except _Differs as differs:
                return replace(pair, budget=LAST_LIMIT, deadline=math.inf).simplest(differs.example)
    return None


def differs_on(old: Module, new: Module, example: Counterexample, **settings: Any) -> Counterexample | None:
    """How `new` fails to refine `old` on the inputs of an example, if it does."""
    with contextlib.suppress(WrongSignature, Unsupported, OutOfTime, _Inconclusive):
        pair = _Pair(Program(old), Program(new), tuple(example.function.split("::")), **settings)
        try:
            pair.try_given(given_inputs(pair.function, example.inputs))
        except _Differs as differs:
            return differs.example
    return None


def entry_points(program: Program) -> list[Path]:
    """The functions with bodies, except the private ones that run through their callers."""
    functions = {path: op for path, op in program.symbols.items() if op.name == "func.func" and op.regions[0]}
    called = {
        (*path[:-1], name) for path, op in functions.items() for name in callees(op) if name != path[-1]
    }
    private = {path for path, op in functions.items() if op.attrs.get("sym_visibility") == "private"}
    return [path for path in functions if path not in called or path not in private]


def _assign(program: Program, arrays: Sequence[Any]) -> dict[Path, list[Elements]]:
    given, misfits = {}, []
    for path in entry_points(program):
        try:
            given[path] = given_inputs(program.symbols[path], arrays)
        except (ValueError, Unsupported) as misfit:
            misfits.append(f"@{path[-1]}: {misfit}")
    if not given:
        raise Error(f"the inputs fit no function ({'; '.join(misfits[:3])})", program.module.name)
    return given


class _Differs(Exception):
    def __init__(self, example: Counterexample) -> None:
        self.example = example


class _Inconclusive(Exception):
    """No run says anything about the two functions."""


def loose_flags(op: Op) -> str:
    """The flags that leave an op's rounding, or the sign of its zero, to the compiler."""
    return ",".join(_LOOSE.findall(op.attrs["fastmath"].text)) if "fastmath" in op.attrs else ""


def may_round_differently(root: Op) -> bool:
    return any(map(loose_flags, walk(root)))


@dataclass
class _Pair:
    """One function, before and after."""

    old: Program
    new: Program
    path: Path
    results: str = "alias"
    fast_math: bool = False
    deadline: float = math.inf
    budget: int = SEARCH_STEPS
    searching: bool = False  # then an input on which the second does not end is passed over

    def __post_init__(self) -> None:
        self.function, replacement = self.old.symbols[self.path], self.new.symbols.get(self.path)
        if replacement is None or replacement.name != "func.func":
            raise WrongSignature("the function is missing")
        self.first = Caller(self.path, self.function, self.function)
        self.second = Caller(self.path, replacement, self.function, self.results)
        self.exact = not (self.fast_math or may_round_differently(self.old.module.op))
        self.narrowed = narrowed_types(self.old.module.op)
        self.limit = min(FIRST_LIMIT, self.budget // 8)
        self.runs = self.spent = self.progress = 0  # `progress` is the steps of the latest run

    def compare(self, inputs: Sequence[Elements]) -> None:
        """Raise `_Differs`, or the first function's `Undefined` or `TooLong`, unless the two agree."""
        first = Machine(self.old, self.limit, deadline=self.deadline)
        self.runs += 1
        self.spent += sum(argument.values.size for argument in inputs) // ELEMENTS_PER_STEP
        try:
            before = self.first.call(first, inputs)
        except Undefined as fault:
            fault.add_note(first.where())
            raise
        finally:
            self.spent, self.progress = self.spent + first.steps, first.steps
        allowed = 10 * first.steps + 1000 if self.searching else 100 * first.steps + self.budget // 10
        second, after = Machine(self.new, allowed, wrapping=True, deadline=self.deadline), None
        for path in first.globals:
            if path in self.new.symbols:
                second.globals[path] = global_buffer(second, path)
        wanted = self.first.wanted
        reason: str | None
        try:
            after = self.second.call(second, inputs, [result.shape for result in before.results])
        except Undefined as fault:
            reason = f"{fault}, in {second.where()}"
        except TooLong:
            if self.searching:
                self.spent += second.steps
                raise
            raise _Inconclusive("the output takes over a hundred times the input's steps") from None
        else:
            reason = self._difference(before, after, inputs)
        if reason:
            arguments = list(map(to_array, inputs, wanted.inputs))
            was = list(map(to_array, before.results, wanted.results))
            now = list(map(to_array, after.results, wanted.results)) if after else None
            raise _Differs(Counterexample("::".join(self.path), reason, arguments, was, now))

    def _difference(self, before: Outcome, after: Outcome, inputs: Sequence[Elements]) -> str | None:
        def rerun(noise: np.random.Generator) -> Outcome:
            return self.first.call(Machine(self.old, self.limit, noise=noise, deadline=self.deadline), inputs)

        types = self.first.wanted.results
        reason = difference(before, after, types, exact=self.exact, narrowed=self.narrowed)
        if reason is None or self.exact:
            return reason
        before = steady(before, rerun, types, self.narrowed)
        return difference(before, after, types, exact=False, narrowed=self.narrowed)

    def try_given(self, inputs: Sequence[Elements]) -> int:
        self.limit = self.budget
        try:
            self.compare(inputs)
        except (Undefined, TooLong) as fault:
            raise _Inconclusive(f"on the given inputs {_described(fault)}") from None
        return 1

    def try_generated(self, seed: int, trials: int) -> int:
        others = [self.old.module.op, self.new.module.op] if self.searching else []
        sampler = Sampler(self.function, seed, STYLES if self.exact else EXACT_STYLES, probing=others)
        agreed, fault = 0, None
        trials = trials if sampler.types else 1
        while agreed < trials and self.runs < RUNS_PER_TRIAL * trials:
            try:
                outcome = self._try_proposal(sampler, patient=not agreed)
            except OutOfTime:
                if not agreed:
                    raise
                break
            agreed, fault = agreed + (outcome is None), outcome or fault
            enough = ENOUGH_STEPS if agreed > 1 else 10 * ENOUGH_STEPS  # a very long program gets one trial
            if self.spent > self.budget or (agreed and self.spent > enough and not self.searching):
                break
        if not agreed:
            raise _Inconclusive(f"no valid input was found; on the last one {_described(fault)}")
        return agreed

    def _try_proposal(self, sampler: Sampler, *, patient: bool) -> Exception | None:
        """Mend one proposal, keeping each change that gets as far. If all fail, return the fault."""
        plan = best = sampler.fresh()
        furthest, fault = -1, Exception()
        for _ in range(REPAIRS * (2 if patient else 1)):
            try:
                self.compare(sampler.inputs(plan))
            except (Undefined, TooLong) as found:
                progress = self.progress
                if isinstance(found, TooLong):
                    progress = 0
                    if patient and plan.style == "tame":  # so the program is long, and not the input
                        self.limit = min(4 * self.limit, self.budget)
                if progress >= furthest:
                    best, furthest, fault = plan, progress, found
                if self.spent > self.budget:
                    break
                plan = sampler.mended(best, fault)
            else:
                return None
        return fault

    def simplest(self, example: Counterexample) -> Counterexample:
        """The example with each argument made as plain as it can be while the two still differ."""
        self.limit = ENOUGH_STEPS
        for position in range(len(example.inputs)):
            for plainer in _plainer(example.inputs[position]):
                arrays = [*example.inputs[:position], plainer, *example.inputs[position + 1 :]]
                try:
                    self.compare(given_inputs(self.function, arrays))
                except _Differs as differs:
                    example = differs.example
                    break
                except (Undefined, TooLong, Unsupported, ValueError, _Inconclusive):
                    if self.spent > ENOUGH_STEPS:
                        return example
        return example


def _plainer(array: np.ndarray) -> Iterator[np.ndarray]:
    for value in (0, 1, -1, 2):
        yield np.full(array.shape, value)
    yield np.arange(array.size).reshape(array.shape)


def _described(fault: Exception | None) -> str:
    if isinstance(fault, Undefined):
        return f"it is undefined: {', in '.join([str(fault), *getattr(fault, '__notes__', [])])}"
    return "it takes too many steps or too much memory"

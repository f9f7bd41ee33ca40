"""Deciding whether two programs compute the same: by running them, by the rules, and by the validator."""

from __future__ import annotations

import functools
import time
from dataclasses import replace
from typing import Any

from egraph_ir import pipeline
from egraph_ir.check.calling import Path
from egraph_ir.check.compare import Counterexample
from egraph_ir.check.interpreter import Program
from egraph_ir.check.validator import Validation, Validator
from egraph_ir.check.verify import counterexample, differs_on, entry_points, may_round_differently, verify
from egraph_ir.explore.pairing import comparable, functions_of, outside_functions
from egraph_ir.explore.proof import Proof, Side, Step
from egraph_ir.explore.selective import selective_engine
from egraph_ir.explore.verdict import Verdict, explained, lapse, possible_lapses, relation
from egraph_ir.ir.nodes import Module
from egraph_ir.ir.writer import write
from egraph_ir.options import Options
from egraph_ir.rulebook import commands_for
from egraph_ir.terms.budget import Limits

_LEAST_SECONDS = 0.25
_LATER_SHARE = 0.75  # of the time that the rules leave, for what follows the validator's first try
_REFINES = "the second program refines the first"
_UNKNOWN = "there is no proof, and no input was found that tells the programs apart"


def decide(a: Module, b: Module, options: Options, *, refines: bool = False) -> Verdict:
    """Running the programs takes at most one time limit, and so does the search for a proof."""
    question = _Question(*comparable(a, b, options.functions, options.results if refines else None), options)
    return question.refinement() if refines else question.equivalence()


def by_rules(a: Module, b: Module, options: Options) -> Verdict:
    """As `decide`, but only the rules may prove it."""
    return _Question(*comparable(a, b, options.functions, None), options).equivalence(validates=False)


class _Question:
    def __init__(self, a: Module, b: Module, options: Options) -> None:
        self.a, self.b, self.options = a, b, options
        self.proofs: dict[str, Proof] = {}
        self.left: list[str] = []  # what the rules leave unmatched
        self.paths = [path for path in entry_points(Program(a)) if path in Program(b).symbols]

    def equivalence(self, *, validates: bool = True) -> Verdict:
        a, b = self.a, self.b
        forwards, backwards = self._tested(a, b), self._tested(b, a)
        obstacles: list[str] = []
        if not (forwards and backwards):
            if self._saturate():
                seen = relation(lapse(a, backwards), lapse(b, forwards)) if forwards or backwards else ""
                return Verdict("proved", _proofs=list(self.proofs.values()), _reason=seen)
            onward, ahead = self._validated(a, b) if validates and not forwards else (None, [])
            forwards = forwards or (onward.counterexample if onward is not None else None)
            back, behind = None, list[Step]()
            is_undefined = forwards and forwards.after is None
            if validates and not backwards and (onward or forwards) and not is_undefined:
                back, behind = self._validated(b, a)
                backwards = back.counterexample
            if onward or back:
                first = "" if back else lapse(a, backwards) or possible_lapses(a)
                steps = ahead if onward else [replace(step, backwards=True) for step in behind]
                return Verdict("proved", _later=steps, _reason=relation(first, lapse(b, forwards)))
            obstacles = [one.obstacle for one in (onward, back) if one is not None and not one.counterexample]
        sizes, forwards = self._bounded() if validates and not forwards else ([], forwards)
        forwards = self._searched(a, b) or forwards
        if not (forwards and forwards.after is None):
            backwards = backwards or self._retried(b, a, forwards) or self._searched(b, a)
            forwards = forwards or self._retried(a, b, backwards)
        # Where only one way fails, one program is the more defined, which refutes nothing, unless the second
        # goes wrong where the first has a result.
        if forwards and (backwards or forwards.after is None):
            return Verdict("refuted", explained(forwards, b))
        seen = relation(lapse(a, backwards), lapse(b, forwards))
        return self._unknown(obstacles, sizes, f"; on the inputs tried, {seen}" * bool(forwards or backwards))

    def refinement(self) -> Verdict:
        """The rules only show that two programs agree where both are defined, so the validator has a part."""
        a, b = self.a, self.b
        if not (example := self._tested(a, b)):
            # A rule may settle a rounding that the second program leaves open.
            is_loose = not self.options.fast_math and may_round_differently(b.op)
            is_joined = self._saturate() and not is_loose
            share = self.limits.deadline - _LATER_SHARE * max(self.limits.deadline - time.monotonic(), 0)
            outcome, steps = self._validated(a, b, values=not is_joined, deadline=share)
            if outcome:
                proofs = list(self.proofs.values()) if is_joined else []
                return Verdict("proved", _proofs=proofs, _later=steps, _reason=_REFINES)
            if not (example := outcome.counterexample) and (steps := self._by_optimizing()):
                rounding = ", up to rounding" * self.options.fast_math
                return Verdict("proved", _later=steps, _reason=_REFINES + rounding)
            if not example:
                sizes, example = self._bounded()
                if not (example := example or self._searched(a, b)):
                    return self._unknown([outcome.obstacle], sizes)
        else:
            example = self._searched(a, b) or example  # whose inputs are simpler
        return Verdict("refuted", explained(example, b))

    def _unknown(self, obstacles: list[str], sizes: list[int], seen: str = "") -> Verdict:
        if sizes:
            listed = ", ".join(map(str, sizes))
            seen += f"; they agree where the dynamic sizes and index arguments all equal one of {listed}"
        unmatched = [*self.left, *dict.fromkeys(obstacles)]
        return Verdict("unknown", None, unmatched, sizes, _reason=_UNKNOWN + seen)

    @property
    def _running(self) -> dict[str, Any]:
        """The settings of one search for inputs. Up to four share the time limit, and each gets a moment."""
        deadline = time.monotonic() + max(self.options.time_limit / 4, _LEAST_SECONDS)
        return {"fast_math": self.options.fast_math, "results": self.options.results, "deadline": deadline}

    def _tested(self, before: Module, after: Module) -> Counterexample | None:
        return verify(before, after, seed=self.options.seed, **self._running).counterexample

    def _searched(self, before: Module, after: Module) -> Counterexample | None:
        return counterexample(before, after, seed=self.options.seed, **self._running)

    def _retried(self, old: Module, new: Module, example: Counterexample | None) -> Counterexample | None:
        return example and differs_on(old, new, example, **self._running)

    @functools.cached_property
    def limits(self) -> Limits:
        """Of all proofs together. Declaring the rules is no part of the time."""
        selective_engine(commands_for(self.options.rules, self.options.disable))
        return Limits.from_now(self.options)

    def _saturate(self) -> bool:
        """Whether the rules join the programs."""
        a, b, options = self.a, self.b, self.options
        ours, theirs = functions_of(a), functions_of(b)
        shared = [name for name in ours if name in theirs]
        if any(ours[name].attrs["function_type"] != theirs[name].attrs["function_type"] for name in shared):
            return False  # no rule leads to a memref form
        commands = commands_for(options.rules, options.disable)
        self.proofs = {
            name: Proof(commands, options, self.limits, Side(a, [ours[name]]), Side(b, [theirs[name]]))
            for name in shared
        }
        self.left = outside_functions(a, b) + [part for one in self.proofs.values() for part in one.unmatched]
        return not self.left

    def _validator(self, before: Module, after: Module, path: Path) -> Validator:
        options = self.options
        return Validator(before, after, path, options.results, self.limits.deadline, options.fast_math)

    def _validated(self, before: Module, after: Module, **settings: Any) -> tuple[Validation, list[Step]]:
        """The first function that fails, or else a step for each."""
        if differences := outside_functions(before, after, private=False):
            return Validation(differences[0]), []
        if not self.paths:
            return Validation("each function is private, and called by another"), []
        steps, texts = list[Step](), [write(module) for module in (before, after)]
        texts = texts[::-1] if after is self.a else texts
        for path in self.paths:
            if not (outcome := replace(self._validator(before, after, path), **settings).validate()):
                return outcome, []
            values = settings.get("values", True)
            claim = "the same results" if values else "no poison and no undefined behaviour"
            words = f"{claim} wherever the {'first' if after is self.b else 'second'} program is defined"
            words += ", by induction" * outcome.by_induction
            words += f", over {' and '.join(outcome.theories)}" * bool(outcome.theories)
            start = texts[0] if values and not steps else texts[1]
            by = "Z3" if outcome.theories else "symbolic execution"
            steps.append(Step(f"@{path[-1]}", words, start, texts[1], by=by))
        return Validation(), steps

    def _by_optimizing(self) -> list[Step]:
        """The optimizer's output refines its input, so it is enough that the second program refines that."""
        start, end = write(self.a), write(self.b)
        if start == end and "dense_resource<" not in start:
            return [Step("the programs", "the same, op for op", end, end, by="comparison")]
        if (seconds := self.limits.deadline - time.monotonic()) <= 0:
            return []
        optimized = pipeline.run(self.a, replace(self.options, time_limit=seconds, functions=()))
        if (text := optimized.text) == start:
            return []
        step = Step("opt", "what the rules make of the first program", start, text, by="trusted optimizer")
        if text == end and "dense_resource<" not in text:
            return [step]
        outcome, steps = self._validated(optimized.module, self.b, original=self.a)
        return [step, *steps] if outcome else []

    def _bounded(self) -> tuple[list[int], Counterexample | None]:
        """The sizes at which every function agrees, or an input at one of them."""
        found = [self._validator(self.a, self.b, path).bounded() for path in self.paths]
        sizes = [size for size in found[0].sizes if all(size in one.sizes for one in found)] if found else []
        return sizes, next((one.counterexample for one in found if one.counterexample), None)

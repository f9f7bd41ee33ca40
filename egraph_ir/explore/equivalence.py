"""Deciding whether two programs compute the same: by running them, and by the rules."""

from __future__ import annotations

import functools
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from egraph_ir.check.compare import Counterexample
from egraph_ir.check.verify import counterexample, differs_on, verify
from egraph_ir.displayed import Displayed
from egraph_ir.errors import Error
from egraph_ir.explore.matching import description
from egraph_ir.explore.proof import Proof, Side, Step
from egraph_ir.explore.selective import selective_engine
from egraph_ir.ir.nodes import Block, Module, Op, clone, walk
from egraph_ir.options import Options
from egraph_ir.rulebook import commands_for
from egraph_ir.terms.budget import Limits

_LEAST_SECONDS = 0.25
_RELATIONS = {
    (False, False): "the programs are equal",
    (
        True,
        False,
    ): "the second program refines the first: it defines what that leaves unset or poison",
    (
        False,
        True,
    ): "the first program refines the second: it defines what that leaves unset or poison",
    (True, True): "the programs agree wherever both are defined",
}


@dataclass
class Verdict(Displayed):
    """`status` is `proved`, `refuted` or `unknown`."""

    status: str
    counterexample: Counterexample | None = None  # when refuted
    unmatched: list[str] = field(default_factory=list)  # when unknown
    _proofs: Sequence[Proof] = field(default=(), repr=False)
    _more_defined: tuple[bool, bool] = field(default=(False, False), repr=False)  # the second, the first
    _was_hurried: bool = field(default=False, repr=False)  # the time limit ended the search for `steps`

    @functools.cached_property
    def steps(self) -> list[Step]:
        """When proved: the rules that join the two programs. None can be left out, unless time ran out."""
        if not self._proofs:
            return []
        limits = Limits.from_now(self._proofs[0].options)
        for proof in self._proofs:
            proof.limits = limits
        steps = [step for proof in self._proofs for step in proof.steps]
        self._was_hurried = bool(steps) and limits.is_past_deadline
        return steps

    @property
    def reason(self) -> str:
        if self.counterexample:
            return self.counterexample.reason
        if self.status == "unknown":
            seen = (
                f"; on the inputs tried, {_RELATIONS[self._more_defined]}" if any(self._more_defined) else ""
            )
            return f"the rules do not join the programs, and no input was found that tells them apart{seen}"
        return _RELATIONS[self._refined()]

    def _refined(self) -> tuple[bool, bool]:
        if any(self._more_defined):
            return self._more_defined
        proofs = [proof for proof in self._proofs if self.steps and proof.steps]
        return any(proof.refined[0] for proof in proofs), any(proof.refined[1] for proof in proofs)

    def __getstate__(self) -> dict[str, Any]:
        """The steps are worked out first, since the proofs hold MLIR's objects."""
        return {"steps": self.steps, **vars(self), "_more_defined": self._refined(), "_proofs": ()}

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        if self.counterexample:
            return f"refuted {self.counterexample}"
        lines = [f"{self.status} ({self.reason})", *(f"  unmatched: {part}" for part in self.unmatched)]
        lines += [f"\n{n}. {step}" for n, step in enumerate(self.steps, 1)]
        if self._was_hurried:
            lines.append("\nthe time limit ended the search, so some of these rules may not be needed")
        return "\n".join(lines)


def decide(a: Module, b: Module, options: Options) -> Verdict:
    """Running the programs takes at most one time limit, and so does the search for a proof."""
    a, b = _comparable(a, b, options.functions)
    ways, left = ((a, b), (b, a)), _outside_functions(a, b)
    differs = [
        verify(*way, seed=options.seed, fast_math=options.fast_math, deadline=_share(options)).counterexample
        for way in ways
    ]
    if not all(differs):
        commands, theirs = commands_for(options.rules, options.disable), _defined(b)
        selective_engine(commands)  # declaring the rules is no part of the time limit
        limits = Limits.from_now(options)
        proofs = [
            Proof(commands, options, limits, Side(a, [function]), Side(b, [theirs[name]]))
            for name, function in _defined(a).items()
            if name in theirs
        ]
        if not (left := left + [part for proof in proofs for part in proof.unmatched]):
            return Verdict("proved", _proofs=proofs, _more_defined=(bool(differs[1]), bool(differs[0])))
    forwards, backwards = _counterexamples(a, b, differs, options)
    # Where only one way fails, one program is the more defined, which refutes nothing, unless the second
    # goes wrong where the first has a result.
    if forwards and (backwards or forwards.after is None):
        return Verdict("refuted", forwards)
    return Verdict("unknown", unmatched=left, _more_defined=(bool(backwards), bool(forwards)))


def _share(options: Options) -> float:
    """The deadline of one of the four searches for inputs. Any time limit leaves it a few."""
    return time.monotonic() + max(options.time_limit / 4, _LEAST_SECONDS)


def _counterexamples(
    a: Module, b: Module, known: Sequence[Counterexample | None], options: Options
) -> tuple[Counterexample | None, Counterexample | None]:
    """Inputs on which `b` does not refine `a`, and the reverse. Those found one way are tried the other way.

    Each search draws on the sizes and constants of its first program, so it finds what the other cannot.
    """

    def search(before: Module, after: Module) -> Counterexample | None:
        deadline = _share(options)
        return counterexample(
            before, after, seed=options.seed, fast_math=options.fast_math, deadline=deadline
        )

    def retried(before: Module, after: Module, example: Counterexample | None) -> Counterexample | None:
        return example and differs_on(before, after, example, fast_math=options.fast_math)

    forwards = search(a, b) or known[0]
    if forwards and forwards.after is None:
        return forwards, known[1]
    backwards = known[1] or retried(b, a, forwards) or search(b, a)
    return forwards or retried(a, b, backwards), backwards


def _defined(module: Module) -> dict[str, Op]:
    return {
        op.attrs["sym_name"]: op for op in module.op.body.ops if op.name == "func.func" and any(op.regions)
    }


def _callees(op: Op) -> set[str]:
    return {inner.attrs["callee"].name for inner in walk(op) if "callee" in inner.attrs}


def _comparable(a: Module, b: Module, wanted: Sequence[str]) -> tuple[Module, Module]:
    """The modules with just the functions to compare. A lone function's name does not matter."""
    a, b = (_innermost(module) for module in (a, b))
    a, b = (_with_only(module, wanted) for module in (a, b)) if wanted else (a, b)
    ours, theirs = _defined(a), _defined(b)
    if len(ours) == len(theirs) == 1 and not _callees(b.op) & {*ours, *theirs}:
        (name,), (function,) = ours, theirs.values()
        theirs = {name: clone(function, {})}
        theirs[name].attrs["sym_name"] = name
        b = b.with_functions({function: theirs[name]})
    if not (shared := [name for name in ours if name in theirs]):
        raise Error(f"has no function in common with {a.name}", b.name)
    for name in shared:
        if (own := ours[name].attrs["function_type"]) != (other := theirs[name].attrs["function_type"]):
            raise Error(f"@{name} has the type {other}, but {own} in {a.name}", b.name)
    return a, b


def _innermost(module: Module) -> Module:
    while len(ops := module.op.body.ops) == 1 and ops[0].name == "builtin.module" and ops[0].regions:
        module = module.with_op(ops[0])
    return module


def _with_only(module: Module, wanted: Sequence[str]) -> Module:
    """The module without the functions that the wanted ones never call."""
    defined, kept, waiting = _defined(module), set(), list(wanted)
    if missing := [name for name in wanted if name not in defined]:
        raise Error(f"there is no function '{missing[0]}' with a body", module.name)
    while waiting:
        if (name := waiting.pop()) in defined and name not in kept:
            kept.add(name)
            waiting += _callees(defined[name])
    dropped = {function for name, function in defined.items() if name not in kept}
    ops = [op for op in module.op.body.ops if op not in dropped]
    return module.with_op(module.op.like([], [], [[Block([], ops)]]))


def _outside_functions(a: Module, b: Module) -> list[str]:
    """What differs apart from shared functions. A private function that nothing calls does not count."""
    shared, found = _defined(a).keys() & _defined(b).keys(), []
    for module in (a, b):
        called = _callees(module.op)
        others = [
            op
            for op in module.op.body.ops
            if (name := op.attrs.get("sym_name")) not in shared
            and (op.name != "func.func" or name in called or op.attrs.get("sym_visibility") != "private")
        ]
        # Nothing has compared the bodies of these, so one with a body equals only itself.
        found.append([op if any(op.regions) else description(op) for op in others])
    return [] if found[0] == found[1] else ["the modules differ outside the functions that both define"]

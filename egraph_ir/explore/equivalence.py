"""Deciding whether two programs compute the same: by running them, and by the rules."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from egraph_ir.check.compare import Counterexample
from egraph_ir.check.verify import counterexample, differs_on, verify
from egraph_ir.errors import Error
from egraph_ir.explore.matching import description
from egraph_ir.explore.proof import Proof, Side, Step
from egraph_ir.ir.nodes import Block, Module, Op, clone, walk
from egraph_ir.options import Options
from egraph_ir.rulebook import commands_for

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
class Verdict:
    """`status` is `proved`, `refuted` or `unknown`."""

    status: str
    counterexample: Counterexample | None = None  # when refuted
    unmatched: list[str] = field(default_factory=list)  # when unknown
    _proofs: Sequence[Proof] = field(default=(), repr=False)
    _more_defined: tuple[bool, bool] = field(default=(False, False), repr=False)  # the second, the first

    @functools.cached_property
    def steps(self) -> list[Step]:
        """When proved: the rules that join the two programs. None of them can be left out."""
        return [step for proof in self._proofs for step in proof.steps]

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
        proofs = [proof for proof in self._proofs if proof.steps]
        return any(proof.refined[0] for proof in proofs), any(proof.refined[1] for proof in proofs)

    def __getstate__(self) -> dict[str, Any]:
        """The steps are worked out first, since the proofs hold MLIR's objects."""
        return {**vars(self), "steps": self.steps, "_more_defined": self._refined(), "_proofs": ()}

    def _repr_html_(self) -> str:
        from egraph_ir.explore import display

        return display.verdict(self)

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        if self.counterexample:
            return f"refuted {self.counterexample}"
        lines = [f"{self.status} ({self.reason})", *(f"  unmatched: {part}" for part in self.unmatched)]
        return "\n".join(lines + [f"\n{n}. {step}" for n, step in enumerate(self.steps, 1)])


def decide(a: Module, b: Module, options: Options) -> Verdict:
    a, b = _comparable(a, b, options.functions)
    ways = ((a, b), (b, a))
    differs = [verify(*way, seed=options.seed, fast_math=options.fast_math).counterexample for way in ways]
    left = _outside_functions(a, b)
    if not all(differs):
        commands, theirs = commands_for(options.rules, options.disable), _defined(b)
        proofs = [
            Proof(commands, options, Side(a, [function]), Side(b, [theirs[name]]))
            for name, function in _defined(a).items()
            if name in theirs
        ]
        if not (left := left + [part for proof in proofs for part in proof.unmatched]):
            return Verdict("proved", _proofs=proofs, _more_defined=(bool(differs[1]), bool(differs[0])))
    search = functools.partial(counterexample, seed=options.seed, fast_math=options.fast_math)
    forwards = search(a, b) or differs[0]
    if forwards and forwards.after is None:  # the second goes wrong where the first has a result
        return Verdict("refuted", forwards)
    # Otherwise, where only one way fails, one program is the more defined, which refutes nothing.
    backwards = differs[1] or (
        forwards and (differs_on(b, a, forwards, fast_math=options.fast_math) or search(b, a))
    )
    if forwards and backwards:
        return Verdict("refuted", forwards)
    return Verdict("unknown", unmatched=left, _more_defined=(bool(backwards), bool(forwards)))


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

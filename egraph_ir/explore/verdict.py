"""What `equiv` found, and the words for it."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from egraph_ir.check.compare import Counterexample
from egraph_ir.displayed import Displayed
from egraph_ir.explore.proof import Proof, Step
from egraph_ir.ir.nodes import Module, walk
from egraph_ir.ir.table import may_make_poison
from egraph_ir.rules.library import TRUST
from egraph_ir.terms.budget import Limits

_UNSET = (
    "tensor.empty",
    "bufferization.alloc_tensor",
    "bufferization.to_tensor",
    "memref.alloc",
    "memref.alloca",
)
_READS_NAN = ("bitcast", "copysign")  # the interpreter counts the bits and the sign of a NaN as poison
_ORDINALS = ("first", "second")


@dataclass
class Verdict(Displayed):
    """`status` is `proved`, `refuted` or `unknown`."""

    status: str
    counterexample: Counterexample | None = None  # when refuted
    unmatched: list[str] = field(default_factory=list)  # when unknown
    sizes: list[int] = field(default_factory=list)  # when unknown: those at which the two agree
    _proofs: Sequence[Proof] = field(default=(), repr=False)  # by the rules
    _later: Sequence[Step] = field(default=(), repr=False)  # the steps that follow theirs
    _reason: str = field(default="", repr=False)  # if it does not hang on the rules that were needed
    _was_hurried: bool = field(default=False, repr=False)  # the time limit ended the search for `steps`

    @functools.cached_property
    def steps(self) -> list[Step]:
        """When proved: what joins the two programs. No rule can be left out, unless time ran out."""
        if not self._proofs:
            return list(self._later)
        limits = Limits.from_now(self._proofs[0].options)
        for proof in self._proofs:
            proof.limits = limits
        steps = [step for proof in self._proofs for step in proof.steps]
        self._was_hurried = bool(steps) and limits.is_past_deadline
        return [*steps, *self._later]

    @property
    def reason(self) -> str:
        if self.counterexample:
            return self.counterexample.reason
        proofs = [proof for proof in self._proofs if self.steps and proof.steps]
        rounding = ", up to rounding" * any(proof.rounds for proof in proofs)
        lapses = [
            next((possible_lapses(proof.sides[n].module) for proof in proofs if proof.refined[n]), "")
            for n in range(2)
        ]
        trusted = dict.fromkeys(step.rule for step in self.steps if step.equation.endswith(TRUST))
        provisos = rounding + "".join(f", if {rule} is trusted" for rule in trusted)
        return (self._reason or relation(*lapses)) + provisos

    def __getstate__(self) -> dict[str, Any]:
        """The steps are worked out first, since the proofs hold MLIR's objects."""
        return {"steps": self.steps, **vars(self), "_reason": self.reason, "_proofs": ()}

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


def relation(first: str, second: str) -> str:
    """From what each program has where the other has a result, if anything."""
    if first and second:
        return "the programs agree wherever both are defined"
    if not first and not second:
        return "the programs are equal"
    worse, better = _ORDINALS if first else _ORDINALS[::-1]
    return f"the {better} program refines the {worse}: it may have a result where that has {first or second}"


def _masked(module: Module) -> list[str]:
    """The interpreter marks poison and unset elements alike, so the ops tell which a program can have."""
    ops = list(walk(module.op))
    has_poison = any(may_make_poison(op) or op.name.endswith(_READS_NAN) for op in ops)
    kinds = {"poison": has_poison, "unset elements": any(x.name in _UNSET for x in ops)}
    return [kind for kind, is_possible in kinds.items() if is_possible] or ["poison"]


def possible_lapses(module: Module) -> str:
    return ", ".join(_masked(module)) + " or undefined behaviour"


def lapse(module: Module, example: Counterexample | None) -> str:
    """What a program has on the inputs of an example on which it does not refine the other."""
    if example is None:
        return ""
    return "undefined behaviour" if example.after is None else " or ".join(_masked(module))


def explained(example: Counterexample, second: Module) -> Counterexample:
    """The example, with a reason that names the kind of the difference."""
    reason = example.reason
    if example.after is None:
        has_run = example.before or example.inputs  # and else the signatures differ
        return replace(example, reason=f"undefined behaviour: {reason}") if has_run else example
    if " is poison, not" in reason:
        kinds = " or ".join(_masked(second)).replace(" elements", "")
        return replace(example, reason=reason.replace(" is poison, not", f" is {kinds}, not"))
    if reason.startswith("result") and all(map(_differs_in_rounding, example.before, example.after)):
        return replace(example, reason=f"{reason}: a difference in rounding")
    return example


def _differs_in_rounding(old: np.ndarray, new: np.ndarray) -> bool:
    if old.shape != new.shape or old.dtype.kind != "f":
        return bool(np.array_equal(old, new))
    with np.errstate(all="ignore"):
        is_near = np.isclose(old, new, rtol=8 * np.finfo(old.dtype).eps, atol=0, equal_nan=True)
    return bool(np.all(is_near & ((np.signbit(old) == np.signbit(new)) | np.isnan(old))))

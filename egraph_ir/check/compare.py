"""Whether one outcome refines another, and how to show where it does not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np

from egraph_ir.check.calling import Outcome
from egraph_ir.ir.elements import Elements, Undefined, dtype_of, masked, parts_of
from egraph_ir.ir.nodes import Op, walk
from egraph_ir.ir.types import F32, I1, Complex, Float, Type, element_of

NOISY_RUNS = 12


@dataclass(frozen=True)
class Counterexample:
    """Inputs on which two functions differ. In a result, poison and unset elements are masked."""

    function: str
    reason: str
    inputs: list[np.ndarray]
    before: list[np.ndarray]
    after: list[np.ndarray] | None  # None if the second function is undefined on these inputs

    def __str__(self) -> str:
        rows = [(f"argument {position}", array) for position, array in enumerate(self.inputs)]
        for position, array in enumerate(self.before):
            rows.append((f"result {position} before", array))
            if self.after is not None:
                rows.append((f"result {position} after", self.after[position]))
        lines = [f"  {name} = {_shown(array, len(name) + 5)}" for name, array in rows]
        return "\n".join([f"@{self.function}: {self.reason}", *lines])


def _shown(array: np.ndarray, indent: int = 0) -> str:
    if not array.size:
        return f"[] of shape {array.shape}"
    spelled = np.array([str(x) for x in np.ma.getdata(array).flat], object).reshape(array.shape)
    spelled[np.ma.getmaskarray(array)] = "poison"
    return np.array2string(
        spelled, threshold=64, edgeitems=2, separator=", ", prefix=" " * indent, formatter={"all": str}
    )


def to_array(elements: Elements, of: Type) -> np.ndarray:
    """Elements as users know them: booleans for i1, and masked where they are poison."""
    values = np.array(elements.values, bool if element_of(of) == I1 else None)
    return np.ma.array(values, mask=elements.mask) if elements.mask.any() else values


def difference(
    before: Outcome, after: Outcome, types: Sequence[Type], *, exact: bool, narrowed: Sequence[Type] = ()
) -> str | None:
    """The first way in which `after` is not allowed in place of `before`."""
    pairs = [(f"result {n}", *parts) for n, parts in enumerate(zip(before.results, after.results, types))]
    pairs += [
        (name, old, after.memory[name][0], of)
        for name, (old, of) in before.memory.items()
        if name in after.memory
    ]
    for name, old, new, of in pairs:
        if old.shape != new.shape:
            return f"{name} has shape {list(new.shape)}, not {list(old.shape)}"
        wrong = ~old.mask & (new.mask | ~agree(old, new, element_of(of), exact, epsilon_of(F32, *narrowed)))
        if wrong.any():
            at = tuple(map(int, np.unravel_index(np.argmax(wrong), wrong.shape)))
            is_now, was = (_shown(to_array(side.at(*at), of)) for side in (new, old))
            return f"{name}{list(at) or ''} is {is_now}, not {was}"
    if len(after.leaks) > len(before.leaks):
        return f"the buffer of {after.leaks[-1]} is never freed"
    return None


def steady(
    outcome: Outcome,
    rerun: Callable[[np.random.Generator], Outcome],
    types: Sequence[Type],
    narrowed: Sequence[Type] = (),
) -> Outcome:
    """The outcome without the elements that other rounding may change by much, as after a `floor`.

    `rerun` runs the function again with noise in its floats.
    """

    def kept(old: Elements, new: Elements, of: Type) -> Elements:
        if old.shape != new.shape:
            raise Undefined("a size depends on rounding")
        is_near = agree(old, new, element_of(of), False, epsilon_of(F32, *narrowed))
        return masked(old.values, old.mask | new.mask | ~is_near)

    for seed in range(NOISY_RUNS):
        noisy = rerun(np.random.default_rng(seed))
        results = list(map(kept, outcome.results, noisy.results, types))
        memory = {
            name: (kept(old, noisy.memory[name][0], of), of)
            for name, (old, of) in outcome.memory.items()
            if name in noisy.memory
        }
        outcome = replace(outcome, results=results, memory=memory)
    return outcome


def narrowed_types(*roots: Op) -> list[Type]:
    """The types that values are rounded to on the way, which fast-math may skip."""
    return [element_of(op.result.type) for root in roots for op in walk(root) if op.name == "arith.truncf"]


def agree(old: Elements, new: Elements, of: Type, exact: bool, least_epsilon: float) -> np.ndarray:
    """Unless they must be `exact`, floats may differ in the lower half of their bits."""
    if isinstance(of, Complex):
        return np.asarray(
            agree(old.moved(parts_of), new.moved(parts_of), of.part, exact, least_epsilon).all(0)
        )
    if not isinstance(of, Float):
        return np.asarray(old.values == new.values)
    with np.errstate(all="ignore"):
        a, b = old.values.astype(np.float64), new.values.astype(np.float64)
        if exact:
            return np.asarray((a == b) & (np.signbit(a) == np.signbit(b)) | np.isnan(a) & np.isnan(b))
        # Cancellation leaves errors in proportion to the terms, for which the largest element stands.
        scale = np.max(np.abs(a), where=np.isfinite(a) & ~old.mask, initial=1.0)
        epsilon = max(epsilon_of(of), least_epsilon)
        return np.asarray(~np.isfinite(a) | (np.abs(a - b) <= scale * epsilon**0.5))


def epsilon_of(*types: Type) -> float:
    return max(float(ml_dtypes.finfo(dtype_of(of)).eps) for of in types)

"""Checking a rule in MLIR at the types that it has."""

from __future__ import annotations

import contextlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from egraph_ir.check.compare import Counterexample
from egraph_ir.check.verify import counterexample, may_round_differently, verify
from egraph_ir.errors import Error
from egraph_ir.ir import frontends
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Module, walk
from egraph_ir.ir.pure import CALL
from egraph_ir.ir.reader import read
from egraph_ir.ir.types import F64, Float, element_of
from egraph_ir.ir.writer import write
from egraph_ir.rulebook.patterns import Pattern
from egraph_ir.rulebook.retyping import Retyping, Unfit
from egraph_ir.rulebook.sides import TRUSTED, Sides, function_of
from egraph_ir.rulebook.writing import Writer
from egraph_ir.rules.library import USER, Command, built_in

if TYPE_CHECKING:
    from egraph_ir.check.rules.prove import Proof

EFFORT = 1_000_000  # of Z3's steps. A rule has one typing here, which no narrower one can stand in for


@dataclass(frozen=True)
class Check:
    """`status` is `proved`, `tested`, `trusted` or `refuted`. It is true if the rule may be used."""

    rule: str
    status: str
    reason: str
    refines: bool = False  # `after` may replace `before`, but the two are not held equal
    counterexample: Counterexample | str | None = None  # text if only Z3 found one

    def __bool__(self) -> bool:
        return self.status != "refuted"

    def __repr__(self) -> str:
        detail = "".join(f"\n    {line}" for line in str(self.counterexample or "").splitlines())
        kind = "; it is used one way only, as a refinement" * self.refines
        return f"{self.rule}: {self.status} {self.reason}{kind}{detail}"


def require_z3() -> None:
    if importlib.util.find_spec("z3") is None:
        raise Error("checking rules needs Z3: pip install 'egraph-ir[check]'")


def check(sides: Sides, name: str, known: dict[str, Check], *, is_instance: bool = False) -> Check:
    """`known` has the rule's checks so far. One that treats each element alone holds for every shape.

    A generic rule has many instances, so one on whole tensors is spared the long search among large sizes.
    """
    require_z3()
    sides, pattern = _runnable(sides, name), None
    with contextlib.suppress(Error):  # a lowering may hold loops
        pattern = Pattern(sides)
    if not pattern or not pattern.is_pointwise or pattern.has_empty_tensor:
        return _check(sides, pattern, name, _short_search if is_instance else counterexample)
    if (text := next(Writer(pattern, "union", for_z3=True).rules(name))) not in known:
        known[text] = _check(sides, pattern, name, counterexample)
    return known[text]


def _short_search(before: Module, after: Module) -> Counterexample | None:
    return verify(before, after, trials=48).counterexample


def _check(
    sides: Sides,
    pattern: Pattern | None,
    name: str,
    search: Callable[[Module, Module], Counterexample | None],
) -> Check:
    """Give the sides to Z3, and run them if that settles nothing. Raises if neither works."""
    full_name, where = f"{USER}/{name}", sides.place
    one_way, both_ways = _proofs(pattern, name)
    before, after = sides.guarded()
    # A proof needs no long search. A few runs still guard against a fault in the formulas.
    if not one_way.needs_tests and not verify(before, after, trials=8).counterexample:
        return Check(full_name, "proved", "for every input", refines=both_ways.needs_tests)
    if example := search(before, after) or one_way.counterexample:
        return Check(full_name, "refuted", f"({where})", counterexample=example)
    tested = verify(before, after, trials=240)
    for reason in tested.skipped.values():
        raise _unchecked(name, reason, where)
    if tested.counterexample:
        return Check(full_name, "refuted", f"({where})", counterexample=tested.counterexample)
    is_equal = pattern and pattern.is_total and not (both_ways.counterexample or search(after, before))
    return Check(full_name, "tested", f"on {sum(tested.trials.values())} inputs", refines=not is_equal)


def _proofs(pattern: Pattern | None, name: str) -> tuple[Proof, Proof]:
    """That `after` refines `before`, and that the two are equal."""
    from egraph_ir.check.rules.prove import Proof, prove
    from egraph_ir.check.rules.syntax import Library

    if pattern is None or not pattern.is_pointwise:
        return Proof(), Proof()
    refinement, equality = (
        Command(next(Writer(pattern, action, for_z3=True).rules(name)), pattern.sides.place, USER, name)
        for action in ("may-become", "union")
    )
    library = Library([*(one for one in built_in() if not one.name), equality, refinement])
    one_way = prove(refinement, library, 1, EFFORT)
    return one_way, one_way if one_way.counterexample else prove(equality, library, 1, EFFORT)


def _unchecked(name: str, reason: str, where: str) -> Error:
    hint = f"to use it unchecked, give 'before' attributes {{{TRUSTED}}}"
    return Error(f"the rule '{name}' cannot be checked: {reason}; {hint}", where)


def _runnable(sides: Sides, name: str) -> Sides:
    """The sides in ops that the interpreter knows. Fast-math is judged where nothing overflows or rounds."""
    for side in sides:
        for op in (op for op in walk(function_of(side)) if op.name == CALL):
            raise _unchecked(name, "a program may define its callee otherwise", place(op.loc, side.name))
    try:
        sides = sides.mapped(_lowered)
    except Error as error:
        raise _unchecked(name, error.message, sides.place) from None
    if may_round_differently(sides.before.op):
        types = (x.type for side in sides for op in walk(side.op) for x in (*op.operands, *op.results))
        floats = [of for of in map(element_of, types) if isinstance(of, Float)]
        with contextlib.suppress(Unfit):  # it reads a float's bits
            return sides.mapped(Retyping(dict.fromkeys(floats, F64), drops_rounding=True).side)
    return sides


def _lowered(side: Module) -> Module:
    return read(write(side), side.name, to_linalg=True) if frontends.has_other_dialects(side) else side

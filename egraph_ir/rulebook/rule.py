"""A user's rule, written as two MLIR functions."""

from __future__ import annotations

import functools
import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from egraph_ir.check.compare import Counterexample
from egraph_ir.check.smt import TURN
from egraph_ir.check.verify import counterexample, verify
from egraph_ir.displayed import Displayed
from egraph_ir.errors import Error
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Block, Module, Op, clone
from egraph_ir.ir.reader import Source, read
from egraph_ir.options import RuleFile
from egraph_ir.rulebook.patterns import Pattern, function_of
from egraph_ir.rules.library import USER, Command, built_in


@dataclass(frozen=True)
class Check:
    """`status` is `proved`, `tested` or `refuted`. It is true if the rule passed."""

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


class Rule(Displayed):
    """Wherever a program computes `before`, it may compute `after`. Make one with `Rule.from_mlir`."""

    def __init__(self, before: Module, after: Module, name: str) -> None:
        if not isinstance(name, str) or not name or not name.isprintable():
            raise Error(f"the name of a rule is one line of text, not {name!r}")
        self.name, self._sides, self._pattern = name, (before, after), Pattern(before, after)

    @classmethod
    def from_mlir(cls, before: Source, after: Source, *, name: str = "unnamed") -> Rule:
        """Each side holds one function. They have one signature, whose arguments match any values."""
        sides = []
        for source, role in ((before, "before"), (after, "after")):
            module = read(source, None if isinstance(source, Path) else f"<{role}>")
            if len(functions := _with_bodies(module)) != 1:
                raise Error(f"a side of a rule is one function, but this has {len(functions)}", module.name)
            sides.append(_alone(module, functions[0]))
        return cls(sides[0], sides[1], name)

    def check(self) -> Check:
        """Run both sides, and give them to Z3 if they compute with integers."""
        with TURN:
            return self._check

    @functools.cached_property
    def _check(self) -> Check:
        require_z3()
        from egraph_ir.check.rules.prove import prove
        from egraph_ir.check.rules.syntax import Library

        before, after = self._sides
        scalar = self._pattern.of_one_element()
        equality, refinement = self._as("union", scalar), self._as("may-become", scalar)
        name, where = equality.full_name, f"({equality.place})"
        library = Library([*(one for one in built_in() if not one.name), equality, refinement])
        one_way, both_ways = (prove(rule, library, 1) for rule in (refinement, equality))
        # A proof needs no long search. A few runs still guard against a fault in the formulas.
        is_open = not one_way.is_complete or verify(before, after, trials=8).counterexample
        if example := (counterexample(before, after) if is_open else None) or one_way.counterexample:
            return Check(name, "refuted", where, counterexample=example)
        if one_way.is_complete:
            return Check(name, "proved", "for every input", refines=not both_ways.is_complete)
        tested = verify(before, after, trials=240)
        for reason in tested.skipped.values():
            raise Error(f"the rule '{self.name}' cannot be checked: {reason}", equality.place)
        is_equal = (
            self._pattern.is_total and not both_ways.counterexample and not counterexample(after, before)
        )
        return Check(name, "tested", f"on {sum(tested.trials.values())} inputs", refines=not is_equal)

    def _as(self, action: str, pattern: Pattern | None = None) -> Command:
        old, new = map(function_of, self._sides)
        equation = f"{_outline(old)} {'=' if action == 'union' else 'may become'} {_outline(new)}"
        where = place(old.loc, self._sides[0].name)
        return Command((pattern or self._pattern).text(self.name, action), where, USER, self.name, equation)

    def __repr__(self) -> str:
        return f"<Rule {self.name!r}: {' -> '.join(_outline(function_of(side)) for side in self._sides)}>"


def sides(rule: Rule) -> tuple[Module, Module]:
    return rule._sides


def unchecked_command(rule: Rule) -> Command:
    """For naming and selecting the rule. It must not run."""
    return rule._as("may-become")


def checked_command(rule: Rule) -> Command:
    """The rule for the engine. It merges its sides only if they are equal, and is refused if it is wrong."""
    command = rule._as("may-become" if (check := rule.check()).refines else "union")
    if not check:
        raise Error(
            f"the rule '{rule.name}' is refuted, so it is not used\n{check.counterexample}", command.place
        )
    return command


def require_z3() -> None:
    if importlib.util.find_spec("z3") is None:
        raise Error("checking rules needs Z3: pip install 'egraph-ir[check]'")


@functools.lru_cache(maxsize=32)
def rules_in(file: RuleFile) -> tuple[Rule, ...]:
    """The rules of an `.mlir` file. One that has no name of its own takes the file's."""
    module, stem = read(file.data, file.name), PurePath(file.name).stem
    pairs = list(_pairs(module))
    return tuple(
        Rule(_alone(module, old), _alone(module, new), name or (stem if len(pairs) == 1 else f"{stem}-{n}"))
        for n, (name, old, new) in enumerate(pairs, 1)
    )


def _pairs(module: Module) -> Iterator[tuple[str, Op, Op]]:
    """`@NAME_before` goes with `@NAME_after`. In a file with no such names, functions pair up in order."""
    functions = _with_bodies(module)
    if len(functions) % 2 or (module.op.body.ops and not functions):
        raise Error(f"expected pairs of functions, before and after, and found {len(functions)}", module.name)
    for pair in zip(functions[::2], functions[1::2]):
        names = [function.attrs["sym_name"] for function in pair]
        if not any(role in name.split("_") for name in names for role in ("before", "after")):
            yield "", *pair
            continue
        step = -1 if "after" in names[0].split("_") else 1
        (old, new), (first, second) = pair[::step], (name.split("_") for name in names[::step])
        if "before" not in first or ["after" if word == "before" else word for word in first] != second:
            raise Error(
                f"@{names[0]} and @{names[1]} are no pair; name them @NAME_before and @NAME_after",
                place(pair[0].loc, module.name),
            )
        yield "-".join(word for word in first if word != "before"), old, new


def _with_bodies(module: Module) -> list[Op]:
    return [function for function in module.functions() if any(function.regions)]


def _alone(module: Module, function: Op) -> Module:
    """A module of just this function, under the name that both sides share."""
    function = clone(function, {})
    function.attrs = {"sym_name": "rule", "function_type": function.attrs["function_type"]}
    return module.with_op(Op("builtin.module", regions=[[Block([], [function])]]))


def _outline(function: Op) -> str:
    """The ops of one side in a few words."""
    names = [op.name.partition(".")[2] for op in function.body.ops[:-1]]
    names = [name for name in names if name != "constant"] or names
    return ", ".join(names[:5] + ["..."] * (len(names) > 5)) or "an argument"

"""A user's rule, written as MLIR functions."""

from __future__ import annotations

import functools
import hashlib
from pathlib import Path
from typing import Any

from egraph_ir.check.smt import TURN
from egraph_ir.displayed import Displayed
from egraph_ir.errors import Error
from egraph_ir.ir.nodes import Module, Op
from egraph_ir.ir.reader import Source, read
from egraph_ir.ir.writer import write
from egraph_ir.options import RuleFile
from egraph_ir.rulebook.checking import Check, check
from egraph_ir.rulebook.instances import WAITING, Instances
from egraph_ir.rulebook.patterns import Pattern
from egraph_ir.rulebook.sides import Sides, function_of, make_sides, sides_in, uncalled
from egraph_ir.rulebook.writing import Writer
from egraph_ir.rules.library import TRUST, USER, Command


class Rule(Displayed):
    """Wherever a program computes `before`, it may compute `after`. Make one with `Rule.from_mlir`."""

    def __init__(self, sides: Sides, name: str) -> None:
        if not isinstance(name, str) or not name or not name.isprintable():
            raise Error(f"the name of a rule is one line of text, not {name!r}")
        self.name, self.sides = name, sides
        self._pattern, self.instances = Pattern(sides), Instances(sides, name)

    @classmethod
    def from_mlir(
        cls, before: Source, after: Source, *, name: str = "unnamed", when: Source | None = None
    ) -> Rule:
        """Each holds one function and its callees. All take the same arguments, which match any values."""
        condition = None if when is None else _one_function(when, "when")
        sides = make_sides(_one_function(before, "before"), _one_function(after, "after"), condition)
        return cls(sides, name)

    def check(self) -> Check:
        """Run both sides, and give them to Z3 if they compute with integers."""
        with TURN:
            return self._check

    @functools.cached_property
    def _check(self) -> Check:
        sides = self.sides
        if sides.is_trusted:
            return Check(f"{USER}/{self.name}", "trusted", "by its author, and not checked", refines=True)
        if (own := check(sides, self.name, self.instances.pointwise)) and sides.is_generic:
            return self.instances.check_common_types(Writer(self._pattern, "may-become"), own)
        return own

    def _as(self, action: str) -> Command:
        """Several egglog rules may stand for it. Those whose names only add `=` count as the rule itself."""
        sides, texts = self.sides, list[str]()
        writers = [Writer(pattern, action) for pattern in (self._pattern, Pattern(sides, agree=True))]
        for n, writer in enumerate(writers[: 1 + (writers[0].query != writers[1].query)]):
            key = ""
            if writer.is_open:
                described = (self.name, action, n, sides.is_generic, sides.is_trusted, *map(write, sides))
                key = hashlib.sha256(repr(described).encode()).hexdigest()[:16]
                self.instances = WAITING.setdefault(key, (self.instances, writer))[0]
            texts += writer.rules(f"{USER}/{self.name}" + "=" * n, key)
        equation = self._outline("=" if action == "union" else "may become")
        equation += ", under a condition" * bool(sides.when) + TRUST * sides.is_trusted
        return Command("\n".join(texts), sides.place, USER, self.name, equation)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (self.sides, self.name)

    def __repr__(self) -> str:
        return f"<Rule {self.name!r}: {self._outline('->')}>"

    def _outline(self, sign: str) -> str:
        return f" {sign} ".join(_outline(function_of(side)) for side in (self.sides.before, self.sides.after))


def _one_function(source: Source, role: str) -> tuple[Module, Op]:
    module = read(source, None if isinstance(source, Path) else f"<{role}>")
    if len(functions := uncalled(module)) != 1:
        raise Error(f"a side of a rule is one function, but this has {len(functions)}", module.name)
    return module, functions[0]


def unchecked_command(rule: Rule) -> Command:
    """For naming and selecting the rule. It must not run."""
    return rule._as("may-become")


def checked_command(rule: Rule) -> Command:
    """The rule for the engine. It merges its sides only if they are equal, and is refused if it is wrong."""
    if not (found := rule.check()):
        verdict = f"refuted {found.reason}".removesuffix(f" ({rule.sides.place})")
        message = f"the rule '{rule.name}' is {verdict}, so it is not used\n{found.counterexample}"
        raise Error(message, rule.sides.place)
    return rule._as("may-become" if found.refines else "union")


def type_facts(rule: Rule) -> list[Command]:
    return [Command(text, "", USER) for text in Writer(rule._pattern, "union").facts()]


@functools.lru_cache(maxsize=32)
def rules_in(file: RuleFile) -> tuple[Rule, ...]:
    return tuple(Rule(found, name) for name, found in sides_in(read(file.data, file.name)).items())


def _outline(function: Op) -> str:
    """The ops of one side in a few words."""
    names = [
        f"@{op.attrs['callee'].name}" if "callee" in op.attrs else op.name.partition(".")[2]
        for op in function.body.ops[:-1]
    ]
    names = [name for name in names if name != "constant"] or names
    return ", ".join(names[:5] + ["..."] * (len(names) > 5)) or "an argument"

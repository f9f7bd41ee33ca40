"""The functions that make up a rule in MLIR, and how a file groups them."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from egraph_ir.errors import Error
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Block, Module, Op, callees, clone, reachable
from egraph_ir.ir.reader import read_beside
from egraph_ir.ir.types import I1
from egraph_ir.ir.writer import write
from egraph_ir.rules.library import unknown

GENERIC, TRUSTED = "egraph_ir.generic", "egraph_ir.trusted"


@dataclass(frozen=True)
class Sides:
    """Each module holds a function named `rule`, and after it the functions that it calls."""

    before: Module
    after: Module
    when: Module | None = None
    is_generic: bool = False
    is_trusted: bool = False

    def __iter__(self) -> Iterator[Module]:
        return filter(None, (self.before, self.after, self.when))

    @property
    def place(self) -> str:
        return place(function_of(self.before).loc, self.before.name)

    def mapped(self, change: Callable[[Module], Module]) -> Sides:
        when = self.when and change(self.when)
        return dataclasses.replace(self, before=change(self.before), after=change(self.after), when=when)

    def guarded(self) -> tuple[Module, Module]:
        """`before` and `after`, each undefined where the condition is false."""
        return self._guarded(self.before), self._guarded(self.after)

    def _guarded(self, side: Module) -> Module:
        if not self.when:
            return side
        function = clone(function_of(side), {})
        condition = read_beside(side, write(self.when)).body.ops[0].body
        values = dict(zip(condition.args, function.body.args))
        *ops, end = (clone(op, values) for op in condition.ops)
        function.body.ops[:0] = [*ops, Op("cf.assert", end.operands, [], {"msg": "the rule's condition"})]
        return side.with_functions({function_of(side): function})


def function_of(side: Module) -> Op:
    return side.op.body.ops[0]


def make_sides(before: tuple[Module, Op], after: tuple[Module, Op], when: tuple[Module, Op] | None) -> Sides:
    """Each is a function and the module that holds it."""
    signature = before[1].attrs["function_type"]
    if not signature.results:
        raise Error("a rule gives one result or more, not 0", _place(*before))
    if (other := after[1].attrs["function_type"]) != signature:
        raise Error(f"'after' has the type {other}, but 'before' has {signature}", _place(*after))
    wanted = dataclasses.replace(signature, results=(I1,))
    if when and (other := when[1].attrs["function_type"]) != wanted:
        raise Error(f"'when' has the type {other}, but it must be {wanted}", _place(*when))
    for side in filter(None, (before, after, when)):
        for mark in (tag for tag in side[1].tags if tag.startswith(("egraph_ir.", "egraph-ir.", "egraph."))):
            if mark not in (GENERIC, TRUSTED):
                raise unknown("attribute", mark, (GENERIC, TRUSTED), _place(*side))
            if mark not in before[1].tags:
                raise Error(f"'{mark}' belongs on the rule's 'before' function", _place(*side))
    marks = before[1].tags
    return Sides(_alone(*before), _alone(*after), when and _alone(*when), GENERIC in marks, TRUSTED in marks)


def _place(module: Module, function: Op) -> str:
    return place(function.loc, module.name)


def reached(functions: Iterable[Op], names: Iterable[str]) -> dict[str, Op]:
    """The functions of these names, and all that they call."""
    by_name = {op.attrs["sym_name"]: op for op in functions}
    found = reachable(names, lambda name: callees(by_name[name]) if name in by_name else ())
    return {name: by_name[name] for name in found if name in by_name}


def _alone(module: Module, function: Op) -> Module:
    """A module of this function, under the name that all sides share, and of those that it calls."""
    called = reached(module.functions(), callees(function)).values()
    function = clone(function, {})
    function.attrs, function.tags = {"sym_name": "rule", "function_type": function.attrs["function_type"]}, {}
    return module.with_op(Op("builtin.module", regions=[[Block([], [function, *called])]]))


def uncalled(module: Module) -> list[Op]:
    """The functions with bodies, less those that serve another."""
    functions = [function for function in module.functions() if any(function.regions)]
    called = {name for function in functions for name in callees(function)}
    return [function for function in functions if function.attrs["sym_name"] not in called]


def sides_in(module: Module) -> dict[str, Sides]:
    """The rules of a file, by name. One that has no name of its own takes the file's."""
    functions, stem = uncalled(module), PurePath(module.name).stem
    conditions = {
        "-".join(word for word in _words(function) if word != "when"): function
        for function in functions
        if "when" in _words(function) and not {"before", "after"} & set(_words(function))
    }
    pairs = list(_pairs(module, [op for op in functions if op not in conditions.values()]))
    found: dict[str, Sides] = {}
    for n, (name, old, new) in enumerate(pairs, 1):
        when = conditions.pop(name, None) if "before" in _words(old) else None
        sides = make_sides((module, old), (module, new), (module, when) if when else None)
        if found.setdefault(name := name or (stem if len(pairs) == 1 else f"{stem}-{n}"), sides) is not sides:
            raise Error(f"the rule at {found[name].place} is named '{name}' too; rename one", sides.place)
    for when in conditions.values():
        wanted = "_".join("before" if word == "when" else word for word in _words(when))
        raise Error(f"there is no @{wanted} for this condition", _place(module, when))
    return found


def _words(function: Op) -> list[str]:
    return str(function.attrs["sym_name"]).split("_")


def _pairs(module: Module, functions: list[Op]) -> Iterator[tuple[str, Op, Op]]:
    """`@NAME_before` goes with `@NAME_after`. Functions with no such names pair up in order."""
    by_name = {function.attrs["sym_name"]: function for function in functions}
    unnamed = [function for function in functions if not {"before", "after"} & set(_words(function))]
    for function in functions:
        words = _words(function)
        if function in unnamed[:-1:2]:
            yield "", function, unnamed[unnamed.index(function) + 1]
        elif function not in unnamed:
            own, other = ("before", "after") if "before" in words else ("after", "before")
            if (wanted := "_".join(other if word == own else word for word in words)) not in by_name:
                message = f"@{'_'.join(words)} has no @{wanted}; a rule is @NAME_before and @NAME_after"
                raise Error(message, _place(module, function))
            if own == "before":
                yield "-".join(word for word in words if word != own), function, by_name[wanted]
    if (module.op.body.ops and not functions) or len(unnamed) % 2:  # `discover` may find no rule
        where = _place(module, unnamed[-1]) if unnamed else module.name
        raise Error(f"expected pairs of functions, before and after, and found {len(functions)}", where)

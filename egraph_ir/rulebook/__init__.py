"""The rules that a run uses: the library and the user's own, less those disabled."""

from __future__ import annotations

import functools
import io
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import webencodings

from egraph_ir.errors import Error
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Module, walk
from egraph_ir.ir.pure import Purity
from egraph_ir.options import Options, RuleFile
from egraph_ir.rules.library import SUPPORT, USER, Command, built_in, read_commands, with_flag_bits, without
from egraph_ir.terms.op_names import check_op_names
from egraph_ir.terms.version_1 import upgraded

if TYPE_CHECKING:
    from egraph_ir.rulebook.rule import Rule

# These would run the engine, read or write files, or change its state from under it.
_REFUSED = {"include", "input", "output", "push", "pop", "run", "run-schedule", "fail", "check", "extract"}
_NEEDS_SUPPORT = re.compile(r"\((Pure|met-type|chain-depth)\s")
_MOST_LISTED = 10


@functools.lru_cache(maxsize=8)
def commands_for(
    rules: tuple[RuleFile | Rule, ...] = (), disable: tuple[str, ...] = ()
) -> tuple[Command, ...]:
    own = [command for given in dict.fromkeys(rules) for command in user_commands(given)]
    if any(_NEEDS_SUPPORT.search(command.text) for command in own):
        own = [*_support(), *own]
    commands, named = without([*built_in(), *dict.fromkeys(own)], disable), dict[str, Command]()
    for command in (command for command in commands if command.name):
        if (first := named.setdefault(command.engine_name, command)) is not command:
            raise Error(f"the rule at {first.place} is named '{command.name}' too; rename one", command.place)
    return commands


def user_commands(given: RuleFile | Rule) -> list[Command]:
    """A rule that is written in MLIR is checked here, and refused if it is wrong."""
    if isinstance(given, RuleFile) and not given.is_mlir:
        return _egglog_commands(given)
    from egraph_ir.rulebook.rule import checked_command, type_facts

    return [command for rule in pairs_in([given]) for command in (*type_facts(rule), checked_command(rule))]


def pairs_in(rules: Iterable[RuleFile | Rule]) -> list[Rule]:
    """The rules that are written in MLIR."""
    found: list[Rule] = []
    for given in dict.fromkeys(rules):
        if not isinstance(given, RuleFile):
            found.append(given)
        elif given.is_mlir:
            from egraph_ir.rulebook.rule import rules_in

            found += rules_in(given)
    return found


def calling_sides(rules: Iterable[RuleFile | Rule]) -> list[Module]:
    """Each `after` that brings in functions."""
    afters = (rule.sides.after for rule in pairs_in(rules))
    return [after for after in afters if len(after.op.body.ops) > 1]


def notes(
    options: Options, commands: Iterable[Command], matched: Collection[str], name: str
) -> Iterator[str]:
    """What a run on the input `name` has to say of the user's rules."""
    for given in options.rules:
        if isinstance(given, RuleFile) and not given.data.strip():
            yield f"{given.name}: warning: the rule file is empty"
    own = (one for one in commands if one.family == USER and one.name)
    missed = [one.name for one in own if one.engine_name not in matched]
    if missed:
        listed = ", ".join(f"'{one}'" for one in missed[:_MOST_LISTED])
        more = f" and {len(missed) - _MOST_LISTED} more" * (len(missed) > _MOST_LISTED)
        yield f"{name}: note: never matched: {listed}{more}; `egraph-ir explain` shows the nearest miss"
    purity = Purity(options.pure)
    for after in (rule.sides.after for rule in pairs_in(options.rules) if f"{USER}/{rule.name}" in matched):
        for op in (op for op in walk(after.op.body.ops[0]) if op.foreign is not None):
            if not purity.holds_for(op):
                yield (
                    f"{place(op.loc, after.name)}: warning: the rule builds '{op.name}', which is not known "
                    "to be pure; check its spelling, and name it with --pure"
                )


@functools.cache
def _support() -> list[Command]:
    path = Path(__file__).with_name("support.egg")
    return list(read_commands(path.read_text("utf-8"), path.name, SUPPORT))


def _egglog_commands(file: RuleFile) -> list[Command]:
    text, _ = webencodings.decode(file.data, "utf-8")
    commands = list(read_commands(io.StringIO(text, newline=None).read(), file.name, USER))
    for command in commands:
        if command.keyword in _REFUSED or command.keyword.startswith("print-"):
            raise Error(
                f"a rule file holds rules, declarations and facts, not '{command.keyword}'", command.place
            )
        check_op_names(command)
    return list(map(with_flag_bits, upgraded(commands)))

"""The rules that a run uses: the library and the user's own, less those disabled."""

from __future__ import annotations

import functools
import io
from typing import TYPE_CHECKING

import webencodings

from egraph_ir.errors import Error
from egraph_ir.options import RuleFile
from egraph_ir.rules.library import USER, Command, built_in, read_commands, with_flag_bits, without
from egraph_ir.terms.op_names import check_op_names
from egraph_ir.terms.version_1 import upgraded

if TYPE_CHECKING:
    from egraph_ir.rulebook.rule import Rule

# These would run the engine, read or write files, or change its state from under it.
_REFUSED = {"include", "input", "output", "push", "pop", "run", "run-schedule", "fail", "check", "extract"}


@functools.lru_cache(maxsize=8)
def commands_for(
    rules: tuple[RuleFile | Rule, ...] = (), disable: tuple[str, ...] = ()
) -> tuple[Command, ...]:
    own = [command for given in dict.fromkeys(rules) for command in user_commands(given)]
    commands, named = without([*built_in(), *dict.fromkeys(own)], disable), dict[str, Command]()
    for command in (command for command in commands if command.name):
        if (first := named.setdefault(command.name, command)) is not command:
            raise Error(f"the rule at {first.place} is named '{command.name}' too; rename one", command.place)
    return commands


def user_commands(given: RuleFile | Rule) -> list[Command]:
    """A rule that is written in MLIR is checked here, and refused if it is wrong."""
    if isinstance(given, RuleFile) and not given.is_mlir:
        return _egglog_commands(given)
    from egraph_ir.rulebook.rule import checked_command, rules_in

    return list(map(checked_command, rules_in(given) if isinstance(given, RuleFile) else [given]))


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

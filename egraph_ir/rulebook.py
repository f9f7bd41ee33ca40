"""The rules that a run uses: the library and the user's own, less those disabled."""

from __future__ import annotations

import functools

import webencodings

from egraph_ir.errors import Error
from egraph_ir.options import RuleFile
from egraph_ir.rules.library import Command, built_in, read_commands, without

USER = "user"  # the family of the user's rules
# These would run the engine, read or write files, or change its state from under it.
_REFUSED = {"include", "input", "output", "push", "pop", "run", "run-schedule", "fail", "check", "extract"}


@functools.lru_cache(maxsize=8)
def commands_for(rules: tuple[RuleFile, ...] = (), disable: tuple[str, ...] = ()) -> tuple[Command, ...]:
    return without([*built_in(), *(command for file in rules for command in user_commands(file))], disable)


def user_commands(file: RuleFile) -> list[Command]:
    text, _ = webencodings.decode(file.data, "utf-8")
    commands = list(read_commands(text, file.name, USER))
    for command in commands:
        if command.keyword in _REFUSED or command.keyword.startswith("print-"):
            raise Error(
                f"a rule file holds rules, declarations and facts, not '{command.keyword}'", command.place
            )
    return commands

"""List the rewrite rules with their equations, or check that they are sound."""

import itertools
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence

from egraph_ir.batch.job import UsageError
from egraph_ir.cli import flags
from egraph_ir.errors import Error
from egraph_ir.options import Options, RuleFile
from egraph_ir.rulebook import commands_for
from egraph_ir.rules.library import USER, Command, selected, without

EXAMPLES = """
egraph-ir rules 'tensor/*'
egraph-ir rules --check
egraph-ir rules --check --rules mine.egg --rules pairs.mlir
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("only", nargs="*", metavar="GLOB", help="only the rules or families that match")
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--check",
        action="store_true",
        help="prove or test each rule, and exit 1 if one fails; with --rules and no GLOB, only your own",
    )
    add("--markdown", action="store_true", help="list the rules as a Markdown page")
    flags.add_rules(parser, fast_math=False)


def run(args: Namespace) -> int:
    options = flags.options_from(args)
    if args.check:
        return _check(options, args.only)
    rules = _selected(commands_for(options.rules, options.disable), args.only)
    print(*(_page if args.markdown else _lines)(sorted(rules, key=lambda rule: rule.family)), sep="\n")
    return 0


def _selected(commands: Sequence[Command], only: Sequence[str]) -> list[Command]:
    try:
        return selected(commands, only)
    except Error as error:
        raise UsageError("the files hold no rule to check" if only == [USER] else error.message) from None


def _lines(rules: Sequence[Command]) -> Iterator[str]:
    width = max((len(rule.full_name) for rule in rules), default=0)
    return (f"{rule.full_name:{width}}  {rule.equation}".rstrip() for rule in rules)


def _page(rules: Sequence[Command]) -> Iterator[str]:
    yield "# Table of rules\n"
    yield "`make rule-table` writes this page from `egraph-ir rules --markdown`. "
    yield "[Rules](rules.md) says how rules are written and checked."
    for family, members in itertools.groupby(rules, lambda rule: rule.family):
        yield f"\n## {family}\n\n| Rule | Equation |\n|---|---|"
        yield from (f"| {_code(rule.name)} | {_code(rule.equation)} |" for rule in members)


def _code(text: str) -> str:
    """A table cell in which no character is markup."""
    return text and "`" + text.replace("`", "").replace("|", "\\|") + "`"


def _check(options: Options, only: Sequence[str]) -> int:
    from egraph_ir.rulebook.checking import Check, require_z3
    from egraph_ir.rulebook.rule import rules_in, unchecked_command

    require_z3()
    from egraph_ir.check.rules import Report, check_rules

    files = [file for file in options.rules if isinstance(file, RuleFile)]
    pairs = {unchecked_command(rule): rule for file in files if file.is_mlir for rule in rules_in(file)}
    written = commands_for(tuple(file for file in files if not file.is_mlir))
    enabled = without([*written, *pairs], options.disable)
    commands = [command for command in enabled if command not in pairs]
    only = only or [USER if files else "*"]
    reports: list[Report | Check] = [pairs[one].check() for one in _selected(enabled, only) if one in pairs]
    if globs := [glob for glob in only if any(one.name and one.matches(glob) for one in commands)]:
        reports += check_rules(commands, globs)
    print(*sorted(reports, key=lambda report: not report), sep="\n")
    counts = Counter(report.status for report in reports)
    print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    claims = [one.status == "proved" for one in reports if isinstance(one, Report) and one.claims_values]
    if claims and not files:
        share = sum(claims) / len(claims)
        print(f"of the {len(claims)} that make a claim about values, {share:.1%} are proved")
    if counts["never fired"]:
        print("egraph-ir: a rule that never fires needs an instance; see docs/rules.md", file=sys.stderr)
    return int(not all(reports))

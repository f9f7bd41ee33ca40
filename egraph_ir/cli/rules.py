"""List the rewrite rules with their equations, or check that they are sound."""

import importlib.util
import itertools
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence

from egraph_ir.batch.job import UsageError
from egraph_ir.cli import flags
from egraph_ir.errors import Error
from egraph_ir.rulebook import USER, commands_for
from egraph_ir.rules.library import Command, selected

EXAMPLES = """
egraph-ir rules 'tensor/*'
egraph-ir rules --check
egraph-ir rules --check --rules mine.egg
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
    commands = commands_for(options.rules, options.disable)
    only = args.only or [USER] * bool(args.check and options.rules)
    try:
        rules = selected(commands, only)
    except Error as error:
        raise UsageError(error.message if args.only else "the files hold no rule to check") from None
    if args.check:
        return _check(commands, only)
    print(*(_page if args.markdown else _lines)(sorted(rules, key=lambda rule: rule.family)), sep="\n")
    return 0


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


def _check(commands: Sequence[Command], only: Sequence[str]) -> int:
    if importlib.util.find_spec("z3") is None:
        raise Error("checking rules needs Z3: pip install 'egraph-ir[check]'")
    from egraph_ir.check.rules import check_rules

    reports = check_rules(commands, only)
    print(*sorted(reports, key=lambda report: not report), sep="\n")
    counts = Counter(report.status for report in reports)
    print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    if counts["never fired"]:
        print("egraph-ir: a rule that never fires needs an instance; see docs/rules.md", file=sys.stderr)
    return int(not all(reports))

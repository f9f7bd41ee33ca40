"""Whether rules follow from other rules."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from egraph_ir.displayed import Displayed
from egraph_ir.errors import Error
from egraph_ir.explore.equivalence import by_rules
from egraph_ir.explore.selective import SelectiveEngine
from egraph_ir.options import Options, RuleFile
from egraph_ir.rulebook import commands_for, user_commands
from egraph_ir.rulebook.checking import require_z3
from egraph_ir.rulebook.rule import Rule, rules_in
from egraph_ir.rules.library import SUPPORT, USER, Command, selected
from egraph_ir.terms.budget import Limits
from egraph_ir.terms.schema import nested, unnested
from egraph_ir.terms.table import Terms

SEEDS, MOST_ROWS, MOST_ITERATIONS = 12, 50_000, 40


@dataclass(frozen=True)
class Finding:
    """`status` is `proved`, `refuted` or `unknown`. For a rule in egglog, `tested` stands in for a proof."""

    rule: str
    status: str
    reason: str

    def __bool__(self) -> bool:
        return self.status in ("proved", "tested")


class Findings(list[Finding], Displayed):
    """A list that is true if every rule follows."""

    def __bool__(self) -> bool:
        return all(self)

    def __repr__(self) -> str:
        return "\n".join(f"{one.rule}: {one.status} ({one.reason})" for one in self)


Derivation = tuple[str, Callable[[Options], Finding]]  # a goal's name, and the work of deriving it


def derive(
    goals: Sequence[Rule | RuleFile | str], options: Options, time_limit: float = math.inf
) -> Findings:
    """A string is a glob over the library, whose matches are each derived from all the other rules.

    `time_limit` is for all goals together, and that of `options` for one search.
    """
    deadline, findings = time.monotonic() + time_limit, Findings()
    if not (derivations := [one for goal in goals for one in _derivations(goal, options, deadline)]):
        raise Error("there is no rule to derive")
    for name, work in tqdm(derivations, unit=" rules", leave=False, disable=None, delay=1):
        left = deadline - time.monotonic()
        limited = dataclasses.replace(options, time_limit=min(left, options.time_limit))
        found = work(limited) if left > 0 else None
        if found is None or (found.status == "unknown" and time.monotonic() >= deadline):
            found = Finding(name, "unknown", "the time limit ended the search")
        findings.append(found)
    return findings


def _derivations(goal: Rule | RuleFile | str, options: Options, deadline: float) -> Iterable[Derivation]:
    if isinstance(goal, str):
        return _of_egglog(selected(commands_for(), [goal]), [], options, deadline)
    if isinstance(goal, Rule) or goal.is_mlir:
        rules = [goal] if isinstance(goal, Rule) else rules_in(goal)
        named = ((f"{USER}/{rule.name}", rule) for rule in rules)
        return [(name, functools.partial(_of_pair, name, rule)) for name, rule in named]
    own = user_commands(goal)
    declarations = [command for command in own if not command.name or command.family == SUPPORT]
    return _of_egglog([command for command in own if command.name], declarations, options, deadline)


def _of_pair(name: str, rule: Rule, options: Options) -> Finding:
    verdict = by_rules(*rule.sides.guarded(), options)
    names = ", ".join(step.rule for step in verdict.steps)
    return Finding(name, verdict.status, f"by {names}" if names else verdict.reason)


def _of_egglog(
    goals: list[Command], declarations: list[Command], options: Options, deadline: float
) -> Iterator[Derivation]:
    """Each goal is tried on terms that are generated from its left side."""
    require_z3()
    from egraph_ir.check.rules.checking import seeds_for
    from egraph_ir.check.rules.syntax import Library, queries_and_actions

    premises, goals = commands_for(options.rules, options.disable), [g for g in goals if g.family != SUPPORT]
    claims = [_renamed(goal, f"goal {n}", nested(goal.text)) for n, goal in enumerate(goals)]
    probes = [
        [_probe(goal, f"probe {n}.{k}", *one) for k, one in enumerate(queries_and_actions(goal))]
        for n, goal in enumerate(goals)
    ]
    commands = list(dict.fromkeys([*premises, *declarations, *claims]))
    engine, library = SelectiveEngine([*commands, *itertools.chain(*probes)]), Library(commands)

    @np.errstate(all="ignore")
    def tried(goal: Command, claim: Command, own: list[Command], options: Options) -> Finding:
        others, outcomes = [rule for rule in premises if rule != goal or goal.family == USER] + own, []
        for seed in seeds_for(claim, library, SEEDS):
            if time.monotonic() >= deadline:
                return _finding(goal.full_name, [])
            outcomes.append(_is_redundant(engine, seed.terms, claim, others, options))
        return _finding(goal.full_name, [outcome for outcome in outcomes if outcome is not None])

    for goal, claim, own in zip(goals, claims, probes):
        yield goal.full_name, functools.partial(tried, goal, claim, own)


def _finding(name: str, outcomes: list[bool]) -> Finding:
    if not outcomes:
        return Finding(name, "unknown", "it matched none of the terms that were generated for it")
    if all(outcomes):
        return Finding(name, "tested", f"it adds nothing to the others on {len(outcomes)} instances")
    reason = f"it adds to what the others find on {outcomes.count(False)} of {len(outcomes)} instances"
    return Finding(name, "unknown", reason)


def _is_redundant(
    engine: SelectiveEngine, terms: Terms, claim: Command, others: list[Command], options: Options
) -> bool | None:
    """Whether the claim changes nothing once the others are done. None if it does not match."""
    if options.fast_math:
        terms.fact("fast-math")
    with engine.holding(terms):
        with engine.only(others):
            engine.saturate(Limits(MOST_ROWS, MOST_ITERATIONS, time.monotonic() + options.time_limit))
        with engine.only([claim]) as fired:
            changed, *_ = engine.step()
    return not changed if fired else None


def _probe(goal: Command, name: str, query: list, actions: list) -> Command:
    """A rule that builds the terms which the goal speaks of, and claims nothing about them."""
    lets = [action for action in actions if action[0] == "let"]
    claimed = [term for action in actions if action[0] in ("union", "may-become") for term in action[1:]]
    built = [term for term in claimed if isinstance(term, list)]
    return _renamed(goal, name, ["rule", query, lets + built, ":name", ""])


def _renamed(goal: Command, name: str, form: list) -> Command:
    form[form.index(":name") + 1] = f'"{name}"'
    return dataclasses.replace(goal, text=unnested(form), name=name)

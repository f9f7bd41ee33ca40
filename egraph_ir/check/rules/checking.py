"""The whole check: prove what can be proved, test the rest, and report on each rule."""

from __future__ import annotations

import functools
import random
from collections.abc import Iterable, Sequence

import numpy as np

from egraph_ir.check.rules import instances
from egraph_ir.check.rules.cases import TooManyCases, Unfolder
from egraph_ir.check.rules.instances import Program
from egraph_ir.check.rules.prove import Proof, claims_values, prove
from egraph_ir.check.rules.report import NEVER_FIRED, PROVED, REFUTED, TESTED, Report
from egraph_ir.check.rules.samples import Instance, new_trials, sampled
from egraph_ir.check.rules.seeds import seed
from egraph_ir.check.rules.syntax import Library
from egraph_ir.check.rules.testing import Tester, batches, run_program
from egraph_ir.check.rules.valuation import EVALUATED, Trial
from egraph_ir.rules.library import SUPPORT, Command, built_in, selected
from egraph_ir.terms.encode import encode
from egraph_ir.terms.reuse import engine_for
from egraph_ir.terms.table import Terms

SEEDS, USERS_SEEDS = 6, 96  # for each rule; the built-in ones have instances as well
ATTEMPTS = 12  # for each seed that is wanted
MOST_TYPINGS, USERS_TYPINGS = 12, 1_000  # for each rule; past these Z3 gets fewer widths
NEAR_MISSES = 4  # for each instance


@np.errstate(all="ignore")
def check_rules(commands: Sequence[Command], only: Iterable[str] = ()) -> list[Report]:
    """Check the rules that match one of the globs in `only`, or all of them.

    `commands` are everything that the engine would run, the built-in library included. A rule also gets a
    report if it reads a table to which the user's commands add, or if it is refuted on the way.
    """
    commands = tuple(commands)
    chosen = selected(commands, tuple(only))
    engine_for(commands)  # egglog rejects malformed text, which nothing below expects
    library, own = Library(commands), frozenset(built_in())
    fed = library.fed_by([one for one in commands if one not in own])
    chosen = list(dict.fromkeys(chosen + [one for one in fed if one in own or one.family != SUPPORT]))
    proofs = {rule: prove(rule, library, MOST_TYPINGS if rule in own else USERS_TYPINGS) for rule in chosen}
    refuted = {rule: proof.counterexample for rule, proof in proofs.items() if proof.counterexample}
    unproved = [rule for rule in chosen if rule not in refuted and proofs[rule].needs_tests]
    fired: dict[str, int] = {}
    if unproved:

        def suspicion(rule: Command) -> int:
            if (rule in proofs and not proofs[rule].needs_tests) or library.hands_on(rule):
                return 0
            return 1 + (rule in proofs) + (rule not in own)

        tester = Tester([command for command in commands if command not in refuted], suspicion)
        _test(tester, unproved, library, own)
        refuted, fired = refuted | tester.refuted, tester.fired
    return [
        _report(rule, library, proofs.get(rule, Proof()), fired.get(rule.name, 0), refuted.get(rule, ""))
        for rule in commands
        if rule in proofs or rule in refuted
    ]


def _report(rule: Command, library: Library, proof: Proof, fired: int, counterexample: str) -> Report:
    report = functools.partial(Report, rule.full_name, rule.place, claims_values=claims_values(rule, library))
    if counterexample:
        return report(REFUTED, counterexample=counterexample)
    status = NEVER_FIRED if proof.needs_tests and not fired else PROVED if proof.is_complete else TESTED
    return report(status, proof.widths, fired, rank=proof.rank)


def seeds_for(rule: Command, library: Library, count: int, trials: Sequence[Trial] = ()) -> list[Instance]:
    rng, trials = random.Random(rule.name), trials or new_trials()
    found: list[Instance] = []
    for attempt in range(ATTEMPTS * count):
        try:
            case = next(Unfolder(library, rng).cases(rng.choice(library.clauses[rule])), None)
        except TooManyCases:
            break
        made = case and seed(case, rng, shaped=attempt % 2 == 1)
        if made and (instance := sampled(made[0], trials, rng, hints=made[1])):
            found.append(instance)
        if len(found) == count:
            break
    return sorted(found, key=lambda instance: len(instance.terms.rows))


def _test(tester: Tester, rules: Sequence[Command], library: Library, own: frozenset[Command]) -> None:
    """Test on the instances of these rules' families, on seeds, and on other instances if a rule is left."""
    families = {rule.family for rule in rules if rule in own}
    programs = list(instances.programs())
    _test_programs(tester, [one for one in programs if one.family in families], NEAR_MISSES)
    seeds = (
        one
        for rule in rules
        if not tester.fired[rule.name] or library.makes_claim(rule)
        for one in seeds_for(rule, library, SEEDS if rule in own else USERS_SEEDS, tester.trials)
        if rule not in tester.refuted
    )
    for batch in batches(seeds):
        tester.test_terms(batch)
    if any(not tester.fired[rule.name] and rule not in tester.refuted for rule in rules):
        _test_programs(tester, [one for one in programs if one.family not in families], 0)


def _test_programs(tester: Tester, programs: Sequence[Program], near_misses: int) -> None:
    plain = []
    for program in programs:
        is_plain = _plain_terms(program) is not None
        for one in (program, *instances.near_misses(program, near_misses if is_plain else near_misses // 2)):
            terms = _plain_terms(one)
            if terms and (instance := sampled(terms, tester.trials, random.Random(one.text), str(one))):
                plain.append(instance)
            elif terms is None or not one.is_variant:  # only the interpreter holds an unranked tensor, say
                tester.test(functools.partial(run_program, one))
    for batch in batches(plain):
        tester.test_terms(batch)


def _plain_terms(program: Program) -> Terms | None:
    """The terms of a function, if they say all that it does and each has a meaning here."""
    encoded = encode(instances.function_of(program))
    terms = encoded.terms
    is_plain = len(encoded.roots) == 1 and all(row.head in EVALUATED for row in terms.rows)
    is_plain &= all(fact[0] != "claims" for fact in terms.facts)  # it holds only if the whole run is defined
    return terms if is_plain and not any(name.startswith("#") for name in terms.named) else None

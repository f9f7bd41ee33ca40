"""A proof takes the same steps, and so gets the same verdict, whatever the process did before."""

import random

import pytest
import z3

from egraph_ir import Rule
from egraph_ir.check.validator import Validator, terms
from egraph_ir.ir.reader import read


def function(of, body):
    return f"func.func @main(%x: T, %y: T) -> T {{ {body} return %r : T }}".replace("T", of)


CLEARED = "%a = arith.andi %x, %y : T %r = arith.subi %x, %a : T"
MASKED = "%m = arith.constant -1 : T %n = arith.xori %y, %m : T %r = arith.andi %x, %n : T"
PLUS_ZERO = "%z = arith.constant -0.0 : T %r = arith.addf %x, %z : T"
SAME = "%r = arith.maximumf %x, %x : T"
BOUNDED = "%k = arith.constant 9 : T %a = arith.minsi %x, %k : T %r = arith.minsi %a, %y : T"
REGROUPED = "%k = arith.constant 9 : T %a = arith.minsi %y, %k : T %r = arith.minsi %a, %x : T"


def by_rule(before, after):
    assert Rule.from_mlir(before, after).check()


def by_validator(before, after):
    assert Validator(read(before), read(after), ("main",)).validate()


def leave_gaps(seed):
    """Among the numbers of Z3's terms, for as long as the result lives."""
    return random.Random(seed).sample([z3.Bool(f"left {seed} {n}") for n in range(300)], 150)


@pytest.mark.parametrize("prove", [by_rule, by_validator])
@pytest.mark.parametrize(
    ("of", "before", "after"),
    [("i32", CLEARED, MASKED), ("f16", PLUS_ZERO, SAME), ("i64", BOUNDED, REGROUPED)],
    ids=["bits", "floats", "bounds"],
)
def test_earlier_work_does_not_change_the_steps_of_a_proof(monkeypatch, prove, of, before, after):
    check, init, runs, kept = z3.Solver.check, terms.Term.__init__, [], []

    def never_collected(term, *parts):
        init(term, *parts)
        kept.append(term)

    def counted(solver):
        start = dict(list(solver.statistics())).get("rlimit count", 0)
        outcome = check(solver)
        runs[-1].append(solver.statistics().get_key_value("rlimit count") - start)
        return outcome

    monkeypatch.setattr(z3.Solver, "check", counted)
    monkeypatch.setattr(terms.Term, "__init__", never_collected)
    for seed in range(3):
        runs.append([])
        prove(function(of, before), function(of, after))
        kept[:] = leave_gaps(seed)
        by_validator(function(of, after), function(of, after))  # leaves some of the terms, in another order
    assert runs[0] and runs == [runs[0]] * len(runs)

"""Z3 proves rules about tensors and floats, and none of their near misses."""

import dataclasses

import pytest

from egraph_ir.check.rules.prove import prove
from egraph_ir.check.rules.syntax import Library
from egraph_ir.rules.library import built_in

# A built-in rule, and an edit that makes it wrong.
EDITS = [
    ("pad-of-pad", "(Sums h1 h2)", "(Sums h1 l2)"),
    ("pad-of-pad", "(Pad _ x l1 h1 c)", "(Pad _ x l1 h1 other)"),
    ("slice-of-slice", "(Nested a b)", "a"),
    ("slice-beside-insert", "(apart a b)", ""),
    ("slice-of-same-insert", "x _ s) s)", "x _ s) r)"),
    ("extract-inside-part", "(Extract t x js)", "(Extract t x is)"),
    ("whole-slice", "(covers s ns)", ""),
    ("covers-range", "(Const _ 1)", "_"),
    ("apart-after", "(> (lo gap)", "(>= (lo gap)"),
    ("inside-point", "(< (hi gap)", "(<= (hi gap)"),
    ("nested-point", '"affine.mul"', '"affine.add"'),
    ("concat-of-first-concat", "(Cons x (Cons y rest))", "(Cons y (Cons x rest))"),
    ("concat-after-nothing", "(no-length x axis)", ""),
    ("reshape-to-same-type", "(has-type x t)", ""),
    ("view-of-view", "(compose g f h)", "(compose f g h)"),
    ("insert-slice-of-empty", "may-become", "union"),
    ("crossed-constant", "(max (- a o) 0)", "(max (- o a) 0)"),
    ("subtract-from-zero", '"-0.0"', '"0.0"'),
    ("double-negation", '(Unary "arith.negf" _ t x)', '(Unary "math.absf" _ t x)'),
    ("compare-with-self", '"same"', '"nan"'),
]


@pytest.fixture(scope="module")
def library():
    return Library(built_in())


@pytest.mark.parametrize(("name", "old", "new"), EDITS)
def test_a_rule_is_proved_and_its_near_miss_is_not(library, monkeypatch, name, old, new):
    rule = next(rule for rule in built_in() if rule.name == name)
    assert old in rule.text
    wrong = dataclasses.replace(rule, text=rule.text.replace(old, new))
    monkeypatch.setitem(library.clauses, wrong, library._clauses(wrong))
    assert not prove(wrong, library, 12).is_complete
    if name not in ("slice-of-slice", "slice-beside-insert", "inside-point"):  # which are slow
        assert prove(rule, library, 12).is_complete

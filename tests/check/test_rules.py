"""The rule checker passes the library and sound rules, and refutes wrong ones."""

import functools

import pytest

from egraph_ir.check.rules import check_rules
from egraph_ir.errors import Error
from egraph_ir.options import RuleFile
from egraph_ir.rulebook import user_commands
from egraph_ir.rules.library import SUPPORT, built_in

# The planted rules run without the library, so that nothing else can be blamed.
BARE = tuple(command for command in built_in() if command.family in ("terms", SUPPORT))


def report(rule, declarations=""):
    text = f'{declarations}\n{rule.rstrip()[:-1]} :name "planted")'
    (found,) = check_rules([*BARE, *user_commands(RuleFile("mine.egg", text.encode()))], ["planted"])
    return found


def binary(name, x, y, flags=0, of="t"):
    return f'(Binary "{name}" {flags} {of} {x} {y})'


add, sub, mul, div, addf, mulf, subf = (
    functools.partial(binary, f"arith.{name}")
    for name in ("addi", "subi", "muli", "divsi", "addf", "mulf", "subf")
)


def named_float(name):
    return f':when ((= e (element t)) (float-constant e "{name}" k))'


PROVED = {
    "right unit": f"(rewrite {add('x', '(Const t 0)', '_')} x)",
    "constant result": f"(rewrite {sub('x', 'x', '_')} (Const t 0))",
    "dropped variable": f"(rewrite {sub(add('x', 'p'), add('y', 'p'))} {sub('x', 'y')})",
    "division by one": f"(rewrite {div('x', '(Const t 1)', '_')} x)",
    "refinement": f"(rule ((= v {div('x', 'x', '_')}) (> (width t) 1)) ((may-become v (Const t 1))))",
    "folded constants, in version 1": f"""(rewrite {mul(mul("x", "c"), "d")} {mul("x", '(Computed t (+ "fold|arith.muli|" e "|" a "|" b))')}
        :when ((= a (literal c)) (= b (literal d)) (= e (element t))))""",
    "folded literals": f"""(rewrite {mul(mul("x", "c"), "d")} {mul("x", '(Computed t (Fold2 "arith.muli" e a b))')}
        :when ((= a (literal c)) (= b (literal d)) (= e (element t))))""",
    "two extensions": '(rewrite (Unary "arith.extsi" 0 t (Unary "arith.extui" 0 _ x)) (Unary "arith.extui" 0 t x))',
    "range": f"(rule ((= v {binary('arith.andi', 'x', 'y')}) (>= (lo y) 0) (= h (hi y))) ((set (lo v) 0) (set (hi v) h)))",
    "affine": f"""(rewrite {binary("affine.mod", binary("affine.mul", "x", "(Const t k)"), "(Const t k)")} (Const t 0)
        :when ((> k 0)))""",
    "induction variable": "(rule ((induction _ i lb ub _) (= a (hi lb)) (= b (hi ub)) (= h (max a (- b 1)))) ((set (hi i) h)))",
}

TESTED = {
    "negative zero": f"(rewrite {addf('x', '(Const t k)')} x {named_float('-0.0')})",
    "two negations": '(rewrite (Unary "arith.negf" 0 t (Unary "arith.negf" 0 t x)) x)',
    "fast-math": f"(rule ((fast-math) (= v {addf(addf('x', 'y'), 'z')})) ((may-become v {addf('x', addf('y', 'z'))})))",
    "no signed zeros": f"""(rule ((= v {addf("x", "(Const t k)", "f")}) (= 64 (& f 64)) (= e (element t)) (float-constant e "0.0" k))
        ((may-become v x)))""",
    "slice of insert": "(rewrite (ExtractSlice t (InsertSlice _ x _ s) s) x)",
    "slice of splat": "(rewrite (ExtractSlice t (Splat _ x) _) (Splat t x))",
    "insert of empty": "(rule ((= v (InsertSlice _ (Empty _) d _))) ((may-become v d)))",
    "extract of insert": "(rewrite (Extract _ (Insert _ x _ at) at) x)",
}

# Each with words that its counterexample holds.
WRONG = {
    "positive zero": (f"(rewrite {addf('x', '(Const t k)')} x {named_float('0.0')})", "x0 = -0"),
    "float times zero": (
        f"(rewrite {mulf('x', '(Const t k)')} (Const t k) {named_float('0.0')})",
        "arith.mulf",
    ),
    "float minus itself": (f"(rewrite {subf('x', 'x')} (Const t 0))", "nan"),
    "float reassociation": (
        f"(rewrite {addf(addf('x', 'y'), 'z')} {addf('x', addf('y', 'z'))})",
        "arith.addf",
    ),
    "wrong under fast-math": (
        f"(rule ((fast-math) (= v {subf('x', 'y')})) ((may-become v {subf('y', 'x')})))",
        "may become",
    ),
    "dropped float flag": (f"(rewrite {addf('x', 'y', 16)} {addf('x', 'y')})", "needs may-become"),
    "truncating floordiv": (
        f"(rewrite {binary('affine.floordiv', 'x', '(Const t 2)')} {div('x', '(Const t 2)')})",
        "x = -",
    ),
    "shift for division": (
        f"(rewrite {div('x', '(Const t 2)')} {binary('arith.shrsi', 'x', '(Const t 1)')})",
        "x = -",
    ),
    "dropped side condition": (
        f"(rewrite {div('x', 'y')} {binary('arith.divui', 'x', 'y')} :when ((>= (lo x) 0)))",
        "y = -",
    ),
    "x over x as a union": (
        f"(rewrite {div('x', 'x')} (Const t 1) :when ((> (width t) 1)))",
        "needs may-become",
    ),
    "successor under nsw": (
        f"(rewrite {binary('arith.cmpi sgt', add('x', '(Const t 1)', 1), 'x', of='b')} (Const b -1))",
        "needs may-become",
    ),
    "dropped flag as a union": (f"(rewrite {add('x', 'y', 1)} {add('x', 'y')})", "needs may-become"),
    "kept flag": (
        f"(rule ((= v {add(add('x', 'y', 'f'), 'z', 'f')})) ((may-become v {add('x', add('y', 'z', 'f'), 'f')})))",
        "poison",
    ),
    "select as and": (
        f'(rule ((= v (Ternary "arith.select" 0 t c x (Const t 0))) (has-type c t)) ((may-become v {binary("arith.andi", "c", "x")})))',
        "x = poison",
    ),
    "true as one": (f"(rewrite {binary('arith.cmpi eq', 'x', 'x')} (Const t 1))", "does not fit i1"),
    "scalar for a tensor": (f'(rewrite {binary("arith.cmpi eq", "x", "x")} (Const (Scalar "i1") -1))', "i1"),
    "range that ignores overflow": (
        f"(rule ((= v {add('x', 'y')}) (>= (lo x) 0) (>= (lo y) 0)) ((set (lo v) 0)))",
        "at least 0",
    ),
    "bound of an empty loop": (
        "(rule ((induction _ i _ ub _) (= h (- (hi ub) 1))) ((set (hi i) h)))",
        "at most",
    ),
    "overflow in an action": (
        f"(rewrite {binary('affine.add', '(Const t a)', '(Const t b)')} (Const t (+ a b)))",
        "stops egglog",
    ),
    "any cast": ("(rewrite (Cast _ x) x)", "tensor<"),
    "any slice of an insert": (
        "(rewrite (ExtractSlice t (InsertSlice _ x _ _) _) x :when ((has-type x t)))",
        "ExtractSlice",
    ),
    "insert of empty as a union": ("(rewrite (InsertSlice _ (Empty _) d _) d)", "poison"),
    "empty as zero": ("(rewrite (Empty t) (Const t 0))", "Empty"),
    "view of equal type": ("(rewrite (View t _ x) x :when ((has-type x t)))", "View"),
    "value as empty": ("(rule ((= v (Splat t _))) ((may-become v (Empty t))))", "may become"),
    "slice of the wrong operand": (
        "(rewrite (ExtractSlice t (Pad _ x _ _ _) s) (ExtractSlice t x s))",
        "ExtractSlice",
    ),
    "invariant carried value": ("(rule ((carried init _ _ result)) ((may-become result init)))", "becomes"),
}


@pytest.mark.parametrize("name", PROVED)
def test_a_sound_integer_rule_is_proved(name):
    found = report(PROVED[name])
    assert found.status == "proved", str(found)
    assert "index" in found.widths or "i64" in found.widths


@pytest.mark.parametrize("name", TESTED)
def test_a_sound_rule_is_tested_from_its_left_side(name):
    found = report(TESTED[name])
    assert found.status in ("proved", "tested"), str(found)
    assert found.instances >= 10


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_rule_is_refuted(name):
    rule, words = WRONG[name]
    found = report(rule)
    assert found.status == "refuted"
    assert not found
    assert words in found.counterexample


def test_one_wrong_row_of_a_fact_table_is_refuted():
    rule = "(rewrite (Binary op _ t x (Const t k)) x :when ((my-unit op k)))"
    table = '(relation my-unit (String i64)) (my-unit "arith.addi" 0) (my-unit "arith.andi" -1)'
    assert report(rule, table).status == "proved"
    assert "arith.ori" in report(rule, table + '(my-unit "arith.ori" 1)').counterexample


def test_a_row_added_to_a_table_of_the_library_checks_the_rules_that_read_it():
    text = f'(commutative "arith.subi") {PROVED["right unit"][:-1]} :name "mine")'.encode()
    reports = check_rules([*built_in(), *user_commands(RuleFile("mine.egg", text))], ["user"])
    assert "arith/commute" in [one.rule for one in reports if one.status == "refuted"]


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("((= s (Summand c _ (Num 0))) (> c 0)) ((set (sum-mod s c) 0))", "proved"),
        ("((= s (Summand c _ _)) (> c 0)) ((set (sum-mod s c) 0))", "refuted"),
    ],
)
def test_a_claim_of_divisibility_is_checked(rule, status):
    text = f'(rule {rule} :name "divisible")'.encode()
    (found,) = check_rules([*built_in(), *user_commands(RuleFile("mine.egg", text))], ["user"])
    assert found.status == status


def test_a_rule_that_cannot_match_fails():
    found = report(f"(rewrite {add('x', '(Const t k)')} x :when ((> k 3) (< k 2)))")
    assert found.status == "never fired"
    assert not found


def test_a_solver_that_runs_out_of_time_gives_no_verdict(monkeypatch):
    monkeypatch.setattr("egraph_ir.check.rules.prove.EFFORT", 1)
    monkeypatch.setattr("egraph_ir.check.rules.prove.PATIENCE", 0)
    with pytest.raises(Error, match="Z3 does not finish with user/planted"):
        report(PROVED["range"])


def test_the_planted_rule_is_blamed_among_the_whole_library():
    text = b'(rewrite (View t _ x) x :when ((has-type x t)) :name "any-view")'
    (found,) = check_rules([*built_in(), *user_commands(RuleFile("mine.egg", text))], ["user"])
    assert (found.rule, found.status, found.place) == ("user/any-view", "refuted", "mine.egg:1:1")


def test_every_built_in_rule_passes():
    reports = check_rules(built_in())
    assert len(reports) == sum(bool(command.name) for command in built_in())
    assert not "\n".join(str(one) for one in reports if not one)

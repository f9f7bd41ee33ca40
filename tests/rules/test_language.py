"""What egglog cannot check in a rule is checked when it is read, and requests cross to Python and back."""

import importlib

import pytest

import egraph_ir
from egraph_ir.errors import Error
from egraph_ir.ir.affine import AffineMap
from egraph_ir.options import RuleFile
from egraph_ir.rulebook import user_commands
from egraph_ir.rules.library import built_in, tokens
from egraph_ir.terms import requests
from egraph_ir.terms.engine import Engine
from egraph_ir.terms.op_names import check_op_names
from egraph_ir.terms.table import Terms


def read(text):
    return user_commands(RuleFile("mine.egg", text.encode()))


def test_no_built_in_rule_builds_or_searches_a_string():
    """Only `+` takes both strings and numbers, so egglog is asked: no sum may typecheck as a string."""
    words = {token for command in built_in() for token in tokens(command.text)}
    assert not words & {"count-matches", "replace", "to-string"}
    engine = Engine([command for command in built_in() if not command.name])
    for rule in (command for command in built_in() if command.name and "(+ " in command.text):
        engine.run(rule.text.replace("(+ ", "(- "))


def test_every_op_that_the_library_names_exists():
    for command in built_in():
        check_op_names(command)


def test_every_request_has_a_function():
    importlib.import_module("egraph_ir.rulebook.instances")  # which answers for users' generic rules
    assert requests.requests().keys() == requests._FUNCTIONS.keys()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '(rewrite (Binary "arith.adi" _ t x x) x :name "r")',
            "no op 'arith.adi'; did you mean 'arith.addi'",
        ),
        ('(rewrite (Binary "subi" _ t x x) x :name "r")', "did you mean 'arith.subi'"),
        ('(rewrite (Binary "arith.cmpi lt" _ t x x) x :name "r")', "did you mean 'arith.cmpi .lt'"),
        ('(rewrite (Unary "tensor.cast" _ t x) x :name "r")', "no elementwise op 'tensor.cast'"),
        ('(commutative "arth.muli")', "did you mean 'arith.muli'"),
        ('(rule ((control "scf.fro" n)) () :name "r")', "did you mean 'scf.for'"),
        (
            '(rewrite (Binary "arith.addi" (flags nws) t x x) x :name "r")',
            "no flag 'nws'; did you mean 'nsw'",
        ),
    ],
)
def test_an_unknown_name_is_an_error_at_its_rule(text, message):
    with pytest.raises(Error, match=message) as raised:
        read(f"; a comment\n{text}")
    assert "mine.egg:2:1" in str(raised.value)


def test_other_text_is_no_op():
    rule = '(rule ((Unary "arith.truncf 1" _ _ _) (Unary op _ _ _) (= 1 (count-matches op "arith.ext"))) ()'
    assert len(read(f'(relation tag (String)) (tag "my.own_tag") {rule} :name "arith.adi")')) == 3


@pytest.mark.parametrize(("flags", "fires"), [("nnan,ninf,nsz", True), ("nnan,nsz", False)])
def test_a_rule_names_its_flags(flags, fires, tmp_path):
    (rules := tmp_path / "mine.egg").write_text(
        '(rule ((= v (Unary "math.exp" f _ (Unary "math.log" _ _ x))) (has-flags f nnan ninf))'
        ' ((may-become v x)) :name "mine")'
    )
    text = f"""func.func @f(%x: f32) -> f32 {{
      %a = math.log %x : f32
      %b = math.exp %a fastmath<{flags}> : f32
      return %b : f32
    }}"""
    assert ("math.exp" not in egraph_ir.optimize(text, rules=[rules]).text) == fires


def test_values_of_each_sort_are_spelled_for_egglog():
    terms = Terms()
    sizes = terms.list(map(terms.index, (4, 2)))
    (engine := Engine(built_in())).load(terms)
    for sort, value, expected in [
        ("List", (4, 2), f"(LoadedList {sizes})"),
        ("Ints", (4, None), "(vec-of 4 -1)"),
        ("AffineMap", AffineMap.identity(1), '(Affine "(d0) -> (d0)")'),
        ("Reshaping", ("Once", (), ("Reshapes",), (1,)), "(Once (vec-empty) (Reshapes) (vec-of 1))"),
    ]:
        spelled = requests.to_egglog(sort, value)
        engine.run(f"(relation is-{sort} ({sort})) (is-{sort} {spelled}) (check (is-{sort} {expected}))")


@pytest.mark.parametrize("rank", [2, 12])
def test_an_answer_of_any_length_arrives_in_one_iteration(rank):
    (engine := Engine(built_in())).load(Terms())
    asked = f"{rank} (vec-of {' '.join(map(str, range(rank)))}) (vec-of{' 0' * rank})"
    engine.run(f"(ask-gather-map {asked})")
    engine.step()
    engine.run(f'(check (gather-map {asked} (Affine "{AffineMap.identity(rank).spelling()}")))')

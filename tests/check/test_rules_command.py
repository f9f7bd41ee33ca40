"""`egraph-ir rules`: the listing, the page made from it, and the check's exit status."""

from pathlib import Path

from egraph_ir.cli import main
from egraph_ir.rules.library import built_in

SOUND = """
; x - x = 0
(rewrite (Binary "arith.subi" _ t x x) (Const t 0) :name "self-difference")
"""
WRONG = '(rewrite (Binary "arith.subi" 0 t x y) (Binary "arith.subi" 0 t y x) :name "swap")'


def rules(capsys, tmp_path, text, *words):
    (path := tmp_path / "mine.egg").write_text(text)
    status = main(["rules", "--rules", str(path), *words])
    return status, *capsys.readouterr()


def test_the_listing_has_every_rule_with_its_family_and_equation(capsys, tmp_path):
    status, out, _ = rules(capsys, tmp_path, SOUND)
    lines = dict(line.split(None, 1) for line in out.splitlines())
    assert status == 0
    assert lines.pop("user/self-difference") == "x - x = 0"
    assert lines == {rule.full_name: rule.equation for rule in built_in() if rule.name}


def test_a_glob_narrows_the_listing(capsys, tmp_path):
    assert rules(capsys, tmp_path, SOUND, "self-*")[1] == "user/self-difference  x - x = 0\n"


def test_a_comment_after_a_declaration_is_not_the_next_rules_equation(capsys, tmp_path):
    text = "(relation mine (Value)) ; a remark" + SOUND
    assert rules(capsys, tmp_path, text, "self-*")[1] == "user/self-difference  x - x = 0\n"


def test_a_disabled_family_is_not_listed(capsys, tmp_path):
    assert "linalg/" not in rules(capsys, tmp_path, SOUND, "--disable", "linalg")[1]


def test_a_glob_that_matches_nothing_is_a_wrong_call(capsys, tmp_path):
    status, _, err = rules(capsys, tmp_path, SOUND, "--check", "no-such-rule")
    assert status == 2
    assert "no rule or family matches 'no-such-rule'" in err


def test_a_sound_rule_passes_with_its_widths(capsys, tmp_path):
    status, out, _ = rules(capsys, tmp_path, SOUND, "--check")
    assert (status, out) == (
        0,
        "user/self-difference: proved at i1, i4, i8, i32, i64, index, i128\n1 proved\n",
    )


def test_a_wrong_rule_fails_with_its_place_and_a_counterexample(capsys, tmp_path):
    status, out, _ = rules(capsys, tmp_path, SOUND + WRONG, "--check")
    assert status == 1
    assert f"user/swap: refuted ({tmp_path}/mine.egg:4:1)\n    arith.subi(x, y) is " in out
    assert out.endswith("1 proved, 1 refuted\n")


def test_a_rule_that_egglog_rejects_is_an_error_at_its_place(capsys, tmp_path):
    status, _, err = rules(capsys, tmp_path, '(rewrite (Nonsense x) x :name "bad")', "--check")
    assert status == 1
    assert err.startswith(f"{tmp_path}/mine.egg:1:1: error:")


def test_the_table_in_the_docs_is_current(capsys):
    main(["rules", "--markdown"])
    page = Path(__file__).parents[2] / "docs" / "rule-table.md"
    assert page.read_text("utf-8") == capsys.readouterr().out, "run `make rule-table`"

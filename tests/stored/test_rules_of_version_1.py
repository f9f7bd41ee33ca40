"""Rule files that spell maps, flags, constants and questions as release 0.1.0 did."""

import functools
import re
from importlib.resources import files

import pytest

import egraph_ir
from egraph_ir.terms.version_1 import rows_for

PROGRAM = """func.func @f(%x: i32, %t: tensor<4x8xf32>) -> (i32, tensor<8x4xf32>) {
  %c = arith.constant 3 : i32
  %a = arith.minui %x, %c : i32
  %b = arith.addi %a, %c overflow<nsw> : i32
  %e = tensor.empty() : tensor<8x4xf32>
  %u = linalg.transpose ins(%t : tensor<4x8xf32>) outs(%e : tensor<8x4xf32>) permutation = [1, 0]
  return %b, %u : i32, tensor<8x4xf32>
}"""
SUM, GONE = '(= v (Binary "arith.addi" 1 t x c))', "((may-become v (Empty t)))"
FILES = {
    "flags and ranges": (
        f"(rule ({SUM} (has-type x t) (= (lo c) 3) (= (hi x) 3)) ((may-become v x))",
        "addi",
    ),
    "a computed constant": (
        f"""(rule ({SUM} (= k (literal c)) (= k "i32:3"))
              ((may-become v (Computed t (+ "fold|arith.muli|i32|" k "|i32:5"))))""",
        "addi",
    ),
    "a map": (f'(rule ((= v (View t "(d0, d1) -> (d1, d0)" x))) {GONE}', "transpose"),
    "a question": (
        f"""(rule ((View _ map _)) ((ask (+ "compose|" map "|" map))) :name "asks")
            (rule ((= v (View t map x)) (= "(d0, d1) -> (d0, d1)" (answer (+ "compose|" map "|" map)))) {GONE}""",
        "transpose",
    ),
    "a shape": (f'(rule ((= v (View t _ x)) (= ",4,8," (shape-of x))) {GONE}', "transpose"),
    "names that the library has since taken": (
        f"""(relation compose (String)) (compose "(d0, d1) -> (d1, d0)")
            (rule ((= v (View t shape known)) (compose shape)) {GONE}""",
        "transpose",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_rule_still_fires(name, tmp_path):
    """These rules are not true. Each only shows that it matched."""
    rule, op = FILES[name]
    (path := tmp_path / "old.egg").write_text(f'{rule} :name "old")')
    assert op in egraph_ir.optimize(PROGRAM, cost="ops").text
    assert op not in egraph_ir.optimize(PROGRAM, cost="ops", rules=[path]).text


def test_two_files_may_both_ask(tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.egg").write_text(f'(rule ((View _ m _)) ((ask m)) :name "{name}")')
    assert "transpose" in egraph_ir.optimize(PROGRAM, rules=sorted(tmp_path.iterdir())).text


ANSWERS = {
    "fold|arith.addi|i8|i8:1,2|i8:3": "4,5",
    "is-identity|(d0, d1) -> (d1, d0)": 0,
    "loop-of|(d0, d1) -> (d1, d0)|0": 1,
    "loop-order|(d0, d1, d2) -> (d0, d1)|2|0": "0,2,1",
    "position|,2,3,|,1,2,": 5,
    "same-count|,2,2,|1,2,3,4": 1,
    "elements|7,7,": 7,
    "element|,2,2,|1,2,3,4|1,0,": 3,
    "slice|,4,|1,2,3,4|1,2,2,": "2,4",
    "view|,2,2,|1,2,3,4|(d0, d1) -> (d1, d0)|,2,2,": "1,3,2,4",
    "insert|,2,|1,2|1,|9": "1,9",
    "conversion|f16|f32": "arith.extf",
    "holds|s|i32|f32": 0,
    "side|s|i8|f32:1069547520": 1,
    "nearest|s|i8|f32:1069547520": 1,
    "regroup|,2,3,|reshape:|,6,": "collapse:2",
    "regroup|,6,|expand:2|,2,3,|collapse:2|,6,": "same",
    "tiles-divide|0;0|,8,|,4,": 1,
    "packs-to|0;0|,7,|,4,|,2,4,": 1,
    "map|,4,4,|d1,0,": "(d0, d1) -> (d1, 0)",
}


@pytest.mark.parametrize(("question", "found"), ANSWERS.items())
def test_each_kind_of_question_keeps_its_answer(question, found):
    row = f'(number "{question}") {found}' if isinstance(found, int) else f'(answer "{question}") "{found}"'
    assert rows_for(f'(ask "{question}")', {}) == [f"(set {row})"]


def test_a_decision_is_still_carried_out(tmp_path):
    text = """func.func @f(%n: index, %m: memref<?xindex>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      scf.for %i = %c0 to %n step %c1 {
        memref.store %i, %m[%i] : memref<?xindex>
      }
      return
    }"""
    (path := tmp_path / "old.egg").write_text(
        '(rule ((control "scf.for" n)) ((decide "skip" n 0)) :name "old")'
    )
    assert "scf.for" in egraph_ir.optimize(text).text
    assert "scf.for" not in egraph_ir.optimize(text, rules=[path]).text


@pytest.mark.parametrize("file", ["scf-branches", "scf-loops", "cf-jumps"])
def test_an_action_that_became_a_rule_is_still_carried_out(tmp_path_factory, file):
    actions = ["select-flags", "assume-condition", "avoid-unreachable", "drop-cases", "narrow-switch"]
    decisions = " ".join(f'(decide "{action}" n 0)' for action in actions)
    path = tmp_path_factory.getbasetemp() / "actions.egg"
    path.write_text(f'(rule ((control _ n)) ({decisions}) :name "old")')
    disable = [
        "flag-result",
        "true-in-body",
        "unreachable-successor",
        "default-cases",
        "no-case",
        "switch-after-*",
    ]
    text = files("egraph_ir.rules").joinpath(f"instances/{file}.mlir").read_text()
    names = re.findall(r"func @(\w*(?:flag|while|switch|parity)\w*)", text)
    run = functools.partial(egraph_ir.optimize, text, cost="ops", functions=names)
    assert run(disable=disable).text != run().text == run(disable=disable, rules=[path]).text

"""What serves only rule files of version 1, which spell maps, constants, shapes and requests as strings."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from egraph_ir.ir.affine import parse_map
from egraph_ir.rules.library import SUPPORT, Command, built_in, read_commands, tokens
from egraph_ir.terms import answers, answers_data, answers_floats, answers_layouts, answers_shapes
from egraph_ir.terms.requests import Named
from egraph_ir.terms.schema import edits, nested, typed_names, unnested
from egraph_ir.terms.spelling import read_numbers

SUFFIX = "-v1"  # of a name that means something else to the library
_RETYPED = ("Computed", "literal")
_QUESTIONS = """
(relation ask (String)) (function number (String) i64 :merge old) (function answer (String) String :merge old)
(constructor Computed-v1 (Type String) Value) (function literal-v1 (Value) String :merge old)
(rule ((= (literal v) (Bits e k))) ((set (literal-v1 v) (+ e ":" (to-string k)))) :name "spell-const-v1")
(rule ((= (literal v) (Elements e text))) ((set (literal-v1 v) (+ e ":" text))) :name "spell-data-v1")
(rule ((Computed-v1 _ question)) ((ask question)) :name "ask-computed-v1")
(rule ((= v (Computed-v1 t q)) (= k (number q))) ((union v (Const t k))) :name "computed-const-v1")
(rule ((= v (Computed-v1 t q)) (= text (answer q))) ((union v (Data t text))) :name "computed-data-v1")"""
_SHAPES = """
(function outline (List) String :merge new) (function shape-of (Value) String :merge new)
(rule ((= xs (Nil))) ((set (outline xs) ",")) :name "outline-of-nothing-v1")
(rule ((= xs (Cons x rest)) (= k (extent x)) (= text (outline rest)) (<= (count-matches text ",") 16))
      ((set (outline xs) (+ "," (to-string k) text))) :name "outline-of-list-v1")
(rule ((has-type v (Tensor _ ns _)) (= (shape v) (extents ns)) (= text (outline ns)))
      ((set (shape-of v) text)) :name "shape-of-tensor-v1")"""
# The rules of the library that now state what these actions did.
_ACTIONS = {"flag-result": "select-flags", "true-in-body": "assume-condition", "default-cases": "drop-cases"}
_ACTIONS |= {"no-case": "drop-cases", "unreachable-successor": "avoid-unreachable"}
_ACTIONS |= dict.fromkeys(("switch-after-switch", "switch-after-default"), "narrow-switch")
_MATMUL = '(Indexed "(d0, d1, d2) -> (d0, d2);(d0, d1, d2) -> (d2, d1);2;?,?,?")'
_PRODUCTS = f"""
(constructor Product (Type Value Value) Value) (relation first-round ()) (first-round)
(rule ((= v (Product _ a b))) ((union v (Contract {_MATMUL} a b)) (derived v)) :name "product-contracts-v1")
(rule ((= v (Contract {_MATMUL} a b)) (has-type v t)) ((union v (Product t a b))) :name "as-product-v1")"""
_RELEASED = """Type Scalar Tensor List Nil Cons Slice End Keep Drop Value Leaf Op Within Const Data Poison
Unary Binary Ternary Choose Linearize Delinearize Dim Dims Empty Splat FromElements Extract Insert Cast
ExtractSlice InsertSlice Expand Collapse Reshape Pad KeptPad Concat Bitcast View Iota Copy Pack Unpack Acc
Reduce Factor Index may-become fast-math has-type element width lo hi"""


def _declared(commands: Sequence[Command]) -> set[str]:
    found = set()
    for keyword, *rest in (nested(one.text) for one in commands if not one.name):
        for name, *variants in {"datatype*": rest, "datatype": [rest]}.get(keyword, ()):
            found |= {name, *(variant[0] for variant in variants)}
        found |= {rest[0]} if keyword in ("sort", "constructor", "relation", "function", "let") else set()
    return found


def upgraded(commands: Sequence[Command]) -> list[Command]:
    """A file's commands, after what they need. A file that calls nothing of a later sort is of version 1."""
    text = " ".join(token for one in commands for token in tokens(one.text) if token[0] != '"')
    own, called = _declared(commands), set(re.findall(r"\( ([^\s()]+)", text))
    library = (_declared(built_in()) | {"flags", "has-flags"}) - set(_RELEASED.split())
    sorts = {token for one in commands if not one.name for token in tokens(one.text)}
    is_old = not ((called | sorts) - own) & typed_names()

    def rewritten(form: Any, is_variable: bool) -> Any:
        if isinstance(form, str):
            is_taken = form in library and (is_variable or form in own)
            return form + SUFFIX if is_taken or (is_old and form in _RETYPED) else form
        parts = [rewritten(part, is_variable=n > 0 and is_rule) for n, part in enumerate(form)]
        if is_old and len(parts) == 4 and parts[0] == "View":
            parts[2] = ["Affine", parts[2]]
        return parts

    found = []
    for command in commands:
        form, is_rule = nested(command.text), bool(command.name)
        new = rewritten(form, False)
        found.append(command if new == form else dataclasses.replace(command, text=unnested(new)))
    uses = {name + SUFFIX * (is_old and name in _RETYPED) for name in called - own}
    return [command for part in _parts() if uses & _declared(part) for command in part] + found


def _parts() -> Iterator[list[Command]]:
    """Tables, each with the rules that fill or read them. ("run-once" n dim) decides on (RunOnce n dim)."""
    decisions = "(relation decide (String i64 i64))"
    for name, edit in edits().items():
        action, args = re.sub(r"\B([A-Z])", r"-\1", name).lower(), " ".join("ab"[: len(edit.args)])
        decisions += f'(rule ((decide "{action}" a b)) (({name} {args})) :name "{action}-v1")'
    for rule in (rule for rule in built_in() if rule.name in _ACTIONS):
        guarded = f'(rule ((decide "{_ACTIONS[rule.name]}" n _) {rule.text.removeprefix("(rule (")}'
        decisions += guarded.replace(f'"{rule.name}"', f'"{rule.name}{SUFFIX}"')
    for text in (_QUESTIONS, _SHAPES, _PRODUCTS, decisions):
        commands = read_commands(text, "version 1", SUPPORT)
        yield [one if one.name else dataclasses.replace(one, family="terms") for one in commands]


def _literal(text: str) -> tuple[str, str, str]:
    return "Elements", *text.rpartition(":")[::2]


def _step(text: str) -> tuple[str, ...]:
    return tuple(text.capitalize().replace(":", "s:").split(":"))


def _regroup(*chain: str) -> str | None:
    step = answers_shapes.regroup(
        ("", *(_step(x) if n % 2 else read_numbers(x) for n, x in enumerate(chain)))
    )
    return None if not step else f"{step[0][:-1].lower()}:{step[1]}" if step[1:] else "same"


def _map(loops: str, results: str) -> str:
    dims = ", ".join(f"d{dim}" for dim in range(len(read_numbers(loops))))
    return parse_map(f"({dims}) -> ({results.removesuffix(',')})").spelling()


def _loop_order(maps: str, reductions: str, n: int) -> str | None:
    return dict(enumerate(answers.other_order(f"{maps}|{reductions}"))).get(n)


# For each kind of question: its function, and a letter for each argument. `N` is `Terms.named`.
_READERS: dict[str, Any] = {"s": str, "i": int, "n": read_numbers, "m": parse_map, "l": _literal}
_KINDS: dict[str, tuple[Callable[..., Any], str]] = {
    "fold": (answers.fold, "Nsslll"),
    "compose": (answers.compose, "mm"),
    "is-identity": (answers.is_identity, "m"),
    "loop-of": (answers.loop_of, "mi"),
    "loop-order": (_loop_order, "ssi"),
    "position": (answers_data.flat_position, "nn"),
    "same-count": (answers_data.same_count, "ns"),
    "elements": (answers_data.COMPUTATIONS["Listed"], "n"),
    "element": (answers_data.COMPUTATIONS["ElementOf"], "nsn"),
    "slice": (answers_data.COMPUTATIONS["SliceOf"], "nsn"),
    "view": (answers_data.COMPUTATIONS["ViewOf"], "nsmn"),
    "insert": (answers_data.COMPUTATIONS["WithElement"], "nsni"),
    "conversion": (answers_floats.conversion, "Nss"),
    "holds": (answers_floats.exact_float, "Nsss"),
    "side": (answers_floats.float_side, "Nssl"),
    "nearest": (answers_floats.nearest, "Nssl"),
    "regroup": (_regroup, "sssss"),
    "tiles-divide": (answers_layouts.tiles_divide, "snn"),
    "packs-to": (answers_layouts.packs_to, "snnn"),
    "map": (_map, "ss"),
}


def rows_for(asked: str, named: Named) -> list[str]:
    """The row of `number` or `answer`, if any, for a row of `ask`: "kind|argument|..."."""
    kind, *texts = (question := asked[6:-2]).split("|")
    if kind not in _KINDS:
        return []
    function, letters = _KINDS[kind]
    args = [_READERS[letter](text) for letter, text in zip(letters.removeprefix("N"), texts)]
    if (found := function(*[named] * ("N" in letters), *args)) is None:
        return []
    if isinstance(found, int):
        return [f'(set (number "{question}") {found:d})']
    return [f'(set (answer "{question}") "{found if isinstance(found, str) else found.spelling()}")']

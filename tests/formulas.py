"""Scalar programs written as formulas: `function("i32", "addi(x, 1), extsi(y, i64)")`.

`x`, `y`, `z` and `w` have the given type, and `p` and `q` are conditions of its shape. A predicate and flags follow
an op's name, as in `cmpi_slt` and `addi_nsw`. A cast names its result's element. A number has the type of the
operand beside it, unless it is written `i8(3)`.
"""

import ast
import math
import re

from egraph_ir.ir.attributes import float_bits
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import Float

_ELEMENT = r"(?:index|i\d+|b?f\d+\w*)"
_NAMED = {"inf": math.inf, "nan": math.nan}


def function(of, formula):
    return _Writer(of).function(formula)


class _Writer:
    def __init__(self, of):
        self.of, self.lines, self.names = of, [], {}

    def shaped(self, element):
        return re.sub(_ELEMENT + "(?=>?$)", element, self.of)

    def function(self, formula):
        results = [self.value(tree, self.of) for tree in ast.parse(f"[{formula}]", mode="eval").body.elts]
        names, types = (", ".join(column) for column in zip(*results))
        arguments = [f"%{name}: {self.of}" for name in "xyzw"]
        arguments += [f"%{name}: {self.shaped('i1')}" for name in "pq"] + ["%whole: i1"]
        lines = [f"func.func @main({', '.join(arguments)}) -> ({types}) {{", *self.lines]
        return "\n  ".join([*lines, f"return {names} : {types}"]) + "\n}\n"

    def emit(self, text, count=1):
        if text not in self.names:
            self.names[text] = f"%{len(self.names)}"
            self.lines.append(f"{self.names[text]}{':2' * (count > 1)} = {text}")
        return self.names[text]

    def value(self, tree, of):
        """The name and the type of a formula's value. A number takes the type `of`."""
        text = ast.unparse(tree)
        if isinstance(tree, ast.Subscript):
            return self.call(tree.value, tree.slice.value)
        if isinstance(tree, ast.Call):
            if re.fullmatch(_ELEMENT, ast.unparse(tree.func)):
                return self.value(tree.args[0], self.shaped(tree.func.id))
            return self.call(tree)
        if text == "poison":
            return self.emit(f"ub.poison : {of}"), of
        if _is_number(tree):
            return self.emit(f"arith.constant {_literal(text, of)}"), of
        return f"%{text}", "i1" if text == "whole" else self.shaped("i1") if text in "pq" else self.of

    def call(self, tree, result=None):
        name, words = _split(ast.unparse(tree.func))
        given = [arg for arg in tree.args if not re.fullmatch(_ELEMENT, ast.unparse(arg))]
        alike = given[name == "arith.select" :]
        of = next((self.value(arg, self.of)[1] for arg in alike if not _is_number(arg)), self.of)
        operands = [self.value(arg, of if arg in alike else self.shaped("i1")) for arg in given]
        listed, made = ", ".join(value for value, _ in operands), of
        if "cmp" in name:
            listed, made = f"{words.pop(0)}, {listed}", self.shaped("i1")
        listed = re.sub(r"(\w+), (.*)", r"\1(\2)", listed) if name == "index.cmp" else listed
        types = f"{operands[0][1]}, {of}" if name == "arith.select" else of
        if len(given) < len(tree.args):
            made = self.shaped(tree.args[-1].id)
            types = f"{of} to {made}"
        if name == "arith.addui_extended":
            types, made = f"{of}, {self.shaped('i1')}", (of, self.shaped("i1"))[result]
        suffix = "" if name.startswith("index.") and "cast" not in name else f" : {types}"
        value = self.emit(f"{name} {listed}{_flags(words)}{suffix}", 1 + (result is not None))
        return value + ("" if result is None else f"#{result}"), made


def _is_number(tree):
    return isinstance(tree, ast.Constant | ast.UnaryOp | ast.List) or ast.unparse(tree) in (*_NAMED, "poison")


def _split(spelled):
    """The op with the longest name that `spelled` starts with, and the words after it."""
    words = spelled.split("_")
    names = ((prefix + "_".join(words[:n]), words[n:]) for n in (2, 1) for prefix in ("", "arith.", "math."))
    return next(found for found in names if found[0] in OPS)


def _flags(words):
    if words in ([], ["exact"]):
        return " exact" * len(words)
    if words[0] in ("upward", "downward"):
        return f" {words[0]}"
    return f" {'overflow' if words[0] in ('nsw', 'nuw') else 'fastmath'}<{','.join(words)}>"


def _literal(text, of):
    element = re.search(_ELEMENT + "(?=>?$)", of)[0]
    if element[0] != "i" and text.lstrip("-") in _NAMED:
        width = int(re.search(r"\d+", element)[0])
        text = hex(float_bits(float(text), Float(element, width)) % (1 << width))
    return f"{text} : {of}" if of == element else f"dense<{text}> : {of}"

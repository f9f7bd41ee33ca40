"""The query of a scalar rule as Z3 formulas."""

from __future__ import annotations

import functools
import re
from typing import Any

import z3

from egraph_ir.check.rules import primitives
from egraph_ir.check.rules.cases import Case
from egraph_ir.check.rules.formulas import OF_SUMS, ON_FLOATS, ON_NUMBERS, ON_VALUES, inside
from egraph_ir.check.rules.syntax import Atom, Expr, Var
from egraph_ir.check.rules.typings import Typing, is_term, slot
from egraph_ir.check.smt import floats
from egraph_ir.check.smt.integers import (
    Bits,
    Formula,
    Symbolic,
    Theory,
    Unprovable,
    all_of,
    any_of,
    apply,
    greatest,
    least,
    negated,
    within,
)
from egraph_ir.check.smt.signatures import ARITIES, NAMED, NSZ, ROUNDING, allowed_flags, fits
from egraph_ir.ir.types import I1, I64, INDEX, Float

_FIRST = ("element", "width", "literal")  # their results are known, not symbolic
_WITHOUT_MEANING = ("has-type", "element", "fast-math", "Scalar")


def has_sums(case: Case) -> bool:
    """A sum is a number, and says nothing of poison. So of a rule with sums only the values are proved."""
    return any(call[0] in OF_SUMS for call in case.calls())


class Malformed(Exception):
    """A term that no input could hold."""


class Match:
    """One case of a rule at one typing.

    What a term needs in order to exist goes to `needs`: hypotheses in a query, goals in an action.
    """

    def __init__(self, case: Case, typing: Typing, theory: Theory) -> None:
        self.case, self.typing, self.theory = case, typing, theory
        self.hypotheses: list[Formula] = []
        self.needs: list[tuple[Formula, str]] = []
        self.known: dict[Expr, Any] = {}
        self.inputs: dict[Var, Any] = {}  # the variables that nothing defines
        self.spliced: list[Formula] = []  # the numbers inside strings, which say `<position>` there
        self.is_exact = True  # False once a condition is left out: then a model is no counterexample
        self._open: set[Var] = set()
        self.has_sums = has_sums(case)
        self.loose: Formula = 0  # the flags of the query's float ops
        self.floats: set[Float] = set()  # that its ops work on
        self.is_assumed = False
        self.flags = {part[2] for part in case.queried() if is_term(part) and part[0] in ARITIES}

    def assume_query(self) -> None:
        for atom in sorted(self.case.conditions, key=lambda atom: atom[0] not in _FIRST):
            self.assume(atom)
        for var, definitions in self.case.definitions.items():
            for definition in definitions:
                self.assume(("=", var, definition))
        self.hypotheses += [condition for condition, _ in self.needs]
        self.needs, self.is_assumed = [], True

    def assume(self, atom: Atom) -> None:
        head, *args = atom
        if head in ("width", "literal"):
            self.bind(args[1], self.type(args[0]).width if head == "width" else self.literal(args[0]))
        elif head in ("lo", "hi"):
            self.hypotheses.append(self.fact(*atom))
        elif head == "#holds":
            self.hypotheses.append(self.primitive(args[0]))
        elif head == "induction":
            numbers = (
                self.theory.signed(x.value, x.type.width, x.type.width + 1) for x in map(self.value, args[1:])
            )
            self.induction(args[0], *numbers)
        elif head == "number" and str(question := self.primitive(args[0])).startswith("fold|"):
            self.bind(args[1], self.as_number(self.fold(question)))
        elif head in primitives.COMPARISONS:
            try:
                self.compare(head, *args)
            except Unprovable:
                self.is_exact = False
        elif is_term(atom) and head != "Scalar":
            self.value(atom)
        elif head not in _WITHOUT_MEANING:
            self.is_exact = False

    def compare(self, head: str, a: Expr, b: Expr) -> None:
        if any(is_term(side) and side[0] == "Scalar" for side in (a, b)):
            self.is_exact &= head == "="
        elif head == "=" and (is_term(a) or is_term(b)):
            if (first := self.value(a)) is not (second := self.value(b)):
                self.hypotheses.append(floats.same(first, second))
        elif head == "!=" and self.are_classes(a, b):
            pass  # two classes may have one value
        elif head == "!=" and self.has_sums and isinstance(a, Var) and isinstance(b, Var):
            self.is_exact = False  # they may be sums
        else:
            self.relate(head, self.primitive(a), self.primitive(b))

    def are_classes(self, *sides: Expr) -> bool:
        if any(isinstance(side, str) for side in sides):
            return False
        return any(
            is_term(x) or x in self.typing or (isinstance(x, tuple) and x[0] in OF_SUMS) for x in sides
        )

    def relate(self, head: str, a: Any, b: Any) -> None:
        if isinstance(a, str) != isinstance(b, str) or any("<" in x for x in (a, b) if isinstance(x, str)):
            self.is_exact &= a is b  # a string that is not known
        else:
            self.hypotheses.append(primitives.COMPARISONS[head](a, b))

    def bind(self, result: Expr, value: Any) -> None:
        if isinstance(result, Var) and result not in self.known:
            self.known[result] = value
        else:
            self.relate("=", self.primitive(result), value)

    def fact(self, name: str, subject: Expr, bound: Expr) -> Formula:
        """What `lo` or `hi` says. It holds of the fixed values too, because rules turn ranges into unions."""
        value = self.value(subject)
        room = max(value.type.width, 64)
        number = self.theory.signed(self.number(bound), 64, room)
        wide = self.theory.signed(value.value, value.type.width, room)
        return number <= wide if name == "lo" else number >= wide

    def induction(
        self, scope: Expr, variable: Formula, lower: Formula, upper: Formula, step: Formula
    ) -> None:
        """A loop that never runs still has a variable, which is its lower bound."""
        on_a_step = self.theory.truncated(variable - lower, step)[1] == 0
        later = all_of(step > 0, lower < variable, variable < upper, on_a_step)
        self.hypotheses.append(any_of(variable == lower, later))
        if self.has_sums:
            body = self.number(scope)
            self.hypotheses += [body >= 0, any_of(negated(inside(body)), variable < upper)]

    def type(self, expr: Expr) -> Any:
        key = slot(expr)
        if (of := NAMED[key] if isinstance(key, str) else self.typing.get(key)) is None:
            raise Unprovable
        return of

    def value(self, expr: Expr) -> Symbolic:
        if expr not in self.known:
            self.known[expr] = self.variable(expr, self.value) if isinstance(expr, Var) else self.term(*expr)
        if not isinstance(found := self.known[expr], Symbolic):
            raise Unprovable
        return found

    def variable(self, var: Var, evaluate: Any) -> Any:
        if var in self.case.definitions and var not in self._open:
            self._open.add(var)
            return evaluate(self.case.definitions[var][0])
        if var in self._open:
            raise Unprovable
        is_value = evaluate == self.value
        theory = Bits() if var in self.flags else self.theory
        value, fitting = theory.variable(var.name, self.type(var).width if is_value else 64)
        self.hypotheses.append(fitting)
        if is_value:
            is_constant = self.case.on("literal", var)
            value = Symbolic(self.type(var), value, not is_constant and z3.Bool(f"{var.name} is poison"))
        self.inputs[var] = value
        return value

    def term(self, head: str, *args: Expr) -> Symbolic:
        if head in ARITIES:
            name, flags, of = self.primitive(args[0]), self.primitive(args[1]), self.type(args[2])
            if not isinstance(name, str):
                raise Unprovable
            self.needs.append((flags & ~allowed_flags(name) == 0, f"{name} takes no such flags"))
            return self.op(name, flags, of, list(map(self.value, args[3:])))
        if head == "Choose":
            return self.op("arith.select", 0, self.type(args[0]), list(map(self.value, args[1:])))
        if head == "#Indexed":
            return Symbolic(INDEX, self.number(args[0]))
        if head == "Const":
            return self.constant(self.type(args[0]), self.primitive(args[1]))
        if head == "Poison":
            of = self.type(args[0])
            garbage, fitting = self.theory.variable(f"garbage of {of}", of.width)
            self.hypotheses.append(fitting)
            return Symbolic(of, garbage, True)
        if head == "Computed" and (result := self.fold(self.primitive(args[1]))).type == self.type(args[0]):
            return result
        raise Unprovable

    def op(self, name: str, flags: Formula, of: Any, operands: list[Symbolic]) -> Symbolic:
        if not fits(name, types := tuple(x.type for x in operands), of):
            raise Malformed(f"there is no {name} from {', '.join(map(str, types))} to {of}")
        if name in ("arith.select", "arith.bitcast") or not any(isinstance(x, Float) for x in (of, *types)):
            return apply(self.theory, name, flags, of, operands)
        self.floats |= {x for x in (of, *types) if isinstance(x, Float)}
        self.is_exact = False  # a flag may allow another result
        if self.is_assumed:
            self.needs.append((flags & (ROUNDING | NSZ) & ~self.loose == 0, f"{name} gains a flag"))
        else:
            self.loose |= flags
        return floats.on_bits(name, flags, of, operands)

    def constant(self, of: Any, number: Formula) -> Symbolic:
        if of.width < 64:
            self.needs.append((within(number, of.width), f"a constant does not fit {of} as a signed number"))
        if isinstance(number, int):
            return Symbolic(of, self.theory.constant(number, of.width))
        wide = self.theory.signed(number, 64, of.width)
        return Symbolic(of, self.theory.wrapped(wide, of) if z3.is_bv(wide) else wide)

    def literal(self, expr: Expr) -> str:
        value = self.value(expr)
        return f"{value.type}:{self.splice(value)}"

    def splice(self, number: Any) -> str:
        self.spliced.append(number)
        return f"<{len(self.spliced) - 1}>"

    def fold(self, question: str) -> Symbolic:
        """The answer to a `fold` question. There is one only where the op is defined."""
        kind, *parts = str(question).split("|")
        if kind != "fold" or not all(re.fullmatch(r"\w+:(<\d+>|-?\d+)", part) for part in parts[2:]):
            raise Unprovable
        operands = []
        for of, _, text in (part.partition(":") for part in parts[2:]):
            number = self.spliced[int(text[1:-1])] if text[0] == "<" else int(text)
            operands.append(number if isinstance(number, Symbolic) else self.constant(self.type(of), number))
            if operands[-1].type != NAMED[of]:
                raise Unprovable
        result = self.op(parts[0], 0, self.type(parts[1]), operands)
        self.hypotheses.append(negated(any_of(result.poison, result.undefined)))
        return Symbolic(result.type, result.value)

    def as_number(self, value: Symbolic) -> Formula:
        if value.type.width <= 64:
            return self.theory.signed(value.value, value.type.width, 64)
        self.hypotheses.append(within(value.value, 64))
        return self.theory.wrapped(value.value, I64)

    def number(self, expr: Expr) -> Formula:
        found = self.primitive(expr)
        return self.theory.constant(found, 64) if isinstance(found, int) else found

    def primitive(self, expr: Expr) -> Any:
        """A string, or a number that is known or symbolic."""
        if isinstance(expr, Var) and expr in self.typing and expr not in self.known:
            return str(self.typing[expr])
        if isinstance(expr, Var | tuple) and expr not in self.known:
            self.known[expr] = (
                self.variable(expr, self.primitive) if isinstance(expr, Var) else self.call(*expr)
            )
        return self.known.get(expr, expr)

    def call(self, name: str, *exprs: Expr) -> Any:
        if name == "#value":
            return self.value(exprs[0]).value
        if name in ON_VALUES:
            return self.op(f"arith.cmpi {ON_VALUES[name]}", 0, I1, list(map(self.value, exprs))).value != 0
        if name in ON_FLOATS:
            return self.op(f"arith.cmpf {ON_FLOATS[name]}", 0, I1, list(map(self.value, exprs))).value != 0
        if name in ON_NUMBERS:
            return ON_NUMBERS[name](*map(self.primitive, exprs))
        if name not in primitives.FUNCTIONS:
            raise Unprovable
        args = list(map(self.primitive, exprs))
        if all(isinstance(arg, int | str) for arg in args):
            result = primitives.call(name, *args)
            self.needs.append((result is not None, f"`{name}` has no result, which stops egglog"))
            return 0 if result is None else result
        if any(isinstance(arg, str) for arg in args):
            raise Unprovable
        if name == "to-string":
            return self.splice(args[0])
        theory = Bits() if any(map(z3.is_bv, args)) else self.theory
        numbers = (theory.constant(x, 64) if isinstance(x, int) else x for x in args)
        result, has_result = _call(theory, name, *numbers)
        self.needs.append((has_result, f"`{name}` has no result, which stops egglog"))
        return result


def _call(theory: Theory, name: str, *args: Formula) -> tuple[Formula, Formula]:
    """A primitive of egglog on 64-bit numbers, and whether it has a result."""
    a, b, function = args[0], args[-1], primitives.FUNCTIONS[name]
    if name in ("min", "max"):
        return functools.reduce(least if name == "min" else greatest, args), True
    if name in ("+", "-", "*"):
        exact = function(*(theory.signed(arg, 64, 128 if name == "*" else 65) for arg in args))
        return function(*args), within(exact, 64)
    if name in ("/", "%"):
        return theory.truncated(a, b)[name == "%"], all_of(b != 0, any_of(a != -(1 << 63), b != -1))
    if name == "abs":
        return greatest(a, -a), a != -(1 << 63)
    a = theory.bits(a)
    if name in ("<<", ">>"):
        return a << b if name == "<<" else a >> b, z3.ULT(b, 64)
    if name == "log2":
        return functools.reduce(lambda low, n: z3.If(a >= 1 << n, n, low), range(1, 63), a & 0), a > 0
    return function(*args), True

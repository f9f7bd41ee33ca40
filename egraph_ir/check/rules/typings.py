"""The element types at which one case of a scalar rule can match."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from egraph_ir.check.rules.integers import Unprovable
from egraph_ir.check.rules.signatures import ARITIES, ELEMENTS, INTS, fits
from egraph_ir.check.rules.syntax import Case, Expr, Var, subterms
from egraph_ir.ir.types import F32, Int

Slot = Var | str  # a variable that has an element type, or the name of one
Typing = dict[Slot, Any]
_TYPED = ("Const", "Poison", "Computed", "Data")
_SCALAR = "a scalar"


def slot(expr: Expr) -> Slot:
    """What decides the element type of a value, of a type or of an element's name."""
    if not isinstance(expr, tuple):
        return expr
    if expr[0] in ARITIES:
        return slot(expr[3])
    if expr[0] in (*_TYPED, "Scalar"):
        return slot(expr[1])
    raise Unprovable


def is_term(expr: Expr) -> bool:
    return isinstance(expr, tuple) and expr[0] in (*ARITIES, *_TYPED, "Scalar")


class Typings:
    """A rule is proved for one element. It holds for tensors and vectors if all its terms have one shape."""

    def __init__(self, case: Case) -> None:
        self.constraints: list[tuple[tuple[Slot, ...], Callable[..., bool]]] = []
        self.shapes: dict[Any, Any] = {}
        equal = [(var, one) for var, ones in case.definitions.items() for one in ones if is_term(one)]
        for atom in case.conditions:
            if atom[0] in ("has-type", "=") and (atom[0] != "=" or is_term(atom[1])):
                equal.append(atom[1:])
            elif atom[0] == "induction":
                equal += [(atom[2], bound) for bound in atom[3:]]
            elif atom[0] == "element":
                self.constrain(lambda a, b: a == b, *atom[1:])
            elif atom[0] in ("width", "lo", "hi"):
                self.constrain(lambda of: isinstance(of, Int), atom[1])
            elif atom[0] == "literal":
                self.constrain(lambda of: True, atom[1])
        for a, b in equal:
            self.constrain(lambda a, b: a == b, a, b)
            self.shapes[self.shape(a)] = self.shape(b)
        for whole in (*case.conditions, *(one for ones in case.definitions.values() for one in ones)):
            for part in filter(is_term, subterms(whole)):
                self.add_term(part)

    def constrain(self, holds: Callable[..., bool], *exprs: Expr) -> None:
        self.constraints.append((tuple(map(slot, exprs)), holds))

    def add_term(self, term: Expr) -> None:
        if term[0] not in ARITIES:
            self.constrain(lambda of: True, term)
        elif not isinstance(name := term[1], str):
            raise Unprovable
        else:
            self.constrain(lambda result, *operands: fits(name, operands, result), term, *term[4:])
            for operand in term[4:]:
                self.shapes[self.shape(operand)] = self.shape(term)

    def shape(self, expr: Expr) -> Any:
        """Equal for terms that are known to have equal shapes. A named element may be a vector's."""
        key = _SCALAR if isinstance(found := slot(expr), str) else found
        while self.shapes.get(key, key) != key:
            key = self.shapes[key]
        return key

    def __iter__(self) -> Iterator[Typing]:
        slots = list(dict.fromkeys(one for slots, _ in self.constraints for one in slots))
        if any(isinstance(one, str) and one not in ELEMENTS for one in slots):
            raise Unprovable
        return self.extend(dict(ELEMENTS), [one for one in slots if isinstance(one, Var)], self.constraints)  # type: ignore[arg-type]

    def extend(self, typing: Typing, free: list[Var], pending: list) -> Iterator[Typing]:
        ready = [all(one in typing for one in slots) for slots, _ in pending]
        if all(holds(*map(typing.get, slots)) for (slots, holds), now in zip(pending, ready) if now):
            later = [constraint for constraint, now in zip(pending, ready) if not now]
            if not free:
                yield typing
            for of in (*INTS, F32) if free else ():  # ops that only move a float treat it as its bits
                yield from self.extend(typing | {free[0]: of}, free[1:], later)

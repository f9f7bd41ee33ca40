"""The element types at which one case of a scalar rule can match."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from networkx.utils import UnionFind

from egraph_ir.check.rules.cases import Case, fails
from egraph_ir.check.rules.formulas import ON_FLOATS, ON_VALUES
from egraph_ir.check.rules.syntax import Expr, Var
from egraph_ir.check.smt.integers import Unprovable
from egraph_ir.check.smt.signatures import ARITIES, NAMED, fits
from egraph_ir.ir.types import F32, I1, Float, Int

F16 = NAMED["f16"]
Slot = Var | str  # a variable that has an element type, or the name of one
Typing = dict[Slot, Any]
_TYPED = ("Const", "Poison", "Computed", "Data", "Choose")


def slot(expr: Expr) -> Slot:
    """What decides the element type of a value, of a type or of an element's name."""
    if isinstance(expr, Var) or expr in NAMED:
        return expr
    if not is_term(expr):
        raise Unprovable
    if expr[0] == "#Indexed":
        return "index"
    return slot(expr[3 if expr[0] in ARITIES else 1])


def is_term(expr: Expr) -> bool:
    return isinstance(expr, tuple) and expr[0] in (*ARITIES, *_TYPED, "Scalar", "#Indexed")


class Typings:
    """A rule is proved for one element. It holds for tensors and vectors if all its terms have one shape."""

    def __init__(self, case: Case) -> None:
        self.case, self.elements, self.shapes = case, UnionFind(), UnionFind()
        self.constraints: list[tuple[tuple[Slot, ...], Callable[..., bool]]] = []
        self.shapes.union(*NAMED)  # a name that is spelled out is no vector's
        if any(part[0] in ("Contract", "Addition", "Keep") for part in case.calls()):
            raise Unprovable  # it is no claim about one element
        for part in filter(is_term, case.queried()):
            self.add_term(part)
        for part in case.calls():
            if part[0] in (*ON_VALUES, "#value"):
                self.same_type(*part[1:], *["index"] * (part[0] == "#value"))
                self.constrain(lambda of: isinstance(of, Int), part[1])
            elif part[0] in ON_FLOATS:
                self.same_type(*part[1:])
                self.constrain(lambda of: isinstance(of, Float), part[1])
        for var, definitions in case.definitions.items():
            for definition in filter(is_term, definitions):
                self.same_type(var, definition)
        for atom in case.conditions:
            self.add_atom(*atom)

    def add_term(self, term: Expr) -> None:
        if term[0] == "Choose":  # its operands may have other sizes
            self.constrain(lambda of, flag, a, b: flag == I1 and of == a == b, term, *term[2:])
        elif term[0] not in ARITIES:
            self.constrain(lambda of: True, term)
        elif isinstance(name := term[1], str):
            self.constrain(lambda result, *operands: fits(name, operands, result), term, *term[4:])
            self.shapes.union(*map(slot, (term, *term[4:])))
        else:
            raise Unprovable

    def add_atom(self, head: str, *args: Expr) -> None:
        if head == "has-type" or (head == "=" and any(map(is_term, args))):
            self.same_type(*args)
        elif head == "induction":
            self.same_type(*args[1:])
        elif head == "element":
            self.constrain(lambda a, b: True, *args)
            self.elements.union(*map(slot, args))
        elif head in ("width", "lo", "hi", "literal"):
            self.constrain(lambda of: isinstance(of, Int) or head == "literal", args[0])

    def same_type(self, *exprs: Expr) -> None:
        self.constrain(lambda *types: True, *exprs)
        for groups in (self.elements, self.shapes):
            groups.union(*map(slot, exprs))

    def constrain(self, holds: Callable[..., bool], *exprs: Expr) -> None:
        self.constraints.append((tuple(map(slot, exprs)), holds))

    def shape(self, expr: Expr) -> Any:
        """Equal for terms that are known to have equal shapes."""
        return self.shapes[slot(expr)]

    def among(self, elements: Sequence[Any]) -> Iterator[Typing]:
        """Each typing with these elements, f16, or a float that the case names. A conversion gets f32 too."""
        ops = {call[1] for call in self.case.calls() if call[0] == "Unary"}
        floats: tuple = (F16, F32) if ops & {"arith.bitcast", "arith.extf", "arith.truncf"} else (F16,)
        named = [NAMED[one] for slots, _ in self.constraints for one in slots if isinstance(one, str)]
        floats = tuple(dict.fromkeys([*floats, *(of for of in named if isinstance(of, Float))]))
        groups: dict[Slot, list[Slot]] = {}
        for one in dict.fromkeys(one for slots, _ in self.constraints for one in slots):
            groups.setdefault(self.elements[one], []).append(one)

        def extend(typing: Typing, free: list[list[Slot]], pending: list) -> Iterator[Typing]:
            ready = [all(one in typing for one in slots) for slots, _ in pending]
            if not all(holds(*map(typing.get, slots)) for (slots, holds), now in zip(pending, ready) if now):
                return
            if not free:
                yield from [typing] if self.can_hold(typing) else []
                return
            named = [NAMED[one] for one in free[0] if isinstance(one, str)]
            later = [constraint for constraint, now in zip(pending, ready) if not now]
            for of in (named if len(named) == 1 else ()) if named else (*elements, *floats):
                yield from extend(typing | dict.fromkeys(free[0], of), free[1:], later)

        return extend({}, list(groups.values()), self.constraints)

    def can_hold(self, typing: Typing) -> bool:
        """False if a condition on widths and element names alone fails, which spares building formulas."""
        known: dict[Expr, Any] = {}
        for table, of, result in (atom for atom in self.case.conditions if atom[0] in ("element", "width")):
            known[result] = typing[slot(of)].width if table == "width" else str(typing[slot(of)])

        return not any(fails(atom, known) for atom in self.case.conditions)

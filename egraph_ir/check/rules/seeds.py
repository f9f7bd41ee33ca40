"""Generating terms that match a rule's left side.

A pattern is filled from the root down. Each place comes with a default that would be well typed there: a free
variable takes the default, and a constructor takes its type and proposes defaults for its own arguments.
"""

from __future__ import annotations

import random
from typing import Any

from egraph_ir.check.rules import primitives
from egraph_ir.check.rules.cases import Case, fails
from egraph_ir.check.rules.draws import draw_bits
from egraph_ir.check.rules.proposals import (
    PROPOSALS,
    Hole,
    Tree,
    Unbuildable,
    any_bits,
    any_type,
    element_name,
    index,
    lane,
    named_type,
    sizes,
    type_of,
    with_element,
)
from egraph_ir.check.rules.syntax import Expr, Var, subterms
from egraph_ir.check.smt.signatures import ELEMENTS
from egraph_ir.ir.types import Int
from egraph_ir.terms.requests import read_opaque, spell_opaque
from egraph_ir.terms.schema import SORTS, heads, opaque_sorts
from egraph_ir.terms.spelling import spell_numbers
from egraph_ir.terms.table import Term, Terms

_EXACT = ("Unary", "Binary", "Ternary", "Insert", "InsertSlice", "Copy")  # their operands have the very sizes
_NUMBERS = (0, 0, 1, 1, 2, 3, 4, 8, -1, -2)


def seed(case: Case, rng: random.Random, *, shaped: bool) -> tuple[Terms, dict[Term, int]] | None:
    """Terms that probably match, with the values that their index leaves were meant to have."""
    filler = Filler(case, rng)
    try:
        roots = filler.roots(shaped)
        if not roots or not filler.conditions_hold():
            return None
        return _loaded(roots)
    except (Unbuildable, ValueError, IndexError):  # the latter where a pattern holds a malformed string
        return None


def _is_term(expr: Expr, sorts: tuple[str, ...] = SORTS) -> bool:
    return isinstance(expr, tuple) and expr[0] in heads() and heads()[expr[0]].sort in sorts


class Filler:
    def __init__(self, case: Case, rng: random.Random) -> None:
        self.case, self.rng = case, rng
        self.bound: dict[Var, Any] = {}
        self.unfilled = dict(case.definitions)

    def roots(self, shaped: bool) -> list[Tree]:
        definitions, inner = self.case.definitions, self.case.defining()
        outer: list[Expr] = [
            var for var, patterns in definitions.items() if _is_term(patterns[0], ("Value",))
        ]
        outer += [atom for atom in self.case.conditions if _is_term(atom, ("Value",))]
        outer += [atom[1] for atom in self.case.conditions if atom[0] in ("has-type", "literal", "lo", "hi")]
        named = [part for atom in self.case.conditions for part in atom[1:] if part in ELEMENTS]
        default = any_type(self.rng, self.rng.choice([*named * 8, *ELEMENTS, "f32", "i8", "i4"]), shaped)
        return [self.fill(root, Hole(default)) for root in sorted(outer, key=inner.__contains__)]

    def fill(self, pattern: Expr, default: Any) -> Any:
        if isinstance(pattern, Var):
            if pattern not in self.bound:
                self.bound[pattern] = self.variable(pattern, default)
            return self.bound[pattern]
        if not isinstance(pattern, tuple):
            return pattern
        head, *args = pattern
        if head in primitives.FUNCTIONS:
            return self.computed(head, [self.fill(arg, self.rng.choice(_NUMBERS)) for arg in args])
        if head in PROPOSALS:
            return self.value(head, args, default)
        for sort in (sort for sort, wrapper in opaque_sorts().items() if wrapper == head):
            return read_opaque(sort, self.fill(args[0], spell_opaque(sort, default)))
        if not _is_term(pattern, ("Type", "List", "Slice")):
            raise Unbuildable
        return (head, *map(self.fill, args, self.part_defaults(head, default)))

    def computed(self, name: str, args: list[Any]) -> Any:
        if len(set(map(type, args))) > 1 or (result := primitives.call(name, *args)) is None:
            raise Unbuildable
        return result

    def part_defaults(self, head: str, default: Tree) -> Tree:
        if default[0] == head:
            return default[1:]
        if head in ("Scalar", "Tensor"):
            return any_type(self.rng, element_name(default), head == "Tensor", vectors=False)[1:]
        rest = ("Nil",) if head == "Cons" else ("End",)
        return (*(index(self.rng.randint(1, 2)) for _ in heads()[head].args[1:]), rest)

    def value(self, head: str, args: list[Expr], default: Any) -> Tree:
        made: dict[int, Any] = {}

        def take(position: int, proposed: Any) -> Any:
            made[position] = self.fill(args[position], proposed)
            if head in _EXACT and isinstance(proposed, Hole) and type_of(made[position]) != proposed.type:
                raise Unbuildable
            return made[position]

        PROPOSALS[head](self.rng, type_of(default), take)
        return (head, *(made[position] for position in range(len(args))))

    def variable(self, var: Var, default: Any) -> Any:
        for _, _, element in self.case.on("element", var):
            default = with_element(default, self.fill(element, element_name(default)))
        for _, _, pattern in self.case.on("has-type", var):
            if (of := self.fill(pattern, type_of(default))) != type_of(default):
                default = Hole(of)
        if var in self.unfilled:
            default = self.fill(self.unfilled.pop(var)[0], default)
        elif self.case.on("literal", var):
            default = self.constant(type_of(default))
        elif self.case.on("lo", var) or self.case.on("hi", var):
            default = self.bounded(var, default)
        elif isinstance(default, Hole) and self.rng.random() < 0.05:
            default = self.constant(default.type)
        for _, _, width in self.case.on("width", var):
            self.fill(width, lane(default).width)
        return default

    def constant(self, of: Tree) -> Tree:
        shape = [size[2] if isinstance(size, tuple) and size[0] == "Const" else 0 for size in sizes(of)]
        bits = [draw_bits(lane(of), self.rng) for _ in range(shape[0] if len(shape) == 1 else 0)]
        if len(set(bits)) > 1:
            return ("Data", of, spell_numbers(bits))
        return ("Const", of, any_bits(self.rng, of))

    def bounded(self, var: Var, default: Any) -> Tree:
        """A term that the rules can find a range for."""
        of = type_of(default)
        if not isinstance(element := lane(of), Int) or element.width > 64:
            raise Unbuildable
        low, high = sorted(draw_bits(element, self.rng) for _ in range(2))
        for table, bound in (("lo", low), ("hi", high)):
            for atom in self.case.on(table, var):
                self.fill(atom[2], bound)
        raised = ("Binary", "arith.maxsi", 0, of, default, ("Const", of, low))
        return ("Binary", "arith.minsi", 0, of, raised, ("Const", of, high))

    def conditions_hold(self) -> bool:
        """False if a condition is known to fail. The engine has the last word."""
        known = {var: value for var, value in self.bound.items() if isinstance(value, int | str)}
        tests = list(self.case.conditions)
        for table, of, result in (atom for atom in self.case.conditions if atom[0] in ("element", "width")):
            if of in self.bound:
                found = element_name(self.bound[of]) if table == "element" else lane(self.bound[of]).width
                tests.append(("=", result, found))
        for var, patterns in self.case.definitions.items():
            tests += [("=", var, pattern) for pattern in patterns]
            variables = {part for part in subterms(patterns[0]) if isinstance(part, Var)}
            if var not in known and not _is_term(patterns[0]) and variables <= known.keys():
                known[var] = patterns[0]
        return not any(fails(atom, known) for atom in tests)


def _loaded(roots: list[Tree]) -> tuple[Terms, dict[Term, int]]:
    terms, hints = Terms(), {}
    leaves: dict[Hole, Term] = {}

    def add(tree: Any) -> Any:
        if isinstance(tree, Hole):
            if tree not in leaves:
                of = add(tree.type)
                leaves[tree] = terms.add("Leaf", len(leaves))
                terms.fact("has-type", leaves[tree], of)
                hints.update({} if tree.hint is None else {leaves[tree]: tree.hint})
            return leaves[tree]
        if type(tree) is not tuple:
            return tree
        if tree[0] in ("Scalar", "Tensor"):
            terms.type(named_type(tree))  # states the facts about its element
        return terms.add(tree[0], *map(add, tree[1:]))

    for root in roots:
        add(root)
    return terms, hints

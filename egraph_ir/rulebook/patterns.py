"""The functions of a rule as terms, over shared variables."""

from __future__ import annotations

from collections.abc import Iterable

from egraph_ir.errors import Error
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Module, Op, clone, reachable
from egraph_ir.ir.pure import CALL, Purity
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import Tensor, Type, shape_of
from egraph_ir.pricing.alternative import ELEMENTWISE
from egraph_ir.rebuild.prune import prune
from egraph_ir.rulebook.sides import Sides, function_of
from egraph_ir.rulebook.sizes import RuleTerms, agreeing_sizes
from egraph_ir.terms.encode import encode
from egraph_ir.terms.schema import SORTS, heads
from egraph_ir.terms.spelling import element_named, read_op, unescaped
from egraph_ir.terms.table import Term

MOST_TERMS = 300  # on each side; a query with more is slow to plan


class _Claimed(Purity):
    """A rule may name any op. Whether one is pure is for each run to say."""

    def holds_for(self, op: Op) -> bool:
        is_unknown = op.foreign is not None or op.name == CALL
        return is_unknown and bool(op.results) and not op.tags and not op.successors

    def is_sought(self, op: Op) -> bool:
        return op.name != "arith.constant"


class Pattern:
    """The arguments of `before`, and their dynamic sizes, are the variables.

    Sizes that an op needs to agree are one variable where they meet in an argument. With `agree` they are so
    everywhere, which is how a program looks that knows its sizes.
    """

    def __init__(self, sides: Sides, *, agree: bool = False) -> None:
        self.sides, self.terms, self.origins = sides, RuleTerms(_Claimed()), dict[Term, Op]()
        self._roots(sides.before)
        self.terms, self.origins = RuleTerms(_Claimed(), agreeing_sizes(self.terms, everywhere=agree)), {}
        self.old, self.new = self._roots(sides.before), self._roots(sides.after)
        self.conditions = self._roots(sides.when) if sides.when else []
        self.types = {fact[1]: fact[2] for fact in self.terms.facts if fact[0] == "has-type"}
        self.leaves = [term for term, row in enumerate(self.terms.rows) if row.head == "Leaf"]
        self.variables = {term: f"arg{n}" for n, term in enumerate(self.leaves)}
        for owner in (*self.leaves, *(term for term in self._below(self.old) if term in self.types)):
            dynamic = (size for size in self.terms.sizes[owner] if self.terms.constant(size) is None)
            self.variables |= {size: f"size{size}" for size in dynamic}
        typed = [self.types[term] for term in self._below(self.old) if term in self.types]
        self.matched = self._checked([*self.old, *typed], sides.before)
        self.made = self._checked(self.new, sides.after)
        if any(old in self.variables for old in self.old):
            raise Error("'before' computes nothing, so it would match every value", sides.place)
        self._check_bound(self.made, sides.after, "after")
        if sides.when:
            self._check_bound(self._checked(self.conditions, sides.when), sides.when, "when")

    def _roots(self, side: Module) -> list[Term]:
        prune(function := clone(function_of(side), {}))
        encoded = encode(function, self.terms)
        self.origins = encoded.lifter.origins | self.origins
        op, operands = next(iter(encoded.roots.items()))
        if op.name != "func.return":
            raise Error(
                f"'{op.name}' cannot be part of a rule, which holds no effect or control flow",
                place(op.loc, side.name),
            )
        return operands

    def _below(self, roots: Iterable[Term], sorts: tuple[str, ...] = SORTS) -> list[Term]:
        """The terms that these are made of, down to the variables, each after its parts."""
        return sorted(
            reachable(roots, lambda term: () if term in self.variables else self.parts(term, sorts))
        )

    def parts(self, term: Term, sorts: tuple[str, ...] = SORTS) -> list[Term]:
        head, *args = self.terms.rows[term]
        return [arg for sort, arg in zip(heads()[head].args, args) if sort in sorts]

    def values(self, roots: Iterable[Term]) -> list[Term]:
        """As `_below`, but only values, and not those that are mere sizes of types."""
        below = self._below(roots, ("Value", "List", "Slice"))
        return [term for term in below if heads()[self.terms.rows[term].head].sort == "Value"]

    @property
    def all_values(self) -> list[Term]:
        return self.values([*self.old, *self.new, *self.conditions])

    def _checked(self, roots: Iterable[Term], side: Module) -> list[Term]:
        if len(found := self._below(roots)) > MOST_TERMS:
            where = place(function_of(side).loc, side.name)
            raise Error(f"too large for a rule: over {MOST_TERMS} terms", where)
        # A name such as "#0" means something else in each program.
        for text in (arg for term in found[::-1] for arg in self.terms.rows[term][1:]):
            if isinstance(text, str) and isinstance(op := self.terms.named.get(text), Op):
                raise Error(f"rules cannot look into this '{op.name}'", place(op.loc, side.name))
        return found

    def _check_bound(self, terms: Iterable[Term], side: Module, role: str) -> None:
        for term in (term for term in terms if term in self.variables and term not in self.matched):
            row = self.terms.rows[term]
            position = self.leaves.index(term if row.head == "Leaf" else row.source)
            raise Error(
                f"'{role}' uses argument {position}, but the result of 'before' does not depend on it",
                place(function_of(side).body.args[position].loc, side.name),
            )

    def type_term(self, value: Term) -> Term | None:
        return self.types.get(value) or getattr(self.terms.rows[value], "sized", None)

    def written(self, of: Term) -> Type:
        """The type that a term stands for."""
        row = self.terms.rows[of]
        element = element_named(row.element, self.terms.named)
        if row.head == "Scalar":
            return element
        shape = tuple(map(self.terms.constant, self.terms.items(row.sizes)))
        return Tensor(shape, element, unescaped(row.encoding))

    def pure_ops(self) -> list[Op]:
        return [self.origins[term] for term in self.all_values if self.terms.rows[term].head == "Pure"]

    @property
    def has_open_types(self) -> bool:
        """Whether Python must see the types of each match: to check the rule there, and to spell its ops."""
        values = (x for op in self.pure_ops() if op.name != CALL for x in (*op.operands, *op.results))
        return self.sides.is_generic or any(None in shape_of(value.type) for value in values)

    @property
    def is_total(self) -> bool:
        """Whether neither side has a flag, a division, an op with no terms, or an unset or poison value."""
        for head, *args in (self.terms.rows[term] for term in (*self.matched, *self.made)):
            info = OPS.get(read_op(args[0])[0]) if head in ELEMENTWISE else None
            if head in ("Empty", "Poison", "Pure") or (info and (info.traps or args[1])):
                return False
        return True

    @property
    def has_empty_tensor(self) -> bool:
        return any(self.terms.constant(size) == 0 for sizes in self.terms.sizes.values() for size in sizes)

    @property
    def is_pointwise(self) -> bool:
        """Whether the rule treats each element alone."""
        return all(self.terms.rows[term].head in (*ELEMENTWISE, "Const", "Leaf") for term in self.all_values)

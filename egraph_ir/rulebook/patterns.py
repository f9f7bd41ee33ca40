"""Two MLIR functions as the text of one egglog rule. Only what the encoder spells reaches that text."""

from __future__ import annotations

import copy

from egraph_ir.errors import Error
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Module, Op, clone
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import INDEX, element_of
from egraph_ir.pricing.alternative import ELEMENTWISE
from egraph_ir.rebuild.prune import prune
from egraph_ir.rulebook.sizes import SharedSizes
from egraph_ir.terms.encode import encode
from egraph_ir.terms.requests import to_egglog
from egraph_ir.terms.schema import SORTS, heads, make_node
from egraph_ir.terms.spelling import read_op
from egraph_ir.terms.table import Term, Terms

MOST_TERMS = 300  # on each side; a query with more is slow to plan


class Pattern:
    """The arguments of `before`, and their dynamic sizes, are the variables."""

    def __init__(self, before: Module, after: Module) -> None:
        self.terms = Terms()
        old, new = function_of(before), function_of(after)
        _check_signatures(old, new, before.name, after.name)
        self._root(old, before.name)
        self.terms = SharedSizes(self.terms)
        self.old, self.new = self._root(old, before.name), self._root(new, after.name)
        self.types = {fact[1]: fact[2] for fact in self.terms.facts if fact[0] == "has-type"}
        self.leaves = [term for term, row in enumerate(self.terms.rows) if row.head == "Leaf"]
        self.variables = {term: f"arg{n}" for n, term in enumerate(self.leaves)}
        for leaf in self.leaves:
            dynamic = (size for size in self.terms.sizes[leaf] if self.terms.constant(size) is None)
            self.variables |= {size: f"size{size}" for size in dynamic}
        used = [leaf for leaf in self.leaves if leaf in self._below([self.old], before.name, old)]
        self.matched = self._below([self.old, *map(self.types.__getitem__, used)], before.name, old)
        self.made = self._below([self.new], after.name, new)
        if self.old in self.variables:
            raise Error(
                "'before' computes nothing, so it would match every value", place(old.loc, before.name)
            )
        self._check_bound(new, after.name)

    def _root(self, function: Op, name: str) -> Term:
        prune(function := clone(function, {}))
        encoded = encode(function, self.terms)
        op, operands = next(iter(encoded.roots.items()))
        if op.name != "func.return":
            raise Error(
                f"'{op.name}' cannot be part of a rule, which holds no effect, control flow or unknown op",
                place(op.loc, name),
            )
        return operands[0]

    def _below(self, roots: list[Term], name: str, function: Op) -> list[Term]:
        """The terms that these are made of, down to the variables, each after its parts."""
        found, waiting = set[Term](), list(roots)
        while waiting and len(found) <= MOST_TERMS:
            if (term := waiting.pop()) not in found:
                found.add(term)
                waiting += [] if term in self.variables else self._parts(term)
        if len(found) > MOST_TERMS:
            raise Error(f"too large for a rule: over {MOST_TERMS} terms", place(function.loc, name))
        # A name such as "#0" means something else in each program.
        for text in (arg for term in sorted(found)[::-1] for arg in self.terms.rows[term][1:]):
            if isinstance(text, str) and text.startswith("#"):
                meant = self.terms.named[text]
                what, at = (meant.name, meant.loc) if isinstance(meant, Op) else (meant, function.loc)
                raise Error(f"rules cannot look into this '{what}'", place(at, name))
        return sorted(found)

    def _parts(self, term: Term) -> list[Term]:
        head, *args = self.terms.rows[term]
        return [arg for sort, arg in zip(heads()[head].args, args) if sort in SORTS]

    def _check_bound(self, function: Op, name: str) -> None:
        for term in (term for term in self.made if term not in self.matched):
            row = self.terms.rows[term]
            if term in self.variables:
                position = self.leaves.index(term if row.head == "Leaf" else row.source)
                raise Error(
                    f"'after' uses argument {position}, but the result of 'before' does not depend on it",
                    place(function.body.args[position].loc, name),
                )
            if row.head == "Scalar" and row.element.startswith("vector"):
                raise Error(f"'after' cannot bring in the new type {row.element}", place(function.loc, name))

    @property
    def is_total(self) -> bool:
        """Whether neither side has a flag, a division, or a value that is unset or poison."""
        for head, *args in (self.terms.rows[term] for term in (*self.matched, *self.made)):
            info = OPS.get(read_op(args[0])[0]) if head in ELEMENTWISE else None
            if head in ("Empty", "Poison") or (info and (info.traps or args[1])):
                return False
        return True

    def of_one_element(self) -> Pattern:
        """The same rule on scalars, which Z3 can take, if it treats each element alone. Otherwise itself."""
        rows, values = self.terms.rows, [self.old, self.new]
        for term in (*self.matched, *self.made):
            values += rows[term][4:] if rows[term].head in ELEMENTWISE else ()
        if any(rows[term].head not in (*ELEMENTWISE, "Const", "Leaf") for term in values):
            return self
        scalar = copy.copy(self)
        scalar.terms = copy.copy(self.terms)
        scalar.terms.rows = [
            make_node("Scalar", str(element_of(self.terms.named.get(row.element, INDEX))))
            if row.head in ("Scalar", "Tensor")
            else row
            for row in rows
        ]
        scalar.matched, scalar.made = (sorted(set(side) & set(values)) for side in (self.matched, self.made))
        return scalar

    def text(self, name: str, action: str) -> str:
        """The rule, whose `action` is `union` or `may-become`."""
        query = [f"(= v{term} {self._call(term)})" for term in self.matched if self._is_named(term)]
        typed = [leaf for leaf in self.leaves if leaf in self.matched]
        query += [f"(has-type {self.variables[leaf]} {self._spelled(self.types[leaf])})" for leaf in typed]
        # Unless a matched tensor has it, nothing else says that a size is one, and not any index.
        known = {*self.leaves, *(size for term in self.matched for size in self.terms.sizes.get(term, ()))}
        alone = [term for term in self.matched if term in self.variables and term not in known]
        query += [f"(outside-size {self.variables[size]})" for size in alone]
        new = [term for term in self.made if term not in self.matched and self._is_named(term)]
        actions = [f"(let v{term} {self._call(term)})" for term in new]
        actions.append(f"({action} v{self.old} {self._spelled(self.new)})")
        quoted, gap = name.replace("\\", "\\\\").replace('"', '\\"'), "\n       "
        return f'(rule ({gap.join(query)})\n      ({gap.join(actions)})\n  :name "{quoted}")'

    def _is_named(self, term: Term) -> bool:
        head = self.terms.rows[term].head
        is_inline = head == "Const" and term != self.old
        return heads()[head].sort == "Value" and term not in self.variables and not is_inline

    def _spelled(self, term: Term) -> str:
        return self.variables.get(term) or (f"v{term}" if self._is_named(term) else self._call(term))

    def _call(self, term: Term) -> str:
        head, *args = self.terms.rows[term]
        words = [
            self._spelled(arg) if sort in SORTS else to_egglog(sort, arg)
            for sort, arg in zip(heads()[head].args, args)
        ]
        return f"({' '.join([head, *words])})"


def function_of(side: Module) -> Op:
    return side.op.body.ops[0]


def _check_signatures(old: Op, new: Op, old_name: str, new_name: str) -> None:
    ours, theirs = old.attrs["function_type"], new.attrs["function_type"]
    if ours != theirs:
        raise Error(f"'after' has the type {theirs}, but 'before' has {ours}", place(new.loc, new_name))
    if len(ours.results) != 1:
        raise Error(f"a rule gives one result, not {len(ours.results)}", place(old.loc, old_name))

"""A pattern as the text of egglog rules. Only what the encoder spells reaches that text.

Where a rule's types are open, so is each literal that depends on them. Such a *hole* is a variable. One rule
tells Python the types that it has met, and the rule proper waits for the answer, which fills the holes.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from egraph_ir.ir.pure import read_types, spell_types
from egraph_ir.ir.types import INDEX, Tensor, Type, element_of, shape_of
from egraph_ir.pricing.alternative import ELEMENTWISE
from egraph_ir.rulebook.patterns import Pattern
from egraph_ir.rulebook.retyping import Retyping, Unfit, has_one_shape
from egraph_ir.rules.library import FLAGS
from egraph_ir.terms.requests import to_egglog
from egraph_ir.terms.schema import SORTS, heads
from egraph_ir.terms.spelling import escaped, read_numbers, spell_numbers, unescaped
from egraph_ir.terms.table import Term

_UNTYPED = ("Leaf", "Pure", "Result")
_ANY_SHAPE = (*ELEMENTWISE, *_UNTYPED, "Const", "Poison", "Splat", "Empty", "Choose")
_ON_TYPES = ("int-element", "float-element", "float-constant", "complex-element", "is-index", "is-vector")
_GAP = "\n       "


class Hole(NamedTuple):
    filling: str  # its constructor in `Fillings`
    value: Callable[[Retyping], Any]


class Writer:
    """`action` is `union` or `may-become`. `for_z3` gives the rule on one element, just as it is written."""

    def __init__(self, pattern: Pattern, action: str, *, for_z3: bool = False) -> None:
        self.pattern, self.rows, self.action = pattern, pattern.terms.rows, action
        self.for_z3, self.chains = for_z3, action == "may-become" and not for_z3
        self.is_open = pattern.has_open_types and not for_z3
        self.is_generic = self.is_open and pattern.sides.is_generic
        self.bases = self._bases() if self.is_open else None  # None unless whole types are variables
        self.query: list[str] = []
        self.met: dict[str, tuple[Type, ...]] = {}  # each `Met` of the query, with its types as written
        self.holes: dict[str, Hole] = {}
        self._bound: set[str] = set()
        self._depths: list[str] = []
        self._lets: list[tuple[str, str]] = []
        self.old = [self._matched(term, is_root=True) for term in pattern.old]
        self._bind_sizes()
        self.conditions = [self._made(term) for term in pattern.conditions]
        self._condition_lets, self._lets = self._lets, []
        self.new = [self._made(term) for term in pattern.new]

    def _bases(self) -> dict[Term, Term] | None:
        """For each type in a term, a matched one of the same shape. None if the rule depends on ranks."""
        pattern = self.pattern
        if any(self.rows[term].head not in _ANY_SHAPE for term in pattern.all_values):
            return None
        matched = [of for x in pattern.values(pattern.old) if (of := pattern.type_term(x)) is not None]
        bases: dict[Term, Term] = {}
        for of in (self.rows[x].sized for x in pattern.all_values if self.rows[x].head not in _UNTYPED):
            alike = (
                base
                for base in matched
                if self.rows[base][2:] == self.rows[of][2:]
                and has_one_shape(pattern.written(base), pattern.written(of))
            )
            if (base := of if of in matched else next(alike, None)) is not None:
                bases[of] = base
            elif self.rows[of].head != "Scalar":
                return None
        return bases

    def _is_new(self, name: str) -> bool:
        is_new = name not in self._bound
        self._bound.add(name)
        return is_new

    def _matched(self, term: Term, *, is_root: bool = False, is_operand: bool = True) -> str:
        row, name = self.rows[term], self.pattern.variables.get(term, f"v{term}")
        is_variable = term in self.pattern.variables
        if heads()[row.head].sort != "Value" or (row.head == "Const" and not is_root):
            return self._call(term, functools.partial(self._matched, is_operand=is_operand), is_query=True)
        if self._is_new(name):
            if not is_variable:
                inner = functools.partial(self._matched, is_operand=is_operand)
                self.query.append(f"(= {name} {self._call(term, inner, is_query=True)})")
                self._depths += [name] * is_operand
            self._match_type_of(term, name)
        if is_root or is_variable or not (self.chains and is_operand):
            return name
        self.query.append(f"(chains-to operand{len(self.query)} {name})")
        return f"operand{len(self.query) - 1}"

    def _match_type_of(self, value: Term, name: str) -> None:
        """The type of an argument or a pure op. It is tied to other types only where a term needs that."""
        is_leaf, of = self.rows[value].head == "Leaf", self.pattern.types.get(value)
        if of is None or not (is_leaf or self.is_open):
            return
        if self.bases is not None and of not in self.bases.values():
            if is_leaf:
                self.query.append(f"(has-type {name} {self._met(f'{name}-type', of)})")
        elif self.is_generic and self.bases is None and is_leaf and self._is_only_viewed(value):
            sizes = self._sizes(self.rows[of].sizes, lambda x: self._matched_size(x, is_free=True))
            spelled = f'(Tensor {self._element(of, is_query=True)} {sizes} "{self.rows[of].encoding}")'
            self.query += [f"(= {name}-type {spelled})", f"(has-type {name} {self._met(f'{name}-type', of)})"]
        else:
            self.query.append(f"(has-type {name} {self._type(of, is_query=True)})")

    def _is_only_viewed(self, leaf: Term) -> bool:
        """A View promises that sizes agree, so a dynamic program need not know that they do."""
        users = [x for x in (*self.pattern.matched, *self.pattern.made) if leaf in self.pattern.parts(x)]
        return leaf not in self.pattern.new and all(self.rows[x].head == "View" for x in users)

    def _bind_sizes(self) -> None:
        """Unless a matched tensor has it, nothing else says that a size is one, and not any index."""
        terms, matched = self.pattern.terms, self.pattern.matched
        known = {*self.pattern.leaves, *(size for term in matched for size in terms.sizes.get(term, ()))}
        for term, name in self.pattern.variables.items():
            self.query += [f"(outside-size {name})"] * (name in self._bound and term not in known)

    def _met(self, name: str, of: Term) -> str:
        self.query.append(f"(met-type {name} {name}-met (met-dynamic {name}))")
        self.met[f"{name}-met"] = (self.pattern.written(of),)
        return name

    def _made(self, term: Term) -> str:
        row, name = self.rows[term], self.pattern.variables.get(term, f"v{term}")
        if heads()[row.head].sort != "Value" or (row.head == "Const" and name not in self._bound):
            return self._call(term, self._made, is_query=False)
        if self._is_new(name):
            self._lets.append((name, self._call(term, self._made, is_query=False)))
        return name

    def _call(self, term: Term, inner: Callable[[Term], str], *, is_query: bool) -> str:
        row, words = self.rows[term], []
        for n, (sort, arg) in enumerate(zip(heads()[row.head].args, row[1:]), 1):
            if sort == "Type":
                words.append(self._type(arg, is_query=is_query))
            elif sort == "List" and row.head != "Cons" and n == _position(row, "sizes") and self.is_generic:
                words.append(self._sizes(arg, self._matched_size if is_query else self._made_size))
            else:
                words.append(inner(arg) if sort in SORTS else to_egglog(sort, arg))
        if row.head in ELEMENTWISE and is_query and self.chains:
            words[1] = self._at_least(term, row.flags)
        elif row.head == "Pure" and self.is_open:
            words[0], words[2] = self._pure_holes(term, is_query)
        elif row.head in ("Const", "Data") and self.is_generic and self._varies(row.sized):
            words[1] = self._constant_hole(term)
        return f"({' '.join([row.head, *words])})"

    def _at_least(self, term: Term, flags: int) -> str:
        """A flag only allows more, so an op that has more flags may become whatever it may with fewer."""
        given = f"(| flags{term} (granted))" if flags >= FLAGS["reassoc"] else f"flags{term}"
        self.query += [f"(= {flags} (& {flags} {given}))"] * bool(flags)
        return f"flags{term}"

    def _hole(self, name: str, filling: str, value: Callable[[Retyping], Any]) -> str:
        self.holes[name] = Hole(filling, value)
        return name

    def _pure_holes(self, term: Term, is_query: bool) -> tuple[str, str]:
        op, written = self.pattern.origins[term], read_types(unescaped(self.rows[term].types))
        self.met |= {f"(MetResults types{term})": written} if is_query else {}
        return (
            self._hole(f"types{term}", "FillText", lambda new: escaped(spell_types(list(map(new, written))))),
            self._hole(f"attributes{term}", "FillText", lambda new: escaped(new.attributes(op))),
        )

    def _constant_hole(self, term: Term) -> str:
        row, of = self.rows[term], self.pattern.written(self.rows[term].sized)
        if row.head == "Const":
            return self._hole(f"bits{term}", "FillBits", lambda new: new.bits(row.bits, of))
        numbers = read_numbers(row.elements)
        return self._hole(
            f"bits{term}", "FillText", lambda new: spell_numbers(new.bits(x, of) for x in numbers)
        )

    def _varies(self, of: Term) -> bool:
        """Where a rule speaks of shapes, `index` is the type of sizes and of nothing else."""
        return self.bases is not None or element_of(self.pattern.written(of)) != INDEX

    def _type(self, of: Term, *, is_query: bool) -> str:
        row, written, name = self.rows[of], self.pattern.written(of), f"type{of}"
        if self.for_z3:
            return f'(Scalar "{element_of(written)}")'
        if name in self._bound:
            return name
        if self.bases is not None and is_query:
            self._bound.add(name)
            return self._met(name, of)
        if self.bases is not None and of in self.bases:
            return f"(WithMetElement type{self.bases[of]} {self._element(of, is_query=False)})"
        spelled = f"(Scalar {self._element(of, is_query=is_query)})"
        if row.head == "Tensor":
            sizes = self._sizes(row.sizes, self._matched_size if is_query else self._made_size)
            spelled = f'(Tensor {self._element(of, is_query=is_query)} {sizes} "{row.encoding}")'
        if not (self.is_open and is_query):
            return spelled
        self._bound.add(name)
        self.query.append(f"(= {name} {spelled})")
        return self._met(name, of)

    def _element(self, of: Term, *, is_query: bool) -> str:
        if not (self.is_open and self._varies(of) and (self.is_generic or self.bases is not None)):
            return f'"{self.rows[of].element}"'
        written, base = self.pattern.written(of), (self.bases or {}).get(of)

        def spelled(new: Retyping) -> str:
            if base is not None and not has_one_shape(new(written), new(self.pattern.written(base))):
                raise Unfit(f"nothing tells the shape of {written}")
            return escaped(str(found.element if isinstance(found := new(written), Tensor) else found))

        return self._hole(f"element{of}", "FillText", spelled)

    def _sizes(self, term: Term, size: Callable[[Term], str]) -> str:
        row = self.rows[term]
        return "(Nil)" if row.head == "Nil" else f"(Cons {size(row.first)} {self._sizes(row.rest, size)})"

    def _open_size(self, term: Term) -> str | None:
        """The variable for a static size. None if the rule computes a size, which may depend on this one."""
        terms, variables = self.pattern.terms, self.pattern.variables
        sizes = (size for value in self.pattern.all_values for size in terms.sizes.get(value, ()))
        is_plain = all(size in variables or terms.constant(size) is not None for size in sizes)
        return f"static{term}" if self.is_generic and is_plain and (terms.constant(term) or 0) > 1 else None

    def _matched_size(self, term: Term, *, is_free: bool = False) -> str:
        if not (name := self._open_size(term)):
            return self._matched(term, is_operand=False)
        self._bound |= set() if is_free else {name}
        return "_" if is_free else name

    def _made_size(self, term: Term) -> str:
        if not (name := self._open_size(term)):
            return self._made(term)
        if name in self._bound:
            return name
        written = Tensor((self.pattern.terms.constant(term),), INDEX)

        def size(new: Retyping) -> int:
            if (found := shape_of(Retyping(sizes=new.sizes)(written))[0]) is None:
                raise Unfit("a new tensor needs a size that is not known")
            return found

        return f"(Const (Index) {self._hole(f'new-{name}', 'FillBits', size)})"

    def rules(self, name: str, key: str = "") -> Iterator[str]:
        """The rule, and then those that prepare for it. `key` is what Python knows it by."""
        query, asked, filled = list(self.query), "(Filled)", "(Filled)"
        for met in reversed(self.met):
            asked = f"(FillType {met} {asked})"
        for variable, hole in reversed(self.holes.items()):
            filled = f"({hole.filling} {variable} {filled})"
        query += [f'(rule-instance "{key}" {asked} {filled})'] * self.is_open
        true = '(Const (Scalar "i1") -1)' if self.for_z3 else "(Const _ -1)"
        holds = [f"(= {x} {call})" for x, call in self._condition_lets]
        holds += [f"(= {condition} {true})" for condition in self.conditions]
        actions = [f"(let {x} {call})" for x, call in self._lets]
        actions += [f"({self.action} {old} {new})" for old, new in zip(self.old, self.new)]
        if self.chains:
            query += [f"(= {x}-depth (chain-depth {x}))" for x in self._depths]
            deepest = functools.reduce("(max {} {})".format, (f"{x}-depth" for x in self._depths))
            query += [f"(= depth {deepest})", "(< depth (chain-limit))"]
            actions += [f"(set (chain-depth {x}) (+ depth 1))" for x, _ in self._lets]
        yield _rule(query + holds, actions, name)
        if self.conditions:
            built = [*self._condition_lets, ("condition", self.conditions[0])]
            yield _rule(query, [f"(let {x} {call})" for x, call in built], f"{name} (condition)")
        if self.is_open:
            yield _rule(self.query, [f'(ask-rule-instance "{key}" {asked})'], f"{name} (types)")

    def facts(self) -> Iterator[str]:
        """What other rules need to know of types that the input may lack."""
        for name, *args in (fact for fact in self.pattern.terms.facts if fact[0] in _ON_TYPES):
            words = list(map(to_egglog, heads()[name].args, args))
            is_function = heads()[name].is_function
            yield f"(set ({name} {words[0]}) {words[1]})" if is_function else f"({name} {' '.join(words)})"


def _position(row: Any, field: str) -> int | None:
    """Where a node has the field of this name."""
    return getattr(type(row)(range(len(row))), field, None)


def _rule(query: list[str], actions: list[str], name: str) -> str:
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    return f'(rule ({_GAP.join(query)})\n      ({_GAP.join(actions)})\n  :name "{quoted}")'

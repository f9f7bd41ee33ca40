"""Where a user's rule that never matched came nearest, and what was different there."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from egraph_ir.ir import pure
from egraph_ir.ir.attributes import Dense, Number, spelled
from egraph_ir.ir.bindings import place
from egraph_ir.ir.elements import from_bits
from egraph_ir.ir.nodes import Module, Op, Value, walk
from egraph_ir.ir.table import info
from egraph_ir.ir.types import element_of
from egraph_ir.rulebook.instances import is_instance
from egraph_ir.rulebook.retyping import Retyping, Unfit
from egraph_ir.rulebook.rule import Rule
from egraph_ir.rulebook.sides import function_of
from egraph_ir.rules.library import Command
from egraph_ir.terms.encoded import Encoded
from egraph_ir.terms.requests import to_egglog
from egraph_ir.terms.schema import SORTS, heads, nested, unnested
from egraph_ir.terms.table import Term

_MOST_STEPS = 500  # of one comparison, which shared operands could make exponential


@dataclass
class _Attempt:
    agreeing: int = 0
    differences: list[str] = field(default_factory=list)
    bound: dict[Any, Any] = field(default_factory=dict)

    def rank(self) -> tuple[int, int]:
        return -self.agreeing, len(self.differences)

    def copy(self) -> _Attempt:
        return _Attempt(self.agreeing, list(self.differences), dict(self.bound))


def _nearest(attempts: Sequence[tuple[_Attempt, Op]], module: Module, otherwise: Callable[[Op], str]) -> str:
    attempt, op = min(attempts, key=lambda one: one[0].rank())
    return f"nearest at {place(op.loc, module.name)}: {(attempt.differences or [otherwise(op)])[0]}"


def miss_of_pair(rule: Rule, module: Module, functions: Sequence[Op], purity: pure.Purity) -> str:
    sides, ops = rule.sides, [op for function in functions for op in walk(function)]
    root = function_of(sides.before).body.terminator.operands[0]
    assert root.op
    position, attempts = root.op.results.index(root), []
    for op in (op for op in ops if op.name == root.op.name and position < len(op.results)):
        comparison = _Comparison(sides.is_generic, purity)
        attempts.append((comparison.of(root, op.results[position], _Attempt()), op))
    if not attempts:
        near = difflib.get_close_matches(root.op.name, sorted({op.name for op in ops}), 1, 0.8)
        return f"the program has no '{root.op.name}'" + "".join(f", but it has '{name}'" for name in near)

    def obstacle(op: Op) -> str:
        for types, why in rule.instances.refused.items():
            if op.results[position].type in types:
                return f"at its types, {why}"
        if not sides.is_generic and any(op in outer.body.ops for outer in ops if outer.maps is not None):
            return "it is in a linalg body, where only a generic rule matches"
        return "the condition is not known to be true" if sides.when else "a size or a region differs"

    return _nearest(attempts, module, obstacle)


class _Comparison:
    def __init__(self, is_generic: bool, purity: pure.Purity) -> None:
        self.is_generic, self.purity, self.steps = is_generic, purity, 0

    def of(self, wanted: Value, given: Value, attempt: _Attempt) -> _Attempt:
        ours, theirs, self.steps = wanted.op, given.op, self.steps + 1
        if not self.is_generic and not is_instance(wanted.type, given.type):
            attempt.differences.append(
                f"the type is {given.type}, not {wanted.type}, and the rule is not generic"
            )
        if ours is None or self.steps > _MOST_STEPS:
            if attempt.bound.setdefault(wanted, given) is not given and ours is None:
                attempt.differences.append("the rule uses one value twice, where the program has two")
            return attempt
        if theirs is None or theirs.name != ours.name or len(theirs.operands) != len(ours.operands):
            found = f"'{theirs.name}' of {len(theirs.operands)}" if theirs else "an argument"
            found = found.rpartition(" of ")[0] if theirs and theirs.name != ours.name else found
            attempt.differences.append(f"an operand is {found}, not '{ours.name}'")
            return attempt
        attempt.agreeing += 1
        attempt.differences += self._differences(ours, theirs)
        tried = []
        for step in (1, -1)[: 1 + info(ours).commutative]:
            one = attempt.copy()
            for x, y in zip(ours.operands, theirs.operands[::step]):
                one = self.of(x, y, one)
            tried.append(one)
        return min(tried, key=_Attempt.rank)

    def _differences(self, ours: Op, theirs: Op) -> Iterator[str]:
        retyping = Retyping(exact={ours.result.type: theirs.result.type} if self.is_generic else {})
        if theirs.tags:
            yield f"'{theirs.name}' has the discardable attribute '{next(iter(theirs.tags))}', so it stays"
        elif theirs.foreign is not None or theirs.name == pure.CALL:
            name = f"@{theirs.attrs['callee'].name}" if "callee" in theirs.attrs else theirs.name
            wanted, given = pure.spell_attributes(ours), pure.spell_attributes(theirs)
            with contextlib.suppress(Unfit):
                wanted = retyping.attributes(ours)
            if wanted != given:
                yield f"'{name}' has {given or 'no attributes'}, not {wanted or 'none'}"
            if not self.purity.holds_for(theirs):
                yield f"'{name}' is taken to have effects; if it has none, give --pure {name}"
        else:
            for key, value in ours.attrs.items():
                if (given := _shown(theirs.attrs.get(key))) != (wanted := _shown(value)):
                    yield f"'{ours.name}' has {key} {given}, not {wanted}"


def _shown(attribute: Any) -> str:
    """A number without its type, which is compared apart."""
    if isinstance(attribute, Dense) and len(attribute.bits) == 1:
        return str(from_bits(attribute.bits[0], element_of(attribute.type)))
    if isinstance(attribute, Number):
        return str(from_bits(attribute.bits, attribute.type))
    return spelled(attribute)


def miss_of_egglog(rule: Command, module: Module, encoded: Sequence[Encoded]) -> str:
    """The rule's first term is compared with the terms of the input, before any rule has run."""
    keyword, query, *_ = nested(rule.text)
    atoms = query if keyword == "rule" else [query]
    defined = {atom[1]: atom[2] for atom in atoms if atom[0] == "=" and isinstance(atom[1], str)}
    patterns = [atom[2] if atom[0] == "=" else atom for atom in atoms]
    if (root := next(filter(_is_term, patterns), None)) is None:
        return "it reads only tables, which have no such rows"
    attempts = [
        (_compared(root, term, one, dict(defined), _Attempt()), op)
        for one in encoded
        for term, op in one.lifter.origins.items()
        if one.terms.rows[term].head == root[0]
    ]
    if not attempts:
        return f"the program has no {root[0]} term" + "; --pure makes an unknown op one" * (root[0] == "Pure")
    return _nearest(attempts, module, lambda _: "its first term matches, but the rest of its query does not")


def _is_term(form: Any) -> bool:
    return isinstance(form, list) and form[0] in heads() and heads()[form[0]].sort in SORTS


def _compared(
    form: Any, term: Term, encoded: Encoded, defined: dict[str, Any], attempt: _Attempt
) -> _Attempt:
    form, row = defined.pop(form, form) if isinstance(form, str) else form, encoded.terms.rows[term]
    if isinstance(form, str) and form != "_" and attempt.bound.setdefault(form, term) != term:
        attempt.differences.append(f"{form} would stand for two terms")
    if not _is_term(form):
        return attempt
    if form[0] != row.head:
        attempt.differences.append(f"there is a {row.head} where the rule has {unnested(form)}")
        return attempt
    attempt.agreeing += 1
    for sort, wanted, given in zip(heads()[row.head].args, form[1:], row[1:]):
        if sort in SORTS:
            _compared(wanted, given, encoded, defined, attempt)
        elif isinstance(wanted, str) and wanted[0] in '"-0123456789':
            if wanted == to_egglog(sort, given):
                attempt.agreeing += 1
            else:
                attempt.differences.append(f"a {row.head} has {to_egglog(sort, given)}, not {wanted}")
    return attempt

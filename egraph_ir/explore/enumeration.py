"""Small terms over a few ops, grouped by their values on samples, and their spelling in MLIR."""

from __future__ import annotations

import functools
import hashlib
import itertools
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from egraph_ir.errors import Error
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.dialects.arith import INT_PREDICATES
from egraph_ir.ir.elements import Elements, masked, wrapped
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.table import OPS
from egraph_ir.ir.types import I1, I64, INDEX, Int

CONSTANTS = (0, 1, -1)
VARIABLES, CONDITION = "xyz", "c"
_DRAWS = 64  # samples of each kind, beside the corners

# The ops on one integer type that Z3 has a formula for.
_SIGNED = ("min", "max", "shr", "div", "rem", "ceildiv")
_BINARY = ["add", "sub", "mul", "and", "or", "xor", "shl", "floordivs"]
_BINARY += [name + sign for name in _SIGNED for sign in "su"]
SUPPORTED = (*(f"arith.{name}i" for name in _BINARY), "arith.cmpi", "arith.select", "math.absi")


class Operator(NamedTuple):
    name: str
    inputs: tuple[Int, ...]
    output: Int
    predicate: str = ""

    @property
    def word(self) -> str:
        return self.predicate or self.name.partition(".")[2]

    @property
    def commutes(self) -> bool:
        return OPS[self.name].commutative or self.predicate in ("eq", "ne")


class Term:
    """A variable, a constant or an op. Equal terms are one object."""

    def __init__(self, of: Int, head: Operator | str | int, operands: tuple[Term, ...] = ()) -> None:
        self.type, self.head, self.operands = of, head, operands
        self.parts: frozenset[Term] = frozenset((self,)).union(*(one.parts for one in operands))
        self.variables = sorted(part.head for part in self.parts if isinstance(part.head, str))
        self.size = sum(bool(part.operands) for part in self.parts)  # in ops, each counted once
        self.cost = len(self.parts) - len(self.variables)  # as `--cost ops` has it, with the constants

    def __str__(self) -> str:
        if not isinstance(self.head, Operator):
            return str(self.head)
        return f"{self.head.word}({', '.join(map(str, self.operands))})"

    def shape(self, names: dict[str, str]) -> str:
        """The term with other variables, and the same for each order of commuting operands."""
        if not isinstance(self.head, Operator):
            return names.get(str(self.head), str(self.head))
        operands = [one.shape(names) for one in self.operands]
        return f"{self.head.word}({','.join(sorted(operands) if self.head.commutes else operands)})"


class Candidate(NamedTuple):
    """On the samples, `after` has the value of `before` wherever that is defined, and it is smaller."""

    before: Term
    after: Term


def integer_type(name: str) -> Int:
    if name == "index":
        return INDEX
    if not isinstance(name, str) or not re.fullmatch(r"i[1-9]\d?", name) or int(name[1:]) > 64:
        raise Error(
            f"rules are discovered for i1 to i64 and index, where Z3 can prove them, not for {name!r}"
        )
    return Int(int(name[1:]))


def operators(names: Iterable[str], of: Int) -> list[Operator]:
    found = []
    for name in names:
        if name not in SUPPORTED or (name, of) == ("math.absi", INDEX):
            raise Error(f"cannot discover rules for {name!r} on {of}; choose from {', '.join(SUPPORTED)}")
        if name == "arith.cmpi":  # the other predicates are these with their operands swapped
            found += [Operator(name, (of, of), I1, one) for one in INT_PREDICATES if "g" not in one]
        else:
            inputs = {"arith.select": (I1, of, of), "math.absi": (of,)}.get(name, (of, of))
            found.append(Operator(name, inputs, of))
    if not found:
        raise Error("name at least one op")
    return sorted(set(found), key=lambda one: (SUPPORTED.index(one.name), one.predicate))


class Enumeration:
    """Terms of up to `most` ops and constants. Only those that no rule would shrink become operands."""

    def __init__(self, ops: Sequence[Operator], of: Int, most: int) -> None:
        self._most = most
        self._ops, self.values = ops, dict[Term, Elements]()  # of the terms that may be operands
        self._alike: dict[bytes, list[Term]] = {}  # by their values
        self._made: dict[tuple[Operator, tuple[Term, ...]], Term] = {}
        # Each group is some ops, with all the ops that they use.
        self._groups: dict[frozenset[Term], tuple[Term, ...]] = {frozenset(): ()}
        self._shapes: set[str] = set()
        self._table: tuple[list[Term], np.ndarray, np.ndarray]
        samples = _samples(of)
        constants = [(of, of.wrap(number)) for number in CONSTANTS]
        leaves = [(of, name, column) for name, column in zip(VARIABLES, samples)]
        if of != I1 and any(I1 in (*op.inputs, op.output) for op in ops):
            leaves.append((I1, CONDITION, np.random.default_rng(0).integers(-1, 1, samples.shape[1])))
            constants += [(I1, 0), (I1, -1)]
        for own, name, column in leaves:
            self._keep(Term(own, name), Elements(wrapped(column, own)))
        for own, number in dict.fromkeys(constants):
            self._keep(Term(own, number), Elements(np.full(samples.shape[1], number)))
        self._leaves = list(self.values)

    @property
    def held_bytes(self) -> int:
        """Roughly. A term's values are held twice."""
        return 9000 * len(self.values) + 500 * len(self._groups)

    def grow(self) -> Iterator[Candidate | None]:
        """An item for each term with one more op than the last call's: the rule that it suggests, if any."""
        known = list(self.values)
        values = [self.values[term] for term in known]
        self._table = known, np.array([one.values for one in values]), np.array([one.mask for one in values])
        groups, self._groups = self._groups, {}
        for group in groups.values():
            is_last = _cost(group) + 1 == self._most
            for op, operands in self._applications(group, whole=is_last):
                if (term := self._made.get((op, operands))) is None:
                    term = Term(op.output, op, operands)
                    if term.size <= len(group) or term.cost > self._most:
                        continue
                    yield self._visit(term)
                if term in self.values and term not in group and _cost((*group, term)) < self._most:
                    self._groups.setdefault(frozenset((*group, term)), (*group, term))

    def _applications(
        self, group: tuple[Term, ...], *, whole: bool
    ) -> Iterator[tuple[Operator, tuple[Term, ...]]]:
        """Each op on operands from the group and the leaves. `whole` keeps those that use it all."""
        used = {operand for term in group for operand in term.operands}
        roots = set(group) - used if whole else set()
        pool = sorted((*group, *self._leaves), key=lambda x: (-x.size, isinstance(x.head, int), str(x)))
        for op in self._ops:
            pools = [[term for term in pool if term.type == of] for of in op.inputs]
            choices = (
                itertools.combinations_with_replacement(pools[0], 2)
                if op.commutes
                else itertools.product(*pools)
            )
            yield from ((op, one) for one in choices if roots.issubset(one) and any(x.variables for x in one))

    def _visit(self, term: Term) -> Candidate | None:
        is_last = term.cost == self._most
        own = [name for name in term.variables if name != CONDITION]
        is_first_naming = VARIABLES.startswith("".join(own))
        if is_last and not is_first_naming:
            return None
        assert isinstance(term.head, Operator)
        values = _evaluated(term.head, [self.values[one] for one in term.operands])
        if values.poison is not None and values.poison.all():
            return None
        if (smaller := self._smaller(term, values)) is None:
            if not is_last:
                self._made[term.head, term.operands] = term
                self._keep(term, values)
            return None
        shape = min(term.shape(dict(zip(own, order))) for order in itertools.permutations(own))
        if not is_first_naming or shape in self._shapes:
            return None
        self._shapes.add(shape)
        return Candidate(term, smaller)

    def _smaller(self, term: Term, values: Elements) -> Term | None:
        """A smaller term with these values. Its operands are at hand, so its rule makes no new e-class."""
        found = self._alike.get(_fingerprint(term.type, values), [])
        if values.poison is not None:  # a refinement may have any value where the term has none
            known, table, masks = self._table
            rows = np.arange(len(known))
            for lanes in np.split(np.flatnonzero(~values.poison)[::-1], [2, 16]):
                part = np.ix_(rows, lanes)
                rows = rows[((table[part] == values.values[lanes]) & ~masks[part]).all(axis=1)]
            found = [known[row] for row in rows]
        fitting = (
            one
            for one in found
            if one.type == term.type
            and one.size < term.size
            and (one.cost < term.cost or not one.size)
            and set(one.variables) <= set(term.variables)
            and all(operand in term.parts or not operand.operands for operand in one.operands)
        )
        return min(fitting, key=lambda one: (one.cost, one.size), default=None)

    def _keep(self, term: Term, values: Elements) -> None:
        self.values[term] = values
        self._alike.setdefault(_fingerprint(term.type, values), []).append(term)


def _cost(terms: Iterable[Term]) -> int:
    return len({part for term in terms for part in term.parts if not isinstance(part.head, str)})


def _samples(of: Int) -> np.ndarray:
    """A row for each variable: all corners, then small numbers, shift amounts and any numbers."""
    half, pick = 1 << of.width - 1, random.Random(0)
    columns = list(itertools.product((0, 1, -1, 2, -half, half - 1), repeat=len(VARIABLES)))
    small, amounts, every = (-8, 8), (0, of.width - 1), (-half, half - 1)
    for spans in ([small], [every], [every, amounts], [every, amounts, small]):
        columns += [tuple(pick.randint(*pick.choice(spans)) for _ in VARIABLES) for _ in range(_DRAWS)]
    return np.array(columns, np.int64).T


def _evaluated(op: Operator, operands: Sequence[Elements]) -> Elements:
    """A sample on which a division is undefined counts as poison, so that the others keep their values."""
    attrs = {"predicate": Number(INT_PREDICATES.index(op.predicate), I64)} if op.predicate else {}
    if not OPS[op.name].traps:
        return evaluate(op.name, attrs, operands, op.inputs, [op.output])[0]
    a, b = operands
    overflows = op.name.endswith("si") & (a.values == -(1 << op.output.width - 1)) & (b.values == -1)
    unsafe = (b.values == 0) | overflows | a.mask | b.mask
    safe = [Elements(np.where(unsafe, 1, one.values)) for one in operands]
    return masked(evaluate(op.name, attrs, safe, op.inputs, [op.output])[0].values, unsafe)


def _fingerprint(of: Int, values: Elements) -> bytes:
    data = values.values.astype(np.int64).tobytes()
    if values.poison is not None:
        data = np.where(values.poison, 0, values.values).astype(np.int64).tobytes() + values.poison.tobytes()
    return hashlib.sha1(data).digest() + bytes([of.width])


def function(name: str, terms: Sequence[Term], arguments: Sequence[Term] | None = None) -> str:
    """A function that returns each term. Each has variables of its own: its own or those of `arguments`."""
    lines, parameters = list[str](), list[str]()

    @functools.cache
    def value(term: Term, copy: str) -> str:
        if isinstance(term.head, str):
            return f"%{term.head}{copy}"
        if isinstance(term.head, int):
            text = f"arith.constant {term.head} : {term.type}"
        else:
            words = filter(None, [term.head.predicate, *(value(x, copy) for x in term.operands)])
            text = f"{term.head.name} {', '.join(words)} : {term.head.inputs[-1]}"
        lines.append(f"  %{len(lines)} = {text}\n")
        return f"%{len(lines) - 1}"

    copies = [str(n) if len(terms) > 1 else "" for n in range(len(terms))]
    for term, copy in zip(arguments or terms, copies):
        leaves = sorted((part for part in term.parts if isinstance(part.head, str)), key=str)
        parameters += [f"{value(leaf, copy)}: {leaf.type}" for leaf in leaves]
    results, types = ", ".join(map(value, terms, copies)), ", ".join(str(term.type) for term in terms)
    head = f"func.func @{name}({', '.join(parameters)}) -> {f'({types})' if len(terms) > 1 else types}"
    return f"{head} {{\n{''.join(lines)}  return {results} : {types}\n}}\n"

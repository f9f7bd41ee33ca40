"""Affine expressions and maps.

A map's symbols are numbered after its dimensions, so variable `n` stands for operand `n`.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from egraph_ir.ir.interned import Interned
from egraph_ir.ir.types import INDEX


class Var(NamedTuple):
    position: int


class Apply(NamedTuple):
    operator: str  # a key of OPERATORS
    left: Expr
    right: Expr


Expr = int | Var | Apply

# These serve Python's integers and NumPy's arrays alike.
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": lambda a, b: a + b,
    "*": lambda a, b: a * b,
    "floordiv": lambda a, b: a // b,
    "ceildiv": lambda a, b: -(-a // b),
    "mod": lambda a, b: a % b,
}
_PROBES = [(base, shift) for base in (3, 5, 7, 11) for shift in (0, 29, 55, 61)]  # large and small values


def combine(operator: str, left: Expr, right: Expr) -> Expr:
    """`left operator right`, with constants and units worked out."""
    if operator in "+*" and isinstance(left, int):
        left, right = right, left
    if isinstance(right, int):
        if isinstance(left, int) and (operator in "+*" or right > 0):
            return INDEX.wrap(int(OPERATORS[operator](left, right)))
        if (operator, right) in (("*", 0), ("mod", 1)):
            return 0
        if right == (0 if operator == "+" else 1):
            return left
    return Apply(operator, left, right)


def divides_by_constants(expr: Expr) -> bool:
    """Whether every divisor is a positive constant, so that the expression is always defined."""
    if not isinstance(expr, Apply):
        return True
    is_safe = expr.operator in "+*" or (isinstance(expr.right, int) and expr.right > 0)
    return is_safe and divides_by_constants(expr.left) and divides_by_constants(expr.right)


def evaluate(expr: Expr, values: Sequence[Any]) -> Any:
    if isinstance(expr, Apply):
        return OPERATORS[expr.operator](evaluate(expr.left, values), evaluate(expr.right, values))
    return values[expr.position] if isinstance(expr, Var) else expr


def substitute(expr: Expr, values: Sequence[Any], apply: Callable[[str, Any, Any], Any] = combine) -> Any:
    """The expression on these values, where `apply` computes each operator from its name and its sides."""
    if isinstance(expr, Apply):
        left, right = substitute(expr.left, values, apply), substitute(expr.right, values, apply)
        return apply(expr.operator, left, right)
    return values[expr.position] if isinstance(expr, Var) else expr


def variables(expr: Expr) -> Iterator[int]:
    if isinstance(expr, Apply):
        yield from variables(expr.left)
        yield from variables(expr.right)
    elif isinstance(expr, Var):
        yield expr.position


def operator_count(expr: Expr, inner: Sequence[int] = ()) -> int:
    """The operators in an expression, in which variable `n` stands for one with `inner[n]` of them."""
    if isinstance(expr, Apply):
        return 1 + operator_count(expr.left, inner) + operator_count(expr.right, inner)
    return inner[expr.position] if inner and isinstance(expr, Var) else 0


@functools.lru_cache(maxsize=4096)
def plain_variable(expr: Expr) -> int | None:
    """The variable that an expression only passes on, as `(d0 + 1) - 1` does, which MLIR simplifies."""
    if not isinstance(expr, Apply):
        return expr.position if isinstance(expr, Var) else None
    used = set(variables(expr))
    count = max(used, default=0) + 1
    points = [[pow(base, 97 + n, (1 << 61) - 1) >> shift for n in range(count)] for base, shift in _PROBES]
    try:
        return next((n for n in used if all(evaluate(expr, point) == point[n] for point in points)), None)
    except ZeroDivisionError:
        return None


class AffineMap(Interned):
    dims: int
    results: tuple[Expr, ...]
    symbols: int = 0

    @functools.cached_property
    def positions(self) -> list[int | None]:
        """For each result, the dimension that it is, or None if it is no plain one. Do not change it."""
        return [result.position if isinstance(result, Var) else None for result in self.results]

    @staticmethod
    @functools.cache
    def identity(rank: int) -> AffineMap:
        return AffineMap.picking(rank, range(rank))

    @staticmethod
    def picking(dims: int, positions: Sequence[int]) -> AffineMap:
        return AffineMap(dims, tuple(map(Var, positions)))

    @functools.cached_property
    def is_identity(self) -> bool:
        return self.positions == list(range(self.dims))

    @functools.cached_property
    def is_permutation(self) -> bool:
        return len(self.results) == self.dims and set(self.positions) == set(range(self.dims))

    @functools.lru_cache(maxsize=4096)  # noqa: B019
    def after(self, first: AffineMap) -> AffineMap:
        """The map that applies `first` and then this one."""
        return AffineMap(first.dims, tuple(substitute(x, first.results) for x in self.results), first.symbols)

    @functools.lru_cache(maxsize=4096)  # noqa: B019
    def spelling(self) -> str:
        """The map without its `affine_map<>`, as `parse_map` reads it."""
        dims = [f"d{n}" for n in range(self.dims)]
        symbols = [f"s{n}" for n in range(self.symbols)]
        listed = f"[{', '.join(symbols)}]" if symbols else ""
        return (
            f"({', '.join(dims)}){listed} -> ({', '.join(_spell(x, dims + symbols) for x in self.results)})"
        )

    def __str__(self) -> str:
        return f"affine_map<{self.spelling()}>"


def _spell(expr: Expr, names: list[str]) -> str:
    if isinstance(expr, Apply):
        return f"({_spell(expr.left, names)} {expr.operator} {_spell(expr.right, names)})"
    return names[expr.position] if isinstance(expr, Var) else str(expr)


@functools.lru_cache(maxsize=4096)
def parse_map(text: str) -> AffineMap:
    """Read a map as MLIR prints it: `(d0, d1)[s0] -> (d0 + s0, d1 mod 4)`."""
    header, _, body = text.partition("->")
    dims, symbols = header.count("d"), header.count("s")
    tokens = re.findall(r"\w+|\S", body)[:0:-1]

    def atom() -> Expr:
        token = tokens.pop()
        if token == "-":
            return combine("*", atom(), -1)
        if token == "(":
            inner = total()
            tokens.pop()
            return inner
        return int(token) if token.isdigit() else Var(int(token[1:]) + dims * (token[0] == "s"))

    def product() -> Expr:
        expr = atom()
        while tokens[-1] in ("*", "floordiv", "ceildiv", "mod"):
            expr = combine(tokens.pop(), expr, atom())
        return expr

    def total() -> Expr:
        expr = product()
        while tokens[-1] in "+-":
            sign = 1 if tokens.pop() == "+" else -1
            expr = combine("+", expr, combine("*", product(), sign))
        return expr

    results = []
    while tokens and tokens[-1] != ")":
        results.append(total())
        tokens.pop()
    return AffineMap(dims, tuple(results), symbols)


def renumbered(results: Sequence[Expr], order: Sequence[int], symbols: int) -> AffineMap:
    """The map with these results over just the variables in `order`, of which the last are symbols."""
    new: list[Expr] = [Var(order.index(n)) if n in order else 0 for n in range(max(order, default=0) + 1)]
    return AffineMap(len(order) - symbols, tuple(substitute(result, new) for result in results), symbols)


def regrouping(groups: list[list[int]], wide: Sequence[int | None], *, expands: bool) -> AffineMap | None:
    """The map of an expansion to the shape `wide`, or of a collapse from it, if that map is static."""
    spread = [[dim for dim in group if wide[dim] != 1] or group[:1] for group in groups]
    if any(wide[dim] in (None, 0) for group in spread for dim in group[1:]):
        return None
    return _linearizing(spread, wide) if expands else _delinearizing(spread, wide)


def _linearizing(groups: list[list[int]], shape: Sequence[int | None]) -> AffineMap:
    results = []
    for group in groups:
        index: Expr = 0
        for dim in group:
            index = combine("+", combine("*", index, shape[dim] or 0), Var(dim))
        results.append(index)
    return AffineMap(len(shape), tuple(results))


def _delinearizing(groups: list[list[int]], shape: Sequence[int | None]) -> AffineMap:
    results: list[Expr] = [0] * len(shape)
    for position, (outermost, *inner) in enumerate(groups):
        stride = 1
        for dim in reversed(inner):
            results[dim] = combine("mod", combine("floordiv", Var(position), stride), shape[dim] or 0)
            stride *= shape[dim] or 0
        results[outermost] = combine("floordiv", Var(position), stride)
    return AffineMap(len(groups), tuple(results))

"""Affine expressions as sums of multiples of atoms, simplified by the ranges of their variables."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir.affine import Apply, Expr, Var, combine

# The coefficient of each variable, quotient or remainder. The constant is the coefficient of 1.
Sum = dict[Expr, int]
Sizes = Sequence[int | None]  # variable n runs from 0 to just below size n


def as_sum(expr: Expr, sizes: Sizes) -> Sum:
    if isinstance(expr, Var):
        return {} if sizes[expr.position] == 1 else {expr: 1}
    if not isinstance(expr, Apply):
        return {1: expr} if expr else {}
    left, right = as_sum(expr.left, sizes), as_sum(expr.right, sizes)
    if expr.operator == "+":
        return _rejoined(_added(left, right), sizes)
    factor = right.get(1, 0) if right.keys() <= {1} else None
    if expr.operator == "*" and factor is not None:
        return _added({}, left, factor)
    if expr.operator in ("floordiv", "mod") and factor is not None and factor > 0:
        return _divided(expr.operator, left, factor, sizes)
    return {Apply(expr.operator, as_expr(left), as_expr(right)): 1}


def as_expr(terms: Sum) -> Expr:
    """Equal sums give equal expressions."""
    expr: Expr = 0
    for atom in sorted(terms, key=lambda atom: (atom == 1, isinstance(atom, Apply), repr(atom))):
        expr = combine("+", expr, combine("*", atom, terms[atom]))
    return expr


def simplified(expr: Expr, sizes: Sizes) -> Expr:
    return as_expr(as_sum(expr, sizes)) if not isinstance(expr, int) else expr


def bounds(terms: Sum, sizes: Sizes) -> tuple[int, int] | None:
    """The least and the greatest value, if the sizes tell."""
    low = high = 0
    for atom, times in terms.items():
        if (ends := _atom_bounds(atom, sizes)) is None:
            return None
        low, high = low + min(end * times for end in ends), high + max(end * times for end in ends)
    return low, high


def _atom_bounds(atom: Expr, sizes: Sizes) -> tuple[int, int] | None:
    if isinstance(atom, Var):
        return (0, size - 1) if (size := sizes[atom.position]) else None
    if not isinstance(atom, Apply):
        return 1, 1
    if atom.operator not in ("floordiv", "mod") or not isinstance(atom.right, int) or atom.right <= 0:
        return None
    if atom.operator == "mod":
        return 0, atom.right - 1
    inner = bounds(as_sum(atom.left, sizes), sizes)
    return inner and (inner[0] // atom.right, inner[1] // atom.right)


def _added(left: Sum, right: Sum, times: int = 1) -> Sum:
    total = dict(left)
    for atom, coefficient in right.items():
        total[atom] = total.get(atom, 0) + coefficient * times
    return {atom: coefficient for atom, coefficient in total.items() if coefficient}


def _divided(operator: str, terms: Sum, divisor: int, sizes: Sizes) -> Sum:
    """Multiples of the divisor leave the division, and what is left may be too small to need one."""
    whole = {atom: times // divisor for atom, times in terms.items() if atom == 1 or times % divisor == 0}
    rest = _added(terms, whole, -divisor)
    ends = bounds(rest, sizes)
    if ends and ends[0] // divisor == ends[1] // divisor:
        quotient: Sum = {1: ends[0] // divisor}
        return _added(rest, quotient, -divisor) if operator == "mod" else _added(_added({}, whole), quotient)
    atom: Sum = {Apply(operator, as_expr(rest), divisor): 1}
    return atom if operator == "mod" else _added(atom, whole)


def _rejoined(terms: Sum, sizes: Sizes) -> Sum:
    """(x floordiv n) * n + x mod n = x"""
    for atom, times in terms.items():
        if isinstance(atom, Apply) and atom.operator == "mod" and isinstance(atom.right, int):
            quotient = Apply("floordiv", atom.left, atom.right)
            if atom.right > 0 and terms.get(quotient) == times * atom.right:
                rest = {other: n for other, n in terms.items() if other not in (atom, quotient)}
                return _rejoined(_added(rest, as_sum(atom.left, sizes), times), sizes)
    return terms

"""Taking the operands of loops, affine branches and affine accesses into their attributes."""

from __future__ import annotations

from egraph_ir.ir.affine import AffineMap, Apply, Expr, Var, parse_map, renumbered, substitute, variables
from egraph_ir.ir.attributes import Verbatim
from egraph_ir.ir.flow import affine_bounds, affine_condition, loop_ranges
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import SEGMENTS, Mixed, constant_of
from egraph_ir.rebuild.control.loops import initial_values, set_ranges
from egraph_ir.rebuild.edits import Edits

_LARGEST = 1 << 31  # constants stay small enough that MLIR's own folding of a map cannot overflow
_MOST_OPS = 16  # behind one operand, so that a map stays readable
_SUM, _DIFFERENCE, _PRODUCT = (parse_map(f"()[s0, s1] -> (s0 {operator} s1)") for operator in "+-*")
_SUMS = {"arith.addi": _SUM, "arith.subi": _DIFFERENCE}


def absorb_constants(_: Edits, loop: Op) -> bool:
    count = len(loop.operands)
    lower, upper, steps = loop_ranges(loop)
    set_ranges(loop, [[*map(_static, lower)], [*map(_static, upper)], [_static(step, 1) for step in steps]])
    return len(loop.operands) < count


def _static(bound: Mixed, least: int = -_LARGEST) -> Mixed:
    number = None if isinstance(bound, int) else constant_of(bound)
    return number if number is not None and least <= number < _LARGEST else bound


def compose(_: Edits, op: Op) -> bool:
    before = op.operands
    if op.name == "affine.for":
        (lower, first), (upper, second) = (_composed(*bound) for bound in affine_bounds(op))
        op.attrs |= {"lowerBoundMap": lower, "upperBoundMap": upper}
        op.attrs[SEGMENTS] = (len(first), len(second), len(op.results))
        op.operands = first + second + initial_values(op)
    elif op.name == "affine.parallel":
        count = op.attrs["lowerBoundsMap"].dims + op.attrs["lowerBoundsMap"].symbols
        op.attrs["lowerBoundsMap"], first = _composed(op.attrs["lowerBoundsMap"], before[:count])
        op.attrs["upperBoundsMap"], second = _composed(op.attrs["upperBoundsMap"], before[count:])
        op.operands = first + second
    elif op.name == "affine.if":
        sides, equalities = affine_condition(op)
        sides, op.operands = _composed(sides, op.operands)
        op.attrs["condition"] = _integer_set(sides, equalities)
    else:
        leading = 1 + op.name.endswith("store")
        op.attrs["map"], indices = _composed(op.attrs["map"], op.operands[leading:])
        op.operands = op.operands[:leading] + indices
    return op.operands != before


def _integer_set(sides: AffineMap, equalities: list[bool]) -> Verbatim:
    header, _, body = sides.spelling().partition(" -> ")
    tests = [f"{side} {'==' if equal else '>='} 0" for side, equal in zip(body[1:-1].split(", "), equalities)]
    return Verbatim(f"affine_set<{header} : ({', '.join(tests)})>")


def _composed(old: AffineMap, operands: list[Value]) -> tuple[AffineMap, list[Value]]:
    """The map over the values from which its operands are computed, each once."""
    found: dict[tuple[Value, bool], int] = {}  # a value, and whether it stands as a symbol

    def expand(value: Value, is_symbol: bool, is_deep: bool) -> Expr:
        if isinstance(number := _static(value), int):
            return number
        if not is_deep or value.op is None or (inner := _map_of(value.op)) is None:
            return Var(found.setdefault((value, is_symbol), len(found)))
        given = [expand(x, is_symbol or n >= inner.dims, True) for n, x in enumerate(value.op.operands)]
        return substitute(inner.results[0], given)

    given = [expand(x, n >= old.dims, _is_shallow(x)) for n, x in enumerate(operands)]
    results = [substitute(result, given) for result in old.results]
    if not all(map(_is_small, results)):
        return old, operands
    used = {position for result in results for position in variables(result)}
    kept = sorted((key for key, position in found.items() if position in used), key=lambda key: key[1])
    new = renumbered(results, [found[key] for key in kept], sum(is_symbol for _, is_symbol in kept))
    return new, [value for value, _ in kept]


def _map_of(op: Op) -> AffineMap | None:
    """An op as a map of its operands. One from `arith` is valid here only if all of them are symbols."""
    if op.tags or op.foreign is not None:
        return None
    if op.name == "arith.muli" and any(isinstance(_static(operand), int) for operand in op.operands):
        return _PRODUCT
    return op.attrs["map"] if op.name == "affine.apply" else _SUMS.get(op.name)


def _is_shallow(value: Value) -> bool:
    waiting = [value]
    for _ in range(_MOST_OPS):
        waiting = [x for x in waiting if x.op and _map_of(x.op)]
        if not waiting:
            return True
        waiting += waiting.pop().op.operands  # type: ignore[union-attr]
    return False


def _is_small(expr: Expr) -> bool:
    if isinstance(expr, Apply):
        return _is_small(expr.left) and _is_small(expr.right)
    return isinstance(expr, Var) or abs(expr) < _LARGEST

"""Building conditions on sizes and indices. What is static, or already asserted, builds nothing."""

from __future__ import annotations

import functools
import operator
from collections import ChainMap
from collections.abc import Sequence
from typing import Any

from egraph_ir.ir.affine import AffineMap, Expr, Var, combine, evaluate
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.info import Sizing
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed, constant_of, sizes_of, structured
from egraph_ir.ir.types import I1, I64, INDEX, Tensor, element_of, shape_of

Condition = Value | bool

_PREDICATES: dict[str, tuple[int, Any]] = {
    "==": (0, operator.eq),
    "<": (2, operator.lt),
    "<=": (3, operator.le),
}
_D0, _D1 = Var(0), Var(1)


class Conditions(Sizing):
    """`known` has each size that was asked for, and for an index another that it is known to equal."""

    def __init__(self, known: ChainMap[object, Mixed]) -> None:
        self.known, self.b = known, Builder([])

    def mixed(self, index: Mixed) -> Mixed:
        while isinstance(index, Value):
            if index in self.known:
                index = self.known[index]
            else:
                return index if (constant := constant_of(index)) is None else constant
        return index

    def extent(self, value: Value, dim: int) -> Mixed:
        while (op := value.op) and op.maps is not None and shape_of(value.type)[dim] is None:
            value = structured(op).outs[op.results.index(value)]
        if (static := shape_of(value.type)[dim]) is not None:
            return static
        if op and op.name == "tensor.empty":
            return self.mixed(sizes_of(shape_of(value.type), op.operands)[dim])
        if (value, dim) not in self.known:
            name = "tensor.dim" if isinstance(value.type, Tensor) else "memref.dim"
            self.known[value, dim] = self.b.value(name, [value, self.b.index(dim)], INDEX)
        return self.mixed(self.known[value, dim])

    def shape(self, value: Value) -> list[Mixed]:
        return [self.extent(value, dim) for dim in range(len(shape_of(value.type)))]

    def entry(self, sizes: Value, dim: int) -> Value:
        size = self.b.value("tensor.extract", [sizes, self.b.index(dim)], element_of(sizes.type))
        return size if size.type == INDEX else self.b.value("arith.index_cast", [size], INDEX)

    def computed(self, expr: Expr, operands: Sequence[Mixed]) -> Mixed:
        if isinstance(expr, int | Var):
            return self.mixed(evaluate(expr, operands))
        left, right = self.computed(expr.left, operands), self.computed(expr.right, operands)
        if isinstance(left, int) and isinstance(right, int):
            return int(evaluate(combine(expr.operator, _D0, _D1), [left, right]))
        if expr.operator in "+*":
            name = "arith.addi" if expr.operator == "+" else "arith.muli"
            return self.b.value(name, map(self.b.index, (left, right)), INDEX)
        one = AffineMap(0, (combine(expr.operator, _D0, _D1),), 2)
        return self.b.value("affine.apply", map(self.b.index, (left, right)), INDEX, map=one)

    def combined(self, sign: str, sizes: Sequence[Mixed]) -> Mixed:
        if sign == "=":
            return sizes[0]
        expr = combine(sign, _D0, _D1)
        return functools.reduce(lambda *pair: self.computed(expr, pair), sizes) if sizes else 1

    def compare(self, left: Mixed, sign: str, right: Mixed) -> Condition:
        (predicate, holds), left, right = _PREDICATES[sign], self.mixed(left), self.mixed(right)
        if left is right or (isinstance(left, int) and isinstance(right, int)):
            return bool(holds(0, 0) if left is right else holds(left, right))
        operands = map(self.b.index, (left, right))
        return self.b.value("arith.cmpi", operands, I1, predicate=Number(predicate, I64))

    def joined(self, conditions: Sequence[Condition], *, either: bool) -> Condition:
        if any(one is either for one in conditions):
            return either
        name, open_ = "arith.ori" if either else "arith.andi", [c for c in conditions if isinstance(c, Value)]
        return functools.reduce(lambda *pair: self.b.value(name, pair, I1), open_) if open_ else not either

    def within(self, indices: Sequence[Mixed], sizes: Sequence[Mixed]) -> Condition:
        ends = [(self.compare(0, "<=", at), self.compare(at, "<", size)) for at, size in zip(indices, sizes)]
        return self.joined([one for pair in ends for one in pair], either=False)

    def flag(self, condition: Condition) -> Value:
        if isinstance(condition, Value):
            return condition
        return self.b.value("arith.constant", [], I1, value=Number(-condition, I1))

    def require(self, condition: Condition, message: str, unless_empty: Sequence[Mixed] = ()) -> None:
        if condition is not True:
            excuses = [self.compare(size, "==", 0) for size in unless_empty]
            if (condition := self.joined([condition, *excuses], either=True)) is not True:
                self.b.op("cf.assert", [self.flag(condition)], msg=message)

    def agree(self, op: Op, first: Sequence[Mixed], second: Sequence[Mixed]) -> None:
        for a, b in zip(first, second):
            self.require(self.compare(a, "==", b), f"the sizes in '{op.name}' contradict each other")
            old, new = sorted(map(self.mixed, (a, b)), key=lambda size: isinstance(size, Value))
            if isinstance(new, Value) and new is not old:
                self.known[new] = old

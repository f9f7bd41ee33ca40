"""The body of a kernel: the parts that its root reaches, each indexed from the kernel's loops."""

from __future__ import annotations

from collections.abc import Callable

from egraph_ir.ir import table
from egraph_ir.ir.affine import AffineMap, Expr, Var, plain_variable, variables
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Mixed
from egraph_ir.ir.types import I64, INDEX, Shape, Type, element_of, shape_of
from egraph_ir.pricing.alternative import ELEMENTWISE, OP_NAMES, Alternative, Choice, Key, Kind, Mode
from egraph_ir.pricing.views import source_map, without_unit_loops
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.rebuild.maps import affine_op
from egraph_ir.terms.graph import EClass, Node
from egraph_ir.terms.spelling import read_op

_PARTS = (Mode.INLINE, Mode.ACCESS)


class Body:
    def __init__(
        self, e: Emitter, loops: Shape, length: Callable[[int], Value], parts: Choice | None = None
    ) -> None:
        """`length` gives the size of a dynamic loop."""
        self.e, self.loops, self.length, self.choice = e, loops, length, parts or e.choice
        self._partial: dict[int | None, int | None] = {}  # the size of each loop that reads part of a tensor
        self.builder = Builder([], e.loc)
        self.loads: dict[Value, tuple[Value, AffineMap]] = {}  # each block argument's tensor and map
        self.accumulators: dict[int, Value] = {}
        self._made: dict[object, Op] = {}
        self._args: dict[tuple[Value, AffineMap], Value] = {}

    @property
    def ops(self) -> list[Op]:
        return self.builder.ops

    def accumulator(self, n: int, of: Type) -> Value:
        return self.accumulators.setdefault(n, Value(element_of(of), loc=self.e.loc))

    def element(self, eclass: EClass, alternative: Alternative, through: AffineMap) -> Value:
        """The element of an alternative's tensor at `through`. Chains are too long to recurse along."""
        done: dict[tuple[Alternative, AffineMap], Value] = {}
        waiting = [(eclass, alternative, through, root := without_unit_loops(through, self.loops))]
        while waiting:
            eclass, current, through, same = waiting[-1]
            if (current, same) in done:
                waiting.pop()
                continue
            view = source_map(current.node, self.e.graph) if current.node else None
            inner = view.after(through) if view else through
            if view:
                self._note_partial_loops(current.node, view, through, inner)
            inner_same = without_unit_loops(inner, self.loops) if view else same
            parts = [(need[0], self.choice[need]) for need in current.needs if need[1] in _PARTS]
            if missing := [(*part, inner, inner_same) for part in parts if (part[1], inner_same) not in done]:
                waiting += reversed(missing)
                continue
            given = [done[part, inner_same] for _, part in parts]
            is_move = view or current.kind in (Kind.SAME, Kind.REFINED)
            done[current, same] = given[0] if is_move else self._part(eclass, current, given, through, same)
        return done[alternative, root]

    def _note_partial_loops(self, node: Node, view: AffineMap, outer: AffineMap, inner: AffineMap) -> None:
        """A loop may index a longer dimension if it runs over a slice, or is what remains of `d0 + d1`."""
        if node.head == "ExtractSlice":
            sizes = zip(map(plain_variable, outer.results), node.sized.type.shape)
            self._partial |= {dim: size for dim, size in sizes if dim is not None and size}
        for position, result in zip(view.positions, inner.results):
            if position is None and (dim := plain_variable(result)) is not None:
                self._partial.setdefault(dim, self.loops[dim])

    def part(self, key: Key, through: AffineMap) -> Value:
        return self.element(key[0], self.choice[key], through)

    def _part(
        self,
        eclass: EClass,
        alternative: Alternative,
        given: list[Value],
        through: AffineMap,
        same: AffineMap,
    ) -> Value:
        e, node = self.e, alternative.node
        if alternative.kind is Kind.LOAD:
            return self._load(e.of(eclass), through, same)
        origin = e.sites.origins.get(node)
        self.builder.loc = origin.loc if origin else e.loc
        match node:
            case ("Const", of, bits):
                return e.constant(element_of(of.type), [bits])
            case ("Splat", _, scalar):
                return e.of(scalar)
            case ("Acc", of, n):
                return self.accumulator(n, of.type)
            case ("Iota", _, dim):
                return self._index(same.results[dim])
            case ("Extract" | "Dims" as head, of, source, _):
                return self._once(OP_NAMES[head], [e.of(source), *given], [element_of(of.type)], {}).result
        assert node.head in ELEMENTWISE
        name, attrs, n = read_op(node.op, node.flags)
        types = table.ELEMENTWISE[name].result_types(given[0].type, element_of(node.sized.type))
        return self._once(name, given, types, attrs).results[n]

    def _once(self, name: str, operands: list[Value], types: list[Type], attrs: dict[str, object]) -> Op:
        key = (name, *operands, *types, *attrs.items())
        if key not in self._made:
            self._made[key] = self.builder.op(name, operands, types, **attrs)  # type: ignore[arg-type]
        return self._made[key]

    def _load(self, tensor: Value, through: AffineMap, same: AffineMap) -> Value:
        arg = self._args.setdefault((tensor, same), Value(element_of(tensor.type), loc=self.e.loc))
        if arg not in self.loads:
            self.loads[arg] = self._trimmed(tensor, through), through
        return arg

    def _trimmed(self, tensor: Value, through: AffineMap) -> Value:
        """linalg wants a dimension that one loop indexes to be just as long as that loop."""
        shape, loops = shape_of(tensor.type), map(plain_variable, through.results)
        cut: dict[int, Mixed] = {
            dim: self.length(loop) if (size := self._partial[loop]) is None else size
            for dim, loop in enumerate(loops)
            if loop is not None and loop in self._partial
        }
        if all(size == shape[dim] for dim, size in cut.items()):
            return tensor
        return self.e.cut(tensor, {dim: (0, size, 1) for dim, size in cut.items()})

    def _index(self, expr: Expr) -> Value:
        if isinstance(expr, int):
            return self.e.index(expr)
        loops = {
            dim: self._once("linalg.index", [], [INDEX], {"dim": Number(dim, I64)}).result
            for dim in variables(expr)
        }
        if isinstance(expr, Var):
            return loops[expr.position]
        operands = [loops.get(dim, Value(INDEX)) for dim in range(len(self.loops))]
        return affine_op(self.builder, "affine.apply", [expr], operands)

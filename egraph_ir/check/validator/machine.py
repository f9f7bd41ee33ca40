"""Running a function on symbols. Both arms of a branch run, and their results are merged.

The conditions under which the interpreter finds a run undefined become requirements: those of the first
program are assumed, and those of the second must be proved. So each must be exactly the interpreter's.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from egraph_ir.check.interpreter import Program
from egraph_ir.check.interpreter.machine import Handlers
from egraph_ir.check.interpreter.memory import Owner
from egraph_ir.check.validator import arrays
from egraph_ir.check.validator.arrays import Array, Cell, Datum, Index, Memory, Ref, merged
from egraph_ir.check.validator.scalars import Elementwise, Scalar, check_element
from egraph_ir.check.validator.solver import Solver
from egraph_ir.check.validator.terms import FALSE, TRUE, Term, constant, every, some, truth
from egraph_ir.ir.elements import Unsupported
from egraph_ir.ir.info import Effects
from egraph_ir.ir.nodes import Block, Op, Region, Value, walk
from egraph_ir.ir.parts import Mixed, passed_values, switch_cases
from egraph_ir.ir.table import has_own_effect, info
from egraph_ir.ir.types import Float, Int, MemRef, Strided, Tensor, Type

DEEPEST_CALL = 50
DEEPEST_BRANCH = 34  # undecided conditions on one path
UNCHECKED_BRANCHES = 4  # below these, Z3 is asked whether an arm can be reached
FEW_POINTS = 64  # of an op whose requirements are stated at each point
Arm = Callable[["Frame"], list[Any]]
HANDLERS = Handlers()
runs = HANDLERS.runs


class Condition(NamedTuple):
    holds: Term
    failure: str  # in words
    op: Op | None
    assumed: int  # how many of its run's requirements came before it


@dataclass
class Run:
    """What one program's run has found."""

    program: Program
    solver: Solver
    first: Run | None  # the run of the program that this one is to refine
    unrolls: bool  # whether long static loops and reductions are unrolled, or summarized
    exact: bool  # whether fastmath flags are taken to change no rounding
    requirements: list[Condition] = field(default_factory=list)
    premises: list[Condition] = field(default_factory=list)  # of the model itself: proved, never assumed
    loops: list[Any] = field(default_factory=list)
    prepared: dict[Op, Any] = field(default_factory=dict)

    @property
    def assumptions(self) -> list[Term]:
        return [condition.holds for condition in (self.first or self).requirements]

    def mark(self) -> Callable[[], None]:
        """A way to forget all that is found from now on."""
        marks = [(found, len(found)) for found in (self.requirements, self.premises, self.loops)]

        def forget() -> None:
            for found, count in marks:
                del found[count:]

        return forget

    def elementwise(self, op: Op) -> Elementwise:
        if op not in self.prepared:
            self.prepared[op] = Elementwise(op, exact=self.exact)
        return self.prepared[op]


class Frame:
    """The state on one path, which `guard` describes."""

    def __init__(self, run: Run, memory: Memory) -> None:
        self.run, self.memory, self.guard = run, memory, TRUE
        self.values: dict[Value, Any] = {}
        self.callers: tuple[tuple[str, ...], ...] = ()
        self.op: Op | None = None
        self.point: Index | None = None  # in the body of an op that runs at many points
        self.records = True
        self.is_guess = False  # then any result will do that is a function of the operands' values
        self.branches = self.inductions = 0

    def under(self, condition: Term) -> Frame:
        inner = copy.copy(self)
        inner.guard, inner.values, inner.memory = self.guard & condition, dict(self.values), dict(self.memory)
        return inner

    def require(self, holds: Term, failure: str) -> None:
        """The run is undefined unless this holds."""
        self._note(self.run.requirements, holds, failure)

    def presume(self, holds: Term, failure: str) -> None:
        """The model is only right if this holds."""
        self._note(self.run.premises, holds, failure)

    def _note(self, conditions: list[Condition], holds: Term, failure: str) -> None:
        if self.records and (holds := ~self.guard | holds) is not TRUE:
            conditions.append(Condition(holds, failure, self.op, len(self.run.requirements)))

    def require_shape(self, shape: Sequence[Term], expected: Sequence[Term | int | None]) -> None:
        same = every(size.equals(other) for size, other in zip(shape, expected) if other is not None)
        self.require(same & truth(len(shape) == len(expected)), "sizes contradict each other")

    def defined(self, scalar: Scalar) -> Term:
        self.require(~scalar.poison, "an index, a size or a condition is poison")
        return scalar.value

    def integers(self, values: Iterable[Mixed]) -> list[Term]:
        return [constant(x) if isinstance(x, int) else self.defined(self.values[x]) for x in values]

    def read(self, source: Datum) -> Array:
        """A scalar is an array of rank 0."""
        if not isinstance(source, Ref):
            return source if isinstance(source, Array) else arrays.uniform(source)
        is_live = every(~when | self.memory[root].is_live for root, when in source.roots.items())
        if is_live is not TRUE:
            self.presume(is_live, "a buffer is used after it was freed")
        return source.get(self.memory)

    def write(self, target: Array | Ref, new: Array) -> Array | None:
        """The new tensor, or nothing once a memref holds it."""
        if isinstance(target, Array):
            return new
        self.read(target)
        is_read_only = some(when for root, when in target.roots.items() if root.read_only)
        is_empty = some(size.equals(0) for size in target.shape)
        self.presume(~is_read_only | is_empty, "a read-only buffer is written")
        target.put(self.memory, new)
        return None

    def call(self, path: tuple[str, ...], arguments: Sequence[Datum]) -> list[Any]:
        body = self.run.program.body(path)
        if len(self.callers) > DEEPEST_CALL:
            raise Unsupported("recursion with no static bound")
        outer, before = (self.values, self.callers), set(self.memory)
        self.values, self.callers = {}, (*self.callers, path)
        results = self.region(body, arguments)
        for allocation, cell in self.memory.items():
            if allocation.owner is Owner.STACK and allocation not in before:
                self.memory[allocation] = cell._replace(is_live=FALSE)
        self.values, self.callers = outer
        return results

    def region(self, region: Region, arguments: Sequence[Datum]) -> list[Any]:
        return self._block(region[0], arguments) if region else []

    def _block(self, block: Block, arguments: Sequence[Datum]) -> list[Any]:
        """Run from a block to the end of its region."""
        while True:
            self.values.update(zip(block.args, arguments))
            self.run.solver.spend(len(block.ops))
            for op in block.ops[:-1]:
                self._execute(op)
            self.op = last = block.terminator
            if info(last).effects is not Effects.TERMINATOR:
                raise Unsupported(f"'{last.name}'")
            if not last.successors:
                return [self.values[operand] for operand in last.operands]
            passed = [[self.values[value] for value in values] for values in passed_values(last)]
            cases = self._cases(last)
            if any(when.kind != "constant" for when, _ in cases):
                jumps = [
                    (when, functools.partial(Frame._block, block=last.successors[n], arguments=passed[n]))
                    for when, n in cases
                ]
                return self.switch(jumps)
            taken = next(n for when, n in cases if when is TRUE)
            block, arguments = last.successors[taken], passed[taken]

    def _cases(self, jump: Op) -> list[tuple[Term, int]]:
        if jump.name == "cf.br":
            return [(TRUE, 0)]
        (flag,) = self.integers(jump.operands[:1])
        if jump.name == "cf.cond_br":
            return [(flag, 0), (TRUE, 1)]
        if (cases := switch_cases(jump)) is None:
            raise Unsupported("a switch with this many cases")
        return [*((flag.equals(case), n) for n, case in enumerate(cases, 1)), (TRUE, 0)]

    def switch(self, cases: Sequence[tuple[Term, Arm]]) -> list[Any]:
        """Run the first arm whose condition holds. The last one needs none."""
        (condition, arm), rest = cases[0], cases[1:]
        if not rest or self._never(~condition):
            return arm(self)
        if self._never(condition):
            return self.switch(rest)
        if self.branches >= DEEPEST_BRANCH:
            raise Unsupported("a loop with no static bound that induction does not settle")
        yes, no = self.under(condition), self.under(~condition)
        yes.branches = no.branches = self.branches + 1
        results = [merged(condition, a, b) for a, b in zip(arm(yes), no.switch(rest))]
        for root in yes.memory | no.memory:
            a, b = yes.memory.get(root), no.memory.get(root)
            a, b = a or b._replace(is_live=FALSE), b or a._replace(is_live=FALSE)  # type: ignore[union-attr]
            is_live = merged(condition, Scalar(a.is_live), Scalar(b.is_live)).value
            self.memory[root] = Cell(merged(condition, a.contents, b.contents), is_live)
        return results

    def _never(self, condition: Term) -> bool:
        may_ask = self.branches >= UNCHECKED_BRANCHES and self.point is None and not self.is_guess
        if condition.kind == "constant" or not may_ask:
            return condition is FALSE
        return self.run.solver.proves(~(self.guard & condition), self.run.assumptions)

    def _execute(self, op: Op) -> None:
        self.op = op
        results = HANDLERS.of(op)(self, op, *[self.values[operand] for operand in op.operands])
        self.op = op
        for value, datum in zip(op.results, results if isinstance(results, list) else [results]):
            self.values[value] = datum if isinstance(datum, Scalar) else self.typed(datum, value.type)

    def typed(self, datum: Any, of: Type) -> Datum:
        """Compiled code trusts the sizes and strides in a type, so they must be the true ones."""
        check_type(of)
        assert isinstance(of, Tensor | MemRef)
        self.require_shape(datum.shape, of.shape)
        shape = [size if known is None else constant(known) for size, known in zip(datum.shape, of.shape)]
        if isinstance(of, Tensor):
            return datum if tuple(shape) == datum.shape else datum.moved(shape, tuple)
        layout: Any = of.layout
        strides = layout.strides if layout else arrays.row_major(datum.shape)
        offset = layout.offset if layout else 0
        agree = every(
            size.equals(1) | stride.equals(wanted)
            for size, stride, wanted in zip(datum.shape, datum.strides, strides)
            if wanted is not None
        ) & (TRUE if offset is None else datum.offset.equals(offset))
        self.presume(agree | some(size.equals(0) for size in shape), "a buffer lacks the layout of its type")
        return datum

    def at_every_point(self, shape: Sequence[Term], check: Callable[[Frame, Index], object]) -> None:
        """Record what `check` requires. All programs and ops share one symbolic point.

        That is sound because the first program's requirements hold at every point, and so at that one.
        """
        count = arrays.static_count(shape)
        points = [arrays.any_index(shape)] if count else []
        if not self.run.first and 1 < count <= FEW_POINTS:
            points += arrays.indices(shape)
        for point in points:
            inner = copy.copy(self)
            inner.guard &= arrays.within(point, shape)
            check(inner, point)


class Body:
    """The region of an op that runs it at many points. It keeps the state that the op saw."""

    def __init__(self, frame: Frame, op: Op) -> None:
        inner = [one for top in op.body.ops for one in walk(top)]
        for one in inner:
            has_effect = one.name != "cf.assert" and has_own_effect(one)
            if has_effect or not all(isinstance(x.type, Int | Float) for x in one.results):
                raise Unsupported(f"'{one.name}' in the body of '{op.name}'")
        self.region, self.frame = op.regions[0], copy.copy(frame)
        self.frame.values = {x: frame.values[x] for one in inner for x in one.operands if x in frame.values}
        self.frame.memory = dict(frame.memory)
        self.may_trap = not all(
            one.name in ("linalg.yield", "tensor.yield", "linalg.index", "arith.constant")
            or (info(one).elementwise and not info(one).traps)
            for one in inner
        )

    def __call__(self, point: Index, given: Sequence[Scalar], checking: Frame | None = None) -> list[Scalar]:
        """What the body yields. Its requirements are recorded only under the guard of `checking`."""
        frame = copy.copy(self.frame)
        frame.values, frame.point = dict(frame.values), point
        frame.records, frame.guard = bool(checking and checking.records), (checking or frame).guard
        return frame.region(self.region, given)


def check_type(of: Type) -> None:
    is_plain = isinstance(of, MemRef) and not of.space and (not of.layout or isinstance(of.layout, Strided))
    if not (is_plain or isinstance(of, Int | Float) or (isinstance(of, Tensor) and not of.encoding)):
        raise Unsupported(f"values of type {of}")
    check_element(of)

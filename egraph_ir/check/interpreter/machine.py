"""The state of a run, and the loop that runs a region."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from egraph_ir.check.interpreter.borrowing import Loan
from egraph_ir.check.interpreter.memory import (
    Allocation,
    Buffer,
    Counts,
    OutOfTime,
    Owner,
    TooLong,
    row_major,
)
from egraph_ir.ir.bindings import place
from egraph_ir.ir.decode import Decoder
from egraph_ir.ir.elements import Elements, Undefined, Unsupported
from egraph_ir.ir.faults import require_shape
from egraph_ir.ir.info import Access, Effects
from egraph_ir.ir.nodes import Block, Module, Op, Region, Value, reachable, walk
from egraph_ir.ir.parts import Mixed, passed_values, switch_cases
from egraph_ir.ir.table import OPS, info
from egraph_ir.ir.types import INDEX, Int, MemRef, Strided, Tensor, Type, element_bytes

Datum = Elements | Buffer
# Takes the machine, the op and its operands. Returns its one result, a list of them, or None.
Handler = Callable[..., Any]

DEEPEST_CALL = 50
ELEMENTS_PER_STEP = 1024  # about as much work as starting an op
_PASS_ON = ("func.call", "scf.for", "scf.while", "affine.for")
# After any other use of a writable tensor, a bufferizer may have left anything in its memref.
_LEAVE_ALONE = ("tensor.extract", "tensor.dim", "bufferization.materialize_in_destination")


class Handlers(dict[str, Handler]):
    """By the name of the op. That of `linalg.generic` serves every structured op."""

    def runs(self, *names: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.update(dict.fromkeys(names, handler))
            return handler

        return register

    def of(self, op: Op) -> Handler:
        handler = self.get("linalg.generic" if op.maps is not None else op.name)
        if handler is None or (op.foreign is not None and (op.name in OPS or op.name == "linalg.generic")):
            raise Unsupported(f"'{op.name}'")
        return handler


HANDLERS = Handlers()
runs = HANDLERS.runs


class Program:
    """A module, and what all of its runs share."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.constants: dict[Op, Elements] = {}
        self._foreign_attributes: dict[tuple[Op, str], Any] = {}
        self.symbols: dict[tuple[str, ...], Op] = {}  # by their path through nested modules
        waiting: list[tuple[tuple[str, ...], Op]] = [((), module.op)]
        while waiting:
            path, scope = waiting.pop()
            for position, op in enumerate(scope.body.ops):
                if op.foreign is None and op.name == "builtin.module":
                    waiting.append(((*path, op.attrs.get("sym_name", str(position))), op))
                elif op.foreign is None:
                    self.symbols[*path, op.attrs["sym_name"]] = op

    def body(self, path: tuple[str, ...]) -> Region:
        function = self.symbols.get(path)
        if function is None or not function.regions[0]:
            raise Unsupported(f"@{path[-1]}, which has no body")
        return function.regions[0]

    def attribute(self, op: Op, name: str) -> Any:
        """An attribute of an op that the table need not know."""
        if op.foreign is None:
            return op.attrs[name]
        if (op, name) not in self._foreign_attributes:
            self._foreign_attributes[op, name] = Decoder().attribute(op.foreign.attributes[name])
        return self._foreign_attributes[op, name]

    @functools.cached_property
    def feeds_affine(self) -> set[Op]:
        """The index arithmetic whose results reach an affine op."""

        def feeding(op: Op) -> list[Op]:
            return [x.op for x in op.operands if x.type == INDEX and x.op and info(x.op).elementwise]

        affine = (op for op in walk(self.module.op) if op.name.startswith("affine."))
        return set(reachable((one for op in affine for one in feeding(op)), feeding))


class Machine:
    """One run. With `wrapping`, overflow in affine arithmetic is defined, as in compiled code.

    With `noise`, each float that an op computes is off by a few units in its last place.
    """

    def __init__(
        self,
        program: Program,
        limit: int,
        *,
        wrapping: bool = False,
        noise: np.random.Generator | None = None,
        deadline: float = math.inf,
    ) -> None:
        self.deadline = deadline
        self.program, self.limit, self.wrapping, self.noise = program, limit, wrapping, noise
        self.loans: dict[int, Loan] = {}  # by the tensor's identity, which control flow and calls pass on
        self.remembered: dict[tuple[Any, ...], list[Elements]] = {}  # results, by their op and its operands
        self.unset_buffers: dict[int, tuple[Elements, list[Allocation]]] = {}  # by the tensor's identity
        self.steps = 0
        self.counts = Counts()
        self.heap: dict[Allocation, Op] = {}  # the live allocations, and the op that made each
        self.globals: dict[tuple[str, ...], Buffer] = {}
        self.pointers: dict[Allocation, int] = {}
        self.values: dict[Value, Any] = {}
        self.stack: list[Allocation] = []
        self.callers: list[tuple[str, ...]] = []
        self.loop_indices: Sequence[np.ndarray] = ()  # of the structured op whose body is running
        self.current: Op | None = None

    def call(self, path: tuple[str, ...], arguments: Sequence[Datum]) -> list[Datum]:
        body = self.program.body(path)
        if len(self.callers) > DEEPEST_CALL:
            raise TooLong
        outer = self.values, self.stack
        self.values, self.stack = {}, []
        self.callers.append(path)
        with np.errstate(all="ignore"):
            results = self.region(body, arguments)
        for allocation in self.stack:
            allocation.freed = True
        self.callers.pop()
        self.values, self.stack = outer
        return results

    def symbol(self, name: str) -> tuple[str, ...]:
        return (*self.callers[-1][:-1], name)

    def region(self, region: Region, arguments: Sequence[Datum]) -> list[Any]:
        """Run a region, and return the operands of the terminator that leaves it."""
        if not region:  # a missing `else`
            return []
        block = region[0]
        while True:
            self.values.update(zip(block.args, arguments))
            self.spend(1)
            for op in block.ops[:-1]:
                self.execute(op)
            self.current = last = block.terminator
            if info(last).effects is not Effects.TERMINATOR:
                raise Unsupported(f"'{last.name}'")
            if not last.successors:
                return [self.values[operand] for operand in last.operands]
            block, arguments = self._branch(last)

    def _branch(self, op: Op) -> tuple[Block, list[Datum]]:
        taken = 0
        if op.name == "cf.cond_br":
            taken = 0 if self.integer(op.operands[0]) else 1
        elif op.name == "cf.switch":
            if (cases := switch_cases(op)) is None:
                raise Unsupported("a switch with this many cases")
            flag = self.integer(op.operands[0])
            taken = cases.index(flag) + 1 if flag in cases else 0
        return op.successors[taken], [self.values[value] for value in passed_values(op)[taken]]

    def execute(self, op: Op) -> None:
        self.current = op
        self.watch_clock()
        handler, operands = HANDLERS.of(op), [self.values[operand] for operand in op.operands]
        if self.loans and any(id(operand) in self.loans for operand in operands):
            results = self._with_loans(handler, op, operands)
        else:
            results = handler(self, op, *operands)
        self.steps += 1
        for value, datum in zip(op.results, results if isinstance(results, list) else [results]):
            if isinstance(value.type, Tensor | MemRef):
                self.current = op
                require_type(datum, value.type)
            if isinstance(datum, Elements):
                self.steps += datum.values.size // ELEMENTS_PER_STEP
            self.values[value] = datum

    def _with_loans(self, handler: Handler, op: Op, operands: list[Datum]) -> Any:
        """Run an op that takes the tensor of a memref. A view of such a tensor is one too."""
        if op.name in _PASS_ON or (op.name == "arith.select" and isinstance(op.operands[0].type, Int)):
            return handler(self, op, *operands)
        if info(op).access[:1] == (Access.VIEW,) and (loan := self.loans.get(id(operands[0]))):
            view, at = (handler(self, op, x, *operands[1:]) for x in (operands[0], Elements(loan.addresses)))
            return self.lend(replace(loan, tensor=view, addresses=at.values))
        for operand in operands if op.name not in _LEAVE_ALONE else ():
            if loan := self.loans.get(id(operand)):
                loan.allocation.lent |= loan.writable
        results = handler(self, op, *map(self.current_contents, operands))
        if id(results) in self.loans and op.name != "bufferization.materialize_in_destination":
            return Elements(*results)
        return results

    def lend(self, loan: Loan) -> Elements:
        loan.tensor = Elements(*loan.tensor)  # an identity of its own
        self.loans[id(loan.tensor)] = loan
        return loan.tensor

    def current_contents(self, datum: Datum) -> Datum:
        loan = self.loans.get(id(datum))
        return loan.current() if loan else datum

    def spend(self, steps: int) -> None:
        self.steps += steps
        self.expect(0)

    def expect(self, steps: int) -> None:
        """Give up at once on work that cannot end within the limit."""
        if self.steps + steps > self.limit:
            raise TooLong
        self.watch_clock()

    def watch_clock(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def integer(self, value: Mixed) -> int:
        """A size, an index or a condition."""
        return value if isinstance(value, int) else int(defined(self.values[value]))

    def integers(self, values: Iterable[Mixed]) -> list[int]:
        return [self.integer(value) for value in values]

    def count_written(self, buffer: Buffer, elements: int | None = None) -> None:
        if buffer.allocation.owner is not Owner.TENSOR:
            elements = math.prod(buffer.shape) if elements is None else elements
            self.counts.written += elements * element_bytes(buffer.element)

    def where(self, op: Op | None = None) -> str:
        """The name and place of an op, by default the one that is running."""
        op = op or self.current
        return f"'{op.name}' at {place(op.loc, self.program.module.name)}" if op else "the call"


def defined(elements: Elements) -> np.ndarray:
    if elements.poison is not None and elements.poison.any():
        raise Undefined("an index, a size or a condition is poison")
    return elements.values


def scalar(value: int) -> Elements:
    return Elements(np.array(value, np.int64 if -(1 << 63) <= value < 1 << 63 else object))


def as_buffer(datum: Datum, of: Type, *, writable: bool = False) -> Buffer:
    """A memref itself, or a tensor in a buffer of its own, so that one handler serves both forms."""
    return datum if isinstance(datum, Buffer) else Buffer.holding(datum, of, copy=writable)


def as_elements(datum: Datum) -> Elements:
    return datum.read() if isinstance(datum, Buffer) else datum


def require_type(datum: Datum, of: Tensor | MemRef) -> None:
    """Compiled code trusts the sizes and strides in a type, so they must be the true ones."""
    require_shape(datum.shape, of.shape)
    if not isinstance(of, MemRef) or not isinstance(datum, Buffer) or 0 in datum.shape:
        return
    if not isinstance(of.layout, Strided) and of.layout:
        raise Unsupported("memrefs with affine layouts")
    layout = of.layout if isinstance(of.layout, Strided) else Strided(row_major(datum.shape))
    strides_agree = all(
        size == 1 or wanted in (None, stride)
        for size, stride, wanted in zip(datum.shape, datum.strides, layout.strides)
    )
    if not strides_agree or layout.offset not in (None, datum.offset):
        actual = f"a buffer with strides {list(datum.strides)} and offset {datum.offset}"
        raise Undefined(f"{actual} is not a {of}")

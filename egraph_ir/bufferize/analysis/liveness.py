"""When each op runs, and when each tensor is read."""

from __future__ import annotations

import bisect
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from egraph_ir.bufferize.analysis import roles
from egraph_ir.ir.flow import BRANCHES
from egraph_ir.ir.info import Effects
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import constant_of
from egraph_ir.ir.table import info
from egraph_ir.ir.types import MemRef, Unranked


class Runs(Enum):
    """How often a block runs for one run of the block around it."""

    AT_MOST_ONCE = auto()
    IN_TURN = auto()
    FREELY = auto()  # perhaps in parallel, or by jumps


@dataclass(eq=False)
class Scope:
    """A block. The later blocks of a region count as nested in its entry block."""

    block: Block
    owner: Op
    parent: Scope | None
    runs: Runs
    start: int
    loop_start: int  # when the innermost loop around it starts: older buffers are not written here
    end: int = 0
    until: int = 0  # the end of its region
    starts: list[int] = field(default_factory=list)

    def position(self, time: int) -> int:
        """Which op of the block runs at `time`."""
        return max(bisect.bisect_right(self.starts, time) - 1, 0)


class Use(NamedTuple):
    time: int
    op: Op
    operand: int
    spans_loop: bool  # a loop holds the use but not the definition, so `time` is that loop's end


class Timeline:
    """Times count ops in the order of the text, and an op with regions has a start and an end."""

    def __init__(self, function: Op) -> None:
        self.start: dict[Op, int] = {}
        self.end: dict[Op, int] = {}
        self.scopes: dict[Block, Scope] = {}
        self.scope_of: dict[Op | Value, Scope] = {}
        self.uses: dict[Value, list[Use]] = defaultdict(list)  # the latest first
        self.effects: list[Op] = []  # the ops that touch memory of the program's own
        self._clock = 0
        self._number(function, None)
        for op in reversed(self.start):
            self._add_uses(op)
        for uses in self.uses.values():
            uses.sort(key=lambda use: -use.time)

    def defined(self, value: Value) -> int:
        return self.end[value.op] if value.op else self.scope_of[value].start

    def add_use(self, value: Value, time: int, op: Op, *, spans_loop: bool = False) -> None:
        """Keep a value alive until `time`, for the sake of `op`."""
        use = Use(time, op, -1 if spans_loop else 0, spans_loop)
        bisect.insort(self.uses[value], use, key=lambda use: -use.time)

    def _tick(self) -> int:
        self._clock += 1
        return self._clock

    def _number(self, op: Op, scope: Scope | None) -> None:
        self.start[op] = start = self._tick()
        if _touches_memory(op):
            self.effects.append(op)
        for region in () if roles.has_scalar_body(op) else op.regions:
            entry = None
            for block in region:
                runs, time = _runs(op) if entry is None else Runs.FREELY, self._tick()
                own_start = time if entry else start + 1
                loop_start = scope.loop_start if scope and runs is Runs.AT_MOST_ONCE else own_start
                inner = self.scopes[block] = Scope(block, op, entry or scope, runs, time, loop_start)
                entry = entry or inner
                self.scope_of.update(dict.fromkeys(block.args, inner))
                for child in block.ops:
                    self.scope_of.update(dict.fromkeys((child, *child.results), inner))
                    inner.starts.append(self._clock + 1)
                    self._number(child, inner)
                inner.end = self._clock
            for block in region:
                self.scopes[block].until = self._clock
        self.end[op] = self._tick() if op.regions else start

    def _add_uses(self, op: Op) -> None:
        if op.name == "scf.forall.in_parallel":  # what the threads do not insert stays as it was
            for _, arg in roles.dense(self.scope_of[op].block.args):
                self.uses[arg].append(Use(self.end[op], op, -1, False))
        for index, operand in roles.dense(op.operands):
            if not self.is_read(op, index):
                continue
            scope, home = self.scope_of[op], self.scope_of[operand]
            use = Use(self.start[op], op, index, False)
            while scope is not home and scope.parent:
                if scope.runs is not Runs.AT_MOST_ONCE:
                    is_entry = any(region[:1] == [scope.block] for region in scope.owner.regions)
                    use = Use(self.end[scope.owner] if is_entry else scope.until, op, index, True)
                scope = scope.parent
            self.uses[operand].append(use)

    def is_read(self, op: Op, index: int) -> bool:
        """Whether the elements of an operand matter to the op, or to what follows from it."""
        if roles.is_bridged(op):
            return True
        if op.name == "scf.for" and _runs_at_least_once(op):
            return bool(self.uses[op.body.args[index - 2]])
        if index == 0 and roles.is_view(op):
            return bool(self.uses[op.result])
        return roles.reads(op, index) and (op.name, index) != ("tensor.parallel_insert_slice", 1)


def _runs(op: Op) -> Runs:
    if op.name in ("func.func", "scf.forall.in_parallel", *BRANCHES):
        return Runs.AT_MOST_ONCE
    return Runs.IN_TURN if op.name in ("scf.for", "affine.for", "scf.while") else Runs.FREELY


def _runs_at_least_once(loop: Op) -> bool:
    low, high = map(constant_of, loop.operands[:2])
    return low is not None and high is not None and 0 <= low < high


def _touches_memory(op: Op) -> bool:
    if op.name == "cf.assert" or info(op).effects is Effects.PURE:
        return False
    memrefs = (one for one in op.operands if isinstance(one.type, MemRef | Unranked))
    return info(op).effects is Effects.ANY or any(not roles.is_dense(one.type) for one in memrefs)

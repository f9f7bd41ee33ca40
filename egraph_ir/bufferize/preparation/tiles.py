"""A tile that a loop reads from its initial value is read from the iteration argument instead.

The two hold the same there if no other iteration writes that tile first. The initial value then dies at the
loop, which updates it in place.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.analysis.indices import ONE, Indices, Linear
from egraph_ir.ir.flow import loop_ranges
from egraph_ir.ir.nodes import Op, Value, clone, walk
from egraph_ir.ir.parts import Mixed, slice_of

Span = tuple[Linear, Linear]  # the first and the last position along one dimension
_READS = ("tensor.extract_slice", "tensor.extract")
_LOOPS = ("scf.for", "affine.for", "scf.forall")


def read_tiles_in_place(function: Op) -> Op:
    """The function itself if it has no such tile, and else a changed copy."""
    if not any(_redirections(function)):
        return function
    for reads, arg in _redirections(function := clone(function, {})):
        for op in reads:
            op.operands[0] = arg
    return function


def _redirections(function: Op) -> Iterator[tuple[list[Op], Value]]:
    """Outer loops come first, since the argument of one may be the initial value of the next."""
    indices = Indices()
    for loop in (op for op in roles.walk_planned(function) if op.name in _LOOPS and op.foreign is None):
        carried = [one for one in roles.carried(loop) if not roles.is_undefined(one.init)]
        inside = list(walk(loop))[1:] if any(roles.is_dense(one.init.type) for one in carried) else []
        users = defaultdict(list)
        for op in (op for op in inside if op.name != "tensor.dim"):
            for _, operand in roles.dense(op.operands):
                users[operand].append(op)
        for one in carried:
            reads = users[one.init]
            if reads and all(op.name in _READS and op.foreign is None for op in reads):
                writes, iterations = _updates(loop, one), _Iterations(loop, inside, indices)
                if writes is not None and all(iterations.keep_apart(w, r) for w in writes for r in reads):
                    yield reads, one.arg


def _updates(loop: Op, carried: roles.IterArg) -> list[Op] | None:
    """The insertions that an iteration makes, if nothing else changes the carried tensor."""
    last = loop.body.terminator
    if loop.name == "scf.forall":
        return [op for op in last.body.ops if op.operands[1] is carried.arg]
    return _insertions(last.operands[carried.position], carried.arg)


def _insertions(value: Value, start: Value) -> list[Op] | None:
    found: list[Op] = []
    while value is not start:
        if (op := value.op) is None or op.foreign is not None:
            return None
        if op.name in ("tensor.insert_slice", "tensor.insert"):
            found.append(op)
            value = op.operands[1]
            continue
        if op.name not in _LOOPS:
            return None
        carried = roles.carried(op)[op.results.index(value)]
        if (inner := _updates(op, carried)) is None:
            return None
        found, value = found + inner, carried.init
    return found


class _Iterations:
    def __init__(self, loop: Op, inside: list[Op], indices: Indices) -> None:
        self.indices, self.is_parallel = indices, loop.name == "scf.forall"
        steps: list[Mixed] = [loop.attrs["step"].bits] if loop.name == "affine.for" else loop_ranges(loop)[2]
        self.steps = dict(zip(indices.forms(loop.body.args[: len(steps)]), indices.forms(steps)))
        blocks = (block for op in (loop, *inside) for region in op.regions for block in region)
        args = {arg for block in blocks for arg in block.args}
        self.varying = args | {result for op in inside for result in op.results}

    def keep_apart(self, write: Op, read: Op) -> bool:
        """Whether `write` misses what `read` takes in any later iteration, or in a parallel one."""
        pairs = list(zip(self._spans(write), self._spans(read)))
        return bool(self.steps) and all(
            any(w and r and self._separates(variable, w, r) for w, r in pairs) for variable in self.steps
        )

    def _spans(self, op: Op) -> list[Span | None]:
        if not op.name.endswith("_slice"):
            return [(at, at) for at in self.indices.forms(op.operands[1 + (op.name == "tensor.insert") :])]
        return [
            (offset, offset + (size - ONE) * stride.constant)
            if not stride.terms and stride.constant > 0
            else None
            for offset, size, stride in zip(*map(self.indices.forms, slice_of(op)))
        ]

    def _separates(self, variable: Linear, write: Span, read: Span) -> bool:
        """Whether both spans move with the variable, by more in one step than lies between their ends."""
        speed = dict(write[0].terms).get(variable.terms[0][0], 0)
        in_turn = (write, read) if speed > 0 else (read, write)
        orders = [in_turn, in_turn[::-1]] if self.is_parallel else [in_turn]
        for lower, upper in orders if speed else ():
            end, end_varying = self.indices.split(lower[1] - variable * speed, self.varying)
            start, start_varying = self.indices.split(upper[0] - variable * speed, self.varying)
            if (start - end + self.steps[variable] * abs(speed)).low + start_varying.low <= end_varying.high:
                return False
        return bool(speed)

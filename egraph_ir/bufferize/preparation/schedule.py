"""Which ops of a function stay, and in what order."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from egraph_ir.bufferize.analysis import roles
from egraph_ir.ir.affine import divides_by_constants
from egraph_ir.ir.aliases import MATERIALIZE
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import Mixed
from egraph_ir.ir.table import destinations, has_own_effect, info
from egraph_ir.ir.types import Int, Type, element_bytes, element_count, element_of, shape_of

TYPICAL_SIZE = 32  # stands for a dynamic size where buffers are weighed
_MADE_FROM_NOTHING = ("tensor.empty", "arith.constant")


def remove_dead_ops(function: Op, sizes: Mapping[Value, Sequence[Mixed]]) -> None:
    """Drop what nothing needs. A tensor that stays needs its `sizes`."""
    live: set[Op] = set()
    waiting, is_body_changed = [function], False
    while waiting:
        if (op := waiting.pop()) in live:
            continue
        live.add(op)
        defined = list(op.results)
        blocks = [block for region in op.regions for block in region]
        if roles.has_scalar_body(op):  # it stays as it is
            waiting += (value.op for inner in blocks.pop().ops for value in inner.operands if value.op)
        for block in blocks:
            defined += block.args
            waiting += [inner for inner in block.ops if _must_stay(inner, op)]
        waiting += [value.op for value in op.operands if value.op]
        for value in defined:
            waiting += [size.op for size in sizes.get(value, ()) if isinstance(size, Value) and size.op]
    for block in roles.blocks_of(function):
        count, block.ops[:] = len(block.ops), [op for op in block.ops if op in live]
        is_body_changed |= len(block.ops) < count and block is not function.body
    if is_body_changed:
        roles.forget()


def _must_stay(op: Op, parent: Op) -> bool:
    if op.name == MATERIALIZE:
        return True
    return bool(op.tags) or parent.name == "scf.forall.in_parallel" or not _is_removable(op)


def _is_removable(op: Op) -> bool:
    return not roles.is_terminator(op) and not any(map(has_own_effect, roles.walk_planned(op)))


def schedule(function: Op, constant: set[Value]) -> None:
    """Compute scalars early, so that values can go straight to their slices, and tensors late.

    An op is delayed if that keeps no other buffer alive: it reads `constant` values, which nothing writes or
    frees, and the results of delayed ops that have no other user. An update also waits for the readers of
    the value that it changes.
    """
    users = Counter(operand for op in roles.walk_planned(function) for operand in op.operands)
    for block in list(roles.blocks_of(function)):
        if block.ops:
            block.ops[:] = _delayed(_advanced(block), users, constant)


def _advanced(block: Block) -> list[Op]:
    anchors: dict[Value, int] = {}
    groups: dict[int, list[Op]] = defaultdict(list)
    guard = -1  # the last op that may trap or not return, above which no extract moves
    for position, op in enumerate(block.ops):
        if _is_index_arithmetic(op):
            position = max((anchors.get(operand, -1) for operand in op.operands), default=-1)
        elif op.name == "tensor.extract" and op.foreign is None:
            position = max(guard, *(anchors.get(operand, -1) for operand in op.operands))
        elif (op.regions and op.maps is None) or not _is_removable(op):
            guard = position
        groups[position].append(op)
        anchors.update(dict.fromkeys(op.results, position))
    return [op for position in sorted(groups) for op in groups[position]]


def _is_index_arithmetic(op: Op) -> bool:
    if op.foreign is not None or len(op.results) != 1 or not isinstance(op.result.type, Int):
        return False
    if op.name in ("affine.apply", "affine.min", "affine.max"):
        return all(map(divides_by_constants, op.attrs["map"].results))
    return op.name == "arith.constant" or (info(op).elementwise and not info(op).traps)


def _delayed(ops: list[Op], users: Counter[Value], constant: set[Value]) -> list[Op]:
    order = _Order()
    last_readers = {
        operand: position
        for position, outer in enumerate(ops[:-1])
        for op in roles.walk_planned(outer)
        for index, operand in roles.dense(op.operands)
        if not roles.updates(op, index)
    }
    for position, op in enumerate(ops):
        tensors = [operand for _, operand in roles.dense(op.operands) if operand not in constant]
        if _is_constant(op, tensors):
            constant.update(op.results)
        elif _may_wait(op) and (
            all(one.op in order.room and users[one] == 1 for one in tensors)
            or _precedes_a_reader(op, last_readers, position)
        ):
            order.defer(op)
            continue
        order.run(op)
    return order.finished()


def latest_order(ops: list[Op]) -> list[Op]:
    """The ops of a block with every kernel as late as can be. Operands are in Sethi-Ullman order."""
    order = _Order(destinations_first=False)
    for op in ops:
        if _may_wait(op) or roles.is_view(op):
            order.defer(op)
        else:
            order.run(op)
    return order.finished()


def live_at_peak(ops: list[Op]) -> set[Value]:
    """The computed tensors that are live when they take the most bytes, in this order of the ops."""
    bases: dict[Value, Value] = {}  # each such tensor for itself and for its views
    first: dict[Value, int] = {}
    last: dict[Value, int] = {}
    for position, op in enumerate(ops):
        for inner in roles.walk_planned(op):
            for operand in filter(bases.__contains__, inner.operands):
                last[bases[operand]] = position
        if not roles.is_view(op):
            for _, result in roles.dense(op.results) if op.name not in _MADE_FROM_NOTHING else ():
                bases[result], first[result] = result, position
        elif op.operands[0] in bases:
            bases[op.result] = bases[op.operands[0]]
    changes = [0] * (len(ops) + 1)
    for value, end in last.items():
        changes[first[value]] += (size := weight(value.type))
        changes[end + 1] -= size
    held = list(itertools.accumulate(changes))
    peak = held.index(max(held))
    return {value for value, end in last.items() if first[value] <= peak <= end}


@dataclass
class _Order:
    destinations_first: bool = True
    ops: list[Op] = field(default_factory=list)
    weights: dict[Op, int] = field(default_factory=dict)  # the bytes of each deferred result
    room: dict[Op, int] = field(default_factory=dict)  # the ops that wait, and the most bytes that each needs

    def defer(self, op: Op) -> None:
        held = most = 0
        self.weights[op] = weight(op.result.type)
        for before in self._awaited(op):
            most = max(most, held + self.room[before])
            held += self.weights[before]
        is_in_place = op.name == "tensor.insert_slice" and not self.destinations_first
        self.room[op] = max(most, 0 if is_in_place else held, self.weights[op])

    def run(self, op: Op) -> None:
        path = [(op, self._awaited(op)[::-1])]
        while path:
            if not path[-1][1]:
                self.ops.append(path.pop()[0])
            elif self.room.pop(before := path[-1][1].pop(), None) is not None:
                path.append((before, self._awaited(before)[::-1]))

    def finished(self) -> list[Op]:
        return self.ops[:-1] + list(self.room) + self.ops[-1:]

    def _awaited(self, op: Op) -> list[Op]:
        """The deferred ops that `op` needs. Those whose peak exceeds their result by the most come first."""
        operands = (one for inner in roles.walk_planned(op) for one in inner.operands)
        needed = dict.fromkeys(one.op for one in operands if one.op in self.room)
        makers = [maker for maker in needed if maker is not None]
        if op.name == "tensor.insert_slice" and self.destinations_first:
            return makers[::-1]  # the source can only be computed in a destination that is already there
        return sorted(makers, key=lambda maker: self.weights[maker] - self.room[maker])


def _is_constant(op: Op, tensors: list[Value]) -> bool:
    return op.name in _MADE_FROM_NOTHING or (roles.is_view(op) and not tensors)


def _precedes_a_reader(op: Op, last_readers: dict[Value, int], position: int) -> bool:
    """Whether a later op reads what `op` changes, which in this order would cost a copy."""
    (out,) = destinations(op)
    return last_readers.get(op.operands[out], -1) > position and roles.reads(op, out)


def _may_wait(op: Op) -> bool:
    if len(op.results) != 1 or roles.is_bridged(op) or not roles.is_dense(op.result.type):
        return False
    if op.maps is None:
        return op.name in ("tensor.insert_slice", "tensor.insert")
    return roles.has_scalar_body(op) and not has_own_effect(op)


def weight(of: Type) -> int:
    """The bytes of a tensor."""
    return element_count(shape_of(of), TYPICAL_SIZE) * element_bytes(element_of(of))

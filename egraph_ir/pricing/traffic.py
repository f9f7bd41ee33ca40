"""The bytes that each op will allocate and write once its function is bufferized, by estimate.

This follows the bufferizer's main habits without its analysis: a splat that only starts reductions is made
again for each, an elementwise op overwrites an input that dies in it, and dead buffers are used again.
"""

from __future__ import annotations

from collections import defaultdict

from egraph_ir.ir import parts
from egraph_ir.ir.attributes import Dense
from egraph_ir.ir.info import Access
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.table import info
from egraph_ir.ir.types import Tensor, element_bytes, element_of
from egraph_ir.pricing.costs import plain_operation
from egraph_ir.pricing.profile import Profile

_RESHAPES = ("tensor.expand_shape", "tensor.collapse_shape")


class Traffic:
    def __init__(self, function: Op, profile: Profile) -> None:
        self.profile = profile
        self.allocated: dict[Op, int] = {}
        self.written: dict[Op, int] = {}
        # Everything below one op of the function's own blocks counts as one step.
        steps = (
            [list(walk(op)) for block in function.regions[0] for op in block.ops] if function.regions else []
        )
        users = [op for step in steps for op in step if op.name != "tensor.dim"]
        self.needed = {
            x for op in users for x in (op.operands if op.maps is None else parts.structured(op).ins)
        }
        self.owner: dict[Value, Op] = {}  # the op whose buffer holds each tensor
        self.claims: dict[Op, int] = {}
        last: dict[Op, int] = {}
        for position, step in enumerate(steps):
            for op in step:
                for operand in op.operands:
                    if operand in self.owner:
                        last[self.owner[operand]] = position
                if (op.results and isinstance(op.result.type, Tensor)) or op.maps is not None:
                    self._tensor_op(op)
        self._reuse(steps, last)

    def _tensor_op(self, op: Op) -> None:
        size, source = sum(map(self.profile.bytes, op.results)), None
        if op.maps is not None:
            claimed, written, source = self._kernel(op)
        elif op.name in ("tensor.empty", "tensor.splat", "arith.constant") and self._is_made_by_users(
            op.result
        ):
            claimed = written = 0
        elif op.name == "arith.constant":
            claimed = written = size * _is_splat(op)
        elif op.name in _RESHAPES and _is_unset(op.result):
            claimed, written = size, 0  # two writers cannot share all of one buffer
        else:
            _, _, _, _, claimed, written, *_ = plain_operation(op.name, (), (), 1, size)
            roles = zip(op.operands, info(op).access)
            source = next(
                (x for x, role in roles if role in (Access.VIEW, Access.UPDATE, Access.OVERWRITE)), None
            )
            source = source or next((x for x in op.operands if op.regions and x in self.owner), None)
        self.written[op] = written
        if claimed:
            self.claims[op] = claimed
        if owner := op if claimed else source and self.owner.get(source):
            self.owner |= dict.fromkeys(op.results, owner)

    def _kernel(self, op: Op) -> tuple[int, int, Value | None]:
        if op.name == "linalg.fill" and op.results and self._is_made_by_users(op.result):
            return 0, 0, None
        outs = parts.structured(op).outs
        remade = [out for out in outs if out.op and _is_splat(out.op) and self._is_made_by_users(out)]
        fresh = remade + [out for out in outs if out.op and out.op.name == "tensor.empty"]
        written = self.profile.iterations(op) * sum(element_bytes(element_of(out.type)) for out in outs)
        return (
            sum(map(self.profile.bytes, fresh)),
            written + sum(map(self.profile.bytes, remade)),
            next(iter(outs), None),
        )

    def _is_made_by_users(self, value: Value) -> bool:
        op = value.op
        assert op is not None
        if op.name == "linalg.fill":
            return (
                value not in self.needed
                and (dest := op.operands[1].op) is not None
                and dest.name == "tensor.empty"
            )
        return value not in self.needed

    def _reuse(self, steps: list[list[Op]], last: dict[Op, int]) -> None:
        """Charge each op for the bytes by which it raises the most that were ever live."""
        dying: dict[int, int] = defaultdict(int)
        live = most = 0
        for position, step in enumerate(steps):
            if step[0].maps is not None and not parts.reduction_dims(step[0]):
                live -= dying.pop(position, 0)
            for op in filter(self.claims.__contains__, step):
                live += self.claims[op]
                dying[last.get(op, position)] += self.claims[op]
                self.allocated[op], most = max(live - most, 0), max(live, most)
            live -= dying.pop(position, 0)


def _is_splat(op: Op) -> bool:
    value = op.attrs.get("value")
    return op.name in ("linalg.fill", "tensor.splat") or (isinstance(value, Dense) and len(value.bits) == 1)


def _is_unset(value: Value) -> bool:
    op = value.op
    while op and op.name in (*_RESHAPES, "tensor.cast", "tensor.extract_slice"):
        op = op.operands[0].op
    return op is not None and op.name == "tensor.empty"

"""Vector ops on tensors that the op table lacks, in forms that the planner knows."""

from __future__ import annotations

from egraph_ir.bufferize.analysis import roles
from egraph_ir.bufferize.analysis.layouts import plain_type
from egraph_ir.ir.attributes import UNIT
from egraph_ir.ir.bindings import nested_ops
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import SEGMENTS
from egraph_ir.ir.reader import nested_in


def without_bridge(b: Builder, op: Op) -> Op | None:
    """An op that does what the foreign `op` does and needs no bridge, if there is one."""
    if op.name not in ("vector.mask", "vector.gather") or not roles.dense(op.operands):
        return None
    source = next(iter(nested_ops(op.foreign))) if op.name == "vector.mask" else op.foreign
    if source.name == "vector.gather":
        # Its indices count elements in row-major order, so only the identity layout will do.
        for index, tensor in roles.dense(op.operands):
            of = plain_type(tensor.type)
            op.operands[index] = b.value("bufferization.to_buffer", [tensor], of, read_only=UNIT)
        return op
    has_passthru = len(op.foreign.operands) > 1
    if source.name not in ("vector.transfer_read", "vector.transfer_write") or has_passthru:
        return None
    transfer = nested_in(op, source)
    if transfer.foreign is not None or transfer.attrs[SEGMENTS][-1]:
        return None
    transfer.operands.append(op.operands[0])
    transfer.attrs[SEGMENTS] = (*transfer.attrs[SEGMENTS][:-1], 1)
    return transfer

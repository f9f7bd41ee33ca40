"""The ops that must read a `bufferization.to_tensor` where they stand, because its memref changes later.

MLIR's bufferizer reads such a tensor from the memref itself, so a read that is fused past a write, or past
`memref.dealloc`, sees other data.
"""

from __future__ import annotations

from collections.abc import Hashable

from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.table import has_own_effect
from egraph_ir.ir.types import MemRef

Buffers = frozenset[Hashable]


def early_readers(function: Op) -> set[Op]:
    """The ops whose results come from a memref, and are used after an effect on it."""
    ops = list(walk(function))
    if all(op.name != "bufferization.to_tensor" for op in ops):
        return set()
    sources, found = _sources(ops), set[Op]()
    for region in (region for op in ops for region in op.regions):
        fresh: dict[Value, Op] = {}
        stale: dict[Value, Op] = {}
        for op in (op for block in region for op in block.ops):
            # A loop may write before it reads, whatever the order in its body.
            touched = {one for inner in walk(op) for one in _touched(inner, sources)}
            ended = {x: fresh.pop(x) for x in list(fresh) if touched & sources[x]} if touched else {}
            stale |= ended if op.regions else {}
            found.update(stale[x] for inner in walk(op) for x in inner.operands if x in stale)
            stale |= ended
            fresh |= {x: op for x in op.results if sources[x]}
    return found


def _sources(ops: list[Op]) -> dict[Value, Buffers]:
    """For a memref, the buffers that it may be part of. For another value, those that it is computed from."""
    sources: dict[Value, Buffers] = {}
    for op in ops:
        for block in (block for region in op.regions for block in region):
            sources |= {x: frozenset([x] * isinstance(x.type, MemRef)) for x in block.args}
        is_memory = op.name == "bufferization.to_tensor" or any(
            isinstance(x.type, MemRef) for x in op.results
        )
        operands = [
            x
            for inner in walk(op)
            for x in inner.operands
            if isinstance(x.type, MemRef) == is_memory and inner.name != "tensor.dim"
        ]
        given = frozenset[Hashable]().union(*(sources.get(x, ()) for x in operands))
        own = op.attrs["name"] if op.name == "memref.get_global" else op
        sources |= {x: given | {own} if isinstance(x.type, MemRef) else given for x in op.results}
    return sources


def _touched(op: Op, sources: dict[Value, Buffers]) -> Buffers:
    memrefs = [x for x in op.operands if isinstance(x.type, MemRef)] if has_own_effect(op) else []
    return frozenset[Hashable]().union(*(sources[x] for x in memrefs))

"""Computing tensors before a loop that is known to run. `placement` does so for scalars, in any loop.

A loop must copy an outer tensor to overwrite it, so a tensor moves only if no op there could overwrite it.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection

from egraph_ir.ir import parts
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.table import is_removable
from egraph_ir.ir.types import MemRef, Tensor
from egraph_ir.rebuild.edits import Edits

_VIEWS = ("tensor.extract_slice", "tensor.expand_shape", "tensor.collapse_shape")
_DEEPEST_VIEW = 4


def hoist(edits: Edits, loop: Op) -> bool:
    invariant = _invariant_ops(loop)
    wanted = [op for op in invariant if _computes(op) and all(_is_only_read(edits, x) for x in op.results)]
    moved = set(wanted)
    for op in reversed(invariant):
        if op in moved:
            moved.update(x.op for inner in walk(op) for x in inner.operands if x.op in invariant)
    for op in moved:
        if op.name != "tensor.empty" and not all(_is_only_read(edits, x, moved) for x in op.results):
            return False
    edits.before(loop).ops.extend(op for op in invariant if op in moved)
    loop.body.ops = [op for op in loop.body.ops if op not in moved]
    return bool(moved)


def _computes(op: Op) -> bool:
    return op.maps is not None or op.name == "tensor.pad"


def _invariant_ops(loop: Op) -> dict[Op, None]:
    """The static tensor ops that are the same on each trip, up to the first effect, which may be a guard."""
    found: dict[Op, None] = {}
    varying = set(loop.body.args)
    for op in itertools.takewhile(is_removable, loop.body.ops):
        is_static = all(isinstance(x.type, Tensor) and None not in x.type.shape for x in op.results)
        is_known = _computes(op) or op.name in (*_VIEWS, "tensor.empty")
        if is_static and is_known and all(_is_fixed(inner, varying) for inner in walk(op)):
            found[op] = None
        else:
            varying.update(op.results)
    return found


def _is_fixed(op: Op, varying: set[Value]) -> bool:
    has_memref = any(isinstance(x.type, MemRef) for x in op.operands)
    return not (op.tags or "nofold" in op.attrs or has_memref) and varying.isdisjoint(op.operands)


def _is_only_read(
    edits: Edits, value: Value, ignored: Collection[Op] = (), depth: int = _DEEPEST_VIEW
) -> bool:
    """Whether every use reads elements, and none could take the buffer over."""

    def only_reads(user: Op) -> bool:
        if user.maps is not None:
            return value not in parts.structured(user).outs and bool(parts.reduction_dims(user))
        if user.name in _VIEWS:
            return depth > 0 and _is_only_read(edits, user.result, ignored, depth - 1)
        return user.name == "tensor.extract"

    return all(user in ignored or only_reads(user) for user in edits.users[value])

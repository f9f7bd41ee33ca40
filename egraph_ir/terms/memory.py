"""The tensor ops that must stay where they stand, because the program also reaches their buffers as memrefs.

MLIR's bufferizer reads a `to_tensor` from the memref itself, so a read that is fused past a write or a free
sees other data. And it gives `to_buffer` and `materialize_in_destination` the buffer of their operand, which
is that of its destination, so those destinations are neither merged nor replaced.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from egraph_ir.ir.aliases import TO_BUFFER, TO_TENSOR, Aliases, AliasSet
from egraph_ir.ir.info import Access, Effects
from egraph_ir.ir.nodes import Op, Region, Value, reachable, walk
from egraph_ir.ir.table import destinations, info
from egraph_ir.ir.types import is_memref, is_tensor

Source = AliasSet | Value  # what may be overwritten: the buffer of a memref, or that of a tensor


def pinned_by_memory(function: Op) -> set[Op]:
    aliases = Aliases(function)
    # The tensors whose buffer an op hands out as a memref, or writes where it can be seen.
    exposed = {op: aliases.behind(op.operands) for op in aliases.ops if op.name == TO_BUFFER}
    exposed |= {op: {x for x in path if is_tensor(x.type)} for op, path in aliases.promised.items()}
    if not exposed and not aliases.sets:
        return set()
    starts: dict[Source, list[Value]] = defaultdict(list)
    for op in aliases.ops:
        if op.name == TO_TENSOR:
            starts[aliases.sets[op.operands[0]]].append(op.result)
    writes: dict[Op, set[Source]] = {
        op: {one for one in starts if isinstance(one, AliasSet) and aliases.clobbers(op, one)}
        for op in aliases.writes
    }
    for op, tensors in exposed.items():
        if "read_only" not in op.attrs:
            writes[op] = {tensor for tensor in tensors if not _is_empty(tensor)}
            starts.update({tensor: [tensor] for tensor in tensors})
    ends = _ends(aliases, {one for one in starts if isinstance(one, AliasSet)})
    changed = set[Source]().union(*writes.values(), *ends.values())
    sources = _sources(aliases.ops, {one: starts[one] for one in changed})
    found = {tensor.op for tensors in exposed.values() for tensor in tensors if tensor.op}
    found.update(_later_users(aliases.ops, exposed))
    late = [x for op, lost in ends.items() for x in op.operands if is_tensor(x.type) and lost & sources[x]]
    for region in (region for op in aliases.ops for region in op.regions if sources and op.maps is None):
        late += _used_after_a_write(region, sources, writes)
    # A view or a branch hands on what lies behind it, which must not be folded into the memref's own tensor.
    handed_on = reachable(late, lambda x: () if x.op and destinations(x.op) else aliases.origins.get(x, ()))
    return found | {x.op for x in handed_on if x.op and sources[x]}


def _ends(aliases: Aliases, read: set[AliasSet]) -> dict[Op, set[AliasSet]]:
    """The buffers that may change once a terminator has run: the stack's, and any that a caller can write."""
    function, ends = aliases.ops[0], dict[Op, set[AliasSet]]()
    stack = {x.op: one for one in read for x in one.members if x.op and x.op.name == "memref.alloca"}
    for owner in aliases.ops if stack else [function]:
        if owner is function and (function.is_called or function.attrs.get("sym_visibility") == "private"):
            lost = read
        else:
            lost = {stack[op] for op in walk(owner) if op in stack} if stack else set()
        lasts = (block.terminator for region in owner.regions for block in region if lost and block.ops)
        ends |= {last: lost for last in lasts if not last.successors}
    return ends


def _is_empty(tensor: Value) -> bool:
    return tensor.op is not None and tensor.op.name == "tensor.empty"


def _later_users(ops: list[Op], exposed: dict[Op, set[Value]]) -> Iterator[Op]:
    """The users of a tensor that a memref stands for. A fold could make it the destination of another op."""
    shared: set[Value] = set()
    for op in ops:
        if op.name != "tensor.dim" and not shared.isdisjoint(op.operands):
            yield op
            if info(op).access[:1] == (Access.VIEW,):
                shared.add(op.result)
        if op.name == TO_BUFFER:
            shared.update(tensor for tensor in exposed[op] if not _is_empty(tensor))


def _sources(ops: list[Op], starts: dict[Source, list[Value]]) -> dict[Value, set[Source]]:
    """For each value, the buffers that it may be computed from."""
    users: dict[Value, list[Op]] = defaultdict(list)
    for owner in ops:
        for op in (op for region in owner.regions for block in region for op in block.ops):
            # What a terminator passes on may reach any result or block argument of the op around it.
            user = owner if info(op).effects is Effects.TERMINATOR else op
            for operand in op.operands if op.name != "tensor.dim" else ():
                users[operand].append(user)
    sources: dict[Value, set[Source]] = defaultdict(set)
    for source, values in starts.items():
        waiting, seen = list(values), set[Op]()
        while waiting:
            sources[value := waiting.pop()].add(source)
            for op in set(users[value]) - seen:
                seen.add(op)
                blocks = [block for region in op.regions for block in region][op is ops[0] :]
                passed = (arg for block in blocks for arg in block.args if is_tensor(arg.type))
                waiting += (x for x in (*op.results, *passed) if not is_memref(x.type))
    return sources


def _used_after_a_write(
    region: Region, sources: dict[Value, set[Source]], writes: dict[Op, set[Source]]
) -> Iterator[Value]:
    """The values that are computed from a buffer, and used after a write to it."""
    fresh: dict[Source, list[Value]] = defaultdict(list)
    stale: set[Value] = set()

    def overwrite(ops: list[Op]) -> None:
        for source in (one for op in ops for inner in walk(op) for one in writes.get(inner, ())):
            stale.update(fresh.pop(source, ()))

    jumped_to = [op for block in region[1:] for op in block.ops if any(map(writes.get, walk(op)))]
    for block in region:
        for op in block.ops:
            if op.regions:  # a loop may write before it reads, whatever the order in its body
                overwrite([op])
            yield from (x for inner in walk(op) for x in inner.operands if x in stale)
            overwrite([op])
            for result in op.results:
                for source in sources.get(result, ()):
                    fresh[source].append(result)
        overwrite(jumped_to)  # and so may the blocks that follow

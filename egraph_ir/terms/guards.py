"""Whether a function indexes a tensor in code that may not run, where a guard may keep it in bounds."""

from __future__ import annotations

from collections.abc import Container, Iterator

from egraph_ir.ir.flow import loop_ranges
from egraph_ir.ir.nodes import Op, walk
from egraph_ir.ir.parts import constant_of

_ACCESSES = ("tensor.extract", "tensor.extract_slice", "tensor.insert_slice")


def has_guarded_access(function: Op, lifted: Container[Op]) -> bool:
    """The body of a `lifted` op is part of that op's term, and so runs when the op does."""
    is_past_assert = False
    for op, is_certain in _ops_below(function, lifted, is_certain=True):
        inside = walk(op) if op in lifted else [op]
        if (is_past_assert or not is_certain) and any(inner.name in _ACCESSES for inner in inside):
            return True
        is_past_assert |= op.name == "cf.assert"
    return False


def _ops_below(owner: Op, lifted: Container[Op], *, is_certain: bool) -> Iterator[tuple[Op, bool]]:
    for region in owner.regions:
        for n, block in enumerate(region):
            for op in block.ops:
                yield op, (runs := is_certain and n == 0)
                if op.regions and op not in lifted:
                    yield from _ops_below(op, lifted, is_certain=runs and _always_runs(op))


def _always_runs(op: Op) -> bool:
    """Whether the op is a loop whose constant bounds give it a first trip."""
    lower, upper, _ = loop_ranges(op) if op.foreign is None else ([], [], [])
    pairs = [(constant_of(first), constant_of(end)) for first, end in zip(lower, upper)]
    return bool(pairs) and all(first is not None and end is not None and first < end for first, end in pairs)

"""Which memref arguments a function may write. What is not known to only read counts as a write."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from egraph_ir.bufferize.arguments import reaching_a_write
from egraph_ir.ir.info import Effects
from egraph_ir.ir.nodes import Op, Value, walk
from egraph_ir.ir.parts import structured
from egraph_ir.ir.table import info
from egraph_ir.ir.types import MemRef, Unranked

_READERS = (
    *("vector.gather", "vector.expandload"),
    *("memref.prefetch", "affine.prefetch", "memref.assume_alignment", "bufferization.clone"),
)
_READS_FIRST = ("memref.copy", "linalg.softmax")
_LOOPS_AND_BRANCHES = ("scf.for", "scf.if", "scf.while", "scf.index_switch", "affine.for", "affine.if")


def written_arguments(entry: Op, functions: Mapping[str, Op]) -> list[bool]:
    written = reaching_a_write(flow for op in functions.values() for flow in _flows(op, functions))
    return [arg in written for arg in entry.body.args]


def _memrefs(values: list[Value]) -> list[Value]:
    return [value for value in values if isinstance(value.type, MemRef | Unranked)]


def _flows(function: Op, functions: Mapping[str, Op]) -> Iterator[tuple[Value | None, Value]]:
    """Pairs of a memref and one whose buffer it may share. None stands for a write."""
    for op in walk(function):
        if op.name in _LOOPS_AND_BRANCHES:
            blocks = [block for region in op.regions for block in region]
            passed = _memrefs([*op.operands, *(one for block in blocks for one in block.terminator.operands)])
            received = _memrefs([*op.results, *(arg for block in blocks for arg in block.args)])
            yield from ((value, origin) for value in received for origin in passed)
        elif op.name == "scf.execute_region":
            yield from ((None, one) for block in op.regions[0] for one in _memrefs(block.terminator.operands))
        elif operands := _memrefs(op.operands):
            if op.name == "func.call" and op.foreign is None:
                yield from zip(functions[op.attrs["callee"].name].body.args, op.operands)
            else:
                yield from ((None, operand) for operand in _written(op, operands))
            yield from ((result, operand) for result in _memrefs(op.results) for operand in operands)


def _written(op: Op, memrefs: list[Value]) -> list[Value]:
    if op.maps is not None:
        return structured(op).outs
    if op.name in _READS_FIRST:
        return memrefs[1:]
    escapes = op.successors or op.name == "memref.extract_aligned_pointer_as_index"
    only_reads = op.name in _READERS or info(op).effects in (Effects.PURE, Effects.READS, Effects.TERMINATOR)
    return [] if only_reads and not escapes else memrefs

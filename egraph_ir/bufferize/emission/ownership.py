"""Freeing buffers, and handing them to whatever follows a terminator."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.bufferize.analysis.places import Buffer, possible
from egraph_ir.bufferize.emission.builder import MemrefBuilder
from egraph_ir.bufferize.planning.allocations import Allocation
from egraph_ir.bufferize.planning.storage import Owned
from egraph_ir.ir.attributes import Number
from egraph_ir.ir.nodes import Block, Value
from egraph_ir.ir.types import I1, I64, INDEX, MemRef

Flag = Value | bool  # known now, or at run time
_ADDRESS = "memref.extract_aligned_pointer_as_index"
_EQUAL = Number(0, I64)  # `arith.cmpi eq`


class Ownership:
    def __init__(self, builder: MemrefBuilder) -> None:
        self.b = builder
        self.flags: dict[Owned, Flag] = {}  # whether a MERGED buffer owns its allocation

    def owns(self, holder: Owned) -> Flag:
        return isinstance(holder, Allocation) or self.flags.get(holder, False)

    def free(self, holder: Owned, when: Flag | None = None) -> None:
        when = self.owns(holder) if when is None else when
        if isinstance(when, Value):
            with self.b.inside(block := Block()):
                self.free(holder, True)
                self.b.op("scf.yield")
            self.b.op("scf.if", [when], [], [[block], []])
        elif when:
            self.b.op("memref.dealloc", [self._allocation(self.b.roots[holder])])

    def transfer(
        self, held: Sequence[Owned], passed: Sequence[tuple[Buffer, Value]], since: int
    ) -> list[Flag]:
        """Free what is `held`, unless it is one of the `passed` memrefs, and say which of those own theirs.

        Nothing that is held belongs to a scope that starts before `since`.
        """
        reach = [{self._holder(one) for one in possible([buffer], since)} for buffer, _ in passed]
        flags: list[Flag] = [False] * len(passed)
        for holder in held:
            left = self.owns(holder)
            for at, (buffer, memref) in enumerate(passed):
                if left is not False and holder in reach[at]:
                    same = self._holder(buffer) is holder or self.is_same(memref, self.b.roots[holder])
                    flags[at] = self.either(flags[at], self._both(left, same))
                    left = self._both(left, self.negated(same))
            self.free(holder, left)
        return flags

    def _holder(self, buffer: Buffer) -> Owned:
        return self.b.allocation_of.get(buffer, buffer)

    def _allocation(self, memref: Value) -> Value:
        has_layout = isinstance(memref.type, MemRef) and memref.type.layout
        return self.b.metadata(memref)[0] if has_layout else memref

    def is_same(self, one: Value, other: Value) -> Value:
        addresses = [self.b.value(_ADDRESS, [memref], INDEX) for memref in (one, other)]
        return self.b.value("arith.cmpi", addresses, I1, predicate=_EQUAL)

    def value(self, flag: Flag) -> Value:
        if isinstance(flag, Value):
            return flag
        return self.b.value("arith.constant", [], I1, value=Number(-flag, I1))

    def negated(self, flag: Flag) -> Flag:
        return (
            self.b.value("arith.xori", [flag, self.value(True)], I1) if isinstance(flag, Value) else not flag
        )

    def either(self, a: Flag, b: Flag) -> Flag:
        return self._joined("arith.ori", a, b, deciding=True)

    def _both(self, a: Flag, b: Flag) -> Flag:
        return self._joined("arith.andi", a, b, deciding=False)

    def _joined(self, name: str, a: Flag, b: Flag, *, deciding: bool) -> Flag:
        if isinstance(a, Value) and isinstance(b, Value):
            return self.b.value(name, [a, b], I1)
        known, other = (a, b) if isinstance(a, bool) else (b, a)
        return deciding if known is deciding else other

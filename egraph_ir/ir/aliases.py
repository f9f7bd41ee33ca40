"""Which memrefs of a function may be one buffer, and which ops may write it.

Memrefs that views, selects and control flow connect form one `AliasSet`. What cannot be traced is assumed to
be the worst: an argument, or the result of a call, may be any buffer that other code can reach.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from egraph_ir.ir.bindings import nested_ops
from egraph_ir.ir.flow import LOOPS, phis
from egraph_ir.ir.info import Access, Effects
from egraph_ir.ir.nodes import Op, Value, reachable, walk
from egraph_ir.ir.table import destinations, has_own_effect, info
from egraph_ir.ir.types import Tensor, is_memref, is_tensor

TO_TENSOR, TO_BUFFER = "bufferization.to_tensor", "bufferization.to_buffer"
MATERIALIZE = "bufferization.materialize_in_destination"
_ALLOCATIONS = ("memref.alloc", "memref.alloca", "bufferization.clone", TO_BUFFER)
# The ops of these dialects reach memory only through their operands, even those that the op table lacks.
_LOCAL_DIALECTS = frozenset(
    [
        "affine",
        "arith",
        "bufferization",
        "cf",
        "complex",
        "index",
        "linalg",
        "math",
        "memref",
        "scf",
        "stablehlo",
        "tensor",
        "tosa",
        "ub",
        "vector",
    ]
)


@dataclass(eq=False)
class AliasSet:
    members: list[Value] = field(default_factory=list)
    users: list[Op] = field(default_factory=list)
    is_untraced: bool = False  # it may be any buffer that escapes
    escapes: bool = False  # code that we do not see can reach it

    def may_alias(self, other: AliasSet) -> bool:
        return self is other or (self.is_untraced and other.escapes) or (self.escapes and other.is_untraced)


_ANYWHERE = AliasSet(is_untraced=True, escapes=True)


class Aliases:
    """`inert` names the globals that are constant, and the functions that write no memref but their own.

    Unless `always` is set, a function in which tensors and memrefs never meet is not looked into.
    """

    def __init__(self, function: Op, inert: Container[str] = (), *, always: bool = False) -> None:
        self.ops, self._inert = list(walk(function)), inert
        self.sets: dict[Value, AliasSet] = {}
        self.origins: dict[Value, list[Value]] = defaultdict(list)  # in whose buffer a value may be
        self.writes: dict[Op, list[AliasSet]] = {}  # what each op may write or free
        self._restricted: set[Value] = set()
        if always or any(op.name in (TO_TENSOR, TO_BUFFER, MATERIALIZE) for op in self.ops):
            self._trace()
            self._find_uses()

    def behind(self, values: Iterable[Value]) -> set[Value]:
        """The values, and all those in whose buffer they may be."""
        return set(reachable(values, lambda value: self.origins.get(value, ())))

    def clobbers(self, op: Op, buffer: AliasSet) -> bool:
        """Whether `op` may write or free the buffer."""
        if op.name == MATERIALIZE and self.is_restricted(op):
            return buffer in self.writes.get(op, ())
        return any(map(buffer.may_alias, self.writes.get(op, ())))

    def is_restricted(self, materialize: Op) -> bool:
        """Whether the input promises that no tensor is read from another name of the op's memref."""
        return "restrict" in materialize.attrs or materialize.operands[1] in self._restricted

    @functools.cached_property
    def promised(self) -> dict[Op, list[Value]]:
        """Each `materialize_in_destination` into a tensor whose buffer can be seen afterwards.

        With it comes the path to that tensor, through views and updates, from a function argument or from the
        memref of a writable `to_tensor`.
        """
        found = {}
        ops = [op for op in self.ops if op.name == MATERIALIZE and op.results and op.foreign is None]
        loops = [op for op in self.ops if op.name in LOOPS and op.foreign is None] if ops else []
        # The first origin of what a loop carries is its initial value.
        carried = {x for op in loops for region in op.regions for x in (*region[0].args, *op.results)}
        for op in ops:
            path = op.operands[1:]
            while (origins := self.origins.get(value := path[-1])) and origins[0] not in path:
                if (len(set(origins)) > 1 and value not in carried) or (value.op and _is_opaque(value.op)):
                    break
                path.append(origins[0])
            if not all(isinstance(x.type, Tensor) and not x.type.encoding for x in (op.operands[0], *path)):
                continue
            if value.op and value.op.name == TO_TENSOR and {"restrict", "writable"} <= value.op.attrs.keys():
                found[op] = [value.op.operands[0], *reversed(path)]
            elif value in self.ops[0].body.args and all(x.op for x in path[:-1]):
                found[op] = path[::-1]
        return found

    def _trace(self) -> None:
        for op in self.ops:
            for value, origin in shared_buffers(op):
                if is_memref(value.type) == is_memref(origin.type):
                    self.origins[value].append(origin)
        symbols: dict[str, Value] = {}
        for op in self.ops:
            args = (arg for region in op.regions for block in region for arg in block.args)
            for value in (one for one in (*op.results, *args) if is_memref(one.type)):
                own = self.sets[value] = AliasSet([value])
                if op.name == "memref.get_global" and op.foreign is None:
                    own.escapes = (name := op.attrs["name"].name) not in self._inert
                    self._join(value, symbols.setdefault(name, value))
                elif op.name not in _ALLOCATIONS and (_is_opaque(op) or value not in self.origins):
                    own.is_untraced = own.escapes = True
        for value in self.sets:
            for origin in self.origins.get(value, ()):
                self._join(value, origin)

    def _join(self, one: Value, other: Value) -> None:
        small, large = sorted((self.sets[one], self.sets[other]), key=lambda found: len(found.members))
        if small is not large:
            large.members += small.members
            large.is_untraced |= small.is_untraced
            large.escapes |= small.escapes
            self.sets.update(dict.fromkeys(small.members, large))

    def _find_uses(self) -> None:
        for op in self.ops[1:]:
            used = [self.sets[operand] for operand in op.operands if operand in self.sets]
            for index, operand in enumerate(op.operands):
                if found := self.sets.get(operand):
                    found.users.append(op)
                    found.escapes |= _lets_escape(op, index)
            if op.name == TO_TENSOR and "restrict" in op.attrs:
                self._restricted.add(op.operands[0])
            if op.name == "memref.copy" and op.foreign is None:
                used = used[1:]
            if self._may_write_anywhere(op):
                self.writes[op] = [*used, _ANYWHERE]
            elif used and has_own_effect(op) and op.name != "bufferization.clone":
                self.writes[op] = used

    def _may_write_anywhere(self, op: Op) -> bool:
        if op.foreign is None:
            return op.name == "func.call" and op.attrs["callee"].name not in self._inert
        inside = (op.foreign, *nested_ops(op.foreign))
        return any(one.name.partition(".")[0] not in _LOCAL_DIALECTS for one in inside)


def writes_outside(function: Op, inert: Container[str]) -> bool:
    """Whether the function may write a memref that it neither allocates nor is given."""
    ops = list(walk(function))[1:]
    return not ops or any(
        op.foreign is not None
        or (op.name == "func.call" and op.attrs["callee"].name not in inert)
        or (op.name == "memref.get_global" and op.attrs["name"].name not in inert)
        or (op.name.endswith(".load") and is_memref(op.result.type))
        for op in ops
    )


def _is_opaque(op: Op) -> bool:
    return op.foreign is not None or op.name == "func.call"


def _lets_escape(op: Op, index: int) -> bool:
    """Whether the op may keep a memref operand, or hand it to code that we do not see."""
    if op.name.startswith("vector.") and not any(is_memref(result.type) for result in op.results):
        return False
    is_stored = op.name in ("memref.store", "affine.store") and index == 0
    is_reduced = op.name in ("scf.parallel", "scf.reduce", "scf.reduce.return", "affine.parallel")
    return _is_opaque(op) or is_stored or is_reduced or op.name == "memref.extract_aligned_pointer_as_index"


def shared_buffers(op: Op) -> Iterator[tuple[Value, Value]]:
    """Pairs of a tensor or memref that `op` defines, and one in whose buffer it may be."""
    if op.foreign is None and op.regions and op.maps is None:
        for phi in phis(op):
            yield from ((x, origin) for x in phi.targets if _is_stored(x) for origin in phi.incoming)
        if op.name == "scf.forall" and (count := len(op.results)):
            yield from zip([*op.results, *op.body.args[-count:]], op.operands[-count:] * 2)
    if not any(map(_is_stored, op.results)):
        return
    row = info(op)
    if _is_opaque(op) or (op.name == "arith.select" and not is_tensor(op.operands[0].type)):
        operands = [x for x in op.operands[op.name == "arith.select" :] if _is_stored(x)]
        yield from ((result, x) for result in op.results if _is_stored(result) for x in operands)
    elif (
        row.access[:1] == (Access.VIEW,)
        or op.name == "memref.reshape"
        or (op.name.startswith("memref.") and row.effects is Effects.PURE and op.operands)
    ):
        yield op.result, op.operands[0]
    else:
        yield from zip(op.results, (op.operands[index] for index in destinations(op)))


def _is_stored(value: Value) -> bool:
    return is_memref(value.type) or is_tensor(value.type)

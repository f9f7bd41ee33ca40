"""Values, ops, blocks and modules. They hold no use lists: a stage builds the index that it needs."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.types import Type

Location = Any  # MLIR's own object, or None
T = TypeVar("T")


class Value:
    """An op's result, or a block's argument if `op` is None."""

    __slots__ = ("loc", "op", "type")

    def __init__(self, type: Type, op: Op | None = None, loc: Location = None) -> None:
        self.type, self.op, self.loc = type, op, loc


TYPE = operator.attrgetter("type")  # of a value, for `map`, which is quicker than a generator


class Op:
    """An operation as in MLIR's generic form.

    `attrs` are the op's own attributes and `tags` its discardable ones. `maps` are the indexing maps of a
    structured linalg op, named or generic.

    An op that the table does not know is foreign: `foreign` is MLIR's object, which is cloned on writing. It
    shows no attributes or regions, and the outer values that its regions use are appended to `operands`.
    """

    __slots__ = (
        "attrs",
        "foreign",
        "is_called",
        "loc",
        "maps",
        "name",
        "operands",
        "regions",
        "results",
        "successors",
        "tags",
    )

    def __init__(
        self,
        name: str,
        operands: Iterable[Value] = (),
        types: Iterable[Type] = (),
        attrs: dict[str, Any] | None = None,
        regions: Iterable[Region] = (),
        loc: Location = None,
    ) -> None:
        self.name, self.loc = name, loc
        self.operands = list(operands)
        self.results = [Value(of, self) for of in types] if types else []
        self.attrs = attrs or {}
        self.tags: dict[str, Any] = {}
        self.regions = list(regions)
        self.successors: list[Block] = []
        self.maps: Sequence[AffineMap] | None = None
        self.foreign: Any = None
        self.is_called = False  # of a function: by another op of the module that was read

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def body(self) -> Block:
        """The entry block of the first region."""
        return self.regions[0][0]

    @property
    def hides_regions(self) -> bool:
        return self.foreign is not None and len(self.foreign.regions) > 0

    def is_plain(self, *names: str) -> bool:
        """Whether it is one of these ops, and neither foreign nor tagged, so that it may be changed."""
        return self.name in names and self.foreign is None and not self.tags

    def like(self, operands: Iterable[Value], types: Iterable[Type], regions: Iterable[Region] = ()) -> Op:
        """A new op with this one's name, attributes, successors and location."""
        op = Op(self.name, operands, types, dict(self.attrs), regions, self.loc)
        op.tags, op.successors = self.tags, list(self.successors)
        op.maps, op.foreign, op.is_called = self.maps, self.foreign, self.is_called
        return op


@dataclass(eq=False, slots=True)
class Block:
    args: list[Value] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)

    @property
    def terminator(self) -> Op:
        return self.ops[-1]


Region = list[Block]  # reachable blocks only, each after the blocks that dominate it


@dataclass(eq=False)
class Module:
    """A `builtin.module` op, and the parsed source that its locations and foreign ops point into."""

    op: Op
    source: Any
    name: str

    def with_op(self, op: Op) -> Module:
        return Module(op, self.source, self.name)

    def with_functions(self, new: Mapping[Op, Op]) -> Module:
        """A module in which each function that is a key of `new` is replaced."""

        def replaced(op: Op) -> Op:
            if op.name != "builtin.module" or not op.regions:
                return new.get(op, op)
            return op.like([], [], [[Block([], list(map(replaced, op.body.ops)))]])

        return self.with_op(replaced(self.op))

    def functions(self) -> Iterator[Op]:
        """Every `func.func`, in nested modules too. A declaration has an empty region."""
        waiting = [self.op]
        while waiting:
            op = waiting.pop()
            if op.name == "func.func":
                yield op
            elif op.regions:
                waiting += reversed(op.body.ops)


def walk(op: Op) -> Iterator[Op]:
    """`op` and every op below it, each before the ops in its regions."""
    waiting = [op]
    while waiting:
        yield (op := waiting.pop())
        if op.regions:
            for region in op.regions[::-1]:
                for block in region[::-1]:
                    waiting += block.ops[::-1]


def callees(op: Op) -> list[str]:
    """The function that each call in `op` names."""
    return [one.attrs["callee"].name for one in walk(op) if one.name == "func.call" and one.foreign is None]


def reachable(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> list[T]:
    """The starts, what follows them, what follows that and so on: each once, breadth first."""
    seen = set(found := list(dict.fromkeys(starts)))
    for one in found:
        for other in following(one):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def clone(op: Op, values: dict[Value, Value]) -> Op:
    """A deep copy that reads `values[v]` where the original reads `v`. Its values are added to `values`."""
    copy = op.like(map(values.get, op.operands, op.operands), ())
    for region in op.regions:
        copy.regions.append(clone_region(region, values))
    for result in op.results:
        values[result] = new = Value(result.type, copy)
        copy.results.append(new)
    return copy


def clone_region(region: Region, values: dict[Value, Value]) -> Region:
    copies = {block: Block([Value(arg.type, loc=arg.loc) for arg in block.args]) for block in region}
    for block, copy in copies.items():
        values.update(zip(block.args, copy.args))
        copy.ops = [clone(op, values) for op in block.ops]
        if copy.ops:
            copy.terminator.successors = [copies[target] for target in copy.terminator.successors]
    return list(copies.values())


def reachable_in_order(region: Region) -> Region:
    """The blocks that the entry reaches, in reverse postorder."""
    if len(region) < 2:
        return region
    order, seen, path = [], {region[0]}, [(region[0], list(region[0].terminator.successors))]
    while path:
        targets = path[-1][1]
        if not targets:
            order.append(path.pop()[0])
        elif (target := targets.pop()) not in seen:
            seen.add(target)
            path.append((target, list(target.terminator.successors)))
    return order[::-1]

"""The operands of an op by role, where the generic form has them in one list."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from egraph_ir.ir.affine import AffineMap, Var, variables
from egraph_ir.ir.attributes import DYNAMIC, Array, Dense, Number
from egraph_ir.ir.nodes import Block, Op, T, Value, walk
from egraph_ir.ir.types import Shape, shape_of

Mixed = Value | int  # a size or an offset: dynamic or static
SEGMENTS = "operandSegmentSizes"


class Slice(NamedTuple):
    offsets: list[Mixed]
    sizes: list[Mixed]
    strides: list[Mixed]


class Structured(NamedTuple):
    """A structured linalg op. Its body has one argument for each of `ins` and `outs`."""

    ins: list[Value]
    outs: list[Value]
    maps: Sequence[AffineMap]
    body: Block

    @property
    def rank(self) -> int:
        return self.maps[0].dims

    @property
    def out_maps(self) -> Sequence[AffineMap]:
        return self.maps[len(self.ins) :]


class Layout(NamedTuple):
    """What a pack or an unpack says of its tiles."""

    tiled: tuple[int, ...]  # the dimension that each tile splits
    order: tuple[int, ...]  # of the outer dimensions

    def packed(self, shape: Shape, tiles: Shape) -> Shape:
        outer = list(shape)
        for dim, tile in zip(self.tiled, tiles):
            outer[dim] = None if (size := shape[dim]) is None or not tile else -(-size // tile)
        return (*(outer[dim] for dim in self.order), *tiles)

    def place(self, position: Sequence[Any], tiles: Sequence[Any], apply: Callable[..., Any]) -> list[Any]:
        """Where an element lies once it is packed. `apply` takes an affine operator and its two operands."""
        tile_of = dict(zip(self.tiled, tiles, strict=True))
        outer = [apply("floordiv", [position[dim], tile_of.get(dim, 1)]) for dim in self.order]
        return outer + [apply("mod", [position[dim], tile]) for dim, tile in tile_of.items()]

    def divides(self, shape: Shape, tiles: Shape) -> bool:
        """Whether every tile is known to be full."""
        sizes = (shape[dim] for dim in self.tiled)
        return all(tile == 1 or (tile and size and size % tile == 0) for size, tile in zip(sizes, tiles))


def split(values: Iterable[T], counts: Iterable[int]) -> list[list[T]]:
    rest = iter(values)
    return [[next(rest) for _ in range(count)] for count in counts]


def segments(op: Op) -> list[list[Value]]:
    return split(op.operands, op.attrs[SEGMENTS])


def mixed(static: Sequence[int], dynamic: Sequence[Value]) -> list[Mixed]:
    rest = iter(dynamic)
    return [next(rest) if size == DYNAMIC else size for size in static]


def unmixed(values: Sequence[Mixed]) -> tuple[tuple[int, ...], list[Value]]:
    static = tuple(value if isinstance(value, int) else DYNAMIC for value in values)
    return static, [value for value in values if isinstance(value, Value)]


def sizes_of(shape: Shape, dynamic: Sequence[Value]) -> list[Mixed]:
    """The sizes of an op like `tensor.empty`, whose operands are its type's dynamic sizes."""
    return mixed([DYNAMIC if size is None else size for size in shape], dynamic)


def static_shape(sizes: Iterable[Mixed]) -> Shape:
    return tuple(size if isinstance(size, int) else None for size in sizes)


def slice_of(op: Op) -> Slice:
    """The offsets, sizes and strides of a slicing op or a subview, at the larger operand's rank."""
    names = ("static_offsets", "static_sizes", "static_strides")
    return Slice(*(mixed(op.attrs[name], part) for name, part in zip(names, segments(op)[-3:])))


def kept_dims(sizes: Sequence[Mixed], shape: Shape) -> list[int]:
    """The dimensions of a slice that its possibly rank-reduced `shape` keeps."""
    kept: list[int] = []
    for dim, size in enumerate(sizes):
        if size != 1 or (len(kept) < len(shape) and shape[len(kept)] == 1):
            kept.append(dim)
    if len(kept) != len(shape):  # a dynamic size in `shape` stands for a static 1
        units = [dim for dim in range(len(sizes)) if dim not in kept]
        kept = sorted(kept + units[: len(shape) - len(kept)])
    return kept


def ranges_of(op: Op) -> list[tuple[Mixed, ...]]:
    """For each dimension of a slice its offset, size and stride, or the offset alone if it is dropped."""
    part = slice_of(op)
    kept = kept_dims(part.sizes, shape_of((op.operands[0] if "insert" in op.name else op.result).type))
    return [entry if dim in kept else entry[:1] for dim, entry in enumerate(zip(*part))]


def tiling_of(op: Op) -> tuple[Layout, list[Mixed]]:
    """The layout and the tile sizes of a pack or an unpack."""
    static, rank = op.attrs["static_inner_tiles"], min(len(shape_of(x.type)) for x in op.operands[:2])
    layout = Layout(tuple(op.attrs["inner_dims_pos"]), tuple(op.attrs.get("outer_dims_perm") or range(rank)))
    return layout, mixed(static, op.operands[len(op.operands) - static.count(DYNAMIC) :])


def groups_of(op: Op) -> list[list[int]]:
    """The reassociation of an `expand_shape` or `collapse_shape`."""
    groups: Array = op.attrs["reassociation"]
    return [[dim.bits for dim in group.items] for group in groups.items]


def is_lowerable_expansion(groups: Iterable[Sequence[int]], shape: Shape) -> bool:
    """Whether MLIR 22 can lower an `expand_shape` to `shape`.

    It finds a dynamic size by dividing by the other sizes of its group, which must be static and not zero.
    """
    runs = ([shape[dim] for dim in group] for group in groups)
    return not any(None in sizes and sizes.count(None) + sizes.count(0) > 1 for sizes in runs)


def forall_ranges(op: Op) -> tuple[list[Mixed], list[Mixed], list[Mixed]]:
    """The lower bounds, upper bounds and steps of an `scf.forall`."""
    names = ("staticLowerBound", "staticUpperBound", "staticStep")
    low, high, steps = (mixed(op.attrs[name], part) for name, part in zip(names, segments(op)))
    return low, high, steps


def passed_values(op: Op) -> list[list[Value]]:
    """For each successor of a `cf` terminator, the values that its arguments get."""
    if op.name == "cf.br":
        return [op.operands]
    _, first, second = segments(op)
    if op.name == "cf.cond_br":
        return [first, second]
    return [first, *split(second, op.attrs["case_operand_segments"])]


def pass_values(jump: Op, passed: Sequence[Sequence[Value]]) -> None:
    """Make a `cf` terminator pass these values to its successors."""
    flag = [] if jump.name == "cf.br" else jump.operands[:1]
    jump.operands = [*flag, *(value for values in passed for value in values)]
    if flag:
        jump.attrs[SEGMENTS] = (1, len(passed[0]), sum(map(len, passed[1:])))
    if jump.name == "cf.switch":
        jump.attrs["case_operand_segments"] = tuple(map(len, passed[1:]))


def switch_cases(op: Op) -> tuple[int, ...] | None:
    """The case values of a `cf.switch`, or None if they are too many to read."""
    values = op.attrs.get("case_values")
    if isinstance(values, Dense):
        return values.bits * (len(op.successors) - 1) if len(values.bits) == 1 else values.bits
    return () if values is None else None


def marks_of(function: Op, index: int) -> dict[str, Any]:
    """The attributes of a function's argument."""
    marks = function.attrs.get("arg_attrs")
    return marks.items[index] if marks else {}


def constant_of(value: Mixed) -> int | None:
    """A number, or the bits of a value that a scalar `arith.constant` defines."""
    if isinstance(value, int):
        return value
    op = value.op
    number = op.attrs["value"] if op and op.name == "arith.constant" and op.foreign is None else None
    return number.bits if isinstance(number, Number) else None


def structured(op: Op) -> Structured:
    assert op.maps is not None
    if SEGMENTS in op.attrs:
        count = op.attrs[SEGMENTS][0]
    else:
        count = len(op.operands) // 2 if op.name == "linalg.reduce" else len(op.operands) - 1
    return Structured(op.operands[:count], op.operands[count:], op.maps, op.body)


def loop_extents(maps: Sequence[AffineMap], shapes: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """For each loop, the sizes of the dimensions that it alone indexes. They must all be equal."""
    extents: list[list[Any]] = [[] for _ in range(maps[0].dims)]
    for one, shape in zip(maps, shapes):
        for loop, size in zip(one.positions, shape):
            if loop is not None:
                extents[loop].append(size)
    return extents


def has_implied_body(op: Op) -> bool:
    """Whether a linalg op's body follows from its name, so that it is not printed and must not change."""
    return op.maps is not None and op.name not in ("linalg.generic", "linalg.map", "linalg.reduce")


def reduction_dims(op: Op) -> list[int]:
    """The loops of a structured op that are not parallel."""
    if "iterator_types" in op.attrs:
        return [dim for dim, kind in enumerate(op.attrs["iterator_types"].items) if "reduction" in kind.text]
    parts = structured(op)
    written = {dim for out_map in parts.out_maps for result in out_map.results for dim in variables(result)}
    return [dim for dim in range(parts.rank) if dim not in written]


def body_reads(op: Op, position: int) -> bool:
    """Whether the body of a structured op uses the element of its operand at `position`."""
    arg = op.body.args[position]
    return any(arg in inner.operands for inner in walk(op))


def covers(out_map: AffineMap, shape: Shape) -> bool:
    """Whether loops with this map write each element of `shape` exactly once."""
    spread = [result for result, size in zip(out_map.results, shape) if size != 1 or result != 0]
    positions = [result.position if isinstance(result, Var) else -1 for result in spread]
    return sorted(positions) == list(range(out_map.dims))

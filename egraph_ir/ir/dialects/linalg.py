"""The linalg dialect."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from egraph_ir.ir import parts
from egraph_ir.ir.affine import OPERATORS
from egraph_ir.ir.builder import TermBuilder
from egraph_ir.ir.dialects.tensor import Many
from egraph_ir.ir.faults import Undefined, require_shape
from egraph_ir.ir.info import Access, Arg, Effects, OpInfo, define
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import Layout, Mixed, unmixed
from egraph_ir.ir.types import Type, shape_of

if TYPE_CHECKING:
    from egraph_ir.ir.elements import Elements, Static

# One definition serves every structured op: its maps and its body say what it computes.
STRUCTURED = OpInfo(
    "linalg.generic",
    Effects.NESTED,
    "indexing_maps iterator_types cast strides dilations permutation dimensions kind",
)
_TILES = "inner_dims_pos outer_dims_perm static_inner_tiles"
_PACKING = (Arg.LAYOUT, Access.READ, Access.OVERWRITE, Arg.MIXED)

define("linalg.index", Effects.READS, "dim")
define("linalg.softmax", Effects.NESTED, "dimension", (Access.READ, Access.OVERWRITE))
define("linalg.yield", Effects.TERMINATOR)


def _packed_key(layout: Layout, plain: Elements, packed: Elements, tiles: Many) -> list[Any]:
    """For each element of the plain tensor, where it lies in the packed one."""
    import numpy as np

    if min(tiles, default=1) <= 0:
        raise Undefined("a tile size is not positive")
    require_shape([len(layout.order)], [len(plain.shape)])
    require_shape(packed.shape, layout.packed(plain.shape, tuple(tiles)))
    return layout.place(
        np.indices(plain.shape, sparse=True), tiles, lambda name, pair: OPERATORS[name](*pair)
    )


def _tiling(
    e: TermBuilder, layout: Layout, plain: Value, packed: Value, tiles: Many, *, is_exact: bool
) -> tuple[Value, list[Value], dict[str, Any]]:
    """The plain operand, the dynamic tiles and the attributes. A tile is static where the type is."""
    shape, outer = shape_of(plain.type), shape_of(packed.type)
    inner = outer[len(shape) :]
    sizes: list[Mixed] = [e.of(tile) if size is None else size for tile, size in zip(tiles, inner)]
    known = tuple(e.bits(tile) if size is None else size for tile, size in zip(tiles, inner))
    clashes = any(None not in pair and len(set(pair)) > 1 for pair in zip(layout.packed(shape, known), outer))
    if clashes or (
        is_exact and any(tile and (shape[dim] or 0) % tile for dim, tile in zip(layout.tiled, known))
    ):
        plain = e.shaped(plain, (None,) * len(shape))  # in code that never runs; it would not verify
    static, dynamic = unmixed(sizes)
    attrs = {"inner_dims_pos": layout.tiled, "static_inner_tiles": static}
    if list(layout.order) != sorted(layout.order):
        attrs["outer_dims_perm"] = layout.order
    return plain, dynamic, attrs


@define("linalg.pack", Effects.PURE, _TILES, (*_PACKING, Arg.SCALARS), "Pack", traps=True)
class Pack(OpInfo):
    def arguments(self, op: Op) -> Many:
        layout, tiles = parts.tiling_of(op)
        return layout, *op.operands[:2], tiles, parts.segments(op)[2]

    def evaluate(
        self, of: Static, layout: Layout, source: Elements, dest: Elements, tiles: Many, padding: Many
    ) -> Elements:
        key = _packed_key(layout, source, dest, tiles)
        if not padding and source.values.size != dest.values.size:
            raise Undefined("the tiles do not divide the source, and there is no padding value")
        return (padding[0].spread(dest.shape) if padding else dest).updated(key, source)

    def build(
        self, e: TermBuilder, of: Type, layout: Layout, source: Any, dest: Any, tiles: Many, padding: Many
    ) -> Value:
        out = e.of(dest)
        plain, dynamic, attrs = _tiling(e, layout, e.of(source), out, tiles, is_exact=not padding)
        operands = [[plain], [out], list(map(e.of, padding)), dynamic]
        return e.segmented(self.name, operands, [out.type], **attrs).result


@define("linalg.unpack", Effects.PURE, _TILES, _PACKING, "Unpack", traps=True)
class Unpack(OpInfo):
    def arguments(self, op: Op) -> Many:
        layout, tiles = parts.tiling_of(op)
        return layout, *op.operands[:2], tiles

    def evaluate(self, of: Static, layout: Layout, source: Elements, dest: Elements, tiles: Many) -> Elements:
        return source.at(*_packed_key(layout, dest, source, tiles))

    def build(self, e: TermBuilder, of: Type, layout: Layout, source: Any, dest: Any, tiles: Many) -> Value:
        out, dynamic, attrs = _tiling(e, layout, e.of(dest), e.of(source), tiles, is_exact=False)
        return e.value(self.name, [e.of(source), out, *dynamic], out.type, **attrs)

"""Emitting `linalg.pack` and `linalg.unpack`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from egraph_ir.ir.nodes import Value
from egraph_ir.ir.parts import Mixed, unmixed
from egraph_ir.ir.types import shape_of
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.terms.graph import EClass, Sized
from egraph_ir.terms.spelling import read_layout

Classes = Sequence[EClass]


def _tiling(
    e: Emitter, spelled: str, plain: Value, packed: Value, tiles: Classes, *, is_exact: bool
) -> tuple[Value, list[Value], dict[str, Any]]:
    """The plain operand, the dynamic tiles and the attributes. A tile is static where the type is."""
    layout, shape, outer = read_layout(spelled), shape_of(plain.type), shape_of(packed.type)
    inner = outer[len(shape) :]
    sizes: list[Mixed] = [e.of(tile) if size is None else size for tile, size in zip(tiles, inner)]
    known = tuple(e.graph.constants.get(tile) if size is None else size for tile, size in zip(tiles, inner))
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


def pack(
    e: Emitter, of: Sized, layout: str, source: EClass, dest: EClass, tiles: Classes, padding: Classes
) -> Value:
    out = e.of(dest)
    plain, dynamic, attrs = _tiling(e, layout, e.of(source), out, tiles, is_exact=not padding)
    return e.segmented(
        "linalg.pack", [[plain], [out], list(map(e.of, padding)), dynamic], [out.type], **attrs
    ).result


def unpack(e: Emitter, of: Sized, layout: str, source: EClass, dest: EClass, tiles: Classes) -> Value:
    out, dynamic, attrs = _tiling(e, layout, e.of(dest), e.of(source), tiles, is_exact=False)
    return e.value("linalg.unpack", [e.of(source), out, *dynamic], out.type, **attrs)

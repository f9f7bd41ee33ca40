"""Finding the parts of a choice that would be computed more often than its price says.

A choice pays for a shared node once. That is only true of a part that one kernel or map uses in one way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from egraph_ir.ir.affine import AffineMap, operator_count
from egraph_ir.ir.types import Shape, Tensor
from egraph_ir.pricing.alternative import COMPUTING, Alternative, Choice, Key, Kind, Mode
from egraph_ir.pricing.sites import Sites
from egraph_ir.pricing.views import source_map, without_unit_loops
from egraph_ir.terms.graph import Node

# A kernel, the shape of its loops, the loops of the skeleton around it, and how it indexes a part.
Use = tuple[Hashable, Shape, frozenset[Hashable], AffineMap]
_DEEPEST_MAP = 24  # operators, nested
LARGEST_FUSED_MAP = 32  # operators. Each reshape of a transpose may double the map that it is fused into


def nest_of(node: Node) -> tuple[object, ...]:
    """What the results of one Reduce have in common."""
    return node.loops, node.order, node.sizes, node.inits, node.bodies


def repeated_parts(choice: Choice, sites: Sites) -> list[Key]:
    """The inline keys that must be values, in one pass from users to producers."""
    uses: dict[Key, dict[Use, None]] = defaultdict(dict)
    homes: dict[Key, frozenset[Hashable]] = defaultdict(frozenset)
    depths: dict[Key, list[int]] = defaultdict(list)
    indices: dict[Key, Sequence[int]] = {}
    repeated = []
    for key, alternative in reversed(choice.items()):
        if key[1] is Mode.SCRATCH or (alternative.kind is Kind.LOAD and key[1] is not Mode.INLINE):
            continue
        of = sites.graph.types.get(key[0])
        own = sites.loops(key[0])
        home = own or homes[key]
        for need in alternative.needs:
            if homes.setdefault(need, home) is not home:
                homes[need] |= home
        if of is None or not isinstance(of.type, Tensor):
            if _is_repeated_operator(key, alternative, depths):
                repeated.append(key)
            continue
        given = list(uses.pop(key, ()))
        through = source_map(alternative.node, sites.graph) if alternative.node else None
        if _outgrows_map(key, alternative, through, indices):
            repeated.append(key)
            given = [(key, of.type.shape, home, AffineMap.identity(len(of.sizes)))]
        elif alternative.kind is Kind.PART and alternative.node.head in COMPUTING and own:
            moved = any(not around <= own for _, _, around, _ in given)
            if moved or len(given) > 1 or (key[0], Mode.VALUE) in choice:
                repeated.append(key)
                given = [(key, of.type.shape, home, AffineMap.identity(len(of.sizes)))]
        elif alternative.kind is Kind.KERNEL:
            is_nest = alternative.node.head == "Reduce"
            loops = (
                tuple(map(sites.graph.constants.get, alternative.node.sizes)) if is_nest else of.type.shape
            )
            given = [
                (nest_of(alternative.node) if is_nest else key, loops, home, AffineMap.identity(len(loops)))
            ]
        for kernel, loops, around, indexed in given:
            use = (
                kernel,
                loops,
                around,
                without_unit_loops(through.after(indexed) if through else indexed, loops),
            )
            for need in alternative.needs:
                if need[1] is Mode.INLINE:
                    uses[need][use] = None
    return repeated


def _outgrows_map(
    key: Key, alternative: Alternative, through: AffineMap | None, indices: dict[Key, Sequence[int]]
) -> bool:
    """`indices[key]` has, for each dimension of a part, the most operators that a kernel indexes it with."""
    outer = inner = indices.pop(key, ())
    outgrows = False
    if through:
        inner = [operator_count(result, outer) for result in through.results]
        if sum(inner) > max(LARGEST_FUSED_MAP, sum(outer)) and any(outer):
            outgrows, inner = True, [operator_count(result) for result in through.results]
    for need in alternative.needs if any(inner) else ():
        if need[1] in (Mode.INLINE, Mode.ACCESS):
            indices[need] = list(map(max, inner, indices.get(need, inner)))
    return outgrows


def _is_repeated_operator(key: Key, alternative: Alternative, depths: dict[Key, list[int]]) -> bool:
    """`depths[key]` has an entry for each use of a key in a map: how deep in the map it is."""
    given = depths.pop(key, [0]) if key[1] is not Mode.VALUE else [0]
    has_work = alternative.kind is Kind.PART and bool(alternative.needs)
    repeated = has_work and ((len(given) > 1 and bool(alternative.operations)) or max(given) > _DEEPEST_MAP)
    for need in alternative.needs:
        depths[need] += [1] if repeated else [depth + 1 for depth in given[:2]]
    return repeated

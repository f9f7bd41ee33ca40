"""The register tiles that a nest may take on a target, and the cycles that each would need."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from egraph_ir.pricing.nests import Nest
from egraph_ir.targets import Target

BLOCK = 4  # vectors that are transposed together, in groups of as many lanes
MOST_VECTORS = 8
HINT = "egraph_ir.tile"  # the attribute that carries a `Hint` from extraction to the generator

_ARITHMETIC, _LOADS, _ISSUED = 2, 1.6, 5  # instructions in one cycle
_LATENCY = 4  # of an addition that waits for the one before it
_TILE_START, _LOOP_START, _LANE_SUM = 3, 4, 6  # cycles
_NEAR, _FAR, _MEMORY = 24, 10, 4.5  # bytes in one cycle: from the second cache, the third, and memory
_FAR_MISS = 40  # cycles until a line that nothing prefetched has come from beyond the second cache
_THIRD_CACHE = 6 << 20  # the bytes of it that one operand can count on
_LINE, _PAGE, _WAYS = 64, 4096, 8  # of the first-level cache
_LENGTH = (
    4e-5  # the share that a tile must gain for each instruction of its code, which takes time to compile
)
_SMALL_WINDOW = 32  # steps
_LEAST_REUSE = 3  # passes over a panel that repay packing it at run time


class Walk(Enum):
    """How a vector's lanes lie in an operand."""

    SAME = "one element for all"
    CONTIGUOUS = "side by side"
    ALTERNATE = "every other element"
    TRANSPOSED = "apart, but the tile's next vectors lie beside them"
    SCATTERED = "apart"


class Tile(NamedTuple):
    """`counts` says how far each loop is unrolled, and for the vector loop, into how many vectors."""

    vector: int
    lanes: int
    counts: tuple[int, ...]
    packed: tuple[int, ...] = ()  # the accesses that are read from a panel
    holds_panels: bool = (
        False  # each panel is used up before the next, rather than the result written in order
    )
    is_paired: bool = False  # each lane takes two steps of the innermost reduction at once

    def span(self, dim: int) -> int:
        return self.counts[dim] * (self.lanes if dim == self.vector else 1)

    def unrolled(self, dim: int, count: int) -> Tile:
        return Tile(self.vector, self.lanes, (*self.counts[:dim], count, *self.counts[dim + 1 :]))


class Hint(NamedTuple):
    """What extraction chooses of a tile: the op's loop that vectors run along, and how many lie abreast."""

    loop: int
    vectors: int


def walk(nest: Nest, tile: Tile, n: int) -> Walk:
    """How access `n` is made in its operand's own layout."""
    access, step = nest.accesses[n], nest.steps[n][tile.vector]
    if step == 0:
        return Walk.SAME
    if step == 1 and access.is_dense:
        return Walk.CONTIGUOUS
    if step == 2 and access.is_dense and not access.is_written:
        return Walk.ALTERNATE
    return Walk.SCATTERED if beside(nest, tile, n) is None else Walk.TRANSPOSED


def beside(nest: Nest, tile: Tile, n: int) -> int | None:
    """The unrolled loop along which an access is contiguous."""
    dims = (dim for dim in nest.dims[n] if dim != tile.vector and nest.steps[n][dim] == 1)
    is_whole = nest.accesses[n].is_dense and tile.lanes >= BLOCK
    return next((dim for dim in dims if tile.counts[dim] > 1 and is_whole), None)


def packing_tile(nest: Nest, tile: Tile, n: int) -> Tile:
    """The tile of the loops that copy an access into its panel."""
    summed = [dim for dim in nest.reductions if dim in nest.dims[n]]
    counts = [count if dim == tile.vector else 1 for dim, count in enumerate(tile.counts)]
    is_across = nest.steps[n][summed[-1]] == 1 and nest.steps[n][tile.vector] not in (1, 2)
    counts[summed[-1]] = BLOCK if is_across else 1 + tile.is_paired
    return Tile(tile.vector, tile.lanes, tuple(counts))


def is_packed_early(nest: Nest, n: int) -> bool:
    """Whether an access can be packed at compile time, with each element stored about once."""
    is_static = all(nest.sizes[dim] for dim in nest.dims[n])
    return nest.accesses[n].is_constant and is_static and nest.count(nest.dims[n]) <= 2 * nest.elements[n]


def loop_order(nest: Nest, tile: Tile) -> list[int]:
    """The parallel loops from the outermost in."""
    steps = next(steps for access, steps in zip(nest.accesses, nest.steps) if access.is_written)
    order = sorted(nest.parallel, key=lambda dim: -abs(steps[dim] or 1 << 62))
    held = {dim for n in _panels(nest, tile) for dim in nest.dims[n] if tile.holds_panels}
    return sorted(order, key=lambda dim: (dim not in held, dim in held and dim == tile.vector))


def is_light(nest: Nest, tile: Tile) -> bool:
    """Whether the reduction is a small window that leaves registers free, and so is best unrolled."""
    is_small = (
        all(nest.sizes[dim] for dim in nest.reductions) and nest.count(nest.reductions) <= _SMALL_WINDOW
    )
    return is_small and len(_shared(nest, tile)) < 2


def best_tile(nest: Nest, target: Target, hints: tuple[Hint, ...] = ()) -> tuple[float, Tile] | None:
    """The cycles of the cheapest tile that follows one of the hints, if there are any, and that tile."""
    hinted = {(nest.homes[loop], vectors) for loop, vectors in hints}
    allowed = tuple(
        (vector, vectors)
        for vector, loop in enumerate(nest.loops)
        for vectors in (1, 2, 3, 4, 6, MOST_VECTORS)
        if (not hints or (vector, vectors) in hinted) and (nest.may_reorder or not loop.reduces)
        if vectors <= min(loop.static or vectors, MOST_VECTORS if nest.reductions else 2)
    )
    numbers, alike = nest.by_steps
    if found := _best_tile(alike, target, allowed):
        return found[0], found[1]._replace(packed=tuple(sorted(numbers[n] for n in found[1].packed)))
    return None


@functools.lru_cache(maxsize=1 << 14)
def _best_tile(nest: Nest, target: Target, allowed: tuple[tuple[int, int], ...]) -> tuple[float, Tile] | None:
    tiles = [tile for vector, vectors in allowed for tile in _tiles(nest, target, vector, vectors)]
    arrival, best = sum(_arrival(nest, target, n) for n in range(len(nest.accesses))), None
    for least, plain in sorted((_least_cycles(nest, tile, arrival), tile) for tile in tiles):
        if best and least > best[0]:
            break
        for orders in _with_panels(nest, plain, target):
            working, length = _working(nest, orders[0], target, best[0] if best else math.inf)
            if not best or _overlapped(working, arrival) * length <= best[0]:
                waiting, tile = min((_waiting(nest, tile, target), tile) for tile in orders)
                priced = _overlapped(working, waiting) * length, tile
                best = min(best or priced, priced)
    return best


def hint_of(nest: Nest, tile: Tile) -> Hint:
    return Hint(nest.homes.index(tile.vector), tile.counts[tile.vector])


def _instructions(nest: Nest, tile: Tile, counts: Sequence[int]) -> tuple[float, float, float]:
    """The arithmetic and the loads of one step, and the accesses made once for all steps.

    Pairs halve the arithmetic, and take a few instructions to put together.
    """
    slots = [0.0, 0.0]
    for n in range(len(nest.accesses)):
        slots[n in nest.summed] += _load_slots(nest, tile, counts, n)
    return math.prod(counts) * nest.work * (0.6 if tile.is_paired else 1), slots[True], slots[False]


def _steps(nest: Nest, tile: Tile) -> int:
    return math.prod([-(-nest.loops[dim].size // tile.span(dim)) for dim in nest.reductions]) or 1


def _least_cycles(nest: Nest, tile: Tile, arrival: float) -> float:
    """A bound that is quick to find: as if every panel were packed, and no tile ragged or waiting."""
    counts, points = tile.counts, math.prod(tile.counts) * tile.lanes
    tile = Tile(tile.vector, tile.lanes, counts, tuple(_packable(nest, tile)), is_paired=nest.may_pair)
    work, loads, ends = _instructions(nest, tile, counts)
    step = _pipelined(work, loads) + ends / _LOADS / _steps(nest, tile) if loads else _pipelined(work, ends)
    return _overlapped(nest.points / points * step, arrival) * (1 + (work + loads + ends) * _LENGTH)


def _tiles(nest: Nest, target: Target, vector: int, vectors: int) -> Iterator[Tile]:
    size = nest.loops[vector].static or 1 << 16
    lanes = min(max(target.vector_bytes // nest.lane_size, 1), 1 << (size - 1).bit_length())
    counts = tuple(vectors if dim == vector else 1 for dim in range(len(nest.loops)))
    for tile in _unrolled(nest, Tile(vector, lanes, counts), target) if (vectors - 1) * lanes < size else ():
        # Once the accumulators hide the latency of an add, more help only if they share two operands.
        is_useful = len(_shared(nest, tile)) > 1 or _sums(nest, tile, tile.counts) <= _ARITHMETIC * _LATENCY
        if not nest.reductions or (is_useful and _registers(nest, tile) <= target.registers):
            yield tile


def _unrolled(nest: Nest, tile: Tile, target: Target) -> Iterator[Tile]:
    """The tile, and the same with one more loop unrolled: for more sums at once, or for a transposition.

    Where all of a short loop leaves registers free, a second loop fills them.
    """
    yield tile
    vectors = tile.counts[tile.vector]
    most = (target.registers - vectors - 1) // vectors
    for dim, loop in enumerate(nest.loops):
        is_across = any(steps[dim] == 1 and steps[tile.vector] not in (0, 1) for steps in nest.steps)
        counts = {BLOCK, 2 * BLOCK} if is_across and dim not in nest.reductions[:-1] else set()
        if nest.reductions and not loop.reduces:
            counts |= {2, 4, max(MOST_VECTORS // vectors, 1), *range(max(most - 2, 2), most + 1)}
            counts |= {-(-loop.size // -(-loop.size // most))} if most > 1 else set()  # even shares
        for count in {min(count, loop.static or count) for count in counts} if dim != tile.vector else ():
            yield (wider := tile.unrolled(dim, count))
            if nest.reductions and not loop.reduces and 1 < count == loop.static and most >= 2 * count:
                others = (one for one in nest.parallel if one not in (dim, tile.vector))
                yield from (wider.unrolled(one, min(most // count, nest.loops[one].size)) for one in others)


def _panels(nest: Nest, tile: Tile) -> list[int]:
    """The accesses that move with the vector loop and with the reduction."""
    return [
        n
        for n in nest.summed
        if nest.accesses[n].size and tile.vector in nest.dims[n] and tile.vector in nest.parallel
    ]


def _packable(nest: Nest, tile: Tile) -> list[int]:
    """The panels that no other loop of the tile moves in."""
    dense = (n for n in _panels(nest, tile) if nest.accesses[n].is_dense)
    return [n for n in dense if _distinct(tile.counts, nest.dims[n]) == tile.counts[tile.vector]]


def _passes(nest: Nest, tile: Tile, n: int) -> int:
    """How many tiles make the same access."""
    others = (dim for dim in nest.parallel if dim not in nest.dims[n])
    return math.prod(-(-nest.loops[dim].size // tile.span(dim)) for dim in others)


def _with_panels(nest: Nest, tile: Tile, target: Target) -> Iterator[list[Tile]]:
    """The tile with every panel packed, and with just its constants packed, in either order of the loops."""
    passes = {n: _passes(nest, tile, n) for n in _panels(nest, tile)}
    packable = _packable(nest, tile)
    early = tuple(n for n in packable if is_packed_early(nest, n))
    every = tuple(n for n in packable if n in early or passes[n] >= _LEAST_REUSE)
    is_reused = any(count > 1 for count in passes.values())
    for packed, orders in {every: {is_reused}, early: {False, is_reused}}.items():
        is_paired = target.multiplies_pairs and _may_pair(nest, tile, packed)
        yield [Tile(tile.vector, tile.lanes, tile.counts, packed, holds, is_paired) for holds in orders]


def _may_pair(nest: Nest, tile: Tile, packed: Sequence[int]) -> bool:
    """A panel is packed in pairs, and the other operand must hold each pair side by side."""
    if (
        not nest.may_pair
        or not packed
        or (nest.sizes[last := nest.reductions[-1]] or 1) % 2
        or tile.counts[last] > 1
    ):
        return False
    return (
        all(
            last in dims
            if n in packed
            else not nest.is_summed(n) or (steps[tile.vector], steps[last]) == (0, 1)
            for n, (dims, steps) in enumerate(zip(nest.dims, nest.steps))
        )
        and len(nest.summed) == 2
    )


def _distinct(counts: Sequence[int], dims: Sequence[int]) -> int:
    product = 1
    for dim in dims:
        product *= counts[dim]
    return product


def _sums(nest: Nest, tile: Tile, counts: Sequence[int]) -> int:
    return _distinct(counts, nest.parallel) * (counts[tile.vector] if tile.vector in nest.reductions else 1)


def _shared(nest: Nest, tile: Tile) -> list[int]:
    """For each operand whose values several sums of a tile share, how many values those are."""
    points = math.prod(tile.counts)
    return sorted([count for n in nest.summed if (count := _distinct(tile.counts, nest.dims[n])) < points])


def _registers(nest: Nest, tile: Tile) -> int:
    """Of two shared operands, one stays in registers while the other goes by."""
    product = not nest.may_reorder or nest.may_pair  # without FMA it needs one of its own
    return _sums(nest, tile, tile.counts) + sum(_shared(nest, tile)[:-1]) + 1 + product


def _load_slots(nest: Nest, tile: Tile, counts: Sequence[int], n: int) -> float:
    """What the tile's accesses to one operand take, counted in plain loads."""
    how = Walk.CONTIGUOUS if n in tile.packed else walk(nest, tile, n)
    distinct = _distinct(counts, nest.dims[n])
    if not nest.accesses[n].size:
        return distinct
    if how is Walk.TRANSPOSED:
        rows = counts[beside(nest, tile, n) or 0]
        each = (tile.lanes / 2 + 2) * (-(-rows // BLOCK) + (rows % BLOCK == 3)) * BLOCK / rows
    elif how is Walk.CONTIGUOUS:
        is_aligned = n in tile.packed or all(
            not (step or 0) % tile.lanes for step in nest.steps[n] if step != 1
        )
        each = (1 if is_aligned else 1.7) * (1 + nest.accesses[n].is_written)
    else:
        each = {Walk.SAME: 1, Walk.ALTERNATE: 4, Walk.SCATTERED: 2.5 * tile.lanes}[how]
    return distinct * each


def _shapes(nest: Nest, tile: Tile) -> Iterator[tuple[float, list[int]]]:
    """Each size that the tile takes, at the ragged ends of its loops too, and how often."""
    choices = []
    for dim, loop in enumerate(nest.loops):
        count, (whole, rest) = tile.counts[dim], divmod(loop.size, tile.span(dim))
        if loop.static is None:
            choices.append(
                [(loop.size / tile.span(dim), count), (0.5 * (tile.span(dim) > 1), max(count // 2, 1))]
            )
        else:
            choices.append([(whole, count), (rest > 0, -(-rest * count // tile.span(dim)))])
    for picked in itertools.product(*([one for one in listed if one[0]] for listed in choices)):
        yield math.prod(times for times, _ in picked), [count for _, count in picked]


def cycles(nest: Nest, tile: Tile, target: Target) -> float:
    working, length = _working(nest, tile, target, math.inf)
    return _overlapped(working, _waiting(nest, tile, target)) * length


def _working(nest: Nest, tile: Tile, target: Target, most: float) -> tuple[float, float]:
    """The cycles of the instructions, counted until they pass `most`, and the factor for their number."""
    steps = _steps(nest, tile)
    inner = -(-nest.loops[nest.reductions[-1]].size // tile.span(nest.reductions[-1])) if steps > 1 else 1
    starts = _LOOP_START / inner * (inner > 2 * BLOCK and inner < steps)
    total = instructions = 0.0
    for times, counts in _shapes(nest, tile):
        work, loads, ends = _instructions(nest, tile, counts)
        instructions += work + loads + ends
        if not nest.reductions:
            total += times * _pipelined(work, ends)
            continue
        sums = _sums(nest, tile, counts)
        chain = _LATENCY * math.prod(counts) / sums * min(steps / 32, 1)  # a short sum runs beside the next
        step = max(_pipelined(work, loads), chain)
        step += sum([_misses(nest, tile, target, counts, n) for n in nest.summed if n not in tile.packed])
        across = _LANE_SUM * sums / counts[tile.vector] if tile.vector in nest.reductions else 0
        total += times * (step + starts + (_TILE_START + across + ends / _LOADS + sums / _ARITHMETIC) / steps)
        if total > most:
            return total, 1
    for n in (n for n in tile.packed if not is_packed_early(nest, n)):
        copy = packing_tile(nest, tile, n)
        vectors = nest.count(nest.dims[n]) / tile.lanes
        total += vectors * (2 + _load_slots(nest, copy, copy.counts, n) / math.prod(copy.counts) / _LOADS)
    return total, 1 + instructions * _LENGTH


def _waiting(nest: Nest, tile: Tile, target: Target) -> float:
    order = loop_order(nest, tile)
    return sum([_traffic(nest, tile, target, order, n) for n in range(len(nest.accesses))])


def _overlapped(working: float, waiting: float) -> float:
    return max(working, waiting) + min(working, waiting) / 8


def _misses(nest: Nest, tile: Tile, target: Target, counts: Sequence[int], n: int) -> float:
    """The cycles that a step waits for lines which no prefetcher brings, or which evict one another."""
    steps, size = nest.steps[n], nest.accesses[n].size
    apart = {dim: abs(steps[dim] or _PAGE + 1) * size for dim in nest.dims[n]}
    rows = [dim for dim in apart if counts[dim] > 1 and apart[dim] >= _LINE]
    share_a_set = any(counts[dim] * math.gcd(apart[dim], _PAGE) >= _WAYS * _PAGE for dim in rows)
    waits: float = _distinct(counts, rows) if share_a_set else 0
    jumping = [
        dim for dim in nest.reductions if apart.get(dim, 0) >= 4 * _LINE and nest.loops[dim].size > 4 * _WAYS
    ]
    for dim in jumping[-1:]:
        lines = (
            max(_distinct(counts, list(apart)) * tile.lanes * size / _LINE, 1) if tile.vector in apart else 1
        )
        within = nest.count([inner for inner in nest.reductions if inner > dim])
        waits += lines * (2 if apart[dim] % (_PAGE // 4) == 0 else 1) / math.sqrt(within)
        if apart[dim] >= _PAGE // 2 and nest.elements[n] * size > target.second_cache:
            waits += _FAR_MISS / within
    return waits


def _pipelined(work: float, loads: float) -> float:
    """The cycles of one pass through a loop's body. No instruction is free, even where a port is."""
    issued = (work + loads + 2) / _ISSUED
    return max(work / _ARITHMETIC, loads / _LOADS, issued) + issued / 3


def _arrival(nest: Nest, target: Target, n: int) -> float:
    whole = nest.elements[n] * nest.accesses[n].size
    is_far = whole > target.second_cache / 2 or nest.accesses[n].is_constant
    return whole / (_MEMORY if whole > _THIRD_CACHE else _FAR if is_far else _NEAR)


def _traffic(nest: Nest, tile: Tile, target: Target, order: Sequence[int], n: int) -> float:
    """The cycles that an operand takes to arrive: once, and again for each pass that finds it evicted."""
    whole, dims = nest.elements[n] * nest.accesses[n].size, nest.dims[n]
    first = _arrival(nest, target, n)
    if not nest.is_summed(n):
        return first
    outermost = next((at for at, dim in enumerate(order) if dim not in dims), len(order))
    between = math.prod(tile.span(dim) / nest.loops[dim].size for dim in order[:outermost])
    kept = (nest.count(dims) * nest.accesses[n].size if n in tile.packed else whole) * between
    if kept <= target.first_cache / 2:
        return first
    near = _NEAR * (2 if n in tile.packed else 1)  # a panel is read in order, which prefetchers follow
    stays = kept <= target.second_cache * 2 / 3  # the other operands pass through it too
    rate = near if stays else _MEMORY if kept > _THIRD_CACHE else _FAR
    return first + (_passes(nest, tile, n) - 1) * whole / rate

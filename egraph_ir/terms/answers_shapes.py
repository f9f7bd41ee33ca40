"""Answers about shapes: how dimensions regroup, and the map that a gather follows."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any

from egraph_ir.ir.affine import AffineMap, Var
from egraph_ir.ir.parts import is_lowerable_expansion
from egraph_ir.ir.types import Shape
from egraph_ir.terms.requests import Ints, answers
from egraph_ir.terms.spelling import read_groups, spell_numbers

# The product of the sizes before some boundary: a factor, times the first so many unknown sizes.
Cut = tuple[Fraction, Hashable]
Step = tuple[str, ...]  # a `Regrouping`: its constructor, and any groups


def read_shape(sizes: Ints) -> Shape:
    return tuple(size if size >= 0 else None for size in sizes)


def _product(shape: Shape) -> int | None:
    return None if None in shape else math.prod(size or 0 for size in shape)


def _cuts(shape: Shape) -> list[Cut]:
    factor, unknown = Fraction(1), 0
    cuts: list[Cut] = [(factor, unknown)]
    for size in shape:
        factor, unknown = factor * (size or 1), unknown + (size is None)
        cuts.append((factor, unknown))
    return cuts


def _finer_cuts(coarse: Sequence[Cut], groups: Sequence[Sequence[int]], shape: Shape) -> list[Cut]:
    """The cuts of a shape whose groups of dimensions lie between the coarse cuts."""
    cuts = [coarse[0]]
    for group, start, end in zip(groups, coarse, coarse[1:]):
        sizes = tuple(shape[dim] for dim in group)
        for at in range(1, len(sizes)):
            if before := _product(sizes[:at]):
                cuts.append((start[0] * before, start[1]))
            elif after := _product(sizes[at:]):
                cuts.append((end[0] / after, end[1]))
            else:
                cuts.append((Fraction(1), object()))
        cuts.append(end)
    return cuts + [coarse[-1]] * (len(shape) + 1 - len(cuts))


def _cuts_beside(middle: Shape, step: Step, shape: Shape, *, finer: str) -> list[Cut] | None:
    """The cuts of `shape`, which one reshape relates to `middle`. A `finer` step has it split."""
    kind, cuts, groups = step[0], _cuts(middle), read_groups("".join(step[1:]))
    if kind == finer:
        return _finer_cuts(cuts, groups, shape)
    if kind != "Reshapes":
        return [cuts[0], *(cuts[group[-1] + 1] for group in groups)]
    return _finer_cuts([cuts[0], cuts[-1]], [range(len(shape))], shape) if shape else None


def _group_lengths(fine: Sequence[Cut], coarse: Sequence[Cut]) -> list[int] | None:
    if len(coarse) == 1:
        return [] if set(fine) == set(coarse) else None
    ends = [0]
    for cut in coarse[1:-1]:
        if cut not in fine[ends[-1] + 1 : -1]:
            return None
        ends.append(fine.index(cut, ends[-1] + 1))
    lengths = [end - start for start, end in itertools.pairwise([*ends, len(fine) - 1])]
    return lengths if fine[-1] == coarse[-1] else None


@answers
def regroup(reshapes: tuple[Any, ...]) -> Step | None:
    """The one step that does what these do. Shapes and steps alternate."""
    chain = reshapes[1:]
    shapes = [read_shape(sizes) for sizes in chain[::2]]
    if any(0 in shape for shape in shapes):
        return None
    if chain[1][0] == "Reshapes" and None in shapes[0] and None not in shapes[1]:
        return None  # an expansion would have to assume the source's dynamic size
    source = _cuts_beside(shapes[1], chain[1], shapes[0], finer="Collapses")
    result = _cuts_beside(shapes[1], chain[3], shapes[2], finer="Expands") if chain[3:] else _cuts(shapes[1])
    counts = {_product(shape) for shape in shapes} - {None}
    if source is None or result is None or len(counts) > 1:
        return None
    if len(source) == len(result):
        return ("Unchanged",) if source == result else None
    kind, fine, coarse = (
        ("Collapses", source, result) if len(source) > len(result) else ("Expands", result, source)
    )
    lengths = _group_lengths(fine, coarse)
    is_new = chain[3:] or chain[1][0] == "Reshapes"
    if lengths is None or not is_new:
        return None
    step = kind, spell_numbers(lengths)
    return step if _lowers(step, shapes[-1]) or not all(map(_lowers, chain[1::2], shapes[1:])) else None


def _lowers(step: Step, result: Shape) -> bool:
    return step[0] != "Expands" or is_lowerable_expansion(read_groups(step[1]), result)


@answers
def gather_map(rank: int, loops: Ints, positions: Ints) -> AffineMap:
    """Each result is a loop, or where that is -1, a fixed position."""
    return AffineMap(rank, tuple(at if loop < 0 else Var(loop) for loop, at in zip(loops, positions)))

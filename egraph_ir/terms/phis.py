"""What rules are told about the values, and their sizes, that pass through control flow."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from egraph_ir.ir.flow import Phi, phis
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import Tensor
from egraph_ir.terms.encoded import Encoded
from egraph_ir.terms.table import Term


class Lane(NamedTuple):
    """A phi's value, or one of its dynamic sizes. Each target comes with the point that defines it."""

    targets: dict[Term, int]
    sources: list[Term]
    phi: Phi


def state_phis(encoded: Encoded, op: Op) -> None:
    lanes = [lane for phi in phis(op) for lane in _lanes(encoded, phi)]
    terms, origins = encoded.terms, _only_origins(lanes)
    for lane in lanes:
        for target, point in lane.targets.items():
            if op.name != "scf.execute_region":
                terms.fact("joins", point, target, terms.list(lane.sources))
            if (origin := origins.get(target)) is not None and _precedes(encoded, origin, point):
                terms.fact("passes-on", target, origin)
    _state_carried(encoded, [lane for lane in lanes if lane.phi.sources[0][0] is op])
    if op.name == "scf.while":
        _state_passed_through(encoded, op, lanes)
    elif op.name == "scf.forall":
        for result in op.results:
            state_sizes(encoded, encoded.number(op), result)


def state_sizes(encoded: Encoded, subject: int, value: Value) -> None:
    for dim in _dynamic_dims(value):
        encoded.terms.fact("dynamic-size", subject, encoded.lifter.sizes(value)[dim])


def _dynamic_dims(value: Value) -> list[int]:
    shape = value.type.shape if isinstance(value.type, Tensor) else ()
    return [dim for dim, size in enumerate(shape) if size is None]


def _lanes(encoded: Encoded, phi: Phi) -> list[Lane]:
    """State the phi itself, and give its lanes."""
    terms, of, number = encoded.terms, encoded.lifter.of, encoded.number(phi)
    sources = [encoded.roots[user][index] for user, index in phi.sources]
    targets = {of[target]: encoded.leaves[terms.rows[of[target]][1]][1] for target in phi.targets}
    for target in targets:
        terms.fact("channel", number, target, terms.list(sources))
    terms.fact("phi-of", number, encoded.number(phi.owner))
    state_sizes(encoded, number, phi.targets[0])
    sizes = [
        Lane(
            {terms.sizes[target][dim]: point for target, point in targets.items()},
            [terms.sizes[source][dim] for source in sources],
            phi,
        )
        for dim in _dynamic_dims(phi.targets[0])
    ]
    return [Lane(targets, sources, phi), *sizes] if sources else []


def _state_carried(encoded: Encoded, lanes: list[Lane]) -> None:
    for (init, yielded), targets in ((lane.sources, list(lane.targets)) for lane in lanes):
        encoded.terms.fact("carried", init, targets[0], yielded, targets[-1])


def _state_passed_through(encoded: Encoded, loop: Op, lanes: list[Lane]) -> None:
    """What the condition of an `scf.while` hands on as it came is carried by the second region too."""
    entering = {next(iter(lane.targets)): lane for lane in lanes if lane.phi.sources[0][0] is loop}
    for lane in lanes:
        if len(lane.sources) == 1 and (first := entering.get(lane.sources[0])):
            (init, yielded), targets = first.sources, list(lane.targets)
            encoded.terms.fact("carried", init, targets[0], yielded, targets[-1])


def _only_origins(lanes: list[Lane]) -> dict[Term, Term | None]:
    """For each target, the one term that reaches it through any number of lanes, or None if several do."""
    targets = {target for lane in lanes for target in lane.targets}
    fed: dict[Term, list[Term]] = defaultdict(list)
    for lane in lanes:
        for source in lane.sources:
            fed[source] += lane.targets
    origins: dict[Term, Term | None] = {source: source for source in fed if source not in targets}
    waiting = list(origins)
    while waiting:
        origin = origins[source := waiting.pop()]
        for target in fed.get(source, ()):
            if target not in origins or origins[target] not in (origin, None):
                origins[target] = None if target in origins else origin
                waiting.append(target)
    return origins


def _precedes(encoded: Encoded, term: Term, point: int) -> bool:
    """Whether the term is computed on every path to the point. A point with no end yet is still open."""
    first = encoded.terms.points[term][0]
    return first < point and not 0 < encoded.ends[first] <= point

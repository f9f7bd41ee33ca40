"""What rules are told about the values, and their sizes, that pass through control flow."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from egraph_ir.ir.flow import Phi, phis
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import Tensor
from egraph_ir.terms.encoded import Encoded
from egraph_ir.terms.table import Term


class Flow(NamedTuple):
    """A phi's value, or one of its dynamic sizes. Each target comes with the point that defines it."""

    targets: dict[Term, int]
    sources: list[Term]
    phi: Phi


def state_phis(encoded: Encoded, op: Op) -> None:
    flows = [flow for phi in phis(op) for flow in _flows(encoded, phi)]
    terms, origins = encoded.terms, _only_origins(flows)
    for flow in flows:
        for target, point in flow.targets.items():
            if op.name != "scf.execute_region":
                terms.fact("joins", point, target, terms.list(flow.sources))
            if (origin := origins.get(target)) is not None and _precedes(encoded, origin, point):
                terms.fact("passes-on", target, origin)
    entering = {next(iter(flow.targets)): flow for flow in flows if flow.phi.sources[0][0] is op}
    for flow in flows:
        # What the condition of an `scf.while` hands on as it came is carried by the second region too.
        first = entering.get(flow.sources[0]) if len(flow.sources) == 1 else flow
        if first and first.phi.sources[0][0] is op:
            (init, yielded), targets = first.sources, list(flow.targets)
            terms.fact("carried", init, targets[0], yielded, targets[-1])
    if op.name == "scf.forall":
        for result in op.results:
            _state_sizes(encoded, encoded.number(op), result)


def _state_sizes(encoded: Encoded, subject: int, value: Value) -> None:
    for dim in _dynamic_dims(value):
        encoded.terms.fact("dynamic-size", subject, encoded.lifter.sizes(value)[dim])


def _dynamic_dims(value: Value) -> list[int]:
    shape = value.type.shape if isinstance(value.type, Tensor) else ()
    return [dim for dim, size in enumerate(shape) if size is None]


def _flows(encoded: Encoded, phi: Phi) -> list[Flow]:
    """State the phi itself, and give its flows."""
    terms, of, number = encoded.terms, encoded.lifter.of, encoded.number(phi)
    sources = [encoded.roots[user][index] for user, index in phi.sources]
    targets = {of[target]: encoded.leaves[terms.rows[of[target]][1]][1] for target in phi.targets}
    for target in targets:
        terms.fact("channel", number, target, terms.list(sources))
    terms.fact("phi-of", number, encoded.number(phi.owner))
    _state_sizes(encoded, number, phi.targets[0])
    sizes = [
        Flow(
            {terms.sizes[target][dim]: point for target, point in targets.items()},
            [terms.sizes[source][dim] for source in sources],
            phi,
        )
        for dim in _dynamic_dims(phi.targets[0])
    ]
    return [Flow(targets, sources, phi), *sizes] if sources else []


def _only_origins(flows: list[Flow]) -> dict[Term, Term | None]:
    """For each target, the one term that reaches it through any number of flows, or None if several do."""
    targets = {target for flow in flows for target in flow.targets}
    fed: dict[Term, list[Term]] = defaultdict(list)
    for flow in flows:
        for source in flow.sources:
            fed[source] += flow.targets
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

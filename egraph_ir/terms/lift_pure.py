"""Terms for pure ops that are known only by their name, attributes and types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from egraph_ir.ir import pure
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.types import INDEX, OtherType, Tensor
from egraph_ir.terms.lifting import Lifter
from egraph_ir.terms.requests import answers
from egraph_ir.terms.spelling import escaped, unescaped
from egraph_ir.terms.table import Term


def lift(lifter: Lifter, op: Op) -> Sequence[Term]:
    if not op.results:
        return []
    terms, attributes = lifter.terms, pure.spell_attributes(op)
    types = pure.spell_types([result.type for result in op.results])
    is_abridged = pure.is_abridged(attributes)
    attributes = terms.name(pure.identity(op, attributes), op) if is_abridged else escaped(attributes)
    whole = terms.add("Pure", escaped(types), escaped(op.name), attributes, lifter.list(op.operands))
    found = [whole]
    if len(op.results) > 1:
        lifter.origins.setdefault(lifter.declare(whole, OtherType(f"tuple<{types}>"), ()), op)
        found = [terms.add("Result", n, whole) for n in range(len(op.results))]
    for term, result in zip(found, op.results):
        for size in terms.sizes[lifter.unknown_sizes(term, result.type)]:
            if terms.constant(size) is None:
                terms.fact("outside-size", size)
                terms.fact("opaque-index", size)
        if result.type == INDEX:
            terms.fact("opaque-index", term)
    return found


@answers
def result_type(types: str) -> Iterator[tuple[Any, ...]]:
    """For each result: its number, element, rank, shape and encoding. The op itself has the number -1."""
    results = pure.read_types(unescaped(types))
    listed = [OtherType(f"tuple<{unescaped(types)}>"), *results] if len(results) > 1 else results
    for n, of in enumerate(listed, -1):
        if not isinstance(of, Tensor):
            yield n, escaped(str(of)), -1, (), ""
            continue
        yield n, escaped(str(of.element)), len(of.shape), of.shape, escaped(of.encoding)

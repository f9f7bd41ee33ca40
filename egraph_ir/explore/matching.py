"""Two functions in one e-graph: their skeletons are matched op by op, and their operands must be equal."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from egraph_ir.ir.attributes import Handle
from egraph_ir.ir.bindings import place
from egraph_ir.ir.nodes import Op, clone, walk
from egraph_ir.ir.parts import has_implied_body
from egraph_ir.optimizer import Optimizer
from egraph_ir.rebuild.prune import prune
from egraph_ir.terms.encode import Encoded, encode
from egraph_ir.terms.graph import read_back
from egraph_ir.terms.table import Term

_OF_TYPES = ("is-vector", "is-index", "int-element", "float-element", "float-constant", "commutative")


def unmatched(optimizer: Optimizer, first: Op, second: Op, names: tuple[str, str]) -> list[str]:
    """The parts of two functions that the rules do not make equal. None are left if the functions are.

    Corresponding leaves are one term: that is the induction hypothesis. Only the first function's facts about
    its loops and branches are stated, since facts from both would assume what is to be proved.
    """
    first, second = clone(first, {}), clone(second, {})
    _share_constants(first, second)
    prune(first), prune(second)
    a = encode(first, optimizer.new_terms())
    terms, own = a.terms, dict(a.terms.facts)
    b = encode(second, terms)
    terms.facts = own | {
        fact: None
        for fact in terms.facts
        if fact[0] in _OF_TYPES or (fact[0] == "has-type" and terms.rows[fact[1]].head != "Leaf")
    }
    if difference := _first_difference(a, b, names):
        return [difference]
    if not (goals := list(_goals(a, b))):
        return []
    with optimizer.engine.holding(terms):
        stop_reason = optimizer.engine.saturate(optimizer.limits)
        class_of = {} if optimizer.limits.is_past_cutoff else read_back(optimizer.engine).class_of
    left = [
        f"operand {n} of '{x.name}': {_source(x, n, names[0])} and {_source(y, n, names[1])}"
        for x, y, n, one, other in goals
        if not class_of or class_of[one] != class_of[other]
    ]
    if left and stop_reason != "saturated":
        left.append(f"saturation stopped at its {stop_reason.replace('_', ' ')}")
    return left


def _goals(a: Encoded, b: Encoded) -> Iterator[tuple[Op, Op, int, Term, Term]]:
    """Each operand of the skeleton that is not one term in both functions."""
    for (x, ours), (y, theirs) in zip(a.roots.items(), b.roots.items()):
        yield from ((x, y, n, one, other) for n, (one, other) in enumerate(zip(ours, theirs)) if one != other)


def _source(op: Op, position: int, name: str) -> str:
    value = op.operands[position]
    if value.op is None:
        return f"the argument at {place(value.loc, name)}"
    return f"'{value.op.name}' at {place(value.op.loc, name)}"


def _first_difference(a: Encoded, b: Encoded, names: tuple[str, str]) -> str | None:
    for x, y in zip(a.roots, b.roots):
        if _outline(x, a) != _outline(y, b):
            ours, theirs = place(x.loc, names[0]), place(y.loc, names[1])
            return f"'{x.name}' at {ours} does not match '{y.name}' at {theirs}"
    if a.ends != b.ends or [(v.type, at) for v, at in a.leaves] != [(v.type, at) for v, at in b.leaves]:
        return "the blocks or their arguments differ"
    return None


def _outline(op: Op, encoded: Encoded) -> tuple[Any, ...]:
    """All there is to a skeleton op but the values of its operands and the ops in its regions."""
    blocks = [[encoded.points.get(block) for block in region] for region in op.regions]
    targets = [encoded.points[block] for block in op.successors]
    types = [value.type for value in (*op.operands, *op.results)]
    implied = [description(inner) for inner in walk(op)] if has_implied_body(op) else []
    wiring = _wiring(op) if implied else []
    return description(op), encoded.points[op], blocks, targets, types, implied, wiring


def _wiring(op: Op) -> list[Any]:
    """Which values the ops in a named op's body use. One from outside equals only itself."""
    own = [*op.body.args, *(result for inner in op.body.ops for result in inner.results)]
    return [own.index(x) if x in own else x for inner in walk(op) if inner is not op for x in inner.operands]


def description(op: Op) -> tuple[Any, ...]:
    """An op's name and attributes, in a form that does not depend on the module that it came from."""
    if op.foreign is None:
        attrs = {key: _text(x.attribute) if isinstance(x, Handle) else x for key, x in op.attrs.items()}
        return op.name, attrs, op.maps and list(op.maps)
    text, numbers = op.foreign.get_asm(print_generic_op_form=True, use_local_scope=True), dict[str, int]()
    renamed = re.sub(
        r'"(?:[^"\\]|\\.)*"|([%^][\w$.-]+)',
        lambda found: f"%{numbers.setdefault(found[1], len(numbers))}" if found[1] else found[0],
        text,
    )
    return op.name, _text(renamed)


def _text(thing: object) -> object:
    """A resource's text is only its name, so what holds one equals nothing."""
    return object() if "dense_resource<" in (text := str(thing)) else text


def _share_constants(first: Op, second: Op) -> None:
    """Give both functions one object for each large constant that they have in common."""
    known: dict[object, Handle] = {}
    for op in (*walk(first), *walk(second)):
        if op.name == "arith.constant" and isinstance(value := op.attrs.get("value"), Handle):
            op.attrs["value"] = known.setdefault(_text(value.attribute), value)

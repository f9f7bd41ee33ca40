"""What rules are told about the skeleton's loops and branches."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator

from egraph_ir.ir.flow import BRANCHES, JUMPS, LOOPS, affine_bounds, affine_condition, cases, loop_ranges
from egraph_ir.ir.nodes import Block, Op, Region, Value
from egraph_ir.ir.types import I1, Float, Int
from egraph_ir.terms.encoded import Encoded
from egraph_ir.terms.lift_scalars import expression
from egraph_ir.terms.phis import state_phis
from egraph_ir.terms.table import Term

_SELECTING = ("scf.if", "scf.index_switch", "cf.cond_br", "cf.switch", "cf.assert")
_MAPPING = tuple(f"affine.{name}" for name in ("load", "store", "vector_load", "vector_store", "prefetch"))
_CONTROL = (*LOOPS, *BRANCHES, *JUMPS, *_MAPPING, "affine.parallel", "cf.assert")


def branch_facts(region: Region, owner: Op) -> dict[Block, dict[Value, int]]:
    """The conditions that are constant in a block and all that it dominates. They are never unions."""
    if owner.name == "scf.if":
        return {block: {owner.operands[0]: -1 if region is owner.regions[0] else 0} for block in region}
    if len(region) < 2:
        return {}
    entries = _entries(region)
    return {
        target: {block.terminator.operands[0]: bits}
        for block in region
        if block.terminator.name == "cf.cond_br"
        for target, bits in zip(block.terminator.successors, (-1, 0))
        if entries[target] == 1
    }


def _entries(blocks: list[Block]) -> Counter[Block]:
    return Counter(target for block in blocks for target in block.terminator.successors)


def state_facts(encoded: Encoded, op: Op) -> None:
    """State the facts of a skeleton op, once its regions and results have terms."""
    if op.foreign is not None or op.maps is not None:
        return
    if op.regions:
        state_phis(encoded, op)
    if any(len(region) > 1 for region in op.regions):
        encoded.terms.fact("control", "blocks", encoded.number(op))
        _state_edges(encoded, [block for region in op.regions for block in region])
    if op.name not in _CONTROL:
        return
    number = encoded.number(op)
    encoded.terms.fact("control", op.name, number)
    if op.name.startswith("affine."):
        encoded.terms.fact("control", "maps", number)
    if (selector := _selector(encoded, op)) is not None:
        encoded.terms.fact("selects", number, selector)
    if op.name == "scf.if":
        _state_picks(encoded, op)
    elif op.name == "scf.while":
        _state_condition(encoded, op)
    elif op.name in LOOPS:
        _state_loop(encoded, op, number)


def _state_edges(encoded: Encoded, blocks: list[Block]) -> None:
    terms, points, entries = encoded.terms, encoded.points, _entries(blocks)
    for block in blocks:
        if block.ops[0].name == "ub.unreachable":
            terms.fact("dead-end", points[block])
        if (found := cases(jump := block.terminator)) is None:
            continue
        number, of = encoded.number(jump), dict(zip(jump.operands, encoded.roots[jump]))
        for bits, (target, values) in found.items():
            edge = points[target], terms.list(of[value] for value in values)
            if bits is None:
                terms.fact("default-edge", number, *edge, len(found) - 1)
            elif bits.bit_length() < 64:
                terms.fact("case-edge", number, bits, *edge)
        if entries[block] == 1 and jump.name == "cf.switch":
            terms.fact("only-entry", points[block], number)


def _selector(encoded: Encoded, op: Op) -> Term | None:
    """The value that says where control goes next."""
    if op.name == "scf.while":
        return encoded.roots[op.body.terminator][0]
    if op.name != "affine.if":
        return encoded.roots[op][0] if op.name in _SELECTING else None
    terms, (sides, equalities) = encoded.terms, affine_condition(op)
    truth, names = terms.type(I1), ["arith.cmpi eq" if one else "arith.cmpi sge" for one in equalities]
    values = [expression(encoded.lifter, side, encoded.roots[op]) for side in sides.results]
    tests = [terms.add("Binary", name, 0, truth, x, terms.index(0)) for name, x in zip(names, values)]
    return functools.reduce(functools.partial(terms.add, "Binary", "arith.andi", 0, truth), tests)


def _state_picks(encoded: Encoded, branch: Op) -> None:
    condition = encoded.roots[branch][0]
    yielded = (encoded.roots[block.terminator] for region in branch.regions for block in region)
    for result, *options in zip(branch.results, *yielded):
        if isinstance(result.type, Int | Float):
            encoded.terms.fact("picks", encoded.lifter.of[result], condition, *options)


def _state_condition(encoded: Encoded, loop: Op) -> None:
    (condition, *passed), body = encoded.roots[loop.body.terminator], loop.regions[1][0]
    for value, arg, result in zip(passed, body.args, loop.results):
        for scope, target, bits in ((encoded.points[body], arg, -1), (encoded.after[loop], result, 0)):
            encoded.terms.fact("tested", scope, encoded.lifter.of[target], value, condition, bits)


def _state_loop(encoded: Encoded, loop: Op, number: int) -> None:
    terms, of, is_unsigned = encoded.terms, encoded.lifter.of, "unsignedCmp" in loop.attrs
    for dim, (variable, bounds) in enumerate(zip(loop.body.args, _bounds(encoded, loop))):
        terms.fact("bounds", "unsigned" if is_unsigned else "signed", number, dim, *bounds)
        if not is_unsigned:
            terms.fact("induction", encoded.points[loop.body], of[variable], *bounds)
    if loop.name in ("scf.for", "affine.for"):
        for result, yielded in zip(loop.results, encoded.roots[loop.body.terminator]):
            terms.fact("last-yield", number, of[result], yielded)


def _bounds(encoded: Encoded, loop: Op) -> Iterator[list[Term]]:
    """The lower bound, upper bound and step of each dimension."""
    lifter = encoded.lifter
    if loop.name == "scf.for":
        yield encoded.roots[loop][:3]
    elif loop.name == "affine.for":
        limits = []
        for name, (bound, operands) in zip(("affine.max", "affine.min"), affine_bounds(loop)):
            results = [
                expression(lifter, result, [lifter.of[x] for x in operands]) for result in bound.results
            ]
            limits.append(functools.reduce(functools.partial(lifter.arithmetic, name), results))
        yield [*limits, lifter.mixed(loop.attrs["step"].bits)]
    else:
        yield from ([lifter.mixed(bound) for bound in bounds] for bounds in zip(*loop_ranges(loop)))

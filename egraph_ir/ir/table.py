"""Looking up what `dialects/` defines. An op with no definition is foreign, and is kept as it is."""

import re

from egraph_ir.ir.dialects.linalg import STRUCTURED
from egraph_ir.ir.dialects.scalars import ELEMENTWISE as ELEMENTWISE
from egraph_ir.ir.info import OPS, Access, Effects, OpInfo
from egraph_ir.ir.info import TERMS as TERMS
from egraph_ir.ir.nodes import TYPE, Op, Value, walk
from egraph_ir.ir.types import is_memref

FOREIGN = OpInfo("", Effects.ANY)
# These have no definition either, but may go when nothing uses them.
_HARMLESS = dict.fromkeys(
    ("tensor.scatter", "arith.scaling_extf", "arith.scaling_truncf", "index.sizeof"),
    OpInfo("", Effects.READS),
)
_INTO_SECOND = ((Access.UPDATE,), (Access.OVERWRITE,))
_POISONING = re.compile(r"\.(poison|shl|shr|fpto|clampf)|\b(nsw|nuw|nnan|ninf|fast)\b")


def info(op: Op) -> OpInfo:
    if op.foreign is not None:
        return _HARMLESS.get(op.name, FOREIGN)
    return STRUCTURED if op.maps is not None else OPS[op.name]


def destinations(op: Op) -> list[int]:
    """For each result of an op in destination-passing style, the operand that it replaces."""
    if op.maps is not None:
        return list(range(len(op.operands) - len(op.results), len(op.operands)))
    return [1] if op.results and info(op).access[1:] in _INTO_SECOND else []


def sized_like(op: Op) -> dict[Value, Value]:
    """The results and block arguments that have the sizes of an operand, each with that operand."""
    if op.name == "scf.forall" and op.results:
        outs, args = op.operands[-len(op.results) :], op.body.args[-len(op.results) :]
        return dict(zip(op.results + args, outs + outs))
    return {result: op.operands[n] for result, n in zip(op.results, destinations(op))}


def may_make_poison(op: Op, flags: tuple[str, ...] = ("overflowFlags", "fastmath")) -> bool:
    """Whether the op can give poison from operands that are not, by its kind or by one of these flags."""
    texts = [op.attrs[key].text for key in flags if op.foreign is None and key in op.attrs]
    return "isExact" in op.attrs or any(map(_POISONING.search, (op.name, *texts)))


def has_own_effect(op: Op) -> bool:
    """Whether the op itself, apart from its regions, does something that must happen."""
    effects = info(op).effects
    if effects is Effects.NESTED and (op.maps is not None or not op.regions):
        return any(map(is_memref, map(TYPE, op.operands)))
    return effects is Effects.ANY


def reads_memory(op: Op) -> bool:
    """The other ops with the effect `READS` only have to stay in their place."""
    return info(op).effects is Effects.READS and op.name not in (
        "linalg.index",
        "tensor.parallel_insert_slice",
    )


def is_removable(op: Op) -> bool:
    """Whether the op may go when nothing uses its results."""
    return info(op).effects is not Effects.TERMINATOR and not any(map(has_own_effect, walk(op)))

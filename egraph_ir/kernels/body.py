"""A kernel's body in three stages: what starts its sums, one step of them, and what finishes each result."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from egraph_ir.ir import parts
from egraph_ir.ir.affine import variables
from egraph_ir.ir.attributes import FLOAT_DTYPES, UNIT, Number
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.table import info
from egraph_ir.ir.types import INDEX, Float, Int, MemRef, Tensor, Type, element_of, shape_of

# In a fused kernel, an op that passes its operand on is tagged as the sum's start, and another as its end.
START, END = "egraph_ir.start", "egraph_ir.end"

_OTHER_OPS = ("arith.constant", "linalg.index", "affine.apply", "affine.min", "affine.max", "cf.assert")
_LOOKUPS = ("memref.load", "memref.dim", "tensor.extract", "tensor.dim")
# The ops that reduce in any order, each with the value that it leaves alone. None: x op x = x.
NEUTRAL: dict[str, float | None] = {
    "arith.addi": 0,
    "arith.muli": 1,
    "arith.xori": 0,
    "arith.addf": -0.0,
    "arith.mulf": 1,
    **{f"arith.{name}": None for name in ("andi", "ori", "maximumf", "minimumf", "maxnumf", "minnumf")},
    **{f"arith.{name}{sign}i": None for name in ("max", "min") for sign in "su"},
}
_ROUNDING = ("arith.addf", "arith.mulf", "arith.maxnumf", "arith.minnumf")  # or order decides a zero's sign


def marker(value: Value, tag: str) -> Op:
    is_index = value.type == INDEX  # which has no bitcast
    op = Op("arith.ori" if is_index else "arith.bitcast", [value] * (1 + is_index), [value.type])
    op.tags = {tag: UNIT}
    return op


def is_number(of: Type) -> bool:
    return (isinstance(of, Int) and of.width <= 64) or (
        isinstance(of, Float) and of.name in FLOAT_DTYPES and of.width >= 16
    )


def obstacle(op: Op) -> str | None:
    """Why no loop nest can be written for a structured op, as far as its maps and its body tell."""
    nest = parts.structured(op)
    values = [*nest.body.args, *(result for inner in nest.body.ops for result in inner.results)]
    for inner in nest.body.ops[:-1]:
        is_known = info(inner).elementwise or (inner.name in (*_OTHER_OPS, *_LOOKUPS) and not inner.foreign)
        if not is_known or (inner.name == "arith.constant" and not isinstance(inner.attrs["value"], Number)):
            return f"its body has '{inner.name}'"
    if odd := next((value.type for value in values if not is_number(value.type)), None):
        return f"it computes on {odd}"
    if not all(isinstance(x.type, Tensor | MemRef | Int | Float) for x in op.operands):
        return "an operand is neither ranked nor a scalar"
    if any(0 in shape_of(x.type) for x in op.operands):
        return "an operand has no elements"
    if any(one.symbols for one in nest.maps):
        return "its maps have symbols"
    written = [[dim for result in one.results for dim in variables(result)] for one in nest.out_maps]
    is_plain = [[dim for dim in one.positions if dim is not None] for one in nest.out_maps] == written
    if not written or not is_plain or any(sorted(dims) != sorted(set(written[0])) for dims in written):
        return "its results are not each indexed by the same plain loops"
    return None


def summed_loops(op: Op) -> list[int]:
    """The loops along which the op updates one element again and again, whatever it calls them."""
    nest = parts.structured(op)
    return [dim for dim in range(nest.rank) if dim not in nest.out_maps[0].positions]


@dataclass
class Stage:
    """`ops` compute `results` from `given`, the op's operands, and values from outside."""

    given: list[Value]
    ops: list[Op]
    results: list[Value]

    @staticmethod
    def between(given: Sequence[Value], results: Sequence[Value], ops: Collection[Op]) -> Stage:
        needed = set(results)
        kept: list[Op] = []
        for op in reversed(list(ops)):
            if not op.results or any(x in needed and x not in given for x in op.results):
                kept.append(op)
                needed.update(op.operands)
        return Stage(list(given), kept[::-1], list(results))

    def uses(self, value: Value) -> int:
        return sum(op.operands.count(value) for op in self.ops) + self.results.count(value)


class Body:
    def __init__(self, op: Op) -> None:
        nest, ops = parts.structured(op), op.body.ops[:-1]
        outs, yielded = nest.body.args[len(nest.ins) :], nest.body.terminator.operands
        start, end = (next((inner for inner in ops if tag in inner.tags), None) for tag in (START, END))
        if start and end:
            self.start = Stage.between([], start.operands, ops)
            self.step = Stage.between(start.results, end.operands, ops)
            self.finish = Stage.between(end.results, yielded, ops)
        elif summed_loops(op):
            self.start, self.finish = Stage([], [], outs), Stage(outs, [], outs)
            self.step = Stage.between(outs, yielded, ops)
        else:
            self.start = self.step = Stage([], [], [])
            self.finish = Stage.between([], yielded, ops)

    @property
    def ops(self) -> list[Op]:
        return [*self.start.ops, *self.step.ops, *self.finish.ops]

    def combiner(self, *, fast_math: bool) -> Op | None:
        """The op that adds each step's term to the one sum, if the terms may come in any order."""
        step = self.step
        op = step.results[0].op if len(step.results) == 1 else None
        if op is None or op.name not in NEUTRAL or step.given[0] not in op.operands:
            return None
        is_exact = op.name not in _ROUNDING or has_flag(op, "reassoc")
        return op if step.uses(step.given[0]) == 1 and (fast_math or is_exact) else None

    def term(self, combiner: Op) -> Stage:
        """The step without its combiner."""
        results = [x for x in combiner.operands if x is not self.step.given[0]]
        return Stage.between([], results, self.step.ops)

    def sums_narrow_products(self) -> bool:
        """Whether each term is an i32 product of two operands that each fit 16 signed bits."""
        combiner = self.combiner(fast_math=False)
        if not combiner or combiner.name != "arith.addi" or combiner.result.type != Int(32):
            return False
        ops = self.term(combiner).ops
        return [op.name for op in ops][2:] == ["arith.muli"] and all(map(_widens_narrow, ops[:2]))


def _widens_narrow(op: Op) -> bool:
    widths = {"arith.extsi": (8, 16), "arith.extui": (8,)}.get(op.name, ())
    return any(x.op is None and x.type == Int(width) for x in op.operands for width in widths)


def has_flag(op: Op, flag: str) -> bool:
    flags = op.attrs.get("fastmath")
    return flags is not None and (flag in flags.text or flags.text.endswith("<fast>"))


def captured(op: Op) -> list[Value]:
    """The values from outside that a structured op's body uses."""
    own = {*op.body.args, *(result for inner in op.body.ops for result in inner.results)}
    return list(dict.fromkeys(x for inner in op.body.ops for x in inner.operands if x not in own))


def widest(values: Iterable[Value]) -> int:
    """The bytes of a lane. Indices mostly serve as addresses or in comparisons, so they count last."""
    types = [element_of(value.type) for value in values]
    floats = [max(of.width, 32) for of in types if isinstance(of, Float)]
    widths = floats or [of.width for of in types if isinstance(of, Int) and not of.is_index] or [64]
    return 1 << (-(-max(widths) // 8) - 1).bit_length()

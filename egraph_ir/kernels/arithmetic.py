"""The ops of a kernel's body, on vectors. A value that is the same in every lane stays a scalar."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from egraph_ir.ir.attributes import Verbatim
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.parts import constant_of
from egraph_ir.ir.table import info
from egraph_ir.ir.types import F32, I32, Float, Int, element_of
from egraph_ir.kernels.approximations import APPROXIMATIONS, is_nan, power
from egraph_ir.kernels.body import has_flag
from egraph_ir.kernels.code import Code, shaped, width_of

_BF16, _I16 = Float("bf16", 16), Int(16)
_INSTRUCTIONS = "absf absi ceil floor trunc round roundeven sqrt rsqrt fma copysign ctlz cttz ctpop"
_ON_VECTORS = {f"math.{name}" for name in _INSTRUCTIONS.split()}
_FUSING = ("arith.addf", "arith.subf", "arith.mulf")
_LARGEST_POWER = 32


def is_total(op: Op) -> bool:
    """Whether an op may also run on the lanes past the end of a loop, whatever they hold."""
    if info(op).traps:
        return op.name.startswith("arith.") and (constant_of(op.operands[1]) or 0) > 0
    return op.name not in ("memref.load", "memref.dim", "cf.assert")


def goes_lane_by_lane(op: Op, *, fast_math: bool) -> bool:
    """Whether an elementwise op is repeated for each lane, as a call of the C library is."""
    return not _is_vector_op(op) and not _approximates(op, fast_math=fast_math)


def _is_vector_op(op: Op) -> bool:
    return op.name in _ON_VECTORS or (op.name.startswith("arith.") and is_total(op))


def _approximates(op: Op, *, fast_math: bool) -> bool:
    of = element_of(op.result.type) if op.name in (*APPROXIMATIONS, "math.fpowi") else None
    return isinstance(of, Float) and of.width <= 32 and (fast_math or has_flag(op, "afn"))


def compute(code: Code, op: Op, given: Sequence[Value], valid: int, *, fast_math: bool) -> list[Value]:
    """The results of a body's op on these operands, of which the first `valid` lanes matter."""
    width = max(map(width_of, given), default=0)
    of, attrs = element_of(op.result.type) if op.results else None, dict(op.attrs)
    is_narrow = isinstance(of, Float) and of.width < 32
    if _approximates(op, fast_math=fast_math):
        if op.name in APPROXIMATIONS and width:
            wide = code.pure("arith.extf", given, shaped(F32, width)) if is_narrow else given[0]
            return [_narrowed(code, APPROXIMATIONS[op.name](code, wide), op.result.type)]
        if op.name == "math.fpowi" and not is_narrow and 0 < abs(code.known(given[1]) or 0) <= _LARGEST_POWER:
            return [power(code, given[0], code.known(given[1]) or 0)]
    if not width:
        return _op(code, op, given, 0, attrs)
    if not _is_vector_op(op):
        lanes = [_op(code, op, [code.lane(x, n) for x in given], 0, attrs) for n in range(valid)]
        return [code.joined([*column, *column[:1] * (width - valid)]) for column in zip(*lanes)]
    given = [code.spread(x, width) for x in given]
    if (
        of == _BF16
        and op.name == "arith.truncf"
        and op.operands[0].type == F32
        and "roundingmode" not in attrs
    ):
        return [_narrowed(code, given[0], _BF16)]
    if of == _BF16 and op.name in (*_FUSING, "arith.divf"):
        widened = [code.pure("arith.extf", [x], shaped(F32, width)) for x in given]
        return [_narrowed(code, code.pure(op.name, widened), _BF16)]
    if fast_math and op.name in _FUSING and not has_flag(op, "contract"):
        flags = attrs["fastmath"].text.removeprefix("#arith.fastmath<") if "fastmath" in attrs else "none>"
        attrs["fastmath"] = Verbatim(f"#arith.fastmath<contract,{flags}".replace(",none", ""))
    return _op(code, op, given, width, attrs)


def _op(code: Code, op: Op, given: Sequence[Value], width: int, attrs: dict[str, Any]) -> list[Value]:
    def make() -> list[Value]:
        code.ops.append(new := op.like(given, [shaped(x.type, width) for x in op.results]))
        new.attrs = attrs
        return new.results

    return code.once((op.name, *given, *(x.type for x in op.results), *attrs.items()), make)


def _narrowed(code: Code, value: Value, to: object) -> Value:
    """An f32 vector in another float type. Few processors round to bf16, and LLVM would call a function."""
    width = width_of(value)
    assert isinstance(to, Float)
    if to != _BF16:
        return value if to == F32 else code.pure("arith.truncf", [value], shaped(to, width))
    ints = shaped(I32, width)

    def applied(name: str, left: Value, right: int) -> Value:
        return code.pure(name, [left, code.bits(right, ints)])

    bits = code.pure("arith.bitcast", [value], ints)
    is_odd = applied("arith.andi", applied("arith.shrui", bits, 16), 1)
    nearest = applied(
        "arith.shrui", applied("arith.addi", code.pure("arith.addi", [bits, is_odd]), 0x7FFF), 16
    )
    high = code.pure("arith.select", [is_nan(code, value), code.bits(0x7FC0, ints), nearest])
    return code.pure(
        "arith.bitcast", [code.pure("arith.trunci", [high], shaped(_I16, width))], shaped(to, width)
    )

"""The basic ops of the complex dialect. Each step of their arithmetic rounds to the type of the parts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from egraph_ir.ir.attributes import Array, Number
from egraph_ir.ir.builder import TermBuilder
from egraph_ir.ir.dialects.scalars import elementwise, numpy
from egraph_ir.ir.info import Arg, OpInfo, define
from egraph_ir.ir.nodes import Op, Value
from egraph_ir.ir.types import Complex, Type

if TYPE_CHECKING:
    from egraph_ir.ir.elements import Elements, Evaluation, Static


def _create(e: Evaluation, re: Any, im: Any) -> Any:
    """`re + im * 1j` would lose signed zeros, and make NaN of an infinity."""
    whole = e.np.empty(e.np.broadcast(re, im).shape, complex)
    whole.real, whole.imag = re, im
    return whole


def _multiply(e: Evaluation, a: Any, b: Any) -> Any:
    """As MLIR lowers it: with no fused step, and no recovery of infinities."""
    return _create(e, a.real * b.real - a.imag * b.imag, a.imag * b.real + a.real * b.imag)


elementwise("complex.create", "float float -> complex", _create, converts=lambda a, b: a == b.part)
elementwise("complex.re", "complex -> float", numpy("real"), "fastmath", converts=lambda a, b: a.part == b)
elementwise("complex.im", "complex -> float", numpy("imag"), "fastmath", converts=lambda a, b: a.part == b)
elementwise("complex.add", "complex complex -> complex", numpy("add"), "fastmath", commutative=True)
elementwise("complex.sub", "complex complex -> complex", numpy("subtract"), "fastmath")
elementwise("complex.mul", "complex complex -> complex", _multiply, "fastmath", commutative=True)
elementwise("complex.neg", "complex -> complex", numpy("negative"), "fastmath")
elementwise("complex.conj", "complex -> complex", numpy("conjugate"), "fastmath")
elementwise("complex.eq", "complex complex -> i1", numpy("equal"), commutative=True)
elementwise("complex.neq", "complex complex -> i1", numpy("not_equal"), commutative=True)


@define("complex.constant", attributes="value", takes=(Arg.NUMBER, Arg.NUMBER), term="ComplexConst")
class Constant(OpInfo):
    def arguments(self, op: Op) -> list[int | None]:
        return [getattr(part, "bits", None) for part in op.attrs["value"].items]

    def term_of(self, op: Op) -> str:
        return self.term if isinstance(op.result.type, Complex) else ""

    def evaluate(self, of: Static, re: int, im: int) -> Elements:
        from egraph_ir.ir.elements import Elements, Unsupported, dtype_of, from_bits

        if not isinstance(of.element, Complex):
            raise Unsupported(f"values of type {of.element}")
        return Elements(from_bits([re, im], of.element.part).view(dtype_of(of.element)).reshape(()))

    def build(self, e: TermBuilder, of: Type, re: int, im: int) -> Value:
        assert isinstance(of, Complex)
        return e.value(self.name, [], of, value=Array((Number(re, of.part), Number(im, of.part))))

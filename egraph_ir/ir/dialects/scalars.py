"""The definition of an elementwise op, and semantics that several dialects share.

A semantics takes an `Evaluation` and one array for each operand. Integers come as signed numbers that
cannot overflow, floats as float64, and complex numbers as they are. The exact result that it returns is
wrapped or rounded afterwards.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from egraph_ir.ir.info import OPS, OpInfo, Sizing
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.types import I1, INDEX, Complex, Float, Int, Tensor, Type, Vector

if TYPE_CHECKING:
    from egraph_ir.ir.elements import Evaluation

Function = Callable[..., Any]
# The words of a signature. Each stands for one type throughout, and with a 2 after it for another.
_WORDS: dict[str, Callable[[Type], bool]] = {
    "int": lambda of: isinstance(of, Int),
    "fixed": lambda of: isinstance(of, Int) and of != INDEX,
    "index": lambda of: of == INDEX,
    "i1": lambda of: of == I1,
    "float": lambda of: isinstance(of, Float),
    "complex": lambda of: isinstance(of, Complex),
    "bits": lambda of: isinstance(of, Int | Float) and of != INDEX,
    "any": lambda of: True,
}


@dataclass(frozen=True, kw_only=True)
class Elementwise(OpInfo):
    signature: str  # of the element types, such as "float float -> i1"
    semantics: Function
    converts: Callable[[Any, Any], bool] | None = None  # whether it takes one type to another

    def words(self) -> list[list[str]]:
        return [side.split() for side in self.signature.split("->")]

    def fits(self, operands: Sequence[Type], result: Type, position: int = 0) -> bool:
        """Whether it takes operands with these elements to that one, as its result at `position`."""
        (given, results), types = self.words(), dict[str, Type]()
        pairs = zip((*given, results[position]), (*operands, result))
        return (
            len(given) == len(operands)
            and all(_WORDS[word.rstrip("2")](of) and types.setdefault(word, of) == of for word, of in pairs)
            and (not self.converts or self.converts(operands[0], result))
        )

    def result_types(self, first: Type, result: Type) -> list[Type]:
        """Given the type of its first operand, and of one result."""
        if len(results := self.words()[1]) == 1:
            return [result]
        flags = replace(first, element=I1) if isinstance(first, Tensor | Vector) else I1
        return [flags if word == "i1" else first for word in results]

    def arguments(self, op: Op) -> Sequence[Any]:
        return op.operands

    def may_trap(self, s: Sizing, *operands: Any) -> bool:
        return self.traps and (s.mixed(operands[-1]) or 0) <= 0


ELEMENTWISE: dict[str, Elementwise] = {}


def elementwise(name: str, signature: str, semantics: Function, attributes: str = "", **traits: Any) -> None:
    OPS[name] = ELEMENTWISE[name] = Elementwise(
        name, attributes=attributes, elementwise=True, signature=signature, semantics=semantics, **traits
    )


def plain(function: Function) -> Function:
    return lambda e, *operands: function(*operands)


def numpy(name: str) -> Function:
    return lambda e, *operands: getattr(e.np, name)(*operands)


def unsigned(semantics: Function) -> Function:
    return lambda e, *operands: semantics(e, *map(e.unsigned, operands))


def maximum(e: Evaluation, a: Any, b: Any) -> Any:
    return e.np.where((a == 0) & (b == 0), a + b, e.np.maximum(a, b))


def minimum(e: Evaluation, a: Any, b: Any) -> Any:
    return -maximum(e, -a, -b)

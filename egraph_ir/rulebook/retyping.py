"""A rule's functions at other types than those that they are written with."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from egraph_ir.ir import pure
from egraph_ir.ir.attributes import FLOAT_DTYPES, Dense, Number, float_bits, float_dtype
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.decode import Decoder
from egraph_ir.ir.elements import from_bits
from egraph_ir.ir.nodes import Block, Module, Op, Value, clone, walk
from egraph_ir.ir.types import Float, Int, Signature, Tensor, Type, Vector, element_of, shape_of
from egraph_ir.ir.writer import InvalidOutput, materialize
from egraph_ir.rulebook.sides import function_of

_TYPE = r"(?:tensor|vector)<[^<>]*(?:<[^<>]*>)?>|(?<![\w.%#!@])(?<!\d : )(?:index|[su]?i\d+|bf16|f\d+)\b"
_TYPED = re.compile(rf"{pure.STRING}|(dense<[^<>]*> : )?({_TYPE})")


class Unfit(Exception):
    """The rule does not hold, or makes no sense, at some types. The message says why."""


@dataclass
class Retyping:
    """A type that `exact` lacks takes the shape of one that is written like it, or else changes by parts."""

    elements: Mapping[Type, Type] = field(default_factory=dict)
    sizes: Mapping[int, int | None] = field(default_factory=dict)
    exact: Mapping[Type, Type] = field(default_factory=dict)
    drops_rounding: bool = False  # a conversion between floats that now have one type goes

    def __call__(self, of: Type) -> Type:
        if of in self.exact:
            return self.exact[of]
        if isinstance(of, Signature):
            return Signature(tuple(map(self, of.inputs)), tuple(map(self, of.results)))
        if not isinstance(of, Int | Float | Tensor | Vector):
            return of
        element, shape = self.elements.get(element_of(of), element_of(of)), shape_of(of)
        for written, met in self.exact.items():
            if has_one_shape(written, of):
                return with_element(met, element)
        if not isinstance(of, Tensor):
            return with_element(of, element)
        if set(shape) == {1}:  # it is broadcast, which needs the others' rank
            ranks = (len(shape_of(y)) for x, y in self.exact.items() if len(shape_of(x)) == len(shape))
            shape = (1,) * next(ranks, len(shape))
        return Tensor(tuple(size and self.sizes.get(size, size) for size in shape), element, of.encoding)

    def bits(self, bits: int, of: Type) -> int:
        return _converted(bits, element_of(of), element_of(self(of)))

    def constant(self, value: Any) -> Any:
        if not isinstance(value, Number | Dense):
            return value
        given = value.bits if isinstance(value, Dense) else [value.bits]
        bits, of = [self.bits(one, value.type) for one in given], self(value.type)
        if (len(bits) > 1 and shape_of(of) != shape_of(value.type)) or None in shape_of(of):
            raise Unfit(f"a constant cannot have the type {of}")
        return Number(bits[0], of) if isinstance(of, Int | Float) else Dense(tuple(bits), of)  # type: ignore[arg-type]

    def attributes(self, op: Op) -> str:
        """The spelling of a pure op's attributes at the new types."""
        operands, types = [Value(self(x.type)) for x in op.operands], [self(x.type) for x in op.results]
        return pure.spell_attributes(self._pure_op(op, operands, types))

    def _pure_op(self, op: Op, operands: list[Value], types: list[Type]) -> Op:
        if op.foreign is None:
            return op.like(operands, types)
        # Outside its regions, only a constant's value has a type that follows the op's.
        properties, regions, others = pure.split(pure.spell_attributes(op))
        own = None if op.operands else op.result.type
        parts = self._text(properties, op, own), self._text(regions, op, ...), self._text(others, op, own)
        try:
            return pure.build(op.name, " ".join(parts).strip(), operands, pure.spell_types(types), op.loc)
        except ir.MLIRError as error:
            raise Unfit(error.error_diagnostics[0].message) from None

    def _text(self, text: str, op: Op, only: object) -> str:
        def changed(found: re.Match[str]) -> str:
            if not found[2] or only not in (..., of := pure.read_types(found[2])[0]):
                return found[0]
            value = found[1] and Decoder().attribute(ir.Attribute.parse(found[0], op.loc.context))
            if isinstance(value, Dense) and isinstance(element_of(self(of)), Int | Float):
                return str(self.constant(value))
            return f"{found[1] or ''}{self(of)}"

        return _TYPED.sub(changed, text)

    def side(self, side: Module) -> Module:
        """Raises `Unfit` unless MLIR accepts the result."""
        function = clone(function_of(side), {})
        function.attrs["function_type"] = self(function.attrs["function_type"])
        for block in [block for op in walk(function) for region in op.regions for block in region]:
            self._block(block, function)
        try:
            materialize(side := side.with_functions({function_of(side): function}))
        except InvalidOutput as error:
            raise Unfit(str(error).partition(": ")[2]) from None
        return side

    def _block(self, block: Block, function: Op) -> None:
        """An op is given its operands' new types, since those are met before it."""
        for arg in block.args:
            arg.type = self(arg.type)
        for op in list(block.ops):
            types = [self(result.type) for result in op.results]
            if op.foreign is not None:
                new = self._pure_op(op, op.operands, types)
                op.foreign, op.attrs = new.foreign, new.attrs
            elif op.name == "arith.constant":
                op.attrs["value"] = self.constant(op.attrs["value"])
            elif self.drops_rounding and op.name in ("arith.extf", "arith.truncf"):
                block.ops.remove(op)
                for user in walk(function):
                    user.operands = [op.operands[0] if x is op.result else x for x in user.operands]
            for result, of in zip(op.results, types):
                result.type = of


def has_one_shape(a: Type, b: Type) -> bool:
    """Whether the types are numbers, or tensors or vectors of them, and differ only in those."""
    numbers = all(isinstance(element_of(of), Int | Float) for of in (a, b))
    return numbers and with_element(a, element_of(b)) == b


def with_element(of: Type, element: Type) -> Type:
    return dataclasses.replace(of, element=element) if isinstance(of, Tensor | Vector) else element


def _converted(bits: int, old: Type, new: Type) -> int:
    """The same number. A float with no short binary form, such as 0.1, stands for its decimal."""
    if old == new:
        return bits
    value: Any = bits
    if isinstance(old, Float):
        number = from_bits(bits, old)[()]
        is_short = not math.isfinite(number) or (math.frexp(number)[0] * 2 ** (old.width // 3)).is_integer()
        value = float(number if is_short else str(number))
    if isinstance(new, Int) and math.isfinite(value) and value == int(value):
        if -(1 << new.width - 1) <= value < 1 << new.width and abs(new.wrap(int(value)) + 0.5) < 1 << 63:
            return new.wrap(int(value))
    elif isinstance(new, Float) and new.name in FLOAT_DTYPES:
        with np.errstate(all="ignore"):
            near = float(float_dtype(new).type(value))
        if (math.isfinite(near), near == 0) == (math.isfinite(value), value == 0):
            return float_bits(near, new)
    raise Unfit(f"{new} cannot hold the constant {value}")

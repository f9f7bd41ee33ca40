"""MLIR's types and attributes as plain values."""

from __future__ import annotations

import math
import re
from typing import Any

from egraph_ir.ir.affine import parse_map
from egraph_ir.ir.attributes import FLOAT_DTYPES, Array, Dense, Handle, Number, Symbol, Verbatim, float_bits
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.types import (
    COMPLEX,
    INDEX,
    Float,
    Int,
    MemRef,
    OtherType,
    Shape,
    Signature,
    Strided,
    Tensor,
    Type,
    Unranked,
    Vector,
)

LARGEST_DENSE = 100  # elements; MLIR prints larger constants as one hexadecimal string
WIDEST_INTEGER = 8192  # bits; Python refuses to convert much longer numbers to and from text
_SPELLED = ("#arith.", "#linalg.", "#index<", "#ub.", "affine_set<", "unit")


class Decoder:
    """Converts each type and attribute of one MLIR context once."""

    def __init__(self) -> None:
        self.types: dict[Any, Type] = {}
        self._attributes: dict[Any, Any] = {}

    def type(self, of: Any) -> Type:
        if (known := self.types.get(of)) is None:
            known = self.types[of] = self._new_type(of)
        return known

    def attribute(self, attribute: Any) -> Any:
        if (known := self._attributes.get(attribute)) is None:
            known = self._attributes[attribute] = self._new_attribute(attribute)
        return known

    def _new_type(self, of: Any) -> Type:
        match of:
            case ir.IndexType():
                return INDEX
            case ir.IntegerType() if of.is_signless and 0 < of.width <= WIDEST_INTEGER:
                return Int(of.width)
            case ir.FloatType():
                return Float(str(of), of.width)
            case _ if str(of) in ("f80", "f128"):  # the bindings have no class for these
                return Float(str(of), int(str(of)[1:]))
            case ir.RankedTensorType():
                return Tensor(_shape(of.shape), self.type(of.element_type), _text(of.encoding))
            case ir.MemRefType():
                return MemRef(
                    _shape(of.shape), self.type(of.element_type), _layout(of), _text(of.memory_space)
                )
            case ir.VectorType() if not of.scalable:
                return Vector(tuple(of.shape), self.type(of.element_type))
            case ir.UnrankedTensorType():
                return Unranked("tensor", self.type(of.element_type))
            case ir.UnrankedMemRefType():
                return Unranked("memref", self.type(of.element_type), _text(of.memory_space))
            case ir.FunctionType():
                inputs, results = (
                    tuple(self.type(one.maybe_downcast()) for one in side) for side in (of.inputs, of.results)
                )
                return Signature(inputs, results)
        return COMPLEX.get(str(of)) or OtherType(str(of))

    def _new_attribute(self, attribute: Any) -> Any:
        match attribute:
            case ir.BoolAttr():
                return Number(-int(attribute.value), Int(1))
            case ir.IntegerAttr() | ir.FloatAttr():
                of = self.type(attribute.type)
                if isinstance(of, Int | Float) and is_readable(of):
                    return Number(literal_bits(str(attribute).partition(" :")[0], of), of)
            case ir.DenseElementsAttr():
                return self._dense(attribute)
            case ir.DenseI64ArrayAttr():
                return tuple(attribute)
            case ir.AffineMapAttr():
                return parse_map(str(attribute.value))
            case ir.ArrayAttr():
                return Array(tuple(map(self.attribute, attribute)))
            case ir.DictAttr():
                # An entry's own `attr` aborts the process on complex elements; a look-up by name raises.
                names = (attribute[index].name for index in range(len(attribute)))
                return {name: self.attribute(attribute[name]) for name in names}
            case ir.StringAttr() if str(attribute).endswith('"'):
                return attribute.value_bytes.decode("utf-8", "surrogateescape")
            case ir.FlatSymbolRefAttr():
                return Symbol(attribute.value)
            case ir.TypeAttr():
                return self.type(attribute.value)
            case ir.DenseResourceElementsAttr():
                pass
            case _ if (text := str(attribute)).startswith(_SPELLED):
                return Verbatim(text)
        return Handle(attribute)

    def _dense(self, attribute: Any) -> Dense | Handle:
        of = self.type(attribute.type)
        if not isinstance(of, Tensor | Vector) or not is_readable(of.element):
            return Handle(attribute)
        count = math.prod(size or 0 for size in of.shape)
        if not count or (count > LARGEST_DENSE and not attribute.is_splat):
            return Handle(attribute)
        literals = literals_in(str(attribute).removeprefix("dense").partition(">")[0])
        return Dense(tuple(literal_bits(literal, of.element) for literal in literals), of)


def is_readable(of: Type) -> bool:
    return isinstance(of, Int) or (isinstance(of, Float) and of.name in FLOAT_DTYPES)


def literals_in(text: str) -> list[str]:
    return re.findall(r"[-+.\w]+", text)


def literal_bits(literal: str, of: Type) -> int:
    assert isinstance(of, Int | Float)
    if isinstance(of, Float) and not literal.startswith("0x"):
        return float_bits(float(literal), of)
    return Int(of.width).wrap(int(literal == "true") if literal.isalpha() else int(literal, 0))


def _text(attribute: Any) -> str:
    return "" if attribute is None else str(attribute)


def _shape(sizes: list[int]) -> Shape:
    dynamic = ir.ShapedType.get_dynamic_size()
    return tuple(None if size == dynamic else size for size in sizes)


def _layout(of: Any) -> Strided | str:
    layout = of.layout
    if isinstance(layout, ir.StridedLayoutAttr):
        return Strided(_shape(layout.strides), _shape([layout.offset])[0])
    is_identity = isinstance(layout, ir.AffineMapAttr) and parse_map(str(layout.value)).is_identity
    return "" if is_identity else str(layout)

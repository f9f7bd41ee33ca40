"""How a function takes and hands back its tensors."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from egraph_ir.bufferize.analysis.layouts import plain_type
from egraph_ir.bufferize.analysis.roles import is_dense
from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.attributes import Array, Handle
from egraph_ir.ir.bindings import ir
from egraph_ir.ir.nodes import Op
from egraph_ir.ir.parts import marks_of
from egraph_ir.ir.types import MemRef, Signature, Strided, Tensor, Type

LAYOUT = "bufferization.buffer_layout"


@dataclass
class Contract:
    """What callers may rely on. It starts with the worst case, which planning the body narrows."""

    inputs: list[Any]  # types, with memrefs for tensors
    results: list[Any]
    convention: str
    is_called: bool
    written: set[int]  # the arguments that it may write
    out_params: list[int]  # the results whose buffer the caller passes
    may_be: dict[int, set[int]]  # for each other tensor result, the arguments whose buffer it may be
    is_argument: dict[int, int] = field(default_factory=dict)  # results that always are one whole argument

    @staticmethod
    def of(function: Op, convention: str, read_only: Collection[int], is_called: bool) -> Contract:
        signature: Signature = function.attrs["function_type"]
        tensors = {index for index, of in enumerate(signature.inputs) if is_dense(of)}
        inputs = [
            _laid_out(of, marks_of(function, index).get(LAYOUT)) if index in tensors else of
            for index, of in enumerate(signature.inputs)
        ]
        results = [plain_type(of) if is_dense(of) else of for of in signature.results]
        returned = {index: of for index, of in enumerate(signature.results) if is_dense(of)}
        # A caller in the module cannot know a dynamic size before the call.
        out_params = [
            index
            for index, of in returned.items()
            if convention == "out-params" and isinstance(of, Tensor) and not (is_called and None in of.shape)
        ]
        aliased = tensors if convention == "alias" else set()
        may_be = {index: set(aliased) for index in returned if index not in out_params}
        return Contract(inputs, results, convention, is_called, tensors - set(read_only), out_params, may_be)

    @property
    def signature(self) -> Signature:
        outs = [self.results[index] for index in self.out_params]
        results = [of for index, of in enumerate(self.results) if index not in self.out_params]
        return Signature((*self.inputs, *outs), tuple(results))

    def attributes(self, original: dict[str, Any]) -> dict[str, Any]:
        """The attributes of the function, or of a call to it, after its results have moved."""
        attrs = dict(original)
        args, results = (
            list(attrs.pop(key).items) if key in attrs else [{}] * len(types)
            for key, types in (("arg_attrs", self.inputs), ("res_attrs", self.results))
        )
        args = [{key: mark for key, mark in marks.items() if key != LAYOUT} for marks in args]
        args += [results[index] for index in self.out_params]
        results = [marks for index, marks in enumerate(results) if index not in self.out_params]
        lists = {"arg_attrs": args, "res_attrs": results}
        return attrs | {key: Array(tuple(marks)) for key, marks in lists.items() if any(marks)}


def _laid_out(tensor: Type, layout: Any) -> Type:
    plain = plain_type(tensor)
    if not isinstance(plain, MemRef) or layout is None:
        return plain
    if isinstance(layout, AffineMap):
        return plain if layout.is_identity else replace(plain, layout=str(layout))
    assert isinstance(layout, Handle)
    if not isinstance(layout.attribute, ir.StridedLayoutAttr):
        return replace(plain, layout=str(layout.attribute))
    dynamic = ir.ShapedType.get_dynamic_size()
    numbers = (layout.attribute.offset, *layout.attribute.strides)
    offset, *strides = (None if number == dynamic else number for number in numbers)
    return replace(plain, layout=Strided(tuple(strides), offset))

"""What each constructor of the term language computes.

Every element has a value, even where it is poison, because a union must hold there too. Flags are ignored for
it, `x / 0` is 0, `x rem 0` is `x`, and a shift that is too long shifts everything out. A tensor op whose
precondition fails has no value at all, and raises `Undefined`.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from egraph_ir.check.interpreter.tensors import computed
from egraph_ir.check.smt.signatures import allowed_flags, base_name, fits
from egraph_ir.ir import affine
from egraph_ir.ir.contractions import Indexing
from egraph_ir.ir.elements import Elements, Undefined, Unsupported, from_bits, inside
from egraph_ir.ir.info import NUMBERS, Access, Arg, Kind, OpInfo
from egraph_ir.ir.scalar import evaluate
from egraph_ir.ir.table import ELEMENTWISE, OPS, TERMS
from egraph_ir.ir.types import I1, INDEX, Float, Int, Tensor, Type, element_of, shape_of
from egraph_ir.terms.spelling import AFFINE, read_arguments, read_numbers, read_op

MOST_ELEMENTS = 20_000
_AFFINE_OPERATORS: dict[str, Any] = {
    "-": np.subtract,
    "min": np.minimum,
    "max": np.maximum,
    **affine.OPERATORS,
}


@dataclass(eq=False, slots=True)
class Datum:
    """The value of a term. Its type is static."""

    type: Type
    values: np.ndarray
    poison: np.ndarray  # unset elements too
    created: np.ndarray | None = None  # the poison that this op adds to its operands'
    traps: bool = False

    @property
    def elements(self) -> Elements:
        return Elements(self.values, self.poison)

    def __int__(self) -> int:
        require(self.type == INDEX, "a size or an index is no `index`")
        return int(self.values)


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise Undefined(otherwise)


def shape(of: Type) -> tuple[int, ...]:
    return tuple(size or 0 for size in shape_of(of))


def defined(of: Type, values: np.ndarray) -> Datum:
    return Datum(of, np.broadcast_to(values, shape(of)), np.zeros(shape(of), bool))


def tensor_type(element: Type, sizes: Sequence[Datum], encoding: str) -> Type:
    static = tuple(map(int, sizes))
    require(min(static, default=0) >= 0, "a size is negative")
    if not isinstance(element, Int | Float) or math.prod(size or 1 for size in static) > MOST_ELEMENTS:
        raise Unsupported("this tensor")
    return Tensor(static, element, encoding)


def constant(of: Type, bits: Sequence[int]) -> Datum:
    element: Any = element_of(of)
    require(all(Int(element.width).wrap(one) == one for one in bits), f"it does not fit {element} as signed")
    require(bits and len(bits) in (1, math.prod(shape(of))), "it has the wrong number of elements")
    return defined(of, from_bits(bits or [0], element).reshape(shape(of) if len(bits) > 1 else ()))


def _affine(name: str, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    operator, a, b = AFFINE[name][0], a.astype(object), b.astype(object)
    plain = _AFFINE_OPERATORS[operator]
    divides = operator in ("floordiv", "ceildiv", "mod")
    exact = plain(a, np.where(b == 0, 1, b) if divides else b)
    if (abs(exact) >= 1 << 63).any():
        raise Unsupported("affine arithmetic that overflows")
    exact = np.where(divides & (b == 0), a * (operator == "mod"), exact)
    return exact.astype(np.int64), divides & (b <= 0)


def _scalar_op(
    spelled: str, flags: int, result: Any, types: Sequence[Any], arrays: list
) -> tuple[Any, Any, Any]:
    """The values of an op of the table, where they are poison, and where it is undefined."""
    name, attrs, position = read_op(spelled, flags)
    a, b, undefined = arrays[0], arrays[-1], False
    if name in ("math.copysign", "arith.bitcast") and (b != b).any():
        raise Unsupported("the bits of a NaN")
    if divides := OPS[name].traps and name != "math.ipowi":
        overflows = name.endswith(("s", "si")) & (b == -1) & (a == -(1 << types[0].width - 1))
        undefined = (b == 0) | overflows
        arrays = [a, np.where(undefined, 1, b).astype(b.dtype)]
    results = ELEMENTWISE[name].result_types(types[0], result)
    found = evaluate(name, attrs, list(map(Elements, arrays)), types, results, any_choice=True)[position]
    values = found.values
    if divides:
        values = np.where(b == 0, a * ("rem" in name), values)
    elif name.partition(".")[2].startswith(("shl", "shr")):
        values = np.where((b < 0) | (b >= result.width), -1 * ("shrs" in name) * (a < 0), values)
    return values, found.mask, undefined


def elementwise(spelled: str, flags: int, of: Type, *operands: Datum) -> Datum:
    types, element = tuple(element_of(x.type) for x in operands), element_of(of)
    require(
        fits(spelled, types, element), f"there is no {spelled} from {', '.join(map(str, types))} to {element}"
    )
    require(not flags & ~allowed_flags(spelled), f"{spelled} takes no such flags")
    for x in operands:
        require(_outline(x.type) == _outline(of), f"a {of} has a {x.type} as an operand")
    arrays = [x.values.reshape(-1) for x in operands]
    if spelled in AFFINE:
        values, undefined = _affine(spelled, *arrays)
        poison = undefined
    else:
        values, poison, undefined = _scalar_op(spelled, flags, element, types, arrays)
    inherited = np.logical_or.reduce([x.poison for x in operands])
    if base_name(spelled) == "arith.select":
        inherited = operands[0].poison | np.where(operands[0].values, operands[1].poison, operands[2].poison)
    created = (poison | undefined).reshape(shape(of)) & ~inherited
    poison, traps = np.asarray(inherited | created), bool(np.any(undefined))
    return Datum(of, values.reshape(shape(of)), poison, created if created.any() else None, traps)


def _outline(of: Type) -> tuple[bool, tuple]:
    return isinstance(of, Tensor), shape_of(of)


def _same(of: Type, x: Datum) -> Datum:
    is_alike = _outline(of) == _outline(x.type) and element_of(of) == element_of(x.type)
    require(is_alike, f"a {x.type} is no {of}")
    return Datum(of, x.values, x.poison)


def _defined_op(row: OpInfo, of: Type, *args: Any) -> Datum:
    """A constructor that an op's definition evaluates, if its arguments have the right types."""

    def given(kind: Kind, x: Any) -> Any:
        if kind in NUMBERS:
            return int(x)
        if kind is Arg.INDICES:
            wanted = _outline(INDEX if Access.UPDATE in row.takes else of)
            require(element_of(x.type) == INDEX and _outline(x.type) == wanted, "bad index")
        elif kind is not Arg.INDEX:
            require(kind is Access.SHAPE or element_of(x.type) == element_of(of), "the element types differ")
            is_tensor = isinstance(kind, Access) or kind is Arg.TENSORS
            require(isinstance(x.type, Tensor) == is_tensor, "a tensor and a scalar are mistaken")
        return x.elements

    read = list(row.converted(read_arguments(row, args, shape(of)), given))
    for kind, arg in zip(row.takes, read):
        if kind is Arg.GROUPS and arg:
            ranks = sorted((len(shape(of)), read[1].values.ndim))
            require([len(arg), sum(map(len, arg))] == ranks, "the groups do not cover the dimensions")
        for entry in (entry for entry in arg if entry[1:]) if kind is Arg.SLICE else ():
            require(entry[2] or entry[1] < 2 or Access.VIEW in row.takes, "it writes an element twice")
            entry[0] *= entry[1] != 0  # an empty slice has a value wherever it starts
    if row.term in ("Extract", "Dim") or set(row.takes) == {Arg.NUMBER}:  # a scalar, or one at each point
        result = computed(row, element_of(of), read).spread(shape(of))
    else:
        result = computed(row, of, read)
        require((True, result.shape) == _outline(of), f"it has sizes {[*result.shape]}, but its type is {of}")
    return Datum(of, result.values, result.mask)


def _dims(of: Type, x: Datum, dims: Datum) -> Datum:
    require(element_of(dims.type) == INDEX and _outline(dims.type) == _outline(of), "bad index")
    return _defined_op(TERMS["Dim"], of, x, dims)


def _choose(of: Type, condition: Datum, a: Datum, b: Datum) -> Datum:
    require(condition.type == I1, "the condition is no i1")
    chosen = _same(of, a if condition.values else b)
    return Datum(of, chosen.values, np.asarray(chosen.poison | condition.poison))


def positions(through: affine.AffineMap, loops: tuple[int, ...], x: Datum) -> tuple[np.ndarray, ...]:
    """For each iteration of the loops, the element of `x` that a map names."""
    ranks = through.dims, len(through.results)
    require(isinstance(x.type, Tensor) and ranks == (len(loops), x.values.ndim), "the ranks differ")
    for dim, size in zip(through.positions, x.values.shape):
        require(dim is None or loops[dim] == size, "an operand's size is not its loop's")
    grid = list(np.indices(loops))
    found = [np.broadcast_to(affine.evaluate(result, grid), loops) for result in through.results]
    inside(found, x.values.shape)
    return tuple(found)


def view(of: Type, through: affine.AffineMap, x: Datum) -> Datum:
    key = positions(through, shape(of), x)
    found = x.elements.at(*key).spread(shape(of))
    return _same(of, Datum(Tensor(shape(of), element_of(x.type)), found.values, found.mask))


def _iota(of: Type, dim: int) -> Datum:
    require(element_of(of) == INDEX and 0 <= dim < len(shape(of)), "there is no such loop")
    return defined(of, np.indices(shape(of))[dim])


def _combined(name: str, how: Indexing, a: Datum, b: Datum) -> Datum:
    """A Contract or an Addition: `name` of the elements that the loops read, summed over the last loops."""
    element, dims = element_of(a.type), (*shape(a.type), *shape(b.type))
    require(len(dims) == len(how.left) + len(how.right), "the ranks differ")
    loops = tuple(
        dims[how.source(loop) or 0] if size is None else size for loop, size in enumerate(how.sizes)
    )
    if math.prod(loops) > MOST_ELEMENTS:
        raise Unsupported("so many steps")
    if not isinstance(a.type, Tensor):
        return elementwise(f"arith.{name}f", 0, element, a, b)
    space, kind = Tensor(loops, element), "f" if isinstance(element, Float) else "i"
    each = elementwise(
        f"arith.{name}{kind}", 0, space, *(view(space, *read) for read in zip(how.maps, (a, b)))
    )
    values = np.asarray(each.values.sum(tuple(how.summed)))
    if isinstance(element, Int):
        values = from_bits([element.wrap(int(x)) for x in values.flat], element).reshape(values.shape)
    return Datum(Tensor(loops[: how.rank], element), values, np.asarray(each.poison.any(tuple(how.summed))))


def _digit(row: Any, of: Type, *args: Any) -> Datum:
    """A Linearize or a Delinearize, which is poison if an index lies outside its basis."""
    require(of == INDEX and len(args[-1]) < 2 and args[0] >= 0, "the basis does not fit")

    def apply(operator: str, a: int, b: int) -> int:
        name = "affine.add" if operator == "+" else "affine.mul"
        return _affine(name, np.array([a]), np.array([b]))[0].item()

    digit, is_inside = row.exact(apply, *row.converted(args, lambda _, x: int(x)))
    inherited = any(x.poison for x in (args[1] if Arg.INDICES in row.takes else args[1:2]))
    poison = np.asarray(inherited or not is_inside)
    return Datum(of, np.array(digit), poison, None if inherited or is_inside else poison)


# The constructors whose value depends on their arguments alone.
MEANINGS: dict[str, Callable[..., Any]] = {
    **{head: functools.partial(_defined_op, row) for head, row in TERMS.items()},
    "Nil": lambda: (),
    "Cons": lambda x, rest: (x, *rest),
    "End": lambda: (),
    "Keep": lambda offset, size, stride, rest: ((offset, size, stride), *rest),
    "Drop": lambda offset, rest: ((offset,), *rest),
    "Within": lambda _, x: x,
    "Const": lambda of, bits: constant(of, [bits]),
    "Data": lambda of, text: constant(of, read_numbers(text)),
    "Unary": elementwise,
    "Binary": elementwise,
    "Ternary": elementwise,
    "Choose": _choose,
    **{head: functools.partial(_digit, TERMS[head]) for head in ("Linearize", "Delinearize")},
    "Dim": lambda x, dim: _dims(INDEX, x, dim),
    "Dims": _dims,
    "Bitcast": lambda of, x: elementwise("arith.bitcast", 0, of, x),
    "View": view,
    "Iota": _iota,
    "Factor": _same,
    "Contract": functools.partial(_combined, "mul"),
    "Addition": functools.partial(_combined, "add"),
    "Copy": lambda of, x, into: _same(of, into) and _same(of, x),
}

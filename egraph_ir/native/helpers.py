"""Functions that stand for the ops which the wheel's conversion to LLVM refuses, or only approximates.

Each computes what stock MLIR's lowering does. A body is MLIR text over the arguments `%a`, `%b` and `%c`,
and defines `%r`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from egraph_ir.ir.attributes import FLOAT_DTYPES, float_dtype
from egraph_ir.ir.types import F32, F64, I32, Float, MemRef, Type, Vector, element_of, shape_of

IN_LIBM = ("tanh", "erf", "erfc", "cbrt", "asinh", "acosh", "atanh", "expm1", "log1p")
_ARGUMENTS = ("%a", "%b", "%c")


@dataclass(frozen=True)
class Use:
    """An op, as far as its helper depends on it."""

    name: str
    inputs: tuple[Type, ...]
    result: Type | None
    dimension: int = 0


def needs_helper(use: Use) -> bool:
    if use.name == "math.fpowi":  # LLVM's own takes one exponent, of 32 bits
        return use.inputs[1] != I32
    if use.name == "arith.extf":  # LLVM has no float of 8 bits or fewer
        source = element_of(use.inputs[0])
        return isinstance(source, Float) and source.width <= 8 and source.name in FLOAT_DTYPES
    if use.name == "memref.copy":
        layouts = [of.layout for of in use.inputs if isinstance(of, MemRef)]
        return len(layouts) == len(use.inputs) and any(layouts)
    return True


def definition(use: Use, symbol: str, symbol_for: Callable[[Use], str]) -> str:
    if isinstance(use.result, Vector) and use.name in _ON_SCALARS:
        scalar = Use(use.name, tuple(map(element_of, use.inputs)), use.result.element)
        body = _lane_by_lane(use, scalar, symbol_for(scalar))
    else:
        body = BODIES[use.name](use)
    arguments = ", ".join(f"{name}: {of}" for name, of in zip(_ARGUMENTS, use.inputs))
    results, returned = (f"-> {use.result}", f"%r : {use.result}") if use.result else ("", "")
    return f"func.func private @{symbol}({arguments}) {results} {{\n{body}\nreturn {returned}\n}}"


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


def _lane_by_lane(use: Use, scalar: Use, callee: str) -> str:
    count = math.prod(size or 0 for size in shape_of(use.inputs[0]))
    names, flat = _ARGUMENTS[: len(use.inputs)], [f"vector<{count}x{of}>" for of in scalar.inputs]
    whole = f"vector<{count}x{scalar.result}>"
    casts = [f"{x}.flat = vector.shape_cast {x} : {of} to {to}" for x, of, to in zip(names, use.inputs, flat)]
    lanes = [
        f"{x}.i = vector.extract {x}.flat[%i] : {e} from {v}" for x, e, v in zip(names, scalar.inputs, flat)
    ]
    return f"""{" ".join(casts)}
        %0 = arith.constant 0 : index %1 = arith.constant 1 : index %n = arith.constant {count} : index
        %unset = ub.poison : {whole}
        %all = scf.for %i = %0 to %n step %1 iter_args(%done = %unset) -> {whole} {{
          {" ".join(lanes)}
          %y = func.call @{callee}({_listed([f"{x}.i" for x in names])})
            : ({_listed(scalar.inputs)}) -> {scalar.result}
          %more = vector.insert %y, %done[%i] : {scalar.result} into {whole}
          scf.yield %more : {whole}
        }}
        %r = vector.shape_cast %all : {whole} to {use.result}"""


def _in_libm(use: Use) -> str:
    name, of = use.name.removeprefix("math."), use.result
    if of in (F32, F64):
        return f"%r = llvm.call @{name}{'f' * (of == F32)}(%a) : ({of}) -> {of}"
    return f"""%wide = arith.extf %a : {of} to f32
        %y = llvm.call @{name}f(%wide) : (f32) -> f32
        %r = arith.truncf %y : f32 to {of}"""


def _constant(name: str, value: object, of: Type | None) -> str:
    return f"{name} = arith.constant {f'dense<{value}>' if isinstance(of, Vector) else value} : {of}"


def _flags(of: Type | None) -> str:
    return str(Vector(of.shape, "i1")) if isinstance(of, Vector) else "i1"  # type: ignore[arg-type]


def _rounded_division(use: Use) -> str:
    """The quotient moves by one if there is a remainder and truncation went the other way."""
    of, flags = use.result, _flags(use.result)
    sign = use.name.removesuffix("i")[-1]
    step, wrong_way = ("subi", "slt") if "floor" in use.name else ("addi", "sge" if sign == "s" else "uge")
    return f"""{_constant("%zero", 0, of)} {_constant("%one", 1, of)}
        %q = arith.div{sign}i %a, %b : {of}
        %rest = arith.rem{sign}i %a, %b : {of}
        %inexact = arith.cmpi ne, %rest, %zero : {of}
        %signs = arith.xori %a, %b : {of}
        %short = arith.cmpi {wrong_way}, %signs, %zero : {of}
        %moves = arith.andi %inexact, %short : {flags}
        %moved = arith.{step} %q, %one : {of}
        %r = arith.select %moves, %moved, %q : {flags}, {of}"""


def _power(use: Use) -> str:
    """A narrow float is raised in f32, as LLVM's own power does it."""
    of, n = use.inputs
    if not isinstance(of, Float) or of.width >= 32:
        return _by_squaring(of, n, "%a", "%r")
    return f"""%wide = arith.extf %a : {of} to f32
        {_by_squaring(F32, n, "%wide", "%power")}
        %r = arith.truncf %power : f32 to {of}"""


def _by_squaring(of: Type, n: Type, base: str, result: str) -> str:
    """A negative exponent gives the reciprocal, which for most integers is 0."""
    is_float = isinstance(of, Float)
    times = "arith.mulf" if is_float else "arith.muli"
    reciprocal = (
        f"%inverse = arith.divf %unit, %p#0 : {of}"
        if is_float
        else f"""%size = math.absi {base} : {of} %is_unit = arith.cmpi eq, %size, %unit : {of}
            %inverse = arith.select %is_unit, %p#0, %zero : {of}"""
    )
    return f"""{_constant("%zero", 0, n)} {_constant("%one", 1, n)}
        {_constant("%unit", 1.0 if is_float else 1, of)}
        %negative = arith.cmpi slt, %b, %zero : {n}
        %opposite = arith.subi %zero, %b : {n}
        %count = arith.select %negative, %opposite, %b : {n}
        %p:3 = scf.while (%y = %unit, %x = {base}, %k = %count) : ({of}, {of}, {n}) -> ({of}, {of}, {n}) {{
          %more = arith.cmpi ne, %k, %zero : {n}
          scf.condition(%more) %y, %x, %k : {of}, {of}, {n}
        }} do {{
        ^step(%y: {of}, %x: {of}, %k: {n}):
          %bit = arith.andi %k, %one : {n}
          %odd = arith.cmpi ne, %bit, %zero : {n}
          %product = {times} %y, %x : {of}
          %next = arith.select %odd, %product, %y : {of}
          %square = {times} %x, %x : {of}
          %half = {f"arith.shrui %k, %one : {n}" if str(n) != "i1" else "arith.constant false"}
          scf.yield %next, %square, %half : {of}, {of}, {n}
        }}
        {reciprocal}
        {result} = arith.select %negative, %inverse, %p#0 : {of}"""


def _widened(use: Use) -> str:
    """By a table of every value, which f32 holds exactly."""
    (narrow,), wide = use.inputs, use.result
    assert isinstance(narrow, Float)
    values = np.arange(1 << narrow.width, dtype=np.uint8).view(float_dtype(narrow)).astype("<f4")
    table, convert = f"vector<{len(values)}xf32>", "extf" if wide == F64 else "truncf"
    return f"""%table = arith.constant dense<"0x{values.tobytes().hex()}"> : {table}
        %bits = arith.bitcast %a : {narrow} to i{narrow.width}
        %at = arith.index_castui %bits : i{narrow.width} to index
        {"%r" if wide == F32 else "%y"} = vector.extract %table[%at] : f32 from {table}
        {"" if wide == F32 else f"%r = arith.{convert} %y : f32 to {wide}"}"""


def _float_class(mask: int) -> Callable[[Use], str]:
    return lambda use: f'%r = "llvm.intr.is.fpclass"(%a) <{{bit = {mask} : i32}}> : ({use.inputs[0]}) -> i1'


def _clamp(use: Use) -> str:
    return f"%low = arith.minimumf %a, %c : {use.result} %r = arith.maximumf %low, %b : {use.result}"


def _copy(use: Use) -> str:
    return f"linalg.copy ins(%a : {use.inputs[0]}) outs(%b : {use.inputs[1]})"


def _sizes(of: Type, dims: Sequence[int]) -> str:
    """Defines `%size0` and so on, the sizes of `%a`."""
    return " ".join(
        f"%at{d} = arith.constant {d} : index %size{d} = memref.dim %a, %at{d} : {of}" for d in dims
    )


def _clone(use: Use) -> str:
    of, shape = use.inputs[0], shape_of(use.inputs[0])
    dynamic, plain = [dim for dim, size in enumerate(shape) if size is None], MemRef(shape, element_of(of))
    return f"""{_sizes(of, dynamic)}
        %new = memref.alloc({_listed([f"%size{dim}" for dim in dynamic])}) : {plain}
        linalg.copy ins(%a : {of}) outs(%new : {plain})
        %r = memref.cast %new : {plain} to {use.result}"""


def _softmax(use: Use) -> str:
    (source, target), of = use.inputs, element_of(use.inputs[0])
    dims = range(len(shape_of(source)))
    loops = [f"scf.for %i{dim} = %0 to %size{dim} step %1" for dim in dims]
    row, at = loops.pop(use.dimension), _listed([f"%i{dim}" for dim in dims])
    return f"""{_sizes(source, dims)} %0 = arith.constant 0 : index %1 = arith.constant 1 : index
        %zero = arith.constant 0.0 : {of} %nan = arith.divf %zero, %zero : {of}
        {"".join(f"{loop} {{" for loop in loops)}
        %top = {row} iter_args(%so_far = %nan) -> {of} {{
          %x = memref.load %a[{at}] : {source}
          %larger = arith.maxnumf %x, %so_far : {of}
          scf.yield %larger : {of}
        }}
        %sum = {row} iter_args(%so_far = %zero) -> {of} {{
          %x = memref.load %a[{at}] : {source}
          %below = arith.subf %x, %top : {of}
          %power = math.exp %below : {of}
          memref.store %power, %b[{at}] : {target}
          %more = arith.addf %power, %so_far : {of}
          scf.yield %more : {of}
        }}
        {row} {{
          %power = memref.load %b[{at}] : {target}
          %share = arith.divf %power, %sum : {of}
          memref.store %share, %b[{at}] : {target}
        }}
        {"}" * len(loops)}"""


_ON_SCALARS: dict[str, Callable[[Use], str]] = {
    **{f"math.{name}": _in_libm for name in IN_LIBM},
    "arith.extf": _widened,
    "math.ipowi": _power,
    "math.fpowi": _power,
    "math.isinf": _float_class(0x204),
    "math.isnormal": _float_class(0x108),
}
BODIES: dict[str, Callable[[Use], str]] = {
    **_ON_SCALARS,
    **dict.fromkeys(("arith.ceildivsi", "arith.ceildivui", "arith.floordivsi"), _rounded_division),
    # The lowering of these traps on some quotients that are defined, near the ends of the range.
    **dict.fromkeys(("index.ceildivs", "index.floordivs"), _rounded_division),
    "math.clampf": _clamp,
    "memref.copy": _copy,
    "bufferization.clone": _clone,
    "linalg.softmax": _softmax,
}

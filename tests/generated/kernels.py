"""Programs of the ops that become vector kernels, at sizes that leave ragged tiles."""

import math

import ml_dtypes
import numpy as np
from generated.builder import (
    PRODUCTIONS,
    Builder,
    is_float,
    is_static,
    listed,
    production,
    type_of,
    typed,
    types,
)
from generated.linalg import accumulator, generic, named, reduce, transpose
from generated.programs import finished
from generated.scalars import convert
from generated.tensors import extract_part, slice_of

LARGEST = 70  # a size
MOST_ELEMENTS = 30_000  # of a tensor, taking LARGEST for a dynamic size
_SIZES = (1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, LARGEST)
_STORAGE = {"f32": np.float32, "f64": np.float64, "bf16": ml_dtypes.bfloat16, "i8": np.int8, "i32": np.int32}
_WIDER = {"i8": "i32", "bf16": "f32"}


def _elements(sizes):
    return math.prod(size if isinstance(size, int) else LARGEST for size in sizes)


class KernelBuilder(Builder):
    def __init__(self, random):
        super().__init__(random, ["kernels"])
        self.productions = PRODUCTIONS["kernels"]
        self.main_type = self.pick("f32", "f32", "f32", "f32", "f64", "bf16", "i8", "i8")
        self.floats = [self.main_type if is_float(self.main_type) else "f32"] * 2
        self.integers, self.resources = ["i32", "i8"], []
        self.sizes = [self.size(), self.size(), self.pick(1, 2, 3, 4, 8)]
        self.sizes += [self.dynamic_size() for _ in range(self.pick(0, 0, 0, 1, 1, 2))]

    def size(self):
        return self.pick(*_SIZES) if self.chance(0.7) else self.random.randint(1, LARGEST)

    def element(self):
        return self.main_type

    def shape(self, rank=None):
        sizes = list(super().shape(self.pick(1, 2, 2, 2, 3, 3, 4) if rank is None else rank))
        while _elements(sizes) > MOST_ELEMENTS:
            sizes[self.random.randrange(len(sizes))] = self.pick(1, 2, 3, 5)
        return tuple(sizes)

    def literal(self, element):
        """No infinity and no NaN, which would spread to every element of a sum."""
        return (
            self.pick("0.0", "1.0", "-1.0", "0.5", "3.0", "0.1")
            if is_float(element)
            else super().literal(element)
        )

    def given(self, element, sizes):
        """An operand whose elements differ: an earlier result, an argument or a constant."""
        known = [x for x in self.scope if (x.element, x.sizes) == (element, tuple(sizes))]
        if known and self.chance(0.4):
            return self.pick(*known)
        if is_static(sizes) and element in _STORAGE and self.chance(0.5):
            return self._weights(element, sizes)
        if all(isinstance(size, int) or size in self.given_sizes for size in sizes):
            return self.argument(element, sizes)
        return self.value(element, sizes)

    def _weights(self, element, sizes):
        draw = np.random.default_rng(self.random.getrandbits(32))
        values = draw.normal(0, 0.5, sizes) if is_float(element) else draw.integers(-128, 128, sizes)
        digits = np.asarray(values).astype(_STORAGE[element]).tobytes().hex()
        if self.chance(0.5):
            return self.constant(element, sizes, f'"0x{digits}"')
        self.resources.append(f'{(name := self.name("w"))}: "0x40000000{digits}"')
        text = f"arith.constant dense_resource<{name}> : {type_of(element, sizes)}"
        return self.op(text, element, sizes, hidden=True)

    def tensor(self, ranks=range(5), test=lambda value: True):
        """Mostly the latest result, so that kernels follow each other."""
        fit = [x for x in self.scope if x.sizes is not None and len(x.sizes) in ranks and test(x)]
        fit = [x for x in fit if x.element in _STORAGE and _elements(x.sizes) <= MOST_ELEMENTS]
        if fit and self.chance(0.7):
            return fit[-1]
        return self.given(self.main_type, self.shape(self.pick(*(rank for rank in ranks if 0 < rank < 5))))

    def total_type(self, element):
        return _WIDER.get(element, element) if self.chance(0.9 if element == "i8" else 0.5) else element


def kernel_program(random):
    g = KernelBuilder(random)
    for _ in range(g.pick(1, 1, 1, 2, 2, 3)):
        g.grow(1)
        for _ in range(g.pick(0, 0, 1, 1, 2)):
            _elementwise(g, g.scope[-1])
    resources = f"{{-# dialect_resources: {{builtin: {{{listed(g.resources)}}}}} #-}}\n"
    return finished(g) + resources * bool(g.resources)


def _scalar(g, name, *operands):
    return g.op(f"{name} {listed(operands)} : {operands[0].type}", operands[0].element)


def _binary(g, a, b):
    names = (
        "addf addf mulf subf maximumf minimumf divf"
        if is_float(a.element)
        else "addi subi muli maxsi minsi andi"
    )
    return _scalar(g, f"arith.{g.pick(*names.split())}", a, b)


def _activation(g, x):
    kind = g.pick("constant", "constant", "select", "function", "convert")
    if kind == "constant":
        return _binary(g, x, g.constant(x.element))
    if kind == "select":
        compare = f"arith.cmpf {g.pick('ogt', 'ugt', 'ole')}" if is_float(x.element) else "arith.cmpi slt"
        test = g.op(f"{compare}, {x}, {g.constant(x.element)} : {x.type}", "i1")
        return g.op(f"arith.select {test}, {x}, {g.constant(x.element)} : {x.type}", x.element)
    if kind == "convert":
        return convert(
            g, x, g.pick("f32", "f64", "bf16") if is_float(x.element) else g.pick("f32", "i8", "i32")
        )
    if not is_float(x.element):
        return _scalar(g, "arith.shrsi", x, g.constant(x.element, None, g.pick(1, 4, 7)))
    name = g.pick("exp", "tanh", "erf", "log", "sqrt", "rsqrt", "absf", "floor", "roundeven", "exp2", "sin")
    positive = name in ("log", "sqrt", "rsqrt") and g.chance(0.9)
    return _scalar(g, f"math.{name}", _scalar(g, "math.absf", x) if positive else x)


def _generic(g, loops, reduced, ins, out_dims, out, body):
    """`ins` are pairs of an operand and its indices. `body` takes their elements, then that of `out`."""
    operands = [x for x, _ in ins]
    maps = listed(
        f"affine_map<({listed(f'd{dim}' for dim in range(len(loops)))}) -> ({listed(f'd{dim}' for dim in dims)})>"
        for dims in (*(dims for _, dims in ins), out_dims)
    )
    kinds = listed('"reduction"' if dim in reduced else '"parallel"' for dim in range(len(loops)))
    header = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
    elements = [g.new(x.element) for x in (*operands, out)]
    with g.region(
        f"{header} ins({typed(operands)}) outs({typed([out])}) {{",
        footer=f"}} -> ({types([out])})",
        results=g.like([out]),
        scalar_only=True,
    ):
        g.line(f"^bb0({listed(f'{x}: {x.type}' for x in elements)}):")
        g.line(f"linalg.yield {typed([convert(g, body(*elements), out.element)])}")


def _elementwise(g, first):
    """A bias, a residual, an activation or a conversion."""
    if first.sizes is None or first.element not in _STORAGE:
        return
    dims, others = list(range(len(first.sizes))), []
    for _ in range(g.pick(0, 1, 1, 2)):
        kept = g.pick(dims, dims[-1:], dims[-1:], dims[:-1], dims[1:2], dims[::-1])
        others.append((g.given(first.element, [first.sizes[dim] for dim in kept]), kept))
    order = g.shuffled(dims) if g.chance(0.12) else dims
    element = (
        first.element if g.chance(0.8) else g.pick("f32", g.main_type) if is_float(g.main_type) else "f32"
    )

    def body(value, *rest):
        for other in rest[:-1]:
            value = _binary(g, value, other)
        if dims and g.chance(0.08):
            index = g.op(f"linalg.index {g.pick(*dims)} : index", "index")
            value = _binary(g, value, convert(g, index, value.element))
        for _ in range(g.pick(0, 1, 1, 2) if others else g.pick(1, 2)):
            value = _activation(g, value)
        return value

    out = g.destination(element, [first.sizes[dim] for dim in order])
    _generic(g, first.sizes, [], [(first, dims), *others], order, out, body)


@production("kernels", 2)
def elementwise_kernel(g):
    _elementwise(g, g.tensor())


def _start(g, element, sizes):
    return g.given(element, sizes) if g.chance(0.25) else accumulator(g, element, sizes, 0.9)


@production("kernels", 4)
def named_contraction(g):
    a = g.tensor(range(1, 4))
    *outer, inner = a.sizes
    columns = [g.pick(*g.sizes)] if g.chance(0.8) else []
    if (
        _elements([*outer, *columns]) > MOST_ELEMENTS
        or _elements([*outer[:-1], inner, *columns]) > MOST_ELEMENTS
    ):
        columns = [3]
    name = (("dot", "vecmat"), ("matvec", "matmul"), ("batch_matvec", "batch_matmul"))[len(outer)][
        len(columns)
    ]
    b = g.given(a.element, [*outer[:-1], inner, *columns])
    named(g, name, [a, b], _start(g, g.total_type(a.element), outer + columns))


@production("kernels", 4)
def generic_contraction(g):
    """Any order of the loops and of each operand's dimensions, with one or two sums."""
    a = g.tensor()
    loops, a_dims = [*a.sizes, g.pick(*g.sizes)], list(range(len(a.sizes)))
    summed = g.shuffled(a_dims)[: g.pick(1, 1, 1, 2)]
    b_dims = g.shuffled([dim for dim in a_dims if dim in summed or g.chance(0.2)] + [len(a_dims)])
    out_dims = [dim for dim in range(len(loops)) if dim not in summed]
    out_dims = g.shuffled(out_dims) if g.chance(0.3) else out_dims
    if _elements(loops) > 15 * MOST_ELEMENTS or any(
        _elements([loops[dim] for dim in dims]) > MOST_ELEMENTS for dims in (b_dims, out_dims)
    ):
        loops[-1] = 2
    b, total = g.given(a.element, [loops[dim] for dim in b_dims]), g.total_type(a.element)
    kind = "f" if is_float(total) else "i"

    def body(x, y, old):
        product = _scalar(g, f"arith.mul{kind}", convert(g, x, total), convert(g, y, total))
        return _scalar(g, f"arith.add{kind}", *g.shuffled([old, product]))

    out = _start(g, total, [loops[dim] for dim in out_dims])
    _generic(g, loops, summed, [(a, a_dims), (b, b_dims)], out_dims, out, body)


# Each op's name, and the dimensions of its image, its filter and its result. H and W slide.
_WINDOWS = (
    "conv_2d_nhwc_hwcf nHWc hwcf nHWf", "conv_2d_nchw_fchw ncHW fchw nfHW", "conv_2d_nhwc_fhwc nHWc fhwc nHWf",
    "conv_2d_nchw_fchw ncHW fchw nfHW", "conv_1d_nwc_wcf nWc wcf nWf", "conv_1d_ncw_fcw ncW fcw nfW",
    "depthwise_conv_2d_nhwc_hwc nHWc hwc nHWc", "depthwise_conv_2d_nchw_chw ncHW chw ncHW",
    "conv_2d_ngchw_gfchw ngcHW gfchw ngfHW", "pooling_nhwc_max nHWc hw nHWc", "pooling_nchw_max ncHW hw ncHW",
    "pooling_nhwc_sum nHWc hw nHWc", "pooling_nchw_sum ncHW hw ncHW", "pooling_nwc_min nWc w nWc",
)  # fmt: skip


def _padded(g, image, amounts):
    sizes = [g.total([size, 2 * amount]) if amount else size for size, amount in zip(image.sizes, amounts)]
    result, value = g.new(image.element, sizes), g.constant(image.element)
    header = f"tensor.pad {image} low{amounts} high{amounts} {{"
    with g.region(header, footer=f"}} : {image.type} to {result.type}", results=[result]):
        g.line(f"^bb0({listed(f'{g.name()}: index' for _ in sizes)}):")
        g.line(f"tensor.yield {typed([value])}")
    return result


def _places(g, size, span, stride):
    """How often a window fits. A dynamic size that is too small makes the program undefined."""
    if isinstance(size, int):
        return (size - span) // stride + 1
    text = f"affine.apply affine_map<(d0) -> ((d0 - {span}) floordiv {stride} + 1)>({size})"
    return g.op(text, "index", hidden=True)


@production("kernels", 6)
def sliding_window(g):
    name, image_dims, filter_dims, out_dims = g.pick(*_WINDOWS).split()
    sliding, is_pool = [dim for dim in "HW" if dim in image_dims], name.startswith("pool")
    taps = {dim.lower(): g.pick(1, 2, 3, 3) for dim in sliding}
    strides, dilations = ([g.pick(*options) for _ in sliding] for options in ((1, 1, 2), (1, 1, 1, 2)))
    spans = [(count - 1) * step + 1 for count, step in zip(taps.values(), dilations)]
    sizes = {"n": g.pick(1, 1, 2), "g": 2, "f": g.size(), **taps}
    sizes["c"] = g.pick(1, 3, 4, 8, 17) if "f" in filter_dims else g.size()
    sizes |= {
        dim: span + g.pick(0, 1, 3, 6, *(14, 19, 34) * (dim == "W")) for dim, span in zip(sliding, spans)
    }
    if g.given_sizes:
        dynamic = g.pick("W", "W", "c", "f", "n")
        sizes |= {dynamic: g.pick(*g.given_sizes)} | ({"W": spans[-1] + 1} if dynamic == "n" else {})
    image = g.given(g.main_type, [sizes[dim] for dim in image_dims])
    if g.chance(0.3):
        image = _padded(g, image, [int(dim in sliding) for dim in image_dims])
    for dim, span, stride in zip(sliding, spans, strides):
        sizes[dim] = _places(g, image.sizes[image_dims.index(dim)], span, stride)
    window = (g.empty if is_pool else g.given)(image.element, [sizes[dim] for dim in filter_dims])
    out = _start(
        g, image.element if is_pool else g.total_type(image.element), [sizes[dim] for dim in out_dims]
    )
    of = f"tensor<{len(sliding)}xi64>"
    named(
        g,
        f"{name} {{strides = dense<{strides}> : {of}, dilations = dense<{dilations}> : {of}}}",
        [image, window],
        out,
    )


@production("kernels", 4)
def reduction(g):
    source = g.tensor()
    dims = list(range(len(source.sizes)))
    summed = g.pick(dims[-1:], dims[-1:], dims[:1], dims[1:], dims, g.shuffled(dims)[:2])
    kept, total = [dim for dim in dims if dim not in summed], g.total_type(source.element)
    names = "addf addf addf maximumf minimumf maxnumf" if is_float(total) else "addi addi maxsi minui ori"

    def body(x, old):
        x = convert(g, _activation(g, x) if g.chance(0.3) and is_float(total) else x, total)
        return _scalar(g, f"arith.{g.pick(*names.split())}", *g.shuffled([old, x]))

    out = _start(g, total, [source.sizes[dim] for dim in kept])
    _generic(g, source.sizes, summed, [(source, dims)], kept, out, body)


@production("kernels")
def softmax_kernel(g):
    source = g.tensor(range(1, 4))
    if not is_float(source.element):
        _elementwise(g, source)
        return
    dim = g.pick(0, len(source.sizes) - 1, len(source.sizes) - 1)
    named(g, f"softmax dimension({dim})", [source], g.empty(source.element, source.sizes))


@production("kernels")
def operand_that_is_a_slice(g):
    whole = g.tensor(range(1, 4))
    extract_part(g, whole, slice_of(g, whole.sizes))
    g.pick(named_contraction, reduction, elementwise_kernel)(g)


production("kernels", 3)(transpose)
production("kernels")(reduce)
production("kernels")(generic)

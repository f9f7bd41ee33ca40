"""Productions for structured linalg ops, generic and named."""

import itertools

from generated.builder import is_float, listed, production, typed, types
from generated.scalars import combine, convert


def _map(rank, results):
    return f"affine_map<({listed(f'd{dim}' for dim in range(rank))}) -> ({listed(results)})>"


def _input(g, loops, element):
    """An operand and its map: permuted, broadcast, or with one index that is not a plain dimension."""
    dims = list(range(len(loops)))
    if g.chance(0.4):
        dims = [dim for dim in g.shuffled(dims) if g.chance(0.7)]
    results, sizes = [f"d{dim}" for dim in dims], [loops[dim] for dim in dims]
    if dims and isinstance(sizes[0], int) and sizes[0] and g.chance(0.15):
        first, size = results[0], sizes[0]
        results[0], sizes[0] = g.pick(
            ("0", 1), ("0", size), (f"{size - 1} - {first}", size), (f"{first} + 1", size + 1),
            (f"{first} * 2", 2 * size), (f"{first} floordiv 2", size),
        )  # fmt: skip
    if not dims and g.chance(0.5):
        return g.value(element), results
    return g.value(element, sizes), results


def _result(g, arguments, element):
    """A value that mostly depends on the arguments."""
    value = convert(g, g.pick(*arguments), element)
    for argument in arguments:
        if argument is not value and g.chance(0.6):
            value = combine(g, value, convert(g, argument, element))
    return combine(g, value, g.value(element)) if g.chance(0.4) else value


@production("linalg", 6)
def generic(g):
    first = g.tensor()
    order = g.shuffled(range(len(first.sizes))) if g.chance(0.25) else list(range(len(first.sizes)))
    loops = [first.sizes[order.index(dim)] for dim in range(len(order))]
    ins = [(first, [f"d{dim}" for dim in order])]
    if len(loops) < 3 and g.chance(0.15):
        loops.append(g.pick(*g.sizes))
    reduced = [dim for dim in range(len(order)) if g.chance(0.6)] if g.chance(0.3) else []
    ins += [
        _input(g, loops, first.element if g.chance(0.85) else g.element())
        for _ in range(g.pick(0, 0, 1, 1, 2))
    ]
    if not reduced and g.chance(0.1):
        ins = ins[1:]
    outs = []
    for _ in range(g.pick(1, 1, 1, 1, 2)):
        kept = [dim for dim in range(len(loops)) if dim not in reduced]
        kept = g.shuffled(kept) if g.chance(0.15) else kept
        reads, element = bool(reduced) or g.chance(0.2), first.element if g.chance(0.85) else g.element()
        out = (g.value if reads else g.destination)(element, [loops[dim] for dim in kept])
        outs.append((out, [f"d{dim}" for dim in kept], reads))
    _write_generic(g, loops, reduced, ins, outs)


def _write_generic(g, loops, reduced, ins, outs):
    inputs, outputs = [operand[0] for operand in ins], [operand[0] for operand in outs]
    maps = listed(_map(len(loops), operand[1]) for operand in (*ins, *outs))
    kinds = listed('"reduction"' if dim in reduced else '"parallel"' for dim in range(len(loops)))
    operands = f"ins({typed(inputs)}) " * bool(inputs) + f"outs({typed(outputs)})"
    header = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {operands} {{"
    elements, olds = [g.new(x.element) for x in inputs], [g.new(x.element) for x in outputs]
    readable = [old for old, out in zip(olds, outs) if out[2]]
    with g.region(
        header, readable + elements, f"}} -> ({types(outputs)})", g.like(outputs), scalar_only=True
    ):
        g.line(f"^bb0({listed(f'{x}: {x.type}' for x in (*elements, *olds))}):")
        for dim, size in enumerate(loops):
            if g.chance(0.12 if inputs else 0.6):
                elements.append(g.op(f"linalg.index {dim} : index", "index"))
                elements[-1].below = size
        g.grow(g.pick(0, 0, 1, 2))
        elements += [x for x in g.scope[-1:] if x.sizes is None and x not in elements]
        yielded = []
        for old in olds:
            value = _result(g, elements or [g.value(old.element)], old.element)
            yielded.append(
                combine(g, *g.shuffled([old, value])) if old in readable and g.chance(0.9) else value
            )
        g.line(f"linalg.yield {typed(yielded)}")


def named(g, name, inputs, out, suffix=None):
    suffix = f"-> {out.type}" if suffix is None else suffix
    return g.op(
        f"linalg.{name} ins({typed(inputs)}) outs({typed([out])}) {suffix}",
        out.element,
        out.sizes,
        [*inputs, out],
    )


def _is_numeric(value):
    return value.element not in ("i1", "index")


@production("slices", 2)
@production("linalg", 3)
def elementwise(g, first=None):
    first = first or g.tensor()
    out = g.destination(first.element, first.sizes)
    if not _is_numeric(first) or g.chance(0.2):
        return named(g, "copy", [first], out)
    if is_float(first.element) and g.chance(0.25):
        return named(g, g.pick("negf", "abs", "exp", "square"), [first], out)
    return named(g, g.pick("add", "add", "sub", "mul", "max"), g.shuffled([first, g.alike(first)]), out)


@production("slices")
@production("linalg")
def fill(g):
    like = g.tensor()
    g.splat(g.value(like.element), like.sizes)


@production("linalg")
def converting_copy(g):
    source, element = g.tensor(), g.pick("f32", "i32", "f64", "i8")
    if _is_numeric(source):
        named(
            g,
            "copy" + " {cast = #linalg.type_fn<cast_unsigned>}" * g.chance(0.3),
            [source],
            g.destination(element, source.sizes),
        )


@production("reshapes")
@production("linalg", 2)
def transpose(g):
    source = g.tensor(range(2, 5))
    order = g.shuffled(range(len(source.sizes)))
    out = g.destination(source.element, [source.sizes[dim] for dim in order])
    named(g, "transpose", [source], out, f"permutation = {order}")


@production("reshapes")
@production("linalg")
def broadcast(g):
    source = g.tensor(range(3))
    at = g.random.randint(0, len(source.sizes))
    out = g.destination(source.element, (*source.sizes[:at], g.pick(*g.sizes), *source.sizes[at:]))
    named(g, "broadcast", [source], out, f"dimensions = [{at}]")


def accumulator(g, element, sizes, of_zeros=0.5):
    zero = "0.0" if is_float(element) else "0"
    return g.splat(g.constant(element, None, zero), sizes) if g.chance(of_zeros) else g.value(element, sizes)


@production("linalg", 2)
def contraction(g):
    a = g.tensor(range(1, 4), _is_numeric)
    if not _is_numeric(a):
        return
    *outer, inner = a.sizes
    columns = [g.pick(*g.sizes)] if len(outer) == 2 or (outer and g.chance(0.8)) else []
    name = ("dot", "matmul" if columns else "matvec", "batch_matmul")[len(outer)]
    b = g.value(a.element, [*outer[:-1], inner, *columns])
    named(g, name, [a, b], accumulator(g, a.element, outer + columns))


@production("rounding")
def matrix_chain(g):
    element, sizes = g.float_type(), g.shape(g.pick(4, 5))
    product = g.value(element, sizes[:2])
    for inner, columns in itertools.pairwise(sizes[1:]):
        factor = g.value(element, [inner, columns])
        product = named(g, "matmul", [product, factor], accumulator(g, element, [sizes[0], columns], 0.85))


@production("linalg")
def window(g):
    element, size, taps = g.float_type(), g.pick(1, 2, 3), g.pick(1, 2)
    if g.chance(0.5):
        operands = [g.value(element, [size + taps - 1]), g.value(element, [taps])]
        named(g, "conv_1d", operands, accumulator(g, element, [size]))
    else:
        operands = [g.value(element, [1, size + taps - 1, 2]), g.empty(element, [taps])]
        named(g, f"pooling_nwc_{g.pick('max', 'sum')}", operands, accumulator(g, element, [1, size, 2]))


@production("linalg")
def reduce(g):
    source = g.tensor(range(1, 5))
    dims = [dim for dim in range(len(source.sizes)) if g.chance(0.5)] or [0]
    out = accumulator(g, source.element, [size for dim, size in enumerate(source.sizes) if dim not in dims])
    a, b = g.new(source.element), g.new(source.element)
    header = f"linalg.reduce ins({typed([source])}) outs({typed([out])}) dimensions = {dims} ({a}: {a.type}, {b}: {b.type}) {{"
    with g.region(header, [a, b], results=g.like([out]), scalar_only=True):
        g.line(f"linalg.yield {typed([combine(g, *g.shuffled([a, b]))])}")


@production("linalg")
def softmax(g):
    source = g.tensor(range(1, 4), lambda value: is_float(value.element))
    if is_float(source.element):
        out = g.destination(source.element, source.sizes)
        named(g, f"softmax dimension({g.random.randrange(len(source.sizes))})", [source], out)

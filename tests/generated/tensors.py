"""Productions for the tensor dialect, and for the memrefs and vectors that meet tensors."""

from typing import NamedTuple

from generated.builder import dims, is_static, listed, production, type_of, typed
from generated.scalars import combine, convert


class Slice(NamedTuple):
    whole: tuple
    offsets: tuple
    sizes: tuple
    strides: tuple
    part: tuple  # the sizes without the unit dimensions that are dropped

    def __str__(self):
        return f"[{listed(self.offsets)}] [{listed(self.sizes)}] [{listed(self.strides)}]"


def _odd_span(g, whole):
    """One that stands still or runs backwards, perhaps only at run time."""
    size, stride = g.random.randint(min(2, whole), whole), g.pick(0, 0, -1)
    if g.chance(0.25):
        return 0, size, g.index_below(2)
    if stride and whole > 2 and g.chance(0.3):
        size, stride = 2, -2
    offset = g.random.randint((size - 1) * -stride, whole - 1)
    return offset, size, g.index(stride) if g.chance(0.2) else stride


def _span(g, whole):
    """An offset, a size and a stride within one dimension."""
    if g.chance(0.4) or whole == 0:
        return 0, whole, 1
    if not isinstance(whole, int):
        return (
            (g.pick(0, 1), g.pick(1, 2), 1)
            if whole in g.given_sizes and g.chance(0.5)
            else (g.index_below(whole), 1, 1)
        )
    if g.chance(0.5 if g.odd_strides else 0.02):
        return _odd_span(g, whole)
    stride = g.pick(1, 1, 1, 2)
    size = 0 if g.chance(0.02) else g.random.randint(1, (whole - 1) // stride + 1)
    room = whole - max(size - 1, 0) * stride
    offset = g.index_below(room) if g.chance(0.25) else g.random.randrange(room)
    return offset, g.index(size) if g.chance(0.08) else size, g.index(stride) if g.chance(0.05) else stride


def slice_of(g, whole):
    """Often a slice that was taken before, or one that differs from it in a single dimension."""
    earlier = [x for x in g.slices if x.whole == whole and is_static(x.offsets + x.sizes + x.strides)]
    spans = [_span(g, size) for size in whole]
    if earlier and g.chance(0.7):
        if g.chance(0.7):
            return earlier[-1]
        changed = g.random.randrange(len(whole))
        spans = [spans[dim] if dim == changed else old for dim, old in enumerate(zip(*earlier[-1][1:4]))]
    offsets, sizes, strides = zip(*spans)
    drops = g.chance(0.4)
    g.slices.append(
        Slice(whole, offsets, sizes, strides, tuple(x for x in sizes if x != 1 or not drops or g.chance(0.3)))
    )
    return g.slices[-1]


def extract_part(g, source, part):
    text = f"tensor.extract_slice {source}{part} : {source.type} to {type_of(source.element, part.part)}"
    return g.op(text, source.element, part.part, [source])


def insert_part(g, source, into, part):
    text = f"tensor.insert_slice {source} into {into}{part} : {source.type} into {into.type}"
    return g.op(text, into.element, into.sizes, [source, into])


def _ranked(g):
    return g.tensor(range(1, 5), lambda value: 0 not in value.sizes)


@production("slices", 3)
@production("tensors", 2)
def extract_slice(g):
    source = _ranked(g)
    extract_part(g, source, slice_of(g, source.sizes))


@production("slices", 3)
@production("tensors", 2)
def insert_slice(g):
    into = _ranked(g)
    into = g.empty(into.element, into.sizes) if g.chance(0.2) else into
    part = slice_of(g, into.sizes)
    source = g.empty(into.element, part.part) if g.chance(0.05) else g.value(into.element, part.part)
    insert_part(g, source, into, part)


@production("slices", 3)
def update_slice(g):
    """Read a slice, work on it, and write it back: to the same place, or nearly."""
    whole = _ranked(g)
    part = slice_of(g, whole.sizes)
    piece = extract_part(g, whole, part)
    g.grow(g.pick(0, 1, 1, 2))
    piece = combine(g, piece, g.alike(piece)) if g.chance(0.5) else g.alike(piece)
    if g.chance(0.3):
        part = part._replace(offsets=tuple(0 if g.chance(0.5) else offset for offset in part.offsets))
    insert_part(g, piece, whole if g.chance(0.8) else g.alike(whole), part)


@production("strides", 3)
def write_into_slice(g):
    """A slice of a tensor that nothing else needs is a tempting destination."""
    whole = _ranked(g)
    whole = combine(g, whole, g.alike(whole))
    g.scope.remove(whole)
    piece = extract_part(g, whole, slice_of(g, whole.sizes))
    if g.chance(0.5):
        text = f"tensor.insert {g.value(piece.element)} into {piece}[{indices_in(g, piece)}] : {piece.type}"
        piece = g.op(text, piece.element, piece.sizes)
    else:
        piece = combine(g, piece, g.alike(piece))
    if g.chance(0.6):
        g.op(f"tensor.extract {piece}[{indices_in(g, piece)}] : {piece.type}", piece.element)


def indices_in(g, tensor):
    return listed(g.index_below(size) for size in tensor.sizes)


@production("body")
@production("slices")
@production("tensors", 2)
def extract(g):
    if g.scalar_only and not any(value.sizes is not None for value in (*g.arguments, *g.scope)):
        return
    source = g.tensor()
    g.op(f"tensor.extract {source}[{indices_in(g, source)}] : {source.type}", source.element)


@production("slices")
@production("tensors", 2)
def insert(g):
    into = g.tensor()
    g.op(
        f"tensor.insert {g.value(into.element)} into {into}[{indices_in(g, into)}] : {into.type}",
        into.element,
        into.sizes,
        [into],
    )


@production("dynamic", 2)
@production("tensors")
def dim(g):
    source = _ranked(g)
    g.op(f"tensor.dim {source}, {g.index_below(len(source.sizes))} : {source.type}", "index")


def cast_to(g, source, sizes):
    return g.op(
        f"tensor.cast {source} : {source.type} to {type_of(source.element, sizes)}",
        source.element,
        sizes,
        [source],
    )


@production("dynamic", 2)
@production("tensors")
def cast(g):
    source = g.tensor()
    hidden = cast_to(g, source, [g.index(size) if g.chance(0.6) else size for size in source.sizes])
    if g.chance(0.5):
        g.grow(g.pick(0, 1))
        cast_to(
            g,
            g.alike(hidden),
            [size if size not in g.given_sizes or g.chance(0.8) else 2 for size in source.sizes],
        )


def _groups(counts):
    starts = [sum(counts[:at]) for at in range(len(counts))]
    return [list(range(start, start + count)) for start, count in zip(starts, counts)]


def _factors(g, size):
    if g.chance(0.4):
        return [size]
    if isinstance(size, int) and size:
        factor = g.pick(*(n for n in range(1, size + 1) if size % n == 0))
        return [factor, size // factor]
    if size and g.chance(0.3):
        return g.shuffled([2, g.op(f"arith.divui {size}, {g.index(2)} : index", "index", hidden=True)])
    return g.shuffled([1, size])


@production("reshapes", 2)
@production("tensors")
def expand(g):
    source = g.tensor(range(4))
    parts = [_factors(g, size) for size in source.sizes]
    sizes = [size for part in parts for size in part] or [1] * g.pick(1, 2)
    groups = _groups([len(part) for part in parts])
    if len(source.sizes) < len(sizes) <= 4:
        text = f"tensor.expand_shape {source} {groups} output_shape [{listed(sizes)}] : {source.type} into {type_of(source.element, sizes)}"
        g.op(text, source.element, sizes, [source])


@production("reshapes", 2)
@production("tensors")
def collapse(g):
    source = g.tensor(range(2, 5))
    counts = [1] * len(source.sizes)
    for _ in range(g.random.randint(1, len(counts) - 1)):
        at = g.random.randrange(len(counts) - 1)
        counts[at : at + 2] = [counts[at] + counts[at + 1]]
    groups = [] if set(source.sizes) == {1} and g.chance(0.5) else _groups(counts)
    sizes = [g.total([source.sizes[dim] for dim in group], "muli") for group in groups]
    g.op(
        f"tensor.collapse_shape {source} {groups} : {source.type} into {type_of(source.element, sizes)}",
        source.element,
        sizes,
        [source],
    )


@production("reshapes")
def reshape(g):
    source = _ranked(g)
    sizes = g.shuffled(source.sizes) if g.chance(0.6) else _factors(g, g.total(source.sizes, "muli"))
    shape = g.op(
        f"tensor.from_elements {listed(map(g.index, sizes))} : tensor<{len(sizes)}xindex>",
        "index",
        [len(sizes)],
        hidden=True,
    )
    g.op(
        f"tensor.reshape {source}({shape}) : ({source.type}, {shape.type}) -> {type_of(source.element, sizes)}",
        source.element,
        sizes,
    )


@production("slices")
@production("tensors")
def concat(g):
    first = _ranked(g)
    along, parts = g.random.randrange(len(first.sizes)), [first]
    for _ in range(g.pick(0, 1, 1, 1, 2)):
        size = first.sizes[along] if g.chance(0.6) else g.pick(*g.sizes)
        parts.append(g.value(first.element, (*first.sizes[:along], size, *first.sizes[along + 1 :])))
    sizes = (*first.sizes[:along], g.total([part.sizes[along] for part in parts]), *first.sizes[along + 1 :])
    parts = g.shuffled(parts)
    text = f"tensor.concat dim({along}) {listed(parts)} : ({listed(x.type for x in parts)}) -> {type_of(first.element, sizes)}"
    g.op(text, first.element, sizes, parts)


def _indexed_body(g, header, footer, result, *, constant):
    indices = [g.new("index", below=size) for size in result.sizes]
    with g.region(header, indices, footer, [result], scalar_only=True):
        g.line(f"^bb0({listed(f'{index}: index' for index in indices)}):")
        if constant:
            value = constant
        else:
            g.grow(g.pick(0, 1))
            value = combine(g, convert(g, g.pick(*indices), result.element), g.value(result.element))
        g.line(f"tensor.yield {value} : {result.element}")


@production("slices")
@production("tensors")
def pad(g):
    source = _ranked(g)
    low, high = ([g.index(1) if g.chance(0.08) else g.pick(0, 0, 1, 2) for _ in source.sizes] for _ in "lh")
    result = g.new(source.element, [g.total(parts) for parts in zip(low, source.sizes, high)])
    value = (
        g.constant(source.element, None, g.literal(source.element))
        if g.chance(0.3)
        else g.value(source.element)
    )
    header = f"tensor.pad {source}{' nofold' * g.chance(0.1)} low[{listed(low)}] high[{listed(high)}] {{"
    _indexed_body(g, header, f"}} : {source.type} to {result.type}", result, constant=g.chance(0.8) and value)


@production("tensors")
def generate(g):
    result = g.new(g.element(), g.shape(g.pick(1, 2)))
    header = f"tensor.generate {listed(size for size in result.sizes if not isinstance(size, int))} {{"
    _indexed_body(
        g, header, f"}} : {result.type}", result, constant=g.chance(0.2) and g.value(result.element)
    )


@production("buffers")
def materialize(g):
    source = g.tensor()
    if g.chance(0.4):
        g.op(f"bufferization.alloc_tensor() copy({source}) : {source.type}", source.element, source.sizes)
        return
    out = g.empty(source.element, source.sizes)
    text = f"bufferization.materialize_in_destination {source} in {out} : ({source.type}, {out.type}) -> {out.type}"
    g.op(text, source.element, source.sizes)


@production("buffers")
def scratch_memory(g):
    """Loads and stores that must keep their order."""
    element, buffer = g.element(), g.name()
    of = f"memref<2x{element}>"
    g.line(f"{buffer} = memref.alloc() : {of}")
    g.line(f"linalg.fill ins({typed([g.value(element)])}) outs({buffer} : {of})")
    for _ in range(g.pick(2, 3)):
        g.op(f"memref.load {buffer}[{g.index_below(2)}] : {of}", element)
        g.grow(g.pick(0, 1))
        g.line(f"memref.store {g.value(element)}, {buffer}[{g.index_below(2)}] : {of}")
    g.line(f"memref.dealloc {buffer} : {of}")


@production("buffers")
def transfer(g):
    source = g.tensor(range(1, 3))
    if source.element in ("i1", "i4"):  # vectors pack these, and memrefs do not
        return
    into, lanes, doubled = g.alike(source), g.name(), g.name()
    of = f"vector<{dims([g.pick(2, 4)])}{source.element}>"
    g.line(
        f"{lanes} = vector.transfer_read {source}[{indices_in(g, source)}], {g.value(source.element)} : {source.type}, {of}"
    )
    g.line(f"{doubled} = arith.add{'f' if 'f' in source.element else 'i'} {lanes}, {lanes} : {of}")
    g.op(
        f"vector.transfer_write {doubled}, {into}[{indices_in(g, into)}] : {of}, {into.type}",
        into.element,
        into.sizes,
    )

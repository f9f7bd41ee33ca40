"""Productions for memrefs that have several names, for globals, and for tensors that are their contents.

Such a tensor is read only while its memref is unchanged. What was computed from it stays in use afterwards.
"""

import contextlib
from dataclasses import dataclass

from generated.builder import declared, dims, is_static, listed, production, type_of, typed, types
from generated.linalg import elementwise
from generated.scalars import combine, condition
from generated.tensors import extract_part, indices_in, slice_of

LARGE = 2048  # elements, enough for a computation to be moved to lower the peak


@dataclass(eq=False)
class Buffer:
    """A memref. No other production sees it."""

    name: str
    element: str
    sizes: tuple
    symbol: str = ""  # of a global

    @property
    def type(self):
        return f"memref<{dims(self.sizes)}{self.element}>"

    def renamed(self, name):
        return Buffer(name, self.element, self.sizes)

    def __str__(self):
        return self.name


def _defined(g, like, text):
    (buffer,) = g.like([like])
    g.line(f"{buffer} = {text}")
    return buffer


def _some_type(g):
    like = g.tensor(range(1, 3), lambda value: is_static(value.sizes) and 0 not in value.sizes)
    sizes = like.sizes if is_static(like.sizes) else (g.sizes[0],)
    return Buffer("", like.element, (LARGE,) if g.chance(0.15) else sizes)


def _get_global(g, like):
    buffer = _defined(g, like, f"memref.get_global {like.symbol} : {like.type}")
    buffer.symbol = like.symbol
    return buffer


def _new_global(g, like, kind=""):
    like = Buffer("", like.element, like.sizes, g.name("@g"))
    contents = g.listing(like.element, like.sizes) if LARGE not in like.sizes else g.literal(like.element)
    g.helpers.append(f'memref.global "private" {kind}{like.symbol} : {like.type} = dense<{contents}>')
    return _get_global(g, like)


@contextlib.contextmanager
def _storage(g, like):
    """A buffer that holds data: on the stack or the heap, a global, or an argument."""
    kind = g.pick("alloca", "alloc", "global", "argument" if g.memrefs is not None else "alloc")
    if kind == "global":
        buffer = _new_global(g, like)
    elif kind == "argument":
        g.memrefs.append(buffer := like.renamed(g.name()))
    else:
        buffer = _defined(g, like, f"memref.{kind}() : {like.type}")
    if kind.startswith("alloc") or g.chance(0.3):
        _overwrite(g, buffer)
    yield buffer
    if kind == "alloc":
        freed = _alias(g, buffer, buffer) if g.chance(0.5) else buffer
        g.line(f"memref.dealloc {freed} : {freed.type}")


def _overwrite(g, buffer):
    if g.chance(0.5):
        g.line(f"linalg.fill ins({typed([g.value(buffer.element)])}) outs({typed([buffer])})")
    else:
        source = g.value(buffer.element, buffer.sizes)
        g.line(
            f"bufferization.materialize_in_destination {source} in writable {buffer} : ({types([source, buffer])}) -> ()"
        )


def _store(g, buffer):
    g.line(f"memref.store {g.value(buffer.element)}, {buffer}[{indices_in(g, buffer)}] : {buffer.type}")


def _load(g, buffer):
    return g.op(f"memref.load {buffer}[{indices_in(g, buffer)}] : {buffer.type}", buffer.element)


def _cast(g, buffer, other):
    hidden, of = g.name(), f"memref<{g.pick('*x', '?x' * len(buffer.sizes))}{buffer.element}>"
    g.line(f"{hidden} = memref.cast {buffer} : {buffer.type} to {of}")
    return _defined(g, buffer, f"memref.cast {hidden} : {of} to {buffer.type}")


def _reinterpreted(g, buffer, other):
    strides = [*buffer.sizes[1:], 1]
    layout = f"offset: [0], sizes: {list(buffer.sizes)}, strides: {strides}"
    return _defined(
        g, buffer, f"memref.reinterpret_cast {buffer} to {layout} : {buffer.type} to {buffer.type}"
    )


def _selected(g, buffer, other):
    return _defined(
        g, buffer, f"arith.select {condition(g)}, {listed(g.shuffled([buffer, other]))} : {buffer.type}"
    )


def _branched(g, buffer, other):
    first, second = (f"{{ scf.yield {typed([x])} }}" for x in g.shuffled([buffer, other]))
    return _defined(g, buffer, f"scf.if {condition(g)} -> {buffer.type} {first} else {second}")


def _swapped(g, buffer, other):
    """Carried through a loop that exchanges the two."""
    a, b, first, second = g.like([buffer] * 4)
    bounds = f"{g.name()} = {g.index(0)} to {g.index(g.pick(1, 2, 3))} step {g.index(1)}"
    g.line(
        f"{first}, {second} = scf.for {bounds} iter_args({a} = {buffer}, {b} = {other}) -> ({types([a, b])})"
        f" {{ scf.yield {typed([b, a])} }}"
    )
    return g.pick(first, second)


def _block_argument(g, buffer, other):
    label, (argument,) = g.name("^b"), g.like([buffer])
    branch = f"cf.cond_br {condition(g)}, {label}({typed([buffer])}), {label}({typed([other])})"
    body = f"{branch}\n{label}({declared([argument])}): scf.yield {typed([argument])}"
    return _defined(g, buffer, f"scf.execute_region -> {buffer.type} {{ {body} }}")


def _returned(g, buffer, other):
    parameters = g.like([buffer, other])
    return g.function(parameters, lambda: [_alias(g, *parameters)])(buffer, other)[0]


def _alias(g, buffer, other):
    """Another name for `buffer`, or for `other` on some inputs."""
    if buffer.symbol and g.chance(0.5):
        return _get_global(g, buffer)
    if g.chance(0.25):
        return buffer
    return g.pick(_cast, _reinterpreted, _selected, _branched, _swapped, _block_argument, _returned)(
        g, buffer, other
    )


def _write(g, buffer, other):
    """Change `buffer`, or perhaps `other`: here, in a callee, or under a condition."""
    if g.chance(0.3):
        parameters = [] if buffer.symbol else g.like([buffer])

        def body():
            g.pick(_store, _overwrite)(g, parameters[0] if parameters else _get_global(g, buffer))
            return []

        g.function(parameters, body)(*[buffer][: len(parameters)])
        return
    target = _alias(g, buffer, other)
    with g.region(f"scf.if {condition(g)} {{") if g.chance(0.15) else contextlib.nullcontext():
        if g.chance(0.15):
            g.line(f"memref.copy {other}, {target} : {other.type} to {target.type}")
        else:
            g.pick(_store, _overwrite)(g, target)


def _to_tensor(g, buffer, flags="restrict"):
    text = (
        f"bufferization.to_tensor {buffer} {flags} : {buffer.type} to {type_of(buffer.element, buffer.sizes)}"
    )
    return g.op(text, buffer.element, buffer.sizes, hidden=True)


def _computed_from(g, buffer, flags="restrict"):
    tensor = _to_tensor(g, buffer, flags)
    if g.chance(0.2) and 0 not in tensor.sizes:  # MLIR refuses offset 0 into no elements
        tensor = extract_part(g, tensor, slice_of(g, tensor.sizes))
        g.scope.remove(tensor)
    if g.chance(0.15):
        return g.op(f"tensor.extract {tensor}[{indices_in(g, tensor)}] : {tensor.type}", tensor.element)
    result = elementwise(g, tensor) if g.chance(0.3) else combine(g, tensor, g.alike(tensor))
    result.operands = ()
    return result


def _read_then_write(g, read, written, other):
    early = _computed_from(g, read)
    g.grow(g.pick(0, 0, 1))
    _write(g, written, other)
    if g.chance(0.3):
        _load(g, read)
    return combine(g, early, g.alike(early)) if g.chance(0.7) else early


@production("aliases", 3)
def write_after_read(g):
    like = _some_type(g)
    with _storage(g, like) as buffer, _storage(g, like) as other:
        _read_then_write(g, _alias(g, buffer, other) if g.chance(0.3) else buffer, buffer, other)


@production("aliases")
def aliasing_arguments(g):
    like = _some_type(g)
    a, b = g.like([like, like])

    def body():
        result = _read_then_write(g, a, b, b)
        return [result] if is_static(result.sizes) else []

    callee = g.function([a, b], body)
    with _storage(g, like) as buffer, _storage(g, like) as other:
        callee(buffer, _alias(g, buffer, other))


@production("aliases")
def free_after_read(g):
    like = _some_type(g)
    buffer = _defined(g, like, f"memref.alloc() : {like.type}")
    _overwrite(g, buffer)
    early = _computed_from(g, buffer)
    if g.chance(0.5):
        g.line(f"memref.dealloc {typed([_alias(g, buffer, buffer)])}")
    else:
        (parameter,) = g.like([like])
        g.function([parameter], lambda: g.line(f"memref.dealloc {typed([parameter])}") or [])(buffer)
    combine(g, early, g.alike(early))


@production("memory", 2)
def buffer_of_any_size(g):
    """Its sizes may be dynamic, and its tensor need not be `restrict`."""
    source = g.tensor(range(1, 3))
    like = Buffer("", source.element, source.sizes)
    sizes = listed(size for size in like.sizes if not isinstance(size, int))
    buffer = _defined(g, like, f"memref.alloc({sizes}) : {like.type}")
    _overwrite(g, buffer)
    _computed_from(g, buffer, g.pick("", "restrict"))
    if g.chance(0.5):
        g.pick(_store, _overwrite)(g, buffer)
        _computed_from(g, buffer)
    g.line(f"memref.dealloc {typed([buffer])}")


@production("memory")
def constant_global(g):
    g.scope.append(_to_tensor(g, _new_global(g, _some_type(g), "constant ")))


@production("memory", 2)
def loads_and_stores(g):
    """The same element is loaded before and after a write under another name."""
    like = _some_type(g)
    with _storage(g, like) as buffer, _storage(g, like) as other:
        load = f"memref.load {buffer}[{indices_in(g, buffer)}] : {buffer.type}"
        before = g.op(load, like.element)
        _write(g, buffer, other)
        g.grow(g.pick(0, 1))
        combine(g, before, g.op(load, like.element))


@production("memory", 2)
def buffers_of_empty_tensors(g):
    like, buffers = _some_type(g), []
    of = type_of(like.element, like.sizes)
    for _ in range(g.pick(2, 2, 3)):
        empty = g.op(
            g.pick("tensor.empty()", "tensor.empty()", "bufferization.alloc_tensor()") + f" : {of}",
            like.element,
            like.sizes,
            hidden=True,
        )
        buffers.append(_defined(g, like, f"bufferization.to_buffer {empty} : {of} to {like.type}"))
    for buffer in buffers:
        _overwrite(g, buffer)
        g.grow(g.pick(0, 0, 1))
    for buffer in buffers:
        g.pick(_load, _computed_from)(g, buffer)


@production("memory", 2)
def materialize_in_memory(g):
    """The destination is the tensor of a memref, which must hold the source afterwards."""
    with _storage(g, _some_type(g)) as buffer:
        source = g.value(buffer.element, buffer.sizes)
        source = elementwise(g, source) if g.chance(0.5) else source
        into = _to_tensor(g, buffer, "restrict writable")
        text = f"bufferization.materialize_in_destination {source} in {into} : ({types([source, into])}) -> {into.type}"
        result = g.op(text, into.element, into.sizes, hidden=True)
        if g.chance(0.6):
            g.op(f"tensor.extract {result}[{indices_in(g, result)}] : {result.type}", result.element)
        if g.chance(0.6):
            _load(g, buffer)

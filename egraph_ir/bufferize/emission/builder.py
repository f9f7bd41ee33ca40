"""Building memref ops: allocations, views, casts and copies."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from egraph_ir.bufferize.analysis.indices import Indices
from egraph_ir.bufferize.analysis.layouts import ALIGNMENT, BufferType, Groups, strided, viewable, with_shape
from egraph_ir.bufferize.analysis.places import Buffer, Kind, Place, Step, Subview
from egraph_ir.bufferize.planning.allocations import Allocation
from egraph_ir.bufferize.preparation.sizes import combined
from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import Mixed, Slice, is_lowerable_expansion, static_shape
from egraph_ir.ir.types import INDEX, MemRef, Strided, Type, Unranked, shape_of


def type_of(memref: Value) -> BufferType:
    assert isinstance(memref.type, BufferType)
    return memref.type


class MemrefBuilder(Builder):
    """A builder that gives the memref of any place, and makes each view once in a block."""

    def __init__(self, allocation_of: dict[Buffer, Allocation], indices: Indices) -> None:
        super().__init__([])
        self.allocation_of, self.indices = allocation_of, indices
        self.values: dict[Value, Value] = {}  # from the planned function to the new one
        self.roots: dict[Buffer | Allocation, Value] = {}
        self._made: ChainMap[Hashable, Value] = ChainMap()

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer = self.ops, self._made, self.loc
        self.ops, self._made = block.ops, self._made.new_child()
        yield
        self.ops, self._made, self.loc = outer

    def renamed(self, sizes: Sequence[Mixed]) -> list[Mixed]:
        return [size if isinstance(size, int) else self.values[size] for size in sizes]

    def memref(self, place: Place, tensor: Type | None = None) -> Value:
        """The memref of `place`, with the shape of the type `tensor` if that is given."""
        chain = [place]
        while chain[-1] not in self._made and (outer := chain[-1].parent or chain[-1].buffer.bound):
            chain.append(outer)
        memref = self._made.get(chain[-1]) or self._root(chain[-1].buffer)
        self._made[chain.pop()] = memref
        for inner in reversed(chain):
            step = inner.step
            memref = self._view(memref, step, inner.type) if step else self.cast(memref, inner.type)
            self._made[inner] = memref
        if tensor is None:
            return memref
        of = type_of(memref)
        is_unranked = isinstance(tensor, Unranked)
        unranked = Unranked("memref", of.element, of.space)
        return self.cast(memref, unranked if is_unranked else with_shape(of, shape_of(tensor)))

    def _root(self, buffer: Buffer) -> Value:
        if buffer.kind is Kind.EXTERNAL and buffer not in self.roots and buffer.origin:
            return self.values[buffer.origin]
        if (alloc := self.allocation_of.get(buffer)) is None or buffer.kind is Kind.ARGUMENT:
            return self.roots[buffer]
        whole = self.roots[alloc.main if alloc.main.kind is Kind.ARGUMENT else alloc]
        if self.indices.forms(alloc.sizes) == self.indices.forms(buffer.sizes):
            return whole
        return self._reinterpreted(whole, self.renamed(buffer.sizes))

    def _reinterpreted(self, memref: Value, sizes: list[Mixed]) -> Value:
        """The first elements of a plain memref, in another shape."""
        of = MemRef(static_shape(sizes), type_of(memref).element, space=type_of(memref).space)
        strides = self._strides(of, [sizes[dim + 1 :] for dim in range(len(sizes))])
        return self.sliced("memref.reinterpret_cast", [memref], Slice([0], sizes, strides), [of]).result

    def _view(self, memref: Value, step: Step, of: BufferType) -> Value:
        source = self.cast(memref, viewable(type_of(memref), step.source))
        if isinstance(step, Subview):
            return self.sliced("memref.subview", [source], Slice(*map(self.renamed, step.part)), [of]).result
        sizes = self.renamed(step.operands)
        if step.groups is None:
            return self._reinterpreted(source, sizes)
        if len(step.shape) == len(step.source):
            return source
        name = "memref.expand_shape" if len(step.shape) > len(step.source) else "memref.collapse_shape"
        typed = [self.index(size) if static is None else static for static, size in zip(step.shape, sizes)]
        if name == "memref.collapse_shape" or is_lowerable_expansion(step.groups, step.shape):
            return self.regrouped(name, source, step.groups, of, typed)
        assert isinstance(of, MemRef)
        if of.layout:
            return self._expanded(source, step.groups, typed, of)
        return self._reinterpreted(source, typed)

    def _expanded(self, source: Value, groups: Groups, sizes: list[Mixed], of: MemRef) -> Value:
        """An `expand_shape` of a strided memref, with its strides spelled out."""
        (base, offset, *rest), layout = self.metadata(source), strided(of)
        factors = [
            [stride, *sizes[dim + 1 : group[-1] + 1]]
            for group, stride in zip(groups, rest[len(groups) :])
            for dim in group
        ]
        start = offset if layout.offset is None else layout.offset
        part = Slice([start], sizes, self._strides(of, factors))
        return self.sliced("memref.reinterpret_cast", [base], part, [of]).result

    def _strides(self, of: MemRef, factors: Sequence[Sequence[Mixed]]) -> list[Mixed]:
        """The strides of `of`. Each dynamic one is the product of its `factors`."""
        return [
            self.index(combined(self, "*", parts)) if static is None else static
            for static, parts in zip(strided(of).strides, factors)
        ]

    def metadata(self, memref: Value) -> list[Value]:
        """The allocation, the offset, the sizes and the strides of a ranked memref."""
        of = type_of(memref)
        types: list[Type] = [MemRef((), of.element, space=of.space), *[INDEX] * (1 + 2 * len(shape_of(of)))]
        return self.op("memref.extract_strided_metadata", [memref], types).results

    def cast(self, memref: Value, to: BufferType) -> Value:
        if memref.type == to:
            return memref
        if (memref, to) not in self._made:
            source, of = memref, memref.type
            if isinstance(of, MemRef) and isinstance(to, MemRef) and _contradicts(of, to):
                unknown = (None,) * len(of.shape)
                loose = replace(of, shape=unknown, layout=Strided(unknown, None))
                source = self.value("memref.cast", [memref], loose)
            self._made[memref, to] = self.value("memref.cast", [source], to)
        return self._made[memref, to]

    def allocate(self, alloc: Allocation) -> None:
        of = alloc.main.type
        if alloc.main.like:
            self.roots[alloc] = self._allocate_like(self.memref(alloc.main.like, of), of)
        else:
            name = "memref.alloca" if alloc.on_stack else "memref.alloc"
            self.roots[alloc] = self._allocation(name, self.renamed(alloc.sizes), of.element, of.space)

    def _allocation(self, name: str, sizes: Sequence[Mixed], element: Type, space: str = "") -> Value:
        dynamic = [size for size in sizes if isinstance(size, Value)]
        of = MemRef(static_shape(sizes), element, space=space)
        # An aligned heap pointer is made from an integer, which hides from LLVM that it aliases nothing.
        aligned = {"alignment": ALIGNMENT} if name == "memref.alloca" else {}
        return self.segmented(name, [dynamic, []], [of], **aligned).result

    def _allocate_like(self, unranked: Value, of: BufferType) -> Value:
        rank, zero, one = self.value("memref.rank", [unranked], INDEX), self.index(0), self.index(1)
        shape = self._allocation("memref.alloc", [rank], INDEX)
        dim, count = (body := Block([Value(INDEX), Value(INDEX)])).args
        with self.inside(body):
            size = self.value("memref.dim", [unranked, dim], INDEX)
            self.op("memref.store", [size, shape, dim])
            self.op("scf.yield", [self.value("arith.muli", [count, size], INDEX)])
        total = self.op("scf.for", [zero, rank, one, one], [INDEX], [[body]]).result
        flat = self._allocation("memref.alloc", [total], of.element)
        result = self.value("memref.reshape", [flat, shape], of)
        self.op("memref.dealloc", [shape])
        return result

    def copy(self, source: Value, target: Value) -> None:
        """A strided `memref.copy` becomes a slow library call, so that one is a `linalg.copy`."""
        of, to = source.type, target.type
        has_layout = any(isinstance(one, MemRef) and one.layout for one in (of, to))
        if isinstance(of, MemRef) and isinstance(to, MemRef) and has_layout and 0 not in of.shape:
            self.moving("linalg.copy", source, target, [AffineMap.identity(len(of.shape))] * 2)
        else:
            self.op("memref.copy", [source, target])

    def append(self, op: Op) -> Op:
        self.ops.append(op)
        return op


def _contradicts(a: MemRef, b: MemRef) -> bool:
    """Whether static sizes or strides differ, as they may in code that never runs."""
    left, right = ((*of.shape, *strided(of).strides) for of in (a, b))
    return any(x != y and None not in (x, y) for x, y in zip(left, right))

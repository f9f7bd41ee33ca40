"""Kernels: one linalg op for a stored tensor and all the parts that are computed inside it."""

from __future__ import annotations

from collections.abc import Sequence

from egraph_ir.ir.affine import AffineMap
from egraph_ir.ir.nodes import Block, Op, Value
from egraph_ir.ir.parts import reduction_dims, static_shape
from egraph_ir.ir.types import INDEX, element_of, shape_of
from egraph_ir.pricing.alternative import Alternative, Kind, Mode
from egraph_ir.pricing.sharing import nest_of
from egraph_ir.pricing.tiles import HINT
from egraph_ir.pricing.views import loop_order
from egraph_ir.rebuild.body import Body
from egraph_ir.rebuild.contractions import recognizable
from egraph_ir.rebuild.emitter import Emitter
from egraph_ir.rebuild.named import as_named, shape_operand
from egraph_ir.terms.graph import EClass
from egraph_ir.terms.spelling import read_loops


class Kernels:
    def __init__(self, e: Emitter) -> None:
        self.e = e
        self.wanted: dict[tuple[object, ...], set[int]] = {}  # the used results of each Reduce
        # A Reduce that a rule made has no op of its own, and may take the name of any in the input.
        named = {op.name: op for op in e.sites.encoded.floating if _is_named(op) and reduction_dims(op)}
        self.reductions = list(named.values())
        for alternative in e.choice.values():
            if alternative.kind is Kind.KERNEL and alternative.node.head == "Reduce":
                self.wanted.setdefault(nest_of(alternative.node), set()).add(alternative.node.result)

    def emit(self, eclass: EClass, alternative: Alternative) -> Value:
        written = alternative.node.source if alternative.node.head == "Cast" else eclass
        patterns = [op for op in self.e.sites.ops.get(written, ()) if op.regions]
        if alternative.node.head != "Reduce":
            return self._parallel(eclass, alternative, patterns[:4])
        nest, placement = nest_of(alternative.node), self.e.placement
        if nest not in placement.known:
            placement.remember(nest, self._updates(alternative, patterns[:4] or self.reductions))
        return placement.known[nest][alternative.node.result]

    def _parallel(self, eclass: EClass, alternative: Alternative, patterns: list[Op]) -> Value:
        e, of = self.e, self.e.graph.types[eclass]
        out: Value = e.placement.known[alternative.needs[-1]]
        body = Body(e, shape_of(of.type), lambda dim: e.size(out, dim))
        identity = AffineMap.identity(len(of.sizes))
        value = body.element(eclass, alternative, identity)
        is_scratch = alternative.needs[-1][1] is Mode.SCRATCH
        if is_scratch and not body.loads and any(op.name == "tensor.generate" for op in patterns):
            return _generate(e, body, value, out)
        if not body.ops:
            if (moved := _moving(e, body, value, out, patterns)) is not None:
                return moved
        else:
            out = self._overwritten_input(body, patterns) or out
        named = (as_named(op, body, [value], [out], [identity], of.sizes) for op in patterns if _is_named(op))
        if op := next(filter(None, named), None):
            return op.result
        for arg, load in list(body.loads.items()):
            if load == (out, identity):
                body.accumulators[0] = arg
                del body.loads[arg]
        return _generic(body, {0: value}, [out], [identity], of.sizes, ()).result

    def _overwritten_input(self, body: Body, patterns: list[Op]) -> Value | None:
        """The result of another write that the input's op wrote over, if this kernel still reads it."""
        e, identity = self.e, AffineMap.identity(len(body.loops))
        for op in (op for op in patterns if op.maps is not None and len(op.results) == 1):
            eclass = e.graph.class_of[e.sites.encoded.lifter.of[op.operands[-1]]]
            out: Value | None = e.placement.known.get((eclass, Mode.VALUE))
            is_write = (
                out and out.op and (out.op.maps or out.op.name in ("tensor.insert", "tensor.insert_slice"))
            )
            if out and is_write and out.type == op.result.type and (out, identity) in body.loads.values():
                return out
        return None

    def _updates(self, alternative: Alternative, patterns: list[Op]) -> dict[int, Value]:
        """A Reduce, with only the results that are used and those that they read."""
        e, node = self.e, alternative.node
        _, _, spelled, ordered, _, sizes, inits, bodies = node
        loops, (order, reordered) = read_loops(spelled), loop_order(node)
        sizes = [sizes[dim] for dim in order]
        body = Body(e, static_shape(map(e.mixed, sizes)), lambda dim: e.of(sizes[dim]), alternative.parts)
        yielded: dict[int, Value] = {}
        while missing := (self.wanted[nest_of(node)] | body.accumulators.keys()) - yielded.keys():
            yielded[min(missing)] = body.part((bodies[min(missing)], Mode.INLINE), reordered)
        yielded = dict(sorted(yielded.items()))
        outs, maps = [e.of(inits[n]) for n in yielded], [loops.maps[n].after(reordered) for n in yielded]
        keeps_form = len(inits) == len(outs) and not ordered
        usable = (op for op in patterns if keeps_form and _is_named(op) and len(op.results) == len(outs))
        named = (as_named(op, body, list(yielded.values()), outs, maps, sizes) for op in usable)
        if (op := next(filter(None, named), None)) is None:
            _bound_by_arguments(body, maps, sizes, patterns)
            op = _generic(body, yielded, outs, maps, sizes, [order.index(dim) for dim in loops.reductions])
            is_as_written = any(own.name == op.name and own.maps == op.maps for own in patterns)
            if len(outs) == 1 and not (e.sites.is_final or is_as_written):
                return dict.fromkeys(yielded, recognizable(e, op, patterns))
        if alternative.tile:
            op.attrs[HINT] = tuple(alternative.tile)
        return dict(zip(yielded, op.results))


def _is_named(op: Op) -> bool:
    return op.maps is not None and op.name != "linalg.generic"


def _bound_by_arguments(
    body: Body, out_maps: list[AffineMap], sizes: list[EClass], patterns: list[Op]
) -> None:
    """Keep the function arguments that the input's op had as operands, if only they give a loop its size."""
    e, encoded = body.e, body.e.sites.encoded
    arguments = (x for op in patterns for x in op.operands if x in encoded.function.body.args)
    for operand in (x for x in arguments if x in e.copies):
        maps = [*out_maps, *(through for _, through in body.loads.values())]
        unbounded = [dim for dim in range(len(sizes)) if all(dim not in one.positions for one in maps)]
        own = e.graph.types[e.graph.class_of[encoded.lifter.of[operand]]].sizes
        loops = {sizes[dim]: dim for dim in (*range(len(sizes)), *unbounded)}
        if all(size in loops for size in own) and any(loops[size] in unbounded for size in own):
            through = AffineMap.picking(len(sizes), [loops[size] for size in own])
            body.loads[Value(element_of(operand.type), loc=e.loc)] = (e.copies[operand], through)


def _moving(e: Emitter, body: Body, value: Value, out: Value, patterns: list[Op]) -> Value | None:
    """A kernel with no ops, as a fill, a transpose or a broadcast, or as nothing at all."""
    rank = len(body.loops)
    if value not in body.loads:
        return e.fill(value, out, rank).result
    source, through = body.loads[value]
    dims = [dim for dim in through.positions if dim is not None]
    maps = [through, AffineMap.identity(rank)]
    if through.is_identity:
        return source
    if len(set(dims)) != len(through.results) or not (dims == sorted(dims) or len(dims) == rank):
        return None
    # These ops want the same sizes static on both sides. A name is worth a cast only if the input had both.
    shape = tuple(shape_of(out.type)[dim] for dim in dims)
    if shape != shape_of(source.type) and not any(
        _is_named(op) and shape_of(op.operands[0].type) == shape for op in patterns
    ):
        return None
    source = e.shaped(source, shape)
    if len(dims) == rank:
        return e.moving(
            "linalg.transpose", source, out, maps, permutation=tuple(map(dims.index, range(rank)))
        ).result
    added = tuple(dim for dim in range(rank) if dim not in dims)
    return e.moving("linalg.broadcast", source, out, maps, dimensions=added).result


def _generate(e: Emitter, body: Body, value: Value, like: Value) -> Value:
    block = Block([Value(INDEX, loc=e.loc) for _ in body.loops])
    indices = {op.result: block.args[op.attrs["dim"].bits] for op in body.ops if op.name == "linalg.index"}
    block.ops = [op for op in body.ops if op.name != "linalg.index"]
    block.ops.append(Op("tensor.yield", [value], loc=e.loc))
    for op in block.ops:
        op.operands = [indices.get(operand, operand) for operand in op.operands]
    assert like.op is not None
    return e.op("tensor.generate", like.op.operands, [like.type], [[block]]).result


def _generic(
    body: Body,
    yielded: dict[int, Value],
    outs: list[Value],
    out_maps: list[AffineMap],
    sizes: Sequence[EClass],
    reductions: Sequence[int],
) -> Op:
    e, args = body.e, list(body.loads)
    ins, maps = [tensor for tensor, _ in body.loads.values()], [through for _, through in body.loads.values()]
    bounded = {dim for through in maps + out_maps for dim in through.positions}
    if unbounded := [dim for dim in range(len(sizes)) if dim not in bounded]:
        ins.append(e.empty(shape_operand(body, unbounded, sizes, outs[0])))
        maps.append(AffineMap.picking(len(sizes), unbounded))
        args.append(Value(element_of(outs[0].type), loc=e.loc))
    args += [body.accumulator(n, out.type) for n, out in zip(yielded, outs)]
    block = Block(args, [*body.ops, Op("linalg.yield", yielded.values(), loc=e.loc)])
    return e.generic(ins, outs, maps + out_maps, block, reductions)

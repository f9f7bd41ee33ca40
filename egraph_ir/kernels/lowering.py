"""Bufferizing for a target: fuse on tensors, bufferize, and write a kernel for each structured op."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from egraph_ir.bufferize import Bufferized
from egraph_ir.ir import parts
from egraph_ir.ir.aliases import Aliases
from egraph_ir.ir.attributes import UNIT, Handle
from egraph_ir.ir.builder import Builder
from egraph_ir.ir.data import array_of, attribute_of
from egraph_ir.ir.nodes import Module, Op, Value, clone, walk
from egraph_ir.ir.types import I1, Int, MemRef, Tensor, shape_of
from egraph_ir.kernels.body import captured, summed_loops
from egraph_ir.kernels.fusion import fused
from egraph_ir.kernels.outline import MAY_OVERLAP, outline
from egraph_ir.kernels.softmax import without_softmax
from egraph_ir.targets import KERNEL, Target


@dataclass
class WithKernels(Bufferized):
    kernels: Sequence[str] = ()  # a line for each linalg op that became one
    left: Sequence[str] = ()  # a line for each that did not, with the reason


def with_kernels(
    module: Module, bufferize: Callable[[Module], Bufferized], target: Target, *, fast_math: bool
) -> WithKernels:
    """A fused op that has no kernel after all, as under a layout that is not strided, costs a second try."""
    plain = {
        function: _with_overlaps(_with_byte_masks(without_softmax(clone(function, {}))))
        for function in module.functions()
        if function.regions and function.regions[0] and KERNEL not in function.tags
    }
    for functions in ({old: fused(new, fast_math=fast_math) for old, new in plain.items()}, plain):
        lowered = bufferize(module.with_functions(functions))
        outlined = outline(lowered.module, module, target, fast_math=fast_math)
        if outlined.is_whole:
            break
    return WithKernels(outlined.module, lowered.warnings, lowered.reasons, outlined.kernels, outlined.left)


def _with_byte_masks(function: Op) -> Op:
    """An `i1` is a byte in memory and a bit in a vector, so a constant mask loads faster as `i8`s."""
    for block in [block for op in walk(function) for region in op.regions for block in region]:
        b = Builder([])
        for op in block.ops:
            is_open = op.name == "linalg.generic" and op.maps is not None and not op.tags
            for n, mask in enumerate(parts.structured(op).ins if is_open else ()):
                constant = (
                    mask.op.attrs.get("value") if mask.op and mask.op.name == "arith.constant" else None
                )
                is_mask = (
                    isinstance(mask.type, Tensor) and mask.type.element == I1 and isinstance(constant, Handle)
                )
                if is_mask and (array := array_of(constant, mask.type)) is not None and array.size:
                    of, b.loc, bit = Tensor(shape_of(mask.type), Int(8)), op.loc, op.body.args[n]
                    op.operands[n] = b.value("arith.constant", [], of, value=attribute_of(array, of))
                    op.body.args[n] = Value(Int(8), loc=op.loc)
                    op.body.ops.insert(0, narrow := Op("arith.trunci", op.body.args[n : n + 1], loc=op.loc))
                    narrow.results, bit.op = [bit], narrow
            b.ops.append(op)
        block.ops = b.ops
    return function


def _with_overlaps(function: Op) -> Op:
    """A tile reads ahead of its writes. Bufferization leaves no overlap that shows it, but an input may."""
    on_memrefs = [op for op in walk(function) if op.maps is not None and not op.results]
    sets = Aliases(function, always=True).sets if on_memrefs else {}
    for op in on_memrefs:
        nest = parts.structured(op)
        accesses = [*zip(op.operands, nest.maps), *((x, None) for x in captured(op))]
        if any(
            sets[out].may_alias(sets[x])
            and ((x, through) != (out, written) or summed_loops(op) or n + 1 < len(op.operands))
            for n, (out, written) in enumerate(zip(nest.outs, nest.out_maps), len(nest.ins))
            for x, through in accesses[:n] + accesses[n + 1 :]
            if isinstance(x.type, MemRef) and isinstance(out.type, MemRef)
        ):
            op.attrs[MAY_OVERLAP] = UNIT
    return function

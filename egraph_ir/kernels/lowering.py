"""Bufferizing for a target: fuse on tensors, bufferize, and write a kernel for each structured op."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from egraph_ir.bufferize import Bufferized
from egraph_ir.ir import parts
from egraph_ir.ir.aliases import Aliases
from egraph_ir.ir.attributes import UNIT
from egraph_ir.ir.nodes import Module, Op, clone, walk
from egraph_ir.ir.types import MemRef
from egraph_ir.kernels.body import captured, summed_loops
from egraph_ir.kernels.fusion import fused
from egraph_ir.kernels.outline import MAY_OVERLAP, outline
from egraph_ir.kernels.softmax import without_softmax
from egraph_ir.targets import Target


@dataclass
class WithKernels(Bufferized):
    kernels: Sequence[str] = ()  # a line for each linalg op that became one
    left: Sequence[str] = ()  # a line for each that did not, with the reason


def with_kernels(
    module: Module, bufferize: Callable[[Module], Bufferized], target: Target, *, fast_math: bool
) -> WithKernels:
    """A fused op that has no kernel after all, as under a layout that is not strided, costs a second try."""
    plain = {
        function: _with_overlaps(without_softmax(clone(function, {})))
        for function in module.functions()
        if function.regions and function.regions[0]
    }
    for functions in ({old: fused(new) for old, new in plain.items()}, plain):
        lowered = bufferize(module.with_functions(functions))
        outlined = outline(lowered.module, module, target, fast_math=fast_math)
        if outlined.is_whole:
            break
    return WithKernels(outlined.module, lowered.warnings, lowered.reasons, outlined.kernels, outlined.left)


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

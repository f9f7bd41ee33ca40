"""The op table: what the system knows about each op. An op with no row is foreign, and is kept as it is."""

from egraph_ir.ir.elementwise import ELEMENTWISE
from egraph_ir.ir.info import Access, Effects, OpInfo
from egraph_ir.ir.nodes import Op, walk
from egraph_ir.ir.types import is_memref

PURE, READS, NESTED, ANY, TERMINATOR = Effects
READ, SHAPE, VIEW, UPDATE, OVERWRITE = Access

_SLICE = "static_offsets static_sizes static_strides"
_PACKING = "inner_dims_pos outer_dims_perm static_inner_tiles"
_PARALLEL_BOUNDS = "lowerBoundsMap lowerBoundsGroups upperBoundsMap upperBoundsGroups"
_TRANSFER = "permutation_map in_bounds"

_ROWS = [
    *ELEMENTWISE,
    OpInfo("builtin.module", ANY, "sym_name sym_visibility"),
    OpInfo("func.func", ANY, "sym_name sym_visibility function_type arg_attrs res_attrs no_inline"),
    OpInfo("func.call", ANY, "callee arg_attrs res_attrs no_inline"),
    OpInfo("func.return", TERMINATOR),
    OpInfo("arith.constant", PURE, "value"),
    OpInfo("index.constant", PURE, "value"),
    OpInfo("index.bool.constant", PURE, "value"),
    OpInfo("ub.poison", PURE, "value"),
    # affine
    OpInfo("affine.apply", PURE, "map"),
    OpInfo("affine.min", PURE, "map"),
    OpInfo("affine.max", PURE, "map"),
    OpInfo("affine.linearize_index", PURE, "static_basis disjoint"),
    OpInfo("affine.delinearize_index", PURE, "static_basis"),
    OpInfo("affine.for", NESTED, "lowerBoundMap upperBoundMap step"),
    OpInfo("affine.if", NESTED, "condition"),
    OpInfo("affine.load", READS, "map"),
    OpInfo("affine.store", ANY, "map"),
    OpInfo("affine.vector_load", READS, "map"),
    OpInfo("affine.vector_store", ANY, "map"),
    OpInfo("affine.prefetch", ANY, "map isWrite localityHint isDataCache"),
    OpInfo("affine.parallel", NESTED, f"{_PARALLEL_BOUNDS} steps reductions"),
    OpInfo("affine.yield", TERMINATOR),
    # tensor
    OpInfo("tensor.empty"),
    OpInfo("tensor.splat"),
    OpInfo("tensor.from_elements"),
    OpInfo("tensor.generate", NESTED),
    OpInfo("tensor.dim", access=(SHAPE,)),
    OpInfo("tensor.rank", access=(SHAPE,)),
    OpInfo("tensor.extract", traps=True),
    OpInfo("tensor.insert", access=(READ, UPDATE)),
    OpInfo("tensor.cast", access=(VIEW,)),
    OpInfo("tensor.bitcast"),
    OpInfo("tensor.extract_slice", PURE, _SLICE, (VIEW,)),
    OpInfo("tensor.insert_slice", PURE, _SLICE, (READ, UPDATE)),
    OpInfo("tensor.parallel_insert_slice", READS, _SLICE, (READ, UPDATE)),
    OpInfo("tensor.expand_shape", PURE, "reassociation static_output_shape", (VIEW,)),
    OpInfo("tensor.collapse_shape", PURE, "reassociation", (VIEW,)),
    OpInfo("tensor.reshape", access=(VIEW,)),
    OpInfo("tensor.concat", PURE, "dim"),
    OpInfo("tensor.pad", NESTED, "static_low static_high nofold"),
    OpInfo("tensor.gather", PURE, "gather_dims unique"),
    OpInfo("tensor.yield", TERMINATOR),
    # linalg, beside the structured ops
    OpInfo("linalg.index", READS, "dim"),
    OpInfo("linalg.pack", PURE, _PACKING, (READ, OVERWRITE)),
    OpInfo("linalg.unpack", PURE, _PACKING, (READ, OVERWRITE)),
    OpInfo("linalg.softmax", NESTED, "dimension", (READ, OVERWRITE)),
    OpInfo("linalg.yield", TERMINATOR),
    # scf and cf
    OpInfo("scf.for", NESTED, "unsignedCmp"),
    OpInfo("scf.forall", NESTED, "staticLowerBound staticUpperBound staticStep mapping"),
    OpInfo("scf.parallel", NESTED),
    OpInfo("scf.while", NESTED),
    OpInfo("scf.if", NESTED),
    OpInfo("scf.index_switch", NESTED, "cases"),
    OpInfo("scf.execute_region", NESTED, "no_inline"),
    OpInfo("scf.yield", TERMINATOR),
    OpInfo("scf.condition", TERMINATOR),
    OpInfo("scf.forall.in_parallel", TERMINATOR),
    OpInfo("scf.reduce", TERMINATOR),
    OpInfo("scf.reduce.return", TERMINATOR),
    OpInfo("cf.br", TERMINATOR),
    OpInfo("cf.cond_br", TERMINATOR, "branch_weights"),
    OpInfo("cf.switch", TERMINATOR, "case_values case_operand_segments"),
    OpInfo("cf.assert", ANY, "msg"),
    # bufferization
    OpInfo("bufferization.alloc_tensor", READS, "memory_space"),
    OpInfo("bufferization.dealloc_tensor", ANY),
    OpInfo("bufferization.materialize_in_destination", ANY, "restrict writable", (READ, OVERWRITE)),
    OpInfo("bufferization.to_tensor", READS, "restrict writable"),
    OpInfo("bufferization.to_buffer", READS, "read_only"),
    OpInfo("bufferization.clone", ANY),
    # memref
    OpInfo("memref.alloc", READS, "alignment"),
    OpInfo("memref.alloca", READS, "alignment"),
    OpInfo("memref.dealloc", ANY),
    OpInfo("memref.copy", ANY),
    OpInfo("memref.prefetch", ANY, "isWrite localityHint isDataCache"),
    OpInfo("memref.load", READS, "nontemporal alignment"),
    OpInfo("memref.store", ANY, "nontemporal alignment"),
    OpInfo("memref.global", ANY, "sym_name sym_visibility type initial_value constant alignment"),
    OpInfo("memref.get_global", PURE, "name"),
    OpInfo("memref.dim"),
    OpInfo("memref.rank"),
    OpInfo("memref.cast"),
    OpInfo("memref.view"),
    OpInfo("memref.reshape", READS),
    OpInfo("memref.subview", PURE, _SLICE),
    OpInfo("memref.reinterpret_cast", PURE, _SLICE),
    OpInfo("memref.expand_shape", PURE, "reassociation static_output_shape"),
    OpInfo("memref.collapse_shape", PURE, "reassociation"),
    OpInfo("memref.transpose", PURE, "permutation"),
    OpInfo("memref.extract_strided_metadata"),
    OpInfo("memref.extract_aligned_pointer_as_index"),
    # vector
    OpInfo("vector.broadcast"),
    OpInfo("vector.from_elements"),
    OpInfo("vector.extract", PURE, "static_position"),
    OpInfo("vector.shuffle", PURE, "mask"),
    OpInfo("vector.create_mask"),
    OpInfo("vector.constant_mask", PURE, "mask_dim_sizes"),
    OpInfo("vector.load", READS, "nontemporal alignment"),
    OpInfo("vector.store", ANY, "nontemporal alignment"),
    OpInfo("vector.maskedload", READS, "alignment"),
    OpInfo("vector.maskedstore", ANY, "alignment"),
    OpInfo("vector.transfer_read", READS, _TRANSFER),
    OpInfo("vector.transfer_write", NESTED, _TRANSFER, (READ, UPDATE)),
]
OPS = {row.name: row for row in _ROWS}

# One row serves every structured linalg op: its maps and its body say what it computes.
STRUCTURED = OpInfo(
    "linalg.generic",
    NESTED,
    "indexing_maps iterator_types cast strides dilations permutation dimensions kind",
)
FOREIGN = OpInfo("", ANY)


def info(op: Op) -> OpInfo:
    if op.foreign is not None:
        return FOREIGN
    return STRUCTURED if op.maps is not None else OPS[op.name]


def destinations(op: Op) -> list[int]:
    """For each result of an op in destination-passing style, the operand that it replaces."""
    if op.maps is not None:
        return list(range(len(op.operands) - len(op.results), len(op.operands)))
    return [1] if op.results and info(op).access[1:] in ((UPDATE,), (OVERWRITE,)) else []


def has_own_effect(op: Op) -> bool:
    """Whether the op itself, apart from its regions, does something that must happen."""
    effects = info(op).effects
    if effects is NESTED and (op.maps is not None or not op.regions):
        return any(is_memref(operand.type) for operand in op.operands)
    return effects is ANY


def is_removable(op: Op) -> bool:
    """Whether the op may go when nothing uses its results."""
    return info(op).effects is not TERMINATOR and not any(map(has_own_effect, walk(op)))

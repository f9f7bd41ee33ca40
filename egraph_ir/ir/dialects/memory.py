"""The bufferization, memref and vector dialects."""

from egraph_ir.ir.dialects.tensor import EXPANSION, SLICE
from egraph_ir.ir.info import Access, Effects, define

PURE, READS, NESTED, ANY, TERMINATOR = Effects
_TRANSFER = "permutation_map in_bounds"

define("bufferization.alloc_tensor", READS, "memory_space")
define("bufferization.dealloc_tensor bufferization.clone", ANY)
define("bufferization.materialize_in_destination", ANY, "restrict writable", (Access.READ, Access.OVERWRITE))
define("bufferization.to_tensor", READS, "restrict writable")
define("bufferization.to_buffer", READS, "read_only")

define("memref.alloc memref.alloca", READS, "alignment")
define("memref.dealloc memref.copy", ANY)
define("memref.prefetch", ANY, "isWrite localityHint isDataCache")
define("memref.load", READS, "nontemporal alignment")
define("memref.store", ANY, "nontemporal alignment")
define("memref.global", ANY, "sym_name sym_visibility type initial_value constant alignment")
define("memref.get_global", PURE, "name")
define("memref.dim memref.rank memref.cast memref.view memref.extract_strided_metadata")
define("memref.reshape", READS)
define("memref.subview memref.reinterpret_cast", PURE, SLICE)
define("memref.expand_shape", PURE, EXPANSION)
define("memref.collapse_shape", PURE, "reassociation")
define("memref.transpose", PURE, "permutation")
define("memref.extract_aligned_pointer_as_index")

define("vector.broadcast vector.from_elements vector.create_mask")
define("vector.extract", PURE, "static_position")
define("vector.shuffle", PURE, "mask")
define("vector.constant_mask", PURE, "mask_dim_sizes")
define("vector.load", READS, "nontemporal alignment")
define("vector.store", ANY, "nontemporal alignment")
define("vector.maskedload", READS, "alignment")
define("vector.maskedstore", ANY, "alignment")
define("vector.transfer_read", READS, _TRANSFER)
define("vector.transfer_write", NESTED, _TRANSFER, (Access.READ, Access.UPDATE))

"""What to tell a user whose file MLIR's parser refuses, beyond the parser's own message."""

import re

from egraph_ir.errors import Error

# An op of older MLIR, and what it is now.
_RENAMED = {
    "arith.maxf": "arith.maximumf",
    "arith.minf": "arith.minimumf",
    "bufferization.to_memref": "bufferization.to_buffer",
    "builtin.func": "func.func",
    "linalg.elemwise_binary": "linalg.elementwise",
    "linalg.elemwise_unary": "linalg.elementwise",
    "linalg.indexed_generic": "linalg.generic",
    "linalg.init_tensor": "tensor.empty",
    "linalg.matmul_transpose_a": "linalg.matmul indexing_maps",
    "linalg.matmul_transpose_b": "linalg.matmul indexing_maps",
    "linalg.batch_matmul_transpose_a": "linalg.batch_matmul indexing_maps",
    "linalg.batch_matmul_transpose_b": "linalg.batch_matmul indexing_maps",
    "linalg.pad_tensor": "tensor.pad",
    "linalg.tensor_collapse_shape": "tensor.collapse_shape",
    "linalg.tensor_expand_shape": "tensor.expand_shape",
    "linalg.tiled_loop": "scf.forall",
    "math.abs": "math.absf",
    "memref.buffer_cast": "bufferization.to_buffer",
    "memref.tensor_load": "bufferization.to_tensor",
    "memref.tensor_store": "bufferization.materialize_in_destination",
    "scf.foreach_thread": "scf.forall",
    "subtensor": "tensor.extract_slice",
    "subtensor_insert": "tensor.insert_slice",
    "tensor.pack": "linalg.pack",
    "tensor.unpack": "linalg.unpack",
    "vector.extractelement": "vector.extract",
    "vector.insertelement": "vector.insert",
    "vector.splat": "vector.broadcast",
}
# Where the ops of the standard dialect went. They were written with no prefix.
_STANDARD = {
    "arith": "addf addi cmpf cmpi constant divf fptosi index_cast mulf muli negf select sitofp subf subi",
    "cf": "assert br cond_br",
    "func": "call func return",
    "memref": "alloc alloca dealloc dim load store subview",
}
_RENAMED |= {op: f"{dialect}.{op}" for dialect, ops in _STANDARD.items() for op in ops.split()}

# A pattern in the parser's message, and the syntax that MLIR 22 wants there.
_CHANGED = {
    r"expected 'output_shape'": "the result's sizes follow the groups: [[0, 1]] output_shape [2, 4]",
    r"'bufferization\.to_\w+' expected 'to'": "both types are written: memref<4xf32> to tensor<4xf32>",
    r"'linalg\.(fill|copy)'.*expects 2 args, got 0": "the operands go in ins(...) and outs(...)",
    r"operand count .* 'operandSegmentSizes'": "operand_segment_sizes is spelled operandSegmentSizes",
}

_UNKNOWN_OP = re.compile(r"(?:custom op|unregistered operation) '([^']+)'(?: is unknown| found in dialect)")
_UNKNOWN_DIALECT = re.compile(r"Dialect `([^']+)' not found")
_GENERIC = "print the file with --mlir-print-op-generic, and its ops are kept as they are"
_DUMP_HEADER = re.compile(rb"// (?:-----//|\*\*\*) IR Dump ")


def explain(message: str, text: bytes, line: int | None) -> str:
    """The parser's message about `line` of `text`, with its likely cause."""
    if found := _UNKNOWN_DIALECT.match(message):
        return f"the syntax of dialect '{found[1]}' is unknown here; {_GENERIC}"
    if _is_cut_off(text, line):
        return f"{message}; the file ends here, so it may be cut off"
    if found := _UNKNOWN_OP.match(message):
        if now := _RENAMED.get(found[1]):
            return f"'{found[1]}' is from an older MLIR; it is '{now}' in MLIR 22"
        return f"{message}; is it misspelled, or from another version than MLIR 22?"
    for pattern, now in _CHANGED.items():
        if re.search(pattern, message):
            return f"{message}; this may be the syntax of an older MLIR: in MLIR 22 {now}"
    if message.startswith("redefinition of") and b"// -----" in text:
        return f"{message}; --split-input-file treats the pieces between '// -----' lines separately"
    if message == "unexpected character":
        cause = "the file holds a terminal's colour codes" if b"\x1b[" in text else "is this MLIR text?"
        return f"{message}; {cause}"
    return message


def explain_bytecode(message: str) -> str:
    return f"{message}; if the bytecode is cut off or from a newer MLIR than 22, write it again, or as text"


def refuse_logs(text: bytes, name: str) -> None:
    """Several dumps of one module parse as a module of modules, which nobody means."""
    headers = _DUMP_HEADER.finditer(text)
    if next(headers, None) and (second := next(headers, None)):
        line = text.count(b"\n", 0, second.start()) + 1
        message = "this is a log of several IR dumps; keep one of them, or use --split-input-file"
        raise Error(message, f"{name}:{line}:1")


def _is_cut_off(text: bytes, line: int | None) -> bool:
    end = len(text)
    while text[end - 1 : end].isspace():
        end -= 1
    return line is not None and line > text.count(b"\n", 0, end) and text.count(b"{") > text.count(b"}")
